//! Breadth-first search on the reference evaluator. It asks nothing of a spec but that each state has finitely many
//! successors, and it is what the other engines are compared with.
//!
//! A *level* is the states at one distance. All of it is judged before any of it is expanded, since a violation
//! outranks whatever the step does. Threads only read the store, and their results are added in the level's order.

mod pool;
mod store;
mod suspect;
mod worker;

pub(crate) use store::Store;

use super::{Deadlock, Task, Verdict};
use bmc_eval::Claim;
use bmc_ir::Stop;
use pool::Pool;
use std::ops::Range;
use suspect::{Best, Suspect};

pub(crate) fn check(task: &Task) -> Verdict {
    let store = Store::new(task.model.variables.len());
    let mut search = Search { task, store, pool: Pool::new(task), best: Best::default(), counted: 0 };
    match (search.run(), search.best.into_inner()) {
        (ending, Some(suspect)) => suspect.confirm(task, &search.store, matches!(ending, Err(Halt::Settled))),
        (Ok(verdict), None) => verdict,
        (Err(Halt::Stopped(stop)), None) => Verdict::Stopped(stop),
        (Err(Halt::Settled), None) => Verdict::Failed("a finding was lost".to_owned()),
    }
}

enum Halt {
    /// Nothing can outrank the best suspect.
    Settled,
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stopped(stop)
    }
}

struct Search<'t> {
    task: &'t Task,
    store: Store,
    pool: Pool<'t>,
    best: Best,
    /// How many of the states judged so far are inside the constraints.
    counted: u64,
}

impl Search<'_> {
    fn run(&mut self) -> Result<Verdict, Halt> {
        let task = self.task;
        self.best = self.pool.worker().start(&mut self.store)?;
        if self.store.len() == 0 && self.best.is_empty() {
            return Ok(Verdict::NoInitialState);
        }
        let mut level = 0..self.store.len();
        let mut depth = 0;
        loop {
            let inside = self.judge(level.clone(), depth)?;
            task.progress.count_states(self.counted);
            let is_last = task.bound == Some(depth);
            if !is_last || task.deadlock != Deadlock::Off {
                self.expand(&inside, depth)?;
            }
            self.halt_at(depth, Claim::Deadlock)?;
            task.progress.checked("explicit", depth, &[("states", self.counted)]);
            level = level.end..self.store.len();
            if is_last && !inside.is_empty() {
                return Ok(Verdict::Holds);
            } else if level.is_empty() && self.best.is_empty() {
                return Ok(Verdict::Complete);
            }
            depth += 1;
        }
    }

    /// Checks a level's invariants, and gives its states that are inside the constraints.
    fn judge(&mut self, level: Range<usize>, depth: usize) -> Result<Vec<usize>, Halt> {
        let is_known = self.task.checked >= Some(depth);
        let mut inside = Vec::new();
        self.halt_at(depth, Claim::Violation)?;
        for round in Vec::from_iter(level).chunks(self.pool.round()) {
            for judged in self.pool.map(round, |worker, states| worker.judge(&self.store, states, depth, is_known)) {
                let (states, best) = judged?;
                inside.extend(states);
                self.best.merge(best);
                self.halt_at(depth, Claim::Violation)?;
            }
        }
        self.halt_at(depth, Claim::Error)?;
        self.counted += inside.len() as u64;
        Ok(inside)
    }

    /// Takes every step from the states of a level that are inside the constraints, and stores the next level.
    fn expand(&mut self, inside: &[usize], depth: usize) -> Result<(), Halt> {
        if self.task.deadlock == Deadlock::AllPaths {
            // Whether all executions of one length are stuck depends on the states at exactly that length.
            self.store.forget();
        }
        let mut stuck = Vec::new();
        for round in inside.chunks(self.pool.round()) {
            let is_doomed = self.task.deadlock == Deadlock::AnyState && !stuck.is_empty();
            let goes_on =
                self.task.bound != Some(depth) && !is_doomed && !self.best.reaches(depth + 1, Claim::Violation);
            for expansion in self.pool.map(round, |worker, states| worker.expand(&self.store, states, depth, goes_on)) {
                let expansion = expansion?;
                self.best.merge(expansion.best);
                self.halt_at(depth, Claim::Error)?;
                stuck.extend(expansion.stuck);
                self.store.add(expansion.batch)?;
            }
        }
        let is_deadlock = match self.task.deadlock {
            Deadlock::Off => false,
            Deadlock::AnyState => true,
            Deadlock::AllPaths => stuck.len() == inside.len(),
        };
        if let Some(state) = stuck.first().filter(|_| is_deadlock) {
            self.best.consider(Suspect::at(*state, depth, Claim::Deadlock));
        }
        Ok(())
    }

    /// Ends the search if the best suspect ranks at least as high as this.
    fn halt_at(&self, steps: usize, claim: Claim) -> Result<(), Halt> {
        if self.best.reaches(steps, claim) { Err(Halt::Settled) } else { Ok(()) }
    }
}
