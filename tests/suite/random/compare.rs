//! One setup against the reference, on one spec.

use super::case::Case;
use super::system::System;
use crate::setups::{self, Setup};
use bmc::{Checker, Error, Outcome};
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How far past the bound a proof is tested.
const EXTRA_STEPS: usize = 5;

pub struct Mismatch {
    pub expected: String,
    pub found: String,
}

impl Mismatch {
    /// Shrinking keeps this true, so that one fault does not turn into another.
    pub fn is_like(&self, other: &Mismatch) -> bool {
        let gist = |text: &str| text.chars().filter(|c| !c.is_ascii_digit()).take(60).collect::<String>();
        gist(&self.found) == gist(&other.found)
    }
}

/// What the reference says of a spec.
pub struct Expectation {
    checker: Checker,
    bound: usize,
    pub answer: String,
    /// A limit can end the reference with a trace that is longer than need be.
    is_shortest: bool,
    /// A finding past the bound, which refutes a proof.
    deeper: OnceCell<Option<String>>,
}

impl Expectation {
    pub fn new(name: &str, system: &System) -> Result<Expectation, Mismatch> {
        let expectation = attempt(|| {
            let case = Case::new(name, system);
            let report = case.reference()?;
            let (answer, is_shortest) = (answer(&report.outcome), report.shortest);
            Ok(Expectation {
                checker: case.checker()?,
                bound: system.bound,
                answer,
                is_shortest,
                deeper: OnceCell::new(),
            })
        });
        expectation.map_err(|found| Mismatch { expected: "an answer".to_owned(), found })
    }

    /// Whether the setup gave an answer, which is then the right one.
    pub fn test(&self, setup: &Setup) -> Result<bool, Mismatch> {
        if self.answer == "unknown" {
            return Ok(false);
        }
        let mismatch = |found| Mismatch { expected: self.answer.clone(), found };
        let report = attempt(|| (setup.apply)(self.checker.clone()).run()).map_err(mismatch)?;
        match (&report.outcome, answer(&report.outcome)) {
            (Outcome::Unknown { steps, .. }, _) if self.length().is_some_and(|n| Some(n) <= *steps) => {
                Err(mismatch(format!("a depth of {} as fully checked", steps.unwrap_or(0))))
            }
            (Outcome::Unknown { .. }, _) => Ok(false),
            (_, found) if !report.shortest && self.answer == "ok" => Err(mismatch(found)),
            _ if !report.shortest => Ok(false),
            (outcome, _) if !self.is_shortest && outcome.trace().is_some_and(|t| Some(t.steps()) < self.length()) => {
                Ok(false)
            }
            (_, found) if found != self.answer => Err(mismatch(found)),
            (Outcome::Proved, _) => self.deeper().map_or(Ok(true), |finding| {
                Err(Mismatch { expected: "ok bounded".to_owned(), found: format!("a proof, despite {finding}") })
            }),
            _ => Ok(true),
        }
    }

    fn length(&self) -> Option<usize> {
        self.answer.split_once(' ')?.1.parse().ok()
    }

    fn deeper(&self) -> Option<&String> {
        let search = || {
            let report = setups::reference(self.checker.clone()).max_steps(self.bound + EXTRA_STEPS).run().ok()?;
            report.outcome.trace().map(|_| answer(&report.outcome))
        };
        self.deeper.get_or_init(search).as_ref()
    }
}

pub fn attempt<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "a panic".to_owned())?.map_err(|error| error.to_string())
}

fn answer(outcome: &Outcome) -> String {
    outcome.trace().iter().fold(outcome.verdict().to_owned(), |verdict, trace| format!("{verdict} {}", trace.steps()))
}
