//! Under which conditions chosen parts of a model are run, for coverage.

use super::{Path, Walked, Walker};
use bmc_ir::{Action, Expr, IndexMap, Map};
use bmc_smt::{Bool, Terms};

/// The number that a caller gives to one or more parts of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Landmark {
    /// A definition that names a step. Of those on one path, only the last counts.
    Name(usize),
    /// Any other part.
    Branch(usize),
}

/// A landmark, and when it is passed.
pub type Visit = (Landmark, Bool);

/// The parts to report on. They are known by address, so each must be a reference into the encoder's program.
#[derive(Clone, Default)]
pub struct Watch {
    actions: Map<usize, Vec<Landmark>>,
    expressions: Map<usize, Landmark>,
}

fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

impl Watch {
    /// Watches for paths that enter a part of an action.
    pub fn action(&mut self, part: &Action, landmark: Landmark) {
        self.actions.entry(address(part)).or_default().push(landmark);
    }

    /// Watches for the evaluation of a subexpression.
    pub fn expression(&mut self, part: &Expr, landmark: Landmark) {
        self.expressions.insert(address(part), landmark);
    }
}

/// The visits of the expression being walked.
#[derive(Default)]
pub(crate) struct Trail {
    pub watch: Watch,
    /// Each under the walker's conditions from `base` on, so that a cached result can bring them to another place.
    visits: Vec<Visit>,
    base: usize,
    /// The visits of cached results.
    kept: Vec<Visit>,
}

/// Where the visits of a cached result are kept.
#[derive(Clone, Copy)]
pub(super) struct Kept(u32, u32);

/// One visit for each landmark.
pub(super) fn merged(terms: &mut Terms, visits: impl IntoIterator<Item = Visit>) -> Vec<Visit> {
    let mut conditions: IndexMap<Landmark, Vec<Bool>> = IndexMap::default();
    visits.into_iter().for_each(|(landmark, when)| conditions.entry(landmark).or_default().push(when));
    conditions.into_iter().map(|(landmark, whens)| (landmark, terms.any(whens))).collect()
}

impl Walker {
    pub(super) fn is_watching(&self) -> bool {
        !self.trail.watch.expressions.is_empty()
    }

    pub(super) fn visit_action(&self, action: &Action, path: &mut Path) {
        for &landmark in self.trail.watch.actions.get(&address(action)).into_iter().flatten() {
            if let Landmark::Name(_) = landmark {
                path.visits.retain(|(earlier, _)| !matches!(earlier, Landmark::Name(_)));
            }
            path.visits.push((landmark, Bool::TRUE));
        }
    }

    pub(super) fn visit_expression(&mut self, expr: &Expr) {
        if let Some(&landmark) = self.trail.watch.expressions.get(&address(expr)) {
            let when = self.when_reached();
            self.trail.visits.push((landmark, when));
        }
    }

    fn when_reached(&mut self) -> Bool {
        self.values.terms.all(self.conditions.iter().skip(self.trail.base).copied())
    }

    /// Walks something, and returns its visits given that it is reached at all.
    pub(crate) fn visiting<T>(&mut self, walk: impl FnOnce(&mut Walker) -> T) -> (T, Vec<Visit>) {
        if !self.is_watching() {
            return (walk(self), Vec::new());
        }
        let base = std::mem::replace(&mut self.trail.base, self.conditions.len());
        let outer = std::mem::take(&mut self.trail.visits);
        let result = walk(self);
        self.trail.base = base;
        (result, merged(&mut self.values.terms, std::mem::replace(&mut self.trail.visits, outer)))
    }

    /// Walks an expression of a path, whose visits become the path's.
    pub(super) fn along<T>(&mut self, path: &mut Path, walk: impl FnOnce(&mut Walker) -> Walked<T>) -> Walked<T> {
        let (result, visits) = self.under(path.guard, |walker| Ok(walker.visiting(walk)))?;
        path.visits.extend(visits);
        result
    }

    pub(super) fn keep(&mut self, visits: Vec<Visit>) -> Kept {
        let start = self.trail.kept.len() as u32;
        self.trail.kept.extend(visits);
        Kept(start, self.trail.kept.len() as u32)
    }

    /// Repeats the visits of a cached result where it is used.
    pub(super) fn revisit(&mut self, Kept(start, end): Kept) {
        if start < end {
            let reached = self.when_reached();
            let kept = &self.trail.kept[start as usize..end as usize];
            let terms = &mut self.values.terms;
            self.trail.visits.extend(kept.iter().map(|&(landmark, when)| (landmark, terms.and(reached, when))));
        }
    }
}
