//! Integers: a choice among known values while there are few, and an integer term after that.

use super::{Eval, Node, Sym, Values};
use bmc_ir::{BigInt, Int, Op, Value};
use bmc_smt::{Bool, Num};

/// A symbolic exponent is taken case by case, up to this many.
pub const MOST_EXPONENTS: usize = 1024;

impl Values {
    pub fn int(&mut self, value: impl Into<Int>) -> Sym {
        self.intern(Node::Atom(Value::Int(value.into())))
    }

    pub fn natural(&mut self, n: usize) -> Sym {
        while self.naturals.len() <= n {
            let next = self.int(self.naturals.len() as i64);
            self.naturals.push(next);
        }
        self.naturals[n]
    }

    pub fn int_term(&mut self, number: Num) -> Sym {
        match self.terms.constant(number) {
            Some(known) => self.int(known),
            None => self.intern(Node::Int(number)),
        }
    }

    pub fn small_int(&self, value: Sym) -> Option<i64> {
        if let Node::Atom(Value::Int(known)) = self.node(value) { known.small() } else { None }
    }

    /// Whether every case of the value is an integer.
    pub fn is_int(&self, value: Sym) -> bool {
        match self.node(value) {
            Node::Int(_) | Node::Atom(Value::Int(_)) => true,
            Node::Choice(cases) => cases.iter().all(|&(_, case)| self.is_int(case)),
            _ => false,
        }
    }

    /// The integers from `low` to `high`, unless there are more than `limit`.
    pub fn ints_between(&mut self, low: &BigInt, high: &BigInt, limit: usize) -> Option<Vec<Sym>> {
        let count =
            if low > high { 0 } else { usize::try_from(high - low + 1).ok().filter(|&count| count <= limit)? };
        Some((0..count).map(|offset| self.int(low + offset)).collect())
    }

    /// The value as an integer term. Anything but an integer is undefined.
    pub fn number(&mut self, value: Sym) -> Eval<Num> {
        match self.node(value).clone() {
            Node::Int(number) => number.into(),
            Node::Atom(Value::Int(known)) => self.terms.num(known.big()).into(),
            Node::Choice(cases) => {
                if let Some(&number) = self.numbers.get(&value) {
                    return number;
                }
                let (ints, others): (Vec<_>, Vec<_>) = cases.iter().partition(|&&(_, case)| self.is_int(case));
                let numbers: Vec<_> = ints.iter().map(|&(guard, case)| (guard, self.number(case).value)).collect();
                let number = if numbers.is_empty() { self.terms.num(0) } else { self.terms.select_num(&numbers) };
                let undefined = self.terms.any(others.iter().map(|(guard, _): &(Bool, Sym)| *guard));
                *self.numbers.entry(value).or_insert(Eval { value: number, undefined })
            }
            _ => Eval { value: self.terms.num(0), undefined: Bool::TRUE },
        }
    }

    /// The least and greatest value that an integer can take, where known.
    pub fn bounds(&mut self, value: Sym) -> (Option<BigInt>, Option<BigInt>) {
        let number = self.number(value).value;
        self.terms.bounds(number)
    }

    pub fn at_most(&mut self, low: Sym, high: Sym) -> Eval<Bool> {
        let result = self.arithmetic(&Op::Le, low, high);
        self.truth(result)
    }

    /// How many known values this is a choice among, or `None` if it has a symbolic case.
    pub fn known_cases(&self, value: Sym) -> Option<usize> {
        match self.node(value) {
            Node::Choice(cases) => cases[cases.len() - 1].1.is_known().then_some(cases.len()),
            _ => value.is_known().then_some(1),
        }
    }

    /// A binary operator on integers, comparisons included.
    pub fn arithmetic(&mut self, op: &Op, a: Sym, b: Sym) -> Eval {
        let is_linear = matches!(op, Op::Add | Op::Sub | Op::Lt | Op::Le);
        match (self.known_cases(a), self.known_cases(b)) {
            (Some(1), Some(1)) => self.on_known(op, a, b),
            (Some(m), Some(n)) if m.min(n) == 1 || m * n <= 8 * self.encoding.integer_cases() => {
                self.lift(a, |values, a| values.lift(b, |values, b| values.on_known(op, a, b)))
            }
            // Taking one factor case by case keeps the formula linear.
            (_, Some(2..)) if !is_linear => self.lift(b, |values, b| values.arithmetic(op, a, b)),
            (Some(2..), _) if *op == Op::Mul => self.arithmetic(op, b, a),
            _ => self.on_terms(op, a, b),
        }
    }

