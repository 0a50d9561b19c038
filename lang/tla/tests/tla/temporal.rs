use crate::spec;
use bmc_ir::{Expr, ExprKind, Model};

/// The operators of a formula in prefix order, with calls followed.
fn shape(model: &Model, expr: &Expr) -> String {
    let mut children = Vec::new();
    expr.for_each_child(|child| children.push(shape(model, child)));
    match expr.kind() {
        ExprKind::Op(op, _) => format!("{op:?}({})", children.join(" ")),
        ExprKind::Var(_) => "x".into(),
        ExprKind::Next(_) => "x'".into(),
        ExprKind::Call(id, args) if args.is_empty() => shape(model, &model.definitions[id.0 as usize].body),
        ExprKind::Named(..) => children.concat(),
        other => format!("{other:?}"),
    }
}

#[test]
fn formulas_lower_to_the_temporal_operators() {
    let base = spec("VARIABLE x  Init == x  Next == x'  Often(P) == []<>P");
    for (formula, expected) in [
        ("x ~> ~x", "Always(Implies(x Eventually(Not(x))))"),
        ("[][Next]_x", "Always(Or(x' Eq(x' x)))"),
        ("WF_x(Next)", "WeakFair(And(x' Not(Eq(x' x))))"),
        ("<><<Next>>_x", "Eventually(And(x' Not(Eq(x' x))))"),
        ("[]x <=> x", "And(Implies(Always(x) x) Implies(x Always(x)))"),
        // A name for a state predicate must not be bound to its value in the first state.
        ("Often(~x)", "Always(Eventually(Not(x)))"),
        ("LET P == ~x IN []P", "Always(Not(x))"),
    ] {
        let model = base.clone().with(|request| request.temporal = Some(vec![formula.into()])).model();
        assert_eq!(shape(&model, &model.temporal[0].expr), expected);
        assert!(!model.stutters);
    }
}
