//! Why an explorer has no answer.

use crate::Outcome;
use bmc_ir::Stop;

/// Why an [`Explorer`](crate::Explorer) has no answer. Its path stays as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExploreError {
    /// The call names something that does not exist, or comes out of turn.
    #[error("{0}")]
    Misuse(String),
    /// An undefined operation matters in some execution along the path. The outcome says which and where.
    #[error("{0}")]
    Undefined(Box<Outcome>),
    /// The budget ended or a limit was hit.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// A solver's execution did not replay in the reference evaluator.
    #[error("internal error: {0}")]
    Internal(String),
}

pub(super) fn misuse<T>(message: impl Into<String>) -> Result<T, ExploreError> {
    Err(ExploreError::Misuse(message.into()))
}
