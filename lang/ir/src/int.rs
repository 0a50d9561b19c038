//! Unbounded integers with a machine-word fast path.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// An integer of any size. `Big` never holds a number that fits `Small`, so build it with `From`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    /// A number that fits a word.
    Small(i64),
    /// Any other number.
    Big(Arc<BigInt>),
}

impl Int {
    /// The number, if it fits a word.
    #[inline]
    pub fn small(&self) -> Option<i64> {
        match self {
            Int::Small(n) => Some(*n),
            Int::Big(_) => None,
        }
    }

    /// The number in its general form.
    pub fn big(&self) -> BigInt {
        match self {
            Int::Small(n) => BigInt::from(*n),
            Int::Big(n) => BigInt::clone(n),
        }
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(n: i64) -> Int {
        Int::Small(n)
    }
}

impl From<BigInt> for Int {
    fn from(n: BigInt) -> Int {
        n.to_i64().map_or_else(|| Int::Big(Arc::new(n)), Int::Small)
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (self, other) {
            (Int::Small(a), Int::Small(b)) => a.cmp(b),
            (Int::Big(a), Int::Big(b)) => a.cmp(b),
            (Int::Big(a), Int::Small(_)) => a.is_positive().cmp(&a.is_negative()),
            (Int::Small(_), Int::Big(b)) => b.is_negative().cmp(&b.is_positive()),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Int::Small(n) => n.fmt(f),
            Int::Big(n) => n.fmt(f),
        }
    }
}
