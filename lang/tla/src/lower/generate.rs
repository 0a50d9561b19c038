//! Apalache's `Gen(n)`: any value of a declared type, whose collections have at most n members.
//!
//! It becomes an expression over picks, which are hoisted to the smallest enclosing formula.

use super::Lowerer;
use super::binder::with_key;
use super::env::{Env, Mode};
use crate::primitive::{Primitive, booleans, infinite_set};
use crate::resolve::{Level, Meaning};
use crate::syntax::{Form, Node};
use crate::{Fallible, other_error};
use bmc_ir::{
    Binder, DefId, Diagnostic, Expr, ExprKind, HashSet, IndexMap, Kind, LazySet, LocalId, Op, Set, Span, Text, Type,
    Value,
};
use std::collections::BTreeMap;

/// How many picks the `Gen`s of one formula may need. Each nests the formula one level deeper.
const PICK_LIMIT: usize = 5_000;

#[derive(Default)]
pub struct Generator {
    /// Picks that no formula binds yet, with their sets.
    pub picks: Vec<(LocalId, Expr)>,
    /// For strings and for each uninterpreted type, the definition of the set to pick from, and how many values
    /// each pick takes from it.
    pools: IndexMap<Option<Text>, (DefId, Vec<Expr>)>,
}

/// A `Gen` being expanded.
#[derive(Clone, Copy)]
struct Site<'s> {
    size: usize,
    span: Span,
    /// The domain and key of each function constructor around it, outermost first. It picks anew for each key.
    keys: &'s [(Expr, Expr)],
}

pub fn untyped(span: Span) -> Box<Diagnostic> {
    let help = "assign it to a variable that has a @type annotation, or make it a definition that has one";
    Box::new(other_error(span, "the type of this `Gen` is not known").with_help(help))
}

/// Stands for an unknown key, which selects a part only of a map or a list.
const ANY_KEY: Value = Value::Bool(false);

