//! The second check of every proof, on new solvers and by the definitions alone.

use bmc_smt::{Bool, Terms};

use super::cases::Cases;
use crate::facts::Fact;
use crate::system::System;
use crate::unroll::Frames;
use crate::{Host, Stop};

/// Checks that the `new` facts hold initially, and after any step from a state with all facts and no target.
pub(super) fn certify_facts(
    system: &System,
    terms: &Terms,
    host: &Host,
    known: &[Fact],
    new: &[Fact],
) -> Result<(), Stop> {
    if new.is_empty() {
        return Ok(());
    }
    let mut step = Frames::from_anywhere(system, terms, host);
    step.assert_facts(0, known);
    step.assert_facts(0, new);
    step.advance_safely()?;
    for mut frames in [Frames::from_init(system, terms, host), step] {
        let broken: Vec<Bool> = new.iter().map(|fact| !frames.fact_at_end(fact)).collect();
        frames.solver.assert_any(&frames.terms, &broken);
        if frames.is_satisfiable(&[])? {
            return Err(Stop::Refuted("an inductive fact"));
        }
    }
    Ok(())
}

/// Checks that no target follows `steps` states without one, where the facts hold throughout.
pub(super) fn certify_induction(
    system: &System,
    terms: &Terms,
    host: &Host,
    facts: &[Fact],
    steps: usize,
) -> Result<(), Stop> {
    let mut frames = Frames::from_anywhere(system, terms, host);
    (0..steps).try_for_each(|_| frames.advance_safely())?;
    (0..=steps).for_each(|depth| frames.assert_facts(depth, facts));
    let target = frames.at_end(system.any_target);
    frames.assert(target);
    if frames.is_satisfiable(&[])? { Err(Stop::Refuted("a proof")) } else { Ok(()) }
}

/// Checks the same for one step, command by command.
pub(super) fn certify_cases(system: &System, host: &Host, facts: &[Fact]) -> Result<(), Stop> {
    let mut cases = Cases::new(system, host);
    cases.assume(facts);
    if cases.hold()? { Ok(()) } else { Err(Stop::Refuted("a proof")) }
}
