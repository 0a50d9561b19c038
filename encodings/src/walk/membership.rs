//! Membership, inclusion and equality, without listing the sets that are rules.

use super::calls::Key;
use super::extent::Extent;
use super::{Walked, Walker};
use crate::value::{Eval, Lazy, Node, Sym, Table};
use bmc_ir::{Kind, Value, with_stack};
use bmc_smt::Bool;

type Truth = Walked<Eval<Bool>>;

impl Walker {
    pub(super) fn member(&mut self, value: Sym, set: Sym) -> Truth {
        let found = match self.values.node(set).clone() {
            Node::Set(members) => {
                let value = self.settled(value.into())?;
                return Ok(Eval { value: self.values.contains(&members, value.value), undefined: value.undefined });
            }
            Node::Choice(_) => {
                self.each_case(set, |walker, set| walker.member(value, set).map(|found| walker.values.boolean(found)))?
            }
            Node::Lazy(lazy) => self.remembered(Key::Membership(value, set), |walker| {
                walker.each_case(value, |walker, case| {
                    with_stack(|| walker.obeys(case, lazy)).map(|found| walker.values.boolean(found))
                })
            })?,
            _ => Eval::UNDEFINED,
        };
        Ok(self.values.truth(found))
    }

    /// Whether a value that is no choice is in the set of a rule.
    fn obeys(&mut self, value: Sym, lazy: Lazy) -> Truth {
        let is_int = self.values.is_int(value);
        let of_kind = |walker: &Walker, kind: Kind| walker.values.as_table(value).filter(|table| table.kind == kind);
        let never = Ok(Bool::FALSE.into());
        match lazy {
            Lazy::Integers => Ok(Bool::from(is_int).into()),
            Lazy::Strings => Ok(Bool::from(matches!(self.values.node(value), Node::Atom(Value::Str(_)))).into()),
            Lazy::Naturals | Lazy::Range(..) if !is_int => never,
            Lazy::Naturals => {
                let zero = self.values.natural(0);
                Ok(self.values.at_most(zero, value))
            }
            Lazy::Range(low, high) => {
                let sides = [self.values.at_most(low, value), self.values.at_most(value, high)];
                Ok(self.values.conjunction(&sides))
            }
            Lazy::Powerset(_) if self.is_no_set(value) == Bool::TRUE => never,
            Lazy::Powerset(base) => self.subset(value, base),
            Lazy::Functions(kind, from, to) => match of_kind(self, kind) {
                Some(table) => self.fits(&table, from, |_| Some(to)),
                None => never,
            },
            Lazy::Product(sets) => {
                match self.values.as_table(sets).and_then(|sets| Some((of_kind(self, sets.kind)?, sets))) {
                    Some((table, sets)) if table.rows.iter().all(|row| row.key.is_known()) => {
                        let keys = self.values.keys(&sets);
                        self.fits(&table, keys, |key| sets.row(key).map(|row| row.value))
                    }
                    Some(_) => self.listed_member(value, lazy),
                    None => never,
                }
            }
            Lazy::Lists(kind, items, longest) => match of_kind(self, kind) {
                Some(table) => {
                    let list = self.values.items(&table);
                    let too_long =
                        longest.and_then(|longest| list.value.get(longest)).map_or(Bool::FALSE, |item| item.0);
                    let mut parts = vec![(!list.undefined).into(), (!too_long).into()];
                    for (present, item) in list.value {
                        let found = self.member(item, items)?;
                        parts.push(!self.values.provided(present, !found));
                    }
                    Ok(self.values.conjunction(&parts))
                }
                None => never,
            },
            Lazy::Union(a, b) => self.any_of([a, b].into_iter(), |walker, set| walker.member(value, set)),
            Lazy::Intersect(a, b) => self.within(value, a, |walker| walker.member(value, b)),
            Lazy::Minus(a, b) => self.within(value, a, |walker| walker.member(value, b).map(|found| !found)),
            Lazy::Filter(set, test) => self.within(value, set, |walker| walker.satisfies(value, test)),
        }
    }

    fn listed_member(&mut self, value: Sym, lazy: Lazy) -> Truth {
        let rule = self.values.intern(Node::Lazy(lazy));
        let listed = self.listed(rule)?;
        self.member(value, listed.value).map(|found| self.values.tainted(found, listed.undefined))
    }

