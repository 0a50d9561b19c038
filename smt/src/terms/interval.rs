//! Interval arithmetic. Intervals decide comparisons, and size the bit vectors given to the SAT solver.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::{Node, Num, Terms};

/// Products forget bounds with more bits than this, which repeated squaring would double at each step.
const MAX_PRODUCT_BITS: u64 = 4096;

/// The integers from `low` to `high`, both included. `None` is no bound.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interval {
    pub low: Option<BigInt>,
    pub high: Option<BigInt>,
}

impl Interval {
    pub fn between(low: BigInt, high: BigInt) -> Interval {
        Interval { low: Some(low), high: Some(high) }
    }

    pub fn ends(&self) -> Option<(&BigInt, &BigInt)> {
        self.low.as_ref().zip(self.high.as_ref())
    }

    /// The only member, if there is just one.
    pub fn point(&self) -> Option<&BigInt> {
        self.ends().filter(|(low, high)| low == high).map(|(low, _)| low)
    }

    /// The member nearest to `value`.
    pub fn clamp(&self, value: BigInt) -> BigInt {
        match self {
            Interval { low: Some(low), .. } if value < *low => low.clone(),
            Interval { high: Some(high), .. } if value > *high => high.clone(),
            _ => value,
        }
    }

    pub fn is_natural(&self) -> bool {
        self.low.as_ref().is_some_and(|low| !low.is_negative())
    }

    fn hull(self, other: &Interval) -> Interval {
        Interval {
            low: self.low.zip(other.low.clone()).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high.clone()).map(|(a, b)| a.max(b)),
        }
    }

    fn add_multiple(self, factor: &BigInt, other: &Interval) -> Interval {
        let (least, most) = if factor.is_negative() { (&other.high, &other.low) } else { (&other.low, &other.high) };
        let add = |sum: Option<BigInt>, end: &Option<BigInt>| Some(sum? + factor * end.as_ref()?);
        Interval { low: add(self.low, least), high: add(self.high, most) }
    }

    /// The range of an operation whose extremes are at the corners.
    fn corners(&self, other: &Interval, operation: fn(&BigInt, &BigInt) -> BigInt) -> Option<Interval> {
        let ((a, b), (c, d)) = self.ends().zip(other.ends())?;
        let mut values = [operation(a, c), operation(a, d), operation(b, c), operation(b, d)];
        values.sort();
        let [low, _, _, high] = values;
        Some(Interval::between(low, high))
    }

    fn mul(&self, other: &Interval) -> Interval {
        let small =
            |product: &Interval| product.ends().is_some_and(|(a, b)| a.bits().max(b.bits()) <= MAX_PRODUCT_BITS);
        self.corners(other, |a, b| a * b).filter(small).unwrap_or_else(|| self.sign_with(other))
    }

    fn sign_with(&self, other: &Interval) -> Interval {
        Interval { low: (self.is_natural() && other.is_natural()).then(BigInt::zero), high: None }
    }

    fn div(&self, divisor: &Interval) -> Interval {
        if !divisor.clamp(BigInt::zero()).is_zero()
            && let Some(quotients) = self.corners(divisor, Integer::div_floor)
        {
            return quotients;
        }
        let Some((low, high)) = self.ends() else { return self.sign_with(divisor) };
        let size = low.abs().max(high.abs());
        Interval::between(self.sign_with(divisor).low.unwrap_or_else(|| -&size), size)
    }

    fn rem(&self, divisor: &Interval) -> Interval {
        let low = divisor.low.as_ref().map(|low| (low + 1u32).min(BigInt::zero()));
        let high = divisor.high.as_ref().map(|high| (high - 1u32).max(BigInt::zero()));
        let dividend = self.high.clone().filter(|_| self.is_natural());
        Interval { low, high: high.into_iter().chain(dividend).min() }
    }
}

impl Terms {
    /// The interval of an integer node, or of the elements of an array node, from those of its children.
    pub(super) fn interval_of(&self, node: Node) -> Interval {
        let of = |n: Num| self.interval(n.id());
        match node {
            Node::Constant(value) => Interval::between(value.clone(), value.clone()),
            Node::Bit(_) => Interval::between(0.into(), 1.into()),
            Node::Sum(constant, parts) => {
                let start = self.interval_of(Node::Constant(constant));
                parts.iter().fold(start, |sum, (factor, part)| sum.add_multiple(factor, of(*part)))
            }
            Node::Mul(a, b) => of(a).mul(of(b)),
            Node::Div(a, b) => of(a).div(of(b)),
            Node::Mod(a, b) => of(a).rem(of(b)),
            Node::Cases(cases, otherwise) => cases.iter().fold(of(otherwise).clone(), |all, case| all.hull(of(case.1))),
            Node::Select(array, _) => self.interval(array.id()).clone(),
            Node::ConstArray(value) => of(value).clone(),
            Node::Store(array, _, value) => self.interval(array.id()).clone().hull(of(value)),
            Node::ChooseArray(_, a, b) => self.interval(a.id()).clone().hull(self.interval(b.id())),
            _ => unreachable!("{node:?} has no derived interval"),
        }
    }
}
