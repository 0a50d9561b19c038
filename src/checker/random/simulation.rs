//! Many random executions, on many threads, with a result that depends only on the seed.

use crate::checker::Question;
use crate::checker::run::outcome_of;
use crate::engine::Verdict;
use crate::engine::sample::{Hit, Sample, Sampler, random, seed_of};
use crate::{Checker, Deadlock, Diagnostic, Error, Explanation, Outcome};
use bmc_eval::{Evaluator, Program};
use bmc_ir::{Budget, Finding, Sources, Stop, Text, Trace, Value};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

/// Address space for dropping and comparing deeply nested values.
const STACK_BYTES: usize = 256 << 20;

/// How many random executions to make, and what to keep of them.
#[derive(Clone, Debug)]
pub struct Sampling {
    /// The most executions.
    pub samples: u64,
    /// The same seed gives the same result, on any number of threads.
    pub seed: u64,
    /// How many traces to keep.
    pub traces: usize,
    /// The states to look out for. `None` stands for those that the spec declares.
    pub observations: Option<Vec<String>>,
    /// The first sample that reaches one of these ends the simulation. With any, no declared observation is counted.
    pub goals: Vec<String>,
}

impl Default for Sampling {
    fn default() -> Sampling {
        Sampling { samples: 10_000, seed: 0, traces: 1, observations: None, goals: Vec::new() }
    }
}

/// The result of a simulation.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// What the first failing sample found. [`Outcome::Holds`] says only that no sample failed.
    pub outcome: Outcome,
    /// Why that sample fails.
    pub explanation: Option<Explanation>,
    /// As [`Report::warnings`](crate::Report::warnings).
    pub warnings: Vec<Diagnostic>,
    /// The goal that was reached, and a trace to it.
    pub witness: Option<(Text, Trace)>,
    /// The labels and values of the `Debug` operators in the sample that failed or reached a goal, or else in the
    /// first of the traces.
    pub log: Vec<(Value, Value)>,
    /// How many executions were made, up to the first that failed or reached a goal.
    pub samples: u64,
    /// The seed with which the failing sample comes first, or else the seed that was given.
    pub seed: u64,
    /// The trace of the outcome or the witness, if any. Then those of the first samples, unless there are goals.
    pub traces: Vec<Trace>,
    /// How many samples reached each observation. Empty unless all samples passed.
    pub observations: Vec<(Text, u64)>,
    /// The names of the invariants that were checked.
    pub invariants: Vec<Text>,
    /// How long it took.
    pub elapsed: Duration,
    /// The text that the outcome's span points into.
    pub sources: Sources,
}

struct Job<'j> {
    question: &'j Question,
    sampling: &'j Sampling,
    bound: usize,
    budget: &'j Budget,
    next: AtomicU64,
    /// The first sample that is known not to pass, or else the number of samples.
    end: AtomicU64,
}

impl Checker {
    /// Checks the invariants on random executions, each up to the bound, and shortens the first counterexample.
    pub fn simulate(&self, sampling: &Sampling) -> Result<Simulation, Error> {
        let (start, budget) = self.start();
        let mut checker = self.clone();
        checker.request.observations.clone_from(&sampling.observations);
        for goal in &sampling.goals {
            checker.request.observations.get_or_insert_default().push(goal.clone());
        }
        let question = Question::new(&checker, &budget)?.without_configured_temporal();
        question.refuse_temporal()?;
        let (model, bound) = (&question.model, self.bound.unwrap_or(usize::MAX));
        let job =
            Job { question: &question, sampling, bound, budget: &budget, next: 0.into(), end: sampling.samples.into() };
        let mut simulation = Simulation {
            outcome: Outcome::Holds { steps: bound },
            explanation: None,
            warnings: question.warnings.clone(),
            witness: None,
            log: Vec::new(),
            samples: 0,
            seed: sampling.seed,
            traces: Vec::new(),
            observations: Vec::new(),
            invariants: model.invariants.iter().map(|invariant| invariant.name.clone()).collect(),
            elapsed: Duration::ZERO,
            sources: model.sources.clone(),
        };
        let found = match question.check_assumptions(&budget) {
            Some(Verdict::Found { finding, .. }) => Ok(Some(finding)),
            Some(Verdict::Stopped(stop)) => Err(stop),
            _ => job.run(self.thread_count(), &mut simulation),
        };
        match found {
            Ok(None) => {}
            Ok(Some(finding)) => simulation.outcome = outcome_of(finding, &model.sources),
            Err(reason) => simulation.outcome = Outcome::Unknown { reason, steps: None },
        }
        simulation.explanation = Explanation::of(&simulation.outcome, &question.program, &budget);
        let witness = simulation.witness.as_ref().map(|(_, trace)| trace);
        simulation.traces.splice(0..0, simulation.outcome.trace().or(witness).cloned());
        simulation.traces.truncate(sampling.traces);
        Ok(Simulation { elapsed: start.elapsed(), ..simulation })
    }
}

