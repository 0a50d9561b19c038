//! Operators on tables, lists and strings.

use super::{Host, Operand, comparable, int, lazy};
use crate::fault::{Error, Result};
use crate::limits::MAX_MEMBERS;
use bmc_ir::{Kind, Set, Table, Value};
use std::borrow::Cow;
use std::ops::Range;

const A_TABLE: &str = "a function, record or list";

#[inline]
pub fn of(value: &Value) -> Result<&Table> {
    match value {
        Value::Table(table) => Ok(table),
        _ => Err(Error::expected(A_TABLE, value)),
    }
}

#[inline]
fn owned(value: Operand) -> Result<Table> {
    match value.into_owned() {
        Value::Table(table) => Ok(table),
        other => Err(Error::expected(A_TABLE, &other)),
    }
}

#[inline]
pub fn list(value: &Value) -> Result<&Table> {
    match value {
        Value::Table(table) if table.is_list() => Ok(table),
        _ => Err(Error::expected("a list", value)),
    }
}

#[inline]
pub fn find(table: &Value, key: &Value, host: &dyn Host) -> Result<Option<usize>> {
    Ok(of(table)?.position(&*comparable(key, host)?))
}

#[inline]
pub fn position(table: &Value, key: &Value, host: &dyn Host) -> Result<usize> {
    find(table, key, host)?.ok_or_else(|| Error::undefined("{} is not a key of {}", &[key, table]))
}

/// The position of an index that counts from 0.
#[inline]
pub fn index(items: &Value, index: &Value) -> Result<usize> {
    let length = list(items)?.values().len();
    let at = offset(index)?.filter(|at| *at < length);
    at.ok_or_else(|| Error::undefined("index {} is out of range in {}", &[index, items]))
}

fn offset(number: &Value) -> Result<Option<usize>> {
    Ok(int::of(number)?.small().and_then(|number| number.try_into().ok()))
}

/// The value at a position, borrowed if the table is.
#[inline]
pub fn part<'v>(table: Operand<'v>, locate: impl FnOnce(&Value) -> Result<usize>) -> Result<Operand<'v>> {
    let at = locate(&table)?;
    Ok(match table {
        Cow::Borrowed(table) => Cow::Borrowed(&of(table)?.values()[at]),
        Cow::Owned(table) => Cow::Owned(of(&table)?.values()[at].clone()),
    })
}

pub fn replace(table: Operand, at: usize, value: Value) -> Result<Value> {
    let mut table = owned(table)?;
    if !table.values()[at].is_same(&value) {
        table.values_mut()[at] = value;
    }
    Ok(Value::Table(table))
}

/// Adds a key that the table lacks.
pub fn add_row(table: Operand, key: Value, value: Value) -> Result<Value> {
    let table = owned(table)?;
    if table.values().len() >= MAX_MEMBERS {
        return Err(lazy::too_many());
    }
    let (kind, keys) = (table.kind(), table.keys());
    let at = keys.partition_point(|other| *other < key);
    let mut values = table.into_values();
    let mut keys = keys.into_members();
    keys.insert(at, key);
    values.insert(at, value);
    Ok(Value::Table(Table::new(kind, Set::from_sorted(keys), values)))
}

pub fn overlay(top: &Value, bottom: &Value) -> Result<Value> {
    let (top, bottom) = (of(top)?, of(bottom)?);
    let rows = bottom.iter().chain(top.iter()).map(|(key, value)| (key, value.clone()));
    Ok(Value::Table(Table::from_pairs(top.kind(), rows)))
}

pub fn from_pairs(kind: Kind, pairs: &Set) -> Result<Value> {
    let row = |pair| match list(pair).map(Table::values) {
        Ok([key, value]) => Ok((key.clone(), value.clone())),
        _ => Err(Error::expected("a pair", pair)),
    };
    Ok(Value::Table(Table::from_pairs(kind, pairs.iter().map(row).collect::<Result<Vec<_>>>()?)))
}

pub fn length(items: &Value) -> Result<usize> {
    match items {
        Value::Str(text) => Ok(text.chars().count()),
        _ => Ok(list(items)?.values().len()),
    }
}

/// Part of a list or string. The range must be valid.
fn cut(items: &Value, range: Range<usize>) -> Result<Value> {
    if let Value::Str(text) = items {
        return Ok(Value::Str(text.chars().skip(range.start).take(range.len()).collect::<String>().into()));
    }
    let items = list(items)?;
    Ok(Value::Table(Table::list(items.kind(), items.values()[range].to_vec())))
}

pub fn tail(items: &Value) -> Result<Value> {
    match length(items)? {
        0 => Err(Error::undefined("{} is empty, so it has no tail", &[items])),
        length => cut(items, 1..length),
    }
}

pub fn sub_sequence(items: &Value, first: &Value, last: &Value) -> Result<Value> {
    let length = length(items)?;
    match (offset(first)?, offset(last)?) {
        _ if first > last => cut(items, 0..0),
        (Some(first @ 1..), Some(last)) if last <= length => cut(items, first - 1..last),
        _ => Err(Error::undefined("items {} to {} are out of range in {}", &[first, last, items])),
    }
}

pub fn slice(items: &Value, start: &Value, end: &Value) -> Result<Value> {
    let length = list(items)?.values().len();
    match (offset(start)?, offset(end)?) {
        (Some(start), Some(end)) if start <= end && end <= length => cut(items, start..end),
        _ => Err(Error::undefined("the slice from {} to {} is out of range in {}", &[start, end, items])),
    }
}

pub fn reverse(items: &Value) -> Result<Value> {
    let items = list(items)?;
    Ok(Value::Table(Table::list(items.kind(), items.values().iter().rev().cloned().collect())))
}

fn extend(items: Operand, more: impl ExactSizeIterator<Item = Value>) -> Result<Value> {
    let kind = list(&items)?.kind();
    let mut values = owned(items)?.into_values();
    if values.len() + more.len() > MAX_MEMBERS {
        return Err(lazy::too_many());
    }
    values.extend(more);
    Ok(Value::Table(Table::list(kind, values)))
}

pub fn append(items: Operand, item: Value) -> Result<Value> {
    extend(items, [item].into_iter())
}

pub fn concat(a: Operand, b: &Value, host: &dyn Host) -> Result<Value> {
    host.meter().spend(length(b)?)?;
    match (&*a, b) {
        (Value::Str(a), Value::Str(b)) if a.len() + b.len() > MAX_MEMBERS => Err(lazy::too_many()),
        (Value::Str(a), Value::Str(b)) => Ok(Value::Str(format!("{a}{b}").into())),
        _ => extend(a, list(b)?.values().iter().cloned()),
    }
}
