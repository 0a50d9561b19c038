//! Uses of names. A call stays a call when its arguments are values, and is expanded in place otherwise.

use super::{Binding, Closure, Frame, Level, Lowerer, unsupported};
use crate::syntax::{self, ExprKind as Syntax, Fallible, Target};
use bmc_ir::{Expr, ExprKind, LocalId, Span, with_stack};
use std::rc::Rc;

impl<'s> Lowerer<'s> {
    pub(super) fn arguments(
        &mut self,
        callee: Target,
        args: &'s [syntax::Expr],
        frame: &mut Frame<'s>,
    ) -> Fallible<Vec<Binding<'s>>> {
        let levels: Vec<Level> = args.iter().map(|arg| self.level(arg, frame)).collect();
        let temporal = levels.contains(&Level::Temporal) || self.level_of_target(callee, frame) == Level::Temporal;
        let bind = |(expr, level)| match (temporal, level) {
            (false, Level::Value) => self.expr(expr, frame).map(Binding::Value),
            _ => Ok(Binding::Deferred(Rc::new(Closure { name: None, expr, frame: frame.clone(), level }))),
        };
        args.iter().zip(levels).map(bind).collect()
    }

    /// A name applied to `args`, or on its own if there are none.
    pub(super) fn call(
        &mut self,
        callee: Target,
        args: Vec<Binding<'s>>,
        frame: &Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        match callee {
            Target::Global(decl, route) => self.global(decl, route, args, frame, span),
            Target::Local(local) => match &frame.locals[local as usize] {
                Binding::Deferred(closure) => self.expand(closure, args, frame.primed, span),
                Binding::Operator(_, closure) if !all_values(&args) => self.expand(closure, args, frame.primed, span),
                Binding::Value(value) | Binding::Operator(value, _) => apply(value.clone(), args, span),
            },
            Target::Unresolved => unreachable!("a spec with an unknown name is rejected"),
        }
    }

    /// Lowers a closure in place, with `args` for its parameters.
    pub(super) fn expand(
        &mut self,
        closure: &Closure<'s>,
        args: Vec<Binding<'s>>,
        primed: bool,
        span: Span,
    ) -> Fallible<Expr> {
        let mut frame = closure.frame.clone();
        frame.primed |= primed;
        frame.temporal |= args.iter().any(|arg| matches!(arg, Binding::Deferred(arg) if arg.level == Level::Temporal));
        let body = with_stack(|| self.apply_syntax(closure.expr, args, &mut frame, span))?;
        Ok(match &closure.name {
            Some(name) if !matches!(body.kind(), ExprKind::Lambda(..)) => {
                Expr::new(ExprKind::Named(name.clone(), body), span)
            }
            _ => body,
        })
    }

    /// An expression that stands for an operator, applied to `args`.
    pub(super) fn apply_syntax(
        &mut self,
        operator: &'s syntax::Expr,
        args: Vec<Binding<'s>>,
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let (params, body) = match &operator.kind {
            Syntax::Name(name) => return self.call(name.target, args, frame, span),
            Syntax::Lambda(params, body) if params.len() == args.len() => (params, body),
            _ => return apply(self.expr(operator, frame)?, args, span),
        };
        let (outer, mut lets) = (frame.locals.len(), Vec::new());
        for (param, arg) in params.iter().zip(args) {
            match arg {
                Binding::Value(value) if !is_atom(&value) => lets.push((self.bind(param, frame), value)),
                arg => frame.locals.push(arg),
            }
        }
        let body = self.expr(body, frame)?;
        frame.locals.truncate(outer);
        Ok(lets.into_iter().rfold(body, |body, (local, value)| Expr::new(ExprKind::Let(local, value, body), span)))
    }

    /// Fresh locals for the parameters of an operator that a built-in takes, and the operator's value on them.
    pub(super) fn open<const N: usize>(
        &mut self,
        operator: &'s syntax::Expr,
        frame: &mut Frame<'s>,
    ) -> Fallible<([LocalId; N], Expr)> {
        let (params, _) = operator.split_lambda();
        let locals: [_; N] = std::array::from_fn(|at| match params.get(at) {
            Some(param) => self.local(param.text.clone(), param.span),
            None => self.local("item".into(), operator.span),
        });
        let args = locals.iter().map(|(_, read)| Binding::Value(read.clone())).collect();
        Ok((locals.map(|(local, _)| local), self.apply_syntax(operator, args, frame, operator.span)?))
    }

    /// Gives `body` an expression for `value` that it may use more than once.
    pub(super) fn share(
        &mut self,
        value: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Fallible<Expr>,
    ) -> Fallible<Expr> {
        if is_atom(&value) {
            return body(self, value);
        }
        let span = value.span();
        let (local, read) = self.local("shared".into(), span);
        Ok(Expr::new(ExprKind::Let(local, value, body(self, read)?), span))
    }
}

fn is_atom(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Const(_) | ExprKind::Local(_))
}

pub(super) fn all_values(args: &[Binding]) -> bool {
    args.iter().all(|arg| !matches!(arg, Binding::Deferred(_)))
}

pub(super) fn values(args: Vec<Binding>) -> Fallible<Vec<Expr>> {
    let value = |arg| match arg {
        Binding::Value(value) | Binding::Operator(value, _) => Ok(value),
        Binding::Deferred(closure) => unsupported(
            closure.expr.span,
            "an action or temporal formula can only be passed to an operator that is known by name",
        ),
    };
    args.into_iter().map(value).collect()
}

/// An operator value applied to `args`, or the value itself if there are none.
pub(super) fn apply(operator: Expr, args: Vec<Binding>, span: Span) -> Fallible<Expr> {
    Ok(if args.is_empty() { operator } else { Expr::new(ExprKind::Apply(operator, values(args)?), span) })
}
