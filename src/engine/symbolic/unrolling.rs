//! A model unrolled into a solver, one step at a time.

use super::session::Session;
use crate::engine::Task;
use bmc_encodings::{Branch, Encoder, Picks, State, Transition, Visit};
use bmc_eval::Witness;
use bmc_ir::{Action, Stop};
use bmc_smt::{Answer, Assignment, Bool, Cell, Node, Substitution, Terms};
use std::cell::RefCell;
use std::rc::Rc;

/// Once a step takes this many terms, it pays to ask the solver which parts of the state are impossible.
const TERMS_BEFORE_PRUNING: usize = 5000;
/// How many stuck-looking states to refute one by one, before the solver gets the quantified question.
const MOST_REFINEMENTS: usize = 64;
/// A goal that takes more conflicts than this is split, into at most that many parts. It saves about a fifth.
const EFFORT_BEFORE_SPLITTING: u64 = 100;
const MOST_PARTS: usize = 64;

/// Why an unrolling has no answer.
pub(crate) enum Halt {
    Stopped(Stop),
    /// The solver's model is not an execution, for this reason.
    Unconfirmed(String),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stopped(stop)
    }
}

/// A symbolic state, and the branches that lead to it with the condition that each is the one taken.
struct Frame {
    state: State,
    taken: Vec<(Bool, Branch)>,
}

/// The executions of some length. Each model of the solver's assertions is one of them.
pub(crate) struct Unrolling {
    pub encoder: Encoder,
    session: Rc<RefCell<Session>>,
    frames: Vec<Frame>,
    /// How many frames there were at each mark that still stands.
    marks: Vec<usize>,
    terms_before_step: usize,
    terms_before_pruning: usize,
}

impl Unrolling {
    /// An unrolling with no state yet.
    pub fn new(task: &Task, capacity: usize) -> Unrolling {
        let session = Rc::new(RefCell::new(Session::new(task)));
        let mut encoder = Encoder::new(task.program.clone(), task.encoding.clone(), task.budget.clone(), capacity);
        encoder.consult(session.clone());
        let terms_before_pruning = match (task.techniques.pruning, task.techniques.reductions.patience) {
            (false, _) => usize::MAX,
            (true, 0) => 0,
            (true, _) => TERMS_BEFORE_PRUNING,
        };
        Unrolling {
            encoder,
            session,
            frames: Vec::new(),
            marks: Vec::new(),
            terms_before_step: 0,
            terms_before_pruning,
        }
    }

    pub fn terms(&mut self) -> &mut Terms {
        self.encoder.terms()
    }

    /// The ways through an action from the last state, or through an initial condition if there is none yet.
    pub fn transition(&mut self, action: &Action, picks: Picks) -> Result<Transition, Stop> {
        self.encoder.transition(action, self.frames.last().map(|frame| &frame.state), picks)
    }

    /// Makes the executions one step longer, through one of `branches`, and returns the new state.
    pub fn extend(&mut self, mut branches: Vec<Branch>) -> Result<State, Stop> {
        branches.retain(|branch| branch.guard != Bool::FALSE);
        let selectors = match branches.len() {
            0 | 1 => vec![Bool::TRUE; branches.len()],
            count => self.terms().one_of(count),
        };
        self.assert(Bool::from(!branches.is_empty()));
        for (&selector, branch) in selectors.iter().zip(&branches) {
            let is_enabled = self.terms().implies(selector, branch.guard);
            self.assert(is_enabled);
        }
        let taken: Vec<(Bool, Branch)> = selectors.into_iter().zip(branches).collect();
        let mut state = self
            .encoder
            .merge(&taken.iter().map(|(selector, branch)| (*selector, &branch.state)).collect::<Vec<_>>())?;
        if self.terms().len() - self.terms_before_step >= self.terms_before_pruning {
            state = self.encoder.prune(&state)?;
        }
        self.encoder.be_wary_after(self.terms_before_pruning);
        let state = self.encoder.seal(&state);
        self.terms_before_step = self.terms().len();
        self.frames.push(Frame { state: state.clone(), taken });
        Ok(state)
    }

    /// The watched parts that the last step passes.
    pub fn visits(&mut self) -> Vec<Visit> {
        let taken = self.frames.last().into_iter().flat_map(|frame| &frame.taken);
        let visits = taken.flat_map(|(selector, branch)| branch.visits.iter().map(move |visit| (*selector, *visit)));
        visits.map(|(selector, (landmark, when))| (landmark, self.encoder.terms().and(selector, when))).collect()
    }

    /// The state after this many steps.
    pub fn state(&self, depth: usize) -> &State {
        &self.frames[depth].state
    }

    /// Notes a point to come back to.
    pub fn mark(&mut self) {
        self.marks.push(self.frames.len());
        self.session.borrow_mut().solver.push();
    }

    /// Takes back the last mark, and the steps and assertions since.
    pub fn retract(&mut self) {
        if let Some(frames) = self.marks.pop() {
            self.frames.truncate(frames);
            self.session.borrow_mut().pop();
            self.encoder.forget_results();
        }
    }

