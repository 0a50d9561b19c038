//! What evaluating an expression does to the state.

use crate::syntax::{Builtin, DeclId};
use bmc_ir::Span;

#[derive(Clone, Default)]
pub struct Effect {
    /// A place where it reads a variable.
    pub reads: Option<Span>,
    /// A place that makes it temporal.
    pub temporal: Option<Temporal>,
    /// Ascending by variable.
    pub updates: Vec<Update>,
    /// How it depends on the parameters in scope, which are numbered from the outermost.
    pub outer: Flow,
    /// If this is an operator, how its result depends on its own parameters. The fields above describe its body.
    pub params: Option<Flow>,
}

#[derive(Clone, Copy)]
pub struct Temporal {
    pub span: Span,
    /// If the cause is an action used as a value, the operator that it was given to.
    pub action_in: Option<Builtin>,
}

#[derive(Clone)]
pub struct Update {
    /// The declaration, and the instances that it was reached through.
    pub variable: (DeclId, Vec<usize>),
    pub span: Span,
}

/// Sets of parameters, as bits. Those past the 64th count as pure.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// Their reads, and being temporal, pass to the result.
    pub used: u64,
    /// Their updates stay updates.
    pub performed: u64,
    /// Their updates make the result temporal.
    pub inspected: u64,
}

pub fn bit(param: usize) -> u64 {
    if param < 64 { 1 << param } else { 0 }
}

impl Flow {
    fn map(self, change: impl Fn(u64) -> u64) -> Flow {
        Flow { used: change(self.used), performed: change(self.performed), inspected: change(self.inspected) }
    }
}

impl Effect {
    pub fn of_param(param: usize) -> Effect {
        Effect { outer: Flow { used: bit(param), performed: bit(param), inspected: 0 }, ..Effect::default() }
    }

    /// The effect of a lambda with this body, whose parameters are numbered from `first`.
    pub fn abstracted(self, first: usize) -> Effect {
        let params = self.outer.map(|bits| bits.checked_shr(first as u32).unwrap_or(0));
        Effect { outer: self.outer.map(|bits| bits & bit(first).wrapping_sub(1)), params: Some(params), ..self }
    }

    /// Adds all that `part` does but its updates.
    pub fn read(&mut self, part: &Effect) {
        self.reads = self.reads.or(part.reads);
        self.temporal = self.temporal.or(part.temporal);
        self.outer.used |= part.outer.used;
        self.outer.inspected |= part.outer.inspected;
    }

    /// Adds `part` as a value. An action's truth depends on two states, so it makes this temporal.
    pub fn inspect(&mut self, part: &Effect, span: Span, action_in: Option<Builtin>) {
        if !part.updates.is_empty() {
            self.temporal.get_or_insert(Temporal { span, action_in });
        }
        self.outer.inspected |= part.outer.performed;
        self.read(part);
    }

    /// Adds `part` as an action. The updates are out of order until [`Effect::repeated_update`] is called.
    pub fn perform(&mut self, part: Effect) {
        self.read(&part);
        self.outer.performed |= part.outer.performed;
        self.updates.extend(part.updates);
    }

    /// Sorts the updates, and finds two of one variable.
    pub fn repeated_update(&mut self) -> Option<&[Update]> {
        self.updates.sort_by(|a, b| a.variable.cmp(&b.variable));
        self.updates.windows(2).find(|pair| pair[0].variable == pair[1].variable)
    }

    pub fn updates(&self, update: &Update) -> bool {
        self.updates.binary_search_by(|own| own.variable.cmp(&update.variable)).is_ok()
    }
}
