//! Loads, stores and the memory intrinsics.

use std::rc::Rc;

use relive_ir::Type;

use super::address::Referent;
use super::alias::Tag;
use super::contents::{Cell, Contents};
use super::state::{Lifetime, ObjectId, Storage, within};
use super::world::GlobalKind;
use super::{Machine, Outcome, Stop, Value, unsupported};
use crate::Rule;
use crate::model::DeadLoad;
use crate::trace::Life;
use relive_term::{Op, Role, Scalar, Symbol, Term, origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    /// A read of which the caller makes poison if the block is dead, which saves a path.
    Load,
    Write,
}

/// The bytes that an access has been found to reach.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub home: Home,
    /// The position in `home`: an offset, or for outside memory an address.
    pub at: Term,
    pub address: Term,
    /// The bytes of the object, by offset and length, to which an unknown `at` is confined.
    pub part: Option<(u64, u64)>,
}

#[derive(Clone, Debug)]
pub(super) enum Home {
    Object(ObjectId),
    Outside,
    /// A constant's initial value, or what a dead object reads as.
    Fixed(Rc<Contents>),
}

impl Machine<'_, '_> {
    /// **[memory.bounds]**, **[memory.alignment]** Checks an access of `len` bytes, and finds them.
    pub(super) fn reach(
        &mut self,
        pointer: Scalar,
        len: Term,
        align: u64,
        intent: Intent,
    ) -> Outcome<Place> {
        let pointer = self.well_defined(pointer, Rule::Bounds)?;
        let place = match self.referent(pointer)? {
            Referent::Object(id) => {
                let object = &self.state.objects[&id];
                match object.storage {
                    Storage::Carved { block }
                        if !object.sealed && !self.decide(object.holds(pointer.bits, len))? =>
                    {
                        self.reach_block(block, pointer.bits, len, intent)?
                    }
                    _ => self.reach_object(id, pointer.bits, len, intent)?,
                }
            }
            Referent::Block(block) => self.reach_block(block, pointer.bits, len, intent)?,
        };
        self.guard(is_aligned(pointer.bits, align), Rule::Alignment)?;
        Ok(place)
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
        if let Some((name, global)) = self.world.global_of(block)
            && global.kind == GlobalKind::Constant
            && let Some(contents) = self.initial_contents(&name)?
        {
            let at = address - self.world.block_start(block);
            return Ok(Place {
                part: None,
                home: Home::Fixed(contents),
                at,
                address,
            });
        }
        let dead = self.is_dead_block(block);
        match intent {
            Intent::Write => self.guard(!dead, Rule::StoreDead)?,
            _ if self.world.model.lifetime.dead_load == DeadLoad::Ub => {
                self.guard(!dead, Rule::LoadDead)?
            }
            Intent::Read if self.decide(dead)? => {
                let poison = Contents::new(Term::filled(Scalar::poison(8)));
                return Ok(Place {
                    part: None,
                    home: Home::Fixed(Rc::new(poison)),
                    at: address,
                    address,
                });
            }
            Intent::Read | Intent::Load => {}
        }
        // A pointer from the environment may lead back to an object that has escaped.
        for window in self
            .state
            .windows
            .clone()
            .into_iter()
            .filter(|_| self.world.is_general())
        {
            let object = &self.state.objects[&window.object];
            let (mut leads_back, start) =
                (block.equals(window.id), object.base.offset(window.offset));
            if window.is_frame {
                leads_back = leads_back & (address - start).ult(window.len);
            }
            if matches!(object.storage, Storage::Carved { .. }) {
                leads_back = leads_back & object.holds(address, len);
            }
            if !object.sealed && self.decide(leads_back)? {
                // Looking at the window alone gives the same terms on both sides, wherever it lies.
                let part = window
                    .len
                    .as_word()
                    .filter(|&len| len > 0 && (address - start).value().is_none());
                if part.is_some() {
                    self.guard_on(
                        Some(window.object),
                        within(address - start, len, window.len),
                        Rule::Bounds,
                    )?;
                }
                let place = self.reach_object(window.object, address, len, intent)?;
                return Ok(Place {
                    part: part.map(|len| (window.offset, len)),
                    ..place
                });
            }
        }
        Ok(Place {
            part: None,
            home: Home::Outside,
            at: address,
            address,
        })
    }

