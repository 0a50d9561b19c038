//! Operators that run a body for each member of a collection.

use super::Machine;
use super::env::{Env, Slot};
use crate::code::{Code, Fold, Lambda};
use crate::fault::{Error, Result, junction};
use crate::ops::{self, int, lazy, set, table};
use bmc_ir::{Binder, LazySet, Op, Set, Table, Value};
use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

/// How many of the least members of a range that cannot be listed are searched before giving up.
const SEARCHED_MEMBERS: i64 = 1 << 16;

impl Machine<'_> {
    #[inline]
    fn members_of<'v>(&self, set: &'v Value, place: &Code) -> Result<Cow<'v, Set>> {
        lazy::members(set, self).map_err(|error| error.at(place.span))
    }

    /// Searches the members in order. Of a range that cannot be listed it searches the start, which may be enough.
    #[inline]
    fn search<R>(&self, code: &Code, env: &Env, search: impl Fn(&[Value]) -> Result<Option<R>>) -> Result<Option<R>> {
        let set = self.value(code, env)?;
        match (self.members_of(&set, code), &*set) {
            (Ok(members), _) => search(&members),
            (Err(limit), _) if let Some((Some(low), _)) = lazy::interval(&set) => {
                let high = int::arithmetic(&Op::Add, low, &SEARCHED_MEMBERS.into(), self)?;
                search(&lazy::members(&lazy::of(LazySet::Range(low.clone(), high)), self)?)
                    .ok()
                    .flatten()
                    .map(Some)
                    .ok_or(limit)
            }
            (Err(error), _) => Err(error),
        }
    }

    #[inline]
    fn holds_for(&self, body: &Code, member: &Value, env: &Env) -> Result<bool> {
        self.meter.spend(1)?;
        self.test(body, &env.with(member))
    }

    /// `Exists` if the decisive value is true, `Forall` if it is false.
    #[inline(never)]
    pub(super) fn quantify(&self, decisive: bool, set: &Code, body: &Code, env: &Env) -> Result<bool> {
        let decided = self.search(set, env, |members| {
            let truth = junction(decisive, members.iter().map(|member| self.holds_for(body, member, env)))?;
            Ok((truth == decisive).then_some(()))
        })?;
        Ok(decided.is_some() == decisive)
    }

    #[inline(never)]
    pub(super) fn collect(&self, binder: Binder, source: &Code, lambda: &Arc<Lambda>, env: &Env) -> Result<Value> {
        let body = &lambda.body;
        let holds = |member: &Value| self.holds_for(body, member, env);
        let images = |members: &[Value]| {
            let mut images = Vec::with_capacity(members.len());
            for member in members {
                self.meter.spend(1)?;
                images.push(ops::stored(self.value(body, &env.with(member))?, self)?);
            }
            Ok(images)
        };
        match binder {
            Binder::Forall | Binder::Exists => {
                self.quantify(binder == Binder::Exists, source, body, env).map(Value::Bool)
            }
            Binder::Choose => {
                let first = |members: &[Value]| {
                    members
                        .iter()
                        .find_map(|member| holds(member).map(|holds| holds.then(|| member.clone())).transpose())
                        .transpose()
                };
                match self.search(source, env, first)? {
                    Some(member) => Ok(member),
                    None => Err(Error::undefined("there is no member to choose", &[])),
                }
            }
            Binder::Filter => {
                let set = self.value(source, env)?;
                match self.members_of(&set, source) {
                    Ok(members) => {
                        set::keep(&members, self, |member| self.test(body, &env.with(member))).map(Value::Set)
                    }
                    Err(error) if error.is_limit() => {
                        Ok(lazy::of(LazySet::Filter(Value::clone(&set), self.capture_predicate(lambda, env)?)))
                    }
                    Err(error) => Err(error),
                }
            }
            Binder::Map => {
                let set = self.value(source, env)?;
                Ok(Value::Set(images(&self.members_of(&set, source)?)?.into_iter().collect()))
            }
            Binder::Tabulate(kind) => {
                let keys = self.members_of(&*self.value(source, env)?, source)?.into_owned();
                let values = images(&keys)?;
                Ok(Value::Table(Table::new(kind, keys, values)))
            }
            Binder::Select => {
                let items = self.value(source, env)?;
                let items = table::list(&items)?;
                let kept = items
                    .values()
                    .iter()
                    .filter_map(|item| holds(item).map(|holds| holds.then(|| item.clone())).transpose());
                Ok(Value::Table(Table::list(items.kind(), kept.collect::<Result<_>>()?)))
            }
        }
    }

    #[inline(never)]
    pub(super) fn fold(&self, fold: &Fold, env: &Env) -> Result<Value> {
        let collection = self.value(&fold.collection, env)?;
        let members;
        let items = match &*collection {
            Value::Table(_) => table::list(&collection)?.values(),
            set => {
                members = self.members_of(set, &fold.collection)?;
                &members[..]
            }
        };
        let mut accumulator = self.owned(&fold.start, env)?;
        for item in items {
            self.meter.spend(1)?;
            accumulator = match fold.moves {
                true => self.owned(&fold.body, &env.push(Slot::Movable(&Cell::new(Some(accumulator)))).with(item))?,
                false => self.owned(&fold.body, &env.with(&accumulator).with(item))?,
            };
        }
        Ok(accumulator)
    }
}
