//! Circuits that are too large for a naive search, each of which needs some engine's strength.

use std::assert_matches;
use std::sync::Arc;

use bmc_search::{Host, Outcome, Reductions, Search, Stop, Target};
use bmc_smt::{BigInt, Bool, Cell, Circuit, Command, Num, Terms};

use crate::{explore, naive, run, run_until};

fn one_hot(size: usize, member: usize) -> Cell {
    Cell::OneOf((0..size).map(|index| Bool::from(index == member)).collect())
}

/// Starts with every flag false, every first member chosen and every integer zero.
fn from_zero(mut terms: Terms, cells: Vec<Cell>, step: Vec<Command>, bad: Bool) -> Circuit {
    let zero = |cell: &Cell| match cell {
        Cell::Flag(_) => Cell::Flag(Bool::FALSE),
        Cell::OneOf(members) => one_hot(members.len(), 0),
        Cell::Num(_) => Cell::Num(terms.num(0)),
    };
    let init = vec![Command { guard: Bool::TRUE, writes: cells.iter().map(zero).enumerate().collect() }];
    Circuit {
        terms,
        cells,
        init,
        step,
        bad: vec![bad],
        escapes: Bool::FALSE,
        counted: Bool::TRUE,
        order_matters: false,
    }
}

/// The coordinator commits once it has heard from `quorum` participants.
fn two_phase_commit(participants: usize, quorum: usize) -> Circuit {
    let (mut terms, set) = (Terms::default(), || Cell::Flag(Bool::TRUE));
    let (coordinator, commit, abort) = (terms.one_of(3), terms.fresh_bool(), terms.fresh_bool());
    let mut cells = vec![Cell::OneOf(coordinator.clone()), Cell::Flag(commit), Cell::Flag(abort)];
    let mut step = vec![Command { guard: coordinator[0], writes: vec![(0, one_hot(3, 2)), (2, set())] }];
    let (mut heard, mut committed, mut aborted) = (vec![], vec![], vec![]);
    for _ in 0..participants {
        let (own, state, sent, received) = (cells.len(), terms.one_of(4), terms.fresh_bool(), terms.fresh_bool());
        step.extend([
            Command { guard: state[0], writes: vec![(own, one_hot(4, 1)), (own + 1, set())] },
            Command { guard: state[0], writes: vec![(own, one_hot(4, 3))] },
            Command { guard: terms.and(coordinator[0], sent), writes: vec![(own + 2, set())] },
            Command { guard: commit, writes: vec![(own, one_hot(4, 2))] },
            Command { guard: abort, writes: vec![(own, one_hot(4, 3))] },
        ]);
        heard.push(received);
        committed.push(state[2]);
        aborted.push(state[3]);
        cells.extend([Cell::OneOf(state), Cell::Flag(sent), Cell::Flag(received)]);
    }
    let (quorum, heard) = (terms.num(quorum), terms.count(&heard));
    let enough = terms.le(quorum, heard);
    step.push(Command { guard: terms.and(coordinator[0], enough), writes: vec![(0, one_hot(3, 1)), (1, set())] });
    let split = [terms.any(committed), terms.any(aborted)];
    let bad = terms.all(split);
    from_zero(terms, cells, step, bad)
}

/// Mints and transfers check the supply, but no balance, against the limit.
fn token(accounts: usize) -> Circuit {
    let mut terms = Terms::default();
    let limit: BigInt = (BigInt::from(1) << 256) - 1;
    let amount = terms.fresh_num(Some(0.into()), Some(limit.clone()));
    let (limit, supply) = (terms.num(limit), terms.fresh_num(None, None));
    let balances: Vec<Num> = (0..accounts).map(|_| terms.fresh_num(None, None)).collect();
    let mut step = Vec::new();
    for (to, &balance) in balances.iter().enumerate() {
        let (credit, more) = ((to, Cell::Num(terms.add(balance, amount))), terms.add(supply, amount));
        step.push(Command { guard: terms.le(more, limit), writes: vec![credit.clone(), (accounts, Cell::Num(more))] });
        for (from, &source) in balances.iter().enumerate().filter(|source| source.0 != to) {
            let debit = (from, Cell::Num(terms.sub(source, amount)));
            step.push(Command { guard: terms.le(amount, source), writes: vec![credit.clone(), debit] });
        }
    }
    let overflows: Vec<Bool> = balances.iter().map(|&balance| terms.lt(limit, balance)).collect();
    let bad = terms.any(overflows);
    from_zero(terms, balances.into_iter().chain([supply]).map(Cell::Num).collect(), step, bad)
}

/// Adds elements to a set in any order. The full set is bad.
fn set_add(size: usize) -> Circuit {
    let mut terms = Terms::default();
    let members: Vec<Bool> = (0..size).map(|_| terms.fresh_bool()).collect();
    let step = (0..size).map(|index| Command { guard: Bool::TRUE, writes: vec![(index, Cell::Flag(Bool::TRUE))] });
    let full = terms.all(members.clone());
    from_zero(terms, members.into_iter().map(Cell::Flag).collect(), step.collect(), full)
}

fn unbounded(circuit: Circuit) -> Search {
    Search::new(circuit, None, Reductions::default())
}

#[test]
fn two_phase_commit_is_proved_by_guessed_facts() {
    assert_matches!(run(&unbounded(two_phase_commit(12, 12)), Search::induct).0, Outcome::Proved);
}

