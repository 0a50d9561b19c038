//! The reference evaluator of the bmc model checker: what an expression, a step and a trace mean on concrete values.
//!
//! A [`Program`] holds a model's compiled code and is shared. Each thread runs it with its own [`Evaluator`].

mod code;
mod compile;
mod evaluator;
mod fault;
mod limits;
mod machine;
mod ops;
mod program;
mod replay;
mod runs;

pub use evaluator::{Check, Evaluator, Successor};
pub use fault::Fault;
pub use limits::{MAX_BITS, MAX_DEPTH, MAX_MEMBERS};
pub use ops::{apply, members, normalize};
pub use program::Program;
pub use replay::{Claim, ReplayError, Witness};
pub use runs::{TestFailure, TestRun};

/// The source of random choices. A seed gives the same choices on every machine with the same word size.
pub type Random = rand::rngs::SmallRng;
