//! Allocas and lifetime markers.

use relive_ir::{Call, Name, Operand, Type};

use super::access::{Home, Place};
use super::address::Referent;
use super::contents::Contents;
use super::state::{Lifetime, Object, ObjectId, Storage};
use super::value::null;
use super::visit::MapScalars;
use super::{Machine, Outcome, Stop, Value, World, unsupported};
use crate::Rule;
use crate::model::{Address, DoubleStart, Fill, NonStack, UnmatchedEnd};
use crate::trace::Life;
use relive_term::{Op, Overflow, Owner, Role, Scalar, Symbol, Taint, Term, origin};

/// The number of the use that a start makes of a pointer that may be undef.
const MARKER_USE: u32 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    Start,
    End,
}

bitflags::bitflags! {
    /// What a proof has met that, together, leaves it open whether a marker acts in the source.
    #[derive(Clone, Copy, Debug, Default)]
    pub(super) struct MarkerDoubts: u8 {
        /// A marker on a pointer from the environment that may be poison.
        const FOREIGN_POINTER = 1;
        /// The environment saw a value where the source may have poison or undef.
        const REFINED_VALUE = 2;
    }
}

impl World {
    /// Notes that the environment is shown `target` for `source`.
    pub fn note_refinement(&self, source: Scalar, target: Scalar) {
        let loses_poison = !source.poison.is_false() && source.poison != target.poison;
        let is_undef =
            source.bits.has(Taint::UNDEF) || source.bits.with_uses_alike() != source.bits;
        if loses_poison || (is_undef && source.bits != target.bits) {
            let doubts = &self.marker_doubts;
            doubts.set(doubts.get() | MarkerDoubts::REFINED_VALUE);
        }
    }

    /// Whether a marker that was run on both sides may really act in the target alone.
    pub fn doubts_a_marker(&self) -> bool {
        self.marker_doubts.get().is_all()
    }
}

/// What an alloca asks for.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub size: Term,
    pub align: u64,
}

/// The index of the symbol for the `nth` address that a step asks for.
pub(crate) fn address_index(step: u64, nth: u64) -> u64 {
    step * 64 + nth % 64
}

impl Machine<'_, '_> {
    /// The address of a new object. The source has yet to choose it.
    pub(super) fn new_address(&mut self, size: Term, align: u64) -> Term {
        let (owner, label) = if self.is_source() {
            (Owner::Source, "source-address")
        } else {
            (Owner::Target, "address")
        };
        let role = Role::Address {
            owner,
            align_log2: align.ilog2() as u8,
            size: (size.bounds().low as u64).min(1 << 62),
        };
        self.unknowns += 1;
        let symbol = Symbol::new(label, address_index(self.state.steps, self.unknowns), role);
        if self.is_source() {
            symbol.of_width(64)
        } else {
            self.world.place(symbol)
        }
    }

    /// Adds an object made by the instruction or parameter `name` of the running function.
    pub(super) fn add_object(&mut self, name: &Name, object: Object) -> ObjectId {
        let id = self
            .program
            .new_object(self.frame().code.id, name, self.state);
        self.add_object_as(id, object);
        id
    }

    pub(super) fn add_object_as(&mut self, id: ObjectId, object: Object) {
        self.remarks.life(id, object.lifetime.life);
        self.state.objects.insert(id, object);
        self.meet_the_living(id);
    }

    /// **[memory.disjoint]**
    fn meet_the_living(&mut self, id: ObjectId) {
        if self.world.applies(Rule::Disjoint) {
            self.state.meet_the_living(id);
        }
    }

    pub(super) fn pointer_to(&self, id: ObjectId) -> Scalar {
        Scalar::pointer(self.state.objects[&id].base, id.origin())
    }

    pub(super) fn result_name(&self) -> Name {
        let function = self.frame().code.function;
        self.instruction()
            .result
            .map_or_else(|| "unnamed".into(), |result| function[result].name.clone())
    }

