//! The operands and successors of each operation.

use smallvec::{SmallVec, smallvec};

use crate::{BlockId, Op, Operand};

/// Lists the operands of `$op`. One table serves both shared and unique borrows.
macro_rules! operands {
    ($op:expr, $iter:ident, $($borrow:tt)+) => {{
        let operands: SmallVec<[_; 4]> = match $op {
            Op::Fence { .. } | Op::Br { .. } | Op::Unreachable => smallvec![],
            Op::FNeg { value, .. }
            | Op::Cast { value, .. }
            | Op::Freeze { value }
            | Op::Resume { value }
            | Op::ExtractValue { aggregate: value, .. }
            | Op::Load { ptr: value, .. }
            | Op::VaArg { list: value, .. }
            | Op::CondBr { condition: value, .. }
            | Op::IndirectBr { address: value, .. }
            | Op::CatchSwitch { parent: value, .. }
            | Op::CatchRet { pad: value, .. }
            | Op::CleanupRet { pad: value, .. } => smallvec![value],
            Op::Binary { lhs, rhs, .. }
            | Op::FloatBinary { lhs, rhs, .. }
            | Op::ICmp { lhs, rhs, .. }
            | Op::FCmp { lhs, rhs, .. }
            | Op::InsertValue { aggregate: lhs, element: rhs, .. }
            | Op::ExtractElement { vector: lhs, index: rhs }
            | Op::Store { value: lhs, ptr: rhs, .. }
            | Op::AtomicRmw { ptr: lhs, value: rhs, .. } => smallvec![lhs, rhs],
            Op::Select { condition: a, if_true: b, if_false: c, .. }
            | Op::InsertElement { vector: a, element: b, index: c }
            | Op::ShuffleVector { lhs: a, rhs: b, mask: c } => smallvec![a, b, c],
            Op::CmpXchg(op) => smallvec![$($borrow)+ op.ptr, $($borrow)+ op.expected, $($borrow)+ op.new],
            Op::Alloca { count: value, .. } | Op::Ret { value } => value.$iter().collect(),
            Op::Phi { incoming, .. } => incoming.$iter().map(|(value, _)| value).collect(),
            Op::LandingPad { clauses, .. } => clauses.$iter().map(|(_, value)| value).collect(),
            Op::GetElementPtr { base: first, indices: rest, .. }
            | Op::CatchPad { parent: first, args: rest }
            | Op::CleanupPad { parent: first, args: rest } => [first].into_iter().chain(rest).collect(),
            Op::Switch { value, cases, .. } => {
                [value].into_iter().chain(cases.$iter().map(|(case, _)| case)).collect()
            }
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let mut operands = SmallVec::new();
                operands.push($($borrow)+ call.callee);
                call.args.$iter().for_each(|arg| operands.push($($borrow)+ arg.operand));
                call.bundles.$iter().for_each(|bundle| operands.extend(bundle.operands.$iter()));
                operands
            }
        };
        operands.into_iter()
    }};
}

/// Lists the successors of `$op`, in the same way.
macro_rules! successors {
    ($op:expr, $iter:ident) => {{
        let successors: SmallVec<[_; 4]> = match $op {
            Op::Br { target } | Op::CatchRet { target, .. } => smallvec![target],
            Op::CondBr {
                if_true, if_false, ..
            } => smallvec![if_true, if_false],
            Op::Invoke { normal, unwind, .. } => smallvec![normal, unwind],
            Op::Switch { default, cases, .. } => [default]
                .into_iter()
                .chain(cases.$iter().map(|(_, target)| target))
                .collect(),
            Op::IndirectBr { targets, .. } => targets.$iter().collect(),
            Op::CallBr {
                fallthrough,
                indirect,
                ..
            } => [fallthrough].into_iter().chain(indirect).collect(),
            Op::CatchSwitch {
                handlers, unwind, ..
            } => handlers.$iter().chain(unwind).collect(),
            Op::CleanupRet { unwind, .. } => unwind.$iter().collect(),
            _ => smallvec![],
        };
        successors.into_iter()
    }};
}

impl Op {
    /// The operands in the order of the text. For a call: the callee, the arguments, then the bundles.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        operands!(self, iter, &)
    }

    /// Like [`Op::operands`], for editing.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        operands!(self, iter_mut, &mut)
    }

    /// The blocks that a terminator may go to, once for each edge, in the order of the text.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        successors!(self, iter).copied()
    }

    /// Like [`Op::successors`], for editing.
    pub fn successors_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        successors!(self, iter_mut)
    }
}
