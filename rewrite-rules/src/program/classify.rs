//! What each instruction may do to the objects, and which statement of a pattern it is.

use relive_ir::{
    Access, Attribute, Call, Captures, CastOp, Flags, Function, IntPredicate, LocalId,
    MemoryEffects, Module, Op, Operand, Value,
};

use super::{Form, Origin, Slot};
use crate::effects::{Effects, Object, Objects};
use crate::rule::pattern::Purity;

/// The name of the function that `op` calls directly; empty if there is none.
pub(super) fn callee(op: &Op) -> &str {
    op.as_call()
        .and_then(Call::callee_name)
        .map_or("", |name| name)
}

/// What is known of the values of one function, by the function's own ids.
pub(super) struct Classifier<'a> {
    module: &'a Module,
    slots: &'a [Slot],
    /// The object of which each local is the alloca, or a cast of it.
    exact: &'a [Option<Object>],
    pointers: Vec<Pointer>,
}

/// What a pointer may point into.
#[derive(Clone, Copy, Default, PartialEq)]
struct Pointer {
    objects: Objects,
    /// Anything that has escaped, or memory that is no object.
    unknown: bool,
    /// The coroutine's frame, as `coro.free` gives it.
    frame: bool,
}

impl<'a> Classifier<'a> {
    pub(super) fn new(origin: Origin<'a>, slots: &'a [Slot], exact: &'a [Option<Object>]) -> Self {
        let pointers = vec![Pointer::default(); exact.len()];
        let mut classifier = Classifier {
            module: origin.module,
            slots,
            exact,
            pointers,
        };
        for parameter in &origin.function.params {
            classifier.pointers[parameter.id.index()].unknown = true;
        }
        while classifier.propagate(origin.function) {}
        classifier
    }

    fn propagate(&mut self, function: &Function) -> bool {
        let mut changed = false;
        for instruction in function.instructions() {
            if let Some(result) = instruction.result {
                let pointer = self.derive(result, &instruction.op);
                changed |=
                    std::mem::replace(&mut self.pointers[result.index()], pointer) != pointer;
            }
        }
        changed
    }

    fn derive(&self, result: LocalId, op: &Op) -> Pointer {
        if let Some(object) = self.exact[result.index()] {
            return Pointer {
                objects: Objects::of(object),
                ..Pointer::default()
            };
        }
        if !passes_pointers_on(op) {
            return Pointer {
                objects: Objects::NONE,
                unknown: true,
                frame: callee(op) == "llvm.coro.free",
            };
        }
        let pointers = op.operands().filter(|operand| operand.ty.scalar().is_ptr());
        pointers
            .map(|operand| self.pointer(operand))
            .fold(Pointer::default(), |a, b| Pointer {
                objects: a.objects | b.objects,
                unknown: a.unknown || b.unknown,
                frame: a.frame || b.frame,
            })
    }

    fn pointer(&self, operand: &Operand) -> Pointer {
        let unknown = Pointer {
            unknown: true,
            ..Pointer::default()
        };
        operand
            .as_local()
            .map_or(unknown, |local| self.pointers[local.index()])
    }

    pub(super) fn object(&self, operand: &Operand) -> Option<Object> {
        self.exact[operand.as_local()?.index()]
    }

    pub(super) fn may_point_into_object(&self, operand: &Operand) -> bool {
        !self.pointer(operand).objects.is_empty()
    }

