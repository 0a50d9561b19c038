//! How far a check has come, and what each depth cost.

use crate::stats::peak_memory;
use bmc_smt::Statistics;
use cpu_time::ThreadTime;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// Depths that follow each other faster than this share one reading of the peak memory, which takes a file's read.
const MEMORY_INTERVAL: Duration = Duration::from_millis(2);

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
    /// The CPU time that the engine has spent outside its solver, if it has one.
    pub encoding: Option<Duration>,
    /// The CPU time that it has spent in its solver, which includes handing it the terms.
    pub solving: Option<Duration>,
    /// As [`Stats::peak_memory`](crate::Stats::peak_memory), at this point.
    pub peak_memory: Option<u64>,
    /// The engine's running totals, such as `states` or `clauses`.
    pub figures: Vec<(&'static str, u64)>,
}

impl Progress {
    /// One of the [`figures`](Progress::figures).
    pub fn figure(&self, name: &str) -> Option<u64> {
        self.figures.iter().find(|(known, _)| *known == name).map(|(_, figure)| *figure)
    }
}

pub(crate) type Callback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// Collects progress from engines on any thread.
pub(crate) struct Tracker {
    start: Instant,
    /// The thread that began the check, and its CPU time then. Any other thread is new, and runs one engine.
    caller: (ThreadId, Duration),
    callback: Option<Callback>,
    record: Mutex<Record>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub depth: Option<usize>,
    pub states: Option<u64>,
    history: Vec<Progress>,
    /// Each engine's figures when it came upon a finding.
    findings: Vec<Progress>,
    /// The CPU time that another thread spent on compiling each engine's input.
    compiling: HashMap<&'static str, Duration>,
    memory: Option<(Instant, Option<u64>)>,
    /// How many depths each engine has checked since it last started.
    depths: HashMap<&'static str, usize>,
}

impl Record {
    /// The depths that were checked, and that of a finding of so many steps.
    pub fn depths(&self, finding: Option<usize>) -> Vec<Progress> {
        let last = self.findings.iter().find(|found| Some(found.depth) == finding && finding > self.depth);
        self.history.iter().chain(last).cloned().collect()
    }

    fn peak_memory(&mut self) -> Option<u64> {
        self.memory.take_if(|(read_at, _)| read_at.elapsed() >= MEMORY_INTERVAL);
        self.memory.get_or_insert_with(|| (Instant::now(), peak_memory())).1
    }
}

impl Tracker {
    pub fn new(start: Instant, depth: Option<usize>, callback: Option<Callback>) -> Tracker {
        let caller = (thread::current().id(), ThreadTime::now().as_duration());
        Tracker { start, caller, callback, record: Mutex::new(Record { depth, ..Record::default() }) }
    }

    /// Records that `depth` is fully checked. Only the first engine to get there is heard. Like the next two,
    /// it reads the CPU time of the thread that calls it.
    pub fn checked(&self, engine: &'static str, depth: usize, figures: &[(&'static str, u64)]) {
        let mut record = self.lock();
        record.depths.insert(engine, depth + 1);
        if record.depth >= Some(depth) {
            return;
        }
        let progress = self.measure(&mut record, engine, depth, figures);
        // Called under the lock, so that the callback sees depths in order.
        self.callback.iter().for_each(|callback| callback(&progress));
        record.depth = Some(depth);
        record.history.push(progress);
    }

    /// Records what it cost to come upon a finding of `depth` steps.
    pub fn found(&self, engine: &'static str, depth: usize, figures: &[(&'static str, u64)]) {
        let mut record = self.lock();
        let progress = self.measure(&mut record, engine, depth, figures);
        record.findings.push(progress);
    }

    /// Counts this thread's work so far as encoding by an engine that will run on another.
    pub fn compiled_for(&self, engine: &'static str) {
        self.lock().compiling.insert(engine, self.thread_time());
    }

    fn measure(
        &self,
        record: &mut Record,
        engine: &'static str,
        depth: usize,
        figures: &[(&'static str, u64)],
    ) -> Progress {
        let (times, figures): (Vec<(&str, u64)>, _) =
            figures.iter().partition(|(name, _)| *name == Statistics::NANOSECONDS);
        let solving = times.first().map(|&(_, time)| Duration::from_nanos(time));
        let compiling = record.compiling.get(engine).copied().unwrap_or_default();
        let encoding = solving.map(|solving| compiling + self.thread_time().saturating_sub(solving));
        let (elapsed, peak_memory) = (self.start.elapsed(), record.peak_memory());
        Progress { engine, depth, elapsed, encoding, solving, peak_memory, figures }
    }

    fn thread_time(&self) -> Duration {
        let (caller, before) = self.caller;
        ThreadTime::now().as_duration() - if thread::current().id() == caller { before } else { Duration::ZERO }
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
