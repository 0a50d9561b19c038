//! `bmc render`.

use crate::ending::{Ending, Exit};
use crate::files::{Series, read_trace};
use crate::options::seconds;
use crate::session::supervise;
use crate::template::Template;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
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
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Render {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.timeout, json, move |_| {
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
