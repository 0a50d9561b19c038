//! Odd and oversized input.

use crate::{Folder, actions, load, lower, module, outcome, value};
use bmc_ir::{Budget, Stage};
use std::path::Path;
use std::sync::Arc;

const SPEC: &str = "#!/usr/bin/env quint
/// Ünïcode
module main {
\ttype Light = Off | On({ level: int, names: List[str] }) // note
\tvar light: str -> Light /* note */
\taction init = light' = Set(\"é\").mapBy(_ => Off)
\taction step = nondet k = light.keys().oneOf()
\t\tval next1 = match light.get(k) { | Off => On({ level: 0x1, names: [k] }) | On(r) => On({ ...r, level: -1 }) }
\t\tany { light' = light.setBy(k, _ => next1), if (false) init else all { false, init } }
}";

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = outcome(SPEC, &Default::default());
    assert!(clean.ends_with(r#"light=Map("é" -> On({ level: 1, names: ["é"] }))"#), "{clean}");
    assert_eq!(outcome(&format!("\u{feff}{}", SPEC.replace('\n', "\r\n")), &Default::default()), clean);
}

#[test]
fn a_cut_or_holed_spec_is_lowered_or_refused_at_a_place() {
    for (at, character) in SPEC.char_indices() {
        for text in [SPEC[..at].to_owned(), [&SPEC[..at], &SPEC[at + character.len_utf8()..]].concat()] {
            match load(&text) {
                Ok(spec) => assert!(lower(Ok(spec), &actions("true", "true")).is_ok()),
                Err(rejection) => {
                    assert!(rejection.sources.position(rejection.diagnostics[0].span).is_some(), "{text}")
                }
            }
        }
    }
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for (open, inner, close) in
        [("(", "1", ")"), ("", "1", " * 1"), ("val k = 1 ", "k", ""), ("if (false) 0 else ", "1", "")]
    {
        assert_eq!(value("", &nest(open, inner, close, 1900)), "1");
        assert!(value("", &nest(open, inner, close, 50_000)).contains("nested more than 2000 levels"));
    }
    assert!(
        value(&format!("var v: {}", nest("Set[", "int", "]", 50_000)), "1").contains("nested more than 2000 levels")
    );
}

/// `count` declarations, in which `#` stands for each one's number and `@` for that of the one before.
fn chain(template: &str, count: usize) -> String {
    (1..=count).map(|at| template.replace('#', &at.to_string()).replace('@', &(at - 1).to_string()) + "\n").collect()
}

#[test]
fn a_short_spec_of_exponential_size_is_refused() {
    let types = format!("def f0(a) = (a, a) {}", chain("def f#(a) = f@(f@(a))", 6));
    assert!(value(&types, "1").contains("too large"));
    let imports = format!("module m0 {{ const N: int }} {}", chain("module m# { import m@ as A import m@ as B }", 40));
    assert!(outcome(&imports, &Default::default()).contains("more than 500000 names"));
    let formulas = format!("temporal t0(p) = always(p) {}", chain("temporal t#(p) = t@(p) and t@(p)", 40));
    let request = bmc_ir::Request { temporal: Some(vec!["t40(true)".into()]), ..actions("true", "true") };
    assert!(outcome(&module(&formulas), &request).contains("the spec expands to over"));
}

#[test]
fn a_spent_budget_stops_the_load() {
    let budget = Budget::default();
    budget.cancel();
    let rejection = bmc_quint::load(Path::new("main.qnt"), Arc::new(Folder(SPEC.into())), &budget).err().unwrap();
    assert_eq!(rejection.diagnostics[0].stage, Stage::Limit);
}
