//! `bmc check --inductive-invariant`.

use super::{Check, Run};
use crate::ending::{Ending, counted};
use bmc::{Checker, Error, Induction, Obligation, Outcome, Reachability};
use serde_json::{Value as Json, json};

impl Check {
    pub(super) fn check_inductive(&self, run: &Run, checker: &Checker, name: &str) -> Result<Ending, Error> {
        let induction = &*Box::leak(Box::new(checker.run_inductive(name)?));
        let Induction { proved, failed, report, reachability } = induction;
        let ending = self.conclude(run, report, summary(induction, name), [].into_iter())?;
        let ending = notes(induction, name, run.spec.config_file().is_some()).into_iter().fold(ending, Ending::note);
        let json = json!({
            "invariant": name,
            "proved": Json::from_iter(proved.iter().map(Obligation::to_string)),
            "failed": failed.map(|obligation| obligation.to_string()),
            "reachability": reachability.as_ref().map(|known| self.reachability_as_json(known)),
        });
        Ok(ending.field("induction", json).warnings(&report.sources, &report.warnings))
    }

    fn reachability_as_json(&self, reachability: &Reachability) -> Json {
        match reachability {
            Reachability::Reached(trace) => {
                json!({ "reachable": true, "steps": trace.steps(), "trace": self.itf(trace) })
            }
            Reachability::NotWithin(steps) => json!({ "reachable": false, "steps": steps, "complete": false }),
            Reachability::Never => json!({ "reachable": false, "complete": true }),
            Reachability::Unknown => json!({ "reachable": null }),
        }
    }
}

fn summary(Induction { failed, report, .. }: &Induction, name: &str) -> String {
    match (failed, &report.outcome) {
        (None, _) if report.invariants.is_empty() => format!("{name} is inductive, so it holds at every depth"),
        (None, _) => format!("{name} is inductive and implies the invariants, so they hold at every depth"),
        (Some(Obligation::Consecution), Outcome::Violated { trace, .. }) => {
            let action = trace.states.last().map_or("a step", |last| &last.action);
            format!("{name} is not inductive: it holds in state 0, and {action} breaks it")
        }
        (Some(Obligation::Implication), Outcome::Violated { property, .. }) => {
            format!("{name} is inductive, but does not imply {property}")
        }
        (Some(Obligation::Implication), Outcome::Deadlocked { .. }) => {
            format!("{name} is inductive, but holds in a state in which no action is enabled")
        }
        (Some(obligation), Outcome::Unknown { reason, .. }) => format!("{reason}, in the check of {obligation}"),
        (Some(Obligation::Initiation), outcome) => outcome.to_string(),
        (Some(obligation), Outcome::Undefined { message, .. }) => format!("{message}, in the check of {obligation}"),
        (Some(_), outcome) => outcome.to_string(),
    }
}

fn notes(Induction { failed, report, reachability, .. }: &Induction, name: &str, is_configured: bool) -> Vec<String> {
    let scope = match (failed, &report.outcome) {
        (None, _) if is_configured => Some(
            "this holds within the configuration's constraints; its properties and deadlock setting play no part"
                .to_owned(),
        ),
        (None | Some(Obligation::Initiation), _) => None,
        (Some(_), Outcome::Undefined { trace, .. }) if trace.states.is_empty() => {
            Some(format!("the proof starts from {name}, so that must give each variable a value or a set of values"))
        }
        (Some(_), Outcome::Undefined { .. }) => Some(format!("state 0 is a state in which {name} holds")),
        _ => None,
    };
    let reached = reachability.iter().map(|reachability| match reachability {
        Reachability::Reached(trace) => {
            format!(
                "state 0 is reachable in {}, so no stronger invariant can rule it out",
                counted(trace.steps(), "step")
            )
        }
        Reachability::NotWithin(steps) => {
            format!("state 0 is not reachable within {}; a stronger invariant may rule it out", counted(*steps, "step"))
        }
        Reachability::Never => "state 0 is not reachable at any depth; a stronger invariant can rule it out".to_owned(),
        Reachability::Unknown => "it is not known whether state 0 is reachable".to_owned(),
    });
    scope.into_iter().chain(reached).collect()
}
