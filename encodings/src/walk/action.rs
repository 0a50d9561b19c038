//! Running an action: each path through it becomes a guard and values for the variables.

use super::extent::Extent;
use super::scope::Scope;
use super::{Case, Path, Walked, Walker};
use crate::value::{Eval, Node, Sym};
use bmc_ir::{Action, Expr, LocalId, PickId, VarId, with_stack};
use bmc_smt::Bool;
use std::rc::Rc;

/// A pick from a rule, or among integers, is expanded only up to this many members.
const MOST_EXPANDED_BY_RULE: u64 = 12;
/// The guess at how many members each pick still to come has.
const TYPICAL_PICK: usize = 3;
/// The most paths that expanding every pick may give.
const MOST_PATHS: usize = 1 << 16;

/// What to do with nondeterministic picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picks {
    /// Expand those that the encoding wants expanded, and make the others fresh variables.
    AsEncoded,
    /// Expand all that can be, so that no fresh variable is needed.
    Expanded,
}

/// Where a part of an action stands in the whole, for deciding whether to expand its picks.
#[derive(Clone, Copy)]
struct Place {
    picks: Picks,
    /// How many times the part is being run.
    copies: usize,
    /// The most picks that any path makes after the part.
    picks_after: u32,
}

fn picks_within(action: &Action) -> u32 {
    let parts = action.parts().into_iter().map(|part| with_stack(|| picks_within(part)));
    match action {
        Action::All(_) => parts.sum(),
        _ => parts.max().unwrap_or(0) + u32::from(matches!(action, Action::Pick { .. })),
    }
}

impl Walker {
    /// The paths through an action from the current state, or through an initial condition when there is none.
    pub fn paths(&mut self, action: &Action, picks: Picks) -> Walked<Vec<Path>> {
        let mut paths = self.paths_in(action, &Scope::default(), picks, 0)?;
        if !self.picks_numbers && picks == Picks::AsEncoded && self.inputs.iter().any(|input| input.num().is_some()) {
            self.picks_numbers = true;
            self.inputs.clear();
            paths = self.paths_in(action, &Scope::default(), picks, 0)?;
        }
        self.values.check().map(|()| paths)
    }

    /// The next state has room for `extra` more variables.
    fn paths_in(&mut self, action: &Action, scope: &Scope, picks: Picks, extra: usize) -> Walked<Vec<Path>> {
        let variables = self.program.model().variables.iter().enumerate();
        let kept = variables
            .map(|(at, variable)| self.current.as_ref().filter(|_| variable.frozen).and_then(|frame| frame.values[at]));
        let next = self.frame(kept.chain(std::iter::repeat_n(None, extra)).collect());
        let start = Path {
            guard: Bool::TRUE,
            undefined: Bool::FALSE,
            next,
            picks: Vec::new(),
            visits: Vec::new(),
            has_inputs: false,
        };
        let mut paths = Vec::new();
        self.run(action, scope, start, Place { picks, copies: 1, picks_after: 0 }, &mut paths)?;
        Ok(paths)
    }

    pub(super) fn enabled(&mut self, expr: &Expr, scope: &Scope) -> Walked {
        let program = &self.program;
        let as_action = || (expr.clone(), Rc::new(Action::step(program.model(), program.analysis(), expr)));
        let action = self.actions.entry(expr.id()).or_insert_with(as_action).1.clone();
        let (outer_current, outer_next, outer_reads) = (self.current.clone(), self.next.clone(), self.reads);
        self.current.get_or_insert_with(|| outer_next.clone());
        let some = self.for_some_inputs(|walker| {
            let paths = walker.paths_in(&action, scope, Picks::Expanded, walker.program.model().hypothetical.len())?;
            let end =
                |path: &Path| walker.values.provided(path.guard, Eval { value: Bool::TRUE, undefined: path.undefined });
            let ends: Vec<_> = paths.iter().map(end).collect();
            Ok(walker.values.disjunction(&ends))
        });
        (self.reads.current, self.reads.next) = (true, outer_reads.next || outer_current.is_none());
        (self.current, self.next) = (outer_current, outer_next);
        Ok(self.values.boolean(some?))
    }

