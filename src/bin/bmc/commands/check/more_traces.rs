//! The options of `bmc check` that ask for more traces than the first counterexample.

use crate::ending::{Ending, Exit, counted};
use crate::options::split_names;
use bmc::{Checker, Counterexamples, Error, Observed, Outcome, Report, Stop, Trace};
use serde_json::{Value as Json, json};
use std::num::NonZero;

#[derive(clap::Args)]
pub struct MoreTraces {
    /// Find up to this many counterexamples that differ under the view
    #[arg(long, value_name = "N", default_value = "1")]
    max_error: NonZero<usize>,
    /// What tells the states of two counterexamples apart [default: the whole state]
    #[arg(long, value_name = "EXPR")]
    view: Option<String>,
    /// If the invariants hold, find a shortest trace to each of these, separated by commas
    #[arg(long, value_name = "EXPR")]
    observation: Vec<String>,
}

/// What was found besides the report.
pub struct Found {
    violations: Vec<Outcome>,
    stop: Option<Stop>,
    witnesses: Vec<(String, Trace, bool)>,
    /// The observations that are never true, with the bound if that is all that was shown.
    unobserved: Vec<(String, Option<usize>)>,
    undecided: Option<String>,
}

impl MoreTraces {
    pub fn run(&self, checker: &Checker) -> Result<(Report, Found), Error> {
        let Counterexamples { report, others, stop } =
            checker.counterexamples(self.view.as_deref(), self.max_error.get())?;
        let mut found =
            Found { violations: others, stop, witnesses: Vec::new(), unobserved: Vec::new(), undecided: None };
        let holds = report.outcome.verdict() == "ok";
        for name in self.observation.iter().flat_map(|list| split_names(list)).filter(|_| holds) {
            match checker.observe(name)? {
                Observed::Witness { trace, shortest } => found.witnesses.push((name.to_owned(), trace, shortest)),
                Observed::Never { within } => found.unobserved.push((name.to_owned(), within)),
                Observed::Undecided(report) => {
                    return Ok((*report, Found { undecided: Some(name.to_owned()), ..found }));
                }
            }
        }
        Ok((report, found))
    }
}

impl Found {
    pub fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.violations.iter().filter_map(Outcome::trace).chain(self.witnesses.iter().map(|(_, trace, _)| trace))
    }

    pub fn add_to(&self, ending: Ending, itf: impl Fn(&Trace) -> Json) -> Ending {
        self.add_observations(self.add_violations(ending, &itf), &itf)
    }

    fn add_violations(&self, mut ending: Ending, itf: impl Fn(&Trace) -> Json) -> Ending {
        let mut listed = Vec::new();
        for violation in &self.violations {
            if let Outcome::Violated { property, trace } = violation {
                ending = ending.below(format_args!("\n{trace}\n")).summary_line(violation);
                listed.push(json!({ "property": &**property, "steps": trace.steps(), "trace": itf(trace) }));
            }
        }
        if !listed.is_empty() {
            let count = listed.len() + 1;
            ending = ending.note(format_args!("{count} counterexamples")).field("counterexamples", count);
            ending = ending.field("others", listed);
        }
        self.stop.iter().fold(ending, |ending, stop| {
            ending.note(format_args!("there may be more: {stop}")).field("stopped", stop.to_string())
        })
    }

    fn add_observations(&self, mut ending: Ending, itf: impl Fn(&Trace) -> Json) -> Ending {
        let mut listed = Vec::new();
        if let Some(name) = &self.undecided {
            ending = ending.note(format_args!("this is about the search for {name}; the invariants hold"));
        } else if !self.unobserved.is_empty() {
            let never = |(name, within): &(String, Option<usize>)| match within {
                Some(bound) => format!("{name} is never true within {}", counted(*bound, "step")),
                None => format!("{name} is never true"),
            };
            let summary = self.unobserved.iter().map(never).collect::<Vec<_>>().join("; ");
            ending = ending.overruled(Exit::Counterexample, "unobserved").summary(summary);
        }
        for (name, trace, shortest) in self.witnesses.iter().rev() {
            let doubt = if *shortest { "" } else { "; a limit ended the search for a shorter trace" };
            ending =
                ending.above(format!("{trace}\nobserved: {name} after {}{doubt}\n\n", counted(trace.steps(), "step")));
        }
        listed.extend(self.witnesses.iter().map(|(name, trace, shortest)| {
            json!({ "name": name, "observed": true, "steps": trace.steps(), "shortest": shortest, "trace": itf(trace) })
        }));
        let never =
            |(name, within): &(_, Option<_>)| json!({ "name": name, "observed": false, "complete": within.is_none() });
        listed.extend(self.unobserved.iter().map(never));
        ending.field("observations", (!listed.is_empty()).then_some(listed))
    }
}
