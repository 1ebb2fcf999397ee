//! Looking for a counterexample along exact paths, shortest first.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Engine;
use super::advance::Arrival;
use super::fault::Failure;
use super::pair::Pair;
use super::widen::Flat;
use crate::Counterexample;
use crate::budget::Exhausted;

/// A search gives up after this many faults that the replay did not confirm.
const MAX_FALSE_ALARMS: u32 = 24;
/// At one place and depth, this many sorts of pair are followed.
const SORTS_PER_PLACE: u32 = 12;

/// Which paths a search follows. Paths of a sort that it has not seen yet always come first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// How many paths of one sort are followed at one depth.
    pub breadth: u32,
    /// How many are followed in all.
    pub visits: u32,
    /// Ask the solver before a path takes up one of those places.
    pub checks_paths: bool,
}

/// What a search found.
#[derive(Default)]
pub(super) struct Findings {
    pub counterexample: Option<Counterexample>,
    /// Why a candidate could not be confirmed or a path could not be followed.
    pub obstacle: Option<String>,
}

#[derive(Default)]
struct Tally {
    of_sort_here: FxHashMap<(u64, u32), u32>,
    of_sort: FxHashMap<u64, u32>,
    here: FxHashMap<(u64, u32), u32>,
    at_place: FxHashMap<u64, u32>,
}

impl<'a> Engine<'_, 'a> {
    pub(super) fn search(&self, reach: Reach) -> Result<Findings, Exhausted> {
        let (mut findings, mut tally, mut false_alarms) =
            (Findings::default(), Tally::default(), 0);
        let mut queue = VecDeque::from([Pair::initial(self.world)]);
        while let Some(pair) = queue.pop_front() {
            for successor in self.successors(pair) {
                for arrival in self.advance(successor)? {
                    match arrival {
                        Arrival::Paused { mut pair, .. } => {
                            if self.is_worth_following(&mut pair, reach, &mut tally)? {
                                queue.push_back(pair);
                            }
                        }
                        Arrival::Failed(Failure::Mismatch(mismatch)) => {
                            match self.confirm(*mismatch)? {
                                Ok(counterexample) => {
                                    return Ok(Findings {
                                        counterexample: Some(counterexample),
                                        ..findings
                                    });
                                }
                                Err(obstacle) => {
                                    findings.obstacle = findings.obstacle.or(obstacle);
                                    false_alarms += 1;
                                }
                            }
                        }
                        Arrival::Failed(Failure::Unsupported(what)) => {
                            findings.obstacle = findings.obstacle.or(Some(what))
                        }
                        Arrival::Failed(_) | Arrival::SourceUndefined { .. } => {}
                    }
                }
            }
            if false_alarms > MAX_FALSE_ALARMS {
                break;
            }
        }
        Ok(findings)
    }

    /// A pair's sort is its shape, and which of the target's terms the source has too.
    fn is_worth_following(
        &self,
        pair: &mut Pair<'a>,
        reach: Reach,
        tally: &mut Tally,
    ) -> Result<bool, Exhausted> {
        self.forget_dead_values(pair);
        let (shape, flat) = Flat::raw(pair);
        self.budget
            .spend((flat.len() / 8 + pair.facts.list().len() / 64) as u64)?;
        let (own, other) = flat.terms.split_at(flat.source_len);
        let own: FxHashSet<_> = own.iter().collect();
        let sort = FxBuildHasher.hash_one((
            shape,
            other
                .iter()
                .map(|term| own.contains(term))
                .collect::<Vec<_>>(),
        ));
        let place = FxBuildHasher.hash_one(pair.position());
        let counts = [
            (
                tally.of_sort_here.entry((sort, pair.depth)).or_default(),
                reach.breadth,
            ),
            (tally.of_sort.entry(sort).or_default(), reach.visits),
            (
                tally.here.entry((place, pair.depth)).or_default(),
                reach.breadth * SORTS_PER_PLACE,
            ),
            (
                tally.at_place.entry(place).or_default(),
                reach.visits * SORTS_PER_PLACE,
            ),
        ];
        if counts.iter().any(|(count, limit)| **count >= *limit)
            || (reach.checks_paths && !self.is_reachable(pair)?)
        {
            return Ok(false);
        }
        counts.into_iter().for_each(|(count, _)| *count += 1);
        Ok(true)
    }
}
