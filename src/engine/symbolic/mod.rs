//! Bounded model checking that runs the step symbolically at each depth, so the state's layout may grow freely.

mod executions;
mod session;
mod unrolling;

pub(crate) use executions::Executions;
pub(crate) use session::{Session, interrupt};
pub(crate) use unrolling::{Halt, Unrolling};

use super::{Deadlock, Task, Verdict};
use bmc_encodings::{Branch, Encoder, Picks, Properties};
use bmc_eval::{Claim, Evaluator, ReplayError, Witness};
use bmc_ir::{Finding, Stop};
use bmc_smt::{Assignment, Bool};

/// How far an unbounded recursion or range is followed at most.
const MOST_CAPACITY: usize = 4096;
/// The conflicts spent on showing that all executions have ended.
pub(crate) const EFFORT_TO_END: u64 = 200;

/// Reports its depths under `name`.
pub(crate) fn check(task: &Task, name: &'static str) -> Verdict {
    let mut doubted = None;
    match (with_capacity(task, |unrolling| Run { task, name, unrolling, doubted: &mut doubted }.search()), doubted) {
        (Err(Halt::Stopped(_)), Some(finding)) => Verdict::Found { finding, shortest: false },
        (verdict, _) => verdict.unwrap_or_else(Verdict::from),
    }
}

/// Runs a search on a new unrolling, and again with more capacity for as long as a lack of it may explain a failure.
pub(crate) fn with_capacity<T>(
    task: &Task,
    mut search: impl FnMut(&mut Unrolling) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let mut capacity = Encoder::CAPACITY;
    loop {
        let mut unrolling = Unrolling::new(task, capacity);
        match search(&mut unrolling) {
            Err(Halt::Unconfirmed(_)) if unrolling.encoder.is_truncated() => capacity = more_capacity(capacity)?,
            result => return result,
        }
    }
}

/// The capacity to try after this one.
pub(crate) fn more_capacity(capacity: usize) -> Result<usize, Stop> {
    let message = || format!("a recursion or range that depends on the state goes past {MOST_CAPACITY}");
    Some(capacity * 4).filter(|more| *more <= MOST_CAPACITY).ok_or_else(|| Stop::Limit(message()))
}

/// Has the evaluator check a solver's claim.
pub(crate) fn confirm(task: &Task, witness: &Witness, claim: Claim) -> Result<Finding, Halt> {
    Evaluator::new(&task.program, task.budget.clone()).confirm(witness, claim).map_err(Halt::from)
}

impl From<ReplayError> for Halt {
    fn from(error: ReplayError) -> Halt {
        match error {
            ReplayError::Mismatch(reason) => Halt::Unconfirmed(reason),
            ReplayError::Stop(stop) => Halt::Stopped(stop),
        }
    }
}

impl From<Halt> for Verdict {
    fn from(halt: Halt) -> Verdict {
        match halt {
            Halt::Stopped(stop) => Verdict::Stopped(stop),
            Halt::Unconfirmed(reason) => Verdict::Failed(format!("the solver's trace does not replay: {reason}")),
        }
    }
}

struct Run<'a> {
    task: &'a Task,
    name: &'static str,
    unrolling: &'a mut Unrolling,
    /// A real error, beside which a cut may hide a violation of the same length.
    doubted: &'a mut Option<Finding>,
}

