//! Splits `Init /\ [][Next]_v /\ Fairness` into its parts.

use super::{Lowerer, let_in};
use crate::resolve::Level;
use bmc_ir::{Expr, ExprKind, Op};

#[derive(Default)]
pub struct Parts {
    pub init: Vec<Expr>,
    pub steps: Vec<Expr>,
    pub fairness: Vec<Expr>,
}

impl Parts {
    fn wrapped(mut self, wrap: impl Fn(Expr) -> Expr) -> Parts {
        for part in self.init.iter_mut().chain(&mut self.steps).chain(&mut self.fairness) {
            *part = wrap(part.clone());
        }
        self
    }
}

impl Lowerer<'_> {
    pub(super) fn split(&self, formula: &Expr) -> Parts {
        let mut parts = Parts::default();
        if !self.is_temporal(formula) {
            parts.init.push(formula.clone());
            return parts;
        }
        bmc_ir::with_stack(|| match formula.kind() {
            ExprKind::Op(Op::And, conjuncts) => {
                for more in conjuncts.iter().map(|conjunct| self.split(conjunct)) {
                    parts.init.extend(more.init);
                    parts.steps.extend(more.steps);
                    parts.fairness.extend(more.fairness);
                }
            }
            ExprKind::Let(local, value, body) => {
                parts = self.split(body).wrapped(|part| let_in(*local, value.clone(), part))
            }
            ExprKind::Call(id, args) if !self.recursive.contains(id) => {
                let definition = &self.model.definitions[id.0 as usize];
                let bindings = definition.params.iter().zip(args);
                let bind = |part| bindings.clone().fold(part, |part, (param, arg)| let_in(*param, arg.clone(), part));
                parts = self.split(&definition.body).wrapped(bind);
            }
            ExprKind::Op(Op::Always, always) if let Some(step) = self.boxed_action(&always[0]) => {
                parts.steps.push(step)
            }
            _ => parts.fairness.push(formula.clone()),
        });
        parts
    }

    fn boxed_action(&self, formula: &Expr) -> Option<Expr> {
        match formula.kind() {
            ExprKind::Call(id, args) if args.is_empty() && !self.recursive.contains(id) => {
                self.boxed_action(&self.model.definitions[id.0 as usize].body)
            }
            _ => self.boxes.get(&formula.id()).map(|(_, action)| action.clone()),
        }
    }

    fn is_temporal(&self, formula: &Expr) -> bool {
        match formula.kind() {
            ExprKind::Op(Op::Always | Op::Eventually | Op::WeakFair | Op::StrongFair, _) => true,
            ExprKind::Call(id, _) => self.levels[id.0 as usize] == Level::Temporal,
            _ => {
                let mut found = false;
                formula.for_each_child(|child| found = found || bmc_ir::with_stack(|| self.is_temporal(child)));
                found
            }
        }
    }
}