    pub(super) fn effects(&self, op: &Op) -> Effects {
        let escaping = |operand| Effects {
            escapes: self.pointer(operand).objects,
            ..Effects::default()
        };
        let event = |is_event| Effects {
            call: is_event,
            ..Effects::default()
        };
        // A volatile access shows its address to the environment.
        let shown = |ptr, volatile| match volatile {
            true => escaping(ptr),
            false => Effects::default(),
        };
        match op {
            _ if passes_pointers_on(op) => Effects::default(),
            Op::Load {
                ptr,
                volatile,
                atomic,
                ..
            } => {
                let shown = shown(ptr, *volatile);
                self.access(ptr, Access::Read) | event(*volatile || atomic.is_some()) | shown
            }
            Op::Store {
                value,
                ptr,
                volatile,
                atomic,
                ..
            } => {
                let shown = shown(ptr, *volatile);
                self.access(ptr, Access::Write)
                    | escaping(value)
                    | event(*volatile || atomic.is_some())
                    | shown
            }
            Op::Call(call) | Op::Invoke { call, .. } => self.call_effects(callee(op), call),
            Op::Alloca { .. } => Effects {
                marker: true,
                ..Effects::default()
            },
            _ => {
                let is_event = matches!(
                    op,
                    Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. } | Op::VaArg { .. }
                );
                op.operands().map(escaping).collect::<Effects>() | event(is_event)
            }
        }
    }

    fn access(&self, operand: &Operand, access: Access) -> Effects {
        let Pointer {
            objects, unknown, ..
        } = self.pointer(operand);
        let only_if = |happens| if happens { objects } else { Objects::NONE };
        Effects {
            reads: only_if(access.reads()),
            writes: only_if(access.writes()),
            call: unknown && access != Access::None,
            ..Effects::default()
        }
    }

    fn call_effects(&self, name: &str, call: &Call) -> Effects {
        if is_plain_memory_intrinsic(name, call) {
            let source = call
                .args
                .get(1)
                .filter(|argument| argument.operand.ty.is_ptr());
            let read = source.map(|source| self.access(&source.operand, Access::Read));
            return self.access(&call.args[0].operand, Access::Write) | read.unwrap_or_default();
        }
        let function = self.module.function(name);
        let memory = self.memory(call, function);
        let mut effects = Effects {
            call: memory.other_or_errno() != Access::None || memory.inaccessiblemem != Access::None,
            // A callee with a body is run, and may have objects of its own.
            marker: name.starts_with("llvm.lifetime.")
                || name == "llvm.coro.free"
                || function.is_some_and(|f| !f.is_declaration()),
            suspend: ["id", "begin", "save", "suspend", "free", "end"]
                .iter()
                .any(|part| {
                    name.strip_prefix("llvm.coro.")
                        .is_some_and(|rest| rest.starts_with(part))
                }),
            ..Effects::default()
        };
        for (index, argument) in call
            .args
            .iter()
            .enumerate()
            .filter(|(_, a)| a.operand.ty.scalar().is_ptr())
        {
            let declared = function.and_then(|function| function.params.get(index));
            let attrs = [
                Some(&argument.attrs),
                declared.map(|parameter| &parameter.attrs),
            ];
            let attrs = || attrs.iter().flatten();
            let access = attrs()
                .map(|attrs| attrs.pointer_access())
                .fold(memory.argmem, Access::intersect);
            let pointer = self.pointer(&argument.operand);
            effects |= self.access(&argument.operand, access);
            effects.suspend |= pointer.frame;
            // It may free the frame, and end the locals in it.
            effects.marker |= pointer.frame && !name.starts_with("llvm.");
            if attrs().all(|attrs| attrs.captures() != Captures::NONE) {
                effects.escapes |= pointer.objects;
            }
        }
        let bundled = call.bundles.iter().flat_map(|bundle| &bundle.operands);
        bundled.for_each(|operand| effects.escapes |= self.pointer(operand).objects);
        effects
    }

    fn memory(&self, call: &Call, function: Option<&Function>) -> MemoryEffects {
        let here = call.attrs.memory_effects();
        function.map_or(here, |function| {
            here.intersect(function.attrs.memory_effects())
        })
    }

    pub(super) fn form(&self, op: &Op) -> Form {
        let covers = |pointer: &Operand, size: Option<u64>| {
            self.object(pointer)
                .is_some_and(|object| Some(self.slots[object.0].size) == size)
        };
        match op {
            Op::Store {
                value,
                ptr,
                volatile: false,
                atomic: None,
                ..
            } if covers(ptr, self.module.store_size(&value.ty)) => Form::Store,
            Op::Load {
                ty,
                ptr,
                volatile: false,
                atomic: None,
                ..
            } if covers(ptr, self.module.store_size(ty)) => Form::Load,
            Op::Cast {
                op: CastOp::PtrToInt,
                value,
                ..
            } if self.object(value).is_some() => Form::Address,
            Op::ICmp {
                predicate: IntPredicate::Eq,
                lhs,
                rhs,
                ..
            } if self.object(lhs).is_some() && self.object(rhs).is_some() => Form::Equal,
            Op::Call(call) if is_plain_memory_intrinsic(callee(op), call) => {
                let [to, from, length] = [0, 1, 2].map(|index| &call.args[index].operand);
                let length = length
                    .as_int()
                    .and_then(|length| u64::try_from(length).ok());
                match from.ty.is_ptr() {
                    false if covers(to, length) => Form::Fill,
                    true if covers(to, length) && covers(from, length) => Form::Copy,
                    _ => Form::Other,
                }
            }
            Op::Call(_) if callee(op).starts_with("llvm.threadlocal.address") => Form::ThreadLocal,
            Op::Call(call) => self
                .purity(callee(op), call)
                .map_or(Form::Other, Form::Call),
            _ => Form::Other,
        }
    }

    fn purity(&self, name: &str, call: &Call) -> Option<Purity> {
        let function = self
            .module
            .function(name)
            .filter(|function| function.is_declaration())?;
        let has = |attribute| call.attrs.has(&attribute) || function.attrs.has(&attribute);
        let memory = self.memory(call, Some(function));
        let is_pure = [
            memory.argmem,
            memory.inaccessiblemem,
            memory.other_or_errno(),
        ] == [Access::None; 3]
            && has(Attribute::NoUnwind)
            && has(Attribute::WillReturn)
            && !name.starts_with("llvm.")
            && call.bundles.is_empty()
            && call
                .args
                .iter()
                .all(|argument| !self.may_point_into_object(&argument.operand));
        is_pure.then(|| {
            if has(Attribute::CoroReadNone) {
                Purity::CoroReadNone
            } else {
                Purity::ReadNone
            }
        })
    }

    /// Whether the result of `op` is neither undef nor poison, given which locals are.
    pub(super) fn is_noundef(&self, op: &Op, known: &[bool]) -> bool {
        let defined = |operand: &Operand| match operand.value {
            Value::Local(local) => known[local.index()],
            _ => matches!(operand.value, Value::Int(_) | Value::Null),
        };
        match op {
            Op::Freeze { .. } => true,
            Op::ICmp { flags, .. } => *flags == Flags::default() && op.operands().all(defined),
            Op::Call(call) | Op::Invoke { call, .. } => {
                let declared = self
                    .module
                    .function(callee(op))
                    .map(|function| &function.return_attrs);
                declared
                    .into_iter()
                    .chain([&call.return_attrs])
                    .any(|attrs| attrs.has(&Attribute::NoUndef))
            }
            _ => false,
        }
    }
}

fn passes_pointers_on(op: &Op) -> bool {
    matches!(
        op,
        Op::GetElementPtr { .. }
            | Op::Select { .. }
            | Op::Phi { .. }
            | Op::Freeze { .. }
            | Op::Cast {
                op: CastOp::Bitcast | CastOp::AddrSpaceCast,
                ..
            }
    )
}

/// A `memset`, `memcpy` or `memmove` that is not volatile.
fn is_plain_memory_intrinsic(name: &str, call: &Call) -> bool {
    ["llvm.memset.p", "llvm.memcpy.p", "llvm.memmove.p"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        && call.args.len() >= 4
        && call
            .args
            .last()
            .is_some_and(|volatile| volatile.operand.as_int() == Some(0))
}
