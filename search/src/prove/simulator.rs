//! Random runs of a system, 64 at a time.

use std::hash::{Hash, Hasher};

use bmc_smt::{Assignment, BigInt, Cell, Command, Id, Terms};
use num_traits::FromPrimitive;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHasher;

use super::lanes::{EXACT, Floats, LANES, Lanes, float, lanes_where};
use crate::bits::{mask, ones};
use crate::support::nodes_below;
use crate::system::{Phase, System};
use crate::{Host, Move, Outcome, Path, Search, Stop};

/// Integer inputs are drawn from about this many values nearest to zero. Guards rarely pass larger ones.
const SPREADS: [f64; 4] = [2.0, 4.0, 16.0, 1000.0];
/// How many times the inputs of the initial commands are drawn for one batch of runs.
const INIT_TRIES: usize = 4;

pub(super) struct Simulator<'a> {
    search: &'a Search,
    system: &'a System,
    lanes: Lanes,
    init_nodes: Vec<Id>,
    step_nodes: Vec<Id>,
    random: SmallRng,
}

/// What was drawn for one move in all lanes.
struct Draw {
    /// The lanes that were in a state with a target.
    hit: u64,
    moved: u64,
    commands: [u32; LANES],
    /// The lanes of every Boolean input, and those of every integer one, in the order of the phase.
    bools: Vec<u64>,
    nums: Vec<Floats>,
}

/// Hears of the lanes that hold a state.
pub(super) type Observer<'o> = &'o mut dyn FnMut(&Lanes, u64);

