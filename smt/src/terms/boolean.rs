//! Boolean constructors.

use smallvec::SmallVec;

use super::facts::Facts;
use super::{Bool, Entry, Group, Node, Terms};

/// In longer conjunctions, the terms are compared with each other but not looked into.
const SHORT_CONJUNCTION: usize = 12;

type Conjuncts = SmallVec<[Bool; 16]>;

impl Terms {
    /// A new Boolean variable.
    pub fn fresh_bool(&mut self) -> Bool {
        Bool::of(self.push(Entry::FreshBool))
    }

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
        let open: Conjuncts = terms.iter().copied().filter(|term| term.constant().is_none()).collect();
        let group_of = |term: Bool| self.group(term).filter(|_| !term.is_negated());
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

    /// Both hold.
    #[inline]
    pub fn and(&mut self, a: Bool, b: Bool) -> Bool {
        match (a.min(b), a.max(b)) {
            (Bool::TRUE, other) => other,
            (Bool::FALSE, _) => Bool::FALSE,
            (older, newer) => self.and_open(older, newer),
        }
    }

    /// At least one holds.
    #[inline]
    pub fn or(&mut self, a: Bool, b: Bool) -> Bool {
        !self.and(!a, !b)
    }

    /// If `a` holds, so does `b`.
    pub fn implies(&mut self, a: Bool, b: Bool) -> Bool {
        self.or(!a, b)
    }

    /// Both hold or neither does.
    pub fn iff(&mut self, a: Bool, b: Bool) -> Bool {
        self.ite(a, b, !b)
    }

    /// Every term holds.
    pub fn all(&mut self, terms: impl IntoIterator<Item = Bool>) -> Bool {
        let mut conjuncts: Conjuncts = terms.into_iter().filter(|&term| term != Bool::TRUE).collect();
        self.conjoin(&mut conjuncts)
    }

    /// Some term holds.
    pub fn any(&mut self, terms: impl IntoIterator<Item = Bool>) -> Bool {
        !self.all(terms.into_iter().map(|term| !term))
    }

    /// `a` if `c` holds, else `b`.
    pub fn ite(&mut self, c: Bool, a: Bool, b: Bool) -> Bool {
        if let Some(holds) = c.constant() {
            return if holds { a } else { b };
        }
        if a == b {
            return a;
        }
        let (a, b) = (self.given(c, a), self.given(!c, b));
        match (a, b) {
            _ if a == b => a,
            (Bool::TRUE, _) => self.or(c, b),
            (Bool::FALSE, _) => self.and(!c, b),
            (_, Bool::TRUE) => self.or(!c, a),
            (_, Bool::FALSE) => self.and(c, a),
            _ if a == !b && a < c => self.intern_ite(a, c, !c),
            _ => self.intern_ite(c, a, b),
        }
    }

    /// Moves negations out of the condition and the first branch.
    fn intern_ite(&mut self, c: Bool, a: Bool, b: Bool) -> Bool {
        let (c, a, b) = if c.is_negated() { (!c, b, a) } else { (c, a, b) };
        let negate = a.is_negated();
        self.intern_bool(Node::Ite(c, a.negate_if(negate), b.negate_if(negate))).negate_if(negate)
    }

    /// An existing term that equals `term` wherever `fact` holds.
    pub(super) fn given(&self, fact: Bool, term: Bool) -> Bool {
        if term.constant().is_some() {
            return term;
        }
        let mut facts = Facts::new(self);
        facts.assume(fact);
        facts.reduce(term)
    }

    fn and_open(&mut self, mut older: Bool, mut newer: Bool) -> Bool {
        loop {
            if older.constant().is_some() {
                return self.and(older, newer);
            }
            let hash = match self.find(Node::And(&[older, newer])) {
                Ok(id) => return Bool::of(id),
                Err(hash) => hash,
            };
            let a = self.given(newer, older);
            let b = self.given(a, newer);
            if (a, b) == (older, newer) {
                return self.join_branches(a, b).unwrap_or_else(|| {
                    let id = self.push(Entry::And2([a, b]));
                    Bool::of(self.share(id, hash))
                });
            }
            (older, newer) = (a.min(b), a.max(b));
        }
    }

