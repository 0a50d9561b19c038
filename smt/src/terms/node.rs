//! The names of terms, and the read-only view of what they stand for.

use std::fmt;
use std::ops::Not;

use num_bigint::BigInt;

/// A node of any sort. Children have smaller ids than their parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u32);

impl Id {
    /// The position among all nodes, below [`Terms::len`](crate::Terms::len). Suits dense tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A Boolean node or its negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bool(pub(crate) u32);

impl Bool {
    /// Always holds.
    pub const TRUE: Bool = Bool(0);
    /// Never holds.
    pub const FALSE: Bool = Bool(1);

    /// The term for a Boolean node.
    pub fn of(id: Id) -> Bool {
        Bool(id.0 << 1)
    }

    /// The node, without the negation.
    pub fn id(self) -> Id {
        Id(self.0 >> 1)
    }

    /// Whether this is the negation of its node.
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The negation if `negate`, else the term itself.
    pub fn negate_if(self, negate: bool) -> Bool {
        Bool(self.0 ^ u32::from(negate))
    }

    /// The value, if this is [`Bool::TRUE`] or [`Bool::FALSE`].
    pub fn constant(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Bool::TRUE)
    }
}

impl From<bool> for Bool {
    fn from(value: bool) -> Bool {
        Bool::FALSE.negate_if(value)
    }
}

impl Not for Bool {
    type Output = Bool;

    fn not(self) -> Bool {
        self.negate_if(true)
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.constant() {
            Some(value) => write!(f, "{value}"),
            None => write!(f, "{}b{}", if self.is_negated() { "!" } else { "" }, self.id().0),
        }
    }
}

/// An integer term. It never overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Num(pub(crate) Id);

impl Num {
    /// The term for an integer node.
    pub fn of(id: Id) -> Num {
        Num(id)
    }

    /// The node.
    pub fn id(self) -> Id {
        self.0
    }
}

/// A total map from integers to integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Array(pub(crate) Id);

impl Array {
    /// The node.
    pub fn id(self) -> Id {
        self.0
    }
}

/// Boolean nodes with consecutive ids that exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group {
    pub(crate) first: Id,
    pub(crate) size: u32,
}

impl Group {
    /// The members, in order.
    pub fn members(self) -> impl ExactSizeIterator<Item = Bool> + DoubleEndedIterator + Clone {
        (self.first.0..self.first.0 + self.size).map(|id| Bool::of(Id(id)))
    }
}

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<'a> {
    /// The node of [`Bool::TRUE`] and [`Bool::FALSE`].
    True,
    /// A fresh Boolean variable.
    FreshBool,
    /// A fresh Boolean variable in a group of which exactly one member is true.
    OneOf(Group),
    /// The same as the given term, as a member of a group of which at most one is promised to be true.
    Exclusive(Group, Bool),
    /// The conjunction of two or more terms, sorted.
    And(&'a [Bool]),
    /// If, then, else. Equivalence is `Ite(a, b, !b)`.
    Ite(Bool, Bool, Bool),
    /// The term is at most the constant.
    AtMost(Num, &'a BigInt),
    /// The term equals the constant.
    Equals(Num, &'a BigInt),
    /// The term holds for all values of these variables, which occur nowhere outside a quantifier.
    Forall(&'a [Id], Bool),

    /// An integer constant.
    Constant(&'a BigInt),
    /// A fresh integer variable within [`Terms::bounds`](crate::Terms::bounds).
    FreshNum,
    /// One if the term holds, else zero.
    Bit(Bool),
    /// A constant plus multiples of distinct terms, sorted by term.
    Sum(&'a BigInt, &'a [(BigInt, Num)]),
    /// A product.
    Mul(Num, Num),
    /// A quotient, rounded down; zero for a zero divisor.
    Div(Num, Num),
    /// A remainder, with the sign of the divisor; zero for a zero divisor.
    Mod(Num, Num),
    /// The value whose guard holds, or else the last term. The guards exclude each other.
    Cases(&'a [(Bool, Num)], Num),
    /// An array's value at an index.
    Select(Array, Num),

    /// The array with this value everywhere.
    ConstArray(Num),
    /// An array, changed at an index to a value.
    Store(Array, Num, Num),
    /// If, then, else.
    ChooseArray(Bool, Array, Array),
}

impl Node<'_> {
    /// Whether this is a fresh variable.
    pub fn is_variable(&self) -> bool {
        matches!(self, Node::FreshBool | Node::OneOf(_) | Node::FreshNum)
    }

    /// Whether the node's value is a Boolean.
    pub fn is_bool(&self) -> bool {
        use Node::*;
        matches!(
            self,
            True | FreshBool | OneOf(_) | Exclusive(..) | And(_) | Ite(..) | AtMost(..) | Equals(..) | Forall(..)
        )
    }

    /// Calls `visit` on each node that this one's value depends on directly.
    pub fn for_each_child(&self, mut visit: impl FnMut(Id)) {
        match *self {
            Node::True | Node::FreshBool | Node::OneOf(_) | Node::Constant(_) | Node::FreshNum => {}
            Node::Exclusive(_, body) | Node::Forall(_, body) | Node::Bit(body) => visit(body.id()),
            Node::And(conjuncts) => conjuncts.iter().for_each(|conjunct| visit(conjunct.id())),
            Node::Ite(c, a, b) => [c.id(), a.id(), b.id()].into_iter().for_each(visit),
            Node::AtMost(n, _) | Node::Equals(n, _) | Node::ConstArray(n) => visit(n.id()),
            Node::Sum(_, parts) => parts.iter().for_each(|(_, part)| visit(part.id())),
            Node::Mul(a, b) | Node::Div(a, b) | Node::Mod(a, b) => [a.id(), b.id()].into_iter().for_each(visit),
            Node::Cases(cases, otherwise) => {
                cases
                    .iter()
                    .flat_map(|(guard, value)| [guard.id(), value.id()])
                    .chain([otherwise.id()])
                    .for_each(visit);
            }
            Node::Select(array, index) => [array.id(), index.id()].into_iter().for_each(visit),
            Node::Store(array, index, value) => [array.id(), index.id(), value.id()].into_iter().for_each(visit),
            Node::ChooseArray(c, a, b) => [c.id(), a.id(), b.id()].into_iter().for_each(visit),
        }
    }
}
