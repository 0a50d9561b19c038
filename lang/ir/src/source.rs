//! Source text, places in it, and messages about those places.

use std::io;
use std::path::Path;
use std::sync::Arc;

/// Where a front end gets its files, so that it does no I/O itself.
pub trait Files: Send + Sync {
    /// The text of a file.
    fn read(&self, path: &Path) -> io::Result<String>;
}

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The place of something that has no source text.
    pub const NONE: Span = Span { file: FileId(u32::MAX), start: 0, end: 0 };

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// A place as editors show it. Lines and columns count from 1, and a column counts characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file's name.
    pub file: String,
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// The files of a spec. Clones share their text.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<(Arc<str>, Arc<str>)>);

impl Sources {
    /// Adds a file, without its byte-order mark and with LF for CRLF. Spans refer to the text that is returned.
    pub fn add(&mut self, name: &str, text: &str) -> (FileId, Arc<str>) {
        let text: Arc<str> = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").into();
        self.0.push((name.into(), text.clone()));
        (FileId(self.0.len() as u32 - 1), text)
    }

    /// The name and text of a file. `None` for the file of [`Span::NONE`].
    pub fn file(&self, file: FileId) -> Option<(&str, &str)> {
        self.0.get(file.0 as usize).map(|(name, text)| (&**name, &**text))
    }

    /// The names of all files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// The text under a span.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.file(span.file)?.1.get(span.start as usize..span.end as usize)
    }

    /// The text under a span on one line, with no control characters, and cut after `most` characters.
    pub fn quote(&self, span: Span, most: usize) -> Option<String> {
        let words: Vec<&str> = self.text(span)?.split_whitespace().collect();
        (!words.is_empty()).then(|| crate::brief(words.join(" ").replace(char::is_control, "\u{fffd}"), most))
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Option<Position> {
        let (name, text) = self.file(span.file)?;
        let before = text.get(..span.start as usize)?;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Some(Position { file: name.to_owned(), line: before.matches('\n').count() + 1, column })
    }
}

/// The kind of fault, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Bad syntax or an unknown name.
    Syntax,
    /// A wrong type, mode, effect or level.
    Type,
    /// An assumption is false, or there is no initial state.
    Evaluation,
    /// The budget ran out before the spec was read.
    Limit,
    /// Anything else, such as an unreadable file or an unsupported operator.
    Other,
}

/// A message about a place in a spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The kind of fault.
    pub stage: Stage,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub span: Span,
    /// Other places that explain it.
    pub related: Vec<(Span, String)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A message with no related places and no help.
    pub fn new(stage: Stage, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { stage, message: message.into(), span, related: Vec::new(), help: None }
    }

    /// Adds advice.
    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }
}

/// Why a spec or a request was refused.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// The text that the diagnostics point into.
    pub sources: Sources,
    /// At least one message.
    pub diagnostics: Vec<Diagnostic>,
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let lower = name.to_lowercase();
    let distances = candidates.into_iter().map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    distances.filter(|(distance, _)| *distance <= name.chars().count().div_ceil(3)).min().map(|(_, other)| other)
}
