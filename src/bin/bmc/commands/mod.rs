//! One module for each command.

mod check;
mod graph;
mod more_traces;
mod run;
mod test;
mod typecheck;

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
    /// Parse a spec and check its names and types
    Typecheck(typecheck::Typecheck),
}

impl Command {
    pub fn run(self, json: bool) -> Ending {
        match self {
            Command::Check(command) => command.run(json),
            Command::Run(command) => command.run(json),
            Command::Test(command) => command.run(json),
            Command::Graph(command) => command.run(json),
            Command::Typecheck(command) => command.run(json),
        }
    }
}
