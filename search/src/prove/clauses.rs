//! Guesses about Boolean conditions: constants, equivalences and short clauses that hold in every sample.

use std::collections::BTreeSet;

use bmc_smt::{Bool, Cell, Command, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bits::mask;
use crate::facts::Fact;
use crate::support::nodes_below;
use crate::system::System;

/// The most conditions, equivalent ones counted once, among which clauses are looked for.
const MAX_CONDITIONS: usize = 700;
/// With more conditions, two literals of a triple must be about cells that one small command writes.
const MAX_FOR_ALL_TRIPLES: usize = 40;
const SMALL_COMMAND: usize = 4;
/// The most clauses of one length. With more, the samples are too few to mean much.
const MAX_CLAUSES: usize = 6000;
const MAX_COMPARISONS: usize = 256;

/// The values of some conditions in all samples so far.
#[derive(Clone)]
pub(super) struct Clauses {
    /// Sorted, and none is negated.
    conditions: Vec<Bool>,
    /// For each condition, one bit for each sample.
    columns: Vec<Vec<u64>>,
    /// The pairs of cells that a small command writes together.
    neighbours: FxHashSet<(usize, usize)>,
}

/// A condition or its negation, with the samples in which it is false.
struct Literal {
    term: Bool,
    false_in: Vec<u64>,
}

impl Clauses {
    /// The conditions are the Boolean cells, and the comparisons of integer cells that the system makes.
    pub fn new(system: &System) -> Clauses {
        let roots = system.step.commands.iter().flat_map(Command::ids).chain([system.any_target.id()]);
        let (mut with_inputs, mut comparisons) = (FxHashSet::default(), Vec::new());
        for id in nodes_below(&system.terms, roots) {
            let node = system.terms.node(id);
            let mut reads_input = node.is_variable() && !system.cell_index.contains_key(&id);
            node.for_each_child(|child| reads_input |= with_inputs.contains(&child));
            if reads_input {
                with_inputs.insert(id);
            } else if matches!(node, Node::AtMost(..) | Node::Equals(..)) && comparisons.len() < MAX_COMPARISONS {
                comparisons.push(Bool::of(id));
            }
        }
        let mut conditions: Vec<Bool> = system.cells.iter().flat_map(Cell::bools).copied().chain(comparisons).collect();
        conditions.sort_unstable();
        let small = system.step.commands.iter().map(|command| &command.writes).filter(|w| w.len() <= SMALL_COMMAND);
        let neighbours = small.flat_map(|all| all.iter().flat_map(move |a| all.iter().map(|b| (a.0, b.0)))).collect();
        Clauses { columns: vec![Vec::new(); conditions.len()], conditions, neighbours }
    }

    /// How many times samples were added.
    pub fn batches(&self) -> usize {
        self.columns.first().map_or(0, Vec::len)
    }

    /// Adds the samples in some lanes, of which there is at least one.
    pub fn observe(&mut self, lanes: u64, values: impl Fn(Bool) -> u64) {
        for (&condition, column) in self.conditions.iter().zip(&mut self.columns) {
            let values = values(condition);
            column.push(values & lanes | mask(values >> lanes.trailing_zeros() & 1 == 1) & !lanes);
        }
    }

    /// Whether a clause holds in all samples from a batch on.
    pub fn holds_since(&self, clause: &[Bool], batch: usize) -> bool {
        let column = |literal: &Bool| &self.columns[self.conditions.partition_point(|other| other.id() < literal.id())];
        let columns: Vec<_> = clause.iter().map(|literal| (column(literal), mask(literal.is_negated()))).collect();
        (batch..self.batches()).all(|at| columns.iter().fold(0, |any, (bits, flip)| any | bits[at] ^ flip) == u64::MAX)
    }

    /// Constants and equivalences, and clauses of up to `length` literals that no shorter one implies.
    pub fn guesses(&self, system: &System, length: usize) -> Vec<Fact> {
        let mut guesses = Vec::new();
        let literals = self.distinct_literals(&mut guesses);
        if length < 2 || literals.len() > 2 * MAX_CONDITIONS {
            return guesses;
        }
        let (count, mut pairs) = (literals.len(), Vec::new());
        let mut is_pair = vec![false; count * count];
        for (a, first) in literals.iter().enumerate() {
            for (b, second) in literals.iter().enumerate().skip(a + 1) {
                is_pair[a * count + b] = first.false_in.iter().zip(&second.false_in).all(|(x, y)| x & y == 0);
                if is_pair[a * count + b] && !is_trivial(system, first.term, second.term) {
                    pairs.push(clause(&[first.term, second.term]));
                }
            }
        }
        guesses.extend(pairs.into_iter().take(MAX_CLAUSES));
        if length > 2 {
            let cells: Vec<_> = literals.iter().map(|literal| system.cell_index.get(&literal.term.id())).collect();
            let is_near = |a: usize, b: usize| {
                count <= 2 * MAX_FOR_ALL_TRIPLES
                    || cells[a].zip(cells[b]).is_some_and(|(&a, &b)| self.neighbours.contains(&(a, b)))
            };
            guesses.extend(triples(&literals, |a, b| is_pair[a.min(b) * count + a.max(b)], is_near));
        }
        guesses
    }

    /// Both literals of each condition that is neither constant nor equivalent to an earlier one.
    fn distinct_literals(&self, guesses: &mut Vec<Fact>) -> Vec<Literal> {
        let (mut first_with, mut literals) = (FxHashMap::<_, Bool>::default(), Vec::new());
        for (&condition, column) in self.conditions.iter().zip(&self.columns) {
            let flip = column[0] & 1 == 1;
            let term = condition.negate_if(flip);
            let true_in: Vec<u64> = column.iter().map(|bits| bits ^ mask(flip)).collect();
            if true_in.iter().all(|&bits| bits == 0) {
                guesses.push(clause(&[!term]));
            } else if let Some(&twin) = first_with.get(&true_in) {
                guesses.extend([clause(&[!term, twin]), clause(&[term, !twin])]);
            } else {
                literals.push(Literal { term, false_in: true_in.iter().map(|bits| !bits).collect() });
                literals.push(Literal { term: !term, false_in: true_in.clone() });
                first_with.insert(true_in, term);
            }
        }
        literals
    }
}

fn triples(
    literals: &[Literal],
    is_pair: impl Fn(usize, usize) -> bool,
    is_near: impl Fn(usize, usize) -> bool,
) -> Vec<Fact> {
    // Where `x or y` holds, `not x or y or z` says no more than `y or z`. Literals 2n and 2n + 1 are opposite.
    let is_related = |a: usize, b: usize| a / 2 == b / 2 || is_pair(a, b) || is_pair(a ^ 1, b) || is_pair(a, b ^ 1);
    let mut triples = BTreeSet::new();
    for a in 0..literals.len() {
        for b in (a + 1..literals.len()).filter(|&b| !is_related(a, b) && is_near(a, b)) {
            for c in (0..literals.len()).filter(|&c| !is_related(a, c) && !is_related(b, c)) {
                let [x, y, z] = [a, b, c].map(|index| &literals[index].false_in);
                if triples.len() < MAX_CLAUSES && x.iter().zip(y).zip(z).all(|((x, y), z)| x & y & z == 0) {
                    let mut triple = [a, b, c].map(|index| literals[index].term);
                    triple.sort_unstable();
                    triples.insert(triple);
                }
            }
        }
    }
    triples.iter().map(|triple| clause(triple)).collect()
}

/// Whether `a or b` holds by the nature of the cells.
fn is_trivial(system: &System, a: Bool, b: Bool) -> bool {
    let cell = |literal: Bool| system.cell_index.get(&literal.id()).filter(|_| literal.is_negated());
    a == !b || cell(a).is_some_and(|first| Some(first) == cell(b))
}

fn clause(literals: &[Bool]) -> Fact {
    Fact::Clause(literals.into())
}
