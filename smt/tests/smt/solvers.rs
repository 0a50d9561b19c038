//! One suite for every back end, and what differs between them.

use std::assert_matches;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bmc_smt::{Answer, Assignment, BigInt, Bool, Num, SmtLog, Solver, SolverKind, Substitution, Terms, solver};

use crate::random::converse;
use crate::world::{KINDS, patient};

fn between(terms: &mut Terms, low: i64, high: i64) -> Num {
    terms.fresh_num(Some(low.into()), Some(high.into()))
}

/// More pigeons than holes: unsatisfiable, and exponentially hard.
pub fn pigeons(terms: &mut Terms, holes: usize) -> Bool {
    let pigeons: Vec<_> = (0..=holes).map(|_| terms.one_of(holes)).collect();
    let mut apart = Vec::new();
    for (index, a) in pigeons.iter().enumerate() {
        for b in &pigeons[..index] {
            apart.extend(a.iter().zip(b).map(|(&a, &b)| !terms.and(a, b)));
        }
    }
    terms.all(apart)
}

#[test]
fn a_scope_drops_its_assertions_but_bounds_stay() {
    for kind in KINDS {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let (x, y) = (between(&mut terms, 0, 5), between(&mut terms, 0, 5));
        let ordered = terms.lt(x, y);
        solver.push();
        solver.assert(&terms, ordered);
        assert_eq!(solver.check(&terms, &[!ordered], None), Answer::Unsat);
        solver.pop();
        assert_eq!(solver.check(&terms, &[!ordered], None), Answer::Sat);
        let five = terms.num(5);
        let at_top = terms.le(five, x);
        assert_eq!(solver.check(&terms, &[ordered, at_top], None), Answer::Unsat);
        assert_eq!(solver.statistics().checks, 3);
    }
}

#[test]
fn empty_clauses_and_constants() {
    for kind in KINDS {
        let (terms, mut solver) = (Terms::default(), patient(kind));
        solver.constrain(&terms, &[]);
        assert_eq!(solver.check(&terms, &[], None), Answer::Unsat);
        assert_eq!(solver.check(&terms, &[Bool::FALSE], None), Answer::Unsat);
        assert!(solver.failed(Bool::FALSE));
        assert_eq!(solver.check(&terms, &[], None), Answer::Sat);
        solver.assert_any(&terms, &[]);
        assert_eq!(solver.check(&terms, &[], None), Answer::Unsat);
    }
}

#[test]
fn groups_of_every_size_have_exactly_one_member() {
    for (kind, size) in KINDS.into_iter().flat_map(|kind| [1, 2, 3, 6, 7, 8, 23].map(|size| (kind, size))) {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let group = terms.one_of(size);
        let none: Vec<_> = group.iter().map(|&member| !member).collect();
        assert_eq!(solver.check(&terms, &none, None), Answer::Unsat);
        for (a, b) in (0..size).flat_map(|a| (a..size).map(move |b| (a, b))) {
            let expected = if a == b { Answer::Sat } else { Answer::Unsat };
            assert_eq!(solver.check(&terms, &[group[a], group[b]], None), expected);
        }
    }
}

#[test]
fn counts_are_exact_as_counters_and_as_adders() {
    for (size, wanted) in [(12, 2), (12, 11), (120, 60), (700, 350)] {
        let (mut terms, mut solver) = (Terms::default(), patient(SolverKind::Cadical));
        let flags: Vec<_> = (0..size).map(|_| terms.fresh_bool()).collect();
        let zero = terms.num(0);
        let count = flags.iter().fold(zero, |total, &flag| {
            let one = terms.count(&[flag]);
            terms.add(total, one)
        });
        let target = terms.num(wanted);
        let exact = terms.eq(count, target);
        for set in [wanted - 1, wanted, wanted + 1] {
            let mut assumptions: Vec<_> = (0..size).map(|index| flags[index].negate_if(index >= set)).collect();
            assumptions.push(exact);
            assert_eq!(solver.check(&terms, &assumptions, None) == Answer::Sat, set == wanted);
        }
    }
}

#[test]
fn wide_integers_never_wrap() {
    for kind in KINDS {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let limit = BigInt::from(1) << 255u32;
        let [x, y] = [(); 2].map(|()| terms.fresh_num(Some(-&limit), Some(limit.clone())));
        let (sum, target) = (terms.add(x, y), terms.num(&limit * -2));
        let lowest = terms.eq(sum, target);
        assert_eq!(solver.check(&terms, &[lowest], None), Answer::Sat);
        assert_eq!(solver.model(&terms).num(&terms, x), -limit);
        assert_eq!(solver.statistics().solver == "Z3", kind != SolverKind::Cadical);
    }
}

