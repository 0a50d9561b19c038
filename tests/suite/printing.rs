//! Values and traces as text.

use bmc::{Checker, Dialect, Engine, Loader, Trace, Value};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    crate::trials![quint_values_read_back, tla_values_read_back, quint_steps_show_changes, tla_steps_show_changes]
}

/// The shortest trace to a state that breaks `inv`, in a spec with the given body.
fn trace_of(dialect: Dialect, body: &str) -> Trace {
    let (name, text) = match dialect {
        Dialect::Quint => ("m.qnt", format!("module m {{ type Choice = Pick(int) | Skip\n{body}\n}}")),
        Dialect::Tla => ("m.tla", format!("---- MODULE m ----\nEXTENDS Integers, Sequences, TLC\n{body}\n====")),
    };
    let spec = Loader::new().file(name, text).load(name).unwrap();
    Checker::new(&spec).engine(Engine::Explicit).invariant("inv").run().unwrap().outcome.trace().unwrap().clone()
}

/// Printing gives `shown`. That text means the same value, also when broken into lines.
fn assert_reads_back(dialect: Dialect, spec: impl Fn(&str) -> String, source: &str, shown: &str) {
    let value_of = |text: &str| -> Value { trace_of(dialect, &spec(text)).states[0].state[0].clone() };
    let value = value_of(source);
    snapbox::Assert::new().normalize_paths(false).eq(format!("{:#}", value.display(dialect)), shown);
    assert_eq!(value_of(&value.display(dialect).to_string()), value);
    assert_eq!(value_of(&format!("{:#}", value.display(dialect))), value);
}

fn quint_values_read_back() {
    let cases = [
        ("Set[int]", "Set(2, -1, 2^70)", "Set(-1, 2, 1180591620717411303424)"),
        ("(List[Choice], ())", "([Pick(1), Skip], ())", "([Pick(1), Skip], ())"),
        ("{ b: bool, a: int -> str }", "{ b: true, a: Map(1 -> \"é\") }", "{ a: Map(1 -> \"é\"), b: true }"),
        (
            "int -> Set[int]",
            "Set(1, 2).mapBy(k => 1.to(40 * k - 39))",
            "Map(\n  1 -> Set(1),\n  2 -> Set(\n    1, 2, [..] 26,\n    27, [..] 41\n  )\n)",
        ),
    ];
    for (sort, source, shown) in cases {
        let spec =
            |text: &str| format!("var x: {sort}  action init = x' = {text}  action step = x' = x  val inv = false");
        assert_reads_back(Dialect::Quint, spec, source, shown);
    }
}

fn tla_values_read_back() {
    let cases = [
        (r#"{"a\"b\\c\n", TRUE}"#, r#"{TRUE, "a\"b\\c\n"}"#),
        ("[i \\in 1..2 |-> [j \\in {} |-> 0]]", "<<<<>>, <<>>>>"),
        ("[k \\in {\"a\", \"b\"} |-> -1]", "[a |-> -1, b |-> -1]"),
        ("[k \\in {\"a b\", \"c\"} |-> 0 :> 1]", "(\"a b\" :> (0 :> 1) @@ \"c\" :> (0 :> 1))"),
        ("[k \\in {0, 1} |-> 1..20]", "(\n  0 :> {1, [..] 20} @@\n  1 :> {1, [..] 20}\n)"),
    ];
    for (source, shown) in cases {
        let spec = |text: &str| format!("VARIABLE x\nInit == x = {text}\nNext == x' = x\ninv == FALSE");
        assert_reads_back(Dialect::Tla, spec, source, shown);
    }
}

fn quint_steps_show_changes() {
    let body = r#"
        var users: str -> { age: int, log: List[int] }  var seen: Set[int]  var same: int
        action init = all { users' = Map("a" -> { age: 1, log: [7] }), seen' = Set(1, 2), same' = 0 }
        action grow(by) = all {
          users' = users.set("a", { age: 1, log: [7, by] }).put("b", { age: by, log: [] }),
          seen' = Set(2, by), same' = same
        }
        action step = { nondet by = Set(3).oneOf()  any { grow(by) } }
        val inv = seen.contains(1)"#;
    let shown = r#"State 0: init
  users = Map("a" -> { age: 1, log: [7] })
  seen = Set(1, 2)
  same = 0
State 1: grow(by = 3)
  users.get("a").log[1] = 3
  users.get("b") = { age: 3, log: [] }
  seen += Set(3)
  seen -= Set(1)
"#;
    assert_eq!(trace_of(Dialect::Quint, body).to_string(), shown);
}

fn tla_steps_show_changes() {
    let body = r#"VARIABLES f, q
Init == f = (0 :> [a |-> 1, b |-> 2] @@ 5 :> 0) /\ q = <<1, 2>>
Move == f' = (0 :> [a |-> 1, b |-> 3]) /\ q' = Tail(q)
Next == Move
inv == Len(q) = 2"#;
    let trace = Trace { loop_start: Some(1), ..trace_of(Dialect::Tla, body) };
    assert!(
        trace.to_string().ends_with("State 1: Move\n  f[0].b = 3\n  f[5] removed\n  q = <<2>>\nBack to state 1\n"),
        "{trace}"
    );
}
