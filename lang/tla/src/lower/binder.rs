//! Quantifiers, comprehensions, function constructors and EXCEPT.

use super::env::{Env, Mode};
use super::{Lowerer, failure};
use crate::Fallible;
use crate::primitive::Primitive;
use crate::syntax::{Bound, Declaration, Form, Node, Symbol, Update};
use bmc_ir::{Binder, Expr, ExprKind, Kind, Op, Set, Span, Text, Value};

/// What one member of a set is bound to: a name, or a tuple of names.
#[derive(Clone, Copy)]
struct Pattern<'a> {
    names: &'a [Declaration],
    is_tuple: bool,
}

/// The patterns of some bounds, each with the position of its bound.
fn patterns(bounds: &[Bound]) -> Vec<(Pattern<'_>, usize)> {
    let mut patterns = Vec::new();
    for (position, &Bound { ref names, is_tuple, .. }) in bounds.iter().enumerate() {
        let width = if is_tuple { names.len() } else { 1 };
        patterns.extend(names.chunks(width).map(|names| (Pattern { names, is_tuple }, position)));
    }
    patterns
}

fn shown<'n>(names: impl Iterator<Item = &'n Declaration>) -> Text {
    match &names.map(|name| &name.name.text).collect::<Vec<_>>()[..] {
        &[name] => name.clone(),
        names => format!("<<{}>>", names.iter().map(|name| &***name).collect::<Vec<_>>().join(", ")).into(),
    }
}

fn component(tuple: &Expr, position: usize) -> Expr {
    Expr::op(Op::Get, [tuple.clone(), Expr::constant(position as i64 + 1, tuple.span())], tuple.span())
}

impl Pattern<'_> {
    fn parts(self, member: &Expr) -> impl Iterator<Item = (Symbol, Expr)> {
        let part = move |position| if self.is_tuple { component(member, position) } else { member.clone() };
        self.names.iter().enumerate().map(move |(position, name)| (name.symbol, part(position)))
    }
}

/// Binds the names of a function's bounds to the parts of a key.
pub fn with_key<'a>(bounds: &[Bound], key: &Expr, env: &Env<'a>) -> Env<'a> {
    let patterns = patterns(bounds);
    let mut values = Vec::new();
    for (position, (pattern, _)) in patterns.iter().enumerate() {
        values.extend(pattern.parts(&if patterns.len() == 1 { key.clone() } else { component(key, position) }));
    }
    env.with_values(values)
}

/// The `S` of `CHOOSE x : x \notin S`, the idiom for a value unlike all others.
pub fn excluded<'n>(bounds: &[Bound], test: &'n Node) -> Option<&'n Node> {
    let [Bound { names, is_tuple: false, set: None }] = bounds else { return None };
    let operands = match &test.form {
        Form::Apply(Primitive::Negated(Op::In), operands) => operands,
        Form::Apply(Primitive::Op(Op::Not), negated) => match &negated[0].form {
            Form::Apply(Primitive::Op(Op::In), operands) => operands,
            _ => return None,
        },
        _ => return None,
    };
    matches!(&operands[0].form, Form::Use(used) if used.symbol == names[0].symbol).then(|| &operands[1])
}

