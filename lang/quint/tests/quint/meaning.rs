//! What expressions and actions mean once they are lowered.

use crate::{actions, load, lower, module, outcome, value};
use bmc_ir::{Expr, ExprKind, Request, Type};

#[track_caller]
fn assert_values(declarations: &str, cases: &[(&str, &str)]) {
    for (expr, expected) in cases {
        assert_eq!(value(declarations, expr), *expected, "{expr}");
    }
}

#[test]
fn operators_bind_as_in_quint() {
    assert_values(
        "",
        &[
            ("1 + 2 * 3 - 4", "3"),
            ("2 ^ 3 ^ 2", "512"),
            ("-2 ^ 2", "-4"),
            ("10 - 3 - 2", "5"),
            ("false implies false implies false", "false"),
            ("true or true and false", "true"),
            ("false iff false or true", "false"),
            ("1 -> 2 -> 3", "((1, 2), 3)"),
            ("if (true) 1 else 2 + 10", "1"),
            ("and { true, true, } and or(false, true).not()", "false"),
        ],
    );
}

#[test]
fn a_nested_definition_ends_where_its_body_must_start() {
    assert_values(
        "pure val n = 5 pure def f(a) = a * 2",
        &[
            ("{ val k = n \n (k, 1) }", "(5, 1)"),
            ("{ val k = n \n (k + 1) * 2 }", "12"),
            ("{ val k = f (n) \n k }", "10"),
            ("{ val k = n \n [k] }", "[5]"),
            ("{ val k = [n] [0] \n k }", "5"),
            ("{ val k = n - 1 \n -k }", "-4"),
            ("{ val k = true \n and { k, false } }", "false"),
            ("{ val k = false \n or { k } }", "false"),
            ("val k = n \n (k, 1) \n val after = 1", "(5, 1)"),
        ],
    );
}

#[test]
fn integers_are_unbounded_and_round_towards_zero() {
    assert_values(
        "",
        &[
            ("(-7 / 2, -7 % 2, 7 / -2, 7 % -2)", "(-3, -1, -3, 1)"),
            ("0xffff_ffff_ffff_ffff_ff + 1_000", "4722366482869645214695"),
            ("(1 > 0, 1 >= 2, 1 != 1)", "(true, false, false)"),
            ("1 / 0", "undefined"),
        ],
    );
}

#[test]
fn collections() {
    assert_values(
        "pure def minus(a, b) = a - b",
        &[
            ("1.to(4).filter(i => i > 2).map(i => i * i)", "Set(9, 16)"),
            ("tuples(Set(1), Bool).map(((i, b)) => if (b) i else 0)", "Set(0, 1)"),
            ("(Set(3, 2).chooseSome(), Set(1).contains(2), (-1).in(Nat), (-1).in(Int))", "(2, false, false, true)"),
            ("([1, 2, 3].foldl(0, minus), [1, 2, 3].foldr(0, minus), Set(1, 2).fold(0, iadd))", "(-6, 2, 3)"),
            ("(range(1, 4), range(2, 2), range(3, 1))", "([1, 2, 3], [], [])"),
            (
                "([5, 6].head(), [5, 6][1], [5, 6].indices().map(i => i), [5, 6].select(i => i > 5))",
                "(5, 6, Set(0, 1), [6])",
            ),
            ("[5].tail().head()", "undefined"),
            ("Map(1 -> 2).setBy(1, v => v + 1).put(2, 0)", "Map(1 -> 3, 2 -> 0)"),
            ("Map(1 -> 2).set(2, 0)", "undefined"),
            ("assert(false)", "undefined"),
        ],
    );
}

#[test]
fn the_last_pair_of_a_map_wins() {
    let many = Vec::from_iter((0..600).map(|at| format!("0 + {} -> {}", at % 2, 600 - at))).join(", ");
    assert_values(
        "pure def pair(k) = (k, 0)",
        &[
            ("Map(1 -> 9, 1 -> 2)", "Map(1 -> 2)"),
            ("Map(0 + 1 -> 9, pair(1), 2 -> 2)", "Map(1 -> 0, 2 -> 2)"),
            (&format!("Map({many})"), "Map(0 -> 2, 1 -> 1)"),
        ],
    );
}

