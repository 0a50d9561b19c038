//! Random simulation and tests, which take the spec, the properties and the limits from a [`Checker`](crate::Checker).

mod simulation;
mod tests;

pub use simulation::{Sampling, Simulation};
pub use tests::{TestReport, TestResult};
