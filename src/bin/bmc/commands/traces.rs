//! `bmc traces`.

use crate::coverage::{self, GoalOptions};
use crate::ending::{Ending, Exit, counted};
use crate::files::Series;
use crate::options::SpecOptions;
use crate::session::{Session, supervise};
use bmc::{Coverage, Error, Trace};
use serde_json::Value as Json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  bmc traces door.qnt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Traces {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    goals: GoalOptions,
    /// Write the traces in ITF instead of showing them; {seq} stands for a trace's number
    #[arg(long, value_name = "FILE")]
    out_itf: Option<PathBuf>,
    /// Changes nothing, since these traces always have their actions and picks
    #[arg(long, hide = true)]
    mbt: bool,
}

impl Traces {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.generate(session))
    }

    fn generate(&self, session: &Session) -> Result<Ending, Error> {
        let spec = session.load(&self.spec)?;
        let files = self.out_itf.as_ref().map(|pattern| Series::create(pattern, spec.files())).transpose()?;
        let coverage = self.goals.cover(session, spec)?;
        let itf: Vec<Json> = coverage.traces.iter().map(Trace::to_itf_with_actions).collect();
        let written = files.map(|files| files.write_json(&itf)).transpose()?;
        let shown = (0..itf.len()).map(|index| show(&coverage, index, written.as_ref().map(|paths| &paths[index])));
        let (reached, total) = (coverage.goals.len() - coverage.unreached().count(), coverage.goals.len());
        let ending = match coverage.stop {
            None => Ending::new(Exit::Ok, "ok"),
            Some(_) => Ending::new(Exit::Limit, "unknown"),
        };
        let ending = ending
            .summary(format_args!("{reached} of {} reached by {}", counted(total, "goal"), counted(itf.len(), "trace")))
            .above(shown.collect::<String>())
            .field("coverage", coverage::as_json(&coverage, true))
            .field("traces", itf);
        Ok(coverage::list_unreached(ending, &coverage))
    }
}

fn show(coverage: &Coverage, index: usize, file: Option<&PathBuf>) -> String {
    let trace = &coverage.traces[index];
    let goals = coverage.goals.iter().filter(|goal| goal.trace == Some(index));
    let goals: String = goals.map(|goal| format!("  {}\n", coverage::describe(goal))).collect();
    match file {
        Some(file) => format!("{}, {}:\n{goals}", file.display(), counted(trace.steps(), "step")),
        None => format!("Trace {index}:\n{goals}{trace}\n"),
    }
}
