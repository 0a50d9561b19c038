//! `bmc test`.

use crate::diagnostics;
use crate::ending::{Ending, Exit};
use crate::options::SpecOptions;
use crate::sampling::{SamplingOptions, log_lines};
use crate::session::{Session, supervise};
use bmc::{Checker, Diagnostic, Error, Sources, Stage, TestReport, TestResult, TestRun};
use regex_lite::Regex;
use serde_json::{Value as Json, json};

const EXAMPLES: &str = "\
Examples:
  bmc test bank.qnt
  bmc test bank.qnt --match transfer";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    #[command(flatten)]
    spec: SpecOptions,
    /// The main module [default: the one named as the file]
    #[arg(long, value_name = "MODULE")]
    main: Option<String>,
    /// Run the tests whose names match this regular expression
    #[arg(long = "match", value_name = "REGEX", default_value = "Test$")]
    pattern: Regex,
    #[command(flatten)]
    sampling: SamplingOptions,
}

impl Test {
    pub fn run(self, json: bool) -> Ending {
        supervise(self.spec.limits, json, move |session| self.test(session))
    }

    fn test(&self, session: &Session) -> Result<Ending, Error> {
        let (spec, seed) = (session.load(&self.spec)?, self.sampling.seed());
        let checker = session.watch(self.main.iter().fold(Checker::new(spec), Checker::main));
        let TestReport { results, warnings, sources } =
            checker.test(|name| self.pattern.is_match(name), self.sampling.samples(), seed)?;
        if results.is_empty() {
            return Err(Error::refusal(format!("no test matches `{}`; choose tests with --match", self.pattern)));
        }
        let traces = results.iter().filter_map(|result| Some((&*result.name, &result.runs.as_ref().ok()?.1.trace)));
        self.sampling.write(spec, &traces.collect::<Vec<_>>())?;
        let count = |verdict| results.iter().filter(|result| result.verdict() == verdict).count();
        let ending = match (count("fail"), count("unknown")) {
            (0, 0) => Ending::new(Exit::Ok, "ok"),
            (0, _) => Ending::new(Exit::Limit, "unknown"),
            _ => Ending::new(Exit::Counterexample, "violation"),
        };
        let ending = ending.summary(format_args!("{} of {} tests passed", count("pass"), results.len()));
        let ending = if session.json {
            let tests = results.iter().map(|result| self.as_json(result, &sources));
            ending.field("tests", Json::from_iter(tests)).field("seed", format!("{seed:#x}"))
        } else {
            let lines: String = results.iter().map(|result| self.as_text(result, &sources)).collect();
            ending
                .above(lines)
                .note(format_args!("repeat with --seed={seed:#x} --max-samples={}", self.sampling.samples()))
        };
        Ok(ending.warnings(&sources, &warnings))
    }

    fn as_json(&self, result: &TestResult, sources: &Sources) -> Json {
        let mut entry = json!({ "name": &*result.name, "result": result.verdict() });
        match &result.runs {
            Err(stop) => entry["message"] = stop.to_string().into(),
            Ok((samples, run)) => {
                entry["samples"] = (*samples).into();
                if !run.log.is_empty() {
                    entry["log"] = log_lines(&run.log, run.trace.dialect).into();
                }
                if let Some(failure) = failure(run) {
                    entry["diagnostics"] = diagnostics::as_json(sources, &[failure]);
                    entry["trace"] = self.sampling.itf(&run.trace);
                }
            }
        }
        entry
    }

    fn as_text(&self, result: &TestResult, sources: &Sources) -> String {
        let title = format!("{} {}", result.verdict(), result.name);
        let (samples, run) = match &result.runs {
            Ok(runs) => runs,
            Err(stop) => return format!("{title}: {stop}\n"),
        };
        let mut text = if *samples > 1 { format!("{title} ({samples} samples)\n") } else { title + "\n" };
        text.extend(log_lines(&run.log, run.trace.dialect).iter().map(|line| format!("  > {line}\n")));
        if self.sampling.verbosity >= if run.failure.is_some() { 2 } else { 3 } && !run.trace.states.is_empty() {
            text += &format!("{}\n", run.trace);
        }
        text + &diagnostics::render(sources, failure(run).as_slice())
    }
}

fn failure(run: &TestRun) -> Option<Diagnostic> {
    let failure = run.failure.as_ref()?;
    let message = match run.trace.states.len() {
        0 => failure.message.clone(),
        _ => format!("{}, in state {}", failure.message, run.trace.steps()),
    };
    let related = failure.comparison.iter().map(|(span, operands)| {
        let [left, right] = operands.each_ref().map(|operand| operand.display(run.trace.dialect));
        (*span, format!("the last comparison was of {left} with {right}"))
    });
    Some(Diagnostic { related: related.collect(), ..Diagnostic::new(Stage::Other, failure.span, message) })
}
