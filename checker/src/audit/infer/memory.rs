//! Which objects a pointer may point into, and so which kinds of memory a body touches.

use relive_ir::{
    Access, Attribute, Attributes, Call, Cfg, Coro, Derivation, Instruction, Intrinsic,
    MemoryEffects, Op, Operand, Ordering, Value,
};

use super::{Body, Callee, Evidence};
use crate::audit::promise::{Place, effects_within};

/// An operation's own access to memory.
pub(in crate::audit) fn direct_access(op: &Op) -> Option<(&Operand, Access)> {
    let own = op.memory_access()?;
    match super::control::synchronises(op) {
        true => Some((own.pointer, Access::ReadWrite)),
        false => Some((own.pointer, own.access)),
    }
}

/// The pointers of which an operation's result is a copy, perhaps at an offset.
pub(super) fn copied_pointers(op: &Op) -> Option<Vec<&Operand>> {
    match op {
        Op::Call(call) if op.intrinsic()? == Intrinsic::ThreadLocalAddress => {
            Some(vec![call.arg(0)?])
        }
        _ => op.derived_from(Derivation::ALL),
    }
}

/// The pointer to the frame that a coroutine intrinsic gives another pointer into.
fn frame_pointer(op: &Op) -> Option<Vec<&Operand>> {
    let call = op.as_call()?;
    let index = match Intrinsic::called_by(call)? {
        Intrinsic::Coro(Coro::Begin | Coro::Free) => 1,
        Intrinsic::Coro(Coro::Promise) => 0,
        _ => return None,
    };
    Some(vec![call.arg(index)?])
}

/// What an access does to memory beside its own bytes.
fn side_effects(op: &Op) -> MemoryEffects {
    let own = match (op, op.memory_access()) {
        (Op::CmpXchg(it), _) if it.failure != Ordering::Monotonic => return MemoryEffects::ANY,
        (Op::Fence { .. } | Op::VaArg { .. }, _) => return MemoryEffects::ANY,
        _ if op.runs_personality() => return MemoryEffects::ANY,
        (_, None) => return MemoryEffects::NONE,
        (_, Some(own)) => own,
    };
    match own.ordering {
        None | Some(Ordering::Unordered | Ordering::Monotonic) if own.volatile => MemoryEffects {
            inaccessiblemem: Access::ReadWrite,
            ..MemoryEffects::NONE
        },
        None | Some(Ordering::Unordered | Ordering::Monotonic) => MemoryEffects::NONE,
        // It orders the accesses of all other memory.
        Some(_) => MemoryEffects::ANY,
    }
}

/// The kinds of object that a pointer may be based on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::audit) enum Object {
    Alloca,
    /// Null, undef or poison.
    Nothing,
    /// The copy that a `byval` parameter points to.
    Copy,
    Argument,
    Constant,
    Variable,
    /// A new allocation.
    Fresh,
    Untracked,
}