fn has_locals(expr: &Expr) -> bool {
    let mut found = matches!(expr.kind(), ExprKind::Local(_));
    expr.for_each_child(|child| found = found || bmc_ir::with_stack(|| has_locals(child)));
    found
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
            ExprKind::Var(variable) | ExprKind::Next(variable) => {
                Some(&self.model.variables.get(variable.0 as usize)?.hint)
            }
            ExprKind::Op(Op::Get, args) => match args[1].kind() {
                ExprKind::Const(key) => part(self.declared_type(&args[0])?, key),
                _ => part(self.declared_type(&args[0])?, &ANY_KEY),
            },
            _ => None,
        }
    }

    /// Lowers an expression whose type is declared, inside the function constructors that `keys` describes.
    pub(super) fn typed(
        &mut self,
        node: &'a Node,
        expected: &Type,
        keys: &[(Expr, Expr)],
        env: &Env<'a>,
        mode: Mode,
    ) -> Fallible<Expr> {
        let span = env.span(node);
        let typed_part = |lowerer: &mut Self, node, key: &Value, keys: &[(Expr, Expr)], env: &Env<'a>| {
            let expected = part(expected, key).unwrap_or(&Type::Unknown);
            lowerer.deeper(span, |lowerer| lowerer.typed(node, expected, keys, env, mode.operand()))
        };
        match &node.form {
            Form::Use(used) if self.is_gen(node) => {
                let size = self.expr(&used.args[0], env, mode.operand())?;
                let size = self
                    .small_integer(&size, 8)
                    .ok_or_else(|| other_error(span, "the size of a `Gen` must be a constant number"))?;
                self.generate(expected, Site { size: usize::try_from(size).unwrap_or(0), span, keys })
            }
            Form::Apply(Primitive::Op(Op::Table(_, fields)), args) => {
                let values = fields.iter().zip(args).map(|(field, arg)| typed_part(self, arg, field, keys, env));
                Ok(table(fields.clone(), values.collect::<Fallible<_>>()?, span))
            }
            Form::Bind(binder @ Binder::Tabulate(_), bounds, body) if self.is_gen(body) => {
                let domain = self.domain(bounds, env, mode, span)?;
                if has_locals(&domain) {
                    return Err(other_error(span, "a function of `Gen`s needs a domain that mentions no bound name"));
                }
                let (local, key) = self.local(&bounds[0].names[0].name.text, span);
                let keys = [keys, &[(domain.clone(), key.clone())]].concat();
                let body = typed_part(self, body, &ANY_KEY, &keys, &with_key(bounds, &key, env))?;
                Ok(Expr::new(ExprKind::Bind(*binder, local, domain, body), span))
            }
            _ => self.expr(node, env, mode),
        }
    }

    /// Whether this is a `Gen`, or function constructors around one.
    fn is_gen(&self, node: &Node) -> bool {
        match &node.form {
            Form::Use(used) => matches!(self.catalog[used.symbol].meaning, Meaning::Primitive(Primitive::Generate)),
            Form::Bind(Binder::Tabulate(_), _, body) => bmc_ir::with_stack(|| self.is_gen(body)),
            _ => false,
        }
    }

    fn small_integer(&self, expr: &Expr, levels: usize) -> Option<i64> {
        let value = |part| self.small_integer(part, levels.checked_sub(1)?);
        match expr.kind() {
            ExprKind::Const(Value::Int(number)) => number.small(),
            ExprKind::Op(Op::Add, args) => value(&args[0])?.checked_add(value(&args[1])?),
            ExprKind::Op(Op::Sub, args) => value(&args[0])?.checked_sub(value(&args[1])?),
            ExprKind::Op(Op::Mul, args) => value(&args[0])?.checked_mul(value(&args[1])?),
            ExprKind::Call(id, _) => value(&self.model.definitions[id.0 as usize].body),
            _ => None,
        }
    }

    fn generate(&mut self, wanted: &Type, site: Site) -> Fallible<Expr> {
        let Site { size, span, .. } = site;
        let constant = |value: Value| Expr::constant(value, span);
        self.deeper(span, |lowerer| match wanted {
            Type::Unknown => Err(untyped(span)),
            Type::Bool => lowerer.pick(constant(booleans()), site),
            Type::Int => lowerer.pick(constant(infinite_set(LazySet::Integers)), site),
            Type::Str => lowerer.pick_name(None, site),
            Type::Opaque(name) => lowerer.pick_name(Some(name), site),
            Type::Set(member) => lowerer.generate_set(member, site),
            Type::List(item) => {
                let items = (0..size).map(|_| lowerer.generate(item, site)).collect::<Fallible<_>>()?;
                let length = lowerer.pick_up_to(size, site)?;
                Ok(Expr::op(Op::SubSeq, [table(Set::positions(size), items, span), constant(1.into()), length], span))
            }
            Type::Map(key, value) => {
                let pairs = lowerer.generate_set(&Type::Tuple(vec![(**key).clone(), (**value).clone()]), site)?;
                Ok(Expr::op(Op::FromPairs(Kind::Function), [pairs], span))
            }
            Type::Tuple(parts) => {
                let values = parts.iter().map(|part| lowerer.generate(part, site)).collect::<Fallible<_>>()?;
                Ok(table(Set::positions(parts.len()), values, span))
            }
            Type::Record(fields) => lowerer.generate_record(fields, site),
            Type::Variant(cases) => lowerer.generate_variant(cases, site),
        })
    }

    fn generate_set(&mut self, member: &Type, site: Site) -> Fallible<Expr> {
        let empty = Expr::constant(Value::Set(Set::default()), site.span);
        (0..site.size).try_fold(empty.clone(), |set, _| {
            let single = Expr::op(Op::SetOf, [self.generate(member, site)?], site.span);
            let maybe = Expr::op(Op::If, [self.generate(&Type::Bool, site)?, single, empty.clone()], site.span);
            Ok(Expr::op(Op::Union, [set, maybe], site.span))
        })
    }

    fn generate_record(&mut self, fields: &[(Text, Type)], site: Site) -> Fallible<Expr> {
        let fields = fields.iter().map(|(name, field)| Ok((Value::Str(name.clone()), self.generate(field, site)?)));
        let (keys, values) = fields.collect::<Fallible<BTreeMap<_, _>>>()?.into_iter().unzip();
        Ok(table(Set::from_sorted(keys), values, site.span))
    }

    fn generate_variant(&mut self, cases: &[(Text, Type)], site: Site) -> Fallible<Expr> {
        let choice = self.pick_up_to(cases.len() - 1, site)?;
        (1..cases.len()).try_fold(self.generate_record(&cases[..1], site)?, |others, number| {
            let is_chosen = Expr::op(Op::Eq, [choice.clone(), Expr::constant(number as i64, site.span)], site.span);
            Ok(Expr::op(Op::If, [is_chosen, self.generate_record(&cases[number..=number], site)?, others], site.span))
        })
    }

    fn pick(&mut self, set: Expr, Site { span, keys, .. }: Site) -> Fallible<Expr> {
        if self.generator.picks.len() >= PICK_LIMIT {
            return Err(other_error(span, format!("this `Gen` needs more than {PICK_LIMIT} choices")));
        }
        let (local, value) = self.local(&"Gen".into(), span);
        let functions =
            |set, (domain, _): &(Expr, Expr)| Expr::op(Op::Functions(Kind::Function), [domain.clone(), set], span);
        self.generator.picks.push((local, keys.iter().rev().fold(set, functions)));
        Ok(keys.iter().fold(value, |value, (_, key)| Expr::op(Op::Get, [value, key.clone()], span)))
    }

    fn pick_up_to(&mut self, most: usize, site: Site) -> Fallible<Expr> {
        self.pick(Expr::op(Op::Range, [0, most as i64].map(|end| Expr::constant(end, site.span)), site.span), site)
    }

    fn pick_name(&mut self, sort: Option<&Text>, site: Site) -> Fallible<Expr> {
        let span = site.span;
        let id = match self.generator.pools.get(&sort.cloned()) {
            Some(&(id, _)) => id,
            None => self.reserve(sort.unwrap_or(&"Str".into()), Level::Constant),
        };
        let times = |count, (domain, _): &(Expr, Expr)| {
            Expr::op(Op::Mul, [count, Expr::op(Op::Size, [domain.clone()], span)], span)
        };
        let (_, counts) = self.generator.pools.entry(sort.cloned()).or_insert((id, Vec::new()));
        counts.push(site.keys.iter().fold(Expr::constant(1, span), times));
        self.pick(Expr::new(ExprKind::Call(id, Vec::new()), span), site)
    }

    /// A pool has names for one state. A step that drew from it would miss the executions that keep adding new ones.
    pub(super) fn forbid_names_in_steps(&self) -> Fallible<()> {
        let pools: HashSet<DefId> = self.generator.pools.values().map(|(id, _)| *id).collect();
        let (mut pending, mut seen) =
            (Vec::from_iter((!pools.is_empty()).then_some(&self.model.step)), HashSet::default());
        while let Some(expr) = pending.pop() {
            let mut visit = |part| pending.extend(seen.insert(Expr::id(part)).then_some(part));
            match expr.kind() {
                ExprKind::Call(id, _) if pools.contains(id) => {
                    let message = "a `Gen` of strings or uninterpreted values is not supported in a step";
                    let help = "pick the names from a constant set";
                    return Err(Box::new(other_error(expr.span(), message).with_help(help)));
                }
                ExprKind::Call(id, _) => visit(&self.model.definitions[id.0 as usize].body),
                _ => {}
            }
            expr.for_each_child(visit);
        }
        Ok(())
    }

    /// Gives each pool the spec's own literals of its type, and a fresh name for each value taken from it.
    pub(super) fn fill_pools(&mut self) {
        let literals = &self.catalog.texts.literals;
        for (sort, (id, counts)) in std::mem::take(&mut self.generator.pools) {
            let span = counts[0].span();
            let string = |text: String| Expr::constant(Value::Str(text.into()), span);
            let known =
                literals.iter().filter(|text| text.rsplit_once("_OF_").map(|(_, sort)| sort) == sort.as_deref());
            let known = Expr::constant(Value::Set(known.cloned().map(Value::Str).collect()), span);
            let (local, number) = self.local(&"number".into(), span);
            let suffix = sort.map_or(String::new(), |sort| format!("_OF_{sort}"));
            let name = [Expr::op(Op::ToText, [number], span), string(suffix)]
                .into_iter()
                .fold(string("fresh".into()), |name, more| Expr::op(Op::Concat, [name, more], span));
            let clashes = Expr::constant(literals.iter().filter(|text| text.starts_with("fresh")).count() as i64, span);
            let total = counts.into_iter().fold(clashes, |total, count| Expr::op(Op::Add, [total, count], span));
            let numbers = Expr::op(Op::Range, [Expr::constant(1, span), total], span);
            let fresh = Expr::new(ExprKind::Bind(Binder::Map, local, numbers, name), span);
            self.model.definitions[id.0 as usize].body = Expr::op(Op::Union, [known, fresh], span);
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