impl Job<'_> {
    fn sampler<'p>(&self, program: &'p Program) -> Sampler<'p> {
        Sampler {
            evaluator: Evaluator::new(program, self.budget.clone()),
            finds_deadlock: self.question.deadlock == Deadlock::AnyState,
            observed: vec![false; program.model().observations.len()],
            observes_steps: program
                .model()
                .observations
                .iter()
                .map(|own| program.analysis().reads(&own.expr).next)
                .collect(),
            first_goal: program.model().observations.len() - self.sampling.goals.len(),
        }
    }

    fn sample(&self, number: u64) -> Sample {
        Sample { bound: self.bound, random: random(self.sampling.seed, number) }
    }

    /// It takes a new program, since one that has run remembers values and would not log them again.
    fn log(&self, sample: Sample) -> Vec<(Value, Value)> {
        if !self.question.program.logs() {
            return Vec::new();
        }
        self.sampler(&Program::new(self.question.model.clone())).log(sample)
    }

    fn run(&self, threads: usize, simulation: &mut Simulation) -> Result<Option<Finding>, Stop> {
        let counts = self.search(threads.min(self.sampling.samples.try_into().unwrap_or(usize::MAX)));
        let (seed, end) = (self.sampling.seed, self.end.load(Relaxed));
        simulation.samples = end;
        let mut sampler = self.sampler(&self.question.program);
        for number in (0..end).take(if self.sampling.goals.is_empty() { self.sampling.traces } else { 0 }) {
            simulation.traces.extend(sampler.record(self.sample(number))?);
        }
        if end == self.sampling.samples {
            let names = self.question.model.observations.iter().map(|observation| observation.name.clone());
            simulation.observations = names.zip(counts).collect();
            if !simulation.traces.is_empty() {
                simulation.log = self.log(self.sample(0));
            }
            return Ok(None);
        }
        self.budget.check()?;
        let hit = sampler.record(self.sample(end))?.err();
        let hit = hit.ok_or_else(|| Stop::Limit("a failing sample could not be repeated".to_owned()))?;
        (simulation.samples, simulation.seed) = (end + 1, seed_of(seed, end));
        let Hit { sample, finding, is_goal } = sampler.shorten(hit, simulation.seed);
        simulation.log = self.log(sample);
        match finding {
            Finding::Violation { property, trace } if is_goal => simulation.witness = Some((property, trace)),
            finding => return Ok(Some(finding)),
        }
        Ok(None)
    }

    /// Runs the samples up to the first that does not pass, and counts the observations.
    fn search(&self, threads: usize) -> Vec<u64> {
        thread::scope(|scope| {
            // With a program each, threads share no reference counts. A thread that cannot start leaves its work to the rest.
            let helper = || self.work(&Program::new(self.question.model.clone()));
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, helper).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let mut counts = self.work(&self.question.program);
            for helper in helpers {
                let more = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
            }
            counts
        })
    }

    fn work(&self, program: &Program) -> Vec<u64> {
        let mut sampler = self.sampler(program);
        let mut counts = vec![0; sampler.observed.len()];
        loop {
            let sample = self.next.fetch_add(1, Relaxed);
            if sample >= self.end.load(Relaxed) {
                return counts;
            }
            if sampler.passes(self.sample(sample)) != Ok(true) {
                self.end.fetch_min(sample, Relaxed);
            }
            counts.iter_mut().zip(&sampler.observed).for_each(|(count, seen)| *count += u64::from(*seen));
        }
    }
}
