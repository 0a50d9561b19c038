//! Asks the solver, depth by depth, for an execution that reaches any goal that is still open.

use super::{Goal, GoalKind, Sites};
use crate::checker::counterexamples::view_in;
use crate::engine::Task;
use crate::engine::symbolic::{Executions, Halt};
use bmc_encodings::{Landmark, Visit};
use bmc_eval::{Evaluator, Witness};
use bmc_ir::{Expr, IndexMap, Stop, Text, Trace, Value};
use bmc_smt::{Assignment, Bool, Terms};
use std::collections::BTreeSet;

/// A view with more values than this is no abstraction.
const MOST_VIEW_VALUES: usize = 1000;

/// What to look for. Each number is the index of a goal in `sites`.
pub(super) struct Targets<'p> {
    pub sites: Sites<'p>,
    pub observations: Vec<(usize, Expr)>,
    /// The pair, its first action and its second.
    pub pairs: Vec<(usize, usize, usize)>,
    /// Those whose premises are goals.
    pub invariants: Vec<Expr>,
    pub view: Option<Expr>,
}

pub(super) struct Found {
    pub goals: Vec<Goal>,
    /// Each with all the goals that it reaches.
    pub traces: Vec<(Trace, BTreeSet<usize>)>,
    pub steps: Option<usize>,
    pub complete: bool,
}

impl Found {
    pub fn new(targets: &Targets) -> Found {
        Found {
            goals: targets.sites.goals.values().cloned().collect(),
            traces: Vec::new(),
            steps: None,
            complete: false,
        }
    }
}

pub(super) struct Search<'a> {
    task: &'a Task,
    targets: &'a Targets<'a>,
    found: &'a mut Found,
    evaluator: Evaluator<'a>,
    /// For each depth, when each goal is reached there.
    reached: Vec<Vec<Bool>>,
    /// The goal of each value of the view.
    values: IndexMap<Value, usize>,
}

/// When each of the first `count` landmarks is passed.
pub(crate) fn passing(terms: &mut Terms, visits: Vec<Visit>, count: usize) -> Vec<Bool> {
    let mut ways = vec![Vec::new(); count];
    for (Landmark::Name(goal) | Landmark::Branch(goal), when) in visits {
        ways.get_mut(goal).into_iter().for_each(|ways| ways.push(when));
    }
    ways.into_iter().map(|ways| terms.any(ways)).collect()
}

/// Replays a witness through the given actions, since several may lead to the same state.
pub(crate) fn named_replay(
    evaluator: &mut Evaluator,
    witness: &Witness,
    actions: &[Option<&Text>],
) -> Result<Trace, Halt> {
    Ok(evaluator.replay_where(witness, |index, step| actions[index].is_none_or(|name| *name == step.action))?)
}

