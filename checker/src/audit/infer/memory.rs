//! Which objects a pointer may point into, and so which kinds of memory a body touches.

use relive_ir::{Access, Attribute, CaptureSet, CastOp, MemoryEffects, Op, Operand, Value};

use super::{Body, Callee, Evidence};
use crate::audit::promise::{Place, Promise, effects_within};

/// An operation's own access to memory.
pub(super) fn direct_access(op: &Op) -> Option<(&Operand, Access)> {
    let or_both = |access| match super::control::synchronises(op) {
        true => Access::ReadWrite,
        false => access,
    };
    match op {
        Op::Load { ptr, .. } => Some((ptr, or_both(Access::Read))),
        Op::Store { ptr, .. } => Some((ptr, or_both(Access::Write))),
        Op::AtomicRmw { ptr, .. } => Some((ptr, Access::ReadWrite)),
        Op::CmpXchg(exchange) => Some((&exchange.ptr, Access::ReadWrite)),
        _ => None,
    }
}

/// The pointers of which an operation's result is a copy, perhaps at an offset.
pub(super) fn copied_pointers(op: &Op) -> Option<Vec<&Operand>> {
    match op {
        Op::GetElementPtr { base: value, .. } | Op::Freeze { value } => Some(vec![value]),
        Op::Cast {
            op: CastOp::Bitcast | CastOp::AddrSpaceCast,
            value,
            ..
        } => Some(vec![value]),
        Op::Select {
            if_true, if_false, ..
        } => Some(vec![if_true, if_false]),
        Op::Phi { incoming, .. } => Some(incoming.iter().map(|(value, _)| value).collect()),
        Op::Call(call) if call.callee_name()?.starts_with("llvm.threadlocal.address") => {
            Some(vec![&call.args.first()?.operand])
        }
        _ => None,
    }
}

/// The kinds of object that memory effects tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    /// An alloca, or nothing at all.
    Local,
    Argument,
    Constant,
    /// A global, or a new allocation.
    Other,
    Untracked,
}

impl<'a> Body<'a> {
    /// What `pointer` is based on: parameters, allocas, constants, and results of loads and calls.
    fn bases(&self, pointer: &'a Operand) -> Vec<&'a Operand> {
        let (mut pending, mut seen, mut bases) = (vec![pointer], Vec::new(), Vec::new());
        while let Some(pointer) = pending.pop() {
            if seen.contains(&&pointer.value) {
                continue;
            }
            seen.push(&pointer.value);
            match self.definition(pointer).and_then(copied_pointers) {
                Some(copied) => pending.extend(copied),
                None => bases.push(pointer),
            }
        }
        bases
    }

    fn object(&self, base: &'a Operand) -> Object {
        match (&base.value, self.definition(base)) {
            (Value::Null | Value::Undef | Value::Poison, _) => Object::Local,
            (_, Some(Op::Alloca { .. })) => Object::Local,
            (Value::Local(id), None) => {
                let mut params = self.function.params.iter();
                match params.any(|p| p.id == *id && p.attrs.named("byval").is_some()) {
                    true => Object::Local,
                    false => Object::Argument,
                }
            }
            (Value::Global(name), _) => match self.module.global(name) {
                Some(global) if global.constant => Object::Constant,
                _ => Object::Other,
            },
            (_, Some(op)) if self.allocates(op) => Object::Other,
            _ => Object::Untracked,
        }
    }

    fn allocates(&self, op: &Op) -> bool {
        op.as_call()
            .is_some_and(|call| Callee::of(self.module, call).has(Place::Result, "noalias"))
    }

    pub(super) fn keeps_effects(&self, promise: Promise<'_>) -> Evidence {
        let limit = promise.effects();
        // `MemoryEffects` folds `errnomem` into `other`, but it allows no access of the body's own.
        let own_limit = match promise.attribute {
            Attribute::Memory(memory) => MemoryEffects {
                other: memory.default.unwrap_or(Access::None),
                ..limit
            },
            _ => limit,
        };
        let of_op = |op: &'a Op| {
            if let Some((pointer, access)) = direct_access(op) {
                return self.access_within(pointer, access, own_limit);
            }
            let Some(call) = op.as_call() else {
                let is_opaque = matches!(op, Op::Fence { .. } | Op::VaArg { .. });
                return Evidence::unless(
                    !is_opaque || limit == MemoryEffects::ANY,
                    Evidence::Against,
                );
            };
            let callee = Callee::of(self.module, call);
            let pointers = call
                .args
                .iter()
                .enumerate()
                .filter(|(_, a)| a.operand.ty.scalar().is_ptr());
            let through_arguments = pointers
                .map(|(index, a)| self.access_within(&a.operand, callee.access(index), own_limit))
                .fold(Evidence::Holds, Evidence::max);
            let elsewhere = MemoryEffects {
                argmem: Access::None,
                ..callee.effects()
            };
            match Evidence::unless(effects_within(elsewhere, limit), Evidence::UpToCallees) {
                evidence if callee.is_intrinsic() => evidence.max(through_arguments),
                evidence => evidence.max(through_arguments.min(Evidence::UpToCallees)),
            }
        };
        let all = self.function.instructions().map(|i| of_op(&i.op));
        all.fold(Evidence::Holds, Evidence::max)
    }

