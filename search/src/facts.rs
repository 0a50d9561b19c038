//! What engines prove for each other, in a form that is valid in every clone of the terms.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use bmc_smt::{BigInt, Bool, Num, Solver, Substitution, Terms};
use smallvec::SmallVec;

/// A claim about a state. Its terms are those of the system, and read no input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Clause(SmallVec<Bool, 4>),
    AtMost(Linear, BigInt),
    Equals(Linear, BigInt),
}

/// A sum of multiples of integer cells.
pub(crate) type Linear = Vec<(BigInt, Num)>;

impl Fact {
    /// The fact as a clause, about the state that `at` puts in place of the cells.
    pub fn clause(&self, terms: &mut Terms, at: &mut Substitution) -> SmallVec<Bool, 4> {
        let (sum, limit) = match self {
            Fact::Clause(literals) => return literals.iter().map(|&literal| at.bool(terms, literal)).collect(),
            Fact::AtMost(sum, limit) | Fact::Equals(sum, limit) => (sum, terms.num(limit.clone())),
        };
        let parts: Linear = sum.iter().map(|(factor, cell)| (factor.clone(), at.num(terms, *cell))).collect();
        let sum = terms.sum(BigInt::ZERO, parts);
        [if let Fact::Equals(..) = self { terms.eq(sum, limit) } else { terms.le(sum, limit) }].into_iter().collect()
    }

    pub fn term(&self, terms: &mut Terms, at: &mut Substitution) -> Bool {
        let clause = self.clause(terms, at);
        terms.any(clause)
    }
}

pub(crate) fn assert_facts(solver: &mut dyn Solver, terms: &mut Terms, at: &mut Substitution, facts: &[Fact]) {
    for fact in facts {
        let clause = fact.clause(terms, at);
        solver.assert_any(terms, &clause);
    }
}

/// What is known so far. It only grows.
#[derive(Default)]
pub(crate) struct Knowledge {
    /// Each holds along every path, up to and including the first state that meets a target.
    facts: Mutex<Vec<Fact>>,
    /// How many depths, from zero, have no target. If any, there is an initial state.
    clear_depths: AtomicUsize,
}

impl Knowledge {
    pub fn add_facts(&self, facts: Vec<Fact>) {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner).extend(facts);
    }

    /// The facts after the first `known`.
    pub fn facts_after(&self, known: usize) -> Vec<Fact> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)[known..].to_vec()
    }

    pub fn mark_clear(&self, depth: usize) {
        self.clear_depths.fetch_max(depth + 1, Ordering::Relaxed);
    }

    pub fn is_clear(&self, depth: usize) -> bool {
        depth < self.clear_depths.load(Ordering::Relaxed)
    }
}
