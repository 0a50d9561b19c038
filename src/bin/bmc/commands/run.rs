//! `bmc run`.

use super::check::fault;
use crate::ending::{Ending, Exit, counted};
use crate::files::OutputFile;
use crate::options::{DeadlockOptions, ModelOptions, SpecOptions, split_names};
use crate::sampling::{SamplingOptions, log_lines};
use crate::session::{Session, supervise};
use crate::{diagnostics, explanation};
use bmc::{Checker, Error, Outcome, Page, Sampling, Simulation, Step, Trace};
use serde_json::{Value as Json, json};
use std::num::NonZero;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  bmc run bank.qnt --invariant noOverdraft --max-samples 1000 --seed 1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    model: ModelOptions,
    /// End each run after this many steps
    #[arg(long, visible_alias = "length", value_name = "N", default_value_t = 20)]
    max_steps: usize,
    /// Stop at the first run that reaches such a state, and fail if none does
    #[arg(long, value_name = "EXPR")]
    observation: Vec<String>,
    /// Count the runs that reach these states, separated by spaces [default: the declared observations]
    #[arg(long, value_name = "EXPR", num_args = 1..)]
    witnesses: Vec<String>,
    /// Leave these variables, separated by spaces, out of the trace that is printed
    #[arg(long, help_heading = "Output", value_name = "VARIABLE", num_args = 1..)]
    hide: Vec<String>,
    #[command(flatten)]
    deadlock: DeadlockOptions,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, visible_alias = "n-threads", value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Keep this many traces for --out-itf
    #[arg(long, value_name = "N", default_value_t = 1)]
    n_traces: usize,
    /// Write the failing trace, or else the first, as a page for a browser
    #[arg(long, value_name = "FILE")]
    out_html: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingOptions,
}

impl Run {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.simulate(session))
    }

    fn simulate(&self, session: &Session) -> Result<Ending, Error> {
        let spec = session.load(&self.spec)?;
        let page_file = self.out_html.as_ref().map(|path| OutputFile::create(path, spec)).transpose()?;
        let mut checker = session.watch(self.model.checker(spec)).max_steps(self.max_steps);
        checker = self.deadlock.apply(checker);
        let simulation = self.threads.into_iter().fold(checker, Checker::threads).simulate(&Sampling {
            samples: self.sampling.samples().max(self.n_traces as u64),
            seed: self.sampling.seed(),
            traces: self.n_traces,
            observations: Some(each_of(&self.witnesses)).filter(|given| !given.is_empty()),
            goals: each_of(&self.observation),
        })?;
        self.sampling.write(spec, &simulation.traces.iter().map(|trace| ("", trace)).collect::<Vec<_>>())?;
        let Simulation { outcome, explanation, sources, warnings, .. } = &simulation;
        let ending = if session.json { self.as_json(&simulation) } else { self.as_text(&simulation) };
        if let (Some(file), Some(trace)) = (page_file, outcome.trace().or(simulation.traces.first())) {
            file.finish_with(Page { title: &ending.headline(), trace, explanation: explanation.as_ref(), sources })?;
        }
        Ok(ending.warnings(sources, warnings))
    }

    fn as_json(&self, simulation: &Simulation) -> Ending {
        let outcome = &simulation.outcome;
        let observations =
            simulation.observations.iter().map(|(name, count)| json!({ "name": &**name, "samples": count }));
        let property = if let Outcome::Violated { property, .. } = outcome { Some(&**property) } else { None };
        let witness = simulation.witness.as_ref();
        self.verdict(simulation)
            .field("observed", witness.map(|(name, _)| &**name))
            .field("log", Some(log(simulation)).filter(|lines| !lines.is_empty()))
            .field("samples", simulation.samples)
            .field("seed", format!("{:#x}", simulation.seed))
            .field("seconds", simulation.elapsed.as_secs_f64())
            .field("invariants", Json::from_iter(simulation.invariants.iter().map(|name| &**name)))
            .field("observations", Json::from_iter(observations))
            .field("property", property)
            .field("trace", found(simulation).map(|trace| self.sampling.itf(trace)))
            .field("diagnostics", fault(outcome).map(|fault| diagnostics::as_json(&simulation.sources, &[fault])))
    }

    fn as_text(&self, simulation: &Simulation) -> Ending {
        let outcome = &simulation.outcome;
        let mut ending = self.verdict(simulation);
        if let Some(fault) = fault(outcome) {
            ending = ending.text(diagnostics::render(&simulation.sources, &[fault]));
        }
        let shown = match self.sampling.verbosity {
            0 | 1 => None,
            2 => found(simulation),
            _ => simulation.traces.first(),
        };
        if let Some(trace) = shown.filter(|trace| !trace.states.is_empty()) {
            ending = ending.above(format!("{}\n", self.without_hidden(trace)));
        }
        if self.sampling.verbosity >= 2 {
            ending = ending.above(log(simulation).iter().map(|line| format!("> {line}\n")).collect::<String>());
        }
        if outcome.verdict() == "ok" && simulation.invariants.is_empty() && self.observation.is_empty() {
            ending = ending.note("no invariant was checked; name one with --invariant");
        }
        for (name, count) in &simulation.observations {
            ending = ending.note(format_args!("{name} was observed in {count} of {} samples", simulation.samples));
        }
        ending.note(format_args!("repeat with --seed={:#x}", simulation.seed))
    }

    fn without_hidden(&self, trace: &Trace) -> Trace {
        let shown =
            (0..trace.variables.len()).filter(|&at| !self.hide.iter().any(|name| **name == *trace.variables[at].name));
        let step =
            |step: &Step| Step { state: shown.clone().map(|at| step.state[at].clone()).collect(), ..step.clone() };
        let variables = shown.clone().map(|at| trace.variables[at].clone()).collect();
        Trace { variables, states: trace.states.iter().map(step).collect(), ..*trace }
    }

    fn verdict(&self, Simulation { outcome, witness, samples, explanation, .. }: &Simulation) -> Ending {
        match outcome {
            _ if let Some((name, trace)) = witness => Ending::new(Exit::Ok, "ok")
                .summary(format_args!("observed {name} after {}", counted(trace.steps(), "step")))
                .field("steps", trace.steps()),
            Outcome::Holds { steps } if !self.observation.is_empty() => Ending::new(Exit::Counterexample, "unobserved")
                .summary(format_args!(
                    "none of {samples} random runs of at most {steps} steps reached {}",
                    self.observation.join(" or ")
                )),
            Outcome::Holds { steps } => Ending::new(Exit::Ok, "ok")
                .summary(format_args!("no counterexample in {samples} random runs of at most {steps} steps")),
            Outcome::Unknown { reason, .. } => {
                Ending::new(Exit::Limit, "unknown").summary(format_args!("{reason}; {samples} random runs passed"))
            }
            _ => {
                let ending =
                    Ending::of_outcome(outcome, outcome.trace().map(bmc::Trace::steps)).field("shortest", false);
                explanation::add_to(ending, explanation.as_ref())
            }
        }
    }
}

fn each_of(lists: &[String]) -> Vec<String> {
    lists.iter().flat_map(|list| split_names(list)).map(Into::into).collect()
}

/// The counterexample or the witness.
fn found(simulation: &Simulation) -> Option<&Trace> {
    simulation.outcome.trace().or(simulation.witness.as_ref().map(|(_, trace)| trace))
}

fn log(simulation: &Simulation) -> Vec<String> {
    found(simulation)
        .or(simulation.traces.first())
        .map(|trace| log_lines(&simulation.log, trace.dialect))
        .unwrap_or_default()
}
