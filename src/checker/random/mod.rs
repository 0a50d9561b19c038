//! Random simulation and tests, which take the spec, the properties and the limits from a [`Checker`](crate::Checker).

mod sample;
mod simulation;
mod tests;

pub use simulation::{Sampling, Simulation};
pub use tests::{TestReport, TestResult};

use bmc_eval::Random;
use rand::SeedableRng;

/// The seed of one sample. Sample 0 uses the seed itself, so any sample can be run again as the first.
fn seed_of(seed: u64, sample: u64) -> u64 {
    seed.wrapping_add(sample.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn random(seed: u64, sample: u64) -> Random {
    Random::seed_from_u64(seed_of(seed, sample))
}
