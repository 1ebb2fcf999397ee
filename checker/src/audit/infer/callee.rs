//! What a call may do, by the attributes of the call and of the function that it names.

use relive_ir::world::{Opaque, Promise as Kind};
use relive_ir::{
    Access, Attribute, Attributes, Call, CaptureSet, Captures, Function, Intrinsic, MemoryEffects,
    Module,
};

use crate::audit::promise::{Place, Promise, Signature};

#[derive(Clone, Copy)]
pub(in crate::audit) struct Callee<'a> {
    pub(in crate::audit) call: &'a Call,
    pub(super) function: Option<&'a Function>,
    intrinsic: Option<Intrinsic>,
    module: &'a Module,
}

impl<'a> Callee<'a> {
    pub(in crate::audit) fn of(module: &'a Module, call: &'a Call) -> Self {
        Callee {
            call,
            function: module.named_by(call),
            intrinsic: Intrinsic::called_by(call),
            module,
        }
    }

    /// What the callee itself has at `place`. LLVM ignores what a declaration of an intrinsic spells out.
    fn declared(self, place: Place) -> Attributes {
        let Some(intrinsic) = self.intrinsic else {
            let function = self.function.filter(|_| !self.is_intrinsic());
            return function
                .and_then(|it| it.at(place))
                .cloned()
                .unwrap_or_default();
        };
        let implied = intrinsic.implied_attributes(&self.call.function_type());
        match place {
            Place::Function => implied.function,
            Place::Result => implied.result,
            Place::Param(index) => implied.params.into_iter().nth(index).unwrap_or_default(),
        }
    }

    /// What the call and the callee have at `place`, together.
    pub(in crate::audit) fn at(self, place: Place) -> Attributes {
        let mut attributes = self.declared(place);
        attributes.extend(
            self.call
                .at(place)
                .into_iter()
                .flat_map(|it| it.iter().cloned()),
        );
        attributes
    }

    /// Whether the callee makes this promise, whatever the call says.
    pub(in crate::audit) fn declares(self, promise: Promise<'_>) -> bool {
        promise.is_among(&self.declared(promise.place))
    }

    pub(in crate::audit) fn is(self, how: Opaque) -> bool {
        let attributes = self.at(Place::Function);
        attributes.iter().any(|it| it.entry().opaque() == Some(how))
    }

    pub(in crate::audit) fn promises(self, kind: Kind) -> bool {
        self.is(Opaque::Promise(kind))
            || (kind == Kind::NoSync && self.is_transfer() && !self.is_volatile())
    }

    pub(in crate::audit) fn may_unwind(self) -> bool {
        !self.at(Place::Function).has(&Attribute::NoUnwind)
    }

    pub(in crate::audit) fn is_intrinsic(self) -> bool {
        let name = self.call.callee_name();
        name.is_some_and(|name| Intrinsic::is_reserved(name))
    }

    /// Whether this is `memcpy`, `memmove` or `memset`.
    pub(in crate::audit) fn is_transfer(self) -> bool {
        self.intrinsic.is_some_and(Intrinsic::is_transfer)
    }

    pub(super) fn is_volatile(self) -> bool {
        self.call.args.last().and_then(|it| it.operand.as_int()) != Some(0)
    }

    fn is_by_value(self, index: usize) -> bool {
        self.at(Place::Param(index)).is_by_value()
    }

    /// The destination of a `memcpy`, `memmove` or `memset` is argument 0, and this is its length.
    pub(in crate::audit) fn transfer_length(self) -> Option<u128> {
        let length = self.call.args.get(2)?.operand.as_int();
        length.filter(|_| self.is_transfer() && !self.is_volatile())
    }

    pub(super) fn initialized(self, index: usize) -> impl Iterator<Item = (i64, i64)> {
        let attributes = self.at(Place::Param(index)).0.into_iter();
        let is_copied = self.is_by_value(index);
        attributes.flat_map(move |attribute| match attribute {
            Attribute::Initializes(ranges) if !is_copied => ranges,
            _ => Vec::new(),
        })
    }

    pub(in crate::audit) fn effects(self) -> MemoryEffects {
        match self.intrinsic {
            // Their effect on inaccessible memory only keeps passes from moving them.
            Some(Intrinsic::Assume | Intrinsic::ScopeDeclaration) => MemoryEffects::NONE,
            _ if self.is_transfer() && self.is_volatile() => MemoryEffects {
                inaccessiblemem: Access::ReadWrite,
                ..self.at(Place::Function).memory_effects()
            },
            // A bundle may have effects of its own, which only the call's attributes limit.
            _ if self.call.has_other_bundles() => self.call.attrs.memory_effects(),
            _ => self.at(Place::Function).memory_effects(),
        }
    }

    /// Whether the environment sees each such call, so that a proof matches it with one of the source's.
    pub(in crate::audit) fn is_event(self) -> bool {
        let effects = self.effects();
        // A frame's allocator need not be a builtin.
        !self.is_intrinsic()
            && self.module.heap_operation_by_name(self.call).is_none()
            && effects.other.union(effects.inaccessiblemem).writes()
    }

    pub(in crate::audit) fn only_reads(self) -> bool {
        !self.effects().anywhere().writes()
    }

    /// What it may do through an argument.
    pub(in crate::audit) fn access(self, index: usize) -> Access {
        if self.is_by_value(index) {
            return Access::Read;
        }
        let own = self.at(Place::Param(index)).pointer_access();
        own.intersect(self.effects().argmem)
    }

    /// What it may keep of an argument.
    pub(in crate::audit) fn captures(self, index: usize) -> Captures {
        if self.is_by_value(index) {
            return Captures::NONE;
        }
        let mut captures = Captures::ALL;
        for attribute in self.at(Place::Param(index)).0 {
            let limit = Attributes(vec![attribute]).captures();
            captures.other &= limit.other;
            captures.ret &= limit.ret;
        }
        // What cannot write, unwind or hang has only its result to keep a pointer in. But the address
        // may decide which pointer that is, and the result is followed only as a copy.
        let is_void = self.call.return_type == relive_ir::Type::Void;
        if self.only_reads() && !self.may_unwind() && self.promises(Kind::WillReturn) {
            let kept = if is_void {
                CaptureSet::NONE
            } else {
                CaptureSet::ADDRESS
            };
            captures.other &= kept;
        }
        if is_void {
            captures.ret = CaptureSet::NONE;
        } else if !self.call.return_type.is_ptr() {
            // An integer or an aggregate carries the pointer where it cannot be followed.
            captures.other |= std::mem::replace(&mut captures.ret, CaptureSet::NONE);
        }
        captures
    }
}
