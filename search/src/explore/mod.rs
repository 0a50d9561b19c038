//! Breadth-first search, many states to a word.

mod compile;
mod initial;
mod layout;
mod machine;
mod program;
mod sleep;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use bmc_smt::Circuit;

use crate::{Depth, Host, Outcome, Path, Search, Stop, Target};
use compile::Compiled;
use machine::{BATCH, Lanes, Machine};
use table::{Candidates, Level, NO_STATE, Origin, StateId, Table};

/// With several threads, how many states each takes between two meetings.
const SHARE: usize = 8 * BATCH;
/// The most paths that are given for an escape.
const MAX_ESCAPES: usize = 32;

pub(crate) fn run(search: &Search, host: &Host, threads: usize, memory: usize) -> Result<Outcome, Stop> {
    let circuit = &search.circuit;
    let compiled = Compiled::new(search, host)?;
    let table = Table::new(compiled.layout.width(), threads);
    let workers = (0..threads).map(|_| Worker::new(&compiled)).collect();
    let mut explorer = Explorer { circuit, host, compiled: &compiled, table, workers, memory };
    let mut level = explorer.initial_level()?;
    if level.ids.is_empty() {
        return Ok(Outcome::NoInitialState);
    }
    let (mut next, mut depth, mut states, mut stored) = (Level::default(), 0, 0, 0);
    loop {
        let at_bound = search.bound == Some(depth);
        let survey = explorer.sweep(&level, &mut next, at_bound)?;
        let target = survey.target();
        if let Some(target) = target.filter(|&target| search.is_within_bound(target, depth)) {
            return Ok(Outcome::Found { target, paths: explorer.paths(&survey, target)?, shortest: true });
        }
        (states, stored) = (states + survey.counted, stored + level.ids.len() as u64);
        let figures = vec![("states", states), ("stored states", stored), ("bytes", explorer.table.bytes() as u64)];
        (host.progress)(Depth { steps: depth, states: Some(states), figures });
        if target.is_none() {
            search.knowledge.mark_clear(depth);
            if next.ids.is_empty() {
                return Ok(Outcome::Proved);
            }
        }
        if at_bound {
            return Ok(Outcome::Bounded);
        }
        std::mem::swap(&mut level, &mut next);
        next.clear();
        depth += 1;
    }
}

fn pieces(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    whole.clone().step_by(size).map(move |start| start..whole.end.min(start + size))
}

/// Does the first job on this thread, and each other one on its own.
fn in_parallel<T: Send>(jobs: &mut [T], work: impl Fn(&mut T) + Sync) {
    match jobs {
        [] => {}
        [only] => work(only),
        [first, rest @ ..] => std::thread::scope(|scope| {
            for job in rest {
                scope.spawn(|| work(job));
            }
            work(first);
        }),
    }
}

/// What the tests say of some states.
#[derive(Default)]
struct Survey {
    counted: u64,
    /// By probe, the first states that it holds in.
    hits: BTreeMap<(Target, usize), Vec<StateId>>,
}

impl Survey {
    fn target(&self) -> Option<Target> {
        self.hits.keys().next().map(|probe| probe.0)
    }

    fn note(&mut self, probe: (Target, usize), states: impl Iterator<Item = StateId>) {
        let known = self.hits.entry(probe).or_default();
        known.extend(states.take(MAX_ESCAPES - known.len()));
    }
}

struct Worker<'a> {
    compiled: &'a Compiled,
    machine: Machine<'a>,
    survey: Survey,
    successors: Candidates,
    asleep: Vec<Lanes>,
}

impl<'a> Worker<'a> {
    fn new(compiled: &'a Compiled) -> Worker<'a> {
        let (machine, asleep) = (Machine::new(&compiled.program), vec![Lanes::NONE; compiled.program.rules.len()]);
        Worker { compiled, machine, survey: Survey::default(), successors: Candidates::default(), asleep }
    }

    fn visit(&mut self, level: &Level, share: Range<usize>, expand: bool) {
        let width = self.compiled.layout.width();
        self.successors.clear();
        for batch in pieces(share, BATCH) {
            let (states, ids) = (&level.words[batch.start * width..batch.end * width], &level.ids[batch.clone()]);
            self.machine.load(states, width);
            self.survey.counted += self.machine.test(self.compiled.counted()).count();
            for (probe, (target, operand)) in self.compiled.probes().enumerate() {
                let hit = self.machine.test(operand);
                if hit.count() > 0 {
                    self.survey.note((target, probe), hit.iter().map(|lane| ids[lane]));
                }
            }
            if expand {
                self.compiled.sleepers.mark(&level.made_by[batch], &mut self.asleep);
                self.machine.expand(states, ids, width, &self.asleep, &mut self.successors);
            }
        }
        self.successors.seal(width);
    }
}

struct Explorer<'a> {
    circuit: &'a Circuit,
    host: &'a Host<'a>,
    compiled: &'a Compiled,
    table: Table,
    workers: Vec<Worker<'a>>,
    memory: usize,
}

