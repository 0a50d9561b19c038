//! What an engine needs from its caller.

use bmc_smt::{Answer, Bool, Interrupt, Solver, Terms};

use crate::Stop;

/// The services of one running engine.
pub struct Host<'a> {
    /// Makes a new solver, which should ask the same interrupt.
    pub solver: &'a dyn Fn() -> Box<dyn Solver>,
    /// Asked often, on the engine's own thread. It may block to pause the engine. Once true, it must stay true.
    pub interrupt: Interrupt,
    /// Hears of each depth as soon as it is fully checked.
    pub progress: &'a dyn Fn(Depth),
}

/// Says that no path of this many steps or fewer ends in a bad state.
#[derive(Clone, Debug)]
pub struct Depth {
    /// The number of steps.
    pub steps: usize,
    /// From explicit search, the number of counted states within that many steps.
    pub states: Option<u64>,
    /// The engine's running totals, by name.
    pub figures: Vec<(&'static str, u64)>,
}

impl Host<'_> {
    pub(crate) fn check_interrupt(&self) -> Result<(), Stop> {
        if (self.interrupt)() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn is_satisfiable(&self, solver: &mut dyn Solver, terms: &Terms, goals: &[Bool]) -> Result<bool, Stop> {
        self.check_interrupt()?;
        if goals.contains(&Bool::FALSE) {
            return Ok(false);
        }
        match solver.check(terms, goals, None) {
            Answer::Unknown(reason) => self.check_interrupt().and(Err(Stop::Solver(reason))),
            answer => Ok(answer == Answer::Sat),
        }
    }

    /// Whether the goals can all hold, if the solver can tell within `effort` conflicts.
    pub(crate) fn try_satisfy(
        &self,
        solver: &mut dyn Solver,
        terms: &Terms,
        goals: &[Bool],
        effort: u64,
    ) -> Result<Option<bool>, Stop> {
        if goals.contains(&Bool::FALSE) {
            return Ok(Some(false));
        }
        match solver.check(terms, goals, Some(effort)) {
            Answer::Unknown(_) => self.check_interrupt().and(Ok(None)),
            answer => Ok(Some(answer == Answer::Sat)),
        }
    }

    pub(crate) fn report(&self, steps: usize, solver: &dyn Solver, terms: &Terms) {
        let figures = solver.statistics().figures(terms);
        (self.progress)(Depth { steps, states: None, figures });
    }
}
