//! How many members a set has, or can have, without listing it.

use super::{Walked, Walker};
use crate::value::{Eval, Lazy, Node, Sym};
use bmc_ir::{BigInt, Op, with_stack};
use bmc_smt::Bool;

/// A range with symbolic ends is listed by value if it spans at most this many, and else by offset from its start.
pub(super) const WIDEST_RANGE: u64 = 1024;

/// An upper bound on the number of members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    AtMost(u64),
    /// Finite in each state, with no useful bound.
    Open,
    Infinite,
}

impl Extent {
    fn combine(self, other: Extent, sizes: impl FnOnce(u64, u64) -> u64) -> Extent {
        match (self, other) {
            (Extent::AtMost(a), Extent::AtMost(b)) => Extent::AtMost(sizes(a, b)),
            _ => self.max(other),
        }
    }

    fn power(self, exponent: Extent) -> Extent {
        match (self, exponent) {
            (_, Extent::AtMost(0)) => Extent::AtMost(1),
            _ => self.combine(exponent, |base, exponent| base.max(1).saturating_pow(exponent.min(64) as u32)),
        }
    }
}

impl Walker {
    pub(super) fn extent(&mut self, set: Sym) -> Extent {
        match self.values.node(set).clone() {
            Node::Set(members) => Extent::AtMost(members.len() as u64),
            Node::Choice(cases) => cases
                .iter()
                .fold(Extent::AtMost(0), |sum, &(_, case)| sum.combine(self.extent(case), u64::saturating_add)),
            Node::Lazy(lazy) => with_stack(|| self.lazy_extent(lazy)),
            _ => Extent::AtMost(0),
        }
    }

    pub(super) fn lazy_extent(&mut self, lazy: Lazy) -> Extent {
        match lazy {
            Lazy::Integers | Lazy::Naturals | Lazy::Strings => Extent::Infinite,
            Lazy::Range(low, high) => {
                let width = self
                    .span(low, high)
                    .map(|(least, most)| u64::try_from((most - least + 1u8).max(0.into())).unwrap_or(u64::MAX));
                match width {
                    Some(width) if width <= WIDEST_RANGE || (low.is_known() && high.is_known()) => {
                        Extent::AtMost(width)
                    }
                    _ => Extent::Open,
                }
            }
            Lazy::Powerset(base) => Extent::AtMost(2).power(self.extent(base)),
            Lazy::Functions(_, from, to) => {
                // A key that may be absent is one more option.
                let absent = Extent::AtMost(matches!(self.values.node(from), Node::Set(_) if !from.is_known()).into());
                self.extent(to).combine(absent, u64::saturating_add).power(self.extent(from))
            }
            Lazy::Product(sets) => {
                let extents: Vec<Extent> = self.fields(sets).iter().map(|row| self.extent(row.value)).collect();
                let product = extents
                    .iter()
                    .fold(Extent::AtMost(1), |product, &extent| product.combine(extent, u64::saturating_mul));
                if extents.contains(&Extent::AtMost(0)) { Extent::AtMost(0) } else { product }
            }
            Lazy::Lists(_, items, longest) => match (self.extent(items), longest) {
                (Extent::AtMost(0), _) => Extent::AtMost(1),
                (_, None) => Extent::Infinite,
                (items, Some(longest)) => {
                    let lengths = Extent::AtMost(longest as u64 + 1);
                    items.power(Extent::AtMost(longest as u64)).combine(lengths, u64::saturating_mul)
                }
            },
            Lazy::Union(a, b) => self.extent(a).combine(self.extent(b), u64::saturating_add),
            Lazy::Intersect(a, b) => self.extent(a).min(self.extent(b)),
            Lazy::Minus(set, _) | Lazy::Filter(set, _) => self.extent(set),
        }
    }

    /// The least value that `low` can take and the greatest that `high` can.
    pub(super) fn span(&mut self, low: Sym, high: Sym) -> Option<(BigInt, BigInt)> {
        self.values.bounds(low).0.zip(self.values.bounds(high).1)
    }

    pub(super) fn size(&mut self, set: Sym) -> Walked {
        self.each_case(set, |walker, set| match walker.values.node(set).clone() {
            Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings) => Ok(Eval::UNDEFINED),
            Node::Lazy(Lazy::Range(low, high)) => {
                let values = &mut walker.values;
                let (gap, is_filled) = (values.arithmetic(&Op::Sub, high, low), values.at_most(low, high));
                let (size, zero) = (values.shifted(gap.value, 1), values.natural(0));
                Ok(values.ite(is_filled.value, size.value, zero).into())
            }
            Node::Lazy(Lazy::Powerset(base)) => {
                let (two, exponent) = (walker.values.natural(2), walker.size(base)?);
                let size = walker.values.arithmetic(&Op::Pow, two, exponent.value);
                Ok(walker.values.tainted(size, exponent.undefined))
            }
            Node::Lazy(Lazy::Functions(_, from, to))
                if walker.extent(set) < Extent::Infinite && walker.extent(from) > Extent::AtMost(0) =>
            {
                let (base, exponent) = (walker.size(to)?, walker.size(from)?);
                let values = &mut walker.values;
                let (zero, one) = (values.natural(0), values.natural(1));
                let (has_no_keys, power) =
                    (values.eq(exponent.value, zero), values.arithmetic(&Op::Pow, base.value, exponent.value));
                let size = values.merge_eval(&[(has_no_keys, one.into()), (!has_no_keys, power)]);
                let undefined = values.terms.or(base.undefined, exponent.undefined);
                Ok(values.tainted(size, undefined))
            }
            _ => {
                let mut undefined = Bool::FALSE;
                let members = walker.distinct_members(set, &mut undefined)?;
                let size = walker.values.count(&members);
                Ok(Eval { value: walker.values.int_term(size), undefined })
            }
        })
    }

    pub(super) fn is_finite(&mut self, set: Sym) -> Walked {
        self.each_case(set, |walker, set| match walker.values.node(set) {
            Node::Set(_) => Ok(Sym::TRUE.into()),
            Node::Lazy(Lazy::Integers | Lazy::Naturals | Lazy::Strings) => Ok(Sym::FALSE.into()),
            Node::Lazy(_) => match walker.extent(set) {
                Extent::Infinite => Err(walker.limit("it is not known whether this set is finite")),
                _ => Ok(Sym::TRUE.into()),
            },
            _ => Ok(Eval::UNDEFINED),
        })
    }
}
