//! Checks an execution that another engine found, and turns it into a trace.

use crate::evaluator::{Check, Evaluator};
use crate::fault::Fault;
use crate::machine::Guide;
use bmc_ir::{Finding, PickId, Span, State, Step, Stop, Trace, Value};
use std::ops::ControlFlow::{Break, Continue};

/// An execution as an engine reports it.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    /// The states, from an initial one.
    pub states: Vec<State>,
    /// `picks[i]` are hints for the action that made state `i`. One more entry may follow, for an action that is
    /// undefined in the last state. Hints may be missing, or belong to paths that were not taken.
    pub picks: Vec<Vec<(PickId, Value)>>,
}

/// What is said to be wrong at the end of a [`Witness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// An invariant is false.
    Violation,
    /// An invariant, a constraint or an action is undefined, or there is no initial state.
    Error,
    /// No step is possible.
    Deadlock,
}

/// Why a [`Witness`] was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    /// It is no execution of the model, or does not show what was claimed.
    #[error("{0}")]
    Mismatch(String),
    /// The budget ran out, or a limit was passed.
    #[error(transparent)]
    Stop(#[from] Stop),
}

impl Witness {
    fn hints(&self, index: usize) -> &[(PickId, Value)] {
        self.picks.get(index).map_or(&[], Vec::as_slice)
    }
}

type Checker<'p> = fn(&mut Evaluator<'p>, &[Value], Option<&[Value]>) -> Result<Check, Stop>;

impl<'p> Evaluator<'p> {
    /// Checks each step, and the constraints of every state but the last, and names the actions and picks.
    pub fn replay(&mut self, witness: &Witness) -> Result<Trace, ReplayError> {
        self.replay_where(witness, |_, _| true)
    }

    /// As [`Evaluator::replay`], through only the steps that `accepts` does, given their index.
    pub fn replay_where(
        &mut self,
        witness: &Witness,
        accepts: impl Fn(usize, &Step) -> bool,
    ) -> Result<Trace, ReplayError> {
        let mut steps: Vec<Step> = Vec::new();
        for (index, state) in witness.states.iter().enumerate() {
            if self.check_end(Self::check_constraints, &steps)? != Check::Holds {
                return Err(ReplayError::Mismatch(format!("state {} is outside a constraint", index - 1)));
            }
            let from = steps.last().map(|step| &step.state[..]);
            let step = self.find_step_where(from, state, witness.hints(index), |step| accepts(index, step))?;
            steps.push(step.ok_or_else(|| {
                ReplayError::Mismatch(match index {
                    0 => "state 0 is not an initial state".to_owned(),
                    _ => format!("no step leads from state {} to state {index}", index - 1),
                })
            })?);
        }
        Ok(self.trace(steps))
    }

    /// A trace of this program's model.
    pub fn trace(&self, states: Vec<Step>) -> Trace {
        let model = self.program().model();
        Trace { dialect: model.dialect, variables: model.variables.clone(), states, loop_start: None }
    }

    /// The step that leads to `target` from a state, or from nowhere to an initial state, if there is one.
    pub fn find_step(
        &mut self,
        from: Option<&[Value]>,
        target: &[Value],
        hints: &[(PickId, Value)],
    ) -> Result<Option<Step>, Stop> {
        self.find_step_where(from, target, hints, |_| true)
    }

    /// As [`Evaluator::find_step`], among the steps that `accepts` does.
    pub fn find_step_where(
        &mut self,
        from: Option<&[Value]>,
        target: &[Value],
        hints: &[(PickId, Value)],
        accepts: impl Fn(&Step) -> bool,
    ) -> Result<Option<Step>, Stop> {
        let variables = &self.program().model().variables;
        let thawed = |from: &[Value]| {
            variables.iter().zip(from.iter().zip(target)).any(|(own, (old, new))| own.frozen && old != new)
        };
        if target.len() != variables.len() || from.is_some_and(thawed) {
            return Ok(None);
        }
        let mut step = None;
        let flow = self.walk(from, Guide::Search { hints, target: Some(target) }, |end| {
            step = end.ok().map(|successor| successor.step()).filter(&accepts);
            if step.is_some() { Break(()) } else { Continue(()) }
        });
        match self.public(flow) {
            Err(Fault::Stop(stop)) => Err(stop),
            _ => Ok(step),
        }
    }

