use crate::{Spec, spec};

fn machine(definitions: &str) -> Spec {
    spec(&format!("EXTENDS Integers\nVARIABLES x, y\nInit == x = 1 /\\ y = 10\n{definitions}"))
}

#[test]
fn arguments_are_passed_by_name() {
    for definitions in [
        r"Set(v, e) == v' = e  Next == Set(x, x + 1) /\ Set(y, y)",
        r"Is(v, e) == v = e  Next == Is(x', 2) /\ Is(y', y)",
        r"Both(A, B) == A /\ B  Next == Both(x' = 2, UNCHANGED y)",
        r"Keep(v) == UNCHANGED v  Outer(v) == Keep(<<v>>)  Next == x' = 2 /\ Outer(y)",
        r"Do(A(_), v) == A(v)  Bump(v) == v' = v + 1  Via(v) == Do(Bump, v)  Next == Via(x) /\ y' = y",
        r"Grows(e) == LET old == e IN old' = old + 1  Next == x' \in 0..5 /\ y' = y /\ Grows(x + y)",
        r"Next == LET Move == x' = 2  rest == <<y>> IN Move /\ UNCHANGED rest",
    ] {
        assert_eq!(machine(definitions).states_after(1), ["2 10"], "{definitions}");
    }
}

#[test]
fn a_prime_reaches_through_definitions_but_not_bound_names() {
    let definitions = r"
RECURSIVE Times(_)
Times(n) == IF n = 0 THEN 0 ELSE x + Times(n - 1)
Next == x' = 3 /\ \E old \in {x} : y' = (old + Times(2))' + Times(2)";
    assert_eq!(machine(definitions).states_after(1), ["3 9"]);
}

#[test]
fn a_level_found_late_in_a_recursion_is_not_lost() {
    let definitions = r"
RECURSIVE A(_), B(_)
C(n) == A(n - 1)
A(n) == IF n > 0 THEN C(n) ELSE B(n)
B(n) == x
Next == x' = A(1) + 1 /\ y' = C(1)'";
    assert_eq!(machine(definitions).states_after(1), ["2 2"]);
}

#[test]
fn a_recursion_may_prime_only_constant_arguments() {
    let mutual = "RECURSIVE A(_), B(_)  A(v) == B(v)  B(v) == (x + v)'";
    assert_eq!(machine(&format!(r"{mutual}  Next == x' = 2 /\ y' = A(5)")).states_after(1), ["2 7"]);
    machine(&format!(r"{mutual}  Next == x' = 2 /\ y' = A(x)")).fails_with("may prime this argument");
}

#[test]
fn unchanged_takes_nested_groups_and_expressions() {
    assert_eq!(machine("a == <<x>>  b == <<a, <<y, a>> >>  Next == UNCHANGED b").states_after(1), ["1 10"]);
    let sum = r"Next == x' \in 0..2 /\ y' \in {9, 10} /\ UNCHANGED (x + y)";
    assert_eq!(machine(sum).states_after(1), ["1 10", "2 9"]);
}

#[test]
fn subscripts_allow_or_forbid_stuttering() {
    assert_eq!(machine(r"Next == [x' = 2 /\ y' = y]_<<x, y>>").states_after(1), ["1 10", "2 10"]);
    assert_eq!(machine(r"Next == <<x' \in {1, 2} /\ y' = y>>_x").states_after(1), ["2 10"]);
}

#[test]
fn enabled_has_its_own_next_state() {
    let definitions = r"
Can(A) == ENABLED A
Next == x' = 5 /\ y' = LET Up == x' = x + 1 /\ x' < 3 IN <<ENABLED Up, Can(Up /\ x > 1)>>";
    assert_eq!(machine(definitions).states_after(1), ["5 <<TRUE, FALSE>>"]);
}

#[test]
fn an_initial_condition_assigns_through_parameters() {
    let text = r"VARIABLES x, y  Zero(v) == v = 0  Init == LET P == y \in {x, 1} IN Zero(x) /\ P  Next == FALSE";
    assert_eq!(spec(text).states_after(0), ["0 0", "0 1"]);
}
