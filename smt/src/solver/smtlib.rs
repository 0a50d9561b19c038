//! What each node means in SMT-LIB's operators, for Z3's terms and for scripts alike.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use crate::{Bool, Id, Node, Num, Terms};

/// An operator of SMT-LIB, or of Z3's dialect of it.
#[derive(Clone, Copy)]
pub(super) enum Op {
    True,
    Not,
    And,
    Or,
    AtMostOne,
    Ite,
    Le,
    Eq,
    Add,
    Mul,
    Negate,
    /// Euclidean, and any value for a zero divisor.
    Div,
    Mod,
    ConstArray,
    Select,
    Store,
}

/// Builds expressions of one representation. `And`, `Or` and `Add` are given at least one operand.
pub(super) trait Syntax {
    type Expr: Clone;

    /// The expression for a node that has been translated.
    fn name(&self, id: Id) -> Self::Expr;

    fn integer(&self, value: &BigInt) -> Self::Expr;

    fn apply(&self, op: Op, operands: &[Self::Expr]) -> Self::Expr;

    fn literal(&self, term: Bool) -> Self::Expr {
        let name = self.name(term.id());
        if term.is_negated() { self.apply(Op::Not, &[name]) } else { name }
    }

    fn clause(&self, disjuncts: &[Bool]) -> Self::Expr {
        match disjuncts {
            [] => self.apply(Op::Not, &[self.apply(Op::True, &[])]),
            &[only] => self.literal(only),
            _ => self.apply(Op::Or, &disjuncts.iter().map(|&term| self.literal(term)).collect::<Vec<_>>()),
        }
    }

    /// What a variable's values must satisfy. A group's constraints belong to its first member.
    fn domain(&self, terms: &Terms, variable: Id) -> Vec<Self::Expr> {
        match terms.node(variable) {
            Node::OneOf(group) if group.first == variable => {
                let members: Vec<_> = group.members().map(|member| self.literal(member)).collect();
                vec![self.apply(Op::Or, &members), self.apply(Op::AtMostOne, &members)]
            }
            Node::FreshNum => {
                let (low, high) = terms.bounds(Num::of(variable));
                let above = low.map(|low| [self.integer(&low), self.name(variable)]);
                let below = high.map(|high| [self.name(variable), self.integer(&high)]);
                above.iter().chain(&below).map(|sides| self.apply(Op::Le, sides)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What a quantifier says of each value of its variables: it is outside their domains, or the body holds.
    fn matrix(&self, terms: &Terms, variables: &[Id], body: Bool) -> Self::Expr {
        let domains = variables.iter().flat_map(|&variable| self.domain(terms, variable));
        let disjuncts: Vec<_> =
            domains.map(|domain| self.apply(Op::Not, &[domain])).chain([self.literal(body)]).collect();
        self.apply(Op::Or, &disjuncts)
    }

    /// The expression for a node that is neither a variable nor a quantifier.
    fn express(&self, terms: &Terms, id: Id) -> Self::Expr {
        let num = |n: Num| self.name(n.id());
        match terms.node(id) {
            Node::True => self.apply(Op::True, &[]),
            Node::Exclusive(_, body) => self.literal(body),
            Node::And(all) => self.apply(Op::And, &all.iter().map(|&term| self.literal(term)).collect::<Vec<_>>()),
            Node::Ite(c, a, b) if a == !b => self.apply(Op::Eq, &[self.literal(c), self.literal(a)]),
            Node::Ite(c, a, b) => self.apply(Op::Ite, &[c, a, b].map(|term| self.literal(term))),
            Node::AtMost(n, limit) => self.apply(Op::Le, &[num(n), self.integer(limit)]),
            Node::Equals(n, value) => self.apply(Op::Eq, &[num(n), self.integer(value)]),
            Node::Constant(value) => self.integer(value),
            Node::Bit(c) => {
                self.apply(Op::Ite, &[self.literal(c), self.integer(&One::one()), self.integer(&Zero::zero())])
            }
            Node::Sum(constant, parts) => {
                let multiple = |(factor, part): &(BigInt, Num)| match factor.is_one() {
                    true => num(*part),
                    false => self.apply(Op::Mul, &[self.integer(factor), num(*part)]),
                };
                let constant = (!constant.is_zero()).then(|| self.integer(constant));
                self.apply(Op::Add, &constant.into_iter().chain(parts.iter().map(multiple)).collect::<Vec<_>>())
            }
            Node::Mul(a, b) => self.apply(Op::Mul, &[num(a), num(b)]),
            Node::Div(a, b) => self.rounded_down(terms, Op::Div, a, b),
            Node::Mod(a, b) => self.rounded_down(terms, Op::Mod, a, b),
            Node::Cases(cases, otherwise) => cases.iter().rfold(num(otherwise), |rest, &(guard, value)| {
                self.apply(Op::Ite, &[self.literal(guard), num(value), rest])
            }),
            Node::Select(array, index) => self.apply(Op::Select, &[self.name(array.id()), num(index)]),
            Node::ConstArray(value) => self.apply(Op::ConstArray, &[num(value)]),
            Node::Store(array, index, value) => self.apply(Op::Store, &[self.name(array.id()), num(index), num(value)]),
            Node::ChooseArray(c, a, b) => self.apply(Op::Ite, &[self.literal(c), self.name(a.id()), self.name(b.id())]),
            node @ (Node::FreshBool | Node::OneOf(_) | Node::FreshNum | Node::Forall(..)) => {
                unreachable!("{node:?} is up to the representation")
            }
        }
    }

    /// Euclidean division rounds down for a positive divisor. For a negative one, both operands are negated first.
    fn rounded_down(&self, terms: &Terms, op: Op, a: Num, b: Num) -> Self::Expr {
        let (low, high) = terms.bounds(b);
        let (a, b, zero) = (self.name(a.id()), self.name(b.id()), self.integer(&BigInt::zero()));
        let negate = |expr: &Self::Expr| self.apply(Op::Negate, std::slice::from_ref(expr));
        let ite = |op, sides: [&Self::Expr; 2], then, otherwise| {
            self.apply(Op::Ite, &[self.apply(op, &sides.map(Clone::clone)), then, otherwise])
        };
        let positive = self.apply(op, &[a.clone(), b.clone()]);
        let mirrored = self.apply(op, &[negate(&a), negate(&b)]);
        let negative = if matches!(op, Op::Mod) { negate(&mirrored) } else { mirrored };
        match (low, high) {
            (Some(low), _) if low > BigInt::zero() => positive,
            (_, Some(high)) if high < BigInt::zero() => negative,
            (Some(low), _) if low.is_zero() => ite(Op::Eq, [&b, &zero], zero.clone(), positive),
            _ => ite(Op::Eq, [&b, &zero], zero.clone(), ite(Op::Le, [&zero, &b], positive, negative)),
        }
    }
}

/// The variables that are declared together with this one, itself included.
pub(super) fn declared_with(terms: &Terms, variable: Id) -> Vec<Id> {
    match terms.node(variable) {
        Node::OneOf(group) => group.members().map(Bool::id).collect(),
        _ => vec![variable],
    }
}
