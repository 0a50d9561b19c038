//! `apalache-mc check` and `apalache-mc simulate`.

use super::output::{Output, OutputOptions};
use super::question::{Answer, Question};
use super::{Common, spec_options};
use crate::ending::Ending;
use crate::files::read_text;
use crate::session::Session;
use bmc::{Error, Outcome, Stop};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// A .tla, .qnt.json or .qnt file
    file: PathBuf,
    /// Read this TLC configuration [default: none]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub question: Question,
    /// Read tuning options, one key=value on each line
    #[arg(long, value_name = "FILE")]
    tuning_options_file: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

impl Check {
    pub fn run(mut self, session: &Session) -> Result<Ending, Error> {
        if let Some(path) = &self.tuning_options_file {
            let text = read_text(path)?;
            let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '!']));
            self.question.tuning_options.splice(0..0, lines.map(str::to_owned));
        }
        let spec = session.load(&spec_options(&self.file, self.config.clone()))?;
        let output = OutputOptions::create(&self.common.output, &self.file, spec)?;
        let answer = self.question.answer(&session.watch(self.question.checker(spec)))?;
        let text = self.report(&answer, &output)?;
        output.write("detailed.log", &text)?;
        Ok(Ending::of_outcome(&answer.outcomes[0], None).text(text))
    }

    fn report(&self, Answer { outcomes, examples }: &Answer, output: &Output) -> Result<String, Error> {
        let mut text = format!("Output directory: {}\n", output.folders[0].display());
        for (number, trace) in examples {
            text += &output.write_trace("example", *number, trace)?;
        }
        for (number, outcome) in (1..).zip(outcomes) {
            if let Some(trace) = outcome.trace().filter(|trace| !trace.states.is_empty()) {
                text += &output.write_trace("violation", number, trace)?;
            }
            text += &format!("{outcome}\n");
        }
        let failure = "Checker has found an error".to_owned();
        let (name, last) = match &outcomes[0] {
            Outcome::Holds { .. } | Outcome::Proved => {
                ("NoError", format!("Checker reports no error up to computation length {}", self.question.length))
            }
            Outcome::Violated { .. } => {
                text += &format!("Found {} error(s)\n", outcomes.len());
                ("Error", failure)
            }
            Outcome::Deadlocked { .. } => {
                text += "Found a deadlock.\n";
                ("Deadlock", failure)
            }
            Outcome::Undefined { .. } => ("RuntimeError", failure),
            Outcome::Unknown { reason, .. } => {
                (if *reason == Stop::Cancelled { "Interrupted" } else { "SmtTimeout" }, "Checker gave up".to_owned())
            }
        };
        Ok(format!("{text}The outcome is: {name}\n{last}\n"))
    }
}
