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

impl Executions<'_> {
    /// Runs a search, perhaps more than once, and returns the limit that ended it, if one did.
    pub fn search(
        task: &Task,
        mut search: impl FnMut(&mut Executions) -> Result<(), Halt>,
    ) -> Result<Option<Stop>, Error> {
        let start = |unrolling: &mut Unrolling| {
            search(&mut Executions {
                task,
                unrolling,
                states: Vec::new(),
                ignores_invariants: false,
                inside: Bool::TRUE,
            })
        };
        match with_capacity(task, start) {
            Ok(()) => Ok(None),
            Err(Halt::Stopped(stop)) => Ok(Some(stop)),
            Err(Halt::Unconfirmed(why)) => Err(Error::Internal(format!("the solver's trace does not replay: {why}"))),
        }
    }

    /// Adds a state, unless the bound is reached or no execution is that long.
    pub fn grow(&mut self) -> Result<Option<Properties>, Halt> {
        if self.task.bound.is_some_and(|bound| self.states.len() > bound) {
            return Ok(None);
        }
        let program = &self.task.program;
        self.grow_by(if self.states.is_empty() { program.init() } else { program.step() })
    }

    /// Adds a state that `action` gives, unless it gives none.
    pub fn grow_by(&mut self, action: &Action) -> Result<Option<Properties>, Halt> {
        self.unrolling.assert(self.inside);
        let ways = self.unrolling.encoder.transition(action, self.states.last(), Picks::AsEncoded)?;
        let undefined = ways.undefined(self.unrolling.terms());
        self.unrolling.require_capacity(undefined)?;
        let state = self.unrolling.extend(ways.branches)?;
        if self.unrolling.find(&[])?.is_none() {
            return Ok(None);
        }
        let properties = match self.states.last() {
            _ if self.ignores_invariants && self.task.model.constraints.is_empty() => {
                Properties { violated: Bool::FALSE, undefined: Bool::FALSE, inside: Bool::TRUE }
            }
            Some(before) => self.unrolling.properties(before, &state)?,
            None => self.unrolling.encoder.properties(&state, None)?,
        };
        self.unrolling.require_capacity(properties.undefined)?;
        self.inside = properties.inside;
        self.states.push(state);
        Ok(Some(properties))
    }
}
