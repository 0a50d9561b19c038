//! What a check found.

use crate::Stats;
use crate::checker::Question;
use crate::error::located;
use bmc_ir::{Diagnostic, Position, Sources, Span, Stop, Text, Trace};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// The result of a check.
#[derive(Clone)]
pub struct Report {
    /// The answer.
    pub outcome: Outcome,
    /// False when a limit ended the search for a shorter trace than the outcome's.
    pub shortest: bool,
    /// The names of the invariants that were checked.
    pub invariants: Vec<Text>,
    /// What the check went on without, such as a Quint `assume` that is false, or an entry of a configuration that has
    /// no effect.
    pub warnings: Vec<Diagnostic>,
    /// The names of the temporal properties that were checked.
    pub temporal: Vec<Text>,
    /// The number of distinct states met, if an engine counted them.
    pub states: Option<u64>,
    /// Times, formula sizes and memory, depth by depth.
    pub stats: Stats,
    /// How long the check took.
    pub elapsed: Duration,
    /// The text that the outcome's span points into.
    pub sources: Sources,
    /// The greatest depth that is fully checked.
    pub(crate) checked: Option<usize>,
    /// `None` if the budget ended before the spec was lowered.
    pub(crate) question: Option<Arc<Question>>,
}

impl Report {
    /// The names of the invariants and temporal properties that were checked.
    pub fn properties(&self) -> impl Iterator<Item = &str> + Clone {
        self.invariants.iter().chain(&self.temporal).map(|name| &**name)
    }

    /// The length of the outcome's trace or, without one, the greatest depth that is fully checked, if any is.
    pub fn steps(&self) -> Option<usize> {
        self.outcome.trace().map(Trace::steps).or(self.checked)
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Report")
            .field("outcome", &self.outcome)
            .field("shortest", &self.shortest)
            .finish_non_exhaustive()
    }
}

/// The answer to a check. Every trace was replayed in the reference evaluator.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Nothing goes wrong within the bound.
    Holds {
        /// The bound.
        steps: usize,
    },
    /// Nothing goes wrong at any depth.
    Proved,
    /// An invariant is false at the end of the trace, or the trace breaks a temporal property.
    Violated {
        /// The property's name.
        property: Text,
        /// The counterexample.
        trace: Trace,
    },
    /// The last state of the trace has no successor.
    Deadlocked {
        /// The way to the stuck state.
        trace: Trace,
    },
    /// An undefined operation matters, a TLA+ assumption is false, or there is no initial state.
    Undefined {
        /// What is wrong.
        message: String,
        /// The expression at fault, in [`Report::sources`].
        span: Span,
        /// Where that expression starts.
        position: Option<Position>,
        /// The way to the state in which it fails. Empty when it fails before the first state.
        trace: Trace,
    },
    /// A limit ended the search.
    Unknown {
        /// Which limit.
        reason: Stop,
        /// The greatest depth that was fully checked, if any was.
        steps: Option<usize>,
    },
}

impl Outcome {
    /// One word for the outcome: `ok`, `violation`, `deadlock`, `error` or `unknown`.
    pub fn verdict(&self) -> &'static str {
        match self {
            Outcome::Holds { .. } | Outcome::Proved => "ok",
            Outcome::Violated { .. } => "violation",
            Outcome::Deadlocked { .. } => "deadlock",
            Outcome::Undefined { .. } => "error",
            Outcome::Unknown { .. } => "unknown",
        }
    }

    /// The trace of a violation, a deadlock or an error.
    pub fn trace(&self) -> Option<&Trace> {
        match self {
            Outcome::Violated { trace, .. } | Outcome::Deadlocked { trace } | Outcome::Undefined { trace, .. } => {
                Some(trace)
            }
            Outcome::Holds { .. } | Outcome::Proved | Outcome::Unknown { .. } => None,
        }
    }
}

/// One line, without the trace.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Outcome::Holds { steps } => write!(f, "no counterexample within {}", count(*steps)),
            Outcome::Proved => write!(f, "no counterexample at any depth"),
            Outcome::Violated { property, trace: trace @ Trace { loop_start: Some(start), .. } } => {
                match trace.steps() {
                    last if last == *start => write!(f, "{property} fails if state {last} repeats for ever"),
                    last => write!(f, "{property} fails if states {start} to {last} repeat for ever"),
                }
            }
            Outcome::Violated { property, trace } => write!(f, "{property} fails {}", when(trace)),
            Outcome::Deadlocked { trace } => write!(f, "no action is enabled {}", when(trace)),
            Outcome::Undefined { message, position, trace, .. } => {
                f.write_str(&located(position.as_ref(), message))?;
                if trace.states.is_empty() { Ok(()) } else { write!(f, ", {}", when(trace)) }
            }
            Outcome::Unknown { reason, steps: None } => write!(f, "{reason}; no depth was fully checked"),
            Outcome::Unknown { reason, steps: Some(steps) } => {
                write!(f, "{reason}; no counterexample within {}", count(*steps))
            }
        }
    }
}

fn count(steps: usize) -> String {
    format!("{steps} step{}", if steps == 1 { "" } else { "s" })
}

fn when(trace: &Trace) -> String {
    match trace.steps() {
        0 => "in an initial state".to_owned(),
        steps => format!("after {}", count(steps)),
    }
}
