//! Proofs by an inductive invariant that the user gives. Each obligation is a check of at most one step.

use super::Question;
use super::run::stopped_early;
use crate::engine::temporal::is_trace_invariant;
use crate::{Checker, Deadlock, Error, Outcome, Report};
use bmc_ir::{Budget, Diagnostic, Expr, ExprKind, Op, Property, Rejection, Span, Stage, Trace, VarId};
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The verdict is known by then, so the search for a way to the offending state gets this long, or as long as the
/// obligations took.
const TIME_TO_REACH: Duration = Duration::from_secs(5);

const OBLIGATIONS: [Obligation; 3] = [Obligation::Initiation, Obligation::Consecution, Obligation::Implication];

/// One part of a proof by induction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obligation {
    /// The inductive invariant holds in every initial state.
    Initiation,
    /// Every step from a state in which it holds is defined, and leads to a state in which it holds.
    Consecution,
    /// The other invariants hold wherever it does.
    Implication,
}

/// The result of [`Checker::run_inductive`].
#[derive(Clone, Debug)]
pub struct Induction {
    /// The obligations that hold.
    pub proved: Vec<Obligation>,
    /// The one that failed or met a limit. Later ones were not checked.
    pub failed: Option<Obligation>,
    /// The report on that one, or [`Outcome::Proved`] if there is none. After initiation, a trace starts in a state in
    /// which the inductive invariant holds, and which need not be reachable.
    pub report: Report,
    /// Whether that state is reachable.
    pub reachability: Option<Reachability>,
}

impl Induction {
    fn after(proved: usize, report: Report, reachability: Option<Reachability>) -> Induction {
        Induction {
            proved: OBLIGATIONS[..proved].to_vec(),
            failed: OBLIGATIONS.get(proved).copied(),
            report,
            reachability,
        }
    }
}

/// What a search from the initial states says about one state.
#[derive(Clone, Debug)]
pub enum Reachability {
    /// This execution ends in it.
    Reached(Trace),
    /// No execution of up to this many steps does. It is the bound, unless the search ended early.
    NotWithin(usize),
    /// No execution does.
    Never,
    /// The search ended before it had checked the initial states.
    Unknown,
}

impl Checker {
    /// Proves the invariants at every depth, by showing that `invariant` is inductive and implies them.
    ///
    /// The inductive invariant must give each variable a value or a set of values, as an initial condition does.
    /// Deadlock is checked only if [`Checker::deadlock`] asks for it, and a configuration's temporal properties are not.
    /// The bound applies only to [`Induction::reachability`].
    pub fn run_inductive(&self, invariant: &str) -> Result<Induction, Error> {
        if self.request.temporal.as_ref().is_some_and(|properties| !properties.is_empty()) {
            return Err(Error::refusal("an inductive invariant cannot prove a temporal property"));
        }
        let (start, budget) = self.start();
        let mut asked = Vec::new();
        for obligation in OBLIGATIONS {
            match self.for_obligation(obligation, invariant).ask(&budget)? {
                Ok(question) => asked.push(refuse_unsuited(obligation, &question).map(|()| Arc::new(question))?),
                Err(reason) => return Ok(Induction::after(0, stopped_early(reason, start), None)),
            }
        }
        let mut proved = 0;
        loop {
            let report = self.discharge(OBLIGATIONS[proved], &asked[proved], start, &budget)?;
            if report.outcome.verdict() != "ok" {
                let trace = report.outcome.trace().filter(|_| proved > 0);
                let reachability = trace.and_then(|trace| self.reach(&asked[0], trace, start, &budget));
                return Ok(Induction::after(proved, report, reachability));
            }
            proved += 1;
            if proved == OBLIGATIONS.len() {
                return Ok(Induction::after(
                    proved,
                    Report { outcome: Outcome::Proved, question: None, ..report },
                    None,
                ));
            }
        }
    }

