//! Symbolic values: shaped like concrete ones, with conditions inside, and shared so that equal ids mean equal values.
//!
//! A value is only meaningful in the models where it matters: where the guards around it hold and the expression
//! that made it is defined. Elsewhere it may be nonsense, such as a choice with no true guard.

mod arrays;
mod cases;
mod compare;
mod convert;
mod ints;
mod lists;
mod merge;
mod prune;
mod seal;
mod sets;
mod tables;
#[cfg(test)]
mod tests;

pub(crate) use ints::MOST_EXPONENTS;

use crate::Encoding;
use bmc_ir::{Budget, IndexSet, Kind, Map, Stop, Value};
use bmc_smt::{Array, Bool, Num, Terms};
use std::rc::Rc;
use std::sync::Arc;

/// A formula past this many terms would not fit the memory of a solver.
const MOST_TERMS: usize = 40_000_000;

/// A symbolic value. The top bit is clear for a fully known one, so those sort first and differ whenever ids do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sym(u32);

impl Sym {
    const SYMBOLIC: u32 = 1 << 31;
    pub(crate) const FALSE: Sym = Sym(0);
    pub(crate) const TRUE: Sym = Sym(1);
    /// Stands where no value matters.
    pub(crate) const NONE: Sym = Sym(2 | Sym::SYMBOLIC);

    pub(crate) fn is_known(self) -> bool {
        self.0 & Sym::SYMBOLIC == 0
    }
}

/// A value, and when computing it is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Eval<T = Sym> {
    pub value: T,
    pub undefined: Bool,
}

impl Eval {
    pub const UNDEFINED: Eval = Eval { value: Sym::NONE, undefined: Bool::TRUE };
}

impl<T> From<T> for Eval<T> {
    fn from(value: T) -> Eval<T> {
        Eval { value, undefined: Bool::FALSE }
    }
}

/// A value under a condition: a possible member of a set, or one case of a choice.
pub(crate) type Guarded = (Bool, Sym);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    None,
    /// A known integer, string or model value.
    Atom(Value),
    Bool(Bool),
    Int(Num),
    /// Two or more cases with exclusive guards, sorted by id. None is itself a choice.
    Choice(Rc<[Guarded]>),
    /// Possible members, sorted by id. A symbolic one may turn out equal to another.
    Set(Rc<[Guarded]>),
    Table(Table),
    Lazy(Lazy),
    /// An index into the walker's closures.
    Closure(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub kind: Kind,
    /// Sorted by the id of the key. Keys that are present together are never equal.
    pub rows: Rc<[Row]>,
    /// Whether the keys present are `1..n` by construction.
    pub is_list: bool,
    /// The same values as an array over row numbers.
    pub array: Option<Array>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub key: Sym,
    pub present: Bool,
    pub value: Sym,
}

/// A set given by a rule. Only the walker looks inside, since a filter's rule is an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lazy {
    Integers,
    Naturals,
    Strings,
    Range(Sym, Sym),
    Powerset(Sym),
    Functions(Kind, Sym, Sym),
    /// A table of sets.
    Product(Sym),
    Lists(Kind, Sym, Option<usize>),
    Union(Sym, Sym),
    Intersect(Sym, Sym),
    Minus(Sym, Sym),
    /// A set and a closure.
    Filter(Sym, Sym),
}

/// The store of symbolic values and the first-order operations on them.
///
/// Operations do not return errors. When the budget ends they set a flag and return nonsense quickly, and
/// [`Values::check`] reports it before any result is used.
pub(crate) struct Values {
    pub terms: Terms,
    pub encoding: Arc<dyn Encoding>,
    pub budget: Budget,
    nodes: IndexSet<Node>,
    stop: Option<Stop>,
    ticks: u32,
    /// `naturals[n]` is the integer n, for the keys of lists.
    naturals: Vec<Sym>,
    exported: Map<Sym, Value>,
    equalities: Map<(Sym, Sym), Bool>,
    orderings: Map<(Sym, Sym), Bool>,
    expansions: Map<(Sym, usize), Option<Rc<[Guarded]>>>,
    structures: Map<Sym, Sym>,
    stored_forms: Map<Sym, Sym>,
    distinct_members: Map<Sym, Rc<[Guarded]>>,
    numbers: Map<Sym, Eval<Num>>,
}

impl Values {
    pub fn new(encoding: Arc<dyn Encoding>, budget: Budget) -> Values {
        Values {
            terms: Terms::default(),
            encoding,
            budget,
            nodes: [Node::Bool(Bool::FALSE), Node::Bool(Bool::TRUE), Node::None].into_iter().collect(),
            stop: None,
            ticks: 0,
            naturals: Vec::new(),
            exported: Map::default(),
            equalities: Map::default(),
            orderings: Map::default(),
            expansions: Map::default(),
            structures: Map::default(),
            stored_forms: Map::default(),
            distinct_members: Map::default(),
            numbers: Map::default(),
        }
    }