    /// Keeps only the executions in which `fact` holds.
    pub fn assert(&mut self, fact: Bool) {
        if fact != Bool::TRUE {
            self.session.borrow_mut().assert(self.encoder.terms(), fact);
        }
    }

    /// An execution in which all the goals hold, if there is one.
    pub fn find(&mut self, goals: &[Bool]) -> Result<Option<Assignment>, Stop> {
        self.session.borrow_mut().find(self.encoder.terms(), goals)
    }

    /// As [`Unrolling::find`]. A disjunction that is not decided at once is taken part by part, since each part that is
    /// refuted is asserted to be so, and helps with the next.
    pub fn find_by_parts(&mut self, goal: Bool) -> Result<Option<Assignment>, Stop> {
        let parts = disjuncts(self.encoder.terms(), goal);
        if parts.len() > 1 && self.is_refuted(&[goal], EFFORT_BEFORE_SPLITTING) {
            return Ok(None);
        }
        for part in parts {
            if let Some(model) = self.find(&[part])? {
                return Ok(Some(model));
            }
            self.assert(!part);
        }
        Ok(None)
    }

    /// Whether the solver shows within `effort` conflicts that no execution meets the goals.
    pub fn is_refuted(&mut self, goals: &[Bool], effort: u64) -> bool {
        self.session.borrow_mut().solver.check(self.encoder.terms(), goals, Some(effort)) == Answer::Unsat
    }

    /// Asks for a new start with more capacity, if a lack of it may be what makes something undefined.
    pub fn require_capacity(&mut self, undefined: Bool) -> Result<(), Halt> {
        if self.encoder.is_truncated() && self.find(&[undefined])?.is_some() {
            return Err(Halt::Unconfirmed("a recursion or range was cut short".to_owned()));
        }
        Ok(())
    }

    /// An execution that meets `condition` and whose last state has no successor under any picks.
    pub fn find_stuck(&mut self, step: &Transition, condition: Bool) -> Result<Option<Assignment>, Halt> {
        let enabled = step.enabled(self.terms());
        if step.inputs.is_empty() {
            return Ok(self.find(&[condition, !enabled])?);
        }
        let is_finite = step
            .inputs
            .iter()
            .filter_map(Cell::num)
            .all(|number| matches!(self.encoder.terms().bounds(number), (Some(_), Some(_))));
        // Each round finds a state that the picks tried so far leave stuck, and then picks that free it.
        let mut goals = vec![condition, !enabled];
        for _ in 0..if is_finite { usize::MAX } else { MOST_REFINEMENTS } {
            let Some(model) = self.find(&goals)? else { return Ok(None) };
            let last = &self.frames[self.frames.len() - 1].state;
            let known = self.encoder.decode_state(last, &model).ok_or_else(undecodable)?;
            let known = self.encoder.constant_state(&known);
            let is_that_state = self.encoder.same_state(last, &known)?;
            let Some(freeing) = self.find(&[is_that_state, enabled])? else { return Ok(Some(model)) };
            let picks = picks_of(self.encoder.terms(), &step.inputs, &freeing).bool(self.encoder.terms(), enabled);
            goals.push(!picks);
        }
        let stuck = self.terms().forall_inputs(step.since, !enabled);
        Ok(self.find(&[condition, stuck])?)
    }

    /// The execution that a model stands for.
    pub fn witness(&mut self, model: &Assignment) -> Result<Witness, Halt> {
        let mut witness = Witness { states: Vec::new(), picks: Vec::new() };
        for frame in &self.frames {
            let taken = frame.taken.iter().find(|(selector, _)| model.bool(self.encoder.terms(), *selector));
            let (_, branch) = taken.ok_or_else(undecodable)?;
            witness.states.push(self.encoder.decode_state(&frame.state, model).ok_or_else(undecodable)?);
            witness.picks.push(self.encoder.decode_picks(branch, model));
        }
        Ok(witness)
    }

    /// The size of the formula and the work done so far.
    pub fn figures(&mut self) -> Vec<(&'static str, u64)> {
        self.session.borrow().solver.statistics().figures(self.encoder.terms())
    }
}

/// Terms whose disjunction is `goal`.
fn disjuncts(terms: &Terms, goal: Bool) -> Vec<Bool> {
    let (mut parts, mut at) = (vec![goal], 0);
    while let Some(&part) = parts.get(at) {
        match terms.node(part.id()) {
            Node::And(conjuncts) if part.is_negated() && parts.len() + conjuncts.len() <= MOST_PARTS => {
                parts.remove(at);
                parts.extend(conjuncts.iter().map(|&conjunct| !conjunct));
            }
            _ => at += 1,
        }
    }
    parts
}

fn undecodable() -> Halt {
    Halt::Unconfirmed("a state of the solver's model has no value".to_owned())
}

/// Replaces the inputs by their values in a model.
fn picks_of(terms: &mut Terms, inputs: &[Cell], model: &Assignment) -> Substitution {
    let mut picks = Substitution::default();
    for input in inputs {
        input.bools().iter().for_each(|&variable| picks.set_bool(variable, model.bool(terms, variable).into()));
        if let Some(variable) = input.num() {
            let value = model.num(terms, variable);
            picks.set_num(variable, terms.num(value));
        }
    }
    picks
}
