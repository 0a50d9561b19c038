//! A verdict for each property. They share one search, which goes on from where it was each time one drops out.

use super::Question;
use super::run::stopped_early;
use crate::{Checker, Error, Outcome, Report};
use bmc_ir::{Budget, Property, Stop};
use std::sync::Arc;
use std::time::Instant;

impl Checker {
    /// Gives each property the verdict and the shortest trace that it would get in a check of its own.
    ///
    /// Each property is named in the [`Report::properties`] of exactly one report. Invariants that hold, or that meet
    /// the same deadlock or limit, share a report. The time limit is for all of them together.
    pub fn run_each(&self) -> Result<Vec<Report>, Error> {
        let (start, budget) = self.start();
        let question = match self.ask(&budget)? {
            Ok(question) => question,
            Err(reason) => return Ok(vec![stopped_early(reason, start)]),
        };
        let (model, mut reports) = (&question.model, Vec::new());
        let search = Search { checker: self, question: &question, start, budget };
        if !model.invariants.is_empty() || model.temporal.is_empty() {
            search.invariants(model.invariants.clone(), None, &mut reports)?;
        }
        for property in &model.temporal {
            reports.push(search.run(Vec::new(), vec![property.clone()], None)?);
        }
        Ok(reports)
    }
}

struct Search<'s> {
    checker: &'s Checker,
    question: &'s Question,
    start: Instant,
    budget: Budget,
}

impl Search<'_> {
    fn run(&self, invariants: Vec<Property>, temporal: Vec<Property>, checked: Option<usize>) -> Result<Report, Error> {
        let mut question =
            self.question.clone().edited(|model| (model.invariants, model.temporal) = (invariants, temporal));
        question.deadlock = self.question.deadlock;
        self.checker.answer(Arc::new(question), checked, self.start, self.budget.clone())
    }

    fn invariants(
        &self,
        mut open: Vec<Property>,
        mut checked: Option<usize>,
        reports: &mut Vec<Report>,
    ) -> Result<(), Error> {
        loop {
            let report = self.run(open.clone(), Vec::new(), checked)?;
            checked = report.checked;
            match &report.outcome {
                Outcome::Violated { property, .. } if open.len() > 1 => {
                    let invariants = vec![property.clone()];
                    open.retain(|other| other.name != *property);
                    reports.push(Report { invariants, ..report });
                    if open.is_empty() {
                        return Ok(());
                    }
                }
                // Any one of the invariants may be to blame.
                Outcome::Undefined { .. } | Outcome::Unknown { reason: Stop::Limit(_), .. } if open.len() > 1 => {
                    return open.into_iter().try_for_each(|alone| self.invariants(vec![alone], checked, reports));
                }
                _ => {
                    reports.push(report);
                    return Ok(());
                }
            }
        }
    }
}
