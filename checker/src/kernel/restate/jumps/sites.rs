//! Finding the calls of itself after which a function only returns.

use relive_ir::{
    BinaryOp, BlockId, Call, CastOp, Flags, Function, Instruction, Intrinsic, LocalId, Op, Operand,
    Type,
};
use rustc_hash::FxHashMap;

/// How many blocks may lie between a call and the return.
const MAX_BLOCKS: usize = 8;

/// A tail call of the function itself.
pub(super) struct Site<'a> {
    pub block: BlockId,
    pub index: usize,
    pub call: &'a Call,
    /// What comes after it in its block, and can just as well come before.
    pub hoisted: Vec<&'a Instruction>,
    pub result: Value<'a>,
}

/// A value after the call.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'a> {
    /// What the call gives.
    Result,
    /// That, combined with a value that is known before.
    Combined(BinaryOp, Flags, &'a Operand),
    Known(&'a Operand),
}

/// The sites whose results are treated alike, so that one loop can do for all.
pub(super) fn of(function: &Function) -> Vec<Site<'_>> {
    let last_call = |block: BlockId| {
        let instructions = function[block].instructions.iter().enumerate();
        let mut calls = instructions.filter_map(|(index, it)| match &it.op {
            Op::Call(call) if calls_itself(function, call) => Some((index, &**call)),
            _ => None,
        });
        let (index, call) = calls.next_back()?;
        follow(function, block, index, call)
    };
    let mut sites = Vec::from_iter(function.block_ids().filter_map(last_call));
    let first = sites
        .iter()
        .map(|it| it.result)
        .find(|it| *it != Value::Result);
    sites.retain(|site| match (site.result, first) {
        (Value::Result, _) | (Value::Known(_), Some(Value::Known(_))) => true,
        (Value::Combined(own, ..), Some(Value::Combined(other, ..))) => own == other,
        _ => false,
    });
    sites
}

fn calls_itself(function: &Function, call: &Call) -> bool {
    let mut both = call.args.iter().zip(&function.params);
    matches!(&call.callee.value, relive_ir::Value::Global(name) if *name == function.name)
        && call.function_type() == function.function_type()
        && call.calling_convention == function.calling_convention
        && call.bundles.is_empty()
        && both.all(|(argument, param)| {
            argument.attrs.named("byval") == param.attrs.named("byval")
                && argument.attrs.is_by_value() == param.attrs.is_by_value()
                && (!param.attrs.is_by_value()
                    || argument.attrs.named("align") == param.attrs.named("align"))
        })
}

/// Goes from a call to the return, if nothing on the way has to come after the call.
fn follow<'a>(
    function: &'a Function,
    home: BlockId,
    index: usize,
    call: &'a Call,
) -> Option<Site<'a>> {
    let mut values = FxHashMap::<LocalId, Value<'a>>::default();
    values.extend(
        function[home].instructions[index]
            .result
            .map(|it| (it, Value::Result)),
    );
    let value = |values: &FxHashMap<_, _>, operand: &'a Operand| {
        let later = operand.as_local().and_then(|it| values.get(&it).copied());
        later.unwrap_or(Value::Known(operand))
    };
    let (mut block, mut from, mut start, mut hoisted) = (home, home, index + 1, Vec::new());
    for _ in 0..MAX_BLOCKS {
        let on_entry = values.clone();
        for instruction in &function[block].instructions[start..] {
            let is_known = |it: &'a Operand| matches!(value(&values, it), Value::Known(_));
            let defined = match &instruction.op {
                Op::Ret { value: returned } => {
                    let result = returned
                        .as_ref()
                        .map_or(Value::Result, |it| value(&values, it));
                    return Some(Site {
                        block: home,
                        index,
                        call,
                        hoisted,
                        result,
                    });
                }
                Op::Br { target } if *target != home => {
                    (from, block, start) = (block, *target, 0);
                    break;
                }
                Op::Phi {
                    incoming,
                    fast_math,
                    ..
                } if *fast_math == Default::default() => {
                    value(&on_entry, &incoming.iter().find(|it| it.1 == from)?.0)
                }
                op if block == home && is_movable(op) && op.operands().all(is_known) => {
                    hoisted.push(instruction);
                    continue;
                }
                Op::Binary {
                    op,
                    flags,
                    lhs,
                    rhs,
                } if identity(*op, &lhs.ty).is_some() => {
                    match (value(&values, lhs), value(&values, rhs)) {
                        (Value::Result, Value::Known(other))
                        | (Value::Known(other), Value::Result) => {
                            Value::Combined(*op, *flags, other)
                        }
                        _ => return None,
                    }
                }
                // The return ends the allocas anyway.
                op if matches!(
                    op.intrinsic(),
                    Some(Intrinsic::LifetimeEnd | Intrinsic::Debug)
                ) =>
                {
                    continue;
                }
                _ => return None,
            };
            values.insert(instruction.result?, defined);
        }
    }
    None
}

/// Whether an operation is always defined, and its result hangs on nothing but its operands.
fn is_movable(op: &Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    match op {
        Op::Binary { op, .. } => !matches!(op, UDiv | SDiv | URem | SRem),
        Op::Cast { op, .. } => matches!(op, CastOp::Trunc | CastOp::ZExt | CastOp::SExt),
        Op::ICmp { lhs, .. } => lhs.ty.int_bits().is_some(),
        Op::Select { .. } => true,
        _ => false,
    }
}

/// The identity of an operation that is associative and commutative.
pub(super) fn identity(op: BinaryOp, ty: &Type) -> Option<Operand> {
    let bits = ty.int_bits().filter(|&it| it <= u128::BITS)?;
    let value = match op {
        BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor => 0,
        BinaryOp::Mul => 1,
        BinaryOp::And => relive_term::mask(bits),
        _ => return None,
    };
    Some(Operand::int(bits, value))
}
