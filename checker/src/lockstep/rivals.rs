//! Type tags that are each the source's may still clash in the target, which can put two objects or two
//! lifetimes in one place.

use itertools::Itertools;
use relive_spec::machine::{TaggedAccess, World};
use relive_term::Term;

use super::Lockstep;
use super::fault::{Demand, Fault};
use super::notes::{TypedUse, User};
use super::pair::Pair;

fn apart(first: &TaggedAccess, second: &TaggedAccess) -> Term {
    first
        .address
        .apart_from(first.len, second.address, second.len)
}

/// The accesses of objects, each with its type tag alone.
fn typed(world: &World, accesses: &[TaggedAccess]) -> Vec<TaggedAccess> {
    let of_objects = accesses.iter().filter(|it| it.object.is_some());
    let bare = |access: &TaggedAccess| {
        let tag = world.without_scopes(access.tag)?;
        Some(TaggedAccess { tag, ..*access })
    };
    of_objects.filter_map(bare).collect()
}

/// The pairs in one lifetime of one object that may overlap although their tags keep them apart.
fn rivals(world: &World, accesses: &[TaggedAccess]) -> Vec<[TaggedAccess; 2]> {
    let lifetimes = accesses.iter().into_group_map_by(|it| (it.object, it.age));
    let lifetimes = lifetimes.into_iter().sorted_by_key(|it| it.0);
    let pairs = lifetimes.flat_map(|(_, accesses)| accesses.into_iter().tuple_combinations());
    let clash = |(first, second): &(&TaggedAccess, &TaggedAccess)| {
        (first.writes || second.writes)
            && first.tag != second.tag
            && TypedUse::of(first)
                .zip(TypedUse::of(second))
                .is_some_and(|(own, other)| own.overlaps(other))
            && world.tags_conflict(first.tag, second.tag)
            && !apart(first, second).is_true()
    };
    pairs
        .filter(clash)
        .map(|(first, second)| [*first, *second])
        .collect()
}

impl TypedUse {
    fn of(access: &TaggedAccess) -> Option<TypedUse> {
        Some(TypedUse {
            object: access.object?,
            bytes: access.offset.zip(access.len.as_word()),
            user: User::Tagged {
                tag: access.tag,
                writes: access.writes,
                is_new: false,
            },
        })
    }
}

impl<'a> Lockstep<'_, 'a> {
    /// **[memory.aliasing]** Two accesses of the target's whose types conflict are apart, unless the source
    /// has two such in one lifetime of one object.
    pub(super) fn keep_rival_types_apart(&self, pair: &Pair<'a>) -> Vec<Demand> {
        if !self.is_general() {
            return Vec::new();
        }
        let world = self.world;
        let [own, other] = [&pair.source, &pair.target].map(|it| typed(world, &it.log.accesses));
        self.notes
            .source_uses
            .borrow_mut()
            .extend(own.iter().filter_map(TypedUse::of));
        // Between events the log is about to go, and a rival may be yet to come.
        if pair.target.event.is_none() {
            let is_unmarked = |it: &TypedUse| {
                it.bytes.is_some()
                    && pair
                        .target
                        .objects
                        .get(&it.object)
                        .is_some_and(|host| !host.needs_start())
            };
            let uses = other.iter().filter_map(TypedUse::of).filter(is_unmarked);
            self.notes.open_uses.borrow_mut().extend(uses);
        }
        let mut found = rivals(world, &other);
        if !found.is_empty() {
            let tags = |both: [TaggedAccess; 2]| both.map(|it| it.tag);
            let vouched = rivals(world, &own)
                .into_iter()
                .map(tags)
                .unique()
                .collect_vec();
            found.retain(|&both| !vouched.iter().any(|&it| world.tags_imply(it, tags(both))));
        }
        let demand = |[first, second]: [TaggedAccess; 2]| Demand {
            condition: apart(&first, &second),
            fault: Fault::Unmodelled(
                "the target has !tbaa tags that clash where the source's do not".into(),
            ),
        };
        found.into_iter().map(demand).collect()
    }
}
