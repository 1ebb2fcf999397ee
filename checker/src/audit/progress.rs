//! `mustprogress` and `llvm.loop.mustprogress`, which make it undefined to spin: to run for ever
//! without an event.
//!
//! The engine shows that the target spins only where the source does. So these promises add nothing
//! unless the source may spin and still be defined.

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use relive_ir::{Block, Cfg, Function, Metadata, Module, Name};

use super::infer::{Callee, synchronises};
use super::{Clear, Pair, Side};

/// A block that ends a round of a loop on which no event is certain.
struct Latch<'a> {
    function: &'a Name,
    block: &'a Name,
    must_progress: bool,
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let new = latches(pair.target);
    if !new.iter().any(|latch| latch.must_progress) {
        return Ok(());
    }
    let old = latches(pair.source);
    let count_free = |latches: &[Latch<'_>]| latches.iter().filter(|l| !l.must_progress).count();
    if count_free(&old) == 0 {
        return Ok(());
    }
    // Some loops of the source may spin. None of them may have become one that must not.
    let was = |latch: &Latch<'_>, must_progress| {
        old.iter()
            .any(|old| old.block == latch.block && old.must_progress == must_progress)
    };
    let all_remain = count_free(&new) >= count_free(&old);
    let mut bound = new.iter().filter(|latch| latch.must_progress);
    match bound.find(|latch| !(was(latch, true) || (all_remain && !was(latch, false)))) {
        None => Ok(()),
        Some(Latch {
            function, block, ..
        }) => Err(format!(
            "`mustprogress` on the loop through %{block} in the target's @{function} is not \
             modelled, and the source may loop for ever"
        )),
    }
}

fn latches(side: Side<'_>) -> Vec<Latch<'_>> {
    let of_function = |&function| latches_of(side, function);
    side.run.iter().flat_map(of_function).collect()
}

fn latches_of<'a>(side: Side<'a>, function: &'a Function) -> Vec<Latch<'a>> {
    let goes_back = |from: relive_ir::BlockId| function[from].successors().any(|to| to <= from);
    if !function.block_ids().any(goes_back) {
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let mut rank = vec![usize::MAX; function.blocks.len()];
    for (position, block) in cfg.reverse_postorder().into_iter().enumerate() {
        rank[block.index()] = position;
    }
    let quiet: DiGraph<_, ()> = cfg.graph().filter_map(
        |_, &block| {
            (rank[block.index()] != usize::MAX && !has_event(side, &function[block]))
                .then_some(block)
        },
        |_, ()| Some(()),
    );
    let mut latches = Vec::new();
    for component in tarjan_scc(&quiet) {
        for &node in &component {
            let is_back_edge = |to| {
                component.contains(&to) && rank[quiet[to].index()] <= rank[quiet[node].index()]
            };
            if quiet.neighbors(node).any(is_back_edge) {
                let block = &function[quiet[node]];
                latches.push(Latch {
                    function: &function.name,
                    block: &block.name,
                    must_progress: function.attrs.named("mustprogress").is_some()
                        || is_marked(side.module, block),
                });
            }
        }
    }
    latches
}

fn has_event(side: Side<'_>, block: &Block) -> bool {
    block
        .instructions
        .iter()
        .any(|instruction| match instruction.op.as_call() {
            None => synchronises(&instruction.op),
            Some(call) => {
                let callee = Callee::of(side.module, call);
                let function = call
                    .callee_name()
                    .and_then(|name| side.module.function(name));
                function.is_some_and(Function::is_declaration)
                    && !callee.is_intrinsic()
                    && callee.effects().other.writes()
            }
        })
}

fn is_marked(module: &Module, block: &Block) -> bool {
    let options = block.terminator().attachment("llvm.loop");
    let options = options
        .and_then(|node| module.metadata_tuple(node))
        .unwrap_or_default();
    options.iter().filter_map(|option| module.metadata_tuple(option)).any(
        |option| matches!(option, [Metadata::String(name)] if *name == "llvm.loop.mustprogress"),
    )
}
