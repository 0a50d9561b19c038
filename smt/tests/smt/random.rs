//! On seeded random terms, everything agrees with the tables of values.

use bmc_smt::{Answer, Blaster, Bool, Id, SolverKind, Substitution};
use rand::prelude::*;

use crate::world::{KINDS, POINTS, Tabled, Term, World, patient};

/// Each operator with the sorts of its operands. A `k` is a constant.
#[rustfmt::skip]
const OPERATORS: &[(&str, &str)] = &[
    ("not", "b"), ("not", "b"), ("and", "bb"), ("and", "bb"), ("or", "bb"), ("or", "bb"), ("all", "bbb"),
    ("any", "bbbb"), ("implies", "bb"), ("iff", "bb"), ("ite", "bbb"), ("first", "bb"), ("second", "bb"),
    ("=", "nn"), ("<=", "nn"), ("<", "nn"), ("=", "nk"), ("<=", "nk"), ("+", "nn"), ("-", "nn"), ("*", "nn"),
    ("*", "nk"), ("div", "nn"), ("mod", "nn"), ("div", "nk"), ("mod", "nk"), ("count", "bbbbb"), ("choose", "bnn"),
    ("choose", "bkk"), ("pick", "bbnnn"), ("pick", "bbkkk"), ("read", "bnnnn"),
];

/// `BMC_SEEDS` multiplies the number of seeds, for a longer search.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("BMC_SEEDS").map_or(1, |factor| factor.parse().expect("a number"))
}

pub fn generate(seed: u64, arrays: bool) -> (World, Vec<Tabled>, SmallRng) {
    let (mut world, mut rng) = (World::new(), SmallRng::seed_from_u64(seed));
    let mut pool = world.variables.clone();
    // Some seeds are purely Boolean and some linear, since solvers treat those differently.
    let allowed = |&&(op, sorts): &&(&str, &str)| match seed % 4 {
        _ if op == "read" && !arrays => false,
        2 => !(["*", "div", "mod"].contains(&op) && sorts == "nn"),
        3 => sorts.chars().all(|sort| sort == 'b'),
        _ => true,
    };
    let operators: Vec<_> = OPERATORS.iter().filter(allowed).collect();
    while pool.len() < 60 {
        let (op, sorts) = operators.choose(&mut rng).unwrap();
        let operand = |sort| match sort {
            'k' => world.parse(&rng.random_range(-4..=6).to_string()),
            _ => pool
                .iter()
                .filter(|t| matches!(t.term, Term::Bool(_)) == (sort == 'b'))
                .choose(&mut rng)
                .unwrap()
                .clone(),
        };
        let operands: Vec<_> = sorts.chars().map(operand).collect();
        let made = world.apply(op, &operands);
        let small = |end: Option<bmc_smt::BigInt>| end.is_some_and(|end| end.bits() < 12);
        if !matches!(made.term, Term::Num(n) if !small(world.terms.bounds(n).0) || !small(world.terms.bounds(n).1)) {
            pool.push(made);
        }
    }
    (world, pool, rng)
}

#[test]
fn simplified_terms_keep_their_values_and_bounds() {
    for seed in seeds(100) {
        let (world, pool, mut rng) = generate(seed, true);
        for point in (0..POINTS).sample(&mut rng, 60) {
            let assignment = world.assignment(point);
            for made in &pool {
                assert_eq!(made.value(&world.terms, &assignment), made.table[point].into(), "{seed}: {}", made.text);
            }
        }
        for made in pool.iter().filter(|made| matches!(made.term, Term::Num(_))) {
            let (low, high) = world.terms.bounds(made.num());
            assert!(low.unwrap() <= (*made.table.iter().min().unwrap()).into(), "{seed}: {}", made.text);
            assert!(high.unwrap() >= (*made.table.iter().max().unwrap()).into(), "{seed}: {}", made.text);
        }
    }
}

#[test]
fn substituting_values_gives_the_value() {
    for seed in seeds(50) {
        let (mut world, pool, mut rng) = generate(seed, true);
        let point = rng.random_range(0..POINTS);
        let mut substitution = Substitution::default();
        for variable in &world.variables {
            match variable.term {
                Term::Bool(term) => substitution.set_bool(term, (variable.table[point] == 1).into()),
                Term::Num(term) => substitution.set_num(term, world.terms.num(variable.table[point])),
            }
        }
        for made in &pool {
            let value = made.table[point];
            match made.term {
                Term::Bool(term) => assert_eq!(substitution.bool(&mut world.terms, term), (value == 1).into()),
                Term::Num(term) => assert_eq!(substitution.num(&mut world.terms, term), world.terms.num(value)),
            }
        }
    }
}

