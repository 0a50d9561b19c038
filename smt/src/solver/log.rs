//! Writes what a solver is asked as an SMT-LIB script.

use std::fmt::Arguments;
use std::io::{self, BufWriter, Write};

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::smtlib::{Op, Syntax, declared_with};
use crate::{Answer, Assignment, Bool, Id, Node, Solver, Statistics, Terms, Walk};

/// A solver that also writes a script, which `z3` replays with the same answers.
///
/// Each check states its answer as `:status`. A check that had no answer is left as a comment. If the script cannot be
/// written, checks are unknown and say why.
pub struct SmtLog {
    inner: Box<dyn Solver>,
    output: BufWriter<Box<dyn Write + Send>>,
    written: io::Result<()>,
    /// The nodes that the script has defined, in that order.
    defined: IndexSet<Id, FxBuildHasher>,
    /// How many were defined when each open scope began. Closing it drops the later definitions.
    scopes: Vec<usize>,
    constraint: Option<String>,
}

impl SmtLog {
    /// Wraps a solver that has not been used yet.
    pub fn new(inner: Box<dyn Solver>, output: Box<dyn Write + Send>) -> SmtLog {
        let (output, defined) = (BufWriter::new(output), IndexSet::default());
        SmtLog { inner, output, written: Ok(()), defined, scopes: Vec::new(), constraint: None }
    }

    fn line(&mut self, text: Arguments) {
        if self.written.is_ok() {
            self.written = writeln!(self.output, "{text}");
        }
    }

    fn define(&mut self, terms: &Terms, roots: &[Bool]) {
        let mut walk = Walk::new(roots.iter().map(|root| root.id()));
        while let Some(id) = walk.next(terms, |id| self.defined.contains(&id)) {
            if !terms.node(id).is_variable() {
                self.defined.insert(id);
                self.line(format_args!("(define-fun {} () {} {})", Text.name(id), sort(terms, id), body(terms, id)));
                continue;
            }
            let variables = declared_with(terms, id);
            for &variable in &variables {
                self.defined.insert(variable);
                self.line(format_args!("(declare-const {} {})", Text.name(variable), sort(terms, variable)));
            }
            Text.domain(terms, variables[0]).iter().for_each(|domain| self.line(format_args!("(assert {domain})")));
        }
    }
}

impl Solver for SmtLog {
    fn assert_any(&mut self, terms: &Terms, clause: &[Bool]) {
        self.define(terms, clause);
        self.line(format_args!("(assert {})", Text.clause(clause)));
        self.inner.assert_any(terms, clause);
    }

    fn constrain(&mut self, terms: &Terms, clause: &[Bool]) {
        self.define(terms, clause);
        self.constraint = Some(Text.clause(clause));
        self.inner.constrain(terms, clause);
    }

    fn prefer(&mut self, terms: &[Bool]) {
        self.inner.prefer(terms);
    }

    fn push(&mut self) {
        self.line(format_args!("(push 1)"));
        self.scopes.push(self.defined.len());
        self.inner.push();
    }

    fn pop(&mut self) {
        self.line(format_args!("(pop 1)"));
        self.defined.truncate(self.scopes.pop().expect("no scope is open"));
        self.inner.pop();
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Bool], effort: Option<u64>) -> Answer {
        self.define(terms, assumptions);
        let assumed: Vec<_> =
            assumptions.iter().map(|&term| Text.literal(term)).chain(self.constraint.take()).collect();
        let command = format!("(check-sat-assuming ({}))", assumed.join(" "));
        let answer = self.inner.check(terms, assumptions, effort);
        match answer {
            Answer::Sat => self.line(format_args!("(set-info :status sat)\n{command}")),
            Answer::Unsat => self.line(format_args!("(set-info :status unsat)\n{command}")),
            Answer::Unknown(_) => self.line(format_args!("; no answer: {command}")),
        }
        if self.written.is_ok() {
            self.written = self.output.flush();
        }
        self.written
            .as_ref()
            .map_or_else(|error| Answer::Unknown(format!("cannot write the script: {error}")), |()| answer)
    }

    fn model(&mut self, terms: &Terms) -> Assignment {
        self.inner.model(terms)
    }

    fn value(&mut self, term: Bool) -> Option<bool> {
        self.inner.value(term)
    }

    fn failed(&mut self, assumption: Bool) -> bool {
        self.inner.failed(assumption)
    }

    fn statistics(&self) -> Statistics {
        self.inner.statistics()
    }
}

fn sort(terms: &Terms, id: Id) -> &'static str {
    match terms.node(id) {
        Node::ConstArray(_) | Node::Store(..) | Node::ChooseArray(..) => "(Array Int Int)",
        node if node.is_bool() => "Bool",
        _ => "Int",
    }
}

fn body(terms: &Terms, id: Id) -> String {
    let Node::Forall(variables, inner) = terms.node(id) else { return Text.express(terms, id) };
    let binders: String = variables.iter().map(|&id| format!("({} {})", Text.name(id), sort(terms, id))).collect();
    // Definitions cannot mention bound variables, so the nodes that may do so are defined again inside.
    let (mut lets, mut seen) = (Vec::new(), FxHashSet::default());
    let mut walk = Walk::new([inner.id()]);
    while let Some(id) = walk.next(terms, |id| id < variables[0] || seen.contains(&id)) {
        seen.insert(id);
        if !terms.node(id).is_variable() {
            lets.push(format!("(let (({} {})) ", Text.name(id), body(terms, id)));
        }
    }
    format!("(forall ({binders}) {}{}{})", lets.concat(), Text.matrix(terms, variables, inner), ")".repeat(lets.len()))
}

struct Text;

impl Syntax for Text {
    type Expr = String;

    fn name(&self, id: Id) -> String {
        format!("t{}", id.index())
    }

    fn integer(&self, value: &BigInt) -> String {
        if value.is_negative() { format!("(- {})", value.magnitude()) } else { value.to_string() }
    }

    fn apply(&self, op: Op, operands: &[String]) -> String {
        let name = match op {
            Op::True => return "true".into(),
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::AtMostOne => "(_ at-most 1)",
            Op::Ite => "ite",
            Op::Le => "<=",
            Op::Eq => "=",
            Op::Add => "+",
            Op::Mul => "*",
            Op::Negate => "-",
            Op::Div => "div",
            Op::Mod => "mod",
            Op::ConstArray => "(as const (Array Int Int))",
            Op::Select => "select",
            Op::Store => "store",
        };
        format!("({name} {})", operands.join(" "))
    }
}
