//! `bmc check`.

mod each;
mod inductive;
mod more_traces;

use crate::ending::Ending;
use crate::files::{OutputFile, Series};
use crate::options::{DeadlockOptions, ModelOptions, SpecOptions};
use crate::session::{Session, supervise};
use crate::{coverage, diagnostics, explanation, stats};
use bmc::{Checker, Diagnostic, Engine, Error, Outcome, Report, SolverKind, Spec, Stage, Trace};
use bmc::{Encoding, Explanation, Page};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use more_traces::MoreTraces;
use serde_json::Value as Json;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

const ENGINES: &[(&str, Engine)] =
    &[("auto", Engine::Auto), ("symbolic", Engine::Symbolic), ("explicit", Engine::Explicit)];
const SOLVERS: &[(&str, SolverKind)] =
    &[("auto", SolverKind::Auto), ("cadical", SolverKind::Cadical), ("z3", SolverKind::Z3)];

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name))
        .try_map(|word| choices.iter().find(|(name, _)| *name == word).map(|(_, choice)| *choice).ok_or(word))
}

const EXAMPLES: &str = "\
Examples:
  bmc check bank.qnt --invariant noOverdraft --max-steps 20
  bmc check Paxos.tla --config MC.cfg --unbounded --timeout 60
  bmc check bank.qnt --invariant noOverdraft --out-itf trace.itf.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    model: ModelOptions,
    /// Look for traces of at most this many steps
    #[arg(long, visible_alias = "length", value_name = "N", default_value_t = Checker::DEFAULT_BOUND)]
    max_steps: usize,
    /// Run until there is a proof, a counterexample or a limit, whatever the bound
    #[arg(long)]
    unbounded: bool,
    #[command(flatten)]
    deadlock: DeadlockOptions,
    #[command(flatten)]
    more: MoreTraces,
    /// Give each property its own verdict and shortest trace
    #[arg(long, conflicts_with = "MoreTraces")]
    all: bool,
    /// Prove the invariants at every depth, by showing that this one is inductive and implies them
    #[arg(long, value_name = "EXPR", conflicts_with_all = ["MoreTraces", "all"])]
    inductive_invariant: Option<String>,

    /// How to search
    #[arg(long, help_heading = "Search", default_value = "auto", value_parser = one_of(ENGINES))]
    engine: Engine,
    /// The solver of the symbolic engine
    #[arg(long, help_heading = "Search", default_value = "auto", value_parser = one_of(SOLVERS))]
    solver: SolverKind,
    /// How the symbolic engine turns values into terms
    #[arg(long, help_heading = "Search", default_value = "auto", value_parser = encoding_parser())]
    encoding: Arc<dyn Encoding>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, help_heading = "Search", value_name = "N")]
    threads: Option<NonZero<usize>>,

    /// Write the trace to a file, in ITF
    #[arg(long, help_heading = "Output", value_name = "FILE")]
    out_itf: Option<PathBuf>,
    /// Write the trace to a file, as a page for a browser
    #[arg(long, help_heading = "Output", value_name = "FILE")]
    out_html: Option<PathBuf>,
    /// Add mbt::actionTaken and mbt::nondetPicks to ITF states
    #[arg(long, help_heading = "Output")]
    mbt: bool,
    /// Write what the solver is asked to a file, in SMT-LIB
    #[arg(long, help_heading = "Output", value_name = "FILE")]
    dump_smt: Option<PathBuf>,
    /// After ok, show the depth at which each action, branch and premise is first reached
    #[arg(long, help_heading = "Output", conflicts_with_all = ["all", "inductive_invariant"])]
    coverage: bool,
    /// Show times, formula sizes and peak memory, depth by depth
    #[arg(long, help_heading = "Output")]
    stats: bool,
}

/// What every way of checking needs to show its result.
struct Run<'r> {
    session: &'r Session,
    spec: &'r Spec,
}