    /// Replays a witness, then confirms the claim at its end and says which invariant or operation it is about.
    ///
    /// A deadlock is accepted on the replay alone if the picks of the step cannot be listed.
    pub fn confirm(&mut self, witness: &Witness, claim: Claim) -> Result<Finding, ReplayError> {
        let trace = self.replay(witness)?;
        let refuted = |reason: &str| Err(ReplayError::Mismatch(format!("after {} steps, {reason}", trace.steps())));
        match claim {
            Claim::Violation => match self.check_end(Self::check_invariants, &trace.states)? {
                Check::Fails(index) => {
                    Ok(Finding::Violation { property: self.program().model().invariants[index].name.clone(), trace })
                }
                _ => refuted("no invariant is false"),
            },
            Claim::Error => match self.find_error(&trace.states, witness.hints(trace.states.len()))? {
                Some((message, span)) => Ok(Finding::Error { message, span, trace }),
                None => refuted("nothing is undefined"),
            },
            Claim::Deadlock => {
                let is_counted = self.check_end(Self::check_constraints, &trace.states)? == Check::Holds;
                match trace.states.last().filter(|_| is_counted).map(|last| self.is_stuck(&last.state)) {
                    Some(Ok(true) | Err(Fault::Stop(Stop::Limit(_)))) => Ok(Finding::Deadlock { trace }),
                    Some(Err(Fault::Stop(stop))) => Err(stop.into()),
                    _ => refuted("there is no deadlock"),
                }
            }
        }
    }

    fn check_end(&mut self, check: Checker<'p>, steps: &[Step]) -> Result<Check, Stop> {
        let Some((last, earlier)) = steps.split_last() else { return Ok(Check::Holds) };
        self.check_arrival(check, earlier.last().map(|before| &before.state[..]), &last.state)
    }

    /// Runs [`Evaluator::check_invariants`] or [`Evaluator::check_constraints`] on a state, and on the step to it. A
    /// false property comes before an undefined one.
    #[inline]
    pub fn check_arrival(
        &mut self,
        check: Checker<'p>,
        before: Option<&[Value]>,
        state: &[Value],
    ) -> Result<Check, Stop> {
        let of_state = check(self, state, None)?;
        let of_step = before.map_or(Ok(Check::Holds), |before| check(self, before, Some(state)))?;
        Ok(match (of_state, of_step) {
            (Check::Holds, other) | (Check::Undefined { .. }, other @ Check::Fails(_)) | (other, _) => other,
        })
    }

    fn find_error(&mut self, steps: &[Step], hints: &[(PickId, Value)]) -> Result<Option<(String, Span)>, Stop> {
        let invariants = self.check_end(Self::check_invariants, steps)?;
        match (invariants, self.check_end(Self::check_constraints, steps)?) {
            (Check::Undefined { message, span }, _) | (_, Check::Undefined { message, span }) => {
                return Ok(Some((message, span)));
            }
            (_, Check::Fails(_)) => return Ok(None),
            (_, Check::Holds) => {}
        }
        self.find_failure(steps.last().map(|last| &last.state[..]), hints)
    }

    /// What is undefined in the step from a state, or what is wrong with the initial condition, and where.
    pub fn find_failure(
        &mut self,
        from: Option<&[Value]>,
        hints: &[(PickId, Value)],
    ) -> Result<Option<(String, Span)>, Stop> {
        let mut is_empty = from.is_none() && hints.is_empty();
        let mut undefined = None;
        let flow = self.walk(from, Guide::Search { hints, target: None }, |end| {
            is_empty = false;
            undefined = end.err();
            if undefined.is_some() { Break(()) } else { Continue(()) }
        });
        match self.public(flow.and_then(|_| undefined.map_or(Ok(()), Err))) {
            Ok(()) => Ok(is_empty
                .then(|| ("no state satisfies the initial condition".into(), self.program().model().init.span()))),
            Err(Fault::Undefined { message, span }) => Ok(Some((message, span))),
            Err(Fault::Stop(stop)) => Err(stop),
        }
    }
}
