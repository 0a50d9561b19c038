//! A limit on the memory of the process. Its resident size counts the solvers too, which no allocator of ours sees.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

/// Asking the system takes some microseconds, and a process grows by some tens of megabytes at most in this time.
const MILLISECONDS_PER_LOOK: u64 = 10;

pub(crate) struct Ceiling {
    pub megabytes: usize,
    start: Instant,
    /// The number of the last interval since `start` in which the size was looked at.
    interval: AtomicU64,
    is_reached: AtomicBool,
}

impl Ceiling {
    pub fn new(megabytes: usize) -> Ceiling {
        Ceiling { megabytes, start: Instant::now(), interval: AtomicU64::new(0), is_reached: AtomicBool::new(false) }
    }

    /// Once true it stays so, because work that stopped frees its memory before its caller asks why.
    pub fn is_reached(&self) -> bool {
        let interval = self.start.elapsed().as_millis() as u64 / MILLISECONDS_PER_LOOK;
        // Reading first keeps threads from fighting over the cache line.
        if self.interval.load(Ordering::Relaxed) < interval
            && self.interval.fetch_max(interval, Ordering::Relaxed) < interval
            && memory_stats::memory_stats().is_some_and(|usage| usage.physical_mem >> 20 >= self.megabytes)
        {
            self.is_reached.store(true, Ordering::Relaxed);
        }
        self.is_reached.load(Ordering::Relaxed)
    }
}
