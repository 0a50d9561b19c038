//! The reference evaluator: huge sets, recursion, limits, and how formulas become actions.

use bmc::{Checker, Engine, Loader, Outcome, Sampling, Spec};
use bmc_ir::{Budget, Dialect, ItfReader, Kind, Model, Op, Table, Text, Type, Value};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        answers_without_listing,
        names_the_expression_at_a_limit,
        compares_huge_sets_inside_values,
        binds_in_any_order,
        says_where_a_variable_cannot_be_bound,
        lists_products_of_records_in_order,
        reads_tags_from_itf,
        picks_from_the_image_of_an_infinite_set,
    ]
}

fn spec(init: &str) -> Spec {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Integers, FiniteSets, Sequences\nVARIABLES x, y\nRECURSIVE Fib(_), Sum(_)\n\
         Fib(n) == IF n < 2 THEN n ELSE Fib(n - 1) + Fib(n - 2)\nSum(n) == IF n = 0 THEN 0 ELSE n + Sum(n - 1)\n\
         Init == {init}\nNext == UNCHANGED <<x, y>>\n===="
    );
    Loader::new().file("M.tla", text).load("M.tla").expect("a spec")
}

fn outcome(init: &str, invariant: &str) -> Outcome {
    Checker::new(&spec(init)).invariant(invariant).engine(Engine::Explicit).run().expect("an answer").outcome
}

fn answers_without_listing() {
    for fact in [
        "Cardinality([1..40 -> 1..10]) = 10^40",
        "Cardinality((0..10^30) \\ {5, -1}) = 10^30",
        "{1, 7} \\in SUBSET (Nat \\ {0})",
        "7 \\in {n \\in Int : n > x + 6} /\\ 6 \\notin {n \\in Int : n > x + 6}",
        "-1 \\in UNION {Nat, {-1}}",
        "[{} -> Nat] = [{} -> {2}] /\\ Nat # Int /\\ SUBSET (1..50) # SUBSET (2..51)",
        "(CHOOSE n \\in Nat : n * n > 50) = 8",
        "Fib(90) = 2880067194370816120",
        "Sum(20000) = 200010000",
        "~(1 \\div x = 1 /\\ x > 0)",
    ] {
        assert_eq!(outcome("x = 0 /\\ y = 0", fact).verdict(), "ok", "{fact}");
    }
}

fn names_the_expression_at_a_limit() {
    for (formula, culprit) in
        [("2^(2^40) > x", "2^(2^40"), ("\\A n \\in Int : n # x + 1", "`Int`"), ("Sum(-1) = x", "nested")]
    {
        let outcome = outcome("x = 0 /\\ y = 0", formula);
        assert!(outcome.verdict() == "unknown" && outcome.to_string().contains(culprit), "{outcome}");
    }
}

fn compares_huge_sets_inside_values() {
    for fact in [
        "<<Nat \\ {0, 1}>> = <<(Nat \\ {1, -1}) \\ {0}>>",
        "{Nat, Nat \\cup {1}, {0} \\cup (Nat \\ {0})} = {Nat}",
        "[f |-> SUBSET (Int \\cup {1})] = [f |-> SUBSET Int]",
        "{[1..2 -> Nat \\cup {-1}]} = {({-1} \\cup Nat) \\X (Nat \\cup {-1, 1})}",
        "<<Nat \\ {0}>> # <<Nat \\ {1}>> /\\ <<Nat \\cup {-1}>> # <<Nat>>",
    ] {
        assert_eq!(outcome("x = 0 /\\ y = 0", fact).verdict(), "ok", "{fact}");
    }
    for fact in [
        "<<{n \\in Int : n >= 0}>> = <<Nat>>",
        "(0..10^9) \\ {0} \\in {1..10^9}",
        "Cardinality({Int \\cap Nat, Nat}) = 1",
        "<<[a : Nat] \\ {[a |-> 0]}>> = <<[a : Nat \\ {0}]>>",
    ] {
        assert_eq!(outcome("x = 0 /\\ y = 0", fact).verdict(), "unknown", "{fact}");
    }
    assert_eq!(outcome("x = (0..10^9) \\ {0} /\\ y = 0", "1 \\in x /\\ y \\notin x").verdict(), "ok");
}

fn says_where_a_variable_cannot_be_bound() {
    let init = "y = 0 /\\ LET RECURSIVE Set(_) Set(n) == IF n = 0 THEN x = 1 ELSE Set(n - 1) IN Set(2)";
    let outcome = outcome(init, "x = 1").to_string();
    assert!(outcome.contains("`x` cannot be given a value this deep inside a recursion"), "{outcome}");
}

fn lists_products_of_records_in_order() {
    let sets = [1, 2].map(|size| Value::Set((0..=size).map(Value::from).collect()));
    let fields = Op::Product(Kind::Record, ["a", "b"].into_iter().map(Value::from).collect());
    let product = bmc_eval::apply(&fields, &sets, &Budget::default()).expect("a product");
    let records = bmc_eval::members(&product, &Budget::default()).expect("few records");
    assert!(records.len() == 6 && records.is_sorted_by(|a, b| a < b), "{records:?}");
}

fn reads_tags_from_itf() {
    let mut model = Model::new("m".into(), Dialect::Quint);
    model.tags.extend(
        ["Open", "Closed"].map(Text::from).into_iter().zip(0..).map(|(name, at)| (name.clone(), name.ranked(at))),
    );
    let variant = |name: &str| {
        Value::Table(Table::from_pairs(Kind::Variant, [(Value::Str(model.tag(&name.into())), Value::from(0))]))
    };
    assert!(variant("Open") < variant("Closed"));
    let both = Value::Set([variant("Open"), variant("Closed")].into_iter().collect());
    assert_eq!(ItfReader::new(&model).value(&both.to_itf(&Type::Unknown), &Type::Unknown), Ok(both));
}

fn binds_in_any_order() {
    for init in [
        "y = x + 1 /\\ x \\in Nat /\\ x = 3",
        "<<x, y>> = <<3, 4>>",
        "4 = y /\\ x \\in {3, 5} /\\ x < y",
        "LET next == x + 1 IN (x = 2 \\/ x = 3) /\\ y = next /\\ y > 3",
    ] {
        assert_eq!(outcome(init, "x = 3 /\\ y = 4").verdict(), "ok", "{init}");
    }
    let by_parts = "DOMAIN x = {1, 2} /\\ (\\A k \\in DOMAIN x : x[k] \\in {k, 0}) /\\ y = 0";
    assert_eq!(outcome(by_parts, "x[1] < 2").verdict(), "ok");
    assert_eq!(outcome(by_parts, "x # <<1, 2>>").verdict(), "violation");
}

fn picks_from_the_image_of_an_infinite_set() {
    let spec = spec("y = 0 /\\ \\E pair \\in {2 * n : n \\in Nat} \\X {1} : x = pair[1] + pair[2]");
    let simulation =
        Checker::new(&spec).invariant("x % 2 = 1").simulate(&Sampling { samples: 50, ..Sampling::default() });
    assert_eq!(simulation.expect("an answer").outcome.verdict(), "ok");
}