    /// Turns `!(c & x) & !(!c & y)` into `!ite(c, x, y)`, which is `!x` when `x` is `y`.
    fn join_branches(&mut self, a: Bool, b: Bool) -> Option<Bool> {
        if !a.is_negated() || !b.is_negated() {
            return None;
        }
        let (Node::And(left), Node::And(right)) = (self.node(a.id()), self.node(b.id())) else { return None };
        if left.len() != right.len() || left.len() > SHORT_CONJUNCTION {
            return None;
        }
        let &split = left.iter().find(|&&conjunct| right.contains(&!conjunct))?;
        let rest = |side: &[Bool]| -> Conjuncts { side.iter().copied().filter(|c| c.id() != split.id()).collect() };
        let (left, right) = (rest(left), rest(right));
        match (&left[..], &right[..]) {
            _ if left == right => Some(!self.all(left)),
            (&[x], &[y]) if x == !y && x < split => Some(!self.intern_ite(x, split, !split)),
            (&[x], &[y]) => Some(!self.intern_ite(split, x, y)),
            _ => None,
        }
    }

    fn conjoin(&mut self, conjuncts: &mut Conjuncts) -> Bool {
        loop {
            conjuncts.sort_unstable();
            conjuncts.dedup();
            if conjuncts.first() == Some(&Bool::FALSE) || conjuncts.windows(2).any(|pair| pair[0] == !pair[1]) {
                return Bool::FALSE;
            }
            if !self.reduce_groups(conjuncts) {
                match conjuncts[..] {
                    [] => return Bool::TRUE,
                    [only] => return only,
                    [a, b] => return self.and(a, b),
                    _ => {}
                }
                if !self.reduce_each(conjuncts) {
                    return self.intern_bool(Node::And(conjuncts));
                }
            }
            conjuncts.retain(|conjunct| *conjunct != Bool::TRUE);
        }
    }

    /// Simplifies each run of members of one group, and says whether anything changed.
    fn reduce_groups(&self, sorted: &mut [Bool]) -> bool {
        let mut changed = false;
        for run in sorted.chunk_by_mut(|&a, &b| self.group(a).is_some_and(|group| self.group(b) == Some(group))) {
            let mut asserted = run.iter().copied().filter(|member| !member.is_negated());
            let whole = match (self.node(run[0].id()), asserted.next(), asserted.next()) {
                (_, Some(_), Some(_)) => Bool::FALSE,
                (_, Some(member), None) if run.len() > 1 => member,
                (Node::OneOf(group), None, _) if run.len() + 1 >= group.size as usize => {
                    group.members().find(|&member| run.binary_search(&!member).is_err()).unwrap_or(Bool::FALSE)
                }
                _ => continue,
            };
            run.fill(Bool::TRUE);
            run[0] = whole;
            changed = true;
        }
        changed
    }

    /// Reduces each conjunct under the newer ones, then under the older ones, and says whether anything changed.
    fn reduce_each(&self, sorted: &mut [Bool]) -> bool {
        let sweep = |conjuncts: &mut dyn Iterator<Item = &mut Bool>| {
            let mut facts = Facts::new(self);
            conjuncts.fold(false, |changed, conjunct| {
                let before = std::mem::replace(conjunct, facts.reduce(*conjunct));
                facts.assume(*conjunct);
                changed || before != *conjunct
            })
        };
        sorted.len() <= SHORT_CONJUNCTION && (sweep(&mut sorted.iter_mut().rev()) || sweep(&mut sorted.iter_mut()))
    }

    fn group(&self, term: Bool) -> Option<Group> {
        match self.entries[term.id().index()] {
            Entry::OneOf(group) | Entry::Exclusive(group, _) => Some(group),
            _ => None,
        }
    }
}
