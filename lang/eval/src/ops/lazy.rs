//! Questions about sets that may be described by a rule: membership, size, inclusion and, last of all, the members.

use super::{Host, comparable, int, set};
use crate::fault::{Error, Result, junction};
use crate::limits::MAX_MEMBERS;
use bmc_ir::{Int, Kind, LazySet, Op, Set, Table, Value, with_stack};
use std::borrow::Cow;
use std::sync::Arc;

const ZERO: Int = Int::Small(0);
const ONE: Int = Int::Small(1);

pub fn of(rule: LazySet) -> Value {
    Value::Lazy(Arc::new(rule))
}

pub fn too_many() -> Error {
    Error::limit(format!("a set or list that is infinite or has more than {MAX_MEMBERS} members cannot be listed"))
}

/// The ends of a set of consecutive integers. `None` for an end that is unbounded.
pub fn interval(set: &Value) -> Option<(Option<&Int>, Option<&Int>)> {
    let Value::Lazy(rule) = set else { return None };
    match &**rule {
        LazySet::Integers => Some((None, None)),
        LazySet::Naturals => Some((Some(&Int::Small(0)), None)),
        LazySet::Range(low, high) => Some((Some(low), Some(high))),
        _ => None,
    }
}

#[inline]
pub fn contains(set: &Value, member: &Value, host: &dyn Host) -> Result<bool> {
    match set {
        Value::Set(members) => Ok(members.position(&*comparable(member, host)?).is_some()),
        Value::Lazy(rule) => obeys(rule, member, host),
        _ => Err(Error::expected("a set", set)),
    }
}

fn contains_all(set: &Value, values: &[Value], host: &dyn Host) -> Result<bool> {
    host.meter().spend(values.len())?;
    junction(false, values.iter().map(|value| contains(set, value, host)))
}

fn obeys(rule: &LazySet, member: &Value, host: &dyn Host) -> Result<bool> {
    let is_in = |set| with_stack(|| contains(set, member, host));
    Ok(match (rule, member) {
        (LazySet::Integers, Value::Int(_)) | (LazySet::Strings, Value::Str(_)) => true,
        (LazySet::Naturals, Value::Int(n)) => *n >= ZERO,
        (LazySet::Range(low, high), Value::Int(n)) => low <= n && n <= high,
        (LazySet::Powerset(base), Value::Set(_) | Value::Lazy(_)) => is_subset(member, base, host)?,
        (LazySet::Functions(kind, keys, values), Value::Table(table)) => {
            table.kind() == *kind
                && super::equal(&Value::Set(table.keys()), keys, host)?
                && contains_all(values, table.values(), host)?
        }
        (LazySet::Product(factors), Value::Table(table)) => {
            let pairs = factors.values().iter().zip(table.values());
            same_shape(factors, table) && junction(false, pairs.map(|(set, value)| contains(set, value, host)))?
        }
        (LazySet::Lists(kind, items, longest), Value::Table(list)) => {
            list.kind() == *kind
                && list.is_list()
                && longest.is_none_or(|longest| list.values().len() <= longest)
                && contains_all(items, list.values(), host)?
        }
        (LazySet::Union(a, b), _) => is_in(b)? || is_in(a)?,
        (LazySet::Intersect(a, b), _) => is_in(a)? && is_in(b)?,
        (LazySet::Minus(a, b), _) => is_in(a)? && !is_in(b)?,
        (LazySet::Filter(base, predicate), _) => is_in(base)? && host.satisfies(predicate, member)?,
        _ => false,
    })
}

fn same_shape(a: &Table, b: &Table) -> bool {
    a.kind() == b.kind() && a.values().len() == b.values().len() && a.listed_keys() == b.listed_keys()
}

/// The number of members, or `None` for an infinite set. A size that cannot be worked out is a limit.
#[inline]
pub fn size(set: &Value, host: &dyn Host) -> Result<Option<Int>> {
    match set {
        Value::Set(members) => Ok(Some(Int::Small(members.len() as i64))),
        Value::Lazy(rule) => with_stack(|| size_by_rule(rule, host)),
        _ => Err(Error::expected("a set", set)),
    }
}

