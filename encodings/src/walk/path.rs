//! The ways through an action, and joining several into one.

use super::watch::{Visit, merged};
use super::{Frame, Walker};
use crate::value::{Guarded, Sym};
use bmc_ir::{IndexMap, PickId};
use bmc_smt::Bool;

/// A way through an action, so far.
#[derive(Clone)]
pub(crate) struct Path {
    /// No guard on the way is false.
    pub guard: Bool,
    /// An undefined operation was met.
    pub undefined: Bool,
    pub next: Frame,
    pub picks: Vec<(PickId, Sym)>,
    pub visits: Vec<Visit>,
    /// Whether a pick on the way was left symbolic.
    pub(super) has_inputs: bool,
}

impl Walker {
    /// Joins the paths that have assigned the same variables. `conditions` tell the paths apart; without them a
    /// fresh choice does.
    pub(super) fn joined(&mut self, paths: Vec<Path>, conditions: Option<&[Bool]>) -> Vec<Path> {
        let mut groups: IndexMap<Vec<bool>, Vec<usize>> = IndexMap::default();
        for (at, path) in paths.iter().enumerate() {
            groups.entry(path.next.values.iter().map(Option::is_some).collect()).or_default().push(at);
        }
        let mut joined = Vec::with_capacity(groups.len());
        for group in groups.values() {
            let mut path = paths[group[0]].clone();
            if group.len() > 1 {
                let selectors = match conditions {
                    Some(conditions) => group.iter().map(|&at| conditions[at]).collect(),
                    None => self.fresh_choice(group.len()),
                };
                path = self.join(&selectors.into_iter().zip(group.iter().map(|&at| &paths[at])).collect::<Vec<_>>());
                path.has_inputs |= conditions.is_none();
            }
            joined.push(path);
        }
        joined
    }

    fn join(&mut self, paths: &[(Bool, &Path)]) -> Path {
        let values = &mut self.values;
        let taken: Vec<Bool> = paths.iter().map(|(selector, path)| values.terms.and(*selector, path.guard)).collect();
        let troubles: Vec<_> = paths.iter().map(|(selector, path)| (*selector, path.undefined)).collect();
        let variable = |at: usize| {
            let branches: Option<Vec<_>> =
                paths.iter().map(|(selector, path)| Some((*selector, path.next.values[at]?))).collect();
            Some(values.merge_eval(&branches?))
        };
        let next = (0..paths[0].1.next.values.len()).map(variable).collect();
        let mut picks: IndexMap<PickId, Vec<Guarded>> = IndexMap::default();
        for (selector, path) in paths {
            path.picks.iter().for_each(|&(id, value)| picks.entry(id).or_default().push((*selector, value)));
        }
        let visits = paths.iter().flat_map(|(selector, path)| path.visits.iter().map(move |visit| (*selector, *visit)));
        let visits: Vec<_> = visits.map(|(selector, (mark, when))| (mark, values.terms.and(selector, when))).collect();
        Path {
            visits: merged(&mut values.terms, visits),
            guard: values.terms.any(taken),
            undefined: values.select_bool(&troubles),
            picks: picks.into_iter().map(|(id, branches)| (id, values.select(&branches))).collect(),
            has_inputs: paths.iter().any(|(_, path)| path.has_inputs),
            next: self.frame(next),
        }
    }
}
