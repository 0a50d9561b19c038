//! Follows the paths of the step from a stuck state, each as far as its first false guard.

use super::probe::Probe;
use super::{Fact, Reason, formula, reads};
use crate::scope::Scope;
use bmc_ir::{Action, Expr, IndexMap, LocalId, Op, Span, Text, Value};

/// How many members of one pick are tried, and how many combinations of nested picks.
const MOST_MEMBERS: usize = 32;
const MOST_COMBINATIONS: usize = 256;

#[derive(Clone)]
struct Path<'p> {
    /// What is left to run, the next part last.
    rest: Vec<(&'p Action, Scope)>,
    next: Vec<Option<Value>>,
    /// The first definition since the last choice that is more than a wrapper around another.
    action: (Text, Span),
    is_named: bool,
    picks: Vec<(Text, Value)>,
    /// How many combinations of picks may still be tried below this point.
    quota: usize,
}

struct Walk<'w, 'p> {
    probe: &'w mut Probe<'p>,
    /// The paths not yet followed, the next one last.
    open: Vec<Path<'p>>,
    /// By action and guard, with the first picks that led there.
    reasons: IndexMap<(Text, Span), Reason>,
}

pub fn first_false(probe: &mut Probe) -> Vec<Reason> {
    let start = Path {
        rest: vec![(probe.program.step(), Scope::default())],
        next: probe.next.clone(),
        action: ("the step".into(), probe.model().step.span()),
        is_named: false,
        picks: Vec::new(),
        quota: MOST_COMBINATIONS,
    };
    let mut walk = Walk { probe, open: vec![start], reasons: IndexMap::default() };
    while let Some(path) = walk.open.pop().filter(|_| walk.probe.budget.check().is_ok()) {
        walk.advance(path);
    }
    let mut by_action: IndexMap<Text, Vec<Reason>> = IndexMap::default();
    walk.reasons.into_iter().for_each(|((action, _), reason)| by_action.entry(action).or_default().push(reason));
    by_action.into_values().flatten().collect()
}

impl<'p> Path<'p> {
    fn then(mut self, part: &'p Action, scope: Scope) -> Path<'p> {
        self.rest.push((part, scope));
        self
    }
}

impl<'p> Walk<'_, 'p> {
    /// Runs the next part of a path. A part with no value here is passed over, since a later guard may be false.
    fn advance(&mut self, mut path: Path<'p>) {
        let Some((part, scope)) = path.rest.pop() else {
            // No one guard is to blame, as after a pick from a set that cannot be listed.
            return self.blame(&path, path.action.1, |probe| probe.reason(path.action.1, Fact::False));
        };
        self.probe.next.clone_from(&path.next);
        match part {
            Action::Guard(test) if self.probe.truth(test, &scope) == Some(false) => {
                return self.blame(&path, test.span(), |probe| formula::why_false(probe, test, &scope));
            }
            Action::Guard(_) => {}
            Action::Assign(variable, value) => {
                let target = &mut path.next[variable.0 as usize];
                *target = target.take().or_else(|| self.probe.value(value, &scope));
            }
            Action::All(parts) => {
                path.is_named |= parts.len() > 1;
                path.rest.extend(parts.iter().rev().map(|part| (part, scope.clone())));
            }
            Action::Any(parts) => {
                path.is_named = false;
                return self.open.extend(parts.iter().rev().map(|part| path.clone().then(part, scope.clone())));
            }
            Action::Pick { shown_as, local, set, body, .. } => {
                return self.pick(path, shown_as.as_ref(), (*local, set), body, &scope);
            }
            Action::If(test, then, otherwise) => {
                let branch = self.probe.truth(test, &scope).map(|truth| if truth { &**then } else { otherwise });
                path.rest.extend(branch.map(|branch| (branch, scope)));
            }
            Action::Match(variant, arms, default) => {
                path.rest.extend(self.probe.case(variant, arms, default.as_deref(), &scope));
            }
            Action::Let(local, value, body) => path.rest.push((body, scope.with(*local, value.clone()))),
            Action::Named(name, span, body) => {
                if !path.is_named {
                    path.action = (name.clone(), *span);
                }
                path.rest.push((body, scope));
            }
        }
        self.open.push(path);
    }

    fn pick(
        &mut self,
        path: Path<'p>,
        name: Option<&Text>,
        (local, set): (LocalId, &Expr),
        body: &'p Action,
        scope: &Scope,
    ) {
        let Some(members) = self.probe.members(set, scope) else {
            let unknown = Expr::op(Op::Fail("the member is not known".into()), [], Span::NONE);
            return self.open.push(path.then(body, scope.with(local, unknown)));
        };
        if members.is_empty() {
            return self.blame(&path, set.span(), |probe| {
                let mut reason = probe.reason(set.span(), Fact::Empty);
                reads::add_values(&mut reason, probe, set, scope);
                reason
            });
        }
        let tried = &members[..members.len().min(MOST_MEMBERS).min(path.quota)];
        for member in tried.iter().rev() {
            let mut branch = path.clone().then(body, scope.with_value(local, member));
            branch.quota /= tried.len();
            branch.picks.extend(name.map(|name| (name.clone(), member.clone())));
            self.open.push(branch);
        }
    }

    fn blame(&mut self, path: &Path, guard: Span, explain: impl FnOnce(&mut Probe) -> Reason) {
        let action = &path.action.0;
        self.reasons.entry((action.clone(), guard)).or_insert_with(|| {
            let mut reason = Reason { action: Some(action.clone()), ..explain(self.probe) };
            reason
                .values
                .retain(|(label, value)| !path.picks.iter().any(|pick| *pick.0 == **label && pick.1 == *value));
            reason.bindings.splice(0..0, path.picks.iter().cloned());
            reason
        });
    }
}
