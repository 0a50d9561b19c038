//! Replaces a command by one copy for each value of its inputs.

use std::collections::BTreeMap;

use bmc_smt::{Assignment, Bool, Cell, Command, Id, Node, Substitution, Terms};
use num_traits::ToPrimitive;

use crate::support::{CellIndex, variable_at};
use crate::{Host, Stop};

/// The most copies that are tried, whether or not they can fire.
const MAX_COPIES: usize = 1 << 20;
/// The most terms that the copies may add.
const MAX_TERMS: usize = 1 << 22;

const TOO_MANY: Stop = Stop::GaveUp("the step has too many choices to try them all");

/// A command that reads no input.
pub(crate) struct Instance {
    pub command: Command,
    /// The index of the command that it is a copy of.
    pub origin: usize,
    /// Inputs, by one of their nodes, with the number of their value.
    choices: Vec<(Id, usize)>,
}

impl Instance {
    /// Values of the inputs for which the original command does what this one does.
    pub fn inputs(&self, terms: &Terms) -> Assignment {
        let mut inputs = Assignment::default();
        for &(id, number) in &self.choices {
            match variable_at(terms, id).expect("an input is a variable") {
                Cell::Flag(flag) => inputs.set_bool(flag, number == 1),
                Cell::OneOf(members) => inputs.set_bool(members[number], true),
                Cell::Num(n) => inputs.set_num(n, terms.bounds(n).0.unwrap_or_default() + number),
            }
        }
        inputs
    }
}

/// How many values a variable has, if that is a count of reasonable size.
fn value_count(terms: &Terms, variable: &Cell) -> Option<usize> {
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
        queue.add(terms, Instance { command: command.clone(), origin, choices: Vec::new() });
    }
    let (mut copies, terms_before) = (0, terms.len());
    while let Some((input, instances)) = queue.waiting.pop_first() {
        let variable = variable_at(terms, input).expect("an input is a variable");
        let count = value_count(terms, &variable).filter(|&count| count <= MAX_COPIES).ok_or(TOO_MANY)?;
        copies += count * instances.len();
        for number in 0..count {
            let mut substitution = Substitution::default();
            substitution.set_cell(&variable, &nth_value(terms, &variable, number));
            for Instance { command, origin, choices } in &instances {
                host.check_interrupt()?;
                if copies > MAX_COPIES || terms.len() > terms_before + MAX_TERMS {
                    return Err(TOO_MANY);
                }
                let command = substitution.command(terms, command);
                let choices = choices.iter().copied().chain([(input, number)]).collect();
                queue.add(terms, Instance { command, origin: *origin, choices });
            }
        }
    }
    queue.done.sort_by_key(|instance| instance.origin);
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
