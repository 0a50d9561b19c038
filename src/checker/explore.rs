//! From a checker's options to an explorer.

use super::Question;
use crate::engine::Verdict;
use crate::{Checker, Error, Explorer};
use bmc_ir::{Diagnostic, Finding, Rejection, Span, Stage};

impl Checker {
    /// An explorer with this checker's initial condition, step, invariants, solver, encoding and limits, which can
    /// also be asked for the values of `expressions`. It ignores the bound, deadlocks and constraints.
    pub fn explore(&self, expressions: &[&str]) -> Result<Explorer, Error> {
        let mut checker = self.clone();
        checker.request.expressions = expressions.iter().map(|&text| text.to_owned()).collect();
        let (start, budget) = self.start();
        let question = Question::new(&checker, &budget)?;
        question.refuse_temporal()?;
        let diagnostic = match question.check_assumptions(&budget) {
            Some(Verdict::Found { finding: Finding::Error { message, span, .. }, .. }) => {
                Diagnostic::new(Stage::Other, span, message)
            }
            Some(Verdict::Stopped(stop)) => Diagnostic::new(Stage::Limit, Span::NONE, stop.to_string()),
            _ => return Ok(Explorer::new(self.task(&question, None, start, budget))),
        };
        Err(Rejection { sources: question.model.sources.clone(), diagnostics: vec![diagnostic] }.into())
    }
}
