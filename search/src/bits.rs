//! Words as sets of 64 lanes.

/// Every lane or none.
pub(crate) fn mask(all: bool) -> u64 {
    u64::from(all).wrapping_neg()
}

/// The positions of the ones, lowest first.
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = word.lowest_one().map(|bit| bit as usize);
        word &= word.wrapping_sub(1);
        position
    })
}
