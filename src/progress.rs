//! How far a check has come, and what each depth cost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Says that an engine has fully checked a depth: no finding has a trace that short.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The engine's name.
    pub engine: &'static str,
    /// The depth, in steps.
    pub depth: usize,
    /// The time since the check began.
    pub elapsed: Duration,
    /// The engine's running totals, such as `states` or `conflicts`.
    pub figures: Vec<(&'static str, u64)>,
}

pub(crate) type Callback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// Collects progress from engines on any thread.
pub(crate) struct Tracker {
    start: Instant,
    callback: Option<Callback>,
    record: Mutex<Record>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub depth: Option<usize>,
    pub states: Option<u64>,
    pub history: Vec<Progress>,
    /// How many depths each engine has checked since it last started.
    depths: HashMap<&'static str, usize>,
}

impl Tracker {
    pub fn new(start: Instant, depth: Option<usize>, callback: Option<Callback>) -> Tracker {
        Tracker { start, callback, record: Mutex::new(Record { depth, ..Record::default() }) }
    }

    /// Records that `depth` is fully checked. Only the first engine to get there is heard.
    pub fn checked(&self, engine: &'static str, depth: usize, figures: &[(&'static str, u64)]) {
        let mut record = self.lock();
        record.depths.insert(engine, depth + 1);
        if record.depth >= Some(depth) {
            return;
        }
        let progress = Progress { engine, depth, elapsed: self.start.elapsed(), figures: figures.to_vec() };
        // Called under the lock, so that the callback sees depths in order.
        self.callback.iter().for_each(|callback| callback(&progress));
        record.depth = Some(depth);
        record.history.push(progress);
    }

    /// Records that an engine starts again from depth zero.
    pub fn restart(&self, engine: &'static str) {
        self.lock().depths.remove(engine);
    }

    /// How many depths an engine has checked, from zero on.
    pub fn depths_of(&self, engine: &'static str) -> usize {
        self.lock().depths.get(engine).copied().unwrap_or_default()
    }

    /// Records how many distinct states a search has met.
    pub fn count_states(&self, states: u64) {
        let mut record = self.lock();
        record.states = record.states.max(Some(states));
    }

    /// The greatest depth that is fully checked.
    pub fn depth(&self) -> Option<usize> {
        self.lock().depth
    }

    pub fn record(&self) -> Record {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
