//! `bmc check --all`.

use super::{Check, Run};
use crate::ending::Ending;
use bmc::{Checker, Error, Report};
use serde_json::Value as Json;

/// The verdict that speaks for all is the first of these that any property has.
const GRAVEST_FIRST: [&str; 5] = ["violation", "error", "deadlock", "unknown", "ok"];

impl Check {
    pub(super) fn check_each(&self, run: &Run, checker: &Checker) -> Result<Ending, Error> {
        let reports = checker.run_each()?.leak();
        reports.sort_by_key(|report| GRAVEST_FIRST.iter().position(|verdict| *verdict == report.outcome.verdict()));
        let Some((gravest, others)) = reports.split_first() else {
            return Err(Error::Internal("no property has a verdict".to_owned()));
        };
        let more = others.iter().filter_map(|report| report.outcome.trace());
        let mut ending = self.conclude(run, gravest, gravest.outcome.to_string(), more)?;
        let mut results = results_of(gravest, &ending);
        for report in others {
            let own = self.describe(run, report, report.outcome.to_string()).0;
            results.extend(results_of(report, &own));
            if report.outcome.trace().is_some() {
                ending = ending.below("\n").below(own.stdout());
            }
        }
        if !results.is_empty() {
            ending = ending.below(format_args!("\n{}", table(reports)));
        }
        Ok(ending.field("results", results).warnings(&gravest.sources, &gravest.warnings))
    }
}

/// What a check of each property alone would print.
fn results_of(report: &Report, ending: &Ending) -> Vec<Json> {
    let result = |name: &str| {
        let fields = ending.fields().iter().filter(|(field, _)| !matches!(field.as_str(), "invariants" | "temporal"));
        let fields = fields.map(|(field, value)| (field.as_str(), value.clone()));
        [("name", name.into())].into_iter().chain(fields).collect()
    };
    report.properties().map(result).collect()
}

fn table(reports: &[Report]) -> String {
    let rows = reports.iter().flat_map(|report| report.properties().map(|name| (name, &report.outcome)));
    let width = rows.clone().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    rows.map(|(name, outcome)| format!("{name:width$}  {}: {outcome}\n", outcome.verdict())).collect()
}
