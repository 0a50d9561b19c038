//! Finds out cheaply which of many terms can be true.

use rand::prelude::*;

use crate::{Answer, Bool, Simulation, Solver, Terms};

/// A batch stops splitting its undecided terms after this many checks without an answer.
const MAX_UNKNOWN: usize = 6;
/// A batch is given up after this many models. Terms that exclude each other need one each, which is quadratic.
const MAX_MODELS: usize = 200;

/// Says whether terms can be true, given what a solver has been told.
///
/// Earlier models answer most questions, and the solver, with a limit on its effort, the rest. "No" always comes from
/// the solver and is exact. "Yes" may also mean that it gave up, or that an assertion bypassed [`Prober::assert`].
pub struct Prober {
    simulation: Simulation,
    effort: u64,
    /// The Boolean variables of the last model.
    variables: Vec<Bool>,
    rng: SmallRng,
}

impl Prober {
    /// A prober that spends at most `effort` conflicts on each check.
    pub fn new(effort: u64) -> Prober {
        Prober { simulation: Simulation::default(), effort, variables: Vec::new(), rng: SmallRng::seed_from_u64(0) }
    }

    /// Asserts a term in the solver, and stops using the models that falsify it.
    pub fn assert(&mut self, solver: &mut dyn Solver, terms: &Terms, term: Bool) {
        solver.assert(terms, term);
        self.simulation.require(term);
    }

    /// For each candidate, whether it can be true. Much faster than asking one by one.
    pub fn possible(&mut self, solver: &mut dyn Solver, terms: &Terms, candidates: &[Bool]) -> Vec<bool> {
        let mut open: Vec<_> = candidates.iter().copied().filter(|&term| term != Bool::FALSE).collect();
        open.sort_unstable();
        open.dedup();
        open.retain(|&term| !self.simulation.shows(terms, term));
        let (mut batches, mut impossible, mut unknown) = (vec![open], vec![Bool::FALSE], 0);
        let mut models = 0;
        while let Some(mut batch) = batches.pop().filter(|_| unknown < MAX_UNKNOWN && models < MAX_MODELS) {
            if self.drop_possible(solver, terms, &mut batch, &mut models) {
                impossible.append(&mut batch);
            } else {
                unknown += 1;
                if batch.len() > 1 {
                    batches.extend([batch.split_off(batch.len() / 2), batch]);
                }
            }
        }
        impossible.sort_unstable();
        candidates.iter().map(|term| impossible.binary_search(term).is_err()).collect()
    }

    /// Drops the terms that models make true, and says whether all the others were shown to be impossible.
    fn drop_possible(
        &mut self,
        solver: &mut dyn Solver,
        terms: &Terms,
        batch: &mut Vec<Bool>,
        models: &mut usize,
    ) -> bool {
        while !batch.is_empty() {
            // Left alone, a solver returns nearly its last model again, which settles one term at a time.
            let random: Vec<_> = self.variables.iter().map(|term| term.negate_if(self.rng.random())).collect();
            solver.prefer(&random);
            solver.prefer(batch);
            solver.constrain(terms, batch);
            match solver.check(terms, &[], Some(self.effort)) {
                Answer::Sat => {}
                answer => return answer == Answer::Unsat,
            }
            let (model, before) = (solver.model(terms), batch.len());
            batch.retain(|&term| !solver.value(term).unwrap_or_else(|| model.bool(terms, term)));
            self.variables = model.bool_variables().map(Bool::of).collect();
            self.simulation.add(model);
            // Z3 may find a quantifier true that cannot be evaluated afterwards.
            *models += 1;
            if batch.len() == before || (*models >= MAX_MODELS && !batch.is_empty()) {
                return false;
            }
        }
        true
    }
}