    fn run(
        &mut self,
        action: &Action,
        scope: &Scope,
        mut path: Path,
        place: Place,
        ends: &mut Vec<Path>,
    ) -> Walked<()> {
        if path.guard == Bool::FALSE {
            return Ok(());
        }
        self.next = path.next.clone();
        self.visit_action(action, &mut path);
        with_stack(|| match action {
            Action::Guard(condition) => {
                let holds = self.along(&mut path, |walker| walker.condition(condition, scope))?;
                self.require(&mut path, holds);
                ends.extend(self.is_open(path.guard).then_some(path));
                Ok(())
            }
            Action::Assign(variable, value) => {
                let value = self.along(&mut path, |walker| walker.eval(value, scope))?;
                let value = self.settled(value)?;
                let value = Eval { value: self.values.stored(value.value), ..value };
                self.assign(&mut path, *variable, value);
                ends.extend((path.guard != Bool::FALSE).then_some(path));
                Ok(())
            }
            Action::All(parts) => self.run_all(parts, scope, path, place, ends),
            Action::Any(parts) => parts.iter().try_for_each(|part| self.run(part, scope, path.clone(), place, ends)),
            Action::Pick { id, local, set, body, .. } => {
                let members = self.along(&mut path, |walker| walker.eval(set, scope))?;
                self.place = set.span();
                self.run_pick(Pick { id: *id, local: *local, body }, members, scope, path, place, ends)
            }
            Action::If(condition, then, otherwise) => {
                let Eval { value, undefined } = self.along(&mut path, |walker| walker.condition(condition, scope))?;
                let cases = vec![(value, &**then, scope.clone()), (!value, &**otherwise, scope.clone())];
                self.run_cases(action, Eval { value: cases, undefined }, path, place, ends)
            }
            Action::Match(variant, arms, default) => {
                let variant = self.along(&mut path, |walker| walker.eval(variant, scope))?;
                let cases = self.match_cases(variant, arms, default.as_deref(), scope);
                self.run_cases(action, cases, path, place, ends)
            }
            Action::Let(local, value, body) => self.under(path.guard, |walker| {
                let scope = scope.defer(*local, value, walker.conditions.len());
                walker.run(body, &scope, path, place, ends)
            }),
            Action::Named(_, _, body) => self.run(body, scope, path, place, ends),
        })
    }

    fn require(&mut self, path: &mut Path, holds: Eval<Bool>) {
        let terms = &mut self.values.terms;
        let not_false = terms.or(holds.value, holds.undefined);
        path.guard = terms.and(path.guard, not_false);
        path.undefined = terms.or(path.undefined, holds.undefined);
    }

    fn assign(&mut self, path: &mut Path, variable: VarId, value: Eval) {
        if let Some(earlier) = path.next.values[variable.0 as usize] {
            let equal = Eval { value: self.values.eq(earlier.value, value.value), undefined: earlier.undefined };
            let equal = self.values.tainted(equal, value.undefined);
            return self.require(path, equal);
        }
        let mut values = path.next.values.clone();
        values[variable.0 as usize] = Some(value);
        path.next = self.frame(values);
        path.undefined = self.values.terms.or(path.undefined, value.undefined);
    }

    /// Splits off the path on which `action` cannot even start, and leaves `path` with the rest.
    fn split_undefined(&mut self, action: &Action, undefined: Bool, path: &mut Path, ends: &mut Vec<Path>) {
        let guard = self.values.terms.and(path.guard, undefined);
        if self.is_open(guard) {
            let mut values = path.next.values.clone();
            action.for_each_target(&mut |variable| _ = values[variable.0 as usize].get_or_insert(Eval::UNDEFINED));
            ends.push(Path { guard, undefined: Bool::TRUE, next: self.frame(values), ..path.clone() });
            path.guard = self.values.terms.and(path.guard, !undefined);
        }
    }

