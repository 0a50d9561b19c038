//! `bmc graph`.

use crate::ending::{Ending, Exit, counted};
use crate::files::OutputFile;
use crate::options::{ModelOptions, SpecOptions};
use crate::session::{Session, supervise};
use bmc::{Checker, Error};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  bmc graph lock.qnt --out lock.dot";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Graph {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    model: ModelOptions,
    /// Leave out the states that are further away than this [default: none]
    #[arg(long, visible_alias = "length", value_name = "N")]
    max_steps: Option<usize>,
    /// Refuse a graph with more states than this
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_states: usize,
    /// Write the graph to a file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Graph {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.draw(session))
    }

    fn draw(&self, session: &Session) -> Result<Ending, Error> {
        let spec = session.load(&self.spec)?;
        let file = self.out.as_ref().map(|path| OutputFile::create(path, spec)).transpose()?;
        let checker = session.watch(self.model.checker(spec)).unbounded();
        let graph = self.max_steps.into_iter().fold(checker, Checker::max_steps).graph(self.max_states)?;
        let faults = graph.nodes.iter().map(|node| &node.fault).chain(graph.edges.iter().map(|edge| &edge.fault));
        let (states, steps, faults) = (graph.nodes.len(), graph.edges.len(), faults.flatten().count());
        let marked = if faults > 0 { format!(", {faults} of them marked as faulty") } else { String::new() };
        let ending = Ending::new(Exit::Ok, "ok")
            .summary(format_args!("drew {} and {}{marked}", counted(states, "state"), counted(steps, "step")))
            .field("states", states)
            .field("edges", steps)
            .field("faults", faults);
        Ok(match file {
            Some(file) => file.finish_with(&graph).map(|()| ending)?,
            None => ending.text(graph.to_string()).field("dot", graph.to_string()),
        })
    }
}