    pub(super) fn slot(
        &mut self,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
    ) -> Outcome<Slot> {
        let mut size = Term::word(self.size_of(ty)?);
        if let Some(count) = count {
            if count.as_int().is_none() {
                self.refuse_if_delegating("a variable alloca")?;
            }
            let count = self.scalar(count)?;
            let count = self.count(count, Rule::Bounds)?;
            self.guard(
                !count.overflows(Overflow::UnsignedMul, size) & !(count * size).is_negative(),
                Rule::Bounds,
            )?;
            size = count * size;
        }
        let align = align
            .or_else(|| self.program.module.preferred_align(ty))
            .unwrap_or(1)
            .max(1);
        Ok(Slot { size, align })
    }

    /// **[life.initially-dead]** An alloca that any start names is dead at first, whether or not
    /// that start ever runs.
    pub(super) fn alloca(&mut self, slot @ Slot { size, align }: Slot) -> Outcome {
        let (instruction, code) = (self.instruction(), self.frame().code.clone());
        let is = |set: &rustc_hash::FxHashSet<_>| {
            instruction.result.is_some_and(|local| set.contains(&local))
        };
        if self.world.delegates_objects && is(&code.address_taken) {
            return self.delegate_alloca(slot, is(&code.started));
        }
        let outside_frame = instruction.attachment("coro.outside.frame").is_some();
        let storage = Storage::Stack {
            level: self.frame().stack_level,
            outside_frame,
        };
        let mut object = Object::new(
            storage,
            self.new_address(size, align),
            size,
            align,
            Term::uninitialised(),
        );
        object.address_taken = is(&code.address_taken);
        object.marked = self.world.model.lifetime.liveness && is(&code.started);
        if object.marked && self.world.applies(Rule::InitiallyDead) {
            object.lifetime.life = Life::Dead;
        }
        let id = self.add_object(&self.result_name(), object);
        self.own(id);
        self.finish(self.pointer_to(id).into())
    }

    /// Makes an object end with the running call or, in a coroutine, with the coroutine.
    pub(super) fn own(&mut self, id: ObjectId) {
        let shared = !matches!(
            self.state.objects[&id].storage,
            Storage::Stack {
                outside_frame: true,
                ..
            }
        );
        let coroutine = self
            .frame()
            .activation
            .filter(|_| shared)
            .map(|activation| activation.frame);
        match coroutine.and_then(|frame| self.state.coroutines.get_mut(&frame)) {
            Some(coroutine) => coroutine.locals.push(id),
            None => self.frame_mut().locals.push(id),
        }
    }

    /// **[memory.gone]** Ends an object for good.
    pub(super) fn end_for_good(&mut self, id: ObjectId, with_frame: bool) {
        for ended in self
            .state
            .end_for_good(id, self.remarks.line(), with_frame, &self.world.model)
        {
            self.remarks.life(ended, Life::Gone);
        }
    }

    pub(super) fn marker(&mut self, marker: Marker, call: &Call) -> Outcome {
        let size = match &call.args[..] {
            [_] => None,
            [size, _] => size
                .operand
                .as_int()
                .map(|size| size as u64)
                .filter(|&size| size as i64 >= 0),
            _ => return unsupported("a lifetime marker with these operands"),
        };
        let pointer = self.argument(call, call.args.len() - 1)?.scalar()?;
        if self.world.is_general() && ObjectId::of(pointer.origin).is_none() {
            if self.is_source() {
                self.note_marker_on_foreign(pointer);
            }
            if self.world.delegates_objects && pointer.bits.undefs().is_empty() {
                return self.delegate_marker(marker, pointer, size);
            }
        }
        self.mark(marker, pointer, size)?;
        self.finish(Value::VOID)
    }

