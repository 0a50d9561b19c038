//! Several counterexamples, witnesses, covering traces and actions that never fire.

use crate::command::{bmc, json_of};
use bmc::{Checker, Coverage, GoalKind, Goals, Loader, Observed, Spec, Value, encodings};
use libtest_mimic::Trial;
use std::assert_matches;
use std::time::Duration;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_view_excludes_what_starts_alike,
        without_a_view_whole_states_differ,
        numbers_the_files_of_several_traces,
        finds_shortest_witnesses,
        reaches_branches_inside_shared_definitions,
        covers_tla_actions_and_choices,
        tells_apart_actions_with_one_successor,
        covers_pairs_and_views,
        keeps_no_needless_trace,
        stops_at_a_constraint,
        follows_a_deep_recursion,
        finds_premises_that_are_never_true,
        names_idle_actions_or_says_it_ran_out,
    ]
}

pub fn quint(body: &str) -> Spec {
    Loader::new().file("m.qnt", format!("module m {{\n{body}\n}}")).load("m.qnt").unwrap()
}

pub fn tla(body: &str, config: &str) -> Spec {
    let module = format!("---- MODULE M ----\nEXTENDS Integers, Sequences, FiniteSetsExt\n{body}\n====");
    Loader::new().file("M.tla", module).file("M.cfg", config).load("M.tla").unwrap()
}

fn walk() -> Checker {
    let spec = "var x: int
        action init = x' = 0
        action up = x' = x + 1
        action down = x' = x - 1
        action stay = x' = x
        action step = any { up, down, stay }";
    Checker::new(&quint(spec))
}

fn depths(coverage: &Coverage, kind: GoalKind) -> Vec<(&str, Option<usize>)> {
    coverage.goals.iter().filter(|goal| goal.kind == kind).map(|goal| (&*goal.name, goal.depth)).collect()
}

fn a_view_excludes_what_starts_alike() {
    let found = walk().invariant("x == 0").max_steps(3).counterexamples(Some("(x < 0, x > 0)"), 50).unwrap();
    let steps: Vec<_> = found.others.iter().map(|other| other.trace().unwrap().steps()).collect();
    assert_eq!((found.report.steps(), &steps[..], found.stop), (Some(1), &[1, 2, 2, 3, 3][..], None));
    assert!(walk().invariant("x == 0").counterexamples(Some("0"), 50).unwrap().others.is_empty());
    assert!(walk().counterexamples(Some("y"), 2).is_err());
}

fn without_a_view_whole_states_differ() {
    let check = |most| walk().invariant("x < 2").max_steps(3).counterexamples(None, most).unwrap().others.len();
    assert_eq!((check(2), check(50)), (1, 2));
}

fn numbers_the_files_of_several_traces() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = bmc();
    command.args(["check", "examples/bank.qnt", "--inv=noOverdraft", "--max-error=3", "--out-itf"]);
    assert_eq!(json_of(command.arg(folder.path().join("bad.itf.json")))["counterexamples"], 3);
    assert!((0..3).all(|number| folder.path().join(format!("bad{number}.itf.json")).exists()));
}

fn finds_shortest_witnesses() {
    let observe = |observation| walk().invariant("x == 0").max_steps(4).observe(observation).unwrap();
    assert_matches!(observe("x == -3"), Observed::Witness { trace, shortest: true } if trace.steps() == 3);
    assert_matches!(observe("x == 5"), Observed::Never { within: Some(4) });
    assert_matches!(observe("1 / (x - 1) == 7"), Observed::Undecided(report) if report.outcome.verdict() == "error");
}

/// `sized` is first called where it does not matter, and its result is cached. `unused` is never read.
fn reaches_branches_inside_shared_definitions() {
    let spec = quint(
        "type Size = Small | Large(int) | Odd
        var n: int
        var total: int
        pure def sized(k) = if (k > 2) Large(k) else Small
        action init = all { n' = 0, total' = 0 }
        action rise = { nondet by = 0.to(1).oneOf()  all { n' = n + by, total' = total } }
        action never = all { sized(n) != Odd, n < 0, n' = n, total' = 0 }
        action weigh = {
          val unused = if (n == 1) 1 else 2
          val extra = if (n == 4) 1 else 0
          val some = Set(1, 2).filter(k => k < n).fold(0, (sum, k) => if (k == 2) sum else k)
          all { n' = n, total' = some + match sized(n) { Small => 0 | Large(k) => k + extra | Odd => 1 } }
        }
        action step = any { rise, never, weigh }",
    );
    let mut expected = vec![
        ("if k > 2: then", Some(4)),
        ("if k > 2: else", Some(1)),
        ("if n == 1: then", None),
        ("if n == 1: else", None),
        ("if n == 4: then", Some(5)),
        ("if n == 4: else", Some(4)),
        ("if k == 2: then", Some(4)),
        ("if k == 2: else", Some(3)),
        ("match sized(n): Small", Some(1)),
        ("match sized(n): Large", Some(4)),
        ("match sized(n): Odd", None),
    ];
    expected.sort();
    for encoding in encodings() {
        let coverage = Checker::new(&spec).max_steps(6).encoding(encoding.clone()).cover(&Goals::default()).unwrap();
        let mut found = depths(&coverage, GoalKind::Branch);
        found.sort();
        assert_eq!(found, expected, "{encoding:?}");
        assert_eq!(depths(&coverage, GoalKind::Action), [("rise", Some(1)), ("never", None), ("weigh", Some(1))]);
    }
}

