//! Compares a count with a constant in unary, by Sinz's sequential counter. Unlike an adder, it propagates fully.

use crate::{Bool, Terms};

/// Larger counters are left to adders.
const MAX_CELLS: usize = 50_000;

/// Whether the weights of the true inputs add up to at least `needed`. `None` if that takes too many gates.
///
/// A cell depends only on the inputs before it, so counters over the same inputs, or more, share their gates.
pub(super) fn at_least(gates: &mut Terms, inputs: &[(usize, Bool)], needed: usize) -> Option<Bool> {
    let total: usize = inputs.iter().map(|input| input.0).sum();
    if needed > total {
        return Some(Bool::FALSE);
    }
    if inputs.len() * needed.min(total - needed + 1) > MAX_CELLS {
        return None;
    }
    let mut reached = vec![Bool::FALSE; needed + 1];
    reached[0] = Bool::TRUE;
    let mut seen = 0;
    for &(weight, input) in inputs {
        seen += weight;
        // From a lower count than this, the remaining inputs cannot get to `needed`.
        let lowest_useful = needed.saturating_sub(total - seen).max(1);
        for count in (lowest_useful..=needed.min(seen)).rev() {
            let now = gates.and(input, reached[count.saturating_sub(weight)]);
            reached[count] = gates.or(reached[count], now);
        }
    }
    Some(reached[needed])
}
