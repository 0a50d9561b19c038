//! Which commands can trade places, from what they do to single cells.
//!
//! A command can be moved in front of the one before it if that one cannot have enabled it, it cannot disable that one,
//! neither reads what the other writes into a value, and any cell that both write gets the same constant.

use bmc_smt::{Bool, Cell, Command, Node, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::support::{CellIndex, is_constant};
use crate::{Host, Stop};

/// Using the relation costs more than it saves unless about one pair of commands in this many can be swapped.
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

/// The relation, in a size that is linear in what the commands touch.
pub(crate) struct Commutation {
    /// Sets of commands, each of which touch one cell in one way.
    pub sets: Vec<Vec<usize>>,
    /// For each command, the sets of those that it cannot be moved in front of.
    pub barriers: Vec<Vec<usize>>,
}

impl Commutation {
    /// `None` if too few commands commute.
    pub fn new(
        terms: &Terms,
        cells: &CellIndex,
        commands: &[&Command],
        host: &Host,
    ) -> Result<Option<Commutation>, Stop> {
        let mut touching: FxHashMap<Touch, Vec<usize>> = FxHashMap::default();
        let mut writers = FxHashMap::<usize, Vec<_>>::default();
        let mut conflicts = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            host.check_interrupt()?;
            let mut opposed = Vec::new();
            for (cell, value) in needs(terms, cells, command) {
                touching.entry(Touch::Needs(cell, value)).or_default().push(index);
                opposed.push(Touch::Makes(cell, value));
            }
            for (cell, value) in &command.writes {
                for made in [false, true].into_iter().filter(|&made| *value != Cell::Flag(Bool::from(!made))) {
                    touching.entry(Touch::Makes(*cell, made)).or_default().push(index);
                    opposed.push(Touch::Needs(*cell, !made));
                }
                writers.entry(*cell).or_default().push((index, value));
                opposed.push(Touch::WritesOtherThan(*cell, is_constant(terms, value).then(|| value.clone())));
            }
            conflicts.push(opposed);
        }

        let (mut sets, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |touch: Touch| {
            *numbers.entry(touch).or_insert_with_key(|touch| {
                sets.push(match touch {
                    Touch::WritesOtherThan(cell, same) => {
                        writers[cell].iter().filter(|w| Some(w.1) != same.as_ref()).map(|w| w.0).collect()
                    }
                    _ => touching.remove(touch).unwrap_or_default(),
                });
                sets.len() - 1
            })
        };
        let barriers = conflicts.into_iter().map(|opposed| opposed.into_iter().map(&mut number).collect()).collect();
        Ok(Some(Commutation { sets, barriers }).filter(Commutation::is_worthwhile))
    }

    /// For each command, whether `command` cannot be moved in front of it.
    pub fn opposed_to(&self, command: usize) -> Vec<bool> {
        let mut opposed = vec![false; self.barriers.len()];
        self.barriers[command].iter().flat_map(|&set| &self.sets[set]).for_each(|&other| opposed[other] = true);
        opposed
    }

    fn is_worthwhile(&self) -> bool {
        let count = self.barriers.len();
        let (mut pairs, mut free) = (0, 0);
        for command in (0..count).step_by(count / 32 + 1) {
            pairs += count - command - 1;
            free += self.opposed_to(command)[command + 1..].iter().filter(|&&opposed| !opposed).count();
        }
        free > 0 && free * WORTHWHILE_SHARE >= pairs
    }
}

/// The values of cells that a command may rely on. Its guard is monotone in a flag of which only one value is listed.
fn needs(terms: &Terms, cells: &CellIndex, command: &Command) -> FxHashSet<(usize, bool)> {
    let both = |id| [(id, false), (id, true)];
    let written = command.writes.iter().flat_map(|(_, value)| value.ids()).flat_map(both);
    let mut pending: Vec<_> = written.chain([(command.guard.id(), !command.guard.is_negated())]).collect();
    let (mut seen, mut needs) = (FxHashSet::default(), FxHashSet::default());
    while let Some((id, value)) = pending.pop() {
        if !seen.insert((id, value)) {
            continue;
        }
        match (terms.node(id), cells.get(&id)) {
            (Node::FreshBool, Some(&cell)) => needs.extend([(cell, value)]),
            (_, Some(&cell)) => needs.extend([(cell, false), (cell, true)]),
            (Node::And(parts), _) => pending.extend(parts.iter().map(|part| (part.id(), value != part.is_negated()))),
            (node, _) => node.for_each_child(|child| pending.extend(both(child))),
        }
    }
    needs
}
