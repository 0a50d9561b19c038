//! Whether a recorded trace is a behaviour of the spec.

use super::coverage::{Sites, named_replay, passing};
use crate::engine::Task;
use crate::engine::symbolic::{Executions, Halt};
use crate::{Checker, Difference, Error};
use bmc_eval::{Evaluator, Witness};
use bmc_ir::{Action, Expr, ExprKind, ItfReader, Model, Op, PartialStep, Span, State, Step, Stop, Trace, VarId};
use bmc_smt::Bool;
use serde_json::Value as Json;

/// How many states the solver is first asked about.
const FIRST_STRIDE: usize = 16;

/// The result of [`Checker::validate`].
#[derive(Clone, Debug)]
pub enum Validation {
    /// The spec has this behaviour, which agrees with all that was recorded.
    Behaviour(Trace),
    /// No behaviour agrees with the record up to this state, though one does up to the state before.
    Departs {
        /// The index of the state.
        index: usize,
        /// A behaviour that agrees with the earlier states, and with as much of this one as it can. `None` if the spec
        /// can take no step at all.
        nearest: Option<Trace>,
        /// Where the last state of that behaviour differs from the record. If nowhere, only the action differs.
        differences: Vec<Difference>,
    },
    /// A limit ended the search.
    Unknown(Stop),
}

impl Checker {
    /// Compares the states of an ITF trace, which may leave variables out, and its `mbt::actionTaken` where it has one.
    /// The bound, invariants and constraints play no part.
    pub fn validate(&self, itf: &Json) -> Result<Validation, Error> {
        let mut checker = self.clone();
        (checker.request.invariants, checker.request.temporal) = (Some(Vec::new()), Some(Vec::new()));
        let (start, budget) = checker.start();
        let question = match checker.ask(&budget)? {
            Ok(question) => question.edited(allow_all_behaviours),
            Err(reason) => return Ok(Validation::Unknown(reason)),
        };
        question.require_assumptions(&budget)?;
        let record = ItfReader::new(&question.model).partial_trace(itf);
        let record = record.map_err(|error| Error::refusal(format!("cannot read the trace: {error}")))?;
        let task = checker.task(&question, None, start, budget);
        let mut evaluator = Evaluator::new(&task.program, task.budget.clone());
        let known = follow(&mut evaluator, &record);
        if known.len() == record.len() {
            return Ok(Validation::Behaviour(evaluator.trace(known)));
        }
        let search = Search { task: &task, sites: Sites::of_actions(&task.program), record: &record, known: &known };
        search.run().or_else(|halt| halt.into_stop().map(Validation::Unknown))
    }
}

fn allow_all_behaviours(model: &mut Model) {
    model.constraints.clear();
    if model.stutters {
        let expr = |kind| Expr::new(kind, Span::NONE);
        let keep = |at| Expr::op(Op::Eq, [expr(ExprKind::Next(VarId(at))), expr(ExprKind::Var(VarId(at)))], Span::NONE);
        let kept = Expr::op(Op::And, (0..model.variables.len() as u32).map(keep).collect::<Vec<_>>(), Span::NONE);
        model.step = Expr::op(Op::Or, [model.step.clone(), expr(ExprKind::Named("stutter".into(), kept))], Span::NONE);
    }
}

/// The steps that the evaluator can confirm alone, which is much faster than the solver.
fn follow(evaluator: &mut Evaluator, record: &[PartialStep]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for PartialStep { action, values } in record {
        let Some(state) = values.iter().cloned().collect::<Option<State>>() else { break };
        let is_named = |step: &Step| action.as_ref().is_none_or(|name| *name == step.action);
        let from = steps.last().map(|last| &last.state[..]);
        let Ok(Some(step)) = evaluator.find_step_where(from, &state, &[], is_named) else { break };
        steps.push(step);
    }
    steps
}

/// The solver's part, which starts from the last state that the evaluator confirmed.
struct Search<'a> {
    task: &'a Task,
    sites: Sites<'a>,
    record: &'a [PartialStep],
    known: &'a [Step],
}

