//! What a proof or a search notices on its way that matters only once it is complete.

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use itertools::Itertools;
use relive_ir::Name;
use relive_spec::machine::{ObjectId, Tag, World};
use rustc_hash::FxHashSet;

use super::bodies::KnownAbilities;
use crate::audit::Replayed;

#[derive(Default)]
pub(crate) struct Notes {
    pub abilities: KnownAbilities,
    /// The unopened callees that were handed a frame or a local that has been moved, and that may do
    /// more with it than the environment may.
    pub frame_users: RefCell<FxHashSet<Name>>,
    /// The target may touch memory of the environment's that the source does not touch between the
    /// same two events, or not through the same `noalias` pointer.
    pub adds_an_access: Cell<bool>,
    /// The same for a store to any shared memory.
    pub adds_a_store: Cell<bool>,
    pub typed_uses: RefCell<IndexSet<TypedUse>>,
    /// Those of them that were taken out of the log before the next event.
    pub open_uses: RefCell<IndexSet<TypedUse>>,
    /// The source's tagged accesses of its own objects.
    pub source_uses: RefCell<IndexSet<TypedUse>>,
    pub replayed: RefCell<Replayed>,
}

/// An access of some bytes of an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TypedUse {
    pub object: ObjectId,
    /// The offset and the length, if they are constant.
    pub bytes: Option<(u64, u64)>,
    pub user: User,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum User {
    /// It may use any type.
    Environment,
    Tagged {
        tag: Tag,
        writes: bool,
        /// The source has no like access with such a tag.
        is_new: bool,
    },
}

impl TypedUse {
    /// The two tags, if they keep apart accesses that may overlap.
    fn clash(self, other: TypedUse, world: &World) -> Option<[Tag; 2]> {
        let typed = |user| match user {
            User::Environment => None,
            User::Tagged {
                tag,
                writes,
                is_new: _,
            } => Some((tag, writes)),
        };
        let ((tag, writes), (rival, rival_writes)) = (typed(self.user)?, typed(other.user)?);
        (self.overlaps(other) && (writes || rival_writes) && world.tags_conflict(tag, rival))
            .then_some([tag, rival])
    }

    pub(super) fn overlaps(self, other: TypedUse) -> bool {
        let reaches =
            |(start, len): (u64, u64), (other, _): (u64, u64)| other < start.saturating_add(len);
        let both = self.bytes.zip(other.bytes);
        self.object == other.object
            && both.is_none_or(|(own, other)| reaches(own, other) && reaches(other, own))
    }
}

impl Notes {
    /// **[memory.aliasing]** Whether a type tag that the source does not vouch for may keep apart two
    /// accesses of the same bytes.
    pub(crate) fn types_may_clash(&self, world: &World) -> bool {
        let uses = self.typed_uses.borrow();
        let mut new = uses
            .iter()
            .filter(|it| matches!(it.user, User::Tagged { is_new: true, .. }));
        let has_rival = |own: &TypedUse| {
            uses.iter().any(|&other| {
                (other.user == User::Environment && own.overlaps(other))
                    || own.clash(other, world).is_some()
            })
        };
        new.any(has_rival) || self.open_uses_may_clash(world)
    }

    /// The same for tags that the source has too, but not on the same bytes of one object.
    fn open_uses_may_clash(&self, world: &World) -> bool {
        let [open, uses, own] =
            [&self.open_uses, &self.typed_uses, &self.source_uses].map(RefCell::borrow);
        let clashes = |first: &IndexSet<TypedUse>, second: &[TypedUse]| -> IndexSet<[Tag; 2]> {
            let pairs = first.iter().cartesian_product(second);
            pairs
                .filter_map(|(own, &other)| own.clash(other, world))
                .collect()
        };
        let placed = uses.iter().copied().filter(|it| it.bytes.is_some());
        let found = clashes(&open, &placed.collect_vec());
        if found.is_empty() {
            return false;
        }
        let vouched = clashes(&own, &own.iter().copied().collect_vec());
        found
            .iter()
            .any(|&tags| !vouched.iter().any(|&it| world.tags_imply(it, tags)))
    }
}
