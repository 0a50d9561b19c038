//! Sharing a few cores among more engines. Each has a thread, and waits for its turn whenever it polls its budget.

use bmc_ir::Budget;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const SHORTEST_TURN: Duration = Duration::from_micros(500);
const LONGEST_TURN: Duration = Duration::from_millis(50);
/// Engines grow their stacks on demand, but solvers do not.
const STACK_BYTES: usize = 64 << 20;

/// The cores, and who waits for one.
pub(crate) struct Turns {
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    free: usize,
    /// The time each waiter has had, divided by its share, and its ticket. The least goes first.
    waiting: Vec<(Duration, usize)>,
    tickets: usize,
}

/// One engine's claim to a core.
pub(crate) struct Turn {
    turns: Arc<Turns>,
    thread: ThreadId,
    share: f64,
    /// The time had so far, divided by the share, and when that was last added to.
    clock: Mutex<(Duration, Instant)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Turns {
    pub fn new(cores: usize) -> Arc<Turns> {
        Arc::new(Turns {
            queue: Mutex::new(Queue { free: cores, waiting: Vec::new(), tickets: 0 }),
            changed: Condvar::new(),
        })
    }

    /// Starts an engine that gets time in proportion to `share`, once the others have had `delay`.
    ///
    /// Nobody waits for the thread: it ends by itself soon after the budget does.
    pub fn spawn(
        self: &Arc<Turns>,
        share: f64,
        delay: Duration,
        budget: &Budget,
        engine: impl FnOnce(Budget, &Turn) + Send + 'static,
    ) {
        let (turns, budget, place) = (self.clone(), budget.clone(), self.enqueue(delay));
        let run = move || {
            turns.wait(place);
            let turn = Arc::new(Turn {
                turns,
                thread: thread::current().id(),
                share,
                clock: Mutex::new((delay, Instant::now())),
            });
            let _leaves_even_on_panic = Leave(&turn.turns);
            let pausing = Arc::clone(&turn);
            if budget.check().is_ok() {
                engine(budget.pausing(Arc::new(move || pausing.pause())), &turn);
            }
        };
        if thread::Builder::new().stack_size(STACK_BYTES).spawn(run).is_err() {
            lock(&self.queue).waiting.retain(|waiter| *waiter != place);
            self.changed.notify_all();
        }
    }

    fn enqueue(&self, had: Duration) -> (Duration, usize) {
        let mut queue = lock(&self.queue);
        queue.tickets += 1;
        let place = (had, queue.tickets);
        queue.waiting.push(place);
        place
    }

    fn wait(&self, place: (Duration, usize)) {
        let is_not_next = |queue: &mut Queue| queue.free == 0 || queue.waiting.iter().min() != Some(&place);
        let mut queue = self.changed.wait_while(lock(&self.queue), is_not_next).unwrap_or_else(PoisonError::into_inner);
        queue.free -= 1;
        queue.waiting.retain(|waiter| *waiter != place);
        if queue.free > 0 {
            self.changed.notify_all();
        }
    }

    fn leave(&self) {
        lock(&self.queue).free += 1;
        self.changed.notify_all();
    }
}

struct Leave<'t>(&'t Turns);

impl Drop for Leave<'_> {
    fn drop(&mut self) {
        self.0.leave();
    }
}

impl Turn {
    /// Starts another engine, level with this one.
    pub fn spawn(&self, share: f64, budget: &Budget, engine: impl FnOnce(Budget, &Turn) + Send + 'static) {
        self.turns.spawn(share, self.had(), budget, engine);
    }

    /// Lets others run during a wait.
    pub fn idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        let had = self.had();
        self.turns.leave();
        let result = wait();
        self.turns.wait(self.turns.enqueue(had));
        lock(&self.clock).1 = Instant::now();
        result
    }

    fn had(&self) -> Duration {
        let (mut clock, now) = (lock(&self.clock), Instant::now());
        *clock = (clock.0 + (now - clock.1).div_f64(self.share), now);
        clock.0
    }

    fn pause(&self) {
        let (had, since) = *lock(&self.clock);
        if since.elapsed() < (had / 8).clamp(SHORTEST_TURN, LONGEST_TURN) || thread::current().id() != self.thread {
            return;
        }
        let had = self.had();
        if lock(&self.turns.queue).waiting.iter().any(|(other, _)| *other < had) {
            self.idle(|| ());
        }
    }
}
