//! The built-in operators on concrete values.
//!
//! Whatever is put into a set, a table or a state goes through [`stored`] first, which makes `==` on values the
//! equality of specs.

pub(crate) mod int;
pub(crate) mod lazy;
pub(crate) mod sample;
pub(crate) mod set;
pub(crate) mod standard;
pub(crate) mod table;

use crate::fault::{Error, Fault, Result, junction};
use crate::limits::Meter;
use bmc_ir::{Budget, Dialect, LazySet, Op, Operator, Set, Sources, Table, Value, with_stack};
use std::borrow::Cow;

/// An operand, which an operator may reuse if it is owned.
pub(crate) type Operand<'v> = Cow<'v, Value>;

/// What operators need from their surroundings.
pub(crate) trait Host {
    fn meter(&self) -> &Meter;

    /// Whether the predicate of a [`LazySet::Filter`] holds.
    fn satisfies(&self, predicate: &Operator, member: &Value) -> Result<bool>;
}

impl Host for Meter {
    fn meter(&self) -> &Meter {
        self
    }

    fn satisfies(&self, _: &Operator, _: &Value) -> Result<bool> {
        Err(Error::limit("a filter of an infinite set cannot be used outside its evaluator"))
    }
}

/// Applies a first-order operator. Ranges, powersets and sets of tables or lists come back as [`Value::Lazy`].
pub fn apply(op: &Op, args: &[Value], budget: &Budget) -> Result<Value, Fault> {
    standalone(budget, |host| {
        let truths = args.iter().map(truth);
        match (op, args) {
            (Op::And | Op::Or, _) => junction(*op == Op::Or, truths).map(Value::from),
            (Op::Implies, [p, q]) => junction(true, [truth(p).map(|p| !p), truth(q)]).map(Value::from),
            (Op::Not, [p]) => Ok((!truth(p)?).into()),
            (Op::If, [test, then, otherwise]) => Ok(if truth(test)? { then } else { otherwise }.clone()),
            (Op::Debug, [_, value]) => Ok(value.clone()),
            (Op::Eq | Op::Lt | Op::Le | Op::In | Op::Subset, [a, b]) => relation(op, a, b, host).map(Value::from),
            (Op::SetOf | Op::Table(..) | Op::Product(..), _) => variadic(op, args.to_vec(), host),
            (_, [a]) => unary(op, a, host),
            (_, [a, b]) => binary(op, Cow::Borrowed(a), Cow::Borrowed(b), host).map(Cow::into_owned),
            (_, [a, b, c]) => ternary(op, Cow::Borrowed(a), b, Cow::Borrowed(c), host),
            _ => Err(misapplied(op)),
        }
    })
}

/// Lists the members of a set. One that is infinite or past [`MAX_MEMBERS`](crate::MAX_MEMBERS) is a limit.
pub fn members(set: &Value, budget: &Budget) -> Result<Set, Fault> {
    standalone(budget, |host| lazy::members(set, host).map(Cow::into_owned))
}

/// Expands the lazy sets in a value, at any depth, that are finite and within the limit.
pub fn normalize(value: &Value, budget: &Budget) -> Result<Value, Fault> {
    fn deeply(value: &Value, host: &dyn Host) -> Result<Value> {
        let all = |values: &[Value]| values.iter().map(|value| deeply(value, host)).collect::<Result<Vec<_>>>();
        host.meter().spend(1)?;
        with_stack(|| match value {
            Value::Set(members) => Ok(Value::Set(all(members)?.into_iter().collect())),
            Value::Table(table) => {
                let pairs = all(&table.keys())?.into_iter().zip(all(table.values())?);
                Ok(Value::Table(Table::from_pairs(table.kind(), pairs)))
            }
            _ => standard::form_if_any(Cow::Borrowed(value), host),
        })
    }
    standalone(budget, |host| deeply(value, host))
}

fn standalone<T>(budget: &Budget, work: impl FnOnce(&dyn Host) -> Result<T>) -> Result<T, Fault> {
    work(&Meter::new(budget.clone())).map_err(|error| error.fault(Dialect::Tla, &Sources::default()))
}

#[inline]
pub(crate) fn truth(value: &Value) -> Result<bool> {
    match value {
        Value::Bool(truth) => Ok(*truth),
        _ => Err(Error::expected("a Boolean", value)),
    }
}

/// The form in which a value is kept inside another: a lazy set is expanded, or gets its [standard form](standard).
#[inline]
pub(crate) fn stored(value: Operand, host: &dyn Host) -> Result<Value> {
    match &*value {
        Value::Lazy(_) => standard::form(&value, host),
        _ => Ok(value.into_owned()),
    }
}

/// As [`stored`], for a value that is only looked up.
#[inline]
pub(crate) fn comparable<'v>(value: &'v Value, host: &dyn Host) -> Result<Operand<'v>> {
    match value {
        Value::Lazy(_) => standard::form(value, host).map(Cow::Owned),
        _ => Ok(Cow::Borrowed(value)),
    }
}

#[inline]
pub(crate) fn equal(a: &Value, b: &Value, host: &dyn Host) -> Result<bool> {
    match (a, b) {
        (Value::Lazy(_), Value::Lazy(_) | Value::Set(_)) | (Value::Set(_), Value::Lazy(_)) => lazy::equal(a, b, host),
        _ => Ok(a == b),
    }
}

