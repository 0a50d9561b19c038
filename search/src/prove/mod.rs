//! Proofs that no target can be reached at any depth.

mod cases;
mod certify;
mod clauses;
mod houdini;
mod ic3;
mod lanes;
mod numeric;
mod simulator;

use bmc_smt::Bool;

use crate::facts::Fact;
use crate::unroll::{self, Frames};
use crate::{Host, Outcome, Search, Stop, Target};
use cases::Cases;
use certify::{certify_cases, certify_facts, certify_induction};
use houdini::{Houdini, Samples};
pub(crate) use ic3::run as ic3;
use lanes::LANES;
use simulator::Simulator;

/// The lengths of the batches of runs that guesses are made from.
const SAMPLE_RUNS: [usize; 3] = [12, 24, 60];
/// The length of a run in search of a target, where the search has no bound.
const LONG_RUN: usize = 200;
const SHORTENING_BATCHES: usize = 16;
const MAX_CLAUSE_LENGTH: usize = 3;
const MAX_INDUCTION_STEPS: usize = 12;

pub(crate) fn simulate(search: &Search, host: &Host, runs: usize) -> Result<Outcome, Stop> {
    let mut simulator = Simulator::new(search).ok_or(Stop::GaveUp("arrays and quantifiers cannot be simulated"))?;
    // A run stands still when the inputs that were drawn enable nothing, so it gets more tries than it may take steps.
    let tries = if search.system().step.inputs.is_empty() { 1 } else { 2 };
    let steps = search.bound.map_or(LONG_RUN, |bound| bound.min(50 * LONG_RUN) * tries);
    for _ in 0..runs.div_ceil(LANES) {
        if let Some(found) = simulator.run_from_init(steps, host, &mut |_, _| {})? {
            return shorten(&mut simulator, host, found);
        }
    }
    Err(Stop::GaveUp("random runs reached no target"))
}

/// Looks for shorter runs, which leave fewer depths to be cleared before one is known to be shortest.
fn shorten(simulator: &mut Simulator, host: &Host, mut best: Outcome) -> Result<Outcome, Stop> {
    let steps = |found: &Outcome| if let Outcome::Found { paths, .. } = found { paths[0].steps() } else { 0 };
    // An escape only asks for more room, and any path does that.
    let tries = if matches!(best, Outcome::Found { target: Target::Bad(_), .. }) { SHORTENING_BATCHES } else { 0 };
    for _ in 0..tries {
        let found = simulator.run_from_init(steps(&best), host, &mut |_, _| {})?;
        best = found.filter(|found| steps(found) < steps(&best)).unwrap_or(best);
    }
    Ok(best)
}

pub(crate) fn induct(search: &Search, host: &Host) -> Result<Outcome, Stop> {
    let system = search.system();
    let frames = Frames::from_anywhere(system, &system.terms, host);
    let mut induction = Induction { search, host, frames, cases: None, facts: Vec::new() };
    induction.lengthen()?;
    let is_plain =
        if search.reductions.patience > 0 { induction.holds_within(search.reductions.patience)? } else { None };
    if is_plain == Some(true) {
        return induction.conclude();
    }

    let (mut simulator, mut samples) = (Simulator::new(search), Samples::new(system));
    if let Some(simulator) = &mut simulator {
        for steps in SAMPLE_RUNS {
            let found =
                simulator.run_from_init(steps, host, &mut |lanes, alive| samples.observe_lanes(lanes, alive))?;
            if let Some(found) = found {
                return shorten(simulator, host, found);
            }
        }
    }
    if is_plain.is_none() {
        induction.cases = Some(Cases::new(system, host));
        if induction.holds()? {
            return induction.conclude();
        }
    }
    for clause_length in 1..=MAX_CLAUSE_LENGTH {
        // States that got past weaker guesses may be unreachable, so each round starts from the true samples.
        let houdini = Houdini { system, host, simulator: simulator.as_mut(), samples: samples.clone() };
        let new = houdini.run(&induction.facts, clause_length)?;
        if !new.is_empty() {
            induction.strengthen(new)?;
            if induction.holds()? {
                return induction.conclude();
            }
        }
    }
    while induction.frames.steps() < MAX_INDUCTION_STEPS {
        induction.lengthen()?;
        if induction.holds()? {
            return induction.conclude();
        }
    }
    Err(Stop::GaveUp("induction found no proof"))
}

/// The step of k-induction: a path from anywhere that has no target before its last state.
struct Induction<'a> {
    search: &'a Search,
    host: &'a Host<'a>,
    frames: Frames<'a>,
    /// Stands in for a path of one step, where that is hard.
    cases: Option<Cases<'a>>,
    facts: Vec<Fact>,
}

impl Induction<'_> {
    fn lengthen(&mut self) -> Result<(), Stop> {
        if self.search.system().any_target != Bool::FALSE {
            self.cases = None;
            self.frames.advance_safely()?;
            self.frames.assert_facts(self.frames.steps(), &self.facts);
        }
        Ok(())
    }

    fn strengthen(&mut self, new: Vec<Fact>) -> Result<(), Stop> {
        certify_facts(self.search.system(), &self.frames.terms, self.host, &self.facts, &new)?;
        (0..=self.frames.steps()).for_each(|depth| self.frames.assert_facts(depth, &new));
        self.cases.iter_mut().for_each(|cases| cases.assume(&new));
        self.facts.extend_from_slice(&new);
        self.search.knowledge.add_facts(new);
        Ok(())
    }

    fn holds(&mut self) -> Result<bool, Stop> {
        if let Some(cases) = &mut self.cases {
            return cases.hold();
        }
        let target = self.frames.at_end(self.search.system().any_target);
        Ok(!self.frames.is_satisfiable(&[target])?)
    }

    fn holds_within(&mut self, effort: u64) -> Result<Option<bool>, Stop> {
        let target = self.frames.at_end(self.search.system().any_target);
        Ok(self.frames.try_satisfy(&[target], effort)?.map(|fails| !fails))
    }

    /// Checks the base case, and the step again.
    fn conclude(self) -> Result<Outcome, Stop> {
        let Induction { search, host, frames, cases, facts } = self;
        let (steps, last_of_base) = (frames.steps(), frames.steps().saturating_sub(1));
        let is_by_cases = cases.is_some();
        drop((frames, cases));
        if !search.knowledge.is_clear(last_of_base) {
            let base = unroll::run_to(search, host, Some(last_of_base))?;
            if !search.knowledge.is_clear(last_of_base) {
                return Ok(base);
            }
        }
        if is_by_cases {
            certify_cases(search.system(), host, &facts)?;
        } else {
            certify_induction(search.system(), &search.system().terms, host, &facts, steps)?;
        }
        Ok(Outcome::Proved)
    }
}
