//! Finite sets, as lists of possible members.

use super::compare::guard_of;
use super::{Guarded, Node, Row, Sym, Values};
use bmc_ir::with_stack;
use bmc_smt::{Bool, Num};
use std::rc::Rc;

/// A compound member with this few cases is expanded at once.
const FEW_CASES: usize = 4;

impl Values {
    /// A set whose members are expanded where that is cheap. The others wait until the set is stored: most sets never
    /// are, and cases that cannot happen would be carried through all that is computed from them.
    pub fn set(&mut self, members: impl IntoIterator<Item = Guarded>) -> Sym {
        let mut expanded = Vec::new();
        for (guard, member) in members.into_iter().filter(|(guard, _)| *guard != Bool::FALSE) {
            let limit = if matches!(self.node(member), Node::Table(_) | Node::Set(_)) { FEW_CASES } else { usize::MAX };
            self.add_cases(&mut expanded, (guard, member), limit);
        }
        self.set_as_given(expanded)
    }

    /// Adds a member case by case, unless it has more cases than `limit` or than the encoding wants.
    pub fn add_cases(&mut self, members: &mut Vec<Guarded>, (guard, member): Guarded, limit: usize) {
        if member.is_known() {
            members.push((guard, member));
        } else {
            let cases = self.member_cases(member, limit);
            members.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)));
        }
    }

    /// The value with the members of its sets expanded as the encoding says, as a state holds it.
    pub fn stored(&mut self, value: Sym) -> Sym {
        if value.is_known() {
            return value;
        }
        if let Some(&stored) = self.stored_forms.get(&value) {
            return stored;
        }
        let stored = with_stack(|| match self.node(value).clone() {
            Node::Set(members) if members.last().is_some_and(|(_, last)| !last.is_known()) => {
                let mut expanded = Vec::with_capacity(members.len());
                members.iter().for_each(|&member| self.add_cases(&mut expanded, member, usize::MAX));
                self.set_as_given(expanded)
            }
            Node::Table(table) if table.array.is_none() => {
                let rows: Vec<Row> =
                    table.rows.iter().map(|row| Row { value: self.stored(row.value), ..*row }).collect();
                if rows[..] == table.rows[..] { value } else { self.table(table.kind, rows, table.is_list) }
            }
            Node::Choice(cases) => {
                let stored: Vec<Guarded> = cases.iter().map(|&(guard, case)| (guard, self.stored(case))).collect();
                if stored[..] == cases[..] { value } else { self.choice(stored) }
            }
            _ => value,
        });
        self.stored_forms.extend([(value, stored), (stored, stored)]);
        stored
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
        let is_symbolic = members.iter().any(|(_, member)| !member.is_known());
        if let Some(sorted) =
            is_symbolic.then(|| self.plainly_in_order(&members)).flatten().or_else(|| self.known_in_order(&members))
        {
            return sorted;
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

    /// The members in canonical order, if their shapes alone decide it, as the tags of variants do.
    fn plainly_in_order(&mut self, members: &[Guarded]) -> Option<Vec<Guarded>> {
        let mut sorted: Vec<Guarded> = Vec::with_capacity(members.len());
        for &(guard, member) in members {
            // It goes after every member that is less and before every greater one, of those that can be there with it.
            let (mut earliest, mut latest) = (0, sorted.len());
            for (at, &(present, other)) in sorted.iter().enumerate() {
                if self.terms.and(guard, present) == Bool::FALSE {
                    continue;
                }
                if self.less(other, member).constant()? { earliest = at + 1 } else { latest = latest.min(at) }
            }
            if earliest > latest {
                return None;
            }
            sorted.insert(latest, (guard, member));
        }
        Some(sorted)
    }

    /// The members as known values in canonical order, if there are few enough of those.
    pub fn known_in_order(&mut self, members: &[Guarded]) -> Option<Vec<Guarded>> {
        // Sorting symbolic members instead is quadratic and blurs them, so a larger set is worth more cases.
        let limit = self.encoding.member_cases() * members.len().div_ceil(4);
        let mut known = Vec::with_capacity(members.len());
        for &(guard, member) in members {
            if member.is_known() {
                known.push((guard, member));
            } else {
                let cases = self.cases(member, limit)?;
                known.extend(cases.iter().map(|&(inner, case)| (self.terms.and(guard, inner), case)));
            }
        }
        let mut known = self.gather(known);
        known.sort_by_cached_key(|&(_, member)| self.export(member));
        Some(known)
    }
}
