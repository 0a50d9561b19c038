//! What is refused, where, and in which words.

use crate::{actions, load, module, outcome};
use bmc_ir::Request;

/// Each line of `cases` is declarations, ` ~ `, and the start of the rejection.
#[track_caller]
fn assert_rejected(cases: &str) {
    for (declarations, expected) in cases.trim().lines().map(|line| line.trim().split_once(" ~ ").unwrap()) {
        let found = outcome(&module(declarations), &actions("true", "true"));
        assert!(found.starts_with(expected), "{declarations}\n{found}");
    }
}

#[test]
fn syntax() {
    assert_rejected(
        r#"
        val a = 1 + ~ Syntax at «}»: expected an expression, found `}`
        val a = x = 1 ~ Syntax at «=»: expected a declaration or `}`, found `=` (compare with `==`
        val a = x' > x ~ Syntax at «x'»: a prime may only stand on the left of an assignment (an invariant sees
        val a = "open ~ Syntax at «"»: this string is never closed
        val é = 1 ~ Syntax at «é»: unexpected character 'é'
        val a = 007 ~ Syntax at «007»: `007` is not a number
        val a = { type: 1 } ~ Syntax at «type»: expected a field name, found the keyword `type`
        val a = { b: 1, b: 2 } ~ Syntax at «b»: the field `b` is given twice
        val a = { val k = x - 1 k + } ~ Syntax at «}»: expected an expression
        val a = { invariant b = true b } ~ Syntax at «invariant»: an `invariant` must be at the top level
        var m: Map[int, str] ~ Syntax at «Map[int, str]»: a map type is written with `->` (write `int -> str`)
        "#,
    );
}

#[test]
fn names() {
    assert_rejected(
        "
        val total = 1 val a = totl ~ Syntax at «totl»: cannot find `totl` (did you mean `total`?)
        var v: Bool ~ Syntax at «Bool»: cannot find the type `Bool` (did you mean `bool`?)
        val a = b val b = a ~ Syntax at «a»: `a` is defined in terms of itself
        def f(k) = { val k = k + 1 k } ~ Syntax at «k»: `k` is defined in terms of itself
        def f(keys) = 1 ~ Syntax at «keys»: `keys` is a built-in name
        def f(k, k) = 1 ~ Syntax at «k»: there are two parameters named `k`
        type T = Set[a] ~ Syntax at «a»: the type variable `a` is not declared
        ",
    );
}

