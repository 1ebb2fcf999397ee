//! Running for ever. The two sides have to do so together, and the target only where it is free to.
//!
//! An endless run is undefined if it keeps taking a `mustprogress` latch of the outermost loop that it keeps going round.

use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::state::Pair;
use super::{Outcome, obstacle};
use crate::budget::Budget;

/// A jump back to the head of a loop. The least counts most: the outermost, and then one that must progress.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Lap {
    /// How many calls are under way, and the rank of the head.
    pub level: (usize, u32),
    pub is_free: bool,
}

/// A step of the pair, between the numbers of two positions.
#[derive(PartialEq, Eq, Hash)]
struct Step {
    ends: (usize, usize),
    has_moved: [bool; 2],
    laps: [Option<Lap>; 2],
}

#[derive(Default)]
pub(super) struct Steps(FxHashSet<Step>);

impl Steps {
    pub(super) fn note(&mut self, ends: (usize, usize), pair: &Pair<'_>) {
        let sides = pair.sides.each_ref();
        self.0.insert(Step {
            ends,
            has_moved: sides.map(|it| it.has_moved),
            laps: sides.map(|it| it.lap),
        });
    }

    pub(super) fn review(&self, budget: &Budget) -> Outcome {
        let laps = |side: usize, is_free: bool| {
            self.0
                .iter()
                .filter_map(move |it| it.laps[side])
                .filter(move |it| it.is_free == is_free)
                .sorted()
                .dedup()
        };
        if self.have_a_cycle(|it| !it.has_moved[0], [&|_| true]) {
            return obstacle("the target may loop for ever alone");
        }
        for free in laps(0, true) {
            let is_within = |it: &Step| it.laps[0].is_none_or(|lap| lap >= free);
            let is_lap = |it: &Step| it.laps[0] == Some(free);
            if self.have_a_cycle(|it| is_within(it) && !it.has_moved[1], [&is_lap]) {
                return obstacle("the source may loop for ever alone");
            }
            for bound in laps(1, false) {
                budget.spend(1 + self.0.len() as u64 / 16)?;
                let is_within_both =
                    |it: &Step| is_within(it) && it.laps[1].is_none_or(|lap| lap >= bound);
                if self.have_a_cycle(is_within_both, [&is_lap, &|it| it.laps[1] == Some(bound)]) {
                    return obstacle("a loop has to end in the target alone");
                }
            }
        }
        Ok(())
    }

    /// Whether a cycle of `allowed` steps has one of each of these kinds.
    fn have_a_cycle<const N: usize>(
        &self,
        allowed: impl Fn(&Step) -> bool,
        kinds: [&dyn Fn(&Step) -> bool; N],
    ) -> bool {
        let steps = Vec::from_iter(self.0.iter().filter(|it| allowed(it)));
        let graph: DiGraphMap<usize, (), FxBuildHasher> = steps.iter().map(|it| it.ends).collect();
        let parts = tarjan_scc(&graph).into_iter().enumerate();
        let part_of = FxHashMap::from_iter(
            parts.flat_map(|(part, all)| all.into_iter().map(move |it| (it, part))),
        );
        let inner = steps
            .into_iter()
            .filter(|it| part_of[&it.ends.0] == part_of[&it.ends.1]);
        let by_part = inner.into_group_map_by(|it| part_of[&it.ends.0]);
        by_part
            .values()
            .any(|steps| kinds.iter().all(|kind| steps.iter().any(|it| kind(it))))
    }
}
