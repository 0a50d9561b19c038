//! Asking the oracle whether a branch or a member can occur, before walking it.
//!
//! In a large step most cannot, and walking them breeds more that cannot. Each question costs a solver call at worst,
//! so the walker asks only once a step has grown, and stops while the answers are all yes.

use super::Walker;
use crate::Oracle;
use crate::value::{Node, Sym};
use bmc_ir::Map;
use bmc_smt::Bool;
use std::cell::RefCell;
use std::rc::Rc;

/// After this many questions in a row without a no, the walker waits until the terms have doubled.
const FRUITLESS_QUESTIONS: usize = 400;

#[derive(Default)]
pub(crate) struct Doubt {
    pub oracle: Option<Rc<RefCell<dyn Oracle>>>,
    /// The number of terms from which to ask, if ever.
    pub from: Option<usize>,
    fruitless: usize,
    pub(super) answers: Map<Bool, bool>,
}

impl Walker {
    /// For each condition, whether it may hold as far as the oracle can tell.
    fn possible(&mut self, conditions: &[Bool]) -> Vec<bool> {
        let (doubt, terms) = (&mut self.doubt, &self.values.terms);
        let is_new = |condition: &Bool| condition.constant().is_none() && !doubt.answers.contains_key(condition);
        let new: Vec<Bool> = conditions.iter().copied().filter(is_new).collect();
        if let Some(oracle) = doubt.oracle.as_ref().filter(|_| !new.is_empty()) {
            let answers = oracle.borrow_mut().possible(terms, &new);
            doubt.fruitless = if answers.contains(&false) { 0 } else { doubt.fruitless + new.len() };
            doubt.answers.extend(new.into_iter().zip(answers));
            if doubt.fruitless > FRUITLESS_QUESTIONS {
                (doubt.from, doubt.fruitless) = (doubt.from.map(|_| 2 * terms.len()), 0);
            }
        }
        conditions
            .iter()
            .map(|condition| condition.constant().or(doubt.answers.get(condition).copied()).unwrap_or(true))
            .collect()
    }

    pub(super) fn is_possible(&mut self, condition: Bool) -> bool {
        self.possible(&[condition])[0]
    }

    fn is_wary(&self) -> bool {
        self.doubt.from.is_some_and(|from| self.values.terms.len() >= from)
    }

    /// Whether a branch needs walking.
    pub(super) fn is_open(&mut self, guard: Bool) -> bool {
        guard.constant().unwrap_or_else(|| !self.is_wary() || self.is_possible(guard))
    }

    /// A set without the members that the oracle rules out, if it is time to ask.
    pub(super) fn thinned(&mut self, set: Sym) -> Sym {
        let Node::Set(members) = self.values.node(set).clone() else { return set };
        if set.is_known() || !self.is_wary() {
            return set;
        }
        let possible = self.possible(&members.iter().map(|(guard, _)| *guard).collect::<Vec<_>>());
        self.values
            .set_as_given(members.iter().zip(possible).filter_map(|(&member, may)| may.then_some(member)).collect())
    }
}
