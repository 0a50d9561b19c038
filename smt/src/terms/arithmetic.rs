//! Integer constructors. Sums are kept as sorted linear forms, so equal sums are equal terms.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};
use smallvec::SmallVec;

use super::{Bool, Interval, Node, Num, Number, Shape, Terms};

/// A longer sum stays whole inside other sums, so that adding n terms one by one does not cost n squared.
const LONG_SUM: usize = 48;

/// A constant plus multiples of terms.
#[derive(Default)]
pub(super) struct Form {
    pub constant: BigInt,
    pub parts: SmallVec<(BigInt, Num), 4>,
}

impl Form {
    pub fn difference(terms: &Terms, a: Num, b: Num) -> Form {
        let mut form = Form::default();
        form.add(terms, BigInt::one(), a);
        form.add(terms, -BigInt::one(), b);
        form.normalized()
    }

    pub fn add(&mut self, terms: &Terms, factor: BigInt, n: Num) {
        match terms.node(n.id()) {
            Node::Constant(value) => self.constant += factor * value,
            Node::Sum(constant, parts) if parts.len() <= LONG_SUM => {
                self.constant += &factor * constant;
                self.parts.extend(parts.iter().map(|(inner, part)| (&factor * inner, *part)));
            }
            _ => self.parts.push((factor, n)),
        }
    }

    /// Sorts the parts, and leaves each term once, with a factor other than zero.
    pub fn normalized(mut self) -> Form {
        self.parts.sort_by_key(|part| part.1);
        self.parts.dedup_by(|next, kept| {
            let same = next.1 == kept.1;
            if same {
                kept.0 += &next.0;
            }
            same
        });
        self.parts.retain(|part| !part.0.is_zero());
        self
    }
}

pub(crate) fn floor_quotient(a: &BigInt, b: &BigInt) -> BigInt {
    if b.is_zero() { BigInt::zero() } else { a.div_floor(b) }
}

pub(crate) fn floor_remainder(a: &BigInt, b: &BigInt) -> BigInt {
    if b.is_zero() { BigInt::zero() } else { a.mod_floor(b) }
}

impl Terms {
    /// An integer constant.
    pub fn num(&mut self, value: impl Into<BigInt>) -> Num {
        Num(self.intern_number(Node::Constant(&value.into())))
    }

    /// A new integer variable from `low` to `high`, both included. Solvers add the bounds themselves.
    ///
    /// # Panics
    /// If `low` is above `high`.
    pub fn fresh_num(&mut self, low: Option<BigInt>, high: Option<BigInt>) -> Num {
        let interval = Interval { low, high };
        assert!(interval.ends().is_none_or(|(low, high)| low <= high), "a variable needs a value: {interval:?}");
        Num(self.push_number(Number { shape: Shape::Plain(Node::FreshNum), interval, choices: None }))
    }

    /// `a + b`.
    pub fn add(&mut self, a: Num, b: Num) -> Num {
        self.sum(BigInt::zero(), [(BigInt::one(), a), (BigInt::one(), b)])
    }

    /// `a - b`.
    pub fn sub(&mut self, a: Num, b: Num) -> Num {
        self.intern_form(&Form::difference(self, a, b))
    }

    /// A constant plus multiples of terms.
    pub fn sum(&mut self, constant: BigInt, parts: impl IntoIterator<Item = (BigInt, Num)>) -> Num {
        let mut form = Form { constant, ..Form::default() };
        parts.into_iter().for_each(|(factor, part)| form.add(self, factor, part));
        self.intern_form(&form.normalized())
    }

    /// How many of the terms hold.
    pub fn count(&mut self, terms: &[Bool]) -> Num {
        let mut form = Form::default();
        terms.iter().for_each(|&term| self.add_if(&mut form, term, BigInt::one()));
        self.intern_form(&form.normalized())
    }

    /// `a * b`.
    pub fn mul(&mut self, a: Num, b: Num) -> Num {
        for (factor, other) in [(a, b), (b, a)] {
            if let Some(factor) = self.constant(factor) {
                return self.sum(BigInt::zero(), [(factor, other)]);
            }
        }
        for (factor, other) in [(a, b), (b, a)] {
            if let Some((condition, values)) = self.two_values(factor) {
                let [then, otherwise] = values.map(|value| self.sum(BigInt::zero(), [(value, other)]));
                return self.choose(condition, then, otherwise);
            }
        }
        self.intern_num(Node::Mul(a.min(b), a.max(b)))
    }

