//! Lists the initial states.

use bmc_smt::{Assignment, Blaster, Bool, Cell, Circuit, Command, Terms};

use super::compile::blast;
use super::layout::Layout;
use super::machine::{BATCH, Machine};
use super::program::Program;
use crate::support::{CellIndex, inputs_below};
use crate::{Host, Move, Stop};

/// Up to this many bits of input, all values are tried. Beyond it a solver finds those that fit.
const MAX_INPUT_BITS: usize = 24;

/// Hears of a packed state, which may be one that it has heard of before.
pub(super) type Emit<'a> = &'a mut dyn FnMut(&[u64]) -> Result<(), Stop>;

/// Gives every state that an initial command makes.
pub(super) fn enumerate(
    circuit: &Circuit,
    cells: &Layout,
    command: &Command,
    host: &Host,
    emit: Emit,
) -> Result<(), Stop> {
    let (terms, mut blaster) = (&circuit.terms, Blaster::default());
    let inputs = inputs_below(terms, &CellIndex::default(), command.ids());
    let layout = Layout::new(terms, &mut blaster, &inputs).ok().filter(|layout| layout.bits() <= MAX_INPUT_BITS);
    let Some((layout, Ok(mut gates))) = layout.map(|layout| (layout, blast(terms, &mut blaster, cells, command)))
    else {
        return solve_all(circuit, cells, command, host, emit);
    };
    for input in inputs.iter().filter_map(Cell::num) {
        let fits = blaster.within_bounds(terms, input)?;
        gates.guard = blaster.gates_mut().and(gates.guard, fits);
    }
    let program = Program::new(blaster.gates(), &layout, &[gates], &[]);
    let (mut machine, mut states) = (Machine::new(&program), Vec::new());
    let mut values = (0..1u64 << layout.bits()).filter(|&packed| layout.has_members(packed)).peekable();
    while values.peek().is_some() {
        host.check_interrupt()?;
        machine.load(&values.by_ref().take(BATCH).collect::<Vec<_>>(), 1);
        machine.produce(&program.rules[0], cells.width(), &mut states);
        states.chunks(cells.width()).try_for_each(&mut *emit)?;
    }
    Ok(())
}

fn solve_all(circuit: &Circuit, cells: &Layout, command: &Command, host: &Host, emit: Emit) -> Result<(), Stop> {
    let (mut terms, mut solver) = (circuit.terms.clone(), (host.solver)());
    solver.assert(&terms, command.guard);
    while host.is_satisfiable(&mut *solver, &terms, &[])? {
        let model = solver.model(&terms);
        let (mut state, mut differs) = (vec![0; cells.width()], Vec::new());
        for (cell, value) in &command.writes {
            cells.store(&terms, *cell, &model, value, &mut state);
            differs.push(!same_value(&mut terms, value, &model, value));
        }
        solver.assert_any(&terms, &differs);
        emit(&state)?;
    }
    Ok(())
}

/// `cell` has the value that `other` has in `source`.
fn same_value(terms: &mut Terms, cell: &Cell, source: &Assignment, other: &Cell) -> Bool {
    let constant = match other {
        Cell::Flag(flag) => Cell::Flag(source.bool(terms, *flag).into()),
        Cell::OneOf(members) => Cell::OneOf(members.iter().map(|&member| source.bool(terms, member).into()).collect()),
        Cell::Num(n) => Cell::Num(terms.num(source.num(terms, *n))),
    };
    cell.equals(terms, &constant)
}

/// The move by which an initial command makes a state.
pub(super) fn first_move(circuit: &Circuit, command: usize, state: &Assignment, host: &Host) -> Result<Move, Stop> {
    let Command { guard, writes } = &circuit.init[command];
    if inputs_below(&circuit.terms, &CellIndex::default(), circuit.init[command].ids()).is_empty() {
        return Ok(Move { command, values: Assignment::default() });
    }
    let (mut terms, mut solver) = (circuit.terms.clone(), (host.solver)());
    for (cell, value) in writes {
        let same = same_value(&mut terms, value, state, &circuit.cells[*cell]);
        solver.assert(&terms, same);
    }
    if !host.is_satisfiable(&mut *solver, &terms, &[*guard])? {
        return Err(Stop::Refuted("an initial state"));
    }
    Ok(Move { command, values: solver.model(&terms) })
}
