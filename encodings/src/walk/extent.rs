//! How many members a set can have, without listing it.

use super::Walker;
use crate::value::{Lazy, Node, Sym};
use bmc_ir::{BigInt, with_stack};

/// A range with symbolic ends is listed by value if it spans at most this many, and else by offset from its start.
pub(super) const WIDEST_RANGE: u64 = 1024;
/// The same, where the start is known and the end is one of a few known values.
const WIDEST_CHOICE_OF_RANGES: u64 = 1 << 16;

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
                let widest = match (low.is_known(), self.values.known_cases(high)) {
                    (true, Some(1)) => u64::MAX,
                    (true, Some(_)) => WIDEST_CHOICE_OF_RANGES,
                    _ => WIDEST_RANGE,
                };
                match width {
                    Some(width) if width <= widest => Extent::AtMost(width),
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
}
