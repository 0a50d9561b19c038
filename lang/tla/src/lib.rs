//! The TLA+ front end of the bmc model checker.
//!
//! [`load`] parses a spec's modules and its TLC configuration, resolves names and checks levels. The result lowers
//! to the IR whatever a request reaches. It needs no type annotations.

mod annotation;
mod library;
mod lower;
mod primitive;
mod resolve;
mod spec;
mod syntax;

pub use spec::{Config, Options, TlaSpec, load};

use bmc_ir::{Diagnostic, Span, Stage, Stop};

/// How deep one expression may nest. Each operator of a chain such as `a + b + c` counts as a level, and so does each
/// definition in a LET.
const NESTING_LIMIT: usize = 2_000;

type Fallible<T> = Result<T, Box<Diagnostic>>;

fn syntax_error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Stage::Syntax, span, message))
}

fn other_error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Stage::Other, span, message))
}

fn stopped(stop: Stop) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Stage::Limit, Span::NONE, stop.to_string()))
}

/// A number with its noun, such as "1 argument" or "2 arguments".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
