//! Reasons, verdicts for each property, proofs by induction, graphs and pages.

use bmc::{Budget, Checker, Deadlock, Engine, Loader, Obligation, Outcome, Page, Reachability, Spec};
use libtest_mimic::Trial;
use std::assert_matches;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        follows_a_formula_to_its_false_part,
        follows_quint_matches_and_local_operators,
        gives_the_first_false_guard_of_each_action,
        each_verdict_is_that_of_a_check_alone,
        names_the_obligation_that_fails,
        says_whether_the_offending_state_is_reachable,
        refuses_induction_on_an_action,
        a_dump_starts_each_obligation_afresh,
        a_graph_has_the_states_that_a_search_counts,
        a_graph_keeps_strings_as_text,
        a_page_holds_its_loop_and_no_markup_of_the_spec,
    ]
}

fn tla(body: &str) -> Spec {
    let text = format!("---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\n{body}\n====");
    Loader::new().file("M.tla", text).load("M.tla").unwrap()
}

fn counter() -> Checker {
    Checker::new(&tla("Init == x = 0\nNext == x < 4 /\\ x' = x + 1"))
}

/// The lines of an explanation, without their positions and joined by bars.
fn why(checker: Checker) -> String {
    let text = checker.run().unwrap().explain(&Budget::default()).unwrap().to_string();
    let lines = text.lines().map(str::trim).map(|line| match line.split_once(": ") {
        Some((position, rest)) if position.matches(':').count() == 2 => rest,
        _ => line,
    });
    lines.collect::<Vec<_>>().join(" | ")
}

fn follows_a_formula_to_its_false_part() {
    let spec = tla("Init == x = 2\nNext == UNCHANGED x\nRECURSIVE Up(_, _)\n\
        Up(a, b) == IF a > b THEN TRUE ELSE a # x /\\ Up(a + 1, b)");
    for (invariant, expected) in [
        ("x > 0 /\\ x # 2", "`x # 2` is false | x = 2"),
        ("x \\div 0 = 1 /\\ x < 0", "`x < 0` is false | x = 2"),
        ("\\A i, j \\in 0..2 : i + j # 3", "`i + j # 3` is false | for i = 1, j = 2 | i + j = 3"),
        ("\\A i \\in 0..3 : x \\div i # 1", "`x \\div i # 1` is false | for i = 2 | x \\div i = 1 | x = 2"),
        ("~\\E i \\in 0..3 : i > x", "`i > x` is true | for i = 3 | x = 2"),
        ("x > 1 => x > 5", "`x > 5` is false | where `x > 1` is true | x = 2"),
        ("x < 1 \\/ x > 5", "`x < 1 \\/ x > 5` is false | `x < 1` is false | x = 2 | `x > 5` is false | x = 2"),
        ("{x, 7} \\subseteq {2}", "`{x, 7} \\subseteq {2}` is false | x = 2 | 7 is not in {2}"),
        ("Up(2, 3)", "`a # x` is false, in Up | where `a > b` is false | a = 2 | x = 2"),
    ] {
        assert_eq!(why(Checker::new(&spec).invariant(invariant)), expected, "{invariant}");
    }
    assert!(why(Checker::new(&spec).invariant("Up(0, 3)")).ends_with("a = 2 | x = 2"));
}

fn follows_quint_matches_and_local_operators() {
    let text = "module m {\n type T = A(int) | B\n var t: T\n action init = t' = A(3)\n action step = t' = t\n\
        val inv = { def small(k) = k < 2\n match t { | A(n) => small(n) | B => true } }\n}";
    let spec = Loader::new().file("m.qnt", text).load("m.qnt").unwrap();
    let reason = why(Checker::new(&spec).invariant("inv"));
    assert!(reason.starts_with("`k < 2` is false, in inv") && reason.ends_with(" = 3"), "{reason}");
}

fn gives_the_first_false_guard_of_each_action() {
    let spec = tla("Init == x = 1\nLate == x' = x + 1 /\\ x' < 2\n\
        Two(i) == i = x /\\ i > 5 /\\ x' = i\nHuge == \\E i \\in Int : x < 0 /\\ x' = i\n\
        Next == Late \\/ Huge \\/ \\E i \\in 0..3 : Two(i)");
    let expected = "Late is disabled: `x' < 2` is false | x' = 2 | Huge is disabled: `x < 0` is false | x = 1 | \
        Two is disabled: `i = x` is false | for i = 0 | x = 1 | Two is disabled: `i > 5` is false | for i = 1";
    assert_eq!(why(Checker::new(&spec)), expected);
}

