//! The one form that a set takes inside another value, where it is compared by its structure.
//!
//! Equal sets must get the same form. A set that is too large to list, and whose rule cannot be brought into such a
//! form, is a limit.

use super::{Host, lazy};
use crate::fault::{Error, Result};
use crate::limits::MAX_MEMBERS;
use bmc_ir::{LazySet, Set, Table, Value, with_stack};
use std::borrow::Cow;

/// The members of a set if they can be listed, and otherwise the only rule that is used for those members.
pub fn form(set: &Value, host: &dyn Host) -> Result<Value> {
    let Value::Lazy(rule) = set else { return Ok(set.clone()) };
    if let Some(members) = listed(set, host)? {
        return Ok(Value::Set(members));
    }
    let part = |set| match with_stack(|| form(set, host))? {
        // With an empty part the set is small, and only the size of another part was out of reach.
        Value::Set(members) if members.is_empty() => Err(incomparable()),
        part => Ok(part),
    };
    Ok(lazy::of(match &**rule {
        LazySet::Integers | LazySet::Naturals | LazySet::Strings | LazySet::Range(..) => return Ok(set.clone()),
        LazySet::Powerset(base) => LazySet::Powerset(part(base)?),
        LazySet::Functions(kind, keys, values) => match (part(keys)?, part(values)?) {
            (Value::Set(keys), values) => LazySet::Product(Table::new(*kind, keys.clone(), vec![values; keys.len()])),
            (keys, values) => LazySet::Functions(*kind, keys, values),
        },
        LazySet::Product(factors) => {
            let sets = factors.values().iter().map(part).collect::<Result<_>>()?;
            LazySet::Product(Table::new(factors.kind(), factors.keys(), sets))
        }
        LazySet::Lists(_, _, Some(0)) | LazySet::Intersect(..) | LazySet::Filter(..) => return Err(incomparable()),
        LazySet::Lists(kind, items, longest) => LazySet::Lists(*kind, part(items)?, *longest),
        LazySet::Union(..) | LazySet::Minus(..) => return with_exceptions(set, host),
    }))
}

/// The form of a whole variable. It is compared by its members, so any rule will do where there is no standard one.
#[inline]
pub fn form_if_any(value: Cow<Value>, host: &dyn Host) -> Result<Value> {
    match &*value {
        Value::Lazy(_) => {
            form(&value, host).or_else(|error| if error.is_limit() { Ok(value.into_owned()) } else { Err(error) })
        }
        _ => Ok(value.into_owned()),
    }
}

fn incomparable() -> Error {
    Error::limit("a set of this form that is too large to list cannot be a member, a key or a field")
}

fn listed(set: &Value, host: &dyn Host) -> Result<Option<Set>> {
    lazy::size_within(set, MAX_MEMBERS, host)?.map(|_| lazy::members(set, host).map(Cow::into_owned)).transpose()
}

/// `Int`, `Nat` or `STRING`, less some of its members and with some others. No two of these bases are that close.
fn with_exceptions(set: &Value, host: &dyn Host) -> Result<Value> {
    let (mut base, mut suspects) = (set, Vec::new());
    loop {
        let Value::Lazy(rule) = base else { return Err(incomparable()) };
        let (rest, few) = match &**rule {
            LazySet::Integers | LazySet::Naturals | LazySet::Strings => break,
            LazySet::Union(a, b) | LazySet::Minus(a, b) if let Some(few) = listed(b, host)? => (a, few),
            LazySet::Union(a, b) if let Some(few) = listed(a, host)? => (b, few),
            _ => return Err(incomparable()),
        };
        suspects.extend_from_slice(&few);
        base = rest;
    }
    let only_in = |one, other| {
        let suspects: Set = suspects.iter().cloned().collect();
        super::set::keep(&suspects, host, |member| {
            Ok(lazy::contains(one, member, host)? && !lazy::contains(other, member, host)?)
        })
    };
    let patch = |set, rule: fn(Value, Value) -> LazySet, few: Set| {
        if few.is_empty() { set } else { lazy::of(rule(set, Value::Set(few))) }
    };
    Ok(patch(patch(base.clone(), LazySet::Minus, only_in(base, set)?), LazySet::Union, only_in(set, base)?))
}
