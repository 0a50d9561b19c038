//! The queries of IC3: one step from a frame into a cube, and whether a cube has an initial state.

use bmc_smt::{Assignment, Bool, Cell, Command, Node, Solver, Substitution, Terms};

use super::Cube;
use super::lift::{Model, lift, linear_parts};
use crate::facts::{Fact, assert_facts};
use crate::system::{System, Transition};
use crate::{Host, Move, Stop, Target};

pub(super) struct Relation<'a> {
    pub terms: Terms,
    pub solver: Box<dyn Solver>,
    system: &'a System,
    host: &'a Host<'a>,
    fires: Vec<Bool>,
    at_next: Substitution,
    /// Assuming switch `i` turns on frame `i`. Frame 0 is the initial states; any other has the later ones' lemmas too.
    switches: Vec<Bool>,
    initial: Initial,
}

struct Initial {
    solver: Box<dyn Solver>,
    fires: Vec<Bool>,
    inputs: Vec<Cell>,
    at: Substitution,
    /// The cells are in an initial state.
    holds: Bool,
}

impl Initial {
    fn new(system: &System, terms: &mut Terms, host: &Host) -> Initial {
        let inputs: Vec<Cell> = system.init.inputs.iter().map(|input| input.fresh(terms)).collect();
        let mut renaming = Substitution::default();
        system.init.inputs.iter().zip(&inputs).for_each(|(input, copy)| renaming.set_cell(input, copy));
        let commands: Vec<_> = system.init.commands.iter().map(|command| renaming.command(terms, command)).collect();
        let Transition { fires, possible, next } = Transition::new(terms, &commands, &system.cells);
        let equal: Vec<Bool> = system.cells.iter().zip(&next).map(|(cell, value)| cell.equals(terms, value)).collect();
        let mut solver = (host.solver)();
        solver.assert(terms, possible);
        Initial { solver, fires, inputs, at: system.at(&next), holds: terms.all(equal.into_iter().chain([possible])) }
    }
}