impl<'a> Search<'a> {
    /// Forgets what an earlier search with less capacity found.
    pub fn new(task: &'a Task, targets: &'a Targets, found: &'a mut Found) -> Search<'a> {
        if found.steps.is_some() || !found.traces.is_empty() {
            *found = Found::new(targets);
        }
        let evaluator = Evaluator::new(&task.program, task.budget.clone());
        Search { task, targets, found, evaluator, reached: Vec::new(), values: IndexMap::default() }
    }

    pub fn run(mut self, executions: &mut Executions) -> Result<(), Halt> {
        executions.unrolling.encoder.watch(self.targets.sites.watch.clone());
        executions.ignores_invariants = true;
        while executions.grow()?.is_some() {
            let depth = self.reached.len();
            let reached = self.conditions(executions)?;
            self.reached.push(reached);
            self.reach_goals(executions, depth)?;
            match &self.targets.view {
                Some(view) => self.reach_values(executions, view, depth)?,
                None if self.found.goals.iter().all(|goal| goal.depth.is_some()) => {
                    self.found.steps = Some(depth);
                    return Ok(());
                }
                None => {}
            }
            self.found.steps = Some(depth);
        }
        self.found.complete = self.task.bound.is_none_or(|bound| self.reached.len() <= bound);
        Ok(())
    }

    /// When each goal is reached in the last state, or by the step into it.
    fn conditions(&self, executions: &mut Executions) -> Result<Vec<Bool>, Halt> {
        let states = executions.states[executions.states.len().saturating_sub(2)..].to_vec();
        let frames = |expr: &Expr| match (self.task.program.analysis().reads(expr).next, &states[..]) {
            (true, [before, last]) => Some((before, Some(last))),
            (false, [.., last]) => Some((last, None)),
            _ => None,
        };
        let mut visits = executions.unrolling.visits();
        for invariant in &self.targets.invariants {
            if let Some((state, next)) = frames(invariant) {
                visits.extend(executions.unrolling.encoder.visits(invariant, state, next)?);
            }
        }
        let mut reached = passing(executions.unrolling.terms(), visits, self.targets.sites.goals.len());
        for (goal, observation) in &self.targets.observations {
            if let Some((state, next)) = frames(observation) {
                let condition = executions.unrolling.encoder.condition(observation, state, next)?;
                executions.unrolling.require_capacity(condition.undefined)?;
                reached[*goal] = condition.holds;
            }
        }
        if let Some(before) = self.reached.last() {
            for &(pair, first, second) in &self.targets.pairs {
                reached[pair] = executions.unrolling.terms().and(before[first], reached[second]);
            }
        }
        Ok(reached)
    }

    fn reach_goals(&mut self, executions: &mut Executions, depth: usize) -> Result<(), Halt> {
        loop {
            let open = self.reached[depth].iter().zip(&self.found.goals).filter(|(_, goal)| goal.depth.is_none());
            let progress = executions.unrolling.terms().any(open.map(|(when, _)| *when));
            let Some(model) = executions.unrolling.find(&[progress])? else { return Ok(()) };
            if !self.record(executions, &model)? {
                return Err(Halt::Unconfirmed("it reaches no new goal".to_owned()));
            }
        }
    }

    fn reach_values(&mut self, executions: &mut Executions, view: &Expr, depth: usize) -> Result<(), Halt> {
        let (value, undefined) = executions.unrolling.encoder.value(view, &executions.states[depth], None)?;
        executions.unrolling.require_capacity(undefined)?;
        let mut is_new = vec![!undefined];
        loop {
            if self.values.len() > MOST_VIEW_VALUES {
                return Err(Stop::Limit(format!("the view has more than {MOST_VIEW_VALUES} values")).into());
            }
            for known in self.values.keys().skip(is_new.len() - 1) {
                let known = executions.unrolling.encoder.constant(known);
                is_new.push(!executions.unrolling.encoder.equal(value, known)?);
            }
            let Some(model) = executions.unrolling.find(&is_new)? else { return Ok(()) };
            if !self.record(executions, &model)? {
                return Err(Halt::Unconfirmed("the view has another value".to_owned()));
            }
        }
    }

    /// Keeps the trace of a model, and says whether it reaches anything new.
    fn record(&mut self, executions: &mut Executions, model: &Assignment) -> Result<bool, Halt> {
        let witness = executions.unrolling.witness(model)?;
        let terms = &*executions.unrolling.terms();
        let passed =
            |reached: &Vec<Bool>| (0..reached.len()).filter(|&goal| model.bool(terms, reached[goal])).collect();
        let passed: Vec<Vec<usize>> = self.reached.iter().map(passed).collect();
        let names = &self.targets.sites.actions;
        let actions: Vec<_> = passed.iter().map(|goals| names.get_index(*goals.first()?)).collect();
        let trace = named_replay(&mut self.evaluator, &witness, &actions)?;
        let mut reached: BTreeSet<usize> = passed.into_iter().flatten().collect();
        reached.extend(self.values_in(&trace)?);
        let is_new = reached.iter().any(|&goal| self.found.goals[goal].depth.is_none());
        reached.iter().for_each(|&goal| _ = self.found.goals[goal].depth.get_or_insert(trace.steps()));
        self.found.traces.push((trace, reached));
        Ok(is_new)
    }

    /// The goals for the values that the view takes in a trace.
    fn values_in(&mut self, trace: &Trace) -> Result<Vec<usize>, Stop> {
        let Some(view) = &self.targets.view else { return Ok(Vec::new()) };
        let mut reached = Vec::new();
        for step in &trace.states {
            let Some(value) = view_in(&mut self.evaluator, view, &step.state)? else { continue };
            reached.push(*self.values.entry(value).or_insert_with_key(|value| {
                self.found.goals.push(Goal::new(GoalKind::View, value.display(trace.dialect).to_string(), None));
                self.found.goals.len() - 1
            }));
        }
        Ok(reached)
    }
}
