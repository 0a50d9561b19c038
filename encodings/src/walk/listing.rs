//! Listing the members of a set that is given by a rule.

use super::calls::Key;
use super::extent::Extent;
use super::{Walked, Walker};
use crate::value::{Eval, Guarded, Lazy, Node, Row, Sym};
use bmc_ir::{Kind, Stop, with_stack};
use bmc_smt::Bool;
use std::rc::Rc;

/// The most members that a set may be listed with.
const MOST_MEMBERS: u64 = 1 << 20;

impl Walker {
    /// The set with its members listed. Anything but a set is undefined.
    pub(super) fn listed(&mut self, set: Sym) -> Walked {
        match self.values.node(set).clone() {
            Node::Set(_) => Ok(set.into()),
            Node::Lazy(lazy) => self.remembered(Key::Listing(set), |walker| match walker.extent(set) {
                Extent::Infinite => Err(walker.limit("an infinite set would have to be listed")),
                Extent::AtMost(size) if size > MOST_MEMBERS => Err(walker.too_many()),
                _ => with_stack(|| walker.list_rule(lazy)),
            }),
            Node::Choice(_) => {
                let listed = self.each_case(set, Walker::listed)?;
                Ok(Eval { value: self.values.structure(listed.value), ..listed })
            }
            _ => Ok(Eval::UNDEFINED),
        }
    }

    fn too_many(&self) -> Stop {
        self.limit(&format!("a set of more than {MOST_MEMBERS} members would have to be listed"))
    }

    /// The possible members of a set. A symbolic one may equal another.
    pub(super) fn members(&mut self, set: Sym, undefined: &mut Bool) -> Walked<Rc<[Guarded]>> {
        let listed = self.listed(set)?;
        *undefined = self.values.terms.or(*undefined, listed.undefined);
        Ok(if let Node::Set(members) = self.values.node(listed.value) { members.clone() } else { [].into() })
    }

    /// As [`Walker::members`], with no value present twice.
    pub(super) fn distinct_members(&mut self, set: Sym, undefined: &mut Bool) -> Walked<Rc<[Guarded]>> {
        let listed = self.listed(set)?;
        *undefined = self.values.terms.or(*undefined, listed.undefined);
        Ok(self.values.distinct(listed.value))
    }

    pub(super) fn list_rule(&mut self, lazy: Lazy) -> Walked {
        let mut undefined = Bool::FALSE;
        let trouble = &mut undefined;
        let members = match lazy {
            Lazy::Integers | Lazy::Naturals | Lazy::Strings => {
                return Err(self.limit("an infinite set would have to be listed"));
            }
            Lazy::Range(low, high) => self.list_range(low, high, trouble),
            Lazy::Powerset(base) => {
                let members = self.distinct_members(base, trouble)?;
                let options = |&(guard, key): &Guarded| {
                    vec![(Bool::TRUE, None), (guard, Some(Row { key, present: Bool::TRUE, value: key }))]
                };
                let subsets = self.product(&members.iter().map(options).collect::<Vec<_>>())?.into_iter();
                subsets
                    .map(|(guard, rows)| {
                        (guard, self.values.set_as_given(rows.iter().map(|row| (Bool::TRUE, row.key)).collect()))
                    })
                    .collect()
            }
            Lazy::Functions(kind, from, to) => {
                let keys = self.distinct_members(from, trouble)?;
                self.list_tables(kind, keys.iter().map(|&(present, key)| Row { key, present, value: to }), trouble)?
            }
            Lazy::Product(sets) => match self.values.as_table(sets) {
                Some(sets) => self.list_tables(sets.kind, sets.rows.iter().copied(), trouble)?,
                None => Vec::new(),
            },
            Lazy::Lists(kind, items, longest) => {
                let mut lists = Vec::new();
                for length in 0..=longest.unwrap_or(0) {
                    let rows: Vec<Row> = (1..=length)
                        .map(|at| Row { key: self.values.natural(at), present: Bool::TRUE, value: items })
                        .collect();
                    lists.extend(self.list_tables(kind, rows.into_iter(), trouble)?);
                }
                lists
            }
            Lazy::Union(a, b) => [&self.members(a, trouble)?[..], &self.members(b, trouble)?].concat(),
            Lazy::Intersect(a, b) => {
                let (small, other) = if (self.has_rule(a), self.extent(a)) <= (self.has_rule(b), self.extent(b)) {
                    (a, b)
                } else {
                    (b, a)
                };
                self.list_where(small, trouble, |walker, member| walker.member(member, other))?
            }
            Lazy::Minus(a, b) => {
                self.list_where(a, trouble, |walker, member| walker.member(member, b).map(|found| !found))?
            }
            Lazy::Filter(set, test) => {
                self.list_where(set, trouble, |walker, member| walker.satisfies(member, test))?
            }
        };
        Ok(Eval { value: self.values.set_as_given(members), undefined })
    }

