use crate::{Spec, spec};

fn with_counter(body: &str) -> Spec {
    let counter = r"
EXTENDS Integers
CONSTANT Step(_)
VARIABLE n
LOCAL Hidden == 0
Init == n = Hidden
Next == n' = Step(n)
Stay == UNCHANGED n";
    spec(body).module("Counter", counter)
}

#[test]
fn each_instance_has_its_own_substitution() {
    let body = r"
EXTENDS Integers
VARIABLES n, m
Step(k) == k + 1
INSTANCE Counter
Other == INSTANCE Counter WITH n <- m, Step <- LAMBDA k : k + 10
Start == Init /\ Other!Init
Move == (Next /\ Other!Stay) \/ (Stay /\ Other!Next)";
    assert_eq!(with_counter(body).config("INIT Start NEXT Move").states_after(2), ["0 20", "1 10", "2 0"]);
}

#[test]
fn instances_take_parameters_and_stand_in_a_let() {
    let body = r"
EXTENDS Integers
VARIABLES a, b
C(v, by) == INSTANCE Counter WITH n <- v, Step <- LAMBDA k : k + by
Init == C(a, 0)!Init /\ C(b, 0)!Init
Next == \E d \in {1, 2} : C(a, d)!Next /\ LET I == INSTANCE Counter WITH n <- b, Step <- LAMBDA k : k - d IN I!Next";
    assert_eq!(with_counter(body).states_after(1), ["1 -1", "2 -2"]);
}

#[test]
fn a_variable_may_stand_for_an_expression() {
    let body = r"
EXTENDS Integers
VARIABLES a, b
Sum == INSTANCE Counter WITH n <- a + b, Step <- LAMBDA k : k + 1
Init == a = 0 /\ b = 0
Next == a' \in 0..1 /\ b' \in 0..1 /\ Sum!Next";
    assert_eq!(with_counter(body).states_after(1), ["0 1", "1 0"]);
}

#[test]
fn modules_nest_and_follow_one_another() {
    let text = r"---- MODULE Main ----
EXTENDS Later
CONSTANT Outer
  ---- MODULE Inner ----
  CONSTANT Own
  RECURSIVE Wrap(_)
  Wrap(S) == IF S = {} THEN <<Outer, Own>> ELSE {Wrap({})}
  ====
I(k) == INSTANCE Inner WITH Own <- k
====
---- MODULE Later ----
Two == 2
====";
    Spec::default().file("Main.tla", text).config("CONSTANT Outer = 1").holds("I(Two)!Wrap({0}) = {<<1, 2>>}");
}

#[test]
fn modules_that_declare_one_name_share_it() {
    let twins =
        spec("EXTENDS A, B  CONSTANT N").module("A", "CONSTANT N  InA == N").module("B", "CONSTANT N  InB == N");
    twins.config("CONSTANT N = 3").holds("<<InA, InB, N>> = <<3, 3, 3>>");
}

#[test]
fn faults_in_an_instance_are_named() {
    with_counter("VARIABLE n  I == INSTANCE Counter").fails_with("gives no value to `Step`");
    with_counter("VARIABLE n  Step(k) == k  I == INSTANCE Counter WITH z <- 1")
        .fails_with("no constant or variable `z`");
    with_counter("VARIABLE n  Step(k) == k  I == INSTANCE Counter  A == I!Hidden").fails_with("no definition `Hidden`");
    with_counter("VARIABLE m  Step(k) == k  I == INSTANCE Counter WITH n <- m'")
        .fails_with("substituted for a variable");
}
