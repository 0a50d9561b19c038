//! Concrete executions.

use crate::{Dialect, Span, Text, Value, Variable};

/// One value for each variable of a model, in order.
pub type State = Vec<Value>;

/// How a state was reached, and the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The action that was taken.
    pub action: Text,
    /// Its nondeterministic picks, by name, in the order they were made.
    pub picks: Vec<(Text, Value)>,
    /// The state it led to.
    pub state: State,
}

impl Step {
    /// The value of the last pick with this name.
    pub fn pick(&self, name: &str) -> Option<&Value> {
        self.picks.iter().rfind(|(own, _)| **own == *name).map(|(_, value)| value)
    }
}

/// An execution from an initial state.
#[derive(Clone, Debug)]
pub struct Trace {
    /// How to print values.
    pub dialect: Dialect,
    /// What the values of each state belong to.
    pub variables: Vec<Variable>,
    /// The initial state, then one entry for each step. Empty for an error in the initial condition.
    pub states: Vec<Step>,
    /// For a lasso, the index of the state that follows the last.
    pub loop_start: Option<usize>,
}

impl Trace {
    /// The number of steps, which is one less than the number of states.
    pub fn steps(&self) -> usize {
        self.states.len().saturating_sub(1)
    }
}

/// Something wrong with a spec, and an execution that shows it.
#[derive(Clone, Debug)]
pub enum Finding {
    /// A property is false at the end of the trace.
    Violation {
        /// The property's name.
        property: Text,
        /// The execution.
        trace: Trace,
    },
    /// An undefined operation matters in the last state, or in the initial condition if the trace is empty.
    Error {
        /// What is undefined.
        message: String,
        /// Where.
        span: Span,
        /// The execution.
        trace: Trace,
    },
    /// The last state has no successor.
    Deadlock {
        /// The execution.
        trace: Trace,
    },
}

impl Finding {
    /// The execution that shows it.
    pub fn trace(&self) -> &Trace {
        let (Finding::Violation { trace, .. } | Finding::Error { trace, .. } | Finding::Deadlock { trace }) = self;
        trace
    }
}
