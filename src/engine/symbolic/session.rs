//! One solver, set up as a task asks.

use crate::engine::Task;
use bmc_encodings::Oracle;
use bmc_ir::{Budget, Stop};
use bmc_smt::{Answer, Assignment, Bool, Interrupt, Prober, SmtLog, Solver, Terms};
use std::io::Write;
use std::sync::Arc;

/// The conflicts spent on showing that a candidate is impossible.
const PROBE_EFFORT: u64 = 300;

pub(crate) struct Session {
    pub solver: Box<dyn Solver>,
    prober: Prober,
    budget: Budget,
}

/// Stops a solver when the budget ends.
pub(crate) fn interrupt(budget: &Budget) -> Interrupt {
    let budget = budget.clone();
    Arc::new(move || budget.check().is_err())
}

impl Session {
    pub fn new(task: &Task) -> Session {
        let solver = bmc_smt::solver(task.solver, interrupt(&task.budget));
        let solver = match &task.smt_dump {
            Some(dump) => {
                // A run may use one solver after another. If writing fails, the log's own writes report it.
                writeln!(dump.clone(), "(reset)").ok();
                Box::new(SmtLog::new(solver, Box::new(dump.clone())))
            }
            None => solver,
        };
        Session { solver, prober: Prober::new(PROBE_EFFORT), budget: task.budget.clone() }
    }

    pub fn assert(&mut self, terms: &Terms, fact: Bool) {
        self.prober.assert(&mut *self.solver, terms, fact);
    }

    /// Closes the solver's innermost scope.
    pub fn pop(&mut self) {
        self.solver.pop();
        self.prober = Prober::new(PROBE_EFFORT);
    }

    /// A model in which all the goals hold, if there is one.
    pub fn find(&mut self, terms: &Terms, goals: &[Bool]) -> Result<Option<Assignment>, Stop> {
        if goals.contains(&Bool::FALSE) {
            return Ok(None);
        }
        match self.solver.check(terms, goals, None) {
            Answer::Sat => Ok(Some(self.solver.model(terms))),
            Answer::Unsat => Ok(None),
            Answer::Unknown(reason) => {
                self.budget.check().and(Err(Stop::Limit(format!("the solver gave up: {reason}"))))
            }
        }
    }
}

impl Oracle for Session {
    fn possible(&mut self, terms: &Terms, conditions: &[Bool]) -> Vec<bool> {
        self.prober.possible(&mut *self.solver, terms, conditions)
    }
}
