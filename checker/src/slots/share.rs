//! Rewrites a function so that some of its allocas are one.

use std::sync::Arc;

use relive_ir::{
    BlockId, Call, CastOp, FastMath, Flags, Function, Instruction, LocalId, Module, Op, Operand,
    PointerType, Type, Value,
};
use rustc_hash::FxHashMap;

use super::NotStatic;
use crate::Subject;

/// What becomes of the starts of an alloca that loses its markers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Starts {
    Dropped,
    /// Each writes undef over the alloca.
    Wipe,
}

const MEMSET: &str = "llvm.memset.p0.i64";

/// An alloca of fixed size in the entry block.
#[derive(Clone, Copy)]
struct Static {
    size: u64,
    align: u64,
    address_space: u32,
}

pub(super) fn share(
    source: Subject<'_>,
    shared: &[Vec<String>],
    starts: Starts,
) -> Result<Module, NotStatic> {
    let mut function = source.function.clone();
    let statics = statics(source);
    let find = |name: &String| {
        let id = source
            .function
            .local_named(name)
            .filter(|id| statics.contains_key(id));
        id.ok_or_else(|| NotStatic { name: name.clone() })
    };
    let slots = shared.iter().map(|names| names.iter().map(find).collect());
    let slots: Vec<Vec<LocalId>> = slots.collect::<Result<_, _>>()?;

    remove_markers(&mut function, &statics, &slots.concat(), starts);
    for (tenants, names) in slots.iter().zip(shared) {
        merge(&mut function, tenants, &names.join("+"), &statics);
    }
    for instruction in function.instructions_mut() {
        // As `llc` does: these said that the tenants are different objects.
        instruction.metadata.retain(|it| {
            !matches!(
                it.kind.as_str(),
                "tbaa" | "tbaa.struct" | "alias.scope" | "noalias"
            )
        });
    }
    let mut module = source.module.clone();
    if starts == Starts::Wipe && module.function(MEMSET).is_none() {
        let mut memset = Function::new(MEMSET, Type::Void);
        for ty in [Type::PTR, Type::Int(8), Type::Int(64), Type::BOOL] {
            memset.add_param("", ty);
        }
        module.insert_function(memset);
    }
    module.insert_function(function);
    Ok(module)
}

fn statics(source: Subject<'_>) -> FxHashMap<LocalId, Static> {
    let of = |instruction: &Instruction| {
        let Op::Alloca {
            ty,
            count,
            align,
            address_space,
            ..
        } = &instruction.op
        else {
            return None;
        };
        let count = count
            .as_ref()
            .map_or(Some(1), |count| u64::try_from(count.as_int()?).ok())?;
        let size = source.module.alloc_size(ty)?.checked_mul(count)?;
        let align = align.or_else(|| source.module.preferred_align(ty))?;
        Some((
            instruction.result?,
            Static {
                size,
                align,
                address_space: *address_space,
            },
        ))
    };
    source.function[BlockId::ENTRY]
        .instructions
        .iter()
        .filter_map(of)
        .collect()
}

/// A marker's pointer, and whether it is a start.
fn marker(op: &Op) -> Option<(&Operand, bool)> {
    let call = op.as_call()?;
    let which = call.callee_name()?.strip_prefix("llvm.lifetime.")?;
    Some((&call.args.last()?.operand, which.starts_with("start")))
}

fn remove_markers(
    function: &mut Function,
    statics: &FxHashMap<LocalId, Static>,
    tenants: &[LocalId],
    starts: Starts,
) {
    let copies: FxHashMap<_, _> = function
        .instructions()
        .filter_map(|i| Some((i.result?, copied(&i.op)?)))
        .collect();
    let alloca = |pointer: &Operand| {
        let chain = std::iter::successors(pointer.as_local(), |id| copies.get(id).copied());
        // Bounded, because a cast in an unreachable block may be its own operand.
        chain
            .take(copies.len() + 1)
            .find(|id| statics.contains_key(id))
    };
    // A marker on a `select`, say, may be on a tenant or on another alloca. The other cannot do
    // with only some of its markers, so then all go.
    let markers = function.instructions().filter_map(|i| marker(&i.op));
    let all_go = markers
        .into_iter()
        .any(|(pointer, _)| pointer.as_local().is_some() && alloca(pointer).is_none());
    for block in &mut function.blocks {
        block.instructions.retain_mut(|instruction| {
            let Some((pointer, is_start)) = marker(&instruction.op) else {
                return true;
            };
            let alloca = alloca(pointer);
            if !all_go && !alloca.is_some_and(|id| tenants.contains(&id)) {
                return true;
            }
            let wiped = alloca.filter(|_| is_start && starts == Starts::Wipe);
            let wipe = wiped.map(|id| wipe(pointer.clone(), statics[&id].size));
            wipe.map(|wipe| instruction.op = wipe).is_some()
        });
    }
}

/// The local of which an operation's result is the same address.
fn copied(op: &Op) -> Option<LocalId> {
    match op {
        Op::Cast {
            op: CastOp::Bitcast,
            value,
            ..
        } => value.as_local(),
        Op::GetElementPtr { base, indices, .. }
            if indices.iter().all(|i| i.as_int() == Some(0)) =>
        {
            base.as_local()
        }
        _ => None,
    }
}

fn wipe(pointer: Operand, size: u64) -> Op {
    let undef = Operand::new(Type::Int(8), Value::Undef);
    let args = [
        pointer,
        undef,
        Operand::int(64, size.into()),
        Operand::int(1, 0),
    ];
    let memset = Operand::new(Type::PTR, Value::Global(MEMSET.into()));
    Op::Call(Box::new(Call::new(Type::Void, memset, args)))
}

/// Puts one alloca ahead of the tenants, each of which becomes a name for it.
fn merge(
    function: &mut Function,
    tenants: &[LocalId],
    name: &str,
    statics: &FxHashMap<LocalId, Static>,
) {
    let Some(first) = tenants.first() else {
        return;
    };
    let most =
        |of: fn(&Static) -> u64| tenants.iter().map(|id| of(&statics[id])).max().unwrap_or(1);
    let ty = Type::Array {
        len: most(|it| it.size),
        element: Arc::new(Type::Int(8)),
    };
    let address_space = statics[first].address_space;
    let is_typed = matches!(&function[*first].ty, Type::Ptr(pointer) if pointer.pointee.is_some());
    let pointee = is_typed.then(|| Arc::new(ty.clone()));
    let slot = function.add_local(
        name,
        Type::Ptr(PointerType {
            address_space,
            pointee,
        }),
    );
    let align = Some(most(|it| it.align));
    let alloca = Op::Alloca {
        ty,
        count: None,
        align,
        address_space,
        inalloca: false,
        swifterror: false,
    };

    let is_tenant =
        |instruction: &Instruction| instruction.result.is_some_and(|id| tenants.contains(&id));
    let mut entry = std::mem::take(&mut function[BlockId::ENTRY].instructions);
    for instruction in entry
        .iter_mut()
        .filter(|instruction| is_tenant(instruction))
    {
        instruction.op = Op::Cast {
            op: CastOp::Bitcast,
            flags: Flags::default(),
            fast_math: FastMath::default(),
            value: function.operand(slot),
            to: function[instruction.result.expect("a tenant has a name")]
                .ty
                .clone(),
        };
        instruction.metadata.clear();
    }
    let position = entry
        .iter()
        .position(is_tenant)
        .expect("the tenants are in the entry block");
    entry.insert(position, Instruction::new(Some(slot), alloca));
    function[BlockId::ENTRY].instructions = entry;
}
