//! The prover, which drives the [kernel](crate::kernel) and is not trusted.
//!
//! Pairs of the same shape are merged as they meet, so the cost follows the size of the program and
//! not the number of its paths. The same merging, at a loop or a suspend, guesses the invariant.
//!
//! Two pairs have one *shape* if they agree on where each side is, which objects exist and are alive, and what each
//! local pointer points into.
//!
//! The first attempt leaves unchanged callees unopened. A pointer from outside may lead to any object that has
//! escaped, which multiplies the paths, so the next delegates the objects too. If both fail, everything is run. If
//! induction fails, all paths are tried without merging, which ends in a proof or in `bounded`.

mod advice;
mod callees;
mod clues;
mod generalise;
mod hints;
mod invariant;
mod loops;
mod measures;
mod partners;
#[cfg(test)]
mod sabotage;
mod widen;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use relive_spec::machine::Reply;
use relive_term::Term;
use rustc_hash::FxHashMap;

pub(crate) use advice::Advice;
pub(crate) use callees::unopened_callees;
pub(crate) use clues::{Clues, Places, Snag};
pub(crate) use hints::Guesser;
pub(crate) use loops::{Cycles, dropped_loops};

use crate::budget::Exhausted;
use crate::kernel::{Induction, PairId, Refusal, Successor};
use crate::lockstep::{Pause, Position};
use loops::Loops;
use widen::{Merger, Widening};

/// More waiting strands than this are not followed.
const MAX_STRANDS: usize = 4;
/// A shape that has been widened this often is not going to settle.
const MAX_WIDENINGS: u32 = 40;
/// The two sides may pause this often in a row without being in step.
const MAX_STALLS: u32 = 24;
/// A pair with more objects than this comes from a loop that keeps allocating.
const MAX_EXTRA_OBJECTS: usize = 24;
/// This many pairs of one shape are kept although they cannot be merged.
const MAX_APART: usize = 8;

/// How hard a proof tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effort {
    /// How many pairs of one shape are kept apart before they are merged.
    pub patience: usize,
    pub advice: Advice,
    /// Nothing is merged, and paths are followed for this many pauses.
    pub unroll: Option<u32>,
    /// One side may go round a loop alone, which is then shown to end.
    pub ranks: bool,
}

impl Effort {
    pub(crate) const QUICK: Effort = Effort {
        patience: 1,
        advice: Advice::Quick,
        unroll: None,
        ranks: false,
    };
    pub(crate) const RANKED: Effort = Effort {
        ranks: true,
        ..Effort::QUICK
    };
    pub(crate) const RANKED_THOROUGHLY: Effort = Effort {
        ranks: true,
        ..Effort::THOROUGH
    };
    pub(crate) const PATIENT: Effort = Effort {
        patience: 4,
        ..Effort::QUICK
    };
    pub(crate) const THOROUGH: Effort = Effort {
        advice: Advice::Thorough,
        ..Effort::QUICK
    };
    pub(crate) const UTMOST: Effort = Effort {
        advice: Advice::Thorough,
        ..Effort::PATIENT
    };
    pub(crate) const UNROLLED: Effort = Effort {
        patience: 256,
        unroll: Some(48),
        ..Effort::QUICK
    };
}

/// How the paths of the source have been seen to end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Endings {
    well: bool,
    undefined: bool,
}

impl Endings {
    /// Some execution of the source is defined to its end, or has no end.
    pub(crate) fn can_be_defined(self) -> bool {
        self.well || !self.undefined
    }
}

/// An open pair, and what the prover remembers of the way to it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    id: PairId,
    /// How often the two sides have paused in a row without being in step.
    stalls: u32,
    /// The guesses that held at the last merge. The pair's facts leave out the weaker ones, which may
    /// outlast the others.
    guesses: Rc<[Term]>,
}

/// A pair that later ones of its shape are compared with.
struct Peer {
    task: Task,
    widenings: u32,
}

struct Prover<'p, 'e, 'a> {
    induction: &'p mut Induction<'e, 'a>,
    effort: Effort,
    peers: FxHashMap<Vec<u8>, Vec<Peer>>,
    /// Tasks by depth, where that counts, and then by position.
    queue: BinaryHeap<Reverse<(u32, Position, Task)>>,
    has_left_a_path: bool,
    endings: Endings,
    loops: Loops,
    clues: &'p mut Clues<'a>,
}

