//! What a proof notices on its way that matters only once it is complete.

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use relive_ir::Name;
use relive_spec::machine::{ObjectId, Tag, World};
use rustc_hash::FxHashSet;

use super::bodies::KnownAbilities;

#[derive(Default)]
pub(crate) struct Notes {
    pub abilities: KnownAbilities,
    /// The unopened callees that were handed a frame, and that may do more with it than the
    /// environment may.
    pub frame_users: RefCell<FxHashSet<Name>>,
    /// The target may touch memory of the environment's that the source does not touch between the
    /// same two events, or not through the same `noalias` pointer.
    pub adds_an_access: Cell<bool>,
    /// The same for a store to any shared memory.
    pub adds_a_store: Cell<bool>,
    pub typed_uses: RefCell<IndexSet<TypedUse>>,
}

/// An access of some bytes of an object of the target's.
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
    fn overlaps(self, other: TypedUse) -> bool {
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
        uses.iter().any(|&own| {
            let User::Tagged {
                tag,
                writes,
                is_new: true,
            } = own.user
            else {
                return false;
            };
            uses.iter()
                .filter(|other| own.overlaps(**other))
                .any(|other| match other.user {
                    User::Environment => true,
                    User::Tagged {
                        tag: rival,
                        writes: rival_writes,
                        is_new: _,
                    } => (writes || rival_writes) && world.tags_conflict(tag, rival),
                })
        })
    }
}
