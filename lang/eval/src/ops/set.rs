//! Operators that make sets from sets.

use super::{Host, Operand, int, lazy};
use crate::fault::{Error, Result};
use crate::limits::MAX_MEMBERS;
use bmc_ir::{Int, Kind, LazySet, Set, Value};
use std::borrow::Cow;
use std::cmp::Ordering;

/// A lazy set up to this size is listed as soon as it is combined with another. A larger one waits until it must be.
pub const EAGER_MEMBERS: usize = 4096;

#[inline]
pub fn checked(value: &Value) -> Result<&Value> {
    match value {
        Value::Set(_) | Value::Lazy(_) => Ok(value),
        _ => Err(Error::expected("a set", value)),
    }
}

/// The members, if they are listed already or are few.
#[inline]
pub fn at_hand<'v>(set: &'v Value, host: &dyn Host) -> Result<Option<Cow<'v, Set>>> {
    if matches!(set, Value::Set(_))
        || (lazy::is_countable_at_once(set) && lazy::size_within(set, EAGER_MEMBERS, host)?.is_some())
    {
        return lazy::members(set, host).map(Some);
    }
    Ok(None)
}

/// The members that pass a test. If all do, the result shares the set's memory.
#[inline]
pub fn keep(set: &Set, host: &dyn Host, mut test: impl FnMut(&Value) -> Result<bool>) -> Result<Set> {
    let mut kept = smallvec::SmallVec::<&Value, 16>::new();
    for member in set.iter() {
        host.meter().spend(1)?;
        if test(member)? {
            kept.push(member);
        }
    }
    Ok(if kept.len() == set.len() { set.clone() } else { Set::from_sorted(kept.into_iter().cloned().collect()) })
}

pub fn merge(a: &Set, b: &Set, host: &dyn Host) -> Result<Set> {
    host.meter().spend(a.len() + b.len())?;
    let mut all = Vec::with_capacity(a.len() + b.len());
    let (mut a, mut b) = (&a[..], &b[..]);
    while let (Some(left), Some(right)) = (a.first(), b.first()) {
        let order = left.cmp(right);
        all.push(if order == Ordering::Greater { right } else { left }.clone());
        a = &a[usize::from(order != Ordering::Greater)..];
        b = &b[usize::from(order != Ordering::Less)..];
    }
    all.extend_from_slice(a);
    all.extend_from_slice(b);
    if all.len() > MAX_MEMBERS { Err(lazy::too_many()) } else { Ok(Set::from_sorted(all)) }
}

/// Adds a member that is in stored form.
pub fn insert<'v>(set: Operand<'v>, member: Operand, host: &dyn Host) -> Result<Operand<'v>> {
    let Value::Set(members) = &*set else {
        return union(set, &Value::Set(Set::from_sorted(vec![member.into_owned()])), host);
    };
    let Err(at) = members.binary_search(&member) else { return Ok(set) };
    if members.len() >= MAX_MEMBERS {
        return Err(lazy::too_many());
    }
    let shared = members.clone();
    drop(set);
    let mut members = shared.into_members();
    members.insert(at, member.into_owned());
    Ok(Cow::Owned(Value::Set(Set::from_sorted(members))))
}

pub fn union<'v>(a: Operand<'v>, b: &Value, host: &dyn Host) -> Result<Operand<'v>> {
    match (&*a, b) {
        (Value::Set(_), Value::Set(right)) if right.is_empty() => return Ok(a),
        (Value::Set(_), Value::Set(right)) if right.len() == 1 => return insert(a, Cow::Borrowed(&right[0]), host),
        (Value::Set(left), Value::Set(_)) if left.is_empty() => return Ok(Cow::Owned(b.clone())),
        _ => {}
    }
    Ok(Cow::Owned(match (at_hand(&a, host)?, at_hand(b, host)?) {
        (Some(left), Some(right)) => Value::Set(merge(&left, &right, host)?),
        _ => lazy::of(LazySet::Union(Value::clone(&a), b.clone())),
    }))
}

pub fn intersect(a: &Value, b: &Value, host: &dyn Host) -> Result<Value> {
    if let (Some((a_low, a_high)), Some((b_low, b_high))) = (lazy::interval(a), lazy::interval(b))
        && let (Some(low), Some(high)) = (a_low.max(b_low), a_high.into_iter().chain(b_high).min())
    {
        return Ok(lazy::of(LazySet::Range(low.clone(), high.clone())));
    }
    for (listed, other) in [(checked(a)?, checked(b)?), (b, a)] {
        if let Some(members) = at_hand(listed, host)? {
            return keep(&members, host, |member| lazy::contains(other, member, host)).map(Value::Set);
        }
    }
    Ok(lazy::of(LazySet::Intersect(a.clone(), b.clone())))
}

pub fn minus(a: &Value, b: &Value, host: &dyn Host) -> Result<Value> {
    checked(b)?;
    match at_hand(a, host)? {
        Some(members) => keep(&members, host, |member| Ok(!lazy::contains(b, member, host)?)).map(Value::Set),
        None => Ok(lazy::of(LazySet::Minus(a.clone(), b.clone()))),
    }
}

pub fn flatten(sets: &Value, host: &dyn Host) -> Result<Value> {
    if let Value::Lazy(rule) = sets
        && let LazySet::Powerset(base) = &**rule
    {
        return Ok(base.clone());
    }
    let sets = lazy::members(sets, host)?;
    let (mut listed, mut unlisted) = (Vec::new(), Vec::new());
    for set in sets.iter() {
        match checked(set)? {
            Value::Set(members) => {
                host.meter().spend(members.len())?;
                listed.extend(members.iter());
            }
            _ => unlisted.push(set),
        }
    }
    listed.sort();
    listed.dedup();
    if listed.len() > MAX_MEMBERS {
        return Err(lazy::too_many());
    }
    let listed = Value::Set(Set::from_sorted(listed.into_iter().cloned().collect()));
    Ok(unlisted.into_iter().fold(listed, |all, set| lazy::of(LazySet::Union(all, set.clone()))))
}

pub fn only_member(set: &Value, host: &dyn Host) -> Result<Value> {
    match lazy::size(set, host)? {
        Some(Int::Small(1)) => Ok(lazy::members(set, host)?[0].clone()),
        _ => Err(Error::expected("a set with exactly one member", set)),
    }
}

pub fn lists_up_to(kind: Kind, items: &Value, longest: &Value) -> Result<Value> {
    let longest = int::of(longest)?.max(&Int::Small(0));
    let longest = longest.small().and_then(|n| u32::try_from(n).ok()).ok_or_else(lazy::too_many)?;
    Ok(lazy::of(LazySet::Lists(kind, checked(items)?.clone(), Some(longest as usize))))
}