    pub(super) fn list_where(
        &mut self,
        set: Sym,
        undefined: &mut Bool,
        mut test: impl FnMut(&mut Walker, Sym) -> Walked<Eval<Bool>>,
    ) -> Walked<Vec<Guarded>> {
        let members = self.members(set, undefined)?;
        let mut kept = Vec::with_capacity(members.len());
        let mut troubles = vec![*undefined];
        for &(guard, member) in members.iter() {
            let passes = self.under(guard, |walker| test(walker, member))?;
            let passes = self.values.provided(guard, passes);
            kept.push((passes.value, member));
            troubles.push(passes.undefined);
        }
        *undefined = self.values.terms.any(troubles);
        Ok(kept)
    }

    fn list_range(&mut self, low: Sym, high: Sym, undefined: &mut Bool) -> Vec<Guarded> {
        let values = &mut self.values;
        if let (Some(low), Some(high)) = (values.small_int(low), values.small_int(high)) {
            return (low..=high).map(|member| (Bool::TRUE, values.int(member))).collect();
        }
        if let (Extent::AtMost(size), Some((least, most))) =
            (self.lazy_extent(Lazy::Range(low, high)), self.span(low, high))
        {
            let values = &mut self.values;
            let candidates = values.ints_between(&least, &most, size as usize).unwrap_or_default();
            let within = |member| {
                let (above, below) = (values.at_most(low, member).value, values.at_most(member, high).value);
                (values.terms.and(above, below), member)
            };
            return candidates.into_iter().map(within).collect();
        }
        let mut members = Vec::new();
        for offset in 0..=self.capacity {
            let member = self.values.shifted(low, offset as i64).value;
            let present = self.values.at_most(member, high).value;
            if offset < self.capacity {
                members.push((present, member));
            } else if present != Bool::FALSE {
                self.cuts.push(present);
                *undefined = self.values.terms.or(*undefined, present);
            }
        }
        members
    }

    /// All tables with the given keys, where each row holds the set that its value comes from.
    fn list_tables(
        &mut self,
        kind: Kind,
        rows: impl Iterator<Item = Row>,
        undefined: &mut Bool,
    ) -> Walked<Vec<Guarded>> {
        let rows: Vec<Row> = rows.collect();
        if rows.iter().any(|row| row.present == Bool::TRUE && self.extent(row.value) == Extent::AtMost(0)) {
            return Ok(Vec::new());
        }
        let mut parts = Vec::new();
        for row in rows {
            let choices = self.members(row.value, undefined)?;
            let filled = |&(guard, value): &Guarded| {
                (self.values.terms.and(row.present, guard), Some(Row { present: Bool::TRUE, value, ..row }))
            };
            parts.push([(!row.present, None)].into_iter().chain(choices.iter().map(filled)).collect());
        }
        Ok(self
            .product(&parts)?
            .into_iter()
            .map(|(guard, rows)| (guard, self.values.table(kind, rows, false)))
            .collect())
    }

    fn product(&mut self, parts: &[Vec<(Bool, Option<Row>)>]) -> Walked<Vec<(Bool, Vec<Row>)>> {
        let combinations = self.values.combinations(parts, MOST_MEMBERS as usize);
        self.values.check()?;
        combinations.ok_or_else(|| self.too_many())
    }
}
