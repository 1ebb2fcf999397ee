//! What a pointer points into, and arithmetic on pointers.

use relive_ir::{Flags, IntPredicate, Operand, Type};

use super::state::{ObjectId, Storage, within};
use super::world::GlobalKind;
use super::{Machine, Outcome, unsupported};
use crate::Rule;
use crate::trace::Life;
use relive_term::{Op, Overflow, Scalar, Term, origin};

/// What a pointer is based on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Referent {
    Object(ObjectId),
    /// A global, one of the environment's blocks, or a window.
    Block(Term),
}

impl Machine<'_, '_> {
    /// Follows a provenance's choices until it is one local object, one global, none, or the
    /// environment's.
    pub(super) fn settle_origin(&self, mut origin: Term) -> Outcome<Term> {
        while origin.op() == Op::Ite {
            let names_global = [1, 2]
                .iter()
                .any(|&arm| self.world.global_of(origin.arg(arm)).is_some());
            if origin.bounds().high < origin::NONE.into() && !names_global {
                break;
            }
            origin = origin.arg(if self.decide(origin.arg(0))? { 1 } else { 2 });
        }
        Ok(if self.decide(origin.equals(origin::none()))? {
            origin::none()
        } else {
            origin
        })
    }

    /// A pointer without provenance points to the live object at its address, if that is exposed.
    pub(super) fn referent(&mut self, pointer: Scalar) -> Outcome<Referent> {
        let (origin, address) = (self.settle_origin(pointer.origin)?, pointer.bits);
        if let Some(id) = ObjectId::of(origin) {
            return Ok(Referent::Object(id));
        }
        if origin != origin::none() {
            let is_only_block = self.world.is_general() && !self.world.delegates_objects;
            if self.world.has_inttoptr && is_only_block && self.is_source() {
                // This always holds. Saying so lets the target reach the block by address alone.
                let inside = self.block_admits(origin, address, Term::word(1));
                self.guard(
                    inside.implies(self.world.block_at(address).equals(origin)),
                    Rule::Disjoint,
                )?;
            }
            return Ok(Referent::Block(origin));
        }
        if let Some(id) = self.lent_object_at(address)? {
            return Ok(Referent::Object(id));
        }
        let mut candidates = self.state.objects_in(address);
        candidates.retain(|&id| {
            let object = &self.state.objects[&id];
            object.exposed || object.block().is_some() || self.state.window_on(id).is_some()
        });
        if self.world.is_general()
            && self.world.has_inttoptr
            && !candidates
                .iter()
                .any(|id| self.state.objects[id].is_alive())
        {
            // The address may have been worked out by comparing, without being made from the object's.
            let exposed = self.state.objects.iter().filter(|(id, object)| {
                object.exposed && (!candidates.is_empty() || self.state.window_on(**id).is_none())
            });
            let exposed: Vec<ObjectId> = exposed
                .filter(|(_, object)| object.is_alive() && object.block().is_none())
                .map(|(&id, _)| id)
                .collect();
            candidates.extend(exposed);
        }
        candidates.sort_by_key(|id| self.state.objects[id].lifetime.life as u8);
        for id in candidates {
            let object = &self.state.objects[&id];
            if self.decide((address - object.base).ult(object.extent()))? {
                return Ok(Referent::Object(id));
            }
        }
        for window in self
            .state
            .windows
            .iter()
            .filter(|_| !self.world.is_general())
        {
            let object = &self.state.objects[&window.object];
            let start = object.base.offset(window.offset);
            if object.is_alive()
                && object.block().is_none()
                && self.decide((address - start).ult(window.len))?
            {
                return Ok(Referent::Object(window.object));
            }
        }
        Ok(Referent::Block(match self.world.delegates_objects {
            true => self
                .world
                .unknown_origin(1 << 60, true, &[address, self.state.time]),
            false => self.world.block_at(address),
        }))
    }

    /// The memory behind a `noalias` pointer, if an address with no origin was made from that one's.
    fn lent_object_at(&self, address: Term) -> Outcome<Option<ObjectId>> {
        let is_general = self.world.is_general();
        for (id, object) in self.state.exposed_lent_objects() {
            if is_general && (address - object.base).value().is_some() {
                return Ok(Some(id));
            }
            // In a proof, any block may turn out to be an object that has escaped.
            let is_allowed_for = is_general && self.state.window_on(id).is_some();
            let is_symbolic = object.base.value().is_none();
            let may_be_made = is_general
                || self.world.has_inttoptr
                || (is_symbolic && address.contains(object.base));
            if may_be_made && !is_allowed_for && address.value() != Some(0) {
                return unsupported("a pointer that may be made from the address of a noalias one");
            }
        }
        Ok(None)
    }

