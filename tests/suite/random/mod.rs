//! Random specs, on which every engine must give the verdict and the length that breadth-first search gives.
//!
//! `BMC_SEED` is the first seed, `BMC_SPECS` the number of specs, and `BMC_SETUPS` a list of setups to try instead of
//! all. Failures are shrunk and printed, and also written to the folder `BMC_SAVE` if that is set.

mod actions;
mod case;
mod compare;
mod expressions;
mod paths;
mod rules;
mod system;
mod tree;
mod types;

use crate::setups::{self, Setup};
use bmc::Dialect;
use case::Case;
use compare::{Expectation, Mismatch, attempt};
use expressions::Theme;
use libtest_mimic::{Failed, Trial};
use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};
use system::System;

const DEFAULT_SPECS: u64 = 40;
/// How many simpler systems to try for one failure.
const SHRINK_ATTEMPTS: usize = 600;
/// An odd number of them, so that each meets both languages.
const THEMES: [Theme; 9] = {
    use Theme::*;
    [Invariants, Values, Undefined, Invariants, Values, Deadlock, Invariants, Temporal, Temporal]
};
const DRAWS: u64 = 64;
const MOST_FAILURES: usize = 8;

pub fn trials() -> Vec<Trial> {
    [("quint", 0), ("tla", 1)]
        .map(|(name, parity)| Trial::test(format!("random::{name}"), move || agree(parity)))
        .into_iter()
        .chain([Trial::test("random::paths", paths::agree)])
        .collect()
}

pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Tries the even seeds, which give Quint, or the odd ones, which give TLA+.
fn agree(parity: u64) -> Result<(), Failed> {
    let (first, count) = (setting("BMC_SEED", 0), setting("BMC_SPECS", DEFAULT_SPECS));
    let mut setups = setups::all();
    if let Ok(names) = env::var("BMC_SETUPS") {
        setups.retain(|setup| names.split(',').any(|name| name == setup.name));
    }
    let (mut answers, mut decided) = (BTreeMap::<String, u64>::new(), BTreeMap::<&str, u64>::new());
    let mut failures = Vec::new();
    for seed in (first..first + count).filter(|seed| seed % 2 == parity) {
        let (name, system) = (format!("seed{seed}"), lively_system(seed));
        let result = Expectation::new(&name, &system).map_err(|mismatch| (mismatch, None)).and_then(|expectation| {
            *answers.entry(expectation.answer.clone()).or_default() += 1;
            setups.iter().try_for_each(|setup| {
                let is_decided = expectation.test(setup).map_err(|mismatch| (mismatch, Some(setup)))?;
                *decided.entry(&setup.name).or_default() += u64::from(is_decided);
                Ok(())
            })
        });
        if let Err((mismatch, setup)) = result {
            explain(&name, system, mismatch, setup)?;
            failures.push(seed);
        }
        if failures.len() == MOST_FAILURES {
            break;
        }
    }
    if env::var_os("BMC_SPECS").is_some() {
        println!("answers: {answers:?}\ndecided: {decided:?}");
    }
    if !failures.is_empty() {
        return Err(format!("the engines disagree on the seeds {failures:?}").into());
    }
    let idle = decided.iter().find(|(_, decided)| **decided == 0 && count >= DEFAULT_SPECS);
    idle.map_or(Ok(()), |(name, _)| Err(format!("`{name}` decided no spec").into()))
}

/// Most random systems fail at once or soon stand still, so this draws until one goes on for some steps.
fn lively_system(seed: u64) -> System {
    let dialect = if seed.is_multiple_of(2) { Dialect::Quint } else { Dialect::Tla };
    let wanted = [0, 1, 1, 2, 2, 2, 3, 3][(seed / 2 % 8) as usize];
    let theme = THEMES[(seed % THEMES.len() as u64) as usize];
    let draw = |attempt| System::new(seed.wrapping_mul(DRAWS).wrapping_add(attempt), dialect, theme);
    let mut best = (0, draw(0));
    if theme == Theme::Values {
        return best.1;
    }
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
        ("ok", Theme::Invariants | Theme::Temporal) => Some(report.stats.depths.len() / 2),
        ("violation", Theme::Invariants | Theme::Temporal)
        | ("error", Theme::Undefined)
        | ("deadlock", Theme::Deadlock) => report.steps(),
        _ => None,
    }
}

/// Without a setup, the fault is in loading or in the reference.
fn shrink(name: &str, mut system: System, mut mismatch: Mismatch, setup: Option<&Setup>) -> (System, Mismatch) {
    let mut candidates = system.simpler();
    let (mut next, mut fruitless) = (0, 0);
    for _ in 0..SHRINK_ATTEMPTS {
        if fruitless >= candidates.len() {
            break;
        }
        next %= candidates.len();
        let expectation = Expectation::new(name, &candidates[next]);
        match expectation.and_then(|expectation| setup.map(|setup| expectation.test(setup)).transpose()) {
            Err(smaller) if smaller.is_like(&mismatch) => {
                (system, mismatch, fruitless) = (candidates.swap_remove(next), smaller, 0);
                candidates = system.simpler();
            }
            _ => (next, fruitless) = (next + 1, fruitless + 1),
        }
    }
    (system, mismatch)
}

fn explain(name: &str, system: System, mismatch: Mismatch, setup: Option<&Setup>) -> std::io::Result<()> {
    let (system, Mismatch { expected, found }) = shrink(name, system, mismatch, setup);
    let setup = setup.map_or("the reference", |setup| &setup.name);
    let mut text = format!("\n{name}: expected {expected}, but {setup} gives {found}\n");
    for (file, content) in Case::new(name, &system).files(Some(&expected)) {
        text += &format!("--- {file}\n{content}");
        if let Some(folder) = env::var_os("BMC_SAVE") {
            fs::write(Path::new(&folder).join(file), content)?;
        }
    }
    println!("{text}");
    Ok(())
}
