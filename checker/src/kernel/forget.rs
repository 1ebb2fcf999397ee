//! Forgetting objects that no longer matter, so that a proof comes back to pairs that it has seen.

use std::collections::BTreeSet;
use std::ops::Range;

use relive_spec::machine::{ObjectId, Storage};
use relive_spec::model::DeadLoad;
use relive_spec::trace::Life;

use super::instance::Outline;
use crate::lockstep::{Form, Image, Lockstep, Pair, are_separate, reads_alike, variables};

/// **[kernel.forget]** A value or an object that neither the code nor the environment can get at
/// bears on no later step, except that it has kept other objects from its address.
pub(super) fn tidy<'a>(run: &Lockstep<'_, 'a>, pair: &mut Pair<'a>) {
    run.forget_dead_values(pair);
    let escaped: Vec<ObjectId> = pair
        .source
        .windows
        .iter()
        .map(|window| window.object)
        .collect();
    let alive = |id: &ObjectId| pair.source.objects[id].is_alive();
    // An object with an address keeps others from that address for as long as it lives.
    let roots: Vec<ObjectId> = escaped
        .iter()
        .chain(pair.images.keys())
        .copied()
        .filter(|id| alive(id) || (escaped.contains(id) && !may_forget_dead(run, pair, *id)))
        .collect();
    let kept = pair.source.objects_in_use(roots);
    let over =
        |id: &ObjectId| !kept.contains(id) || pair.source.objects[id].lifetime.life == Life::Gone;
    let closed = escaped.into_iter().filter(over).collect();
    pair.close_windows(&closed);
    drop_source_objects(pair, &kept);
}

/// Simplifies the terms of a pair by its facts, and drops the facts about other things.
pub(super) fn outline(pair: &mut Pair<'_>) -> Outline {
    if !pair.facts.list().is_empty() {
        let mut simplifier = pair.facts.simplifier();
        pair.source.map_terms(|term| simplifier.rewrite(term));
        pair.target.map_terms(|term| simplifier.rewrite(term));
    }
    let outline = Outline::new(Form::of(pair));
    let facts = pair.facts.list().iter().copied();
    let relevant: Vec<_> = facts
        .filter(|&it| variables([it]).is_subset(&outline.variables))
        .collect();
    if relevant.len() < pair.facts.list().len() {
        pair.facts = relevant.into_iter().collect();
    }
    outline
}

/// A load from a dead object is harmless, so the environment may yet hand back a pointer to one.
/// That is no different from a pointer to one of its own blocks if the object's place in the target
/// lasts as long. It hands back no pointer to a dead local of a coroutine.
fn may_forget_dead<'a>(run: &Lockstep<'_, 'a>, pair: &Pair<'a>, id: ObjectId) -> bool {
    let (Life::Dead, Some(depth)) = (
        pair.source.objects[&id].lifetime.life,
        pair.source.depth_of(id),
    ) else {
        return true;
    };
    let dead_load = run.world.model.lifetime.dead_load;
    let host = pair.images[&id].object;
    let object = &pair.target.objects[&host];
    let may_be_restored = matches!(object.storage, Storage::Stack { level: 1.., .. });
    let lasts = !may_be_restored
        && pair
            .target
            .depth_of(host)
            .is_none_or(|theirs| theirs <= depth);
    dead_load == DeadLoad::Ub || (lasts && reads_alike(dead_load, Some(object.lifetime.life)))
}

/// Forgets the source's objects but for `kept`, and the target's that then stand for nothing.
pub(super) fn drop_source_objects(pair: &mut Pair<'_>, kept: &BTreeSet<ObjectId>) {
    for (first, second) in pair.source.together.clone() {
        for (gone, stays) in [(first, second), (second, first)] {
            let moves = pair.source.objects[&stays].base.is_choice();
            if let Some(&image) = pair
                .images
                .get(&gone)
                .filter(|_| !kept.contains(&gone) && kept.contains(&stays) && moves)
            {
                narrow_room(pair, stays, gone, image);
            }
        }
    }
    pair.source.keep_objects(kept);
    pair.images.retain(|id, _| kept.contains(id));
    let (objects, images) = (&pair.source.objects, &pair.images);
    // Where both are placed, that they are apart has been checked.
    pair.source.together.retain(|(first, second)| {
        [first, second]
            .iter()
            .any(|id| !images.contains_key(id) || objects[id].base.is_choice())
    });
    let hosts = pair
        .target
        .objects_in_use(pair.images.values().map(|image| image.object));
    pair.target.keep_objects(&hosts);
    pair.room.retain(|id, _| kept.contains(id));
    pair.hosts.retain(|id, _| kept.contains(id));
    pair.hosts
        .values_mut()
        .for_each(|allowed| allowed.retain(|host| hosts.contains(host)));
    pair.room
        .values_mut()
        .for_each(|room| room.retain(|(host, _)| hosts.contains(host)));
}

/// `stays` has no place yet, and was alive with `gone`. Keeps the places that are clear of `gone`'s.
fn narrow_room(pair: &mut Pair<'_>, stays: ObjectId, gone: ObjectId, image: Image) {
    let end = image.offset.saturating_add(
        pair.source.objects[&gone]
            .extent()
            .as_word()
            .unwrap_or(u64::MAX),
    );
    let target = &pair.target;
    let everywhere = || {
        target
            .objects
            .iter()
            .filter(|(_, host)| host.is_address_taken())
            .map(|(&host, _)| (host, 0..u64::MAX))
            .collect()
    };
    let room = pair.room.entry(stays).or_insert_with(everywhere);
    let clear = |(host, range): (ObjectId, Range<u64>)| match host == image.object {
        true => vec![
            (host, range.start..range.end.min(image.offset)),
            (host, range.start.max(end)..range.end),
        ],
        false if are_separate(target, host, image.object) => vec![(host, range)],
        false => Vec::new(),
    };
    *room = std::mem::take(room)
        .into_iter()
        .flat_map(clear)
        .filter(|(_, range)| !range.is_empty())
        .collect();
}
