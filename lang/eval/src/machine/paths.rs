//! Follows the paths of an action: all of them, those to a known state, or in random order.

use super::env::{Env, Slot};
use super::expressions::select;
use super::{Machine, Target};
use crate::Random;
use crate::code::{Act, Code, Node, Pick};
use crate::fault::{Error, Result, deferred};
use crate::ops::{self, lazy, sample::sample, set};
use bmc_ir::{PickId, Text, Value, with_stack};
use rand::{Rng, SeedableRng};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};

/// A random walk tries every member of a set up to this size before it gives a pick up, as Quint does.
pub(crate) const RETRIED_MEMBERS: usize = 100;
/// How many members are drawn from a set that is not tried in full.
const DRAWS: usize = 8;
/// After this many picks in one random walk, lazy sets are only drawn from, since nested ones multiply.
const PATIENCE: usize = 64;

/// Which paths to follow.
pub(crate) enum Guide<'g> {
    /// All, in the order of the source.
    Exhaustive,
    /// Any that may succeed: those that agree with the hints and lead to the target, if there is one. It tries likely
    /// members of a set before it asks for all.
    Search { hints: &'g [(PickId, Value)], target: Option<&'g [Value]> },
    /// Only those whose every pick has a hint, and that lead to the target if there is one.
    Hinted { hints: &'g [(PickId, Value)], target: Option<&'g [Value]> },
    /// In random order. It may miss paths that pick from large sets.
    Random(&'g mut Random),
}

impl Guide<'_> {
    pub const ANY: Guide<'static> = Guide::Search { hints: &[], target: None };
}

/// What a path has met so far.
#[derive(Clone, Default)]
pub(crate) struct Path<'a> {
    pub name: Option<&'a Text>,
    last_pick: Option<&'a Picked<'a>>,
    /// The first undefined operation.
    pub error: Option<Error>,
}

struct Picked<'a> {
    pick: &'a Pick,
    member: &'a Value,
    earlier: Option<&'a Picked<'a>>,
}

impl Path<'_> {
    /// The named picks, in the order they were made.
    pub fn picks(&self) -> Vec<(Text, Value)> {
        let all = std::iter::successors(self.last_pick, |picked| picked.earlier);
        let mut named: Vec<_> =
            all.filter_map(|picked| Some((picked.pick.shown_as.clone()?, picked.member.clone()))).collect();
        named.reverse();
        named
    }

    fn mark(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

/// What is left to run once the current sequence ends.
struct Rest<'a> {
    acts: &'a [Act],
    env: &'a Env<'a>,
    outer: Option<&'a Rest<'a>>,
}

type Flow = Result<ControlFlow<()>>;

struct Walk<'w, 'g> {
    machine: &'w Machine<'w>,
    guide: Guide<'g>,
    visit: &'w mut dyn FnMut(&Path) -> ControlFlow<()>,
    visits: usize,
    picks: usize,
    /// The variables assigned on the current path.
    trail: SmallVec<[u32; 32]>,
    /// A limit that cut off some paths.
    limit: Option<Error>,
}

impl Machine<'_> {
    /// Visits the end of each path that is not disabled. After a break, the next state stays as that path left it.
    /// Paths that were cut off by a limit are reported last, and only if there was no break.
    pub fn walk(&self, acts: &[Act], env: &Env, guide: Guide, visit: &mut dyn FnMut(&Path) -> ControlFlow<()>) -> Flow {
        for (target, variable) in self.next.borrow_mut().iter_mut().zip(&self.program.model().variables) {
            *target = if variable.frozen && !self.initial { Target::Kept } else { Target::Unset };
        }
        self.meter.spend(1)?;
        let mut walk = Walk { machine: self, guide, visit, visits: 0, picks: 0, trail: SmallVec::new(), limit: None };
        match (walk.run(acts, env, None, Path::default())?, walk.limit) {
            (Continue(()), Some(limit)) => Err(limit),
            (flow, _) => Ok(flow),
        }
    }

    /// Fails if a path that has just ended gives no state.
    pub fn check_complete(&self, path: &Path) -> Result<()> {
        if let Some(error) = &path.error {
            return Err(error.clone());
        }
        let Some(unset) = self.next.borrow().iter().position(|target| matches!(target, Target::Unset)) else {
            return Ok(());
        };
        let culprit = match path.name {
            _ if self.initial => "the initial condition".to_owned(),
            Some(name) => format!("`{name}`"),
            None => "the step".to_owned(),
        };
        Err(self
            .about(unset, "", &format!("is given no value by {culprit}"))
            .at(self.program.model().variables[unset].span))
    }

    #[inline(never)]
    pub(super) fn enabled(&self, acts: &[Act], env: &Env) -> Result<bool> {
        if self.initial {
            return self.fork(&self.visible_state()).enabled(acts, env);
        }
        let outer = self.next.replace(vec![Target::Unset; self.state.len() + self.program.model().hypothetical.len()]);
        let mut undefined = None;
        let flow = self.walk(acts, env, Guide::ANY, &mut |path| match &path.error {
            Some(error) => {
                undefined.get_or_insert_with(|| error.clone());
                Continue(())
            }
            None => Break(()),
        });
        self.next.replace(outer);
        self.version.set(self.version.get() + 1);
        if flow?.is_break() { Ok(true) } else { undefined.map_or(Ok(false), Err) }
    }
}

