//! The locals around an expression from the middle of a model, so that it can be evaluated on its own.

use bmc_ir::{Analysis, Expr, ExprKind, LocalId, Span, Value};
use std::rc::Rc;

/// What the locals around an expression stand for.
#[derive(Clone, Default)]
pub struct Scope(Option<Rc<(Frame, Scope)>>);

enum Frame {
    Let(LocalId, Expr),
    /// Parameters are bound all at once, since the arguments of a recursive call mention them.
    Call(Vec<LocalId>, Vec<Expr>),
}

impl Frame {
    fn value_of(&self, local: LocalId) -> Option<&Expr> {
        match self {
            Frame::Let(own, value) => (*own == local).then_some(value),
            Frame::Call(params, args) => args.get(params.iter().position(|param| *param == local)?),
        }
    }

    fn around(&self, body: Expr) -> Expr {
        let span = body.span();
        let kind = match self {
            Frame::Let(local, value) => ExprKind::Let(*local, value.clone(), body),
            Frame::Call(params, args) => {
                ExprKind::Apply(Expr::new(ExprKind::Lambda(params.clone(), body), span), args.clone())
            }
        };
        Expr::new(kind, span)
    }
}

impl Scope {
    pub fn with(&self, local: LocalId, value: Expr) -> Scope {
        Scope(Some(Rc::new((Frame::Let(local, value), self.clone()))))
    }

    pub fn with_value(&self, local: LocalId, value: &Value) -> Scope {
        self.with(local, Expr::constant(value.clone(), Span::NONE))
    }

    pub fn with_arguments(&self, params: &[LocalId], args: &[Expr]) -> Scope {
        Scope(Some(Rc::new((Frame::Call(params.to_vec(), args.to_vec()), self.clone()))))
    }

    /// The expression that a local stands for, and the scope that it was written in.
    pub fn find(&self, local: LocalId) -> Option<(&Expr, &Scope)> {
        self.frames().find_map(|(frame, outer)| Some((frame.value_of(local)?, outer)))
    }

    /// An expression with no free locals that means what `expr` does in this scope.
    pub fn close(&self, expr: &Expr, analysis: &Analysis) -> Expr {
        self.frames().fold(expr.clone(), |body, (frame, _)| {
            let is_read = |local: &LocalId| frame.value_of(*local).is_some();
            if analysis.free_locals(&body).iter().any(is_read) { frame.around(body) } else { body }
        })
    }

    fn frames(&self) -> impl Iterator<Item = &(Frame, Scope)> {
        std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref())
    }
}
