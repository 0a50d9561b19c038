//! The hash-consing store. Its simplifying constructors are in the sibling files, one sort to a file.

mod arithmetic;
mod array;
mod boolean;
mod comparison;
mod facts;
mod group;
mod interval;
mod node;
mod quantifier;
mod walk;

use std::hash::BuildHasher;

use hashbrown::HashTable;
use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use arithmetic::{floor_quotient, floor_remainder};
pub(crate) use interval::Interval;
pub use node::{Array, Bool, Group, Id, Node, Num};
pub use walk::Walk;

/// The store of all terms. Constructors simplify, and give equal terms equal ids.
///
/// Terms are only ever added, so an id stays valid in the store that made it and in later clones.
#[derive(Clone)]
pub struct Terms {
    entries: Vec<Entry>,
    /// Each shared node with its hash, so that growing the table reads no node.
    shared: HashTable<(Id, u32)>,
    numbers: Vec<Number>,
    conjuncts: Vec<Bool>,
    constants: Vec<BigInt>,
    exclusive_groups: FxHashMap<Box<[Bool]>, Group>,
    quantifiers: Vec<Box<[Id]>>,
    quantified: FxHashSet<Id>,
}

/// A node in 16 bytes. What does not fit is an index into another table of [`Terms`].
#[derive(Clone, Copy)]
enum Entry {
    True,
    FreshBool,
    OneOf(Group),
    Exclusive(Group, Bool),
    And2([Bool; 2]),
    And {
        start: u32,
        end: u32,
    },
    /// A conjunction of negated members of the group that begins at `first`.
    NoneOf {
        first: Id,
        start: u32,
        end: u32,
    },
    Ite(Bool, Bool, Bool),
    AtMost(Num, u32),
    Equals(Num, u32),
    Forall(u32, Bool),
    Number(u32),
}

/// An integer or array node.
#[derive(Clone)]
struct Number {
    shape: Shape,
    /// Holds every value of the integer, or of the array's elements.
    interval: Interval,
    /// If the node only chooses among constants, the number of choices in it, written out as a tree.
    choices: Option<u32>,
}

#[derive(Clone)]
enum Shape {
    Constant(BigInt),
    Sum(BigInt, Box<[(BigInt, Num)]>),
    Cases(Box<[(Bool, Num)]>, Num),
    Plain(Node<'static>),
}

impl Default for Terms {
    fn default() -> Terms {
        Terms {
            entries: vec![Entry::True],
            shared: HashTable::new(),
            numbers: Vec::new(),
            conjuncts: Vec::new(),
            constants: Vec::new(),
            exclusive_groups: FxHashMap::default(),
            quantifiers: Vec::new(),
            quantified: FxHashSet::default(),
        }
    }
}

impl Terms {
    /// The number of nodes so far, the constant [`Bool::TRUE`] included.
    #[expect(clippy::len_without_is_empty, reason = "a store is never empty")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The nodes from position `start` on, children first.
    pub fn ids_from(&self, start: usize) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (start as u32..self.len() as u32).map(Id)
    }