impl<'a> Simulator<'a> {
    /// `None` if the system has terms that only a solver can evaluate.
    pub fn new(search: &'a Search) -> Option<Simulator<'a>> {
        let system = search.system();
        let below = |phase: &Phase, more: &[Id]| {
            let variables = system.cells.iter().chain(&phase.inputs).flat_map(Cell::ids);
            let commands = phase.commands.iter().flat_map(Command::ids);
            nodes_below(&system.terms, commands.chain(variables).chain(more.iter().copied()))
        };
        let (init_nodes, step_nodes) = (below(&system.init, &[]), below(&system.step, &[system.any_target.id()]));
        let lanes = Lanes::new(&system.terms, &[&init_nodes[..], &step_nodes[..]].concat())?;
        Some(Simulator { search, system, lanes, init_nodes, step_nodes, random: SmallRng::seed_from_u64(0) })
    }

    /// Makes a batch of runs from initial states, and reports a target that one reaches within the bound.
    pub fn run_from_init(&mut self, steps: usize, host: &Host, observe: Observer) -> Result<Option<Outcome>, Stop> {
        let (system, init) = (self.system, &self.system.init);
        let (mut starts, mut alive) = (Vec::new(), 0);
        while alive != u64::MAX && starts.len() < INIT_TRIES {
            let mut draw = self.draw_inputs(init);
            self.lanes.evaluate(&system.terms, &self.init_nodes);
            self.fire(init, !alive, &vec![0; init.commands.len()], &mut draw);
            alive |= draw.moved;
            starts.push(draw);
        }
        let draws = self.walk(alive, steps, host, observe)?;
        Ok((0..draws.len()).find_map(|step| {
            let lane = ones(draws[step].hit).next()?;
            self.confirm(starts.iter().find(|draw| draw.moved_in(lane))?, &draws[..=step], lane)
        }))
    }

    /// Makes a batch of runs from the given values of the cells.
    pub fn run_from(&mut self, state: &Assignment, steps: usize, host: &Host, observe: Observer) -> Result<(), Stop> {
        let terms = &self.system.terms;
        for cell in &self.system.cells {
            cell.bools().iter().for_each(|&bit| self.lanes.set_bool(bit, mask(state.bool(terms, bit))));
            cell.num().into_iter().for_each(|n| self.lanes.num_mut(n).fill(float(&state.num(terms, n))));
        }
        self.walk(u64::MAX, steps, host, observe).map(drop)
    }

    /// A run ends at a target, or where its integers grow too large.
    fn walk(&mut self, mut alive: u64, steps: usize, host: &Host, observe: Observer) -> Result<Vec<Draw>, Stop> {
        let (system, favoured) = (self.system, self.draw_favourites());
        let mut draws = Vec::new();
        for _ in 0..=steps {
            host.check_interrupt()?;
            for n in system.cells.iter().filter_map(Cell::num) {
                alive &= lanes_where(self.lanes.num(n), |value| value.abs() < EXACT);
            }
            if alive == 0 {
                break;
            }
            let mut draw = self.draw_inputs(&system.step);
            self.lanes.evaluate(&system.terms, &self.step_nodes);
            observe(&self.lanes, alive);
            draw.hit = alive & self.lanes.bool(system.any_target);
            alive &= !draw.hit;
            self.fire(&system.step, alive, &favoured, &mut draw);
            if system.step.inputs.is_empty() {
                alive = draw.moved;
            }
            draws.push(draw);
        }
        Ok(draws)
    }

    /// For each command, the lanes that prefer it. Commands that write alike are preferred together, so that some runs
    /// put off a whole kind of step, such as aborting, and get further than uniform choice would.
    fn draw_favourites(&mut self) -> Vec<u64> {
        let salt: u64 = self.random.random();
        let favourites = self.system.step.commands.iter().map(|command| {
            let mut kind = FxHasher::default();
            for (_, value) in &command.writes {
                value.bools().iter().for_each(|bit| bit.constant().hash(&mut kind));
                value.num().and_then(|n| self.system.terms.constant(n)).hash(&mut kind);
            }
            SmallRng::seed_from_u64(kind.finish() ^ salt).random::<u64>() | 0xffff
        });
        favourites.collect()
    }

    fn draw_inputs(&mut self, phase: &Phase) -> Draw {
        let mut draw = Draw { hit: 0, moved: 0, commands: [0; LANES], bools: Vec::new(), nums: Vec::new() };
        for input in &phase.inputs {
            let first = draw.bools.len();
            match input {
                Cell::Flag(_) => draw.bools.push(self.random.random()),
                Cell::OneOf(members) => {
                    draw.bools.resize(first + members.len(), 0);
                    for lane in 0..LANES {
                        draw.bools[first + self.random.random_range(0..members.len())] |= 1 << lane;
                    }
                }
                Cell::Num(n) => {
                    let (low, high) = self.system.terms.bounds(*n);
                    let (low, high) = (low.map_or(f64::MIN, |n| float(&n)), high.map_or(f64::MAX, |n| float(&n)));
                    let centre = 0f64.clamp(low, high);
                    let values = std::array::from_fn(|_| {
                        let spread = SPREADS[self.random.random_range(0..SPREADS.len())];
                        let (from, to) = (low.max(centre - spread / 2.0), high.min(centre + spread));
                        (from + (self.random.random::<f64>() * (to - from + 1.0)).floor()).min(to)
                    });
                    *self.lanes.num_mut(*n) = values;
                    draw.nums.push(values);
                }
            }
            input.bools().iter().zip(&draw.bools[first..]).for_each(|(&bit, &lanes)| self.lanes.set_bool(bit, lanes));
        }
        draw
    }

    /// Fires one enabled command in each of the lanes that has one.
    fn fire(&mut self, phase: &Phase, lanes: u64, favoured: &[u64], draw: &mut Draw) {
        let mut best = [0; LANES];
        for (index, command) in phase.commands.iter().enumerate() {
            let enabled = self.lanes.bool(command.guard) & lanes;
            draw.moved |= enabled;
            for lane in ones(enabled) {
                let ticket = 1 + (self.random.random::<u32>() >> if favoured[index] >> lane & 1 == 1 { 1 } else { 8 });
                if ticket > best[lane] {
                    (best[lane], draw.commands[lane]) = (ticket, index as u32);
                }
            }
        }
        // All values are read before any is written.
        let (mut flips, mut nums) = (Vec::new(), Vec::new());
        for lane in ones(draw.moved) {
            for (cell, value) in &phase.commands[draw.commands[lane] as usize].writes {
                let cell = &self.system.cells[*cell];
                let differs = |bit, new| (self.lanes.bool(bit) ^ self.lanes.bool(new)) >> lane & 1 == 1;
                let changed = cell.bools().iter().zip(value.bools()).filter(|&(&bit, &new)| differs(bit, new));
                flips.extend(changed.map(|(&bit, _)| (bit, lane)));
                nums.extend(cell.num().zip(value.num()).map(|(n, new)| (n, lane, self.lanes.num(new)[lane])));
            }
        }
        flips.into_iter().for_each(|(bit, lane)| self.lanes.set_bool(bit, self.lanes.bool(bit) ^ 1 << lane));
        nums.into_iter().for_each(|(n, lane, value)| self.lanes.num_mut(n)[lane] = value);
    }

    /// The outcome for a run that seemed to reach a target, if exact evaluation agrees and it is within the bound.
    fn confirm(&self, start: &Draw, draws: &[Draw], lane: usize) -> Option<Outcome> {
        let (circuit, system) = (&self.search.circuit, self.system);
        let (last, steps) = draws.split_last()?;
        let steps: Vec<&Draw> = steps.iter().filter(|draw| draw.moved_in(lane)).collect();
        if self.search.bound.is_some_and(|bound| steps.len() > bound) {
            return None;
        }
        let fired = |phase: &Phase, draw: &Draw| {
            let values = draw.inputs(&system.terms, phase, lane)?;
            Some(phase.origins[draw.commands[lane] as usize].to_move(&system.terms, values))
        };
        let moves = [fired(&system.init, start)].into_iter().chain(steps.iter().map(|draw| fired(&system.step, draw)));
        let path =
            Path::replay(circuit, moves.collect::<Option<_>>()?, last.inputs(&system.terms, &system.step, lane)?);
        let is_enabled = |(index, fired): (usize, &Move)| {
            let commands = if index == 0 { &circuit.init } else { &circuit.step };
            fired.values.bool(&circuit.terms, commands[fired.command].guard)
        };
        let &(target, _) = system.targets.iter().find(|target| path.end.bool(&circuit.terms, target.1))?;
        let is_real =
            path.moves.iter().enumerate().all(is_enabled) && self.search.is_within_bound(target, path.steps());
        is_real.then(|| Outcome::Found { target, paths: vec![path], shortest: false })
    }
}

impl Draw {
    fn moved_in(&self, lane: usize) -> bool {
        self.moved >> lane & 1 == 1
    }

    /// `None` if rounding put an integer outside its bounds.
    fn inputs(&self, terms: &Terms, phase: &Phase, lane: usize) -> Option<Assignment> {
        let mut inputs = Assignment::default();
        for (&bit, lanes) in phase.inputs.iter().flat_map(Cell::bools).zip(&self.bools) {
            inputs.set_bool(bit, lanes >> lane & 1 == 1);
        }
        for (n, values) in phase.inputs.iter().filter_map(Cell::num).zip(&self.nums) {
            let (value, (low, high)) = (BigInt::from_f64(values[lane])?, terms.bounds(n));
            if low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high) {
                return None;
            }
            inputs.set_num(n, value);
        }
        Some(inputs)
    }
}
