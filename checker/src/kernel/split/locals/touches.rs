//! Which bytes of which locals an operation may get at. Attributes are trusted: the source is undefined if
//! it breaks one.

use std::rc::Rc;

use relive_ir::{
    Access, Attribute, Attributes, Call, Captures, Intrinsic, Module, Op, Operand, Use,
};

use super::super::alike::wrapper_call;
use super::super::bytes::Bytes;
use super::super::callees::{Usage, filler, is_plain_constant};
use super::super::stops::is_volatile_transfer;
use super::Analysis;
use super::state::State;

/// Whether a pointer may come to be anywhere by this use.
pub(super) fn escapes(module: &Module, op: &Op, how: Use<'_>) -> bool {
    match how {
        Use::Derive(_) | Use::Compare(_) => false,
        Use::Access(access) => access.volatile,
        Use::Argument(..) if is_volatile_transfer(op) => true,
        Use::Argument(call, index) => {
            let wrapped = wrapper_call(module, op);
            let mut stated = module.stated_attributes(wrapped.as_ref().unwrap_or(call), index);
            !op.intrinsic().is_some_and(Intrinsic::is_transfer)
                && !stated.any(|it| it.captures() == Captures::NONE || it.is_by_value())
        }
        Use::Store(_) | Use::Return | Use::Other => true,
    }
}

pub(super) fn shows_address(module: &Module, op: &Op, how: Use<'_>) -> bool {
    escapes(module, op, how) || matches!(how, Use::Compare(_))
}

/// What an operation does through one pointer.
pub(super) struct Touch<'o> {
    pub pointer: &'o Operand,
    pub access: Access,
    /// The number of bytes, if it surely touches just so many.
    pub len: Option<u64>,
    pub may_write_poison: bool,
    /// What the callee's body does through it, if that does not keep it.
    pub usage: Option<Rc<Usage>>,
}

/// What an operation may do to one local.
pub(super) struct Reach {
    pub index: usize,
    pub bytes: Bytes,
    /// Those in which it could tell poison from undef, and those in which it may leave poison.
    pub looked_at: Bytes,
    pub poisoned: Bytes,
}

impl Analysis<'_, '_, '_> {
    pub(super) fn usage(&self, call: &Call, index: usize) -> Option<Rc<Usage>> {
        self.walk
            .split
            .callees
            .usage(call, index)
            .filter(|it| !it.keeps && !it.may_differ)
    }

    pub(super) fn touch_of_access<'o>(
        &self,
        op: &Op,
        pointer: &'o Operand,
        access: Access,
    ) -> Touch<'o> {
        let module = self.walk.split.source.module;
        let (len, may_write_poison) = match op {
            Op::Load { ty, .. } => (module.store_size(ty), false),
            Op::Store { value, .. } => (module.store_size(&value.ty), self.may_be_poison(value)),
            _ => (None, true),
        };
        Touch {
            pointer,
            access,
            len,
            may_write_poison,
            usage: None,
        }
    }

    pub(super) fn touches_of_call<'o>(&self, op: &Op, call: &'o Call) -> Vec<Touch<'o>> {
        let module = self.walk.split.source.module;
        let transfer = op.intrinsic().filter(|it| it.is_transfer());
        let len = transfer.and_then(|_| u64::try_from(call.arg(2)?.as_int()?).ok());
        let filler = filler(module, call);
        let pointers = call.args.iter().enumerate();
        let pointers = pointers.filter(|(_, it)| it.operand.ty.scalar().is_ptr());
        let touches = pointers.map(|(index, argument)| {
            let is_local = !self
                .walk
                .split
                .pointers
                .of(&argument.operand)
                .locals
                .is_empty();
            let is_copied = module
                .stated_attributes(call, index)
                .any(Attributes::is_by_value);
            Touch {
                pointer: &argument.operand,
                access: match transfer {
                    Some(_) if index == 0 => Access::Write,
                    _ if is_copied || transfer.is_some() => Access::Read,
                    _ => module.stated_access(call, index),
                },
                len,
                may_write_poison: filler.is_none_or(|it| self.may_be_poison(it)),
                usage: is_local.then(|| self.usage(call, index)).flatten(),
            }
        });
        touches.collect()
    }

    fn may_be_poison(&self, value: &Operand) -> bool {
        let source = &self.walk.split.source;
        let is_defined = |attrs: &Attributes| attrs.has(&Attribute::NoUndef);
        let Some(id) = value.as_local() else {
            return !is_plain_constant(value);
        };
        let mut params = source.function().params.iter();
        match source.code.definition(id) {
            None => !params.any(|it| it.id == id && is_defined(&it.attrs)),
            Some(made) => {
                !(matches!(made.op, Op::Alloca { .. } | Op::Freeze { .. })
                    || made.attachment("noundef").is_some()
                    || made
                        .op
                        .as_call()
                        .is_some_and(|it| is_defined(&it.return_attrs)))
            }
        }
    }

    pub(super) fn reach(&self, touch: &Touch<'_>, state: &State) -> Vec<Reach> {
        let targets = self.walk.split.pointers.of(touch.pointer);
        let named = self.among(&targets.locals);
        let is_reached = |&it: &usize| {
            named.contains(&it) || (targets.is_foreign && state.fates[it].has_escaped)
        };
        let reach = |index: usize| {
            let all = 0..self.tenants[index].local.size;
            let exact = targets.offset.zip(touch.len);
            let bytes =
                Bytes::from(exact.map_or(all.clone(), |(at, len)| at..at.saturating_add(len)));
            let bytes = bytes.within(all.clone());
            let place = |used: &Bytes| match targets.offset {
                Some(offset) => used.moved_by(offset).within(all.clone()),
                None if used.is_empty() => Bytes::default(),
                None => bytes.clone(),
            };
            let (looked_at, poisoned) = match &touch.usage {
                _ if !named.contains(&index) && !state.fates[index].is_published => {
                    Default::default()
                }
                Some(usage) => (place(&usage.reads), place(&usage.poisons)),
                None if touch.may_write_poison => (bytes.clone(), bytes.clone()),
                None => (bytes.clone(), Bytes::default()),
            };
            Reach {
                index,
                bytes,
                looked_at,
                poisoned,
            }
        };
        (0..self.tenants.len())
            .filter(is_reached)
            .map(reach)
            .collect()
    }
}