#[test]
fn gates_compute_the_values() {
    for seed in seeds(60) {
        let (world, pool, mut rng) = generate(seed, false);
        let mut blaster = Blaster::default();
        let mut bits_of = |made: &Tabled| match made.term {
            Term::Bool(term) => vec![blaster.bool(&world.terms, term).unwrap(), Bool::FALSE],
            Term::Num(term) => blaster.num(&world.terms, term).unwrap().to_vec(),
        };
        let words: Vec<_> = pool.iter().map(&mut bits_of).collect();
        for point in (0..POINTS).sample(&mut rng, 20) {
            let mut inputs = bmc_smt::Assignment::default();
            for (variable, word) in world.variables.iter().zip(&words) {
                let fresh = word.iter().enumerate().filter(|(_, bit)| bit.constant().is_none());
                fresh.for_each(|(place, &bit)| inputs.set_bool(bit, variable.table[point] >> place & 1 == 1));
            }
            for (made, word) in pool.iter().zip(&words) {
                let bit = |&bit: &Bool| i128::from(inputs.bool(blaster.gates(), bit));
                let value = word.iter().rev().fold(-bit(word.last().unwrap()), |value, next| 2 * value + bit(next));
                assert_eq!(value, made.table[point], "{seed}: {}", made.text);
            }
        }
        let ids: Vec<Id> = blaster.gates().ids_from(0).collect();
        assert!(ids.iter().all(|&id| blaster.gates().node(id).is_bool()));
    }
}

/// A random sequence of calls, followed on the tables.
pub fn converse(solver: &mut dyn bmc_smt::Solver, seed: u64, arrays: bool) {
    let (world, pool, mut rng) = generate(seed, arrays);
    let terms = &world.terms;
    let draw = |rng: &mut SmallRng, most: usize| -> Vec<(Bool, Vec<bool>)> {
        let count = rng.random_range(1..=most);
        let chosen = pool.iter().filter(|made| matches!(made.term, Term::Bool(_))).sample(rng, count);
        let signed = |made: &Tabled, negate| {
            (made.bool().negate_if(negate), made.table.iter().map(|&v| (v == 1) != negate).collect())
        };
        chosen.into_iter().map(|made| signed(made, rng.random())).collect()
    };
    let bare = |drawn: &[(Bool, Vec<bool>)]| drawn.iter().map(|term| term.0).collect::<Vec<_>>();
    let mut scopes = vec![(0..POINTS).collect::<Vec<_>>()];
    for _ in 0..12 {
        if scopes.len() > 1 && rng.random() {
            solver.pop();
            scopes.pop();
        } else if rng.random_bool(0.8) {
            solver.push();
            scopes.push(scopes.last().unwrap().clone());
        }
        if scopes.len() > 1 || rng.random_bool(0.2) {
            let clause = draw(&mut rng, 2);
            solver.assert_any(terms, &bare(&clause));
            scopes.last_mut().unwrap().retain(|&point| clause.iter().any(|term| term.1[point]));
        }
        let mut points = scopes.last().unwrap().clone();
        if rng.random_bool(0.3) {
            let clause = draw(&mut rng, 3);
            solver.constrain(terms, &bare(&clause));
            points.retain(|&point| clause.iter().any(|term| term.1[point]));
        }
        let mut assumed = draw(&mut rng, 3);
        let answer = solver.check(terms, &bare(&assumed), None);
        if answer == Answer::Unsat {
            assumed.retain(|term| solver.failed(term.0));
        }
        points.retain(|&point| assumed.iter().all(|term| term.1[point]));
        assert_eq!(answer, if points.is_empty() { Answer::Unsat } else { Answer::Sat }, "seed {seed}");
        if answer == Answer::Sat {
            let point = world.point(&solver.model(terms));
            assert!(points.contains(&point), "seed {seed}");
            assert!(assumed.iter().all(|term| solver.value(term.0) == Some(true)), "seed {seed}");
            assert!(draw(&mut rng, 20).iter().all(|term| solver.value(term.0) != Some(!term.1[point])), "seed {seed}");
        }
    }
}

#[test]
fn answers_models_and_cores_are_right() {
    for kind in KINDS {
        for seed in seeds(if kind == SolverKind::Cadical { 200 } else { 30 }) {
            converse(patient(kind).as_mut(), seed, kind != SolverKind::Cadical);
        }
    }
}
