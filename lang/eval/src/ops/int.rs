//! Arithmetic that never overflows.

use super::{Host, misapplied};
use crate::fault::{Error, Result};
use crate::limits::MAX_BITS;
use bmc_ir::{BigInt, Int, Op, Value};
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

#[inline]
pub fn of(value: &Value) -> Result<&Int> {
    match value {
        Value::Int(number) => Ok(number),
        _ => Err(Error::expected("an integer", value)),
    }
}

#[inline]
pub fn arithmetic(op: &Op, a: &Int, b: &Int, host: &dyn Host) -> Result<Int> {
    match a.small().zip(b.small()).and_then(|(a, b)| in_a_word(op, a, b)) {
        Some(result) => Ok(result.into()),
        None => in_general(op, a, b, host).map(Int::from),
    }
}

/// The result, if it is defined and fits a word.
#[inline]
pub fn in_a_word(op: &Op, a: i64, b: i64) -> Option<i64> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::DivTrunc => a.checked_div(b),
        Op::RemTrunc => a.checked_rem(b),
        Op::DivFloor if b > 0 => a.checked_div_euclid(b),
        Op::ModFloor if b > 0 => a.checked_rem_euclid(b),
        Op::Pow if a != 0 => a.checked_pow(b.try_into().ok()?),
        _ => None,
    }
}

fn in_general(op: &Op, left: &Int, right: &Int, host: &dyn Host) -> Result<BigInt> {
    let undefined = |message| Err(Error::undefined(message, &[&Value::Int(left.clone()), &Value::Int(right.clone())]));
    let (a, b) = (left.big(), right.big());
    host.meter().spend((a.bits() + b.bits()) as usize / 64)?;
    match op {
        Op::Add => Ok(a + b),
        Op::Sub => Ok(a - b),
        Op::Mul if a.bits() + b.bits() > MAX_BITS => Err(too_wide()),
        Op::Mul => Ok(a * b),
        Op::DivTrunc | Op::DivFloor if b.is_zero() => undefined("division by zero: {} / {}"),
        Op::RemTrunc | Op::ModFloor if b.is_zero() => undefined("division by zero: {} % {}"),
        Op::ModFloor if b.is_negative() => undefined("the divisor must be positive: {} % {}"),
        Op::DivTrunc => Ok(a / b),
        Op::RemTrunc => Ok(a % b),
        Op::DivFloor => Ok(a.div_floor(&b)),
        Op::ModFloor => Ok(a.mod_floor(&b)),
        Op::Pow if b.is_negative() => undefined("the exponent is negative: {}^{}"),
        Op::Pow if a.is_zero() && b.is_zero() => undefined("{}^{} is undefined"),
        Op::Pow if a.bits() <= 1 => Ok(if b.is_even() { a.abs() } else { a }),
        Op::Pow => match b.to_u64().filter(|exponent| exponent.saturating_mul(a.bits() - 1) <= MAX_BITS) {
            Some(exponent) => {
                host.meter().spend(exponent as usize)?;
                Ok(Pow::pow(a, exponent))
            }
            None => Err(too_wide()),
        },
        _ => Err(misapplied(op)),
    }
}

fn too_wide() -> Error {
    Error::limit(format!("an integer would have more than {MAX_BITS} bits"))
}
