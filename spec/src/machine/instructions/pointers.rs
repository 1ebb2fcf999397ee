//! What a pointer points into, and arithmetic on pointers.

use relive_ir::{Flags, IntPredicate, Operand, Type};
use relive_term::{Op as TermOp, Overflow, Scalar, Term, origin};

use crate::machine::{
    GlobalKind, Machine, MapScalars, ObjectId, Outcome, Referent, Storage, max_size, unsupported,
    when, within,
};

/// An object behind a `noalias` pointer has no size, so no address can be told to lie outside it.
pub fn refuse_address_of_noalias(address: Term) -> Outcome {
    match address.value() {
        Some(0) => Ok(()),
        _ => unsupported("a pointer that may be made from the address of a noalias one"),
    }
}

impl Machine<'_, '_> {
    pub(crate) fn pointer_to(&self, id: ObjectId) -> Scalar {
        Scalar::pointer(self.state.objects[&id].base, id.origin())
    }

    /// Follows a provenance's choices until it is one local object, one global, none, or the
    /// environment's.
    pub(crate) fn settle_origin(&self, mut origin: Term) -> Outcome<Term> {
        while origin.op() == TermOp::Ite {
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

    /// The one of these objects that holds an address. A live one is preferred.
    pub fn object_among(
        &self,
        mut objects: Vec<ObjectId>,
        address: Term,
    ) -> Outcome<Option<ObjectId>> {
        objects.sort_by_key(|id| self.state.objects[id].lifetime.life as u8);
        for id in objects {
            let object = &self.state.objects[&id];
            if self.decide((address - object.base).ult(object.extent()))? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// What a pointer points into, where one from the environment may lead to an object that has escaped.
    pub(crate) fn referent_or_escaped(&mut self, pointer: Scalar) -> Outcome<Referent> {
        Ok(match self.referent(pointer)? {
            Referent::Block(block) => {
                let escaped = self.parties.outside.escaped_as(self, block)?;
                escaped.map_or(Referent::Block(block), Referent::Object)
            }
            object => object,
        })
    }

    /// Nothing says how large a function is, or what lies before it.
    pub(crate) fn refuse_code(&self, referent: Referent) -> Outcome {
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
    pub(crate) fn limits(&self, referent: Referent) -> (Term, Term) {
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
    pub(crate) fn is_dereferenceable(&mut self, pointer: Scalar, len: Term) -> Outcome<Term> {
        let referent = self.referent(pointer)?;
        self.refuse_code(referent)?;
        let id = match referent {
            Referent::Block(block) => return Ok(self.block_admits(block, pointer.bits, len)),
            Referent::Object(id) => id,
        };
        let object = self.object(id)?;
        let present = object.is_present();
        let inside = object.holds(pointer.bits, len);
        Ok(match object.block() {
            Some(block) => {
                present
                    & (inside | self.block_admits_at(self.time_for(id), block, pointer.bits, len))
            }
            None => present & inside,
        })
    }

    /// The time at which the block behind an object must be alive. No one else may free the memory of
    /// a `noalias` argument until it escapes.
    pub(crate) fn time_for(&self, id: ObjectId) -> Term {
        match self.state.objects[&id].storage {
            Storage::NoAlias {
                by_caller: true, ..
            } if self.state.window_on(id).is_none() => self.world.moment(0),
            _ => self.state.time,
        }
    }

    pub fn block_admits(&self, block: Term, address: Term, len: Term) -> Term {
        self.block_admits_at(self.state.time, block, address, len)
    }

    /// Whether a block holds the `len` bytes at `address`, and has not been freed by this time.
    pub(crate) fn block_admits_at(
        &self,
        time: Term,
        block: Term,
        address: Term,
        len: Term,
    ) -> Term {
        let kept = Term::all(self.state.freed.iter().map(|&freed| !block.equals(freed)));
        let alive = match self.world.global_of(block) {
            Some(_) => true.into(),
            None => self.parties.outside.is_alive(self, block, time),
        };
        // No block holds null.
        let is_not_null = self.parties.burden.assumed(&|| !address.is_zero());
        Term::all([
            is_not_null,
            self.world.block_holds(block, address, len),
            alive,
            kept,
        ])
    }

    /// One lane of a `getelementptr`, with the promises of its flags.
    pub(crate) fn element_pointer(
        &mut self,
        flags: Flags,
        ty: &Type,
        base: &Operand,
        indices: &[Operand],
        lane: usize,
    ) -> Outcome<Scalar> {
        let module = self.program.module;
        let mut pointer = self.lane_of(base, lane)?;
        let (mut steps, mut ty, mut stays) = (Vec::new(), ty, Term::boolean(true));
        for (position, operand) in indices.iter().enumerate() {
            let index = self.lane_of(operand, lane)?;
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
                    let Some(offset) = module.field_offset(ty, field).filter(|&it| it < max_size())
                    else {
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
            let width = self.state.layout.index_bits;
            let count = index.bits.resize_signed(width);
            if let wider @ 1.. = index.bits.width().saturating_sub(width) {
                let changes = |restored: Term| !restored.equals(index.bits);
                pointer = pointer.poisoned_if(
                    when(flags.inbounds || flags.nusw, || {
                        changes(count.sign_extend(width + wider))
                    }) | when(flags.nuw, || changes(count.zero_extend(width + wider))),
                );
            }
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
    pub(crate) fn field_pointer(&mut self, pointer: Scalar, offset: i64) -> Outcome<Scalar> {
        let mut flags = Flags::default();
        flags.inbounds = true;
        self.advance(
            pointer,
            &[Term::distance(offset)],
            Term::boolean(offset == 0),
            flags,
        )
    }

    /// An address with no origin may be the end of its object, if its first step is down.
    fn referent_of_move(&mut self, pointer: Scalar, steps: &[Term]) -> Outcome<Referent> {
        let may_be_made =
            || self.world.has_inttoptr || self.state.objects.values().any(|it| it.is_exposed());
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
                Referent::Object(id) => {
                    // A `noalias` pointer may itself be out of bounds.
                    let object = &self.state.objects[&id];
                    object.holds(address, Term::word(0))
                        & Term::boolean(!matches!(object.storage, Storage::NoAlias { .. }))
                }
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
        if !flags.inbounds && pointer.origin == origin::none() {
            self.parties
                .outside
                .move_freely(self, pointer.bits, address)?;
        }
        Ok(pointer
            .with_bits(address)
            .poisoned_if(!stays & !Term::all(sound)))
    }

    /// Two terms that compare as these values do, and that fold where the layout settles it.
    ///
    /// Pointers into objects that have been alive together differ.
    pub(crate) fn comparable(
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

    /// A pointer from the environment is only a window and some bits, which `redirect` cannot move.
    pub(crate) fn refuse_pointers_left_behind(&self) -> Outcome {
        let windows = self.state.windows.iter();
        for window in windows.filter(|it| it.has_moved && it.id != it.object.origin()) {
            let locals = self
                .instruction()
                .op
                .operands()
                .filter_map(Operand::as_local);
            let values = locals.filter_map(|it| self.frame().values.get(&it));
            for scalar in values.flat_map(|it| it.scalars()) {
                if self.decide(scalar.origin.equals(window.id))? {
                    return unsupported("a pointer from the environment to a local that has moved");
                }
            }
        }
        Ok(())
    }

    /// Makes every pointer into `id`, whose first byte was at `old`, point as far past `new`.
    pub(crate) fn redirect(&mut self, id: ObjectId, old: Term, new: Scalar) -> Outcome {
        let (torn, layout) = (std::cell::Cell::new(false), self.state.layout);
        self.state.visit(&mut MapScalars(|scalar: Scalar| {
            match (scalar.origin == id.origin(), layout.is_address(scalar.bits)) {
                (true, true) => moved(scalar, old, new),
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
}

/// A pointer that is as far past `new` as this one is past `old`.
pub(crate) fn moved(pointer: Scalar, old: Term, new: Scalar) -> Scalar {
    Scalar {
        bits: new.bits + (pointer.bits - old),
        poison: pointer.poison,
        origin: new.origin,
    }
}