    /// What a node stands for.
    #[inline(always)]
    pub fn node(&self, id: Id) -> Node<'_> {
        match &self.entries[id.index()] {
            Entry::True => Node::True,
            Entry::FreshBool => Node::FreshBool,
            &Entry::OneOf(group) => Node::OneOf(group),
            &Entry::Exclusive(group, body) => Node::Exclusive(group, body),
            Entry::And2(pair) => Node::And(pair),
            &(Entry::And { start, end } | Entry::NoneOf { start, end, .. }) => {
                Node::And(&self.conjuncts[start as usize..end as usize])
            }
            &Entry::Ite(c, a, b) => Node::Ite(c, a, b),
            &Entry::AtMost(n, limit) => Node::AtMost(n, &self.constants[limit as usize]),
            &Entry::Equals(n, value) => Node::Equals(n, &self.constants[value as usize]),
            &Entry::Forall(variables, body) => Node::Forall(&self.quantifiers[variables as usize], body),
            &Entry::Number(index) => match &self.numbers[index as usize].shape {
                Shape::Constant(value) => Node::Constant(value),
                Shape::Sum(constant, parts) => Node::Sum(constant, parts),
                Shape::Cases(cases, otherwise) => Node::Cases(cases, *otherwise),
                Shape::Plain(node) => *node,
            },
        }
    }

    /// The least and greatest value that the term can have, as far as is known.
    pub fn bounds(&self, n: Num) -> (Option<BigInt>, Option<BigInt>) {
        let Interval { low, high } = self.interval(n.id()).clone();
        (low, high)
    }

    /// The value of a constant.
    pub fn constant(&self, n: Num) -> Option<BigInt> {
        self.interval(n.id()).point().cloned()
    }

    pub(crate) fn interval(&self, id: Id) -> &Interval {
        &self.number(id).interval
    }

    fn number(&self, id: Id) -> &Number {
        match self.entries[id.index()] {
            Entry::Number(index) => &self.numbers[index as usize],
            _ => panic!("{id:?} is not an integer or array of this store"),
        }
    }

    fn next_id(&self) -> Id {
        assert!(self.len() < 1 << 31, "too many terms");
        Id(self.len() as u32)
    }

    fn push(&mut self, entry: Entry) -> Id {
        let id = self.next_id();
        self.entries.push(entry);
        id
    }

    fn push_number(&mut self, number: Number) -> Id {
        self.numbers.push(number);
        self.push(Entry::Number(self.numbers.len() as u32 - 1))
    }

    /// The node's id, or the hash to [`share`](Self::share) it under.
    #[inline]
    fn find(&self, node: Node) -> Result<Id, u32> {
        let hash = FxBuildHasher.hash_one(node) as u32;
        let found = self.shared.find(spread(hash), |&(id, other)| other == hash && self.node(id) == node);
        found.map(|&(id, _)| id).ok_or(hash)
    }

    fn share(&mut self, id: Id, hash: u32) -> Id {
        self.shared.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    /// The term for a compound Boolean node, as it is.
    fn intern_bool(&mut self, node: Node) -> Bool {
        Bool::of(self.find(node).unwrap_or_else(|hash| {
            let entry = self.pack(node);
            let id = self.push(entry);
            self.share(id, hash)
        }))
    }

    fn pack(&mut self, node: Node) -> Entry {
        fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
            table.push(item);
            table.len() as u32 - 1
        }
        match node {
            Node::And(&[a, b]) => Entry::And2([a, b]),
            Node::And(conjuncts) => {
                let (start, end) = self.pack_conjuncts(conjuncts);
                Entry::And { start, end }
            }
            Node::Ite(c, a, b) => Entry::Ite(c, a, b),
            Node::AtMost(n, limit) => Entry::AtMost(n, append(&mut self.constants, limit.clone())),
            Node::Equals(n, value) => Entry::Equals(n, append(&mut self.constants, value.clone())),
            Node::Forall(variables, body) => Entry::Forall(append(&mut self.quantifiers, variables.into()), body),
            _ => unreachable!("{node:?} is not a compound Boolean"),
        }
    }

    fn pack_conjuncts(&mut self, conjuncts: &[Bool]) -> (u32, u32) {
        self.conjuncts.extend_from_slice(conjuncts);
        let end = u32::try_from(self.conjuncts.len()).expect("too many terms");
        (end - conjuncts.len() as u32, end)
    }

    /// The id of an integer or array node, as it is.
    fn intern_number(&mut self, node: Node) -> Id {
        self.find(node).unwrap_or_else(|hash| {
            let shape = match node {
                Node::Constant(value) => Shape::Constant(value.clone()),
                Node::Sum(constant, parts) => Shape::Sum(constant.clone(), parts.into()),
                Node::Cases(cases, otherwise) => Shape::Cases(cases.into(), otherwise),
                Node::Bit(b) => Shape::Plain(Node::Bit(b)),
                Node::Mul(a, b) => Shape::Plain(Node::Mul(a, b)),
                Node::Div(a, b) => Shape::Plain(Node::Div(a, b)),
                Node::Mod(a, b) => Shape::Plain(Node::Mod(a, b)),
                Node::Select(array, index) => Shape::Plain(Node::Select(array, index)),
                Node::ConstArray(value) => Shape::Plain(Node::ConstArray(value)),
                Node::Store(array, index, value) => Shape::Plain(Node::Store(array, index, value)),
                Node::ChooseArray(c, a, b) => Shape::Plain(Node::ChooseArray(c, a, b)),
                _ => unreachable!("{node:?} is not a shared integer or array"),
            };
            let id =
                self.push_number(Number { shape, interval: self.interval_of(node), choices: self.choices_in(node) });
            self.share(id, hash)
        })
    }
}

/// The table takes its tag from the top bits of a hash and its slot from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