    /// The value is in `set`, and then passes a test.
    fn within(&mut self, value: Sym, set: Sym, test: impl FnOnce(&mut Walker) -> Truth) -> Truth {
        let found = self.member(value, set)?;
        if found.value == Bool::FALSE {
            return Ok(found);
        }
        let passes = self.under(found.value, test)?;
        let passes = self.values.provided(found.value, passes);
        Ok(self.values.tainted(passes, found.undefined))
    }

    pub(super) fn satisfies(&mut self, value: Sym, test: Sym) -> Truth {
        self.apply(test, [value.into()].into_iter().collect()).map(|passes| self.values.truth(passes))
    }

    /// The table has exactly these keys, and each value is in the set for its key.
    fn fits(&mut self, table: &Table, keys: Sym, set_of: impl Fn(Sym) -> Option<Sym>) -> Truth {
        let own_keys = self.values.keys(table);
        let mut parts = vec![self.equal(own_keys, keys)?];
        if parts[0] == Bool::FALSE.into() {
            return Ok(parts[0]);
        }
        for row in table.rows.iter() {
            if let Some(set) = set_of(row.key) {
                let found = self.member(row.value, set)?;
                parts.push(!self.values.provided(row.present, !found));
            }
        }
        Ok(self.values.conjunction(&parts))
    }

    pub(super) fn subset(&mut self, inner: Sym, outer: Sym) -> Truth {
        let mut undefined = self.is_no_set(outer);
        let within = match (self.values.node(inner).clone(), self.values.node(outer).clone()) {
            (Node::Set(inner), Node::Set(outer)) => self.values.subset(&inner, &outer).into(),
            (Node::Lazy(_), _) if inner == outer => Bool::TRUE.into(),
            (Node::Lazy(Lazy::Naturals | Lazy::Range(..)), Node::Lazy(Lazy::Integers)) => Bool::TRUE.into(),
            (Node::Lazy(Lazy::Integers), Node::Lazy(Lazy::Naturals)) => Bool::FALSE.into(),
            (Node::Lazy(_), _) if self.is_surely_infinite(inner) && self.extent(outer) < Extent::Infinite => {
                Bool::FALSE.into()
            }
            (Node::Lazy(Lazy::Lists(kind, inner, None)), Node::Lazy(Lazy::Lists(other, outer, None)))
                if kind == other =>
            {
                self.subset(inner, outer)?
            }
            (Node::Lazy(Lazy::Powerset(inner)), Node::Lazy(Lazy::Powerset(outer))) => self.subset(inner, outer)?,
            (Node::Lazy(Lazy::Range(low, high)), Node::Lazy(Lazy::Naturals | Lazy::Range(..))) => {
                let ends = [self.member(low, outer)?, self.member(high, outer)?];
                let (is_filled, holds_ends) = (self.values.at_most(low, high), self.values.conjunction(&ends));
                self.values.disjunction(&[!is_filled, holds_ends])
            }
            _ => {
                let strays = self.list_where(inner, &mut undefined, |walker, member| {
                    walker.member(member, outer).map(|found| !found)
                })?;
                (!self.values.terms.any(strays.iter().map(|(guard, _)| *guard))).into()
            }
        };
        Ok(self.values.tainted(within, undefined))
    }

    pub(super) fn equal(&mut self, a: Sym, b: Sym) -> Truth {
        if !self.has_rule(a) && !self.has_rule(b) {
            return Ok(self.values.eq(a, b).into());
        }
        let equal = self.each_case(a, |walker, a| {
            walker.each_case(b, |walker, b| walker.equal_cases(a, b).map(|equal| walker.values.boolean(equal)))
        })?;
        Ok(self.values.truth(equal))
    }

    fn equal_cases(&mut self, a: Sym, b: Sym) -> Truth {
        if self.is_no_set(a) == Bool::TRUE || self.is_no_set(b) == Bool::TRUE {
            return Ok(self.values.eq(a, b).into());
        }
        let (small, large) = if self.extent(a) <= self.extent(b) { (a, b) } else { (b, a) };
        let within = self.subset(small, large)?;
        if within.value == Bool::FALSE {
            return Ok(within);
        }
        // Counting spares listing the larger side, which is often a huge set compared with the empty one.
        let around = if self.extent(large) < Extent::Infinite && !self.has_rule(small) {
            let sizes = [self.size(small)?, self.size(large)?];
            Eval { value: self.values.eq(sizes[0].value, sizes[1].value), undefined: sizes[1].undefined }
        } else {
            self.subset(large, small)?
        };
        let equal = Eval { value: self.values.terms.and(within.value, around.value), undefined: within.undefined };
        Ok(self.values.tainted(equal, around.undefined))
    }
}
