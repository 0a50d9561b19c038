//! One question about a circuit, and the engines that answer it.

use std::sync::OnceLock;

use bmc_smt::Circuit;

use crate::facts::Knowledge;
use crate::system::System;
use crate::{Host, Outcome, Target, explore, prove, unroll};

/// Ways to search less. Each keeps the verdict and the length of the shortest path. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reductions {
    /// Leave out the cells and commands that cannot affect a target.
    pub cone_of_influence: bool,
    /// Forbid steps that change nothing.
    pub no_stuttering: bool,
    /// Allow only one order of commands that commute.
    pub partial_order: bool,
    /// Tell the solver that no target is reached at the depths already checked.
    pub assume_checked: bool,
    /// Tell the solver the facts that other engines have proved.
    pub shared_facts: bool,
    /// Partial order and shared facts start, and induction takes each command apart, once a query takes this many
    /// conflicts.
    pub patience: u64,
}

impl Reductions {
    /// Plain unrolling.
    pub const NONE: Reductions = Reductions {
        cone_of_influence: false,
        no_stuttering: false,
        partial_order: false,
        assume_checked: false,
        shared_facts: false,
        patience: 0,
    };
}

impl Default for Reductions {
    fn default() -> Reductions {
        Reductions {
            cone_of_influence: true,
            no_stuttering: true,
            partial_order: true,
            assume_checked: true,
            shared_facts: true,
            patience: 100,
        }
    }
}

/// Asks whether a circuit can reach a bad state within the bound, or a state that escapes below the bound.
///
/// Engines may run on one search at the same time, each with its own [`Host`].
pub struct Search {
    pub(crate) circuit: Circuit,
    pub(crate) bound: Option<usize>,
    pub(crate) reductions: Reductions,
    pub(crate) knowledge: Knowledge,
    system: OnceLock<System>,
}

impl Search {
    /// `bound` is the most steps that a path may have.
    pub fn new(circuit: Circuit, bound: Option<usize>, reductions: Reductions) -> Search {
        Search { circuit, bound, reductions, knowledge: Knowledge::default(), system: OnceLock::new() }
    }

    /// The circuit, whose terms give meaning to the assignments in a path.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// Bounded model checking, one depth after another. Suits any circuit, and finds shortest paths.
    pub fn unroll(&self, host: &Host) -> Outcome {
        unroll::run(self, host).unwrap_or_else(Outcome::Stopped)
    }

    /// Breadth-first search of every state, in at most about `memory` bytes. Needs finite cells and few inputs.
    ///
    /// The result does not depend on `threads`.
    pub fn explore(&self, host: &Host, threads: usize, memory: usize) -> Outcome {
        explore::run(self, host, threads.max(1), memory).unwrap_or_else(Outcome::Stopped)
    }

    /// Proof by induction: plain, then with facts guessed from random runs, then over several steps.
    ///
    /// A target that the random runs reach is reported too.
    pub fn induct(&self, host: &Host) -> Outcome {
        prove::induct(self, host).unwrap_or_else(Outcome::Stopped)
    }

    /// Proof or refutation by IC3. It always ends on finite circuits, and may on others.
    pub fn ic3(&self, host: &Host) -> Outcome {
        prove::ic3(self, host).unwrap_or_else(Outcome::Stopped)
    }

    /// Looks for a target in about `runs` random runs.
    pub fn simulate(&self, host: &Host, runs: usize) -> Outcome {
        prove::simulate(self, host, runs).unwrap_or_else(Outcome::Stopped)
    }

    pub(crate) fn system(&self) -> &System {
        self.system.get_or_init(|| System::new(&self.circuit, self.reductions))
    }

    /// Whether reaching `target` after `steps` answers the question.
    pub(crate) fn is_within_bound(&self, target: Target, steps: usize) -> bool {
        self.bound.is_none_or(|bound| steps + usize::from(target == Target::Escape) <= bound)
    }
}
