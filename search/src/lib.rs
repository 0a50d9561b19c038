//! The engines of the bmc model checker that work on a [`Circuit`](bmc_smt::Circuit).
//!
//! A [`Search`] holds one question. Each engine is a blocking method of it, so several can race on their own threads,
//! and they share what they prove. No engine knows anything of specs.

mod bits;
mod commute;
mod explore;
mod facts;
mod ground;
mod host;
mod outcome;
mod prove;
mod search;
mod support;
mod system;
mod unroll;

pub use host::{Depth, Host};
pub use outcome::{Move, Outcome, Path, Stop, Target};
pub use search::{Reductions, Search};
