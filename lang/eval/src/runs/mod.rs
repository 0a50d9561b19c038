//! Tests: actions chained with `then`, `expect`, `reps` and `fail`, run as Quint runs them.
//!
//! A run changes the current state as it goes and never backtracks over a step, so its structure is followed here.
//! The actions and values at its leaves go to the machine.

mod leaves;
mod scope;
mod structure;

use crate::Random;
use crate::code::{Act, Code};
use crate::evaluator::Evaluator;
use crate::fault::Fault;
use crate::machine::Machine;
use bmc_ir::{Expr, LocalId, Map, Span, Step, Stop, Text, Trace, Value};
use leaves::Leaves;
use scope::Bound;

/// One execution of a test.
#[derive(Clone, Debug)]
pub struct TestRun {
    /// The states that it went through, over the variables that it set.
    pub trace: Trace,
    /// Why it failed, if it did.
    pub failure: Option<TestFailure>,
    /// The labels and values of the `Debug` operators that it met.
    pub log: Vec<(Value, Value)>,
}

/// Why a test failed.
#[derive(Clone, Debug)]
pub struct TestFailure {
    /// What went wrong.
    pub message: String,
    /// The expression at fault.
    pub span: Span,
    /// The place and the operands of the last comparison that was made, which is usually the one that decided it.
    pub comparison: Option<(Span, [Value; 2])>,
}

impl Evaluator<'_> {
    /// Runs a test until it fails, has run `samples` times, or turns out to make no random choice. Gives the number
    /// of runs and the last one.
    pub fn test(&mut self, test: &Expr, samples: u64, random: &mut Random) -> Result<(u64, TestRun), Stop> {
        let mut cache = Cache::default();
        let mut count = 0;
        loop {
            let before = random.clone();
            let run = self.test_once(test, random, &mut cache)?;
            count += 1;
            if run.failure.is_some() || count >= samples || *random == before {
                return Ok((count, run));
            }
        }
    }

    fn test_once(&mut self, test: &Expr, random: &mut Random, cache: &mut Cache) -> Result<TestRun, Stop> {
        self.take_log();
        self.machine.load_with(|_| None);
        self.machine.comparison = Some(Default::default());
        let unset = vec![None; self.program().model().variables.len()];
        let progress = Progress { state: unset.clone(), next: unset, action: None, steps: Vec::new() };
        let mut runner =
            Runner { machine: &mut self.machine, random, cache, scope: Vec::new(), progress, last: test.span() };
        let result = runner.require(test, "the test is false here");
        let comparison = runner.machine.comparison.take().and_then(|last| last.into_inner());
        runner.shift();
        let (trace, model) = (runner.progress.steps, self.program().model());
        self.machine.comparison = None;
        // A test of one instance leaves the variables of the others alone.
        let is_used = |variable: &usize| trace.iter().any(|(_, _, state)| state[*variable].is_some());
        let used: Vec<usize> = (0..model.variables.len()).filter(is_used).collect();
        let complete = |(action, picks, state): PartialStep| {
            let state: Vec<Value> = used.iter().map(|&variable| state[variable].clone()).collect::<Option<_>>()?;
            (!state.is_empty()).then_some(Step { action, picks, state })
        };
        let variables = used.iter().map(|&variable| model.variables[variable].clone()).collect();
        let trace = Trace { variables, ..self.trace(trace.into_iter().filter_map(complete).collect()) };
        let failure = match self.public(result) {
            Ok(()) => None,
            Err(Fault::Undefined { message, span }) => Some(TestFailure { message, span, comparison }),
            Err(Fault::Stop(stop)) => return Err(stop),
        };
        Ok(TestRun { trace, failure, log: self.take_log() })
    }
}

#[derive(Default)]
struct Cache {
    has_steps: Map<usize, bool>,
    values: Leaves<Code>,
    actions: Leaves<Vec<Act>>,
}

#[derive(Clone)]
struct Progress {
    state: Vec<Option<Value>>,
    next: Vec<Option<Value>>,
    action: Option<(Text, Vec<(Text, Value)>)>,
    steps: Vec<PartialStep>,
}

/// An action, its picks, and a state in which variables may lack values.
type PartialStep = (Text, Vec<(Text, Value)>, Vec<Option<Value>>);

struct Runner<'r, 'p> {
    machine: &'r mut Machine<'p>,
    random: &'r mut Random,
    cache: &'r mut Cache,
    scope: Vec<(LocalId, Bound)>,
    progress: Progress,
    /// The leaf that was run last.
    last: Span,
}
