//! Sharing a few cores among more engines. Each has a thread, and waits for its turn whenever it polls its budget.

use super::pace::Share;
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
    /// What the engine that was last given a turn had had.
    front: Duration,
}

/// One engine's claim to a core.
pub(crate) struct Turn {
    turns: Arc<Turns>,
    thread: ThreadId,
    clock: Mutex<Clock>,
}

struct Clock {
    share: Share,
    spent: Duration,
    /// The sum of the turns so far, each divided by the share.
    had: Duration,
    /// When those were last added to.
    since: Instant,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Turns {
    pub fn new(cores: usize) -> Arc<Turns> {
        Arc::new(Turns {
            queue: Mutex::new(Queue { free: cores, waiting: Vec::new(), tickets: 0, front: Duration::ZERO }),
            changed: Condvar::new(),
        })
    }

    /// Starts an engine that gets time in proportion to `share`, once the others have had `delay`.
    ///
    /// Nobody waits for the thread: it ends by itself soon after the budget does.
    pub fn spawn(
        self: &Arc<Turns>,
        share: Share,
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
                clock: Mutex::new(Clock { share, spent: Duration::ZERO, had: delay, since: Instant::now() }),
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
        (queue.free, queue.front) = (queue.free - 1, place.0);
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
    /// Starts another engine, once the others have had `delay` more than this one has now.
    pub fn spawn(
        &self,
        share: Share,
        delay: Duration,
        budget: &Budget,
        engine: impl FnOnce(Budget, &Turn) + Send + 'static,
    ) {
        self.turns.spawn(share, self.had() + delay, budget, engine);
    }

    /// Lets others run during a wait, which earns no extra time afterwards.
    pub fn idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        let had = self.had();
        self.turns.leave();
        let result = wait();
        let had = had.max(lock(&self.turns.queue).front);
        self.turns.wait(self.turns.enqueue(had));
        let mut clock = lock(&self.clock);
        (clock.had, clock.since) = (had, Instant::now());
        result
    }

    fn had(&self) -> Duration {
        let (clock, now) = (&mut *lock(&self.clock), Instant::now());
        let turn = now - std::mem::replace(&mut clock.since, now);
        clock.spent += turn;
        clock.had += turn.div_f64((clock.share)(clock.spent));
        clock.had
    }

    fn pause(&self) {
        let is_over = |clock: &Clock| clock.since.elapsed() >= (clock.spent / 8).clamp(SHORTEST_TURN, LONGEST_TURN);
        if !is_over(&lock(&self.clock)) || thread::current().id() != self.thread {
            return;
        }
        let had = self.had();
        if lock(&self.turns.queue).waiting.iter().any(|(other, _)| *other < had) {
            self.idle(|| ());
        }
    }
}
