//! Apalache's deadlock: every execution ends before the bound.
//!
//! That is a fact about all states at one depth, which no proof or circuit can express. But the trace of any other
//! finding shows that executions get that far, so the engines first race with deadlock off. Only if they find nothing
//! does the length of executions matter, and one random run that reaches the bound nearly always settles it.

use super::portfolio::race;
use super::{Deadlock, Engine, Task, Verdict};
use crate::progress::Tracker;
use bmc_eval::{Check, Evaluator, Program, Random};
use bmc_ir::{HashSet, Model, State};
use rand::SeedableRng;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Random runs only save time, so they end after this many tries or this long.
const MOST_RUNS: usize = 32;
const MOST_TIME: Duration = Duration::from_millis(50);
/// The length of an execution that comes back to one of its states.
const ENDLESS: usize = usize::MAX;

pub(super) fn check(engine: Engine, task: &Task) -> Verdict {
    let reached = longest_run(task);
    let is_settled = reached >= task.bound.unwrap_or(ENDLESS);
    // Until it is settled, a depth that the race passes is not fully checked.
    let unheard = || Arc::new(Tracker::new(Instant::now(), task.checked, None));
    let progress = if is_settled { task.progress.clone() } else { unheard() };
    let verdict = race(engine, &Task { deadlock: Deadlock::Off, progress: progress.clone(), ..task.clone() });
    progress.record().states.into_iter().for_each(|states| task.progress.count_states(states));
    match verdict {
        Verdict::Complete if reached == ENDLESS => verdict,
        Verdict::Holds | Verdict::Complete if is_settled => Verdict::Holds,
        Verdict::Holds | Verdict::Complete => match find_end(engine, task) {
            Verdict::Complete => verdict,
            ending => ending,
        },
        _ => verdict,
    }
}

/// Looks only for a depth below the bound from which no execution goes on.
fn find_end(engine: Engine, task: &Task) -> Verdict {
    let model = Arc::new(Model { invariants: Vec::new(), ..Model::clone(&task.model) });
    let (program, bound) = (Arc::new(Program::new(model.clone())), task.bound.map(|bound| bound - 1));
    race(engine, &Task { model, program, bound, checked: None, ..task.clone() })
}

/// The most steps that some random run takes, up to the bound.
fn longest_run(task: &Task) -> usize {
    let budget = task.budget.child(Some(Instant::now() + MOST_TIME));
    let (mut evaluator, mut random) = (Evaluator::new(&task.program, budget.clone()), Random::seed_from_u64(0));
    let (goal, mut longest) = (task.bound.unwrap_or(ENDLESS), 0);
    for _ in 0..MOST_RUNS {
        let (mut seen, mut last) = (HashSet::<State>::default(), None::<State>);
        while longest < goal && budget.check().is_ok() {
            let Some(state) = step_inside(&mut evaluator, last.as_ref(), &mut random) else { break };
            longest = if seen.insert(state.clone()) { longest.max(seen.len() - 1) } else { ENDLESS };
            last = Some(state);
        }
    }
    longest
}

/// A random initial state or successor, if it is inside the constraints.
fn step_inside(evaluator: &mut Evaluator, from: Option<&State>, random: &mut Random) -> Option<State> {
    let state = evaluator.random_step(from.map(Vec::as_slice), random).ok()??.state;
    let mut holds = |state, next| evaluator.check_constraints(state, next) == Ok(Check::Holds);
    (holds(&state, None) && from.is_none_or(|from| holds(from, Some(&state)))).then_some(state)
}
