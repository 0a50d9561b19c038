//! From concrete values to symbolic ones, and back through a solver's model.

use super::{Lazy, Node, Row, Sym, Values};
use bmc_ir::{LazySet, Table, Value, with_stack};
use bmc_smt::{Assignment, Bool};
use std::sync::Arc;

impl Values {
    pub fn import(&mut self, value: &Value) -> Sym {
        match value {
            Value::Bool(truth) => self.bool((*truth).into()),
            Value::Int(_) | Value::Str(_) | Value::Model(_) => self.intern(Node::Atom(value.clone())),
            Value::Set(members) => {
                let members = with_stack(|| members.iter().map(|member| (Bool::TRUE, self.import(member))).collect());
                self.set_as_given(members)
            }
            Value::Table(table) => self.import_table(table),
            Value::Lazy(lazy) => self.import_lazy(lazy).map_or(Sym::NONE, |lazy| self.intern(Node::Lazy(lazy))),
            Value::Operator(_) => {
                self.give_up("an operator is stored as data");
                Sym::NONE
            }
        }
    }

    fn import_table(&mut self, table: &Table) -> Sym {
        let row = |(key, value)| Row { key: self.import(&key), present: Bool::TRUE, value: self.import(value) };
        let rows = with_stack(|| table.iter().map(row).collect());
        self.table(table.kind(), rows, false)
    }

    fn import_lazy(&mut self, lazy: &LazySet) -> Option<Lazy> {
        Some(match lazy {
            LazySet::Integers => Lazy::Integers,
            LazySet::Naturals => Lazy::Naturals,
            LazySet::Strings => Lazy::Strings,
            LazySet::Range(low, high) => Lazy::Range(self.int(low.clone()), self.int(high.clone())),
            LazySet::Powerset(base) => Lazy::Powerset(self.import(base)),
            LazySet::Functions(kind, from, to) => Lazy::Functions(*kind, self.import(from), self.import(to)),
            LazySet::Product(sets) => Lazy::Product(self.import_table(sets)),
            LazySet::Lists(kind, items, longest) => Lazy::Lists(*kind, self.import(items), *longest),
            LazySet::Union(a, b) => Lazy::Union(self.import(a), self.import(b)),
            LazySet::Intersect(a, b) => Lazy::Intersect(self.import(a), self.import(b)),
            LazySet::Minus(a, b) => Lazy::Minus(self.import(a), self.import(b)),
            LazySet::Filter(..) => {
                self.give_up("a filtered infinite set is stored as data");
                return None;
            }
        })
    }

    /// The concrete form of a known value.
    pub fn export(&mut self, known: Sym) -> Value {
        debug_assert!(known.is_known());
        if let Node::Atom(value) = self.node(known) {
            return value.clone();
        }
        if let Some(value) = self.exported.get(&known) {
            return value.clone();
        }
        let value = with_stack(|| match self.node(known).clone() {
            Node::Set(members) => Value::Set(members.iter().map(|&(_, member)| self.export(member)).collect()),
            Node::Table(table) => {
                let pairs = table.rows.iter().map(|row| (self.export(row.key), self.export(row.value)));
                Value::Table(Table::from_pairs(table.kind, pairs))
            }
            _ => Value::Bool(known == Sym::TRUE),
        });
        self.exported.insert(known, value.clone());
        value
    }

    /// What a value is in a model, or `None` where it has no meaning there.
    pub fn decode(&mut self, value: Sym, model: &Assignment) -> Option<Value> {
        if value.is_known() {
            return Some(self.export(value));
        }
        with_stack(|| match self.node(value).clone() {
            Node::Bool(truth) => Some(model.bool(&self.terms, truth).into()),
            Node::Int(number) => Some(Value::Int(model.num(&self.terms, number).into())),
            Node::Choice(cases) => {
                let &(_, case) = cases.iter().find(|&&(guard, _)| model.bool(&self.terms, guard))?;
                self.decode(case, model)
            }
            Node::Set(members) => {
                let present: Vec<_> = members.iter().filter(|&&(guard, _)| model.bool(&self.terms, guard)).collect();
                present
                    .into_iter()
                    .map(|&(_, member)| self.decode(member, model))
                    .collect::<Option<_>>()
                    .map(Value::Set)
            }
            Node::Table(table) => {
                let present: Vec<_> = table.rows.iter().filter(|row| model.bool(&self.terms, row.present)).collect();
                let pair = |row: &Row| Some((self.decode(row.key, model)?, self.decode(row.value, model)?));
                let pairs: Vec<_> = present.into_iter().map(pair).collect::<Option<_>>()?;
                Some(Value::Table(Table::from_pairs(table.kind, pairs)))
            }
            Node::Lazy(lazy) => self.decode_lazy(lazy, model).map(|lazy| Value::Lazy(Arc::new(lazy))),
            Node::None | Node::Atom(_) | Node::Closure(_) => None,
        })
    }

    fn decode_lazy(&mut self, lazy: Lazy, model: &Assignment) -> Option<LazySet> {
        let mut part = |value| self.decode(value, model);
        Some(match lazy {
            Lazy::Integers => LazySet::Integers,
            Lazy::Naturals => LazySet::Naturals,
            Lazy::Strings => LazySet::Strings,
            Lazy::Range(low, high) => match (part(low)?, part(high)?) {
                (Value::Int(low), Value::Int(high)) => LazySet::Range(low, high),
                _ => return None,
            },
            Lazy::Powerset(base) => LazySet::Powerset(part(base)?),
            Lazy::Functions(kind, from, to) => LazySet::Functions(kind, part(from)?, part(to)?),
            Lazy::Product(sets) => match part(sets)? {
                Value::Table(sets) => LazySet::Product(sets),
                _ => return None,
            },
            Lazy::Lists(kind, items, longest) => LazySet::Lists(kind, part(items)?, longest),
            Lazy::Union(a, b) => LazySet::Union(part(a)?, part(b)?),
            Lazy::Intersect(a, b) => LazySet::Intersect(part(a)?, part(b)?),
            Lazy::Minus(a, b) => LazySet::Minus(part(a)?, part(b)?),
            Lazy::Filter(..) => return None,
        })
    }
}
