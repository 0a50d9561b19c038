//! How a command ends: its text, its JSON and its exit code.

use crate::diagnostics;
use annotate_snippets::Level;
use bmc::{Diagnostic, Error, Outcome, Rejection, Sources, Span, Stage};
use clap::builder::styling::AnsiColor;
use serde_json::{Map, Value as Json};
use std::fmt::Display;
use std::io::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Ok = 0,
    Counterexample = 12,
    Undefined = 75,
    Type = 120,
    Limit = 124,
    Syntax = 150,
    Other = 255,
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[must_use]
pub struct Ending {
    exit: Exit,
    verdict: &'static str,
    fields: Map<String, Json>,
    stdout: String,
    /// Output that is no report, so that nothing in it counts as a colour.
    verbatim: String,
    stderr: String,
}

impl Ending {
    pub fn new(exit: Exit, verdict: &'static str) -> Ending {
        Ending {
            exit,
            verdict,
            fields: Map::new(),
            stdout: String::new(),
            verbatim: String::new(),
            stderr: String::new(),
        }
        .field("verdict", verdict)
    }

    pub fn of_outcome(outcome: &Outcome, steps: Option<usize>) -> Ending {
        Ending::of_outcome_in_words(outcome, steps, outcome)
    }

    pub fn of_outcome_in_words(outcome: &Outcome, steps: Option<usize>, summary: impl Display) -> Ending {
        let exit = match outcome {
            Outcome::Holds { .. } | Outcome::Proved => Exit::Ok,
            Outcome::Violated { .. } | Outcome::Deadlocked { .. } => Exit::Counterexample,
            Outcome::Undefined { .. } => Exit::Undefined,
            Outcome::Unknown { .. } => Exit::Limit,
        };
        Ending::new(exit, outcome.verdict())
            .summary(summary)
            .field("steps", steps)
            .field("complete", (exit == Exit::Ok).then_some(matches!(outcome, Outcome::Proved)))
    }

    pub fn of_error(error: Error) -> Ending {
        let Error::Rejected(Rejection { sources, diagnostics }) = error else {
            return Ending::new(Exit::Other, "unknown").summary(error);
        };
        let exit = match diagnostics.first().map(|diagnostic| diagnostic.stage) {
            Some(Stage::Syntax) => Exit::Syntax,
            Some(Stage::Type) => Exit::Type,
            Some(Stage::Evaluation) => Exit::Undefined,
            Some(Stage::Limit) => Exit::Limit,
            Some(Stage::Other) | None => Exit::Other,
        };
        let verdict = match exit {
            Exit::Limit => "unknown",
            Exit::Undefined => "error",
            _ => "rejected",
        };
        let ending = Ending::new(exit, verdict).field("diagnostics", diagnostics::as_json(&sources, &diagnostics));
        Ending { stderr: diagnostics::render(&sources, &diagnostics), ..ending }
    }

    pub fn of_usage(usage: &clap::Error) -> Ending {
        let text = usage.render();
        let plain = text.to_string();
        let message = plain.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let diagnostics = vec![Diagnostic::new(Stage::Other, Span::NONE, message)];
        let ending = Ending::of_error(Error::Rejected(Rejection { sources: Sources::default(), diagnostics }));
        Ending { stderr: text.ansi().to_string(), ..ending }
    }

    pub fn fields(&self) -> &Map<String, Json> {
        &self.fields
    }

    /// The verdict and its summary, as plain text.
    pub fn headline(&self) -> String {
        format!("{}: {}", self.verdict, self.fields.get("message").and_then(Json::as_str).unwrap_or_default())
    }

    pub fn stdout(&self) -> &str {
        &self.stdout
    }

    pub fn code(&self) -> i32 {
        self.exit as i32
    }

    /// Adds a field to the JSON, unless it is null.
    pub fn field(mut self, name: &str, value: impl Into<Json>) -> Ending {
        self.fields.extend(Some(value.into()).filter(|value| !value.is_null()).map(|value| (name.to_owned(), value)));
        self
    }

    /// Adds the line that gives the verdict.
    pub fn summary(self, summary: impl Display) -> Ending {
        self.summary_line(&summary).field("message", summary.to_string())
    }

    /// Adds a line like the one that gives the verdict, to the text alone.
    pub fn summary_line(mut self, summary: impl Display) -> Ending {
        let colour = match self.exit {
            Exit::Ok => AnsiColor::Green,
            Exit::Limit => AnsiColor::Yellow,
            _ => AnsiColor::Red,
        };
        let style = colour.on_default().bold();
        self.stdout += &format!("{style}{}{style:#}: {summary}\n", self.verdict);
        self
    }

    /// Adds warnings, after all other text.
    pub fn warnings(mut self, sources: &Sources, warnings: &[Diagnostic]) -> Ending {
        if warnings.is_empty() {
            return self;
        }
        self.stdout += &format!("\n{}", diagnostics::render_as(Level::WARNING, sources, warnings));
        self.field("warnings", diagnostics::as_json(sources, warnings))
    }

    /// Gives another verdict, and keeps the other fields.
    pub fn overruled(self, exit: Exit, verdict: &'static str) -> Ending {
        let mut fields = self.fields;
        fields.shift_remove("complete");
        Ending { fields, ..Ending::new(exit, verdict) }.field("verdict", verdict)
    }

    /// Replaces the text.
    pub fn text(self, stdout: String) -> Ending {
        Ending { stdout, ..self }
    }

    pub fn verbatim(self, verbatim: String) -> Ending {
        Ending { verbatim, ..self }
    }

    /// Adds text before all that is there.
    pub fn above(mut self, text: impl AsRef<str>) -> Ending {
        self.stdout.insert_str(0, text.as_ref());
        self
    }

    /// Adds text after all that is there.
    pub fn below(mut self, text: impl Display) -> Ending {
        self.stdout += &text.to_string();
        self
    }

    /// Adds a line after all that is there.
    pub fn note(mut self, note: impl Display) -> Ending {
        self.stdout += &format!("  {note}\n");
        self
    }

    /// Prints and ends the process, without waiting for threads or destructors.
    pub fn exit(self, json: bool) -> ! {
        let printed = if json {
            io::stdout().write_all(format!("{}\n", Json::from(self.fields)).as_bytes())
        } else {
            let errors = anstream::stderr().write_all(self.stderr.as_bytes());
            let report = errors.and(anstream::stdout().write_all(self.stdout.as_bytes()));
            report.and(io::stdout().write_all(self.verbatim.as_bytes())).and(io::stdout().flush())
        };
        // A reader that has seen enough does not change the verdict. Output that was lost does.
        let is_lost = printed.is_err_and(|error| error.kind() != io::ErrorKind::BrokenPipe);
        std::process::exit(if is_lost { Exit::Other } else { self.exit } as i32)
    }
}
