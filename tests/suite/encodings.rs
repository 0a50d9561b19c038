//! Each encoding makes the kind of formula that it is named for, and a report says what the formula cost.

use crate::command::{bmc, json_of};
use bmc::{Checker, Engine, Loader, Report, Techniques};
use libtest_mimic::Trial;
use std::fs;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        finite_has_only_booleans,
        slots_do_not_grow_with_the_universe,
        arrays_hold_maps_to_integers_and_to_booleans,
        stats_reach_the_depth_of_a_finding,
        stats_time_every_engine_with_a_solver,
        stats_are_in_the_json,
    ]
}

/// Each step changes `x` with a number `n` that is picked from 1 to `most`.
fn checker(sort: &str, init: &str, next: &str, most: usize) -> Checker {
    let text = format!(
        "module m {{ var x: {sort}  action init = x' = {init}
           action step = {{ nondet n = 1.to({most}).oneOf()  x' = {next} }} }}"
    );
    let spec = Loader::new().file("m.qnt", text).load("m.qnt").expect("a spec");
    Checker::new(&spec).engine(Engine::Symbolic)
}

fn growing_set(most: usize) -> Checker {
    checker("Set[int]", "Set()", "x.union(Set(n))", most).invariant("not(Set(1, 2, 3).subseteq(x))")
}

/// The script and the report of a check that fails after three steps.
fn dumped(checker: &Checker, encoding: &str) -> (String, Report) {
    let encoding = bmc::encodings().into_iter().find(|known| known.name() == encoding).expect("an encoding");
    let file = tempfile::NamedTempFile::new().expect("a file");
    let report = checker.clone().encoding(encoding).dump_smt(file.reopen().expect("a file")).run().expect("a report");
    assert_eq!((report.outcome.verdict(), report.steps()), ("violation", Some(3)));
    (fs::read_to_string(file.path()).expect("a script"), report)
}

fn terms(most: usize, encoding: &str) -> u64 {
    let (_, report) = dumped(&growing_set(most), encoding);
    report.stats.depths[3].figure("terms").expect("a size")
}

fn finite_has_only_booleans() {
    let sum = checker("int", "0", "x + n", 4).invariant("x != 11");
    for checker in [growing_set(20), sum] {
        let (script, _) = dumped(&checker, "finite");
        assert!(script.contains("Bool") && !script.contains("Int"), "{script}");
    }
    assert!(terms(200, "finite") > 5 * terms(20, "finite"));
}

fn slots_do_not_grow_with_the_universe() {
    let (script, _) = dumped(&growing_set(20), "slots");
    let integers = script.lines().filter(|line| line.starts_with("(declare-const") && line.ends_with("Int)"));
    assert_eq!(integers.count(), 3, "one slot for each step: {script}");
    assert_eq!(terms(20, "slots"), terms(1_000_000, "slots"));
}

fn arrays_hold_maps_to_integers_and_to_booleans() {
    let counts = checker("int -> int", "1.to(5).mapBy(_ => 0)", "x.setBy(n, count => count + 1)", 5);
    let flags = checker("int -> bool", "1.to(5).mapBy(_ => false)", "x.setBy(n, flag => not(flag))", 5);
    for checker in [counts.invariant("x.get(2) < 3"), flags.invariant("1.to(3).exists(n => not(x.get(n)))")] {
        let (script, _) = dumped(&checker, "arrays");
        assert!(["(Array Int Int)", "(store ", "(select "].iter().all(|word| script.contains(word)), "{script}");
        assert!(!dumped(&checker, "slots").0.contains("Array"));
    }
}

fn stats_reach_the_depth_of_a_finding() {
    let stats = dumped(&growing_set(20), "finite").1.stats;
    assert!(stats.depths.iter().map(|progress| progress.depth).eq(0..=3));
    assert!(stats.depths.is_sorted_by_key(|progress| progress.solving));
    assert!(stats.depths.is_sorted_by_key(|progress| progress.figure("clauses")));
    assert_eq!(stats.peak_memory.is_some(), cfg!(target_os = "linux"));
}

fn stats_time_every_engine_with_a_solver() {
    let (mut unrolling, mut evaluation) = (Techniques::NONE, Techniques::NONE);
    (unrolling.unrolling, evaluation.evaluation) = (true, true);
    for (techniques, has_solver) in [(unrolling, true), (evaluation, false)] {
        let report = growing_set(4).engine(Engine::Auto).techniques(techniques).run().expect("a report");
        let last = report.stats.depths.last().expect("a depth");
        assert_eq!((last.encoding.is_some(), last.solving.is_some()), (has_solver, has_solver));
    }
}

fn stats_are_in_the_json() {
    let arguments = ["check", "examples/bank.qnt", "--invariant=noOverdraft", "--engine=symbolic", "--stats"];
    let stats = &json_of(bmc().args(arguments))["stats"];
    assert!(stats["loading_seconds"].is_number());
    for field in ["depth", "seconds", "encoding_seconds", "solving_seconds", "terms", "variables", "clauses"] {
        assert!(stats["depths"][2][field].is_number(), "{field} in {stats}");
    }
}
