//! Random members of sets, drawn without listing them.

use super::{Host, lazy, set};
use crate::Random;
use crate::fault::Result;
use crate::limits::MAX_MEMBERS;
use bmc_ir::{BigInt, Int, LazySet, Set, Table, Value, with_stack};
use num_bigint::Sign;
use rand::RngExt;

/// An unbounded end of a range of integers is taken to be this many bits from zero or from the other end.
const UNBOUNDED_BITS: usize = 256;
/// The most items in a list, or members of a subset of a huge set, when no bound is given.
const FEW: usize = 4;
/// How often to draw from a larger set in the hope of hitting a smaller one.
const TRIES: usize = 64;

/// A random member. `None` if the set is empty, or if it is carved out of another set and no draw fell into it.
pub fn sample(set: &Value, random: &mut Random, host: &dyn Host) -> Result<Option<Value>> {
    host.meter().spend(1)?;
    match set::checked(set)? {
        Value::Lazy(rule) => with_stack(|| by_rule(set, rule, random, host)),
        _ => {
            let members = lazy::members(set, host)?;
            Ok((!members.is_empty()).then(|| members[random.random_range(0..members.len())].clone()))
        }
    }
}

fn by_rule(set: &Value, rule: &LazySet, random: &mut Random, host: &dyn Host) -> Result<Option<Value>> {
    let from_each = |sets: &mut dyn Iterator<Item = &Value>, random: &mut Random| -> Result<Option<Vec<Value>>> {
        sets.map(|set| sample(set, random, host)).collect()
    };
    Ok(match rule {
        LazySet::Integers => integer(None, None, random),
        LazySet::Naturals => integer(Some(&0.into()), None, random),
        LazySet::Range(low, high) => integer(Some(low), Some(high), random),
        LazySet::Strings => Some(Value::Str(format!("s{}", random.random_range(0..FEW)).into())),
        LazySet::Powerset(base) if lazy::size_within(base, MAX_MEMBERS, host)?.is_some() => {
            Some(Value::Set(set::keep(&*lazy::members(base, host)?, host, |_| Ok(random.random()))?))
        }
        LazySet::Powerset(base) => {
            let members = from_each(&mut std::iter::repeat_n(base, random.random_range(0..=FEW)), random)?;
            Some(Value::Set(members.into_iter().flatten().collect::<Set>()))
        }
        LazySet::Functions(kind, keys, values) => {
            let keys = lazy::members(keys, host)?.into_owned();
            let values = from_each(&mut std::iter::repeat_n(values, keys.len()), random)?;
            values.map(|values| Value::Table(Table::new(*kind, keys, values)))
        }
        LazySet::Product(factors) => from_each(&mut factors.values().iter(), random)?
            .map(|values| Value::Table(Table::new(factors.kind(), factors.keys(), values))),
        LazySet::Lists(kind, items, longest) => {
            let length = random.random_range(0..=longest.unwrap_or(FEW).min(MAX_MEMBERS));
            let items = from_each(&mut std::iter::repeat_n(items, length), random)?;
            Some(Value::Table(Table::list(*kind, items.unwrap_or_default())))
        }
        LazySet::Union(a, b) => {
            let (first, second) = if random.random() { (a, b) } else { (b, a) };
            match sample(first, random, host)? {
                None => sample(second, random, host)?,
                member => member,
            }
        }
        LazySet::Intersect(base, _) | LazySet::Minus(base, _) | LazySet::Filter(base, _) => {
            for _ in 0..TRIES {
                match sample(base, random, host)? {
                    Some(member) if !lazy::contains(set, &member, host)? => {}
                    member => return Ok(member),
                }
            }
            None
        }
    })
}

/// A narrow range is drawn from evenly. In a wide one, faults hide at the ends and around zero, so two draws in three
/// land near one of those.
fn integer(low: Option<&Int>, high: Option<&Int>, random: &mut Random) -> Option<Value> {
    if let (Some(Int::Small(low)), Some(Int::Small(high))) = (low, high)
        && high.saturating_sub(*low) < set::EAGER_MEMBERS as i64
    {
        return (low <= high).then(|| random.random_range(*low..=*high).into());
    }
    let far = BigInt::from(1) << UNBOUNDED_BITS;
    let (low, high) = (low.map_or_else(|| -&far, Int::big), high.map_or(far, Int::big));
    if low > high {
        return None;
    }
    let width = &high - &low + 1u8;
    let distance = match random.random_range(0..3) {
        0 => return Some(Value::Int((low + bits(width.bits() + 64, random) % width).into())),
        1 => BigInt::from(random.random_range(0..3)),
        _ => bits(random.random_range(0..=width.bits()), random),
    };
    let number = match random.random_range(0..4) {
        0 => &low + distance,
        1 => &high - distance,
        2 => distance,
        _ => -distance,
    };
    Some(Value::Int(number.clamp(low, high).into()))
}

fn bits(count: u64, random: &mut Random) -> BigInt {
    let words: Vec<u32> = (0..count.div_ceil(32)).map(|_| random.random()).collect();
    BigInt::from_slice(Sign::Plus, &words) >> (words.len() as u64 * 32 - count)
}
