//! The names that a run binds, and which of them stand for formulas rather than values.

use super::Runner;
use crate::fault::{Error, Result, deferred};
use bmc_ir::{Expr, ExprKind, LocalId, Op, Value, with_stack};

#[derive(Clone)]
pub(super) enum Bound {
    Value(Result<Value>),
    /// Computed at its first read, and kept across steps.
    Pending(Expr),
    /// An operator, an action or a run.
    Formula(Expr),
}

impl Runner<'_, '_> {
    /// Arguments are computed in the state of the call.
    pub(super) fn call(&mut self, params: &[LocalId], args: &[Expr], body: &Expr) -> Result<bool> {
        let mut bindings = Vec::new();
        for (param, arg) in params.iter().zip(args) {
            bindings.push(match self.bound(arg) {
                Bound::Pending(arg) => (*param, Bound::Value(deferred(self.evaluate(&arg))?)),
                other => (*param, other),
            });
        }
        self.under(bindings, body)
    }

    pub(super) fn under(&mut self, bindings: Vec<(LocalId, Bound)>, body: &Expr) -> Result<bool> {
        let depth = self.scope.len();
        self.scope.extend(bindings);
        let result = self.run(body);
        self.scope.truncate(depth);
        result
    }

    pub(super) fn formula(&self, local: LocalId) -> Option<Expr> {
        match self.scope.iter().rfind(|(own, _)| *own == local)? {
            (_, Bound::Formula(formula)) => Some(formula.clone()),
            _ => None,
        }
    }

    /// Whether an expression, or a formula that it names, passes a test.
    fn mentions(&mut self, expr: &Expr, test: &impl Fn(&mut Self, &Expr) -> bool) -> bool {
        let locals = self.machine.program.analysis().free_locals(expr);
        let formulas: Vec<Expr> = locals.into_iter().filter_map(|local| self.formula(local)).collect();
        test(self, expr) || formulas.iter().any(|formula| formula.id() != expr.id() && self.mentions(formula, test))
    }

    pub(super) fn bound(&mut self, value: &Expr) -> Bound {
        let names_formula = matches!(value.kind(), ExprKind::Local(local) if self.formula(*local).is_some());
        let is_formula = names_formula
            || matches!(value.kind(), ExprKind::Lambda(..))
            || self.mentions(value, &|runner, expr| runner.machine.program.analysis().reads(expr).next)
            || self.has_steps(value);
        if is_formula { Bound::Formula(value.clone()) } else { Bound::Pending(value.clone()) }
    }

    pub(super) fn has_steps(&mut self, expr: &Expr) -> bool {
        self.mentions(expr, &Self::has_run_operator)
    }

    fn has_run_operator(&mut self, expr: &Expr) -> bool {
        if let Some(known) = self.cache.has_steps.get(&expr.id()) {
            return *known;
        }
        self.cache.has_steps.insert(expr.id(), false);
        let program = self.machine.program;
        let mut found = match expr.kind() {
            // An assertion fails a test at once, for the picks at hand, where an action would look for other paths.
            ExprKind::Op(Op::Then | Op::Expect | Op::Reps | Op::Fails | Op::Fail(_), _) => true,
            ExprKind::Call(callee, _) => {
                with_stack(|| self.has_run_operator(&program.model().definitions[callee.0 as usize].body))
            }
            _ => false,
        };
        expr.for_each_child(|child| found = found || with_stack(|| self.has_run_operator(child)));
        self.cache.has_steps.insert(expr.id(), found);
        found
    }

    pub(super) fn local(&mut self, local: LocalId) -> Result<Value> {
        let depth = self.scope.iter().rposition(|(own, _)| *own == local);
        let depth = depth.ok_or_else(|| Error::undefined("a name is used outside its scope", &[]))?;
        match self.scope[depth].1.clone() {
            Bound::Value(value) => value,
            Bound::Pending(expr) | Bound::Formula(expr) => {
                let value = with_stack(|| self.evaluate(&expr));
                self.scope[depth].1 = Bound::Value(value.clone());
                value
            }
        }
    }
}
