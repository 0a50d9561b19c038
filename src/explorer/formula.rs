//! A path as a solver holds it. It can be dropped at any time, and built again from the path.

use super::path::{Move, Path, Place};
use super::{ExploreError, Transition};
use crate::Outcome;
use crate::engine::Task;
use crate::engine::symbolic::{Halt, Unrolling};
use bmc_encodings::{Picks, State};
use bmc_eval::{Evaluator, Fault};
use bmc_ir::{Action, Expr, Span, Step, Trace, Value};
use bmc_smt::{Assignment, Bool};

/// Retracted moves leave terms and clauses behind. This many more of them than live ones are tolerated.
const SPARE_RETRACTIONS: usize = 256;

pub(super) type Answer<T> = Result<T, ExploreError>;

impl From<Halt> for ExploreError {
    fn from(halt: Halt) -> ExploreError {
        match halt {
            Halt::Stopped(stop) => ExploreError::Stopped(stop),
            Halt::Unconfirmed(reason) => ExploreError::Internal(reason),
        }
    }
}

pub(super) struct Formula {
    task: Task,
    unrolling: Unrolling,
    /// How many of the path's moves it holds.
    moves: usize,
    retracted: usize,
}

impl Formula {
    pub fn new(task: Task, capacity: usize) -> Formula {
        Formula { unrolling: Unrolling::new(&task, capacity), task, moves: 0, retracted: 0 }
    }

    pub fn is_truncated(&self) -> bool {
        self.unrolling.encoder.is_truncated()
    }

    /// Keeps the first moves only. False if starting again is better.
    pub fn keep(&mut self, moves: usize) -> bool {
        let extra = self.moves.saturating_sub(moves);
        (self.moves, self.retracted) = (self.moves - extra, self.retracted + extra);
        let is_worth_it = self.retracted <= self.moves + SPARE_RETRACTIONS;
        if is_worth_it {
            (0..extra).for_each(|_| self.unrolling.retract());
        }
        is_worth_it
    }

    /// Adds the moves that it lacks. False if one plainly cannot be made.
    pub fn catch_up(&mut self, path: &Path, initial: &[Transition], steps: &[Transition]) -> Answer<bool> {
        while let Some(entry) = path.entries.get(self.moves) {
            let place = path.place_after(self.moves);
            let (mut branches, mut fact) = (None, Bool::TRUE);
            match &entry.made {
                Move::Take(index) => {
                    let action = &(if place.states == 0 { initial } else { steps })[*index].action;
                    let transition = self.unrolling.transition(action, Picks::AsEncoded)?;
                    self.rule_out_failure(path, &transition)?;
                    branches = Some(transition.branches);
                }
                Move::Jump(state) => {
                    branches = Some(
                        self.unrolling.encoder.transition(&Action::setting(state), None, Picks::AsEncoded)?.branches,
                    )
                }
                Move::Equal(values) => fact = self.has_values(place, values)?,
                Move::Exclude(expression, value) => fact = !self.has_value(path, place, *expression, value)?,
                Move::Advance => {}
            }
            if branches.as_ref().is_some_and(|branches| branches.iter().all(|branch| branch.guard == Bool::FALSE)) {
                // There is no state for later moves to be about.
                return Ok(false);
            }
            self.unrolling.mark();
            self.moves += 1;
            self.unrolling.assert(fact);
            branches.map(|branches| self.unrolling.extend(branches)).transpose()?;
        }
        Ok(true)
    }

    fn current(&self, place: Place) -> State {
        self.unrolling.state(place.states - 1).clone()
    }

    fn has_values(&mut self, place: Place, values: &[(usize, Value)]) -> Answer<Bool> {
        let (state, encoder) = (Vec::from_iter(self.current(place).values()), &mut self.unrolling.encoder);
        let mut equal = Vec::new();
        for (variable, value) in values {
            let value = encoder.constant(value);
            equal.push(encoder.equal(state[*variable], value)?);
        }
        Ok(encoder.terms().all(equal))
    }

    fn has_value(&mut self, path: &Path, place: Place, expression: usize, value: &Value) -> Answer<Bool> {
        let (expr, state) = (self.task.model.expressions[expression].expr.clone(), self.current(place));
        let (own, undefined) = self.unrolling.encoder.value(&expr, &state, None)?;
        if let Some(trace) = self.execution(path, undefined)? {
            let trace = up_to(trace, place.states);
            evaluate(&self.task, &expr, &trace, false)?;
            return Err(unconfirmed("an expression is undefined"));
        }
        let value = self.unrolling.encoder.constant(value);
        Ok(self.unrolling.encoder.equal(own, value)?)
    }

