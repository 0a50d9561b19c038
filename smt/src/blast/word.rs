//! Circuits for arithmetic in two's complement.

use num_bigint::BigInt;
use num_traits::Signed;
use smallvec::SmallVec;

use crate::{Bool, Terms};

/// Bits, lowest first. The last is the sign, and stands for all higher ones.
pub(super) type Word = SmallVec<Bool, 8>;

fn bit(word: &[Bool], position: usize) -> Bool {
    word[position.min(word.len() - 1)]
}

fn sign(word: &[Bool]) -> Bool {
    word[word.len() - 1]
}

/// The bits needed for every integer from `low` to `high`.
pub(super) fn width(low: &BigInt, high: &BigInt) -> usize {
    let magnitude = |value: &BigInt| if value.is_negative() { (!value).bits() } else { value.bits() };
    magnitude(low).max(magnitude(high)) as usize + 1
}

pub(super) fn constant(value: &BigInt) -> Word {
    (0..width(value, value) as u64).map(|position| Bool::from(value.bit(position))).collect()
}

/// Drops the bits that a value from `low` to `high` does not need.
pub(super) fn fit(word: &[Bool], low: &BigInt, high: &BigInt) -> Word {
    let top = width(low, high) - 1;
    let sign = if low.is_negative() { bit(word, top) } else { Bool::FALSE };
    (0..top).map(|position| bit(word, position)).chain([sign]).collect()
}

pub(super) fn shift(word: &[Bool], places: usize) -> Word {
    std::iter::repeat_n(Bool::FALSE, places).chain(word.iter().copied()).collect()
}

/// `a + b`, or `a - b` if `subtract`, modulo two to the `width`.
pub(super) fn add(gates: &mut Terms, a: &[Bool], b: &[Bool], subtract: bool, width: usize) -> Word {
    let mut carry = Bool::from(subtract);
    let full_adder = |position| {
        let (x, y) = (bit(a, position), bit(b, position).negate_if(subtract));
        let same = gates.iff(x, y);
        let sum = gates.iff(same, carry);
        carry = majority(gates, x, y, carry);
        sum
    };
    (0..width).map(full_adder).collect()
}

/// As and-or gates, which propagate from any two inputs.
fn majority(gates: &mut Terms, x: Bool, y: Bool, z: Bool) -> Bool {
    let mut inputs = [x, y, z];
    inputs.sort_unstable();
    match inputs {
        [Bool::FALSE, y, z] => gates.and(y, z),
        [Bool::TRUE, y, z] => gates.or(y, z),
        _ => {
            let (both, either) = (gates.and(x, y), gates.or(x, y));
            let carried = gates.and(either, z);
            gates.or(both, carried)
        }
    }
}

/// `a * b`, modulo two to the `width`.
pub(super) fn mul(gates: &mut Terms, a: &[Bool], b: &[Bool], width: usize) -> Word {
    let mut product = Word::from(&[Bool::FALSE]);
    for (position, &digit) in b.iter().enumerate() {
        let row: Word = a.iter().map(|&x| gates.and(digit, x)).collect();
        product = add(gates, &product, &shift(&row, position), position + 1 == b.len(), width);
    }
    product
}

/// The quotient, rounded down, and its remainder. Both are zero for a zero divisor.
pub(super) fn div_mod(gates: &mut Terms, a: &[Bool], b: &[Bool]) -> (Word, Word) {
    // Negating both operands keeps the quotient. And for negative n, floor(n / d) is !(!n / d), with no rounding left.
    let (dividend, divisor) = (negate_if(gates, sign(b), a), negate_if(gates, sign(b), b));
    let negative = sign(&dividend);
    let dividend = flip_if(gates, negative, &dividend);
    let (quotient, rest) = divide_naturals(gates, &dividend, &divisor);
    let quotient = flip_if(gates, negative, &quotient);

    let flipped = flip_if(gates, negative, &rest);
    let offset: Word = divisor.iter().map(|&x| gates.and(negative, x)).collect();
    let rest = add(gates, &flipped, &offset, false, divisor.len());
    let rest = negate_if(gates, sign(b), &rest);

    let nonzero = gates.any(b.iter().copied());
    let mut unless_zero = |word: Word| word.iter().map(|&x| gates.and(nonzero, x)).collect();
    (unless_zero(quotient), unless_zero(rest))
}

/// Long division.
fn divide_naturals(gates: &mut Terms, dividend: &[Bool], divisor: &[Bool]) -> (Word, Word) {
    let (mut quotient, mut rest) = (Word::new(), Word::from(&[Bool::FALSE]));
    for &digit in dividend.iter().rev() {
        rest.insert(0, digit);
        let fits = le(gates, divisor, &rest);
        let reduced = add(gates, &rest, divisor, true, rest.len());
        let digits = rest.len().min(divisor.len()) - 1;
        rest = (0..digits).map(|i| gates.ite(fits, reduced[i], rest[i])).chain([Bool::FALSE]).collect();
        quotient.push(fits);
    }
    quotient.reverse();
    (quotient, rest)
}

fn flip_if(gates: &mut Terms, condition: Bool, word: &[Bool]) -> Word {
    word.iter().map(|&x| gates.iff(!condition, x)).collect()
}

fn negate_if(gates: &mut Terms, condition: Bool, word: &[Bool]) -> Word {
    if condition == Bool::FALSE {
        return word.into();
    }
    let flipped = flip_if(gates, condition, word);
    add(gates, &flipped, &[condition, Bool::FALSE], false, word.len() + 1)
}

/// The word whose guard holds, or else `otherwise`. The guards exclude each other.
pub(super) fn cases(gates: &mut Terms, cases: &[(Bool, Word)], otherwise: &[Bool], width: usize) -> Word {
    let choose = |position| {
        let default = bit(otherwise, position);
        let differing: Vec<_> =
            cases.iter().map(|(guard, word)| (*guard, bit(word, position))).filter(|case| case.1 != default).collect();
        let changed = gates.any(differing.iter().map(|case| case.0));
        if differing.iter().all(|case| case.1 == differing[0].1) {
            return differing.first().map_or(default, |case| gates.ite(changed, case.1, default));
        }
        let ways: Vec<_> = differing.iter().chain([&(!changed, default)]).map(|&(on, x)| gates.and(on, x)).collect();
        gates.any(ways)
    };
    (0..width).map(choose).collect()
}

pub(super) fn le(gates: &mut Terms, a: &[Bool], b: &[Bool]) -> Bool {
    let width = a.len().max(b.len());
    (0..width).fold(Bool::TRUE, |below, position| {
        let is_sign = position + 1 == width;
        majority(gates, bit(a, position).negate_if(!is_sign), bit(b, position).negate_if(is_sign), below)
    })
}

pub(super) fn eq(gates: &mut Terms, a: &[Bool], b: &[Bool]) -> Bool {
    let same: Word = (0..a.len().max(b.len())).map(|position| gates.iff(bit(a, position), bit(b, position))).collect();
    gates.all(same)
}
