//! Groups of terms that exclude each other. "One of these members" and "none of these" are simplified as sets.

use smallvec::SmallVec;

use super::{Bool, Entry, Group, Id, Node, Terms};

/// A larger set is not copied to add members to it, so that adding n members one by one does not cost n squared.
const LARGE_SET: usize = 64;

/// A term that says that one of some members of a group is true, or that none is.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub group: Group,
    /// The negations of the members, sorted.
    negations: Negations<'a>,
    /// Whether one of them is true.
    inside: bool,
}

#[derive(Clone, Copy)]
enum Negations<'a> {
    One([Bool; 1]),
    Many(&'a [Bool]),
}

impl Members<'_> {
    fn list(&self) -> &[Bool] {
        match &self.negations {
            Negations::One(one) => one,
            Negations::Many(many) => many,
        }
    }

    fn contains(&self, negation: &Bool) -> bool {
        self.list().binary_search(negation).is_ok()
    }

    /// The value of `other`, of the same group, if this term's truth decides it.
    pub fn decides(&self, other: &Members) -> Option<bool> {
        let (own, others) = (self.list(), other.list());
        if !self.inside {
            return others.iter().all(|member| self.contains(member)).then_some(!other.inside);
        }
        let (fewer, more) = if own.len() < others.len() { (self, other) } else { (other, self) };
        let shared = fewer.list().iter().filter(|member| more.contains(member)).count();
        (shared == 0 || shared == own.len()).then_some((shared > 0) == other.inside)
    }
}

/// The `negations` and `inside` of the conjunction of some sets.
fn intersection(sets: &[Members]) -> Option<(Vec<Bool>, bool)> {
    let is_small_exclusion = |set: &&Members| !set.inside && set.list().len() <= LARGE_SET;
    let mut excluded: Vec<Bool> = sets.iter().filter(is_small_exclusion).flat_map(Members::list).copied().collect();
    excluded.sort_unstable();
    excluded.dedup();
    let others: Vec<_> = sets.iter().filter(|set| !is_small_exclusion(set)).collect();
    let Some(fewest) = others.iter().filter(|set| set.inside).min_by_key(|set| set.list().len()) else {
        return others.is_empty().then_some((excluded, false));
    };
    let allowed = |member: &Bool| {
        excluded.binary_search(member).is_err() && others.iter().all(|set| set.contains(member) == set.inside)
    };
    Some((fewest.list().iter().copied().filter(allowed).collect(), true))
}

impl Terms {
    /// New variables of which exactly one is true. Solvers add that constraint themselves.
    pub fn one_of(&mut self, size: usize) -> Vec<Bool> {
        let group = Group { first: self.next_id(), size: size as u32 };
        (0..size).map(|_| Bool::of(self.push(Entry::OneOf(group)))).collect()
    }

    /// Equivalent terms that constructors know to exclude each other.
    ///
    /// The caller promises that at most one is true in every model that it cares about. Solvers do not enforce that,
    /// and in other models the terms built from these have arbitrary values.
    pub fn exclusive(&mut self, terms: &[Bool]) -> Vec<Bool> {
        let open: SmallVec<Bool, 16> = terms.iter().copied().filter(|term| term.constant().is_none()).collect();
        let group_of = |term: Bool| self.members(term).filter(|set| set.inside).map(|set| set.group);
        let known = match open[..] {
            [] | [_] => true,
            [a, b] if a == !b => true,
            [first, ..] => group_of(first).is_some() && open.iter().all(|&term| group_of(term) == group_of(first)),
        };
        if known {
            return terms.to_vec();
        }
        let group = self.exclusive_groups.get(&open[..]).copied().unwrap_or_else(|| {
            let group = Group { first: self.next_id(), size: open.len() as u32 };
            for &body in &open {
                self.push(Entry::Exclusive(group, body));
            }
            self.exclusive_groups.insert(open[..].into(), group);
            group
        });
        let mut result = terms.to_vec();
        let slots = result.iter_mut().filter(|term| term.constant().is_none());
        slots.zip(group.members()).for_each(|(slot, member)| *slot = member);
        result
    }

    /// The first member of the group, for a member or a set of members.
    #[inline]
    pub(super) fn group_start(&self, id: Id) -> Option<Id> {
        match self.entries[id.index()] {
            Entry::OneOf(group) | Entry::Exclusive(group, _) => Some(group.first),
            Entry::NoneOf { first, .. } => Some(first),
            _ => None,
        }
    }

    pub(super) fn members(&self, term: Bool) -> Option<Members<'_>> {
        let (Node::OneOf(group) | Node::Exclusive(group, _)) = self.node(self.group_start(term.id())?) else {
            return None;
        };
        Some(match self.node(term.id()) {
            Node::And(negations) => Members { group, negations: Negations::Many(negations), inside: term.is_negated() },
            _ => Members { group, negations: Negations::One([!Bool::of(term.id())]), inside: !term.is_negated() },
        })
    }

    /// Replaces the conjuncts about each group by one, and `TRUE`s. Says whether anything changed.
    pub(super) fn merge_groups(&mut self, conjuncts: &mut [Bool]) -> bool {
        let position = |(index, term): (usize, &Bool)| Some((self.group_start(term.id())?, index));
        let mut grouped: SmallVec<(Id, usize), 16> = conjuncts.iter().enumerate().filter_map(position).collect();
        grouped.sort_unstable();
        let mut changed = false;
        for run in grouped.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let terms: SmallVec<Bool, 16> = run.iter().map(|&(_, index)| conjuncts[index]).collect();
            if let Some(merged) = self.intersect(&terms) {
                run.iter().for_each(|&(_, index)| conjuncts[index] = Bool::TRUE);
                conjuncts[run[0].1] = merged;
                changed = true;
            }
        }
        changed
    }

    /// The conjunction of terms about one group, as one set. `None` if that would copy a large set.
    pub(super) fn intersect(&mut self, conjuncts: &[Bool]) -> Option<Bool> {
        let sets: Vec<Members> = conjuncts.iter().map(|&term| self.members(term)).collect::<Option<_>>()?;
        let (group, (negations, inside)) = (sets[0].group, intersection(&sets)?);
        Some(self.none_of(group, &negations).negate_if(inside))
    }

    /// Where exactly one member is true, a set is named by the smaller of itself and its complement.
    fn none_of(&mut self, group: Group, negations: &[Bool]) -> Bool {
        let tie_break = usize::from(negations.first() == Some(&!Bool::of(group.first)));
        if matches!(self.node(group.first), Node::OneOf(_)) && 2 * negations.len() + tie_break > group.size as usize {
            let all = group.members().map(|member| !member);
            let others: Vec<_> = all.filter(|negation| negations.binary_search(negation).is_err()).collect();
            return !self.none_of(group, &others);
        }
        match *negations {
            [] => Bool::TRUE,
            [only] => only,
            _ => Bool::of(self.find(Node::And(negations)).unwrap_or_else(|hash| {
                let (start, end) = self.pack_conjuncts(negations);
                let id = self.push(Entry::NoneOf { first: group.first, start, end });
                self.share(id, hash)
            })),
        }
    }
}
