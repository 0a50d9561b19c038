//! From a checker's options to an explorer.

use super::Question;
use crate::{Checker, Error, Explorer};

impl Checker {
    /// An explorer with this checker's initial condition, step, invariants, solver, encoding and limits, which can
    /// also be asked for the values of `expressions`. It ignores the bound, deadlocks and constraints.
    pub fn explore(&self, expressions: &[&str]) -> Result<Explorer, Error> {
        let mut checker = self.clone();
        checker.request.expressions = expressions.iter().map(|&text| text.to_owned()).collect();
        let (start, budget) = self.start();
        let question = Question::new(&checker, &budget)?;
        question.refuse_temporal()?;
        question.require_assumptions(&budget)?;
        Ok(Explorer::new(self.task(&question, None, start, budget)))
    }
}
