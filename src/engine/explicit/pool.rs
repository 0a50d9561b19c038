//! Shares work among threads so that the results do not depend on how many there are.

use super::worker::Worker;
use crate::engine::Task;
use bmc_ir::Stop;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The number of states that a thread takes at a time.
const CHUNK: usize = 16;
/// Enough work for each thread that starting it costs little.
const CHUNKS_PER_THREAD: usize = 128;

/// One worker for each thread, made when it is first needed.
pub struct Pool<'t> {
    task: &'t Task,
    workers: Vec<Worker<'t>>,
}

impl<'t> Pool<'t> {
    pub fn new(task: &'t Task) -> Pool<'t> {
        Pool { task, workers: vec![Worker::new(task)] }
    }

    pub fn worker(&mut self) -> &mut Worker<'t> {
        &mut self.workers[0]
    }

    /// How many states to give to one call of [`Pool::map`].
    pub fn round(&self) -> usize {
        if self.task.threads == 1 { CHUNK } else { self.task.threads.saturating_mul(CHUNK * CHUNKS_PER_THREAD) }
    }

    /// The results of `work` on successive chunks of the states, in order.
    pub fn map<T: Send>(
        &mut self,
        states: &[usize],
        work: impl Fn(&mut Worker, &[usize]) -> Result<T, Stop> + Sync,
    ) -> Vec<Result<T, Stop>> {
        let chunks: Vec<&[usize]> = states.chunks(CHUNK).collect();
        let threads = self.task.threads.min(chunks.len().div_ceil(2)).max(1);
        self.workers.resize_with(threads.max(self.workers.len()), || Worker::new(self.task));
        let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let drain = |worker: &mut Worker| {
            let taken =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|at| *at < chunks.len());
            let done: Vec<_> = taken.map(|at| (at, work(worker, chunks[at]))).collect();
            results.lock().expect("no panic under this lock").extend(done);
        };
        let (own, others) = self.workers[..threads].split_first_mut().expect("at least one thread");
        thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the rest.
            others.iter_mut().for_each(|worker| drop(thread::Builder::new().spawn_scoped(scope, || drain(worker))));
            drain(own);
        });
        let mut results = results.into_inner().expect("no panic under this lock");
        results.sort_unstable_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
