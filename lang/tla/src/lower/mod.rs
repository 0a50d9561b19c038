//! Resolved trees to the IR, on demand.
//!
//! TLA+ passes arguments by name and can prime any expression; the IR does neither. So an expression is lowered under
//! a [`Mode`], and a call stays a call only while its arguments are mere values. Otherwise it is expanded in place.

mod binder;
mod call;
mod env;
mod function;
mod generate;
mod names;
mod operator;
mod overrides;
mod question;
mod specification;

pub use question::{Question, lower};

use crate::annotation::Annotations;
use crate::resolve::{Catalog, Level};
use crate::syntax::{Form, Node, Symbol, Unit};
use crate::{Fallible, other_error, stopped};
use bmc_ir::{Budget, DefId, Expr, ExprKind, HashSet, LocalId, Map, Model, Op, Span, Text, VarId};
use env::{Env, Frame, Mode, Source};

/// How deep expressions may nest once definitions are followed.
const DEPTH_LIMIT: usize = 10_000;
/// How many expressions a spec may expand to.
const SIZE_LIMIT: usize = 10_000_000;

struct Lowerer<'a> {
    catalog: &'a Catalog,
    budget: &'a Budget,
    annotations: Annotations<'a>,
    model: Model,
    /// The root module's variables, and the constants that are frozen variables.
    variables: Map<Symbol, VarId>,
    /// The variables of instances that are primed under their own ENABLED.
    hypothetical: Map<Symbol, VarId>,
    overrides: Map<Symbol, overrides::Override<'a>>,
    /// The number of each closed context, by that of the enclosing one and its instance.
    contexts: Map<(u32, Symbol), u32>,
    shared: Map<call::Key, DefId>,
    /// The model's definitions that may call themselves.
    recursive: HashSet<DefId>,
    /// The definitions that are being lowered.
    open: HashSet<DefId>,
    /// How many of those are declared recursive. Until none is, levels are only estimates.
    open_recursions: usize,
    /// Whether a replacement reads a parameter in another state, which its callers were resolved without knowing.
    overrides_prime: bool,
    /// The level of each of the model's definitions.
    levels: Vec<Level>,
    /// The highest level met since the innermost [`Lowerer::measured`] began.
    level: Level,
    generator: generate::Generator,
    /// Each `[A]_v` with its `A`, by the id of the former.
    boxes: Map<usize, (Expr, Expr)>,
    depth: usize,
    size: usize,
}

impl<'a> Lowerer<'a> {
    fn expr(&mut self, node: &'a Node, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let span = env.span(node);
        let earlier_picks = self.generator.picks.len();
        let expr = self.deeper(span, |lowerer| lowerer.form(node, env, mode))?;
        Ok(if mode.operand { expr } else { self.pick_around(expr, earlier_picks) })
    }

    fn form(&mut self, node: &'a Node, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let span = env.span(node);
        match &node.form {
            Form::Literal(value) => Ok(Expr::constant(value.clone(), span)),
            Form::Path(_) => Err(other_error(span, "this name was not resolved")),
            Form::Use(used) => self.used(used, env, mode, span),
            Form::Apply(primitive, args) => self.primitive(primitive, args, env, mode, span),
            Form::Bind(binder, bounds, body) => self.binder(*binder, bounds, body, env, mode, span),
            Form::Let(units, body) => {
                let slots = units.iter().filter_map(|unit| match unit {
                    Unit::Definition(definition) => Some((definition.head.symbol, Source::Definition(definition))),
                    Unit::Instance(instance) => Some((instance.head.as_ref()?.symbol, Source::Instance(instance))),
                    _ => None,
                });
                let frame = Frame::new(env, mode, slots);
                let body = self.expr(body, &frame.env(), mode)?;
                Ok(self.close(&frame, body))
            }
            Form::Lambda(definition) => self.lambda(definition, env, mode, span),
            Form::Except(table, updates) => {
                let table = self.expr(table, env, mode.operand())?;
                updates.iter().try_fold(table, |table, update| self.update(table, update, 0, env, mode.operand(), span))
            }
            Form::Label(label, body) => {
                self.model.labels.insert(label.clone());
                self.named(label, mode, span, |lowerer| lowerer.expr(body, env, mode))
            }
        }
    }

