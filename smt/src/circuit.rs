//! A transition system as guarded commands over a fixed list of cells.

use crate::{Assignment, Bool, Id, Num, Substitution, Terms};

/// One piece of a state: fresh variables in [`Circuit::cells`], any terms in [`Command::writes`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// A Boolean.
    Flag(Bool),
    /// Exactly one of these holds. As variables, they are a whole group from [`Terms::one_of`], in order.
    OneOf(Vec<Bool>),
    /// An integer.
    Num(Num),
}

/// One way to take a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Command {
    /// When the command may fire. Where it holds, every written value fits its cell.
    pub guard: Bool,
    /// New values, by index into [`Circuit::cells`], each cell at most once. Other cells keep their values.
    pub writes: Vec<(usize, Cell)>,
}

/// A transition system in which one command fires in each step.
///
/// Every fresh variable that is no cell is an input, which is free anew in each step. `bad` and `escapes` hold in a
/// state if they do for some values of the inputs.
#[derive(Clone)]
pub struct Circuit {
    /// The store of all terms below.
    pub terms: Terms,
    /// The state.
    pub cells: Vec<Cell>,
    /// The commands that make initial states. They write every cell and read none.
    pub init: Vec<Command>,
    /// The commands that make successors.
    pub step: Vec<Command>,
    /// What to look for in a state, most important first.
    pub bad: Vec<Bool>,
    /// Some successor of this state does not fit the cells, and so is left out of the guards.
    pub escapes: Bool,
    /// False in a state outside a constraint, where every guard is false too. It reads no input.
    pub counted: Bool,
    /// Forbids reductions that leave out some paths to a state.
    pub order_matters: bool,
}

impl Cell {
    /// The Boolean terms in the cell.
    pub fn bools(&self) -> &[Bool] {
        match self {
            Cell::Flag(flag) => std::slice::from_ref(flag),
            Cell::OneOf(members) => members,
            Cell::Num(_) => &[],
        }
    }

    /// The integer term in the cell.
    pub fn num(&self) -> Option<Num> {
        if let Cell::Num(n) = self { Some(*n) } else { None }
    }

    /// The nodes of all terms in the cell.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.bools().iter().map(|term| term.id()).chain(self.num().map(Num::id))
    }

    /// New variables that can take the same values.
    pub fn fresh(&self, terms: &mut Terms) -> Cell {
        match self {
            Cell::Flag(_) => Cell::Flag(terms.fresh_bool()),
            Cell::OneOf(members) => Cell::OneOf(terms.one_of(members.len())),
            Cell::Num(n) => {
                let (low, high) = terms.bounds(*n);
                Cell::Num(terms.fresh_num(low, high))
            }
        }
    }

    /// This cell and `other`, which is of the same kind, have the same value.
    pub fn equals(&self, terms: &mut Terms, other: &Cell) -> Bool {
        match (self, other) {
            (&Cell::Flag(a), &Cell::Flag(b)) => terms.iff(a, b),
            (&Cell::Num(a), &Cell::Num(b)) => terms.eq(a, b),
            _ => {
                let both: Vec<Bool> = self.bools().iter().zip(other.bools()).map(|(&a, &b)| terms.and(a, b)).collect();
                terms.any(both)
            }
        }
    }
}

impl Command {
    /// The nodes of the guard and of the written values.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.writes.iter().flat_map(|(_, value)| value.ids()).chain([self.guard.id()])
    }
}

impl Substitution {
    /// Replaces the variables of a cell by a value of the same kind.
    pub fn set_cell(&mut self, variables: &Cell, value: &Cell) {
        variables.bools().iter().zip(value.bools()).for_each(|(&variable, &term)| self.set_bool(variable, term));
        if let (Cell::Num(variable), Cell::Num(term)) = (variables, value) {
            self.set_num(*variable, *term);
        }
    }

    /// The cell after the replacements.
    pub fn cell(&mut self, terms: &mut Terms, cell: &Cell) -> Cell {
        match cell {
            Cell::Flag(flag) => Cell::Flag(self.bool(terms, *flag)),
            Cell::OneOf(members) => Cell::OneOf(members.iter().map(|&member| self.bool(terms, member)).collect()),
            Cell::Num(n) => Cell::Num(self.num(terms, *n)),
        }
    }

    /// The command after the replacements. If its guard becomes false, it writes nothing.
    pub fn command(&mut self, terms: &mut Terms, command: &Command) -> Command {
        let guard = self.bool(terms, command.guard);
        let writes = if guard == Bool::FALSE { &[] } else { &command.writes[..] };
        Command { guard, writes: writes.iter().map(|(cell, value)| (*cell, self.cell(terms, value))).collect() }
    }
}

impl Assignment {
    /// Gives the variables of a cell the value that `value`, a cell of the same kind, has in `source`.
    pub fn copy_cell(&mut self, terms: &Terms, variables: &Cell, source: &Assignment, value: &Cell) {
        for (&variable, &term) in variables.bools().iter().zip(value.bools()) {
            self.set_bool(variable, source.bool(terms, term));
        }
        if let (Cell::Num(variable), Cell::Num(term)) = (variables, value) {
            self.set_num(*variable, source.num(terms, *term));
        }
    }
}