fn size_by_rule(rule: &LazySet, host: &dyn Host) -> Result<Option<Int>> {
    let compute = |op, a: &Int, b: &Int| int::arithmetic(&op, a, b, host);
    let power = |base: Option<Int>, exponent: Option<Int>| match (base, exponent) {
        (_, Some(Int::Small(0))) | (Some(Int::Small(1)), _) => Ok(Some(ONE)),
        (Some(Int::Small(0)), _) => Ok(Some(ZERO)),
        (Some(base), Some(exponent)) => compute(Op::Pow, &base, &exponent).map(Some),
        _ => Ok(None),
    };
    let common = |a, b| Ok(Int::Small(intersection(a, b, host)?.len() as i64));
    match rule {
        LazySet::Integers | LazySet::Naturals | LazySet::Strings => Ok(None),
        LazySet::Range(low, high) => Ok(Some(compute(Op::Add, &compute(Op::Sub, high, low)?, &ONE)?.max(ZERO))),
        LazySet::Powerset(base) => power(Some(Int::Small(2)), size(base, host)?),
        LazySet::Functions(_, keys, values) => power(size(values, host)?, size(keys, host)?),
        LazySet::Product(factors) => {
            let sizes = factors.values().iter().map(|factor| size(factor, host)).collect::<Result<Vec<_>>>()?;
            if sizes.contains(&Some(ZERO)) {
                return Ok(Some(ZERO));
            }
            let finite: Option<Vec<Int>> = sizes.into_iter().collect();
            finite.map(|sizes| sizes.iter().try_fold(ONE, |all, size| compute(Op::Mul, &all, size))).transpose()
        }
        LazySet::Lists(_, items, longest) => match (size(items, host)?, *longest) {
            (Some(Int::Small(0)), _) | (_, Some(0)) => Ok(Some(ONE)),
            (Some(Int::Small(1)), Some(longest)) => Ok(Some(Int::Small(longest as i64 + 1))),
            (Some(items), Some(longest)) => {
                let beyond = compute(Op::Pow, &items, &Int::Small(longest as i64 + 1))?;
                compute(Op::DivTrunc, &compute(Op::Sub, &beyond, &ONE)?, &compute(Op::Sub, &items, &ONE)?).map(Some)
            }
            _ => Ok(None),
        },
        LazySet::Union(a, b) => match (size(a, host), size(b, host)) {
            (Ok(None), _) | (_, Ok(None)) => Ok(None),
            (Ok(Some(m)), Ok(Some(n))) => {
                let (fewer, more, known) = if m < n { (a, b, n) } else { (b, a, m) };
                let extra = set::keep(&*members(fewer, host)?, host, |member| Ok(!contains(more, member, host)?))?;
                compute(Op::Add, &known, &Int::Small(extra.len() as i64)).map(Some)
            }
            (Err(error), _) | (_, Err(error)) => Err(error),
        },
        LazySet::Intersect(a, b) => common(a, b).map(Some),
        LazySet::Minus(a, b) => match size(a, host)? {
            Some(whole) => compute(Op::Sub, &whole, &common(a, b)?).map(Some),
            None if size(b, host)?.is_some() => Ok(None),
            None => Err(too_many()),
        },
        LazySet::Filter(..) => Err(too_many()),
    }
}

