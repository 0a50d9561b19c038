//! Turns a plan into an action: orders conjuncts so that variables are bound before they are read.

use super::plan::{Form, Grip, Plan, Variables};
use crate::{Action, Arm, Expr, ExprKind, LocalId, Model, Op, PickId, Text, VarId, with_stack};
use std::collections::{BTreeSet, VecDeque};

pub(super) struct Scheduler<'m> {
    model: &'m Model,
    picks: u32,
    /// The variables that every path to this point has assigned.
    assigned: Variables,
}

impl<'m> Scheduler<'m> {
    pub fn new(model: &'m Model, assigned: Variables) -> Scheduler<'m> {
        Scheduler { model, picks: 0, assigned }
    }

    pub fn action(&mut self, plan: &Plan) -> Action {
        if self.binds_nothing_new(plan) {
            return Action::Guard(plan.formula.clone());
        }
        with_stack(|| self.binding_action(plan))
    }

    fn binds_nothing_new(&self, plan: &Plan) -> bool {
        plan.binds.keys().all(|variable| self.assigned.contains(variable))
    }

    fn binding_action(&mut self, plan: &Plan) -> Action {
        match &plan.form {
            Form::Guard => Action::Guard(plan.formula.clone()),
            Form::Opaque(place) => {
                let unbound = plan.needs.difference(&self.assigned);
                let names: Vec<&str> = unbound
                    .filter_map(|variable| Some(&*self.model.variables.get(variable.0 as usize)?.name))
                    .collect();
                let reason = format!("`{}` cannot be given a value {place}", names.join("`, `"));
                Action::Guard(Expr::op(Op::GiveUp(reason.into()), [], plan.formula.span()))
            }
            Form::Assign(variable, value) => {
                self.assigned.insert(*variable);
                Action::Assign(*variable, value.clone())
            }
            Form::Same([left, right]) => {
                let (target, source) = if self.assigned.contains(&left.0) { (right, left) } else { (left, right) };
                self.assigned.insert(target.0);
                Action::Assign(target.0, source.1.clone())
            }
            Form::Member(variable, set) => {
                self.assigned.insert(*variable);
                let local = LocalId(self.model.locals.len() as u32);
                let member = Expr::new(ExprKind::Local(local), plan.formula.span());
                self.pick(None, local, set, |_| Action::Assign(*variable, member))
            }
            Form::All(parts) => {
                let (mut pending, mut ordered) = (Pending::new(parts), Vec::new());
                while let Some(part) = pending.remove(self.most_ready(&pending)) {
                    ordered.push(self.action(part));
                }
                Action::All(ordered)
            }
            Form::Any(parts) => Action::Any(self.branches(parts)),
            Form::Pick(local, set, body) => {
                let name = self.model.locals.get(local.0 as usize).cloned();
                self.pick(name, *local, set, |scheduler| scheduler.action(body))
            }
            Form::If(test, then, otherwise) => {
                let mut branches = self.branches([&**then, otherwise]).into_iter().map(Box::new);
                let mut next = || branches.next().expect("one action for each branch");
                Action::If(test.clone(), next(), next())
            }
            Form::Match(variant, arms, default) => {
                let mut bodies = self.branches(arms.iter().map(|arm| &arm.body).chain(default.as_deref())).into_iter();
                let arm = |(arm, body): (&Arm<Plan>, Action)| Arm { tag: arm.tag.clone(), payload: arm.payload, body };
                let arms = arms.iter().zip(&mut bodies).map(arm).collect();
                Action::Match(variant.clone(), arms, bodies.next().map(Box::new))
            }
            Form::Let(local, value, body) => Action::Let(*local, value.clone(), Box::new(self.action(body))),
            Form::Named(name, span, body) => Action::Named(name.clone(), *span, Box::new(self.action(body))),
        }
    }

    fn pick(
        &mut self,
        shown_as: Option<Text>,
        local: LocalId,
        set: &Expr,
        body: impl FnOnce(&mut Self) -> Action,
    ) -> Action {
        let id = PickId(self.picks);
        self.picks += 1;
        Action::Pick { id, shown_as, local, set: set.clone(), body: Box::new(body(self)) }
    }

    /// Alternatives, after which a variable counts as assigned if every one that can succeed assigns it.
    fn branches<'p>(&mut self, plans: impl IntoIterator<Item = &'p Plan>) -> Vec<Action> {
        let before = self.assigned.clone();
        let mut common: Option<Variables> = None;
        let mut actions = Vec::new();
        for plan in plans {
            actions.push(self.action(plan));
            let after = std::mem::replace(&mut self.assigned, before.clone());
            if !plan.is_dead_end() {
                common = Some(common.map(|common| &common & &after).unwrap_or(after));
            }
        }
        self.assigned = common.unwrap_or(before);
        actions
    }

    /// The first conjunct that can run and that no other conjunct would beat at binding its variables. Failing that,
    /// the first that can run, then the first that has no other conjunct to wait for.
    fn most_ready(&self, pending: &Pending) -> usize {
        let can_run = |part: &Plan| match &part.form {
            Form::Same(sides) => sides.iter().any(|(variable, _)| self.assigned.contains(variable)),
            _ => part.needs.is_subset(&self.assigned),
        };
        let binds_best = |part: &Plan| {
            matches!(part.form, Form::Same(_))
                || part.binds.iter().all(|(variable, grip)| {
                    self.assigned.contains(variable) || Some(*grip) >= pending.best_grip(*variable)
                })
        };
        let waits = |part: &Plan| {
            let mut missing = part.needs.difference(&self.assigned);
            missing.any(|variable| pending.best_grip(*variable) > part.binds.get(variable).copied())
        };
        (pending.iter().position(|part| can_run(part) && binds_best(part)))
            .or_else(|| pending.iter().position(can_run))
            .or_else(|| pending.iter().position(|part| !waits(part)))
            .unwrap_or(0)
    }
}

/// The conjuncts that have no place yet, each with its number.
struct Pending<'p> {
    parts: VecDeque<(usize, &'p Plan)>,
    /// Their grips, so that finding the best one takes no pass over them all.
    grips: BTreeSet<(VarId, Grip, usize)>,
}

impl<'p> Pending<'p> {
    fn new(parts: &'p [Plan]) -> Pending<'p> {
        Pending { parts: parts.iter().enumerate().collect(), grips: parts.iter().enumerate().flat_map(grips).collect() }
    }

    fn iter(&self) -> impl Iterator<Item = &'p Plan> {
        self.parts.iter().map(|(_, part)| *part)
    }

    fn best_grip(&self, variable: VarId) -> Option<Grip> {
        let mut held = self.grips.range((variable, Grip::Partial, 0)..=(variable, Grip::Exact, usize::MAX));
        held.next_back().map(|(_, grip, _)| *grip)
    }

    fn remove(&mut self, position: usize) -> Option<&'p Plan> {
        let numbered = self.parts.remove(position)?;
        grips(numbered).for_each(|grip| _ = self.grips.remove(&grip));
        Some(numbered.1)
    }
}

fn grips((number, part): (usize, &Plan)) -> impl Iterator<Item = (VarId, Grip, usize)> {
    part.binds.iter().map(move |(variable, grip)| (*variable, *grip, number))
}