impl Explorer<'_> {
    fn check_memory(&self, levels: usize) -> Result<(), Stop> {
        let is_full = self.table.is_full() || self.table.bytes() + levels > self.memory;
        if is_full { Err(Stop::GaveUp("the states do not fit in memory")) } else { Ok(()) }
    }

    fn initial_level(&mut self) -> Result<Level, Stop> {
        let (circuit, layout, host) = (self.circuit, &self.compiled.layout, self.host);
        let (mut level, mut found) = (Level::default(), Candidates::default());
        let mut flush = |found: &mut Candidates| {
            found.seal(layout.width());
            self.table.insert(&[found], &mut level);
            found.clear();
            self.check_memory(level.bytes())
        };
        for (index, command) in circuit.init.iter().enumerate() {
            initial::enumerate(circuit, layout, command, host, &mut |state| {
                found.words.extend_from_slice(state);
                found.origins.push(Origin { parent: NO_STATE, command: index as u32 });
                if found.origins.len() < BATCH { Ok(()) } else { flush(&mut found) }
            })?;
        }
        flush(&mut found)?;
        Ok(level)
    }

    /// Tests every state of a level, and fills the next one. After the last level, that need only show that it exists.
    fn sweep(&mut self, level: &Level, next: &mut Level, is_last: bool) -> Result<Survey, Stop> {
        let threads = self.workers.len();
        let share = if threads == 1 { BATCH } else { SHARE };
        let mut survey = Survey::default();
        for round in pieces(0..level.ids.len(), threads * share) {
            self.host.check_interrupt()?;
            self.check_memory(level.bytes() + next.bytes())?;
            let expand = survey.hits.is_empty() && (next.ids.is_empty() || !is_last);
            let mut jobs: Vec<_> = self.workers.iter_mut().zip(pieces(round, share)).collect();
            in_parallel(&mut jobs, |(worker, share)| worker.visit(level, share.clone(), expand));
            for (worker, _) in &mut jobs {
                let Survey { counted, hits } = std::mem::take(&mut worker.survey);
                survey.counted += counted;
                hits.into_iter().for_each(|(probe, states)| survey.note(probe, states.into_iter()));
            }
            self.table.insert(&jobs.iter().map(|job| &job.0.successors).collect::<Vec<_>>(), next);
        }
        Ok(survey)
    }

    /// One path to a bad state, or several to escapes, through as many different probes as there are.
    fn paths(&self, survey: &Survey, target: Target) -> Result<Vec<Path>, Stop> {
        let hits = || survey.hits.iter().filter(|hit| hit.0.0 == target);
        let nth_hits = |rank| hits().filter_map(move |(probe, states)| Some((probe.1, *states.get(rank)?)));
        let wanted = if target == Target::Escape { MAX_ESCAPES } else { 1 };
        (0..wanted).flat_map(nth_hits).take(wanted).map(|(probe, state)| self.path(probe, state)).collect()
    }

    fn path(&self, probe: usize, last: StateId) -> Result<Path, Stop> {
        let terms = &self.circuit.terms;
        let ((mut state, mut origin), mut moves) = (self.table.get(last), Vec::new());
        while origin.parent != NO_STATE {
            moves.push(self.compiled.step(terms, origin.command as usize));
            (state, origin) = self.table.get(origin.parent);
        }
        let first = self.compiled.layout.unpack(terms, state);
        moves.push(initial::first_move(self.circuit, origin.command as usize, &first, self.host)?);
        moves.reverse();
        Ok(Path::replay(self.circuit, moves, self.compiled.probe_inputs(terms, probe)))
    }
}
