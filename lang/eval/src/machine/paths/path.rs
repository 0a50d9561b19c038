//! What is known of one path: its name, its picks and its first fault.

use crate::code::Pick;
use crate::fault::Error;
use bmc_ir::{Text, Value};

/// What a path has met so far.
#[derive(Clone, Default)]
pub(crate) struct Path<'a> {
    pub name: Option<&'a Text>,
    pub(super) last_pick: Option<&'a Picked<'a>>,
    /// The first undefined operation.
    pub error: Option<Error>,
}

pub(super) struct Picked<'a> {
    pub(super) pick: &'a Pick,
    pub(super) member: &'a Value,
    pub(super) earlier: Option<&'a Picked<'a>>,
}

impl Path<'_> {
    /// The named picks, in the order they were made.
    pub fn picks(&self) -> Vec<(Text, Value)> {
        let all = std::iter::successors(self.last_pick, |picked| picked.earlier);
        let mut named: Vec<_> =
            all.filter_map(|picked| Some((picked.pick.shown_as.clone()?, picked.member.clone()))).collect();
        named.reverse();
        named
    }

    pub(super) fn mark(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}
