//! Gates for sums and their comparisons.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::word::{self, Word};
use super::{Blaster, counter};
use crate::{Bool, Node, Num, Terms};

/// A sum of Booleans with a heavier one is not counted in unary.
const MAX_WEIGHT: usize = 8;

/// A constant plus multiples of terms that are not sums, oldest first.
struct Flat {
    constant: BigInt,
    parts: Vec<(BigInt, Num)>,
}

impl Flat {
    /// `n - offset`.
    fn new(terms: &Terms, n: Num, offset: &BigInt) -> Flat {
        let mut flat = Flat { constant: -offset, parts: Vec::new() };
        let mut open = BTreeMap::from([(n, BigInt::one())]);
        while let Some((part, factor)) = open.pop_last() {
            if let Node::Sum(constant, parts) = terms.node(part.id()) {
                flat.constant += &factor * constant;
                parts.iter().for_each(|(inner, part)| *open.entry(*part).or_default() += &factor * inner);
            } else if !factor.is_zero() {
                flat.parts.push((factor, part));
            }
        }
        flat.parts.reverse();
        flat
    }

    /// Two sums with no negative factor or constant, whose difference is this one.
    fn sides(self) -> [Flat; 2] {
        [BigInt::one(), -BigInt::one()].map(|sign| Flat {
            constant: (&self.constant * &sign).max(BigInt::zero()),
            parts: self.parts.iter().map(|(k, part)| (k * &sign, *part)).filter(|part| part.0.is_positive()).collect(),
        })
    }
}

impl Blaster {
    pub(super) fn at_most(&mut self, terms: &Terms, n: Num, limit: &BigInt) -> Bool {
        let flat = Flat::new(terms, n, limit);
        self.count_reaches(terms, &flat, 1).map(|above| !above).unwrap_or_else(|| {
            let [left, right] = flat.sides().map(|side| self.add_up(terms, &side));
            word::le(&mut self.gates, &left, &right)
        })
    }

    pub(super) fn equals(&mut self, terms: &Terms, n: Num, value: &BigInt) -> Bool {
        let flat = Flat::new(terms, n, value);
        if let Some(reached) = self.count_reaches(terms, &flat, 0)
            && let Some(passed) = self.count_reaches(terms, &flat, 1)
        {
            return self.gates.and(reached, !passed);
        }
        let [left, right] = flat.sides().map(|side| self.add_up(terms, &side));
        word::eq(&mut self.gates, &left, &right)
    }

    pub(super) fn sum(&mut self, terms: &Terms, n: Num) -> Word {
        let bits = self.add_up(terms, &Flat::new(terms, n, &BigInt::zero()));
        let (low, high) = terms.interval(n.id()).ends().expect("a visited integer is bounded");
        word::fit(&bits, low, high)
    }

    /// Whether the sum is at least `threshold`, if it is a count that suits a unary counter.
    fn count_reaches(&mut self, terms: &Terms, flat: &Flat, threshold: u8) -> Option<Bool> {
        let mut needed = threshold - &flat.constant;
        let mut inputs = Vec::with_capacity(flat.parts.len());
        for (factor, part) in &flat.parts {
            let Node::Bit(condition) = terms.node(part.id()) else { return None };
            let weight = factor.magnitude().to_usize().filter(|&weight| weight <= MAX_WEIGHT)?;
            inputs.push((weight, self.gate(condition).negate_if(factor.is_negative())));
            if factor.is_negative() {
                needed += weight;
            }
        }
        counter::at_least(&mut self.gates, &inputs, needed.max(BigInt::zero()).to_usize()?)
    }

    /// Adds the oldest terms first and the constant last, so that a running total shares its gates with the one before.
    fn add_up(&mut self, terms: &Terms, flat: &Flat) -> Word {
        let (mut total, mut integers) = (Total::default(), 0);
        for (factor, part) in &flat.parts {
            let range = terms.interval(part.id()).ends().expect("a visited integer is bounded");
            if let Node::Bit(condition) = terms.node(part.id()) {
                let condition = self.gate(condition);
                let bits: Word = word::constant(factor).iter().map(|&x| self.gates.and(condition, x)).collect();
                total.add(&mut self.gates, &bits, false, [BigInt::zero(), factor.clone()]);
                continue;
            }
            let bits = self.word(terms, *part);
            integers += 1;
            self.adds_integers |= integers > 1;
            for place in (0..factor.bits()).filter(|&place| factor.magnitude().bit(place)) {
                let ends = [range.0, range.1].map(|end| (end * factor.signum()) << place);
                total.add(&mut self.gates, &word::shift(&bits, place as usize), factor.is_negative(), ends);
            }
        }
        let ends = [flat.constant.clone(), flat.constant.clone()];
        total.add(&mut self.gates, &word::constant(&flat.constant), false, ends);
        total.bits
    }
}

/// A running total, only as wide as its range so far.
struct Total {
    bits: Word,
    low: BigInt,
    high: BigInt,
}

impl Default for Total {
    fn default() -> Total {
        Total { bits: word::constant(&BigInt::zero()), low: BigInt::zero(), high: BigInt::zero() }
    }
}

impl Total {
    /// Adds or subtracts `bits`, which changes the total by an amount between the two `ends`.
    fn add(&mut self, gates: &mut Terms, bits: &[Bool], subtract: bool, mut ends: [BigInt; 2]) {
        ends.sort();
        self.low += &ends[0];
        self.high += &ends[1];
        let sum = word::add(gates, &self.bits, bits, subtract, word::width(&self.low, &self.high));
        self.bits = word::fit(&sum, &self.low, &self.high);
    }
}
