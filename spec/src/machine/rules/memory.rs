//! Memory.
//!
//! A pointer leads to an *object*, which the checked code made, or to a *block*: a global, or memory
//! that the environment owns.

use std::hash::BuildHasher;

use relive_ir::{Family, MetadataId};
use relive_term::{Scalar, Term, Unknown, origin};
use rustc_hash::FxBuildHasher;

use crate::Rule;
use crate::machine::{
    Circumstance, Deed, Home, Machine, Object, ObjectId, Outcome, Place, Storage, Supplier,
    TaggedAccess, null_is_valid, unsupported, when,
};
use crate::trace::Life;

/// What a pointer is based on.
#[derive(Clone, Copy, Debug)]
pub enum Referent {
    Object(ObjectId),
    Block(Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Read,
    /// A read by a `load`, which takes [`Place::poison`] into its result.
    Load,
    Write,
}

/// What a deallocation says of the object that it ends.
pub(crate) struct Release<'r> {
    pub family: &'r Family,
    pub size: Option<Term>,
    pub align: Option<Term>,
}

impl Machine<'_, '_> {
    /// `object(p)`: a pointer's origin or, if it has none, what lies at its address.
    pub fn referent(&mut self, pointer: Scalar) -> Outcome<Referent> {
        let (origin, outside) = (self.settle_origin(pointer.origin)?, self.parties.outside);
        match ObjectId::of(origin) {
            Some(id) => Ok(Referent::Object(id)),
            None if origin == origin::none() => outside.referent_at(self, pointer.bits),
            None => {
                outside.follow_into(self, origin, pointer.bits)?;
                Ok(Referent::Block(origin))
            }
        }
    }

    /// Finds the `len` bytes that an access reaches, and applies every rule about accesses.
    pub(crate) fn reach(
        &mut self,
        pointer: Scalar,
        len: Term,
        align: u64,
        intent: Intent,
    ) -> Outcome<Place> {
        let pointer = self.well_defined(pointer, Rule::Bounds)?;
        let pointer = self.parties.outside.narrow(self, pointer)?;
        let address = pointer.bits;
        let place = match self.referent(pointer)? {
            Referent::Block(block) => self.reach_block(block, address, len, intent)?,
            Referent::Object(id) => match self.object(id)?.storage {
                Storage::FrameInBlock { block }
                    if !self.decide(self.object(id)?.holds(address, len))? =>
                {
                    self.reach_block(block, address, len, intent)?
                }
                _ => self.reach_object(id, address, len, intent)?,
            },
        };
        self.check_alignment(address, align)?;
        Ok(place)
    }

