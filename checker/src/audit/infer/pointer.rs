//! What a body does with one pointer and with those derived from it.

use relive_ir::{
    Access, Attribute, Call, CaptureSet, Captures, Coro, Instruction, IntPredicate, Intrinsic,
    LocalId, Op, Operand, Value,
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

pub(super) const ADDRESS: CaptureSet = CaptureSet {
    address: true,
    address_is_null: true,
    ..CaptureSet::NONE
};

const NULLNESS: CaptureSet = CaptureSet {
    address_is_null: true,
    ..CaptureSet::NONE
};

fn add(set: &mut CaptureSet, more: CaptureSet) {
    set.address |= more.address;
    set.address_is_null |= more.address_is_null;
    set.provenance |= more.provenance;
    set.read_provenance |= more.read_provenance;
}

/// What a captured copy may be used for.
fn rights(set: CaptureSet) -> Access {
    match (set.provenance, set.read_provenance) {
        (true, _) => Access::ReadWrite,
        (false, true) => Access::Read,
        (false, false) => Access::None,
    }
}

impl Uses {
    pub(in crate::audit) fn includes(&self, operand: &Operand) -> bool {
        operand
            .as_local()
            .is_some_and(|id| self.derived[id.index()])
    }

    /// Whether a copy that gives access may be left in memory.
    pub(in crate::audit) fn escapes(&self) -> bool {
        rights(self.captured.other).union(rights(self.captured_by_calls.other)) != Access::None
    }

    pub(in crate::audit) fn within(&self, limit: Access) -> Evidence {
        let unless = |access: Access, evidence| {
            Evidence::unless(limit.intersect(access) == access, evidence)
        };
        let by_calls = self
            .access_by_calls
            .union(rights(self.captured_by_calls.other));
        unless(self.access, Evidence::Against)
            .max(unless(rights(self.captured.other), Evidence::Against))
            .max(unless(by_calls, Evidence::UpToCallees))
    }
}

impl<'a> Body<'a> {
    pub(in crate::audit) fn uses(&self, pointer: LocalId) -> Uses {
        let instructions = Vec::from_iter(self.function.instructions());
        let mut uses = self.uses_among(&instructions, pointer);
        // A coroutine keeps its arguments in its frame, and may use them once the call is over.
        let suspends = self
            .callees()
            .any(|it| Intrinsic::called_by(it.call) == Some(Intrinsic::Coro(Coro::Suspend)));
        let is_used = || {
            instructions
                .iter()
                .flat_map(|it| it.op.operands())
                .any(|it| uses.includes(it))
        };
        if suspends && self.function.params.iter().any(|it| it.id == pointer) && is_used() {
            add(&mut uses.captured.other, CaptureSet::ALL);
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
        let mut unexplained = op
            .operands()
            .filter(|operand| uses.includes(operand))
            .count();
        if let Some((_, access)) = direct_access(op).filter(|(pointer, _)| uses.includes(pointer)) {
            uses.access = uses.access.union(access);
            unexplained -= 1;
        }
        match op {
            Op::Ret { .. } => add(&mut uses.captured.ret, CaptureSet::ALL),
            Op::ICmp {
                predicate,
                lhs,
                rhs,
                ..
            } => {
                let is_null_test = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
                    && rhs.value == Value::Null
                    && self.strip_casts(lhs).as_local() == Some(root);
                if !is_null_test {
                    add(&mut uses.captured.other, ADDRESS);
                } else if !self.is_known_not_null(root) {
                    add(&mut uses.captured.other, NULLNESS);
                }
            }
            _ if unexplained > 0 => add(&mut uses.captured.other, CaptureSet::ALL),
            Op::Load { volatile: true, .. }
            | Op::Store { volatile: true, .. }
            | Op::AtomicRmw { volatile: true, .. } => {
                add(&mut uses.captured.other, ADDRESS);
            }
            Op::CmpXchg(exchange) if exchange.volatile => add(&mut uses.captured.other, ADDRESS),
            _ => {}
        }
        false
    }

    fn note_call(&self, call: &'a Call, uses: &mut Uses) -> bool {
        let callee = Callee::of(self.module, call);
        let mut bundled = call.bundles.iter().flat_map(|bundle| &bundle.operands);
        if bundled.any(|operand| uses.includes(operand)) && !callee.is_intrinsic() {
            add(&mut uses.captured.other, CaptureSet::ALL);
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
                add(&mut uses.captured.other, ADDRESS);
            }
            add(&mut uses.captured_by_calls.other, captures.other);
            if call.return_type.is_ptr() {
                is_returned |= captures.ret != CaptureSet::NONE;
            } else {
                // An integer or an aggregate carries the pointer where it cannot be followed.
                add(&mut uses.captured_by_calls.other, captures.ret);
            }
        }
        is_returned
    }

    fn strip_casts(&self, mut pointer: &'a Operand) -> &'a Operand {
        // Bounded, because a cast in an unreachable block may be its own operand.
        for _ in 0..8 {
            match self.definition(pointer) {
                Some(Op::Cast { value, .. }) => pointer = value,
                _ => break,
            }
        }
        pointer
    }

    fn is_known_not_null(&self, local: LocalId) -> bool {
        let mut attributes = self
            .function
            .params
            .iter()
            .filter(|p| p.id == local)
            .flat_map(|p| p.attrs.iter());
        attributes.any(|attribute| {
            matches!(
                attribute,
                Attribute::NonNull | Attribute::Dereferenceable(_)
            )
        })
    }
}
