//! Evaluates terms on one assignment. This is the reference meaning of every node.

use std::cell::RefCell;

use num_bigint::BigInt;
use num_traits::Zero;
use rustc_hash::FxHashMap;

use crate::solver::always_holds;
use crate::terms::{floor_quotient, floor_remainder};
use crate::{Array, Bool, Id, Node, Num, Terms, Walk};

/// Values of fresh variables, from which every term has a value.
///
/// A variable that was not set is false, or as near to zero as its bounds allow. In a group with no member set to
/// true, the first member that was not set is true. A quantifier is evaluated by Z3, and counts as false if Z3 gives up.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    given: Values,
    derived: RefCell<Values>,
}

#[derive(Clone, Debug, Default)]
struct Values {
    /// An array node is listed here once its children have values.
    bools: FxHashMap<Id, bool>,
    nums: FxHashMap<Id, BigInt>,
}

impl Assignment {
    /// Gives a variable its value.
    pub fn set_bool(&mut self, variable: Bool, value: bool) {
        self.given.bools.insert(variable.id(), value != variable.is_negated());
        self.derived.take();
    }

    /// Gives a variable its value, which must be within its bounds.
    pub fn set_num(&mut self, variable: Num, value: impl Into<BigInt>) {
        self.given.nums.insert(variable.id(), value.into());
        self.derived.take();
    }

    /// The value of any Boolean term.
    pub fn bool(&self, terms: &Terms, term: Bool) -> bool {
        if let Some(&value) = self.given.bools.get(&term.id()) {
            return value != term.is_negated();
        }
        self.evaluate(terms, term.id());
        self.derived.borrow().bool(term)
    }

    /// The value of any integer term.
    pub fn num(&self, terms: &Terms, term: Num) -> BigInt {
        self.evaluate(terms, term.id());
        self.derived.borrow().num(term).clone()
    }

    /// The value of a Boolean variable, if it was set.
    pub(crate) fn given_bool(&self, variable: Id) -> Option<bool> {
        self.given.bools.get(&variable).copied()
    }

    /// The value of an integer variable, if it was set.
    pub(crate) fn given_num(&self, variable: Id) -> Option<&BigInt> {
        self.given.nums.get(&variable)
    }

    /// The Boolean variables that were set.
    pub(crate) fn bool_variables(&self) -> impl Iterator<Item = Id> {
        self.given.bools.keys().copied()
    }

    fn evaluate(&self, terms: &Terms, root: Id) {
        let values = &mut *self.derived.borrow_mut();
        let mut walk = Walk::new([root]);
        while let Some(id) = walk.next(terms, |id| values.bools.contains_key(&id) || values.nums.contains_key(&id)) {
            let given = |id| self.given_bool(id);
            match terms.node(id) {
                Node::OneOf(group) => {
                    let member_with = |value| group.members().find(|member| given(member.id()) == value);
                    let chosen = member_with(Some(true)).or_else(|| member_with(None));
                    values.bools.extend(group.members().map(|member| (member.id(), Some(member) == chosen)));
                }
                Node::FreshNum => {
                    let value = self.given_num(id).cloned();
                    values.nums.insert(id, value.unwrap_or_else(|| terms.interval(id).clamp(BigInt::zero())));
                }
                Node::Forall(..) => {
                    let truth = |id| BigInt::from(u8::from(values.bools.get(&id) == Some(&true)));
                    let holds =
                        always_holds(terms, id, |id| values.nums.get(&id).cloned().unwrap_or_else(|| truth(id)));
                    values.bools.insert(id, holds);
                }
                Node::FreshBool | Node::ConstArray(_) | Node::Store(..) | Node::ChooseArray(..) => {
                    values.bools.insert(id, given(id).unwrap_or(false));
                }
                node if node.is_bool() => {
                    values.bools.insert(id, values.truth_of(node));
                }
                node => {
                    values.nums.insert(id, values.value_of(terms, node));
                }
            }
        }
    }
}

impl Valuation for Values {
    fn bool(&self, term: Bool) -> bool {
        self.bools[&term.id()] != term.is_negated()
    }

    fn num(&self, term: Num) -> &BigInt {
        &self.nums[&term.id()]
    }
}

/// The values of some nodes, from which those of their parents follow.
pub(crate) trait Valuation {
    fn bool(&self, term: Bool) -> bool;

    fn num(&self, term: Num) -> &BigInt;

    fn truth_of(&self, node: Node) -> bool {
        match node {
            Node::True => true,
            Node::Exclusive(_, body) => self.bool(body),
            Node::And(conjuncts) => conjuncts.iter().all(|&conjunct| self.bool(conjunct)),
            Node::Ite(c, a, b) => self.bool(if self.bool(c) { a } else { b }),
            Node::AtMost(n, limit) => self.num(n) <= limit,
            Node::Equals(n, value) => self.num(n) == value,
            _ => unreachable!("{node:?} is not a compound Boolean"),
        }
    }

    fn value_of(&self, terms: &Terms, node: Node) -> BigInt {
        match node {
            Node::Constant(value) => value.clone(),
            Node::Bit(condition) => u8::from(self.bool(condition)).into(),
            Node::Sum(constant, parts) => {
                parts.iter().fold(constant.clone(), |sum, (k, part)| sum + k * self.num(*part))
            }
            Node::Mul(a, b) => self.num(a) * self.num(b),
            Node::Div(a, b) => floor_quotient(self.num(a), self.num(b)),
            Node::Mod(a, b) => floor_remainder(self.num(a), self.num(b)),
            Node::Cases(cases, otherwise) => {
                self.num(cases.iter().find(|case| self.bool(case.0)).map_or(otherwise, |case| case.1)).clone()
            }
            Node::Select(array, index) => self.element(terms, array, self.num(index)).clone(),
            _ => unreachable!("{node:?} is not a compound integer"),
        }
    }

    fn element(&self, terms: &Terms, mut array: Array, index: &BigInt) -> &BigInt {
        loop {
            array = match terms.node(array.id()) {
                Node::ConstArray(value) => return self.num(value),
                Node::Store(_, written, value) if self.num(written) == index => return self.num(value),
                Node::Store(before, ..) => before,
                Node::ChooseArray(c, a, b) => [b, a][usize::from(self.bool(c))],
                node => unreachable!("{node:?} is not an array"),
            }
        }
    }
}
