//! What a check cost.

use crate::Progress;
use std::fs;
use std::time::Duration;

/// Where a check's time and memory went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The CPU time of parsing, typechecking and lowering the spec.
    pub loading: Duration,
    /// Each depth as it was fully checked, and then that of the finding if its engine gave figures.
    pub depths: Vec<Progress>,
    /// The most memory that the whole process has held, in bytes. It is only known on Linux.
    pub peak_memory: Option<u64>,
}

/// `getrusage` would not do, since its peak starts at that of the process that launched this one.
pub(crate) fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_circumfix("VmHWM:", "kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}
