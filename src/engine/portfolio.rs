//! Racing engines. Only an answer that no other engine could improve on ends the race, so the verdict and the length
//! do not depend on who wins.

use super::pace::{Pacer, Role};
use super::turns::{Turn, Turns};
use super::{Deadlock, Engine, Task, Verdict, compiled, explicit, hunt, symbolic};
use bmc_ir::{Finding, Stop};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// How often the budget is looked at while engines run. They may be in a call that cannot be interrupted.
const POLL: Duration = Duration::from_millis(20);
/// How often the depth is looked at while a finding waits to be shown shortest.
const EAGER_POLL: Duration = Duration::from_millis(1);

/// Takes an engine's answers. Any that are not final may come before its last.
pub(super) type Answers<'a> = &'a dyn Fn(Verdict);

/// What an engine has besides its task.
#[derive(Clone, Copy)]
pub(super) struct Seat<'a> {
    pub turn: &'a Turn,
    pub pacer: &'a Arc<Pacer>,
    pub answer: Answers<'a>,
}

/// An engine, and the time that it gets.
pub(super) struct Entry<Run> {
    /// The name under which it reports its depths.
    pub name: &'static str,
    pub role: Role,
    pub weight: f64,
    /// How long the others run before this one starts, when they must share a core.
    pub delay: Duration,
    pub run: Run,
}

pub(super) const fn entry<Run>(name: &'static str, role: Role, weight: f64, delay_micros: u64, run: Run) -> Entry<Run> {
    Entry { name, role, weight, delay: Duration::from_micros(delay_micros), run }
}

type Racer = Entry<fn(&Task, Seat)>;

const STEP: Racer = entry("stepping", Role::Unrolls, 1.0, 0, |task, seat| {
    let encoding = task.encoding.rival().unwrap_or_else(|| task.encoding.clone());
    (seat.answer)(symbolic::check(&Task { encoding, ..task.clone() }, "stepping"));
});
const STEP_AGAIN: Racer =
    entry("restepping", Role::Unrolls, 0.7, 30_000, |task, seat| (seat.answer)(symbolic::check(task, "restepping")));
const EVALUATE: Racer =
    entry("explicit", Role::Enumerates, 0.5, 500, |task, seat| (seat.answer)(explicit::check(task)));
const HUNT: Racer = entry("hunting", Role::Persists, 0.1, 150_000, |task, seat| (seat.answer)(hunt::check(task)));
const REASON: Racer = entry("compiling", Role::Persists, 1.3, 1000, compiled::reason);
const ENUMERATE: Racer = entry("compiling", Role::Persists, 1.0, 2000, compiled::enumerate::<{ usize::MAX }>);
/// Solvers can reach a bound too, so beside them enumeration gives up before it takes much memory or time.
const ENUMERATE_SOME: Racer = entry("compiling", Role::Guesses, 1.0, 500, compiled::enumerate::<256>);

/// The first entry suits every spec, unless it is switched off, and its reason for stopping is the one reported.
fn entries(engine: Engine, task: &Task) -> Vec<Racer> {
    let (techniques, is_symbolic, is_explicit) =
        (task.techniques, engine != Engine::Explicit, engine != Engine::Symbolic);
    if is_symbolic && task.smt_dump.is_some() {
        // A script must be the dialogue of one solver.
        return vec![STEP];
    }
    // A circuit cannot ask whether all paths are stuck.
    let compiles = task.deadlock != Deadlock::AllPaths;
    let entries = [
        (STEP, is_symbolic && techniques.stepping),
        (STEP_AGAIN, is_symbolic && techniques.stepping && task.encoding.rival().is_some()),
        (EVALUATE, is_explicit && techniques.evaluation),
        (HUNT, is_symbolic && is_explicit && techniques.evaluation && !task.model.invariants.is_empty()),
        (REASON, is_symbolic && compiles && (techniques.unrolling || techniques.induction || techniques.ic3)),
        (
            if is_symbolic && task.bound.is_some() { ENUMERATE_SOME } else { ENUMERATE },
            is_explicit && compiles && techniques.enumeration,
        ),
    ];
    entries.into_iter().filter_map(|(entry, is_on)| is_on.then_some(entry)).collect()
}