#[test]
fn types() {
    assert_rejected(
        r#"
        val a = if (x > 0) 1 else "no" ~ Type at «"no"»: mismatched types: expected `int`, found `str`
        val a = Set(1).union(Set(x > 0)) ~ Type at «x > 0»: mismatched types: expected `int`, found `bool`
        val a = Set({ name: 1 }).map(r => r.nme) ~ Type at «nme»: `{ name: int }` has no field `nme` (did you mean `name`?)
        val a = Set(1).size ~ Type at «size»: `Set[int]` has no field `size` (an operator needs parentheses
        val a = (1, 2)._3 ~ Type at «_3»: `(int, int)` has no part `_3`
        type R = { a: int, b: int } val r: R = { a: 1 } ~ Type at «{ a: 1 }»: mismatched types: expected `R`, found `{ a: int }` (the field `b` is missing)
        type T = A | B def f(t: T): int = match t { A => 1 } ~ Type at «t»: this `match` has no case for `B`
        type T = A | B def f(t: T): int = match t { C => 1 | _ => 2 } ~ Type at «C»: `T` has no variant `C`
        type T type U const t: T const u: U val a = t == u ~ Type at «u»: mismatched types: expected `T`, found `U`
        type Box[a] = Full(a) | Empty var b: Box ~ Type at «Box»: `Box` takes 1 type argument, but was given 0
        def f(k) = k val a = f(1, 2) ~ Type at «f(1, 2)»: `f` takes 1 argument, but was given 2
        def f(k: a): a = k + 1 ~ Type at «f(k: a): a»: the type of `f` is too general: its body needs `a` to be `int`
        def f(g) = g(1) and g(true) ~ Type at «true»: mismatched types: expected `int`, found `bool`
        def f(s) = s.contains(s) ~ Type at «s»: mismatched types: expected `_`, found `Set[_]` (the type would have to contain itself)
        val a = Set((1, 2)).map((p, q) => p) ~ Type at «(p, q) => p»: mismatched types: expected `((int, int)) => _`, found `(_, _) => _` (to take a tuple apart
        var v: Set[a] def has(k) = v.contains(k) val p = has(1) val q = v.contains(true) ~ Type at «true»: mismatched types
        invariant a = x + 1 ~ Type at «x + 1»: mismatched types: expected `bool`, found `int`
        "#,
    );
}

#[test]
fn modes() {
    assert_rejected(
        "
        pure def f(k) = k + x ~ Type at «x»: `pure def f` reads a variable (declare it as `def`)
        pure def f(k) = k pure val a = f(x) ~ Type at «x»: `pure val a` reads a variable
        val a = x' = 1 ~ Type at «x»: `val a` primes a variable (declare it as `action`
        invariant a = always(x > 1) ~ Type at «always(x > 1)»: `invariant a` is temporal
        val f(k) = k ~ Type at «f»: `val f` cannot have parameters
        action a = x > 0 and x' = 1 ~ Type at «x > 0 and x' = 1»: an action is given to `and` in `action a`
        action a = all { x' = 1, x' = 2 } ~ Type at «x»: `x` is assigned twice
        action a(p) = all { p, x' = 1 } action b = a(x' = 2) ~ Type at «x»: `x` is assigned twice
        action a = any { all { x' = 1, y' = 1 }, x' = 2 } ~ Type at «x' = 2»: this does not assign `y`
        temporal t = always(x' = 1) ~ Type at «x' = 1»: `always` cannot take an action here
        action a = x' = Set(1).oneOf() ~ Type at «Set(1).oneOf()»: `oneOf` can only be used to define a `nondet`
        action a = nondet k = 1 x' = k ~ Type at «1»: a `nondet` must be `oneOf(..)`
        ",
    );
}

#[test]
fn polymorphism_and_action_properties_are_accepted() {
    for declarations in [
        "pure def first(t) = t._1 val a = first((1, true)) > 0 and first((true, 1, 2))",
        "pure def age(r) = r.age val a = age({ age: 1 }) + age({ age: 2, name: \"n\" })",
        "type Named[r] = { name: str | r } val a: Named[{ age: int }] = { name: \"n\", age: 1 }",
        "pure def first(a, b) = a pure val k = first(1, x)",
        "action inc = x' = x + 1 temporal t = always(not(inc).orKeep(x)) and weakFair(inc, x) val can = enabled(inc)",
        "action orElse(a) = any { a, x' = 0 } action b = orElse(x' = 1)",
        "val from = { as: 1 } var invariant: int /// before the brace",
    ] {
        assert!(load(&module(declarations)).is_ok(), "{declarations}");
    }
}

#[test]
fn every_ill_typed_definition_is_reported_once() {
    let found = outcome(&module("val a = 1 + true val b = a + a val c = not(2)"), &Request::default());
    assert_eq!(
        Vec::from_iter(found.lines().filter_map(|line| line.split(':').next())),
        ["Type at «true»", "Type at «2»"]
    );
}

#[test]
fn a_missing_step_lists_the_actions() {
    assert_eq!(
        outcome(
            &module("action init = x' = 0 action up = x' = 1 action down = x' = 2 action to2(k) = x' = k"),
            &Request::default()
        ),
        "Syntax at «main»: the module `main` has no action `step`; its actions are `init`, `up`, `down`, `to2(..)` \
         (name one with --step, or combine them: --step='any { up, down }')"
    );
}

#[test]
fn the_expressions_of_a_request_are_checked() {
    let spec = module("action up = x' = 1 action put2(v) = v' = 1");
    let with_invariant = |text: &str| Request { invariants: Some(vec![text.into()]), ..actions("up", "up") };
    for (request, expected) in [
        (with_invariant("up"), "Type at «up»: `up` cannot be the invariant: it primes a variable"),
        (with_invariant("always(x > 0)"), "Type at «always(x > 0)»: `always(x > 0)` cannot be the invariant: it is a"),
        (with_invariant("x + 1"), "Type at «x + 1»: mismatched types: expected `bool`, found `int`"),
        (with_invariant("x > 0)"), "Syntax at «)»: expected the end of the input"),
        (actions("up", "any { up, y' = 1 }"), "Type at «y' = 1»: this does not assign `x`"),
        (actions("up", "put2(x)"), "Type at «v»: only a variable can be assigned"),
    ] {
        let found = outcome(&spec, &request);
        assert!(found.starts_with(expected), "{found}");
    }
}
