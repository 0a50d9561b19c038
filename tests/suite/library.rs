//! The public API: limits, progress, resuming, state counts and the builder.

use crate::setups::reference;
use bmc::{Budget, Builder, Checker, Deadlock, Engine, Loader, Op, Outcome, Spec, Stop, Term, Trace, Value};
use libtest_mimic::Trial;
use std::assert_matches;
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub fn trials() -> Vec<Trial> {
    crate::trials![
        an_annotation_removes_no_initial_state,
        an_exponent_needs_no_bound,
        a_search_for_an_error_may_end_in_a_violation,
        a_random_run_finds_what_no_engine_can_list,
        a_filter_of_an_open_range_tests_every_member,
        a_circular_replacement_is_refused,
        all_paths_end_where_the_rest_leave_a_constraint,
        a_configured_property_stops_neither_simulation_nor_enumeration,
        results_cross_threads,
        reports_each_depth_once,
        cancelling_keeps_the_depth_reached,
        no_time_gives_no_answer,
        running_out_of_memory_is_unknown,
        resumes_where_it_stopped,
        resumes_only_the_same_question,
        counts_states_alike_on_any_number_of_threads,
        counts_no_state_outside_a_constraint,
        deadlock_on_all_paths_waits_for_the_longest,
        files_in_memory_hide_the_disk,
        builds_recursion_folds_and_variants,
        refuses_malformed_builds,
    ]
}

/// Counts up for ever, and fails at 20.
fn counter() -> Spec {
    let builder = Builder::new("counter");
    let n = builder.variable("n");
    builder.init(n.becomes(0));
    builder.step(n.becomes(&n + 1));
    builder.invariant("small", n.lt(20));
    builder.define("natural", Term::from(0).le(&n));
    builder.build().unwrap()
}

fn results_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let report = shared(shared(Checker::new(&shared(counter()))).max_steps(30).run().unwrap());
    let trace: Trace = shared(report.outcome.trace().unwrap().clone());
    assert_eq!(shared(trace.states[20].state[0].clone()), Value::from(20));
}

fn reports_each_depth_once() {
    let depths = Arc::new(Mutex::new(Vec::new()));
    let seen = depths.clone();
    let checker = reference(Checker::new(&counter())).max_steps(3);
    checker.on_progress(move |progress| seen.lock().unwrap().push(progress.depth)).run().unwrap();
    assert_eq!(*depths.lock().unwrap(), [0, 1, 2, 3]);
}

fn cancelling_keeps_the_depth_reached() {
    let budget = Budget::default();
    let checker = reference(Checker::new(&counter())).unbounded().budget(budget.clone());
    let cancel_at_five = move |progress: &bmc::Progress| {
        if progress.depth == 5 {
            budget.cancel();
        }
    };
    let outcome = checker.on_progress(cancel_at_five).run().unwrap().outcome;
    assert!(matches!(outcome, Outcome::Unknown { reason: Stop::Cancelled, steps: Some(5) }), "{outcome}");
}

fn no_time_gives_no_answer() {
    let outcome = Checker::new(&counter()).timeout(Duration::ZERO).run().unwrap().outcome;
    assert!(matches!(outcome, Outcome::Unknown { reason: Stop::Timeout, steps: None }), "{outcome}");
}

fn running_out_of_memory_is_unknown() {
    for engine in [Engine::Explicit, Engine::Symbolic, Engine::Auto] {
        let text = "module m { var n: int  action init = n' = 0  action step = n' = n + 1 }";
        let spec = Loader::new().file("m.qnt", text).load("m.qnt").unwrap();
        let checker = Checker::new(&spec).invariant("n < 10^15").engine(engine).unbounded();
        let outcome = checker.memory(1).run().unwrap().outcome;
        assert!(matches!(outcome, Outcome::Unknown { reason: Stop::Memory(1), .. }), "{outcome}");
    }
}

fn resumes_where_it_stopped() {
    for engine in [Engine::Explicit, Engine::Symbolic, Engine::Auto] {
        let checker = Checker::new(&counter()).engine(engine);
        let first = checker.clone().max_steps(19).run().unwrap();
        assert_eq!(first.outcome.to_string(), "no counterexample within 19 steps");
        assert_eq!(checker.clone().max_steps(4).resume(&first).unwrap().steps(), Some(4));
        let second = checker.max_steps(25).resume(&first).unwrap();
        assert_eq!(second.outcome.to_string(), "small fails after 20 steps");
        assert!(second.stats.depths.iter().all(|checked| checked.depth >= 20));
    }
}

fn resumes_only_the_same_question() {
    let spec = counter();
    let earlier = Checker::new(&spec).invariant("natural").max_steps(30).run().unwrap();
    assert!(Checker::new(&spec).max_steps(40).resume(&earlier).is_err());
    assert!(Checker::new(&spec).invariant("natural").deadlock(Deadlock::AnyState).resume(&earlier).is_err());
    assert!(Checker::new(&counter()).invariant("natural").resume(&earlier).is_err());
}

