//! The values worth showing beside an expression: its operands, and the parts of the state that it reads.

use super::Reason;
use super::probe::Probe;
use crate::scope::Scope;
use bmc_eval::{apply, members};
use bmc_ir::{Budget, Expr, ExprKind, HashSet, Input, LazySet, Op, Table, Value};
use std::collections::VecDeque;

const MOST_VALUES: usize = 8;
/// How many subexpressions are looked at, the outermost first.
const MOST_PARTS: usize = 200;

pub fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Const(_))
}

pub fn add_values(reason: &mut Reason, probe: &mut Probe, expr: &Expr, scope: &Scope) {
    let mut shown: HashSet<String> = HashSet::default();
    for part in parts(probe, expr) {
        let Some(label) = label(probe, &part, expr).filter(|label| shown.insert(label.clone())) else { continue };
        let Some(value) = probe.value(&part, scope) else { continue };
        let is_bound = reason.bindings.iter().any(|(name, own)| **name == label && *own == value);
        let is_evident =
            value.display(probe.model().dialect).to_string().trim_matches(['(', ')']) == label.trim_matches(['(', ')']);
        let is_rule = matches!(&value, Value::Lazy(set) if !matches!(**set, LazySet::Range(..)));
        if !is_bound && !is_evident && !is_rule && !matches!(value, Value::Operator(_)) {
            reason.values.push((label, value));
        }
        if reason.values.len() == MOST_VALUES {
            break;
        }
    }
    reason.misfit = misfit(probe, expr, scope);
}

/// The subexpressions that have a value here, down to names and to places such as `f[k].field`.
fn parts(probe: &Probe, expr: &Expr) -> Vec<Expr> {
    let analysis = probe.program.analysis();
    let known = analysis.free_locals(expr);
    let (mut parts, mut open) = (Vec::new(), VecDeque::from([(expr, expr.span())]));
    for _ in 0..MOST_PARTS {
        let Some((part, parent)) = open.pop_front() else { break };
        let has_value = analysis.free_locals(part).iter().all(|local| known.contains(local));
        let is_name = matches!(part.kind(), ExprKind::Var(_) | ExprKind::Next(_) | ExprKind::Local(_));
        // A part with its parent's span was made by the front end, and has no text of its own.
        let is_written = is_name || part.span() != parent;
        let is_shown = has_value && is_written && is_informative(part);
        parts.extend(is_shown.then(|| part.clone()));
        match part.kind() {
            ExprKind::Op(Op::Get | Op::Nth, _) if is_shown => open.extend(keys(part).map(|key| (key, part.span()))),
            ExprKind::Named(..) if is_shown => {}
            _ => part.for_each_child(|child| open.push_back((child, part.span()))),
        }
    }
    parts
}

/// The keys on the way to a place.
fn keys(place: &Expr) -> impl Iterator<Item = &Expr> {
    fn operands(place: &Expr) -> Option<&[Expr]> {
        if let ExprKind::Op(Op::Get | Op::Nth, args) = place.kind() { Some(args) } else { None }
    }
    std::iter::successors(operands(place), |args| operands(args.first()?)).filter_map(<[Expr]>::last)
}

/// False for literals, operators, and structures that are written out part by part.
fn is_informative(part: &Expr) -> bool {
    !matches!(part.kind(), ExprKind::Const(_) | ExprKind::Lambda(..) | ExprKind::Op(Op::Table(..) | Op::SetOf, _))
}

fn label(probe: &Probe, part: &Expr, whole: &Expr) -> Option<String> {
    let variable = |index: u32| &probe.model().variables[index as usize].name;
    match part.kind() {
        _ if part.id() == whole.id() && probe.text(part.span()).is_some() => None,
        ExprKind::Var(own) => Some(variable(own.0).to_string()),
        ExprKind::Next(own) => Some(format!("{}'", variable(own.0))),
        ExprKind::Local(local) => probe.name_of(*local).map(|name| name.to_string()),
        _ => {
            let text = probe.text(part.span())?;
            // The prime may stand further out, as in `(x + 1)'`.
            let reads_next = probe.program.analysis().inputs(part).iter().any(|input| matches!(input, Input::Next(_)));
            Some(if reads_next && !text.contains('\'') { format!("({text})'") } else { text })
        }
    }
}

/// For a false `in` or `subseteq`, the innermost part of the left side that does not fit, unless that is all of it.
fn misfit(probe: &mut Probe, formula: &Expr, scope: &Scope) -> Option<(Value, Value)> {
    let ExprKind::Op(op @ (Op::In | Op::Subset), args) = formula.kind() else { return None };
    let (value, set) = (probe.value(args.first()?, scope)?, probe.value(args.last()?, scope)?);
    let set = if *op == Op::Subset { Value::Lazy(LazySet::Powerset(set).into()) } else { set };
    let inner = |(value, set): &(Value, Value)| {
        let is_outside = |(part, set): &(Value, Value)| {
            apply(&Op::In, &[part.clone(), set.clone()], &probe.budget) == Ok(Value::Bool(false))
        };
        demands(value, set, &probe.budget)?.into_iter().find(is_outside)
    };
    std::iter::successors(inner(&(value, set)), inner).last()
}

/// The parts of a value, each with the set that it must be in for the whole to be in `set`.
fn demands(value: &Value, set: &Value, budget: &Budget) -> Option<Vec<(Value, Value)>> {
    let Value::Lazy(set) = set else { return None };
    let each = |parts: &[Value], set: &Value| parts.iter().map(|part| (part.clone(), set.clone())).collect();
    let fields = |table: &Table, sets: &Table| {
        table.iter().filter_map(|(key, part)| Some((part.clone(), sets.get(&key)?.clone()))).collect()
    };
    Some(match (value, &**set) {
        (Value::Table(table), LazySet::Functions(_, _, set) | LazySet::Lists(_, set, _)) => each(table.values(), set),
        (Value::Table(table), LazySet::Product(sets)) => fields(table, sets),
        (_, LazySet::Powerset(set)) => each(&members(value, budget).ok()?, set),
        _ => return None,
    })
}