fn covers_tla_actions_and_choices() {
    let spec = tla(
        r"VARIABLES x, y
Init == x = 0 /\ y = 0
Rise == x < 2 /\ x' = x + 1 /\ y' = Max({x, 0})
Turn == /\ x = 2
        /\ x' = 3
        /\ \/ y' = 7
           \/ y > 5 /\ y' = 8
Next == Rise \/ Turn",
        "INIT Init NEXT Next",
    );
    let coverage = Checker::new(&spec).cover(&Goals::default()).unwrap();
    assert_eq!(depths(&coverage, GoalKind::Action), [("Rise", Some(1)), ("Turn", Some(3))]);
    let choices = [("any: the choice with 7", Some(3)), ("any: the choice with y > 5", None)];
    assert_eq!(depths(&coverage, GoalKind::Branch), choices);
    assert_eq!((coverage.traces.len(), coverage.steps, coverage.complete), (1, Some(3), true));
}

fn tells_apart_actions_with_one_successor() {
    let spec = "var x: int
        action init = x' = 0
        action a = x' = 1
        action b = x' = 1
        action step = any { a, b }";
    let coverage = Checker::new(&quint(spec)).cover(&Goals::default()).unwrap();
    assert_eq!(coverage.goals.len(), 2);
    for goal in &coverage.goals {
        assert_eq!(*coverage.traces[goal.trace.unwrap()].states[1].action, goal.name);
    }
}

fn covers_pairs_and_views() {
    let goals = Goals { pairs: true, view: Some("x".to_owned()), ..Goals::default() };
    let coverage = walk().max_steps(3).cover(&goals).unwrap();
    assert_eq!((depths(&coverage, GoalKind::Pair).len(), depths(&coverage, GoalKind::View).len()), (9, 7));
    for goal in &coverage.goals {
        let states = &coverage.traces[goal.trace.unwrap()].states;
        match goal.kind {
            GoalKind::Pair => {
                assert!(states.array_windows().any(|[a, b]| format!("{}, then {}", a.action, b.action) == goal.name))
            }
            GoalKind::View => {
                let x: i64 = goal.name.parse().unwrap();
                assert!(states.iter().any(|step| step.state == [Value::from(x)]));
                assert_eq!(goal.depth, Some(x.unsigned_abs() as usize));
            }
            _ => assert!(states.iter().any(|step| *step.action == goal.name)),
        }
    }
}

fn keeps_no_needless_trace() {
    let observations = Some(vec!["x == 1".to_owned(), "x == 3".to_owned()]);
    let coverage = walk().cover(&Goals { observations, ..Goals::default() }).unwrap();
    assert_eq!(coverage.traces.iter().map(|trace| trace.steps()).collect::<Vec<_>>(), [1, 1, 3]);
}

fn stops_at_a_constraint() {
    let module =
        "VARIABLE x\nInit == x = 0\nUp == x' = x + 1\nFar == x = 2 /\\ x' = 0\nNext == Up \\/ Far\nLow == x < 2";
    let checker = Checker::new(&tla(module, "INIT Init NEXT Next CONSTRAINT Low"));
    assert_eq!(depths(&checker.cover(&Goals::default()).unwrap(), GoalKind::Action), [("Up", Some(1)), ("Far", None)]);
    let idle = checker.idle_actions(&checker.run().unwrap(), Duration::MAX).unwrap();
    assert_eq!(depths(&idle, GoalKind::Action), [("Far", None)]);
}

fn follows_a_deep_recursion() {
    let module = r"VARIABLE x
RECURSIVE Count(_)
Count(n) == IF n <= 0 THEN 0 ELSE 1 + Count(n - 1)
Init == x \in 0..40
Deep == Count(x) = 35 /\ x' = 0
Next == Deep";
    let coverage = Checker::new(&tla(module, "INIT Init NEXT Next")).cover(&Goals::default()).unwrap();
    assert_eq!(coverage.unreached().count(), 0);
}

fn finds_premises_that_are_never_true() {
    let checker =
        walk().invariant("Set(2, 9).forall(k => x == k implies x > 0) and (x > 7 implies false)").max_steps(4);
    let coverage = checker.cover(&Goals { premises: true, ..Goals::default() }).unwrap();
    assert_eq!(depths(&coverage, GoalKind::Premise), [("x == k", Some(2)), ("x > 7", None)]);
}

fn names_idle_actions_or_says_it_ran_out() {
    // Random runs all but never enter the right code, which `lock` needs.
    let checker = Checker::new(&Spec::load("examples/door/door.qnt").unwrap());
    let report = checker.run().unwrap();
    let idle = checker.idle_actions(&report, Duration::MAX).unwrap();
    assert_eq!((depths(&idle, GoalKind::Action), &idle.stop), (vec![("alarm", None)], &None));
    assert!(checker.idle_actions(&report, Duration::ZERO).unwrap().stop.is_some());
    let shown = json_of(bmc().args(["check", "examples/door/door.qnt"]));
    assert_eq!(shown["idle_actions"]["names"].as_array().unwrap().last().unwrap(), "alarm");
}