    fn access_within(
        &self,
        pointer: &'a Operand,
        access: Access,
        limit: MemoryEffects,
    ) -> Evidence {
        let allows = |allowed: Access| allowed.intersect(access) == access;
        if allows(limit.argmem.intersect(limit.other)) {
            return Evidence::Holds;
        }
        let of_base = |base| match self.object(base) {
            // A write to a constant is undefined whatever is promised.
            Object::Local | Object::Constant => Evidence::Holds,
            Object::Argument => Evidence::unless(allows(limit.argmem), Evidence::Against),
            Object::Other => Evidence::unless(allows(limit.other), Evidence::Against),
            Object::Untracked => Evidence::Untracked,
        };
        let bases = self.bases(pointer).into_iter();
        bases.map(of_base).fold(Evidence::Holds, Evidence::max)
    }

    /// Whether each result is null or a new allocation to which no other pointer is kept.
    pub(super) fn returns_fresh(&self) -> bool {
        let results = self.function.instructions().filter_map(|i| match &i.op {
            Op::Ret { value } => value.as_ref(),
            _ => None,
        });
        let is_fresh = |base: &'a Operand| match (base.as_local(), self.definition(base)) {
            (Some(id), Some(op)) if self.allocates(op) || matches!(op, Op::Alloca { .. }) => {
                !self.uses(id).escapes()
            }
            _ => matches!(base.value, Value::Null | Value::Undef | Value::Poison),
        };
        results.flat_map(|result| self.bases(result)).all(is_fresh)
    }

    /// Whether, during `call`, only the argument at `index` can reach what it points to.
    pub(in crate::audit) fn passes_exclusively(
        &self,
        call: &'a relive_ir::Call,
        index: usize,
    ) -> Evidence {
        let Some(argument) = call.args.get(index) else {
            return Evidence::Against;
        };
        let others = call
            .args
            .iter()
            .enumerate()
            .filter(|(other, a)| *other != index && a.operand.ty.is_ptr());
        let others: Vec<_> = others.flat_map(|(_, a)| self.bases(&a.operand)).collect();
        let of_base = |base: &'a Operand| match (base.as_local(), self.object(base)) {
            _ if others.contains(&base) => Evidence::Against,
            (Some(id), object) => {
                let is_noalias =
                    |p: &relive_ir::Param| p.id == id && p.attrs.has(&Attribute::NoAlias);
                let is_own = matches!(object, Object::Local | Object::Other)
                    || self.function.params.iter().any(is_noalias);
                let uses = self.uses(id);
                if !is_own || uses.captured.other != CaptureSet::NONE {
                    Evidence::Untracked
                } else {
                    let is_kept_elsewhere =
                        uses.keepers.iter().any(|&other| !std::ptr::eq(other, call));
                    Evidence::unless(!is_kept_elsewhere, Evidence::UpToCallees)
                }
            }
            (None, Object::Local | Object::Constant) => Evidence::Holds,
            (None, _) => Evidence::Against,
        };
        let bases = self.bases(&argument.operand).into_iter();
        bases.map(of_base).fold(Evidence::Holds, Evidence::max)
    }
}
