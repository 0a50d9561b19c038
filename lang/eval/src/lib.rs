//! The reference evaluator of the bmc model checker: what an expression, a step and a trace mean on concrete values.

mod fault;
mod limits;
mod ops;

pub use fault::Fault;
pub use limits::{MAX_BITS, MAX_DEPTH, MAX_MEMBERS};
pub use ops::{apply, members, normalize};
