//! Evaluates terms in 64 states at once.
//!
//! Integers are floats here: exact while they are small, and still in the right order beside 256-bit constants. Nothing
//! relies on them, since every guess is proved and every path is evaluated again.

use bmc_smt::{BigInt, Bool, Id, Node, Num, Terms};
use num_traits::ToPrimitive;

use crate::bits::{mask, ones};

pub(super) const LANES: usize = 64;
/// Floats hold integers of this size exactly, and also their sums.
pub(super) const EXACT: f64 = (1u64 << 48) as f64;

pub(super) type Floats = [f64; LANES];

pub(super) fn float(n: &BigInt) -> f64 {
    n.to_f64().unwrap_or_default().clamp(-1e150, 1e150)
}

pub(super) fn lanes_where(values: &Floats, test: impl Fn(f64) -> bool) -> u64 {
    values.iter().enumerate().fold(0, |mask, (lane, &value)| mask | u64::from(test(value)) << lane)
}

/// The value of each node in each lane.
pub(super) struct Lanes {
    /// For a Boolean node its lanes, and for an integer node its index in `floats`.
    words: Vec<u64>,
    floats: Vec<Floats>,
}

impl Lanes {
    /// Room for these nodes, unless one is an array or a quantifier.
    pub fn new(terms: &Terms, nodes: &[Id]) -> Option<Lanes> {
        let mut lanes = Lanes { words: vec![0; terms.len()], floats: Vec::new() };
        lanes.set_bool(Bool::TRUE, u64::MAX);
        for &id in nodes {
            match terms.node(id) {
                Node::Forall(..) | Node::Select(..) => return None,
                node if node.is_bool() => {}
                node => {
                    lanes.words[id.index()] = lanes.floats.len() as u64;
                    lanes.floats.push([if let Node::Constant(value) = node { float(value) } else { 0.0 }; LANES]);
                }
            }
        }
        Some(lanes)
    }

    pub fn bool(&self, term: Bool) -> u64 {
        self.words[term.id().index()] ^ mask(term.is_negated())
    }

    pub fn set_bool(&mut self, variable: Bool, lanes: u64) {
        self.words[variable.id().index()] = lanes;
    }

    pub fn num(&self, term: Num) -> &Floats {
        &self.floats[self.words[term.id().index()] as usize]
    }

    pub fn num_mut(&mut self, variable: Num) -> &mut Floats {
        &mut self.floats[self.words[variable.id().index()] as usize]
    }

    /// A constant plus multiples of terms.
    pub fn sum(&self, constant: f64, parts: &[(BigInt, Num)]) -> Floats {
        let mut sum = [constant; LANES];
        for (factor, part) in parts {
            let factor = float(factor);
            sum.iter_mut().zip(self.num(*part)).for_each(|(sum, value)| *sum += factor * value);
        }
        sum
    }

    /// Works out these nodes, which come children first, from the variables.
    pub fn evaluate(&mut self, terms: &Terms, nodes: &[Id]) {
        for &id in nodes {
            self.words[id.index()] = match terms.node(id) {
                Node::And(parts) => parts.iter().fold(u64::MAX, |all, &part| all & self.bool(part)),
                Node::Ite(c, a, b) => self.bool(c) & self.bool(a) | !self.bool(c) & self.bool(b),
                Node::Exclusive(_, body) => self.bool(body),
                Node::AtMost(n, limit) => {
                    let limit = float(limit);
                    lanes_where(self.num(n), |value| value <= limit)
                }
                Node::Equals(n, wanted) => {
                    let wanted = float(wanted);
                    lanes_where(self.num(n), |value| value == wanted)
                }
                node if node.is_variable() => continue,
                node => {
                    if let Some(values) = self.compute(node) {
                        *self.num_mut(Num::of(id)) = values;
                    }
                    continue;
                }
            };
        }
    }

    /// The values of a compound integer.
    fn compute(&self, node: Node) -> Option<Floats> {
        let each = |a, b, op: fn(f64, f64) -> f64| {
            let (a, b) = (self.num(a), self.num(b));
            std::array::from_fn(|lane| op(a[lane], b[lane]))
        };
        Some(match node {
            Node::Bit(condition) => {
                let holds = self.bool(condition);
                std::array::from_fn(|lane| f64::from((holds >> lane & 1) as u8))
            }
            Node::Sum(constant, parts) => self.sum(float(constant), parts),
            Node::Mul(a, b) => each(a, b, |a, b| a * b),
            Node::Div(a, b) => each(a, b, |a, b| if b == 0.0 { 0.0 } else { (a / b).floor() }),
            Node::Mod(a, b) => each(a, b, |a, b| if b == 0.0 { 0.0 } else { a - b * (a / b).floor() }),
            Node::Cases(cases, otherwise) => {
                let mut values = *self.num(otherwise);
                for &(guard, value) in cases {
                    ones(self.bool(guard)).for_each(|lane| values[lane] = self.num(value)[lane]);
                }
                values
            }
            _ => return None,
        })
    }
}