    pub fn node(&self, value: Sym) -> &Node {
        &self.nodes[(value.0 & !Sym::SYMBOLIC) as usize]
    }

    /// Counts a unit of work and says whether to give up.
    pub fn is_spent(&mut self) -> bool {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(512) && self.stop.is_none() {
            self.stop = self.budget.check().err();
            if self.terms.len() > MOST_TERMS {
                self.give_up(format!("the formula has more than {MOST_TERMS} terms"));
            }
        }
        self.stop.is_some()
    }

    pub fn give_up(&mut self, reason: impl Into<String>) {
        self.stop.get_or_insert(Stop::Limit(reason.into()));
    }

    pub fn check(&mut self) -> Result<(), Stop> {
        self.is_spent();
        self.stop.clone().map_or(Ok(()), Err)
    }

    pub fn intern(&mut self, node: Node) -> Sym {
        let known = match &node {
            Node::Atom(_) => true,
            Node::Bool(truth) => truth.constant().is_some(),
            Node::Set(members) => members.iter().all(|&(guard, member)| guard == Bool::TRUE && member.is_known()),
            Node::Table(table) => {
                table.rows.iter().all(|row| row.present == Bool::TRUE && row.key.is_known() && row.value.is_known())
            }
            Node::None | Node::Int(_) | Node::Choice(_) | Node::Lazy(_) | Node::Closure(_) => false,
        };
        Sym(self.nodes.insert_full(node).0 as u32 | if known { 0 } else { Sym::SYMBOLIC })
    }

    pub fn bool(&mut self, truth: Bool) -> Sym {
        match truth.constant() {
            Some(true) => Sym::TRUE,
            Some(false) => Sym::FALSE,
            None => self.intern(Node::Bool(truth)),
        }
    }

    /// The cases of a choice, or the value itself as the only case.
    pub fn alternatives(&self, value: Sym) -> Rc<[Guarded]> {
        match self.node(value) {
            Node::Choice(cases) => cases.clone(),
            _ => Rc::new([(Bool::TRUE, value)]),
        }
    }

    /// The value as a condition. Anything but a Boolean is undefined.
    pub fn truth(&mut self, of: Eval) -> Eval<Bool> {
        let boolean = match self.node(of.value) {
            Node::Bool(truth) => return Eval { value: *truth, undefined: of.undefined },
            _ => self.lift(of.value, |values, case| match values.node(case) {
                Node::Bool(_) => case.into(),
                _ => Eval::UNDEFINED,
            }),
        };
        let value = if let Node::Bool(truth) = self.node(boolean.value) { *truth } else { Bool::FALSE };
        Eval { value, undefined: self.terms.or(of.undefined, boolean.undefined) }
    }

    pub fn boolean(&mut self, truth: Eval<Bool>) -> Eval {
        Eval { value: self.bool(truth.value), undefined: truth.undefined }
    }

    /// The same result, also undefined when `undefined` holds.
    pub fn tainted<T>(&mut self, result: Eval<T>, undefined: Bool) -> Eval<T> {
        Eval { value: result.value, undefined: self.terms.or(result.undefined, undefined) }
    }

    /// True if any is true, even when others are undefined.
    pub fn disjunction(&mut self, parts: &[Eval<Bool>]) -> Eval<Bool> {
        let surely: Vec<Bool> = parts.iter().map(|part| self.terms.and(part.value, !part.undefined)).collect();
        let value = self.terms.any(surely);
        let troubled = self.terms.any(parts.iter().map(|part| part.undefined));
        Eval { value, undefined: self.terms.and(troubled, !value) }
    }

    /// False if any is false, even when others are undefined.
    pub fn conjunction(&mut self, parts: &[Eval<Bool>]) -> Eval<Bool> {
        !self.disjunction(&parts.iter().map(|&part| !part).collect::<Vec<_>>())
    }

    /// `guard` and then `part`, which does not matter where the guard is false.
    pub fn provided(&mut self, guard: Bool, part: Eval<Bool>) -> Eval<Bool> {
        Eval { value: self.terms.and(guard, part.value), undefined: self.terms.and(guard, part.undefined) }
    }
}

impl std::ops::Not for Eval<Bool> {
    type Output = Eval<Bool>;
    fn not(self) -> Eval<Bool> {
        Eval { value: !self.value, undefined: self.undefined }
    }
}