impl Search<'_> {
    /// Tries ever longer parts of the record, and then bisects. A check after each state would take quadratic time.
    fn run(&self) -> Result<Validation, Halt> {
        let (mut fitting, all) = (self.known.len(), self.record.len());
        let mut failing = loop {
            let length = all.min(fitting + FIRST_STRIDE + 3 * (fitting - self.known.len()));
            match self.behaviour_of(length)? {
                Some(trace) if length == all => return Ok(Validation::Behaviour(trace)),
                Some(_) => fitting = length,
                None => break length,
            }
        };
        while fitting + 1 < failing {
            let middle = fitting.midpoint(failing);
            *if self.behaviour_of(middle)?.is_some() { &mut fitting } else { &mut failing } = middle;
        }
        Executions::run(self.task, |executions| self.departure(executions, fitting))
    }

    /// A behaviour that agrees with the first `length` states.
    fn behaviour_of(&self, length: usize) -> Result<Option<Trace>, Halt> {
        Executions::run(self.task, |executions| {
            if self.encode(executions, length)? { self.behaviour(executions, &[], length) } else { Ok(None) }
        })
    }

    /// Keeps the executions that agree with the first `length` states. False if there is plainly none.
    fn encode(&self, executions: &mut Executions, length: usize) -> Result<bool, Halt> {
        executions.unrolling.encoder.watch(self.sites.watch.clone());
        if let Some(last) = self.known.last() {
            executions.append(&Action::setting(&last.state))?;
        }
        for index in self.known.len()..length {
            if !executions.append(self.action_to(index))? {
                return Ok(false);
            }
            self.facts(executions, index)?.into_iter().for_each(|fact| executions.unrolling.assert(fact));
            // The next step is much smaller when it starts from known values.
            if let Some(last) = executions.states.last_mut() {
                *last = executions.unrolling.encoder.overwritten(last, &self.record[index].values);
            }
        }
        Ok(true)
    }

    fn action_to(&self, index: usize) -> &Action {
        if index == 0 { self.task.program.init() } else { self.task.program.step() }
    }

    /// What the record says of the last state, the action first.
    fn facts(&self, executions: &mut Executions, index: usize) -> Result<Vec<Bool>, Stop> {
        let PartialStep { action, values } = &self.record[index];
        let visits = executions.unrolling.visits();
        let taken = passing(executions.unrolling.terms(), visits, self.sites.actions.len());
        let is_taken = |name| self.sites.actions.get_index_of(name).map_or(Bool::FALSE, |action| taken[action]);
        let mut facts = vec![action.as_ref().map_or(Bool::TRUE, is_taken)];
        let encoder = &mut executions.unrolling.encoder;
        for (own, recorded) in executions.states.last().into_iter().flat_map(|last| last.values()).zip(values) {
            if let Some(recorded) = recorded.as_ref().map(|value| encoder.constant(value)) {
                facts.push(encoder.equal(own, recorded)?);
            }
        }
        Ok(facts)
    }

    fn departure(&self, executions: &mut Executions, index: usize) -> Result<Validation, Halt> {
        let stuck = Validation::Departs { index, nearest: None, differences: Vec::new() };
        if !(self.encode(executions, index)? && executions.append(self.action_to(index))?) {
            return Ok(stuck);
        }
        let (facts, mut kept) = (self.facts(executions, index)?, Vec::new());
        for &fact in &facts {
            kept.push(fact);
            if executions.unrolling.find(&kept)?.is_none() {
                kept.pop();
            }
        }
        let named = index + usize::from(kept.first() == facts.first());
        let Some(nearest) = self.behaviour(executions, &kept, named)? else { return Ok(stuck) };
        let pairs = nearest.variables.iter().zip(&nearest.states[index].state).zip(&self.record[index].values);
        let differences =
            pairs.filter_map(|((variable, own), recorded)| Difference::of(variable, own, recorded.as_ref()?));
        Ok(Validation::Departs { index, differences: differences.collect(), nearest: Some(nearest) })
    }

    /// An execution in which the facts hold, and whose first `named` actions are the recorded ones.
    fn behaviour(&self, executions: &mut Executions, facts: &[Bool], named: usize) -> Result<Option<Trace>, Halt> {
        let Some(model) = executions.unrolling.find(facts)? else { return Ok(None) };
        let Witness { states, picks } = executions.unrolling.witness(&model)?;
        let earlier = &self.known[..self.known.len().saturating_sub(1)];
        let witness = Witness {
            states: earlier.iter().map(|step| step.state.clone()).chain(states).collect(),
            picks: earlier.iter().map(|_| Vec::new()).chain(picks).collect(),
        };
        let actions: Vec<_> =
            (0..).zip(self.record).map(|(at, step)| step.action.as_ref().filter(|_| at < named)).collect();
        named_replay(&mut Evaluator::new(&self.task.program, self.task.budget.clone()), &witness, &actions).map(Some)
    }
}
