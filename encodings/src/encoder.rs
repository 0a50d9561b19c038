//! The crate's front door: states, steps and properties as terms.

use crate::value::{Eval, Guarded, Values};
use crate::walk::{Frame, Path, Walker};
use crate::{Encoding, Picks, Sym, Visit, Watch};
use bmc_eval::Program;
use bmc_ir::{Action, Budget, Expr, HashSet, IndexMap, PickId, Stop, Value};
use bmc_smt::{Assignment, Bool, Cell, Terms};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Tells an encoder what cannot happen, so that it need not encode it.
pub trait Oracle {
    /// For each condition, `false` only if it holds in no model that will ever be asked for.
    fn possible(&mut self, terms: &Terms, conditions: &[Bool]) -> Vec<bool>;
}

/// A symbolic value for each variable.
#[derive(Clone)]
pub struct State(Frame);

impl State {
    /// The values, in the order of the model's variables.
    pub fn values(&self) -> impl Iterator<Item = Sym> {
        self.0.values.iter().map(|value| value.map_or(Sym::NONE, |value| value.value))
    }
}

/// One way through an action.
#[derive(Clone)]
pub struct Branch {
    /// When it gives a state.
    pub guard: Bool,
    /// When it ends in an undefined operation instead.
    pub undefined: Bool,
    /// The state that it gives.
    pub state: State,
    /// The watched parts that it passes, given that it is taken.
    pub visits: Vec<Visit>,
    picks: Vec<(PickId, Sym)>,
}

/// All ways through an action.
pub struct Transition {
    /// Any one whose guard holds may be taken.
    pub branches: Vec<Branch>,
    /// The fresh variables that stand for picks.
    pub inputs: Vec<Cell>,
    /// How many terms there were before the first of those.
    pub since: usize,
}

/// A formula's three outcomes, which exclude each other.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// It is true.
    pub holds: Bool,
    /// It is false.
    pub fails: Bool,
    /// It cannot be evaluated.
    pub undefined: Bool,
}

/// Runs a model on symbolic states.
pub struct Encoder {
    pub(crate) walker: Walker,
}

impl Encoder {
    /// The usual capacity.
    pub const CAPACITY: usize = 16;

    /// `capacity` says how far to follow a recursion or a range that has no bound. Past it they count as undefined, so
    /// a caller whose error does not replay while [`Encoder::is_truncated`] should start again with more.
    pub fn new(program: Arc<Program>, encoding: Arc<dyn Encoding>, budget: Budget, capacity: usize) -> Encoder {
        Encoder { walker: Walker::new(program, Values::new(encoding, budget), capacity) }
    }

