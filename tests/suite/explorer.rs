//! The step-by-step API.

use bmc::{Budget, Checker, ExploreError, Explorer, Loader, Outcome, Snapshot, Spec, Stop, Transition, Value};
use libtest_mimic::Trial;
use serde_json::json;
use std::assert_matches;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        lists_transitions_with_their_labels,
        a_disabled_transition_changes_nothing,
        checks_both_kinds_of_invariant,
        rolls_back_assumptions,
        enumerates_the_values_of_a_view,
        compacts_to_one_state,
        reports_an_undefined_transition,
        follows_a_recursion_past_its_capacity,
        goes_on_after_its_budget_ends,
        refuses_calls_out_of_turn,
        stays_right_over_many_rollbacks,
        a_rollback_reopens_what_an_assumption_ruled_out,
        an_invariant_needs_something_to_be_about,
    ]
}

const WALK: &str = "---- MODULE Walk ----
EXTENDS Integers
VARIABLES x, y
RECURSIVE Count(_)
Count(n) == IF n = 0 THEN 0 ELSE 1 + Count(n - 1)
Init == Start:: x \\in 0..2 /\\ y = 0
Add == \\E d \\in 1..2 : x' = x + d /\\ UNCHANGED y
Drop == Down:: x > 2 /\\ x' = x - 3 /\\ y' = y + 1
Divide == y' = 6 \\div x /\\ UNCHANGED x
Leap == x' \\in 30..40 /\\ y' = Count(x')
Next == Add \\/ Drop \\/ Divide \\/ Leap
Small == Low:: x < 5
Grows == x' > x
View == <<x, y>>
====";
const ADD: usize = 0;
const DROP: usize = 1;
const DIVIDE: usize = 2;
const LEAP: usize = 3;

/// An explorer that has taken the initial transition and then these.
fn after(transitions: &[usize]) -> Explorer {
    let spec = Loader::new().file("Walk.tla", WALK).load("Walk.tla").unwrap();
    let mut explorer =
        Checker::new(&spec).invariant("Small").invariant("Grows").explore(&["x", "View", "x = y"]).unwrap();
    [&[0], transitions].concat().into_iter().for_each(|transition| assert!(explorer.step(transition).unwrap()));
    explorer
}

fn values_of_x(explorer: &mut Explorer) -> Vec<Value> {
    let before = explorer.snapshot();
    let mut values: Vec<Value> = std::iter::from_fn(|| explorer.next_model("x").unwrap()).collect();
    explorer.rollback(before).unwrap();
    values.sort();
    values
}

fn lists_transitions_with_their_labels() {
    let list = |all: &[Transition]| Vec::from_iter(all.iter().map(|own| format!("{} {:?}", own.name, own.labels)));
    let explorer = after(&[]);
    assert_eq!(list(explorer.initial_transitions()), [r#"Init ["Start"]"#]);
    assert_eq!(list(explorer.step_transitions()), ["Add []", r#"Drop ["Down"]"#, "Divide []", "Leap []"]);
    assert_eq!(explorer.invariants()[0].labels, ["Low".into()]);
    let bank = Checker::new(&Spec::load("examples/bank.qnt").unwrap()).explore(&[]).unwrap();
    assert_eq!(list(bank.step_transitions()), ["approve []", "withdraw []", "settle []"]);
}

fn a_disabled_transition_changes_nothing() {
    let mut explorer = after(&[]);
    let before = explorer.snapshot();
    assert!(!explorer.step(DROP).unwrap());
    assert_eq!((explorer.snapshot(), explorer.states()), (before, 1));
    assert_eq!(values_of_x(&mut explorer), [0, 1, 2].map(Value::from));
}

fn checks_both_kinds_of_invariant() {
    let mut explorer = after(&[ADD]);
    assert!(explorer.check_invariant(0).unwrap().is_none() && explorer.check_invariant(1).unwrap().is_none());
    explorer.assume_transition(DROP).unwrap();
    assert_eq!(explorer.check_invariant(1).unwrap().unwrap().steps(), 2);
    assert_eq!(explorer.trace().unwrap().unwrap().steps(), 1);
    let trace = after(&[ADD, ADD]).check_invariant(0).unwrap().unwrap();
    assert!(trace.states[2].state[0] >= Value::from(5));
}

fn rolls_back_assumptions() {
    let mut explorer = after(&[ADD]);
    let before = explorer.snapshot();
    explorer.assume_state(&explorer.read_state(&json!({ "x": { "#bigint": "4" } })).unwrap()).unwrap();
    let later = explorer.snapshot();
    assert_eq!(explorer.trace().unwrap().unwrap().states[0].state[0], Value::from(2));
    explorer.assume_state(&[("y", Value::from("other sort"))]).unwrap();
    assert!(!explorer.is_possible().unwrap() && explorer.trace().unwrap().is_none());
    explorer.rollback(before).unwrap();
    assert_eq!(values_of_x(&mut explorer), [1, 2, 3, 4].map(Value::from));
    assert_matches!(explorer.rollback(later), Err(ExploreError::Misuse(_)));
}

fn enumerates_the_values_of_a_view() {
    let mut explorer = after(&[ADD, DROP]);
    let hint = explorer.hint("View").unwrap();
    let mut views: Vec<Value> = std::iter::from_fn(|| explorer.next_model("View").unwrap()).collect();
    views.sort();
    let pair = |x: &str| json!({ "#tup": [{ "#bigint": x }, { "#bigint": "1" }] });
    assert_eq!(Vec::from_iter(views.iter().map(|view| view.to_itf(&hint))), [pair("0"), pair("1")]);
}

fn compacts_to_one_state() {
    let mut explorer = after(&[ADD, ADD, ADD]);
    let last = explorer.value("x").unwrap().unwrap();
    explorer.compact(Snapshot(0)).unwrap();
    assert_eq!((explorer.states(), values_of_x(&mut explorer)), (1, vec![last]));
    assert!(explorer.step(DROP).unwrap());
    assert_eq!(explorer.trace().unwrap().unwrap().steps(), 1);
}

fn reports_an_undefined_transition() {
    let mut explorer = after(&[]);
    let Err(ExploreError::Undefined(outcome)) = explorer.step(DIVIDE) else { panic!("x may be 0") };
    let Outcome::Undefined { position, trace, .. } = *outcome else { panic!("{outcome}") };
    assert_eq!((position.unwrap().line, &trace.states[0].state[0]), (9, &Value::from(0)));
    assert!(explorer.step(ADD).unwrap() && explorer.step(DIVIDE).unwrap());
}

fn follows_a_recursion_past_its_capacity() {
    let mut explorer = after(&[LEAP]);
    assert_eq!(explorer.next_model("x = y").unwrap(), Some(Value::Bool(true)));
    assert!(!explorer.is_possible().unwrap());
}

fn goes_on_after_its_budget_ends() {
    let (mut explorer, budget) = (after(&[ADD]), Budget::default());
    explorer.set_budget(budget.clone());
    budget.cancel();
    assert_matches!(explorer.step(DROP), Err(ExploreError::Stopped(Stop::Cancelled)));
    explorer.set_budget(Budget::default());
    assert!(explorer.step(DROP).unwrap());
    assert_eq!(values_of_x(&mut explorer), [0, 1].map(Value::from));
}

fn refuses_calls_out_of_turn() {
    let mut explorer = after(&[]);
    let message = |result: Result<(), ExploreError>| result.unwrap_err().to_string();
    assert_eq!(message(explorer.next_step()), "no transition is assumed");
    assert_eq!(message(explorer.assume_transition(4)), "there is no transition 4: there are 4, counted from 0");
    assert_eq!(message(explorer.assume_state(&[("z", Value::from(1))])), "`z` is no variable; there are: x, y");
    explorer.assume_transition(ADD).unwrap();
    assert!(message(explorer.assume_transition(ADD)).contains("already assumed"));
    explorer.rollback(Snapshot(0)).unwrap();
    assert!(message(explorer.value("x").map(drop)).contains("no state yet"));
}

/// Enough of them that the formula is built anew on the way.
fn stays_right_over_many_rollbacks() {
    let mut explorer = after(&[ADD]);
    let start = explorer.snapshot();
    for x in (1..=4).cycle().take(300) {
        explorer.assume_state(&[("x", Value::from(x))]).unwrap();
        assert_eq!(explorer.step(DROP).unwrap(), x > 2);
        explorer.rollback(start).unwrap();
    }
}

/// The invariant is large enough for the encoder to ask which branches are possible.
fn a_rollback_reopens_what_an_assumption_ruled_out() {
    let text = r"---- MODULE Wide ----
EXTENDS Integers
VARIABLES n, on
Init == n \in Int /\ n < 0 /\ on \in BOOLEAN
Next == UNCHANGED <<n, on>>
Inv == (\A k \in 1..6000 : n # k) /\ IF on THEN n > 0 ELSE TRUE
====";
    let spec = Loader::new().file("Wide.tla", text).load("Wide.tla").unwrap();
    let mut explorer = Checker::new(&spec).invariant("Inv").explore(&[]).unwrap();
    assert!(explorer.step(0).unwrap());
    let open = explorer.snapshot();
    explorer.assume_state(&[("on", Value::Bool(false))]).unwrap();
    assert!(explorer.check_invariant(0).unwrap().is_none());
    explorer.rollback(open).unwrap();
    assert!(explorer.check_invariant(0).unwrap().is_some());
}

fn an_invariant_needs_something_to_be_about() {
    let mut explorer = after(&[ADD, ADD, DROP]);
    explorer.compact(Snapshot(0)).unwrap();
    assert_matches!(explorer.check_invariant(1), Err(ExploreError::Misuse(_)));
    explorer.rollback(Snapshot(0)).unwrap();
    assert_matches!(explorer.check_invariant(0), Err(ExploreError::Misuse(_)));
}
