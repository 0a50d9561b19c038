//! Boolean constructors.

use smallvec::SmallVec;

use super::facts::Facts;
use super::{Bool, Entry, Node, Terms};

/// In longer conjunctions, the terms are compared with each other but not looked into.
const SHORT_CONJUNCTION: usize = 12;

type Conjuncts = SmallVec<Bool, 16>;

impl Terms {
    /// A new Boolean variable.
    pub fn fresh_bool(&mut self) -> Bool {
        Bool::of(self.push(Entry::FreshBool))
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
            if self.group_start(older.id()).is_some_and(|group| self.group_start(newer.id()) == Some(group))
                && let Some(members) = self.intersect(&[older, newer])
            {
                return members;
            }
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
            if conjuncts.first() == Some(&Bool::FALSE) || conjuncts.array_windows().any(|&[a, b]| a == !b) {
                return Bool::FALSE;
            }
            if !self.merge_groups(conjuncts) {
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
}
