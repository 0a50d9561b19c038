//! The interpreter: the current state, the state being built, and what is known about them.

mod binders;
mod calls;
mod env;
mod expressions;
mod paths;

pub(crate) use env::Env;
pub(crate) use paths::{Guide, Path, RETRIED_MEMBERS};

use crate::code::variable_bit;
use crate::fault::{Error, Result};
use crate::limits::{MAX_DEPTH, Meter};
use crate::ops::{Host, Operand};
use crate::program::Program;
use bmc_ir::{Budget, DefId, Operator, Value, with_stack};
use calls::Memo;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

/// The stack is checked once in this many levels of calls.
const CALLS_PER_CHECK: usize = 4;

pub(crate) struct Machine<'p> {
    pub program: &'p Program,
    meter: Meter,
    state: Vec<Option<Value>>,
    /// Whether there is no current state, so that every variable is read from `next`.
    initial: bool,
    next: RefCell<Vec<Target>>,
    /// Changes whenever `next` does.
    version: Cell<u64>,
    /// The values of definitions in the current state.
    known: Vec<OnceCell<Result<Value>>>,
    /// The definitions that `known` holds, with the variables they read.
    known_list: RefCell<Vec<(DefId, u64)>>,
    memo: Memo,
    depth: Cell<usize>,
    /// The labels and values of `Debug`, if anyone wants them.
    pub log: RefCell<Option<Vec<(Value, Value)>>>,
    /// The last comparison, if anyone wants it.
    pub comparison: Option<RefCell<Option<Comparison>>>,
}

/// The place and the operands of a comparison.
type Comparison = (bmc_ir::Span, [Value; 2]);

/// A variable in the state being built.
#[derive(Clone)]
enum Target {
    Unset,
    /// The value that it has in the current state.
    Kept,
    Value(Value),
    Undefined(Error),
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, budget: Budget) -> Machine<'p> {
        let model = program.model();
        Machine {
            program,
            meter: Meter::new(budget),
            state: vec![None; model.variables.len()],
            initial: false,
            next: RefCell::new(vec![Target::Unset; model.variables.len()]),
            version: Cell::new(0),
            known: vec![OnceCell::new(); model.definitions.len()],
            known_list: RefCell::default(),
            memo: Memo::default(),
            depth: Cell::new(0),
            log: RefCell::new(None),
            comparison: None,
        }
    }

    /// Sets the current state, or makes ready for an initial condition.
    pub fn load(&mut self, state: Option<&[Value]>) {
        self.load_with(|variable| state?.get(variable));
        self.initial = state.is_none();
    }

    /// Sets a current state in which variables may lack values. What is known of unchanged variables stays known.
    pub fn load_with<'v>(&mut self, value_of: impl Fn(usize) -> Option<&'v Value>) {
        let mut changed = 0;
        for (variable, slot) in self.state.iter_mut().enumerate() {
            let value = value_of(variable);
            if !slot.as_ref().zip(value).is_some_and(|(old, new)| old.is_same(new)) {
                *slot = value.cloned();
                changed |= variable_bit(variable);
            }
        }
        self.initial = false;
        if changed != 0 {
            self.known_list.get_mut().retain(|(definition, variables)| {
                variables & changed == 0 || self.known[definition.0 as usize].take().is_none()
            });
        }
    }

    /// Sets the next state, or leaves it without values.
    pub fn load_next(&mut self, next: Option<&[Value]>) {
        for (variable, target) in self.next.get_mut().iter_mut().enumerate() {
            *target = next.and_then(|next| next.get(variable)).cloned().map_or(Target::Unset, Target::Value);
        }
    }

    /// A machine of its own for another state.
    fn fork(&self, state: &[Option<Value>]) -> Machine<'p> {
        let mut fork = Machine::new(self.program, self.meter.budget().clone());
        fork.load_with(|variable| state[variable].as_ref());
        fork.depth.set(self.depth.get());
        fork
    }

    /// What `Var` reads at this moment.
    fn visible_state(&self) -> Vec<Option<Value>> {
        (0..self.state.len()).map(|variable| self.variable(variable).ok().map(Cow::into_owned)).collect()
    }

    #[inline]
    fn variable(&self, variable: usize) -> Result<Operand<'_>> {
        match &self.state[variable] {
            Some(value) => Ok(Cow::Borrowed(value)),
            None if self.initial => self.next_variable(variable),
            None => Err(self.about(variable, "", "is read before it has a value")),
        }
    }

    /// A variable in the state being built.
    pub fn next_variable(&self, variable: usize) -> Result<Operand<'_>> {
        match &self.next.borrow()[variable] {
            Target::Value(value) => Ok(Cow::Owned(value.clone())),
            Target::Kept => self.variable(variable),
            Target::Undefined(error) => Err(error.clone()),
            Target::Unset => {
                Err(self.about(variable, if self.initial { "" } else { "'" }, "is read before it is given a value"))
            }
        }
    }

    /// Moves the values that the last path assigned, and that differ from the current state's, into `state`.
    pub fn move_changes(&mut self, state: &mut [Value]) {
        for (target, slot) in self.next.get_mut().iter_mut().zip(state) {
            if let Target::Value(value) = std::mem::replace(target, Target::Unset) {
                *slot = value;
            }
        }
    }

    #[cold]
    fn about(&self, variable: usize, prime: &str, complaint: &str) -> Error {
        let model = self.program.model();
        let mut names = model.variables.iter().map(|variable| &variable.name).chain(&model.hypothetical);
        Error::undefined(format!("`{}{prime}` {complaint}", names.nth(variable).map_or("", |name| name)), &[])
    }

    /// Runs one more level of a recursion.
    #[inline]
    fn nested<R>(&self, level: impl FnOnce() -> Result<R>) -> Result<R> {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let result = if depth % CALLS_PER_CHECK == CALLS_PER_CHECK - 1 { self.checked(level) } else { level() };
        self.depth.set(depth);
        result
    }

    #[inline(never)]
    fn checked<R>(&self, level: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.depth.get() > MAX_DEPTH {
            return Err(Error::limit(format!("calls are nested more than {MAX_DEPTH} deep")));
        }
        self.meter.spend(CALLS_PER_CHECK)?;
        with_stack(level)
    }
}

impl Host for Machine<'_> {
    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn satisfies(&self, predicate: &Operator, member: &Value) -> Result<bool> {
        self.test_member(predicate, member)
    }
}
