//! Keeping re-entry finite.
//!
//! Each resumption inside a call stacks a strand on one that waits, and a loop does so without end.
//! But what a waiting strand does afterwards seldom depends on the later ones: it returns, and
//! touches nothing that they share.

use std::collections::BTreeSet;

use relive_ir::Access;
use relive_spec::machine::{May, ObjectId, Powers, State};

use super::forget::drop_source_objects;
use crate::budget::Exhausted;
use crate::lockstep::{Lockstep, Pair, Sight};

fn own_objects(state: &State<'_>, strand: usize) -> BTreeSet<ObjectId> {
    state.strands[strand]
        .frames
        .iter()
        .flat_map(|frame| frame.locals.iter().copied())
        .collect()
}

/// **[kernel.detach]** The strand below the newest can be dropped if the others do not need its objects,
/// and it `holds` alone while any use of what it shares with them counts as a failure.
pub(super) fn detach<'a>(
    run: &Lockstep<'_, 'a>,
    pair: &mut Pair<'a>,
    holds: impl FnOnce(Pair<'a>) -> Result<bool, Exhausted>,
) -> Result<(), Exhausted> {
    let Some(index) = pair
        .source
        .strands
        .len()
        .checked_sub(2)
        .filter(|&index| pair.awaits_reply() && !pair.source.strands[index].entangled)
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
    rest.close_windows(&own);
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
    if unneeded && holds(alone(run, pair.clone(), index))? {
        let kept = rest
            .source
            .objects
            .keys()
            .copied()
            .filter(|id| !own.contains(id))
            .collect();
        drop_source_objects(&mut rest, &kept);
        *pair = rest;
    } else {
        pair.source.strands[index].entangled = true;
    }
    Ok(())
}

fn alone<'a>(run: &Lockstep<'_, 'a>, mut pair: Pair<'a>, index: usize) -> Pair<'a> {
    pair.source.isolate_strand(index);
    pair.target.isolate_strand(index);
    // The later strands are not run here, so the environment stands in for them.
    pair.source.events += 1;
    pair.target.events += 1;
    let sights = pair.source.windows.iter().filter(|window| {
        !pair.source.objects[&window.object].withheld
            && pair.source.objects[&window.object].is_alive()
    });
    let sights = sights.map(|window| Sight {
        is_dead: false,
        object: window.object,
        image: pair.images[&window.object],
        offset: 0,
        len: Some(window.len),
        access: Access::ReadWrite,
    });
    let sights: Vec<Sight> = sights.collect();
    run.act(&mut pair, Powers::ALL.with(May::ACT_AS_BODY), true, &sights);
    pair
}
