//! `bmc typecheck`.

use crate::ending::{Ending, Exit};
use crate::options::SpecOptions;
use crate::session::supervise;

const EXAMPLES: &str = "\
Examples:
  bmc typecheck bank.qnt
  bmc typecheck Paxos.tla --search-path modules";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Typecheck {
    #[command(flatten)]
    spec: SpecOptions,
}

impl Typecheck {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| {
            session.load(&self.spec)?;
            Ok(Ending::new(Exit::Ok, "ok").summary(format_args!("{} is well formed", self.spec.file.display())))
        })
    }
}
