//! The state graph of a small model.

use crate::error::located;
use crate::{Checker, Error};
use bmc_eval::{Check, Evaluator, Fault};
use bmc_ir::{Dialect, IndexMap, Model, State, Step, Stop, Text, Value, Variable};
use std::ops::ControlFlow::{Break, Continue};

/// The reachable states within the constraints, and the steps between them. It displays as DOT.
#[derive(Clone, Debug)]
pub struct Graph {
    /// How to print values.
    pub dialect: Dialect,
    /// What the values of each state belong to.
    pub variables: Vec<Variable>,
    /// The states, in breadth-first order.
    pub nodes: Vec<Node>,
    /// One for each action that leads from one state to another.
    pub edges: Vec<Edge>,
}

/// A state of a [`Graph`].
#[derive(Clone, Debug)]
pub struct Node {
    /// The value of each variable.
    pub state: Vec<Value>,
    /// The length of a shortest way to it.
    pub depth: usize,
    /// Whether its steps were taken, which they are not at the bound.
    pub is_expanded: bool,
    /// An invariant that is false in it, or an operation that is undefined in it or in a step from it.
    pub fault: Option<String>,
}

/// A step of a [`Graph`].
#[derive(Clone, Debug)]
pub struct Edge {
    /// The index of the node that it leaves.
    pub from: usize,
    /// The index of the node that it leads to.
    pub to: usize,
    /// The action.
    pub action: Text,
    /// The first picks with which the action takes this step.
    pub picks: Vec<(Text, Value)>,
    /// An action invariant that is false or undefined on it.
    pub fault: Option<String>,
}

impl Checker {
    /// Lists the states within the bound. More than `max_states` of them are refused.
    pub fn graph(&self, max_states: usize) -> Result<Graph, Error> {
        let (_, budget) = self.start();
        let mut checker = self.clone();
        checker.request.temporal.get_or_insert_default();
        let question = super::Question::new(&checker, &budget)?;
        question.refuse_temporal()?;
        let evaluator = || Evaluator::new(&question.program, budget.clone());
        let (nodes, edges) = Default::default();
        let mut search =
            Search { model: &question.model, judge: evaluator(), max_states, has_begun: false, nodes, edges };
        question.require_assumptions(&budget)?;
        search.run(&mut evaluator(), self.bound).map_err(|fault| question.refusal(fault))?;
        if !search.has_begun {
            return Err(question.refuse_no_initial_state().into());
        }
        Ok(Graph {
            dialect: question.model.dialect,
            variables: question.model.variables.clone(),
            nodes: search.nodes.into_values().collect(),
            edges: search.edges.into_values().collect(),
        })
    }
}

struct Search<'p> {
    model: &'p Model,
    /// Checks properties while another evaluator is in the middle of a step.
    judge: Evaluator<'p>,
    max_states: usize,
    /// Whether there is an initial state, inside the constraints or not.
    has_begun: bool,
    nodes: IndexMap<State, Node>,
    edges: IndexMap<(usize, usize, Text), Edge>,
}

impl Search<'_> {
    fn run(&mut self, stepper: &mut Evaluator, bound: Option<usize>) -> Result<(), Fault> {
        self.expand(stepper, None)?;
        let mut index = 0;
        while self.nodes.get_index(index).is_some_and(|(_, node)| bound.is_none_or(|bound| node.depth < bound)) {
            match self.expand(stepper, Some(index)) {
                Err(Fault::Undefined { message, span }) => {
                    let fault = self.describe(Check::Undefined { message, span });
                    self.nodes[index].fault = self.nodes[index].fault.take().or(fault);
                }
                result => result?,
            }
            self.nodes[index].is_expanded = true;
            index += 1;
        }
        Ok(())
    }

    /// Adds the successors of a node, or the initial states.
    fn expand(&mut self, stepper: &mut Evaluator, from: Option<usize>) -> Result<(), Fault> {
        let (state, mut added) = (from.map(|from| self.nodes[from].state.clone()), Ok(()));
        let visit = |successor: &bmc_eval::Successor| {
            added = self.add(from, successor.step());
            if added.is_ok() { Continue(()) } else { Break(()) }
        };
        match &state {
            Some(state) => stepper.successors(state, visit)?,
            None => stepper.initial_states(visit)?,
        }
        Ok(added?)
    }

    fn add(&mut self, from: Option<usize>, Step { action, picks, state }: Step) -> Result<(), Stop> {
        self.has_begun = true;
        let mut fault = None;
        if let Some(before) = from.map(|from| &self.nodes[from].state) {
            if let Check::Fails(_) = self.judge.check_constraints(before, Some(&state))? {
                return Ok(());
            }
            let check = self.judge.check_invariants(before, Some(&state))?;
            fault = self.describe(check);
        }
        let depth = from.map_or(0, |from| self.nodes[from].depth + 1);
        if let (Some(to), Some(from)) = (self.node(state, depth)?, from) {
            self.edges.entry((from, to, action.clone())).or_insert(Edge { from, to, action, picks, fault });
        }
        Ok(())
    }

    /// The index of a state, unless it is outside a constraint.
    fn node(&mut self, state: State, depth: usize) -> Result<Option<usize>, Stop> {
        if let Some(index) = self.nodes.get_index_of(&state) {
            return Ok(Some(index));
        }
        let check = match self.judge.check_constraints(&state, None)? {
            Check::Fails(_) => return Ok(None),
            Check::Holds => self.judge.check_invariants(&state, None)?,
            undefined => undefined,
        };
        if self.nodes.len() == self.max_states {
            return Err(Stop::Limit(format!("there are more than {} states up to depth {depth}", self.max_states)));
        }
        let node = Node { state: state.clone(), depth, is_expanded: false, fault: self.describe(check) };
        Ok(Some(self.nodes.insert_full(state, node).0))
    }

    fn describe(&self, check: Check) -> Option<String> {
        match check {
            Check::Holds => None,
            Check::Fails(index) => Some(format!("{} fails", self.model.invariants[index].name)),
            Check::Undefined { message, span } => Some(located(self.model.sources.position(span).as_ref(), &message)),
        }
    }
}
