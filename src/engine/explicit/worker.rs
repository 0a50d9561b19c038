//! What one thread does with its share of a level.

use super::store::{Batch, Store};
use super::suspect::{Best, Suspect};
use crate::engine::Task;
use bmc_eval::{Check, Claim, Evaluator, Fault};
use bmc_ir::{State, Stop};
use std::ops::ControlFlow::{Break, Continue};

/// Initial states are stored this many at a time, so that repeats do not pile up.
const INITIAL_BATCH: usize = 1024;

pub struct Worker<'t> {
    task: &'t Task,
    evaluator: Evaluator<'t>,
    /// Whether some invariant or constraint is about steps.
    judges_steps: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub batch: Batch,
    pub best: Best,
    pub stuck: Vec<usize>,
}

fn claim_about_invariants(check: &Check) -> Option<Claim> {
    match check {
        Check::Holds => None,
        Check::Fails(_) => Some(Claim::Violation),
        Check::Undefined { .. } => Some(Claim::Error),
    }
}

fn is_undefined(result: Result<(), Fault>) -> Result<bool, Stop> {
    match result {
        Ok(()) => Ok(false),
        Err(Fault::Undefined { .. }) => Ok(true),
        Err(Fault::Stop(stop)) => Err(stop),
    }
}

impl<'t> Worker<'t> {
    pub fn new(task: &'t Task) -> Worker<'t> {
        let judges_steps = task.program.judges_steps();
        Worker { task, evaluator: Evaluator::new(&task.program, task.budget.clone()), judges_steps }
    }

    /// Stores the initial states.
    pub fn start(&mut self, store: &mut Store) -> Result<Best, Stop> {
        let (mut batch, mut stored) = (Batch::default(), Ok(()));
        let result = self.evaluator.initial_states(|initial| {
            store.offer(initial.values(), None, &mut batch);
            if batch.len() == INITIAL_BATCH {
                stored = store.add(std::mem::take(&mut batch));
            }
            if stored.is_ok() { Continue(()) } else { Break(()) }
        });
        stored.and_then(|()| store.add(batch))?;
        let mut best = Best::default();
        if is_undefined(result)? {
            best.consider(Suspect::UNDEFINED_START);
        }
        Ok(best)
    }

    /// The states that are inside the constraints, and what is wrong with any. `is_known` skips the invariants.
    pub fn judge(
        &mut self,
        store: &Store,
        states: &[usize],
        depth: usize,
        is_known: bool,
    ) -> Result<(Vec<usize>, Best), Stop> {
        self.task.budget.check()?;
        let (mut inside, mut best) = (Vec::new(), Best::default());
        for &number in states {
            let state = store.state(number);
            let invariants = if is_known { Check::Holds } else { self.evaluator.check_invariants(&state, None)? };
            match claim_about_invariants(&invariants) {
                Some(claim) => best.consider(Suspect::at(number, depth, claim)),
                None => match self.evaluator.check_constraints(&state, None)? {
                    Check::Holds => inside.push(number),
                    Check::Fails(_) => {}
                    Check::Undefined { .. } => best.consider(Suspect::at(number, depth, Claim::Error)),
                },
            }
            if best.reaches(depth, Claim::Violation) {
                break;
            }
        }
        Ok((inside, best))
    }

    /// Takes every step from some states. Unless the search `goes_on`, it only notes which are stuck or undefined.
    pub fn expand(&mut self, store: &Store, states: &[usize], depth: usize, goes_on: bool) -> Result<Expansion, Stop> {
        self.task.budget.check()?;
        let mut expansion = Expansion::default();
        for &number in states {
            let state = store.state(number);
            let (mut is_stuck, mut to_judge) = (true, Vec::new());
            let result = self.evaluator.successors(&state, |successor| {
                is_stuck = false;
                if goes_on && self.judges_steps {
                    to_judge.push(successor.state());
                } else if goes_on {
                    store.offer(successor.values(), Some(number), &mut expansion.batch);
                }
                Continue(())
            });
            if is_undefined(result)? {
                expansion.best.consider(Suspect::at(number, depth, Claim::Error));
                break;
            }
            expansion.stuck.extend(is_stuck.then_some(number));
            for next in to_judge {
                let (is_allowed, claims) = self.judge_step(&state, &next)?;
                if is_allowed {
                    store.offer(next.iter(), Some(number), &mut expansion.batch);
                }
                claims
                    .into_iter()
                    .for_each(|claim| expansion.best.consider(Suspect::on_step(number, depth, next.clone(), claim)));
            }
        }
        Ok(expansion)
    }

    /// Whether a step is inside the action constraints, and what is wrong with it. If it is outside, its target is
    /// not stored, so that is judged here too.
    fn judge_step(&mut self, state: &State, next: &State) -> Result<(bool, Vec<Claim>), Stop> {
        let mut claims = Vec::from_iter(claim_about_invariants(&self.evaluator.check_invariants(state, Some(next))?));
        let constraints = self.evaluator.check_constraints(state, Some(next))?;
        if constraints != Check::Holds {
            claims.extend(claim_about_invariants(&self.evaluator.check_invariants(next, None)?));
        }
        if let Check::Undefined { .. } = constraints
            && !matches!(self.evaluator.check_constraints(next, None)?, Check::Fails(_))
        {
            claims.push(Claim::Error);
        }
        Ok((constraints == Check::Holds, claims))
    }
}
