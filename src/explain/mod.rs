//! Why a trace ends badly: the part of an invariant that is false, or the guard that disables each action.
//!
//! It only asks the evaluator about the trace's last state, so it is the same for every engine.

mod formula;
mod guards;
mod probe;
mod reads;

use crate::engine::temporal::{invariant_parts, is_trace_invariant};
use crate::error::located;
use crate::scope::Scope;
use crate::{Outcome, Report};
use bmc_eval::Program;
use bmc_ir::{Budget, Dialect, Expr, Position, Span, Text, Trace, Value, brief};
use probe::Probe;
use std::fmt;
use std::time::{Duration, Instant};

/// The verdict is known, so the user waits no longer than this for its reasons.
const MOST_TIME: Duration = Duration::from_secs(2);
/// Values are cut to this many characters in text.
const MOST_CHARACTERS: usize = 240;

/// Why the last state of a trace breaks an invariant, or has no successor.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// One reason for a violation. For a deadlock, one for each guard that is the first false one of an action.
    pub reasons: Vec<Reason>,
    /// How to print values.
    pub dialect: Dialect,
}

/// An expression that settles a formula, and the values that make it so.
#[derive(Clone, Debug)]
pub struct Reason {
    /// For a deadlock, the action that this disables.
    pub action: Option<Text>,
    /// The expression, in [`Report::sources`].
    pub span: Span,
    /// Where it starts.
    pub position: Option<Position>,
    /// Its text, on one line and cut short if it is long. Quint's JSON IR has none.
    pub text: Option<String>,
    /// What is so about it.
    pub fact: Fact,
    /// The definitions that lead to it, the outermost first.
    pub within: Vec<Text>,
    /// The values of the quantifiers and picks around it.
    pub bindings: Vec<(Text, Value)>,
    /// The premises and conditions on the way to it, each with its truth.
    pub given: Vec<(String, bool)>,
    /// Its parts and what it reads, with their values.
    pub values: Vec<(String, Value)>,
    /// For a value that is not in a set of structures or subsets: the part that does not fit, and its set.
    pub misfit: Option<(Value, Value)>,
    /// Where every alternative fails, as in a disjunction, the reason for each of the first few.
    pub causes: Vec<Reason>,
}

/// What a [`Reason`] says of its expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// It is false.
    False,
    /// It is true, under a negation.
    True,
    /// It is a set with no member to pick.
    Empty,
}

impl Report {
    /// Explains a violated invariant or a deadlock. After two seconds, or when the budget ends, the explanation
    /// stops where it has got to.
    pub fn explain(&self, budget: &Budget) -> Option<Explanation> {
        Explanation::of(&self.outcome, &self.question.as_ref()?.program, budget)
    }
}

impl Explanation {
    pub(crate) fn of(outcome: &Outcome, program: &Program, budget: &Budget) -> Option<Explanation> {
        let budget = &budget.child(Instant::now().checked_add(MOST_TIME));
        let reasons = match outcome {
            Outcome::Violated { property, trace } => vec![violation(property, trace, program, budget)?],
            Outcome::Deadlocked { trace } => {
                guards::first_false(&mut Probe::new(program, budget, &trace.states.last()?.state))
            }
            _ => return None,
        };
        (!reasons.is_empty()).then(|| Explanation { reasons, dialect: program.model().dialect })
    }

    fn write(&self, out: &mut fmt::Formatter, reason: &Reason, indent: usize) -> fmt::Result {
        let show = |value: &Value| brief(value.display(self.dialect), MOST_CHARACTERS);
        writeln!(out, "{:indent$}{}", "", located(reason.position.as_ref(), &reason.to_string()))?;
        let bindings: Vec<_> =
            reason.bindings.iter().map(|(name, value)| format!("{name} = {}", show(value))).collect();
        let details = ((!bindings.is_empty()).then(|| format!("for {}", bindings.join(", "))).into_iter())
            .chain(reason.given.iter().map(|(text, truth)| format!("where `{text}` is {truth}")))
            .chain(reason.values.iter().map(|(text, value)| format!("{text} = {}", show(value))))
            .chain(reason.misfit.iter().map(|(part, set)| format!("{} is not in {}", show(part), show(set))));
        details.into_iter().try_for_each(|line| writeln!(out, "{:indent$}  {line}", ""))?;
        reason.causes.iter().try_for_each(|cause| self.write(out, cause, indent + 2))
    }
}

fn violation(property: &Text, trace: &Trace, program: &Program, budget: &Budget) -> Option<Reason> {
    if trace.loop_start.is_some() {
        return None;
    }
    let parts = invariant_parts(program, budget, trace.steps());
    let invariants = program.model().invariants.iter().chain(&parts);
    let mut named = invariants.filter(|invariant| invariant.name == *property && !is_trace_invariant(invariant));
    named.find_map(|invariant| false_at_end(&invariant.expr, trace, program, budget))
}

fn false_at_end(invariant: &Expr, trace: &Trace, program: &Program, budget: &Budget) -> Option<Reason> {
    let (last, earlier) = trace.states.split_last()?;
    let is_about_steps = program.analysis().reads(invariant).next;
    let mut probe = Probe::new(program, budget, &if is_about_steps { earlier.last()? } else { last }.state);
    probe.next = last.state.iter().cloned().map(Some).collect();
    (!probe.truth(invariant, &Scope::default())?).then(|| formula::why_false(&mut probe, invariant, &Scope::default()))
}

/// Each reason on a line, with its values below it.
impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.reasons.iter().try_for_each(|reason| self.write(out, reason, 0))
    }
}

/// One line, without the position and the values.
impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.action.iter().try_for_each(|action| write!(out, "{action} is disabled: "))?;
        match &self.text {
            Some(text) => write!(out, "`{text}` is {}", self.fact)?,
            None => write!(out, "an expression is {}", self.fact)?,
        }
        let names: Vec<&str> = self.within.iter().map(|name| &**name).collect();
        if names.is_empty() { Ok(()) } else { write!(out, ", in {}", names.join(" > ")) }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Fact::False => "false",
            Fact::True => "true",
            Fact::Empty => "empty",
        })
    }
}
