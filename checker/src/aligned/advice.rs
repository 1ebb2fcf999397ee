//! What passes between an alignment and the prover that steers it: hints one way, and obstacles the other.

use std::fmt;

use relive_ir::{LocalId, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::state::Point;
use crate::lockstep::Claim;

/// A prover's part in an alignment.
pub(crate) trait Adviser {
    /// The first hints for a claim, or better ones after an obstacle, when so many steps have been `spent` on it.
    fn advise(
        &mut self,
        claim: Claim<'_>,
        obstacle: Option<&Obstacle>,
        spent: u64,
    ) -> Option<Hints>;
}

/// An alloca of the source's, after the calls that lead to its function.
pub(crate) type SourceLocal = (Vec<Point>, LocalId);

/// A save of the target's, or else any, and an alloca that escapes after it.
pub(crate) type LateEscape = (Option<Point>, LocalId);

/// A prover's guesses. Any are sound.
#[derive(Clone, Default)]
pub(crate) struct Hints {
    /// The target's alloca that each of the source's has become.
    pub partners: FxHashMap<SourceLocal, LocalId>,
    /// The functions that the target still calls.
    pub kept: FxHashSet<Name>,
    /// Those of which it may have inlined a call.
    pub inlined: FxHashSet<Name>,
    /// What the target may lean on the values of a loop to stay within.
    pub ranges: Vec<Range>,
    /// The target's allocas that two activations of a coroutine may both use.
    pub contended: FxHashSet<LocalId>,
    /// Its allocas that escape while it may be resumed, and so count as escaped from the save on.
    pub late_escapes: FxHashSet<LateEscape>,
    pub guesses: Guesses,
    pub shares: Shares,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Guesses: u8 {
        /// It may have inlined some calls of a function, and kept others.
        const DROPS_CALLS = 1;
        /// The target may have unrolled a loop whole.
        const UNROLLS = 1 << 1;
        /// The target may compute once what the source computes with a choice twice.
        const SHARES_CHOICES = 1 << 2;
        /// The target may lean on bounds of a loop's counters, or have counters of other widths.
        const INVARIANTS = 1 << 3;
        /// The source makes each tagged access that the target makes of a local of both's.
        const WITNESSED_TAGS = 1 << 4;
    }
}

impl Hints {
    pub(crate) fn guess(&self, guess: Guesses) -> bool {
        self.guesses.contains(guess)
    }
}

/// The steps that may be taken.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shares {
    pub attempt: u64,
    /// By a query whose answer the proof needs.
    pub insistent: u64,
    /// By any other.
    pub brief: u64,
}

/// The integers from `low` up to `high`, which is left out. They may wrap round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub width: u32,
    pub low: u128,
    pub high: u128,
}

/// Why an alignment has not come off.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub what: &'static str,
    /// The target's function, and the instruction that it had come to.
    pub function: Option<Name>,
    pub instruction: Option<String>,
    pub remedy: Remedy,
}

/// The hints that an obstacle calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    None,
    /// These allocas stood in the place of one another.
    Partners(Vec<(SourceLocal, LocalId)>),
    Contended(Vec<LocalId>),
    LateEscapes(Vec<LateEscape>),
    WitnessedTags,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.what)?;
        if let Some(instruction) = &self.instruction {
            write!(f, ", at `{instruction}`")?;
        }
        self.function
            .iter()
            .try_for_each(|it| write!(f, ", in @{it}"))
    }
}

impl Obstacle {
    pub(super) fn new(what: &'static str) -> Obstacle {
        Obstacle {
            what,
            function: None,
            instruction: None,
            remedy: Remedy::None,
        }
    }
}
