//! Random specs, on which following every path of an explorer must find what breadth-first search finds.

use super::case::Case;
use super::{lively_system, setting};
use bmc::{Deadlock, Engine, ExploreError, Explorer};
use libtest_mimic::Failed;

const BOUND: usize = 3;

pub fn agree() -> Result<(), Failed> {
    let (first, mut compared) = (setting("BMC_SEED", 0), 0);
    for seed in first..first + setting("BMC_SPECS", 24) {
        let case = Case::new("paths", &lively_system(seed));
        let is_configured = |entry| case.files(None).iter().any(|(_, text)| text.contains(entry));
        if case.temporal().next().is_some() || is_configured("CONSTRAINT") || is_configured("PROPERTY") {
            continue;
        }
        let checker = case.checker()?.deadlock(Deadlock::Off).max_steps(BOUND);
        let searched = checker.clone().engine(Engine::Explicit).run()?.outcome;
        let explored = shortest_finding(&mut checker.explore(&[])?);
        if searched.verdict() != "unknown" && !matches!(explored, Err(ExploreError::Stopped(_))) {
            assert_eq!(explored?, searched.trace().map(bmc::Trace::steps), "seed {seed}: {searched}");
            compared += 1;
        }
    }
    if compared == 0 { Err("no spec was compared".into()) } else { Ok(()) }
}

/// The length of the shortest trace that starts along the path and shows something wrong.
fn shortest_finding(explorer: &mut Explorer) -> Result<Option<usize>, ExploreError> {
    let (states, snapshot) = (explorer.states(), explorer.snapshot());
    let here = states.saturating_sub(1);
    for invariant in (0..explorer.invariants().len()).filter(|_| states > 0) {
        match explorer.check_invariant(invariant) {
            Ok(Some(_)) | Err(ExploreError::Undefined(_)) => return Ok(Some(here)),
            other => other?,
        };
    }
    let transitions = if states == 0 { explorer.initial_transitions() } else { explorer.step_transitions() };
    let (mut lengths, mut is_stuck) = (Vec::new(), true);
    for transition in 0..if states > BOUND { 0 } else { transitions.len() } {
        match explorer.step(transition) {
            Ok(true) => {
                is_stuck = false;
                lengths.extend(shortest_finding(explorer)?);
            }
            Err(ExploreError::Undefined(_)) => return Ok(Some(here)),
            other => _ = other?,
        }
        explorer.rollback(snapshot)?;
    }
    Ok(if states == 0 && is_stuck { Some(0) } else { lengths.into_iter().min() })
}