    /// The store of all terms that the encoder returns.
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.walker.values.terms
    }

    /// Whether anything was cut at the capacity.
    pub fn is_truncated(&self) -> bool {
        !self.walker.cuts.is_empty()
    }

    /// A condition without which no cut matters.
    pub fn is_cut(&mut self) -> Bool {
        self.walker.values.terms.any(self.walker.cuts.iter().copied())
    }

    /// Lets the encoder end recursions, and prune states, by asking `oracle`.
    pub fn consult(&mut self, oracle: Rc<RefCell<dyn Oracle>>) {
        self.walker.doubt.oracle = Some(oracle);
    }

    /// After this many more terms, asks the oracle about every branch before encoding it. That pays when a step is
    /// large, since most of its branches are then impossible.
    pub fn be_wary_after(&mut self, terms: usize) {
        self.walker.doubt.from = self.terms().len().checked_add(terms);
    }

    /// Drops the results that may rest on what the oracle said, for when it takes something back.
    pub fn forget_results(&mut self) {
        self.walker.forget_results();
    }

    /// The ways through a step from a state, or through an initial condition when there is none.
    pub fn transition(&mut self, action: &Action, from: Option<&State>, picks: Picks) -> Result<Transition, Stop> {
        let since = self.terms().len();
        self.walker.inputs.clear();
        self.walker.enter(from.map(|state| state.0.clone()), Frame::default());
        let mut branches = IndexMap::default();
        for path in self.walker.paths(action, picks)? {
            let branch = self.branch(path);
            let key =
                (branch.guard, branch.undefined, branch.state.values().collect::<Vec<_>>(), branch.visits.clone());
            branches.entry(key).or_insert(branch);
        }
        Ok(Transition {
            branches: branches.into_values().collect(),
            inputs: std::mem::take(&mut self.walker.inputs),
            since,
        })
    }

    fn branch(&mut self, path: Path) -> Branch {
        let undefined = if path.next.values.contains(&None) { Bool::TRUE } else { path.undefined };
        let state =
            self.state(path.next.values.iter().map(|value| value.map_or(Sym::NONE, |value| value.value)).collect());
        let terms = self.terms();
        Branch {
            guard: terms.and(path.guard, !undefined),
            undefined: terms.and(path.guard, undefined),
            state,
            visits: path.visits,
            picks: path.picks,
        }
    }

    pub(crate) fn state(&mut self, values: Vec<Sym>) -> State {
        State(self.walker.frame(values.into_iter().map(|value| Some(value.into())).collect()))
    }

    /// The state that is each of these where its guard holds. The guards must exclude each other.
    pub fn merge(&mut self, states: &[(Bool, &State)]) -> Result<State, Stop> {
        let columns: Vec<Vec<Sym>> = states.iter().map(|(_, state)| state.values().collect()).collect();
        let merged = |variable: usize| {
            let branches: Vec<Guarded> =
                states.iter().zip(&columns).map(|((guard, _), values)| (*guard, values[variable])).collect();
            self.walker.values.merge(&branches)
        };
        let merged = (0..columns.first().map_or(0, Vec::len)).map(merged).collect();
        self.walker.values.check().map(|()| self.state(merged))
    }

    /// The state without the parts that the oracle rules out.
    pub fn prune(&mut self, state: &State) -> Result<State, Stop> {
        let (values, Some(oracle)) = (&mut self.walker.values, &self.walker.doubt.oracle) else {
            return Ok(state.clone());
        };
        let mut doubts = Vec::new();
        state.values().for_each(|value| values.doubts(value, Bool::TRUE, &mut doubts));
        doubts.sort();
        doubts.dedup();
        let possible = oracle.borrow_mut().possible(&values.terms, &doubts);
        let impossible: HashSet<Bool> =
            doubts.into_iter().zip(possible).filter_map(|(doubt, may)| (!may).then_some(doubt)).collect();
        let pruned = state.values().map(|value| values.pruned(value, Bool::TRUE, &impossible)).collect();
        values.check().map(|()| self.state(pruned))
    }

    /// The state in the form that is best to take further steps from.
    pub fn seal(&mut self, state: &State) -> State {
        let sealed = state.values().map(|value| self.walker.values.sealed(value)).collect();
        self.state(sealed)
    }

    /// An expression's value in a state, or on a step if `next` is given, and when it is undefined.
    pub fn value(&mut self, expr: &Expr, state: &State, next: Option<&State>) -> Result<(Sym, Bool), Stop> {
        self.walker.enter(Some(state.0.clone()), next.map_or_else(Frame::default, |next| next.0.clone()));
        self.walker.closed(expr).map(|result| (result.value, result.undefined))
    }

    /// A formula's outcome in a state, or on a step if `next` is given.
    pub fn condition(&mut self, expr: &Expr, state: &State, next: Option<&State>) -> Result<Condition, Stop> {
        let (value, undefined) = self.value(expr, state, next)?;
        let Eval { value, undefined } = self.walker.values.truth(Eval { value, undefined });
        let terms = self.terms();
        Ok(Condition { holds: terms.and(value, !undefined), fails: terms.and(!value, !undefined), undefined })
    }

    /// Makes branches, and [`Encoder::visits`], say when they pass these parts of the model.
    pub fn watch(&mut self, watch: Watch) {
        self.walker.trail.watch = watch;
    }

    /// The watched parts that evaluating an expression passes.
    pub fn visits(&mut self, expr: &Expr, state: &State, next: Option<&State>) -> Result<Vec<Visit>, Stop> {
        self.walker.enter(Some(state.0.clone()), next.map_or_else(Frame::default, |next| next.0.clone()));
        let (result, visits) = self.walker.visiting(|walker| walker.closed(expr));
        result.map(|_| visits)
    }

    /// A known value.
    pub fn constant(&mut self, value: &Value) -> Sym {
        self.walker.values.import(value)
    }

    /// When two values are equal.
    pub fn equal(&mut self, a: Sym, b: Sym) -> Result<Bool, Stop> {
        let equal = self.walker.values.eq(a, b);
        self.walker.values.check().map(|()| equal)
    }

    /// When two states are equal.
    pub fn same_state(&mut self, a: &State, b: &State) -> Result<Bool, Stop> {
        let equal: Vec<Bool> = a.values().zip(b.values()).map(|(a, b)| self.equal(a, b)).collect::<Result<_, _>>()?;
        Ok(self.terms().all(equal))
    }

    /// A known state.
    pub fn constant_state(&mut self, state: &[Value]) -> State {
        let values = state.iter().map(|value| self.constant(value)).collect();
        self.state(values)
    }

    /// A state with known values in place of some of its own.
    pub fn overwritten(&mut self, state: &State, known: &[Option<Value>]) -> State {
        let values = state.values().zip(known).map(|(own, known)| known.as_ref().map_or(own, |v| self.constant(v)));
        let values = values.collect();
        self.state(values)
    }

    /// What a value is in a model, or `None` where it is undefined.
    pub fn decode(&mut self, value: Sym, model: &Assignment) -> Option<Value> {
        self.walker.values.decode(value, model)
    }

    /// What a state is in a model, or `None` where it is undefined.
    pub fn decode_state(&mut self, state: &State, model: &Assignment) -> Option<bmc_ir::State> {
        state.values().map(|value| self.decode(value, model)).collect()
    }

    /// What a branch picks in a model.
    pub fn decode_picks(&mut self, branch: &Branch, model: &Assignment) -> Vec<(PickId, Value)> {
        branch.picks.iter().filter_map(|&(id, value)| Some((id, self.decode(value, model)?))).collect()
    }

    /// The picks of a branch that ends in an undefined operation in a model, if there is one.
    pub fn decode_failure(&mut self, branches: &[Branch], model: &Assignment) -> Option<Vec<(PickId, Value)>> {
        let failing = branches.iter().find(|branch| model.bool(&self.walker.values.terms, branch.undefined))?;
        Some(self.decode_picks(failing, model))
    }
}

impl Transition {
    /// When some branch gives a state.
    pub fn enabled(&self, terms: &mut Terms) -> Bool {
        terms.any(self.branches.iter().map(|branch| branch.guard))
    }

    /// When some branch ends in an undefined operation.
    pub fn undefined(&self, terms: &mut Terms) -> Bool {
        terms.any(self.branches.iter().map(|branch| branch.undefined))
    }
}
