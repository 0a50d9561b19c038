//! Which members a pick tries, and in which order.

use super::path::Picked;
use super::{Flow, Guide, Path, Rest, Walk};
use crate::Random;
use crate::code::{Act, Code, Node, Pick};
use crate::fault::Result;
use crate::machine::env::Slot;
use crate::ops::{lazy, sample::sample, set};
use bmc_ir::{PickId, Value, with_stack};
use rand::{RngExt, SeedableRng};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Continue};

/// A random walk tries every member of a set up to this size before it gives a pick up, as Quint does.
pub(crate) const RETRIED_MEMBERS: usize = 100;
/// How many members are drawn from a set that is not tried in full.
const DRAWS: usize = 8;
/// After this many picks in one random walk, lazy sets are only drawn from, since nested ones multiply.
const PATIENCE: usize = 64;

impl Walk<'_, '_> {
    pub(super) fn pick(&mut self, pick: &Pick, set: &Value, rest: &Rest, path: &Path) -> Flow {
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
            let mut order: SmallVec<u8, 128> = (0..members.len() as u8).collect();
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
