//! Exploring a spec one symbolic step at a time.

mod error;
mod formula;
mod parts;
mod path;

pub use error::ExploreError;
pub use parts::{Invariant, Transition};
pub use path::Snapshot;

use crate::engine::Task;
use crate::engine::symbolic::more_capacity;
use bmc_encodings::Encoder;
use bmc_ir::{Budget, ItfReader, Property, Text, Trace, Type, Value};
use bmc_smt::Bool;
use error::misuse;
use formula::{Answer, Formula, evaluate, up_to};
use path::{Move, Path};
use serde_json::Value as Json;
use std::sync::{Arc, Mutex, PoisonError};

/// A *path* through a spec, which the caller extends one transition at a time, and which stands for every execution
/// that takes those transitions. [`Checker::explore`](crate::Checker::explore) makes one.
///
/// Assuming something is free; the solver runs when a question is asked. Every trace is replayed in the reference
/// evaluator. An explorer holds a solver, so it stays on the thread that made it.
pub struct Explorer {
    task: Task,
    initial: Vec<Transition>,
    steps: Vec<Transition>,
    invariants: Vec<Invariant>,
    path: Path,
    formula: Option<Formula>,
    capacity: usize,
    /// The execution that queries speak of, until the path changes.
    example: Option<Trace>,
    /// The task's budget, where a formula that outlives it can see the next one.
    budget: Arc<Mutex<Budget>>,
}

impl Explorer {
    pub(crate) fn new(task: Task) -> Explorer {
        let Task { model, program, .. } = &task;
        let invariant = |Property { name, expr }: &Property| Invariant {
            name: name.clone(),
            labels: parts::labels(model, Vec::new(), vec![expr]),
            reads_step: program.analysis().reads(expr).next,
        };
        Explorer {
            initial: parts::transitions(model, program.init(), "init"),
            steps: parts::transitions(model, program.step(), "step"),
            invariants: model.invariants.iter().map(invariant).collect(),
            path: Path::default(),
            formula: None,
            capacity: Encoder::CAPACITY,
            example: None,
            budget: Arc::new(Mutex::new(task.budget.clone())),
            task,
        }
    }

    /// The transitions that make the first state.
    pub fn initial_transitions(&self) -> &[Transition] {
        &self.initial
    }

    /// The transitions that make every later state.
    pub fn step_transitions(&self) -> &[Transition] {
        &self.steps
    }

    /// The invariants.
    pub fn invariants(&self) -> &[Invariant] {
        &self.invariants
    }

    /// How many states the path has, up to the current one.
    pub fn states(&self) -> usize {
        self.path.place().states
    }

    /// Limits all later calls. After one that was stopped, the explorer goes on under a new budget.
    pub fn set_budget(&mut self, budget: Budget) {
        *self.budget.lock().unwrap_or_else(PoisonError::into_inner) = budget.clone();
        self.task.budget = budget;
    }

    /// Takes a transition and moves to the state after it, if some execution along the path can. If none can, or
    /// there is no answer, the path stays as it was.
    pub fn step(&mut self, transition: usize) -> Result<bool, ExploreError> {
        let before = self.snapshot();
        self.assume_transition(transition)?;
        let is_enabled = self.is_possible();
        if let Ok(true) = is_enabled {
            self.next_step()?
        } else {
            self.rollback(before)?
        }
        is_enabled
    }

    /// Assumes that a transition is taken: an initial one if there is no state yet, and otherwise one of the step.
    pub fn assume_transition(&mut self, transition: usize) -> Result<(), ExploreError> {
        let count = if self.states() == 0 { self.initial.len() } else { self.steps.len() };
        if self.path.place().is_midway {
            return misuse("a transition is already assumed; move to the next step first");
        } else if transition >= count {
            return misuse(format!("there is no transition {transition}: there are {count}, counted from 0"));
        }
        self.push(Move::Take(transition));
        Ok(())
    }

    /// Makes the state after the assumed transition the current one.
    pub fn next_step(&mut self) -> Result<(), ExploreError> {
        if !self.path.place().is_midway {
            return misuse("no transition is assumed");
        }
        self.path.push(Move::Advance);
        Ok(())
    }

