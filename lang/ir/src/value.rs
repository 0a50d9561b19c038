//! Concrete values and their canonical order.

use crate::{Int, Text};
use std::any::Any;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// A concrete value.
///
/// `Ord` is the canonical order, which `CHOOSE` and folds over sets follow in every engine. Values of different
/// sorts are unequal and ordered as the variants below are.
///
/// `==` is structural, so it is not the equality of specs on a [`Value::Lazy`]. Before the evaluator puts a lazy set
/// inside another value, it expands it or gives it a rule that all equal sets get.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer.
    Int(Int),
    /// A string.
    Str(Text),
    /// A TLC model value, equal only to itself.
    Model(Text),
    /// A finite set with its members listed.
    Set(Set),
    /// A function, map, record, tuple, list or variant.
    Table(Table),
    /// A set described by a rule.
    Lazy(Arc<LazySet>),
    /// An operator passed as a value.
    Operator(Operator),
}

impl Value {
    /// Whether two values are equal at a glance: a test in constant time that may miss equal collections.
    #[inline]
    pub fn is_same(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Set(a), Value::Set(b)) => Arc::ptr_eq(&a.0, &b.0),
            (Value::Table(a), Value::Table(b)) => Arc::ptr_eq(&a.0, &b.0),
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Str(a), Value::Str(b)) | (Value::Model(a), Value::Model(b)) => a == b,
            _ => false,
        }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(value: bool) -> Value {
        Value::Bool(value)
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(value: i64) -> Value {
        Value::Int(value.into())
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Value {
        Value::Str(value.into())
    }
}

/// A finite set: its members in canonical order, without repeats. Sets are ordered by size, then member by member.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Set(Arc<Vec<Value>>);

impl Set {
    /// A set of members that are already in strictly ascending order.
    #[inline]
    pub fn from_sorted(members: Vec<Value>) -> Set {
        debug_assert!(members.is_sorted_by(|a, b| a < b));
        Set(Arc::new(members))
    }

    /// The keys of a list or tuple of this length.
    pub fn positions(length: usize) -> Set {
        Set::from_sorted((1..=length as i64).map(Value::from).collect())
    }

    /// Both truth values.
    pub fn booleans() -> Set {
        Set::from_sorted(vec![false.into(), true.into()])
    }

    /// The position of a member.
    #[inline]
    pub fn position(&self, member: &Value) -> Option<usize> {
        self.binary_search(member).ok()
    }

    /// The members, copied if the set is shared, with room for one more.
    pub fn into_members(self) -> Vec<Value> {
        Arc::try_unwrap(self.0).unwrap_or_else(|shared| with_room(&shared))
    }
}

fn with_room(values: &[Value]) -> Vec<Value> {
    let mut copy = Vec::with_capacity(values.len() + 1);
    copy.extend_from_slice(values);
    copy
}

impl Deref for Set {
    type Target = [Value];
    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(members: I) -> Set {
        let mut members: Vec<Value> = members.into_iter().collect();
        members.sort();
        members.dedup();
        Set::from_sorted(members)
    }
}

impl Ord for Set {
    fn cmp(&self, other: &Set) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Ordering::Equal;
        }
        self.len().cmp(&other.len()).then_with(|| self[..].cmp(&other[..]))
    }
}

impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Set) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What a [`Table`] stands for. Tables of different kinds are unequal; no operator otherwise looks at the kind, except
/// through the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Every TLA+ function, record, tuple and sequence.
    Function,
    /// A Quint map.
    Map,
    /// A Quint record, with strings as keys.
    Record,
    /// A Quint tuple, with keys `1..n`.
    Tuple,
    /// A Quint list, with keys `1..n`.
    List,
    /// A Quint variant, with its [tag](crate::Model::tag) as the only key.
    Variant,
}

/// A finite function. Tables are ordered by kind, then by their sets of keys, then value by value: records from their
/// last field, and all others from their first key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table(Arc<Rows>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Rows {
    kind: Kind,
    /// `None` exactly when the keys are `1..n`, for any n from 0.
    keys: Option<Set>,
    values: Vec<Value>,
}

impl Table {
    /// A table with one value for each key, in the keys' order.
    pub fn new(kind: Kind, keys: Set, values: Vec<Value>) -> Table {
        debug_assert_eq!(keys.len(), values.len());
        let counts_from_one = keys.iter().zip(1..).all(|(key, n)| matches!(key, Value::Int(Int::Small(k)) if *k == n));
        Table(Arc::new(Rows { kind, keys: (!counts_from_one).then_some(keys), values }))
    }

    /// A table with keys `1..n`.
    pub fn list(kind: Kind, values: Vec<Value>) -> Table {
        Table(Arc::new(Rows { kind, keys: None, values }))
    }

