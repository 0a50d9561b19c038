//! Runs a command's work on a thread of its own, while this one shows progress and keeps the limits.

use crate::ending::Ending;
use crate::options::{Limits, SpecOptions};
use bmc::{Budget, Checker, Error, Explanation, Outcome, Progress, Report, Spec};
use indicatif::ProgressBar;
use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
/// Shorter runs show no progress.
const QUIET: Duration = Duration::from_millis(400);
/// How long work may take to stop by itself once its budget has ended.
const GRACE: Duration = Duration::from_millis(400);
/// Address space for dropping and comparing deeply nested values. Only what is used takes memory.
pub const STACK_BYTES: usize = 256 << 20;

/// What a command's work shares with its supervisor.
#[derive(Clone)]
pub struct Session {
    pub json: bool,
    budget: Budget,
    latest: Arc<Mutex<Option<Progress>>>,
}

impl Session {
    /// Loads the spec for the rest of the process, which then need not spend time on freeing it.
    pub fn load(&self, options: &SpecOptions) -> Result<&'static Spec, Error> {
        Ok(Box::leak(Box::new(options.loader().budget(self.budget.clone()).load(&options.file)?)))
    }

    /// Makes a check obey this session's limits and report its progress.
    pub fn watch(&self, checker: Checker) -> Checker {
        let latest = self.latest.clone();
        let note = move |progress: &Progress| {
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress.clone());
        };
        checker.budget(self.budget.clone()).on_progress(note)
    }

    /// Why a report's trace ends badly.
    pub fn explain(&self, report: &Report) -> Option<Explanation> {
        report.explain(&self.budget)
    }

    pub fn budget(&self) -> Budget {
        self.budget.clone()
    }

    fn latest(&self) -> Option<Progress> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn status(&self, elapsed: Duration) -> String {
        let reached = self.latest().map_or("starting".to_owned(), |Progress { depth, figures, .. }| {
            let start = format!("no counterexample to depth {depth}");
            figures.iter().fold(start, |line, (name, figure)| format!("{line}, {name} {figure}"))
        });
        format!("{} s: {reached}", elapsed.as_secs())
    }
}

/// Runs `work` until it ends, or until shortly after a limit or Ctrl-C.
pub fn supervise(
    limits: impl Into<Limits>,
    json: bool,
    work: impl FnOnce(&Session) -> Result<Ending, Error> + Send + 'static,
) -> Ending {
    let (start, Limits { timeout, memory }) = (Instant::now(), limits.into());
    let budget = Budget::default().child(timeout.and_then(|timeout| start.checked_add(timeout)));
    let budget = budget.within_memory(memory.unwrap_or_else(Checker::default_memory));
    let session = Session { json, budget: budget.clone(), latest: Arc::default() };
    // Without a handler Ctrl-C still ends the process, only with no report.
    ctrlc::set_handler(move || budget.cancel()).ok();
    let (sender, receiver) = mpsc::channel();
    let shared = session.clone();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(work(&shared)).ok());
    let result = match worker {
        Ok(_) => wait(&session, &receiver, start),
        Err(error) => Err(Error::refusal(format!("cannot start a thread: {error}"))),
    };
    result.unwrap_or_else(Ending::of_error)
}

fn wait(session: &Session, result: &mpsc::Receiver<Result<Ending, Error>>, start: Instant) -> Result<Ending, Error> {
    let mut spinner = None;
    let mut stopped_at = None;
    let result = loop {
        match result.recv_timeout(TICK) {
            Ok(result) => break result,
            Err(RecvTimeoutError::Disconnected) => break Err(Error::Internal("the check panicked".to_owned())),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(reason) = session.budget.check()
            && stopped_at.get_or_insert_with(Instant::now).elapsed() >= GRACE
        {
            let steps = session.latest().map(|progress| progress.depth);
            break Ok(Ending::of_outcome(&Outcome::Unknown { reason, steps }, steps));
        }
        if start.elapsed() >= QUIET && std::io::stderr().is_terminal() {
            let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(session.status(start.elapsed()));
            spinner.tick();
        }
    };
    spinner.iter().for_each(ProgressBar::finish_and_clear);
    result
}
