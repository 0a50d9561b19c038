//! Partial-order constraints: of the paths that differ only in the order of commuting commands, keep the least.
//!
//! A command is *blocked* once a command with a higher index has fired that it could have preceded, and stays so until
//! one fires that it could not have preceded. A blocked command may not fire. Moving it forward gives a path of the
//! same length to the same state that is earlier in dictionary order, so some shortest path to each state survives.

use bmc_smt::{Bool, Cell, Command, Node, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Frames;
use crate::support::is_constant;
use crate::system::System;
use crate::{Host, Stop};

/// The constraints are left out unless about one pair of commands in this many can be swapped.
const WORTHWHILE_SHARE: usize = 8;

/// A way in which a command touches a cell.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Touch {
    /// It may be disabled, or write something else, unless the flag keeps this value. Other cells count as both.
    Needs(usize, bool),
    /// It may give the flag this value. Other cells count as both.
    Makes(usize, bool),
    /// It writes to the cell something other than this constant.
    WritesOtherThan(usize, Option<Cell>),
}

pub(super) struct Order {
    /// Sets of commands, each of which touch one cell in one way.
    sets: Vec<Vec<usize>>,
    /// For each command, the sets of those that it cannot be moved in front of.
    barriers: Vec<Vec<usize>>,
    blocked: Vec<Bool>,
    constrained_steps: usize,
}

impl Order {
    /// `None` if too few commands commute for the constraints to pay.
    pub fn new(system: &System, host: &Host) -> Result<Option<Order>, Stop> {
        let commands = &system.step.commands;
        let mut touching: FxHashMap<Touch, Vec<usize>> = FxHashMap::default();
        let mut writers = vec![Vec::new(); system.cells.len()];
        let mut conflicts = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            host.check_interrupt()?;
            let mut opposed = Vec::new();
            for (cell, value) in needs(system, command) {
                touching.entry(Touch::Needs(cell, value)).or_default().push(index);
                opposed.push(Touch::Makes(cell, value));
            }
            for (cell, value) in &command.writes {
                for made in [false, true].into_iter().filter(|&made| *value != Cell::Flag(Bool::from(!made))) {
                    touching.entry(Touch::Makes(*cell, made)).or_default().push(index);
                    opposed.push(Touch::Needs(*cell, !made));
                }
                writers[*cell].push((index, value));
                opposed.push(Touch::WritesOtherThan(*cell, is_constant(&system.terms, value).then(|| value.clone())));
            }
            conflicts.push(opposed);
        }

        let (mut sets, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |touch: Touch| {
            *numbers.entry(touch).or_insert_with_key(|touch| {
                sets.push(match touch {
                    Touch::WritesOtherThan(cell, same) => {
                        writers[*cell].iter().filter(|w| Some(w.1) != same.as_ref()).map(|w| w.0).collect()
                    }
                    _ => touching.remove(touch).unwrap_or_default(),
                });
                sets.len() - 1
            })
        };
        let barriers = conflicts.into_iter().map(|opposed| opposed.into_iter().map(&mut number).collect()).collect();
        let order = Order { sets, barriers, blocked: vec![Bool::FALSE; commands.len()], constrained_steps: 0 };
        Ok(order.is_worthwhile().then_some(order))
    }

    fn is_worthwhile(&self) -> bool {
        let count = self.barriers.len();
        let (mut pairs, mut free) = (0, 0);
        for command in (0..count).step_by(count / 32 + 1) {
            let mut opposed = vec![false; count];
            self.barriers[command].iter().flat_map(|&set| &self.sets[set]).for_each(|&other| opposed[other] = true);
            pairs += count - command - 1;
            free += opposed[command + 1..].iter().filter(|&&opposed| !opposed).count();
        }
        free > 0 && free * WORTHWHILE_SHARE >= pairs
    }

    /// Constrains the steps that were added since the last call.
    pub fn constrain(&mut self, frames: &mut Frames) {
        for step in self.constrained_steps.max(1)..frames.steps() {
            let before = frames.fires(step - 1).to_vec();
            self.update(&mut frames.terms, &before);
            for (index, &blocked) in self.blocked.iter().enumerate() {
                let fires = frames.fires(step)[index];
                frames.solver.assert_any(&frames.terms, &[!blocked, !fires]);
            }
        }
        self.constrained_steps = frames.steps();
    }

    fn update(&mut self, terms: &mut Terms, fires: &[Bool]) {
        let fired: Vec<Bool> = self.sets.iter().map(|set| terms.any(set.iter().map(|&index| fires[index]))).collect();
        let mut higher_fired = Bool::FALSE;
        for (index, blocked) in self.blocked.iter_mut().enumerate().rev() {
            let passed = terms.or(*blocked, higher_fired);
            *blocked = terms.all(self.barriers[index].iter().map(|&set| !fired[set]).chain([passed]));
            higher_fired = terms.or(higher_fired, fires[index]);
        }
    }
}

/// The values of cells that a command may rely on. Its guard is monotone in a flag of which only one value is listed.
fn needs(system: &System, command: &Command) -> FxHashSet<(usize, bool)> {
    let both = |id| [(id, false), (id, true)];
    let written = command.writes.iter().flat_map(|(_, value)| value.ids()).flat_map(both);
    let mut pending: Vec<_> = written.chain([(command.guard.id(), !command.guard.is_negated())]).collect();
    let (mut seen, mut needs) = (FxHashSet::default(), FxHashSet::default());
    while let Some((id, value)) = pending.pop() {
        if !seen.insert((id, value)) {
            continue;
        }
        match (system.terms.node(id), system.cell_index.get(&id)) {
            (Node::FreshBool, Some(&cell)) => needs.extend([(cell, value)]),
            (_, Some(&cell)) => needs.extend([(cell, false), (cell, true)]),
            (Node::And(parts), _) => pending.extend(parts.iter().map(|part| (part.id(), value != part.is_negated()))),
            (node, _) => node.for_each_child(|child| pending.extend(both(child))),
        }
    }
    needs
}