    /// A table from pairs in any order. Of two pairs with one key, the later wins.
    pub fn from_pairs(kind: Kind, pairs: impl IntoIterator<Item = (Value, Value)>) -> Table {
        let mut sorted = std::collections::BTreeMap::new();
        sorted.extend(pairs);
        let (keys, values) = sorted.into_iter().unzip();
        Table::new(kind, Set::from_sorted(keys), values)
    }

    /// What the table stands for.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Whether the keys are `1..n`.
    #[inline]
    pub fn is_list(&self) -> bool {
        self.0.keys.is_none()
    }

    /// The values, in the order of their keys.
    #[inline]
    pub fn values(&self) -> &[Value] {
        &self.0.values
    }

    /// The values, copied first if the table is shared.
    pub fn values_mut(&mut self) -> &mut [Value] {
        &mut Arc::make_mut(&mut self.0).values
    }

    /// The values, copied if the table is shared, with room for one more.
    pub fn into_values(self) -> Vec<Value> {
        Arc::try_unwrap(self.0).map_or_else(|shared| with_room(&shared.values), |rows| rows.values)
    }

    /// The keys, unless they are `1..n`.
    #[inline]
    pub fn listed_keys(&self) -> Option<&Set> {
        self.0.keys.as_ref()
    }

    /// The key of the value at `position`.
    pub fn key(&self, position: usize) -> Value {
        self.0.keys.as_ref().map_or_else(|| Value::from(position as i64 + 1), |keys| keys[position].clone())
    }

    /// The set of keys.
    pub fn keys(&self) -> Set {
        let listed = || Set::from_sorted((0..self.values().len()).map(|at| self.key(at)).collect());
        self.0.keys.clone().unwrap_or_else(listed)
    }

    /// Where the value of `key` stands in [`Table::values`].
    #[inline]
    pub fn position(&self, key: &Value) -> Option<usize> {
        match (&self.0.keys, key) {
            (Some(keys), _) => keys.position(key),
            (None, Value::Int(Int::Small(n))) if (1..=self.values().len() as i64).contains(n) => Some(*n as usize - 1),
            (None, _) => None,
        }
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.position(key).map(|at| &self.values()[at])
    }

    /// Keys with their values, in canonical order.
    pub fn iter(&self) -> impl Iterator<Item = (Value, &Value)> {
        self.values().iter().enumerate().map(|(at, value)| (self.key(at), value))
    }
}

impl Ord for Table {
    fn cmp(&self, other: &Table) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Ordering::Equal;
        }
        let keys = || match (&self.0.keys, &other.0.keys) {
            (None, None) => self.values().len().cmp(&other.values().len()),
            (Some(a), Some(b)) => a.cmp(b),
            _ => self.keys().cmp(&other.keys()),
        };
        let values = || match self.kind() {
            Kind::Record => self.values().iter().rev().cmp(other.values().iter().rev()),
            _ => self.values().cmp(other.values()),
        };
        self.kind().cmp(&other.kind()).then_with(keys).then_with(values)
    }
}

impl PartialOrd for Table {
    fn partial_cmp(&self, other: &Table) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A set that is tested for membership and picked from without listing its members. Every operand is a set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LazySet {
    /// All integers.
    Integers,
    /// The integers from zero.
    Naturals,
    /// All strings.
    Strings,
    /// The integers between two ends, both included.
    Range(Int, Int),
    /// All subsets.
    Powerset(Value),
    /// All tables from the first set to the second.
    Functions(Kind, Value, Value),
    /// All tables with this table's kind and keys, and values from the sets it holds.
    Product(Table),
    /// All lists over a set, up to a length if one is given.
    Lists(Kind, Value, Option<usize>),
    /// The members of either set.
    Union(Value, Value),
    /// The members of both sets.
    Intersect(Value, Value),
    /// The members of the first set that the second lacks.
    Minus(Value, Value),
    /// The members of a set for which an operator is true.
    Filter(Value, Operator),
}

/// A closure, which only the evaluator that made it can call. It is equal only to itself.
#[derive(Clone, Debug)]
pub struct Operator(pub Arc<Box<dyn Any + Send + Sync>>);

// The box keeps an operator, and so every value, to two words. Evaluation mostly moves values.
const _: () = assert!(size_of::<Value>() <= 2 * size_of::<u64>());

impl Operator {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl PartialEq for Operator {
    fn eq(&self, other: &Operator) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Operator {}

impl Ord for Operator {
    fn cmp(&self, other: &Operator) -> Ordering {
        self.address().cmp(&other.address())
    }
}

impl PartialOrd for Operator {
    fn partial_cmp(&self, other: &Operator) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Operator {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}
