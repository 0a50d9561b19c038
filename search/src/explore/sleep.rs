//! Skips successors that are sure to be made in another order. Every state is still found, at its true distance.
//!
//! Say that state `s` was made from `p` by command `c`, and that `b` is an earlier command that can be moved in front
//! of `c`. Then `b(s)` is `c(b(p))`, and `b(p)` is no deeper than `s`. If `c` is skipped there too, it is in favour of
//! a still later command, which cannot go on for ever.

use super::machine::Lanes;
use crate::bits::ones;
use crate::commute::Commutation;

/// The table is quadratic, so it is not made for more commands than this.
pub(super) const MAX_COMMANDS: usize = 4096;

/// For each command, as bits, the earlier ones that need not be tried after it.
#[derive(Default)]
pub(super) struct Sleepers(Vec<Vec<u64>>);

impl Sleepers {
    pub fn new(commutation: &Commutation) -> Sleepers {
        let count = commutation.barriers.len();
        let mut after: Vec<Vec<u64>> = (0..count).map(|command| vec![0; command.div_ceil(64)]).collect();
        for earlier in 0..count {
            for (sleepers, is_opposed) in after.iter_mut().zip(commutation.opposed_to(earlier)).skip(earlier + 1) {
                sleepers[earlier / 64] |= u64::from(!is_opposed) << (earlier % 64);
            }
        }
        Sleepers(after)
    }

    /// Sets, for each command, the lanes in which it is skipped, given the command that made the state in each.
    pub fn mark(&self, made_by: &[u32], asleep: &mut [Lanes]) {
        asleep.fill(Lanes::NONE);
        let mut start = 0;
        // The successors of a batch are made command by command, so runs are long.
        for run in made_by.chunk_by(|a, b| a == b) {
            let lanes = Lanes::range(start..start + run.len());
            start += run.len();
            for (index, &word) in self.0.get(run[0] as usize).into_iter().flatten().enumerate() {
                ones(word).for_each(|bit| asleep[64 * index + bit].add(&lanes));
            }
        }
    }
}