#[test]
fn two_phase_commit_is_proved_by_ic3() {
    assert_matches!(run(&unbounded(two_phase_commit(12, 12)), Search::ic3).0, Outcome::Proved);
}

#[test]
fn a_token_with_wide_balances_is_proved_not_to_overflow() {
    assert_matches!(run(&unbounded(token(5)), Search::induct).0, Outcome::Proved);
}

#[test]
fn partial_order_tames_a_set_that_fills_in_any_order() {
    let outcome = |bound| run(&Search::new(set_add(24), Some(bound), Reductions::default()), Search::unroll).0;
    assert_matches!(outcome(23), Outcome::Bounded);
    assert_matches!(outcome(30), Outcome::Found { paths, .. } if paths[0].steps() == 24);
}

#[test]
fn partial_order_also_helps_where_an_input_chooses_the_element() {
    let mut circuit = set_add(24);
    let chosen = circuit.terms.one_of(24);
    let members = circuit.cells.iter().zip(chosen);
    let writes = members.map(|(member, chosen)| Cell::Flag(circuit.terms.or(member.bools()[0], chosen)));
    circuit.step = vec![Command { guard: Bool::TRUE, writes: writes.enumerate().collect() }];
    let search = unbounded(circuit);
    let Outcome::Found { paths, .. } = run(&search, Search::unroll).0 else { panic!("the set does fill") };
    assert!(paths[0].steps() == 24 && naive::is_real(search.circuit(), &paths[0], Target::Bad(0)));
}

#[test]
fn unrolling_notices_that_all_executions_end() {
    let mut circuit = set_add(3);
    circuit.step.pop();
    assert_matches!(run(&unbounded(circuit), Search::unroll).0, Outcome::Proved);
}

#[test]
fn states_are_counted_alike_on_any_number_of_threads() {
    for threads in [1, 3] {
        let (outcome, depths) = run(&unbounded(two_phase_commit(7, 7)), explore(threads));
        assert_matches!(outcome, Outcome::Proved);
        assert_eq!(depths.last().unwrap().states, Some(296_448));
    }
}

#[test]
fn the_path_does_not_depend_on_the_number_of_threads() {
    let search = unbounded(two_phase_commit(7, 6));
    let [one, three] = [1, 3].map(|threads| match run(&search, explore(threads)).0 {
        Outcome::Found { paths, .. } if naive::is_real(search.circuit(), &paths[0], Target::Bad(0)) => {
            paths[0].moves.iter().map(|fired| fired.command).collect::<Vec<_>>()
        }
        other => panic!("{other:?}"),
    });
    assert_eq!((one.len(), &one), (16, &three));
}

#[test]
fn initial_states_with_many_inputs_come_from_a_solver() {
    let mut circuit = set_add(70);
    let chosen: Vec<Bool> = (0..70).map(|_| circuit.terms.fresh_bool()).collect();
    let (size, one) = (circuit.terms.count(&chosen), circuit.terms.num(1));
    let writes = chosen.into_iter().map(Cell::Flag).enumerate().collect();
    circuit.init = vec![Command { guard: circuit.terms.le(size, one), writes }];
    let (outcome, depths) = run(&Search::new(circuit, Some(1), Reductions::default()), explore(1));
    assert_matches!(outcome, Outcome::Bounded);
    assert_eq!(depths.iter().map(|depth| depth.states).collect::<Vec<_>>(), [Some(71), Some(71 + 70 * 69 / 2)]);
}

#[test]
fn explicit_search_gives_up_on_too_many_states_and_on_unbounded_integers() {
    for circuit in [set_add(40), token(2)] {
        let (outcome, _) = run(&unbounded(circuit), |search, host| search.explore(host, 1, 1 << 20));
        assert_matches!(outcome, Outcome::Stopped(Stop::GaveUp(_)));
    }
}

#[test]
fn an_interrupt_stops_every_engine() {
    for engine in
        [Search::unroll, Search::induct, Search::ic3, |search: &Search, host: &Host| search.explore(host, 1, 1 << 20)]
    {
        let (outcome, _) = run_until(Arc::new(|| true), &unbounded(two_phase_commit(3, 3)), engine);
        assert!(matches!(outcome, Outcome::Stopped(Stop::Interrupted)), "{outcome:?}");
    }
}

#[test]
fn ic3_gives_a_real_path_to_a_target_with_a_quantifier() {
    let mut circuit = set_add(4);
    let since = circuit.terms.len();
    let chosen = circuit.terms.one_of(4);
    let present = circuit.cells.iter().zip(chosen).map(|(cell, chosen)| circuit.terms.and(chosen, cell.bools()[0]));
    let present: Vec<Bool> = present.collect();
    let is_present = circuit.terms.any(present);
    circuit.bad = vec![circuit.terms.forall_inputs(since, is_present)];
    assert_matches!(run(&unbounded(circuit), Search::ic3).0, Outcome::Found { paths, .. } if paths[0].steps() == 4);
}

#[test]
fn a_total_that_nothing_reads_still_serves_a_proof() {
    let mut circuit = token(3);
    circuit.step.retain(|command| command.writes.iter().all(|write| write.0 != 3));
    let supply = Cell::Num(circuit.terms.fresh_num(Some(0.into()), Some(1000.into())));
    circuit.init[0].writes[0].1 = supply.clone();
    circuit.init[0].writes[3].1 = supply;
    assert_matches!(run(&unbounded(circuit), Search::induct).0, Outcome::Proved);
}
