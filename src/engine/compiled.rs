//! Engines that run on a step compiled once. When they find a state that leaves its layout, it is widened and they
//! start again.

use super::pace::Role;
use super::portfolio::{Entry, Seat, entry};
use super::symbolic::{Halt, Session, confirm, interrupt};
use super::{Deadlock, Task, Verdict};
use bmc_encodings::{Compiled, Compiler, Encoder, Purpose};
use bmc_eval::{Check, Claim, Evaluator, Fault, Random, Witness};
use bmc_ir::{Budget, State, Stop};
use bmc_search::{Depth, Host, Outcome, Path, Search, Target};
use rand::SeedableRng;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

/// Random runs end after this many steps in a row that needed no more room, or this many in all.
const QUIET_STEPS: usize = 40;
const MOST_STEPS: usize = 2000;
/// The length of those runs when the check has no bound.
const RUN_LENGTH: usize = 60;
/// How many successors of an escaping state are added to the layout.
const MOST_SUCCESSORS: usize = 256;
/// How many random runs look for a finding that lies too deep for the solvers.
const SAMPLES: usize = 1 << 16;

type Method = fn(&Search, &Host, &Task) -> Outcome;

const INDUCT: Entry<Method> = entry("induction", Role::Guesses, 1.0, 0, |search, host, _| search.induct(host));
const UNROLL: Entry<Method> = entry("unrolling", Role::Unrolls, 1.0, 500, |search, host, _| search.unroll(host));
const IC3: Entry<Method> = entry("IC3", Role::Persists, 0.5, 12000, |search, host, _| search.ic3(host));
const SAMPLE: Entry<Method> =
    entry("sampling", Role::Persists, 0.15, 100_000, |search, host, _| search.simulate(host, SAMPLES));

/// Unrolling with reductions, raced against the provers.
pub(super) fn reason(task: &Task, seat: Seat) {
    let methods = [
        (task.techniques.induction, INDUCT),
        (task.techniques.unrolling, UNROLL),
        (task.techniques.ic3, IC3),
        (task.techniques.induction, SAMPLE),
    ];
    let methods: Vec<_> = methods.into_iter().filter_map(|(is_on, method)| is_on.then_some(method)).collect();
    (seat.answer)(run(task, seat, Purpose::Reasoning, &methods).unwrap_or_else(Verdict::from));
}

/// Breadth-first search, many states to a word, in about this much memory, and at most half of the limit.
pub(super) fn enumerate<const MEGABYTES: usize>(task: &Task, seat: Seat) {
    let explore: Method = |search, host, task| {
        let megabytes = task.budget.memory().map_or(MEGABYTES, |limit| MEGABYTES.min(limit / 2));
        search.explore(host, task.threads, megabytes.saturating_mul(1 << 20))
    };
    let methods = [entry("enumeration", Role::Enumerates, 3.0, 0, explore)];
    (seat.answer)(run(task, seat, Purpose::Enumeration, &methods).unwrap_or_else(Verdict::from));
}

fn run(task: &Task, seat: Seat, purpose: Purpose, methods: &[Entry<Method>]) -> Result<Verdict, Halt> {
    let Seat { turn, pacer, answer } = seat;
    let encoder = Encoder::new(task.program.clone(), task.encoding.clone(), task.budget.clone(), Encoder::CAPACITY);
    let oracle = Rc::new(RefCell::new(Session::new(task)));
    let compiler = Compiler::new(encoder, oracle, purpose, task.deadlock == Deadlock::AnyState)?;
    let evaluator = Evaluator::new(&task.program, task.budget.clone());
    let mut guess = Guess { task, compiler, evaluator, random: Random::seed_from_u64(0) };
    guess.simulate(None)?;
    loop {
        let (circuit, compiled) = guess.compiler.compile()?;
        let search = Arc::new(Search::new(circuit, task.bound, task.techniques.reductions));
        let (round, (sender, outcomes)) = (CancelOnDrop(task.budget.child(None)), mpsc::channel());
        for &Entry { name, role, weight, delay, run: method } in methods {
            let (search, task, sender) = (search.clone(), task.clone(), sender.clone());
            task.progress.compiled_for(name);
            turn.spawn(pacer.share(name, role, weight), delay, &round.0, move |budget, _| {
                _ = sender.send(search_with(name, method, &search, &Task { budget, ..task }))
            });
        }
        drop(sender);
        loop {
            let Ok(outcome) = turn.idle(|| outcomes.recv()) else {
                return Err(Stop::Limit("no engine could decide the compiled step".to_owned()).into());
            };
            match outcome {
                Outcome::Proved => return Ok(Verdict::Complete),
                Outcome::Bounded => return Ok(Verdict::Holds),
                Outcome::NoInitialState => return Ok(Verdict::NoInitialState),
                Outcome::Stopped(stop @ bmc_search::Stop::Refuted(_)) => return Ok(Verdict::Failed(stop.to_string())),
                Outcome::Stopped(_) => {}
                Outcome::Found { target: Target::Escape, paths, .. } if guess.widen(&compiled, &paths)? => break,
                Outcome::Found { target, paths, shortest } => {
                    match guess.finding(&compiled, target, &paths[0], shortest)? {
                        found @ Verdict::Found { shortest: false, .. } => answer(found),
                        found => return Ok(found),
                    }
                }
            }
        }
    }
}

