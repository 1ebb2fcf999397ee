//! What an instruction or a constant expression does.

use std::sync::Arc;

use crate::{
    Attributes, BinaryOp, BlockId, CastOp, ClauseKind, FastMath, Flags, FloatOp, FloatPredicate,
    FunctionType, IntPredicate, Name, Operand, Ordering, RmwOp, TailKind, Type,
};

/// An operation with its operands. Fields carry the names that the LangRef gives them.
///
/// An `align` is in bytes, and `None` where the text gives none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the LangRef's operands")]
pub enum Op {
    /// `add`, `shl`, `xor` and the other integer operations.
    Binary {
        op: BinaryOp,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    /// `fadd` and the other floating-point operations.
    FloatBinary {
        op: FloatOp,
        fast_math: FastMath,
        lhs: Operand,
        rhs: Operand,
    },
    /// `fneg`
    FNeg { fast_math: FastMath, value: Operand },
    /// `icmp`
    ICmp {
        predicate: IntPredicate,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    /// `fcmp`
    FCmp {
        predicate: FloatPredicate,
        fast_math: FastMath,
        lhs: Operand,
        rhs: Operand,
    },
    /// `trunc`, `bitcast` and the other conversions.
    Cast {
        op: CastOp,
        flags: Flags,
        fast_math: FastMath,
        value: Operand,
        to: Type,
    },
    /// `select`
    Select {
        fast_math: FastMath,
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    /// `freeze`
    Freeze { value: Operand },
    /// `phi`. A predecessor with several edges to this block is listed once for each.
    Phi {
        fast_math: FastMath,
        ty: Type,
        incoming: Vec<(Operand, BlockId)>,
    },
    /// `extractvalue`
    ExtractValue {
        aggregate: Operand,
        indices: Vec<u32>,
    },
    /// `insertvalue`
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: Vec<u32>,
    },
    /// `extractelement`
    ExtractElement { vector: Operand, index: Operand },
    /// `insertelement`
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    /// `shufflevector`
    ShuffleVector {
        lhs: Operand,
        rhs: Operand,
        mask: Operand,
    },

    /// `alloca`
    Alloca {
        ty: Type,
        count: Option<Operand>,
        align: Option<u64>,
        address_space: u32,
        inalloca: bool,
        swifterror: bool,
    },
    /// `load`
    Load {
        ty: Type,
        ptr: Operand,
        align: Option<u64>,
        volatile: bool,
        atomic: Option<Atomic>,
    },
    /// `store`
    Store {
        value: Operand,
        ptr: Operand,
        align: Option<u64>,
        volatile: bool,
        atomic: Option<Atomic>,
    },
    /// `getelementptr`. `ty` is the type that the first index steps over.
    GetElementPtr {
        flags: Flags,
        ty: Type,
        base: Operand,
        indices: Vec<Operand>,
        inrange: Option<InRange>,
    },
    /// `fence`
    Fence { atomic: Atomic },
    /// `cmpxchg`
    CmpXchg(Box<CmpXchg>),
    /// `atomicrmw`
    AtomicRmw {
        op: RmwOp,
        ptr: Operand,
        value: Operand,
        align: Option<u64>,
        volatile: bool,
        atomic: Atomic,
    },

    /// `call`
    Call(Box<Call>),
    /// `va_arg`
    VaArg { list: Operand, ty: Type },
    /// `landingpad`
    LandingPad {
        ty: Type,
        cleanup: bool,
        clauses: Vec<(ClauseKind, Operand)>,
    },
    /// `catchpad`
    CatchPad { parent: Operand, args: Vec<Operand> },
    /// `cleanuppad`
    CleanupPad { parent: Operand, args: Vec<Operand> },

    /// `ret`
    Ret { value: Option<Operand> },
    /// `br label`
    Br { target: BlockId },
    /// `br i1`
    CondBr {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// `switch`. The cases are distinct integer constants.
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(Operand, BlockId)>,
    },
    /// `indirectbr`
    IndirectBr {
        address: Operand,
        targets: Vec<BlockId>,
    },
    /// `invoke`
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    /// `callbr`
    CallBr {
        call: Box<Call>,
        fallthrough: BlockId,
        indirect: Vec<BlockId>,
    },
    /// `resume`
    Resume { value: Operand },
    /// `catchswitch`. Without `unwind` it unwinds to the caller.
    CatchSwitch {
        parent: Operand,
        handlers: Vec<BlockId>,
        unwind: Option<BlockId>,
    },
    /// `catchret`
    CatchRet { pad: Operand, target: BlockId },
    /// `cleanupret`. Without `unwind` it unwinds to the caller.
    CleanupRet {
        pad: Operand,
        unwind: Option<BlockId>,
    },
    /// `unreachable`
    Unreachable,
}

/// How an atomic operation synchronises.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// The ordering.
    pub ordering: Ordering,
    /// The `syncscope`; the whole system if absent.
    pub scope: Option<Name>,
}

/// The `inrange` of a constant `getelementptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InRange {
    /// Up to LLVM 18: the position of the index that it marks.
    Index(u32),
    /// From LLVM 19: a half-open range of byte offsets from the result.
    Offsets(i64, i64),
}

