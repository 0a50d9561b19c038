//! Has the evaluator confirm a counterexample, straight from the meaning of each operator.

use super::formula::{Formula, Letter, Node};
use super::plan::Liveness;
use crate::engine::Task;
use bmc_eval::{Check, Claim, Evaluator, Fault, ReplayError, Witness};
use bmc_ir::{Finding, Span, Stop, Trace, Value};

/// What is said about the end of a witness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Every way to go on breaks a property.
    Prefix,
    /// The last state repeats for ever, without a step of the spec.
    Repeat,
    /// The last state is the one at this index again.
    Loop(usize),
    /// An atom is undefined in the last state or on the last step, or the step out of that state is.
    Undefined,
}

/// Evaluates atoms.
pub struct Reader<'t> {
    pub evaluator: Evaluator<'t>,
    liveness: &'t Liveness,
    /// The first undefined atom since this was last taken.
    pub undefined: Option<(String, Span)>,
}

impl<'t> Reader<'t> {
    pub fn new(task: &'t Task, liveness: &'t Liveness) -> Reader<'t> {
        Reader { evaluator: Evaluator::new(&task.program, task.budget.clone()), liveness, undefined: None }
    }

    /// The values of the state predicates.
    pub fn state(&mut self, position: usize, state: &[Value]) -> Result<Letter, Stop> {
        self.read(vec![None; self.liveness.formulas.atoms.len()], position, state, None)
    }

    /// Adds the values of the actions to those of the state predicates.
    pub fn step(&mut self, own: &Letter, position: usize, state: &[Value], next: &[Value]) -> Result<Letter, Stop> {
        self.read(own.clone(), position, state, Some(next))
    }

    fn read(&mut self, mut letter: Letter, at: usize, state: &[Value], next: Option<&[Value]>) -> Result<Letter, Stop> {
        for (atom, expr) in self.liveness.atoms_at(at, next.is_some()) {
            match self.evaluator.holds(expr, state, next) {
                Ok(truth) => letter[atom] = Some(truth),
                Err(Fault::Undefined { message, span }) => _ = self.undefined.get_or_insert((message, span)),
                Err(Fault::Stop(stop)) => return Err(stop),
            }
        }
        Ok(letter)
    }

    /// Whether a state, and the step into it, are inside the constraints.
    pub fn is_inside(&mut self, before: Option<&[Value]>, state: &[Value]) -> Result<bool, Stop> {
        Ok(self.evaluator.check_arrival(Evaluator::check_constraints, before, state)? == Check::Holds)
    }

    /// As for a deadlock, a state counts as stuck on the solver's word if its picks cannot be listed.
    fn may_repeat(&mut self, state: &[Value]) -> Result<bool, Stop> {
        if self.evaluator.program().model().stutters {
            return Ok(true);
        }
        match self.evaluator.is_stuck(state) {
            Ok(is_stuck) => Ok(is_stuck),
            Err(Fault::Stop(Stop::Limit(_))) => Ok(true),
            Err(Fault::Undefined { .. }) => Ok(false),
            Err(Fault::Stop(stop)) => Err(stop),
        }
    }

    /// The letter of each position of a trace.
    fn word(&mut self, trace: &Trace) -> Result<Vec<Letter>, Stop> {
        let states: Vec<&[Value]> = trace.states.iter().map(|step| &step.state[..]).collect();
        let letter = |(at, state): (usize, &&[Value])| {
            let own = self.state(at, state)?;
            match states.get(at + 1).or(trace.loop_start.map(|start| &states[start])) {
                Some(next) => self.step(&own, at, state, next),
                None => Ok(own),
            }
        };
        states.iter().enumerate().map(letter).collect()
    }
}

pub fn confirm(task: &Task, liveness: &Liveness, witness: &Witness, ending: Ending) -> Result<Finding, ReplayError> {
    let mismatch = |reason: &str| Err(ReplayError::Mismatch(reason.to_owned()));
    let mut reader = Reader::new(task, liveness);
    let mut trace = reader.evaluator.replay(witness)?;
    let Some((last, earlier)) = witness.states.split_last() else { return mismatch("the trace is empty") };
    if !reader.is_inside(earlier.last().map(Vec::as_slice), last)? {
        return mismatch("the last state is outside a constraint");
    }
    match ending {
        Ending::Prefix => {}
        Ending::Repeat | Ending::Undefined => trace.loop_start = reader.may_repeat(last)?.then_some(earlier.len()),
        Ending::Loop(start) if earlier.get(start) == Some(last) => {
            trace.states.pop();
            trace.loop_start = Some(start);
        }
        Ending::Loop(_) => return mismatch("the loop does not close"),
    }
    let word = reader.word(&trace)?;
    if ending == Ending::Undefined {
        return match reader.undefined {
            Some((message, span)) => Ok(Finding::Error { message, span, trace: Trace { loop_start: None, ..trace } }),
            None => reader.evaluator.confirm(witness, Claim::Error),
        };
    }
    let holds = truths(liveness, &word, trace.loop_start);
    if trace.loop_start.is_some() && !holds(liveness.fairness) {
        return mismatch("the loop is not fair");
    }
    match liveness.refutations.iter().find(|(_, refutation)| holds(*refutation)) {
        Some((property, _)) => Ok(Finding::Violation { property: property.clone(), trace }),
        None => mismatch("no temporal property is false"),
    }
}

/// Which formulas hold at the start of a lasso or, without a loop, are settled by the prefix.
fn truths(liveness: &Liveness, word: &[Letter], loop_start: Option<usize>) -> impl Fn(Formula) -> bool {
    let formulas = &liveness.formulas;
    let roots = liveness.refutations.iter().map(|(_, refutation)| *refutation).chain([liveness.fairness]);
    let mut table: Vec<Vec<bool>> = vec![Vec::new(); formulas.len()];
    for formula in formulas.closure(roots) {
        // The last position at which a body is false for `Always`, or true for `Eventually`.
        let decisive = match &formulas[formula] {
            Node::Always(body) => table[body.index()].iter().rposition(|holds| !holds),
            Node::Eventually(body) => table[body.index()].iter().rposition(|holds| *holds),
            _ => None,
        };
        let holds_at = |at: usize| {
            let is_to_come = decisive >= Some(at.min(loop_start.unwrap_or(at)));
            match &formulas[formula] {
                Node::Is(atom, value) => word[at][*atom] == Some(*value),
                Node::All(parts) => parts.iter().all(|part| table[part.index()][at]),
                Node::Any(parts) => parts.iter().any(|part| table[part.index()][at]),
                Node::Always(_) => loop_start.is_some() && !is_to_come,
                Node::Eventually(_) => is_to_come,
            }
        };
        table[formula.index()] = (0..word.len()).map(holds_at).collect();
    }
    move |formula| table[formula.index()][0]
}
