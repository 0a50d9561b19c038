//! Simulation as Apalache does it: each run takes random transitions, and leaves their picks to the solver.

use super::question::Answer;
use bmc::{Checker, Error, ExploreError, Explorer, Outcome, Sampling, Snapshot, Trace};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

pub struct Simulation<'q> {
    pub runs: usize,
    pub length: usize,
    pub most_errors: usize,
    pub view: Option<&'q str>,
    pub seed: u64,
    pub wants_examples: bool,
}

impl Simulation<'_> {
    pub fn run(&self, checker: &Checker) -> Result<Answer, Error> {
        let mut explorer = checker.explore(self.view.as_slice())?;
        if self.most_errors == 1 && !self.wants_examples {
            // Concrete runs cost far less, and find most of what symbolic ones would.
            let sampling = Sampling {
                samples: self.runs as u64,
                seed: self.seed,
                traces: 0,
                observations: Some(Vec::new()),
                ..Sampling::default()
            };
            if let outcome @ Outcome::Violated { .. } = checker.simulate(&sampling)?.outcome {
                return Ok(Answer { outcomes: vec![outcome], examples: Vec::new() });
            }
        }
        let mut answer = Answer { outcomes: Vec::new(), examples: Vec::new() };
        let ending = match self.repeat(&mut explorer, &mut answer) {
            Ok(longest) if longest > self.length => Outcome::Holds { steps: self.length },
            // Every run ended early. Only a search can tell whether every execution does.
            Ok(_) if answer.outcomes.is_empty() => checker.clone().no_invariants().run()?.outcome,
            Ok(_) => return Ok(answer),
            Err(ExploreError::Undefined(outcome)) => *outcome,
            Err(ExploreError::Stopped(reason)) => Outcome::Unknown { reason, steps: None },
            Err(ExploreError::Misuse(message)) => return Err(Error::refusal(message)),
            Err(error) => return Err(Error::Internal(error.to_string())),
        };
        if answer.outcomes.is_empty() {
            answer.outcomes.push(ending);
        }
        Ok(answer)
    }

    /// Makes the runs, and gives the most states that one had.
    fn repeat(&self, explorer: &mut Explorer, answer: &mut Answer) -> Result<usize, ExploreError> {
        let mut random = SmallRng::seed_from_u64(self.seed);
        let (mut longest, mut views) = (0, Vec::new());
        for run in 1..=self.runs {
            explorer.rollback(Snapshot(0))?;
            let mut violation = None;
            while violation.is_none() && explorer.states() <= self.length && step(explorer, &mut random)? {
                violation = find_violation(explorer)?;
            }
            longest = longest.max(explorer.states());
            if let Some((invariant, trace)) = violation {
                let view = self.view_of(explorer, &trace)?;
                if !views.contains(&view) {
                    views.push(view);
                    let property = explorer.invariants()[invariant].name.clone();
                    answer.outcomes.push(Outcome::Violated { property, trace });
                }
            } else if self.wants_examples {
                answer.examples.extend(explorer.trace()?.map(|trace| (run, trace)));
            }
            if answer.outcomes.len() == self.most_errors {
                break;
            }
        }
        Ok(longest)
    }

    /// What tells a counterexample from others: the view of each state, or else the states.
    fn view_of(&self, explorer: &Explorer, trace: &Trace) -> Result<Vec<bmc::Value>, ExploreError> {
        match self.view {
            Some(view) => explorer.values_along(view, trace),
            None => Ok(trace.states.iter().flat_map(|step| step.state.clone()).collect()),
        }
    }
}

/// Takes a random enabled transition, if there is one.
fn step(explorer: &mut Explorer, random: &mut SmallRng) -> Result<bool, ExploreError> {
    let transitions = if explorer.states() == 0 { explorer.initial_transitions() } else { explorer.step_transitions() };
    let mut order: Vec<usize> = (0..transitions.len()).collect();
    order.shuffle(random);
    for transition in order {
        if explorer.step(transition)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn find_violation(explorer: &mut Explorer) -> Result<Option<(usize, Trace)>, ExploreError> {
    for invariant in 0..explorer.invariants().len() {
        if let Some(trace) = explorer.check_invariant(invariant)? {
            return Ok(Some((invariant, trace)));
        }
    }
    Ok(None)
}
