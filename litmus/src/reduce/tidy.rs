//! Clears away what an edit has left without a purpose.

use std::collections::HashSet;

use itertools::Itertools;
use relive_ir::{BinaryOp, BlockId, Cfg, Function, Instruction, LocalId, Op, Operand};

/// Does not change what `function` does.
pub(super) fn tidy(function: &mut Function) {
    while drop_unused_values(function) || merge_block(function) || bypass_block(function) {}
    let is_pad = |it: &Instruction| {
        matches!(
            it.op,
            Op::LandingPad { .. }
                | Op::Resume { .. }
                | Op::CatchSwitch { .. }
                | Op::CleanupPad { .. }
        )
    };
    if !function.instructions().any(is_pad) {
        function.personality = None;
    }
}

pub(super) fn replace_uses(function: &mut Function, local: LocalId, stand_in: &Operand) {
    let operands = function
        .instructions_mut()
        .flat_map(|it| it.op.operands_mut());
    for operand in operands.filter(|it| it.as_local() == Some(local)) {
        operand.value = stand_in.value.clone();
    }
}

fn has_no_effect(op: &Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    match op {
        Op::Binary { op, .. } => !matches!(op, UDiv | SDiv | URem | SRem),
        Op::Alloca { count, .. } => count.is_none(),
        _ => matches!(
            op,
            Op::ICmp { .. }
                | Op::Cast { .. }
                | Op::Select { .. }
                | Op::Freeze { .. }
                | Op::Phi { .. }
                | Op::ExtractValue { .. }
                | Op::InsertValue { .. }
                | Op::GetElementPtr { .. }
        ),
    }
}

fn drop_unused_values(function: &mut Function) -> bool {
    let used: HashSet<LocalId> = function.operands().filter_map(Operand::as_local).collect();
    let is_unused =
        |it: &Instruction| has_no_effect(&it.op) && it.result.is_some_and(|id| !used.contains(&id));
    let has_any = function.instructions().any(is_unused);
    for block in &mut function.blocks {
        block.instructions.retain(|it| !is_unused(it));
    }
    has_any
}

fn jump_target(function: &Function, block: BlockId) -> Option<BlockId> {
    match function[block].terminator().op {
        Op::Br { target } if target != block => Some(target),
        _ => None,
    }
}

fn is_phi(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Phi { .. })
}

fn phi_entries(function: &mut Function) -> impl Iterator<Item = &mut (Operand, BlockId)> {
    let lists = function
        .instructions_mut()
        .filter_map(|it| match &mut it.op {
            Op::Phi { incoming, .. } => Some(incoming),
            _ => None,
        });
    lists.flatten()
}

/// Appends a block to its only predecessor, which only jumps there.
fn merge_block(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut jumps = (cfg.reverse_postorder().into_iter())
        .filter_map(|block| Some((block, jump_target(function, block)?)));
    let Some((first, second)) = jumps.find(|&(_, to)| cfg.predecessors(to).count() == 1) else {
        return false;
    };
    while is_phi(&function[second].instructions[0]) {
        let phi = function[second].instructions.remove(0);
        if let Some((result, value)) = phi.result.zip(phi.op.operands().next()) {
            replace_uses(function, result, value);
        }
    }
    let moved = std::mem::take(&mut function[second].instructions);
    function[first].instructions.pop();
    function[first].instructions.extend(moved);
    (phi_entries(function).filter(|entry| entry.1 == second)).for_each(|entry| entry.1 = first);
    keep_blocks(function, |block| block != second);
    true
}

/// Removes a block that only jumps to one without phis.
fn bypass_block(function: &mut Function) -> bool {
    let found = function.block_ids().skip(1).find_map(|block| {
        let target = jump_target(function, block)?;
        let is_empty = function[block].instructions.len() == 1;
        (is_empty && !is_phi(&function[target].instructions[0])).then_some((block, target))
    });
    let Some((empty, target)) = found else {
        return false;
    };
    let edges = function
        .instructions_mut()
        .flat_map(|it| it.op.successors_mut());
    edges.filter(|to| **to == empty).for_each(|to| *to = target);
    keep_blocks(function, |block| block != empty);
    true
}

/// Also drops the entries of phis whose edges are gone.
pub(super) fn drop_unreachable_blocks(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let reachable: HashSet<BlockId> = cfg.reverse_postorder().into_iter().collect();
    for block in function.block_ids() {
        let edges = cfg
            .predecessors(block)
            .filter(|it| reachable.contains(it))
            .counts();
        for instruction in &mut function[block].instructions {
            if let Op::Phi { incoming, .. } = &mut instruction.op {
                let mut edges = edges.clone();
                incoming.retain(|(_, from)| {
                    let left = edges.get_mut(from).filter(|left| **left > 0);
                    left.map(|left| *left -= 1).is_some()
                });
            }
        }
    }
    let has_any = reachable.len() < function.blocks.len();
    keep_blocks(function, |block| reachable.contains(&block));
    has_any
}

/// Removes the other blocks, which nothing that stays may mention.
fn keep_blocks(function: &mut Function, stays: impl Fn(BlockId) -> bool) {
    let mut new_ids = Vec::new();
    for (id, block) in function
        .block_ids()
        .zip(std::mem::take(&mut function.blocks))
    {
        new_ids.push(BlockId(function.blocks.len() as u32));
        function.blocks.extend(stays(id).then_some(block));
    }
    let edges = function
        .instructions_mut()
        .flat_map(|it| it.op.successors_mut());
    edges.for_each(|to| *to = new_ids[to.index()]);
    phi_entries(function).for_each(|entry| entry.1 = new_ids[entry.1.index()]);
}
