//! Turns bounded integer terms into Boolean gates.
//!
//! Each integer gets as many bits as its interval needs, so nothing wraps. The gates live in a second [`Terms`], which
//! shares and simplifies them.

mod counter;
mod linear;
mod word;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Bool, Id, Node, Num, Terms, Walk};
use word::Word;

/// The widest integer that [`Blaster::default`] takes. A product of this width is over a million gates.
pub(crate) const MAX_BITS: usize = 1024;
/// No store has this many nodes.
const NOT_YET: Bool = Bool(u32::MAX);

/// Why a term has no gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotFinite {
    /// An integer lacks a bound.
    #[error("an unbounded integer")]
    Unbounded,
    /// An integer needs more than this many bits.
    #[error("an integer of more than {0} bits")]
    Wide(usize),
    /// The term reads an array.
    #[error("an array")]
    Array,
    /// The term has a quantifier.
    #[error("a quantifier")]
    Quantifier,
}

/// Translates the terms of one store into a store of [`gates`](Self::gates), and remembers the results.
#[derive(Clone)]
pub struct Blaster {
    gates: Terms,
    max_bits: usize,
    /// By node: its gate, or any gate for an integer that has been visited.
    images: Vec<Bool>,
    /// Sums and Booleans as integers are only here once they are needed: a count often needs no bits at all.
    words: FxHashMap<Id, Word>,
    variables: Vec<Id>,
    adds_integers: bool,
}

impl Default for Blaster {
    fn default() -> Blaster {
        Blaster::with_max_bits(MAX_BITS)
    }
}

impl Blaster {
    /// A blaster that refuses integers of more than `max_bits` bits, the sign included.
    pub fn with_max_bits(max_bits: usize) -> Blaster {
        let words = FxHashMap::default();
        Blaster {
            gates: Terms::default(),
            max_bits,
            images: vec![Bool::TRUE],
            words,
            variables: Vec::new(),
            adds_integers: false,
        }
    }

    /// The gates. Their nodes are only `True`, `FreshBool`, `OneOf`, `And` and `Ite`.
    pub fn gates(&self) -> &Terms {
        &self.gates
    }

    /// The gates, to build more from them.
    pub fn gates_mut(&mut self) -> &mut Terms {
        &mut self.gates
    }

    /// The variables met so far, in that order. A group is listed whole.
    pub fn variables(&self) -> &[Id] {
        &self.variables
    }

    /// The gate for a Boolean term. It is right wherever every variable is [`within_bounds`](Self::within_bounds).
    pub fn bool(&mut self, terms: &Terms, term: Bool) -> Result<Bool, NotFinite> {
        if let Some(gate) = self.known(term) {
            return Ok(gate);
        }
        self.advance(terms, &mut Walk::new([term.id()]), usize::MAX)?;
        Ok(self.gate(term))
    }

    /// The bits of an integer term in two's complement, lowest first, up to and including the sign.
    ///
    /// The bits of a variable are fresh, except for a sign that is always false.
    pub fn num(&mut self, terms: &Terms, term: Num) -> Result<&[Bool], NotFinite> {
        self.advance(terms, &mut Walk::new([term.id()]), usize::MAX)?;
        self.word(terms, term);
        Ok(&self.words[&term.id()])
    }

    /// The gate that says that the bits of an integer variable are within its bounds.
    pub fn within_bounds(&mut self, terms: &Terms, variable: Num) -> Result<Bool, NotFinite> {
        let bits = Word::from(self.num(terms, variable)?);
        let (low, high) = terms.interval(variable.id()).ends().ok_or(NotFinite::Unbounded)?;
        let above = word::le(&mut self.gates, &word::constant(low), &bits);
        let below = word::le(&mut self.gates, &bits, &word::constant(high));
        Ok(self.gates.and(above, below))
    }

    /// Whether some gates add two integers that are neither constants nor single bits.
    pub(crate) fn adds_integers(&self) -> bool {
        self.adds_integers
    }

    /// The gate of a term that has been translated.
    pub(crate) fn known(&self, term: Bool) -> Option<Bool> {
        self.visited(term.id()).then(|| self.gate(term))
    }

    /// The bits of a variable that has been met.
    pub(crate) fn bits_of(&self, variable: Id) -> &[Bool] {
        &self.words[&variable]
    }

