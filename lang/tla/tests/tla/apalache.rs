use crate::{Spec, spec};
use bmc_ir::{ExprKind, Type};
use std::assert_matches;

fn typed(annotation: &str, init: &str) -> Spec {
    let aliases = "(* @typeAlias: pair = <<Bool, Bool>>; @typeAlias: LOOP = Set(LOOP); *)";
    spec(&format!("EXTENDS Apalache {aliases}\nVARIABLE\n\\* @type: {annotation};\nx\n{init}\nNext == x' := x"))
}

#[test]
fn annotations_become_hints() {
    let (int, boolean) = (|| Box::new(Type::Int), || Type::Bool);
    for (annotation, hint) in [
        ("Int -> Seq(Int)", Type::Map(int(), Box::new(Type::List(int())))),
        ("Set($pair)", Type::Set(Box::new(Type::Tuple(vec![boolean(), boolean()])))),
        ("[a: NODE]", Type::Record(vec![("a".into(), Type::Opaque("NODE".into()))])),
        ("{ // why\n\\* a: Str }", Type::Record(vec![("a".into(), Type::Str)])),
        ("A(Int) | B(Bool)", Type::Variant(vec![("A".into(), Type::Int), ("B".into(), boolean())])),
        ("LOOP", Type::Unknown),
        ("Set(", Type::Unknown),
    ] {
        assert_eq!(typed(annotation, "Init == TRUE").model().variables[0].hint, hint, "{annotation}");
    }
}

#[test]
fn gen_makes_every_value_up_to_a_size() {
    for (annotation, count) in [
        ("Set($pair)", 1 + 4 + 6),
        ("Seq(Bool)", 1 + 2 + 4),
        ("Bool -> Bool", 1 + 4 + 4),
        ("{ a: Bool, b: A(Bool) | B(Bool) }", 2 * 4),
    ] {
        assert_eq!(typed(annotation, "Init == x = Gen(2)").states_after(0).len(), count, "{annotation}");
    }
    let shared = "Init == LET \\* @type: Bool;\n b == Gen(1) IN x = <<b, b, Gen(1)>>";
    assert_eq!(typed("Seq(Bool)", shared).states_after(0).len(), 4);
    let each = r"Init == x = [i \in {1, 2} |-> [j \in {3} |-> Gen(1)]]";
    assert_eq!(typed("Int -> Int -> NODE", each).states_after(0).len(), 4);
    let names = typed("NODE", r#"Known == {"a_OF_NODE", "b"}  Init == x = Gen(1)"#).states_after(0);
    assert_eq!(names, [r#""a_OF_NODE""#, r#""fresh1_OF_NODE""#]);
}

#[test]
fn gen_is_refused_where_it_would_miss_values() {
    typed("?", "Init == x = Gen(1)").fails_with("the type of this `Gen` is not known");
    typed("Seq(Bool)", "\\* @type: Bool;\nAny == Gen(1)  Init == x = [i \\in {1, 2} |-> Any]")
        .fails_with("inside a comprehension");
}

#[test]
fn gen_draws_no_names_in_a_step() {
    let stepping = |annotation, step: &str| {
        let text = format!("Init == x = Gen(1)  Draw == x' = Gen(1)  Again == {step}");
        typed(annotation, &text).with(|request| request.step = Some("Again".into()))
    };
    for annotation in ["Str", "Set(NODE)", "{ a: Bool, b: Seq(Str) }"] {
        stepping(annotation, "Draw")
            .fails_with("a `Gen` of strings or uninterpreted values is not supported in a step");
    }
    assert_eq!(stepping("Str", "x' = x").states_after(1), [r#""fresh1""#]);
    assert_eq!(stepping("Bool", "Draw").states_after(1).len(), 2);
}

#[test]
fn a_constant_initialiser_freezes_constants() {
    let text = r"EXTENDS Naturals  CONSTANT N  VARIABLE x  ASSUME N > 1  Init == x = 0  Next == x' = x + N'";
    spec(text).fails_with("the constant `N` has no value");
    assert_eq!(
        spec(text).with(|request| request.constant_init = Some(r"N \in 1..3".into())).states_after(2),
        ["2 4", "3 6"]
    );
}

#[test]
fn override_definitions_replace_others() {
    spec("A == 1  B == A  OVERRIDE_A == 2").holds("B = 2");
}

#[test]
fn an_invariant_may_take_the_trace() {
    let traced = typed("Int", "Init == x = 0  Inv(states) == states[1].x = 0");
    let model = traced.with(|request| request.invariants = Some(vec!["Inv".into()])).model();
    assert_matches!(model.invariants[0].expr.kind(), ExprKind::Lambda(params, _) if params.len() == 1);
}
