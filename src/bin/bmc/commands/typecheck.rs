//! `bmc typecheck`.

use crate::ending::{Ending, Exit};
use crate::options::SpecOptions;
use crate::session::supervise;

#[derive(clap::Args)]
pub struct Typecheck {
    #[command(flatten)]
    spec: SpecOptions,
}

impl Typecheck {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.timeout, json, move |session| {
            session.load(&self.spec)?;
            Ok(Ending::new(Exit::Ok, "ok").summary(format_args!("{} is well formed", self.spec.file.display())))
        })
    }
}
