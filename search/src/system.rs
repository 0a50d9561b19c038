//! The part of a circuit that matters to its targets, and its commands as one transition relation.

use bmc_smt::{Bool, Cell, Circuit, Command, Substitution, Terms};

use crate::ground::Origin;
use crate::support::{CellIndex, Cone, index_cells, inputs_below};
use crate::{Reductions, Target};

/// A circuit that has the same shortest paths to its targets as the one it was made from, and the same variables.
#[derive(Clone)]
pub(crate) struct System {
    /// Each engine works on its own clone.
    pub terms: Terms,
    pub cells: Vec<Cell>,
    pub cell_index: CellIndex,
    pub init: Phase,
    /// Its inputs include those of the targets.
    pub step: Phase,
    /// Most important first.
    pub targets: Vec<(Target, Bool)>,
    /// Some target holds.
    pub any_target: Bool,
}

/// The commands for initial states, or those for steps.
#[derive(Clone)]
pub(crate) struct Phase {
    pub commands: Vec<Command>,
    /// Where in the circuit each command came from.
    pub origins: Vec<Origin>,
    pub inputs: Vec<Cell>,
}

/// The choice of one command, and the state that follows.
pub(crate) struct Transition {
    /// Whether each command is the one.
    pub fires: Vec<Bool>,
    /// The chosen command is enabled. The other fields mean nothing unless this holds.
    pub possible: Bool,
    pub next: Vec<Cell>,
}

impl System {
    pub fn new(circuit: &Circuit, reductions: Reductions) -> System {
        let mut terms = circuit.terms.clone();
        let targets: Vec<_> = Target::all(circuit).collect();
        let any_target = terms.any(targets.iter().map(|target| target.1));

        let kept = if reductions.cone_of_influence && !circuit.order_matters {
            cone_of_influence(circuit, &targets)
        } else {
            (0..circuit.cells.len()).collect()
        };
        let cells: Vec<Cell> = kept.iter().map(|&cell| circuit.cells[cell].clone()).collect();
        let cell_index = index_cells(&cells);
        let restrict = |command: &Command| {
            let place = |(cell, value): &(usize, Cell)| Some((kept.binary_search(cell).ok()?, value.clone()));
            let writes = command.writes.iter().filter_map(place).filter(|(cell, value)| cells[*cell] != *value);
            Command { guard: command.guard, writes: writes.collect() }
        };
        let mut step: Vec<Command> = circuit.step.iter().map(restrict).collect();
        for command in &mut step {
            if reductions.no_stuttering && !circuit.order_matters {
                forbid_stuttering(&mut terms, &cells, command);
            }
            // The guard of a command that is outside the cone may read cells that are gone.
            if command.writes.is_empty() && kept.len() < circuit.cells.len() {
                command.guard = Bool::FALSE;
            }
        }
        let init = Phase::new(&terms, &cell_index, circuit.init.iter().map(restrict).collect(), &[]);
        let step = Phase::new(&terms, &cell_index, step, &targets);
        System { terms, cells, cell_index, init, step, targets, any_target }
    }

    /// Replaces the cells by `state`.
    pub fn at(&self, state: &[Cell]) -> Substitution {
        let mut substitution = Substitution::default();
        self.cells.iter().zip(state).for_each(|(cell, value)| substitution.set_cell(cell, value));
        substitution
    }
}

impl Phase {
    fn new(terms: &Terms, cells: &CellIndex, commands: Vec<Command>, targets: &[(Target, Bool)]) -> Phase {
        let possible = commands.into_iter().enumerate().filter(|(_, command)| command.guard != Bool::FALSE);
        let (origins, commands): (_, Vec<Command>) = possible.map(|(at, command)| (Origin::whole(at), command)).unzip();
        let roots = commands.iter().flat_map(Command::ids).chain(targets.iter().map(|target| target.1.id()));
        Phase { inputs: inputs_below(terms, cells, roots), commands, origins }
    }
}

