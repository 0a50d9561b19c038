//! A thread that stops Z3's checks, since Z3 has no callback to ask whether it should.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::Interrupt;

const POLL: Duration = Duration::from_millis(5);

#[derive(Default)]
struct State {
    /// When the running check began and how long it may take, if there is one.
    running: Option<(Instant, Duration)>,
    stopped: bool,
    closed: bool,
}

pub(super) struct Watcher {
    state: Arc<Mutex<State>>,
    thread: Thread,
}

impl Watcher {
    /// `stop` is only called while [`watch`](Self::watch) is running.
    pub fn new(interrupt: Interrupt, stop: impl Fn() + Send + 'static) -> Watcher {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let thread = thread::spawn(move || {
            loop {
                let mut state = lock(&shared);
                let Some((start, limit)) = state.running else {
                    if state.closed {
                        return;
                    }
                    drop(state);
                    thread::park();
                    thread::sleep(POLL);
                    continue;
                };
                // Z3 misses a stop that comes just before its check begins, so it is repeated.
                if state.stopped || start.elapsed() >= limit || interrupt() {
                    state.stopped = true;
                    stop();
                }
                drop(state);
                thread::sleep(POLL);
            }
        });
        Watcher { state, thread: thread.thread().clone() }
    }

    /// The result of `check`, unless it was told to stop, on an interrupt or after `limit`.
    pub fn watch<T>(&self, limit: Duration, check: impl FnOnce() -> T) -> Option<T> {
        *lock(&self.state) = State { running: Some((Instant::now(), limit)), ..State::default() };
        self.thread.unpark();
        let result = check();
        (!std::mem::take(&mut *lock(&self.state)).stopped).then_some(result)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        *lock(&self.state) = State { closed: true, ..State::default() };
        self.thread.unpark();
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