    fn discharge(
        &self,
        obligation: Obligation,
        question: &Arc<Question>,
        start: Instant,
        budget: &Budget,
    ) -> Result<Report, Error> {
        let bound = usize::from(obligation == Obligation::Consecution || speaks_of_steps(question).is_some());
        let checker = Checker { on_progress: None, ..self.clone() }.max_steps(bound);
        let mut report = checker.answer(question.clone(), None, start, budget.clone())?;
        // Depths count from the inductive invariant here, so they say nothing about the spec's executions.
        if let Outcome::Unknown { steps, .. } = &mut report.outcome {
            *steps = None;
        }
        Ok(Report { checked: None, states: None, ..report })
    }

    fn for_obligation(&self, obligation: Obligation, invariant: &str) -> Checker {
        let mut checker = self.clone();
        checker.request.temporal = Some(Vec::new());
        if obligation != Obligation::Initiation {
            checker = checker.init(invariant);
        }
        if obligation == Obligation::Implication {
            let checks_deadlock = self.deadlock.is_some_and(|deadlock| deadlock != Deadlock::Off);
            return checker.deadlock(if checks_deadlock { Deadlock::AnyState } else { Deadlock::Off });
        }
        checker.request.invariants = Some(vec![invariant.to_owned()]);
        checker.deadlock(Deadlock::Off)
    }

    /// Searches the spec's own executions for the first state of a trace, if it has one.
    fn reach(&self, initiation: &Question, trace: &Trace, start: Instant, budget: &Budget) -> Option<Reachability> {
        let values = trace.variables.iter().zip(&trace.states.first()?.state);
        let equations = values.filter_map(|(variable, value)| {
            let index = initiation.model.variables.iter().position(|own| own.name == variable.name)?;
            let variable = Expr::new(ExprKind::Var(VarId(index as u32)), Span::NONE);
            Some(Expr::op(Op::Eq, [variable, Expr::constant(value.clone(), Span::NONE)], Span::NONE))
        });
        let expr = Expr::op(Op::Not, [Expr::op(Op::And, Vec::from_iter(equations), Span::NONE)], Span::NONE);
        let invariants = vec![Property { name: "unreached".into(), expr }];
        let question = Arc::new(initiation.clone().edited(|model| model.invariants = invariants));
        let budget = budget.child(Instant::now().checked_add(TIME_TO_REACH.max(start.elapsed())));
        let quiet = Checker { on_progress: None, smt_dump: None, ..self.clone() };
        let Ok(report) = quiet.answer(question, None, start, budget) else { return Some(Reachability::Unknown) };
        Some(match report.outcome {
            Outcome::Violated { trace, .. } => Reachability::Reached(trace),
            Outcome::Proved => Reachability::Never,
            _ => report.checked.map_or(Reachability::Unknown, Reachability::NotWithin),
        })
    }
}

/// An invariant that is about more than one state.
fn speaks_of_steps(question: &Question) -> Option<&Property> {
    question.model.invariants.iter().find(|invariant| question.program.analysis().reads(&invariant.expr).next)
}

/// Refuses invariants that one step from any state cannot settle.
fn refuse_unsuited(obligation: Obligation, question: &Question) -> Result<(), Rejection> {
    let over_traces = question.model.invariants.iter().find(|own| is_trace_invariant(own));
    let over_steps = speaks_of_steps(question).filter(|_| obligation != Obligation::Implication);
    let Some(Property { name, expr }) = over_traces.or(over_steps) else { return Ok(()) };
    let message = format!("`{name}` is about more than one state, so it cannot be used in this proof by induction");
    let diagnostics = vec![Diagnostic::new(Stage::Type, expr.span(), message)];
    Err(Rejection { sources: question.model.sources.clone(), diagnostics })
}

impl fmt::Display for Obligation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Obligation::Initiation => "initiation",
            Obligation::Consecution => "consecution",
            Obligation::Implication => "implication",
        })
    }
}
