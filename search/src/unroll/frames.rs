//! Copies of the step, one after another, in one solver.

use bmc_smt::{Assignment, Bool, Cell, Circuit, Command, Solver, Substitution, Terms};

use crate::facts::{Fact, assert_facts};
use crate::system::{Phase, System, Transition};
use crate::{Host, Move, Path, Stop};

/// A path of the system, whose every step is asserted.
pub(crate) struct Frames<'a> {
    pub terms: Terms,
    pub solver: Box<dyn Solver>,
    system: &'a System,
    host: &'a Host<'a>,
    /// Which initial command fires. Its inputs are the system's own.
    init_fires: Vec<Bool>,
    frames: Vec<Frame>,
    /// Replaces cells and inputs by those of the last frame.
    at_end: Substitution,
}

struct Frame {
    state: Vec<Cell>,
    inputs: Vec<Cell>,
    /// Which command leads on from here. Empty in the last frame.
    fires: Vec<Bool>,
}

impl<'a> Frames<'a> {
    /// A path of no steps that starts in an initial state. `terms` are the system's, perhaps with more.
    pub fn from_init(system: &'a System, terms: &Terms, host: &'a Host<'a>) -> Frames<'a> {
        let mut frames = Frames::empty(system, terms, host);
        frames.init_fires = frames.fire(&system.init.commands, &system.cells);
        frames
    }

    /// A path of no steps that starts anywhere. Its first frame has the system's own variables.
    pub fn from_anywhere(system: &'a System, terms: &Terms, host: &'a Host<'a>) -> Frames<'a> {
        let mut frames = Frames::empty(system, terms, host);
        frames.frames.push(Frame { state: system.cells.clone(), inputs: system.step.inputs.clone(), fires: vec![] });
        frames
    }

    fn empty(system: &'a System, terms: &Terms, host: &'a Host<'a>) -> Frames<'a> {
        let (terms, solver) = (terms.clone(), (host.solver)());
        Frames { terms, solver, system, host, init_fires: vec![], frames: vec![], at_end: Substitution::default() }
    }

    pub fn steps(&self) -> usize {
        self.frames.len() - 1
    }

    pub fn last_state(&self) -> &[Cell] {
        &self.frames[self.steps()].state
    }

    /// Whether each command fires in a step.
    pub fn fires(&self, step: usize) -> &[Bool] {
        &self.frames[step].fires
    }

    /// A term of the system, in the last state.
    pub fn at_end(&mut self, term: Bool) -> Bool {
        self.at_end.bool(&mut self.terms, term)
    }

    /// A fact, in the last state.
    pub fn fact_at_end(&mut self, fact: &Fact) -> Bool {
        fact.term(&mut self.terms, &mut self.at_end)
    }

    /// Asserts facts of the state at `depth`.
    pub fn assert_facts(&mut self, depth: usize, facts: &[Fact]) {
        if !facts.is_empty() {
            assert_facts(&mut *self.solver, &mut self.terms, &mut self.system.at(&self.frames[depth].state), facts);
        }
    }

    /// Asserts facts of the first state for as long as `ask` runs.
    pub fn assuming<T>(&mut self, facts: &[Fact], ask: impl FnOnce(&mut Self) -> T) -> T {
        self.solver.push();
        self.assert_facts(0, facts);
        let answer = ask(self);
        self.solver.pop();
        answer
    }

    pub fn assert(&mut self, term: Bool) {
        self.solver.assert(&self.terms, term);
    }

    /// Adds a step that starts in a state with no target.
    pub fn advance_safely(&mut self) -> Result<(), Stop> {
        let any_target = self.at_end(self.system.any_target);
        self.assert(!any_target);
        self.advance()
    }

    pub fn advance(&mut self) -> Result<(), Stop> {
        let mut commands = Vec::new();
        for (index, command) in self.system.step.commands.iter().enumerate() {
            if index % 16 == 0 {
                self.host.check_interrupt()?;
            }
            commands.push(self.at_end.command(&mut self.terms, command));
        }
        let (step, state) = (self.steps(), self.last_state().to_vec());
        self.frames[step].fires = self.fire(&commands, &state);
        Ok(())
    }

    /// Adds the frame that follows one of the commands, and says which that is.
    fn fire(&mut self, commands: &[Command], state: &[Cell]) -> Vec<Bool> {
        let Transition { fires, possible, next } = Transition::new(&mut self.terms, commands, state);
        self.assert(possible);
        let system = self.system;
        let state: Vec<Cell> = system.cells.iter().zip(next).map(|(cell, value)| self.narrow(cell, value)).collect();
        let inputs: Vec<Cell> = system.step.inputs.iter().map(|input| input.fresh(&mut self.terms)).collect();
        self.at_end = system.at(&state);
        system.step.inputs.iter().zip(&inputs).for_each(|(input, copy)| self.at_end.set_cell(input, copy));
        self.frames.push(Frame { state, inputs, fires: Vec::new() });
        fires
    }

    /// Guards keep an integer within its cell, but intervals do not know that, and would grow with each step.
    fn narrow(&mut self, cell: &Cell, value: Cell) -> Cell {
        let (Some(cell), Some(n)) = (cell.num(), value.num()) else { return value };
        let (allowed, known) = (self.terms.bounds(cell), self.terms.bounds(n));
        let (low, high) = (allowed.0.max(known.0.clone()), allowed.1.into_iter().chain(known.1.clone()).min());
        let is_empty = low.as_ref().zip(high.as_ref()).is_some_and(|(low, high)| low > high);
        if is_empty || (&low, &high) == (&known.0, &known.1) {
            return value;
        }
        let narrowed = self.terms.fresh_num(low, high);
        let same = self.terms.eq(narrowed, n);
        self.assert(same);
        Cell::Num(narrowed)
    }

    pub fn is_satisfiable(&mut self, goals: &[Bool]) -> Result<bool, Stop> {
        self.host.is_satisfiable(&mut *self.solver, &self.terms, goals)
    }

    pub fn try_satisfy(&mut self, goals: &[Bool], effort: u64) -> Result<Option<bool>, Stop> {
        self.host.try_satisfy(&mut *self.solver, &self.terms, goals, effort)
    }

    pub fn model(&mut self) -> Assignment {
        self.solver.model(&self.terms)
    }

    /// The values of the system's cells in the last state of a model.
    pub fn last_state_in(&self, model: &Assignment) -> Assignment {
        self.read(model, &self.system.cells, self.last_state())
    }

    /// The first move of a model, if the path starts in an initial state.
    pub fn first_move_in(&self, model: &Assignment) -> Move {
        self.move_in(model, &self.system.init, &self.init_fires, &self.system.init.inputs)
    }

    /// The path in a model, if it starts in an initial state.
    pub fn path_in(&self, model: &Assignment, circuit: &Circuit) -> Path {
        let (step, (before, last)) = (&self.system.step, self.frames.split_at(self.steps()));
        let steps = before.iter().map(|frame| self.move_in(model, step, &frame.fires, &frame.inputs));
        let moves = [self.first_move_in(model)].into_iter().chain(steps).collect();
        Path::replay(circuit, moves, self.read(model, &step.inputs, &last[0].inputs))
    }

    fn move_in(&self, model: &Assignment, phase: &Phase, fires: &[Bool], inputs: &[Cell]) -> Move {
        let fired = fires.iter().position(|&fires| model.bool(&self.terms, fires)).expect("one command fires");
        phase.origins[fired].to_move(&self.terms, self.read(model, &phase.inputs, inputs))
    }

    fn read(&self, model: &Assignment, variables: &[Cell], values: &[Cell]) -> Assignment {
        let mut assignment = Assignment::default();
        variables.iter().zip(values).for_each(|(cell, value)| assignment.copy_cell(&self.terms, cell, model, value));
        assignment
    }
}
