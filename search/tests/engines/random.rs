//! Seeded random circuits, on which every engine must agree with the naive search.

use bmc_search::{Host, Outcome, Reductions, Search, Stop, Target};
use bmc_smt::{Bool, Cell, Circuit, Command, Num, Terms};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::naive::{self, Truth};
use crate::{explore, run};

const SEEDS: u64 = 400;

struct Generator {
    terms: Terms,
    random: SmallRng,
    /// The variables that terms may read.
    readable: Vec<Cell>,
}

impl Generator {
    fn variable(&mut self) -> Cell {
        match self.random.random_range(0..5) {
            0 => Cell::OneOf(self.terms.one_of(self.random.random_range(1..5))),
            1 => {
                let low = self.random.random_range(-3..2);
                Cell::Num(self.terms.fresh_num(Some(low.into()), Some((low + self.random.random_range(1..5)).into())))
            }
            _ => Cell::Flag(self.terms.fresh_bool()),
        }
    }

    fn some_variable(&mut self) -> Option<Cell> {
        self.readable.get(self.random.random_range(0..self.readable.len().max(1))).cloned()
    }

    fn bool(&mut self, depth: u32) -> Bool {
        let term = if depth > 0 && self.random.random_bool(0.6) {
            let (a, b) = (self.bool(depth - 1), self.bool(depth - 1));
            if self.random.random_bool(0.8) { self.terms.and(a, b) } else { self.terms.iff(a, b) }
        } else {
            match self.some_variable() {
                Some(Cell::Num(n)) => {
                    let other = self.num(0);
                    if self.random.random() { self.terms.le(n, other) } else { self.terms.eq(n, other) }
                }
                Some(cell) => cell.bools()[self.random.random_range(0..cell.bools().len())],
                None => Bool::TRUE,
            }
        };
        term.negate_if(self.random.random())
    }

    fn num(&mut self, depth: u32) -> Num {
        if depth == 0 {
            let variable = self.some_variable().and_then(|cell| cell.num());
            return variable.unwrap_or_else(|| self.terms.num(self.random.random_range(-1..3)));
        }
        let (condition, a, b) = (self.bool(0), self.num(depth - 1), self.num(depth - 1));
        if self.random.random() { self.terms.choose(condition, a, b) } else { self.terms.sub(a, b) }
    }

    /// A value for a cell, and whether it fits.
    fn value(&mut self, cell: &Cell) -> (Cell, Bool) {
        let is_constant = self.random.random_bool(0.7);
        let condition = if is_constant { Bool::from(self.random.random_bool(0.7)) } else { self.bool(1) };
        match cell {
            Cell::Flag(_) => (Cell::Flag(condition), Bool::TRUE),
            Cell::OneOf(members) => {
                let [a, b] = [(); 2].map(|()| self.random.random_range(0..members.len()));
                let member = |index| self.terms.ite(condition, (index == a).into(), (index == b).into());
                (Cell::OneOf((0..members.len()).map(member).collect()), Bool::TRUE)
            }
            Cell::Num(n) => {
                let mut value = self.num(u32::from(!is_constant));
                if self.readable.contains(cell) && self.random.random() {
                    value = self.terms.add(*n, value);
                }
                let range = naive::range(&self.terms, cell);
                let (low, high) = (self.terms.num(*range.start()), self.terms.num(*range.end()));
                let limits = [self.terms.le(low, value), self.terms.le(value, high)];
                let fits = self.terms.all(limits);
                if self.readable.contains(cell) {
                    (Cell::Num(value), fits)
                } else {
                    (Cell::Num(self.terms.choose(fits, value, low)), Bool::TRUE)
                }
            }
        }
    }

    /// A command, and when it would write a value that does not fit.
    fn command(&mut self, cells: &[Cell], written: &[usize], guard: Bool) -> (Command, Bool) {
        let (writes, fit): (_, Vec<Bool>) =
            written.iter().map(|&cell| self.value(&cells[cell])).unzip::<_, _, Vec<_>, _>();
        let fit = self.terms.all(fit);
        let writes = written.iter().copied().zip::<Vec<Cell>>(writes).collect();
        (Command { guard: self.terms.and(guard, fit), writes }, self.terms.and(guard, !fit))
    }
}