/// The operands of a `cmpxchg`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CmpXchg {
    /// The address.
    pub ptr: Operand,
    /// The value to compare with.
    pub expected: Operand,
    /// The value to store.
    pub new: Operand,
    /// The alignment in bytes, if written.
    pub align: Option<u64>,
    /// Whether it may fail although the values are equal.
    pub weak: bool,
    /// Whether it is volatile.
    pub volatile: bool,
    /// The scope, and the ordering on success.
    pub atomic: Atomic,
    /// The ordering on failure.
    pub failure: Ordering,
}

/// What `call`, `invoke` and `callbr` share.
///
/// With opaque pointers LLVM lets a call disagree with its callee's signature, so the reader does too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Call {
    /// The marker before `call`.
    pub tail: Option<TailKind>,
    /// Fast-math flags.
    pub fast_math: FastMath,
    /// The calling convention, such as `fastcc` or `cc 10`; `None` for the C convention.
    pub calling_convention: Option<Name>,
    /// Attributes of the result.
    pub return_attrs: Attributes,
    /// The type of the result.
    pub return_type: Type,
    /// The whole signature where the text spells it, as it must for a variadic callee.
    pub signature: Option<Arc<FunctionType>>,
    /// What is called.
    pub callee: Operand,
    /// The arguments.
    pub args: Vec<Argument>,
    /// Whether the arguments end in `...`, as those of a `musttail` thunk do.
    pub forwards_varargs: bool,
    /// Function attributes of the call site.
    pub attrs: Attributes,
    /// Operand bundles.
    pub bundles: Vec<Bundle>,
}

/// An argument of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    /// What is passed.
    pub operand: Operand,
    /// Its attributes at the call site.
    pub attrs: Attributes,
}

/// An operand bundle, as in `[ "align"(ptr %p, i64 8) ]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// The tag.
    pub tag: Name,
    /// The operands.
    pub operands: Vec<Operand>,
}

impl Call {
    /// A plain call without attributes.
    pub fn new(
        return_type: Type,
        callee: Operand,
        args: impl IntoIterator<Item = Operand>,
    ) -> Self {
        let plain = |operand| Argument {
            operand,
            attrs: Attributes::default(),
        };
        Self {
            tail: None,
            fast_math: FastMath::default(),
            calling_convention: None,
            return_attrs: Attributes::default(),
            return_type,
            signature: None,
            callee,
            args: args.into_iter().map(plain).collect(),
            forwards_varargs: false,
            attrs: Attributes::default(),
            bundles: Vec::new(),
        }
    }

    /// The name of the callee if the call is direct, looking through constant `bitcast`s.
    pub fn callee_name(&self) -> Option<&Name> {
        self.callee.as_global()
    }

    /// The argument at `index`.
    pub fn arg(&self, index: usize) -> Option<&Operand> {
        Some(&self.args.get(index)?.operand)
    }

