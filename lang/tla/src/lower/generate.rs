//! Apalache's `Gen(n)`: any value of a declared type, whose collections have at most n members.
//!
//! It becomes an expression over picks, which are hoisted to the smallest enclosing formula.

use super::env::{Env, Mode};
use super::{Lowerer, is_trivial};
use crate::primitive::{Primitive, booleans, infinite_set, tuple_keys};
use crate::resolve::{Level, Meaning};
use crate::syntax::{Form, Node};
use crate::{Fallible, other_error};
use bmc_ir::{
    Binder, DefId, Diagnostic, Expr, ExprKind, IndexMap, Kind, LazySet, LocalId, Op, Set, Span, Text, Type, Value,
};
use std::collections::BTreeMap;

/// How many picks the `Gen`s of one formula may need. Each nests the formula one level deeper.
const PICK_LIMIT: usize = 5_000;

#[derive(Default)]
pub struct Generator {
    /// Picks that no formula binds yet, with their sets.
    pub picks: Vec<(LocalId, Expr)>,
    /// For strings and for each uninterpreted type, the definition of the set to pick from, and the number of picks.
    pools: IndexMap<Option<Text>, (DefId, usize)>,
}

pub fn untyped(span: Span) -> Box<Diagnostic> {
    let help = "assign it to a variable that has a @type annotation, or make it a definition that has one";
    Box::new(other_error(span, "the type of this `Gen` is not known").with_help(help))
}

fn part<'t>(whole: &'t Type, key: &Value) -> Option<&'t Type> {
    match (whole, key) {
        (Type::Record(fields), Value::Str(key)) => fields.iter().find(|(name, _)| name == key).map(|(_, part)| part),
        (Type::Tuple(parts), Value::Int(key)) => parts.get(usize::try_from(key.small()?).ok()?.checked_sub(1)?),
        (Type::List(part) | Type::Map(_, part), _) => Some(part),
        _ => None,
    }
}

fn table(keys: Set, values: Vec<Expr>, span: Span) -> Expr {
    Expr::op(Op::Table(Kind::Function, keys), values, span)
}

impl<'a> Lowerer<'a> {
    /// The type of the right side of a relation, if its left side is a variable or a part of one.
    pub(super) fn type_beside(&self, op: &Op, left: &Expr) -> Option<Type> {
        let own = self.declared_type(left).filter(|own| **own != Type::Unknown)?.clone();
        Some(if *op == Op::In { Type::Set(Box::new(own)) } else { own })
    }

    fn declared_type(&self, expr: &Expr) -> Option<&Type> {
        match expr.kind() {
            ExprKind::Var(variable) | ExprKind::Next(variable) => Some(&self.model.variables[variable.0 as usize].hint),
            ExprKind::Op(Op::Get, args) => match args[1].kind() {
                ExprKind::Const(key) => part(self.declared_type(&args[0])?, key),
                _ => part(self.declared_type(&args[0])?, &false.into()),
            },
            _ => None,
        }
    }

    /// Lowers an expression whose type is declared.
    pub(super) fn typed(&mut self, node: &'a Node, expected: &Type, env: &Env<'a>, mode: Mode) -> Fallible<Expr> {
        let span = env.span(node);
        match &node.form {
            Form::Use(used) if matches!(self.catalog[used.symbol].meaning, Meaning::Primitive(Primitive::Generate)) => {
                let size = self.expr(&used.args[0], env, mode.operand())?;
                let size = self
                    .small_integer(&size)
                    .ok_or_else(|| other_error(span, "the size of a `Gen` must be a constant number"))?;
                self.generate(expected, usize::try_from(size).unwrap_or(0), span)
            }
            Form::Apply(Primitive::Op(Op::Table(_, keys)), args) => {
                let values = keys.iter().zip(args).map(|(key, arg)| {
                    let expected = part(expected, key).unwrap_or(&Type::Unknown);
                    self.deeper(span, |lowerer| lowerer.typed(arg, expected, env, mode.operand()))
                });
                Ok(table(keys.clone(), values.collect::<Fallible<_>>()?, span))
            }
            _ => self.expr(node, env, mode),
        }
    }

