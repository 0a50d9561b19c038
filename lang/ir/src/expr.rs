//! Expressions.

use crate::{Kind, Op, Span, Text, Value};
use std::sync::Arc;

/// An index into [`Model::variables`](crate::Model::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

/// An index into [`Model::definitions`](crate::Model::definitions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(pub u32);

/// An index into [`Model::locals`](crate::Model::locals). Scope is lexical, and the innermost binding of an id wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

/// A shared, immutable expression with its place in the source.
#[derive(Clone, Debug)]
pub struct Expr(Arc<(ExprKind, Span)>);

/// The forms of an expression.
///
/// Locals and arguments hold values. An undefined one matters only where it is read. An argument that is an action,
/// or that the callee primes, is no value: the front end expands such a call in place, under [`ExprKind::Named`].
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal, including the infinite sets.
    Const(Value),
    /// A variable in the current state.
    Var(VarId),
    /// A variable in the next state. `Eq(Next(x), e)` is how every action assigns.
    Next(VarId),
    /// A parameter or a bound name.
    Local(LocalId),
    /// A built-in operator.
    Op(Op, Vec<Expr>),
    /// A definition applied to all its parameters. Definitions may be recursive.
    Call(DefId, Vec<Expr>),
    /// An operator as a value.
    Lambda(Vec<LocalId>, Expr),
    /// An operator value applied to arguments.
    Apply(Expr, Vec<Expr>),
    /// `(name, value, body)`. The value is computed when first read, at most once. If it is a [`ExprKind::Lambda`],
    /// it may refer to its own name.
    Let(LocalId, Expr, Expr),
    /// `(binder, name, collection, body)`.
    Bind(Binder, LocalId, Expr, Expr),
    /// A left fold.
    Fold(Fold),
    /// `(variant, arms, default)`. Undefined if no arm fits and there is no default.
    Match(Expr, Vec<Arm>, Option<Expr>),
    /// An expression that traces and reports call by a name.
    Named(Text, Expr),
}

/// An operator that evaluates a body for each member of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// As [`Op::And`] over a set.
    Forall,
    /// As [`Op::Or`] over a set. In an action it is a nondeterministic pick.
    Exists,
    /// The members for which the body is true.
    Filter,
    /// The set of the body's values.
    Map,
    /// The table from each member to the body's value.
    Tabulate(Kind),
    /// The least member for which the body is true. Undefined if there is none, or if the body is undefined for a
    /// lesser member.
    Choose,
    /// The items of a list for which the body is true.
    Select,
}

/// A left fold over a list, or over a set in canonical order. Undefined if the start or any round is.
#[derive(Clone, Debug)]
pub struct Fold {
    /// The set or list.
    pub collection: Expr,
    /// The first value of the accumulator.
    pub start: Expr,
    /// The accumulator's name in the body.
    pub accumulator: LocalId,
    /// The item's name in the body.
    pub item: LocalId,
    /// The next value of the accumulator.
    pub body: Expr,
}

/// One case of a match, whose body is an expression or an action.
#[derive(Clone, Debug)]
pub struct Arm<Body = Expr> {
    /// The variant's tag.
    pub tag: Text,
    /// The payload's name in the body.
    pub payload: LocalId,
    /// What the case gives.
    pub body: Body,
}

impl Expr {
    /// An expression at a place in the source.
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr(Arc::new((kind, span)))
    }

    /// A literal.
    pub fn constant(value: impl Into<Value>, span: Span) -> Expr {
        Expr::new(ExprKind::Const(value.into()), span)
    }

    /// A built-in operator applied to arguments.
    pub fn op(op: Op, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::new(ExprKind::Op(op, args.into()), span)
    }

    /// The form of the expression.
    pub fn kind(&self) -> &ExprKind {
        &self.0.0
    }

    /// Where it was written.
    pub fn span(&self) -> Span {
        self.0.1
    }

    /// A key that tells this node from every other live one, for caches that keep the node alive.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Visits the direct subexpressions. It does not look into the definition of a call.
    pub fn for_each_child<'e>(&'e self, mut visit: impl FnMut(&'e Expr)) {
        match self.kind() {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Next(_) | ExprKind::Local(_) => {}
            ExprKind::Op(_, args) | ExprKind::Call(_, args) => args.iter().for_each(visit),
            ExprKind::Lambda(_, body) | ExprKind::Named(_, body) => visit(body),
            ExprKind::Apply(operator, args) => [operator].into_iter().chain(args).for_each(visit),
            ExprKind::Let(_, first, body) | ExprKind::Bind(_, _, first, body) => {
                [first, body].into_iter().for_each(visit)
            }
            ExprKind::Fold(fold) => [&fold.collection, &fold.start, &fold.body].into_iter().for_each(visit),
            ExprKind::Match(variant, arms, default) => {
                [variant].into_iter().chain(arms.iter().map(|arm| &arm.body)).chain(default).for_each(visit)
            }
        }
    }
}