fn circuit(seed: u64) -> (Circuit, Vec<Cell>) {
    let mut make = Generator { terms: Terms::default(), random: SmallRng::seed_from_u64(seed), readable: Vec::new() };
    let cells: Vec<Cell> = (0..make.random.random_range(3..10)).map(|_| make.variable()).collect();
    let inputs: Vec<Cell> = (0..seed % 3).map(|_| make.variable()).collect();
    make.readable = inputs.clone();
    let all: Vec<usize> = (0..cells.len()).collect();
    let init = (0..make.random.random_range(1..3)).map(|_| {
        let guard = if seed.is_multiple_of(7) { make.bool(1) } else { Bool::TRUE };
        make.command(&cells, &all, guard).0
    });
    let init = init.collect();

    make.readable = cells.clone();
    let counted = if seed.is_multiple_of(5) { [make.bool(0), make.bool(0), make.bool(0)] } else { [Bool::TRUE; 3] };
    let counted = make.terms.any(counted);
    make.readable.extend(inputs.clone());
    let step = (0..make.random.random_range(3..14)).map(|_| {
        let mut written: Vec<usize> = (0..2).map(|_| make.random.random_range(0..cells.len())).collect();
        written.truncate(make.random.random_range(1..3));
        written.dedup();
        let guard = make.bool(1);
        let guard = make.terms.and(guard, counted);
        make.command(&cells, &written, guard)
    });
    let (step, escapes): (_, Vec<Bool>) = step.unzip();
    let escapes = if seed.is_multiple_of(4) { make.terms.any(escapes) } else { Bool::FALSE };
    let bad = (0..make.random.random_range(1..3)).map(|_| {
        let parts: Vec<Bool> = (0..make.random.random_range(3..6)).map(|_| make.bool(0)).collect();
        make.terms.all(parts)
    });
    let bad = bad.collect();
    (Circuit { terms: make.terms, cells, init, step, bad, escapes, counted, order_matters: false }, inputs)
}

/// Checks an answer, and says whether there was one.
fn check(search: &Search, bound: Option<usize>, truth: &Truth, outcome: Outcome, seed: u64) -> bool {
    let is_wanted = |steps, target| bound.is_none_or(|bound| steps + usize::from(target == Target::Escape) <= bound);
    let wanted = truth.first.filter(|&(steps, target)| is_wanted(steps, target));
    let is_right = match &outcome {
        Outcome::Proved => truth.first.is_none() && !truth.counts.is_empty(),
        Outcome::Bounded => bound.is_some() && wanted.is_none() && !truth.counts.is_empty(),
        Outcome::NoInitialState => truth.counts.is_empty(),
        Outcome::Found { target, paths, shortest } => paths.iter().all(|path| {
            naive::is_real(search.circuit(), path, *target)
                && is_wanted(path.steps(), *target)
                && (!shortest || wanted == Some((path.steps(), *target)))
        }),
        Outcome::Stopped(stop) => matches!(stop, Stop::GaveUp(_)),
    };
    assert!(is_right, "seed {seed}, bound {bound:?}: expected {:?}, got {outcome:?}", truth.first);
    !matches!(outcome, Outcome::Stopped(_))
}

/// The share of the circuits, in percent, for which an engine has an answer.
fn compare(reductions: Reductions, may_be_unbounded: bool, engine: impl Fn(&Search, &Host) -> Outcome) -> u64 {
    let answered = (0..SEEDS).filter(|&seed| {
        let (circuit, inputs) = circuit(seed);
        let truth = naive::search(&circuit, &inputs);
        let bound = [Some(seed as usize % 7), (!may_be_unbounded).then_some(8)][seed as usize / 3 % 2];
        let search = Search::new(circuit, bound, reductions);
        let (outcome, depths) = run(&search, &engine);
        for depth in depths {
            assert!(truth.first.is_none_or(|first| first >= (depth.steps, Target::Escape)), "seed {seed}");
            assert!(
                depth.states.is_none_or(|states| states == truth.counts[..=depth.steps].iter().sum::<u64>()),
                "seed {seed}"
            );
        }
        check(&search, bound, &truth, outcome, seed)
    });
    answered.count() as u64 * 100 / SEEDS
}

