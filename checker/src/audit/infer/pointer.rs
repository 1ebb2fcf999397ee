//! What a body does with one pointer and with those derived from it.

use relive_ir::{
    Access, Attribute, Call, CaptureSet, Captures, Coro, Instruction, IntPredicate, LocalId, Op,
    Operand, Use, Value,
};

use super::memory::{copied_pointers, direct_access};
use super::{Body, Callee, Evidence};

pub(in crate::audit) struct Uses {
    /// By local: whether it may be based on the pointer.
    derived: Vec<bool>,
    access: Access,
    access_by_calls: Access,
    pub(super) captured: Captures,
    pub(super) captured_by_calls: Captures,
}

impl Uses {
    pub(in crate::audit) fn includes(&self, operand: &Operand) -> bool {
        operand
            .as_local()
            .is_some_and(|id| self.derived[id.index()])
    }

    /// Whether a copy that gives access may be left in memory.
    pub(in crate::audit) fn escapes(&self) -> bool {
        (self.captured.other | self.captured_by_calls.other).rights() != Access::None
    }

    pub(in crate::audit) fn within(&self, limit: Access) -> Evidence {
        let unless = |access: Access, evidence| {
            Evidence::unless(limit.intersect(access) == access, evidence)
        };
        let by_calls = self
            .access_by_calls
            .union(self.captured_by_calls.other.rights());
        unless(self.access, Evidence::Against)
            .max(unless(self.captured.other.rights(), Evidence::Against))
            .max(unless(by_calls, Evidence::UpToCallees))
    }
}

impl<'a> Body<'a> {
    pub(in crate::audit) fn uses(&self, pointer: LocalId) -> Uses {
        let instructions = Vec::from_iter(self.function.instructions());
        let mut uses = self.uses_among(&instructions, pointer);
        // A coroutine keeps its arguments in its frame, and may use them once the call is over.
        let function = self.function;
        if function.params.iter().any(|it| it.id == pointer)
            && function.ops().any(|op| op.is_coro(Coro::Suspend))
            && function.operands().any(|it| uses.includes(it))
        {
            uses.captured.other = CaptureSet::ALL;
        }
        uses
    }

    pub(super) fn uses_among(&self, instructions: &[&'a Instruction], pointer: LocalId) -> Uses {
        let mut uses = Uses {
            derived: vec![false; self.function.locals.len()],
            access: Access::None,
            access_by_calls: Access::None,
            captured: Captures::NONE,
            captured_by_calls: Captures::NONE,
        };
        uses.derived[pointer.index()] = true;
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for instruction in instructions {
                let op = &instruction.op;
                if op.operands().any(|operand| uses.includes(operand))
                    && self.note(op, pointer, &mut uses)
                    && let Some(result) = instruction.result
                {
                    grew |= !std::mem::replace(&mut uses.derived[result.index()], true);
                }
            }
        }
        uses
    }

    /// Records an operation that uses the pointer, and says whether its result is based on it.
    fn note(&self, op: &'a Op, root: LocalId, uses: &mut Uses) -> bool {
        if copied_pointers(op).is_some() {
            return true;
        }
        if let Some(call) = op.as_call() {
            return self.note_call(call, uses);
        }
        for (operand, how) in op.uses() {
            match how {
                _ if !uses.includes(operand) => {}
                Use::Access(own) => {
                    let access = direct_access(op).map_or(own.access, |(_, access)| access);
                    uses.access = uses.access.union(access);
                    if own.volatile {
                        uses.captured.other |= CaptureSet::ADDRESS;
                    }
                }
                Use::Return => uses.captured.ret = CaptureSet::ALL,
                Use::Compare(_) if !self.is_null_test(op, root) => {
                    uses.captured.other |= CaptureSet::ADDRESS
                }
                Use::Compare(_) if self.is_known_not_null(root) => {}
                Use::Compare(_) => uses.captured.other |= CaptureSet::ADDRESS_IS_NULL,
                Use::Derive(_) | Use::Store(_) | Use::Argument(..) | Use::Other => {
                    uses.captured.other = CaptureSet::ALL
                }
            }
        }
        false
    }

    /// Whether `op` only asks whether `root` itself is null.
    fn is_null_test(&self, op: &'a Op, root: LocalId) -> bool {
        matches!(op, Op::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, lhs, rhs, .. }
            if rhs.value == Value::Null && self.strip_casts(lhs).as_local() == Some(root))
    }

    fn note_call(&self, call: &'a Call, uses: &mut Uses) -> bool {
        let callee = Callee::of(self.module, call);
        let mut bundled = call.bundles.iter().flat_map(|bundle| &bundle.operands);
        if bundled.any(|operand| uses.includes(operand)) && !callee.is_intrinsic() {
            uses.captured.other = CaptureSet::ALL;
        }
        let mut is_returned = false;
        for (index, argument) in call.args.iter().enumerate() {
            if !uses.includes(&argument.operand) {
                continue;
            }
            let access = match callee.is_intrinsic() {
                true => &mut uses.access,
                false => &mut uses.access_by_calls,
            };
            *access = access.union(callee.access(index));
            let captures = callee.captures(index);
            if callee.is_transfer() && callee.is_volatile() {
                uses.captured.other |= CaptureSet::ADDRESS;
            }
            uses.captured_by_calls.other |= captures.other;
            is_returned |= captures.ret != CaptureSet::NONE;
        }
        is_returned
    }

    fn strip_casts(&self, mut pointer: &'a Operand) -> &'a Operand {
        // Bounded, because a cast in an unreachable block may be its own operand.
        for _ in 0..8 {
            match self.definitions.of(pointer) {
                Some(Op::Cast { value, .. }) => pointer = value,
                _ => break,
            }
        }
        pointer
    }

    fn is_known_not_null(&self, local: LocalId) -> bool {
        let says_so =
            |it: &Attribute| matches!(it, Attribute::NonNull | Attribute::Dereferenceable(_));
        let mut params = self.function.params.iter();
        params.any(|it| it.id == local && it.attrs.iter().any(says_so))
    }
}
