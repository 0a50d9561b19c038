//! Simplifies one term under the assumption that others hold, looking a bounded distance into both.
//!
//! Conjunctions keep their nesting, which keeps them shared in the clauses. This is how constructors see through it.

use super::{Bool, Entry, Id, Node, Terms};

/// The most facts kept at once.
const CAPACITY: usize = 24;
/// The most nodes of a term that are looked into.
const FUEL: usize = 16;

/// Terms that are known to hold.
pub(super) struct Facts<'a> {
    terms: &'a Terms,
    /// Each fact with its subject.
    known: [(Bool, Id); CAPACITY],
    len: usize,
    /// One bit for each subject, modulo 64. Spares most searches.
    filter: u64,
    /// No fact says anything about a node older than this.
    oldest: Id,
}

impl<'a> Facts<'a> {
    pub fn new(terms: &'a Terms) -> Facts<'a> {
        Facts { terms, known: [(Bool::TRUE, Id(0)); CAPACITY], len: 0, filter: 0, oldest: Id(u32::MAX) }
    }

    /// Assumes `fact` and what it plainly implies, nearest first, while there is room.
    pub fn assume(&mut self, fact: Bool) {
        let mut next = self.len;
        self.add(fact);
        while next < self.len && self.len < CAPACITY {
            let (fact, _) = self.known[next];
            next += 1;
            match self.terms.node(fact.id()) {
                Node::And(conjuncts) if !fact.is_negated() => {
                    conjuncts.iter().take(CAPACITY).for_each(|&conjunct| self.add(conjunct));
                }
                Node::Exclusive(_, body) => self.add(body.negate_if(fact.is_negated())),
                _ => {}
            }
        }
    }

    /// An existing term, no newer than `term`, that equals it wherever the facts hold.
    pub fn reduce(&self, term: Bool) -> Bool {
        self.reduce_within(term, &mut { FUEL })
    }

    fn add(&mut self, fact: Bool) {
        if self.len < CAPACITY {
            let subject = self.subject(fact.id());
            if !self.about(subject).any(|known| known == fact) {
                self.known[self.len] = (fact, subject);
                self.len += 1;
                self.oldest = self.oldest.min(subject);
                self.filter |= 1 << (subject.0 % 64);
            }
        }
    }

    /// Only terms with the same subject say anything about each other directly.
    fn subject(&self, id: Id) -> Id {
        match self.terms.entries[id.index()] {
            Entry::AtMost(n, _) | Entry::Equals(n, _) => n.id(),
            _ => self.terms.group_start(id).unwrap_or(id),
        }
    }

    fn about(&self, subject: Id) -> impl Iterator<Item = Bool> {
        let len = if self.filter >> (subject.0 % 64) & 1 == 1 { self.len } else { 0 };
        self.known[..len].iter().filter(move |known| known.1 == subject).map(|known| known.0)
    }

    #[inline]
    fn reduce_within(&self, term: Bool, fuel: &mut usize) -> Bool {
        let id = term.id();
        if id < self.oldest {
            return term;
        }
        let reduced = match self.look_up(id) {
            Some(value) => Bool::from(value),
            None => self.look_into(id, fuel).unwrap_or(Bool::of(id)),
        };
        reduced.negate_if(term.is_negated())
    }

    /// The node's value, if facts with its subject decide it.
    fn look_up(&self, id: Id) -> Option<bool> {
        let mut others_false = 0;
        for fact in self.about(self.subject(id)) {
            let holds = !fact.is_negated();
            if fact.id() == id {
                return Some(holds);
            }
            if let Some((known, asked)) = self.terms.members(fact).zip(self.terms.members(Bool::of(id)))
                && let Some(value) = known.decides(&asked)
            {
                return Some(value);
            }
            match (self.terms.node(fact.id()), holds, self.terms.node(id)) {
                (Node::OneOf(group), false, Node::OneOf(_)) => {
                    others_false += 1;
                    if others_false + 1 == group.size {
                        return Some(true);
                    }
                }
                (Node::Equals(..), true, Node::Equals(..)) => return Some(false),
                (Node::Equals(_, value), true, Node::AtMost(_, limit)) => return Some(value <= limit),
                (Node::AtMost(_, known), _, Node::AtMost(_, limit)) if holds == (known < limit) => return Some(holds),
                (Node::AtMost(_, known), _, Node::Equals(_, value)) if holds == (known < value) => return Some(false),
                _ => {}
            }
        }
        None
    }

    /// A simpler term for the node, if the facts decide enough of its children.
    fn look_into(&self, id: Id, fuel: &mut usize) -> Option<Bool> {
        match self.terms.node(id) {
            Node::And(conjuncts) => {
                *fuel = fuel.checked_sub(conjuncts.len())?;
                let (mut open, mut last_open) = (0, Bool::TRUE);
                for &conjunct in conjuncts.iter().rev() {
                    match self.reduce_within(conjunct, fuel) {
                        Bool::FALSE => return Some(Bool::FALSE),
                        Bool::TRUE => {}
                        reduced => (open, last_open) = (open + 1, reduced),
                    }
                }
                (open <= 1).then_some(last_open)
            }
            Node::Ite(c, a, b) => {
                *fuel = fuel.checked_sub(3)?;
                match self.reduce_within(c, fuel).constant() {
                    Some(holds) => Some(self.reduce_within(if holds { a } else { b }, fuel)),
                    None => {
                        let then = self.reduce_within(a, fuel);
                        (then.constant().is_some() && then == self.reduce_within(b, fuel)).then_some(then)
                    }
                }
            }
            // Anything short of a constant would lose the membership of the group.
            Node::Exclusive(_, body) => {
                *fuel = fuel.checked_sub(1)?;
                self.reduce_within(body, fuel).constant().map(Bool::from)
            }
            _ => None,
        }
    }
}