impl Walk<'_, '_> {
    fn run<'a>(
        &mut self,
        mut acts: &'a [Act],
        mut env: &'a Env<'a>,
        mut outer: Option<&'a Rest<'a>>,
        mut path: Path<'a>,
    ) -> Flow {
        let machine = self.machine;
        loop {
            let Some((act, later)) = acts.split_first() else {
                let Some(rest) = outer else {
                    self.visits += 1;
                    return Ok((self.visit)(&path));
                };
                (acts, env, outer) = (rest.acts, rest.env, rest.outer);
                continue;
            };
            acts = later;
            let passed = match act {
                Act::Guard(test) => machine.test(test, env),
                Act::Assign(variable, value) => self.assign(*variable, value, env),
                Act::Name(name) => {
                    path.name = Some(name);
                    continue;
                }
                _ => match machine.nested(|| self.branch(act, &Rest { acts, env, outer }, &path)) {
                    Ok(flow) => return Ok(flow),
                    Err(error) => Err(error),
                },
            };
            match deferred(passed)? {
                Ok(true) => {}
                Ok(false) => return Ok(Continue(())),
                Err(error) => {
                    act.for_each_target(&mut |variable| self.spoil(variable, &error));
                    path.mark(error);
                }
            }
        }
    }

    /// Runs a part that has parts, and then the rest. It is undefined only if its own condition, variant or set is.
    fn branch(&mut self, act: &Act, rest: &Rest, path: &Path) -> Flow {
        let (machine, env) = (self.machine, rest.env);
        match act {
            Act::Any(branches) => {
                let mut order: SmallVec<[&[Act]; 16]> = branches.iter().map(Vec::as_slice).collect();
                for at in 0..order.len() {
                    if let Guide::Random(random) = &mut self.guide {
                        let chosen = random.random_range(at..order.len());
                        order.swap(at, chosen);
                    }
                    if self.attempt(order[at], env, rest, path.clone())?.is_break() {
                        return Ok(Break(()));
                    }
                }
                Ok(Continue(()))
            }
            Act::Pick(pick) => {
                self.pick(pick, &*machine.value(&pick.set, env)?, rest, path).map_err(|error| error.at(pick.set.span))
            }
            Act::If(test, then, otherwise) => {
                self.run(if machine.test(test, env)? { then } else { otherwise }, env, Some(rest), path.clone())
            }
            Act::Match(cases) => match select(cases, &*machine.value(&cases.variant, env)?)? {
                (body, Some(payload)) => self.run(body, &env.with(payload), Some(rest), path.clone()),
                (body, None) => self.run(body, env, Some(rest), path.clone()),
            },
            Act::Let(argument, body) => {
                machine.bind(argument, false, env, env, |env| self.run(body, env, Some(rest), path.clone()))
            }
            Act::Guard(_) | Act::Assign(..) | Act::Name(_) => {
                self.run(std::slice::from_ref(act), env, Some(rest), path.clone())
            }
        }
    }

    /// Follows one alternative and, unless it ends the walk, takes back its assignments.
    fn attempt(&mut self, acts: &[Act], env: &Env, rest: &Rest, path: Path) -> Flow {
        let before = self.trail.len();
        match self.machine.meter.spend(1).and_then(|()| self.run(acts, env, Some(rest), path)) {
            Ok(Continue(())) => {}
            Err(limit) if limit.is_limit() && !matches!(self.guide, Guide::Random(_)) => self.limit = Some(limit),
            end => return end,
        }
        if self.trail.len() > before {
            let mut next = self.machine.next.borrow_mut();
            self.trail.drain(before..).for_each(|variable| next[variable as usize] = Target::Unset);
            self.machine.version.set(self.machine.version.get() + 1);
        }
        Ok(Continue(()))
    }

    #[inline]
    fn is_unset(&self, variable: usize) -> bool {
        matches!(self.machine.next.borrow()[variable], Target::Unset)
    }

    #[inline]
    fn set(&mut self, variable: usize, target: Target) {
        self.machine.next.borrow_mut()[variable] = target;
        self.machine.version.set(self.machine.version.get() + 1);
        self.trail.push(variable as u32);
    }

    fn spoil(&mut self, variable: usize, error: &Error) {
        if self.is_unset(variable) {
            self.set(variable, Target::Undefined(error.clone()));
        }
    }

    #[inline]
    fn assign(&mut self, variable: usize, code: &Code, env: &Env) -> Result<bool> {
        let machine = self.machine;
        let value = machine.value(code, env)?;
        if !self.is_unset(variable) {
            return ops::equal(&*machine.next_variable(variable)?, &value, machine);
        }
        if let Guide::Search { target: Some(target), .. } | Guide::Hinted { target: Some(target), .. } = self.guide
            && !ops::equal(&value, &target[variable], machine)?
        {
            return Ok(false);
        }
        let target = match machine.state.get(variable).and_then(Option::as_ref).is_some_and(|old| old.is_same(&value)) {
            true => Target::Kept,
            false => Target::Value(ops::stored(value, machine).map_err(|error| error.at(code.span))?),
        };
        self.set(variable, target);
        Ok(true)
    }

    fn pick(&mut self, pick: &Pick, set: &Value, rest: &Rest, path: &Path) -> Flow {
        let machine = self.machine;
        let mut trial = Trial { pick, rest, path, outcome: Continue(()), over: false };
        let is_member = |member: &Value| lazy::contains(set, member, machine);
        match &mut self.guide {
            Guide::Random(_) => self.pick_at_random(set, &mut trial)?,
            Guide::Search { hints, target } | Guide::Hinted { hints, target }
                if let Some(member) = foretold(pick, hints, *target) =>
            {
                if is_member(member)? {
                    trial.take(self, member)?;
                }
            }
            Guide::Hinted { .. } => {}
            Guide::Search { target, .. } if set::at_hand(set, machine)?.is_none() => {
                let mut likely = Vec::new();
                target.iter().copied().flatten().for_each(|value| list_parts(value, &mut likely));
                likely.retain(|member| matches!(is_member(member), Ok(true)));
                let mut random = Random::seed_from_u64(0);
                likely.extend((0..DRAWS).filter_map(|_| sample(set, &mut random, machine).ok().flatten()));
                trial.take_each(self, &likely)?;
                if !trial.over {
                    trial.take_each(self, &lazy::members(set, machine)?[..])?;
                }
            }
            _ => trial.take_each(self, &lazy::members(set, machine)?[..])?,
        }
        Ok(trial.outcome)
    }

    fn pick_at_random(&mut self, set: &Value, trial: &mut Trial) -> Result<()> {
        let machine = self.machine;
        let is_small = match set {
            Value::Set(members) => members.len() <= RETRIED_MEMBERS,
            _ => lazy::is_countable_at_once(set) && lazy::size_within(set, RETRIED_MEMBERS, machine)?.is_some(),
        };
        // A first draw from a small lazy set usually saves listing it.
        for _ in 0..if is_small { usize::from(matches!(set, Value::Lazy(_))) } else { DRAWS } {
            let Guide::Random(random) = &mut self.guide else { break };
            if let Some(member) = sample(set, random, machine)? {
                trial.take(self, &member)?;
            }
            if trial.over {
                return Ok(());
            }
        }
        if is_small && (self.picks < PATIENCE || matches!(set, Value::Set(_))) {
            let members = lazy::members(set, machine)?;
            let mut order: SmallVec<[u8; 128]> = (0..members.len() as u8).collect();
            while let (Guide::Random(random), false) = (&mut self.guide, trial.over || order.is_empty()) {
                let chosen = order.swap_remove(random.random_range(0..order.len()));
                trial.take(self, &members[usize::from(chosen)])?;
            }
        }
        Ok(())
    }
}

