//! Lowers the syntax tree to the IR, on demand: a definition or variable enters the model when it is first mentioned.

mod builtin;
mod call;
mod generate;
mod globals;
mod level;
mod request;

use crate::QuintSpec;
use crate::syntax::{self, DeclId, Def, ExprKind as Syntax, Fallible, Ident, ModuleId, Qualifier};
use crate::types::Types;
use bmc_ir::{
    Binder, Budget, Diagnostic, Expr, ExprKind, IndexSet, LocalId, Map, Model, Span, Stage, Text, Value, with_stack,
};
use globals::Context;
use level::Level;
use std::rc::Rc;

/// Expansion in place can multiply a spec's size and depth, so both have limits.
const NODE_LIMIT: u32 = 5_000_000;
const DEPTH_LIMIT: u32 = 4 * syntax::NESTING_LIMIT;

struct Lowerer<'s> {
    spec: &'s QuintSpec,
    /// The spec's types, with what the request adds to them.
    types: &'s Types,
    budget: &'s Budget,
    model: Model,
    main: ModuleId,
    /// Each context but the main module's, as its parent and an instance there.
    contexts: IndexSet<(Context, usize)>,
    variables: IndexSet<(DeclId, Context)>,
    /// By declaration, context and whether it is primed. `None` while the definition is being lowered.
    definitions: Map<(DeclId, Context, bool), Option<bmc_ir::DefId>>,
    levels: Map<DeclId, Level>,
    /// The modules that something was taken from, whose assumptions therefore count.
    reached: IndexSet<(ModuleId, Context)>,
    nodes: u32,
    depth: u32,
}

/// The surroundings of an expression.
#[derive(Clone, Default)]
struct Frame<'s> {
    context: Context,
    locals: Vec<Binding<'s>>,
    /// Under `next`, where variables are read in the next state.
    primed: bool,
    /// In a temporal formula, a name can be read in another state than it was bound in, so none holds a value.
    temporal: bool,
}

/// What a parameter or nested definition stands for.
#[derive(Clone)]
enum Binding<'s> {
    Value(Expr),
    /// An action or part of a temporal formula, which is lowered anew at each use.
    Deferred(Rc<Closure<'s>>),
    /// A nested operator, which is expanded only where it is given an action.
    Operator(Expr, Rc<Closure<'s>>),
}

/// An expression with the surroundings that it was written in.
struct Closure<'s> {
    /// What traces call it.
    name: Option<Text>,
    expr: &'s syntax::Expr,
    frame: Frame<'s>,
    level: Level,
}

fn unsupported<T>(span: Span, message: impl Into<String>) -> Fallible<T> {
    Err(Diagnostic::new(Stage::Other, span, message).into())
}

impl<'s> Lowerer<'s> {
    fn expr(&mut self, expr: &'s syntax::Expr, frame: &mut Frame<'s>) -> Fallible<Expr> {
        self.count_node(expr.span)?;
        let (span, outer) = (expr.span, frame.locals.len());
        self.depth += 1;
        let lowered = with_stack(|| match &expr.kind {
            Syntax::Bool(value) => Ok(Expr::constant(*value, span)),
            Syntax::Int(value) => Ok(Expr::constant(Value::Int(value.clone()), span)),
            Syntax::Str(value) => Ok(Expr::constant(Value::Str(value.clone()), span)),
            Syntax::Name(name) => self.call(name.target, Vec::new(), frame, span),
            Syntax::Call(name, args) => {
                let args = self.arguments(name.target, args, frame)?;
                self.call(name.target, args, frame, span)
            }
            Syntax::Builtin(builtin, args) => self.builtin(*builtin, args, frame, span),
            Syntax::Lambda(params, body) => {
                let params = self.bind_all(params, frame);
                Ok(Expr::new(ExprKind::Lambda(params, self.expr(body, frame)?), span))
            }
            Syntax::Let(name, def, body) if def.qualifier == Qualifier::Nondet => {
                let set = self.choices(&def.body, frame)?;
                let local = self.bind(name, frame);
                Ok(Expr::new(ExprKind::Bind(Binder::Exists, local, set, self.expr(body, frame)?), span))
            }
            Syntax::Let(name, def, body) => self.nested_definition(name, def, body, frame, span),
        });
        self.depth -= 1;
        frame.locals.truncate(outer);
        lowered
    }

    fn count_node(&mut self, span: Span) -> Fallible<()> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(4096) {
            crate::within(self.budget)?;
        }
        if self.nodes > NODE_LIMIT || self.depth > DEPTH_LIMIT {
            let message = format!("the spec expands to over {NODE_LIMIT} nodes or {DEPTH_LIMIT} levels");
            return Err(Diagnostic::new(Stage::Limit, span, message).into());
        }
        Ok(())
    }

    fn exprs(&mut self, exprs: &'s [syntax::Expr], frame: &mut Frame<'s>) -> Fallible<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr, frame)).collect()
    }

    /// A fresh local, and an expression that reads it.
    fn local(&mut self, name: Text, span: Span) -> (LocalId, Expr) {
        let local = self.model.local(name);
        (local, Expr::new(ExprKind::Local(local), span))
    }

    fn bind(&mut self, name: &Ident, frame: &mut Frame<'s>) -> LocalId {
        let (local, read) = self.local(name.text.clone(), name.span);
        frame.locals.push(Binding::Value(read));
        local
    }

    fn bind_all(&mut self, names: &[Ident], frame: &mut Frame<'s>) -> Vec<LocalId> {
        names.iter().map(|name| self.bind(name, frame)).collect()
    }

    /// The set that a `nondet` picks from.
    fn choices(&mut self, pick: &'s syntax::Expr, frame: &mut Frame<'s>) -> Fallible<Expr> {
        match &pick.kind {
            Syntax::Builtin(syntax::Builtin::OneOf, args) => self.expr(&args[0], frame),
            Syntax::Builtin(syntax::Builtin::Generate, args) => {
                let most = self.expr(&args[0], frame)?;
                self.values_of(self.types.generated(pick), &most, pick.span)
            }
            _ => unreachable!("a spec with any other `nondet` is rejected"),
        }
    }

    fn nested_definition(
        &mut self,
        name: &Ident,
        def: &'s Def,
        body: &'s syntax::Expr,
        frame: &mut Frame<'s>,
        span: Span,
    ) -> Fallible<Expr> {
        let level = self.level(&def.body, frame);
        let closure = |frame: &Frame<'s>| {
            let name = (level == Level::Action).then(|| name.text.clone());
            Rc::new(Closure { name, expr: &def.body, frame: frame.clone(), level })
        };
        if frame.temporal || level != Level::Value {
            frame.locals.push(Binding::Deferred(closure(frame)));
            return self.expr(body, frame);
        }
        let value = self.expr(&def.body, frame)?;
        let (local, read) = self.local(name.text.clone(), name.span);
        let is_operator = matches!(def.body.kind, Syntax::Lambda(..));
        frame.locals.push(if is_operator { Binding::Operator(read, closure(frame)) } else { Binding::Value(read) });
        Ok(Expr::new(ExprKind::Let(local, value, self.expr(body, frame)?), span))
    }
}
