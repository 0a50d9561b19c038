//! Random specs, on which every engine must give the verdict and the length that breadth-first search gives.
//!
//! `BMC_SEED` is the first seed and `BMC_SPECS` the number of specs. Failures are shrunk and printed, and also written
//! to the folder `BMC_SAVE` if that is set. Even seeds give Quint and odd ones TLA+.

mod actions;
mod case;
mod expressions;
mod rules;
mod system;
mod tree;
mod types;

use crate::setups::{SETUPS, Setup};
use bmc::{Dialect, Error, Outcome};
use case::Case;
use expressions::Theme;
use libtest_mimic::{Failed, Trial};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};
use system::System;

const DEFAULT_SPECS: u64 = 100;
/// How many simpler systems to try for one failure.
const SHRINK_ATTEMPTS: usize = 1500;
const DRAWS: u64 = 64;
const MOST_FAILURES: usize = 8;

pub fn trials() -> Vec<Trial> {
    SETUPS.iter().map(|setup| Trial::test(format!("random::{}", setup.name), move || agree_on_all(setup))).collect()
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn agree_on_all(setup: &Setup) -> Result<(), Failed> {
    let (first, count) = (setting("BMC_SEED", 0), setting("BMC_SPECS", DEFAULT_SPECS));
    let mut tally = BTreeMap::<String, u64>::new();
    let mut failures = Vec::new();
    for seed in first..first + count {
        let (name, system) = (format!("seed{seed}"), lively_system(seed));
        match compare(&name, &system, setup) {
            Ok(answer) => *tally.entry(answer).or_default() += 1,
            Err(mismatch) => failures.push(explain(&name, system, mismatch, setup)?),
        }
        if failures.len() == MOST_FAILURES {
            break;
        }
    }
    if env::var_os("BMC_SPECS").is_some() {
        println!("{}: {tally:?}", setup.name);
    }
    let undecided: u64 = tally.iter().filter(|(answer, _)| answer.starts_with("unknown")).map(|(_, count)| count).sum();
    match &failures[..] {
        [] if undecided * 2 > count => Err(format!("most specs were not decided: {tally:?}").into()),
        [] => Ok(()),
        failures => Err(failures.join("\n").into()),
    }
}

/// Most random systems fail at once or soon stand still, so this draws until one goes on for some steps.
fn lively_system(seed: u64) -> System {
    let dialect = if seed.is_multiple_of(2) { Dialect::Quint } else { Dialect::Tla };
    let wanted = [0, 1, 1, 2, 2, 2, 3, 3][(seed / 2 % 8) as usize];
    let theme = [Theme::Invariants, Theme::Undefined, Theme::Invariants, Theme::Deadlock, Theme::Invariants]
        [(seed % 5) as usize];
    let draw = |attempt| System::new(seed.wrapping_mul(DRAWS).wrapping_add(attempt), dialect, theme);
    let mut best = (0, draw(0));
    for system in (0..DRAWS).map(draw) {
        let steps = steps_of_interest(&system, theme);
        if steps >= Some(wanted) {
            return system;
        } else if let Some(steps) = steps.filter(|steps| *steps >= best.0) {
            best = (steps, system);
        }
    }
    best.1
}

/// How long a system runs before it shows what its theme is about, if it does.
fn steps_of_interest(system: &System, theme: Theme) -> Option<usize> {
    // A fault is the most interesting of all.
    let Ok(report) = attempt(|| Case::new("draw", system).reference()) else { return Some(usize::MAX) };
    match (report.outcome.verdict(), theme) {
        ("ok", Theme::Invariants) => Some(report.depths.len() / 2),
        ("violation", Theme::Invariants) | ("error", Theme::Undefined) | ("deadlock", Theme::Deadlock) => {
            report.steps()
        }
        _ => None,
    }
}

struct Mismatch {
    expected: String,
    found: String,
    /// What must stay the same while the system shrinks, so that it does not turn into another fault.
    kind: String,
}

/// The answer that both engines give.
fn compare(name: &str, system: &System, setup: &Setup) -> Result<String, Mismatch> {
    let mismatch = |expected: &str, found: String| {
        let kind = found.chars().filter(|c| !c.is_ascii_digit()).take(60).collect();
        Mismatch { expected: expected.to_owned(), found, kind }
    };
    let (case, expected) = attempt(|| {
        let case = Case::new(name, system);
        case.reference().map(|report| (case, report.outcome))
    })
    .map_err(|fault| mismatch("answer", fault))?;
    if let Outcome::Unknown { .. } = expected {
        return Ok("unknown to the reference".to_owned());
    }
    let expected = answer(&expected);
    let run = |checker| attempt(|| Ok((setup.apply)(checker).run()?)).map_err(|fault| mismatch(&expected, fault));
    let checker = case.checker().expect("it loaded before");
    let report = run(checker.clone())?;
    match &report.outcome {
        Outcome::Unknown { reason, .. } => Ok(format!("unknown: {reason}")),
        _ if !report.shortest => Ok("unknown whether shortest".to_owned()),
        found if answer(found) != expected => Err(mismatch(&expected, answer(found))),
        Outcome::Proved => match deeper(checker, system.bound) {
            Some(finding) => Err(mismatch("ok bounded", format!("a proof, despite a deeper {finding}"))),
            None => Ok("ok complete".to_owned()),
        },
        _ => Ok(expected),
    }
}

/// A finding a little past the bound, which refutes a proof.
fn deeper(checker: bmc::Checker, bound: usize) -> Option<String> {
    let report = checker.engine(bmc::Engine::Explicit).max_steps(bound + 5).run().ok()?;
    report.outcome.trace().map(|_| answer(&report.outcome))
}

fn attempt<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "a panic".to_owned())?.map_err(|error| error.to_string())
}

fn answer(outcome: &Outcome) -> String {
    outcome.trace().iter().fold(outcome.verdict().to_owned(), |verdict, trace| format!("{verdict} {}", trace.steps()))
}

fn shrink(name: &str, mut system: System, mut mismatch: Mismatch, setup: &Setup) -> (System, Mismatch) {
    let mut candidates = system.simpler();
    let (mut next, mut fruitless) = (0, 0);
    for _ in 0..SHRINK_ATTEMPTS {
        if fruitless >= candidates.len() {
            break;
        }
        next %= candidates.len();
        match compare(name, &candidates[next], setup) {
            Err(smaller) if smaller.kind == mismatch.kind => {
                (system, mismatch, fruitless) = (candidates.swap_remove(next), smaller, 0);
                candidates = system.simpler();
            }
            _ => (next, fruitless) = (next + 1, fruitless + 1),
        }
    }
    (system, mismatch)
}

fn explain(name: &str, system: System, mismatch: Mismatch, setup: &Setup) -> std::io::Result<String> {
    let (system, Mismatch { expected, found, .. }) = shrink(name, system, mismatch, setup);
    let mut text = format!("{name} with {}: expected {expected}, found {found}\n", setup.flags.join(" "));
    for (file, content) in Case::new(name, &system).files(Some(&expected)) {
        text += &format!("--- {file}\n{content}");
        if let Some(folder) = env::var_os("BMC_SAVE") {
            fs::write(Path::new(&folder).join(file), content)?;
        }
    }
    Ok(text)
}
