//! Why a question could not be asked.

use bmc_ir::{Diagnostic, Position, Rejection, Sources, Span, Stage};
use std::fmt;

/// Why a question could not be asked.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spec, or a name, expression or option given with it, was refused.
    #[error("{}", describe(.0))]
    Rejected(Rejection),
    /// The checker caught itself in a fault, and gives no answer rather than a wrong one.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Error {
    /// A refusal that points at no source text.
    pub fn refusal(message: impl Into<String>) -> Error {
        let diagnostic = Diagnostic::new(Stage::Other, Span::NONE, message);
        Error::Rejected(Rejection { sources: Sources::default(), diagnostics: vec![diagnostic] })
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Error {
        Error::Rejected(rejection)
    }
}

/// The message, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn describe(rejection: &Rejection) -> String {
    let lines = rejection.diagnostics.iter().map(|diagnostic| {
        let line = located(rejection.sources.position(diagnostic.span).as_ref(), &diagnostic.message);
        diagnostic.help.iter().fold(line, |line, help| format!("{line} ({help})"))
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub(crate) fn located(position: Option<&Position>, message: &str) -> String {
    match position {
        Some(Position { file, line, column }) => format!("{file}:{line}:{column}: {message}"),
        None => message.to_owned(),
    }
}
