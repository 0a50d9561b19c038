//! How many members a set has, by its rule where there is one.

use super::extent::Extent;
use super::{Walked, Walker};
use crate::value::{Eval, Lazy, Node, Sym};
use bmc_eval::MAX_MEMBERS;
use bmc_ir::Op;
use bmc_smt::Bool;

impl Walker {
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
            Node::Lazy(_) => match walker.extent(set) {
                Extent::Infinite if walker.is_surely_infinite(set) => Ok(Sym::FALSE.into()),
                Extent::Infinite => Err(walker.limit("it is not known whether this set is finite")),
                _ => Ok(Sym::TRUE.into()),
            },
            _ => Ok(Eval::UNDEFINED),
        })
    }

    pub(super) fn is_surely_infinite(&mut self, set: Sym) -> bool {
        let Node::Lazy(lazy) = *self.values.node(set) else { return false };
        match lazy {
            Lazy::Integers | Lazy::Naturals | Lazy::Strings => true,
            Lazy::Powerset(base) => self.is_surely_infinite(base),
            Lazy::Union(a, b) => self.is_surely_infinite(a) || self.is_surely_infinite(b),
            Lazy::Minus(a, b) => self.extent(b) < Extent::Infinite && self.is_surely_infinite(a),
            Lazy::Lists(_, items, None) => match self.values.node(items) {
                Node::Set(members) => members.iter().any(|(guard, _)| *guard == Bool::TRUE),
                _ => self.is_surely_infinite(items),
            },
            _ => false,
        }
    }

    fn is_known_range(&self, set: Sym) -> bool {
        matches!(self.values.node(set), Node::Lazy(Lazy::Range(low, high)) if low.is_known() && high.is_known())
    }

    /// A condition that holds if the set has few enough members for the evaluator to list it.
    pub(super) fn may_be_listed(&mut self, set: Sym) -> Walked<Bool> {
        let (counted, most) = match (self.extent(set), self.values.node(set).clone()) {
            (Extent::Infinite, _) => return Ok(Bool::FALSE),
            (_, Node::Lazy(Lazy::Range(..))) => (set, MAX_MEMBERS as i64),
            (_, Node::Lazy(Lazy::Powerset(base))) => (base, MAX_MEMBERS.ilog2().into()),
            (_, Node::Lazy(Lazy::Functions(_, from, _))) if from.is_known() || self.is_known_range(from) => {
                (set, MAX_MEMBERS as i64)
            }
            _ => return Ok(Bool::TRUE),
        };
        let (size, most) = (self.size(counted)?.value, self.values.int(most));
        Ok(self.values.at_most(size, most).value)
    }
}
