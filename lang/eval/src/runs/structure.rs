//! Follows the operators that chain steps, and the choices and calls around them.

use super::{Bound, Progress, Runner};
use crate::fault::{Error, Result};
use crate::machine::RETRIED_MEMBERS;
use crate::ops::{Host, int, lazy, sample::sample, truth};
use bmc_ir::{Arm, Binder, Expr, ExprKind, Op, Value, with_stack};
use rand::seq::SliceRandom;

impl Runner<'_, '_> {
    pub(super) fn run(&mut self, expr: &Expr) -> Result<bool> {
        self.machine.meter().spend(1)?;
        if self.has_steps(expr) { with_stack(|| self.compound(expr)) } else { self.act(expr) }
    }

    pub(super) fn require(&mut self, expr: &Expr, complaint: &'static str) -> Result<()> {
        if self.run(expr)? { Ok(()) } else { Err(Error::undefined(complaint, &[]).at(self.last)) }
    }

    fn compound(&mut self, expr: &Expr) -> Result<bool> {
        match expr.kind() {
            ExprKind::Op(op, args) => self.operator(expr, op, args),
            ExprKind::Named(_, body) => self.run(body),
            ExprKind::Local(local) if let Some(formula) = self.formula(*local) => self.run(&formula),
            ExprKind::Let(local, value, body) => {
                let bound = self.bound(value);
                self.under(vec![(*local, bound)], body)
            }
            ExprKind::Call(callee, args) => {
                let definition = &self.machine.program.model().definitions[callee.0 as usize];
                self.call(&definition.params, args, &definition.body)
            }
            ExprKind::Apply(operator, args) => {
                let mut operator = operator.clone();
                while let ExprKind::Local(local) = operator.kind()
                    && let Some(formula) = self.formula(*local)
                {
                    operator = formula;
                }
                let ExprKind::Lambda(params, body) = operator.kind() else { return self.act(expr) };
                self.call(params, args, body)
            }
            ExprKind::Bind(Binder::Exists, local, set, body) => {
                let set = self.evaluate(set)?;
                let members = match lazy::size_within(&set, RETRIED_MEMBERS, self.machine)? {
                    Some(_) => lazy::members(&set, self.machine)?.to_vec(),
                    None => sample(&set, self.random, self.machine)?.into_iter().collect(),
                };
                self.any(members, |runner, member| runner.under(vec![(*local, Bound::Value(Ok(member)))], body))
            }
            ExprKind::Match(variant, arms, default) => {
                let value = self.evaluate(variant)?;
                let table = crate::ops::table::of(&value)?;
                let payload = |arm: &Arm| Some((table.get(&Value::Str(arm.tag.clone()))?.clone(), arm.clone()));
                match (arms.iter().find_map(payload), default) {
                    (Some((payload, arm)), _) => self.under(vec![(arm.payload, Bound::Value(Ok(payload)))], &arm.body),
                    (None, Some(default)) => self.run(default),
                    (None, None) => Err(Error::undefined("no case matches {}", &[&value]).at(variant.span())),
                }
            }
            _ => self.act(expr),
        }
    }

    fn operator(&mut self, expr: &Expr, op: &Op, args: &[Expr]) -> Result<bool> {
        const DISABLED: &str = "the run cannot go on, because this is false";
        match (op, args) {
            (Op::Then, [first, second]) => {
                self.require(first, DISABLED)?;
                self.shift();
                self.run(second)
            }
            (Op::Expect, [run, predicate]) => {
                self.require(run, DISABLED)?;
                self.progress.state.clone_from(&self.progress.next);
                self.machine.comparison = Some(Default::default());
                self.require(predicate, "the expectation is false").map(|()| true)
            }
            (Op::Reps, [count, operator]) => {
                let ExprKind::Lambda(index, body) = operator.kind() else { return self.act(expr) };
                let count = int::of(&self.evaluate(count)?)?.clone();
                for round in (0..).take_while(|&round| count > round.into()) {
                    if round > 0 {
                        self.shift();
                    }
                    if !self
                        .under(index.iter().map(|&local| (local, Bound::Value(Ok(round.into())))).collect(), body)?
                    {
                        return Err(Error::undefined("round {} of `reps` is false", &[&round.into()]).at(self.last));
                    }
                }
                Ok(true)
            }
            (Op::Fails | Op::Not, [run]) => self.run(run).map(|holds| !holds).inspect(|_| self.last = expr.span()),
            (Op::If, [test, then, otherwise]) => {
                let holds = truth(&self.evaluate(test)?)?;
                self.run(if holds { then } else { otherwise })
            }
            (Op::Or, _) => self.any(args.iter().collect(), Self::run),
            (Op::And, _) => {
                let before = self.progress.next.clone();
                for arg in args {
                    if !self.run(arg)? {
                        self.progress.next = before;
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => self.act(expr),
        }
    }

    /// Tries alternatives in random order until one is true.
    fn any<T>(&mut self, mut options: Vec<T>, attempt: impl Fn(&mut Self, T) -> Result<bool>) -> Result<bool> {
        options.shuffle(self.random);
        let before = self.progress.clone();
        for option in options {
            self.progress.clone_from(&before);
            if attempt(self, option)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the next state the current one.
    pub(super) fn shift(&mut self) {
        self.machine.comparison = Some(Default::default());
        let Progress { state, next, action, steps } = &mut self.progress;
        *state = next.iter_mut().map(Option::take).collect();
        let (action, picks) = action.take().unwrap_or_else(|| ("step".into(), Vec::new()));
        steps.push((action, picks, state.clone()));
    }
}
