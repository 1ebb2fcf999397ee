//! Proof by induction: finding a set of pairs that holds the first and is closed under steps.
//!
//! Pairs of the same shape are merged as they meet, so the cost follows the size of the program and
//! not the number of its paths. The same merging, at a loop or a suspend, guesses the invariant.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Engine;
use super::advance::Arrival;
use super::fault::Failure;
use super::pair::{Pair, Position};
use super::widen::{Flat, Widening};
use crate::budget::Exhausted;

/// More waiting strands than this are not followed.
const MAX_STRANDS: usize = 4;
/// A shape that has been widened this often is not going to settle.
const MAX_WIDENINGS: u32 = 40;
/// The two sides may pause this often in a row without being in step.
const MAX_STALLS: u32 = 24;
/// A pair with more objects than this comes from a loop that keeps allocating.
const MAX_EXTRA_OBJECTS: usize = 24;

/// How hard a proof tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Effort {
    /// How many pairs of one shape are kept apart before they are merged.
    pub patience: usize,
    /// The solver helps to find which guesses hold.
    pub thorough: bool,
    /// Nothing is merged, and paths are followed for this many pauses.
    pub unroll: Option<u32>,
}

pub(super) enum Proof<'a> {
    Complete {
        /// Some execution of the source is defined to its end, or has no end.
        source_can_be_defined: bool,
    },
    /// No demand failed within this many pauses, but longer paths were left.
    Partial {
        depth: u32,
    },
    Failed(Failure<'a>),
}

struct Known<'a> {
    pair: Pair<'a>,
    flat: Flat,
    widenings: u32,
    /// Its place in `Prover::tasks`, which it takes over from the pair that it replaces.
    task: usize,
}

struct Prover<'e, 'a> {
    engine: Engine<'e, 'a>,
    effort: Effort,
    known: FxHashMap<Vec<u8>, Vec<Known<'a>>>,
    tasks: Vec<Option<(Pair<'a>, u32)>>,
    /// Tasks by depth, where that counts, and then by position.
    queue: BinaryHeap<Reverse<(u32, Position, usize)>>,
    /// The least depth at which a path was left.
    left_at: Option<u32>,
    ends_well: bool,
    ends_undefined: bool,
}

impl<'a> Engine<'_, 'a> {
    pub(super) fn prove_from(
        &self,
        start: Pair<'a>,
        effort: Effort,
    ) -> Result<Proof<'a>, Exhausted> {
        let mut prover = Prover {
            engine: Engine {
                thorough: effort.thorough,
                ..*self
            },
            effort,
            known: FxHashMap::default(),
            tasks: Vec::new(),
            queue: BinaryHeap::new(),
            left_at: None,
            ends_well: false,
            ends_undefined: false,
        };
        prover.schedule(start, 0);
        prover.run()
    }
}

