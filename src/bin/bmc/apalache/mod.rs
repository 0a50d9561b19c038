//! The command line of Apalache, which the binary takes when its name is `apalache-mc`.

mod check;
pub mod configuration;
mod output;
pub mod question;
mod simulate;

use crate::ending::{Ending, Exit};
use crate::files::read_text;
use crate::options::SpecOptions;
use crate::session::{Session, supervise};
use bmc::Error;
use check::Check;
use clap::Parser;
use std::env;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

const NAME: &str = "apalache-mc";

/// bmc, standing in for Apalache
#[derive(Parser)]
#[command(name = NAME, version = crate::version(), args_override_self = true)]
enum Command {
    /// Find a shortest counterexample, or show that there is none within the bound
    Check(Box<Check>),
    /// Check random sequences of transitions
    Simulate {
        #[command(flatten)]
        check: Box<Check>,
        /// The number of runs [default: 100]
        #[arg(long, value_name = "N")]
        max_run: Option<NonZero<usize>>,
    },
    /// Parse a spec and check its names, and the types of Quint
    Typecheck {
        #[command(flatten)]
        load: Load,
        #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        infer_poly: Option<bool>,
    },
    /// Parse a spec and check its names
    Parse(Load),
    /// Answer `quint verify` and the explorer's clients
    #[cfg(feature = "server")]
    Server {
        #[command(flatten)]
        server: crate::server::ServerOptions,
        #[arg(long, hide = true, value_parser = ["checker", "explorer"])]
        server_type: Option<String>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
struct Load {
    /// A .tla, .qnt.json or .qnt file
    file: PathBuf,
    #[command(flatten)]
    common: Common,
}

/// The flags of every command.
#[derive(clap::Args)]
struct Common {
    /// Read defaults for these flags from a JSON file
    #[arg(long, value_name = "FILE")]
    config_file: Option<PathBuf>,
    #[command(flatten)]
    output: output::OutputOptions,
    #[command(flatten)]
    ignored: question::Ignored,
}

pub fn is_invoked() -> bool {
    env::args_os().next().is_some_and(|path| Path::new(&path).file_stem().is_some_and(|name| name == NAME))
}

pub fn main() -> ! {
    let ending = arguments().map_or_else(|refusal| *refusal, Command::run);
    let line = match ending.code() {
        0 => "EXITCODE: OK".to_owned(),
        code => format!("EXITCODE: ERROR ({code})"),
    };
    ending.below(format_args!("{line}\n")).exit(false)
}

/// The command line, over the defaults of its `--config-file`.
fn arguments() -> Result<Command, Box<Ending>> {
    let parse = |words: &[OsString]| {
        Command::try_parse_from(words)
            .map_err(|usage| if usage.use_stderr() { Ending::of_usage(&usage) } else { usage.exit() }.into())
    };
    let mut words: Vec<OsString> = env::args_os().collect();
    let command: Result<Command, Box<Ending>> = parse(&words);
    let command = command?;
    let (Common { config_file: Some(path), .. }, group) = command.common() else { return Ok(command) };
    let defaults = read_text(path).and_then(|text| {
        let json = serde_json::from_str(&text);
        configuration::flags(
            &json.map_err(|error| Error::refusal(format!("{} is not JSON: {error}", path.display())))?,
            group,
        )
    });
    let flag = |word: &str| word.split('=').next().map(str::to_owned);
    let given: Vec<_> = words.iter().map(|word| flag(&word.to_string_lossy())).collect();
    let is_wanted = |default: &String| default.starts_with("--tuning-options=") || !given.contains(&flag(default));
    words.splice(2..2, defaults.map_err(Ending::of_error)?.into_iter().filter(is_wanted).map(OsString::from));
    parse(&words)
}

impl Command {
    /// The common flags, and the command's group in a configuration.
    fn common(&self) -> (&Common, &'static str) {
        match self {
            Command::Check(check) | Command::Simulate { check, .. } => (&check.common, "checker"),
            Command::Typecheck { load, .. } => (&load.common, "typechecker"),
            Command::Parse(load) => (&load.common, ""),
            #[cfg(feature = "server")]
            Command::Server { common, .. } => (common, "server"),
        }
    }

    fn run(self) -> Ending {
        match self {
            Command::Check(check) => supervise(None, false, |session| check.run(session)),
            Command::Simulate { mut check, max_run } => {
                let tuning = &mut check.question.tuning_options;
                tuning.push("search.simulation=true".to_owned());
                tuning.extend(max_run.map(|runs| format!("search.simulation.maxRun={runs}")));
                supervise(None, false, |session| check.run(session))
            }
            Command::Typecheck { load, .. } => load.run("Type checker [OK]", "Type checker [FAILED]"),
            Command::Parse(load) => load.run("Parsed successfully", "Parser has failed"),
            #[cfg(feature = "server")]
            Command::Server { server, .. } => server.run(),
        }
    }
}

impl Load {
    fn run(self, success: &str, failure: &str) -> Ending {
        let load =
            move |session: &Session| session.load(&spec_options(&self.file, None)).map(|_| Ending::new(Exit::Ok, "ok"));
        let ending = supervise(None, false, load);
        let line = if ending.code() == 0 { success } else { failure };
        ending.below(format_args!("{line}\n"))
    }
}

fn spec_options(file: &Path, config: Option<PathBuf>) -> SpecOptions {
    let search_path = env::var_os("TLA_PATH").map(|folders| env::split_paths(&folders).collect()).unwrap_or_default();
    SpecOptions::with_named_config(file.to_owned(), config, search_path)
}