#[test]
fn nonlinear_arithmetic_is_solved() {
    for kind in KINDS {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let high = (kind == SolverKind::Cadical).then(|| 1000.into());
        let [x, y] = [(); 2].map(|()| terms.fresh_num(Some(2.into()), high.clone()));
        let (product, composite, prime) = (terms.mul(x, y), terms.num(391), terms.num(13));
        let (factored, impossible) = (terms.eq(product, composite), terms.eq(product, prime));
        assert_eq!(solver.check(&terms, &[factored], None), Answer::Sat);
        assert_eq!(solver.model(&terms).num(&terms, product), 391.into());
        assert_eq!(solver.check(&terms, &[impossible], None), Answer::Unsat);
    }
}

#[test]
fn auto_moves_to_z3_with_its_scopes_and_cadical_says_why_it_cannot() {
    let mut terms = Terms::default();
    let (a, b) = (terms.fresh_bool(), terms.fresh_bool());
    let (x, zero) = (terms.fresh_num(None, None), terms.num(0));
    let negative = terms.lt(x, zero);
    let refusal = Answer::Unknown("CaDiCaL cannot take an unbounded integer; use Z3".into());
    for (kind, expected, last) in [(SolverKind::Auto, Answer::Unsat, "Z3"), (SolverKind::Cadical, refusal, "CaDiCaL")] {
        let mut solver = patient(kind);
        solver.assert(&terms, a);
        solver.push();
        solver.assert(&terms, b);
        assert_eq!(solver.check(&terms, &[], None), Answer::Sat);
        assert_eq!(solver.statistics().solver, "CaDiCaL");
        solver.assert(&terms, negative);
        assert_eq!(solver.check(&terms, &[!b], None), expected);
        solver.pop();
        assert_eq!(solver.check(&terms, &[!b], None), Answer::Sat);
        assert_eq!(solver.check(&terms, &[!a], None), Answer::Unsat);
        assert_eq!(solver.statistics().solver, last);
    }
}

#[test]
fn auto_lets_z3_answer_where_adders_are_hard_and_keeps_both_in_step() {
    let (mut terms, mut solver) = (Terms::default(), patient(SolverKind::Auto));
    let fact = terms.fresh_bool();
    let [x, y] = [(); 2].map(|()| [(); 7].map(|()| between(&mut terms, 0, 10_000)));
    // Both sides of these inequalities add up to the same.
    let rises = (0..7).map(|index| {
        let (before, after) = (terms.add(x[index], y[index]), terms.add(x[(index + 1) % 7], y[(index + 3) % 7]));
        terms.lt(before, after)
    });
    let rises: Vec<_> = rises.collect();
    solver.push();
    solver.assert(&terms, fact);
    assert_eq!(solver.check(&terms, &rises, None), Answer::Unsat);
    assert_eq!(solver.statistics().solver, "Z3");
    solver.pop();

    let (product, six) = (terms.mul(x[0], x[1]), terms.num(6));
    let factored = terms.eq(product, six);
    assert_eq!(solver.check(&terms, &[factored, !fact], None), Answer::Sat);
    assert_eq!(solver.statistics().solver, "CaDiCaL");
    assert_eq!(solver.model(&terms).num(&terms, product), 6.into());
}

/// An unbounded `x`, and the term "no choice of a step of 1 or 2, plus up to 3, takes `x` above 10".
fn stuck(terms: &mut Terms) -> (Num, Num, Bool) {
    let x = terms.fresh_num(None, None);
    let since = terms.len();
    let (step, extra) = (terms.one_of(3), between(terms, 0, 3));
    let sizes = [1, 1, 2].map(|size| terms.num(size));
    let size = terms.select_num(&step.into_iter().zip(sizes).collect::<Vec<_>>());
    let (next, ten) = (terms.sum(0.into(), [x, size, extra].map(|part| (1.into(), part))), terms.num(10));
    let within = terms.le(next, ten);
    (x, extra, terms.forall_inputs(since, within))
}

#[test]
fn quantifiers_range_over_bounds_and_groups() {
    let (mut terms, mut solver) = (Terms::default(), patient(SolverKind::Auto));
    let (x, input, stuck) = stuck(&mut terms);
    let five = terms.num(5);
    let low = terms.le(x, five);
    assert_eq!(solver.check(&terms, &[stuck, !low], None), Answer::Unsat);
    assert_eq!(solver.check(&terms, &[!stuck, low], None), Answer::Unsat);
    assert_eq!(solver.check(&terms, &[stuck], None), Answer::Sat);
    assert!(solver.model(&terms).bool(&terms, stuck));
    let mut six = Assignment::default();
    six.set_num(x, 6);
    assert!(!six.bool(&terms, stuck));

    let mut onto_input = Substitution::default();
    onto_input.set_num(x, terms.add(input, five));
    let substituted = onto_input.bool(&mut terms, stuck);
    assert_eq!(solver.check(&terms, &[substituted], None), Answer::Sat);
    assert_eq!(solver.model(&terms).num(&terms, input), 0.into());
}

