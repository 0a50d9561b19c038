//! Finite sets, as lists of possible members.

use super::compare::guard_of;
use super::{Guarded, Node, Sym, Values};
use bmc_smt::{Bool, Num};
use std::rc::Rc;

/// Sorting symbolic members is quadratic and blurs them, so up to this many known cases are preferred.
const CASES_BEFORE_SORTING: usize = 256;

impl Values {
    /// A set whose symbolic members are expanded as the encoding says.
    pub fn set(&mut self, members: impl IntoIterator<Item = Guarded>) -> Sym {
        let mut expanded = Vec::new();
        for (guard, member) in members.into_iter().filter(|(guard, _)| *guard != Bool::FALSE) {
            if member.is_known() {
                expanded.push((guard, member));
            } else {
                let cases = self.member_cases(member);
                expanded.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)));
            }
        }
        self.set_as_given(expanded)
    }

    pub fn set_as_given(&mut self, members: Vec<Guarded>) -> Sym {
        let members = self.gather(members);
        self.intern(Node::Set(members.into()))
    }

    /// Whether `value` is among members sorted by id.
    pub fn contains(&mut self, members: &[Guarded], value: Sym) -> Bool {
        let (sure, to_compare) = if value.is_known() {
            (guard_of(members, value), &members[members.partition_point(|(_, member)| member.is_known())..])
        } else {
            (guard_of(members, value), members)
        };
        if sure == Bool::TRUE || to_compare.is_empty() {
            return sure;
        }
        if let Node::Choice(cases) = self.node(value).clone() {
            let found: Vec<_> = cases.iter().map(|&(guard, case)| (guard, self.contains(members, case))).collect();
            return self.select_bool(&found);
        }
        let mut hits = vec![sure];
        for &(guard, member) in to_compare {
            let equal = self.eq(value, member);
            hits.push(self.terms.and(guard, equal));
        }
        self.terms.any(hits)
    }

    pub fn subset(&mut self, inner: &[Guarded], outer: &[Guarded]) -> Bool {
        let mut conditions = Vec::with_capacity(inner.len());
        for &(guard, member) in inner {
            let found = if guard_of(outer, member) == guard { Bool::TRUE } else { self.contains(outer, member) };
            match self.terms.implies(guard, found) {
                Bool::FALSE => return Bool::FALSE,
                condition => conditions.push(condition),
            }
        }
        self.terms.all(conditions)
    }

    /// The members that `other` has, or those that it lacks.
    pub fn restrict(&mut self, members: &[Guarded], other: &[Guarded], has: bool) -> Vec<Guarded> {
        let keep = |&(guard, member): &Guarded| {
            let found = self.contains(other, member);
            (self.terms.and(guard, if has { found } else { !found }), member)
        };
        members.iter().map(keep).collect()
    }

    /// The members of a listed set, guarded so that no value is present twice.
    pub fn distinct(&mut self, set: Sym) -> Rc<[Guarded]> {
        let Node::Set(members) = self.node(set).clone() else { return Rc::new([]) };
        if members.last().is_none_or(|(_, last)| last.is_known()) {
            return members;
        }
        if let Some(distinct) = self.distinct_members.get(&set) {
            return distinct.clone();
        }
        let mut distinct = Vec::with_capacity(members.len());
        for (at, &(guard, member)) in members.iter().enumerate() {
            let repeated = self.contains(&members[..at], member);
            distinct.push((self.terms.and(guard, !repeated), member));
        }
        distinct.retain(|(guard, _)| *guard != Bool::FALSE);
        self.distinct_members.entry(set).or_insert(distinct.into()).clone()
    }

    pub fn count(&mut self, distinct: &[Guarded]) -> Num {
        self.terms.count(&distinct.iter().map(|(guard, _)| *guard).collect::<Vec<_>>())
    }

    /// The members of a listed set in canonical order, each value present once.
    pub fn in_order(&mut self, set: Sym) -> Vec<Guarded> {
        let members = self.distinct(set);
        if let Some(known) = self.known_in_order(&members) {
            return known;
        }
        let mut places: Vec<Vec<Guarded>> = vec![Vec::new(); members.len()];
        for &(guard, member) in members.iter() {
            let lesser = self.lesser(member, &members);
            let rank = self.terms.count(&lesser);
            for (place, candidates) in places.iter_mut().enumerate() {
                let place = self.terms.num(place as i64);
                let here = self.terms.eq(rank, place);
                candidates.push((self.terms.and(guard, here), member));
            }
        }
        let filled =
            |candidates: &Vec<Guarded>| (self.terms.any(candidates.iter().map(|c| c.0)), self.select(candidates));
        places.iter().map(filled).filter(|(guard, _)| *guard != Bool::FALSE).collect()
    }

    /// The members as known values in canonical order, if there are few enough of those.
    pub fn known_in_order(&mut self, members: &[Guarded]) -> Option<Vec<Guarded>> {
        let mut known = Vec::with_capacity(members.len());
        for &(guard, member) in members {
            if member.is_known() {
                known.push((guard, member));
            } else {
                let cases = self.cases(member, CASES_BEFORE_SORTING).filter(|_| members.len() > 1)?;
                known.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)));
            }
        }
        let mut known = self.gather(known);
        known.sort_by_cached_key(|&(_, member)| self.export(member));
        Some(known)
    }
}