    fn small_integer(&self, expr: &Expr) -> Option<i64> {
        match expr.kind() {
            ExprKind::Const(Value::Int(number)) => number.small(),
            ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul), args) => {
                let (a, b) = (self.small_integer(&args[0])?, self.small_integer(&args[1])?);
                match op {
                    Op::Add => a.checked_add(b),
                    Op::Sub => a.checked_sub(b),
                    _ => a.checked_mul(b),
                }
            }
            ExprKind::Call(id, args) if args.is_empty() => {
                let body = &self.model.definitions[id.0 as usize].body;
                // One level only, so that a recursive definition cannot loop.
                let mut is_plain = true;
                body.for_each_child(|child| is_plain &= is_trivial(child));
                (is_plain && !matches!(body.kind(), ExprKind::Call(..))).then(|| self.small_integer(body))?
            }
            _ => None,
        }
    }

    fn generate(&mut self, wanted: &Type, size: usize, span: Span) -> Fallible<Expr> {
        let constant = |value: Value| Expr::constant(value, span);
        match wanted {
            Type::Unknown => Err(untyped(span)),
            Type::Bool => self.pick(constant(booleans())),
            Type::Int => self.pick(constant(infinite_set(LazySet::Integers))),
            Type::Str => self.pick_name(None, span),
            Type::Opaque(name) => self.pick_name(Some(name), span),
            Type::Set(member) => self.generate_set(member, size, span),
            Type::List(item) => {
                let items = (0..size).map(|_| self.generate(item, size, span)).collect::<Fallible<_>>()?;
                let length = self.pick_up_to(size, span)?;
                Ok(Expr::op(Op::SubSeq, [table(tuple_keys(size), items, span), constant(1.into()), length], span))
            }
            Type::Map(key, value) => {
                let pairs = self.generate_set(&Type::Tuple(vec![(**key).clone(), (**value).clone()]), size, span)?;
                Ok(Expr::op(Op::FromPairs(Kind::Function), [pairs], span))
            }
            Type::Tuple(parts) => {
                let values = parts.iter().map(|part| self.generate(part, size, span)).collect::<Fallible<_>>()?;
                Ok(table(tuple_keys(parts.len()), values, span))
            }
            Type::Record(fields) => self.generate_record(fields, size, span),
            Type::Variant(cases) => {
                let choice = self.pick_up_to(cases.len() - 1, span)?;
                let mut variants =
                    cases.chunks(1).map(|case| self.generate_record(case, size, span)).collect::<Fallible<Vec<_>>>()?;
                let last = variants.pop().ok_or_else(|| untyped(span))?;
                Ok(variants.into_iter().zip(0..).fold(last, |others, (variant, number): (_, i64)| {
                    let is_chosen = Expr::op(Op::Eq, [choice.clone(), constant(number.into())], span);
                    Expr::op(Op::If, [is_chosen, variant, others], span)
                }))
            }
        }
    }

    fn generate_set(&mut self, member: &Type, size: usize, span: Span) -> Fallible<Expr> {
        let empty = Expr::constant(Value::Set(Set::default()), span);
        (0..size).try_fold(empty.clone(), |set, _| {
            let single = Expr::op(Op::SetOf, [self.generate(member, size, span)?], span);
            let maybe = Expr::op(Op::If, [self.generate(&Type::Bool, size, span)?, single, empty.clone()], span);
            Ok(Expr::op(Op::Union, [set, maybe], span))
        })
    }

    fn generate_record(&mut self, fields: &[(Text, Type)], size: usize, span: Span) -> Fallible<Expr> {
        let fields =
            fields.iter().map(|(name, field)| Ok((Value::Str(name.clone()), self.generate(field, size, span)?)));
        let (keys, values) = fields.collect::<Fallible<BTreeMap<_, _>>>()?.into_iter().unzip();
        Ok(table(Set::from_sorted(keys), values, span))
    }

    fn pick(&mut self, set: Expr) -> Fallible<Expr> {
        if self.generator.picks.len() >= PICK_LIMIT {
            return Err(other_error(set.span(), format!("this `Gen` needs more than {PICK_LIMIT} choices")));
        }
        let (local, value) = self.local(&"Gen".into(), set.span());
        self.generator.picks.push((local, set));
        Ok(value)
    }

    fn pick_up_to(&mut self, most: usize, span: Span) -> Fallible<Expr> {
        self.pick(Expr::op(Op::Range, [0, most as i64].map(|end| Expr::constant(end, span)), span))
    }

    fn pick_name(&mut self, sort: Option<&Text>, span: Span) -> Fallible<Expr> {
        let (id, picks) = match self.generator.pools.get(&sort.cloned()) {
            Some(&pool) => pool,
            None => (self.reserve(sort.unwrap_or(&"Str".into()), Level::Constant), 0),
        };
        self.generator.pools.insert(sort.cloned(), (id, picks + 1));
        self.pick(Expr::new(ExprKind::Call(id, Vec::new()), span))
    }

    /// Gives each pool the spec's own literals of its type, and a fresh name for each pick.
    pub(super) fn fill_pools(&mut self) {
        let literals = &self.catalog.texts.literals;
        for (sort, &(id, picks)) in &self.generator.pools {
            let known =
                literals.iter().filter(|text| text.rsplit_once("_OF_").map(|(_, sort)| sort) == sort.as_deref());
            let suffix = sort.as_ref().map_or(String::new(), |sort| format!("_OF_{sort}"));
            let fresh = (1..)
                .map(|number| Text::from(format!("fresh{number}{suffix}")))
                .filter(|name| !literals.contains(name));
            let pool = known.cloned().chain(fresh.take(picks)).map(Value::Str).collect();
            self.model.definitions[id.0 as usize].body = Expr::constant(Value::Set(pool), Span::NONE);
        }
    }

    /// Binds the picks that a formula made.
    pub(super) fn pick_around(&mut self, formula: Expr, earlier_picks: usize) -> Expr {
        let span = formula.span();
        let picks = self.generator.picks.drain(earlier_picks..).rev();
        picks.fold(formula, |body, (local, set)| Expr::new(ExprKind::Bind(Binder::Exists, local, set, body), span))
    }

    /// Picks cannot move out of something that is evaluated more than once.
    pub(super) fn forbid_picks_since(&self, earlier_picks: usize) -> Fallible<()> {
        match self.generator.picks.get(earlier_picks) {
            Some((_, set)) => {
                Err(other_error(set.span(), "`Gen` inside a comprehension, a fold or a recursion is not supported"))
            }
            None => Ok(()),
        }
    }
}
