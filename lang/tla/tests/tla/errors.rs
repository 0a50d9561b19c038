use crate::{Spec, spec};

#[test]
fn faults_have_a_place_even_in_unused_definitions() {
    for (body, error) in [
        ("Count == 1  A == Cuont", "2:18: unknown name `Cuont` (did you mean `Count`?)"),
        ("A == 1 + 1", "2:8: unknown name `+` (add Naturals to EXTENDS)"),
        ("A == B  B == 1", "2:6: `B` is used before it is defined"),
        ("A == 1  A == 2", "2:9: `A` is already defined"),
        ("F(a) == a  A == F(1, 2)", "2:17: `F` takes 1 argument, but is given 2"),
        ("F(G(_)) == G(1)  A == F(1)", "2:25: expected an operator of 1 argument"),
        ("F(a) == a  A == F(LAMBDA b : b)", "2:19: expected an expression, found an operator"),
        ("RECURSIVE F(_)", "2:11: `F` is declared RECURSIVE but never defined"),
        ("A == @", "2:6: `@` has a meaning only in"),
        ("A == [a |-> 1, a |-> 2]", "2:16: the field `a` is given twice"),
        (r"A == TRUE /\ TRUE \/ TRUE", r"2:19: `\/` after `/\` is ambiguous without parentheses"),
        ("A == 1 = 1 = 1", "2:12: `=` after `=` is ambiguous"),
        ("A == /\\ 1 =\n     /\\ TRUE", "3:6: expected an expression, found `/\\` (an item of a bullet list"),
        ("A == (1\nB == 2", "3:1: expected `)`, found `B`"),
        ("A == IF TRUE THEN 1", "3:1: expected `ELSE`, found the end of the module"),
        ("A = 1", "2:3: expected `==`, found `=`"),
        ("A == \"é\" ; 1", "2:10: unexpected character ';'"),
        ("A == \"open", "2:6: this string is never closed"),
        ("(* (* *)", "2:1: this comment is never closed"),
        ("EXTENDS Natrals", "2:9: cannot find the module Natrals (did you mean Naturals?)"),
        ("EXTENDS Main", "2:9: the module Main depends on itself"),
        ("VARIABLE x  A == (x')'", "2:19: an action cannot be primed"),
        (
            "VARIABLE x  P(a) == a'  Q(b) == P(b)  A == Q(x')",
            "2:46: an action cannot be passed to `Q`, which primes it",
        ),
        ("VARIABLE x  A == [](x' = x)", "2:21: an action in a temporal formula needs a subscript"),
        ("VARIABLE x  A == ENABLED []x", "2:26: a temporal formula cannot be under ENABLED"),
        ("VARIABLE x  ASSUME x", "2:20: an expression that reads variables cannot be an assumption"),
        ("(* --algorithm A { skip } *)", "2:4: this PlusCal algorithm has not been translated"),
    ] {
        spec(body).fails_with(&format!("Main.tla:{error}"));
    }
}

#[test]
fn unsupported_operators_are_refused_only_when_reached() {
    let base = spec("EXTENDS TLC, IOUtils  VARIABLE x  Init == x = 0  Next == x' = x  Both == Next \\cdot Next");
    assert_eq!(base.states_after(1), ["0"]);
    for (step, error) in [
        ("Both", "`\\cdot`"),
        ("x' = IOExec(<<>>)", "`IOExec` cannot be checked"),
        ("x' = RandomElement({1})", "`RandomElement` cannot be checked"),
        ("x' = 1.5", "real numbers"),
    ] {
        base.clone().with(|request| request.step = Some(step.into())).fails_with(error);
    }
}

#[test]
fn deep_input_is_refused() {
    for repeated in ["(", "~", "B!", "{", "1 + ", "<<1>>[", "LET a == ", "CASE 1 -> 1 [] 1 -> ", "\\E a, b \\in {} : "]
    {
        spec(&format!("A == {}1", repeated.repeat(50_000))).fails_with("nested more than 2000 deep");
    }
    spec("CONSTANTS A, B  Init == A  Next == A").config("CONSTANTS A <- B B <- A").fails_with("more than 10000 levels");
    spec(&format!("EXTENDS Naturals  A == 0{}", " + 1".repeat(500))).holds("A = 500");
}

#[test]
fn no_cut_of_a_spec_panics() {
    let text = r#"---- MODULE Main ----
EXTENDS Integers  CONSTANT _ ++ _  VARIABLE x
f[n \in Nat] == CASE n = 0 -> "é\"" [] OTHER -> [<<x>> EXCEPT ![1].a = @]
Init == LET g(h(_)) == h(1) IN x ∈ {g(LAMBDA y : y) : <<a, b>> \in {}}
Next == /\ [x' = f[0]]_x (* note *)
        /\ ENABLED <<Init!1>>_<<x>> \/ \h1F = 1.5
THEOREM ASSUME NEW p PROVE WF_x(Next) <1>1. QED BY DEF f
===="#;
    let cuts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    for (&start, &end) in cuts.iter().zip(&cuts[1..]) {
        assert!(Spec::default().file("Main.tla", &text[..start]).lower().is_err());
        // Dropping one character may leave a good spec.
        let _ = Spec::default().file("Main.tla", &[&text[..start], &text[end..]].concat()).lower();
    }
}
