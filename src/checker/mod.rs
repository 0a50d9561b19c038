//! Asking whether a spec's invariants hold.

mod assumptions;
mod counterexamples;
mod coverage;
mod dot;
mod each;
mod explore;
mod graph;
mod induction;
mod observation;
mod question;
mod random;
mod run;
mod setup;
mod validation;

pub use counterexamples::Counterexamples;
pub use coverage::{Coverage, Goal, GoalKind, Goals};
pub use graph::{Edge, Graph, Node};
pub use induction::{Induction, Obligation, Reachability};
pub use observation::Observed;
pub(crate) use question::Question;
pub use random::{Sampling, Simulation, TestReport, TestResult};
pub use validation::Validation;

use crate::engine::SharedWriter;
use crate::progress::Callback;
use crate::{Deadlock, Encoding, Engine, Progress, Spec, Techniques, encodings};
use bmc_ir::{Budget, Request};
use bmc_smt::SolverKind;
use std::io::Write;
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The options of a check. Every string is a name or an expression in the spec's own language.
#[derive(Clone)]
#[must_use]
pub struct Checker {
    spec: Spec,
    request: Request,
    bound: Option<usize>,
    deadlock: Option<Deadlock>,
    engine: Engine,
    solver: SolverKind,
    encoding: Arc<dyn Encoding>,
    techniques: Techniques,
    smt_dump: Option<SharedWriter>,
    threads: Option<NonZero<usize>>,
    timeout: Option<Duration>,
    memory: Option<usize>,
    budget: Budget,
    on_progress: Option<Callback>,
}

impl Checker {
    /// The bound, in steps, unless another is given.
    pub const DEFAULT_BOUND: usize = 10;

    /// A check of the invariants that the spec or its configuration declares, with its usual initial condition and step.
    pub fn new(spec: &Spec) -> Checker {
        Checker {
            spec: spec.clone(),
            request: Request { observations: Some(Vec::new()), ..Request::default() },
            bound: Some(Checker::DEFAULT_BOUND),
            deadlock: None,
            engine: Engine::Auto,
            solver: SolverKind::Auto,
            encoding: encodings().swap_remove(0),
            techniques: Techniques::default(),
            smt_dump: None,
            threads: None,
            timeout: None,
            memory: None,
            budget: Budget::default(),
            on_progress: None,
        }
    }

    /// Chooses the main module.
    pub fn main(mut self, module: impl Into<String>) -> Checker {
        self.request.main = Some(module.into());
        self
    }

    /// Chooses the initial condition, which may be any predicate.
    pub fn init(mut self, init: impl Into<String>) -> Checker {
        self.request.init = Some(init.into());
        self
    }

    /// Chooses the step.
    pub fn step(mut self, step: impl Into<String>) -> Checker {
        self.request.step = Some(step.into());
        self
    }

    /// Checks every value of the constants that satisfies a predicate.
    pub fn constant_init(mut self, predicate: impl Into<String>) -> Checker {
        self.request.constant_init = Some(predicate.into());
        self
    }

    /// Adds an invariant. Once one is given, the declared ones are not checked.
    pub fn invariant(mut self, invariant: impl Into<String>) -> Checker {
        self.request.invariants.get_or_insert_default().push(invariant.into());
        self
    }

    /// Checks no invariant, not even the declared ones.
    pub fn no_invariants(mut self) -> Checker {
        self.request.invariants = Some(Vec::new());
        self
    }

    /// Adds a temporal property. Once one is given, those of the configuration are not checked, and behaviours
    /// stutter only where they are stuck.
    pub fn temporal(mut self, property: impl Into<String>) -> Checker {
        self.request.temporal.get_or_insert_default().push(property.into());
        self
    }

    /// Looks for traces of at most this many steps.
    pub fn max_steps(self, steps: usize) -> Checker {
        Checker { bound: Some(steps), ..self }
    }

    /// Runs until there is a proof, a counterexample or a limit.
    pub fn unbounded(self) -> Checker {
        Checker { bound: None, ..self }
    }

    /// Says which stuck states to report. By default none for Quint, and any for TLA+ unless its configuration says no.
    pub fn deadlock(self, deadlock: Deadlock) -> Checker {
        Checker { deadlock: Some(deadlock), ..self }
    }

    /// Chooses the engine. The verdict and the length of the trace do not depend on it.
    pub fn engine(self, engine: Engine) -> Checker {
        Checker { engine, ..self }
    }

    /// Chooses the solver of the symbolic engine.
    pub fn solver(self, solver: SolverKind) -> Checker {
        Checker { solver, ..self }
    }

    /// Chooses the encoding of the symbolic engine: one of [`encodings`], or your own.
    pub fn encoding(self, encoding: Arc<dyn Encoding>) -> Checker {
        Checker { encoding, ..self }
    }

    /// Switches single techniques off.
    pub fn techniques(self, techniques: Techniques) -> Checker {
        Checker { techniques, ..self }
    }

    /// Writes what the solver is asked as an SMT-LIB script.
    pub fn dump_smt(self, out: impl Write + Send + 'static) -> Checker {
        Checker { smt_dump: Some(SharedWriter(Arc::new(Mutex::new(out)))), ..self }
    }

    /// Uses at most this many threads. By default, one for each core.
    pub fn threads(self, threads: NonZero<usize>) -> Checker {
        Checker { threads: Some(threads), ..self }
    }

    /// Ends each run as [`Outcome::Unknown`](crate::Outcome::Unknown) after this long.
    pub fn timeout(self, timeout: Duration) -> Checker {
        Checker { timeout: Some(timeout), ..self }
    }

    /// Ends each run as [`Outcome::Unknown`](crate::Outcome::Unknown) once the whole process holds so many megabytes.
    /// By default the limit is that of the budget, or else [`Checker::default_memory`].
    pub fn memory(self, megabytes: usize) -> Checker {
        Checker { memory: Some(megabytes), ..self }
    }

    /// Ends the run as [`Outcome::Unknown`](crate::Outcome::Unknown) when the budget ends. Keep a clone, and call
    /// [`Budget::cancel`] on it from any thread.
    pub fn budget(self, budget: Budget) -> Checker {
        Checker { budget, ..self }
    }

    /// Calls back, perhaps on another thread, each time a greater depth is fully checked.
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Checker {
        Checker { on_progress: Some(Arc::new(callback)), ..self }
    }
}
