//! From a checker's options to an engine's task, and from its verdict to a report.

use super::Question;
use crate::engine::{Task, Verdict, temporal};
use crate::progress::Tracker;
use crate::stats::peak_memory;
use crate::{Checker, Error, Outcome, Report, Stats};
use bmc_ir::{Budget, Finding, Sources, Stop, Trace};
use std::num::NonZero;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Instant;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

impl Checker {
    /// Runs the check.
    pub fn run(&self) -> Result<Report, Error> {
        let (start, budget) = self.start();
        match self.ask(&budget)? {
            Ok(question) => self.answer(Arc::new(question), None, start, budget),
            Err(reason) => Ok(stopped_early(reason, start)),
        }
    }

    /// The question or, if the budget ends before the spec is lowered, the reason.
    pub(crate) fn ask(&self, budget: &Budget) -> Result<Result<Question, Stop>, Error> {
        match (Question::new(self, budget), budget.check()) {
            (Ok(question), _) => Ok(Ok(question)),
            (Err(_), Err(reason)) => Ok(Err(reason)),
            (Err(error), Ok(())) => Err(error),
        }
    }

    /// Runs the check, but not of the depths that an earlier one fully checked. That one must have had the same spec,
    /// expressions and deadlock setting. The bound, the limits and the engine may differ.
    pub fn resume(&self, earlier: &Report) -> Result<Report, Error> {
        let Some(question) = &earlier.question else { return self.run() };
        if !question.is_asked_by(self) {
            return Err(Error::refusal("a check can only resume from one of the same spec and properties"));
        }
        if let Outcome::Proved = earlier.outcome {
            return Ok(earlier.clone());
        }
        let (start, budget) = self.start();
        self.answer(question.clone(), earlier.checked, start, budget)
    }

    pub(super) fn thread_count(&self) -> usize {
        self.threads.or_else(|| available_parallelism().ok()).map_or(1, NonZero::get)
    }

    pub(crate) fn start(&self) -> (Instant, Budget) {
        let start = Instant::now();
        let budget = self.budget.child(self.timeout.and_then(|timeout| start.checked_add(timeout)));
        match self.memory.or_else(|| budget.memory().is_none().then(Checker::default_memory)) {
            Some(megabytes) => (start, budget.within_memory(megabytes)),
            None => (start, budget),
        }
    }

    /// Half the memory of the machine or container, in megabytes. The rest leaves room for a table that doubles.
    pub fn default_memory() -> usize {
        let system = System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
        let total = |system: System| system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
        // A system that cannot be asked gives an error, or zero.
        let bytes = system.map_or(0, total);
        usize::try_from((bytes >> 20) / 2).ok().filter(|half| *half > 0).unwrap_or(usize::MAX)
    }

    pub(crate) fn task(&self, question: &Question, checked: Option<usize>, start: Instant, budget: Budget) -> Task {
        Task {
            model: question.model.clone(),
            program: question.program.clone(),
            bound: self.bound,
            checked,
            deadlock: question.deadlock,
            solver: self.solver,
            encoding: self.encoding.clone(),
            techniques: self.techniques,
            smt_dump: self.smt_dump.clone(),
            threads: self.thread_count(),
            budget,
            progress: Arc::new(Tracker::new(start, checked, self.on_progress.clone())),
        }
    }

    pub(crate) fn answer(
        &self,
        question: Arc<Question>,
        checked: Option<usize>,
        start: Instant,
        budget: Budget,
    ) -> Result<Report, Error> {
        let task = self.task(&question, checked, start, budget);
        let verdict = if self.bound.is_some() && checked >= self.bound {
            Verdict::Holds
        } else {
            question.check_assumptions(&task.budget).map_or_else(|| temporal::check(self.engine, &task), Ok)?
        };
        let shortest = !matches!(verdict, Verdict::Found { shortest: false, .. });
        let outcome = outcome(verdict, &question, &task)?;
        let record = task.progress.record();
        Ok(Report {
            shortest,
            invariants: task.model.invariants.iter().map(|invariant| invariant.name.clone()).collect(),
            warnings: question.warnings.clone(),
            temporal: task.model.temporal.iter().map(|property| property.name.clone()).collect(),
            states: record.states,
            stats: Stats {
                loading: question.loading,
                depths: record.depths(outcome.trace().map(Trace::steps)),
                peak_memory: peak_memory(),
            },
            elapsed: start.elapsed(),
            sources: task.model.sources.clone(),
            checked: match outcome {
                Outcome::Holds { .. } | Outcome::Proved => self.bound.or(record.depth),
                _ => record.depth,
            },
            outcome,
            question: Some(question),
        })
    }
}

fn outcome(verdict: Verdict, question: &Question, task: &Task) -> Result<Outcome, Error> {
    let finding = match (verdict, task.bound) {
        (Verdict::Holds, Some(steps)) => return Ok(Outcome::Holds { steps }),
        (Verdict::Holds, None) => return Err(Error::Internal("an unbounded check ended at a bound".to_owned())),
        (Verdict::Complete, _) => return Ok(Outcome::Proved),
        (Verdict::Stopped(reason), _) => return Ok(Outcome::Unknown { reason, steps: task.progress.depth() }),
        (Verdict::Failed(fault), _) => return Err(Error::Internal(fault)),
        (Verdict::NoInitialState, _) => {
            let message = "no state satisfies the initial condition".to_owned();
            question.error_before_any_state(message, task.model.init.span())
        }
        (Verdict::Found { finding, .. }, _) => finding,
    };
    Ok(outcome_of(finding, &task.model.sources))
}

pub(super) fn outcome_of(finding: Finding, sources: &Sources) -> Outcome {
    match finding {
        Finding::Violation { property, trace } => Outcome::Violated { property, trace },
        Finding::Deadlock { trace } => Outcome::Deadlocked { trace },
        Finding::Error { message, span, trace } => {
            Outcome::Undefined { message, span, position: sources.position(span), trace }
        }
    }
}

pub(crate) fn stopped_early(reason: Stop, start: Instant) -> Report {
    Report {
        outcome: Outcome::Unknown { reason, steps: None },
        shortest: true,
        invariants: Vec::new(),
        warnings: Vec::new(),
        temporal: Vec::new(),
        states: None,
        stats: Stats::default(),
        elapsed: start.elapsed(),
        sources: Sources::default(),
        checked: None,
        question: None,
    }
}