impl Check {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.check(session))
    }

    fn check(&self, session: &Session) -> Result<Ending, Error> {
        let spec = session.load(&self.spec)?;
        let create = |path: &Option<PathBuf>| path.as_ref().map(|path| OutputFile::create(path, spec)).transpose();
        let files = [create(&self.out_itf)?, create(&self.out_html)?, create(&self.dump_smt)?];
        OutputFile::require_distinct(files.iter().flatten())?;
        let [_, _, smt_file] = files;
        let mut checker = session.watch(self.checker(spec));
        if let Some(file) = &smt_file {
            checker = checker.dump_smt(file.writer());
        }
        let run = Run { session, spec };
        let ending = match &self.inductive_invariant {
            Some(invariant) => self.check_inductive(&run, &checker, invariant)?,
            None if self.all => self.check_each(&run, &checker)?,
            None => self.check_together(&run, &checker)?,
        };
        smt_file.map(OutputFile::finish).transpose()?;
        Ok(ending)
    }

    fn check_together(&self, run: &Run, checker: &Checker) -> Result<Ending, Error> {
        // Leaked because the process is about to end, and freeing a large model takes time.
        let (report, more) = Box::leak(Box::new(self.more.run(checker)?));
        let ending = self.conclude(run, report, report.outcome.to_string(), more.traces())?;
        // The search for a goal that is never reached would not end without a bound.
        let searcher = if self.coverage { &checker.clone().max_steps(self.max_steps) } else { checker };
        let ending = coverage::after_check(ending, searcher, report, self.coverage)?;
        Ok(more.add_to(ending, |trace| self.itf(trace)).warnings(&report.sources, &report.warnings))
    }

    /// Describes a report, and writes its trace and `more` to the files that were asked for.
    fn conclude<'t>(
        &self,
        run: &Run,
        report: &'t Report,
        summary: String,
        more: impl Iterator<Item = &'t Trace>,
    ) -> Result<Ending, Error> {
        let traces: Vec<&Trace> = report.outcome.trace().into_iter().chain(more).collect();
        if let Some(path) = &self.out_itf {
            Series::create(path, run.spec.files())?
                .write_json(&traces.iter().map(|trace| self.itf(trace)).collect::<Vec<_>>())?;
        }
        let (ending, explanation) = self.describe(run, report, summary);
        if let (Some(path), Some(trace)) = (&self.out_html, traces.first()) {
            let page =
                Page { title: &ending.headline(), trace, explanation: explanation.as_ref(), sources: &report.sources };
            OutputFile::create(path, run.spec)?.finish_with(page)?;
        }
        Ok(ending)
    }

    fn describe(&self, Run { session, spec }: &Run, report: &Report, summary: String) -> (Ending, Option<Explanation>) {
        let explanation = session.explain(report);
        let ending = Ending::of_outcome_in_words(&report.outcome, report.steps(), summary);
        let ending = explanation::add_to(ending, explanation.as_ref());
        (
            if session.json { self.as_json(ending, spec, report) } else { self.as_text(ending, spec, report) },
            explanation,
        )
    }

    fn checker(&self, spec: &Spec) -> Checker {
        let mut checker =
            self.model.checker(spec).engine(self.engine).solver(self.solver).encoding(self.encoding.clone());
        checker = if self.unbounded { checker.unbounded() } else { checker.max_steps(self.max_steps) };
        checker = self.deadlock.apply(checker);
        self.threads.into_iter().fold(checker, Checker::threads)
    }

    fn itf(&self, trace: &Trace) -> Json {
        if self.mbt { trace.to_itf_with_actions() } else { trace.to_itf() }
    }

    fn as_json(&self, ending: Ending, spec: &Spec, report: &Report) -> Ending {
        let outcome = &report.outcome;
        let mut ending = ending
            .field("invariants", Json::from_iter(report.invariants.iter().map(|name| &**name)))
            .field("temporal", Json::from_iter(report.temporal.iter().map(|name| &**name)))
            .field("config", spec.config_file().map(|path| path.display().to_string()))
            .field("states", report.states)
            .field("seconds", report.elapsed.as_secs_f64())
            .field("stats", self.stats.then(|| stats::as_json(report)));
        if let Some(trace) = outcome.trace() {
            ending =
                ending.field("shortest", report.shortest).field("counterexamples", 1).field("trace", self.itf(trace));
        }
        match outcome {
            Outcome::Violated { property, .. } => ending.field("property", &**property),
            _ => {
                ending.field("diagnostics", fault(outcome).map(|fault| diagnostics::as_json(&report.sources, &[fault])))
            }
        }
    }

    fn as_text(&self, mut ending: Ending, spec: &Spec, report: &Report) -> Ending {
        let outcome = &report.outcome;
        if let Some(fault) = fault(outcome) {
            ending = ending.text(diagnostics::render(&report.sources, &[fault]));
        }
        if let Some(trace) = outcome.trace().filter(|trace| !trace.states.is_empty()) {
            ending = ending.above(format!("{trace}\n"));
        }
        if !report.shortest {
            ending = ending.note("a limit ended the search for a shorter trace");
        }
        if outcome.verdict() == "ok" {
            let names: Vec<&str> = report.properties().collect();
            ending = ending.note(match &names[..] {
                [] if self.inductive_invariant.is_some() => "no other invariant was checked".to_owned(),
                [] => "no invariant was checked; name one with --invariant".to_owned(),
                names => format!("checked {}", names.join(", ")),
            });
        }
        let config = spec.config_file().map(|path| format!("read the configuration {}", path.display()));
        let states = report.states.filter(|_| self.stats || self.engine == Engine::Explicit);
        let table = if self.stats { stats::as_lines(report) } else { Vec::new() };
        let notes = config.into_iter().chain(states.map(|states| format!("distinct states: {states}"))).chain(table);
        notes.fold(ending, Ending::note)
    }
}

pub(super) fn fault(outcome: &Outcome) -> Option<Diagnostic> {
    let Outcome::Undefined { message, span, .. } = outcome else { return None };
    Some(Diagnostic::new(Stage::Other, *span, message))
}

fn encoding_parser() -> impl TypedValueParser<Value = Arc<dyn Encoding>> {
    let names: Vec<String> = bmc::encodings().iter().map(|encoding| encoding.name().to_owned()).collect();
    let named =
        |name: String| bmc::encodings().into_iter().find(|encoding| encoding.name() == name).ok_or("no such encoding");
    PossibleValuesParser::new(names.into_iter().map(|name| &*name.leak())).try_map(named)
}
