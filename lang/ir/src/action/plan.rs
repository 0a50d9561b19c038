//! A formula's structure, with what each part needs and can bind, before its conjuncts are put in order.

use crate::{Arm, Expr, ExprKind, LocalId, Op, Span, Text, Value, VarId};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(super) type Variables = BTreeSet<VarId>;

/// How well a formula binds a variable. Of several conjuncts, the best one binds it and the others check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    /// On some paths only.
    Partial,
    /// To any member of a set that looks infinite.
    Unbounded,
    /// To one of several values.
    Choice,
    /// To one value.
    Exact,
}

#[derive(Clone)]
pub(super) struct Plan {
    /// The formula itself, which serves as a guard when nothing is left for it to bind.
    pub formula: Expr,
    /// The variables that must have values before it runs.
    pub needs: Variables,
    pub binds: BTreeMap<VarId, Grip>,
    pub form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Guard,
    /// A formula that might bind the variables it needs, but cannot be opened. The words say where they would be bound.
    Opaque(&'static str),
    Assign(VarId, Expr),
    /// `x' = y'`, which binds whichever has no value yet. Each side comes with its expression.
    Same([(VarId, Expr); 2]),
    Member(VarId, Expr),
    All(Vec<Plan>),
    Any(Vec<Plan>),
    Pick(LocalId, Expr, Rc<Plan>),
    If(Expr, Rc<Plan>, Rc<Plan>),
    Match(Expr, Vec<Arm<Plan>>, Option<Rc<Plan>>),
    Let(LocalId, Expr, Rc<Plan>),
    Named(Text, Span, Rc<Plan>),
}

impl Plan {
    /// A plan that needs `needs` itself, besides what its parts need.
    pub fn new(formula: &Expr, form: Form, mut needs: Variables) -> Plan {
        let parts = form.parts();
        let mut binds = match &form {
            Form::Opaque(_) => needs.iter().map(|variable| (*variable, Grip::Partial)).collect(),
            Form::Assign(variable, _) => [(*variable, Grip::Exact)].into(),
            Form::Same([(left, _), (right, _)]) => [(*right, Grip::Partial), (*left, Grip::Exact)].into(),
            Form::Member(variable, set) => [(*variable, grip_of_pick(set))].into(),
            Form::All(_) => best_grips(parts.iter().copied()),
            _ => common_grips(&parts),
        };
        let loosest = match &form {
            Form::Pick(_, set, _) => grip_of_pick(set),
            Form::Any(_) => Grip::Choice,
            _ => Grip::Exact,
        };
        binds.values_mut().for_each(|grip| *grip = loosest.min(*grip));
        let conjuncts = parts.iter().filter(|_| matches!(form, Form::All(_)));
        let bound_within: Variables = conjuncts.flat_map(|part| part.binds_unaided()).collect();
        needs.extend(parts.iter().flat_map(|part| &part.needs).filter(|variable| !bound_within.contains(variable)));
        Plan { formula: formula.clone(), needs, binds, form }
    }

    /// The variables that it binds on every path, without reading them first.
    fn binds_unaided(&self) -> impl Iterator<Item = VarId> {
        let sure =
            self.binds.iter().filter(|(variable, grip)| **grip > Grip::Partial && !self.needs.contains(variable));
        sure.map(|(variable, _)| *variable)
    }

    /// Whether it plainly gives no state, as the last branch of a `CASE` does.
    pub fn is_dead_end(&self) -> bool {
        matches!(self.formula.kind(), ExprKind::Const(Value::Bool(false)) | ExprKind::Op(Op::Fail(_), _))
    }
}

impl Form {
    fn parts(&self) -> Vec<&Plan> {
        match self {
            Form::Guard | Form::Opaque(_) | Form::Assign(..) | Form::Same(_) | Form::Member(..) => Vec::new(),
            Form::All(parts) | Form::Any(parts) => parts.iter().collect(),
            Form::Pick(_, _, body) | Form::Let(_, _, body) | Form::Named(_, _, body) => vec![body],
            Form::If(_, then, otherwise) => vec![then, otherwise],
            Form::Match(_, arms, default) => arms.iter().map(|arm| &arm.body).chain(default.as_deref()).collect(),
        }
    }
}

/// The best grip that any of some conjuncts has on each variable.
pub(super) fn best_grips<'p>(conjuncts: impl Iterator<Item = &'p Plan>) -> BTreeMap<VarId, Grip> {
    let mut best = BTreeMap::new();
    for (&variable, &grip) in conjuncts.flat_map(|conjunct| &conjunct.binds) {
        best.entry(variable).and_modify(|known| *known = grip.max(*known)).or_insert(grip);
    }
    best
}

/// The grip on each variable that holds whichever branch is taken.
fn common_grips(branches: &[&Plan]) -> BTreeMap<VarId, Grip> {
    let mut common = best_grips(branches.iter().copied());
    for branch in branches.iter().filter(|branch| !branch.is_dead_end()) {
        for (variable, grip) in &mut common {
            *grip = branch.binds.get(variable).map_or(Grip::Partial, |own| *own.min(grip));
        }
    }
    common
}

fn grip_of_pick(set: &Expr) -> Grip {
    fn looks_infinite(set: &Expr) -> bool {
        match set.kind() {
            ExprKind::Const(value) => matches!(value, Value::Lazy(_)),
            ExprKind::Op(Op::Lists(_), args) if args.len() == 1 => true,
            ExprKind::Op(Op::Minus, args) => crate::with_stack(|| looks_infinite(&args[0])),
            ExprKind::Op(Op::Lists(_) | Op::Powerset | Op::Functions(_) | Op::Product(..) | Op::Union, args) => {
                crate::with_stack(|| args.iter().any(looks_infinite))
            }
            _ => false,
        }
    }
    if looks_infinite(set) { Grip::Unbounded } else { Grip::Choice }
}