/// One pick, while its members are tried.
struct Trial<'t> {
    pick: &'t Pick,
    rest: &'t Rest<'t>,
    path: &'t Path<'t>,
    outcome: ControlFlow<()>,
    /// Whether there is no point in trying another member.
    over: bool,
}

impl Trial<'_> {
    fn take(&mut self, walk: &mut Walk, member: &Value) -> Result<()> {
        let picked = Picked { pick: self.pick, member, earlier: self.path.last_pick };
        let path = Path { last_pick: Some(&picked), ..self.path.clone() };
        walk.picks += 1;
        let (watched, visits) = ((member, Cell::new(false)), walk.visits);
        self.outcome = walk.attempt(&self.pick.body, &self.rest.env.push(Slot::Watched(&watched)), self.rest, path)?;
        // Paths that all failed without looking at the member would fail with any other.
        self.over = self.outcome.is_break() || (!watched.1.get() && walk.visits == visits);
        Ok(())
    }

    fn take_each(&mut self, walk: &mut Walk, members: &[Value]) -> Result<()> {
        for member in members {
            self.take(walk, member)?;
            if self.over {
                break;
            }
        }
        Ok(())
    }
}

/// The one member that a pick may take: its hint, or the target's value of the variable that it assigns.
fn foretold<'v>(pick: &Pick, hints: &'v [(PickId, Value)], target: Option<&'v [Value]>) -> Option<&'v Value> {
    match (&pick.body[..], target) {
        ([Act::Assign(variable, Code { node: Node::Local(0), .. })], Some(target)) if pick.shown_as.is_none() => {
            Some(&target[*variable])
        }
        _ => hints.iter().find(|(id, _)| *id == pick.id).map(|(_, member)| member),
    }
}

fn list_parts(value: &Value, parts: &mut Vec<Value>) {
    parts.push(value.clone());
    match value {
        Value::Set(members) => members.iter().for_each(|member| with_stack(|| list_parts(member, parts))),
        Value::Table(table) => {
            table.keys().iter().chain(table.values()).for_each(|part| with_stack(|| list_parts(part, parts)))
        }
        _ => {}
    }
}
