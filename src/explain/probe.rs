//! The values of expressions from the middle of a formula, in one state or on one step.

use super::{Fact, Reason};
use crate::scope::Scope;
use bmc_eval::{Evaluator, Program, members};
use bmc_ir::{Arm, Budget, Expr, Input, LocalId, Model, Set, Span, State, Text, Value};

/// Source text is cut to this many characters.
const MOST_CHARACTERS: usize = 100;

/// Answers `None` where an expression is undefined, reads a next value that is not known, or meets a limit.
pub struct Probe<'p> {
    pub program: &'p Program,
    pub budget: Budget,
    /// The next state, as far as it is known.
    pub next: Vec<Option<Value>>,
    state: State,
    evaluator: Evaluator<'p>,
}

impl<'p> Probe<'p> {
    pub fn new(program: &'p Program, budget: &Budget, state: &[Value]) -> Probe<'p> {
        let kept = program.model().variables.iter().zip(state).map(|(own, value)| own.frozen.then(|| value.clone()));
        let evaluator = Evaluator::new(program, budget.clone());
        Probe { program, budget: budget.clone(), next: kept.collect(), state: state.to_vec(), evaluator }
    }

    pub fn model(&self) -> &'p Model {
        self.program.model()
    }

    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Option<Value> {
        self.budget.check().ok()?;
        let closed = scope.close(expr, self.program.analysis());
        let is_unknown = |input: &Input| matches!(input, Input::Next(own) if self.next[own.0 as usize].is_none());
        if self.program.analysis().inputs(&closed).iter().any(is_unknown) {
            return None;
        }
        let next: State =
            self.next.iter().zip(&self.state).map(|(new, old)| new.as_ref().unwrap_or(old).clone()).collect();
        self.evaluator.value(&closed, &self.state, Some(&next)).ok()
    }

    pub fn truth(&mut self, formula: &Expr, scope: &Scope) -> Option<bool> {
        match self.value(formula, scope)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub fn members(&mut self, set: &Expr, scope: &Scope) -> Option<Set> {
        members(&self.value(set, scope)?, &self.budget).ok()
    }

    /// The case that a match takes, and its scope.
    pub fn case<'b, Body>(
        &mut self,
        variant: &Expr,
        arms: &'b [Arm<Body>],
        default: Option<&'b Body>,
        scope: &Scope,
    ) -> Option<(&'b Body, Scope)> {
        let Value::Table(variant) = self.value(variant, scope)? else { return None };
        let case = |arm: &'b Arm<Body>| {
            Some((&arm.body, scope.with_value(arm.payload, variant.get(&Value::Str(arm.tag.clone()))?)))
        };
        arms.iter().find_map(case).or_else(|| Some((default?, scope.clone())))
    }

    pub fn name_of(&self, local: LocalId) -> Option<Text> {
        self.model().locals.get(local.0 as usize).cloned()
    }

    /// The source under a span, on one line.
    pub fn text(&self, span: Span) -> Option<String> {
        self.model().sources.quote(span, MOST_CHARACTERS)
    }

    /// A reason with no values yet.
    pub fn reason(&self, span: Span, fact: Fact) -> Reason {
        let text = self.text(span);
        Reason {
            action: None,
            span,
            position: text.as_ref().and_then(|_| self.model().sources.position(span)),
            text,
            fact,
            within: Vec::new(),
            bindings: Vec::new(),
            given: Vec::new(),
            values: Vec::new(),
            misfit: None,
            causes: Vec::new(),
        }
    }
}
