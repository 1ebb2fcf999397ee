//! Rewrites a function so that some of its allocas are one.

use std::sync::Arc;

use relive_ir::{
    BlockId, Definitions, Derivation, Function, Instruction, Intrinsic, LocalId, Module, Op,
    Operand, PointerType, Type, Value,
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

    let mut module = source.module.clone();
    remove_markers(
        &mut module,
        &mut function,
        &statics,
        &slots.concat(),
        starts,
    );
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

/// The pointer that `op` marks, if it is a marker.
fn marked(op: &Op) -> Option<&Operand> {
    Some(
        &op.as_call()
            .filter(|_| op.is_marker())?
            .args
            .last()?
            .operand,
    )
}

fn remove_markers(
    module: &mut Module,
    function: &mut Function,
    statics: &FxHashMap<LocalId, Static>,
    tenants: &[LocalId],
    starts: Starts,
) {
    let definitions = Definitions::new(function);
    let alloca = |pointer| {
        let bases = definitions.bases([pointer], |op| op.derived_from(&[Derivation::Same]));
        bases
            .first()?
            .as_local()
            .filter(|id| statics.contains_key(id))
    };
    let pointers = function.ops().filter_map(marked);
    let allocas: FxHashMap<_, _> = pointers
        .filter_map(|it| Some((it.as_local()?, alloca(it))))
        .collect();
    // A marker on a `select`, say, may be on a tenant or on another alloca. The other cannot do
    // with only some of its markers, so then all go.
    let all_go = allocas.values().any(Option::is_none);

    for block in &mut function.blocks {
        block.instructions.retain_mut(|Instruction { op, .. }| {
            let Some(pointer) = marked(op) else {
                return true;
            };
            let alloca = pointer.as_local().and_then(|id| allocas[&id]);
            if !all_go && !alloca.is_some_and(|id| tenants.contains(&id)) {
                return true;
            }
            let is_start = op.intrinsic_family() == Some(Intrinsic::LifetimeStart);
            let wiped = alloca.filter(|_| is_start && starts == Starts::Wipe);
            let wipe = wiped.map(|id| wipe(module, pointer.clone(), statics[&id].size));
            wipe.map(|wipe| *op = wipe).is_some()
        });
    }
}

fn wipe(module: &mut Module, pointer: Operand, size: u64) -> Op {
    let undef = Operand::new(Type::Int(8), Value::Undef);
    let (size, volatile) = (Operand::int(64, size.into()), Operand::int(1, 0));
    let args = vec![pointer, undef, size, volatile];
    module.declare_and_call("llvm.memset.p0.i64", Type::Void, args)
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
    let alloca = Op::alloca(ty, Some(most(|it| it.align)), address_space);

    let is_tenant =
        |instruction: &Instruction| instruction.result.is_some_and(|id| tenants.contains(&id));
    let mut entry = std::mem::take(&mut function[BlockId::ENTRY].instructions);
    for instruction in entry
        .iter_mut()
        .filter(|instruction| is_tenant(instruction))
    {
        let tenant = &function[instruction.result.expect("a tenant has a name")];
        instruction.op = Op::bitcast(function.operand(slot), tenant.ty.clone());
        instruction.metadata.clear();
    }
    let position = entry
        .iter()
        .position(is_tenant)
        .expect("the tenants are in the entry block");
    entry.insert(position, Instruction::new(Some(slot), alloca));
    function[BlockId::ENTRY].instructions = entry;
}