/// Closes as many pairs as `effort` allows.
pub(crate) fn drive<'a>(
    induction: &mut Induction<'_, 'a>,
    effort: Effort,
) -> Result<Endings, Refusal<'a>> {
    drive_noting(induction, effort, &mut Clues::default())
}

/// The same, with `clues` to why it fails, if it does.
pub(crate) fn drive_noting<'a>(
    induction: &mut Induction<'_, 'a>,
    effort: Effort,
    clues: &mut Clues<'a>,
) -> Result<Endings, Refusal<'a>> {
    if effort.ranks {
        induction.keep_paths();
    }
    let first = Task {
        id: induction.first(),
        stalls: 0,
        guesses: Rc::default(),
    };
    let mut prover = Prover {
        induction,
        effort,
        peers: FxHashMap::default(),
        queue: BinaryHeap::new(),
        has_left_a_path: false,
        endings: Endings::default(),
        loops: Loops::default(),
        clues,
    };
    prover.schedule(first)?;
    match prover.work() {
        Err(Refusal::Exhausted(Exhausted::Share)) if effort.unroll.is_some() => Ok(prover.endings),
        result => result.map(|()| prover.endings),
    }
}

/// Nothing if a rule does not apply, which is no reason to give up.
fn granted<'a, T>(result: Result<T, Refusal<'a>>) -> Result<Option<T>, Refusal<'a>> {
    match result {
        Err(Refusal::SideCondition(why)) => {
            log::trace!("the kernel refuses: {why}");
            Ok(None)
        }
        result => result.map(Some),
    }
}

