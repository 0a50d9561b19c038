//! Building sets, which stay rules for as long as that is cheaper than listing them.

use super::extent::{Extent, WIDEST_RANGE};
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, Node, Row, Sym};
use bmc_ir::Kind;
use bmc_smt::Bool;

/// A set that is stored in another value is listed up to this size, and stays a rule past it.
const MOST_STORED: u64 = 1 << 16;
/// A set this small is listed at once, so that what is built from it is plain too.
const ALWAYS_LISTED: u64 = 64;

impl Walker {
    pub(super) fn fields(&self, sets: Sym) -> Vec<Row> {
        self.values.as_table(sets).map_or_else(Vec::new, |table| table.rows.to_vec())
    }

    /// When the value is not a set.
    pub(super) fn is_no_set(&mut self, value: Sym) -> Bool {
        let is_set = |node: &Node| matches!(node, Node::Set(_) | Node::Lazy(_));
        if is_set(self.values.node(value)) {
            return Bool::FALSE;
        }
        let cases = self.values.alternatives(value);
        let others: Vec<Bool> =
            cases.iter().filter(|&&(_, case)| !is_set(self.values.node(case))).map(|case| case.0).collect();
        self.values.terms.any(others)
    }

    /// A set built from `operands`, which must be sets.
    pub(super) fn of_sets(&mut self, operands: &[Sym], lazy: Lazy) -> Walked {
        let mistyped: Vec<Bool> = operands.iter().map(|&operand| self.is_no_set(operand)).collect();
        let (undefined, set) = (self.values.terms.any(mistyped), self.lazy(lazy)?);
        Ok(self.values.tainted(set, undefined))
    }

    /// The set for a rule: listed if that is cheap, and otherwise the rule itself.
    pub(super) fn lazy(&mut self, lazy: Lazy) -> Walked {
        let is_cheap = match lazy {
            Lazy::Union(a, b) => self.is_cheap(a) && self.is_cheap(b),
            Lazy::Intersect(a, b) => self.is_cheap(a) || self.is_cheap(b),
            Lazy::Minus(a, _) => self.is_cheap(a),
            _ => false,
        };
        if is_cheap { self.list_rule(lazy) } else { Ok(self.values.intern(Node::Lazy(lazy)).into()) }
    }

    fn is_cheap(&mut self, set: Sym) -> bool {
        !self.has_rule(set) || self.extent(set) <= Extent::AtMost(ALWAYS_LISTED)
    }

    pub(super) fn has_rule(&self, value: Sym) -> bool {
        match self.values.node(value) {
            Node::Lazy(_) => true,
            Node::Choice(cases) => {
                cases.iter().rev().take_while(|(_, case)| !case.is_known()).any(|&(_, case)| self.has_rule(case))
            }
            _ => false,
        }
    }

    /// The value in the form in which it can be stored and compared.
    pub(super) fn settled(&mut self, value: Eval) -> Walked {
        if !self.has_rule(value.value) {
            return Ok(value);
        }
        let settled = self.each_case(value.value, |walker, case| match walker.extent(case) {
            _ if !walker.has_rule(case) => Ok(case.into()),
            Extent::AtMost(0..=MOST_STORED) | Extent::Open => walker.listed(case),
            // A filter reads the state when it is tested, which would be a later one.
            _ if walker.has_filter(case) => walker.listed(case),
            _ => Ok(case.into()),
        })?;
        Ok(self.values.tainted(settled, value.undefined))
    }

    fn has_filter(&self, set: Sym) -> bool {
        self.values.alternatives(set).iter().any(|&(_, case)| match *self.values.node(case) {
            Node::Lazy(Lazy::Filter(..)) => true,
            Node::Lazy(Lazy::Powerset(a) | Lazy::Lists(_, a, _)) => self.has_filter(a),
            Node::Lazy(Lazy::Functions(_, a, b) | Lazy::Union(a, b) | Lazy::Intersect(a, b) | Lazy::Minus(a, b)) => {
                self.has_filter(a) || self.has_filter(b)
            }
            Node::Lazy(Lazy::Product(sets)) => self.fields(sets).iter().any(|row| self.has_filter(row.value)),
            _ => false,
        })
    }

    pub(super) fn lists_up_to(&mut self, kind: Kind, items: Sym, longest: Sym) -> Walked {
        let lengths = self
            .values
            .cases(longest, WIDEST_RANGE as usize)
            .ok_or_else(|| self.limit("the length of the lists has no bound"))?;
        let mut sets = Vec::new();
        for &(guard, longest) in lengths.iter() {
            let set = match self.values.small_int(longest) {
                Some(longest) => self.of_sets(&[items], Lazy::Lists(kind, items, Some(longest.max(0) as usize)))?,
                None => Eval::UNDEFINED,
            };
            sets.push((guard, set));
        }
        Ok(self.values.merge_eval(&sets))
    }

    /// The union of some sets. Large rules among them stay rules.
    pub(super) fn flatten(&mut self, sets: &[Guarded], mut undefined: Bool) -> Walked {
        let (mut members, mut rules) = (Vec::new(), Vec::new());
        for &(guard, set) in sets {
            if !self.is_cheap(set) {
                let empty = self.values.set_as_given(Vec::new());
                rules.push(self.values.ite(guard, set, empty));
                let mistyped = self.is_no_set(set);
                let matters = self.values.terms.and(guard, mistyped);
                undefined = self.values.terms.or(undefined, matters);
                continue;
            }
            let mut trouble = Bool::FALSE;
            let inner = self.members(set, &mut trouble)?;
            let terms = &mut self.values.terms;
            members.extend(inner.iter().map(|&(present, member)| (terms.and(guard, present), member)));
            let matters = terms.and(guard, trouble);
            undefined = terms.or(undefined, matters);
        }
        let listed = self.values.set_as_given(members);
        let value = rules.into_iter().fold(listed, |all, rule| self.values.intern(Node::Lazy(Lazy::Union(all, rule))));
        Ok(Eval { value, undefined })
    }
}