/// Adds the numbers 1 to 12 to a set in any order.
fn subsets(constrained: bool) -> Spec {
    let builder = Builder::new("subsets");
    let set = builder.variable("set");
    builder.init(set.becomes(Term::set([0; 0])));
    builder.step(builder.exists("n", Term::range(1, 12), |n| set.becomes(set.union(Term::set([n])))));
    builder.define("few", set.size().lt(7));
    if constrained {
        builder.constraint("pairs", set.size().le(2));
    }
    builder.build().unwrap()
}

fn counts_states_alike_on_any_number_of_threads() {
    let traces = [1, 2, 5].map(|threads| {
        let checker = reference(Checker::new(&subsets(false))).threads(NonZero::new(threads).unwrap());
        let report = checker.clone().unbounded().run().unwrap();
        assert_matches!(report.outcome, Outcome::Proved);
        assert_eq!(report.states, Some(4096));
        checker.invariant("few").run().unwrap().outcome.trace().unwrap().to_string()
    });
    assert!(traces.iter().all(|trace| *trace == traces[0]));
}

fn counts_no_state_outside_a_constraint() {
    let report = Checker::new(&subsets(true)).engine(Engine::Explicit).run().unwrap();
    assert_eq!(report.states, Some(1 + 12 + 66));
}

fn deadlock_on_all_paths_waits_for_the_longest() {
    let builder = Builder::new("leaps");
    let n = builder.variable("n");
    builder.init(n.becomes(0));
    builder.step(Term::all([n.lt(4), Term::any([n.becomes(4), n.becomes(&n + 1)])]));
    builder.define("orStay", Term::any([Term::all([n.eq(0), n.becomes(4)]), Term::all([n.eq(0), n.unchanged()])]));
    let spec = builder.build().unwrap();
    for engine in [Engine::Explicit, Engine::Symbolic, Engine::Auto] {
        let answer = |step: &str, deadlock| {
            let report = Checker::new(&spec).engine(engine).step(step).deadlock(deadlock).run().unwrap();
            (report.outcome.verdict(), report.steps())
        };
        assert_eq!(answer("step", Deadlock::AnyState), ("deadlock", Some(1)));
        assert_eq!(answer("step", Deadlock::AllPaths), ("deadlock", Some(4)));
        assert_eq!(answer("orStay", Deadlock::AllPaths), ("ok", Some(10)));
        // The invariants are proved, but that says nothing of a deadlock past the bound.
        let within_four = Checker::new(&spec).engine(engine).max_steps(4).deadlock(Deadlock::AllPaths).run().unwrap();
        assert!(matches!(within_four.outcome, Outcome::Holds { steps: 4 }), "{within_four:?}");
    }
}

fn files_in_memory_hide_the_disk() {
    let loader = Loader::new().file("main.qnt", "module main { import bank.* from \"./examples/bank\" }");
    assert!(loader.clone().load("main.qnt").is_err());
    let spec = loader.file("examples/bank.qnt", "module bank { val one = 1 }").load("main.qnt").unwrap();
    assert_eq!(spec.files().len(), 2);
}

fn builds_recursion_folds_and_variants() {
    let builder = Builder::new("mixed");
    let (log, last) = (builder.variable("log"), builder.variable("last"));
    let factorial = builder.operator("factorial", &["n"], |factorial, params| {
        params[0].le(1).then_else(1, &params[0] * factorial.call([&params[0] - 1]))
    });
    let payload = builder.cases(last.clone(), &["Start", "Seen"], |tag, payload| match tag {
        "Seen" => payload.get("n"),
        _ => Term::from(0),
    });
    builder.init(Term::all([log.becomes(Term::list([0; 0])), last.becomes(Term::variant("Start", false))]));
    builder.step(Term::all([
        log.becomes(Term::op(Op::Append, [log.clone(), factorial.call([payload.clone()])])),
        last.becomes(Term::variant("Seen", Term::record([("n", payload + 1)]))),
    ]));
    builder.invariant("sum", !builder.fold(log, 0.into(), |sum, item| sum + item).eq(1 + 1 + 2 + 6 + 24));
    assert_eq!(Checker::new(&builder.build().unwrap()).run().unwrap().outcome.to_string(), "sum fails after 5 steps");
}

