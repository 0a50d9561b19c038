//! A shortest way to a state that the author hopes to reach.

use super::run::stopped_early;
use crate::{Checker, Error, Outcome, Report};
use bmc_ir::{Expr, Op, Property, Trace};
use std::sync::Arc;

/// The result of [`Checker::observe`].
#[derive(Clone, Debug)]
pub enum Observed {
    /// The observation is true at the end of the trace.
    Witness {
        /// The witness.
        trace: Trace,
        /// False when a limit ended the search for a shorter one.
        shortest: bool,
    },
    /// It is true in no state.
    Never {
        /// The bound, unless the answer holds at every depth.
        within: Option<usize>,
    },
    /// An undefined operation or a limit came first.
    Undecided(Box<Report>),
}

impl Checker {
    /// Finds a shortest trace that makes `observation` true. Invariants and deadlocks are not looked at.
    pub fn observe(&self, observation: impl Into<String>) -> Result<Observed, Error> {
        let mut checker = self.clone();
        checker.request.observations = Some(vec![observation.into()]);
        (checker.request.invariants, checker.request.temporal) = (Some(Vec::new()), Some(Vec::new()));
        let (start, budget) = checker.start();
        let report = match checker.ask(&budget)? {
            Ok(question) => {
                let question =
                    question.edited(|model| model.invariants = model.observations.iter().map(never).collect());
                checker.answer(Arc::new(question), None, start, budget)?
            }
            Err(reason) => stopped_early(reason, start),
        };
        Ok(match report.outcome {
            Outcome::Violated { trace, .. } => Observed::Witness { trace, shortest: report.shortest },
            Outcome::Holds { steps } => Observed::Never { within: Some(steps) },
            Outcome::Proved => Observed::Never { within: None },
            _ => Observed::Undecided(Box::new(report)),
        })
    }
}

fn never(Property { name, expr }: &Property) -> Property {
    Property { name: name.clone(), expr: Expr::op(Op::Not, [expr.clone()], expr.span()) }
}
