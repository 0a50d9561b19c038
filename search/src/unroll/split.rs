//! Splits commands on the inputs that choose which cells they write.
//!
//! Adding any element to a set writes every cell of the set, and so commutes with nothing. Its copies write one each.

use bmc_smt::Terms;

use crate::ground::{Instance, fix, value_count};
use crate::support::inputs_below;
use crate::system::System;
use crate::{Host, Stop};

/// The most copies of one command.
const MAX_COPIES: usize = 256;
/// The most terms that splitting may add, whether or not they are kept.
const MAX_TERMS: usize = 1 << 18;

/// The same system with more and narrower commands, if any can be split.
pub(super) fn split(system: &System, host: &Host) -> Result<Option<System>, Stop> {
    if system.step.inputs.is_empty() {
        return Ok(None);
    }
    let (mut split, mut instances, mut is_split) = (system.clone(), Vec::new(), false);
    for (command, origin) in system.step.commands.iter().zip(&system.step.origins) {
        let whole = Instance { command: command.clone(), origin: origin.clone() };
        let copies = narrow_copies(system, &mut split.terms, &whole, host)?;
        is_split |= copies.is_some();
        instances.extend(copies.unwrap_or_else(|| vec![whole]));
    }
    (split.step.commands, split.step.origins) = instances.into_iter().map(|copy| (copy.command, copy.origin)).unzip();
    Ok(is_split.then_some(split))
}

/// Fixes the oldest inputs, up to the last one that halves what a copy writes.
fn narrow_copies(
    system: &System,
    terms: &mut Terms,
    whole: &Instance,
    host: &Host,
) -> Result<Option<Vec<Instance>>, Stop> {
    let (mut copies, mut best, mut best_writes) = (vec![whole.clone()], None, whole.command.writes.len());
    for input in inputs_below(terms, &system.cell_index, whole.command.ids()) {
        if best_writes <= 2 || terms.len() > system.terms.len() + MAX_TERMS {
            break;
        }
        let Some(count) = value_count(terms, &input).filter(|&count| count <= MAX_COPIES / copies.len()) else {
            continue;
        };
        let mut fixed = Vec::new();
        for number in 0..count {
            fixed.extend(fix(terms, &copies, &input, number, host)?);
        }
        if fixed.is_empty() {
            return Ok(Some(fixed));
        }
        copies = fixed;
        copies.iter_mut().for_each(|copy| copy.command.writes.retain(|(cell, value)| system.cells[*cell] != *value));
        let writes = copies.iter().map(|copy| copy.command.writes.len()).sum::<usize>().div_ceil(copies.len());
        if 2 * writes <= best_writes {
            (best, best_writes) = (Some(copies.clone()), writes);
        }
    }
    Ok(best)
}