    /// **[memory.constant]**
    fn check_block(
        &mut self,
        time: Term,
        block: Term,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome {
        let inside = self.world.block_holds(block, address, len);
        self.guard(inside, Rule::Bounds)?;
        self.guard(self.block_admits_at(time, block, address, len), Rule::Gone)?;
        self.guard(
            Term::boolean(intent != Intent::Write) | !self.world.block_is_constant(block),
            Rule::Constant,
        )
    }

    /// **[memory.gone]**, **[coro.freed-frame]**, **[coro.frame]**
    fn reach_object(
        &mut self,
        id: ObjectId,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome<Place> {
        let object = &self.state.objects[&id];
        let (storage, lifetime, frame, freed) =
            (object.storage, object.lifetime, object.frame, object.freed);
        let (at, inside, extent) = (
            address - object.base,
            object.holds(address, len),
            object.extent(),
        );
        if object.sealed {
            return Err(Stop::Sealed);
        }
        let gone = match storage {
            _ if lifetime.with_frame => Rule::FreedFrame,
            Storage::Stack {
                outside_frame: true,
                ..
            } => Rule::OutsideFrame,
            _ => Rule::Gone,
        };
        self.guard_on(
            Some(id),
            Term::boolean(lifetime.life != Life::Gone) & !freed,
            gone,
        )?;
        match storage {
            Storage::Lent { block, .. } => {
                self.check_block(self.time_for(id), block, address, len, intent)?
            }
            Storage::Carved { .. } => {}
            Storage::Stack { .. } | Storage::Heap => {
                self.guard_on(Some(id), inside, Rule::Bounds)?
            }
        }
        let spared = self.state.is_spared(id, None);
        self.guard_on(Some(id), Term::boolean(!spared), Rule::FunctionAttribute)?;
        let mut lifetime = lifetime;
        if let Some(frame) = frame {
            self.guard_on(
                Some(id),
                within(at, len, extent) | frame.size.ule(at),
                Rule::Frame,
            )?;
            let misses = at.apart_from(
                len,
                Term::word(frame.promise_offset),
                Term::word(frame.promise_size),
            );
            if frame.promise.life != Life::Alive && !self.decide(misses)? {
                lifetime = frame.promise;
            }
        }
        let home = if lifetime.life == Life::Alive {
            Home::Object(id)
        } else {
            self.reach_dead(id, lifetime, intent)?
        };
        Ok(Place {
            part: None,
            home,
            at,
            address,
        })
    }

    /// **[life.store-dead]**, **[life.load-dead]**
    ///
    /// Passes speculate loads of dead objects, so such a load has to be harmless. The LangRef called
    /// it undefined until llvm-project#157852, and [`DeadLoad::Ub`] keeps that reading.
    fn reach_dead(&mut self, id: ObjectId, lifetime: Lifetime, intent: Intent) -> Outcome<Home> {
        self.note_dead(id, lifetime);
        let dead_load = self.world.model.lifetime.dead_load;
        match intent {
            Intent::Write => self.guard_on(Some(id), Term::boolean(false), Rule::StoreDead)?,
            Intent::Read | Intent::Load => self.guard_on(
                Some(id),
                Term::boolean(dead_load != DeadLoad::Ub),
                Rule::LoadDead,
            )?,
        }
        let memory = match dead_load {
            DeadLoad::Poison => Term::filled(Scalar::poison(8)),
            DeadLoad::Undef | DeadLoad::Ub => Term::uninitialised(),
        };
        Ok(Home::Fixed(Rc::new(Contents::new(memory))))
    }

    /// The `len` bytes at a place.
    pub(super) fn cells_at(&self, place: &Place, len: u64) -> Vec<Cell> {
        match &place.home {
            Home::Object(id) => match (&self.state.objects[id].contents, place.part) {
                (contents, Some((offset, size))) => contents
                    .part(offset, size)
                    .cells(place.at - Term::word(offset), len),
                (contents, None) => contents.cells(place.at, len),
            },
            Home::Fixed(contents) => contents.cells(place.at, len),
            Home::Outside => vec![Cell::region(len, self.state.outside, place.at)],
        }
    }

    pub(super) fn read_at(&self, place: &Place, offset: u64, size: u64) -> Scalar {
        let cells = self.cells_at(
            &Place {
                at: place.at.offset(offset),
                ..place.clone()
            },
            size,
        );
        let pieces: Vec<Scalar> = cells.into_iter().map(Cell::scalar).collect();
        self.with_parts_apart(Scalar::join(&pieces))
            .map(|term| self.world.fix(term))
    }

    pub(super) fn write_at(&mut self, place: &Place, offset: u64, cell: Cell) {
        let at = place.at.offset(offset);
        match place.home {
            Home::Object(id) => match (&mut self.state.object_mut(id).contents, place.part) {
                (contents, Some((offset, size))) => {
                    let changed = cell.written_to(
                        contents.part(offset, size).memory(),
                        at - Term::word(offset),
                    );
                    contents.write(
                        Term::word(offset),
                        Cell::region(size, changed, Term::word(0)),
                    );
                }
                (contents, None) => contents.write(at, cell),
            },
            Home::Outside => self.state.outside = cell.written_to(self.state.outside, at),
            Home::Fixed(_) => {}
        }
    }

    pub(super) fn splice_at(&mut self, place: &Place, len: Term, memory: Term, from: Term) {
        match place.home {
            Home::Object(id) => {
                let object = self.state.object_mut(id);
                if let Some((offset, size)) = place.part {
                    let (at, part) = (
                        place.at - Term::word(offset),
                        object.contents.part(offset, size),
                    );
                    let changed = part.memory().splice(at, len, memory, from);
                    let cell = Cell::region(size, changed, Term::word(0));
                    object.contents.write(Term::word(offset), cell);
                } else if [place.at, from] == [Term::word(0); 2] && len == object.size {
                    object.contents = Contents::new(memory);
                } else {
                    object.contents.splice(place.at, len, memory, from);
                }
            }
            Home::Outside => {
                self.state.outside = self.state.outside.splice(place.at, len, memory, from)
            }
            Home::Fixed(_) => {}
        }
    }

    /// The place of an access of type `ty`.
    pub(super) fn reach_typed(
        &mut self,
        pointer: Scalar,
        ty: &Type,
        align: Option<u64>,
        intent: Intent,
    ) -> Outcome<(Place, u64)> {
        let module = self.program.module;
        let packed = self.has_packed_lanes(ty);
        match (
            module.store_size(ty),
            align.or_else(|| module.abi_align(ty)),
        ) {
            (Some(size), Some(align)) if !packed => {
                Ok((self.reach(pointer, Term::word(size), align, intent)?, size))
            }
            _ => unsupported(format_args!("an access of type {ty}")),
        }
    }

    pub(super) fn load(
        &mut self,
        pointer: Scalar,
        ty: &Type,
        align: Option<u64>,
    ) -> Outcome<Value> {
        let (place, size) = self.reach_typed(pointer, ty, align, Intent::Load)?;
        let mut value = self.read_value(&place, ty)?;
        if self.world.delegates_objects
            && let Referent::Block(block) = self.referent(pointer.with_bits(place.address))?
        {
            let dead = self.is_dead_block(block);
            value = value.try_map(&mut |scalar| Ok(scalar.poisoned_if(dead)))?;
        }
        self.note_access(&place, Term::word(size), Intent::Read)?;
        Ok(value)
    }

    pub(super) fn read_value(&mut self, place: &Place, ty: &Type) -> Outcome<Value> {
        let mut read_as_integers = Vec::new();
        let value = self.build(ty, |leaf| {
            let bytes = self.read_at(place, leaf.offset, leaf.size());
            if leaf.is_pointer {
                bytes
            } else {
                read_as_integers.push(bytes.origin);
                self.unpadded(bytes, leaf.width)
            }
        })?;
        for origin in read_as_integers {
            self.state.expose(origin);
        }
        value.try_map(&mut |scalar| {
            let origin = if origin::may_be_local(scalar.origin) {
                self.settle_origin(scalar.origin)?
            } else {
                scalar.origin
            };
            Ok(self.see_done_flag(place, Scalar { origin, ..scalar }))
        })
    }

    pub(super) fn store(
        &mut self,
        pointer: Scalar,
        ty: &Type,
        value: &Value,
        align: Option<u64>,
    ) -> Outcome {
        let (place, size) = self.reach_typed(pointer, ty, align, Intent::Write)?;
        let tag = self.note_access(&place, Term::word(size), Intent::Write)?;
        self.remarks.value(value);
        self.write_value(&place, ty, value, tag)
    }

    pub(super) fn write_value(
        &mut self,
        place: &Place,
        ty: &Type,
        value: &Value,
        tag: Option<Tag>,
    ) -> Outcome {
        let leaves = self.leaves(ty)?;
        let size = self.program.module.store_size(ty).unwrap_or(0);
        if leaves.iter().map(|leaf| leaf.size()).sum::<u64>() < size {
            self.write_at(
                place,
                0,
                Cell::region(size, Term::uninitialised(), Term::word(0)),
            );
        }
        for (leaf, scalar) in leaves.into_iter().zip(value.scalars()) {
            let bytes = scalar.with_bits(self.padded(scalar.bits));
            self.write_at(place, leaf.offset, Cell::Value(bytes, tag));
        }
        Ok(())
    }

    /// The bits that fill up the last byte of an `i1` or the like are not specified.
    fn padding(&self, width: u32) -> Term {
        match self.world.is_general() {
            true => self
                .world
                .fixed(Symbol::new("padding", 0, Role::Any), width),
            false => Term::constant(width, 0),
        }
    }

    pub(super) fn padded(&self, bits: Term) -> Term {
        match bits.width().next_multiple_of(8) - bits.width() {
            0 => bits,
            spare => Term::concat([self.padding(spare), bits]),
        }
    }

    /// The integer in `bytes`, which is poison unless they are padded as a store of it pads them.
    fn unpadded(&self, bytes: Scalar, width: u32) -> Scalar {
        let value = Scalar::new(bytes.bits.extract(0, width), bytes.poison);
        match bytes.bits.width() - width {
            0 => value,
            spare => {
                let padding = bytes.bits.extract(width, spare);
                let is_undef = Term::boolean(
                    padding.role() == Some(Role::Undef)
                        || padding.op() == Op::Extract { low: width }
                            && padding.arg(0).role() == Some(Role::Undef),
                );
                value.poisoned_if(!is_undef & !padding.equals(self.padding(spare)))
            }
        }
    }
}

pub(super) fn is_aligned(address: Term, align: u64) -> Term {
    match align.checked_ilog2() {
        None | Some(0) => Term::boolean(true),
        Some(bits) => address.truncate(bits).is_zero(),
    }
}
