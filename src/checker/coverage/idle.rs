//! The actions that never fire, found cheaply enough to follow every check.

use super::search::{Found, Search, Targets};
use super::{Coverage, Sites};
use crate::engine::Task;
use crate::engine::symbolic::Executions;
use crate::{Checker, Error, Report};
use bmc_eval::{Check, Evaluator, Fault, Random};
use bmc_ir::{Budget, HashSet, Text};
use rand::SeedableRng;
use std::time::{Duration, Instant};

/// Random runs are much cheaper than the solver, until this many in a row show no new action.
const FRUITLESS_RUNS: usize = 50;
/// The length of random runs where there is no bound.
const UNBOUNDED_RUN: usize = 100;

impl Checker {
    /// Spends at most `allowance` on the actions of the check that gave `report`. The result has no traces, and its goals
    /// are the actions that did not fire. If it was stopped, they may yet fire past its `steps`.
    pub fn idle_actions(&self, report: &Report, allowance: Duration) -> Result<Coverage, Error> {
        let question = report.question.as_ref().ok_or_else(|| Error::refusal("the check ended before it began"))?;
        let start = Instant::now();
        let budget = |time| self.budget.child(start.checked_add(time));
        let task = Task { smt_dump: None, ..self.task(question, None, start, budget(allowance)) };
        let mut sites = Sites::of_actions(&question.program);
        let fired = fired_at_random(&task, sites.actions.len(), budget(allowance / 2));
        // Any depth closes a goal, and these goals are not reported.
        for (goal, name) in sites.goals.values_mut().zip(&sites.actions) {
            goal.depth = fired.contains(name).then_some(0);
        }
        let targets =
            Targets { sites, observations: Vec::new(), pairs: Vec::new(), invariants: Vec::new(), view: None };
        let mut found = Found::new(&targets);
        if found.goals.iter().all(|goal| goal.depth.is_some()) {
            return Ok(Coverage::default());
        }
        let stop = Executions::search(&task, |executions| Search::new(&task, &targets, &mut found).run(executions))?;
        found.goals.retain(|goal| goal.depth.is_none());
        Ok(Coverage { goals: found.goals, traces: Vec::new(), steps: found.steps, complete: found.complete, stop })
    }
}

/// Ends early once all `count` actions have fired.
fn fired_at_random(task: &Task, count: usize, budget: Budget) -> HashSet<Text> {
    let (mut evaluator, mut random) = (Evaluator::new(&task.program, budget.clone()), Random::seed_from_u64(0));
    let mut fired = HashSet::default();
    let mut run = |fired: &mut HashSet<Text>| -> Result<(), Fault> {
        let Some(mut last) = evaluator.random_step(None, &mut random)? else { return Ok(()) };
        for _ in 0..task.bound.unwrap_or(UNBOUNDED_RUN) {
            budget.check()?;
            if fired.len() >= count || evaluator.check_constraints(&last.state, None)? != Check::Holds {
                break;
            }
            let Some(step) = evaluator.random_step(Some(&last.state), &mut random)? else { break };
            fired.insert(step.action.clone());
            if evaluator.check_constraints(&last.state, Some(&step.state))? != Check::Holds {
                break;
            }
            last = step;
        }
        Ok(())
    };
    let mut fruitless = 0;
    while fired.len() < count && fruitless < FRUITLESS_RUNS {
        let before = fired.len();
        if run(&mut fired).is_err() {
            break;
        }
        fruitless = if fired.len() > before { 0 } else { fruitless + 1 };
    }
    fired
}
