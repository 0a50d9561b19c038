//! What a model can do within the bound, and a few traces that do all of it.

mod idle;
mod search;
mod sites;

pub(crate) use search::{named_replay, passing};
pub(crate) use sites::Sites;

use super::Question;
use crate::engine::Task;
use crate::engine::symbolic::Executions;
use crate::engine::temporal::is_trace_invariant;
use crate::{Checker, Error};
use bmc_ir::{Expr, Position, Span, Stop, Trace};
use search::{Found, Search, Targets};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt;

/// What to cover, besides every action and every branch of `if`, `match` and `any`.
#[derive(Clone, Debug, Default)]
pub struct Goals {
    /// States to reach. `None` asks for the declared observations.
    pub observations: Option<Vec<String>>,
    /// Every action, followed at once by every action.
    pub pairs: bool,
    /// Every value of this expression.
    pub view: Option<String>,
    /// The premise of every implication in the invariants.
    pub premises: bool,
}

/// The kinds of [`Goal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GoalKind {
    /// A step has this name.
    Action,
    /// The initial condition or a step takes this branch.
    Branch,
    /// This observation is true.
    Observation,
    /// One action follows another.
    Pair,
    /// The view has this value.
    View,
    /// This premise is true, where an invariant evaluates it.
    Premise,
}

/// One word, such as `action`.
impl fmt::Display for GoalKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Something that an execution may do.
#[derive(Clone, Debug)]
pub struct Goal {
    /// Which kind it is.
    pub kind: GoalKind,
    /// Its name, or some of its text.
    pub name: String,
    /// Where it is written.
    pub position: Option<Position>,
    /// The fewest steps that reach it, if any were found to.
    pub depth: Option<usize>,
    /// The index of a trace that reaches it.
    pub trace: Option<usize>,
}

impl Goal {
    fn new(kind: GoalKind, name: String, position: Option<Position>) -> Goal {
        Goal { kind, name, position, depth: None, trace: None }
    }
}

/// The result of [`Checker::cover`].
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The goals, reached or not.
    pub goals: Vec<Goal>,
    /// Each is a shortest trace to some goal, and none can be left out. The shortest come first.
    pub traces: Vec<Trace>,
    /// The greatest depth that was fully searched. A goal with no depth is not reached by then.
    pub steps: Option<usize>,
    /// Whether no execution is longer than that, so that such a goal is never reached.
    pub complete: bool,
    /// The limit that ended the search before the bound, if one did.
    pub stop: Option<Stop>,
}

impl Coverage {
    /// The goals that no trace reaches.
    pub fn unreached(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| goal.depth.is_none())
    }
}

impl Checker {
    /// Finds the depth at which each goal is first reached, and a small set of traces that reaches them all. It does not
    /// check invariants or deadlocks, and takes no step that is undefined.
    pub fn cover(&self, goals: &Goals) -> Result<Coverage, Error> {
        let mut checker = self.clone();
        checker.request.observations = goals.observations.clone();
        checker.request.temporal = Some(Vec::new());
        checker.request.expressions.extend(goals.view.clone());
        if !goals.premises {
            checker.request.invariants = Some(Vec::new());
        }
        let (start, budget) = checker.start();
        let mut invariants = Vec::new();
        let question = match checker.ask(&budget)? {
            Ok(question) => question.edited(|model| invariants = std::mem::take(&mut model.invariants)),
            Err(reason) => return Ok(Coverage { stop: Some(reason), ..Coverage::default() }),
        };
        question.require_assumptions(&budget)?;
        let view = goals.view.as_ref().map(|_| question.view(true)).transpose()?;
        let invariants = invariants.into_iter().filter(|own| !is_trace_invariant(own)).map(|own| own.expr);
        let targets = targets(&question, goals.pairs, invariants.collect(), view);
        let task = Task { smt_dump: None, ..checker.task(&question, None, start, budget) };
        let mut found = Found::new(&targets);
        let stop = Executions::search(&task, |executions| Search::new(&task, &targets, &mut found).run(executions))?;
        if found.complete && found.steps.is_none() {
            return Err(question.refuse_no_initial_state().into());
        }
        Ok(fewest_traces(found, stop))
    }
}

fn targets(question: &Question, pairs: bool, invariants: Vec<Expr>, view: Option<Expr>) -> Targets<'_> {
    let program = &*question.program;
    let mut sites = Sites::of_actions(program);
    sites.add_branches(program.init());
    sites.add_branches(program.step());
    invariants.iter().for_each(|invariant| sites.add_within(invariant, GoalKind::Premise));
    let observations = question.model.observations.iter().map(|observation| {
        (sites.goal(GoalKind::Observation, observation.name.to_string(), Span::NONE), observation.expr.clone())
    });
    let observations = observations.collect();
    let actions: Vec<_> = sites.actions.iter().cloned().enumerate().filter(|_| pairs).collect();
    let pairs = actions.iter().flat_map(|first| actions.iter().map(move |second| (first, second)));
    let pairs = pairs.map(|((first, before), (second, after))| {
        (sites.goal(GoalKind::Pair, format!("{before}, then {after}"), Span::NONE), *first, *second)
    });
    Targets { pairs: pairs.collect(), observations, invariants, view, sites }
}

/// Keeps the traces that reach the most, until every goal has one, and then drops any that the others make needless.
fn fewest_traces(Found { mut goals, traces, steps, complete }: Found, stop: Option<Stop>) -> Coverage {
    let mut kept: Vec<(Trace, BTreeSet<usize>)> = Vec::new();
    let mut holders = vec![0; goals.len()];
    // Gains only fall, so a trace whose last known gain still holds is the best.
    let mut gains: BinaryHeap<_> = traces.iter().enumerate().map(|(at, own)| (own.1.len(), Reverse(at))).collect();
    while let Some((known @ 1.., Reverse(best))) = gains.pop() {
        let gain = traces[best].1.iter().filter(|&&goal| holders[goal] == 0).count();
        if gain < known {
            gains.push((gain, Reverse(best)));
        } else {
            traces[best].1.iter().for_each(|&goal| holders[goal] += 1);
            kept.push(traces[best].clone());
        }
    }
    kept.retain(|(_, reached)| {
        let is_needed = reached.iter().any(|&goal| holders[goal] == 1);
        reached.iter().filter(|_| !is_needed).for_each(|&goal| holders[goal] -= 1);
        is_needed
    });
    kept.sort_by_key(|(trace, _)| trace.steps());
    for (index, (_, reached)) in kept.iter().enumerate() {
        reached.iter().for_each(|&goal| _ = goals[goal].trace.get_or_insert(index));
    }
    Coverage { goals, traces: kept.into_iter().map(|(trace, _)| trace).collect(), steps, complete, stop }
}