    /// Nothing says how large a function is, or what lies before it.
    pub(super) fn refuse_code(&self, referent: Referent) -> Outcome {
        match referent {
            Referent::Block(block)
                if self
                    .world
                    .global_of(block)
                    .is_some_and(|it| it.1.kind == GlobalKind::Function) =>
            {
                unsupported("the code of a function as memory")
            }
            _ => Ok(()),
        }
    }

    /// The first address and the size of what a pointer may move in.
    pub(super) fn limits(&self, referent: Referent) -> (Term, Term) {
        let block = match referent {
            Referent::Block(block) => block,
            Referent::Object(id) => {
                match (&self.state.objects[&id], self.state.objects[&id].block()) {
                    (_, Some(block)) => block,
                    (object, None) => return (object.base, object.size),
                }
            }
        };
        (self.world.block_start(block), self.world.block_size(block))
    }

    /// Whether `len` bytes at `address` could be read without a trap.
    pub(super) fn is_dereferenceable(&mut self, pointer: Scalar, len: Term) -> Outcome<Term> {
        let referent = self.referent(pointer)?;
        self.refuse_code(referent)?;
        let id = match referent {
            Referent::Block(block) => return Ok(self.block_admits(block, pointer.bits, len)),
            Referent::Object(id) => id,
        };
        let object = &self.state.objects[&id];
        let present = Term::boolean(object.lifetime.life != Life::Gone) & !object.freed;
        let inside = object.holds(pointer.bits, len);
        Ok(match object.block() {
            _ if object.sealed => return Err(super::Stop::Sealed),
            Some(block) => {
                present
                    & (inside | self.block_admits_at(self.time_for(id), block, pointer.bits, len))
            }
            None => present & inside,
        })
    }

    /// The time at which the block behind an object must be alive. No one else may free the memory of
    /// a `noalias` argument until it escapes.
    pub(super) fn time_for(&self, id: ObjectId) -> Term {
        match self.state.objects[&id].storage {
            Storage::Lent {
                by_caller: true, ..
            } if self.state.window_on(id).is_none() => self.world.moment(0),
            _ => self.state.time,
        }
    }

    pub(super) fn block_admits(&self, block: Term, address: Term, len: Term) -> Term {
        self.block_admits_at(self.state.time, block, address, len)
    }

    pub(super) fn block_admits_at(
        &self,
        time: Term,
        block: Term,
        address: Term,
        len: Term,
    ) -> Term {
        let kept = Term::all(self.state.freed.iter().map(|&freed| !block.equals(freed)));
        let alive = self.world.block_is_alive(block, time);
        // No block holds null. The source may assume that, and the target need not show it.
        Term::all([
            !address.is_zero() | Term::boolean(!self.is_source()),
            self.world.block_holds(block, address, len),
            alive,
            kept,
        ])
    }

    /// **[value.poison-flag]** for `getelementptr`.
    pub(super) fn element_pointer(
        &mut self,
        flags: Flags,
        ty: &Type,
        base: &Operand,
        indices: &[Operand],
    ) -> Outcome<Scalar> {
        let module = self.program.module;
        let mut pointer = self.scalar(base)?;
        let (mut steps, mut ty, mut stays) = (Vec::new(), ty, Term::boolean(true));
        for (position, operand) in indices.iter().enumerate() {
            let index = self.scalar(operand)?;
            let index = steps
                .iter()
                .fold(index, |index, &step| self.apart_from_use(step, index));
            let index = self.apart_from_use(pointer.bits, index);
            pointer = pointer.poisoned_if(index.poison);
            stays = stays & index.bits.is_zero();
            match module.resolve(ty) {
                _ if position == 0 => {}
                Type::Struct { fields, .. } => {
                    let field = index.bits.as_word().unwrap_or(u64::MAX);
                    let Some(offset) = module.field_offset(ty, field) else {
                        return unsupported(format_args!("this index into {ty}"));
                    };
                    steps.push(Term::word(offset));
                    ty = &fields[field as usize];
                    continue;
                }
                Type::Array { element, .. } => ty = element,
                // Lanes have no padding between them.
                Type::Vector { element, .. }
                    if module.size_in_bits(element)
                        == module.alloc_size(element).map(|it| it * 8) =>
                {
                    ty = element
                }
                _ => return unsupported(format_args!("an index into {ty}")),
            }
            if index.bits.width() > 64 {
                return unsupported("an index wider than a pointer");
            }
            let count = index.bits.sign_extend(64);
            let stride = Term::word(if count.value() == Some(0) {
                0
            } else {
                self.size_of(ty)?
            });
            if flags.inbounds || flags.nusw {
                pointer = pointer.poisoned_if(count.overflows(Overflow::SignedMul, stride));
            }
            if flags.nuw {
                pointer = pointer.poisoned_if(count.overflows(Overflow::UnsignedMul, stride));
            }
            steps.push(count * stride);
        }
        self.advance(pointer, &steps, stays, flags)
    }

