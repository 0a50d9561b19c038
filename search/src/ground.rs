//! Replaces a command by one copy for each value of its inputs.

use std::collections::BTreeMap;

use bmc_smt::{Assignment, Bool, Cell, Command, Id, Node, Substitution, Terms};
use num_traits::ToPrimitive;

use crate::support::{CellIndex, variable_at};
use crate::{Host, Move, Stop};

/// The most copies that are tried, whether or not they can fire.
const MAX_COPIES: usize = 1 << 20;
/// The most terms that the copies may add.
const MAX_TERMS: usize = 1 << 22;

const TOO_MANY: Stop = Stop::GaveUp("the step has too many choices to try them all");

/// A copy of a command in which some inputs have values.
#[derive(Clone)]
pub(crate) struct Instance {
    pub command: Command,
    pub origin: Origin,
}

/// Where a copy of a command came from.
#[derive(Clone)]
pub(crate) struct Origin {
    /// The index of the original.
    pub command: usize,
    /// Inputs, by one of their nodes, with the number of their value.
    choices: Vec<(Id, usize)>,
}

impl Origin {
    pub fn whole(command: usize) -> Origin {
        Origin { command, choices: Vec::new() }
    }

    /// The move by which the original does what the copy does under `values`.
    pub fn to_move(&self, terms: &Terms, mut values: Assignment) -> Move {
        for &(id, number) in &self.choices {
            match variable_at(terms, id).expect("an input is a variable") {
                Cell::Flag(flag) => values.set_bool(flag, number == 1),
                Cell::OneOf(members) => {
                    members.iter().enumerate().for_each(|(at, &m)| values.set_bool(m, at == number))
                }
                Cell::Num(n) => values.set_num(n, terms.bounds(n).0.unwrap_or_default() + number),
            }
        }
        Move { command: self.command, values }
    }
}

/// How many values a variable has, if that is a count of reasonable size.
pub(crate) fn value_count(terms: &Terms, variable: &Cell) -> Option<usize> {
    match variable {
        Cell::Flag(_) => Some(2),
        Cell::OneOf(members) => Some(members.len()),
        Cell::Num(n) => {
            let (low, high) = terms.bounds(*n);
            (high? - low?).to_usize()?.checked_add(1)
        }
    }
}

fn nth_value(terms: &mut Terms, variable: &Cell, number: usize) -> Cell {
    match variable {
        Cell::Flag(_) => Cell::Flag(Bool::from(number == 1)),
        Cell::OneOf(members) => Cell::OneOf((0..members.len()).map(|member| Bool::from(member == number)).collect()),
        Cell::Num(n) => Cell::Num(terms.num(terms.bounds(*n).0.unwrap_or_default() + number)),
    }
}

/// The copies in which an input has its value of this number, as far as they may fire.
pub(crate) fn fix(
    terms: &mut Terms,
    instances: &[Instance],
    input: &Cell,
    number: usize,
    host: &Host,
) -> Result<Vec<Instance>, Stop> {
    let (mut substitution, mut copies) = (Substitution::default(), Vec::new());
    substitution.set_cell(input, &nth_value(terms, input, number));
    for instance in instances {
        host.check_interrupt()?;
        let command = substitution.command(terms, &instance.command);
        if command.guard != Bool::FALSE {
            let mut origin = instance.origin.clone();
            origin.choices.extend(input.ids().next().map(|id| (id, number)));
            copies.push(Instance { command, origin });
        }
    }
    Ok(copies)
}

/// The copies of the commands that may fire, in the order of their origins.
///
/// Inputs get their values one at a time, oldest first, so a copy whose guard turns false is not split further.
pub(crate) fn ground(
    terms: &mut Terms,
    cells: &CellIndex,
    commands: &[Command],
    host: &Host,
) -> Result<Vec<Instance>, Stop> {
    let mut queue = Queue { cells, oldest_input: Vec::new(), waiting: BTreeMap::new(), done: Vec::new() };
    for (origin, command) in commands.iter().enumerate() {
        queue.add(terms, Instance { command: command.clone(), origin: Origin::whole(origin) });
    }
    let (mut copies, terms_before) = (0, terms.len());
    while let Some((input, instances)) = queue.waiting.pop_first() {
        let variable = variable_at(terms, input).expect("an input is a variable");
        let count = value_count(terms, &variable).filter(|&count| count <= MAX_COPIES).ok_or(TOO_MANY)?;
        copies += count * instances.len();
        if copies > MAX_COPIES {
            return Err(TOO_MANY);
        }
        for number in 0..count {
            fix(terms, &instances, &variable, number, host)?.into_iter().for_each(|copy| queue.add(terms, copy));
            if terms.len() > terms_before + MAX_TERMS {
                return Err(TOO_MANY);
            }
        }
    }
    queue.done.sort_by_key(|instance| instance.origin.command);
    Ok(queue.done)
}

struct Queue<'a> {
    cells: &'a CellIndex,
    /// By node, the oldest input that it depends on. A group goes by its first member.
    oldest_input: Vec<Option<Id>>,
    waiting: BTreeMap<Id, Vec<Instance>>,
    done: Vec<Instance>,
}

impl Queue<'_> {
    fn add(&mut self, terms: &Terms, instance: Instance) {
        if instance.command.guard == Bool::FALSE {
            return;
        }
        for id in terms.ids_from(self.oldest_input.len()) {
            let mut oldest = match terms.node(id) {
                node if !node.is_variable() || self.cells.contains_key(&id) => None,
                Node::OneOf(group) => group.members().next().map(Bool::id),
                _ => Some(id),
            };
            // A quantifier's own variables cannot be replaced, so they must not be waited for.
            if !matches!(terms.node(id), Node::Forall(..)) {
                let mut lower = |child: Id| oldest = oldest.into_iter().chain(self.oldest_input[child.index()]).min();
                terms.node(id).for_each_child(&mut lower);
            }
            self.oldest_input.push(oldest);
        }
        match instance.command.ids().filter_map(|id| self.oldest_input[id.index()]).min() {
            Some(input) => self.waiting.entry(input).or_default().push(instance),
            None => self.done.push(instance),
        }
    }
}
