//! `bmc replay`.

use crate::coverage::{self, GoalOptions};
use crate::differences;
use crate::ending::{Ending, Exit, counted};
use crate::files::{Series, read_trace};
use crate::options::{SpecOptions, seconds};
use crate::session::{Session, supervise};
use crate::template::Template;
use bmc::{CommandDriver, Coverage, Divergence, Error, Fault, Stop, Trace};
use serde_json::{Value as Json, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const EXAMPLES: &str = "\
Example:
  bmc replay door.qnt --driver 'python3 driver.py'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("file", |file| file.index(1).help("A spec to generate covering traces from, or a trace in an .itf.json file")))]
pub struct Replay {
    #[command(flatten)]
    spec: SpecOptions,
    /// More traces
    #[arg(value_name = "TRACE", index = 2)]
    more: Vec<PathBuf>,
    /// The program that follows a trace, with its arguments; it is started once for each trace, with no shell
    #[arg(long, value_name = "COMMAND")]
    driver: String,
    /// Call it a hang when the driver is silent for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "10")]
    step_timeout: Duration,
    #[command(flatten)]
    goals: GoalOptions,
    /// Write each failing prefix in ITF; {seq} stands for its number
    #[arg(long, help_heading = "Output", value_name = "FILE")]
    out_itf: Option<PathBuf>,
    /// Render each failing prefix with this template
    #[arg(long, help_heading = "Output", value_name = "FILE", requires = "out")]
    template: Option<PathBuf>,
    /// Where to write what is rendered; {seq} stands for its number
    #[arg(long, help_heading = "Output", value_name = "FILE", requires = "template")]
    out: Option<PathBuf>,
}

/// What became of the traces.
#[derive(Default)]
struct Tally {
    passed: usize,
    compared: usize,
    /// With the name of the trace, the shortest first.
    failures: Vec<(String, Divergence)>,
    stop: Option<Stop>,
}

impl Replay {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.replay(session))
    }

    fn replay(&self, session: &Session) -> Result<Ending, Error> {
        let is_trace = self.spec.file.to_string_lossy().ends_with(".itf.json");
        let spec = (!is_trace).then(|| session.load(&self.spec)).transpose()?;
        let trace_files: Vec<_> = is_trace.then_some(&self.spec.file).into_iter().chain(&self.more).collect();
        let template = self.template.as_deref().map(Template::load).transpose()?;
        let mut command = self.command()?;
        let mut inputs = spec.map(|spec| spec.files()).unwrap_or_default();
        inputs.extend(trace_files.iter().copied().chain(&self.template).cloned());
        let series =
            |path: &Option<PathBuf>| path.as_ref().map(|path| Series::create(path, inputs.clone())).transpose();
        let (itf_files, rendered_files) = (series(&self.out_itf)?, series(&self.out)?);
        let read = trace_files.iter().map(|file| Ok((file.display().to_string(), read_trace(file)?)));
        let mut traces = read.collect::<Result<Vec<_>, Error>>()?;
        let coverage = spec.map(|spec| self.goals.cover(session, spec)).transpose()?.unwrap_or_default();
        traces
            .extend(coverage.traces.iter().enumerate().map(|(index, trace)| (format!("trace {index}"), trace.clone())));
        if traces.is_empty() && coverage.stop.is_none() {
            return Err(Error::refusal("there is no trace to replay, since no action fires within the bound"));
        }

        let tally = self.drive(session, &mut command, traces)?;
        let prefixes = tally.failures.iter().map(|(_, failure)| &failure.prefix);
        let mut written = Vec::new();
        if let Some(files) = itf_files {
            written.extend(files.write_json(&prefixes.clone().map(Trace::to_itf_with_actions).collect::<Vec<_>>())?);
        }
        if let (Some(template), Some(files)) = (template, rendered_files) {
            written
                .extend(files.write(&prefixes.map(|prefix| template.render(prefix)).collect::<Result<Vec<_>, _>>()?)?);
        }
        let ending = tally.ending(&coverage).field("coverage", spec.map(|_| coverage::as_json(&coverage, true)));
        Ok(written.iter().fold(ending, |ending, path| ending.note(format_args!("wrote {}", path.display()))))
    }

    fn command(&self) -> Result<Command, Error> {
        let words = shlex::split(&self.driver).unwrap_or_default();
        let unreadable = || Error::refusal("--driver must be a program and its arguments, with balanced quotes");
        let (program, arguments) = words.split_first().ok_or_else(unreadable)?;
        let mut command = Command::new(program);
        command.args(arguments);
        Ok(command)
    }

    fn drive(&self, session: &Session, command: &mut Command, traces: Vec<(String, Trace)>) -> Result<Tally, Error> {
        let mut tally = Tally::default();
        for (name, trace) in traces {
            let driver = CommandDriver::spawn(command, &trace, self.step_timeout, session.budget())
                .map_err(|error| Error::refusal(format!("cannot start `{}`: {error}", self.driver)))?;
            match bmc::replay(&trace, driver).map_err(|divergence| *divergence) {
                Ok(compared) => (tally.passed, tally.compared) = (tally.passed + 1, tally.compared + compared),
                Err(Divergence { fault: Fault::Stopped(stop), .. }) => {
                    tally.stop = Some(stop);
                    break;
                }
                Err(divergence) => tally.failures.push((name, divergence)),
            }
        }
        tally.failures.sort_by_key(|(_, failure)| failure.prefix.states.len());
        Ok(tally)
    }
}

impl Tally {
    fn ending(&self, coverage: &Coverage) -> Ending {
        let total = counted(self.passed + self.failures.len(), "trace");
        let mut ending = match (self.failures.len(), self.stop.as_ref().or(coverage.stop.as_ref())) {
            (0, None) => Ending::new(Exit::Ok, "ok").summary(format_args!("the driver followed {total}")),
            (0, Some(stop)) => Ending::new(Exit::Limit, "unknown").summary(format_args!("{stop}, after {total}")),
            (failed, _) => {
                Ending::new(Exit::Counterexample, "mismatch").summary(format_args!("{failed} of {total} failed"))
            }
        };
        if self.passed > 0 && self.compared == 0 {
            ending = ending.note("the driver reported no variable, so no state was compared");
        }
        if self.stop.is_some() {
            ending = ending.note("not every trace was replayed");
        }
        coverage::list_unreached(ending, coverage)
            .above(self.failures.iter().map(failure_as_text).collect::<String>())
            .field("passed", self.passed)
            .field("compared", self.compared)
            .field("failures", Json::from_iter(self.failures.iter().map(failure_as_json)))
    }
}

fn failure_as_text((name, Divergence { prefix, fault }): &(String, Divergence)) -> String {
    let differences = match fault {
        Fault::Mismatch(differences) => differences::as_text(differences, prefix.dialect, "driver"),
        _ => String::new(),
    };
    format!("{prefix}{name} fails at state {}: {fault}\n{differences}\n", prefix.steps())
}

fn failure_as_json((name, Divergence { prefix, fault }): &(String, Divergence)) -> Json {
    let (kind, differences) = match fault {
        Fault::Mismatch(differences) => ("mismatch", &differences[..]),
        Fault::Crash(_) => ("crash", &[][..]),
        Fault::Hang(_) => ("hang", &[][..]),
        Fault::Error(_) | Fault::Stopped(_) => ("error", &[][..]),
    };
    json!({
        "name": name,
        "kind": kind,
        "message": fault.to_string(),
        "steps": prefix.steps(),
        "differences": differences::as_json(differences),
        "trace": prefix.to_itf_with_actions(),
    })
}
