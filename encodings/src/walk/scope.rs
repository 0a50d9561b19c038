//! The values of local names.

use super::calls::Cached;
use super::{Walked, Walker};
use crate::value::Eval;
use bmc_ir::{Expr, ExprKind, LocalId};
use std::cell::Cell;
use std::rc::Rc;

/// A chain of bindings, innermost first.
#[derive(Clone, Default)]
pub(crate) struct Scope(Option<Rc<Binding>>);

struct Binding {
    local: LocalId,
    slot: Slot,
    outer: Scope,
}

enum Slot {
    Ready(Eval),
    /// Computed when first read, under only the conditions that were in force where it was bound.
    Deferred {
        value: Expr,
        conditions: usize,
        result: Cell<Option<Cached>>,
    },
}

impl Scope {
    pub fn bind(&self, local: LocalId, value: Eval) -> Scope {
        Scope(Some(Rc::new(Binding { local, slot: Slot::Ready(value), outer: self.clone() })))
    }

    pub fn defer(&self, local: LocalId, value: &Expr, conditions: usize) -> Scope {
        let slot = Slot::Deferred { value: value.clone(), conditions, result: Cell::new(None) };
        Scope(Some(Rc::new(Binding { local, slot, outer: self.clone() })))
    }
}

impl Drop for Binding {
    /// Unlinks the chain in a loop, since recursion would overflow the stack on a long one.
    fn drop(&mut self) {
        let mut outer = self.outer.0.take();
        while let Some(mut binding) = outer.and_then(Rc::into_inner) {
            outer = binding.outer.0.take();
        }
    }
}

impl Walker {
    pub(super) fn local(&mut self, local: LocalId, mut scope: &Scope) -> Walked {
        let binding = loop {
            match &scope.0 {
                Some(binding) if binding.local == local => break binding,
                Some(binding) => scope = &binding.outer,
                None => return Ok(Eval::UNDEFINED),
            }
        };
        match &binding.slot {
            Slot::Ready(value) => Ok(*value),
            Slot::Deferred { value, conditions, result } => {
                if let Some(value) = result.get().and_then(|cached| self.reuse(cached)) {
                    return Ok(value);
                }
                let scope = if matches!(value.kind(), ExprKind::Lambda(..)) { scope } else { &binding.outer };
                let later = self.conditions.split_off(self.conditions.len().min(*conditions));
                let computed = self.tracked(|walker| walker.eval(value, scope));
                self.conditions.extend(later);
                let computed = computed?;
                result.set(Some(computed));
                self.revisit(computed.visits);
                Ok(computed.value)
            }
        }
    }
}
