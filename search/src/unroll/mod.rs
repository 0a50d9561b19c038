//! Incremental bounded model checking.

mod frames;
mod order;
mod split;

use bmc_smt::{Assignment, Bool};

use crate::facts::Fact;
use crate::system::System;
use crate::{Host, Outcome, Search, Stop, Target};
pub(crate) use frames::Frames;
use order::Order;

/// The conflicts spent on asking whether every execution has ended.
const END_EFFORT: u64 = 50;

pub(crate) fn run(search: &Search, host: &Host) -> Result<Outcome, Stop> {
    run_to(search, host, None)
}

/// Answers the search, or says `Bounded` as soon as `last` is clear of all targets.
pub(crate) fn run_to(search: &Search, host: &Host, last: Option<usize>) -> Result<Outcome, Stop> {
    let (system, reductions) = (search.system(), search.reductions);
    let mut plain = Unroller::new(search, system, host);
    if !plain.frames.is_satisfiable(&[])? {
        return Ok(Outcome::NoInitialState);
    }
    // While depths are easy, more constraints would cost more than they save.
    if reductions.patience > 0
        && let Some(outcome) = plain.search(last, Some(reductions.patience))?
    {
        return Ok(outcome);
    }
    let mut finer = None;
    let mut unroller = plain;
    if reductions.partial_order && !search.circuit.order_matters {
        if let Some(split) = split::split(system, host)?
            && let Some(order) = Order::new(&split, host)?
        {
            unroller = Unroller { order: Some(order), ..Unroller::new(search, finer.insert(split), host) };
        } else {
            unroller.order = Order::new(system, host)?;
        }
    }
    unroller.search(last, None).map(|outcome| outcome.expect("with no limit on effort there is an answer"))
}

struct Unroller<'a> {
    search: &'a Search,
    host: &'a Host<'a>,
    frames: Frames<'a>,
    order: Option<Order>,
    /// The shared facts that are asserted of every frame.
    facts: Vec<Fact>,
}

impl<'a> Unroller<'a> {
    fn new(search: &'a Search, system: &'a System, host: &'a Host<'a>) -> Unroller<'a> {
        Unroller {
            search,
            host,
            frames: Frames::from_init(system, &system.terms, host),
            order: None,
            facts: Vec::new(),
        }
    }

    /// Goes on from the current depth. `None` if one takes more conflicts than `effort`.
    fn search(&mut self, last: Option<usize>, effort: Option<u64>) -> Result<Option<Outcome>, Stop> {
        let (search, all_targets) = (self.search, &self.search.system().targets);
        loop {
            let depth = self.frames.steps();
            if !search.knowledge.is_clear(depth) {
                let wanted = all_targets.iter().filter(|target| search.is_within_bound(target.0, depth));
                let targets: Vec<_> = wanted.map(|&(target, term)| (target, self.frames.at_end(term))).collect();
                match self.is_reachable(&targets, effort)? {
                    None => return Ok(None),
                    Some(true) => return Ok(Some(self.most_important(&targets))),
                    Some(false) if targets.len() == all_targets.len() => search.knowledge.mark_clear(depth),
                    Some(false) => {}
                }
            }
            self.host.report(depth, &*self.frames.solver, &self.frames.terms);
            if last == Some(depth) {
                return Ok(Some(Outcome::Bounded));
            }
            let at_bound = search.bound == Some(depth);
            // With no path of this length, every state is nearer, and has been checked.
            let has_ended = (at_bound || depth % 8 == 7) && self.frames.try_satisfy(&[], END_EFFORT)? == Some(false);
            if has_ended || (!at_bound && !self.advance()?) {
                return Ok(Some(Outcome::Proved));
            }
            if at_bound {
                return Ok(Some(Outcome::Bounded));
            }
        }
    }

    /// Adds a step, and says whether any command might take it.
    fn advance(&mut self) -> Result<bool, Stop> {
        if self.search.reductions.assume_checked { self.frames.advance_safely() } else { self.frames.advance() }?;
        let depth = self.frames.steps();
        self.frames.assert_facts(depth, &self.facts);
        Ok(self.frames.fires(depth - 1).iter().any(|&fires| fires != Bool::FALSE))
    }

    fn is_reachable(&mut self, targets: &[(Target, Bool)], effort: Option<u64>) -> Result<Option<bool>, Stop> {
        let goal = self.frames.terms.any(targets.iter().map(|target| target.1));
        if let Some(effort) = effort {
            return self.frames.try_satisfy(&[goal], effort);
        }
        self.order.iter_mut().for_each(|order| order.constrain(&mut self.frames));
        if self.search.reductions.shared_facts {
            let new = self.search.knowledge.facts_after(self.facts.len());
            (1..=self.frames.steps()).for_each(|depth| self.frames.assert_facts(depth, &new));
            self.facts.extend(new);
        }
        self.frames.is_satisfiable(&[goal]).map(Some)
    }

    /// The first of the targets that can be reached, given that the solver has just reached one.
    fn most_important(&mut self, targets: &[(Target, Bool)]) -> Outcome {
        let mut model = self.frames.model();
        let holds = |model: &Assignment, term| model.bool(&self.frames.terms, term);
        let reached = targets.iter().position(|target| holds(&model, target.1)).unwrap_or(targets.len() - 1);
        let (mut target, mut shortest) = (targets[reached].0, true);
        for &(earlier, term) in &targets[..reached] {
            match self.frames.is_satisfiable(&[term]) {
                Ok(false) => {}
                Ok(true) => {
                    (target, model) = (earlier, self.frames.model());
                    break;
                }
                Err(_) => shortest = false,
            }
        }
        let paths = vec![self.frames.path_in(&model, &self.search.circuit)];
        Outcome::Found { target, paths, shortest }
    }
}