impl<'a> Prover<'_, 'a> {
    fn run(&mut self) -> Result<Proof<'a>, Exhausted> {
        while let Some(Reverse((_, _, task))) = self.queue.pop() {
            let Some((pair, stalls)) = self.tasks[task].take() else {
                continue;
            };
            let depth = pair.depth;
            match self.expand(pair, stalls) {
                Ok(None) => {}
                Ok(Some(failure)) => return Ok(Proof::Failed(failure)),
                Err(Exhausted::Share) if self.effort.unroll.is_some() => {
                    return Ok(Proof::Partial {
                        depth: self.left_at.unwrap_or(depth).min(depth),
                    });
                }
                Err(exhausted) => return Err(exhausted),
            }
            if self.left_at.is_some() && self.effort.unroll.is_none() {
                break;
            }
        }
        Ok(match self.left_at {
            Some(depth) => Proof::Partial { depth },
            None => Proof::Complete {
                source_can_be_defined: self.ends_well || !self.ends_undefined,
            },
        })
    }

    fn expand(&mut self, pair: Pair<'a>, stalls: u32) -> Result<Option<Failure<'a>>, Exhausted> {
        let unwinds =
            |pair: &Pair<'a>| pair.source.reply == Some(relive_spec::machine::Reply::Unwind);
        self.ends_well |= pair.awaits_reply()
            && self.engine.replies(&pair).is_empty()
            && !pair.trail.has_unwound();
        for successor in self.engine.successors(pair) {
            let by_unwinding = unwinds(&successor);
            for arrival in self.engine.advance(successor)? {
                match arrival {
                    Arrival::Failed(failure) => return Ok(Some(failure)),
                    Arrival::SourceUndefined { after_call: true } => self.ends_well = true,
                    Arrival::SourceUndefined { .. } => self.ends_undefined |= !by_unwinding,
                    Arrival::Paused {
                        pair,
                        mergeable: true,
                    } => self.admit(pair)?,
                    Arrival::Paused { pair, .. } if stalls >= MAX_STALLS => {
                        self.leave(&pair, "out of step")
                    }
                    Arrival::Paused { pair, .. } => drop(self.schedule(pair, stalls + 1)),
                }
            }
        }
        Ok(None)
    }

    fn leave(&mut self, pair: &Pair<'a>, why: &str) {
        log::debug!("left a path at {:?}: {why}", pair.position());
        // What the target still owes was never looked at, so nothing is known up to here.
        let stores = [
            self.engine.forbid_unseen_stores(pair),
            self.engine.forbid_idle_stores(pair),
        ];
        let owes = !pair.debts.is_empty() || stores.iter().any(|it| !it.is_empty());
        let reached = if owes { 0 } else { pair.depth };
        self.left_at = Some(self.left_at.map_or(reached, |depth| depth.min(reached)));
    }

    /// Earlier places go first, so that the paths into a join have met before it is passed.
    fn schedule(&mut self, pair: Pair<'a>, stalls: u32) -> usize {
        let depth = if self.effort.unroll.is_some() {
            pair.depth
        } else {
            0
        };
        self.queue
            .push(Reverse((depth, pair.position(), self.tasks.len())));
        self.tasks.push(Some((pair, stalls)));
        self.tasks.len() - 1
    }

    fn admit(&mut self, mut pair: Pair<'a>) -> Result<(), Exhausted> {
        let engine = self.engine;
        self.ends_well |= pair.source.strands.is_empty() && !pair.trail.has_unwound();
        if pair.awaits_reply() {
            engine.detach_waiting_strand(
                &mut pair,
                Effort {
                    unroll: None,
                    ..self.effort
                },
            )?;
        }
        engine.tidy(&mut pair);
        let sites = engine.source.sites() + engine.target.sites();
        let too_large = pair.source.strands.len() > MAX_STRANDS
            || pair.source.objects.len() + pair.target.objects.len() > sites + MAX_EXTRA_OBJECTS;
        if too_large || self.effort.unroll.is_some_and(|bound| pair.depth > bound) {
            self.leave(&pair, "too long, or too many strands or objects");
            return Ok(());
        }
        let (shape, flat) = Flat::of(&mut pair);
        engine.budget.spend((flat.len() as u64 + flat.weight) / 4)?;
        log::trace!(
            "pair at {:?} with {} strands and {} objects",
            pair.position(),
            pair.source.strands.len(),
            pair.source.objects.len()
        );
        let mut peers = self.known.remove(&shape).unwrap_or_default();
        let outcome = self.merge(&mut peers, pair, flat);
        self.known.insert(shape, peers);
        outcome
    }

    fn merge(
        &mut self,
        peers: &mut Vec<Known<'a>>,
        pair: Pair<'a>,
        flat: Flat,
    ) -> Result<(), Exhausted> {
        let (engine, thorough) = (self.engine, self.effort.thorough);
        let merges = peers.len() >= self.effort.patience && self.effort.unroll.is_none();
        let last = peers.len().saturating_sub(1);
        for (index, peer) in peers.iter_mut().enumerate() {
            engine
                .budget
                .spend(flat.len() as u64 / 8 + flat.weight / 2)?;
            let widens = merges && index == last;
            match engine.widen(
                (&peer.pair, &peer.flat),
                (&pair, &flat),
                widens,
                thorough && widens,
            )? {
                Widening::Covered => return Ok(()),
                Widening::Wider(mut wider) if peer.widenings < MAX_WIDENINGS => {
                    self.tasks[peer.task] = None;
                    let flat = Flat::of(&mut wider).1;
                    *peer = Known {
                        task: self.schedule((*wider).clone(), 0),
                        pair: *wider,
                        flat,
                        widenings: peer.widenings + 1,
                    };
                    return Ok(());
                }
                Widening::Wider(_) | Widening::Apart => {}
            }
        }
        if peers.len() >= self.effort.patience + 8 {
            self.leave(&pair, "too many pairs that cannot be merged");
        } else {
            peers.push(Known {
                task: self.schedule(pair.clone(), 0),
                pair,
                flat,
                widenings: 0,
            });
        }
        Ok(())
    }
}