    /// The signature that the call expects of its callee.
    pub fn function_type(&self) -> FunctionType {
        match &self.signature {
            Some(signature) => FunctionType::clone(signature),
            None => FunctionType {
                return_type: self.return_type.clone(),
                params: self.args.iter().map(|arg| arg.operand.ty.clone()).collect(),
                varargs: false,
            },
        }
    }
}

impl Op {
    /// A `bitcast` of `value`.
    pub fn bitcast(value: Operand, to: Type) -> Op {
        Op::Cast {
            op: CastOp::Bitcast,
            flags: Flags::default(),
            fast_math: FastMath::default(),
            value,
            to,
        }
    }

    /// An `alloca` of one `ty`.
    pub fn alloca(ty: Type, align: Option<u64>, address_space: u32) -> Op {
        Op::Alloca {
            ty,
            count: None,
            align,
            address_space,
            inalloca: false,
            swifterror: false,
        }
    }

    /// The keyword of the instruction.
    pub fn opcode(&self) -> &'static str {
        match self {
            Op::Binary { op, .. } => op.keyword(),
            Op::FloatBinary { op, .. } => op.keyword(),
            Op::Cast { op, .. } => op.keyword(),
            Op::FNeg { .. } => "fneg",
            Op::ICmp { .. } => "icmp",
            Op::FCmp { .. } => "fcmp",
            Op::Select { .. } => "select",
            Op::Freeze { .. } => "freeze",
            Op::Phi { .. } => "phi",
            Op::ExtractValue { .. } => "extractvalue",
            Op::InsertValue { .. } => "insertvalue",
            Op::ExtractElement { .. } => "extractelement",
            Op::InsertElement { .. } => "insertelement",
            Op::ShuffleVector { .. } => "shufflevector",
            Op::Alloca { .. } => "alloca",
            Op::Load { .. } => "load",
            Op::Store { .. } => "store",
            Op::GetElementPtr { .. } => "getelementptr",
            Op::Fence { .. } => "fence",
            Op::CmpXchg(_) => "cmpxchg",
            Op::AtomicRmw { .. } => "atomicrmw",
            Op::Call(_) => "call",
            Op::VaArg { .. } => "va_arg",
            Op::LandingPad { .. } => "landingpad",
            Op::CatchPad { .. } => "catchpad",
            Op::CleanupPad { .. } => "cleanuppad",
            Op::Ret { .. } => "ret",
            Op::Br { .. } | Op::CondBr { .. } => "br",
            Op::Switch { .. } => "switch",
            Op::IndirectBr { .. } => "indirectbr",
            Op::Invoke { .. } => "invoke",
            Op::CallBr { .. } => "callbr",
            Op::Resume { .. } => "resume",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchRet { .. } => "catchret",
            Op::CleanupRet { .. } => "cleanupret",
            Op::Unreachable => "unreachable",
        }
    }

    /// Whether this ends a block.
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Op::Ret { .. }
                | Op::Br { .. }
                | Op::CondBr { .. }
                | Op::Switch { .. }
                | Op::IndirectBr { .. }
                | Op::Invoke { .. }
                | Op::CallBr { .. }
                | Op::Resume { .. }
                | Op::CatchSwitch { .. }
                | Op::CatchRet { .. }
                | Op::CleanupRet { .. }
                | Op::Unreachable
        )
    }

    /// Whether this is an atomic access or a fence.
    pub fn is_atomic(&self) -> bool {
        self.atomic().is_some()
    }

    /// Its ordering and scope, if it is.
    pub fn atomic(&self) -> Option<&Atomic> {
        match self {
            Op::Load { atomic, .. } | Op::Store { atomic, .. } => atomic.as_ref(),
            Op::AtomicRmw { atomic, .. } | Op::Fence { atomic } => Some(atomic),
            Op::CmpXchg(exchange) => Some(&exchange.atomic),
            _ => None,
        }
    }

    /// The call that a `call`, an `invoke` or a `callbr` makes.
    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// Like [`Op::as_call`], for editing.
    pub fn as_call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }
}