impl<'a> Relation<'a> {
    pub fn new(system: &'a System, host: &'a Host<'a>) -> Relation<'a> {
        let mut terms = system.terms.clone();
        let initial = Initial::new(system, &mut terms, host);
        // With a command that does nothing, every state has a successor, so the step can be asserted for good.
        let idle = Command { guard: Bool::TRUE, writes: Vec::new() };
        let commands: Vec<Command> = system.step.commands.iter().cloned().chain([idle]).collect();
        let Transition { fires, possible, next } = Transition::new(&mut terms, &commands, &system.cells);
        let (mut solver, switch) = ((host.solver)(), terms.fresh_bool());
        let start = terms.implies(switch, initial.holds);
        solver.assert(&terms, start);
        solver.assert(&terms, possible);
        Relation { terms, solver, system, host, fires, at_next: system.at(&next), switches: vec![switch], initial }
    }

    pub fn add_frame(&mut self) {
        let switch = self.terms.fresh_bool();
        self.solver.assert_any(&self.terms, &[!self.switches[self.switches.len() - 1], switch]);
        self.switches.push(switch);
    }

    /// Takes a cube out of the frames up to `level`.
    pub fn exclude(&mut self, cube: &[Bool], level: usize) {
        let clause: Cube = cube.iter().chain([&self.switches[level]]).map(|&literal| !literal).collect();
        self.solver.assert_any(&self.terms, &clause);
    }

    pub fn assume(&mut self, facts: &[Fact]) {
        assert_facts(&mut *self.solver, &mut self.terms, &mut Substitution::default(), facts);
    }

    pub fn has_initial_state(&mut self) -> Result<bool, Stop> {
        self.host.is_satisfiable(&mut *self.initial.solver, &self.terms, &[])
    }

    fn initially(&mut self, cube: &[Bool]) -> Cube {
        cube.iter().map(|&literal| self.initial.at.bool(&mut self.terms, literal)).collect()
    }

    pub fn meets_init(&mut self, cube: &[Bool]) -> Result<bool, Stop> {
        let goals = self.initially(cube);
        Ok(goals.iter().all(|&goal| goal == Bool::TRUE)
            || self.host.is_satisfiable(&mut *self.initial.solver, &self.terms, &goals)?)
    }

    /// An initial move into the cube.
    pub fn move_from_init(&mut self, cube: &[Bool]) -> Result<Option<Move>, Stop> {
        let (goals, init) = (self.initially(cube), &self.system.init);
        if !self.host.is_satisfiable(&mut *self.initial.solver, &self.terms, &goals)? {
            return Ok(None);
        }
        let mut model = Model::new(&mut *self.initial.solver);
        let fired = self.initial.fires.iter().position(|&fires| model.holds(&self.terms, fires));
        let values = model.read(&self.terms, &init.inputs, &self.initial.inputs);
        Ok(fired.map(|fired| init.origins[fired].to_move(&self.terms, values)))
    }

    fn frame(&self, level: usize) -> Vec<Bool> {
        self.switches[..level].last().map(|&below| !below).into_iter().chain([self.switches[level]]).collect()
    }

    /// A cube with a state of the frame, the target that all its states meet, and the inputs for that.
    pub fn find_target(&mut self, level: usize) -> Result<Option<(Cube, Target, Assignment)>, Stop> {
        let (system, mut goals) = (self.system, self.frame(level));
        goals.push(system.any_target);
        if !self.host.is_satisfiable(&mut *self.solver, &self.terms, &goals)? {
            return Ok(None);
        }
        let mut model = Model::new(&mut *self.solver);
        let met = system.targets.iter().find(|target| model.holds(&self.terms, target.1));
        let &(target, term) = met.ok_or(Stop::GaveUp("the solver's model does not say which target holds"))?;
        let inputs = model.read(&self.terms, &system.step.inputs, &system.step.inputs);
        Ok(Some((lift(system, &mut self.terms, &mut model, &[term]), target, inputs)))
    }

    /// If no step enters the cube from a state of the frame outside it, a part of the cube of which that is true too,
    /// and that has no initial state either. The cube's literals are tried in order.
    pub fn shrink_if_blocked(&mut self, cube: &[Bool], level: usize) -> Result<Option<Cube>, Stop> {
        let next: Cube = cube.iter().map(|&literal| self.at_next.bool(&mut self.terms, literal)).collect();
        let mut core: Cube = match next.iter().position(|&literal| literal == Bool::FALSE) {
            Some(impossible) => [cube[impossible]].into_iter().collect(),
            None => {
                let mut goals = self.frame(level);
                goals.extend(next.iter().copied());
                self.solver.constrain(&self.terms, &cube.iter().map(|&literal| !literal).collect::<Cube>());
                if self.host.is_satisfiable(&mut *self.solver, &self.terms, &goals)? {
                    return Ok(None);
                }
                cube.iter().zip(next).filter(|&(_, next)| self.solver.failed(next)).map(|pair| *pair.0).collect()
            }
        };
        if self.meets_init(&core)? {
            match self.initially(cube).iter().position(|&literal| literal == Bool::FALSE) {
                Some(apart) => core.push(cube[apart]),
                None => core = cube.into(),
            }
        }
        Ok(Some(core))
    }

    /// Those literals that hold before the step that the last query found.
    pub fn holding_before(&mut self, cube: &[Bool]) -> Cube {
        let mut model = Model::new(&mut *self.solver);
        cube.iter().copied().filter(|&literal| model.holds(&self.terms, literal)).collect()
    }

    /// The move into the cube that the last query found, and a cube of states from which that move enters it.
    pub fn predecessor(&mut self, cube: &[Bool]) -> (Cube, Move) {
        let (system, mut model) = (self.system, Model::new(&mut *self.solver));
        let fired = self.fires.iter().position(|&fires| model.holds(&self.terms, fires)).expect("one command fires");
        let command = &system.step.commands[fired];
        let mut goals: Vec<Bool> = cube.iter().map(|&l| before(system, &mut self.terms, command, l)).collect();
        goals.push(command.guard);
        let values = model.read(&self.terms, &system.step.inputs, &system.step.inputs);
        (lift(system, &mut self.terms, &mut model, &goals), system.step.origins[fired].to_move(&self.terms, values))
    }
}

/// What must hold before a command for a literal to hold after it.
fn before(system: &System, terms: &mut Terms, command: &Command, literal: Bool) -> Bool {
    let written = |id| {
        let cell = system.cell_index[&id];
        command.writes.iter().find(|write| write.0 == cell).map(|write| &write.1)
    };
    let (n, limit, is_equality) = match terms.node(literal.id()) {
        Node::AtMost(n, limit) => (n, limit.clone(), false),
        Node::Equals(n, value) => (n, value.clone(), true),
        _ => {
            let position =
                literal.id().index() - system.cells[system.cell_index[&literal.id()]].bools()[0].id().index();
            return written(literal.id())
                .map_or(literal, |value| value.bools()[position].negate_if(literal.is_negated()));
        }
    };
    let (constant, mut parts) = linear_parts(system, terms, n).expect("a comparison in a cube is linear");
    parts.iter_mut().for_each(|part| part.1 = written(part.1.id()).and_then(Cell::num).unwrap_or(part.1));
    let (sum, limit) = (terms.sum(constant, parts), terms.num(limit));
    if is_equality { terms.eq(sum, limit) } else { terms.le(sum, limit) }.negate_if(literal.is_negated())
}