    fn rule_out_failure(&mut self, path: &Path, transition: &bmc_encodings::Transition) -> Answer<()> {
        let fails = transition.undefined(self.unrolling.terms());
        let Some(model) = self.unrolling.find(&[fails])? else { return Ok(()) };
        let trace = self.replay(path, &model)?;
        let hints = self.unrolling.encoder.decode_failure(&transition.branches, &model).unwrap_or_default();
        let from = trace.states.last().map(|step| &step.state[..]);
        Err(match Evaluator::new(&self.task.program, self.task.budget.clone()).find_failure(from, &hints)? {
            Some((message, span)) => undefined(&self.task, message, span, trace),
            None => unconfirmed("the transition is undefined"),
        })
    }

    pub fn is_possible(&mut self) -> Answer<bool> {
        Ok(self.unrolling.find(&[])?.is_some())
    }

    /// An execution along the path that meets a goal, with the state after a transition that is only assumed.
    pub fn execution(&mut self, path: &Path, goal: Bool) -> Answer<Option<Trace>> {
        self.unrolling.find(&[goal])?.map(|model| self.replay(path, &model)).transpose()
    }

    /// An execution whose first `states` states end in a state, or a step, in which a formula is false.
    pub fn refute(&mut self, path: &Path, formula: &Expr, states: usize, reads_step: bool) -> Answer<Option<Trace>> {
        let last = self.unrolling.state(states - 1).clone();
        let before = reads_step.then(|| self.unrolling.state(states - 2).clone());
        let (state, next) = before.as_ref().map_or((&last, None), |before| (before, Some(&last)));
        let condition = self.unrolling.encoder.condition(formula, state, next)?;
        for goal in [condition.fails, condition.undefined] {
            if let Some(trace) = self.execution(path, goal)?.map(|trace| up_to(trace, states)) {
                let is_false = evaluate(&self.task, formula, &trace, reads_step)? == Value::Bool(false);
                return if is_false { Ok(Some(trace)) } else { Err(unconfirmed("the invariant fails")) };
            }
        }
        Ok(None)
    }

    fn replay(&mut self, path: &Path, model: &Assignment) -> Answer<Trace> {
        let (witness, jumps) = (self.unrolling.witness(model)?, path.jumps());
        let mut evaluator = Evaluator::new(&self.task.program, self.task.budget.clone());
        let mut steps: Vec<Step> = Vec::new();
        for (at, (state, hints)) in witness.states.into_iter().zip(witness.picks).enumerate() {
            let step = match jumps.binary_search(&at) {
                Ok(_) => Some(Step { action: "compact".into(), picks: Vec::new(), state }),
                Err(_) => evaluator.find_step(steps.last().map(|step| &step.state[..]), &state, &hints)?,
            };
            steps.push(step.ok_or_else(|| unconfirmed(&format!("a transition leads to state {at}")))?);
        }
        Ok(evaluator.trace(steps))
    }
}

pub(super) fn up_to(mut trace: Trace, states: usize) -> Trace {
    trace.states.truncate(states);
    trace
}

/// The value of an expression in the last state of a trace, or on its last step.
pub(super) fn evaluate(task: &Task, expr: &Expr, trace: &Trace, reads_step: bool) -> Answer<Value> {
    let state = |back: usize| &trace.states[trace.steps() - back].state[..];
    let (state, next) = if reads_step { (state(1), Some(state(0))) } else { (state(0), None) };
    let value = Evaluator::new(&task.program, task.budget.clone()).value(expr, state, next);
    value.and_then(|value| bmc_eval::normalize(&value, &task.budget)).map_err(|fault| match fault {
        Fault::Undefined { message, span } => undefined(task, message, span, trace.clone()),
        Fault::Stop(stop) => stop.into(),
    })
}

fn undefined(task: &Task, message: String, span: Span, trace: Trace) -> ExploreError {
    let position = task.model.sources.position(span);
    ExploreError::Undefined(Box::new(Outcome::Undefined { message, span, position, trace }))
}

fn unconfirmed(claim: &str) -> ExploreError {
    ExploreError::Internal(format!("the evaluator does not confirm that {claim}"))
}
