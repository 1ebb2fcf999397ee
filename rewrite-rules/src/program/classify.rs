//! What each instruction may do to the objects, and which statement of a pattern it is.

use relive_ir::{
    Access, Attribute, Call, Captures, CastOp, Coro, Flags, Function, IntPredicate, Intrinsic,
    LocalId, Module, Op, Operand, Use, Value,
};

use super::{Form, Origin, Slot};
use crate::effects::{Effect, Effects, Object, Objects};
use crate::rule::pattern::Purity;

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
        if op.derivation().is_none() {
            return Pointer {
                objects: Objects::NONE,
                unknown: true,
                frame: op.is_coro(Coro::Free),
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
        let is_plain_access = matches!(op, Op::Load { .. } | Op::Store { .. });
        let of_use = |(operand, how): (&Operand, Use<'_>)| match how {
            Use::Derive(_) => Effects::default(),
            // A volatile access shows its address to the environment.
            Use::Access(it) if is_plain_access && it.volatile => {
                self.access(operand, it.access) | self.escape(operand) | Effect::Call.into()
            }
            Use::Access(it) if is_plain_access => self.access(operand, it.access),
            _ => self.escape(operand),
        };
        match op {
            Op::Call(call) | Op::Invoke { call, .. } => self.call_effects(op, call),
            Op::Alloca { .. } => Effect::Marker.into(),
            _ => {
                let is_event = op.is_atomic() || matches!(op, Op::VaArg { .. });
                op.uses().map(of_use).collect::<Effects>() | Effect::Call.only_if(is_event)
            }
        }
    }

    fn escape(&self, operand: &Operand) -> Effects {
        Effects::escaping(self.pointer(operand).objects)
    }

    fn access(&self, operand: &Operand, access: Access) -> Effects {
        let pointer = self.pointer(operand);
        Effects::accessing(pointer.objects, access)
            | Effect::Call.only_if(pointer.unknown && access != Access::None)
    }

    fn call_effects(&self, op: &Op, call: &Call) -> Effects {
        use Coro::{Begin, End, Free, Id, Save, Suspend};
        if is_plain_transfer(call) {
            let source = call.arg(1).filter(|it| it.ty.is_ptr());
            let read = source.map(|source| self.access(source, Access::Read));
            return self.access(&call.args[0].operand, Access::Write) | read.unwrap_or_default();
        }
        let memory = self.module.stated_effects(call);
        let reaches_out = memory.other_or_errno().union(memory.inaccessiblemem) != Access::None;
        // A callee with a body is run, and may have objects of its own.
        let is_run = self
            .module
            .named_by(call)
            .is_some_and(|it| !it.is_declaration());
        let family = op.intrinsic_family();
        let suspends = matches!(
            family,
            Some(Intrinsic::Coro(Id | Begin | Save | Suspend | Free | End))
        );
        let mut effects = Effect::Call.only_if(reaches_out)
            | Effect::Marker.only_if(op.is_marker() || op.is_coro(Free) || is_run)
            | Effect::Suspend.only_if(suspends);
        let arguments = call.args.iter().map(|it| &it.operand).enumerate();
        for (index, argument) in arguments.filter(|(_, it)| it.ty.scalar().is_ptr()) {
            effects |= self.access(argument, self.module.stated_access(call, index));
            if self.pointer(argument).frame {
                // It may free the frame, and end the locals in it.
                effects |= Effect::Marker.only_if(!is_reserved(call)) | Effect::Suspend.into();
            }
            let mut lists = self.module.stated_attributes(call, index);
            if lists.all(|attrs| attrs.captures() != Captures::NONE) {
                effects |= self.escape(argument);
            }
        }
        let bundled = call.bundles.iter().flat_map(|bundle| &bundle.operands);
        effects | bundled.map(|it| self.escape(it)).collect()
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
            Op::Call(call) if is_plain_transfer(call) => {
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
            Op::Call(_) if op.intrinsic_family() == Some(Intrinsic::ThreadLocalAddress) => {
                Form::ThreadLocal
            }
            Op::Call(call) => self.purity(call).map_or(Form::Other, Form::Call),
            _ => Form::Other,
        }
    }

    fn purity(&self, call: &Call) -> Option<Purity> {
        let function = self
            .module
            .named_by(call)
            .filter(|it| it.is_declaration())?;
        let has = |attribute| call.attrs.has(&attribute) || function.attrs.has(&attribute);
        let mut arguments = call.args.iter();
        let is_pure = self.module.stated_effects(call).anywhere() == Access::None
            && has(Attribute::NoUnwind)
            && has(Attribute::WillReturn)
            && !is_reserved(call)
            && call.bundles.is_empty()
            && !arguments.any(|it| self.may_point_into_object(&it.operand));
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
                let declared = self.module.named_by(call).map(|it| &it.return_attrs);
                let mut lists = declared.into_iter().chain([&call.return_attrs]);
                lists.any(|attrs| attrs.has(&Attribute::NoUndef))
            }
            _ => false,
        }
    }
}

fn is_reserved(call: &Call) -> bool {
    call.callee_name()
        .is_some_and(|it| Intrinsic::is_reserved(it))
}

/// A `memset`, `memcpy` or `memmove` that is neither volatile nor `inline`.
fn is_plain_transfer(call: &Call) -> bool {
    Intrinsic::called_by(call).is_some_and(Intrinsic::is_transfer)
        && !call
            .callee_name()
            .is_some_and(|it| Intrinsic::is_inline(it))
        && call.args.len() >= 4
        && call.args[call.args.len() - 1].operand.as_int() == Some(0)
}
