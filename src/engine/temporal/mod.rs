//! Properties of whole behaviours. Their safety parts become invariants, which go first, through the usual engines.
//! What is left is a race for a shortest counterexample: a finite prefix that settles the matter, or a lasso.
//!
//! The length of a lasso does not count the step that closes it. At one length, a counterexample comes before an
//! undefined atom or step.

mod confirm;
mod explicit;
mod formula;
mod history;
mod plan;
mod symbolic;
mod translate;

pub(crate) use history::is_trace_invariant;

use super::pace::Role;
use super::portfolio::{self, Entry, Seat, entry};
use super::{Deadlock, Engine, Task, Verdict};
use crate::progress::Tracker;
use bmc_eval::Program;
use bmc_ir::{Budget, Diagnostic, Model, Property, Rejection, Stop};
use plan::{Liveness, Plan};
use std::sync::Arc;
use std::time::Instant;

/// Why a property has no plan.
enum Failure {
    Refused(Box<Diagnostic>),
    Stopped(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stopped(stop)
    }
}

/// Checks everything that the task's model asks, temporal or not.
pub(crate) fn check(engine: Engine, task: &Task) -> Result<Verdict, Rejection> {
    if task.model.temporal.is_empty() && !task.model.invariants.iter().any(is_trace_invariant) {
        return Ok(engine.check(task));
    }
    match Plan::new(&task.program, &task.budget) {
        Ok(plan) => Ok(follow(plan, engine, task)),
        Err(Failure::Stopped(stop)) => Ok(Verdict::Stopped(stop)),
        Err(Failure::Refused(why)) => Err(Rejection { sources: task.model.sources.clone(), diagnostics: vec![*why] }),
    }
}

/// The parts of the temporal properties that are checked as invariants at the end of a trace of this many steps.
pub(crate) fn invariant_parts(program: &Program, budget: &Budget, steps: usize) -> Vec<Property> {
    let Ok(Plan { initially, invariants, .. }) = Plan::new(program, budget) else { return Vec::new() };
    invariants.into_iter().chain(initially.into_iter().filter(|_| steps == 0)).collect()
}

fn follow(Plan { initially, invariants, liveness }: Plan, engine: Engine, task: &Task) -> Verdict {
    let invariants = [&task.model.invariants[..], &invariants].concat();
    // A depth counts as checked only once the last stage has passed it.
    let unheard = || Task { progress: Arc::new(Tracker::new(Instant::now(), task.checked, None)), ..task.clone() };
    // The search for lassos finds undefined steps itself, so it may need no more than a look at the initial states.
    let is_bare = invariants.is_empty() && task.deadlock == Deadlock::Off && task.model.constraints.is_empty();
    let skips_invariants = is_bare && liveness.is_some();
    if skips_invariants || !initially.is_empty() {
        let start = Task { bound: Some(0), checked: None, deadlock: Deadlock::Off, ..unheard() };
        match check_invariants([&invariants[..], &initially].concat(), engine, start) {
            Verdict::Holds | Verdict::Complete => {}
            verdict => return verdict,
        }
    }
    let Some(liveness) = liveness else { return check_invariants(invariants, engine, task.clone()) };
    let first = unheard();
    let safety = if skips_invariants { Verdict::Complete } else { check_invariants(invariants, engine, first.clone()) };
    first.progress.record().states.into_iter().for_each(|states| task.progress.count_states(states));
    match safety {
        Verdict::Complete => race(liveness, engine, task),
        Verdict::Holds => match race(liveness, engine, task) {
            Verdict::Complete => Verdict::Holds,
            verdict => verdict,
        },
        verdict => verdict,
    }
}

fn with_model(model: Model, task: Task) -> Task {
    let model = Arc::new(model);
    Task { program: Arc::new(Program::new(model.clone())), model, ..task }
}

fn check_invariants(invariants: Vec<Property>, engine: Engine, task: Task) -> Verdict {
    let (original, mut model) = (task.model.clone(), Model { invariants, ..Model::clone(&task.model) });
    history::remember(&mut model);
    let mut verdict = engine.check(&with_model(model, task));
    if let Verdict::Found { finding, .. } = &mut verdict {
        history::forget(finding, &original);
    }
    verdict
}

type Racer = Entry<Box<dyn FnOnce(&Task, Seat) + Send>>;

/// No reduction keeps lassos, so only the plain engines take part.
fn race(liveness: Liveness, engine: Engine, task: &Task) -> Verdict {
    let (liveness, over, mut racers) = (Arc::new(liveness), task.budget.child(None), Vec::<Racer>::new());
    let steps = engine != Engine::Explicit && task.techniques.stepping;
    let encodings = task.encoding.rival().into_iter().chain([task.encoding.clone()]);
    for (encoding, (name, delay)) in encodings.zip([("stepping", 0), ("restepping", 4000)]).filter(|_| steps) {
        let liveness = liveness.clone();
        let run = move |task: &Task, seat: Seat| {
            (seat.answer)(symbolic::check(&Task { encoding, ..task.clone() }, &liveness, name))
        };
        racers.push(entry(name, Role::Unrolls, 1.0, delay, Box::new(run)));
    }
    if engine != Engine::Symbolic && task.techniques.evaluation {
        let over = over.clone();
        let run = move |task: &Task, seat: Seat| {
            let verdict = explicit::check(task, &liveness, seat.answer);
            let has_given_up = matches!(verdict, Verdict::Found { shortest: false, .. });
            (seat.answer)(verdict);
            // A lasso that is too costly to shorten on the graph is not worth waiting for a solver.
            if has_given_up {
                over.cancel();
            }
        };
        racers.push(entry("explicit", Role::Enumerates, 2.0, 500, Box::new(run)));
    }
    if racers.is_empty() {
        return Verdict::Stopped(Stop::Limit("only stepping and evaluation can look for a lasso".to_owned()));
    } else if task.smt_dump.is_some() {
        racers.truncate(1);
    }
    let model = Model { invariants: Vec::new(), ..Model::clone(&task.model) };
    portfolio::run(racers, engine, &with_model(model, Task { budget: over, ..task.clone() }))
}
