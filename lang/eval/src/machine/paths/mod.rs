//! Follows the paths of an action: all of them, those to a known state, or in random order.

mod path;
mod picks;

pub(crate) use path::Path;
pub(crate) use picks::RETRIED_MEMBERS;

use super::env::Env;
use super::expressions::select;
use super::{Machine, Target};
use crate::Random;
use crate::code::{Act, Code};
use crate::fault::{Error, Result, deferred};
use crate::ops::{self, standard};
use bmc_ir::{PickId, Value};
use rand::RngExt;
use smallvec::SmallVec;
use std::ops::ControlFlow::{self, Break, Continue};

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
    trail: SmallVec<u32, 32>,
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
                let mut order: SmallVec<&[Act], 16> = branches.iter().map(Vec::as_slice).collect();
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
            false => Target::Value(standard::form_if_any(value, machine).map_err(|error| error.at(code.span))?),
        };
        self.set(variable, target);
        Ok(true)
    }
}
