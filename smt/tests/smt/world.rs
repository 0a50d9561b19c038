//! Terms paired with their tables of values, which are computed here in plain integers, with no simplification.

use std::sync::Arc;

use bmc_smt::{Array, Assignment, BigInt, Bool, Num, Solver, SolverKind, Terms, solver};
use num_integer::Integer;

pub const KINDS: [SolverKind; 3] = [SolverKind::Cadical, SolverKind::Z3, SolverKind::Auto];

pub fn patient(kind: SolverKind) -> Box<dyn Solver> {
    solver(kind, Arc::new(|| false))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Bool(Bool),
    Num(Num),
}

/// A term, and its value at each point of the world. True is 1.
#[derive(Clone)]
pub struct Tabled {
    pub term: Term,
    pub table: Vec<i128>,
    pub text: String,
}

impl Tabled {
    pub fn bool(&self) -> Bool {
        let Term::Bool(term) = self.term else { panic!("{} is an integer", self.text) };
        term
    }

    pub fn num(&self) -> Num {
        let Term::Num(term) = self.term else { panic!("{} is a Boolean", self.text) };
        term
    }

    pub fn value(&self, terms: &Terms, assignment: &Assignment) -> BigInt {
        match self.term {
            Term::Bool(term) => u8::from(assignment.bool(terms, term)).into(),
            Term::Num(term) => assignment.num(terms, term),
        }
    }
}

/// Flags `a`, `b`, `c`; a group `p`, `q`, `r`; `x` from -3 to 4 and `y` from 1 to 5. A point is a value for each.
pub struct World {
    pub terms: Terms,
    pub variables: Vec<Tabled>,
}

pub const POINTS: usize = 2 * 2 * 2 * 3 * 8 * 5;

impl World {
    pub fn new() -> World {
        let mut terms = Terms::default();
        let mut variables = Vec::new();
        let mut add = |text: &str, term, value: &dyn Fn(i128) -> i128| {
            variables.push(Tabled { term, table: (0..POINTS as i128).map(value).collect(), text: text.into() });
        };
        for (place, name) in ["a", "b", "c"].into_iter().enumerate() {
            add(name, Term::Bool(terms.fresh_bool()), &|point| point >> place & 1);
        }
        for (index, (name, member)) in ["p", "q", "r"].into_iter().zip(terms.one_of(3)).enumerate() {
            add(name, Term::Bool(member), &|point| (point / 8 % 3 == index as i128).into());
        }
        add("x", Term::Num(terms.fresh_num(Some((-3).into()), Some(4.into()))), &|point| point / 24 % 8 - 3);
        add("y", Term::Num(terms.fresh_num(Some(1.into()), Some(5.into()))), &|point| point / 192 + 1);
        World { terms, variables }
    }

    pub fn assignment(&self, point: usize) -> Assignment {
        let mut assignment = Assignment::default();
        for variable in &self.variables {
            match variable.term {
                Term::Bool(term) => assignment.set_bool(term, variable.table[point] == 1),
                Term::Num(term) => assignment.set_num(term, variable.table[point]),
            }
        }
        assignment
    }

    /// The point of a model, which must respect the bounds and the group.
    pub fn point(&self, model: &Assignment) -> usize {
        let values: Vec<i128> =
            self.variables.iter().map(|v| v.value(&self.terms, model).try_into().unwrap()).collect();
        let matches = |point: &usize| self.variables.iter().zip(&values).all(|(v, value)| v.table[*point] == *value);
        (0..POINTS).find(matches).unwrap_or_else(|| panic!("{values:?} is no point"))
    }

    /// Builds an S-expression.
    pub fn parse(&mut self, text: &str) -> Tabled {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        self.expression(&mut spaced.split_whitespace()).expect("an expression")
    }

    fn expression(&mut self, tokens: &mut std::str::SplitWhitespace) -> Option<Tabled> {
        let token = tokens.next()?;
        let constant = |term, value| Tabled { term, table: vec![value; POINTS], text: token.into() };
        Some(match (token, token.parse::<i128>(), token.parse::<bool>()) {
            (")", ..) => return None,
            ("(", ..) => {
                let op = tokens.next()?;
                let operands: Vec<_> = std::iter::from_fn(|| self.expression(tokens)).collect();
                self.apply(op, &operands)
            }
            (_, Ok(value), _) => constant(Term::Num(self.terms.num(value)), value),
            (_, _, Ok(value)) => constant(Term::Bool(value.into()), value.into()),
            _ => self.variables.iter().find(|variable| variable.text == token).expect(token).clone(),
        })
    }