#[inline]
pub(crate) fn relation(op: &Op, a: &Value, b: &Value, host: &dyn Host) -> Result<bool> {
    match op {
        Op::Eq => equal(a, b, host),
        Op::Lt => Ok(int::of(a)? < int::of(b)?),
        Op::Le => Ok(int::of(a)? <= int::of(b)?),
        Op::In => lazy::contains(b, a, host),
        Op::Subset => lazy::is_subset(a, b, host),
        _ => Err(misapplied(op)),
    }
}

pub(crate) fn unary(op: &Op, a: &Value, host: &dyn Host) -> Result<Value> {
    Ok(match op {
        Op::ToText => Value::Str(comparable(a, host)?.display(Dialect::Tla).to_string().into()),
        Op::Size => Value::Int(lazy::size(a, host)?.ok_or_else(|| Error::undefined("{} has no size", &[a]))?),
        Op::IsFinite => lazy::size(a, host)?.is_some().into(),
        Op::OnlyMember => set::only_member(a, host)?,
        Op::Powerset => lazy::of(LazySet::Powerset(set::checked(a)?.clone())),
        Op::Flatten => set::flatten(a, host)?,
        Op::Lists(kind) => lazy::of(LazySet::Lists(*kind, set::checked(a)?.clone(), None)),
        Op::FromPairs(kind) => table::from_pairs(*kind, &*lazy::members(a, host)?)?,
        Op::Keys => Value::Set(table::of(a)?.keys()),
        Op::Len => (table::length(a)? as i64).into(),
        Op::Tail => table::tail(a)?,
        Op::Reverse => table::reverse(a)?,
        Op::Sorted(kind) => Value::Table(Table::list(*kind, lazy::members(a, host)?.to_vec())),
        _ => return Err(misapplied(op)),
    })
}

#[inline]
pub(crate) fn binary<'v>(op: &Op, a: Operand<'v>, b: Operand, host: &dyn Host) -> Result<Operand<'v>> {
    Ok(Cow::Owned(match op {
        Op::Get => return table::part(a, |table| table::position(table, &b, host)),
        Op::Nth => return table::part(a, |list| table::index(list, &b)),
        Op::Add | Op::Sub | Op::Mul | Op::Pow | Op::DivTrunc | Op::RemTrunc | Op::DivFloor | Op::ModFloor => {
            Value::Int(int::arithmetic(op, int::of(&a)?, int::of(&b)?, host)?)
        }
        Op::Range => lazy::of(LazySet::Range(int::of(&a)?.clone(), int::of(&b)?.clone())),
        Op::Union => return set::union(a, &b, host),
        Op::Intersect => set::intersect(&a, &b, host)?,
        Op::Minus => set::minus(&a, &b, host)?,
        Op::Functions(kind) => {
            lazy::of(LazySet::Functions(*kind, set::checked(&a)?.clone(), set::checked(&b)?.clone()))
        }
        Op::Lists(kind) => set::lists_up_to(*kind, &a, &b)?,
        Op::Overlay => table::overlay(&a, &b)?,
        Op::Append => table::append(a, stored(b, host)?)?,
        Op::Concat => table::concat(a, &b, host)?,
        _ => return Err(misapplied(op)),
    }))
}

pub(crate) fn ternary(op: &Op, a: Operand, b: &Value, c: Operand, host: &dyn Host) -> Result<Value> {
    match op {
        Op::Update => table::position(&a, b, host).and_then(|at| table::replace(a, at, stored(c, host)?)),
        Op::ReplaceAt => table::index(&a, b).and_then(|at| table::replace(a, at, stored(c, host)?)),
        Op::Except | Op::Put => match table::find(&a, b, host)? {
            Some(at) => table::replace(a, at, stored(c, host)?),
            None if *op == Op::Except => Ok(a.into_owned()),
            None => table::add_row(a, stored(Cow::Borrowed(b), host)?, stored(c, host)?),
        },
        Op::SubSeq => table::sub_sequence(&a, b, &c),
        Op::Slice => table::slice(&a, b, &c),
        _ => Err(misapplied(op)),
    }
}

pub(crate) fn variadic(op: &Op, mut args: Vec<Value>, host: &dyn Host) -> Result<Value> {
    if let Op::Product(kind, keys) = op {
        args.iter().try_for_each(|factor| set::checked(factor).map(drop))?;
        return Ok(lazy::of(LazySet::Product(Table::new(*kind, keys.clone(), args))));
    }
    for arg in args.iter_mut().filter(|arg| matches!(arg, Value::Lazy(_))) {
        *arg = standard::form(arg, host)?;
    }
    match op {
        Op::SetOf => Ok(Value::Set(args.into_iter().collect())),
        Op::Table(kind, keys) if keys.len() == args.len() => Ok(Value::Table(Table::new(*kind, keys.clone(), args))),
        _ => Err(misapplied(op)),
    }
}

/// The error of an operator that has no value here: [`Op::Fail`], [`Op::GiveUp`], or one that is out of place.
pub(crate) fn misapplied(op: &Op) -> Error {
    let message = match op {
        Op::GiveUp(reason) => return Error::limit(&**reason),
        Op::Fail(reason) => reason.to_string(),
        Op::Always | Op::Eventually | Op::WeakFair | Op::StrongFair => {
            "a temporal formula has no value in a state".into()
        }
        Op::Then | Op::Expect | Op::Reps | Op::Fails => "a run can only be used as a test".into(),
        _ => format!("{op:?} cannot be applied to these arguments"),
    };
    Error::undefined(message, &[])
}
