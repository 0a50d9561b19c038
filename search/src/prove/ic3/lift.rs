//! Widens one state to a cube of states, by following only the reasons for which some terms hold. It asks no solver.

use bmc_smt::{Assignment, BigInt, Bool, Cell, Id, Node, Num, Solver, Terms};
use rustc_hash::FxHashSet;

use super::Cube;
use crate::support::nodes_below;
use crate::system::System;

/// A solver's model, which is only copied out if some value needs that.
pub(super) struct Model<'a> {
    solver: &'a mut dyn Solver,
    whole: Option<Assignment>,
}

impl<'a> Model<'a> {
    pub fn new(solver: &'a mut dyn Solver) -> Model<'a> {
        Model { solver, whole: None }
    }

    pub fn holds(&mut self, terms: &Terms, term: Bool) -> bool {
        self.solver.value(term).unwrap_or_else(|| self.whole(terms).bool(terms, term))
    }

    pub fn whole(&mut self, terms: &Terms) -> &Assignment {
        self.whole.get_or_insert_with(|| self.solver.model(terms))
    }

    /// Gives `variables` the values that `values` have in the model.
    pub fn read(&mut self, terms: &Terms, variables: &[Cell], values: &[Cell]) -> Assignment {
        let mut assignment = Assignment::default();
        for (variable, value) in variables.iter().zip(values) {
            assignment.copy_cell(terms, variable, self.whole(terms), value);
        }
        assignment
    }
}

/// The multiples of cells in a comparison that may be a literal of a cube.
pub(super) fn linear_parts(system: &System, terms: &Terms, n: Num) -> Option<(BigInt, Vec<(BigInt, Num)>)> {
    let (constant, parts) = match terms.node(n.id()) {
        Node::Sum(constant, parts) => (constant.clone(), parts.to_vec()),
        _ => (BigInt::ZERO, vec![(BigInt::from(1), n)]),
    };
    parts.iter().all(|part| system.cell_index.contains_key(&part.1.id())).then_some((constant, parts))
}

/// Literals over the cells that hold in the model, and that with the model's inputs make all `goals` hold.
pub(super) fn lift(system: &System, terms: &mut Terms, model: &mut Model, goals: &[Bool]) -> Cube {
    let mut pending: Vec<Id> = goals.iter().map(|goal| goal.id()).collect();
    let (mut seen, mut cube) = (FxHashSet::default(), Cube::new());
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let is_cell = |id: Id| system.cell_index.contains_key(&id);
        let mut holds = |term| model.holds(terms, term);
        match terms.node(id) {
            Node::FreshBool | Node::OneOf(_) if is_cell(id) => cube.push(Bool::of(id).negate_if(!holds(Bool::of(id)))),
            Node::AtMost(n, _) | Node::Equals(n, _) if linear_parts(system, terms, n).is_some() => {
                cube.push(Bool::of(id).negate_if(!holds(Bool::of(id))));
            }
            Node::FreshNum if is_cell(id) => {
                let value = model.whole(terms).num(terms, Num::of(id));
                let value = terms.num(value);
                cube.extend([terms.le(Num::of(id), value), terms.le(value, Num::of(id))]);
            }
            Node::And(parts) => {
                let cost = |part: Bool| match terms.node(part.id()).is_variable() {
                    _ if seen.contains(&part.id()) => 0,
                    true => u8::from(is_cell(part.id())),
                    false => 2,
                };
                match parts.iter().copied().filter(|&part| !holds(part)).min_by_key(|&part| cost(part)) {
                    Some(reason) => pending.push(reason.id()),
                    None => pending.extend(parts.iter().map(|part| part.id())),
                }
            }
            Node::Ite(c, a, b) => pending.extend([if holds(c) { a } else { b }.id(), c.id()]),
            Node::Cases(cases, otherwise) => match cases.iter().find(|case| holds(case.0)) {
                Some((guard, value)) => pending.extend([value.id(), guard.id()]),
                None => pending.extend(cases.iter().map(|case| case.0.id()).chain([otherwise.id()])),
            },
            // The model has no values for a quantifier's variables, so every cell that it reads is a reason.
            Node::Forall(..) => pending.extend(nodes_below(terms, [id]).into_iter().filter(|&id| is_cell(id))),
            node => node.for_each_child(|child| pending.push(child)),
        }
    }
    let chosen: FxHashSet<usize> =
        cube.iter().filter(|l| !l.is_negated()).filter_map(|l| system.cell_index.get(&l.id()).copied()).collect();
    let is_implied =
        |l: Bool| l.is_negated() && system.cell_index.get(&l.id()).is_some_and(|cell| chosen.contains(cell));
    cube.retain(|literal| *literal != Bool::TRUE && !is_implied(*literal));
    cube.sort_unstable();
    cube.dedup();
    cube
}
