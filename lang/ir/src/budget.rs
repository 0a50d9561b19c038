//! Limits on time and memory, and cancellation, shared by every phase of a run.

use crate::ceiling::Ceiling;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Why work ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The deadline passed.
    #[error("the time limit was reached")]
    Timeout,
    /// The process came to hold this many megabytes.
    #[error("the memory limit of {0} MB was reached")]
    Memory(usize),
    /// [`Budget::cancel`] was called.
    #[error("the run was cancelled")]
    Cancelled,
    /// A stated limit on size or depth was passed, or a solver gave up.
    #[error("{0}")]
    Limit(String),
}

/// A deadline, a memory limit and a cancel flag. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Budget(Arc<Limits>);

#[derive(Default)]
struct Limits {
    cancelled: AtomicBool,
    deadline: Option<Instant>,
    ceiling: Option<Ceiling>,
    parent: Option<Budget>,
    pause: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl fmt::Debug for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Limits").field("cancelled", &self.cancelled).field("deadline", &self.deadline).finish()
    }
}

impl Budget {
    /// A budget that ends with this one or at `deadline`, and can be cancelled without affecting this one.
    pub fn child(&self, deadline: Option<Instant>) -> Budget {
        Budget(Arc::new(Limits { deadline, parent: Some(self.clone()), ..Limits::default() }))
    }

    /// A budget that ends with this one, or once the resident size of the whole process reaches so many megabytes.
    pub fn within_memory(&self, megabytes: usize) -> Budget {
        let ceiling = Some(Ceiling::new(megabytes));
        Budget(Arc::new(Limits { ceiling, parent: Some(self.clone()), ..Limits::default() }))
    }

    /// The tightest memory limit on this budget, in megabytes.
    pub fn memory(&self) -> Option<usize> {
        let own = self.0.ceiling.as_ref().map(|ceiling| ceiling.megabytes);
        own.into_iter().chain(self.0.parent.as_ref().and_then(Budget::memory)).min()
    }

    /// A budget that ends with this one, and calls `pause` at each check. A scheduler can hold up the work there.
    pub fn pausing(&self, pause: Arc<dyn Fn() + Send + Sync>) -> Budget {
        Budget(Arc::new(Limits { parent: Some(self.clone()), pause: Some(pause), ..Limits::default() }))
    }

    /// Stops all work under this budget.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once work must stop. It reads the clock, so hot loops call it every few thousand rounds.
    pub fn check(&self) -> Result<(), Stop> {
        self.0.pause.iter().for_each(|pause| pause());
        if let Some(parent) = &self.0.parent {
            parent.check()?;
        }
        if self.0.cancelled.load(Ordering::Relaxed) {
            Err(Stop::Cancelled)
        } else if self.0.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Timeout)
        } else if let Some(ceiling) = self.0.ceiling.as_ref().filter(|ceiling| ceiling.is_reached()) {
            Err(Stop::Memory(ceiling.megabytes))
        } else {
            Ok(())
        }
    }
}
