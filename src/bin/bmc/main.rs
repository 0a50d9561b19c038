//! The `bmc` command.

mod apalache;
mod commands;
mod coverage;
mod diagnostics;
mod differences;
mod ending;
mod explanation;
mod files;
mod options;
mod sampling;
#[cfg(feature = "server")]
mod server;
mod session;
mod stats;
mod template;

use clap::Parser;
use commands::Command;
use ending::Ending;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const AFTER_HELP: &str = "\
Examples:
  bmc check bank.qnt --invariant noOverdraft
  bmc check Paxos.tla --config MC.cfg --max-steps 20
  bmc typecheck bank.qnt

Exit codes: 0 ok, 12 violation or deadlock, 75 evaluation error, 120 type error,
124 limit reached, 150 syntax or name error, 255 anything else.";

/// A symbolic bounded model checker for Quint and TLA+
#[derive(Parser)]
#[command(name = "bmc", version = version(), after_help = AFTER_HELP, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

fn version() -> &'static str {
    format!("{} (Z3 {})", env!("CARGO_PKG_VERSION"), bmc::z3_version()).leak()
}

fn main() {
    if apalache::is_invoked() {
        apalache::main();
    }
    match Arguments::try_parse() {
        Ok(Arguments { command, json }) => command.run(json).exit(json),
        Err(usage) if usage.use_stderr() => {
            Ending::of_usage(&usage).exit(std::env::args_os().any(|word| word == "--json"))
        }
        Err(help) => help.exit(),
    }
}