struct CancelOnDrop(Budget);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn search_with(name: &'static str, method: Method, search: &Search, task: &Task) -> Outcome {
    let progress = |depth: Depth| {
        depth.states.into_iter().for_each(|states| task.progress.count_states(states));
        task.progress.checked(name, depth.steps, &depth.figures);
    };
    let solver = || bmc_smt::solver(task.solver, interrupt(&task.budget));
    method(search, &Host { solver: &solver, interrupt: interrupt(&task.budget), progress: &progress }, task)
}

/// A layout, and the means to widen it.
struct Guess<'t> {
    task: &'t Task,
    compiler: Compiler,
    evaluator: Evaluator<'t>,
    random: Random,
}

impl Guess<'_> {
    /// Adds the states of random runs, from a state at some depth or from initial states.
    fn simulate(&mut self, from: Option<(&State, usize)>) -> Result<(), Stop> {
        let length =
            self.task.bound.unwrap_or(usize::MAX).saturating_sub(from.map_or(0, |(_, depth)| depth)).min(RUN_LENGTH);
        let mut quiet = 0;
        let mut run: Option<(State, usize)> = None;
        for _ in 0..MOST_STEPS {
            let before =
                run.take().filter(|(_, steps)| *steps < length).or_else(|| from.map(|(state, _)| (state.clone(), 0)));
            if let Some(state) = self.random_step(before.as_ref().map(|(state, _)| state))? {
                quiet = if self.compiler.include(&state)? { 0 } else { quiet };
                let is_inside = matches!(self.evaluator.check_constraints(&state, None)?, Check::Holds);
                run = is_inside.then(|| (state, before.map_or(0, |(_, steps)| steps + 1)));
            }
            quiet += 1;
            if quiet > QUIET_STEPS {
                break;
            }
        }
        Ok(())
    }

    fn random_step(&mut self, from: Option<&State>) -> Result<Option<State>, Stop> {
        let step = self.evaluator.random_step(from.map(|state| &state[..]), &mut self.random);
        self.task.budget.check().map(|()| step.ok().flatten().map(|step| step.state))
    }

    /// Makes room for the successors of escaping states. False if the first has an undefined step instead.
    fn widen(&mut self, compiled: &Compiled, paths: &[Path]) -> Result<bool, Halt> {
        if self.compiler.decode_failure(compiled, &paths[0].end).is_some() {
            return Ok(false);
        }
        let mut has_grown = false;
        for path in paths {
            let mut successors = self.compiler.decode_successors(compiled, &path.end);
            if let Some(state) = self.compiler.decode_state(compiled, &path.end) {
                // These only save rounds, so it does not matter if they cannot all be listed.
                let _: Result<(), Fault> = self.evaluator.successors(&state, |successor| {
                    successors.push(successor.state());
                    if successors.len() < MOST_SUCCESSORS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                });
            }
            for state in &successors {
                if self.compiler.include(state)? {
                    has_grown = true;
                    if matches!(self.evaluator.check_constraints(state, None)?, Check::Holds) {
                        self.simulate(Some((state, path.steps() + 1)))?;
                    }
                }
            }
        }
        if has_grown {
            return Ok(true);
        }
        Err(Stop::Limit("the layout of the state cannot be widened".to_owned()).into())
    }

    fn finding(&mut self, compiled: &Compiled, target: Target, path: &Path, shortest: bool) -> Result<Verdict, Halt> {
        let claim = match target {
            Target::Bad(Compiler::VIOLATION) => Claim::Violation,
            Target::Bad(Compiler::DEADLOCK) => Claim::Deadlock,
            Target::Bad(_) | Target::Escape => Claim::Error,
        };
        let states: Option<Vec<State>> =
            path.states().map(|cells| self.compiler.decode_state(compiled, cells)).collect();
        let moves = path.moves.iter().enumerate();
        let mut picks: Vec<_> = moves
            .map(|(at, fired)| self.compiler.decode_picks(compiled, at == 0, fired.command, &fired.values))
            .collect();
        picks.extend(self.compiler.decode_failure(compiled, &path.end).filter(|_| claim == Claim::Error));
        let witness = Witness { states: states.unwrap_or_default(), picks };
        // A path that is not known to be the best may end in a graver finding than the one that was looked for.
        let mut graver =
            [Claim::Violation, Claim::Error].into_iter().take_while(|graver| !shortest && *graver != claim);
        let found = graver.find_map(|graver| confirm(self.task, &witness, graver).ok());
        // A cut counts as an error, and may hide a violation of the same length.
        let shortest = shortest && !(claim == Claim::Error && self.compiler.is_truncated());
        match found.map_or_else(|| confirm(self.task, &witness, claim), Ok) {
            Ok(finding) => Ok(Verdict::Found { finding, shortest }),
            // The step that runs at each depth starts again with more capacity, and will decide.
            Err(Halt::Unconfirmed(reason)) if self.compiler.is_truncated() => Err(Stop::Limit(reason).into()),
            Err(halt) => Err(halt),
        }
    }
}
