//! Refinement: running the source and the target in step.
//!
//! A [`Pair`] holds a state of each side. The target runs to its next event, the source follows
//! ([`advance`]), and what the environment sees there is compared ([`observe`]). Three drivers use
//! that one step:
//!
//! - [`prove`] merges pairs of the same shape until no new one appears, which is a proof;
//! - [`search`] follows exact paths in a realistic world, looking for a fault;
//! - [`replay`] runs a fault's inputs in the interpreter, and shows that no choice of the source's
//!   matches them.
//!
//! [`decide`] tries them in turn.

mod advance;
mod bodies;
mod callee;
mod cases;
mod choices;
mod compare;
mod decide;
mod diagnose;
mod discharge;
mod dropped;
mod environment;
mod explain;
mod fault;
mod foresee;
mod forget;
mod frames;
mod generalise;
mod invariant;
mod layout;
mod lint;
mod notes;
mod observe;
mod pair;
mod plan;
mod prove;
mod provenance;
mod reach;
mod record;
mod reentry;
mod replay;
mod search;
mod sharing;
mod unopened;
mod watch;
mod widen;

use relive_spec::machine::{Program, World};

pub(crate) use decide::decide;
pub(crate) use lint::lint;

use crate::budget::Budget;
use crate::solver::Solver;

/// What a run in step is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    /// The source's choices are made for it, as well as we can, and any mismatch ends the attempt.
    Prove,
    /// The same, but a mismatch is a candidate for a counterexample.
    Search,
    /// The source's choices stay open, and each match narrows them.
    Replay,
}

/// The two programs, in the world that they share.
struct Stage<'a> {
    world: World,
    source: Program<'a>,
    target: Program<'a>,
    notes: notes::Notes,
}

/// Everything that stays the same while the two sides run.
#[derive(Clone, Copy)]
struct Engine<'e, 'a> {
    world: &'e World,
    source: &'e Program<'a>,
    target: &'e Program<'a>,
    notes: &'e notes::Notes,
    solver: &'e Solver<'e>,
    budget: &'e Budget,
    purpose: Purpose,
    /// The solver is asked even where its answer is unlikely to matter.
    thorough: bool,
    /// What the environment does to the memory that it can reach.
    manners: &'e environment::Manners,
    /// Set in a lint.
    watch: Option<&'e watch::Watch>,
}

impl<'a> Stage<'a> {
    fn engine<'e>(
        &'e self,
        solver: &'e Solver<'e>,
        budget: &'e Budget,
        purpose: Purpose,
        manners: &'e environment::Manners,
    ) -> Engine<'e, 'a> {
        Engine {
            world: &self.world,
            source: &self.source,
            target: &self.target,
            notes: &self.notes,
            solver,
            budget,
            purpose,
            thorough: false,
            manners,
            watch: None,
        }
    }
}