    /// A marker does nothing on poison or undef, so making its pointer more defined is no refinement.
    /// A proof gives both sides one value from the environment, which may hide just that.
    fn note_marker_on_foreign(&self, pointer: Scalar) {
        let mut may_hide_poison = false;
        Term::walk([self.facts.simplify(pointer.poison)], |part| {
            may_hide_poison |= part.width() == 1
                && match part.op() {
                    Op::Symbol(flag) => flag.label != "argument-poison",
                    op => matches!(op, Op::Read(_)),
                };
            part.width() == 1
        });
        let doubts = &self.world.marker_doubts;
        if may_hide_poison
            || !self.facts.rules_out_undef(pointer.bits)
                && pointer
                    .bits
                    .symbol()
                    .is_none_or(|it| it.label != "argument")
        {
            doubts.set(doubts.get() | MarkerDoubts::FOREIGN_POINTER);
        }
    }

    fn mark(&mut self, marker: Marker, pointer: Scalar, size: Option<u64>) -> Outcome {
        if pointer.bits.role() == Some(Role::Undef) {
            return Ok(());
        }
        if pointer.bits.has(Taint::UNDEF) {
            return unsupported("a lifetime marker on a pointer that is computed from undef");
        }
        // Each kind of marker makes a use of its own, of which no other value learns anything.
        let pointer = match origin::may_be_local(pointer.origin) {
            true => pointer.map(|term| term.other_use(MARKER_USE + marker as u32)),
            false => pointer,
        };
        if self.decide(pointer.poison | pointer.bits.is_zero())? {
            return Ok(());
        }
        let referent = match self.referent(pointer)? {
            Referent::Block(block) => self.behind_window(block)?,
            referent => referent,
        };
        if let Referent::Object(id) = referent {
            let object = &self.state.objects[&id];
            let offset = pointer.bits - object.base;
            let promise = object.frame.filter(|frame| frame.promise_size > 0);
            match promise {
                _ if object.sealed => return Err(Stop::Sealed),
                _ if object.lifetime.life == Life::Gone => return Ok(()),
                Some(frame) if self.decide(offset.equals(Term::word(frame.promise_offset)))? => {
                    return self.mark_promise(marker, id);
                }
                _ if object.is_stack() && self.decide(offset.is_zero())? => {
                    return self.mark_alloca(marker, id);
                }
                _ => {}
            }
        }
        if !self.world.applies(Rule::NonStack) {
            return Ok(());
        }
        self.mark_other(referent, pointer.bits, size)
    }

    /// The escaped object that a provenance from the environment stands for, if any.
    pub(super) fn behind_window(&self, block: Term) -> Outcome<Referent> {
        for window in self
            .state
            .windows
            .iter()
            .filter(|_| self.world.is_general())
        {
            if self.decide(block.equals(window.id))? {
                return Ok(Referent::Object(window.object));
            }
        }
        Ok(Referent::Block(block))
    }

    fn fill(&self) -> Term {
        match self.world.model.lifetime.fill {
            Fill::Undef => Term::uninitialised(),
            Fill::Poison => Term::filled(Scalar::poison(8)),
        }
    }

    /// **[life.start]**, **[life.end]**, **[life.double-start]**, **[life.unmatched-end]**
    ///
    /// Gives the object's new lifetime, or nothing if the marker leaves the object alone.
    fn apply_marker(
        &mut self,
        marker: Marker,
        id: ObjectId,
        before: Lifetime,
    ) -> Outcome<Option<Lifetime>> {
        let model = self.world.model.lifetime;
        let mut after = Lifetime::new(Life::Alive);
        match marker {
            Marker::Start if !self.world.applies(Rule::Start) => return Ok(None),
            Marker::End if !self.world.applies(Rule::End) => return Ok(None),
            Marker::Start => {
                let repeated = if model.liveness {
                    before.life == Life::Alive
                } else {
                    before.open
                };
                if repeated
                    && (model.double_start == DoubleStart::Ignore
                        || !self.world.applies(Rule::DoubleStart))
                {
                    return Ok(None);
                }
                self.guard_on(
                    Some(id),
                    Term::boolean(!repeated || model.double_start != DoubleStart::Ub),
                    Rule::DoubleStart,
                )?;
                // Only these settings look at it, and states that differ in it cannot be merged.
                after.open = model.unmatched_end == UnmatchedEnd::Ub
                    || model.double_start != DoubleStart::Refill;
            }
            Marker::End => {
                self.guard_on(
                    Some(id),
                    Term::boolean(before.open || model.unmatched_end == UnmatchedEnd::Ignore),
                    Rule::UnmatchedEnd,
                )?;
                if model.liveness {
                    after.life = Life::Dead;
                    after.ended_at = if before.life == Life::Alive {
                        self.remarks.line()
                    } else {
                        before.ended_at
                    };
                }
            }
        }
        self.remarks.life(id, after.life);
        self.state
            .log
            .accesses
            .retain(|access| access.object != Some(id) || self.world.is_general());
        Ok(Some(after))
    }