impl<'a> Body<'a> {
    /// What `pointer` is based on: parameters, allocas, constants, and results of loads and calls.
    pub(in crate::audit) fn bases(&self, pointer: &'a Operand) -> Vec<&'a Operand> {
        self.definitions.bases([pointer], |op| {
            copied_pointers(op).or_else(|| frame_pointer(op).filter(|_| !self.allocates(op)))
        })
    }

    pub(in crate::audit) fn object(&self, base: &'a Operand) -> Object {
        match (&base.value, self.definitions.of(base)) {
            (Value::Null | Value::Undef | Value::Poison, _) => Object::Nothing,
            (_, Some(Op::Alloca { .. })) => Object::Alloca,
            (Value::Local(id), None) => {
                let mut params = self.function.params.iter();
                match params.any(|p| p.id == *id && p.attrs.is_by_value()) {
                    true => Object::Copy,
                    false => Object::Argument,
                }
            }
            (Value::Global(name), _) => match self.module.global(name) {
                Some(global) if global.constant => Object::Constant,
                _ => Object::Variable,
            },
            (_, Some(op)) if self.allocates(op) => Object::Fresh,
            _ => Object::Untracked,
        }
    }

    /// Whether `op` only makes another pointer from its operands.
    pub(in crate::audit) fn copies_pointers(op: &Op) -> bool {
        copied_pointers(op).is_some()
    }

    /// The objects that `pointer` may point into.
    pub(in crate::audit) fn objects(&self, pointer: &'a Operand) -> impl Iterator<Item = Object> {
        self.bases(pointer)
            .into_iter()
            .map(|base| self.object(base))
    }

    fn allocates(&self, op: &Op) -> bool {
        op.as_call().is_some_and(|call| {
            let callee = Callee::of(self.module, call);
            callee.at(Place::Result).has(&Attribute::NoAlias)
        })
    }

    pub(super) fn keeps_effects(&self, limit: MemoryEffects) -> Evidence {
        // A callee that finds an argument in memory takes its bytes for other memory.
        let mut pointers = (self.function.params.iter()).filter(|it| it.ty.scalar().is_ptr());
        let leaks = limit.argmem.intersect(limit.other) != limit.other
            && pointers.any(|param| self.uses(param.id).escapes());
        let of_op = |op: &'a Op| {
            let Some(call) = op.as_call() else {
                let is_within = |(pointer, access)| self.access_within(pointer, access, limit);
                let holds = effects_within(side_effects(op), limit)
                    && direct_access(op).is_none_or(is_within);
                return Evidence::unless(holds, Evidence::Against);
            };
            let callee = Callee::of(self.module, call);
            let mut arguments = call.args.iter().map(|it| &it.operand).enumerate();
            let through_arguments = arguments.all(|(index, argument)| {
                !argument.ty.scalar().is_ptr()
                    || self.access_within(argument, callee.access(index), limit)
            });
            let elsewhere = MemoryEffects {
                argmem: if leaks {
                    callee.effects().other
                } else {
                    Access::None
                },
                ..callee.effects()
            };
            if through_arguments && effects_within(elsewhere, limit) {
                return Evidence::Holds;
            }
            // Otherwise it may matter which pointer an argument is based on, which no callee can tell.
            let is_callees = through_arguments || limit.argmem == limit.other;
            match is_callees && !callee.is_intrinsic() {
                true => Evidence::UpToCallees,
                false => Evidence::Against,
            }
        };
        let all = self.function.ops().map(of_op);
        all.fold(Evidence::Holds, Evidence::max)
    }

    fn access_within(&self, pointer: &'a Operand, access: Access, limit: MemoryEffects) -> bool {
        let allows = |allowed: Access| allowed.intersect(access) == access;
        let elsewhere = limit.other.intersect(limit.errnomem);
        self.objects(pointer).all(|object| match object {
            // A write to a constant is undefined whatever is promised.
            Object::Alloca | Object::Nothing | Object::Constant => true,
            Object::Argument | Object::Copy => allows(limit.argmem),
            Object::Fresh => allows(limit.other),
            Object::Variable => allows(elsewhere),
            Object::Untracked => allows(limit.argmem.intersect(elsewhere)),
        })
    }

