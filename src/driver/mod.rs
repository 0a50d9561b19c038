//! Replaying a trace against an implementation.

mod command;

pub use command::CommandDriver;

use bmc_ir::{Dialect, ItfReader, Model, Step, Stop, Text, Trace, Value, Variable};
use serde_json::Value as Json;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// An implementation under test, from before its initial state to the end of one trace.
pub trait Driver {
    /// Takes a step, the initial one first. Returns a JSON object with the value in ITF of each variable that it can
    /// observe. Integers may be plain numbers.
    fn step(&mut self, step: &Step) -> Result<Json, Fault>;

    /// Ends a trace in which every step agreed.
    fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

/// How an implementation failed to follow a trace.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// It is in another state.
    #[error("the states differ")]
    Mismatch(Vec<Difference>),
    /// The driver reported an error, or its answer cannot be understood.
    #[error("{0}")]
    Error(String),
    /// The driver panicked, or its process ended too early or badly.
    #[error("the driver crashed: {0}")]
    Crash(String),
    /// The driver's process was silent for this long.
    #[error("the driver hung for {} s", .0.as_secs_f64())]
    Hang(Duration),
    /// The budget ended, which says nothing about the implementation.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// A fault, and the way to it.
#[derive(Clone, Debug)]
pub struct Divergence {
    /// The trace up to the first step that failed, that step included.
    pub prefix: Trace,
    /// What went wrong there.
    pub fault: Fault,
}

/// A variable that has one value in the spec and another in an implementation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Its name.
    pub variable: Text,
    /// The spec's value.
    pub expected: Value,
    /// The implementation's value.
    pub actual: Value,
}

impl Difference {
    pub(crate) fn of(variable: &Variable, expected: &Value, actual: &Value) -> Option<Difference> {
        (expected != actual).then(|| Difference {
            variable: variable.name.clone(),
            expected: expected.clone(),
            actual: actual.clone(),
        })
    }

    /// The parts that differ, as the spec has them and as the implementation does.
    pub fn lines(&self, dialect: Dialect) -> (Vec<String>, Vec<String>) {
        let Difference { variable, expected, actual } = self;
        (expected.changes_from(actual, variable, dialect), actual.changes_from(expected, variable, dialect))
    }
}

/// Has a driver take each step of a trace, and compares the states. Returns how many values were compared.
pub fn replay(trace: &Trace, mut driver: impl Driver) -> Result<usize, Box<Divergence>> {
    let failing_at = |states: usize| {
        move |fault| {
            let prefix = Trace { states: trace.states[..states].to_vec(), loop_start: None, ..trace.clone() };
            Box::new(Divergence { prefix, fault })
        }
    };
    let model = Model::new("".into(), trace.dialect);
    let (reader, mut compared) = (ItfReader::new(&model), 0);
    for (index, step) in trace.states.iter().enumerate() {
        let answer = guarded(|| driver.step(step));
        compared += answer.and_then(|answer| compare(&reader, trace, step, &answer)).map_err(failing_at(index + 1))?;
    }
    guarded(|| driver.finish()).map_err(failing_at(trace.states.len()))?;
    Ok(compared)
}

fn guarded<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Fault::Crash(message.unwrap_or("it panicked").to_owned()))
    })
}

fn compare(reader: &ItfReader, trace: &Trace, step: &Step, answer: &Json) -> Result<usize, Fault> {
    let answer =
        answer.as_object().ok_or_else(|| Fault::Error("the driver's answer is not a JSON object".to_owned()))?;
    let mut differences = Vec::new();
    for (name, actual) in answer {
        let found = trace.variables.iter().zip(&step.state).find(|(variable, _)| *variable.name == **name);
        let (variable, expected) = found.ok_or_else(|| Fault::Error(format!("there is no variable {name:?}")))?;
        // Both go through ITF, which cannot tell a model value from a string.
        let read =
            |json| reader.value(json, &variable.hint).map_err(|error| Fault::Error(format!("`{name}`: {error}")));
        differences.extend(Difference::of(variable, &read(&expected.to_itf(&variable.hint))?, &read(actual)?));
    }
    if differences.is_empty() { Ok(answer.len()) } else { Err(Fault::Mismatch(differences)) }
}