impl<'a> Lowerer<'a> {
    pub(super) fn binder(
        &mut self,
        binder: Binder,
        bounds: &'a [Bound],
        body: &'a Node,
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        if binder == Binder::Choose
            && let Some(set) = excluded(bounds, body)
        {
            let name = format!("{}_{}_{}", bounds[0].names[0].name.text, span.file.0, span.start);
            return self.outsider(name.into(), set, env, mode, span);
        } else if bounds.iter().any(|bound| bound.set.is_none()) {
            return Ok(failure("a quantifier or CHOOSE that has no set cannot be evaluated", span));
        }
        let body_mode = if matches!(binder, Binder::Forall | Binder::Exists) { mode } else { mode.operand() };
        let lower_body = |lowerer: &mut Self, env: &Env<'a>| {
            let earlier_picks = lowerer.generator.picks.len();
            let body = lowerer.expr(body, env, body_mode)?;
            lowerer.forbid_picks_since(earlier_picks).map(|()| body)
        };
        if let Binder::Tabulate(_) = binder {
            let domain = self.domain(bounds, env, mode, span)?;
            let (local, key) = self.local(&shown(bounds.iter().flat_map(|bound| &bound.names)), span);
            let body = lower_body(self, &with_key(bounds, &key, env))?;
            return Ok(Expr::new(ExprKind::Bind(binder, local, domain, body), span));
        }
        let sets = self.sets(bounds, env, mode)?;
        let (mut values, mut layers) = (Vec::new(), Vec::new());
        for (pattern, bound) in patterns(bounds) {
            let (local, member) = self.local(&shown(pattern.names.iter()), span);
            values.extend(pattern.parts(&member));
            layers.push((local, sets[bound].clone()));
        }
        let body = lower_body(self, &env.with_values(values))?;
        Ok(layers.into_iter().rev().enumerate().fold(body, |body, (nesting, (local, set))| {
            let layer = Expr::new(ExprKind::Bind(binder, local, set, body), span);
            if binder == Binder::Map && nesting > 0 { Expr::op(Op::Flatten, [layer], span) } else { layer }
        }))
    }

    /// A model value, for as long as `set` does not hold it.
    pub(super) fn outsider(
        &mut self,
        name: Text,
        set: &'a Node,
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let clash = failure(format!("this CHOOSE stands for the one value `{name}`, which is in the set"), span);
        let value = Expr::constant(Value::Model(name), span);
        let is_member = Expr::op(Op::In, [value.clone(), self.expr(set, env, mode.operand())?], span);
        Ok(Expr::op(Op::If, [is_member, clash, value], span))
    }

    fn sets(&mut self, bounds: &'a [Bound], env: &Env<'a>, mode: Mode) -> Fallible<Vec<Expr>> {
        bounds.iter().flat_map(|bound| &bound.set).map(|set| self.expr(set, env, mode.operand())).collect()
    }

    /// The domain of a function with these bounds.
    pub(super) fn domain(&mut self, bounds: &'a [Bound], env: &Env<'a>, mode: Mode, span: Span) -> Fallible<Expr> {
        let sets = self.sets(bounds, env, mode)?;
        let mut factors: Vec<Expr> = patterns(bounds).into_iter().map(|(_, bound)| sets[bound].clone()).collect();
        Ok(match factors.len() {
            1 => factors.remove(0),
            length => Expr::op(Op::Product(Kind::Function, Set::positions(length)), factors, span),
        })
    }

    /// The value of a function constructor at one key, without building the function.
    pub(super) fn value_at(
        &mut self,
        bounds: &'a [Bound],
        body: &'a Node,
        key: Expr,
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let domain = self.domain(bounds, env, mode, span)?;
        let value = self.expr(body, &with_key(bounds, &key, env), mode.operand())?;
        let outside = failure("this function is applied outside its domain", span);
        Ok(Expr::op(Op::If, [Expr::op(Op::In, [key, domain], span), value, outside], span))
    }

    /// Applies an update to `table`, which is what its first `depth` keys lead to.
    pub(super) fn update(
        &mut self,
        table: Expr,
        update: &'a Update,
        depth: usize,
        env: &Env<'a>,
        mode: Mode,
        span: Span,
    ) -> Fallible<Expr> {
        let key = self.expr(&update.keys[depth], env, mode)?;
        let is_last = depth + 1 == update.keys.len();
        if is_last && update.old.is_none() {
            return Ok(Expr::op(Op::Except, [table, key, self.expr(&update.value, env, mode)?], span));
        }
        let name = &Text::from("@");
        self.sharing(name, table, |lowerer, table| {
            lowerer.sharing(name, key, |lowerer, key| {
                let old = Expr::op(Op::Get, [table.clone(), key.clone()], span);
                let new = match &update.old {
                    Some(at) if is_last => lowerer.sharing(name, old, |lowerer, old| {
                        lowerer.expr(&update.value, &env.with_values([(at.symbol, old)]), mode)
                    })?,
                    _ => lowerer.deeper(span, |lowerer| lowerer.update(old, update, depth + 1, env, mode, span))?,
                };
                Ok(Expr::op(Op::Except, [table, key, new], span))
            })
        })
    }
}
