//! The options of Apalache's checker, which mean the same on its command line and in a request to its server.

use super::simulate::Simulation;
use crate::options::split_names;
use bmc::{Checker, Deadlock, Error, Outcome, Spec, Trace};
use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::time::Duration;

const DEFAULT_RUNS: usize = 100;

#[derive(clap::Args)]
pub struct Question {
    /// The operator that gives the constants their values
    #[arg(long, value_name = "NAME")]
    cinit: Option<String>,
    /// The initial condition [default: Init]
    #[arg(long, value_name = "NAME")]
    init: Option<String>,
    /// The step [default: Next]
    #[arg(long, value_name = "NAME")]
    next: Option<String>,
    /// Invariants, separated by commas
    #[arg(long, value_name = "NAMES")]
    inv: Vec<String>,
    /// Temporal properties, separated by commas
    #[arg(long, value_name = "NAMES")]
    temporal: Vec<String>,
    /// Look for traces of at most this many steps
    #[arg(long, value_name = "N", default_value_t = Checker::DEFAULT_BOUND)]
    pub length: usize,
    /// Do not report that every execution ends before the bound
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    no_deadlock: Option<bool>,
    /// Find up to this many counterexamples
    #[arg(long, value_name = "N", default_value = "1")]
    max_error: NonZero<usize>,
    /// What counterexamples must differ in
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    /// Write an example trace, or one for each run of a simulation
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    output_traces: Option<bool>,
    /// Give up after this many seconds for each state of the longest trace [default: never]
    #[arg(long, value_name = "SECONDS")]
    timeout_smt: Option<u32>,
    /// Tuning options, as key=value:key=value
    #[arg(long, value_name = "OPTIONS", value_delimiter = ':')]
    pub tuning_options: Vec<String>,

    #[arg(long, hide = true, value_parser = ["incremental", "offline"])]
    algo: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    discard_disabled: Option<bool>,
    #[arg(long, hide = true, value_parser = ["z3", "cvc5"])]
    smt_solver: Option<String>,
    #[arg(long, hide = true, value_parser = ["oopsla19", "arrays", "funArrays"])]
    smt_encoding: Option<String>,
}

/// Flags about Apalache's own logs and language features.
#[derive(clap::Args)]
pub struct Ignored {
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    debug: Option<bool>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    smtprof: Option<bool>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    profiling: Option<bool>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    write_intermediate: Option<bool>,
    #[arg(long, hide = true)]
    features: Option<String>,
}

/// What was found.
pub struct Answer {
    /// The first says how the check ended. Any others are further violations.
    pub outcomes: Vec<Outcome>,
    /// Executions that show nothing wrong, with the number that Apalache gives each.
    pub examples: Vec<(usize, Trace)>,
}

#[derive(Default)]
struct Tuning {
    simulates: bool,
    runs: Option<usize>,
    seed: Option<u64>,
    wants_examples: bool,
}

impl Question {
    /// A checker for this question. With no limits, since those are the caller's.
    pub fn checker(&self, spec: &Spec) -> Checker {
        let mut checker = Checker::new(spec).max_steps(self.length);
        if spec.config_file().is_none() {
            checker = checker.no_invariants();
        }
        let names =
            |lists| <[_]>::iter(lists).flat_map(|list: &String| split_names(list)).filter(|name| !name.is_empty());
        checker = self.cinit.iter().fold(checker, Checker::constant_init);
        checker = self.init.iter().fold(checker, Checker::init);
        checker = self.next.iter().fold(checker, Checker::step);
        checker = names(&self.inv).fold(checker, Checker::invariant);
        checker = names(&self.temporal).fold(checker, Checker::temporal);
        checker = self.time_limit().into_iter().fold(checker, Checker::timeout);
        let is_off = self.no_deadlock.unwrap_or(spec.config_checks_deadlock() == Some(false));
        checker.deadlock(if is_off { Deadlock::Off } else { Deadlock::AllPaths })
    }

    /// Apalache limits each query, and makes at least one for each state.
    fn time_limit(&self) -> Option<Duration> {
        let seconds = self.timeout_smt.filter(|seconds| *seconds > 0)?;
        Some(Duration::from_secs(u64::from(seconds).saturating_mul((self.length as u64).saturating_add(1))))
    }

    pub fn answer(&self, checker: &Checker) -> Result<Answer, Error> {
        let tuning = self.tuning()?;
        let wants_examples = self.output_traces.unwrap_or(tuning.wants_examples);
        let mut simulation = Simulation {
            runs: tuning.runs.unwrap_or(DEFAULT_RUNS),
            length: self.length,
            most_errors: self.max_error.get(),
            view: self.view.as_deref(),
            seed: tuning.seed.unwrap_or_else(|| RandomState::new().hash_one(())),
            wants_examples,
        };
        if tuning.simulates {
            return simulation.run(checker);
        }
        let found = checker.counterexamples(self.view.as_deref(), self.max_error.get())?;
        let mut examples = Vec::new();
        if wants_examples && found.report.outcome.verdict() == "ok" {
            simulation.runs = 1;
            let run = simulation.run(&checker.clone().no_invariants().deadlock(Deadlock::Off))?;
            examples.extend(run.examples.into_iter().map(|(_, trace)| (0, trace)));
        }
        Ok(Answer { outcomes: [vec![found.report.outcome], found.others].concat(), examples })
    }

    fn tuning(&self) -> Result<Tuning, Error> {
        let mut tuning = Tuning::default();
        for option in self.tuning_options.iter().filter(|option| !option.is_empty()) {
            let (key, value) =
                option.split_once('=').map_or((&**option, ""), |(key, value)| (key.trim(), value.trim()));
            match key {
                "search.simulation" => tuning.simulates = parse(key, value)?,
                "search.simulation.maxRun" => tuning.runs = Some(parse::<NonZero<usize>>(key, value)?.get()),
                "search.outputTraces" => tuning.wants_examples = parse(key, value)?,
                "smt.randomSeed" => tuning.seed = Some(parse(key, value)?),
                "search.invariant.mode" | "rewriter.shortCircuit" => {}
                _ if key.starts_with("z3.") || key.starts_with("cvc5.") => {}
                _ => return Err(Error::refusal(format!("the tuning option `{key}` is not supported"))),
            }
        }
        Ok(tuning)
    }
}

fn parse<T: std::str::FromStr>(key: &str, value: &str) -> Result<T, Error> {
    value.parse().map_err(|_| Error::refusal(format!("`{value}` is no value for the tuning option `{key}`")))
}
