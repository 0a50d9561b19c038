//! Several counterexamples that differ under a view.

use super::Question;
use super::run::stopped_early;
use crate::engine::Task;
use crate::engine::symbolic::{Executions, Halt, confirm};
use crate::engine::temporal::is_trace_invariant;
use crate::{Checker, Error, Outcome, Report};
use bmc_encodings::Sym;
use bmc_eval::{Claim, Evaluator, Fault};
use bmc_ir::{Diagnostic, Expr, ExprKind, Finding, Kind, Op, Rejection, Set, Span, Stage, Stop, Trace, Value, VarId};
use bmc_smt::Bool;
use std::sync::Arc;

/// The result of [`Checker::counterexamples`].
#[derive(Clone, Debug)]
pub struct Counterexamples {
    /// The check itself, whose outcome has the first trace.
    pub report: Report,
    /// Further violations, shortest first.
    pub others: Vec<Outcome>,
    /// The limit that ended the search for more, if one did.
    pub stop: Option<Stop>,
}

impl Checker {
    /// Runs the check and, if an invariant is violated, goes on until it has `most` counterexamples or the bound holds
    /// no more. As in Apalache, an execution is left out if its states start with the same values of `view` as an
    /// earlier counterexample's. Without a view, the whole state counts.
    pub fn counterexamples(&self, view: Option<&str>, most: usize) -> Result<Counterexamples, Error> {
        let mut checker = self.clone();
        checker.request.expressions.extend(view.map(str::to_owned));
        let (start, budget) = checker.start();
        let question = match checker.ask(&budget)? {
            Ok(question) => Arc::new(question),
            Err(reason) => {
                return Ok(Counterexamples { report: stopped_early(reason, start), others: Vec::new(), stop: None });
            }
        };
        let view = question.view(view.is_some())?;
        let report = checker.answer(question.clone(), None, start, budget.clone())?;
        let (mut others, mut stop) = (Vec::new(), None);
        if let (Outcome::Violated { property, trace }, 2..) = (&report.outcome, most) {
            let invariants = &question.model.invariants;
            if invariants.iter().any(is_trace_invariant) || !report.invariants.contains(property) {
                let reason = "only invariants of states and steps are searched for further counterexamples";
                return Ok(Counterexamples { report, others, stop: Some(Stop::Limit(reason.to_owned())) });
            }
            let task = checker.task(&question, None, start, budget);
            stop = Executions::search(&task, |executions| {
                others.clear();
                Enumeration { task: &task, view: &view, views: Vec::new() }.run(
                    executions,
                    trace,
                    most - 1,
                    &mut others,
                )
            })?;
        }
        Ok(Counterexamples { report, others, stop })
    }
}

impl Question {
    /// The last expression of the request if it `is_given`, or else the whole state.
    pub(crate) fn view(&self, is_given: bool) -> Result<Expr, Rejection> {
        let Some(view) = self.model.expressions.last().filter(|_| is_given) else {
            let count = self.model.variables.len() as u32;
            let variables: Vec<_> = (0..count).map(|at| Expr::new(ExprKind::Var(VarId(at)), Span::NONE)).collect();
            let keys = Set::positions(variables.len());
            return Ok(Expr::op(Op::Table(Kind::Tuple, keys), variables, Span::NONE));
        };
        if self.program.analysis().reads(&view.expr).next {
            let fault = Diagnostic::new(Stage::Type, view.expr.span(), "a view must be about one state, not a step");
            return Err(Rejection { sources: self.model.sources.clone(), diagnostics: vec![fault] });
        }
        Ok(view.expr.clone())
    }
}

/// The value of a view in a state, or `None` where it is undefined.
pub(crate) fn view_in(evaluator: &mut Evaluator, view: &Expr, state: &[Value]) -> Result<Option<Value>, Stop> {
    match evaluator.value(view, state, None) {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Undefined { .. }) => Ok(None),
        Err(Fault::Stop(stop)) => Err(stop),
    }
}

struct Enumeration<'a> {
    task: &'a Task,
    view: &'a Expr,
    /// The view of each state, and when it is undefined.
    views: Vec<(Sym, Bool)>,
}

impl Enumeration<'_> {
    fn run(
        mut self,
        executions: &mut Executions,
        first: &Trace,
        most: usize,
        found: &mut Vec<Outcome>,
    ) -> Result<(), Halt> {
        while let Some(properties) = executions.grow()? {
            let depth = self.views.len();
            let view = executions.unrolling.encoder.value(self.view, &executions.states[depth], None)?;
            executions.unrolling.require_capacity(view.1)?;
            self.views.push(view);
            if depth == first.steps() {
                self.exclude(executions, first)?;
            }
            while depth >= first.steps()
                && let Some(model) = executions.unrolling.find(&[properties.violated])?
            {
                let witness = executions.unrolling.witness(&model)?;
                let finding = confirm(self.task, &witness, Claim::Violation)?;
                let alike = self.exclude(executions, finding.trace())?;
                if !model.bool(executions.unrolling.terms(), alike) {
                    return Err(Halt::Unconfirmed("the view has another value".to_owned()));
                }
                if let Finding::Violation { property, trace } = finding {
                    found.push(Outcome::Violated { property, trace });
                }
                if found.len() == most {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Rules out the executions that start as `trace` does under the view, and returns the condition that they met.
    fn exclude(&self, executions: &mut Executions, trace: &Trace) -> Result<Bool, Stop> {
        let mut evaluator = Evaluator::new(&self.task.program, self.task.budget.clone());
        let encoder = &mut executions.unrolling.encoder;
        let mut same = Vec::new();
        for (step, &(value, undefined)) in trace.states.iter().zip(&self.views) {
            match view_in(&mut evaluator, self.view, &step.state)?.map(|known| encoder.constant(&known)) {
                Some(known) => same.extend([encoder.equal(value, known)?, !undefined]),
                None => same.push(undefined),
            }
        }
        let alike = encoder.terms().all(same);
        executions.unrolling.assert(!alike);
        Ok(alike)
    }
}