/// The number of members, if it is known to be at most `most`.
pub fn size_within(set: &Value, most: usize, host: &dyn Host) -> Result<Option<usize>> {
    match size(set, host) {
        Ok(size) => Ok(size.and_then(|size| usize::try_from(size.small()?).ok()).filter(|size| *size <= most)),
        Err(error) if error.is_limit() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the size follows from a formula, with no need to list any members.
pub fn is_countable_at_once(set: &Value) -> bool {
    let Value::Lazy(rule) = set else { return true };
    match &**rule {
        LazySet::Integers | LazySet::Naturals | LazySet::Strings | LazySet::Range(..) => true,
        LazySet::Powerset(base) | LazySet::Lists(_, base, _) => is_countable_at_once(base),
        LazySet::Functions(_, keys, values) => is_countable_at_once(keys) && is_countable_at_once(values),
        LazySet::Product(factors) => factors.values().iter().all(is_countable_at_once),
        LazySet::Union(..) | LazySet::Intersect(..) | LazySet::Minus(..) | LazySet::Filter(..) => false,
    }
}

fn intersection(a: &Value, b: &Value, host: &dyn Host) -> Result<Set> {
    let count = |set| size_within(set, MAX_MEMBERS, host).map(|size| size.unwrap_or(usize::MAX));
    // A listed side is taken as it is, since counting the other again would double the work at each `Minus` in a chain.
    let (fewer, more) = if !matches!(b, Value::Set(_)) && count(a)? <= count(b)? { (a, b) } else { (b, a) };
    set::keep(&*members(fewer, host)?, host, |member| contains(more, member, host))
}

#[inline]
pub fn members<'v>(set: &'v Value, host: &dyn Host) -> Result<Cow<'v, Set>> {
    match set {
        Value::Set(members) => Ok(Cow::Borrowed(members)),
        Value::Lazy(rule) => match size_within(set, MAX_MEMBERS, host)? {
            Some(0) => Ok(Cow::Owned(Set::default())),
            Some(size) => with_stack(|| expand(rule, size, host)).map(Cow::Owned),
            None => Err(too_many()),
        },
        _ => Err(Error::expected("a set", set)),
    }
}

/// Lists a set of `size` members, where `size` is not zero.
fn expand(rule: &LazySet, size: usize, host: &dyn Host) -> Result<Set> {
    let listed = |set| members(set, host).map(Cow::into_owned);
    let mut all = Vec::with_capacity(size);
    match rule {
        LazySet::Range(low, _) => {
            host.meter().spend(size)?;
            for offset in 0..size as i64 {
                all.push(Value::Int(int::arithmetic(&Op::Add, low, &offset.into(), host)?));
            }
        }
        LazySet::Powerset(base) => {
            let base = listed(base)?;
            // With the first member as the highest bit, subsets of one size descend as numbers.
            let mut masks: Vec<usize> = (0..size).rev().collect();
            masks.sort_by_key(|mask| mask.count_ones());
            for mask in masks {
                host.meter().spend(base.len())?;
                let chosen = base.iter().zip((0..base.len()).rev()).filter(|(_, bit)| mask >> bit & 1 == 1);
                all.push(Value::Set(Set::from_sorted(chosen.map(|(member, _)| member.clone()).collect())));
            }
        }
        LazySet::Functions(kind, keys, values) => {
            let keys = listed(keys)?;
            let factors = if keys.is_empty() { Vec::new() } else { vec![listed(values)?; keys.len()] };
            push_tables(*kind, &keys, &factors, &mut all, host)?;
        }
        LazySet::Product(factors) => {
            let sets = factors.values().iter().map(listed).collect::<Result<Vec<_>>>()?;
            push_tables(factors.kind(), &factors.keys(), &sets, &mut all, host)?;
        }
        LazySet::Lists(kind, items, _) => {
            let items = if size > 1 { listed(items)? } else { Set::default() };
            let mut factors = Vec::new();
            while all.len() < size {
                let keys = Set::positions(factors.len());
                push_tables(*kind, &keys, &factors, &mut all, host)?;
                factors.push(items.clone());
            }
        }
        LazySet::Union(a, b) => return set::merge(&listed(a)?, &listed(b)?, host),
        LazySet::Intersect(a, b) => return intersection(a, b, host),
        LazySet::Minus(a, b) => return set::keep(&listed(a)?, host, |member| Ok(!contains(b, member, host)?)),
        LazySet::Integers | LazySet::Naturals | LazySet::Strings | LazySet::Filter(..) => return Err(too_many()),
    }
    Ok(Set::from_sorted(all))
}