fn is_exact(outcome: Outcome) -> Outcome {
    assert!(!matches!(outcome, Outcome::Found { shortest: false, .. }));
    outcome
}

#[test]
fn unrolling_is_exact_under_each_reduction() {
    let none = Reductions::NONE;
    for reductions in [
        none,
        Reductions { cone_of_influence: true, ..none },
        Reductions { no_stuttering: true, ..none },
        Reductions { partial_order: true, ..none },
        Reductions { assume_checked: true, ..none },
        Reductions { patience: 0, ..Reductions::default() },
        Reductions::default(),
    ] {
        assert_eq!(compare(reductions, false, |search, host| is_exact(search.unroll(host))), 100);
    }
}

#[test]
fn explicit_search_is_exact() {
    assert_eq!(compare(Reductions::default(), true, |search, host| is_exact(explore(1)(search, host))), 100);
}

#[test]
fn induction_is_right_and_mostly_answers() {
    assert!(compare(Reductions::default(), true, Search::induct) > 85);
    assert!(compare(Reductions::NONE, true, Search::induct) > 85);
}

#[test]
fn induction_by_cases_is_right_with_every_reduction() {
    assert!(compare(Reductions { patience: 0, ..Reductions::default() }, true, Search::induct) > 85);
}

#[test]
fn ic3_is_right_and_mostly_answers() {
    assert!(compare(Reductions::default(), true, Search::ic3) > 90);
    assert!(compare(Reductions::NONE, true, Search::ic3) > 90);
}

#[test]
fn random_runs_find_real_paths() {
    assert!(compare(Reductions::default(), true, |search, host| search.simulate(host, 64)) > 20);
}

#[test]
fn engines_stay_right_with_what_others_have_learnt() {
    for engine in [Search::unroll, Search::ic3] {
        compare(Reductions { patience: 0, ..Reductions::default() }, false, |search, host| {
            search.induct(host);
            engine(search, host)
        });
    }
}

/// A reduction that is too eager loses few states, which a random target would rarely be among.
#[test]
fn every_state_is_found_at_its_distance() {
    for seed in 0..SEEDS {
        let (mut circuit, inputs) = circuit(seed);
        (circuit.bad, circuit.escapes) = (Vec::new(), Bool::FALSE);
        let Truth { states, counts, .. } = naive::search(&circuit, &inputs);
        let (_, depths) = run(&Search::new(circuit.clone(), None, Reductions::default()), explore(1));
        let totals = (1..=counts.len()).map(|depths| Some(counts[..depths].iter().sum()));
        assert!(depths.iter().map(|depth| depth.states).eq(totals), "seed {seed}");
        for (index, (distance, state)) in states.iter().rev().step_by(states.len() / 12 + 1).enumerate() {
            circuit.bad = vec![naive::is_state(&mut circuit, state)];
            let search =
                |bound| Search::new(circuit.clone(), bound, Reductions { patience: 0, ..Reductions::default() });
            let (outcome, _) = run(&search(Some(*distance)), Search::unroll);
            assert!(matches!(outcome, Outcome::Found { paths, .. } if paths[0].steps() == *distance), "seed {seed}");
            if index == 0 {
                let Outcome::Found { paths, target, .. } = run(&search(None), Search::ic3).0 else {
                    panic!("seed {seed}")
                };
                assert!(naive::is_real(&circuit, &paths[0], target), "seed {seed}");
                assert!(!matches!(
                    run(&search(None), Search::induct).0,
                    Outcome::Proved | Outcome::Stopped(Stop::Refuted(_))
                ));
            }
        }
    }
}