/// The cells that the targets read, those that the writers of these read, and so on.
///
/// Integers that never change are kept too. They cost nothing, and a proof may need one as the total of the others.
fn cone_of_influence(circuit: &Circuit, targets: &[(Target, Bool)]) -> Vec<usize> {
    let index = index_cells(&circuit.cells);
    let mut sources = vec![Vec::new(); circuit.cells.len()];
    for command in &circuit.step {
        for (cell, value) in command.writes.iter().filter(|(cell, value)| circuit.cells[*cell] != *value) {
            sources[*cell].extend(value.ids().chain([command.guard.id()]));
        }
    }
    let is_written: Vec<bool> = sources.iter().map(|sources| !sources.is_empty()).collect();
    let (mut cone, mut kept) = (Cone::default(), Vec::new());
    let mut roots: Vec<_> = targets.iter().map(|target| target.1.id()).collect();
    while !roots.is_empty() {
        for id in cone.extend(&circuit.terms, std::mem::take(&mut roots)) {
            if let Some(&cell) = index.get(&id) {
                kept.push(cell);
                roots.append(&mut sources[cell]);
            }
        }
    }
    let is_fixed_integer = |&cell: &usize| circuit.cells[cell].num().is_some() && !is_written[cell];
    kept.extend((0..circuit.cells.len()).filter(is_fixed_integer));
    kept.sort_unstable();
    kept.dedup();
    kept
}

fn forbid_stuttering(terms: &mut Terms, cells: &[Cell], command: &mut Command) {
    let changes: Vec<Bool> = command.writes.iter().map(|(cell, value)| !value.equals(terms, &cells[*cell])).collect();
    // Where the guard alone implies one of the changes, the others need not be mentioned.
    if !changes.iter().any(|&change| terms.and(command.guard, !change) == Bool::FALSE) {
        let changes = terms.any(changes);
        command.guard = terms.and(command.guard, changes);
    }
}

impl Transition {
    /// One of `commands` fires. Cells that it does not write keep their values in `state`.
    pub fn new(terms: &mut Terms, commands: &[Command], state: &[Cell]) -> Transition {
        let enabled: Vec<usize> = (0..commands.len()).filter(|&index| commands[index].guard != Bool::FALSE).collect();
        let choices = if enabled.len() > 1 { terms.one_of(enabled.len()) } else { vec![Bool::TRUE] };
        let mut fires = vec![Bool::FALSE; commands.len()];
        let mut conditions = vec![Bool::from(!enabled.is_empty())];
        let mut writers = vec![Vec::new(); state.len()];
        for (&index, &chosen) in enabled.iter().zip(&choices) {
            fires[index] = chosen;
            conditions.push(terms.implies(chosen, commands[index].guard));
            commands[index].writes.iter().for_each(|(cell, value)| writers[*cell].push((chosen, value)));
        }
        let next = state.iter().zip(writers).map(|(old, mut writers)| {
            let old = if writers.len() == enabled.len() { writers.pop().map_or(old, |last| last.1) } else { old };
            writers.retain(|(_, value)| *value != old);
            next_value(terms, old, &writers)
        });
        let next = next.collect();
        Transition { fires, next, possible: terms.all(conditions) }
    }
}

/// The value of the writer that fires, or else `old`.
fn next_value(terms: &mut Terms, old: &Cell, writers: &[(Bool, &Cell)]) -> Cell {
    if writers.is_empty() {
        return old.clone();
    }
    if let Cell::Num(old) = old {
        let cases = writers.iter().filter_map(|(fires, value)| Some((*fires, value.num()?)));
        return Cell::Num(terms.cases(cases.collect(), *old));
    }
    let next_bit = |(position, &old): (usize, &Bool)| {
        let mut cases: Vec<_> = writers.iter().map(|(fires, value)| (value.bools()[position], *fires)).collect();
        cases.retain(|case| case.0 != old);
        cases.sort_unstable();
        cases.chunk_by(|a, b| a.0 == b.0).fold(old, |otherwise, run| {
            let chosen = terms.any(run.iter().map(|case| case.1));
            terms.ite(chosen, run[0].0, otherwise)
        })
    };
    let bits: Vec<Bool> = old.bools().iter().enumerate().map(next_bit).collect();
    if let Cell::Flag(_) = old { Cell::Flag(bits[0]) } else { Cell::OneOf(terms.exclusive(&bits)) }
}
