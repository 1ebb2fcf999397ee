//! Intrinsics whose answer hangs on what the compiler knows, and `llvm.ptrmask`.

use relive_ir::{Call, Value as Constant};
use relive_term::{Scalar, Term, origin};

use super::refuse_intrinsic;
use crate::machine::{
    Extent, GlobalKind, Machine, ObjectId, Outcome, Referent, Storage, Value, unsupported,
};

impl Machine<'_, '_> {
    /// `llvm.is.constant` is true of a literal, and false of an address. Anything else may have become one, or not.
    pub(crate) fn is_constant(&mut self, call: &Call) -> Outcome<Value> {
        Ok(match call.arg(0).and_then(|it| it.is_manifest()) {
            Some(answer) => Scalar::defined(answer.into()),
            None => self.freeze(Scalar::poison(1)),
        }
        .into())
    }

    /// `llvm.objectsize` gives any lower or any upper bound on the bytes from a pointer to its object's end.
    pub(crate) fn object_size(&mut self, call: &Call) -> Outcome<Value> {
        let width = self.lane_width(&call.return_type)?;
        let [pointer, is_lower, null_is_unknown, _] = self.scalar_arguments(call)?[..] else {
            return refuse_intrinsic(call);
        };
        let is_known = pointer.poison.is_false() && width >= self.state.layout.index_bits;
        let unknown = is_lower
            .bits
            .select(Term::constant(width, 0), Term::constant(width, u128::MAX));
        if is_known && pointer == self.null() {
            // Passes take an allocation for one that succeeds.
            let is_computed = call.arg(0).is_some_and(|it| it.value != Constant::Null);
            let what = "`llvm.objectsize` of a pointer that turns out to be null";
            self.library().dispute(self, is_computed.into(), what)?;
            let size = null_is_unknown.bits.select(unknown, unknown.like(0));
            return Ok(Scalar::defined(size).into());
        }
        let Some(referent) = self.sole_referent(pointer).filter(|_| is_known) else {
            if self.parties.chooser.may_not_know(self) {
                return Ok(Scalar::defined(unknown).into());
            }
            return unsupported("`llvm.objectsize` of what is not plainly a local or a global");
        };
        let (start, size) = self.limits(referent);
        let offset = pointer.bits - start;
        let left = offset
            .ule(size)
            .select(size - offset, Term::word(0))
            .zero_extend(width);
        let bound = self.freeze(Scalar::poison(width)).bits;
        let holds = is_lower.bits.select(bound.ule(left), left.ule(bound));
        Ok(Scalar::defined(holds.select(bound, unknown)).into())
    }

    /// What a pointer points into, if that is an alloca, an allocation or a variable whose size is exact.
    fn sole_referent(&self, pointer: Scalar) -> Option<Referent> {
        if let Some(id) = ObjectId::of(pointer.origin) {
            let object = &self.state.objects[&id];
            let is_own = matches!(object.storage, Storage::Stack { .. } | Storage::Heap);
            return (is_own && object.frame.is_none()).then_some(Referent::Object(id));
        }
        let (_, global) = self.world.global_of(pointer.origin)?;
        let is_variable = matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant);
        (is_variable && global.extent == Extent::Exact).then_some(Referent::Block(pointer.origin))
    }

    /// `llvm.ptrmask` clears bits of an address, and keeps the provenance.
    pub(crate) fn mask_pointer(&mut self, call: &Call) -> Outcome<Value> {
        let [pointer, mask] = self.scalar_arguments(call)?[..] else {
            return refuse_intrinsic(call);
        };
        if pointer.bits.width() != mask.bits.width() {
            return refuse_intrinsic(call);
        }
        // As a step back, the offset into the object stays plain to see.
        let address = pointer.bits - (pointer.bits & !mask.bits);
        if pointer.origin == origin::none() {
            (self.parties.outside).move_freely(self, pointer.bits, address)?;
        }
        Ok(pointer.with_bits(address).poisoned_if(mask.poison).into())
    }

    /// `llvm.sideeffect` does nothing, but lets a loop run for ever that would have to end.
    pub(crate) fn side_effect(&self) -> Outcome<Value> {
        let mut codes = self.state.frames().map(|it| &it.code);
        match codes.any(|code| code.function.block_ids().any(|it| code.is_loop_head(it))) {
            true => unsupported("`llvm.sideeffect` in or below a function with a loop"),
            false => Ok(Value::VOID),
        }
    }
}
