//! A model with its compiled code.

use crate::code::{Act, Code, Definition};
use crate::compile::Compiler;
use crate::fault::{Error, Fault};
use bmc_ir::{Action, Analysis, DefId, HashSet, Model, Set, Table, Value, with_stack};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A model that is ready to run. Its parts are compiled on first use, and its constants computed once.
pub struct Program {
    model: Arc<Model>,
    analysis: Analysis,
    init: OnceLock<Action>,
    step: OnceLock<Action>,
    init_code: OnceLock<Vec<Act>>,
    step_code: OnceLock<Vec<Act>>,
    definitions: Vec<OnceLock<Definition>>,
    invariants: OnceLock<Vec<Condition>>,
    constraints: OnceLock<Vec<Condition>>,
    literals: Mutex<HashSet<Value>>,
    pub(crate) logs: AtomicBool,
}

/// A compiled invariant or constraint.
pub(crate) struct Condition {
    pub code: Code,
    /// Whether it is about a step and not a state.
    pub reads_next: bool,
}

impl Program {
    /// Analyses a model.
    pub fn new(model: Arc<Model>) -> Program {
        Program {
            analysis: Analysis::new(&model),
            init: OnceLock::new(),
            step: OnceLock::new(),
            init_code: OnceLock::new(),
            step_code: OnceLock::new(),
            definitions: model.definitions.iter().map(|_| OnceLock::new()).collect(),
            invariants: OnceLock::new(),
            constraints: OnceLock::new(),
            literals: Mutex::default(),
            logs: false.into(),
            model,
        }
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// What its expressions depend on.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// Whether some invariant or constraint is about steps.
    pub fn judges_steps(&self) -> bool {
        self.model.invariants.iter().chain(&self.model.constraints).any(|own| self.analysis.reads(&own.expr).next)
    }

    /// Whether the parts that have run so far hold a `Debug` operator.
    pub fn logs(&self) -> bool {
        self.logs.load(Ordering::Relaxed)
    }

    /// The initial condition as an action.
    pub fn init(&self) -> &Action {
        self.init.get_or_init(|| Action::initial(&self.model, &self.analysis, &self.model.init))
    }

    /// The step as an action.
    pub fn step(&self) -> &Action {
        self.step.get_or_init(|| Action::step(&self.model, &self.analysis, &self.model.step))
    }

    pub(crate) fn action_code(&self, initial: bool) -> &[Act] {
        match initial {
            true => self.init_code.get_or_init(|| Compiler::new(self).action(self.init(), true)),
            false => self.step_code.get_or_init(|| Compiler::new(self).action(self.step(), false)),
        }
    }

    #[inline]
    pub(crate) fn definition(&self, id: DefId) -> &Definition {
        self.definitions[id.0 as usize].get_or_init(|| Compiler::new(self).definition(id))
    }

    pub(crate) fn invariants(&self) -> &[Condition] {
        self.invariants.get_or_init(|| self.conditions(&self.model.invariants))
    }

    pub(crate) fn constraints(&self) -> &[Condition] {
        self.constraints.get_or_init(|| self.conditions(&self.model.constraints))
    }

    fn conditions(&self, properties: &[bmc_ir::Property]) -> Vec<Condition> {
        let condition =
            |expr| Condition { code: Compiler::new(self).expr(expr), reads_next: self.analysis.reads(expr).next };
        properties.iter().map(|property| condition(&property.expr)).collect()
    }

    /// This program's one copy of a literal. Equal strings and key sets then compare by address, and programs on
    /// different threads share no reference counts.
    pub(crate) fn intern(&self, literal: &Value) -> Value {
        let known = || self.literals.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(copy) = known().get(literal) {
            return copy.clone();
        }
        let all = |values: &[Value]| with_stack(|| values.iter().map(|value| self.intern(value)).collect());
        let copy = match literal {
            Value::Str(text) => Value::Str(text.unshared()),
            Value::Model(name) => Value::Model(name.unshared()),
            Value::Set(members) => Value::Set(Set::from_sorted(all(members))),
            Value::Table(table) => {
                Value::Table(Table::new(table.kind(), self.intern_keys(&table.keys()), all(table.values())))
            }
            _ => return literal.clone(),
        };
        known().get_or_insert(copy).clone()
    }

    pub(crate) fn intern_keys(&self, keys: &Set) -> Set {
        match self.intern(&Value::Set(keys.clone())) {
            Value::Set(copy) => copy,
            _ => keys.clone(),
        }
    }

    pub(crate) fn fault(&self, error: &Error) -> Fault {
        error.fault(self.model.dialect, &self.model.sources)
    }
}
