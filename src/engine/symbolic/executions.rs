//! All executions, one step longer at a time and with no reduction, for questions about more than a verdict.

use super::{Halt, Unrolling, with_capacity};
use crate::Error;
use crate::engine::Task;
use bmc_encodings::{Picks, Properties, State};
use bmc_ir::{Action, Stop};
use bmc_smt::Bool;

pub(crate) struct Executions<'a> {
    task: &'a Task,
    pub unrolling: &'a mut Unrolling,
    /// The states so far. The next step starts from the last, which a caller may replace by an equal one.
    pub states: Vec<State>,
    /// Whether the caller has no use for the invariants, which then need not be encoded.
    pub ignores_invariants: bool,
    /// When the last state is within the constraints.
    inside: Bool,
}

impl Halt {
    /// The limit that was met, unless the checker is at fault.
    pub fn into_stop(self) -> Result<Stop, Error> {
        match self {
            Halt::Stopped(stop) => Ok(stop),
            Halt::Unconfirmed(why) => Err(Error::Internal(format!("the solver's trace does not replay: {why}"))),
        }
    }
}

impl Executions<'_> {
    /// Runs a search on a new solver, and again whenever it needs more capacity.
    pub fn run<T>(task: &Task, mut search: impl FnMut(&mut Executions) -> Result<T, Halt>) -> Result<T, Halt> {
        with_capacity(task, |unrolling| {
            search(&mut Executions {
                task,
                unrolling,
                states: Vec::new(),
                ignores_invariants: false,
                inside: Bool::TRUE,
            })
        })
    }

    /// Runs a search that keeps its own results, and returns the limit that ended it, if one did.
    pub fn search(task: &Task, search: impl FnMut(&mut Executions) -> Result<(), Halt>) -> Result<Option<Stop>, Error> {
        Executions::run(task, search).err().map(Halt::into_stop).transpose()
    }

    /// Adds a state, unless the bound is reached or no execution is that long.
    pub fn grow(&mut self) -> Result<Option<Properties>, Halt> {
        let (program, depth) = (&self.task.program, self.states.len());
        if self.task.bound.is_some_and(|bound| depth > bound)
            || !self.append(if depth == 0 { program.init() } else { program.step() })?
            || self.unrolling.find(&[])?.is_none()
        {
            return Ok(None);
        }
        let properties = match &self.states[..] {
            _ if self.ignores_invariants && self.task.model.constraints.is_empty() => {
                Properties { violated: Bool::FALSE, undefined: Bool::FALSE, inside: Bool::TRUE }
            }
            states => self.unrolling.encoder.properties(states[..depth].last(), &states[depth])?,
        };
        self.unrolling.require_capacity(properties.undefined)?;
        self.inside = properties.inside;
        Ok(Some(properties))
    }

    /// Adds the state that `action` gives, unless it plainly gives none. The solver is not asked whether it does.
    pub fn append(&mut self, action: &Action) -> Result<bool, Halt> {
        self.unrolling.assert(self.inside);
        let ways = self.unrolling.encoder.transition(action, self.states.last(), Picks::AsEncoded)?;
        let undefined = ways.undefined(self.unrolling.terms());
        self.unrolling.require_capacity(undefined)?;
        if ways.branches.iter().all(|branch| branch.guard == Bool::FALSE) {
            return Ok(false);
        }
        self.states.push(self.unrolling.extend(ways.branches)?);
        Ok(true)
    }
}
