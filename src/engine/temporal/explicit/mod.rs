//! Counterexamples in the state graph, which is built breadth first and searched each time it has doubled.

mod components;
mod duties;
mod graph;
mod loops;
mod product;
mod tour;

use super::confirm::{Ending, confirm};
use super::plan::Liveness;
use crate::engine::portfolio::Answers;
use crate::engine::symbolic::Halt;
use crate::engine::{Task, Verdict};
use bmc_eval::Witness;
use bmc_ir::{State, Stop};
use duties::Duties;
use graph::Graph;
use product::{Counterexample, Product};

/// The edges followed in search of a shorter lasso than one that is known.
const EFFORT_TO_SHORTEN: usize = 4_000_000;

/// `answer` hears of counterexamples that a larger graph may shorten.
pub fn check(task: &Task, liveness: &Liveness, answer: Answers) -> Verdict {
    let graph = match Graph::new(task, liveness) {
        Ok(graph) => graph,
        Err(stop) => return Verdict::Stopped(stop),
    };
    match (Search { task, liveness, graph, duties: Duties::new(liveness.formulas.clone()) }).run(answer) {
        Ok(verdict) => verdict,
        Err(Halt::Stopped(stop)) => Verdict::Stopped(stop),
        Err(Halt::Unconfirmed(reason)) => Verdict::Failed(reason),
    }
}

struct Search<'t> {
    task: &'t Task,
    liveness: &'t Liveness,
    graph: Graph<'t>,
    duties: Duties,
}

impl Search<'_> {
    fn run(&mut self, answer: Answers) -> Result<Verdict, Halt> {
        let (mut depth, mut searched) = (0, 0);
        loop {
            self.graph.expand(depth)?;
            let (states, size) = (self.graph.vertices.len() as u64, self.graph.vertices.len() + self.graph.edges.len());
            self.task.progress.count_states(states);
            let error_at = self.graph.undefined.as_ref().map(|trace| trace.len() - 1);
            let longest = self.task.bound.into_iter().chain(error_at).min().unwrap_or(usize::MAX);
            let is_last = depth >= longest || self.graph.is_whole();
            if is_last || size >= 2 * searched {
                searched = size;
                // The graph has every counterexample up to this length.
                let known = if is_last { longest } else { depth };
                let (best, is_exact) = self.search(known, longest)?;
                match &best {
                    Some(found) if found.steps() <= longest => {
                        let is_final = !is_exact || found.steps() <= known.saturating_add(1);
                        let states = found.vertices.iter().map(|&vertex| self.graph.store.state(vertex as usize));
                        let verdict = self.confirm(states.collect(), found.ending, is_exact && is_final)?;
                        if is_final {
                            return Ok(verdict);
                        }
                        answer(verdict);
                    }
                    _ if is_last && error_at == Some(longest) => {
                        return self.confirm(self.graph.undefined.clone().unwrap_or_default(), Ending::Undefined, true);
                    }
                    _ => {}
                }
                self.task.progress.checked("explicit", depth, &[("states", states)]);
                if is_last {
                    let is_complete = self.graph.is_whole() && best.is_none() && error_at.is_none();
                    return Ok(if is_complete { Verdict::Complete } else { Verdict::Holds });
                }
            }
            depth += 1;
        }
    }

    /// A counterexample if the graph has any, and whether no shorter one has at most `known` steps. That is left open
    /// only for one of at most `longest` steps.
    fn search(&mut self, known: usize, longest: usize) -> Result<(Option<Counterexample>, bool), Stop> {
        let mut product = Product::new(&self.graph, self.liveness, &mut self.duties, &self.task.budget)?;
        let plain = product.without_tour()?;
        let Some(lasso) = product.any_lasso()? else { return Ok((plain, true)) };
        let best = plain.filter(|plain| plain.steps() <= lasso.steps()).unwrap_or(lasso);
        let mut effort = if best.steps() <= longest { EFFORT_TO_SHORTEN } else { usize::MAX };
        let shorter = product.shortest_lasso(best.steps().min(known.saturating_add(1)), &mut effort)?;
        Ok((shorter.or(Some(best)), effort > 0))
    }

    fn confirm(&self, states: Vec<State>, ending: Ending, shortest: bool) -> Result<Verdict, Halt> {
        let finding = confirm(self.task, self.liveness, &Witness { states, picks: Vec::new() }, ending)?;
        Ok(Verdict::Found { finding, shortest })
    }
}