    /// `a / b`, rounded down. Zero if `b` is zero.
    pub fn div_floor(&mut self, a: Num, b: Num) -> Num {
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => self.num(floor_quotient(&a, &b)),
            (_, Some(b)) if b.bits() <= 1 => self.sum(BigInt::zero(), [(b, a)]),
            _ => self.intern_num(Node::Div(a, b)),
        }
    }

    /// The remainder of [`div_floor`](Self::div_floor), which has the sign of `b`. Zero if `b` is zero.
    pub fn mod_floor(&mut self, a: Num, b: Num) -> Num {
        if let Some(divisor) = self.constant(b) {
            if divisor.bits() <= 1 {
                return self.num(0);
            }
            if let Some(quotient) = self.interval_of(Node::Div(a, b)).point() {
                return self.sum(-quotient * divisor, [(BigInt::one(), a)]);
            }
        }
        self.intern_num(Node::Mod(a, b))
    }

    /// `a` if `c` holds, else `b`.
    pub fn choose(&mut self, c: Bool, a: Num, b: Num) -> Num {
        if let Some(holds) = c.constant() {
            return if holds { a } else { b };
        }
        let (a, b) = (self.branch_given(c, a), self.branch_given(!c, b));
        if a == b {
            return a;
        }
        // A conditional increment becomes a sum, so that a fold that counts is encoded as a count.
        let mut step = Form::difference(self, a, b);
        if step.parts.is_empty() {
            let amount = std::mem::take(&mut step.constant);
            step.add(self, BigInt::one(), b);
            self.add_if(&mut step, c, amount);
            return self.intern_form(&step.normalized());
        }
        let (case, otherwise) = if c.is_negated() { ((!c, b), a) } else { ((c, a), b) };
        self.intern_num(Node::Cases(&[case], otherwise))
    }

    /// The value whose guard holds. The guards must exclude each other. If none holds, it is one of the values, or
    /// zero if there are none.
    pub fn select_num(&mut self, cases: &[(Bool, Num)]) -> Num {
        let mut possible: Vec<_> = cases.iter().copied().filter(|case| case.0 != Bool::FALSE).collect();
        possible.sort_unstable_by_key(|&(guard, value)| (value, guard));
        // The value with the most guards needs none.
        let commonest = possible.chunk_by(|a, b| a.1 == b.1).max_by_key(|run| run.len()).map(|run| run[0]);
        let Some((_, otherwise)) = commonest.or(cases.last().copied()) else { return self.num(0) };
        match possible.iter().find(|case| case.0 == Bool::TRUE) {
            Some(&(_, value)) => value,
            None => self.cases(possible, otherwise),
        }
    }

    /// The value whose guard holds, or else `otherwise`. The guards must exclude each other.
    pub fn cases(&mut self, mut cases: Vec<(Bool, Num)>, otherwise: Num) -> Num {
        cases.retain(|case| case.1 != otherwise);
        cases.sort_by_key(|case| case.1);
        let mut merged = Vec::new();
        for run in cases.chunk_by(|a, b| a.1 == b.1) {
            match self.any(run.iter().map(|case| case.0)) {
                Bool::TRUE => return run[0].1,
                Bool::FALSE => {}
                guard => merged.push((guard, run[0].1)),
            }
        }
        match merged[..] {
            [] => otherwise,
            [(guard, value)] => self.choose(guard, value, otherwise),
            _ => self.intern_num(Node::Cases(&merged, otherwise)),
        }
    }

    /// The branch that `n` takes where `fact` holds, if it is a choice that this decides. Otherwise `n`.
    fn branch_given(&self, fact: Bool, n: Num) -> Num {
        let Node::Cases(&[(guard, then)], otherwise) = self.node(n.id()) else { return n };
        self.given(fact, guard).constant().map_or(n, |holds| if holds { then } else { otherwise })
    }

    /// For a choice between two constants, its condition and its values where that holds and where it does not.
    fn two_values(&self, n: Num) -> Option<(Bool, [BigInt; 2])> {
        let mut form = Form::default();
        form.add(self, BigInt::one(), n);
        let [(step, part)] = &form.parts[..] else { return None };
        let Node::Bit(condition) = self.node(part.id()) else { return None };
        Some((condition, [&form.constant + step, form.constant]))
    }

    fn add_if(&mut self, form: &mut Form, condition: Bool, amount: BigInt) {
        match condition {
            Bool::FALSE => {}
            Bool::TRUE => form.constant += amount,
            _ if condition.is_negated() => {
                form.constant += &amount;
                self.add_if(form, !condition, -amount);
            }
            _ => form.parts.push((amount, Num(self.intern_number(Node::Bit(condition))))),
        }
    }

    pub(super) fn intern_form(&mut self, form: &Form) -> Num {
        match &form.parts[..] {
            [] => self.num(form.constant.clone()),
            [(factor, only)] if factor.is_one() && form.constant.is_zero() => *only,
            parts => Num(self.intern_number(Node::Sum(&form.constant, parts))),
        }
    }

    /// The term for an integer node, which is a constant if its interval says so.
    pub(super) fn intern_num(&mut self, node: Node) -> Num {
        let n = Num(self.intern_number(node));
        self.constant(n).map_or(n, |value| self.num(value))
    }
}
