//! Findings that wait to be outranked or confirmed.

use super::store::Store;
use crate::engine::{Task, Verdict};
use bmc_eval::{Claim, Evaluator, ReplayError, Witness};
use bmc_ir::{Budget, State};
use std::time::{Duration, Instant};

/// How long a finding may take to replay after the search itself was stopped.
const LAST_CHANCE: Duration = Duration::from_millis(200);

pub struct Suspect {
    steps: usize,
    claim: Claim,
    /// The last stored state of the trace. `None` for an error in the initial condition.
    stored: Option<usize>,
    /// A state after that, for a finding that depends on the step taken.
    then: Option<State>,
}

/// Less is better.
fn rank(steps: usize, claim: Claim) -> (usize, u8) {
    (
        steps,
        match claim {
            Claim::Violation => 0,
            Claim::Error => 1,
            Claim::Deadlock => 2,
        },
    )
}

impl Suspect {
    pub const UNDEFINED_START: Suspect = Suspect { steps: 0, claim: Claim::Error, stored: None, then: None };

    pub fn at(state: usize, depth: usize, claim: Claim) -> Suspect {
        Suspect { steps: depth, claim, stored: Some(state), then: None }
    }

    pub fn on_step(state: usize, depth: usize, next: State, claim: Claim) -> Suspect {
        Suspect { steps: depth + 1, claim, stored: Some(state), then: Some(next) }
    }

    pub fn confirm(self, task: &Task, store: &Store, shortest: bool) -> Verdict {
        let states = self.stored.into_iter().flat_map(|state| store.path(state)).chain(self.then).collect();
        let budget = match task.budget.check() {
            Ok(()) => task.budget.clone(),
            Err(_) => Budget::default().child(Some(Instant::now() + LAST_CHANCE)),
        };
        match Evaluator::new(&task.program, budget).confirm(&Witness { states, picks: Vec::new() }, self.claim) {
            Ok(finding) => Verdict::Found { finding, shortest },
            Err(ReplayError::Stop(stop)) => Verdict::Stopped(task.budget.check().err().unwrap_or(stop)),
            Err(ReplayError::Mismatch(why)) => Verdict::Failed(why),
        }
    }
}

/// The first suspect of the highest rank.
#[derive(Default)]
pub struct Best(Option<Suspect>);

impl Best {
    pub fn consider(&mut self, suspect: Suspect) {
        if !self.reaches(suspect.steps, suspect.claim) {
            self.0 = Some(suspect);
        }
    }

    pub fn merge(&mut self, later: Best) {
        later.0.into_iter().for_each(|suspect| self.consider(suspect));
    }

    /// Whether there is a suspect that ranks at least as high as this.
    pub fn reaches(&self, steps: usize, claim: Claim) -> bool {
        self.0.as_ref().is_some_and(|best| rank(best.steps, best.claim) <= rank(steps, claim))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn into_inner(self) -> Option<Suspect> {
        self.0
    }
}