    fn on_known(&mut self, op: &Op, a: Sym, b: Sym) -> Eval {
        match (op, self.small_int(a), self.small_int(b)) {
            (Op::Lt, Some(a), Some(b)) => self.bool((a < b).into()).into(),
            (Op::Le, Some(a), Some(b)) => self.bool((a <= b).into()).into(),
            (Op::Add, Some(a), Some(b)) if let Some(sum) = a.checked_add(b) => self.int(sum).into(),
            (Op::Sub, Some(a), Some(b)) if let Some(difference) = a.checked_sub(b) => self.int(difference).into(),
            _ => self.by_cases(op, &[a, b]),
        }
    }

    fn on_terms(&mut self, op: &Op, left: Sym, right: Sym) -> Eval {
        if *op == Op::Pow {
            return self.power(left, right);
        }
        let (a, b) = (self.number(left), self.number(right));
        let mistyped = self.terms.or(a.undefined, b.undefined);
        let (a, b, terms) = (a.value, b.value, &mut self.terms);
        let zero = terms.num(0);
        let (number, undefined) = match op {
            Op::Lt | Op::Le => {
                let truth = if *op == Op::Lt { terms.lt(a, b) } else { terms.le(a, b) };
                return Eval { value: self.bool(truth), undefined: mistyped };
            }
            Op::Add => (terms.add(a, b), Bool::FALSE),
            Op::Sub => (terms.sub(a, b), Bool::FALSE),
            Op::Mul => (terms.mul(a, b), Bool::FALSE),
            Op::DivFloor => (terms.div_floor(a, b), terms.eq(b, zero)),
            Op::ModFloor => (terms.mod_floor(a, b), terms.le(b, zero)),
            _ => {
                // Truncation is floor division of the magnitudes, with the sign put back.
                let (a_negative, b_negative) = (terms.lt(a, zero), terms.lt(b, zero));
                let negate_if = |terms: &mut bmc_smt::Terms, condition, number| {
                    let negated = terms.sub(zero, number);
                    terms.choose(condition, negated, number)
                };
                let (a_size, b_size) = (negate_if(terms, a_negative, a), negate_if(terms, b_negative, b));
                let (size, negative) = match op {
                    Op::DivTrunc => (terms.div_floor(a_size, b_size), !terms.iff(a_negative, b_negative)),
                    _ => (terms.mod_floor(a_size, b_size), a_negative),
                };
                (negate_if(terms, negative, size), terms.eq(b, zero))
            }
        };
        Eval { value: self.int_term(number), undefined: self.terms.or(mistyped, undefined) }
    }

    fn power(&mut self, base: Sym, exponent: Sym) -> Eval {
        let Some(exponents) = self.cases(exponent, MOST_EXPONENTS) else {
            self.give_up(format!("an exponent can take more than {MOST_EXPONENTS} values"));
            return Eval::UNDEFINED;
        };
        let results: Vec<_> =
            exponents.iter().map(|&(guard, exponent)| (guard, self.known_power(base, exponent))).collect();
        self.select_eval(&results)
    }

    fn known_power(&mut self, base: Sym, exponent: Sym) -> Eval {
        if self.known_cases(base).is_some() {
            return self.arithmetic(&Op::Pow, base, exponent);
        }
        let times = match self.node(exponent) {
            Node::Atom(Value::Int(times)) if *times >= Int::Small(0) => {
                times.small().filter(|&n| n <= MOST_EXPONENTS as i64)
            }
            _ => return Eval::UNDEFINED,
        };
        let Some(times) = times else {
            self.give_up(format!("an unknown number is raised to a power above {MOST_EXPONENTS}"));
            return Eval::UNDEFINED;
        };
        let (factor, zero) = (self.number(base), self.natural(0));
        let one = self.terms.num(1);
        let product = (0..times).fold(one, |product, _| self.terms.mul(product, factor.value));
        let zero_to_zero = if times == 0 { self.eq(base, zero) } else { Bool::FALSE };
        Eval { value: self.int_term(product), undefined: self.terms.or(factor.undefined, zero_to_zero) }
    }
}
