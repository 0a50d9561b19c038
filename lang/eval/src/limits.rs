//! The stated limits of evaluation, and the meter that honours a budget.

use crate::fault::{Error, Result};
use bmc_ir::Budget;
use std::cell::Cell;

/// The most members of a set, or items of a list, that are ever listed.
pub const MAX_MEMBERS: usize = 1 << 21;
/// The most bits in the result of a product or a power.
pub const MAX_BITS: u64 = 1 << 20;
/// The deepest nesting of calls.
pub const MAX_DEPTH: usize = 200_000;

/// How much work is done between looks at the clock.
const WORK_PER_CHECK: usize = 4096;

pub(crate) struct Meter {
    budget: Budget,
    credit: Cell<usize>,
}

impl Meter {
    pub fn new(budget: Budget) -> Meter {
        Meter { budget, credit: Cell::new(WORK_PER_CHECK) }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Counts work, in units of about one value, and fails once the budget has run out.
    #[inline]
    pub fn spend(&self, work: usize) -> Result<()> {
        match self.credit.get().checked_sub(work) {
            Some(left) => {
                self.credit.set(left);
                Ok(())
            }
            None => self.renew(),
        }
    }

    #[cold]
    fn renew(&self) -> Result<()> {
        self.budget.check().map_err(Error::stop)?;
        self.credit.set(WORK_PER_CHECK);
        Ok(())
    }
}