    /// Whether each result is null or a new allocation to which no other pointer is kept.
    pub(super) fn returns_fresh(&self) -> bool {
        let results = self.function.ops().filter_map(|op| match op {
            Op::Ret { value } => value.as_ref(),
            _ => None,
        });
        let is_fresh = |base: &'a Operand| match (base.as_local(), self.definitions.of(base)) {
            (Some(id), Some(op)) if self.allocates(op) || matches!(op, Op::Alloca { .. }) => {
                !self.uses(id).escapes()
            }
            _ => matches!(base.value, Value::Null | Value::Undef | Value::Poison),
        };
        results.flat_map(|result| self.bases(result)).all(is_fresh)
    }

    /// Whether, during `call`, only the argument at `index` can reach what it points to.
    pub(in crate::audit) fn passes_exclusively(&self, call: &'a Call, index: usize) -> bool {
        let Some(argument) = call.args.get(index) else {
            return false;
        };
        let earlier = self.instructions_before(call, |_| false);
        let is_own = |base: &'a Operand| match (self.object(base), base.as_local()) {
            (Object::Nothing | Object::Constant, _) => true,
            (Object::Variable | Object::Untracked, _) | (_, None) => false,
            (object, Some(id)) => {
                let mut params = self.function.params.iter();
                let uses = self.uses_among(&earlier, id);
                let passed = call.args.iter().filter(|it| uses.includes(&it.operand));
                (object != Object::Argument
                    || params.any(|it| it.id == id && it.attrs.has(&Attribute::NoAlias)))
                    && !uses.escapes()
                    && passed.count() == 1
            }
        };
        self.bases(&argument.operand).into_iter().all(is_own)
    }

    /// The instructions that may run before `call` does, with no `barrier` in between. In a loop, the call
    /// is one of them.
    fn instructions_before(
        &self,
        call: &Call,
        barrier: impl Fn(&'a Instruction) -> bool,
    ) -> Vec<&'a Instruction> {
        let function = self.function;
        let is_it = |i: &Instruction| i.op.as_call().is_some_and(|it| std::ptr::eq(it, call));
        let home = function
            .block_ids()
            .find_map(|block| Some((block, function[block].instructions.iter().position(is_it)?)));
        let Some(home) = home else {
            return function.instructions().collect();
        };
        let cfg = Cfg::new(function);
        let mut seen = vec![false; function.blocks.len()];
        let (mut found, mut pending) = (Vec::new(), vec![home]);
        while let Some((block, end)) = pending.pop() {
            let earlier = &function[block].instructions[..end];
            let first = earlier.iter().rposition(&barrier).map_or(0, |at| at + 1);
            found.extend(&earlier[first..]);
            for block in cfg.predecessors(block) {
                if first == 0 && !std::mem::replace(&mut seen[block.index()], true) {
                    pending.push((block, function[block].instructions.len()));
                }
            }
        }
        found
    }

    /// Whether the markers leave `alloca` alive on every path to `call`.
    fn is_alive_at(&self, alloca: &'a Operand, call: &Call) -> bool {
        let marked = |it: &'a Instruction, marker| {
            let argument = it.op.as_call()?.args.last()?;
            (it.op.intrinsic() == Some(marker)).then_some(&argument.operand)
        };
        let may_mark = |it: &'a Instruction, marker| {
            marked(it, marker).is_some_and(|pointer| self.bases(pointer).contains(&alloca))
        };
        let starts = |it: &'a Instruction| {
            marked(it, Intrinsic::LifetimeStart)
                .is_some_and(|pointer| self.root_and_offset(pointer) == (alloca, 0))
        };
        let begins_dead = self
            .function
            .instructions()
            .any(|it| may_mark(it, Intrinsic::LifetimeStart));
        !self
            .instructions_before(call, starts)
            .into_iter()
            .any(|it| {
                may_mark(it, Intrinsic::LifetimeEnd)
                    || (begins_dead && it.result == alloca.as_local())
            })
    }

    /// How many bytes `writable` covers among these attributes.
    pub(in crate::audit) fn writable_size(&self, attributes: &Attributes) -> i128 {
        let sizes = attributes.iter().filter_map(|attribute| match attribute {
            Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size) => {
                Some(*size)
            }
            Attribute::StructRet(ty) | Attribute::ByRef(ty) => self.module.store_size(ty),
            _ => None,
        });
        sizes.max().unwrap_or(0).into()
    }

    /// Whether the bytes that `writable` promises of the argument at `index` may be written when `call` begins.
    pub(in crate::audit) fn is_writable(&self, call: &'a Call, index: usize) -> bool {
        let (callee, pointer) = (Callee::of(self.module, call), &call.args[index].operand);
        let earlier = self.instructions_before(call, |_| false);
        // Another thread may be reading what has escaped.
        let escapes = |id| self.uses_among(&earlier, id).escapes();
        let mut bases = self.bases(pointer).into_iter();
        let is_noalias = |it| callee.at(Place::Param(it)).has(&Attribute::NoAlias);
        self.takes_stores(call, pointer, &callee.at(Place::Param(index)))
            && !bases.any(|base| base.as_local().is_some_and(escapes))
            // The store is the callee's, so its other promises bind it.
            && callee.access(index).writes()
            && (!(0..call.args.len()).any(is_noalias) || self.passes_exclusively(call, index))
    }

    /// Whether the function may store to the bytes that `attributes` promise at `pointer` as `call` begins, if no
    /// other thread is using what it has let escape.
    pub(in crate::audit) fn takes_stores(
        &self,
        call: &Call,
        pointer: &'a Operand,
        attributes: &Attributes,
    ) -> bool {
        let (root, offset) = self.root_and_offset(pointer);
        let end = offset + self.writable_size(attributes);
        let has_synchronised = || {
            let earlier = self.instructions_before(call, |_| false);
            earlier.iter().any(|it| self.may_synchronise(&it.op))
        };
        (self.bases(pointer).into_iter()).all(|base| match self.object(base) {
            Object::Alloca => self.is_alive_at(base, call),
            Object::Fresh | Object::Nothing => true,
            // The function's own promises cover its copy.
            Object::Copy => self.function.params.iter().any(|param| {
                let argmem = self.function.attrs.memory_effects().argmem;
                base.as_local() == Some(param.id)
                    && param.attrs.pointer_access().intersect(argmem) == Access::ReadWrite
            }),
            Object::Argument => self.function.params.iter().any(|param| {
                root.as_local() == Some(param.id)
                    && param.attrs.has(&Attribute::Writable)
                    && (param.attrs.has(&Attribute::NoAlias) || !has_synchronised())
                    && offset >= 0
                    && end <= self.writable_size(&param.attrs)
            }),
            Object::Constant | Object::Variable | Object::Untracked => false,
        })
    }
}
