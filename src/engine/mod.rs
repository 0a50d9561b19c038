//! What every engine is asked, and what it answers. An engine is a function `check(&Task) -> Verdict`.
//!
//! Depth `d` is *fully checked* when no finding has a trace of `d` steps or fewer. That covers the invariants of every
//! state within `d` steps, the action invariants of the steps that lead there, and an undefined operation or a deadlock
//! in the step out of any such state. The step out of a state at the bound is only taken to look for deadlocks.

mod all_paths;
mod compiled;
pub(crate) mod explicit;
mod hunt;
mod pace;
mod portfolio;
pub(crate) mod sample;
pub(crate) mod symbolic;
mod techniques;
pub(crate) mod temporal;
mod turns;

pub use techniques::Techniques;

use crate::progress::Tracker;
use bmc_encodings::Encoding;
use bmc_eval::Program;
use bmc_ir::{Budget, Finding, Model, Stop};
use bmc_smt::SolverKind;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// How to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Whatever is likely to answer first.
    Auto,
    /// A solver, on formulas for whole sets of states. It never enumerates the state space.
    Symbolic,
    /// Breadth-first search, one state at a time.
    Explicit,
}

impl Engine {
    pub(crate) fn check(self, task: &Task) -> Verdict {
        match task.deadlock {
            Deadlock::AllPaths => all_paths::check(self, task),
            Deadlock::Off | Deadlock::AnyState => portfolio::race(self, task),
        }
    }
}

/// One question for an engine. The assumptions that the model enforces are already known to hold.
#[derive(Clone)]
pub(crate) struct Task {
    pub model: Arc<Model>,
    pub program: Arc<Program>,
    /// The longest trace to look for. `None` asks for a proof.
    pub bound: Option<usize>,
    /// The depth that an earlier run checked fully, below the bound. Only the step out of it needs checking again.
    pub checked: Option<usize>,
    pub deadlock: Deadlock,
    pub solver: SolverKind,
    pub encoding: Arc<dyn Encoding>,
    pub techniques: Techniques,
    /// Where to write the solver's input as SMT-LIB.
    pub smt_dump: Option<SharedWriter>,
    /// At least 1.
    pub threads: usize,
    pub budget: Budget,
    /// Must be told of each depth as soon as it is fully checked: a stopped run reports the last one.
    pub progress: Arc<Tracker>,
}

/// Which stuck states are findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadlock {
    /// None.
    Off,
    /// Any reachable state with no successor, as in TLC.
    AnyState,
    /// Only when every execution ends before the bound, as in Apalache.
    AllPaths,
}

/// An engine's answer.
pub(crate) enum Verdict {
    /// Every depth up to the bound is fully checked.
    Holds,
    /// There is no finding at any depth.
    Complete,
    /// A finding that the evaluator confirmed, and whether no other has a shorter trace or comes first at its length.
    Found { finding: Finding, shortest: bool },
    /// No state satisfies the initial condition.
    NoInitialState,
    /// A limit ended the search.
    Stopped(Stop),
    /// The engine caught itself in a fault, such as a trace that does not replay.
    Failed(String),
}

/// A writer that every clone of a task can write to.
#[derive(Clone)]
pub(crate) struct SharedWriter(pub Arc<Mutex<dyn Write + Send>>);

impl Write for SharedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).flush()
    }
}
