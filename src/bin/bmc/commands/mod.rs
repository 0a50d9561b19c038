//! One module for each command.

mod check;
mod completions;
mod graph;
mod render;
mod replay;
mod run;
mod test;
mod traces;
mod typecheck;
mod validate;

use crate::ending::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find a shortest counterexample, or show that there is none within the bound
    Check(Box<check::Check>),
    /// Check invariants on random executions
    Run(Box<run::Run>),
    /// Run a spec's tests
    Test(Box<test::Test>),
    /// Write the state graph of a small model, in DOT
    Graph(Box<graph::Graph>),
    /// Find a few short traces that cover every action, branch and observation
    Traces(Box<traces::Traces>),
    /// Have an implementation follow traces, and compare its states with the spec's
    Replay(Box<replay::Replay>),
    /// Say whether a recorded trace is a behaviour of the spec
    Validate(Box<validate::Validate>),
    /// Turn traces into programs or scripts, with a template
    Render(render::Render),
    /// Parse a spec and check its names and types
    Typecheck(typecheck::Typecheck),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
    /// Answer `quint verify` and Apalache's explorer clients, on loopback
    #[cfg(feature = "server")]
    Server(crate::server::ServerOptions),
}

impl Command {
    pub fn run(self, json: bool) -> Ending {
        match self {
            Command::Check(command) => command.run(json),
            Command::Run(command) => command.run(json),
            Command::Test(command) => command.run(json),
            Command::Graph(command) => command.run(json),
            Command::Traces(command) => command.run(json),
            Command::Replay(command) => command.run(json),
            Command::Validate(command) => command.run(json),
            Command::Render(command) => command.run(json),
            Command::Typecheck(command) => command.run(json),
            Command::Completions(command) => command.run(),
            #[cfg(feature = "server")]
            Command::Server(server) => server.run(),
        }
    }
}