fn refuses_malformed_builds() {
    let refusal = |make: &dyn Fn(&Builder) -> Term| {
        let builder = Builder::new("bad");
        builder.init(make(&builder));
        builder.build().unwrap_err().to_string()
    };
    assert_eq!(refusal(&|_| Term::op(Op::Add, [1])), "in `init`: Add cannot be built with 1 arguments");
    assert_eq!(refusal(&|builder| builder.variable("init")), "`init` is declared twice");
    assert_eq!(refusal(&|_| Builder::new("other").variable("n")), "in `init`: a term belongs to another builder");
    let escaping = |builder: &Builder| {
        let mut escaped = None;
        let inside = builder.forall("x", Term::range(1, 2), |x| escaped.insert(x).eq(1));
        inside.eq(escaped.unwrap())
    };
    assert_eq!(refusal(&escaping), "in `init`: `x` is out of scope");
}

/// Checks a TLA+ module `M` with this body and configuration.
fn checker_of(body: &str, config: &str) -> Checker {
    let text = format!("---- MODULE M ----\nEXTENDS Integers\n{body}\n====");
    Checker::new(&bmc::Loader::new().file("M.tla", text).file("M.cfg", config).load("M.tla").unwrap())
}

fn an_annotation_removes_no_initial_state() {
    let body = r"VARIABLE
  \* @type: { count: Int, flag: Bool };
  r
Init == r \in [count : Nat, flag : {TRUE, 7}] /\ r.count = 0
Next == UNCHANGED r";
    let report = checker_of(body, "").invariant("r.flag = TRUE").run().unwrap();
    assert_eq!((report.outcome.verdict(), report.steps()), ("violation", Some(0)));
}

fn an_exponent_needs_no_bound() {
    let checker = checker_of(r"VARIABLE n  Init == n \in Nat /\ n < 40  Next == UNCHANGED n", "");
    assert_eq!(checker.clone().invariant("2^n <= 2^39").run().unwrap().outcome.verdict(), "ok");
    assert_eq!(checker.invariant("2^n < 2^39").run().unwrap().outcome.verdict(), "violation");
}

fn a_filter_of_an_open_range_tests_every_member() {
    let checker = checker_of(r"VARIABLE n  Init == n \in Nat /\ n > 0  Next == UNCHANGED n", "");
    assert_eq!(checker.invariant(r"n \in {k \in 0..n : 9 \div k >= 0}").run().unwrap().outcome.verdict(), "error");
}

fn a_random_run_finds_what_no_engine_can_list() {
    let checker = checker_of(r"VARIABLE s  Init == s = {}  Next == s' \in SUBSET Int", "");
    let report = checker.invariant("s = {}").run().unwrap();
    assert_eq!((report.outcome.verdict(), report.steps(), report.shortest), ("violation", Some(1), false));
}

fn a_search_for_an_error_may_end_in_a_violation() {
    let mut ic3 = bmc::Techniques::NONE;
    ic3.ic3 = true;
    let body = r"VARIABLES n, set, pair
Init == n \in {3, 0} /\ set = {n} /\ pair = <<<<>>, {}>>
Next == \E member \in set : set' = {} /\ UNCHANGED <<n, pair>>
OnSteps == <<<<>>, {}>> \notin {pair'}
Undefined == (CHOOSE x \in {} : TRUE)[2]
Target == <<pair, n>> \notin {<<<<<<>>, {}>>, 3>>}";
    let checker = checker_of(body, "INVARIANTS OnSteps Undefined Target CHECK_DEADLOCK FALSE");
    let report = checker.techniques(ic3).max_steps(0).run().unwrap();
    assert_eq!(report.outcome.trace().map(bmc::Trace::steps), Some(0));
}

fn a_circular_replacement_is_refused() {
    let body = "VARIABLE n  Spec == n = 0 /\\ [][n' = n]_n  Fair == Spec /\\ WF_n(n' = n)";
    assert!(checker_of(body, "SPECIFICATION Spec CONSTANT Spec <- Fair").run().is_err());
}

fn all_paths_end_where_the_rest_leave_a_constraint() {
    let body = r"VARIABLE n  Init == n = 0  Next == n < 2 /\ n' \in {n + 1, n + 50}  Low == n < 9";
    let checker = checker_of(body, "CONSTRAINT Low").deadlock(bmc::Deadlock::AllPaths);
    for engine in [bmc::Engine::Symbolic, bmc::Engine::Explicit] {
        let report = checker.clone().engine(engine).run().unwrap();
        assert_eq!((report.outcome.verdict(), report.steps()), ("deadlock", Some(2)));
    }
}

fn a_configured_property_stops_neither_simulation_nor_enumeration() {
    let body = r"VARIABLE n  Init == n = 0  Next == n' \in 1..3  Soon == <>(n = 9)  Low == n < 2";
    let checker = checker_of(body, "PROPERTY Soon INVARIANT Low");
    let simulation = checker.simulate(&bmc::Sampling::default()).unwrap();
    assert_eq!(simulation.outcome.verdict(), "violation");
    assert_eq!(simulation.warnings[0].message, "the property `Soon` is not checked");
    assert_eq!(checker.max_steps(1).counterexamples(None, 5).unwrap().others.len(), 1);
}
