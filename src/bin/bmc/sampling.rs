//! Options that the commands which make random choices share.

use crate::files::{OutputFile, numbered};
use bmc::{Dialect, Error, Spec, Trace, Value};
use serde_json::Value as Json;
use std::hash::{BuildHasher, RandomState};
use std::num::{NonZero, ParseIntError};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct SamplingOptions {
    /// Make at most this many runs [default: 10000, or 1 with --seed]
    #[arg(long, value_name = "N")]
    max_samples: Option<NonZero<u64>>,
    /// Repeat the random choices of an earlier run: a number, in decimal or after 0x
    #[arg(long, value_parser = seed)]
    seed: Option<u64>,
    /// Write traces in ITF; {seq} stands for a trace's number and {test} for a test's name
    #[arg(long, alias = "output", help_heading = "Output", value_name = "FILE")]
    out_itf: Option<String>,
    /// Add mbt::actionTaken and mbt::nondetPicks to ITF states
    #[arg(long, help_heading = "Output")]
    mbt: bool,
    /// 0 or 1 shows no states, 2 those of a failure, 3 also those of a run that passes
    #[arg(long, help_heading = "Output", value_name = "LEVEL", default_value_t = 2)]
    pub verbosity: u8,
    /// Accepted for scripts that were written for Quint
    #[arg(long = "backend", hide = true, value_parser = ["rust", "typescript"])]
    _backend: Option<String>,
}

fn seed(word: &str) -> Result<u64, ParseIntError> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| u64::from_str_radix(digits, 16))
}

/// The output of `q::debug`, one line for each label and value.
pub fn log_lines(log: &[(Value, Value)], dialect: Dialect) -> Vec<String> {
    log.iter().map(|(label, value)| format!("{} {}", label.display(dialect), value.display(dialect))).collect()
}

impl SamplingOptions {
    pub fn samples(&self) -> u64 {
        self.max_samples.map_or(if self.seed.is_some() { 1 } else { bmc::Sampling::default().samples }, NonZero::get)
    }

    /// The given seed, or a new one at each call.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()))
    }

    pub fn itf(&self, trace: &Trace) -> Json {
        if self.mbt { trace.to_itf_with_actions() } else { trace.to_itf() }
    }

    /// Writes each trace, which comes with its test's name, if files were asked for.
    pub fn write(&self, spec: &Spec, traces: &[(&str, &Trace)]) -> Result<(), Error> {
        let Some(pattern) = &self.out_itf else { return Ok(()) };
        let is_named = pattern.contains("{test}") && traces.iter().all(|(test, _)| !test.is_empty());
        let is_series = pattern.contains("{seq}") || (traces.len() > 1 && !is_named);
        traces.iter().enumerate().try_for_each(|(number, (test, trace))| {
            let path = PathBuf::from(pattern.replace("{test}", test));
            let path = if is_series { numbered(&path, number) } else { path };
            OutputFile::create(&path, spec)?.finish_with(format_args!("{:#}\n", self.itf(trace)))
        })
    }
}
