//! Guesses about integer cells: bounds, differences and linear equalities that hold in every sample.

use std::collections::BTreeSet;

use bmc_smt::{BigInt, Cell, Command, Node, Num};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::lanes::{Lanes, float, lanes_where};
use crate::bits::ones;
use crate::facts::{Fact, Linear};
use crate::support::nodes_below;
use crate::system::System;

/// Differences are guessed only between cells that are at most this far apart in the list.
const DIFFERENCE_WINDOW: usize = 12;
/// Equalities with larger factors are accidents of a few samples, and are hard for solvers.
const MAX_FACTOR_BITS: u64 = 10;
/// The most constants of the system that serve as bounds, at each end of their range.
const THRESHOLDS: usize = 12;
/// Only so many cells take part in equalities, since elimination takes cubic time.
const MAX_RELATED_CELLS: usize = 256;

#[derive(Clone)]
pub(super) struct Numeric {
    cells: Vec<Num>,
    /// Sorted. A bound that fails is weakened to the next of these.
    thresholds: Vec<BigInt>,
    bounds: Vec<(Linear, BigInt)>,
    /// A basis of the equalities that hold in every sample.
    equalities: Vec<(Linear, BigInt)>,
    has_sample: bool,
}

impl Numeric {
    pub fn new(system: &System) -> Numeric {
        let cells: Vec<Num> = system.cells.iter().filter_map(Cell::num).collect();
        let commands = system.init.commands.iter().chain(&system.step.commands).flat_map(Command::ids);
        let mut constants = BTreeSet::new();
        for id in nodes_below(&system.terms, commands.chain([system.any_target.id()])) {
            match system.terms.node(id) {
                Node::AtMost(_, limit) => constants.extend([limit.abs(), (limit + 1u8).abs()]),
                Node::Equals(_, value) | Node::Constant(value) => constants.extend([value.abs()]),
                _ => {}
            }
        }
        let ends = constants.iter().take(THRESHOLDS).chain(constants.iter().rev().take(THRESHOLDS));
        let sizes = ends.cloned().chain([BigInt::zero(), BigInt::one()]);
        let thresholds: BTreeSet<BigInt> = sizes.flat_map(|size| [-&size, size]).collect();
        let thresholds: Vec<BigInt> = thresholds.into_iter().collect();

        let mut bounds = Vec::new();
        for (index, &cell) in cells.iter().enumerate() {
            for sign in [BigInt::one(), -BigInt::one()] {
                bounds.push((vec![(sign.clone(), cell)], thresholds[0].clone()));
                for &other in cells[index + 1..].iter().take(DIFFERENCE_WINDOW) {
                    bounds.push((vec![(sign.clone(), cell), (-&sign, other)], -BigInt::one()));
                }
            }
        }
        Numeric { cells, thresholds, bounds, equalities: Vec::new(), has_sample: false }
    }

    /// Takes in the states in some lanes, whose values are exact. Floats find the few that weaken a guess.
    pub fn observe_lanes(&mut self, lanes: &Lanes, mut unseen: u64) {
        loop {
            let mut news = if self.has_sample { 0 } else { unseen };
            for (sum, limit) in &self.bounds {
                let (values, limit) = (lanes.sum(0.0, sum), float(limit));
                let beyond = ones(unseen & lanes_where(&values, |value| value > limit));
                news |= beyond.max_by(|&a, &b| values[a].total_cmp(&values[b])).map_or(0, |lane| 1 << lane);
            }
            for (sum, total) in &self.equalities {
                news |= unseen & lanes_where(&lanes.sum(-float(total), sum), |value| value != 0.0);
            }
            if news == 0 {
                return;
            }
            for lane in ones(news).take(8) {
                self.observe(|cell| BigInt::from(lanes.num(cell)[lane] as i64));
                unseen &= !(1 << lane);
            }
        }
    }

    /// Weakens the guesses until they hold in a state.
    pub fn observe(&mut self, value_of: impl Fn(Num) -> BigInt) {
        let value = |sum: &Linear| sum.iter().map(|(factor, cell)| factor * value_of(*cell)).sum::<BigInt>();
        self.bounds.retain_mut(|(sum, limit)| {
            let value = value(sum);
            if value > *limit {
                let weaker = self.thresholds.get(self.thresholds.partition_point(|threshold| *threshold < value));
                let Some(weaker) = weaker.filter(|weaker| sum.len() == 1 || weaker.bits() <= 1) else { return false };
                limit.clone_from(weaker);
            }
            true
        });
        if !std::mem::replace(&mut self.has_sample, true) {
            let related = self.cells.iter().take(MAX_RELATED_CELLS);
            self.equalities = related.map(|&cell| (vec![(BigInt::one(), cell)], value_of(cell))).collect();
        }
        let mut errors: Vec<BigInt> = self.equalities.iter().map(|(sum, total)| value(sum) - total).collect();
        let broken = (0..errors.len()).filter(|&index| !errors[index].is_zero());
        let Some(pivot) = broken.min_by_key(|&index| self.equalities[index].0.len()) else { return };
        let (pivot_error, pivot) = (errors.remove(pivot), self.equalities.remove(pivot));
        for (equality, error) in self.equalities.iter_mut().zip(errors).filter(|(_, error)| !error.is_zero()) {
            *equality = combine([(&pivot_error, equality), (&-error, &pivot)]);
        }
    }

    pub fn guesses(&self) -> impl Iterator<Item = Fact> {
        let bounds = self.bounds.iter().map(|(sum, limit)| Fact::AtMost(sum.clone(), limit.clone()));
        let plain = self.equalities.iter().filter(|(sum, _)| sum.iter().all(|part| part.0.bits() <= MAX_FACTOR_BITS));
        bounds.chain(plain.map(|(sum, total)| Fact::Equals(sum.clone(), total.clone())))
    }
}

/// The sum of multiples of two equalities, in lowest terms.
fn combine(multiples: [(&BigInt, &(Linear, BigInt)); 2]) -> (Linear, BigInt) {
    let (mut sum, mut total) = (Linear::new(), BigInt::zero());
    for (times, equality) in multiples {
        sum.extend(equality.0.iter().map(|(factor, cell)| (times * factor, *cell)));
        total += times * &equality.1;
    }
    sum.sort_by_key(|part| part.1);
    let mut sum: Linear =
        sum.chunk_by(|a, b| a.1 == b.1).map(|run| (run.iter().map(|part| &part.0).sum(), run[0].1)).collect();
    sum.retain(|part| !part.0.is_zero());
    let common = sum.iter().fold(total.abs(), |common, part| common.gcd(&part.0)).max(BigInt::one());
    sum.iter_mut().for_each(|part| part.0 /= &common);
    (sum, total / common)
}
