//! Which nodes, cells and inputs some terms depend on.

use bmc_smt::{Bool, Cell, Id, Node, Num, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

/// Finds the nodes below some roots, each once.
#[derive(Default)]
pub(crate) struct Cone {
    is_found: Vec<bool>,
}

impl Cone {
    /// The nodes below and at the roots that were not found before, in no special order.
    pub fn extend(&mut self, terms: &Terms, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        self.is_found.resize(terms.len(), false);
        let mut found = Vec::new();
        let mut visit = |id: Id, found: &mut Vec<Id>| {
            if !std::mem::replace(&mut self.is_found[id.index()], true) {
                found.push(id);
            }
        };
        roots.into_iter().for_each(|root| visit(root, &mut found));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            terms.node(id).for_each_child(|child| visit(child, &mut found));
            next += 1;
        }
        found
    }
}

/// The nodes below and at the roots, children first.
pub(crate) fn nodes_below(terms: &Terms, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
    let mut nodes = Cone::default().extend(terms, roots);
    nodes.sort_unstable();
    nodes
}

/// The index of the cell of each state variable.
pub(crate) type CellIndex = FxHashMap<Id, usize>;

pub(crate) fn index_cells(cells: &[Cell]) -> CellIndex {
    cells.iter().enumerate().flat_map(|(index, cell)| cell.ids().map(move |id| (id, index))).collect()
}

/// The variable at a node, with the rest of its group.
pub(crate) fn variable_at(terms: &Terms, id: Id) -> Option<Cell> {
    match terms.node(id) {
        Node::FreshBool => Some(Cell::Flag(Bool::of(id))),
        Node::OneOf(group) => Some(Cell::OneOf(group.members().collect())),
        Node::FreshNum => Some(Cell::Num(Num::of(id))),
        _ => None,
    }
}

/// The inputs that the roots depend on, oldest first.
pub(crate) fn inputs_below(terms: &Terms, cells: &CellIndex, roots: impl IntoIterator<Item = Id>) -> Vec<Cell> {
    let mut groups = FxHashSet::default();
    let is_new = |id: &Id| match terms.node(*id) {
        Node::OneOf(group) => groups.insert(group),
        node => node.is_variable(),
    };
    let variables = nodes_below(terms, roots).into_iter().filter(is_new);
    variables.filter(|id| !cells.contains_key(id)).filter_map(|id| variable_at(terms, id)).collect()
}

/// Terms, none of them a disjunction, of which one holds exactly where `term` does.
pub(crate) fn disjuncts(terms: &Terms, term: Bool) -> Vec<Bool> {
    let (mut pending, mut seen, mut disjuncts) = (vec![term], FxHashSet::default(), Vec::new());
    while let Some(term) = pending.pop() {
        match terms.node(term.id()) {
            _ if !seen.insert(term) => {}
            Node::And(parts) if term.is_negated() => pending.extend(parts.iter().rev().map(|&part| !part)),
            _ => disjuncts.push(term),
        }
    }
    disjuncts
}

/// Whether a written value is the same in every state.
pub(crate) fn is_constant(terms: &Terms, value: &Cell) -> bool {
    value.ids().all(|id| matches!(terms.node(id), Node::True | Node::Constant(_)))
}
