//! Quint's JSON IR.

use crate::{describe, lower};
use bmc_ir::{Budget, Request};

fn outcome(json: &str) -> String {
    let spec = bmc_quint::load_json("spec.json", json, &Budget::default());
    lower(spec, &Request::default()).map_or_else(|rejection| rejection, describe)
}

fn app(opcode: &str, args: &[&str]) -> String {
    format!(r#"{{"id":1,"kind":"app","opcode":"{opcode}","args":[{}]}}"#, args.join(","))
}

fn def(qualifier: &str, name: &str, expr: &str) -> String {
    format!(r#"{{"kind":"def","name":"{name}","qualifier":"{qualifier}","expr":{expr}}}"#)
}

const N: &str = r#"{"kind":"name","name":"m::n"}"#;
const HUGE: &str = r#"{"kind":"int","value":123456789012345678901234567890}"#;

/// A module that starts at `start` and doubles.
fn module(start: &str) -> String {
    let declarations = [
        r#"{"kind":"var","name":"m::n","typeAnnotation":{"kind":"int"}}"#.to_owned(),
        def("action", "q::init", &app("assign", &[N, start])),
        def("action", "q::step", &app("assign", &[N, &app("iadd", &[N, N])])),
        def("val", "q::inv", &app("eq", &[N, HUGE])),
    ];
    format!(r#"{{"name":"m","declarations":[{}]}}"#, declarations.join(","))
}

const STATES: &str = "m::n=123456789012345678901234567890, q::inv: true
q::step -> m::n=246913578024691357802469135780, q::inv: false";

#[test]
fn a_flattened_module_gives_its_compiled_question() {
    assert_eq!(
        outcome(&format!(r#"{{"stage":"compiling","warnings":[],"modules":[{}],"table":{{}}}}"#, module(HUGE))),
        STATES
    );
}

#[test]
fn main_chooses_among_several_modules() {
    let modules = format!(r#"[{},{{"name":"other","declarations":[]}}]"#, module(HUGE));
    assert_eq!(outcome(&format!(r#"{{"modules":{modules},"table":{{"1":[{{}}]}},"main":"m"}}"#)), STATES);
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let negated = |depth| {
        let start = [&r#"{"kind":"app","opcode":"iuminus","args":["#.repeat(depth), HUGE, &"]}".repeat(depth)].concat();
        outcome(&format!(r#"{{"modules":[{}]}}"#, module(&start)))
    };
    assert_eq!(negated(1900), STATES);
    assert!(negated(20_000).contains("nested more than 2000 levels"));
}

#[test]
fn other_input_is_refused() {
    let with_start = |start: &str| format!(r#"{{"modules":[{}]}}"#, module(start));
    for (json, expected) in [
        ("", "this is not JSON"),
        (r#"{"modules":[é"#, "this is not JSON"),
        ("[]", "expected an object"),
        (r#"{"modules":[]}"#, "expected a module"),
        (&with_start(r#"{"kind":"int","value":1.5}"#), "expected an integer"),
        (&with_start(&app("iadd", &[HUGE])), "`iadd` takes 2 arguments, but was given 1"),
    ] {
        let found = outcome(json);
        assert!(found.contains(expected), "{found}");
    }
}