    /// Assumes that some variables have these values in the current state.
    pub fn assume_state(&mut self, values: &[(impl AsRef<str>, Value)]) -> Result<(), ExploreError> {
        self.require_a_state()?;
        let values = values.iter().map(|(name, value)| Ok((self.variable(name.as_ref())?, value.clone())));
        self.push(Move::Equal(values.collect::<Answer<_>>()?));
        Ok(())
    }

    /// Reads an ITF state, which may leave variables out, for [`Explorer::assume_state`].
    pub fn read_state(&self, state: &Json) -> Result<Vec<(String, Value)>, ExploreError> {
        let Some(fields) = state.as_object() else {
            return misuse("a state is an object with a field for each variable");
        };
        let reader = ItfReader::new(&self.task.model);
        let read = |(name, json): (&String, &Json)| {
            let value = reader.value(json, &self.task.model.variables[self.variable(name)?].hint);
            value.map(|value| (name.clone(), value)).or_else(|error| misuse(format!("`{name}`: {error}")))
        };
        fields.iter().filter(|(name, _)| *name != "#meta").map(read).collect()
    }

    /// Whether some execution meets all that is assumed.
    pub fn is_possible(&mut self) -> Result<bool, ExploreError> {
        Ok(self.example.is_some() || self.ask(|formula, _| formula.is_possible())?)
    }

    /// An execution that violates the invariant with this index, if there is one. An invariant of states is checked in
    /// the current state, and one of steps on the last transition assumed, unless that is an initial one.
    pub fn check_invariant(&mut self, invariant: usize) -> Result<Option<Trace>, ExploreError> {
        let Some(&Invariant { reads_step, .. }) = self.invariants.get(invariant) else {
            return misuse(format!("there is no invariant {invariant}"));
        };
        let place = self.path.place();
        let states = place.states + usize::from(reads_step && place.is_midway);
        if reads_step && states > 0 && self.path.jumps().contains(&(states - 1)) {
            return misuse("the last transition was compacted away; assume another first");
        } else if reads_step && states <= 1 {
            return Ok(None);
        }
        self.require_a_state()?;
        let expr = self.task.model.invariants[invariant].expr.clone();
        self.ask(|formula, path| formula.refute(path, &expr, states, reads_step))
    }

    /// An execution up to the current state, if there is one. It stays the same until something more is assumed.
    pub fn trace(&mut self) -> Result<Option<Trace>, ExploreError> {
        if self.example.is_none() {
            self.example = self.ask(|formula, path| formula.execution(path, Bool::TRUE))?;
        }
        Ok(self.example.clone().map(|trace| up_to(trace, self.states())))
    }

    /// The value of one of the expressions that the explorer was made with, at the end of [`Explorer::trace`].
    pub fn value(&mut self, expression: &str) -> Result<Option<Value>, ExploreError> {
        let expr = self.task.model.expressions[self.expression(expression)?].expr.clone();
        self.require_a_state()?;
        self.trace()?.map(|trace| evaluate(&self.task, &expr, &trace, false)).transpose()
    }

    /// The value of one of those expressions in each state of a trace that this explorer gave.
    pub fn values_along(&self, expression: &str, trace: &Trace) -> Result<Vec<Value>, ExploreError> {
        let expr = &self.task.model.expressions[self.expression(expression)?].expr;
        (1..=trace.states.len())
            .map(|states| evaluate(&self.task, expr, &up_to(trace.clone(), states), false))
            .collect()
    }

    /// The hint with which [`Value::to_itf`] should write the value of an expression.
    pub fn hint(&self, expression: &str) -> Result<Type, ExploreError> {
        Ok(parts::hint(&self.task.model, &self.task.model.expressions[self.expression(expression)?].expr))
    }

    /// Gives [`Explorer::value`], and from then on assumes that the expression has another value in the current state.
    pub fn next_model(&mut self, expression: &str) -> Result<Option<Value>, ExploreError> {
        let value = self.value(expression)?;
        if let Some(value) = &value {
            self.push(Move::Exclude(self.expression(expression)?, value.clone()));
        }
        Ok(value)
    }

