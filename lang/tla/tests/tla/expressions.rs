use crate::spec;

#[test]
fn records_tuples_and_sequences_are_functions() {
    spec("EXTENDS Integers, Sequences").holds(
        r#"
        [b |-> 1, a |-> 2] = [k \in {"a", "b"} |-> IF k = "a" THEN 2 ELSE 1]
        <<2, 4>> = [i \in 1..2 |-> 2 * i]
        [b : {1}, a : {2, 3}] = {[a |-> 2, b |-> 1], [a |-> 3, b |-> 1]}
        <<1>> \in Seq(Nat) /\ <<-1>> \notin Seq(Nat) /\ "a" \in STRING /\ {1} \in SUBSET Nat
        [a |-> 1] \in {[a |-> 1], [b |-> 2], 3}"#,
    );
}

#[test]
fn binders_take_several_names_and_tuples() {
    spec("EXTENDS Integers").holds(
        r"
        {x + y + z : x, y \in {0, 1}, z \in {10}} = 10..12
        {<<a, b>> \in {1, 2} \X {1} : a = b} = {<<1, 1>>}
        {(x \in {1}) : x \in {2}} = {FALSE}
        [x, y \in 1..2, <<a, b>> \in {<<3, 4>>} |-> x - y + a * b][2, 1, <<3, 4>>] = 13
        \A <<a, b>> \in {<<1, 2>>}, c \in {3} : a + b = c
        (CHOOSE <<a, b>> \in (1..3) \X (1..3) : a > b) = <<2, 1>>",
    );
}

#[test]
fn except_nests_and_ignores_missing_keys() {
    spec("EXTENDS Integers").holds(
        r"
        [<<[a |-> 1]>> EXCEPT ![1].a = @ + 1, ![1].a = @ * 5] = <<[a |-> 10]>>
        [<< <<1>> >> EXCEPT ![1] = [@ EXCEPT ![1] = @ + 1] ] = << <<2>> >>
        [<<1>> EXCEPT ![2] = @ + 1, ![3][4] = 0] = <<1>>
        [[x, y \in {1} |-> 0] EXCEPT ![1, 1] = 7][1, 1] = 7",
    );
}

#[test]
fn operators_recurse_and_take_operators() {
    spec(
        r"
EXTENDS Integers
RECURSIVE Even(_), Odd(_), Iterate(_, _, _)
Even(n) == n = 0 \/ (n > 0 /\ Odd(n - 1))
Odd(n) == n > 0 /\ Even(n - 1)
Iterate(F(_), n, x) == IF n = 0 THEN x ELSE Iterate(F, n - 1, F(x))
Twice(F(_), x) == F(F(x))
Local(k) == LET RECURSIVE Up(_), Down(_)
                Up(n) == IF n = 0 THEN k ELSE 1 + Down(n - 1)
                Down(n) == IF n = 0 THEN -k ELSE Up(n - 1)
            IN Up(4) + Down(2)",
    )
    .holds(
        r"
        Even(10) /\ ~Odd(10)
        Iterate(LAMBDA x : 2 * x, 5, 1) = 32
        Twice(LAMBDA x : Twice(LAMBDA y : x + y, x), 1) = 9
        Local(7) = 3",
    );
}

#[test]
fn functions_over_infinite_sets_are_applied_pointwise() {
    let functions = spec(
        r"
EXTENDS Integers
fact[n \in Nat] == IF n = 0 THEN 1 ELSE n * fact[n - 1]
square == [n \in Int \ {0} |-> n * n]
sums[n \in 1..3] == IF n - 1 \in DOMAIN sums THEN n + sums[n - 1] ELSE n
Step(f, n) == IF n = 0 THEN 0 ELSE 2 + f[n - 1]
double[n \in Nat] == Step(double, n)",
    );
    functions.holds(
        r"
        fact[5] = 120 /\ square[-3] = 9 /\ double[4] = 8
        sums = <<1, 3, 6>>
        [n \in Nat |-> n + 1][2] = 3
        LET gcd[a, b \in Nat] == IF b = 0 THEN a ELSE gcd[b, a % b] IN gcd[12, 18] = 6",
    );
    assert_eq!(functions.value("fact[-1]"), "undefined: this function is applied outside its domain");
}

#[test]
fn what_cannot_be_evaluated_matters_only_when_read() {
    let lazy = spec("EXTENDS Integers, TLC\nFirst(a, b) == a\nNil == CHOOSE x : x \\notin Nat");
    lazy.holds(
        r"
        First(1, 1 \div 0) = 1
        LET bad == CHOOSE x : x > 0 IN TRUE
        Nil \notin Nat /\ Nil = Nil",
    );
    assert_eq!(lazy.value("CASE FALSE -> 1"), "undefined: no arm of this CASE applies");
    assert_eq!(lazy.value(r#"Assert(1 = 2, "oops")"#), r#"undefined: an assertion failed: "oops""#);
    assert!(lazy.value(r"\A x : x = x").contains("has no set"));
}
