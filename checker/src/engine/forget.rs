//! Forgetting objects that no longer matter, so that a proof comes back to pairs that it has seen.

use std::collections::BTreeSet;
use std::ops::Range;

use relive_spec::machine::{ObjectId, Storage};
use relive_spec::model::DeadLoad;
use relive_spec::trace::Life;

use super::Engine;
use super::callee::reads_alike;
use super::layout::are_separate;
use super::pair::{Image, Pair};

impl<'a> Engine<'_, 'a> {
    pub(super) fn forget_dead_values(&self, pair: &mut Pair<'a>) {
        pair.source.forget_dead_values(self.source.module);
        pair.target.forget_dead_values(self.target.module);
    }

    /// A heap object that only the environment still refers to becomes one of its blocks. Those in
    /// `synchronised` have just been overwritten alike on both sides, along with all such blocks.
    pub(super) fn forget_escaped_heap(&self, pair: &mut Pair<'a>, synchronised: &[ObjectId]) {
        let is_plain_heap = |id: &&ObjectId| {
            let object = &pair.source.objects[*id];
            !object.is_stack() && object.frame.is_none() && pair.source.window_on(**id).is_some()
        };
        let candidates: Vec<ObjectId> =
            synchronised.iter().filter(is_plain_heap).copied().collect();
        if candidates.is_empty() {
            return;
        }
        self.forget_dead_values(pair);
        let windowed = |state: &relive_spec::machine::State<'a>| {
            state
                .windows
                .iter()
                .map(|window| window.object)
                .filter(|id| state.objects[id].is_stack())
                .collect::<Vec<_>>()
        };
        let (own, other) = (windowed(&pair.source), windowed(&pair.target));
        let (own, other) = (
            pair.source.objects_in_use(own),
            pair.target.objects_in_use(other),
        );
        let unused = |id: &ObjectId| !own.contains(id) && !other.contains(&pair.images[id].object);
        let unused: BTreeSet<ObjectId> = candidates.into_iter().filter(unused).collect();
        close_windows(pair, &unused);
        pair.images.retain(|id, _| !unused.contains(id));
    }

    /// Drops every value and object that neither the code nor the environment can get at.
    pub(super) fn tidy(&self, pair: &mut Pair<'a>) {
        self.forget_dead_values(pair);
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
            .filter(|id| alive(id) || (escaped.contains(id) && !self.may_forget_dead(pair, *id)))
            .collect();
        let kept = pair.source.objects_in_use(roots);
        let over = |id: &ObjectId| {
            !kept.contains(id) || pair.source.objects[id].lifetime.life == Life::Gone
        };
        let closed = escaped.into_iter().filter(over).collect();
        close_windows(pair, &closed);
        self.drop_source_objects(pair, &kept);
    }

    /// A load from a dead object is harmless, so the environment may yet hand back a pointer to one.
    /// That is no different from a pointer to one of its own blocks if the object's place in the target
    /// lasts as long. It hands back no pointer to a dead local of a coroutine.
    fn may_forget_dead(&self, pair: &Pair<'a>, id: ObjectId) -> bool {
        let (Life::Dead, Some(depth)) = (
            pair.source.objects[&id].lifetime.life,
            pair.source.depth_of(id),
        ) else {
            return true;
        };
        let dead_load = self.world.model.lifetime.dead_load;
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
    pub(super) fn drop_source_objects(&self, pair: &mut Pair<'a>, kept: &BTreeSet<ObjectId>) {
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
}

/// From here on, the environment's pointers to these objects count as pointers to its own blocks.
pub(super) fn close_windows(pair: &mut Pair<'_>, objects: &BTreeSet<ObjectId>) {
    let mut open = pair
        .source
        .windows
        .iter()
        .map(|window| !objects.contains(&window.object))
        .collect::<Vec<_>>()
        .into_iter();
    pair.target.windows.retain(|_| open.next().unwrap_or(true));
    pair.source
        .windows
        .retain(|window| !objects.contains(&window.object));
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
            .filter(|(_, host)| host.address_taken)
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
