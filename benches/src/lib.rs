//! The specs of the benchmark suite, and one measured check of one of them.
//!
//! `encodings.rs` measures these with Criterion, and `table/` writes a table and a plot.

mod cell;
mod family;

pub use cell::{Cell, SOLVERS};
pub use family::{FAMILIES, Family};
