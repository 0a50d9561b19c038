//! Random runs on the evaluator, for the violation that is easy to reach but lies behind a step that no other engine
//! can encode or list.

use super::sample::{Sample, Sampler, random};
use super::{Task, Verdict};
use bmc_eval::Evaluator;
use bmc_ir::{Finding, Stop};
use cpu_time::ThreadTime;
use std::time::Duration;

/// A check that all other engines give up on should still end soon.
const MOST_SAMPLES: u64 = 10_000;
const MOST_TIME: Duration = Duration::from_secs(2);
/// The length of a run when the check has no bound.
const UNBOUNDED_RUN: usize = 100;

pub(super) fn check(task: &Task) -> Verdict {
    first_violation(task).map_or_else(Verdict::Stopped, |finding| Verdict::Found { finding, shortest: false })
}

fn first_violation(task: &Task) -> Result<Finding, Stop> {
    let mut sampler = Sampler {
        evaluator: Evaluator::new(&task.program, task.budget.clone()),
        finds_deadlock: false,
        observed: Vec::new(),
        observes_steps: Vec::new(),
        first_goal: 0,
    };
    let start = ThreadTime::now();
    for number in (0..MOST_SAMPLES).take_while(|_| start.elapsed() < MOST_TIME) {
        task.budget.check()?;
        let sample = Sample { bound: task.bound.unwrap_or(UNBOUNDED_RUN), random: random(0, number) };
        if !sampler.passes(sample.clone())?
            && let Err(hit) = sampler.record(sample)?
            && let finding @ Finding::Violation { .. } = hit.finding
        {
            return Ok(finding);
        }
    }
    Err(Stop::Limit("no random run fails".to_owned()))
}
