//! Simulation and probing agree with the tables of values.

use bmc_smt::{Bool, Prober, Simulation, SolverKind, Terms};
use rand::prelude::*;

use crate::random::{generate, seeds};
use crate::solvers::pigeons;
use crate::world::{KINDS, POINTS, Tabled, Term, patient};

fn booleans(pool: &[Tabled]) -> Vec<&Tabled> {
    pool.iter().filter(|made| matches!(made.term, Term::Bool(_))).collect()
}

#[test]
fn a_simulation_shows_what_its_assignments_make_true_and_nothing_impossible() {
    for seed in seeds(60) {
        let (world, pool, mut rng) = generate(seed, true);
        let (pool, mut simulation) = (booleans(&pool), Simulation::default());
        let required = pool.choose(&mut rng).unwrap();
        simulation.require(required.bool());
        let added = (0..POINTS).sample(&mut rng, 70);
        added.iter().for_each(|&point| simulation.add(world.assignment(point)));
        for made in &pool {
            let holds = |point: usize| required.table[point] == 1 && made.table[point] == 1;
            let shown = simulation.shows(&world.terms, made.bool());
            assert!(if shown { (0..POINTS).any(holds) } else { !added.iter().copied().any(holds) }, "{}", made.text);
        }
    }
}

#[test]
fn a_prober_is_exact_within_its_effort() {
    for (kind, seed) in KINDS.into_iter().flat_map(|kind| seeds(15).map(move |seed| (kind, seed))) {
        let (world, pool, mut rng) = generate(seed, kind != SolverKind::Cadical);
        let (pool, mut solver, mut prober) = (booleans(&pool), patient(kind), Prober::new(1_000_000));
        let candidates: Vec<_> = pool.iter().map(|made| made.bool()).collect();
        let mut points: Vec<_> = (0..POINTS).collect();
        for _ in 0..4 {
            let expected: Vec<_> = pool.iter().map(|made| points.iter().any(|&point| made.table[point] == 1)).collect();
            assert_eq!(prober.possible(solver.as_mut(), &world.terms, &candidates), expected, "{kind:?} {seed}");
            let fact = pool.choose(&mut rng).unwrap();
            prober.assert(solver.as_mut(), &world.terms, fact.bool());
            points.retain(|&point| fact.table[point] == 1);
        }
    }
}

#[test]
fn a_hard_term_counts_as_possible_and_hides_no_easy_one() {
    let (mut terms, mut solver, mut prober) = (Terms::default(), patient(SolverKind::Auto), Prober::new(20));
    let (hard, fact) = (pigeons(&mut terms, 10), terms.fresh_bool());
    prober.assert(solver.as_mut(), &terms, fact);
    let candidates = [hard, !fact, fact, Bool::FALSE, Bool::TRUE];
    assert_eq!(prober.possible(solver.as_mut(), &terms, &candidates), [true, false, true, false, true]);
}

#[test]
fn a_stored_model_answers_for_later_terms() {
    let (mut terms, mut solver, mut prober) = (Terms::default(), patient(SolverKind::Auto), Prober::new(100));
    let flags: Vec<_> = (0..40).map(|_| terms.fresh_bool()).collect();
    let rare = terms.all(flags);
    assert!(prober.possible(solver.as_mut(), &terms, &[rare])[0]);
    let choice = terms.one_of(3)[1];
    let later = terms.and(rare, choice);
    assert!(prober.possible(solver.as_mut(), &terms, &[later])[0]);
    assert_eq!(solver.statistics().checks, 1);
}