fn each_verdict_is_that_of_a_check_alone() {
    let invariants = ["x < 3", "x >= 0", "x # 1", "6 \\div (2 - x) > 0", "x < 1", "x' < 4", "x < 9"];
    let answer = |outcome: &Outcome| (outcome.verdict(), outcome.trace().map(bmc::Trace::steps));
    for (deadlock, engine) in [(Deadlock::Off, Engine::Symbolic), (Deadlock::AnyState, Engine::Explicit)] {
        let checker = counter().deadlock(deadlock).engine(engine);
        let reports = invariants.into_iter().fold(checker.clone(), Checker::invariant).run_each().unwrap();
        assert_eq!(reports.iter().map(|report| report.invariants.len()).sum::<usize>(), invariants.len());
        for report in &reports {
            for name in &report.invariants {
                let alone = checker.clone().invariant(&**name).run().unwrap();
                assert_eq!(answer(&report.outcome), answer(&alone.outcome), "{name}");
            }
        }
    }
}

fn names_the_obligation_that_fails() {
    for (inductive, invariant, failed, verdict) in [
        ("x \\in 0..4", "x < 5", None, "ok"),
        ("x \\in Nat", "x' > x", None, "ok"),
        ("x \\in 1..4", "TRUE", Some(Obligation::Initiation), "violation"),
        ("x \\in 0..3", "TRUE", Some(Obligation::Consecution), "violation"),
        ("x >= 0", "TRUE", Some(Obligation::Consecution), "error"),
        ("x \\in 0..9", "x < 5", Some(Obligation::Implication), "violation"),
        ("x \\in 0..4", "x' < 4", Some(Obligation::Implication), "violation"),
    ] {
        let induction = counter().invariant(invariant).run_inductive(inductive).unwrap();
        assert_eq!((induction.failed, induction.report.outcome.verdict()), (failed, verdict), "{inductive}");
    }
    let stuck = counter().deadlock(Deadlock::AnyState).run_inductive("x \\in 0..4").unwrap();
    assert_eq!(stuck.report.outcome.verdict(), "deadlock");
}

fn says_whether_the_offending_state_is_reachable() {
    let reach = |checker: Checker, inductive| checker.run_inductive(inductive).unwrap().reachability.unwrap();
    assert_matches!(reach(counter(), "x \\in 0..3"), Reachability::Reached(trace) if trace.steps() == 3);
    assert_matches!(reach(counter().max_steps(2), "x \\in 0..3"), Reachability::NotWithin(2));
    assert_matches!(reach(counter().unbounded(), "x \\in {-2} \\cup 0..4"), Reachability::Never);
}

fn refuses_induction_on_an_action() {
    let error = counter().run_inductive("x' = x").unwrap_err().to_string();
    assert!(error.contains("more than one state"), "{error}");
}

fn a_dump_starts_each_obligation_afresh() {
    let file = tempfile::NamedTempFile::new().unwrap();
    counter().dump_smt(file.reopen().unwrap()).run_inductive("x \\in 0..4").unwrap();
    assert_eq!(std::fs::read_to_string(file).unwrap().matches("(reset)").count(), 3);
}

fn a_graph_has_the_states_that_a_search_counts() {
    let checker = Checker::new(&Spec::load("testdata/tla/Cache.tla").unwrap()).unbounded();
    let states = checker.clone().engine(Engine::Explicit).run().unwrap().states.unwrap() as usize;
    assert_eq!(checker.graph(states).unwrap().nodes.len(), states);
    assert!(checker.graph(states - 1).unwrap_err().to_string().contains("more than"));
    let cut = counter().max_steps(2).invariant("x' < 2").graph(9).unwrap();
    assert_eq!(Vec::from_iter(cut.nodes.iter().map(|node| node.is_expanded)), [true, true, false]);
    assert_eq!(Vec::from_iter(cut.edges.iter().map(|edge| edge.fault.is_some())), [false, true]);
}

fn markup() -> Checker {
    Checker::new(&tla(r#"Init == x = "\"]\\N &lt;</script>"  Next == UNCHANGED x"#))
}

fn a_graph_keeps_strings_as_text() {
    let dot = markup().graph(1).unwrap().to_string();
    assert!(dot.contains(r#"[label="x = \"\\\"]\\\\N &amp;lt;</script>\"\l" "#), "{dot}");
}

fn a_page_holds_its_loop_and_no_markup_of_the_spec() {
    let report = markup().invariant("FALSE").run().unwrap();
    let trace = bmc::Trace { loop_start: Some(0), ..report.outcome.trace().unwrap().clone() };
    let page = Page { title: "</script>", trace: &trace, explanation: None, sources: &report.sources }.to_string();
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(page.contains(r#""loop":0"#));
}
