//! One combination of family, size, encoding and solver.

use crate::{FAMILIES, Family};
use bmc::{Budget, Encoding, Engine, Outcome, SolverKind, Stats, Stop, Techniques};
use cpu_time::ProcessTime;
use std::fmt;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// How often the CPU time is compared with the limit.
const POLL: Duration = Duration::from_millis(10);

/// The solvers, by the names that `--solver` has for them.
pub const SOLVERS: [(&str, SolverKind); 3] =
    [("cadical", SolverKind::Cadical), ("z3", SolverKind::Z3), ("auto", SolverKind::Auto)];

/// One check to measure.
#[derive(Clone)]
pub struct Cell {
    /// The spec.
    pub family: &'static Family,
    /// One of the family's sizes.
    pub size: usize,
    /// One of [`bmc::encodings`].
    pub encoding: Arc<dyn Encoding>,
    /// One of [`SOLVERS`].
    pub solver: (&'static str, SolverKind),
}

impl Cell {
    /// Every combination, by family, then size, then encoding.
    pub fn all() -> Vec<Cell> {
        let mut cells = Vec::new();
        for family in FAMILIES {
            for size in family.sizes {
                for encoding in bmc::encodings() {
                    cells.extend(SOLVERS.map(|solver| Cell { family, size, encoding: encoding.clone(), solver }));
                }
            }
        }
        cells
    }

    /// Loads the spec and checks that it is safe, within `limit` of this process's CPU time.
    ///
    /// Only stepping runs, on one core. Any other engine could answer first, and would hide what the encoding costs.
    ///
    /// # Panics
    ///
    /// If the check gives a wrong answer.
    pub fn run(&self, limit: Duration) -> Result<Stats, Stop> {
        let mut stepping = Techniques::NONE;
        (stepping.stepping, stepping.pruning, stepping.reductions) = (true, true, Default::default());
        let checker = self.family.checker(self.size).invariant("safe").threads(NonZero::<usize>::MIN);
        let checker =
            checker.engine(Engine::Symbolic).techniques(stepping).encoding(self.encoding.clone()).solver(self.solver.1);
        let report = within(limit, |budget| checker.budget(budget).run());
        let report = report.unwrap_or_else(|error| panic!("{self}: {error}"));
        match report.outcome {
            Outcome::Holds { .. } => Ok(report.stats),
            Outcome::Unknown { reason: Stop::Cancelled, .. } => Err(Stop::Timeout),
            Outcome::Unknown { reason, .. } => Err(reason),
            wrong => panic!("{self} should hold up to its bound, but: {wrong}"),
        }
    }
}

/// As in `paxos/3/finite/z3`.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}/{}", self.family.name, self.size, self.encoding.name(), self.solver.0)
    }
}

/// Cancels the work's budget after so much CPU time, which a busy machine changes less than the time on the clock.
fn within<T>(limit: Duration, work: impl FnOnce(Budget) -> T) -> T {
    let (budget, start) = (Budget::default(), ProcessTime::now());
    let (_hangs_up_on_return, running) = mpsc::channel::<()>();
    let watched = budget.clone();
    thread::spawn(move || {
        while start.elapsed() < limit && running.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {}
        watched.cancel();
    });
    work(budget)
}

#[cfg(test)]
mod tests {
    use super::{Cell, within};
    use bmc::{Stats, Stop};
    use std::time::Duration;

    fn run(name: &str) -> Result<Stats, Stop> {
        Cell::all().iter().find(|cell| cell.to_string() == name).unwrap().run(Duration::MAX)
    }

    #[test]
    fn a_cell_has_figures_or_says_why_not() {
        let stats = run("sets/8/finite/cadical").unwrap();
        assert!(stats.depths.last().is_some_and(|last| last.depth == 8 && last.figure("clauses") > Some(0)));
        let refusal = run("maps/4/arrays/cadical").unwrap_err();
        assert!(refusal.to_string().contains("CaDiCaL cannot take"), "{refusal}");
    }

    #[test]
    fn endless_work_is_cancelled() {
        let stop = within(Duration::from_millis(1), |budget| (0u64..).find_map(|_| budget.check().err()));
        assert_eq!(stop, Some(Stop::Cancelled));
    }
}
