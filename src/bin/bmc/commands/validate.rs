//! `bmc validate`.

use crate::differences;
use crate::ending::{Ending, Exit, counted};
use crate::files::read_json;
use crate::options::{SpecOptions, SystemOptions};
use crate::session::supervise;
use bmc::{Difference, Trace, Validation};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  bmc validate door.qnt log.itf.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Validate {
    #[command(flatten)]
    spec: SpecOptions,
    /// A trace in ITF, whose states may leave variables out
    trace: PathBuf,
    #[command(flatten)]
    system: SystemOptions,
}

impl Validate {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| {
            let checker = session.watch(self.system.checker(session.load(&self.spec)?));
            Ok(match checker.validate(&read_json(&self.trace)?)? {
                Validation::Behaviour(trace) => Ending::new(Exit::Ok, "ok")
                    .summary(format_args!("the spec has this behaviour of {}", counted(trace.steps(), "step")))
                    .field("steps", trace.steps())
                    .field("trace", json.then(|| trace.to_itf_with_actions())),
                Validation::Departs { index, nearest, differences } => departure(index, nearest, &differences),
                Validation::Unknown(stop) => Ending::new(Exit::Limit, "unknown").summary(stop),
            })
        })
    }
}

fn departure(index: usize, nearest: Option<Trace>, differences: &[Difference]) -> Ending {
    let reason = match (index, &nearest, differences) {
        (0, None, _) => "the spec has no initial state",
        (0, ..) => "it is no initial state",
        (_, None, _) => "the spec can take no step there",
        (_, _, []) => "the recorded action cannot be taken there",
        _ => "no step leads to it",
    };
    let shown = nearest.as_ref().map(|trace| {
        format!("The nearest behaviour:\n{trace}{}\n", differences::as_text(differences, trace.dialect, "trace"))
    });
    Ending::new(Exit::Counterexample, "mismatch")
        .summary(format_args!("the trace departs from the spec at state {index}: {reason}"))
        .above(shown.unwrap_or_default())
        .field("steps", index)
        .field("differences", differences::as_json(differences))
        .field("trace", nearest.as_ref().map(Trace::to_itf_with_actions))
}
