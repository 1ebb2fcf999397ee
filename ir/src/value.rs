//! Operands and constants.

use std::sync::Arc;

use crate::{LocalId, Metadata, Name, Op, Type};

/// A value with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// The type of the value.
    pub ty: Type,
    /// The value.
    pub value: Value,
}

/// What an operand stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// A parameter, or the result of an instruction.
    Local(LocalId),
    /// The address of a global, a function or an alias.
    Global(Name),
    /// An integer of up to 128 bits, in two's complement. Bits above its width are zero.
    Int(u128),
    /// A wider integer, as 64-bit words with the least significant first. Bits above its width are zero.
    WideInt(Arc<[u64]>),
    /// A floating-point number: the bits of its own format.
    Float(u128),
    /// `null`
    Null,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// `zeroinitializer`
    Zero,
    /// `none`
    TokenNone,
    /// The elements of a constant struct, array or vector.
    Aggregate(Vec<Operand>),
    /// `splat (...)`: a vector with this constant in each element.
    Splat(Box<Operand>),
    /// `c"..."`: an array of `i8`.
    Bytes(Arc<[u8]>),
    /// A constant expression. Its operands are constants.
    Expr(Box<Op>),
    /// An argument of type `metadata`.
    Metadata(Box<Metadata>),
    /// Inline assembly as a callee, as written from `asm` on.
    InlineAsm(Arc<str>),
    /// Any other constant, such as `blockaddress(...)`, as written.
    Other(Arc<Verbatim>),
}

/// A constant that is kept as text.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Verbatim {
    /// As written.
    pub text: String,
    /// The address of each symbol that it names.
    pub symbols: Vec<Operand>,
}

impl Operand {
    /// A value of type `ty`.
    pub fn new(ty: Type, value: Value) -> Self {
        Self { ty, value }
    }

    /// The integer `value`, cut to a width of `bits`, which is from 1 to 128.
    pub fn int(bits: u32, value: u128) -> Self {
        let mask = u128::MAX >> (128 - bits.clamp(1, 128));
        Self::new(Type::Int(bits), Value::Int(value & mask))
    }

    /// The address of the symbol `name`.
    pub fn global(name: impl Into<Name>) -> Self {
        Self::new(Type::PTR, Value::Global(name.into()))
    }

    /// The local, if this is one.
    pub fn as_local(&self) -> Option<LocalId> {
        match self.value {
            Value::Local(id) => Some(id),
            _ => None,
        }
    }

    /// The bits of a constant integer of up to 128 bits.
    pub fn as_int(&self) -> Option<u128> {
        match (&self.value, &self.ty) {
            (Value::Int(bits), _) => Some(*bits),
            (Value::Zero, Type::Int(..=128)) => Some(0),
            _ => None,
        }
    }

    /// The global that this names, looking through constant `bitcast`s.
    pub fn as_global(&self) -> Option<&Name> {
        match &self.value {
            Value::Global(name) => Some(name),
            Value::Expr(op) => match &**op {
                Op::Cast {
                    op: crate::CastOp::Bitcast,
                    value,
                    ..
                } => value.as_global(),
                _ => None,
            },
            _ => None,
        }
    }

    /// What `llvm.is.constant` says of this, unless a pass may yet change the answer.
    pub fn is_manifest(&self) -> Option<bool> {
        use crate::CastOp::{Bitcast, IntToPtr, PtrToInt};
        if matches!(self.value, Value::Local(_) | Value::Undef | Value::Poison) {
            return None;
        }
        let (mut symbols, mut may_fold) = (0, false);
        self.walk(&mut |part| match &part.value {
            Value::Global(_) => symbols += 1,
            Value::Expr(op) => {
                may_fold |= !matches!(
                    **op,
                    Op::GetElementPtr { .. }
                        | Op::Cast {
                            op: Bitcast | IntToPtr | PtrToInt,
                            ..
                        }
                );
            }
            _ => {}
        });
        // Arithmetic may cancel an address out.
        (symbols == 0 || !may_fold).then_some(symbols == 0)
    }

    /// Calls `visit` on this operand and on each one inside it, outermost first. Metadata is not entered.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        visit(self);
        match &self.value {
            Value::Aggregate(elements) => elements.iter().for_each(|element| element.walk(visit)),
            Value::Splat(element) => element.walk(visit),
            Value::Other(other) => other.symbols.iter().for_each(|symbol| symbol.walk(visit)),
            Value::Expr(op) => op.operands().for_each(|operand| operand.walk(visit)),
            _ => {}
        }
    }
}
