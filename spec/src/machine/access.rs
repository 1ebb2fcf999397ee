//! Loads, stores and the memory intrinsics.

use std::rc::Rc;

use relive_ir::{Call, Metadata, Name, Operand, Type, Value as Constant};

use super::address::Referent;
use super::alias::{Tag, TaggedAccess};
use super::contents::{Cell, Contents};
use super::state::{Lifetime, ObjectId, Storage, within};
use super::world::GlobalKind;
use super::{Machine, Outcome, Stop, Value, unsupported};
use crate::Rule;
use crate::model::DeadLoad;
use crate::term::{Scalar, Symbol, Term, origin};
use crate::trace::Life;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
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
            Referent::Object(id) => self.reach_object(id, pointer.bits, len, intent)?,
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
            Term::boolean(intent == Intent::Read) | !self.world.block_is_constant(block),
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
        if let Storage::Carved { block } = storage
            && !self.decide(inside)?
        {
            return self.reach_block(block, address, len, intent);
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
            Intent::Read => self.guard_on(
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
        Scalar::join(&pieces).map(|term| self.world.fix(term))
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
                if [place.at, from] == [Term::word(0); 2] && len == object.size {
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
        let packed = matches!(ty, Type::Vector { element, .. } if module.size_in_bits(element).is_none_or(|bits| bits % 8 != 0));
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
        let (place, size) = self.reach_typed(pointer, ty, align, Intent::Read)?;
        let value = self.read_value(&place, ty)?;
        self.note_access(&place, Term::word(size), Intent::Read)?;
        Ok(value)
    }

    pub(super) fn read_value(&mut self, place: &Place, ty: &Type) -> Outcome<Value> {
        let value = self.build(ty, |leaf| {
            let bytes = self.read_at(place, leaf.offset, leaf.size());
            if leaf.is_pointer {
                bytes
            } else {
                Scalar::new(bytes.bits.extract(0, leaf.width), bytes.poison)
            }
        })?;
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
            let bytes = scalar.with_bits(scalar.bits.zero_extend(8 * leaf.size() as u32));
            self.write_at(place, leaf.offset, Cell::Value(bytes, tag));
        }
        Ok(())
    }

    /// The length of a memory intrinsic, unless it is zero.
    fn length(&mut self, call: &Call) -> Outcome<Option<Term>> {
        if call.args.len() < 4
            || call
                .args
                .last()
                .and_then(|volatile| volatile.operand.as_int())
                != Some(0)
        {
            return unsupported("a volatile or atomic memory intrinsic");
        }
        let len = self.scalar(&call.args[2].operand)?;
        let len = self.well_defined(len, Rule::Bounds)?.bits.resize(64);
        Ok((!self.decide(len.is_zero())?).then_some(len))
    }

    /// **[memory.overlap]** `memcpy` and `memmove`.
    pub(super) fn copy(&mut self, call: &Call, may_overlap: bool) -> Outcome {
        let Some(len) = self.length(call)? else {
            return Ok(());
        };
        let (to, from) = (
            self.argument(call, 0)?.scalar()?,
            self.argument(call, 1)?.scalar()?,
        );
        let (source, target) = (
            self.reach(from, len, old_alignment(call), Intent::Read)?,
            self.reach(to, len, old_alignment(call), Intent::Write)?,
        );
        let same_home = match (&source.home, &target.home) {
            (Home::Object(first), Home::Object(second)) => first == second,
            (source, target) => matches!((source, target), (Home::Outside, Home::Outside)),
        };
        if same_home && !may_overlap {
            self.guard(
                source.at.equals(target.at) | source.at.apart_from(len, target.at, len),
                Rule::Overlap,
            )?;
        }
        self.note_access(&source, len, Intent::Read)?;
        self.note_access(&target, len, Intent::Write)?;
        let Some(len) = len.as_word() else {
            let memory = match &source.home {
                Home::Object(id) => self.state.objects[id].contents.memory(),
                Home::Fixed(contents) => contents.memory(),
                Home::Outside => self.state.outside,
            };
            self.splice_at(&target, len, memory, source.at);
            return Ok(());
        };
        let mut offset = 0;
        for cell in self.cells_at(&source, len) {
            let untagged = if let Cell::Value(value, _) = cell {
                Cell::Value(value, None)
            } else {
                cell
            };
            self.write_at(&target, offset, untagged);
            offset += cell.size();
        }
        Ok(())
    }

    pub(super) fn set(&mut self, call: &Call) -> Outcome {
        let Some(len) = self.length(call)? else {
            return Ok(());
        };
        let (to, byte) = (
            self.argument(call, 0)?.scalar()?,
            self.argument(call, 1)?.scalar()?,
        );
        let place = self.reach(to, len, old_alignment(call), Intent::Write)?;
        self.note_access(&place, len, Intent::Write)?;
        let memory = match byte.bits.undefs()[..] {
            [] => Term::filled(byte),
            [undef] if undef == byte.bits && byte.poison.is_false() => Term::uninitialised(),
            _ => return unsupported("a memset of a byte that is partly undef"),
        };
        self.splice_at(&place, len, memory, Term::word(0));
        Ok(())
    }

    /// Logs an access with the current instruction's aliasing metadata, and gives its tag.
    pub(super) fn note_access(
        &mut self,
        place: &Place,
        len: Term,
        intent: Intent,
    ) -> Outcome<Option<Tag>> {
        let (module, instruction) = (self.program.module, self.instruction());
        if instruction.metadata.is_empty() {
            return Ok(None);
        }
        let fields = instruction
            .attachment("tbaa.struct")
            // LLVM reads it only on memory intrinsics, although passes leave it on loads and stores.
            .filter(|_| self.is_source() || instruction.op.as_call().is_some())
            .and_then(|fields| module.metadata_tuple(fields));
        for field in fields.unwrap_or_default().chunks(3) {
            if let [Metadata::Value(offset), Metadata::Value(size), tag] = field
                && let Some((offset, size)) = offset.as_int().zip(size.as_int())
            {
                let (at, address) = (
                    place.at.offset(offset as u64),
                    place.address.offset(offset as u64),
                );
                self.note_tag(
                    &Place {
                        at,
                        address,
                        ..place.clone()
                    },
                    Term::word(size as u64),
                    intent,
                    Some(tag),
                )?;
            }
        }
        self.note_tag(place, len, intent, instruction.attachment("tbaa"))
    }

    /// **[memory.aliasing]** The source may assume that its tags hold. In the target, a tag on memory
    /// that no one else sees is checked here, and any other is left to be matched with the source's.
    fn note_tag(
        &mut self,
        place: &Place,
        len: Term,
        intent: Intent,
        tbaa: Option<&Metadata>,
    ) -> Outcome<Option<Tag>> {
        let Ok(tag) = self.world.tag(
            self.program.module,
            self.program.side,
            self.instruction(),
            tbaa,
        ) else {
            return unsupported("this form of aliasing metadata");
        };
        let (Some(tag), false) = (tag, matches!(place.home, Home::Fixed(_))) else {
            return Ok(None);
        };
        let object = if let Home::Object(id) = place.home {
            Some(id)
        } else {
            None
        };
        let access = TaggedAccess {
            address: place.address,
            len,
            writes: intent == Intent::Write,
            tag,
            in_scope: true,
            object,
        };
        let type_tag = self.world.without_scopes(tag);
        let hidden = object.is_some_and(|id| {
            let mut windows = self
                .state
                .windows
                .iter()
                .filter(|window| window.object == id);
            !matches!(self.state.objects[&id].storage, Storage::Lent { .. })
                && windows.all(|window| {
                    place
                        .at
                        .apart_from(len, Term::word(window.offset), window.len)
                        .is_true()
                })
        });
        if !self.is_source() {
            self.world.note_scope_use(object, tag, access.writes);
        }
        if self.is_source() {
            let rivals = self.state.log.accesses.iter().filter(|earlier| {
                let claimed = if earlier.in_scope {
                    Some(tag)
                } else {
                    type_tag
                };
                earlier.object == object
                    && (earlier.writes || access.writes)
                    && claimed.is_some_and(|tag| self.world.tags_conflict(earlier.tag, tag))
            });
            let apart = Term::all(
                rivals.map(|earlier| earlier.address.apart_from(earlier.len, access.address, len)),
            );
            // Reusing a local at another type is left defined: a proof needs no help from it.
            if !(self.world.is_general() && object.is_some()) {
                self.guard(apart, Rule::Aliasing)?;
            }
        } else if object.is_some() {
            let world = self.world;
            let clashes = |cell: &Cell| matches!(cell, Cell::Value(_, Some(stored)) if world.tags_conflict(*stored, tag));
            let read = len
                .as_word()
                .filter(|_| intent == Intent::Read && self.world.is_general());
            let clash = read.is_some_and(|len| self.cells_at(place, len).iter().any(clashes));
            self.guard(Term::boolean(!clash), Rule::Aliasing)?;
            if hidden {
                if type_tag != Some(tag) {
                    self.world.note_new_scope();
                }
                return Ok(type_tag);
            }
        }
        if !self.state.log.accesses.contains(&access) {
            self.state.log.accesses.push(access);
        }
        Ok(type_tag.filter(|_| !self.is_source()))
    }

    /// The bytes that a global starts with, if this module says.
    pub(super) fn initial_contents(&mut self, name: &Name) -> Outcome<Option<Rc<Contents>>> {
        if let Some(known) = self.program.constants.borrow().get(name) {
            return Ok(Some(known.clone()));
        }
        let mut contents = Contents::new(Term::filled(Scalar::defined(Term::constant(8, 0))));
        match self.program.module.global(name) {
            None => self.fill_noop_frame(&mut contents)?,
            Some(global) => match &global.initializer {
                Some(value)
                    if !global.externally_initialized
                        && !super::call::is_replaceable(global.linkage) =>
                {
                    self.lay_out(value, &mut contents)?;
                }
                _ if global.constant => {
                    let number = self.global(name)?.origin.as_word().unwrap_or(0);
                    contents = Contents::new(Term::unknown_memory(Symbol::new(
                        "constant",
                        number,
                        self.world.memory_role(false, false),
                    )));
                }
                _ => return Ok(None),
            },
        }
        let contents = Rc::new(contents);
        self.program
            .constants
            .borrow_mut()
            .insert(name.clone(), contents.clone());
        Ok(Some(contents))
    }

    fn lay_out(&mut self, constant: &Operand, contents: &mut Contents) -> Outcome {
        if constant.value == Constant::Zero {
            return Ok(());
        }
        for (leaf, scalar) in self
            .leaves(&constant.ty)?
            .into_iter()
            .zip(self.operand(constant)?.scalars())
        {
            let bytes = scalar.with_bits(scalar.bits.zero_extend(8 * leaf.size() as u32));
            contents.write(Term::word(leaf.offset), Cell::Value(bytes, None));
        }
        Ok(())
    }
}

/// Up to LLVM 6, a memory intrinsic took its alignment as an operand.
fn old_alignment(call: &Call) -> u64 {
    match &call.args[..] {
        [_, _, _, align, _] => align.operand.as_int().unwrap_or(1) as u64,
        _ => 1,
    }
}

pub(super) fn is_aligned(address: Term, align: u64) -> Term {
    match align.checked_ilog2() {
        None | Some(0) => Term::boolean(true),
        Some(bits) => address.truncate(bits).is_zero(),
    }
}
