//! The values of locals: a list that lives on the call stack, so that binding a name allocates and copies nothing.

use super::Machine;
use super::calls::Memo;
use crate::code::{Argument, Code, Lambda, Node, Timing};
use crate::fault::{Error, Result, deferred};
use crate::ops::Operand;
use bmc_ir::Value;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

pub(crate) struct Env<'a> {
    slot: Slot<'a>,
    outer: Option<&'a Env<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Value(&'a Value),
    /// A picked member, and whether it has been read.
    Watched(&'a (&'a Value, Cell<bool>)),
    Undefined(&'a Error),
    Lazy(&'a Thunk<'a, OnceCell<Result<Value>>>),
    /// The value is kept with the version of the next state that it was computed in.
    Volatile(&'a Thunk<'a, RefCell<Option<Versioned>>>),
    Operator(&'a LiveOperator<'a>),
    Movable(&'a Cell<Option<Value>>),
    /// The end of a list: the remaining locals, each with its distance from here.
    Captured(&'a [(usize, Result<Value>)]),
}

type Versioned = (u64, Result<Value>);

pub(super) struct Thunk<'a, Store> {
    code: &'a Code,
    env: &'a Env<'a>,
    store: Store,
}

/// An operator whose surroundings are still on the stack.
pub(super) struct LiveOperator<'a> {
    pub lambda: &'a Arc<Lambda>,
    pub env: &'a Env<'a>,
    pub memo: Memo,
}

impl<'a> Slot<'a> {
    /// The value, if it is there already.
    #[inline(always)]
    pub fn known(self) -> Option<&'a Value> {
        match self {
            Slot::Value(value) => Some(value),
            Slot::Watched((value, was_read)) => {
                was_read.set(true);
                Some(value)
            }
            Slot::Lazy(thunk) => thunk.store.get()?.as_ref().ok(),
            _ => None,
        }
    }

    fn of(result: &'a Result<Value>) -> Slot<'a> {
        result.as_ref().map_or_else(Slot::Undefined, Slot::Value)
    }
}

impl<'a> Env<'a> {
    pub const EMPTY: &'static Env<'static> = &Env { slot: Slot::Captured(&[]), outer: None };

    pub fn captured(locals: &'a [(usize, Result<Value>)]) -> Env<'a> {
        Env { slot: Slot::Captured(locals), outer: None }
    }

    #[inline]
    pub(super) fn push(&'a self, slot: Slot<'a>) -> Env<'a> {
        Env { slot, outer: Some(self) }
    }

    #[inline]
    pub(super) fn with(&'a self, value: &'a Value) -> Env<'a> {
        self.push(Slot::Value(value))
    }

    #[inline]
    pub(super) fn slot(&self, mut distance: usize) -> Slot<'a> {
        let mut env = self;
        while let Some(outer) = env.outer {
            if distance == 0 {
                return env.slot;
            }
            (env, distance) = (outer, distance - 1);
        }
        env.captured_slot(distance)
    }

    #[cold]
    fn captured_slot(&self, distance: usize) -> Slot<'a> {
        let Slot::Captured(locals) = self.slot else { return self.slot };
        locals.iter().find(|(at, _)| *at == distance).map_or(self.slot, |(_, value)| Slot::of(value))
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn read<'a>(&'a self, slot: Slot<'a>) -> Result<Operand<'a>> {
        let compute = |code, env| deferred(self.nested(|| self.owned(code, env)));
        match slot {
            _ if let Some(value) = slot.known() => Ok(Cow::Borrowed(value)),
            Slot::Undefined(error) => Err(error.clone()),
            Slot::Lazy(thunk) => remembered(&thunk.store, || compute(thunk.code, thunk.env)),
            Slot::Volatile(thunk) => {
                let version = self.version.get();
                if let Some((_, value)) = thunk.store.borrow().as_ref().filter(|(known, _)| *known == version) {
                    return value.clone().map(Cow::Owned);
                }
                let value = compute(thunk.code, thunk.env)?;
                thunk.store.replace(Some((version, value.clone())));
                value.map(Cow::Owned)
            }
            Slot::Operator(operator) => {
                self.capture(operator.lambda, operator.env).map(|op| Cow::Owned(Value::Operator(op)))
            }
            Slot::Movable(cell) if let Some(value) = cell.take() => Ok(Cow::Owned(value)),
            _ => Err(Error::undefined("a name is used outside its scope", &[])),
        }
    }

    /// Runs `body` with one more local on `onto`, whose value belongs to the scope `from`.
    #[inline]
    pub(super) fn bind<R>(
        &self,
        argument: &Argument,
        eager: bool,
        from: &Env,
        onto: &Env,
        body: impl FnOnce(&Env) -> Result<R>,
    ) -> Result<R> {
        let code = &argument.code;
        let (value, lazy, volatile, operator);
        let slot = match (&code.node, argument.timing) {
            (Node::Local(distance), _) => from.slot(*distance),
            (Node::Lambda(lambda), _) => {
                operator = LiveOperator { lambda, env: from, memo: Memo::default() };
                Slot::Operator(&operator)
            }
            (_, Timing::Volatile) => {
                volatile = Thunk { code, env: from, store: RefCell::new(None) };
                Slot::Volatile(&volatile)
            }
            (_, Timing::Lazy) if !eager => {
                lazy = Thunk { code, env: from, store: OnceCell::new() };
                Slot::Lazy(&lazy)
            }
            _ => {
                value = deferred(self.value(code, from))?;
                value.as_deref().map_or_else(Slot::Undefined, Slot::Value)
            }
        };
        body(&onto.push(slot))
    }
}

/// The value in a cell, which `compute` fills unless it is stopped.
#[inline]
pub(super) fn remembered<'a>(
    cell: &'a OnceCell<Result<Value>>,
    compute: impl FnOnce() -> Result<Result<Value>>,
) -> Result<Operand<'a>> {
    let known = match cell.get() {
        Some(known) => known,
        None => {
            let value = compute()?;
            cell.get_or_init(|| value)
        }
    };
    known.as_ref().map(Cow::Borrowed).map_err(Error::clone)
}
