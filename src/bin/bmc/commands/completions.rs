//! `bmc completions`.

use crate::Arguments;
use crate::ending::{Ending, Exit};
use clap::CommandFactory;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  bmc completions bash > ~/.local/share/bash-completion/completions/bmc
  bmc completions fish > ~/.config/fish/completions/bmc.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Ending {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "bmc", &mut script);
        let script = String::from_utf8_lossy(&script).into_owned();
        Ending::new(Exit::Ok, "ok").field("script", &*script).text(script)
    }
}
