//! Follows a formula down to the one part that gives it its truth value.

use super::probe::Probe;
use super::{Fact, Reason, reads};
use crate::scope::Scope;
use bmc_ir::{Binder, Expr, ExprKind, LocalId, Op, Text, Value};

/// A descent ends after this many moves, which only a deep recursion takes.
const MOST_MOVES: usize = 500;
/// How many alternatives get a reason of their own, and how deeply those nest.
const MOST_CAUSES: usize = 6;
const MOST_NESTING: usize = 2;

pub fn why_false(probe: &mut Probe, formula: &Expr, scope: &Scope) -> Reason {
    Descent::new(formula, scope.clone(), false).reason(probe, 0)
}

/// A formula with a known truth value, and what was met on the way to it.
struct Descent {
    formula: Expr,
    scope: Scope,
    truth: bool,
    within: Vec<Text>,
    bindings: Vec<(Text, Value)>,
    given: Vec<(String, bool)>,
}

impl Descent {
    fn new(formula: &Expr, scope: Scope, truth: bool) -> Descent {
        let (within, bindings, given) = Default::default();
        Descent { formula: formula.clone(), scope, truth, within, bindings, given }
    }

    fn reason(mut self, probe: &mut Probe, nesting: usize) -> Reason {
        for _ in 0..MOST_MOVES {
            let Some(part) = self.decisive_part(probe) else { break };
            self.formula = part;
        }
        let alternatives = if nesting < MOST_NESTING { self.alternatives(probe) } else { Vec::new() };
        let causes: Vec<_> = alternatives.into_iter().map(|part| part.reason(probe, nesting + 1)).collect();
        let reason = probe.reason(self.formula.span(), if self.truth { Fact::True } else { Fact::False });
        let mut reason = Reason { within: self.within, bindings: self.bindings, given: self.given, causes, ..reason };
        if reason.causes.is_empty() {
            reads::add_values(&mut reason, probe, &self.formula, &self.scope);
        }
        reason
    }

    /// The part that alone settles the formula, if there is one. The scope and the truth become that part's.
    fn decisive_part(&mut self, probe: &mut Probe) -> Option<Expr> {
        let (formula, scope) = (self.formula.clone(), self.scope.clone());
        let (part, scope) = match formula.kind() {
            ExprKind::Op(op, args) => (self.decisive_operand(probe, op, args)?, scope),
            ExprKind::Bind(binder, local, set, body) if *binder == deciding_binder(self.truth) => {
                let member = self.decisive_member(probe, *local, set, body)?;
                self.bindings.extend(probe.name_of(*local).map(|name| (name, member.clone())));
                (body.clone(), scope.with_value(*local, &member))
            }
            ExprKind::Call(callee, args) => {
                let definition = &probe.model().definitions[callee.0 as usize];
                self.enter(&definition.name);
                (definition.body.clone(), scope.with_arguments(&definition.params, args))
            }
            ExprKind::Apply(operator, args) => (open(probe, operator, args, &scope)?, scope),
            ExprKind::Named(name, body) => {
                self.enter(name);
                (body.clone(), scope)
            }
            ExprKind::Let(local, value, body) => (body.clone(), scope.with(*local, value.clone())),
            ExprKind::Local(local) => {
                let (value, outer) = scope.find(*local).filter(|(value, _)| !reads::is_literal(value))?;
                (value.clone(), outer.clone())
            }
            ExprKind::Match(variant, arms, default) => {
                let (body, scope) = probe.case(variant, arms, default.as_ref(), &scope)?;
                (Some(body).filter(|body| !reads::is_literal(body))?.clone(), scope)
            }
            _ => return None,
        };
        self.scope = scope;
        Some(part)
    }

    fn enter(&mut self, name: &Text) {
        if !self.within.contains(name) {
            self.within.push(name.clone());
        }
    }