    fn mark_alloca(&mut self, marker: Marker, id: ObjectId) -> Outcome {
        let Some(lifetime) = self.apply_marker(marker, id, self.state.objects[&id].lifetime)?
        else {
            return Ok(());
        };
        let contents = Contents::new(if lifetime.life == Life::Alive {
            self.fill()
        } else {
            Term::uninitialised()
        });
        let saving = self.state.is_saving_with(id) && self.world.model.lifetime.liveness;
        let object = self.state.object_mut(id);
        (object.lifetime, object.contents) = (lifetime, contents);
        if marker == Marker::Start {
            object.started_since_save = saving;
            let stays = self.world.model.lifetime.address == Address::Stable
                && self.world.applies(Rule::Address);
            if !stays && object.address_taken {
                self.move_object(id)?;
            }
            self.meet_the_living(id);
        }
        Ok(())
    }

    /// The promise has a lifetime of its own inside the frame.
    fn mark_promise(&mut self, marker: Marker, id: ObjectId) -> Outcome {
        let Some(mut frame) = self.state.objects[&id].frame else {
            return Ok(());
        };
        if let Some(lifetime) = self.apply_marker(marker, id, frame.promise)? {
            frame.promise = lifetime;
            let (fill, object) = (self.fill(), self.state.object_mut(id));
            object.frame = Some(frame);
            object.contents.splice(
                Term::word(frame.promise_offset),
                Term::word(frame.promise_size),
                fill,
                Term::word(0),
            );
        }
        Ok(())
    }

    /// **[life.non-stack]** A marker on anything else only erases bytes, and is never undefined.
    fn mark_other(&mut self, referent: Referent, address: Term, size: Option<u64>) -> Outcome {
        let (start, whole) = self.limits(referent);
        let (from, len, fill) = match self.world.model.lifetime.non_stack {
            NonStack::FillsRange => (
                address,
                size.map_or(whole - (address - start), Term::word),
                self.fill(),
            ),
            NonStack::PoisonsObject => (start, whole, Term::filled(Scalar::poison(8))),
        };
        let place = match referent {
            Referent::Object(id) => Place {
                part: None,
                home: Home::Object(id),
                at: from - self.state.objects[&id].base,
                address: from,
            },
            Referent::Block(block) => {
                let writable =
                    self.block_admits(block, from, len) & !self.world.block_is_constant(block);
                // Only a real environment needs asking: elsewhere no one can read those bytes.
                if !self.world.is_general() && !self.decide(writable)? {
                    return Ok(());
                }
                Place {
                    part: None,
                    home: Home::Outside,
                    at: from,
                    address: from,
                }
            }
        };
        self.splice_at(&place, len, fill, Term::word(0));
        Ok(())
    }