impl<'a> Prover<'_, '_, 'a> {
    fn work(&mut self) -> Result<(), Refusal<'a>> {
        while let Some(Reverse((_, _, task))) = self.queue.pop() {
            if self.induction.is_open(task.id) {
                self.expand(task)?;
            }
            if self.has_left_a_path && self.effort.unroll.is_none() {
                break;
            }
        }
        if self.effort.ranks
            && !self.has_left_a_path
            && let Some(head) = measures::untie(self.induction)?
        {
            self.clues
                .note(Snag::NoMeasure, self.induction.pair(head).ok());
        }
        Ok(())
    }

    fn expand(&mut self, task: Task) -> Result<(), Refusal<'a>> {
        let pair = self.induction.pair(task.id)?;
        let may_end = pair.awaits_reply() && !pair.trail.has_unwound();
        let held = (self.effort.ranks).then(|| self.loops.side_to_hold(pair));
        self.clues.visit(pair);
        let successors = self.induction.step(task.id, held.flatten())?;
        self.endings.well |= may_end && successors.is_empty();
        for successor in successors {
            match successor {
                Successor::SourceUndefined {
                    after_call: true, ..
                } => self.endings.well = true,
                Successor::SourceUndefined { reply, .. } => {
                    self.endings.undefined |= reply != Some(Reply::Unwind)
                }
                Successor::Open(id, pause) => {
                    let next = |stalls| Task {
                        id,
                        stalls,
                        guesses: task.guesses.clone(),
                    };
                    if self.is_in_step(id, pause)? && self.settle(id)? {
                        self.admit(next(0))?;
                    } else if task.stalls < MAX_STALLS {
                        self.schedule(next(task.stalls + 1))?;
                    } else {
                        self.leave(Snag::OutOfStep, id);
                    }
                }
            }
        }
        Ok(())
    }

    fn settle(&mut self, id: PairId) -> Result<bool, Refusal<'a>> {
        Ok(granted(self.induction.settle(id))?.is_some()
            || (self.effort.ranks && granted(self.induction.settle_in_hope(id))?.is_some()))
    }

    /// Whether this is a good place to merge.
    fn is_in_step(&mut self, id: PairId, pause: Pause) -> Result<bool, Refusal<'a>> {
        let Pause::Between { source, target } = pause else {
            return Ok(true);
        };
        // The kernel accepts no cycle that stands still, and one of a side alone only if it is ranked.
        let is_alone =
            (target.looped && source.steps == 0) || (source.may_spin && target.steps == 0);
        let progresses = source.steps + target.steps > 0 && (!is_alone || self.effort.ranks);
        self.clues.laps_alone |= is_alone;
        // If the source has gone past the target's branch, the target is to catch up before a merge
        // forgets what the source has learnt on the way.
        let facts = &self.induction.pair(id)?.facts;
        Ok(progresses && target.undecided.is_none_or(|it| facts.truth(it).is_none()))
    }

    fn leave(&mut self, snag: Snag, id: PairId) {
        log::debug!("left a path: {snag:?}");
        if self.effort.unroll.is_none() {
            self.clues.note(snag, self.induction.pair(id).ok());
        }
        self.has_left_a_path = true;
    }

    /// Earlier places go first, so that the paths into a join have met before it is passed.
    fn schedule(&mut self, task: Task) -> Result<(), Refusal<'a>> {
        let pair = self.induction.pair(task.id)?;
        let depth = self.effort.unroll.map_or(0, |_| pair.depth);
        self.queue.push(Reverse((depth, pair.position(), task)));
        Ok(())
    }

    fn admit(&mut self, task: Task) -> Result<(), Refusal<'a>> {
        let (induction, effort) = (&mut *self.induction, self.effort);
        let pair = induction.pair(task.id)?;
        self.endings.well |= pair.source.strands.is_empty() && !pair.trail.has_unwound();
        let merging = Effort {
            unroll: None,
            ..effort
        };
        induction.detach_waiting_strand(task.id, |alone| drive(alone, merging).map(drop))?;
        let outline = induction.outline(task.id)?;
        let pair = induction.pair(task.id)?;
        if pair.source.strands.len() > MAX_STRANDS
            || pair.source.objects.len() + pair.target.objects.len()
                > induction.sites() + MAX_EXTRA_OBJECTS
            || effort.unroll.is_some_and(|bound| pair.depth > bound)
        {
            self.leave(Snag::Growth, task.id);
            return Ok(());
        }
        let size = outline.form.terms.len() as u64;
        induction.budget().spend((size + outline.weight) / 4)?;
        let mut peers = self.peers.remove(&outline.form.shape).unwrap_or_default();
        let outcome = self.merge(&mut peers, task, size / 8 + outline.weight / 2);
        self.peers.insert(outline.form.shape.clone(), peers);
        outcome
    }

    /// Closes the pair of `task` by one of its peers, or makes it one. Each comparison takes `cost` steps.
    fn merge(&mut self, peers: &mut Vec<Peer>, task: Task, cost: u64) -> Result<(), Refusal<'a>> {
        let merges = peers.len() >= self.effort.patience && self.effort.unroll.is_none();
        let last = peers.len().saturating_sub(1);
        for (index, peer) in peers.iter_mut().enumerate() {
            self.induction.budget().spend(cost)?;
            let (ids, widens) = ([peer.task.id, task.id], merges && index == last);
            let advice = if widens {
                self.effort.advice
            } else {
                Advice::Quick
            };
            let merger = Merger::new(self.induction, ids, &peer.task.guesses, advice)?;
            match merger.widen(widens)? {
                Widening::Covered(by) => {
                    if granted(self.induction.cover(task.id, peer.task.id, &by))?.is_some() {
                        return Ok(());
                    }
                }
                Widening::Wider(guess) if peer.widenings < MAX_WIDENINGS => {
                    let guesses = guess.facts.as_slice().into();
                    if let Some(id) = granted(self.induction.merge(ids, guess))? {
                        peer.task = Task {
                            id,
                            stalls: 0,
                            guesses,
                        };
                        peer.widenings += 1;
                        return self.schedule(peer.task.clone());
                    }
                }
                Widening::Wider(_) | Widening::Apart => {}
            }
        }
        if peers.len() >= self.effort.patience + MAX_APART {
            self.leave(Snag::NoInvariant, task.id);
            return Ok(());
        }
        peers.push(Peer {
            task: task.clone(),
            widenings: 0,
        });
        self.schedule(task)
    }
}
