//! A spec's own tests.

use crate::checker::assumptions;
use crate::engine::sample::random;
use crate::{Checker, Error};
use bmc_eval::{Evaluator, Program, TestRun};
use bmc_ir::{Diagnostic, Request, Sources, Stop, Text};
use std::sync::Arc;

/// The results of a spec's tests.
#[derive(Clone, Debug)]
pub struct TestReport {
    /// One for each test that was chosen, in the spec's order.
    pub results: Vec<TestResult>,
    /// As [`Report::warnings`](crate::Report::warnings).
    pub warnings: Vec<Diagnostic>,
    /// The text that failures point into.
    pub sources: Sources,
}

/// The result of one test.
#[derive(Clone, Debug)]
pub struct TestResult {
    /// Its name, with the instances that it was imported through.
    pub name: Text,
    /// How often it was run and its last run, which is the failing one if any failed; or the limit that it met.
    pub runs: Result<(u64, TestRun), Stop>,
}

impl TestResult {
    /// One word for the result: `pass`, `fail` or `unknown`.
    pub fn verdict(&self) -> &'static str {
        match &self.runs {
            Ok((_, TestRun { failure: None, .. })) => "pass",
            Ok(_) => "fail",
            Err(_) => "unknown",
        }
    }
}

impl Checker {
    /// Runs the main module's tests whose declared names `choose` accepts. One that makes random choices is run up to
    /// `samples` times. Each starts from the seed, so its result does not depend on the others.
    pub fn test(&self, choose: impl Fn(&str) -> bool, samples: u64, seed: u64) -> Result<TestReport, Error> {
        let (_, budget) = self.start();
        let none = Some(Vec::new());
        let request = Request { tests: true, invariants: none.clone(), temporal: none, ..self.request.clone() };
        let model = Arc::new(self.spec.frontend.lower(&request, &budget)?);
        let program = Program::new(model.clone());
        let warnings = assumptions::warnings(&program, &budget);
        let mut evaluator = Evaluator::new(&program, budget);
        let chosen = model.tests.iter().filter(|test| test.name.rsplit("::").next().is_some_and(&choose));
        let results = chosen.map(|test| TestResult {
            name: test.name.clone(),
            runs: evaluator.test(&test.expr, samples, &mut random(seed, 0)),
        });
        Ok(TestReport { results: results.collect(), warnings, sources: model.sources.clone() })
    }
}
