//! Random runs and a spec's own tests.

use crate::command::{bmc, json_of};
use bmc::{Checker, Loader, Outcome, Sampling, Spec, Value};
use libtest_mimic::Trial;
use std::assert_matches;
use std::num::NonZero;

const RUNS: &str = "testdata/runs.qnt";

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_seed_decides_the_result,
        counts_observations,
        picks_the_ends_of_huge_sets,
        runs_tests,
        shows_what_a_failing_test_compared,
        writes_numbered_traces,
        chooses_invariants_as_quint_does,
        stops_at_an_observation,
        logs_and_warns,
    ]
}

fn checker() -> Checker {
    Checker::new(&Spec::load(RUNS).expect("a spec"))
}

fn a_seed_decides_the_result() {
    let run = |threads| {
        let checker = checker().invariant("small").threads(NonZero::new(threads).expect("some threads"));
        let simulation = checker.simulate(&Sampling { seed: 7, ..Sampling::default() }).expect("an answer");
        (simulation.samples, simulation.outcome.trace().expect("a counterexample").states.clone())
    };
    assert_eq!(run(1).1.len(), 3, "the counterexample is shortened");
    assert_eq!(run(1), run(4));
}

fn counts_observations() {
    let observations = Some(vec!["n > 0".to_owned(), "n < 0".to_owned()]);
    let simulation = checker().simulate(&Sampling { samples: 50, observations, ..Sampling::default() });
    let counts: Vec<u64> = simulation.expect("an answer").observations.iter().map(|(_, count)| *count).collect();
    assert_eq!(counts, [50, 0]);
}

fn picks_the_ends_of_huge_sets() {
    let text =
        "module m { var m: int -> int  action init = { nondet f = 1.to(30).setOfMaps(0.to(2^256)).oneOf()  m' = f }
        action step = m' = m }";
    let spec = Loader::new().file("m.qnt", text).load("m.qnt").expect("a spec");
    let simulation = Checker::new(&spec).invariant("m.get(1) != 2^256").simulate(&Sampling::default());
    assert_matches!(simulation.expect("an answer").outcome, Outcome::Violated { .. });
}

fn runs_tests() {
    let results = checker().test(|_| true, 100, 1).expect("results").results;
    assert_eq!(results.iter().filter(|result| result.name.ends_with("Test")).count(), 5);
    for result in results.iter().filter(|result| result.name.ends_with("Test") || result.name.ends_with("Fails")) {
        assert_eq!(result.verdict(), if result.name.ends_with("Test") { "pass" } else { "fail" }, "{result:?}");
    }
}

fn shows_what_a_failing_test_compared() {
    let report = checker().test(|name| name == "expectFails", 100, 1).expect("results");
    let (_, run) = report.results[0].runs.clone().expect("no limit");
    let failure = run.failure.expect("a failure");
    assert_eq!(report.sources.text(failure.span), Some("n == 2"));
    assert_eq!(failure.comparison.map(|(_, operands)| operands), Some([Value::from(1), Value::from(2)]));
    assert_eq!(run.trace.steps(), 1);
}

fn sampled(args: &[&str]) -> serde_json::Value {
    json_of(bmc().args(["run", "testdata/sampling.qnt", "--max-samples=5", "--backend=rust"]).args(args))
}

fn chooses_invariants_as_quint_does() {
    assert_eq!(sampled(&[])["property"], "small");
    assert_eq!(sampled(&["--no-invariant"])["verdict"], "ok");
    assert_eq!(sampled(&["--invariant=true", "--invariants", "signed", "n < 5"])["property"], "n < 5");
    assert_eq!(sampled(&["--no-invariant", "--invariant=small"])["verdict"], "rejected");
}

fn stops_at_an_observation() {
    let report = sampled(&["--observation=n < 0", "--observation=two"]);
    assert_eq!([&report["verdict"], &report["observed"]], ["ok", "two"]);
    assert_eq!([&report["samples"], &report["steps"]], [1, 2]);
    assert_eq!(sampled(&["--observation=n == 3"])["verdict"], "violation", "an invariant comes first");
    assert_eq!(sampled(&["--no-invariant", "--observation=n < 0"])["verdict"], "unobserved");
    let counted = sampled(&["--no-invariant", "--witnesses", "two", "n < 0"]);
    assert_eq!([0, 1].map(|at| counted["observations"][at]["samples"].as_u64()), [Some(5), Some(0)]);
}

fn logs_and_warns() {
    let report = sampled(&["--observation=n == 1"]);
    assert_eq!(report["log"], serde_json::json!([r#""start" 0"#, r#""next" 1"#]));
    let tested = json_of(bmc().args(["test", "testdata/sampling.qnt"]));
    assert_eq!(tested["tests"][0]["log"], report["log"]);
    for report in [report, tested] {
        assert_eq!(report["warnings"][0]["line"], 3);
    }
}

fn writes_numbered_traces() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let pattern = folder.path().join("run_{seq}.itf.json");
    let report = json_of(bmc().args(["run", RUNS, "--mbt", "--n-traces=3", "--seed=0x2a", "--out-itf"]).arg(pattern));
    assert_eq!(report["samples"], 3);
    let last = std::fs::read_to_string(folder.path().join("run_2.itf.json")).expect("a third trace");
    assert!(last.contains("mbt::actionTaken"));
}
