//! The solver interface and its back ends.

mod backend;
mod cadical;
mod cnf;
mod log;
mod seat;
mod session;
mod smtlib;
mod z3;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::z3::always_holds;
pub use self::z3::z3_version;
use crate::{Assignment, Bool, Terms};
pub use log::SmtLog;
pub use session::solver;

/// Says whether to stop. Solvers ask it often, from any thread. They also ask it now and then on their own thread,
/// where it may block to pause them.
pub type Interrupt = Arc<dyn Fn() -> bool + Send + Sync>;

/// The outcome of [`Solver::check`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// There is a model.
    Sat,
    /// There is none.
    Unsat,
    /// The solver stopped, for this reason.
    Unknown(String),
}

/// Which solver to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SolverKind {
    /// CaDiCaL, until a term needs unbounded or wide integers, arrays or quantifiers; then Z3. The two take
    /// turns at hard checks that add bounded integers.
    #[default]
    Auto,
    /// CaDiCaL. The answer is unknown where a term needs unbounded integers, arrays or quantifiers.
    Cadical,
    /// Z3.
    Z3,
}

/// The size of a solver's problem and the work done on it so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The back end that is in use, or `none` before the first check.
    pub solver: &'static str,
    /// SAT variables, or constants declared to Z3.
    pub variables: u64,
    /// Clauses, or terms given to Z3.
    pub clauses: u64,
    /// Calls of [`Solver::check`].
    pub checks: u64,
    /// The CPU time spent translating terms and solving.
    pub time: Duration,
}

impl Statistics {
    /// The name of the time among the [`figures`](Statistics::figures).
    pub const NANOSECONDS: &str = "solver nanoseconds";

    /// The figures by name, after the number of terms.
    pub fn figures(&self, terms: &Terms) -> Vec<(&'static str, u64)> {
        vec![
            ("terms", terms.len() as u64),
            ("variables", self.variables),
            ("clauses", self.clauses),
            ("checks", self.checks),
            (Statistics::NANOSECONDS, self.time.as_nanos() as u64),
        ]
    }
}

/// An incremental solver. Every call must be given the same [`Terms`], which may grow in between.
pub trait Solver {
    /// Requires `term` to hold, until the current scope ends.
    fn assert(&mut self, terms: &Terms, term: Bool) {
        self.assert_any(terms, &[term]);
    }

    /// Requires one of `clause` to hold, until the current scope ends. This needs no new term.
    fn assert_any(&mut self, terms: &Terms, clause: &[Bool]);

    /// Requires one of `clause` to hold in the next check only. It replaces any such clause given since the last check.
    fn constrain(&mut self, terms: &Terms, clause: &[Bool]);

    /// Asks that the model of the next check make these terms true. It is a hint, which never changes an answer.
    fn prefer(&mut self, terms: &[Bool]);

    /// Opens a scope.
    fn push(&mut self);

    /// Closes the innermost scope and drops its assertions.
    fn pop(&mut self);

    /// Decides whether the assertions and `assumptions` can all hold. Gives up after `effort` conflicts.
    fn check(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer;

    /// The model of the last check, which must have been [`Answer::Sat`].
    fn model(&mut self, terms: &Terms) -> Assignment;

    /// The value in the model of a term that the solver has seen, which is much cheaper than [`model`](Self::model)
    /// for a few terms. Call it only when that may be called.
    fn value(&mut self, term: Bool) -> Option<bool>;

    /// Whether an assumption is among those that caused the last check to be [`Answer::Unsat`].
    fn failed(&mut self, assumption: Bool) -> bool;

    /// The figures so far.
    fn statistics(&self) -> Statistics;
}