    /// **[life.address]** Under `fresh`, a start moves the object, and pointers to it follow.
    fn move_object(&mut self, id: ObjectId) -> Outcome {
        let Object {
            base: old,
            size,
            align,
            ..
        } = self.state.objects[&id];
        let new = self.new_address(size, align);
        // Integers may still hold the old address, so an object that is gone stays behind there.
        let ghost = self.program.another_object(id, self.state);
        let gone = Object {
            lifetime: Lifetime::new(Life::Gone),
            exposed: self.state.objects[&id].exposed,
            ..Object::new(
                self.state.objects[&id].storage,
                old,
                size,
                align,
                Term::uninitialised(),
            )
        };
        self.state.objects.insert(ghost, gone);
        let others: Vec<ObjectId> = self
            .state
            .objects
            .keys()
            .copied()
            .filter(|&other| self.state.were_together(id, other))
            .collect();
        self.state.together.extend(
            others
                .into_iter()
                .map(|other| (other.min(ghost), other.max(ghost))),
        );
        self.state.object_mut(id).base = new;
        self.state
            .together
            .retain(|&(first, second)| first != id && second != id);
        self.redirect(id, old, Scalar::pointer(new, id.origin()))
    }

    /// Makes every pointer into `id`, whose first byte was at `old`, point as far past `new`.
    pub(super) fn redirect(&mut self, id: ObjectId, old: Term, new: Scalar) -> Outcome {
        let torn = std::cell::Cell::new(false);
        self.state.visit(&mut MapScalars(|scalar: Scalar| {
            match (scalar.origin == id.origin(), scalar.bits.width()) {
                (true, 64) => moved(scalar, old, new),
                (follows, _) => {
                    torn.set(
                        torn.get()
                            || follows
                            || (scalar.origin.value().is_none()
                                && scalar.origin.contains(id.origin())),
                    );
                    scalar
                }
            }
        }));
        if torn.get() {
            return unsupported("moving an object whose pointer is stored in pieces");
        }
        Ok(())
    }

    /// `stacksave` gives the level of the allocas that the matching `stackrestore` ends.
    pub(super) fn stack_save(&mut self) -> Value {
        let levels =
            self.frame()
                .locals
                .iter()
                .filter_map(|id| match self.state.objects[id].storage {
                    Storage::Stack { level, .. } => Some(level),
                    _ => None,
                });
        let level = 1 + levels.max().unwrap_or(0);
        self.frame_mut().stack_level = level;
        null().with_bits(self.stack_pointer(level)).into()
    }

    /// What `stacksave` gives at a level of the running call. A proof holds whatever that is.
    fn stack_pointer(&self, level: u32) -> Term {
        let place = (self.state.frames().count() as u64) << 32 | u64::from(level);
        match self.world.is_general() {
            true => self.world.function(
                "stack-pointer",
                self.program.side as u64,
                64,
                &[Term::word(place)],
            ),
            false => Term::word(!place),
        }
    }

    pub(super) fn stack_restore(&mut self, saved: Scalar) -> Outcome {
        let is_saved =
            |&level: &u32| saved.poison.is_false() && saved.bits == self.stack_pointer(level);
        let level = (1..=self.frame().stack_level).rev().find(is_saved);
        let Some(saved) = level.filter(|_| self.frame().activation.is_none()) else {
            return unsupported("a stackrestore to an unknown level, or in a coroutine");
        };
        let is_newer = |object: &Object| matches!(object.storage, Storage::Stack { level, .. } if level >= saved);
        let (ended, kept) = self
            .frame()
            .locals
            .iter()
            .partition::<Vec<_>, _>(|id| is_newer(&self.state.objects[id]));
        ended
            .into_iter()
            .for_each(|id| self.end_for_good(id, false));
        (self.frame_mut().locals, self.frame_mut().stack_level) = (kept, saved);
        Ok(())
    }
}

/// A pointer that is as far past `new` as this one is past `old`.
pub(super) fn moved(pointer: Scalar, old: Term, new: Scalar) -> Scalar {
    Scalar {
        bits: new.bits + (pointer.bits - old),
        poison: pointer.poison,
        origin: new.origin,
    }
}