pub(super) fn race(engine: Engine, task: &Task) -> Verdict {
    run(entries(engine, task), engine, task)
}

/// Runs the entries until one has a final answer.
pub(super) fn run(
    entries: Vec<Entry<impl FnOnce(&Task, Seat) + Send + 'static>>,
    engine: Engine,
    task: &Task,
) -> Verdict {
    // Explicit searches spread over the cores themselves, so alone they take turns on all of them at once.
    let (cores, threads) = if engine == Engine::Explicit { (1, task.threads) } else { (task.threads, 1) };
    let (turns, budget, (sender, answers)) = (Turns::new(cores), task.budget.child(None), mpsc::channel());
    let pacer = Pacer::new(task);
    for (rank, entry) in entries.into_iter().enumerate() {
        let (task, sender): (_, Sender<(usize, Verdict)>) = (Task { threads, ..task.clone() }, sender.clone());
        let (share, pacer) = (pacer.share(entry.name, entry.role, entry.weight), pacer.clone());
        // A store of states grows steadily, so it makes way for the solvers before it ends the run for all.
        let limit = budget.memory().filter(|_| engine == Engine::Auto && matches!(entry.role, Role::Enumerates));
        let budget = limit.map_or(budget.clone(), |limit| budget.within_memory(limit / 4 * 3));
        turns.spawn(share, entry.delay, &budget, move |budget, turn| {
            let answer = &|verdict| _ = sender.send((rank, verdict));
            (entry.run)(&Task { budget, ..task }, Seat { turn, pacer: &pacer, answer });
        });
    }
    drop(sender);
    let mut standing = Standing::default();
    let verdict = loop {
        if let Some(finding) = standing.take_if_shortest(task.progress.depth()) {
            break Verdict::Found { finding, shortest: true };
        }
        match answers.recv_timeout(if standing.finding.is_some() { EAGER_POLL } else { POLL }) {
            Ok((rank, verdict)) => {
                if let Some(verdict) = standing.hear(rank, verdict) {
                    break verdict;
                }
            }
            Err(RecvTimeoutError::Timeout) if task.budget.check().is_ok() => {}
            Err(_) => break standing.unfinished(task.budget.check().err()),
        }
    };
    budget.cancel();
    verdict
}

/// What is known before a final answer.
#[derive(Default)]
struct Standing {
    /// The shortest finding so far, which is not known to be the shortest of all.
    finding: Option<Finding>,
    stop: Option<Stop>,
}

impl Standing {
    /// Nothing comes before a violation of the same length, so one just past the checked depth cannot be bettered.
    fn take_if_shortest(&mut self, checked: Option<usize>) -> Option<Finding> {
        let next = checked.map_or(0, |depth| depth + 1);
        self.finding.take_if(|finding| matches!(finding, Finding::Violation { .. }) && finding.trace().steps() == next)
    }

    fn hear(&mut self, rank: usize, verdict: Verdict) -> Option<Verdict> {
        let known = self.finding.as_ref().map(|finding| finding.trace().steps());
        let is_shorter = |finding: &Finding| known.is_none_or(|known| finding.trace().steps() <= known);
        match verdict {
            Verdict::Stopped(stop) if rank == 0 => self.stop = Some(stop),
            Verdict::Stopped(_) => {}
            Verdict::Found { finding, shortest: false } if is_shorter(&finding) => self.finding = Some(finding),
            Verdict::Found { shortest: false, .. } => {}
            Verdict::Found { ref finding, .. } if is_shorter(finding) => return Some(verdict),
            _ if known.is_none() || matches!(verdict, Verdict::Failed(_)) => return Some(verdict),
            _ => return Some(Verdict::Failed("one engine missed a trace that another found".to_owned())),
        }
        None
    }

    fn unfinished(self, spent: Option<Stop>) -> Verdict {
        match (self.finding, spent.or(self.stop)) {
            (Some(finding), _) => Verdict::Found { finding, shortest: false },
            (None, Some(stop)) => Verdict::Stopped(stop),
            (None, None) => Verdict::Failed("an engine ended without an answer".to_owned()),
        }
    }
}
