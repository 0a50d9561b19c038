//! What every engine answers.

use bmc_smt::{Assignment, Bool, Circuit};

/// An engine's answer.
#[derive(Debug)]
pub enum Outcome {
    /// There is an initial state, and no target can be reached at any depth.
    Proved,
    /// There is an initial state, and no target can be reached within the bound.
    Bounded,
    /// No initial command can fire.
    NoInitialState,
    /// A target can be reached within the bound.
    Found {
        /// Which one.
        target: Target,
        /// The way there. Explicit search gives several for an escape; otherwise there is one.
        paths: Vec<Path>,
        /// Whether it is known that no target is nearer, and no more important one as near.
        shortest: bool,
    },
    /// The engine has no answer.
    Stopped(Stop),
}

/// What a search looks for, most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// This entry of [`Circuit::bad`].
    Bad(usize),
    /// [`Circuit::escapes`].
    Escape,
}

impl Target {
    /// The targets of a circuit that are not plainly false, in order, with their terms.
    pub(crate) fn all(circuit: &Circuit) -> impl Iterator<Item = (Target, Bool)> {
        let bad = circuit.bad.iter().enumerate().map(|(index, &bad)| (Target::Bad(index), bad));
        bad.chain([(Target::Escape, circuit.escapes)]).filter(|target| target.1 != Bool::FALSE)
    }
}

/// Why an engine has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The interrupt said so.
    #[error("the search was interrupted")]
    Interrupted,
    /// The engine does not suit the circuit, or reached a limit of its own. Another engine may do better.
    #[error("{0}")]
    GaveUp(&'static str),
    /// The solver could not decide a query.
    #[error("the solver gave up: {0}")]
    Solver(String),
    /// A result failed its second check, which is a bug.
    #[error("{0} failed its second check")]
    Refuted(&'static str),
}

/// A command that fires.
#[derive(Clone, Debug)]
pub struct Move {
    /// The index in [`Circuit::init`] for the first move of a path, and in [`Circuit::step`] for the others.
    pub command: usize,
    /// The inputs, and the cells of the state that the command starts from.
    pub values: Assignment,
}

/// A run of a circuit, in terms of its own variables.
#[derive(Clone, Debug)]
pub struct Path {
    /// Move `i` makes state `i`.
    pub moves: Vec<Move>,
    /// The cells of the last state, and inputs for which the target holds there.
    pub end: Assignment,
}

impl Path {
    /// Works out all cells from the commands and inputs, so an engine need not know those that it left out.
    pub(crate) fn replay(circuit: &Circuit, mut moves: Vec<Move>, mut end: Assignment) -> Path {
        for index in 0..moves.len() {
            let (done, rest) = moves.split_at_mut(index + 1);
            let (fired, after) = (&done[index], rest.first_mut().map_or(&mut end, |next| &mut next.values));
            let commands = if index == 0 { &circuit.init } else { &circuit.step };
            let mut values: Vec<_> = circuit.cells.iter().collect();
            commands[fired.command].writes.iter().for_each(|(cell, value)| values[*cell] = value);
            for (cell, value) in circuit.cells.iter().zip(values) {
                after.copy_cell(&circuit.terms, cell, &fired.values, value);
            }
        }
        Path { moves, end }
    }

    /// The number of steps, which is one less than the number of states.
    pub fn steps(&self) -> usize {
        self.moves.len() - 1
    }

    /// The cells of each state.
    pub fn states(&self) -> impl Iterator<Item = &Assignment> {
        self.moves[1..].iter().map(|fired| &fired.values).chain([&self.end])
    }
}