#[test]
fn records_variants_and_patterns() {
    assert_values(
        "type Option[a] = Some(a) | None  pure val (one, _, three) = (1, 2, 3)",
        &[
            ("{ b: 1, ...{ b: 0, a: 2 } }", "{ a: 2, b: 1 }"),
            ("{ val { a, b } = { a: 1, b: 2, c: 3 } a + b + one + three }", "7"),
            ("match Some(4) { | None => 0 | Some(n) => n | Some(_) => 1 }", "4"),
            ("match None { Some(n) => n | _ => 0 }", "0"),
            ("Set(1).map(Some) == Set(Some(1))", "true"),
        ],
    );
}

#[test]
fn operators_are_values_with_lexical_scope() {
    assert_values(
        "type Step = Do(int => int) pure def twice(f, a) = f(f(a)) pure def inc(a) = a + 1",
        &[
            ("twice(a => twice(inc, a) * 2, 1)", "16"),
            ("{ val k = 10 def add(a) = a + k val k = 1 twice(add, k) }", "21"),
            ("match Do(inc) { Do(f) => f(1) }", "2"),
            ("{ def id(a) = a (id(1), id(true)) }", "(1, true)"),
        ],
    );
}

const INIT: &str = "all { x' = 1, y' = 0 }";

#[test]
fn actions_choose_and_pick() {
    let spec = module(
        "action add(n) = all { x' = x + n, y' = y }
         action pick = nondet n = Set(5, 6).oneOf() all { x' = n, y' = n }
         action never = nondet n = Set().oneOf() add(n)",
    );
    let expected = "x=1, y=0\nadd -> x=3, y=0\npick -> x=5, y=5\npick -> x=6, y=6";
    assert_eq!(outcome(&spec, &actions(INIT, "any { add(2), pick, never }")), expected);
}

#[test]
fn actions_can_be_arguments_and_nested() {
    let spec = module(
        "action keepY(a) = all { a, y' = y }
         action each(act, n) = any { act(n), act(n + 1) }
         action put2(n) = x' = n
         action nested = { action go(n) = x' = n * 10  def both(a, b) = all { a, b }  both(go(y + 2), y' = 7) }",
    );
    let states = outcome(&spec, &actions(INIT, "any { keepY(each(put2, 3)), keepY(each(n => x' = -n, x)), nested }"));
    let states: Vec<_> = states.lines().filter_map(|line| Some(line.split_once(" -> ")?.1)).collect();
    assert_eq!(states, ["x=-2, y=0", "x=-1, y=0", "x=3, y=0", "x=4, y=0", "x=20, y=7"]);
}

#[test]
fn next_reaches_through_names() {
    let spec = module(
        "val sum = x + y
         temporal grew(n) = next(n) > n
         temporal a = grew(sum)
         temporal b = { val old = x * 2 next(old) == old + 2 }
         temporal c = false.orKeep((y, 1))
         temporal d = true.mustChange(y)",
    );
    let request = Request {
        temporal: Some(["a", "b", "c", "d"].map(String::from).into()),
        ..actions(INIT, "all { x' = 2, y' = y }")
    };
    assert_eq!(outcome(&spec, &request), "x=1, y=0\nstep -> x=2, y=0, a: true, b: true, c: true, d: false");
}

#[test]
fn generate_ranges_over_the_inferred_type() {
    let spec = "module main { type T = A(bool) | B  var v: { s: Set[bool], t: T }
                action init = nondet n = apalache::generate(1) v' = n }";
    assert_eq!(outcome(spec, &actions("init", "false")).lines().count(), 3 * 3);
}

#[test]
fn declared_types_become_hints() {
    let spec = "module main { type Id type Box[a] = Full(a) | Empty var v: Id -> Box[int] action init = v' = Map() }";
    let boxed = Type::Variant(vec![("Empty".into(), Type::Tuple(vec![])), ("Full".into(), Type::Int)]);
    let model = lower(load(spec), &actions("init", "init")).unwrap();
    assert_eq!(model.variables[0].hint, Type::Map(Type::Opaque("Id".into()).into(), boxed.into()));
}

#[test]
fn equal_strings_share_their_text() {
    let request = Request { expressions: vec![r#""a""#.into(), "name".into()], ..actions("true", "true") };
    let model = lower(load(&module(r#"pure val name = "a""#)), &request).unwrap();
    let address = |expr: &Expr| match expr.kind() {
        ExprKind::Const(bmc_ir::Value::Str(text)) => text.as_ptr(),
        other => panic!("{other:?} is no string"),
    };
    assert_eq!(address(&model.expressions[0].expr), address(&model.expressions[1].expr));
}