    /// The path as it is now.
    pub fn snapshot(&self) -> Snapshot {
        self.path.snapshot()
    }

    /// Takes back all that came after a snapshot, later snapshots included.
    pub fn rollback(&mut self, snapshot: Snapshot) -> Result<(), ExploreError> {
        let moves = self.moves_at(snapshot)?;
        self.path.entries.truncate(moves);
        self.formula.take_if(|formula| !formula.keep(moves));
        self.example = None;
        Ok(())
    }

    /// Rolls back to a snapshot, and from there jumps to the last state of [`Explorer::trace`]. A long path becomes a
    /// short one, which stands for that one state.
    pub fn compact(&mut self, snapshot: Snapshot) -> Result<(), ExploreError> {
        if self.path.place_after(self.moves_at(snapshot)?).is_midway {
            return misuse("the snapshot is between a transition and its next step");
        }
        self.require_a_state()?;
        let Some(last) = self.trace()?.and_then(|mut trace| trace.states.pop()) else {
            return misuse("no execution follows the path");
        };
        self.rollback(snapshot)?;
        self.push(Move::Jump(last.state));
        Ok(())
    }

    fn push(&mut self, made: Move) {
        self.path.push(made);
        self.example = None;
    }

    fn moves_at(&self, snapshot: Snapshot) -> Answer<usize> {
        self.path.moves_at(snapshot).map_or_else(|| misuse(format!("there is no snapshot {}", snapshot.0)), Ok)
    }

    fn require_a_state(&self) -> Answer<()> {
        if self.states() == 0 { misuse("there is no state yet; take an initial transition first") } else { Ok(()) }
    }

    fn variable(&self, name: &str) -> Answer<usize> {
        position("variable", name, self.task.model.variables.iter().map(|variable| &variable.name))
    }

    fn expression(&self, text: &str) -> Answer<usize> {
        let expressions = &self.task.model.expressions;
        let index = position("exported expression", text, expressions.iter().map(|expression| &expression.name))?;
        if self.task.program.analysis().reads(&expressions[index].expr).next {
            return misuse(format!("`{text}` reads the next state"));
        }
        Ok(index)
    }

    /// Brings the formula up to date and asks it. A path that plainly has no execution gets the default answer.
    fn ask<T: Default>(&mut self, question: impl Fn(&mut Formula, &Path) -> Answer<T>) -> Answer<T> {
        loop {
            self.task.budget.check()?;
            let mut formula = self.formula.take().unwrap_or_else(|| self.new_formula());
            let is_open = formula.catch_up(&self.path, &self.initial, &self.steps);
            match is_open
                .and_then(|is_open| if is_open { question(&mut formula, &self.path) } else { Ok(T::default()) })
            {
                Err(ExploreError::Internal(_)) if formula.is_truncated() => {
                    self.capacity = more_capacity(self.capacity)?
                }
                Err(ExploreError::Stopped(stop)) => return Err(self.task.budget.check().err().unwrap_or(stop).into()),
                answer => {
                    // Once its budget has ended, a formula may have been left half-way.
                    self.formula = self.task.budget.check().is_ok().then_some(formula);
                    return answer;
                }
            }
        }
    }

    fn new_formula(&self) -> Formula {
        let (own, current) = (Budget::default(), self.budget.clone());
        let budget = own.clone().pausing(Arc::new(move || {
            if current.lock().unwrap_or_else(PoisonError::into_inner).check().is_err() {
                own.cancel();
            }
        }));
        Formula::new(Task { budget, ..self.task.clone() }, self.capacity)
    }
}

fn position<'n>(what: &str, name: &str, names: impl Iterator<Item = &'n Text> + Clone) -> Answer<usize> {
    let known = || names.clone().map(|known| &**known).collect::<Vec<_>>().join(", ");
    let found = names.clone().position(|known| &**known == name);
    found.map_or_else(|| misuse(format!("`{name}` is no {what}; there are: {}", known())), Ok)
}
