//! What a call may do, by the attributes of the call and of the function that it names.

use relive_ir::{Access, Attributes, Call, CaptureSet, Captures, Function, MemoryEffects, Module};

use crate::audit::promise::{Place, Signature};

#[derive(Clone, Copy)]
pub(in crate::audit) struct Callee<'a> {
    pub(super) call: &'a Call,
    pub(super) function: Option<&'a Function>,
    intrinsic: Option<Intrinsic>,
}

/// Intrinsics that hand-written IR declares without their attributes. All return, and none frees,
/// synchronises, calls back or keeps a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Intrinsic {
    Marker,
    /// `memcpy`, `memmove` or `memset`, unless volatile.
    Transfer,
    /// Touches no memory.
    Pure,
}

impl Intrinsic {
    fn of(call: &Call) -> Option<Intrinsic> {
        let name = call.callee_name()?.strip_prefix("llvm.")?;
        let is_plain = || call.args.get(3).and_then(|a| a.operand.as_int()) == Some(0);
        match name.split('.').next()? {
            "lifetime" => Some(Intrinsic::Marker),
            "memcpy" | "memmove" | "memset" if is_plain() && !name.contains("pattern") => {
                Some(Intrinsic::Transfer)
            }
            "assume" | "expect" | "threadlocal" | "smax" | "smin" | "umax" | "umin" => {
                Some(Intrinsic::Pure)
            }
            _ => (name == "experimental.noalias.scope.decl").then_some(Intrinsic::Pure),
        }
    }
}

impl<'a> Callee<'a> {
    pub(in crate::audit) fn of(module: &'a Module, call: &'a Call) -> Self {
        Callee {
            call,
            function: call.callee_name().and_then(|name| module.function(name)),
            intrinsic: Intrinsic::of(call),
        }
    }

    fn lists(self, place: Place) -> impl Iterator<Item = &'a Attributes> {
        let declared = self.function.and_then(|function| function.at(place));
        self.call.at(place).into_iter().chain(declared)
    }

    pub(in crate::audit) fn has(self, place: Place, name: &str) -> bool {
        let implied = matches!(
            name,
            "nounwind" | "willreturn" | "nofree" | "nosync" | "nocallback"
        );
        (self.intrinsic.is_some() && implied)
            || self.lists(place).any(|list| list.named(name).is_some())
    }

    pub(in crate::audit) fn is_intrinsic(self) -> bool {
        let name = self.call.callee_name();
        name.is_some_and(|name| name.starts_with("llvm."))
    }

    /// The destination of a `memcpy`, `memmove` or `memset` is argument 0, and this is its length.
    pub(super) fn transfer_length(self) -> Option<u128> {
        let length = self.call.args.get(2)?.operand.as_int();
        length.filter(|_| self.intrinsic == Some(Intrinsic::Transfer))
    }

    pub(super) fn initialized(self, index: usize) -> impl Iterator<Item = (i64, i64)> {
        let attributes = self.lists(Place::Param(index)).flat_map(|list| list.iter());
        attributes.flat_map(|attribute| match attribute {
            relive_ir::Attribute::Initializes(ranges) => ranges.clone(),
            _ => Vec::new(),
        })
    }

    pub(in crate::audit) fn effects(self) -> MemoryEffects {
        match self.intrinsic {
            Some(Intrinsic::Pure) => MemoryEffects::NONE,
            Some(_) => MemoryEffects {
                argmem: Access::ReadWrite,
                ..MemoryEffects::NONE
            },
            None => self
                .lists(Place::Function)
                .map(Attributes::memory_effects)
                .fold(MemoryEffects::ANY, MemoryEffects::intersect),
        }
    }

    pub(in crate::audit) fn only_reads(self) -> bool {
        !self.effects().anywhere().writes()
    }

    /// What it may do through an argument.
    pub(super) fn access(self, index: usize) -> Access {
        match (self.intrinsic, index) {
            (Some(Intrinsic::Transfer), 0) => Access::Write,
            (Some(Intrinsic::Transfer), _) => Access::Read,
            _ if self.has(Place::Param(index), "byval") => Access::Read,
            _ => self
                .lists(Place::Param(index))
                .map(Attributes::pointer_access)
                .fold(self.effects().argmem, Access::intersect),
        }
    }

    /// What it may keep of an argument.
    pub(super) fn captures(self, index: usize) -> Captures {
        if self.has(Place::Param(index), "byval") {
            return Captures::NONE;
        }
        let mut captures = Captures::ALL;
        for list in self.lists(Place::Param(index)) {
            captures.other = common(captures.other, list.captures().other);
            captures.ret = common(captures.ret, list.captures().ret);
        }
        // What cannot write or unwind has only its result to keep a pointer in.
        if self.intrinsic.is_some() || (self.only_reads() && self.has(Place::Function, "nounwind"))
        {
            captures.other = CaptureSet::NONE;
        }
        if self.call.return_type == relive_ir::Type::Void {
            captures.ret = CaptureSet::NONE;
        }
        captures
    }
}

fn common(a: CaptureSet, b: CaptureSet) -> CaptureSet {
    CaptureSet {
        address: a.address && b.address,
        address_is_null: a.address_is_null && b.address_is_null,
        provenance: a.provenance && b.provenance,
        read_provenance: a.read_provenance && b.read_provenance,
    }
}