    /// Moves a pointer by a constant, within its object.
    pub(super) fn field_pointer(&mut self, pointer: Scalar, offset: u64) -> Outcome<Scalar> {
        let mut flags = Flags::default();
        flags.inbounds = true;
        self.advance(
            pointer,
            &[Term::word(offset)],
            Term::boolean(offset == 0),
            flags,
        )
    }

    /// An address with no origin may be the end of its object, if its first step is down.
    fn referent_of_move(&mut self, pointer: Scalar, steps: &[Term]) -> Outcome<Referent> {
        let may_be_made =
            || self.world.has_inttoptr || self.state.objects.values().any(|it| it.exposed);
        if pointer.origin != origin::none() || !may_be_made() {
            return self.referent(pointer);
        }
        if steps.iter().all(|step| step.value() == Some(0)) {
            return unsupported("an `inbounds` step of no bytes from an integer's address");
        }
        let goes_down = steps.iter().rfold(Term::boolean(false), |later, step| {
            step.is_zero().select(later, step.is_negative())
        });
        let back = Term::word(self.decide(goes_down)?.into());
        self.referent(pointer.with_bits(pointer.bits - back))
    }

    /// The flags ask nothing if the pointer `stays`, which takes indices of zero and not just offsets.
    fn advance(
        &mut self,
        pointer: Scalar,
        steps: &[Term],
        stays: Term,
        flags: Flags,
    ) -> Outcome<Scalar> {
        if stays.is_true() {
            return Ok(pointer);
        }
        let referent = if flags.inbounds && !pointer.poison.is_true() {
            let referent = self.referent_of_move(pointer, steps)?;
            self.refuse_code(referent)?;
            Some(referent)
        } else {
            None
        };
        let in_bounds = |address: Term| {
            let Some(referent) = referent else {
                return Term::boolean(true);
            };
            let (start, size) = self.limits(referent);
            let own = match referent {
                Referent::Object(id) => self.state.objects[&id].holds(address, Term::word(0)),
                Referent::Block(_) => Term::boolean(false),
            };
            own | within(address - start, Term::word(0), size)
        };
        let (mut address, mut sound) = (pointer.bits, vec![in_bounds(pointer.bits)]);
        let mut offset = Term::word(0);
        for &step in steps {
            let next = address + step;
            if flags.nusw && !flags.inbounds {
                sound.push(!offset.overflows(Overflow::SignedAdd, step));
                offset = offset + step;
            }
            // A step that stays in bounds cannot wrap round.
            sound.push(match (flags.inbounds, flags.nusw) {
                (true, _) => in_bounds(next),
                (false, true) => next.ult(address).equals(step.is_negative()),
                (false, false) => Term::boolean(true),
            });
            if flags.nuw {
                sound.push(if flags.inbounds {
                    !step.is_negative()
                } else {
                    address.ule(next)
                });
            }
            address = next;
        }
        if self.is_source()
            && !self.world.is_general()
            && !flags.inbounds
            && pointer.origin == origin::none()
        {
            // A pointer from outside has the provenance of its block, which a bare address does not show.
            self.guard(
                self.world
                    .block_at(address)
                    .equals(self.world.block_at(pointer.bits)),
                Rule::Bounds,
            )?;
        }
        Ok(pointer
            .with_bits(address)
            .poisoned_if(!stays & !Term::all(sound)))
    }

    /// Two terms that compare as these values do, and that fold where the layout settles it.
    ///
    /// **[memory.disjoint]** Pointers into objects that have been alive together differ.
    pub(super) fn comparable(
        &self,
        lhs: Scalar,
        rhs: Scalar,
        predicate: IntPredicate,
    ) -> (Term, Term) {
        use IntPredicate::{Eq, Ne, Uge, Ugt, Ule, Ult};
        let inside = |pointer: Scalar, len| {
            let id = ObjectId::of(pointer.origin)?;
            let object = &self.state.objects[&id];
            let offset = pointer.bits - object.base;
            let fits = within(offset, Term::word(len), object.extent()).is_true();
            (fits && object.block().is_none() && object.freed.is_false()).then_some((id, offset))
        };
        match (predicate, inside(lhs, 0), inside(rhs, 0)) {
            (Ult | Ule | Ugt | Uge, Some(left), Some(right)) if left.0 == right.0 => {
                (left.1, right.1)
            }
            (Eq | Ne, Some((left, _)), Some((right, _)))
                if self.state.were_together(left, right)
                    && inside(lhs, 1).and(inside(rhs, 1)).is_some() =>
            {
                (Term::word(0), Term::word(1))
            }
            _ => (lhs.bits, rhs.bits),
        }
    }
}
