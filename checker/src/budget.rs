//! Counts the work of one check, and shares it among the attempts.

use std::cell::Cell;

use crate::{Options, allowance};

/// The clock is read once in this many steps.
const CLOCK_INTERVAL: u64 = 32;

/// A limit has been reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Exhausted {
    #[error("time ran out")]
    Time,
    #[error("the step limit was reached")]
    Steps,
    #[error("the memory limit was reached")]
    Memory,
    #[error("a formula is nested too deeply")]
    Stack,
    #[error("Z3 crashed, or was killed")]
    Solver,
    /// One attempt has had its share. Others may follow.
    #[error("there are too many paths")]
    Share,
}

/// Counts work in steps: an instruction run, a state compared, or a slice of the solver's own count.
pub(crate) struct Budget {
    limit: u64,
    spent: Cell<u64>,
    share_ends: Cell<u64>,
}

impl Budget {
    pub(crate) fn new(options: &Options) -> Budget {
        Budget {
            limit: options.step_limit.unwrap_or(u64::MAX),
            spent: Cell::new(0),
            share_ends: Cell::new(u64::MAX),
        }
    }

    /// Lets the next attempt take this many steps. Shares are in steps so that the order of
    /// attempts, and with it the verdict, does not depend on the machine.
    pub(crate) fn grant(&self, steps: u64) {
        self.share_ends.set(self.spent.get().saturating_add(steps));
    }

    /// Runs `work` with a share of its own, and then goes back to the present one.
    pub(crate) fn with_share<T>(&self, steps: u64, work: impl FnOnce() -> T) -> T {
        let outer = self.share_ends.get();
        self.grant(steps);
        let result = work();
        self.share_ends.set(outer);
        result
    }

    pub(crate) fn spend(&self, steps: u64) -> Result<(), Exhausted> {
        let before = self.spent.replace(self.spent.get().saturating_add(steps));
        let spent = self.spent.get();
        if spent > self.limit {
            return Err(Exhausted::Steps);
        }
        if before / CLOCK_INTERVAL != spent / CLOCK_INTERVAL || before == 0 {
            allowance::remains()?;
        }
        if spent > self.share_ends.get() {
            Err(Exhausted::Share)
        } else {
            Ok(())
        }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(crate) fn steps_left(&self) -> u64 {
        self.limit
            .min(self.share_ends.get())
            .saturating_sub(self.spent.get())
    }
}