    pub fn apply(&mut self, op: &str, operands: &[Tabled]) -> Tabled {
        let at = |point: usize| meaning(op, &operands.iter().map(|operand| operand.table[point]).collect::<Vec<_>>());
        let texts: Vec<_> = operands.iter().map(|operand| operand.text.as_str()).collect();
        let text = format!("({op} {})", texts.join(" "));
        Tabled { term: build(&mut self.terms, op, operands), table: (0..POINTS).map(at).collect(), text }
    }
}

fn meaning(op: &str, v: &[i128]) -> i128 {
    match op {
        "not" => 1 - v[0],
        "and" | "all" => v.iter().product(),
        "or" | "any" => v.contains(&1).into(),
        "implies" | "<=" => (v[0] <= v[1]).into(),
        "iff" | "=" => (v[0] == v[1]).into(),
        "<" => (v[0] < v[1]).into(),
        "ite" | "choose" => v[2 - v[0] as usize],
        "first" => v[0],
        "second" => (1 - v[0]) * v[1],
        "+" | "count" => v.iter().sum(),
        "-" => v[0] - v[1],
        "*" => v[0] * v[1],
        "div" | "mod" if v[1] == 0 => 0,
        "div" => Integer::div_floor(&v[0], &v[1]),
        "mod" => v[0].mod_floor(&v[1]),
        "pick" => v[if v[0] == 1 { 2 } else { 4 - v[1] as usize }],
        "read" => v[if v[0] == 1 && v[1] == v[2] { 3 } else { 4 }],
        _ => panic!("no operator {op}"),
    }
}

/// `(first a b)` and `(second a b)` are the members of the exclusive group of `a` and `!a & b`. `(pick a b l m n)`
/// selects by those guards. `(read c i j v d)` reads at `i` an array of `d` that has `v` at `j` if `c` holds.
fn build(terms: &mut Terms, op: &str, operands: &[Tabled]) -> Term {
    let (b, n) = (|index: usize| operands[index].bool(), |index: usize| operands[index].num());
    let bools = || operands.iter().map(Tabled::bool);
    match op {
        "not" => Term::Bool(!b(0)),
        "and" => Term::Bool(terms.and(b(0), b(1))),
        "or" => Term::Bool(terms.or(b(0), b(1))),
        "all" => Term::Bool(terms.all(bools())),
        "any" => Term::Bool(terms.any(bools())),
        "implies" => Term::Bool(terms.implies(b(0), b(1))),
        "iff" => Term::Bool(terms.iff(b(0), b(1))),
        "ite" => Term::Bool(terms.ite(b(0), b(1), b(2))),
        "first" | "second" => {
            let second = terms.and(!b(0), b(1));
            Term::Bool(terms.exclusive(&[b(0), second])[usize::from(op == "second")])
        }
        "=" => Term::Bool(terms.eq(n(0), n(1))),
        "<=" => Term::Bool(terms.le(n(0), n(1))),
        "<" => Term::Bool(terms.lt(n(0), n(1))),
        "+" => Term::Num(terms.add(n(0), n(1))),
        "-" => Term::Num(terms.sub(n(0), n(1))),
        "*" => Term::Num(terms.mul(n(0), n(1))),
        "div" => Term::Num(terms.div_floor(n(0), n(1))),
        "mod" => Term::Num(terms.mod_floor(n(0), n(1))),
        "count" => Term::Num(terms.count(&bools().collect::<Vec<_>>())),
        "choose" => Term::Num(terms.choose(b(0), n(1), n(2))),
        "pick" => {
            let (second, third) = (terms.and(!b(0), b(1)), terms.and(!b(0), !b(1)));
            Term::Num(terms.select_num(&[(b(0), n(2)), (second, n(3)), (third, n(4))]))
        }
        "read" => {
            let blank: Array = terms.const_array(n(4));
            let written = terms.store(blank, n(2), n(3));
            let array = terms.choose_array(b(0), written, blank);
            Term::Num(terms.select(array, n(1)))
        }
        _ => panic!("no operator {op}"),
    }
}
