//! Keeping re-entry finite.
//!
//! Each resumption inside a call stacks a strand on one that waits, and a loop does so without end.
//! But what a waiting strand does afterwards seldom depends on the later ones: it returns, and
//! touches nothing that they share. If a proof of that strand alone, with everything shared sealed,
//! goes through, then the main proof can do without it.

use std::collections::BTreeSet;

use relive_ir::Access;
use relive_spec::machine::{ObjectId, Powers, State};

use super::Engine;
use super::forget::close_windows;
use super::observe::Sight;
use super::pair::Pair;
use super::prove::{Effort, Proof};
use crate::budget::Exhausted;

fn own_objects(state: &State<'_>, strand: usize) -> BTreeSet<ObjectId> {
    state.strands[strand]
        .frames
        .iter()
        .flat_map(|frame| frame.locals.iter().copied())
        .collect()
}

impl<'a> Engine<'_, 'a> {
    /// Drops the strand below the newest, if it can be proved on its own.
    pub(super) fn detach_waiting_strand(
        &self,
        pair: &mut Pair<'a>,
        effort: Effort,
    ) -> Result<(), Exhausted> {
        let Some(index) = pair
            .source
            .strands
            .len()
            .checked_sub(2)
            .filter(|&index| !pair.source.strands[index].entangled)
        else {
            return Ok(());
        };
        let (own, other) = (
            own_objects(&pair.source, index),
            own_objects(&pair.target, index),
        );
        let mut rest = pair.clone();
        rest.source.strands.remove(index);
        rest.target.strands.remove(index);
        close_windows(&mut rest, &own);
        let shown = |state: &State<'a>| {
            state
                .windows
                .iter()
                .map(|window| window.object)
                .collect::<Vec<_>>()
        };
        let (roots, other_roots) = (shown(&rest.source), shown(&rest.target));
        let unneeded = rest.source.objects_in_use(roots).is_disjoint(&own)
            && rest.target.objects_in_use(other_roots).is_disjoint(&other);
        if unneeded && self.holds_alone(pair.clone(), index, effort)? {
            let kept = rest
                .source
                .objects
                .keys()
                .copied()
                .filter(|id| !own.contains(id))
                .collect();
            self.drop_source_objects(&mut rest, &kept);
            *pair = rest;
        } else {
            pair.source.strands[index].entangled = true;
        }
        Ok(())
    }

    fn holds_alone(
        &self,
        mut pair: Pair<'a>,
        index: usize,
        effort: Effort,
    ) -> Result<bool, Exhausted> {
        pair.source.isolate_strand(index);
        pair.target.isolate_strand(index);
        // The later strands are not run here, so the environment stands in for them.
        pair.source.events += 1;
        pair.target.events += 1;
        let sights = pair.source.windows.iter().filter(|window| {
            !pair.source.objects[&window.object].sealed
                && pair.source.objects[&window.object].is_alive()
        });
        let sights = sights.map(|window| Sight {
            object: window.object,
            image: pair.images[&window.object],
            offset: 0,
            len: Some(window.len),
            access: Access::ReadWrite,
        });
        let sights: Vec<Sight> = sights.collect();
        self.act(
            &mut pair,
            Powers {
                has_body: true,
                ..Powers::ALL
            },
            true,
            &sights,
        );
        Ok(matches!(
            self.prove_from(pair, effort)?,
            Proof::Complete { .. }
        ))
    }
}
