//! Goals: the options that choose them, and how they are reported.

use crate::ending::{Ending, counted};
use crate::options::{SystemOptions, split_names};
use crate::session::Session;
use bmc::{Checker, Coverage, Error, Goal, Goals, Position, Report, Spec};
use serde_json::{Value as Json, json};
use std::time::Duration;

/// The search for actions that never fire gets this part of a check's time.
const IDLE_SHARE: u32 = 10;
/// A tenth of the quickest checks would be too little to find anything.
const LEAST_IDLE_TIME: Duration = Duration::from_millis(4);

/// Which traces to generate.
#[derive(clap::Args)]
pub struct GoalOptions {
    #[command(flatten)]
    system: SystemOptions,
    /// Look for traces of at most this many steps
    #[arg(long, visible_alias = "length", value_name = "N", default_value_t = Checker::DEFAULT_BOUND)]
    max_steps: usize,
    /// States to reach, separated by commas [default: the declared ones]
    #[arg(long, value_name = "EXPR")]
    observation: Vec<String>,
    /// Also cover every pair of successive actions
    #[arg(long)]
    pairs: bool,
    /// Also cover every value of this expression
    #[arg(long, value_name = "EXPR")]
    view: Option<String>,
}

impl GoalOptions {
    pub fn cover(&self, session: &Session, spec: &Spec) -> Result<Coverage, Error> {
        let named: Vec<_> = self.observation.iter().flat_map(|list| split_names(list)).map(str::to_owned).collect();
        let observations = Some(named).filter(|named| !named.is_empty());
        let goals = Goals { observations, pairs: self.pairs, view: self.view.clone(), premises: false };
        session.watch(self.system.checker(spec)).max_steps(self.max_steps).cover(&goals)
    }
}

/// Says what a check that passed did not exercise: cheaply, or `in_full`.
pub fn after_check(ending: Ending, checker: &Checker, report: &Report, in_full: bool) -> Result<Ending, Error> {
    if report.outcome.verdict() != "ok" {
        return Ok(ending);
    } else if in_full {
        let coverage = checker.cover(&Goals { premises: true, ..Goals::default() })?;
        let reached = coverage.goals.iter().filter_map(|goal| Some((goal.depth?, describe(goal))));
        let ending = reached.fold(ending, |ending, (depth, goal)| ending.note(format_args!("depth {depth}: {goal}")));
        return Ok(list_unreached(ending, &coverage).field("coverage", as_json(&coverage, false)));
    }
    let idle = match checker.idle_actions(report, (report.elapsed / IDLE_SHARE).max(LEAST_IDLE_TIME)) {
        Ok(idle) => idle,
        // Nobody asked for this search, so its failure must not cost the verdict.
        Err(error) => return Ok(ending.note(format_args!("the search for actions that never fire failed: {error}"))),
    };
    let names: Vec<&str> = idle.goals.iter().map(|goal| &*goal.name).collect();
    let note = match (&idle.stop, &names[..]) {
        (_, []) => return Ok(ending),
        (None, _) => format!("never fires{}: {}", within(&idle), names.join(", ")),
        (Some(_), _) => format!("not seen to fire: {} (a partial search; --coverage completes it)", names.join(", ")),
    };
    Ok(ending.note(note).field("idle_actions", json!({ "names": names, "partial": idle.stop.is_some() })))
}

fn within(coverage: &Coverage) -> String {
    let steps = coverage.steps.filter(|_| !coverage.complete);
    steps.map(|steps| format!(" within {}", counted(steps, "step"))).unwrap_or_default()
}

pub fn describe(Goal { kind, name, position, .. }: &Goal) -> String {
    let place = position.as_ref().map(|Position { file, line, column }| format!(" ({file}:{line}:{column})"));
    format!("{kind} {name}{}", place.unwrap_or_default())
}

pub fn list_unreached(ending: Ending, coverage: &Coverage) -> Ending {
    let heading = if coverage.steps.is_some() { "unreachable" } else { "not searched" };
    let note = |ending: Ending, goal| ending.note(format_args!("{heading}{}: {}", within(coverage), describe(goal)));
    let ending = coverage.unreached().fold(ending, note);
    coverage.stop.iter().fold(ending, |ending, stop| ending.note(format_args!("the coverage is partial: {stop}")))
}

pub fn as_json(coverage: &Coverage, with_traces: bool) -> Json {
    let goal = |Goal { kind, name, position, depth, trace }: &Goal| {
        let mut goal = json!({ "kind": kind.to_string(), "name": name, "depth": depth });
        if let Some(Position { file, line, column }) = position {
            goal["position"] = json!({ "file": file, "line": line, "column": column });
        }
        trace.iter().filter(|_| with_traces).for_each(|&trace| goal["trace"] = trace.into());
        goal
    };
    json!({
        "steps": coverage.steps,
        "complete": coverage.complete,
        "partial": coverage.stop.is_some(),
        "goals": Json::from_iter(coverage.goals.iter().map(goal)),
    })
}
