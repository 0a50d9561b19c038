//! A spec lowered for one request, and what is settled about it before any engine runs.

use super::{assumptions, setup};
use crate::engine::Verdict;
use crate::engine::temporal::is_trace_invariant;
use crate::{Checker, Deadlock, Error, Spec};
use bmc_eval::{Fault, Program};
use bmc_ir::{Budget, Diagnostic, Finding, Model, Property, Rejection, Request, Span, Stage, Trace};
use cpu_time::ThreadTime;
use std::sync::Arc;
use std::time::Duration;

/// Everything that the answer depends on, but the bound.
#[derive(Clone)]
pub(crate) struct Question {
    spec: Spec,
    /// `None` once the model is edited, since no checker asks for that one.
    request: Option<Request>,
    /// The CPU time of loading the spec and lowering it.
    pub loading: Duration,
    pub model: Arc<Model>,
    pub program: Arc<Program>,
    pub deadlock: Deadlock,
    pub warnings: Vec<Diagnostic>,
}

impl Question {
    pub fn new(checker: &Checker, budget: &Budget) -> Result<Question, Error> {
        let start = ThreadTime::now();
        let model = Arc::new(setup::without_script(checker.spec.frontend.lower(&checker.request, budget)?, budget)?);
        let program = Arc::new(Program::new(model.clone()));
        Ok(Question {
            spec: checker.spec.clone(),
            request: Some(checker.request.clone()),
            loading: checker.spec.loading + start.elapsed(),
            warnings: assumptions::warnings(&program, budget),
            program,
            deadlock: deadlock_of(checker, &model),
            model,
        })
    }

    /// The question about an edited model, in which no deadlock is looked for.
    pub fn edited(self, edit: impl FnOnce(&mut Model)) -> Question {
        let mut model = Model::clone(&self.model);
        edit(&mut model);
        let model = Arc::new(model);
        Question {
            program: Arc::new(Program::new(model.clone())),
            deadlock: Deadlock::Off,
            model,
            request: None,
            ..self
        }
    }

    /// For work that looks at single states and steps only.
    pub fn refuse_temporal(&self) -> Result<(), Rejection> {
        let Model { temporal, invariants, sources, .. } = &*self.model;
        let refuse = |Property { name, expr }: &Property| {
            Diagnostic::new(Stage::Other, expr.span(), format!("`{name}` is about whole behaviours"))
                .with_help("only a plain check supports temporal properties and trace invariants")
        };
        let over_traces = invariants.iter().filter(|invariant| is_trace_invariant(invariant));
        let diagnostics: Vec<_> = temporal.iter().chain(over_traces).map(refuse).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Rejection { sources: sources.clone(), diagnostics }) }
    }

    /// Turns the configuration's temporal properties into warnings. Those that were asked for by name stay.
    pub fn without_configured_temporal(self) -> Question {
        if self.model.temporal.is_empty() || self.request.as_ref().is_some_and(|request| request.temporal.is_some()) {
            return self;
        }
        let warning = |Property { name, expr }: &Property| {
            Diagnostic::new(Stage::Other, expr.span(), format!("the property `{name}` is not checked"))
                .with_help("only a plain check supports temporal properties")
        };
        let warnings = self.warnings.iter().cloned().chain(self.model.temporal.iter().map(warning)).collect();
        Question { warnings, deadlock: self.deadlock, ..self.edited(|model| model.temporal.clear()) }
    }

    pub fn is_asked_by(&self, checker: &Checker) -> bool {
        Arc::ptr_eq(&self.spec.frontend, &checker.spec.frontend)
            && self.request.as_ref() == Some(&checker.request)
            && self.deadlock == deadlock_of(checker, &self.model)
    }

    /// The verdict, if an assumption that must be true is not.
    pub fn check_assumptions(&self, budget: &Budget) -> Option<Verdict> {
        Some(match assumptions::error(&self.program, budget)? {
            Fault::Undefined { message, span } => {
                Verdict::Found { finding: self.error_before_any_state(message, span), shortest: true }
            }
            Fault::Stop(stop) => Verdict::Stopped(stop),
        })
    }

    /// Refuses to go on if an assumption that must be true is not.
    pub fn require_assumptions(&self, budget: &Budget) -> Result<(), Rejection> {
        assumptions::error(&self.program, budget).map_or(Ok(()), |fault| Err(self.refusal(fault)))
    }

    /// For work that has no outcome to report a fault in.
    pub fn refusal(&self, fault: Fault) -> Rejection {
        let diagnostic = match fault {
            Fault::Undefined { message, span } => Diagnostic::new(Stage::Evaluation, span, message),
            Fault::Stop(stop) => Diagnostic::new(Stage::Limit, Span::NONE, stop.to_string()),
        };
        Rejection { sources: self.model.sources.clone(), diagnostics: vec![diagnostic] }
    }

    pub fn refuse_no_initial_state(&self) -> Rejection {
        let message = "the initial condition is false or undefined in every state".to_owned();
        self.refusal(Fault::Undefined { message, span: self.model.init.span() })
    }

    pub fn error_before_any_state(&self, message: String, span: Span) -> Finding {
        let Model { dialect, variables, .. } = &*self.model;
        let trace = Trace { dialect: *dialect, variables: variables.clone(), states: Vec::new(), loop_start: None };
        Finding::Error { message, span, trace }
    }
}

fn deadlock_of(checker: &Checker, model: &Model) -> Deadlock {
    checker.deadlock.unwrap_or(if model.checks_deadlock { Deadlock::AnyState } else { Deadlock::Off })
}
