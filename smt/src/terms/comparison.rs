//! Comparisons. Each becomes a linear form against a constant, so that one fact has one term however it was written.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::arithmetic::Form;
use super::{Bool, Node, Num, Terms};

/// A comparison is taken to the leaves of a choice among constants that has at most this many inner choices.
const MAX_CHOICES: u32 = 48;

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    AtMost,
    Equals,
}

impl Terms {
    /// `a = b`.
    pub fn eq(&mut self, a: Num, b: Num) -> Bool {
        self.compare_with_zero(Relation::Equals, Form::difference(self, a, b))
    }

    /// `a <= b`.
    pub fn le(&mut self, a: Num, b: Num) -> Bool {
        self.compare_with_zero(Relation::AtMost, Form::difference(self, a, b))
    }

    /// `a < b`.
    pub fn lt(&mut self, a: Num, b: Num) -> Bool {
        !self.le(b, a)
    }

    /// The `choices` of a new node.
    pub(super) fn choices_in(&self, node: Node) -> Option<u32> {
        let of = |n: Num| self.number(n.id()).choices;
        let choices = match node {
            Node::Constant(_) => 0,
            Node::Bit(_) => 1,
            Node::Sum(_, [(_, only)]) => of(*only)?,
            Node::Cases(cases, otherwise) => {
                1 + of(otherwise)? + cases.iter().map(|case| of(case.1)).sum::<Option<u32>>()?
            }
            _ => return None,
        };
        (choices <= MAX_CHOICES).then_some(choices)
    }

    /// Divides out the common factor and makes the first factor positive.
    fn compare_with_zero(&mut self, relation: Relation, mut form: Form) -> Bool {
        let limit = -std::mem::take(&mut form.constant);
        let Some((first, _)) = form.parts.first() else {
            return Bool::from(if relation == Relation::Equals { limit.is_zero() } else { !limit.is_negative() });
        };
        let flip = first.is_negative();
        let common = form.parts.iter().fold(first.abs(), |all, part| if all.is_one() { all } else { all.gcd(&part.0) });
        let (limit, rest) = limit.div_mod_floor(&common);
        if relation == Relation::Equals && !rest.is_zero() {
            return Bool::FALSE;
        }
        let divisor = if flip { -common } else { common };
        if !divisor.is_one() {
            form.parts.iter_mut().for_each(|part| part.0 /= &divisor);
        }
        let n = self.intern_form(&form);
        match (flip, relation) {
            (false, _) => self.compare_reduced(relation, n, &limit),
            (true, Relation::Equals) => self.compare_reduced(relation, n, &-limit),
            (true, Relation::AtMost) => !self.compare_reduced(relation, n, &(-limit - 1)),
        }
    }

    fn compare_reduced(&mut self, relation: Relation, n: Num, limit: &BigInt) -> Bool {
        let interval = self.interval(n.id());
        let (low, high) = (interval.low.as_ref(), interval.high.as_ref());
        match relation {
            _ if low.is_some_and(|low| low > limit) => return Bool::FALSE,
            Relation::AtMost if high.is_some_and(|high| high <= limit) => return Bool::TRUE,
            Relation::Equals if high.is_some_and(|high| high < limit) => return Bool::FALSE,
            Relation::Equals if low == Some(limit) => return self.compare_reduced(Relation::AtMost, n, limit),
            Relation::Equals if high == Some(limit) => return !self.compare_reduced(Relation::AtMost, n, &(limit - 1)),
            _ => {}
        }
        let at_lowest = low == Some(limit);
        let below_highest = high.is_some_and(|high| high - 1 == *limit);
        match self.node(n.id()) {
            Node::Bit(condition) => !condition,
            Node::Cases(cases, otherwise) if self.number(n.id()).choices.is_some() => {
                self.compare_cases(relation, cases.to_vec(), otherwise, limit)
            }
            _ if relation == Relation::Equals => self.intern_bool(Node::Equals(n, limit)),
            _ if (at_lowest || below_highest)
                && let Some(extremes) = self.bits_at_extreme(n, at_lowest) =>
            {
                self.all(extremes).negate_if(!at_lowest)
            }
            _ => self.intern_bool(Node::AtMost(n, limit)),
        }
    }

    /// For a sum of Booleans, the conditions for it to have its lowest or else its highest value.
    fn bits_at_extreme(&self, n: Num, lowest: bool) -> Option<Vec<Bool>> {
        let Node::Sum(_, parts) = self.node(n.id()) else { return None };
        let condition = |(factor, part): &(BigInt, Num)| match self.node(part.id()) {
            Node::Bit(condition) => Some(condition.negate_if(factor.is_positive() == lowest)),
            _ => None,
        };
        parts.iter().map(condition).collect()
    }

    fn compare_cases(&mut self, relation: Relation, cases: Vec<(Bool, Num)>, otherwise: Num, limit: &BigInt) -> Bool {
        let compare = |terms: &mut Terms, value: Num| {
            let mut form = Form { constant: -limit, ..Form::default() };
            form.add(terms, BigInt::one(), value);
            terms.compare_with_zero(relation, form)
        };
        let by_default = compare(self, otherwise);
        let outcomes: Vec<_> = cases.iter().map(|&(guard, value)| (guard, compare(self, value))).collect();
        if let [(guard, outcome)] = outcomes[..] {
            return self.ite(guard, outcome, by_default);
        }
        // Only the cases that differ from a constant default need to be named.
        let negate = by_default == Bool::TRUE;
        let mut ways: Vec<_> =
            outcomes.iter().map(|&(guard, outcome)| self.and(guard, outcome.negate_if(negate))).collect();
        if by_default.constant().is_none() {
            ways.push(self.all(cases.iter().map(|case| !case.0).chain([by_default])));
        }
        self.any(ways).negate_if(negate)
    }
}
