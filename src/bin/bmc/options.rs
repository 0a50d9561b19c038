//! Options that several commands share.

use bmc::{Checker, Config, Deadlock, Loader, Spec};
use std::path::PathBuf;
use std::time::Duration;

/// Which spec to load, and for how long to work on it.
#[derive(clap::Args)]
pub struct SpecOptions {
    /// A .qnt, .tla or .qnt.json file
    pub file: PathBuf,
    /// Read this TLC configuration [default: the .cfg file beside the spec]
    #[arg(long, value_name = "FILE", overrides_with = "no_config")]
    config: Option<PathBuf>,
    /// Read no TLC configuration
    #[arg(long)]
    no_config: bool,
    /// Also look for TLA+ modules in this folder
    #[arg(long, short = 'I', value_name = "FOLDER")]
    search_path: Vec<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

/// When to give up.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Limits {
    /// Give up after this long, and report the depth that was fully checked
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give up once the process holds this much memory [default: half of the machine's]
    #[arg(long, value_name = "MEGABYTES")]
    pub memory: Option<usize>,
}

impl From<Option<Duration>> for Limits {
    fn from(timeout: Option<Duration>) -> Limits {
        Limits { timeout, memory: None }
    }
}

pub fn seconds(word: &str) -> Result<Duration, &'static str> {
    word.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

impl SpecOptions {
    /// Options that read no configuration but the one named.
    pub fn with_named_config(file: PathBuf, config: Option<PathBuf>, search_path: Vec<PathBuf>) -> SpecOptions {
        SpecOptions { file, config, no_config: true, search_path, limits: Limits::default() }
    }

    pub fn loader(&self) -> Loader {
        let default = if self.no_config { Config::None } else { Config::Beside };
        let loader = Loader::new().config(self.config.clone().map_or(default, Config::Named));
        self.search_path.iter().fold(loader, Loader::search)
    }
}

/// Which transition system to take from the spec.
#[derive(clap::Args)]
pub struct SystemOptions {
    /// The main module [default: the one named as the file]
    #[arg(long, value_name = "MODULE")]
    main: Option<String>,
    /// The initial condition [default: init or Init]
    #[arg(long, value_name = "EXPR")]
    init: Option<String>,
    /// The step [default: step or Next]
    #[arg(long, visible_alias = "next", value_name = "EXPR")]
    step: Option<String>,
    /// Check every value of the constants that satisfies this predicate
    #[arg(long, value_name = "EXPR")]
    cinit: Option<String>,
}

/// Which transition system and properties to take from the spec.
#[derive(clap::Args)]
pub struct ModelOptions {
    #[command(flatten)]
    system: SystemOptions,
    /// Invariants, separated by commas [default: the declared ones]
    #[arg(long, visible_alias = "inv", value_name = "EXPR")]
    invariant: Vec<String>,
    /// Invariants, separated by spaces
    #[arg(long, value_name = "EXPR", num_args = 1..)]
    invariants: Vec<String>,
    /// Check no invariant, not even the declared ones
    #[arg(long, conflicts_with_all = ["invariant", "invariants"])]
    no_invariant: bool,
    /// Temporal properties to check [default: the configuration's]
    #[arg(long, value_name = "EXPR")]
    temporal: Vec<String>,
}

impl SystemOptions {
    pub fn checker(&self, spec: &Spec) -> Checker {
        let mut checker = Checker::new(spec);
        checker = self.main.iter().fold(checker, Checker::main);
        checker = self.init.iter().fold(checker, Checker::init);
        checker = self.step.iter().fold(checker, Checker::step);
        self.cinit.iter().fold(checker, Checker::constant_init)
    }
}

impl ModelOptions {
    pub fn checker(&self, spec: &Spec) -> Checker {
        let mut checker = self.system.checker(spec);
        let invariants = self.invariant.iter().chain(&self.invariants).flat_map(|list| split_names(list));
        checker =
            if self.no_invariant { checker.no_invariants() } else { invariants.fold(checker, Checker::invariant) };
        self.temporal.iter().flat_map(|list| split_names(list)).fold(checker, Checker::temporal)
    }
}

#[derive(clap::Args)]
pub struct DeadlockOptions {
    /// Report a state with no successor [default for TLA+]
    #[arg(long, overrides_with = "no_deadlock")]
    deadlock: bool,
    /// Do not report a state with no successor [default for Quint]
    #[arg(long)]
    no_deadlock: bool,
}

impl DeadlockOptions {
    pub fn apply(&self, checker: Checker) -> Checker {
        let asked = [(self.deadlock, Deadlock::AnyState), (self.no_deadlock, Deadlock::Off)];
        asked.into_iter().filter_map(|(is_given, kind)| is_given.then_some(kind)).fold(checker, Checker::deadlock)
    }
}

/// The names in a list. Anything else is one expression, whose commas are its own.
pub fn split_names(list: &str) -> Vec<&str> {
    let names: Vec<&str> = list.split(',').map(str::trim).collect();
    let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_:!".contains(c));
    if names.iter().all(is_name) { names } else { vec![list] }
}
