//! Partial-order constraints: of the paths that differ only in the order of commuting commands, keep the least.
//!
//! A command is *blocked* once a command with a higher index has fired that it could have preceded, and stays so until
//! one fires that it could not have preceded. A blocked command may not fire. Moving it forward gives a path of the
//! same length to the same state that is earlier in dictionary order, so some shortest path to each state survives.

use bmc_smt::{Bool, Terms};

use super::Frames;
use crate::commute::Commutation;
use crate::system::System;
use crate::{Host, Stop};

pub(super) struct Order {
    commutation: Commutation,
    blocked: Vec<Bool>,
    constrained_steps: usize,
}

impl Order {
    /// `None` if too few commands commute for the constraints to pay.
    pub fn new(system: &System, host: &Host) -> Result<Option<Order>, Stop> {
        let commands: Vec<_> = system.step.commands.iter().collect();
        let commutation = Commutation::new(&system.terms, &system.cell_index, &commands, host)?;
        let blocked = vec![Bool::FALSE; commands.len()];
        Ok(commutation.map(|commutation| Order { commutation, blocked, constrained_steps: 0 }))
    }

    /// Constrains the steps that were added since the last call.
    pub fn constrain(&mut self, frames: &mut Frames) {
        for step in self.constrained_steps.max(1)..frames.steps() {
            let before = frames.fires(step - 1).to_vec();
            self.update(&mut frames.terms, &before);
            for (index, &blocked) in self.blocked.iter().enumerate() {
                let fires = frames.fires(step)[index];
                frames.solver.assert_any(&frames.terms, &[!blocked, !fires]);
            }
        }
        self.constrained_steps = frames.steps();
    }

    fn update(&mut self, terms: &mut Terms, fires: &[Bool]) {
        let Commutation { sets, barriers } = &self.commutation;
        let fired: Vec<Bool> = sets.iter().map(|set| terms.any(set.iter().map(|&index| fires[index]))).collect();
        let mut higher_fired = Bool::FALSE;
        for (index, blocked) in self.blocked.iter_mut().enumerate().rev() {
            let passed = terms.or(*blocked, higher_fired);
            *blocked = terms.all(barriers[index].iter().map(|&set| !fired[set]).chain([passed]));
            higher_fired = terms.or(higher_fired, fires[index]);
        }
    }
}
