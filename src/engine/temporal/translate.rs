//! From expressions to temporal formulas: calls are followed, and quantifiers over constant sets are written out.

use super::Failure;
use super::formula::{Atom, Formula, Formulas};
use bmc_eval::{Evaluator, Fault, Program, members};
use bmc_ir::{
    Binder, Budget, DefId, Diagnostic, Expr, ExprKind, HashSet, LocalId, Map, Op, Span, Stage, Value, with_stack,
};

/// The most parts that temporal formulas may expand to.
const MOST_PARTS: usize = 200_000;
/// How deep they may nest once definitions are followed.
const MOST_DEPTH: usize = 2_000;

pub struct Translator<'p> {
    pub formulas: Formulas,
    /// The formulas that were written as weak or strong fairness.
    pub fair: HashSet<Formula>,
    program: &'p Program,
    budget: &'p Budget,
    evaluator: Evaluator<'p>,
    temporal_definitions: HashSet<DefId>,
    /// By the id of the expression, which the model keeps alive.
    is_temporal: Map<usize, bool>,
    /// What the locals in reach stand for, outermost first.
    scope: Vec<(LocalId, Expr)>,
    /// Each closed expression, by the ids of the open one and of the values of its locals.
    closed: Map<Vec<usize>, Expr>,
    literals: Map<Value, Expr>,
    /// By the id of the closed expression.
    atoms: Map<usize, Formula>,
    parts: usize,
    depth: usize,
}

fn refusal(span: Span, message: impl Into<String>) -> Failure {
    Failure::Refused(Box::new(Diagnostic::new(Stage::Other, span, message)))
}