    /// Translates at most `nodes` more nodes of a walk, and says whether it has ended.
    pub(crate) fn advance(&mut self, terms: &Terms, walk: &mut Walk, nodes: usize) -> Result<bool, NotFinite> {
        self.images.resize(terms.len().max(self.images.len()), NOT_YET);
        for _ in 0..nodes {
            let Some(id) = walk.next(terms, |id| self.visited(id)) else { return Ok(true) };
            self.images[id.index()] = if terms.node(id).is_bool() {
                self.translate_bool(terms, id)?
            } else {
                self.translate_num(terms, id)?;
                Bool::TRUE
            };
        }
        Ok(false)
    }

    fn visited(&self, id: Id) -> bool {
        self.images.get(id.index()).is_some_and(|&image| image != NOT_YET)
    }

    fn gate(&self, term: Bool) -> Bool {
        self.images[term.id().index()].negate_if(term.is_negated())
    }

    fn translate_bool(&mut self, terms: &Terms, id: Id) -> Result<Bool, NotFinite> {
        Ok(match terms.node(id) {
            Node::FreshBool => {
                self.variables.push(id);
                self.gates.fresh_bool()
            }
            Node::OneOf(group) => {
                for (member, gate) in group.members().zip(self.gates.one_of(group.members().len())) {
                    self.variables.push(member.id());
                    self.images[member.id().index()] = gate;
                }
                self.images[id.index()]
            }
            Node::Exclusive(_, body) => self.gate(body),
            Node::And(&[a, b]) => self.gates.and(self.gate(a), self.gate(b)),
            Node::And(conjuncts) => {
                let inputs: SmallVec<Bool, 16> = conjuncts.iter().map(|&conjunct| self.gate(conjunct)).collect();
                self.gates.all(inputs)
            }
            Node::Ite(c, a, b) => self.gates.ite(self.gate(c), self.gate(a), self.gate(b)),
            Node::AtMost(n, limit) => self.at_most(terms, n, limit),
            Node::Equals(n, value) => self.equals(terms, n, value),
            _ => return Err(NotFinite::Quantifier),
        })
    }

    fn translate_num(&mut self, terms: &Terms, id: Id) -> Result<(), NotFinite> {
        let (low, high) = terms.interval(id).ends().ok_or(NotFinite::Unbounded)?;
        let width = word::width(low, high);
        if width > self.max_bits {
            return Err(NotFinite::Wide(self.max_bits));
        }
        let bits = match terms.node(id) {
            Node::Constant(_) | Node::Bit(_) | Node::Sum(..) => return Ok(()),
            Node::FreshNum => {
                self.variables.push(id);
                let natural = terms.interval(id).is_natural();
                let fresh = (0..width - usize::from(natural)).map(|_| self.gates.fresh_bool());
                fresh.chain(natural.then_some(Bool::FALSE)).collect()
            }
            node @ (Node::Mul(a, b) | Node::Div(a, b) | Node::Mod(a, b)) => {
                let (a, b) = (self.word(terms, a), self.word(terms, b));
                match node {
                    Node::Mul(..) => word::mul(&mut self.gates, &a, &b, width),
                    Node::Div(..) => word::div_mod(&mut self.gates, &a, &b).0,
                    _ => word::div_mod(&mut self.gates, &a, &b).1,
                }
            }
            Node::Cases(cases, otherwise) => {
                let cases: Vec<_> = cases.iter().map(|case| (self.gate(case.0), self.word(terms, case.1))).collect();
                let otherwise = self.word(terms, otherwise);
                word::cases(&mut self.gates, &cases, &otherwise, width)
            }
            _ => return Err(NotFinite::Array),
        };
        self.words.insert(id, word::fit(&bits, low, high));
        Ok(())
    }

    /// The bits of an integer that has been visited.
    fn word(&mut self, terms: &Terms, n: Num) -> Word {
        if let Some(bits) = self.words.get(&n.id()) {
            return bits.clone();
        }
        let bits = match terms.node(n.id()) {
            Node::Constant(value) => word::constant(value),
            Node::Bit(condition) => Word::from(&[self.gate(condition), Bool::FALSE]),
            _ => self.sum(terms, n),
        };
        self.words.insert(n.id(), bits.clone());
        bits
    }
}