    pub fn reach_object(
        &mut self,
        id: ObjectId,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome<Place> {
        let Object { storage, base, .. } = *self.object(id)?;
        self.check_not_gone(id)?;
        match storage {
            Storage::Stack { .. } | Storage::Heap => {
                self.check_bounds(Referent::Object(id), address, len)?
            }
            Storage::NoAlias { block, .. } => {
                self.check_block(self.time_for(id), block, address, len, intent)?
            }
            Storage::FrameInBlock { .. } => {}
        }
        self.check_permitted(Deed::Access(id))?;
        self.check_not_after_end(id)?;
        let lifetime = self.lifetime_of_bytes(id, address - base, len)?;
        let home = match (lifetime.life, intent) {
            (Life::Alive, _) => Home::Object(id),
            (_, Intent::Read | Intent::Load) => self.load_dead(id, lifetime)?,
            (_, Intent::Write) => self.store_dead(id, lifetime)?,
        };
        Ok(Place::new(home, address - base, address))
    }

    fn reach_block(
        &mut self,
        block: Term,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome<Place> {
        if intent != Intent::Write {
            self.refuse_code(Referent::Block(block))?;
        }
        self.check_block(self.state.time, block, address, len, intent)?;
        if let Some(name) = self.constant_at(block)
            && let Some(contents) = self.initial_contents(&name)?
        {
            let at = address - self.world.block_start(block);
            return Ok(Place::new(Home::Fixed(contents), at, address));
        }
        self.parties
            .outside
            .place_in(self, block, address, len, intent)
    }

    fn check_block(
        &mut self,
        time: Term,
        block: Term,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome {
        self.check_bounds(Referent::Block(block), address, len)?;
        let is_there = self.block_admits_at(time, block, address, len);
        self.require(is_there | self.is_valid_null(block), Rule::Gone)?;
        self.check_not_constant(block, intent)
    }

    /// **[memory.bounds]** An access needs a well-defined pointer, and must lie inside the object
    /// that the pointer is based on.
    fn check_bounds(&mut self, referent: Referent, address: Term, len: Term) -> Outcome {
        let (object, inside) = match referent {
            Referent::Object(id) => (Some(id), self.object(id)?.holds(address, len)),
            Referent::Block(block) => {
                let has_null = self.world.circumstance == Circumstance::MemoryAtNull;
                let is_null = when(has_null, || block.is_zero() & !self.is_valid_null(block));
                (None, self.world.block_holds(block, address, len) & !is_null)
            }
        };
        let inside = inside & self.keeps_in_range(address, len)?;
        self.require_of(object, inside, Rule::Bounds)
    }

    /// A load or a store of an empty type needs no object. Passes take one at null for unreachable.
    pub(crate) fn reach_nothing(&mut self, pointer: Scalar, align: u64) -> Outcome {
        let address = self.well_defined(pointer, Rule::Bounds)?.bits;
        let allows_null = null_is_valid(self.frame().code.function);
        self.require(!address.is_zero() | allows_null.into(), Rule::Bounds)?;
        self.check_alignment(address, align)
    }

    /// **[memory.alignment]** An access at an address with less than the stated alignment is undefined.
    pub(crate) fn check_alignment(&mut self, address: Term, align: u64) -> Outcome {
        self.require(is_aligned(address, align), Rule::Alignment)
    }

    /// **[memory.constant]** Writing to a constant is undefined, even with the value that it holds.
    fn check_not_constant(&mut self, block: Term, intent: Intent) -> Outcome {
        let breaks = when(intent == Intent::Write, || {
            self.world.block_is_constant(block) | Term::boolean(self.constant_at(block).is_some())
        });
        self.require(!breaks, Rule::Constant)
    }

    /// **[memory.gone]** Accessing an object after its function has returned, or after it was freed,
    /// is undefined.
    fn check_not_gone(&mut self, id: ObjectId) -> Outcome {
        let object = self.object(id)?;
        // Two rules about coroutines end objects too, and then they take the blame.
        let rule = if object.lifetime.with_frame {
            Rule::FreedFrame
        } else if object.is_outside_frame() {
            Rule::OutsideFrame
        } else {
            Rule::Gone
        };
        self.require_of(id, object.is_present(), rule)
    }

    /// **[memory.free]** Only the start of a live heap object may be freed, and only as it was
    /// allocated.
    pub(crate) fn free(&mut self, pointer: Scalar, release: &Release<'_>) -> Outcome {
        self.refuse_freeing_context(pointer)?;
        let referent = self.referent_or_escaped(pointer)?;
        self.mind_free(referent, pointer.bits)?;
        let id = match referent {
            Referent::Block(block) => return self.free_block(block, pointer.bits, release),
            Referent::Object(id) => id,
        };
        self.object(id)?;
        self.check_frame_may_go(id)?;
        let object = self.object(id)?;
        let is_on_heap = !object.is_stack() && object.supplier != Supplier::ElidingCaller;
        let is_start = pointer.bits.equals(object.base);
        let may_be_freed =
            Term::boolean(object.is_alive() && is_on_heap) & !object.freed & is_start;
        match object.block() {
            None => self.require_of(id, may_be_freed & release.fits(object), Rule::Free)?,
            Some(block) if is_start.is_true() => {
                self.require_of(id, may_be_freed, Rule::Free)?;
                self.free_block(block, pointer.bits, release)?;
            }
            Some(_) => return unsupported("freeing the block round a frame or a noalias pointer"),
        }
        self.end_for_good(id);
        Ok(())
    }

    /// The environment's blocks are held to the same. How each was allocated is unknown.
    fn free_block(&mut self, block: Term, address: Term, release: &Release<'_>) -> Outcome {
        let world = self.world;
        let is_start = address.equals(world.block_start(block));
        let family = FxBuildHasher.hash_one(release.family);
        let claims = [
            (Unknown::OtherSize, release.size),
            (Unknown::OtherAlignment, release.align),
        ];
        let mismatches = claims
            .into_iter()
            .filter_map(|(kind, claim)| Some(world.function(kind, 0, 1, &[block, claim?])))
            .chain([world.function(Unknown::OtherFamily, family, 1, &[block])]);
        let is_there = self.block_admits(block, address, Term::word(0));
        self.require(
            is_start & world.block_is_heap(block) & is_there & !Term::any(mismatches),
            Rule::Free,
        )?;
        self.state.freed.push(block);
        Ok(())
    }

    /// **[memory.overlap]** The two ranges of a `memcpy` are equal or disjoint.
    pub(crate) fn check_overlap(&mut self, from: &Place, to: &Place, len: Term) -> Outcome {
        let overlaps = when(from.home.is_same(&to.home), || {
            !(from.at.equals(to.at) | from.at.apart_from(len, to.at, len))
        });
        self.require(!overlaps, Rule::Overlap)
    }

    /// **[memory.volatile]** A volatile access is an event, may lie outside any object, and changes
    /// no other memory.
    ///
    /// Gives the bytes that it reaches. At a device's address there are none.
    pub(crate) fn reach_volatile(
        &mut self,
        pointer: Scalar,
        (len, align): (Term, u64),
        intent: Intent,
    ) -> Outcome<Option<Place>> {
        let address = pointer.bits;
        if self.applies(Rule::Volatile)
            && let Referent::Block(block) = self.referent(pointer)?
            && !self.decide(!address.is_zero() & self.block_admits(block, address, len))?
        {
            self.check_alignment(address, align)?;
            return Ok(None);
        }
        self.reach(pointer, len, align, intent).map(Some)
    }

    /// **[memory.aliasing]** Two accesses that `!tbaa`, alias scopes or `noalias` keep apart may not
    /// overlap if one writes.
    ///
    /// The [`Watcher`] applies this, as cautiously as `world/tags.rs` says.
    pub fn check_aliasing(&mut self, access: &TaggedAccess) -> Outcome {
        let rivals = self.state.log.accesses.iter().filter(|earlier| {
            earlier.object == access.object
                && (earlier.writes || access.writes)
                && self.world.tags_conflict(earlier.in_force, access.tag)
        });
        let apart = rivals.map(|it| it.address.apart_from(it.len, access.address, access.len));
        let account = "overlaps an earlier access, from which its `!tbaa` tag or its alias scopes keep it apart";
        self.insist(Term::all(apart), Rule::Aliasing, account)
    }

    /// A `noalias.scope.decl` ends what its scope said of earlier accesses.
    pub(crate) fn declare_scope(&mut self, scope: MetadataId) {
        self.state.log.scopes_declared.push(scope);
        for access in &mut self.state.log.accesses {
            access.in_force = self.world.outdated(access.in_force, self.program, scope);
        }
    }

    /// **[memory.disjoint]** Objects that are alive together have disjoint addresses.
    ///
    /// This notes, as an object comes alive, which those are. Whoever chooses addresses keeps them
    /// apart.
    pub(crate) fn keep_apart_from_the_living(&mut self, id: ObjectId) {
        let takes_room = |object: &Object| {
            object.is_alive()
                && object.is_address_taken()
                && !matches!(object.storage, Storage::NoAlias { .. })
        };
        if self.applies(Rule::Disjoint) && takes_room(&self.state.objects[&id]) {
            let objects = self.state.objects.iter();
            let others = objects.filter(|(other, object)| **other != id && takes_room(object));
            let pairs = others.map(|(&other, _)| (id.min(other), id.max(other)));
            self.state.together.extend(pairs);
        }
    }
}

impl Release<'_> {
    /// A fragment's frame has no allocation to disagree with.
    fn fits(&self, object: &Object) -> Term {
        let Some(family) = object.family() else {
            return true.into();
        };
        let size = self.size.map(|size| size.equals(object.size));
        let align = self
            .align
            .map(|align| align.equals(Term::word(object.align)));
        Term::boolean(family == self.family) & Term::all(size.into_iter().chain(align))
    }
}

pub fn is_aligned(address: Term, align: u64) -> Term {
    match align.checked_ilog2() {
        None | Some(0) => Term::boolean(true),
        Some(bits) => address.truncate(bits.min(address.width())).is_zero(),
    }
}
