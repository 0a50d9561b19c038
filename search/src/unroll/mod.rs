//! Incremental bounded model checking.

mod frames;
mod order;

use bmc_smt::{Assignment, Bool};

use crate::facts::Fact;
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
    let frames = Frames::from_init(search.system(), &search.system().terms, host);
    let mut unroller = Unroller { search, host, frames, is_hard: false, order: None, facts: Vec::new() };
    if !unroller.frames.is_satisfiable(&[])? {
        return Ok(Outcome::NoInitialState);
    }
    loop {
        let depth = unroller.frames.steps();
        if let Some(found) = unroller.check_last_state()? {
            return Ok(found);
        }
        host.report(depth, &*unroller.frames.solver, &unroller.frames.terms);
        if last == Some(depth) {
            return Ok(Outcome::Bounded);
        }
        let at_bound = search.bound == Some(depth);
        // With no path of this length, every state is nearer, and has been checked.
        if (at_bound || depth % 8 == 7) && unroller.frames.try_satisfy(&[], END_EFFORT)? == Some(false) {
            return Ok(Outcome::Proved);
        }
        if at_bound {
            return Ok(Outcome::Bounded);
        }
        if !unroller.advance()? {
            return Ok(Outcome::Proved);
        }
    }
}

struct Unroller<'a> {
    search: &'a Search,
    host: &'a Host<'a>,
    frames: Frames<'a>,
    /// Whether some depth has outlasted the patience. Until then, more constraints would cost more than they save.
    is_hard: bool,
    order: Option<Order>,
    /// The shared facts that are asserted of every frame.
    facts: Vec<Fact>,
}

impl Unroller<'_> {
    /// Adds a step, and says whether any command might take it.
    fn advance(&mut self) -> Result<bool, Stop> {
        if self.search.reductions.assume_checked { self.frames.advance_safely() } else { self.frames.advance() }?;
        let depth = self.frames.steps();
        self.frames.assert_facts(depth, &self.facts);
        Ok(self.frames.fires(depth - 1).iter().any(|&fires| fires != Bool::FALSE))
    }

    fn check_last_state(&mut self) -> Result<Option<Outcome>, Stop> {
        let (search, depth) = (self.search, self.frames.steps());
        if search.knowledge.is_clear(depth) {
            return Ok(None);
        }
        let wanted = search.system().targets.iter().filter(|target| search.is_within_bound(target.0, depth));
        let targets: Vec<(Target, Bool)> = wanted.map(|&(target, term)| (target, self.frames.at_end(term))).collect();
        let goal = self.frames.terms.any(targets.iter().map(|target| target.1));
        if self.is_reachable(goal)? {
            return Ok(Some(self.most_important(&targets)));
        }
        if targets.len() == search.system().targets.len() {
            search.knowledge.mark_clear(depth);
        }
        Ok(None)
    }

    fn is_reachable(&mut self, goal: Bool) -> Result<bool, Stop> {
        let reductions = self.search.reductions;
        if !self.is_hard {
            if reductions.patience > 0
                && let Some(answer) = self.frames.try_satisfy(&[goal], reductions.patience)?
            {
                return Ok(answer);
            }
            self.is_hard = true;
            if reductions.partial_order && !self.search.circuit.order_matters {
                self.order = Order::new(self.search.system(), self.host)?;
            }
        }
        self.order.iter_mut().for_each(|order| order.constrain(&mut self.frames));
        if reductions.shared_facts {
            let new = self.search.knowledge.facts_after(self.facts.len());
            (1..=self.frames.steps()).for_each(|depth| self.frames.assert_facts(depth, &new));
            self.facts.extend(new);
        }
        self.frames.is_satisfiable(&[goal])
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