/// Adds, in canonical order, every table that takes each key's value from its factor. No factor is empty.
fn push_tables(kind: Kind, keys: &Set, factors: &[Set], all: &mut Vec<Value>, host: &dyn Host) -> Result<()> {
    let mut digits = vec![0; factors.len()];
    loop {
        host.meter().spend(factors.len() + 1)?;
        let values = factors.iter().zip(&digits).map(|(factor, &digit)| factor[digit].clone()).collect();
        all.push(Value::Table(Table::new(kind, keys.clone(), values)));
        let mut least_significant_first =
            (0..factors.len()).map(|at| if kind == Kind::Record { at } else { factors.len() - 1 - at });
        let carries = |at: usize| {
            digits[at] = (digits[at] + 1) % factors[at].len();
            digits[at] == 0
        };
        if least_significant_first.all(carries) {
            return Ok(());
        }
    }
}

pub fn equal(a: &Value, b: &Value, host: &dyn Host) -> Result<bool> {
    if a == b {
        return Ok(true);
    }
    match (size(a, host), size(b, host)) {
        (Ok(m), Ok(n)) if m != n => Ok(false),
        (Ok(Some(_)), Ok(_)) if matches!(b, Value::Set(_)) => is_subset(b, a, host),
        (Ok(Some(_)), Ok(_)) => is_subset(a, b, host),
        _ => Ok(is_subset(a, b, host)? && is_subset(b, a, host)?),
    }
}

pub fn is_subset(a: &Value, b: &Value, host: &dyn Host) -> Result<bool> {
    set::checked(b)?;
    if let Value::Lazy(rule) = a
        && let Some(answer) = with_stack(|| subset_by_rule(a, rule, b, host))?
    {
        return Ok(answer);
    }
    contains_all(b, &members(a, host)?, host)
}

/// Whether `a`, which `rule` describes, is within `b`, if that can be told without listing it.
fn subset_by_rule(a: &Value, rule: &LazySet, b: &Value, host: &dyn Host) -> Result<Option<bool>> {
    if a == b || size_within(a, 0, host)?.is_some() {
        return Ok(Some(true));
    }
    if let (Some((low, high)), Some((floor, ceiling))) = (interval(a), interval(b)) {
        return Ok(Some(floor <= low && ceiling.is_none_or(|ceiling| high.is_some_and(|high| high <= ceiling))));
    }
    if let (Ok(inner), Ok(Some(outer))) = (size(a, host), size(b, host))
        && inner.is_none_or(|inner| inner > outer)
    {
        return Ok(Some(false));
    }
    let within = |a, b| is_subset(a, b, host);
    let surely_within = |a, b| matches!(within(a, b), Ok(true));
    let other = if let Value::Lazy(other) = b { Some(&**other) } else { None };
    Ok(match (rule, other) {
        (LazySet::Union(left, right), _) => Some(within(left, b)? && within(right, b)?),
        (LazySet::Powerset(inner), Some(LazySet::Powerset(outer))) => Some(within(inner, outer)?),
        (LazySet::Product(inner), Some(LazySet::Product(outer))) => {
            let pairs = inner.values().iter().zip(outer.values());
            Some(same_shape(inner, outer) && junction(false, pairs.map(|(a, b)| within(a, b)))?)
        }
        (LazySet::Functions(kind, keys, inner), Some(LazySet::Functions(other_kind, other_keys, outer))) => {
            let same_keys = kind == other_kind && super::equal(keys, other_keys, host)?;
            Some(same_keys && (size_within(keys, 0, host)?.is_some() || within(inner, outer)?))
        }
        (LazySet::Lists(kind, inner, None), Some(LazySet::Lists(other_kind, outer, None))) => {
            Some(kind == other_kind && within(inner, outer)?)
        }
        (_, Some(LazySet::Minus(base, Value::Set(removed)))) => {
            Some(within(a, base)? && !junction(true, removed.iter().map(|member| contains(a, member, host)))?)
        }
        (LazySet::Minus(base, _) | LazySet::Filter(base, _) | LazySet::Intersect(base, _), _) => {
            surely_within(base, b).then_some(true)
        }
        (_, Some(LazySet::Union(left, right))) => (surely_within(a, left) || surely_within(a, right)).then_some(true),
        _ => None,
    })
}
