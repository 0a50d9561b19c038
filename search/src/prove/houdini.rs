//! Houdini: weakens the guesses until every step keeps them all.
//!
//! A state that breaks a guess becomes a sample, and so do random runs from it. Guesses are then made anew, so a
//! constant can turn into a clause and two equalities into one, and few states need come from the solver.

use bmc_smt::{Assignment, Bool};
use rustc_hash::FxHashSet;

use super::clauses::Clauses;
use super::lanes::Lanes;
use super::numeric::Numeric;
use super::simulator::Simulator;
use crate::bits::mask;
use crate::facts::Fact;
use crate::system::System;
use crate::unroll::Frames;
use crate::{Host, Stop};

/// The length of the random runs from a state that the solver found.
const FOLLOW_STEPS: usize = 6;
/// The most states taken from the solver for one set of facts, and before the guesses are made anew.
const MAX_COUNTEREXAMPLES: usize = 1000;
const COUNTEREXAMPLES_PER_ROUND: usize = 8;
/// The conflicts spent on each counterexample of a round but the first.
const EFFORT: u64 = 20;

/// States that every guess must hold in.
#[derive(Clone)]
pub(super) struct Samples {
    clauses: Clauses,
    numeric: Numeric,
    is_empty: bool,
}

impl Samples {
    pub fn new(system: &System) -> Samples {
        Samples { clauses: Clauses::new(system), numeric: Numeric::new(system), is_empty: true }
    }

    pub fn observe_lanes(&mut self, lanes: &Lanes, alive: u64) {
        self.clauses.observe(alive, |condition| lanes.bool(condition));
        self.numeric.observe_lanes(lanes, alive);
        self.is_empty = false;
    }

    fn observe(&mut self, system: &System, state: &Assignment) {
        self.clauses.observe(1, |condition| mask(state.bool(&system.terms, condition)));
        self.numeric.observe(|cell| state.num(&system.terms, cell));
        self.is_empty = false;
    }

    fn guesses(&self, system: &System, clause_length: usize) -> Vec<Fact> {
        if self.is_empty {
            return vec![Fact::Clause(Default::default())];
        }
        self.clauses.guesses(system, clause_length).into_iter().chain(self.numeric.guesses()).collect()
    }
}

pub(super) struct Houdini<'a, 's> {
    pub system: &'a System,
    pub host: &'a Host<'a>,
    pub simulator: Option<&'a mut Simulator<'s>>,
    pub samples: Samples,
}

impl Houdini<'_, '_> {
    /// New facts that hold initially, and that a step keeps where they and the `known` ones hold and no target does.
    pub fn run(mut self, known: &[Fact], clause_length: usize) -> Result<Vec<Fact>, Stop> {
        let mut initial = Frames::from_init(self.system, &self.system.terms, self.host);
        let mut step = Frames::from_anywhere(self.system, &self.system.terms, self.host);
        step.advance_safely()?;
        step.assert_facts(0, known);
        let known: FxHashSet<&Fact> = known.iter().collect();
        let mut counterexamples = 0;
        while counterexamples < MAX_COUNTEREXAMPLES {
            let mut guesses = self.samples.guesses(self.system, clause_length);
            guesses.retain(|guess| !known.contains(guess));
            let mut found = self.refute(&mut initial, &guesses)?;
            if found == 0 {
                found = step.assuming(&guesses, |step| self.refute(step, &guesses))?;
            }
            if found == 0 {
                return Ok(guesses);
            }
            counterexamples += found;
        }
        Ok(Vec::new())
    }

    /// Samples last states of `frames` that break guesses, and says how many.
    fn refute(&mut self, frames: &mut Frames, guesses: &[Fact]) -> Result<usize, Stop> {
        let mut open: Vec<(&Fact, Bool)> = guesses.iter().map(|guess| (guess, !frames.fact_at_end(guess))).collect();
        open.retain(|(_, broken)| *broken != Bool::FALSE);
        let mut found = 0;
        while !open.is_empty() && found < COUNTEREXAMPLES_PER_ROUND {
            let broken: Vec<Bool> = open.iter().map(|guess| guess.1).collect();
            frames.solver.constrain(&frames.terms, &broken);
            // Showing that no guess breaks is the dear part, so it is put off while guesses are still falling.
            if !if found == 0 { frames.is_satisfiable(&[])? } else { frames.try_satisfy(&[], EFFORT)? == Some(true) } {
                break;
            }
            found += 1;
            let (model, batch) = (frames.model(), self.samples.clauses.batches());
            self.follow(&frames.last_state_in(&model))?;
            let numeric: FxHashSet<Fact> = self.samples.numeric.guesses().collect();
            open.retain(|(guess, _)| match guess {
                Fact::Clause(clause) => !clause.is_empty() && self.samples.clauses.holds_since(clause, batch),
                _ => numeric.contains(guess),
            });
        }
        Ok(found)
    }

    fn follow(&mut self, state: &Assignment) -> Result<(), Stop> {
        self.samples.observe(self.system, state);
        let Some(simulator) = &mut self.simulator else { return Ok(()) };
        simulator.run_from(state, FOLLOW_STEPS, self.host, &mut |lanes, alive| self.samples.observe_lanes(lanes, alive))
    }
}