impl<'p> Translator<'p> {
    pub fn new(program: &'p Program, budget: &'p Budget) -> Translator<'p> {
        let mut translator = Translator {
            formulas: Formulas::new(),
            fair: HashSet::default(),
            program,
            budget,
            evaluator: Evaluator::new(program, budget.clone()),
            temporal_definitions: HashSet::default(),
            is_temporal: Map::default(),
            scope: Vec::new(),
            closed: Map::default(),
            literals: Map::default(),
            atoms: Map::default(),
            parts: 0,
            depth: 0,
        };
        translator.find_temporal_definitions();
        translator
    }

    /// Definitions may be recursive, so this goes round until nothing changes.
    fn find_temporal_definitions(&mut self) {
        loop {
            let known = self.temporal_definitions.len();
            self.is_temporal.clear();
            for (id, definition) in (0..).map(DefId).zip(&self.program.model().definitions) {
                if self.is_temporal(&definition.body) {
                    self.temporal_definitions.insert(id);
                }
            }
            if self.temporal_definitions.len() == known {
                return;
            }
        }
    }

    fn is_temporal(&mut self, expr: &Expr) -> bool {
        if let Some(&known) = self.is_temporal.get(&expr.id()) {
            return known;
        }
        let mut found = match expr.kind() {
            ExprKind::Op(op, _) => matches!(op, Op::Always | Op::Eventually | Op::WeakFair | Op::StrongFair),
            ExprKind::Call(callee, _) => self.temporal_definitions.contains(callee),
            _ => false,
        };
        expr.for_each_child(|child| found = found || with_stack(|| self.is_temporal(child)));
        self.is_temporal.insert(expr.id(), found);
        found
    }

    pub fn formula(&mut self, expr: &Expr) -> Result<Formula, Failure> {
        self.budget.check()?;
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return Err(refusal(expr.span(), format!("temporal formulas expand to more than {MOST_PARTS} parts")));
        } else if self.depth > MOST_DEPTH {
            return Err(refusal(expr.span(), format!("this temporal formula nests more than {MOST_DEPTH} deep")));
        } else if !self.is_temporal(expr) {
            let closed = self.close(expr);
            return self.atom(closed);
        }
        self.depth += 1;
        let formula = with_stack(|| self.compound(expr));
        self.depth -= 1;
        formula
    }

    fn compound(&mut self, expr: &Expr) -> Result<Formula, Failure> {
        match expr.kind() {
            ExprKind::Named(_, body) => self.formula(body),
            ExprKind::Op(op, args) => self.operator(op, args, expr.span()),
            ExprKind::Let(local, value, body) if !self.is_temporal(value) => self.under(*local, value.clone(), body),
            ExprKind::Call(callee, args) if !args.iter().any(|arg| self.is_temporal(arg)) => {
                let definition = &self.program.model().definitions[callee.0 as usize];
                let scope = definition.params.iter().zip(args).map(|(param, arg)| (*param, self.close(arg))).collect();
                let outer = std::mem::replace(&mut self.scope, scope);
                let formula = self.formula(&definition.body);
                self.scope = outer;
                formula
            }
            ExprKind::Bind(binder @ (Binder::Forall | Binder::Exists), local, set, body) if !self.is_temporal(set) => {
                let mut cases = Vec::new();
                for member in self.members(set)? {
                    let literal =
                        self.literals.entry(member.clone()).or_insert_with(|| Expr::constant(member, set.span()));
                    let literal = literal.clone();
                    cases.push(self.under(*local, literal, body)?);
                }
                Ok(self.formulas.junction(*binder == Binder::Forall, cases))
            }
            _ => Err(misplaced(expr.span())),
        }
    }

    fn under(&mut self, local: LocalId, value: Expr, body: &Expr) -> Result<Formula, Failure> {
        self.scope.push((local, value));
        let formula = self.formula(body);
        self.scope.pop();
        formula
    }

    fn operator(&mut self, op: &Op, args: &[Expr], span: Span) -> Result<Formula, Failure> {
        if let (Op::If, [test, then, otherwise]) = (op, args) {
            // A recursion ends only if the branch that is not taken is left alone.
            let test = self.formula(test)?;
            let mut branch = |is_dead, expr| if is_dead { Ok(Formula::FALSE) } else { self.formula(expr) };
            let (then, otherwise) = (branch(test == Formula::FALSE, then)?, branch(test == Formula::TRUE, otherwise)?);
            return Ok(self.either(test, then, otherwise));
        } else if let (Op::WeakFair | Op::StrongFair, [taken, ..]) = (op, args) {
            return self.fairness(*op == Op::StrongFair, taken, &args[args.len() - 1]);
        }
        let parts = args.iter().map(|arg| self.formula(arg)).collect::<Result<Vec<_>, _>>()?;
        Ok(match (op, &parts[..]) {
            (Op::And | Op::Or, _) => self.formulas.junction(*op == Op::And, parts),
            (Op::Not, &[body]) => self.formulas.not(body),
            (Op::Always | Op::Eventually, &[body]) => self.formulas.modal(*op == Op::Always, body),
            (Op::Implies, &[premise, conclusion]) => {
                let unless = self.formulas.not(premise);
                self.formulas.any([unless, conclusion])
            }
            (Op::Eq, &[left, right]) => {
                let opposite = self.formulas.not(right);
                self.either(left, right, opposite)
            }
            _ => return Err(misplaced(span)),
        })
    }

    fn either(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let formulas = &mut self.formulas;
        let unless = formulas.not(test);
        let cases = [formulas.any([unless, then]), formulas.any([test, otherwise])];
        formulas.all(cases)
    }

    fn fairness(&mut self, is_strong: bool, taken: &Expr, offered: &Expr) -> Result<Formula, Failure> {
        let enabled = Expr::op(Op::Enabled, [self.close(offered)], offered.span());
        let (taken, enabled) = (self.formula(taken)?, self.atom(enabled)?);
        let formulas = &mut self.formulas;
        let disabled = formulas.not(enabled);
        let recurring = if is_strong { taken } else { formulas.any([disabled, taken]) };
        let recurring = formulas.eventually(recurring);
        let mut fair = formulas.always(recurring);
        if is_strong {
            let never = formulas.always(disabled);
            let finally_never = formulas.eventually(never);
            fair = formulas.any([finally_never, fair]);
        }
        self.fair.insert(fair);
        Ok(fair)
    }

    /// An expression with `Let`s for the locals that it reads.
    fn close(&mut self, expr: &Expr) -> Expr {
        let (mut key, mut closed) = (vec![expr.id()], expr.clone());
        for (local, value) in self.scope.iter().rev() {
            if self.program.analysis().free_locals(&closed).contains(local) {
                key.push(value.id());
                closed = Expr::new(ExprKind::Let(*local, value.clone(), closed), expr.span());
            }
        }
        self.closed.entry(key).or_insert(closed).clone()
    }

    fn atom(&mut self, expr: Expr) -> Result<Formula, Failure> {
        if let Some(&known) = self.atoms.get(&expr.id()) {
            return Ok(known);
        }
        let (id, reads) = (expr.id(), self.program.analysis().reads(&expr));
        let formula = match (!reads.state && !reads.next).then(|| self.evaluator.holds(&expr, &[], None)) {
            Some(Ok(truth)) => return Ok(if truth { Formula::TRUE } else { Formula::FALSE }),
            Some(Err(Fault::Stop(stop))) => return Err(stop.into()),
            _ => self.formulas.atom(Atom { expr, is_action: reads.next }),
        };
        self.atoms.insert(id, formula);
        Ok(formula)
    }

    fn members(&mut self, set: &Expr) -> Result<Vec<Value>, Failure> {
        let set = self.close(set);
        let reads = self.program.analysis().reads(&set);
        if reads.state || reads.next {
            return Err(refusal(set.span(), "a quantifier around a temporal formula needs a set that is fixed"));
        }
        match self.evaluator.value(&set, &[], None).and_then(|value| members(&value, self.budget)) {
            Ok(members) => Ok(members.into_members()),
            Err(Fault::Undefined { message, .. }) => Err(refusal(set.span(), message)),
            Err(Fault::Stop(stop)) => Err(stop.into()),
        }
    }
}

fn misplaced(span: Span) -> Failure {
    refusal(span, "a temporal formula can only be part of a connective, a quantifier or another temporal formula")
}
