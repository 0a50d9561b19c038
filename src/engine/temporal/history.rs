//! Trace invariants, as state invariants of a model that has one more variable: the list of its states so far.

use bmc_ir::{Dialect, Expr, ExprKind, Finding, Kind, Model, Op, Property, Set, Span, Type, Value, VarId, Variable};

pub fn is_trace_invariant(invariant: &Property) -> bool {
    matches!(invariant.expr.kind(), ExprKind::Lambda(..))
}

/// Adds the variable if any invariant needs it.
pub fn remember(model: &mut Model) {
    if !model.invariants.iter().any(is_trace_invariant) {
        return;
    }
    let at = |kind| Expr::new(kind, Span::NONE);
    let op = |op, args: &[Expr]| Expr::op(op, args, Span::NONE);
    let (record, list) =
        if model.dialect == Dialect::Quint { (Kind::Record, Kind::List) } else { (Kind::Function, Kind::Function) };
    let changing = (0..).map(VarId).zip(&model.variables).filter(|(_, variable)| !variable.frozen);
    let mut fields: Vec<_> = changing.map(|(id, variable)| (Value::Str(variable.name.clone()), id)).collect();
    fields.sort();
    let (names, values): (_, Vec<_>) = fields.into_iter().map(|(name, id)| (name, at(ExprKind::Next(id)))).unzip();
    let state = op(Op::Table(record, Set::from_sorted(names)), &values);

    let history = VarId(model.variables.len() as u32);
    model.variables.push(Variable { name: "history".into(), span: Span::NONE, frozen: false, hint: Type::Unknown });
    let recorded = |action: &Expr, earlier: Expr| {
        let grows = op(Op::Eq, &[at(ExprKind::Next(history)), op(Op::Append, &[earlier, state.clone()])]);
        Expr::op(Op::And, [action.clone(), grows], action.span())
    };
    model.init = recorded(&model.init, op(Op::Table(list, Set::default()), &[]));
    model.step = recorded(&model.step, at(ExprKind::Var(history)));
    for invariant in model.invariants.iter_mut().filter(|invariant| is_trace_invariant(invariant)) {
        let applied = ExprKind::Apply(invariant.expr.clone(), vec![at(ExprKind::Var(history))]);
        invariant.expr = Expr::new(applied, invariant.expr.span());
    }
}

/// Takes the variable out of a finding about `model`.
pub fn forget(finding: &mut Finding, model: &Model) {
    let (Finding::Violation { trace, .. } | Finding::Error { trace, .. } | Finding::Deadlock { trace }) = finding;
    trace.variables.truncate(model.variables.len());
    trace.states.iter_mut().for_each(|step| step.state.truncate(model.variables.len()));
}
