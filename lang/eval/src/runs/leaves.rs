//! Hands the actions and values at the leaves of a run to the machine.

use super::{Bound, Cache, Runner};
use crate::compile::Compiler;
use crate::fault::{Result, deferred};
use crate::machine::{Env, Guide};
use bmc_ir::{Action, Expr, ExprKind, LocalId, Map, Value};
use std::borrow::Cow;
use std::ops::ControlFlow::Break;
use std::rc::Rc;

/// Code and the locals that it reads, by the ids of its expression and of the formulas in scope.
pub(super) type Leaves<T> = Map<Vec<usize>, Leaf<T>>;
type Leaf<T> = Rc<(T, Vec<LocalId>)>;
type Locals = Vec<(usize, Result<Value>)>;

impl Runner<'_, '_> {
    /// The code of a leaf, inside the formulas that it names, and the values of its other locals.
    fn leaf<T>(
        &mut self,
        expr: &Expr,
        cache: fn(&mut Cache) -> &mut Leaves<T>,
        compile: impl FnOnce(Compiler, &Expr) -> T,
    ) -> Result<(Leaf<T>, Locals)> {
        let program = self.machine.program;
        let formulas = self.scope.iter().rev().filter_map(|(local, bound)| match bound {
            Bound::Formula(formula) => Some((*local, formula)),
            _ => None,
        });
        let key = formulas.clone().map(|(_, formula)| formula.id()).chain([expr.id()]).collect();
        let leaf = Rc::clone(cache(self.cache).entry(key).or_insert_with(|| {
            let closed = formulas.fold(expr.clone(), |body, (local, formula)| {
                let is_named = program.analysis().free_locals(&body).contains(&local);
                if is_named { Expr::new(ExprKind::Let(local, formula.clone(), body), expr.span()) } else { body }
            });
            let locals = program.analysis().free_locals(&closed);
            Rc::new((compile(Compiler::new(program).with_locals(&locals), &closed), locals))
        }));
        let values = leaf.1.iter().rev().map(|local| deferred(self.local(*local))).collect::<Result<Vec<_>>>()?;
        self.machine.load_with(|variable| self.progress.state[variable].as_ref());
        Ok((leaf, values.into_iter().enumerate().collect()))
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        let (leaf, locals) = self.leaf(expr, |cache| &mut cache.values, |mut compiler, expr| compiler.expr(expr))?;
        self.machine.owned(&leaf.0, &Env::captured(&locals))
    }

    /// Takes a random path through an action, which need not assign every variable.
    pub(super) fn act(&mut self, expr: &Expr) -> Result<bool> {
        let program = self.machine.program;
        let compile = |mut compiler: Compiler, expr: &Expr| {
            compiler.action(&Action::step(program.model(), program.analysis(), expr), false)
        };
        let (leaf, locals) = self.leaf(expr, |cache| &mut cache.actions, compile)?;
        self.last = expr.span();
        let (mut error, action) = (None, &mut self.progress.action);
        let flow = self.machine.walk(&leaf.0, &Env::captured(&locals), Guide::Random(self.random), &mut |path| {
            error.clone_from(&path.error);
            *action = path.name.map(|name| (name.clone(), path.picks())).or(action.take());
            Break(())
        })?;
        if let Some(error) = error {
            return Err(error);
        }
        for (variable, slot) in self.progress.next.iter_mut().enumerate().filter(|_| flow.is_break()) {
            *slot = self.machine.next_variable(variable).ok().map(Cow::into_owned).or(slot.take());
        }
        Ok(flow.is_break())
    }
}
