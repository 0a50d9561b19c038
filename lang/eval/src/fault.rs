//! Why an evaluation gave no value.

use bmc_ir::{Dialect, Sources, Span, Stop, Value, brief};
use std::borrow::Cow;
use std::sync::Arc;

/// Values and source text are cut to this many characters in a message.
const MAX_SHOWN: usize = 240;

/// Why an evaluation gave no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// An undefined operation matters.
    #[error("{message}")]
    Undefined {
        /// What is undefined, with the values involved.
        message: String,
        /// Where.
        span: Span,
    },
    /// The budget ran out, or a limit was passed.
    #[error(transparent)]
    Stop(#[from] Stop),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`Fault`] that is not yet put into words. Most undefined values never matter, so they must be cheap.
#[derive(Clone, Debug)]
pub(crate) struct Error(Arc<(Cause, Span)>);

#[derive(Clone, Debug)]
enum Cause {
    /// A message in which each `{}` stands for one of the values.
    Undefined(Cow<'static, str>, Vec<Value>),
    Limit(String),
    Stop(Stop),
}

impl Error {
    fn new(cause: Cause) -> Error {
        Error(Arc::new((cause, Span::NONE)))
    }

    #[cold]
    pub fn undefined(message: impl Into<Cow<'static, str>>, values: &[&Value]) -> Error {
        Error::new(Cause::Undefined(message.into(), values.iter().copied().cloned().collect()))
    }

    #[cold]
    pub fn expected(sort: &str, found: &Value) -> Error {
        Error::undefined(format!("expected {sort}, found {{}}"), &[found])
    }

    #[cold]
    pub fn limit(message: impl Into<String>) -> Error {
        Error::new(Cause::Limit(message.into()))
    }

    #[cold]
    pub fn stop(stop: Stop) -> Error {
        Error::new(Cause::Stop(stop))
    }

    /// Places an error that has no place yet.
    #[cold]
    pub fn at(mut self, span: Span) -> Error {
        if self.0.1 == Span::NONE {
            Arc::make_mut(&mut self.0).1 = span;
        }
        self
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.0.0, Cause::Undefined(..))
    }

    pub fn is_limit(&self) -> bool {
        matches!(self.0.0, Cause::Limit(_))
    }

    pub fn fault(&self, dialect: Dialect, sources: &Sources) -> Fault {
        let (cause, span) = &*self.0;
        match cause {
            Cause::Undefined(template, values) => {
                let mut pieces = template.splitn(values.len() + 1, "{}");
                let mut message = pieces.next().unwrap_or_default().to_owned();
                for (value, piece) in values.iter().zip(pieces) {
                    message += &(brief(value.display(dialect), MAX_SHOWN) + piece);
                }
                Fault::Undefined { message, span: *span }
            }
            Cause::Limit(message) => Fault::Stop(Stop::Limit(match sources.text(*span).zip(sources.position(*span)) {
                Some((text, at)) => {
                    let text = brief(text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_SHOWN);
                    format!("{message}, in `{text}` at {}:{}:{}", at.file, at.line, at.column)
                }
                None => message.clone(),
            })),
            Cause::Stop(stop) => Fault::Stop(stop.clone()),
        }
    }
}

/// Keeps an undefined result for later, since it may not matter, but passes on a stop.
#[inline]
pub(crate) fn deferred<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if !error.is_undefined() => Err(error),
        result => Ok(result),
    }
}

/// A conjunction (`decisive` is false) or a disjunction (true), in which a decisive operand outweighs undefined ones.
#[inline]
pub(crate) fn junction(decisive: bool, operands: impl IntoIterator<Item = Result<bool>>) -> Result<bool> {
    let mut undefined = None;
    for operand in operands {
        match operand {
            Ok(truth) if truth == decisive => return Ok(decisive),
            Ok(_) => {}
            Err(error) if error.is_undefined() => undefined = undefined.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    undefined.map_or(Ok(!decisive), Err)
}