impl Run<'_> {
    fn search(&mut self) -> Result<Verdict, Halt> {
        let program = &self.task.program;
        let init = self.unrolling.transition(program.init(), Picks::AsEncoded)?;
        let init_fails = init.undefined(self.unrolling.terms());
        let failure = self.unrolling.find(&[init_fails])?;
        let init_error = failure.map(|model| self.found(&model, Claim::Error, &init.branches)).transpose()?;
        let mut state = self.unrolling.extend(init.branches)?;
        if self.unrolling.find(&[])?.is_none() {
            return Ok(init_error.unwrap_or(Verdict::NoInitialState));
        }
        let mut properties = self.unrolling.encoder.properties(None, &state)?;
        if let Some(error) = init_error {
            return self.refute(properties.violated, Claim::Violation, &[])?.map_or_else(|| self.unless_cut(error), Ok);
        }
        for depth in 0.. {
            let is_last = self.task.bound == Some(depth);
            if let Some(found) = self.check_state(depth, properties)? {
                return Ok(found);
            }
            let mut branches = Vec::new();
            if !is_last || self.task.deadlock != Deadlock::Off {
                match self.check_step(properties.inside)? {
                    Ok(ways_on) => branches = ways_on,
                    Err(found) => return Ok(found),
                }
            }
            self.task.progress.checked(self.name, depth, &self.unrolling.figures());
            if is_last {
                break;
            }
            self.unrolling.assert(properties.inside);
            if self.task.techniques.reductions.no_stuttering && !self.reads_steps() {
                // A step that changes nothing is on no shortest trace.
                branches.retain(|branch| !branch.state.values().eq(state.values()));
            }
            if branches.iter().all(|branch| branch.guard == Bool::FALSE) {
                return Ok(Verdict::Complete);
            }
            let next = self.unrolling.extend(branches)?;
            if self.task.bound.is_none_or(|bound| bound == depth + 1 || depth % 8 == 7)
                && self.unrolling.is_refuted(&[], EFFORT_TO_END)
            {
                return Ok(Verdict::Complete);
            }
            properties = self.unrolling.encoder.properties(Some(&state), &next)?;
            state = next;
        }
        Ok(Verdict::Holds)
    }

    fn reads_steps(&self) -> bool {
        self.task.deadlock == Deadlock::AllPaths || self.task.program.judges_steps()
    }

    fn check_state(&mut self, depth: usize, properties: Properties) -> Result<Option<Verdict>, Halt> {
        if self.task.progress.depth() >= Some(depth) {
            self.unrolling.assert(!properties.violated);
        } else if let Some(found) = self.refute(properties.violated, Claim::Violation, &[])? {
            return Ok(Some(found));
        }
        self.refute(properties.undefined, Claim::Error, &[])?.map(|error| self.unless_cut(error)).transpose()
    }

    /// A violation comes before an error, and one may lie where the capacity ended. That takes a new start to see.
    fn unless_cut(&mut self, error: Verdict) -> Result<Verdict, Halt> {
        if let Verdict::Found { finding, .. } = &error {
            *self.doubted = Some(finding.clone());
        }
        let is_cut = self.unrolling.encoder.is_cut();
        self.unrolling.require_capacity(is_cut).map(|()| error)
    }

    /// The branches out of the last state, or the undefined operation or deadlock that is there instead.
    fn check_step(&mut self, inside: Bool) -> Result<Result<Vec<Branch>, Verdict>, Halt> {
        let step = self.unrolling.transition(self.task.program.step(), Picks::AsEncoded)?;
        let terms = self.unrolling.terms();
        let (fails, enabled) = (step.undefined(terms), step.enabled(terms));
        let (fails, goes_on) = (terms.and(inside, fails), terms.and(inside, enabled));
        if let Some(found) = self.refute(fails, Claim::Error, &step.branches)? {
            return Ok(Err(found));
        }
        let stuck = match self.task.deadlock {
            Deadlock::AnyState => self.unrolling.find_stuck(&step, inside)?,
            Deadlock::AllPaths if self.unrolling.find(&[goes_on])?.is_none() => self.unrolling.find(&[inside])?,
            Deadlock::AllPaths | Deadlock::Off => None,
        };
        Ok(match stuck {
            Some(model) => Err(self.found(&model, Claim::Deadlock, &[])?),
            None => Ok(step.branches),
        })
    }

    /// The finding where `trouble` holds. If there is none, later depths may assume that.
    fn refute(&mut self, trouble: Bool, claim: Claim, failing: &[Branch]) -> Result<Option<Verdict>, Halt> {
        let Some(model) = self.unrolling.find_by_parts(trouble)? else {
            self.unrolling.assert(if self.task.techniques.reductions.assume_checked { !trouble } else { Bool::TRUE });
            return Ok(None);
        };
        self.found(&model, claim, failing).map(Some)
    }

    fn found(&mut self, model: &Assignment, claim: Claim, failing: &[Branch]) -> Result<Verdict, Halt> {
        let mut witness = self.unrolling.witness(model)?;
        witness.picks.extend(self.unrolling.encoder.decode_failure(failing, model));
        let finding = confirm(self.task, &witness, claim)?;
        self.task.progress.found(self.name, finding.trace().steps(), &self.unrolling.figures());
        Ok(Verdict::Found { finding, shortest: true })
    }
}
