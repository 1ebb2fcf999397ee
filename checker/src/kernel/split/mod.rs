//! Proving a split of a coroutine by its shape, without running it.
//!
//! A split copies the coroutine's code into a ramp and three clones, and moves what outlives a suspend
//! into the frame. So each execution of the target can make the very operations that the source does,
//! on the same operands, and then it does not matter what those operations or their callees are.
//!
//! | File | Shows that |
//! | --- | --- |
//! | [`parts`], [`declarations`] | the target is a split, whose functions promise no more than the coroutine |
//! | [`unchanged`] | all that they use is the same on both sides |
//! | [`walk`], [`segment`], [`alike`] | each *visible* operation is the source's, on equal [`values`] |
//! | [`layout`] | the entries, the slots and the locals fit in the frame |
//! | [`locals`] | each local is as good in its new home as in its alloca |
//!
//! `docs/splits.md` lists the side conditions.

mod alike;
mod bytes;
mod callees;
mod declarations;
mod layout;
mod locals;
mod parts;
mod pointers;
mod segment;
mod stops;
#[cfg(test)]
mod tests;
mod unchanged;
mod values;
mod walk;

use std::marker::PhantomData;
use std::ops::Range;

use relive_ir::Name;

use super::{Kernel, Proved};
use crate::budget::Exhausted;

/// Why a claim is not proved as a split.
#[derive(Debug)]
pub(crate) enum Obstacle {
    Exhausted(Exhausted),
    /// The rule does not apply, for this reason.
    SideCondition(String),
    /// It would apply if a start left poison.
    StalePoison(StaleLocal),
}

/// A local that may be read while it holds poison from an earlier lifetime, where the source has undef.
#[derive(Debug)]
pub(crate) struct StaleLocal {
    pub name: Name,
    /// Its place in the frame. That of a local on the stack is beyond the frame.
    pub bytes: Range<u64>,
}

impl From<Exhausted> for Obstacle {
    fn from(exhausted: Exhausted) -> Self {
        Obstacle::Exhausted(exhausted)
    }
}

impl From<&str> for Obstacle {
    fn from(reason: &str) -> Self {
        Obstacle::SideCondition(reason.into())
    }
}

type Shown<T = ()> = Result<T, Obstacle>;

fn ensure(holds: bool, otherwise: &str) -> Shown {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}

impl<'k> Kernel<'k, '_> {
    /// **[kernel.split]** Let the source choose the target's frame size, entries and addresses. Then the
    /// two memories differ only in the frame's slots, which the source may not touch, and in bytes of
    /// locals that nothing reads. The target's pointers reach all that the source's do. So the same
    /// operation on equal operands does the same on both sides, or is undefined in the source. That holds
    /// of unchanged callees too, of any copy of them, and of every promise that both sides make.
    pub(crate) fn prove_split(&self) -> Result<Proved<'k>, Obstacle> {
        let (split, mut stale) = (parts::Split::of(self.claim, self.model)?, None);
        for &supply in split.supplies() {
            let walk = walk::Walk::of(&split, supply, self.budget)?;
            layout::check(&walk)?;
            stale = locals::check(&walk, self.budget)?.or(stale);
        }
        unchanged::check(&split, self.budget)?;
        stale.map_or(Ok(Proved(PhantomData)), |it| Err(Obstacle::StalePoison(it)))
    }
}
