//! Finds the parts of a formula that can bind variables, inlining definitions on the way.

use super::plan::{Form, Plan, Variables};
use crate::{Analysis, Arm, Binder, DefId, Expr, ExprKind, Input, LocalId, Model, Op, Text, Value, VarId, with_stack};
use std::rc::Rc;

/// Inlining can be exponential. Past this many parts, the rest of a formula can only check variables.
const MAX_PARTS: usize = 1_000_000;
const TOO_LARGE: &str = "in an action that expands to more than a million parts";
/// How many calls of a recursion that reads the next state are expanded, in case it assigns a variable.
const MAX_UNFOLDINGS: usize = 32;

pub(super) struct Planner<'m> {
    pub model: &'m Model,
    pub analysis: &'m Analysis,
    /// In an initial condition, unprimed variables are targets too.
    pub initial: bool,
    scope: Vec<Binding>,
    parts: usize,
    fresh_locals: u32,
    /// Inside a recursion, how many of its calls have been expanded.
    unfoldings: Option<usize>,
}

struct Binding {
    local: LocalId,
    /// What a `Let` binds it to.
    value: Option<Expr>,
    /// The targets that reading it reads.
    needs: Variables,
}

impl<'m> Planner<'m> {
    pub fn new(model: &'m Model, analysis: &'m Analysis, initial: bool) -> Planner<'m> {
        Planner { model, analysis, initial, scope: Vec::new(), parts: 0, fresh_locals: 0, unfoldings: None }
    }

    /// A local that the model does not have.
    pub fn fresh_local(&mut self) -> LocalId {
        self.fresh_locals += 1;
        LocalId(self.model.locals.len() as u32 + self.fresh_locals)
    }

    pub fn plan(&mut self, formula: &Expr) -> Plan {
        self.parts += 1;
        let needs = self.needs(formula);
        let form = match formula.kind() {
            _ if needs.is_empty() => Form::Guard,
            _ if self.parts > MAX_PARTS => Form::Opaque(TOO_LARGE),
            _ if let Some(plan) = with_stack(|| self.open(formula)) => return plan,
            ExprKind::Call(..) | ExprKind::Apply(..) | ExprKind::Local(_) => {
                Form::Opaque("this deep inside a recursion, or in a definition that cannot be expanded in place")
            }
            _ => Form::Guard,
        };
        Plan::new(formula, form, needs)
    }

    /// The targets that an expression reads, also through locals.
    pub fn needs(&self, expr: &Expr) -> Variables {
        let mut needs = Variables::new();
        for input in self.analysis.inputs(expr).iter() {
            match *input {
                Input::State(_) if !self.initial => {}
                Input::State(variable) | Input::Next(variable) => needs.extend([variable]),
                Input::Local(local) => needs.extend(self.depth_of(local).iter().flat_map(|&at| &self.scope[at].needs)),
            }
        }
        needs
    }

    fn depth_of(&self, local: LocalId) -> Option<usize> {
        self.scope.iter().rposition(|binding| binding.local == local)
    }

    /// What a local stands for, if that can be written here: it is not recursive and none of its names is shadowed.
    fn value_of(&self, local: LocalId) -> Option<&Expr> {
        let depth = self.depth_of(local)?;
        let value = self.scope[depth].value.as_ref()?;
        self.analysis.free_locals(value).into_iter().all(|free| self.depth_of(free) < Some(depth)).then_some(value)
    }

    /// Looks through names.
    pub fn resolve(&self, expr: &Expr) -> Expr {
        let mut expr = expr;
        loop {
            expr = match expr.kind() {
                ExprKind::Named(_, inner) => inner,
                ExprKind::Call(callee, args) if args.is_empty() && !self.analysis.is_recursive(*callee) => {
                    &self.model.definitions[callee.0 as usize].body
                }
                ExprKind::Local(local) => match self.value_of(*local) {
                    Some(value) => value,
                    None => return expr.clone(),
                },
                _ => return expr.clone(),
            }
        }
    }

    pub fn target(&self, expr: &Expr) -> Option<VarId> {
        match *self.resolve(expr).kind() {
            ExprKind::Next(variable) => Some(variable),
            ExprKind::Var(variable) if self.initial => Some(variable),
            _ => None,
        }
    }

    /// Plans `body` where `local` is a member or payload of `source`.
    fn plan_under(&mut self, local: LocalId, source: &Expr, body: &Expr) -> Plan {
        self.scope.push(Binding { local, value: None, needs: self.needs(source) });
        let plan = self.plan(body);
        self.scope.pop();
        plan
    }

    fn bind(&mut self, local: LocalId, value: &Expr) {
        self.scope.push(Binding { local, value: Some(value.clone()), needs: self.needs(value) });
    }

    /// Turns the bindings past `depth` into `Let`s around a plan.
    fn close(&mut self, depth: usize, formula: &Expr, body: Plan) -> Plan {
        let bindings = self.scope.drain(depth..).rev().filter_map(|binding| Some((binding.local, binding.value?)));
        bindings.fold(body, |body, (local, value)| wrap(formula, Form::Let(local, value, body.into())))
    }

    fn open(&mut self, formula: &Expr) -> Option<Plan> {
        let span = formula.span();
        Some(match formula.kind() {
            ExprKind::Var(_) | ExprKind::Next(_) => {
                wrap(formula, Form::Assign(self.target(formula)?, Expr::constant(true, span)))
            }
            ExprKind::Local(local) => {
                let value = self.value_of(*local)?.clone();
                self.plan(&value)
            }
            ExprKind::Op(op, args) => return self.open_operator(formula, op, args),
            ExprKind::Call(callee, args) if !self.analysis.is_recursive(*callee) => {
                let definition = &self.model.definitions[callee.0 as usize];
                let body = self.inline(formula, &definition.params, args, &definition.body)?;
                named(formula, &definition.name, &definition.body, body)
            }
            ExprKind::Call(callee, args) if self.analysis.reads_of(*callee).next => {
                self.unfold(formula, *callee, args)?
            }
            ExprKind::Apply(operator, args) => {
                let operator = self.resolve(operator);
                let ExprKind::Lambda(params, body) = operator.kind() else { return None };
                self.inline(formula, params, args, body)?
            }
            ExprKind::Let(local, value, body) => self.inline(formula, &[*local], std::slice::from_ref(value), body)?,
            ExprKind::Bind(Binder::Exists, local, set, body) => {
                if let Some(equivalent) = self.pick_preimage(*local, set, body) {
                    return Some(Plan { formula: formula.clone(), ..self.plan(&equivalent) });
                }
                let body = self.plan_under(*local, set, body);
                Plan::new(formula, Form::Pick(*local, set.clone(), body.into()), self.needs(set))
            }
            ExprKind::Bind(Binder::Forall, local, set, body) => self.unroll(formula, *local, set, body)?,
            ExprKind::Match(variant, arms, default) => {
                let mut plan_arm = |arm: &Arm| {
                    let body = self.plan_under(arm.payload, variant, &arm.body);
                    Arm { tag: arm.tag.clone(), payload: arm.payload, body }
                };
                let arms = arms.iter().map(&mut plan_arm).collect();
                let default = default.as_ref().map(|body| self.plan(body).into());
                Plan::new(formula, Form::Match(variant.clone(), arms, default), self.needs(variant))
            }
            ExprKind::Named(name, body) => named(formula, name, formula, self.plan(body)),
            _ => return None,
        })
    }

    fn open_operator(&mut self, formula: &Expr, op: &Op, args: &[Expr]) -> Option<Plan> {
        let span = formula.span();
        let (form, input) = match (op, args) {
            (Op::And, _) => return Some(self.conjunction(formula, args)),
            (Op::Or, _) => return Some(wrap(formula, Form::Any(args.iter().map(|arg| self.plan(arg)).collect()))),
            (Op::Eq, [left, right]) => return self.equation(formula, left, right),
            (Op::Not, [flag]) => {
                return Some(wrap(formula, Form::Assign(self.target(flag)?, Expr::constant(false, span))));
            }
            (Op::If, [test, then, otherwise]) => {
                (Form::If(test.clone(), self.plan(then).into(), self.plan(otherwise).into()), test)
            }
            (Op::Implies, [test, then]) => {
                (Form::If(test.clone(), self.plan(then).into(), self.plan(&Expr::constant(true, span)).into()), test)
            }
            (Op::In, [member, set]) => (Form::Member(self.target(member)?, set.clone()), set),
            (Op::Subset, [subset, set]) => {
                (Form::Member(self.target(subset)?, Expr::op(Op::Powerset, [set.clone()], span)), set)
            }
            _ => return None,
        };
        Some(Plan::new(formula, form, self.needs(input)))
    }

    fn inline(&mut self, formula: &Expr, params: &[LocalId], args: &[Expr], body: &Expr) -> Option<Plan> {
        let captured =
            |(at, arg): (usize, &Expr)| self.analysis.free_locals(arg).iter().any(|l| params[..at].contains(l));
        if params.len() != args.len() || args.iter().enumerate().any(captured) {
            return None;
        }
        let depth = self.scope.len();
        params.iter().zip(args).for_each(|(param, arg)| self.bind(*param, arg));
        let body = self.plan(body);
        Some(self.close(depth, formula, body))
    }

    /// Expands one call of a recursion. Its arguments get names of their own first, as they read the caller's parameters.
    fn unfold(&mut self, formula: &Expr, callee: DefId, args: &[Expr]) -> Option<Plan> {
        let (outer, definition) = (self.unfoldings, &self.model.definitions[callee.0 as usize]);
        self.unfoldings = Some(Some(outer.unwrap_or(0) + 1).filter(|count| *count <= MAX_UNFOLDINGS)?);
        let fresh: Vec<LocalId> = args.iter().map(|_| self.fresh_local()).collect();
        let reads = fresh.iter().map(|local| Expr::new(ExprKind::Local(*local), formula.span()));
        let bind = |body, (param, read): (&LocalId, Expr)| Expr::new(ExprKind::Let(*param, read, body), formula.span());
        let body = definition.params.iter().zip(reads).fold(definition.body.clone(), bind);
        let plan = self.inline(formula, &fresh, args, &body);
        self.unfoldings = outer.and(self.unfoldings);
        Some(named(formula, &definition.name, &definition.body, plan?))
    }

    fn equation(&mut self, formula: &Expr, left: &Expr, right: &Expr) -> Option<Plan> {
        let (form, input) = match (self.target(left), self.target(right)) {
            (Some(x), Some(y)) => (Form::Same([(x, left.clone()), (y, right.clone())]), right),
            (Some(x), None) => (Form::Assign(x, right.clone()), right),
            (None, Some(y)) => (Form::Assign(y, left.clone()), left),
            (None, None) => return self.unpack(formula, left, right).or_else(|| self.unpack(formula, right, left)),
        };
        Some(Plan::new(formula, form, self.needs(input)))
    }

    /// Splits an equation whose one side is a tuple or record of targets.
    fn unpack(&mut self, formula: &Expr, pattern: &Expr, value: &Expr) -> Option<Plan> {
        let (span, pattern, literal) = (formula.span(), self.resolve(pattern), self.resolve(value));
        let ExprKind::Op(shape @ Op::Table(_, keys), fields) = pattern.kind() else { return None };
        let equal = |field: &Expr, part: Expr| Expr::op(Op::Eq, [field.clone(), part], span);
        let conjuncts: Vec<Expr> = match literal.kind() {
            _ if self.needs(&pattern).is_empty() => return None,
            ExprKind::Op(op, parts) if op == shape => {
                fields.iter().zip(parts).map(|(f, p)| equal(f, p.clone())).collect()
            }
            _ => {
                let part = |key: &Value| Expr::op(Op::Get, [value.clone(), Expr::constant(key.clone(), span)], span);
                let own_keys = Expr::op(Op::Keys, [value.clone()], span);
                let same_keys = equal(&own_keys, Expr::constant(Value::Set(keys.clone()), span));
                let parts = fields.iter().zip(keys.iter()).map(|(field, key)| equal(field, part(key)));
                [same_keys].into_iter().chain(parts).collect()
            }
        };
        Some(self.conjunction(formula, &conjuncts))
    }

    /// A `Forall` over a literal set, as one conjunct for each member.
    fn unroll(&mut self, formula: &Expr, local: LocalId, set: &Expr, body: &Expr) -> Option<Plan> {
        let before = self.parts;
        let plan = Rc::new(self.plan_under(local, set, body));
        if plan.binds.is_empty() {
            return None;
        }
        let opaque = |place| Some(Plan::new(formula, Form::Opaque(place), self.needs(formula)));
        let members = match self.resolve(set).kind() {
            ExprKind::Op(Op::SetOf, members) => members.clone(),
            ExprKind::Const(Value::Set(members)) => {
                members.iter().map(|m| Expr::constant(m.clone(), set.span())).collect()
            }
            _ => return opaque("for all members of a set that is not written out"),
        };
        let parts = self.parts.saturating_add((self.parts - before).saturating_mul(members.len()));
        if parts > MAX_PARTS {
            return opaque(TOO_LARGE);
        }
        self.parts = parts;
        let case = |member: Expr| {
            let formula = Expr::new(ExprKind::Let(local, member.clone(), body.clone()), formula.span());
            wrap(&formula, Form::Let(local, member, plan.clone()))
        };
        Some(wrap(formula, Form::All(members.into_iter().map(case).collect())))
    }

    fn conjunction(&mut self, formula: &Expr, conjuncts: &[Expr]) -> Plan {
        let plans: Vec<Plan> = conjuncts.iter().map(|conjunct| self.plan(conjunct)).collect();
        let (depth, mut parts) = (self.scope.len(), Vec::new());
        plans.into_iter().for_each(|plan| self.flatten(plan, &mut parts));
        if self.initial {
            parts.splice(0..0, self.bind_by_parts(&parts));
        }
        self.close(depth, formula, wrap(formula, Form::All(parts)))
    }

    /// Lists the conjuncts of a plan. An initial condition is also opened at its definitions, since a type invariant
    /// and the constraints on its variables are usually written apart.
    fn flatten(&mut self, plan: Plan, parts: &mut Vec<Plan>) {
        let inner = match plan.form {
            Form::All(inner) => inner,
            Form::Named(_, _, body) if self.initial => vec![Rc::unwrap_or_clone(body)],
            Form::Let(local, value, body) if self.initial && self.depth_of(local).is_none() => {
                self.bind(local, &value);
                vec![Rc::unwrap_or_clone(body)]
            }
            _ => return parts.push(plan),
        };
        inner.into_iter().for_each(|plan| with_stack(|| self.flatten(plan, parts)));
    }
}

/// A plan that needs only what its parts need.
fn wrap(formula: &Expr, form: Form) -> Plan {
    Plan::new(formula, form, Variables::new())
}

fn named(formula: &Expr, name: &Text, place: &Expr, body: Plan) -> Plan {
    wrap(formula, Form::Named(name.clone(), place.span(), body.into()))
}
