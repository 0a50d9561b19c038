//! `bmc render`.

use crate::ending::{Ending, Exit};
use crate::files::{Series, read_trace};
use crate::options::Limits;
use crate::session::supervise;
use crate::template::Template;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  bmc render --template script.sh.j2 opened.itf.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Render {
    /// Traces in ITF
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// A Jinja template
    #[arg(long, value_name = "FILE")]
    template: PathBuf,
    /// Write to files instead of standard output; {seq} stands for a trace's number
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Render {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.limits, json, move |_| {
            let template = Template::load(&self.template)?;
            let texts = self.traces.iter().map(|file| template.render(&read_trace(file)?));
            let texts = texts.collect::<Result<Vec<_>, _>>()?;
            let ending = Ending::new(Exit::Ok, "ok");
            let Some(out) = &self.out else { return Ok(ending.verbatim(texts.concat()).field("rendered", texts)) };
            let written =
                Series::create(out, self.traces.into_iter().chain([self.template]).collect())?.write(&texts)?;
            let names: Vec<String> = written.iter().map(|path| path.display().to_string()).collect();
            Ok(ending.summary(format_args!("wrote {}", names.join(", "))).field("files", names))
        })
    }
}
