//! What a back end does. Scopes, replay and the choice of back end are left to the session that drives it.

use crate::{Answer, Assignment, Bool, NotFinite, Statistics, Terms};

/// Names a scope. Numbers are never used twice.
pub(super) type ScopeId = u64;

/// One check.
#[derive(Default)]
pub(super) struct Query<'a> {
    /// The open scopes.
    pub scopes: &'a [ScopeId],
    pub assumptions: &'a [Bool],
    /// A clause for this check only.
    pub constraint: Option<&'a [Bool]>,
    /// Terms that the model should make true if it can.
    pub preferred: &'a [Bool],
    pub effort: Option<u64>,
}

/// Why a back end did not finish a call.
pub(super) enum Refusal {
    /// The SAT solver cannot take a term. It remains usable.
    NotFinite(NotFinite),
    /// Z3 was set up for linear arithmetic without quantifiers, and must be replaced.
    NotLinear,
    /// The back end was interrupted or kept its thread for too long, and must be replaced.
    Cut,
    /// The back end failed for this reason, and must be replaced.
    Failed(String),
}

pub(super) const INTERRUPTED: &str = "interrupted";
pub(super) const OUT_OF_EFFORT: &str = "the conflict limit was reached";
/// How many nodes are translated between two looks at the interrupt.
pub(super) const NODES_PER_POLL: usize = 1024;

pub(super) trait Backend {
    /// Adds a clause, for good or while `scope` is among a query's scopes.
    fn add(&mut self, terms: &Terms, clause: &[Bool], scope: Option<ScopeId>) -> Result<(), Refusal>;

    /// Lets go of the clauses of a closed scope.
    fn retire(&mut self, scope: ScopeId);

    fn solve(&mut self, terms: &Terms, query: &Query) -> Result<Answer, Refusal>;

    fn model(&mut self, terms: &Terms) -> Assignment;

    fn value(&mut self, term: Bool) -> Option<bool>;

    fn failed(&mut self, assumption: Bool) -> bool;

    /// Whether the other kind of back end could be much faster on the terms so far.
    fn has_rival(&self) -> bool;

    /// The name and the sizes.
    fn statistics(&self) -> Statistics;
}