    fn decisive_operand(&mut self, probe: &mut Probe, op: &Op, args: &[Expr]) -> Option<Expr> {
        let (condition, truth, part) = match (op, args, self.truth) {
            (Op::And, _, false) | (Op::Or, _, true) => {
                return args.iter().find(|arg| probe.truth(arg, &self.scope) == Some(self.truth)).cloned();
            }
            (Op::And | Op::Or, [only], _) => return Some(only.clone()),
            // `a != b` is the negation of an equation that has no text of its own.
            (Op::Not, [inner], _) if inner.span() != self.formula.span() && has_formulas_inside(inner) => {
                self.truth = !self.truth;
                return Some(inner.clone());
            }
            (Op::Implies, [premise, conclusion], false) => (premise, true, conclusion),
            (Op::If, [test, then, otherwise], _) => {
                let truth = probe.truth(test, &self.scope)?;
                (test, truth, if truth { then } else { otherwise })
            }
            _ => return None,
        };
        if reads::is_literal(part) {
            self.truth = truth;
            return Some(condition.clone());
        }
        self.given.extend(probe.text(condition.span()).map(|text| (text, truth)));
        Some(part.clone())
    }

    /// The least member that breaks a `forall` or satisfies an `exists`.
    fn decisive_member(&self, probe: &mut Probe, local: LocalId, set: &Expr, body: &Expr) -> Option<Value> {
        let span = body.span();
        let decides = Expr::op(Op::Eq, [body.clone(), Expr::constant(self.truth, span)], span);
        let least = Expr::new(ExprKind::Bind(Binder::Choose, local, set.clone(), decides), span);
        // A choice is one quick evaluation, but it cannot pass a member for which the body is undefined.
        probe.value(&least, &self.scope).or_else(|| {
            let members = probe.members(set, &self.scope)?;
            let decides =
                |member: &&Value| probe.truth(body, &self.scope.with_value(local, member)) == Some(self.truth);
            members.iter().find(decides).cloned()
        })
    }

    /// The first few parts of a formula that only all its parts together settle.
    fn alternatives(&self, probe: &mut Probe) -> Vec<Descent> {
        let part = |formula, truth| Descent::new(formula, self.scope.clone(), truth);
        match (self.formula.kind(), self.truth) {
            (ExprKind::Op(Op::Or, args), false) | (ExprKind::Op(Op::And, args), true) => {
                let written = args.iter().filter(|arg| arg.span() != self.formula.span());
                written.take(MOST_CAUSES).map(|arg| part(arg, self.truth)).collect()
            }
            (ExprKind::Bind(binder, local, set, body), truth) if *binder == deciding_binder(!truth) => {
                let case = |member: &Value, name: Option<Text>| Descent {
                    bindings: name.map(|name| (name, member.clone())).into_iter().collect(),
                    ..Descent::new(body, self.scope.with_value(*local, member), truth)
                };
                // Reasons for some members would hide that there are others.
                let members = probe.members(set, &self.scope).filter(|members| members.len() <= MOST_CAUSES);
                members.iter().flat_map(|all| all.iter()).map(|member| case(member, probe.name_of(*local))).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The quantifier that one member can give this truth value.
fn deciding_binder(truth: bool) -> Binder {
    if truth { Binder::Exists } else { Binder::Forall }
}

fn has_formulas_inside(formula: &Expr) -> bool {
    match formula.kind() {
        ExprKind::Op(op, _) => matches!(op, Op::And | Op::Or | Op::Implies | Op::Not | Op::If),
        ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Next(_) => false,
        _ => true,
    }
}

/// The body of a local operator under `Let`s for its arguments, unless it reads locals that mean something else here.
fn open(probe: &Probe, operator: &Expr, args: &[Expr], scope: &Scope) -> Option<Expr> {
    let (mut operator, mut home) = (operator, scope);
    while let ExprKind::Local(local) = operator.kind() {
        (operator, home) = home.find(*local)?;
    }
    let ExprKind::Lambda(params, body) = operator.kind() else { return None };
    let meaning = |scope: &Scope, local| scope.find(local).map(|(value, _)| value.id());
    let free = |expr| probe.program.analysis().free_locals(expr);
    let is_safe = free(operator).into_iter().all(|local| meaning(home, local) == meaning(scope, local))
        && args.iter().flat_map(free).all(|local| !params.contains(&local));
    let bind = |body: Expr, (param, arg): (&LocalId, &Expr)| {
        Expr::new(ExprKind::Let(*param, arg.clone(), body.clone()), body.span())
    };
    is_safe.then(|| params.iter().zip(args).fold(body.clone(), bind))
}
