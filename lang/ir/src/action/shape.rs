//! Binds a variable that an initial condition describes only part by part, as in `r.f = 1 /\ r.g \in S`.
//!
//! The parts give a set that holds every value that the variable can have. The conjuncts stay, as guards.

use super::plan::{Form, Grip, Plan, best_grips};
use super::planner::Planner;
use crate::{Binder, Dialect, Expr, ExprKind, Kind, LazySet, LocalId, Op, Set, Span, Type, Value, VarId, with_stack};
use std::sync::Arc;

/// A variable and the keys that lead to one of its parts.
#[derive(Clone)]
struct Path {
    variable: VarId,
    keys: Vec<Key>,
}

#[derive(Clone, PartialEq)]
enum Key {
    Literal(Value),
    Local(LocalId),
}

impl Path {
    fn then(&self, key: Key) -> Path {
        Path { variable: self.variable, keys: self.keys.iter().cloned().chain([key]).collect() }
    }
}

enum Shape {
    Exactly(Expr),
    Within(Expr),
}

impl Shape {
    fn set(self) -> Expr {
        match self {
            Shape::Exactly(value) => Expr::op(Op::SetOf, [value.clone()], value.span()),
            Shape::Within(set) => set,
        }
    }
}

impl Planner<'_> {
    /// A plan for each variable that the conjuncts read, do not bind well, and describe part by part.
    pub(super) fn bind_by_parts(&self, conjuncts: &[Plan]) -> Vec<Plan> {
        let grips = best_grips(conjuncts.iter());
        let variables = (0..).map(VarId).zip(&self.model.variables);
        let loose = variables.filter(|(variable, _)| grips.get(variable) < Some(&Grip::Choice));
        let plans = loose.filter_map(|(variable, declared)| {
            let readers = conjuncts.iter().filter(|part| part.needs.contains(&variable));
            let facts: Vec<Expr> = readers.map(|part| part.formula.clone()).collect();
            let span = facts.first()?.span();
            // An annotation in TLA+ is not checked, so it must not take values out of a set that the spec gives.
            let is_doubtful = self.model.dialect == Dialect::Tla && grips.get(&variable) == Some(&Grip::Unbounded);
            let hint = if is_doubtful { &Type::Unknown } else { &declared.hint };
            let shape = self.table_shape(&Path { variable, keys: Vec::new() }, hint, &facts)?;
            let (Shape::Exactly(input) | Shape::Within(input)) = &shape;
            let needs = self.needs(input);
            let form = match shape {
                Shape::Exactly(value) => Form::Assign(variable, value),
                Shape::Within(set) => Form::Member(variable, set),
            };
            Some(Plan::new(&Expr::constant(true, span), form, needs))
        });
        plans.collect()
    }

    fn is_at(&self, expr: &Expr, variable: VarId, keys: &[Key]) -> bool {
        let Some((last, keys)) = keys.split_last() else { return self.target(expr) == Some(variable) };
        let expr = self.resolve(expr);
        let ExprKind::Op(Op::Get, args) = expr.kind() else { return false };
        let key = match self.resolve(&args[1]).kind() {
            ExprKind::Const(value) => Key::Literal(value.clone()),
            ExprKind::Local(local) => Key::Local(*local),
            _ => return false,
        };
        key == *last && self.is_at(&args[0], variable, keys)
    }

    fn is_keys_of(&self, expr: &Expr, path: &Path) -> bool {
        matches!(self.resolve(expr).kind(), ExprKind::Op(Op::Keys, args) if self.is_at(&args[0], path.variable, &path.keys))
    }

    /// The `e` of a fact `subject op e`, where `e` does not read the variable itself.
    fn other_side(&self, facts: &[Expr], op: Op, path: &Path, is_subject: impl Fn(&Expr) -> bool) -> Option<Expr> {
        facts.iter().find_map(|fact| {
            let ExprKind::Op(own, args) = fact.kind() else { return None };
            let [left, right] = &args[..] else { return None };
            let fits =
                |subject, other| *own == op && is_subject(subject) && !self.needs(other).contains(&path.variable);
            (fits(left, right).then_some(right).or((op == Op::Eq && fits(right, left)).then_some(left))).cloned()
        })
    }

    fn shape(&self, path: &Path, hint: &Type, facts: &[Expr]) -> Option<Shape> {
        let stated = |op| self.other_side(facts, op, path, |expr| self.is_at(expr, path.variable, &path.keys));
        let subsets = |set: Expr| Expr::op(Op::Powerset, [set.clone()], set.span());
        (stated(Op::Eq).map(Shape::Exactly))
            .or_else(|| stated(Op::In).or_else(|| stated(Op::Subset).map(subsets)).map(Shape::Within))
            .or_else(|| with_stack(|| self.table_shape(path, hint, facts)))
            .or_else(|| Some(Shape::Within(Expr::constant(universe(hint)?, Span::NONE))))
    }

    fn table_shape(&self, path: &Path, hint: &Type, facts: &[Expr]) -> Option<Shape> {
        let (kind, mut fields): (Kind, Vec<(Value, &Type)>) = match hint {
            Type::Record(fields) => {
                (Kind::Record, fields.iter().map(|(key, t)| (Value::Str(key.clone()), t)).collect())
            }
            Type::Tuple(items) => (Kind::Tuple, (1..).map(Value::from).zip(items).collect()),
            Type::Map(_, values) => return self.map_shape(path, values, facts),
            Type::Unknown => return self.map_shape(path, hint, facts),
            _ => return None,
        };
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let field_set = |(key, hint): &(Value, &Type)| self.shape(&path.then(Key::Literal(key.clone())), hint, facts);
        let sets: Vec<Expr> = fields.iter().map(|field| field_set(field).map(Shape::set)).collect::<Option<_>>()?;
        let keys = fields.into_iter().map(|(key, _)| key).collect();
        Some(Shape::Within(Expr::op(Op::Product(self.kind(kind), keys), sets, facts.first()?.span())))
    }

    /// From `DOMAIN f = S` and `\A k \in S: ...`.
    fn map_shape(&self, path: &Path, values: &Type, facts: &[Expr]) -> Option<Shape> {
        let keys = self.other_side(facts, Op::Eq, path, |expr| self.is_keys_of(expr, path))?;
        let (kind, span) = (self.kind(Kind::Map), keys.span());
        let from_fact = |fact: &Expr, hint: &Type| {
            let ExprKind::Bind(Binder::Forall, key, set, body) = fact.kind() else { return None };
            if !self.is_keys_of(set, path) && !alike(&self.resolve(set), &self.resolve(&keys)) {
                return None;
            }
            let mut inner = Vec::new();
            self.list_conjuncts(body, &mut inner);
            let for_each_key = |binder, body| Expr::new(ExprKind::Bind(binder, *key, keys.clone(), body), span);
            let values = match self.shape(&path.then(Key::Local(*key)), hint, &inner)? {
                Shape::Exactly(value) => return Some(Shape::Exactly(for_each_key(Binder::Tabulate(kind), value))),
                Shape::Within(set) if !self.analysis.free_locals(&set).contains(key) => set,
                Shape::Within(set) => Expr::op(Op::Flatten, [for_each_key(Binder::Map, set)], span),
            };
            Some(Shape::Within(Expr::op(Op::Functions(kind), [keys.clone(), values], span)))
        };
        // What a fact states is narrower than what the declared type allows.
        let described = |hint| facts.iter().find_map(|fact| from_fact(fact, hint));
        described(&Type::Unknown).or_else(|| described(values)).or_else(|| {
            let values = Expr::constant(universe(values)?, span);
            Some(Shape::Within(Expr::op(Op::Functions(kind), [keys.clone(), values], span)))
        })
    }

    fn list_conjuncts(&self, formula: &Expr, conjuncts: &mut Vec<Expr>) {
        let formula = self.resolve(formula);
        match formula.kind() {
            ExprKind::Op(Op::And, args) => {
                args.iter().for_each(|arg| with_stack(|| self.list_conjuncts(arg, conjuncts)))
            }
            _ => conjuncts.push(formula),
        }
    }

    fn kind(&self, in_quint: Kind) -> Kind {
        match self.model.dialect {
            Dialect::Quint => in_quint,
            Dialect::Tla => Kind::Function,
        }
    }
}

/// Every value of a simple type.
fn universe(hint: &Type) -> Option<Value> {
    match hint {
        Type::Bool => Some(Value::Set(Set::booleans())),
        Type::Int => Some(Value::Lazy(Arc::new(LazySet::Integers))),
        _ => None,
    }
}

/// Whether two expressions are plainly the same.
fn alike(a: &Expr, b: &Expr) -> bool {
    let all_alike =
        |a: &[Expr], b: &[Expr]| a.len() == b.len() && with_stack(|| a.iter().zip(b).all(|(a, b)| alike(a, b)));
    match (a.kind(), b.kind()) {
        _ if a.id() == b.id() => true,
        (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
        (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Op(f, a), ExprKind::Op(g, b)) => f == g && all_alike(a, b),
        (ExprKind::Call(f, a), ExprKind::Call(g, b)) => f == g && all_alike(a, b),
        _ => false,
    }
}
