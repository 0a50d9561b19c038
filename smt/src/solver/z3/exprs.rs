//! Terms as Z3's expressions.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use z3::Sort;
use z3::ast::{self, Array, Ast, Dynamic, Int};

use crate::solver::smtlib::{Op, Syntax};
use crate::{Id, Node, Terms};

/// The expression of each node that has been translated.
#[derive(Default)]
pub(super) struct Exprs(pub FxHashMap<Id, Dynamic>);

impl Exprs {
    /// Translates a node whose children have been translated.
    pub fn translate(&mut self, terms: &Terms, id: Id) {
        let expr = match terms.node(id) {
            Node::FreshBool | Node::OneOf(_) => ast::Bool::new_const(id.0).into(),
            Node::FreshNum => Int::new_const(id.0).into(),
            Node::Forall(variables, body) => {
                variables.iter().for_each(|&variable| self.translate(terms, variable));
                let bound: Vec<&dyn Ast> = variables.iter().map(|variable| &self.0[variable] as &dyn Ast).collect();
                ast::forall_const(&bound, &[], &boolean(&self.matrix(terms, variables, body))).into()
            }
            _ => self.express(terms, id),
        };
        self.0.insert(id, expr);
    }
}

fn boolean(expr: &Dynamic) -> ast::Bool {
    expr.as_bool().expect("terms are well sorted")
}

fn integer(expr: &Dynamic) -> Int {
    expr.as_int().expect("terms are well sorted")
}

fn array(expr: &Dynamic) -> Array {
    expr.as_array().expect("terms are well sorted")
}

/// The value of an integer constant.
pub(super) fn numeral(expr: &Dynamic) -> Option<BigInt> {
    let value = expr.as_int()?;
    // Larger values are only available as text, in which a negative one reads `(- 5)`.
    value.as_i64().map(BigInt::from).or_else(|| value.to_string().replace(['(', ')', ' ', '\n'], "").parse().ok())
}

impl Syntax for Exprs {
    type Expr = Dynamic;

    fn name(&self, id: Id) -> Dynamic {
        self.0[&id].clone()
    }

    fn integer(&self, value: &BigInt) -> Dynamic {
        let from_text = |_| value.to_string().parse::<Int>().expect("Z3 reads decimal integers");
        i64::try_from(value).map_or_else(from_text, Int::from_i64).into()
    }

    fn apply(&self, op: Op, operands: &[Dynamic]) -> Dynamic {
        let booleans = || operands.iter().map(boolean).collect::<Vec<_>>();
        let integers = || operands.iter().map(integer).collect::<Vec<_>>();
        let int = |index: usize| integer(&operands[index]);
        match op {
            Op::True => ast::Bool::from_bool(true).into(),
            Op::Not => boolean(&operands[0]).not().into(),
            Op::And => ast::Bool::and(&booleans()).into(),
            Op::Or => ast::Bool::or(&booleans()).into(),
            Op::AtMostOne => ast::atmost(&booleans(), 1).into(),
            Op::Ite => boolean(&operands[0]).ite(&operands[1], &operands[2]),
            Op::Le => int(0).le(int(1)).into(),
            Op::Eq => operands[0].eq(&operands[1]).into(),
            Op::Add => Int::add(&integers()).into(),
            Op::Mul => Int::mul(&integers()).into(),
            Op::Negate => int(0).unary_minus().into(),
            Op::Div => int(0).div(int(1)).into(),
            Op::Mod => int(0).modulo(int(1)).into(),
            Op::ConstArray => Array::const_array(&Sort::int(), &operands[0]).into(),
            Op::Select => array(&operands[0]).select(&operands[1]),
            Op::Store => array(&operands[0]).store(&operands[1], &operands[2]).into(),
        }
    }
}