    fn run_all(
        &mut self,
        parts: &[Action],
        scope: &Scope,
        path: Path,
        place: Place,
        ends: &mut Vec<Path>,
    ) -> Walked<()> {
        let picks: Vec<u32> = parts.iter().map(picks_within).collect();
        let mut picks_after = place.picks_after + picks.iter().sum::<u32>();
        let mut paths = vec![path];
        for (part, own_picks) in parts.iter().zip(picks) {
            picks_after -= own_picks;
            let most = match place.picks {
                Picks::AsEncoded => self.values.encoding.action_copies().max(TYPICAL_PICK),
                Picks::Expanded => MOST_PATHS,
            };
            if paths.len() > 1 && paths.len() * place.copies > most {
                paths = self.joined(paths, None);
            }
            let place = Place { copies: place.copies * paths.len(), picks_after, ..place };
            let mut further = Vec::with_capacity(paths.len());
            for path in paths {
                self.run(part, scope, path, place, &mut further)?;
            }
            paths = further;
        }
        ends.append(&mut paths);
        Ok(())
    }

    fn run_cases(
        &mut self,
        action: &Action,
        cases: Eval<Vec<Case<Action>>>,
        mut path: Path,
        place: Place,
        ends: &mut Vec<Path>,
    ) -> Walked<()> {
        self.split_undefined(action, cases.undefined, &mut path, ends);
        let (mut paths, mut conditions) = (Vec::new(), Vec::new());
        let mut is_deterministic = true;
        for (condition, body, scope) in cases.value {
            let guard = self.values.terms.and(path.guard, condition);
            if self.is_open(guard) {
                self.run(body, &scope, Path { guard, ..path.clone() }, place, &mut paths)?;
                is_deterministic &= paths.len() <= conditions.len() + 1;
                conditions.resize(paths.len(), condition);
            }
        }
        ends.append(&mut if is_deterministic { self.joined(paths, Some(&conditions)) } else { paths });
        Ok(())
    }

    fn run_pick(
        &mut self,
        pick: Pick,
        set: Eval,
        scope: &Scope,
        mut path: Path,
        place: Place,
        ends: &mut Vec<Path>,
    ) -> Walked<()> {
        let (mut undefined, set) = (set.undefined, Eval { value: self.thinned(set.value), ..set });
        let (options, copies) = if self.expands(set.value, pick.body, &path, place) {
            let members = self.members(set.value, &mut undefined)?;
            (members.to_vec(), place.copies.saturating_mul(members.len()))
        } else {
            let inputs = self.inputs.len();
            let (value, is_member) = self.along(&mut path, |walker| walker.pick(set.value))?;
            path.has_inputs |= self.inputs.len() > inputs;
            undefined = self.values.terms.or(undefined, is_member.undefined);
            (vec![(is_member.value, value)], place.copies)
        };
        self.split_undefined(pick.body, undefined, &mut path, ends);
        for (is_member, value) in options {
            let guard = self.values.terms.and(path.guard, is_member);
            if self.is_open(guard) {
                let mut path = Path { guard, ..path.clone() };
                path.picks.push((pick.id, value));
                self.run(pick.body, &scope.bind(pick.local, value.into()), path, Place { copies, ..place }, ends)?;
            }
        }
        Ok(())
    }

    fn expands(&mut self, set: Sym, body: &Action, path: &Path, place: Place) -> bool {
        let Extent::AtMost(size) = self.extent(set) else { return false };
        let copies = place.copies.saturating_mul(size.try_into().unwrap_or(usize::MAX));
        if place.picks == Picks::Expanded {
            return copies <= MOST_PATHS;
        }
        let is_numeric = matches!(self.values.node(set), Node::Set(members) if members.iter().all(|member| self.values.is_int(member.1)));
        let to_come = TYPICAL_PICK.saturating_pow(picks_within(body) + place.picks_after);
        // Once one pick is symbolic, what follows is symbolic anyway and copies of it gain little.
        !path.has_inputs
            && (!self.picks_numbers || size <= 1)
            && (size <= MOST_EXPANDED_BY_RULE || !(self.has_rule(set) || is_numeric))
            && copies.saturating_mul(to_come) <= self.values.encoding.action_copies()
    }
}

#[derive(Clone, Copy)]
struct Pick<'a> {
    id: PickId,
    local: LocalId,
    body: &'a Action,
}