    fn operands(&mut self, nodes: &'a [Node], env: &Env<'a>, mode: Mode) -> Fallible<Vec<Expr>> {
        nodes.iter().map(|node| self.expr(node, env, mode.operand())).collect()
    }

    fn deeper<T>(&mut self, span: Span, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        (self.depth, self.size) = (self.depth + 1, self.size + 1);
        if self.depth > DEPTH_LIMIT {
            return Err(other_error(span, format!("definitions expand to more than {DEPTH_LIMIT} levels here")));
        } else if self.size > SIZE_LIMIT {
            return Err(other_error(span, format!("the spec expands to more than {SIZE_LIMIT} expressions")));
        } else if self.size.is_multiple_of(4096) {
            self.budget.check().map_err(stopped)?;
        }
        let result = bmc_ir::with_stack(|| step(self));
        self.depth -= 1;
        result
    }

    /// Lowers something and gives its level, which does not count towards that of the enclosing expression.
    fn measured<T>(&mut self, lower: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<(T, Level)> {
        let outer = std::mem::take(&mut self.level);
        let result = lower(self)?;
        Ok((result, std::mem::replace(&mut self.level, outer)))
    }

    fn reach(&mut self, level: Level) {
        self.level = self.level.max(level);
    }

    /// Keeps the name of a formula that is expanded in place, for traces and reports.
    fn named(
        &mut self,
        name: &Text,
        mode: Mode,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Fallible<Expr>,
    ) -> Fallible<Expr> {
        let (expr, level) = self.measured(lower)?;
        self.reach(level);
        let is_formula = !mode.operand && matches!(level, Level::State | Level::Action) && !is_trivial(&expr);
        Ok(if is_formula { Expr::new(ExprKind::Named(name.clone(), expr), span) } else { expr })
    }

    fn local(&mut self, name: &Text, span: Span) -> (LocalId, Expr) {
        let local = self.model.local(name.clone());
        (local, Expr::new(ExprKind::Local(local), span))
    }

    /// Gives `body` an expression for `value` that it can repeat for free.
    fn sharing(
        &mut self,
        name: &Text,
        value: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Fallible<Expr>,
    ) -> Fallible<Expr> {
        if is_trivial(&value) {
            return body(self, value);
        }
        let (local, read) = self.local(name, value.span());
        Ok(let_in(local, value, body(self, read)?))
    }

    /// Binds what was shared from a frame around the expression that used it.
    fn close(&mut self, frame: &Frame<'a>, body: Expr) -> Expr {
        self.generator.picks.append(&mut frame.picks.borrow_mut());
        frame.lets.take().into_iter().rev().fold(body, |body, (local, value)| let_in(local, value, body))
    }
}

fn is_trivial(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Next(_) | ExprKind::Local(_))
}

fn let_in(local: LocalId, value: Expr, body: Expr) -> Expr {
    let span = body.span();
    Expr::new(ExprKind::Let(local, value, body), span)
}

/// A flat conjunction or disjunction.
fn junction(op: Op, parts: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let mut flat = Vec::new();
    for part in parts {
        match part.kind() {
            ExprKind::Op(inner, args) if *inner == op => flat.extend_from_slice(args),
            _ => flat.push(part),
        }
    }
    match flat.len() {
        0 => Expr::constant(op == Op::And, span),
        1 => flat.remove(0),
        _ => Expr::op(op, flat, span),
    }
}

fn failure(reason: impl Into<Text>, span: Span) -> Expr {
    Expr::op(Op::Fail(reason.into()), [], span)
}