#[test]
fn effort_limits_one_check() {
    for kind in KINDS {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let hard = pigeons(&mut terms, 6);
        assert_eq!(solver.check(&terms, &[hard], Some(5)), Answer::Unknown("the conflict limit was reached".into()));
        solver.constrain(&terms, &[hard]);
        assert!(matches!(solver.check(&terms, &[], Some(5)), Answer::Unknown(_)), "{kind:?}");
        assert_eq!(solver.check(&terms, &[], None), Answer::Sat);
        assert_eq!(solver.check(&terms, &[hard], None), Answer::Unsat);
    }
}

#[test]
fn an_interrupt_stops_a_check_and_spoils_no_later_one() {
    for (kind, polls) in KINDS.into_iter().flat_map(|kind| [0, 1, 3, 12].map(|polls| (kind, polls))) {
        let (armed, seen) = (Arc::new(AtomicBool::new(true)), AtomicUsize::new(0));
        let flag = armed.clone();
        let interrupt = move || flag.load(Ordering::SeqCst) && seen.fetch_add(1, Ordering::SeqCst) >= polls;
        let (mut terms, mut solver) = (Terms::default(), solver(kind, Arc::new(interrupt)));
        let (hard, fact) = (pigeons(&mut terms, 18), terms.fresh_bool());
        solver.assert(&terms, fact);
        solver.push();
        solver.assert(&terms, hard);
        assert_eq!(solver.check(&terms, &[], None), Answer::Unknown("interrupted".into()));
        armed.store(false, Ordering::SeqCst);
        solver.pop();
        assert_eq!(solver.check(&terms, &[!fact], None), Answer::Unsat);
        assert_eq!(solver.check(&terms, &[fact], None), Answer::Sat);
    }
}

#[test]
fn a_long_check_asks_the_interrupt_on_its_own_thread() {
    for kind in KINDS {
        let (own, asked) = (std::thread::current().id(), AtomicUsize::new(0));
        let interrupt = move || std::thread::current().id() == own && asked.fetch_add(1, Ordering::SeqCst) >= 4;
        let (mut terms, mut solver) = (Terms::default(), solver(kind, Arc::new(interrupt)));
        let hard = pigeons(&mut terms, 14);
        assert_eq!(solver.check(&terms, &[hard], None), Answer::Unknown("interrupted".into()));
    }
}

#[test]
fn deep_terms_need_no_stack() {
    for (kind, depth) in [(SolverKind::Cadical, 100_000), (SolverKind::Z3, 20_000)] {
        let (mut terms, mut solver) = (Terms::default(), patient(kind));
        let first = terms.fresh_bool();
        let deep = (0..depth).fold(first, |below, _| {
            let flag = terms.fresh_bool();
            !terms.and(below, flag)
        });
        let mut substitution = Substitution::default();
        substitution.set_bool(first, !first);
        let deep = substitution.bool(&mut terms, deep);
        assert_eq!(solver.check(&terms, &[deep], None), Answer::Sat);
        assert!(solver.model(&terms).bool(&terms, deep));
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs the calls through a log, then has Z3's own interpreter replay the script.
fn assert_replays(calls: impl FnOnce(&mut dyn Solver)) {
    let output = Shared::default();
    calls(&mut SmtLog::new(patient(SolverKind::Auto), Box::new(output.clone())));
    let script = String::from_utf8(output.0.lock().unwrap().clone()).unwrap();
    let stated: Vec<_> = script.lines().filter_map(|line| line.strip_circumfix("(set-info :status ", ')')).collect();
    assert!(!stated.is_empty());
    let input = std::ffi::CString::new(script.as_str()).unwrap();
    let replayed = z3::with_z3_config(&z3::Config::new(), || {
        // SAFETY: the context and the script outlive the call, and the result is copied at once.
        let text = unsafe {
            std::ffi::CStr::from_ptr(z3_sys::Z3_eval_smtlib2_string(
                z3::Context::thread_local().get_z3_context(),
                input.as_ptr(),
            ))
        };
        text.to_string_lossy().into_owned()
    });
    assert_eq!(replayed.lines().collect::<Vec<_>>(), stated, "{script}");
}

#[test]
fn scripts_replay_with_the_same_answers() {
    (0..10).for_each(|seed| assert_replays(|log| converse(log, seed, true)));
    assert_replays(|log| {
        let mut terms = Terms::default();
        let (x, _, stuck) = stuck(&mut terms);
        for limit in [5, 6] {
            let limit = terms.num(limit);
            let high = terms.le(limit, x);
            log.check(&terms, &[stuck, high], None);
        }
        let hard = pigeons(&mut terms, 6);
        assert_matches!(log.check(&terms, &[hard], Some(1)), Answer::Unknown(_));
    });
}

#[test]
fn a_script_that_cannot_be_written_is_reported() {
    let mut log = SmtLog::new(patient(SolverKind::Auto), Box::new(io::Cursor::new([0; 4])));
    let answer = log.check(&Terms::default(), &[], None);
    assert_matches!(answer, Answer::Unknown(reason) if reason.starts_with("cannot write the script"));
}
