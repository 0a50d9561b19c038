//! Concrete executions.

use crate::{Dialect, Text, Value, Variable};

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
