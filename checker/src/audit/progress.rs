//! `mustprogress` and `llvm.loop.mustprogress`, which make it undefined to run for ever without
//! doing anything that can be seen. A call need not do any such thing.
//!
//! The engine shows that the target runs for ever only where the source does, and with the same calls.
//! So these promises add nothing unless the source has a cycle without them that could make those calls.

use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graph::DiGraph;
use relive_ir::world::{Opaque, Promise};
use relive_ir::{Attribute, Block, BlockId, Cfg, Function, Name};
use rustc_hash::FxHashSet;

use super::infer::{Callee, synchronises};
use super::side::{Performer, calls};
use super::{Clear, Pair, Side};

/// A loop or a recursion that need not synchronise.
struct Cycle<'a> {
    function: &'a Name,
    /// The block that ends a round, unless it is a recursion.
    latch: Option<&'a Name>,
    must_progress: bool,
    /// Whether a round may pass with no event.
    may_be_quiet: bool,
    /// The functions of the environment that it may call; `None` if that is not known.
    callees: Option<FxHashSet<&'a Name>>,
}

impl Cycle<'_> {
    /// Whether the environment may see the same of both, if they go on for ever.
    fn may_match(&self, other: &Cycle<'_>) -> bool {
        match (&self.callees, &other.callees) {
            (Some(own), Some(theirs)) => {
                (self.may_be_quiet && other.may_be_quiet) || !own.is_disjoint(theirs)
            }
            _ => true,
        }
    }
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let new = cycles(pair.target);
    if !new.iter().any(|cycle| cycle.must_progress) {
        return Ok(());
    }
    let old = cycles(pair.source);
    let is_as_before =
        |(old, new): (&Cycle<'_>, &Cycle<'_>)| old.must_progress || !new.must_progress;
    if pair.is_unchanged && old.len() == new.len() && old.iter().zip(&new).all(is_as_before) {
        return Ok(());
    }
    let may_be_free = |new: &&Cycle<'_>| {
        old.iter()
            .any(|old| !old.must_progress && old.may_match(new))
    };
    let Some(cycle) = new
        .iter()
        .filter(|cycle| cycle.must_progress)
        .find(may_be_free)
    else {
        return Ok(());
    };
    let place = cycle.latch.map_or("the recursion".to_owned(), |latch| {
        format!("the loop through %{latch}")
    });
    Err(format!(
        "`mustprogress` on {place} in the target's @{} is not modelled, and the source may run for ever",
        cycle.function
    ))
}

fn cycles(side: Side<'_>) -> Vec<Cycle<'_>> {
    let of_function = |&function| {
        loops(side, function)
            .into_iter()
            .chain(recursion(side, function))
    };
    side.run.iter().flat_map(of_function).collect()
}

fn must_progress(function: &Function) -> bool {
    function.attrs.has(&Attribute::MustProgress) || function.attrs.has(&Attribute::WillReturn)
}

fn recursion<'a>(side: Side<'a>, function: &'a Function) -> Option<Cycle<'a>> {
    let may_call_itself = |call| {
        side.callee(call).is_none()
            && matches!(side.performer(function, call), Performer::Body(bodies) if bodies.iter().any(|it| it.name == function.name))
    };
    (side.body(function).is_on_a_call_cycle() || calls(function).any(may_call_itself)).then(|| {
        Cycle {
            function: &function.name,
            latch: None,
            must_progress: must_progress(function),
            may_be_quiet: true,
            callees: None,
        }
    })
}

fn loops<'a>(side: Side<'a>, function: &'a Function) -> Vec<Cycle<'a>> {
    let goes_back = |from: BlockId| function[from].successors().any(|to| to <= from);
    if !function.block_ids().any(goes_back) {
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let mut rank = vec![usize::MAX; function.blocks.len()];
    for (position, block) in cfg.reverse_postorder().into_iter().enumerate() {
        rank[block.index()] = position;
    }
    let among = |keep: &dyn Fn(BlockId) -> bool| -> DiGraph<BlockId, ()> {
        cfg.graph()
            .filter_map(|_, &block| keep(block).then_some(block), |_, ()| Some(()))
    };
    let idle = among(&|block| {
        rank[block.index()] != usize::MAX
            && !function[block]
                .instructions
                .iter()
                .any(|i| synchronises(&i.op))
    });
    let mut cycles = Vec::new();
    for component in tarjan_scc(&idle) {
        let blocks: Vec<BlockId> = component.iter().map(|&node| idle[node]).collect();
        for &node in &component {
            let is_back_edge =
                |to| component.contains(&to) && rank[idle[to].index()] <= rank[idle[node].index()];
            if idle.neighbors(node).any(is_back_edge) {
                let latch = &function[idle[node]];
                let is_quiet =
                    |block| blocks.contains(&block) && !has_event(side, function, &function[block]);
                cycles.push(Cycle {
                    function: &function.name,
                    latch: Some(&latch.name),
                    must_progress: must_progress(function) || is_marked(side, latch),
                    may_be_quiet: is_cyclic_directed(&among(&is_quiet)),
                    callees: callees(side, function, &blocks),
                });
            }
        }
    }
    cycles
}

fn has_event(side: Side<'_>, function: &Function, block: &Block) -> bool {
    block
        .instructions
        .iter()
        .filter_map(|i| i.op.as_call())
        .any(|call| {
            matches!(side.performer(function, call), Performer::Environment)
                && Callee::of(side.module, call).is_event()
        })
}

fn callees<'a>(
    side: Side<'a>,
    function: &'a Function,
    blocks: &[BlockId],
) -> Option<FxHashSet<&'a Name>> {
    let instructions = blocks
        .iter()
        .flat_map(|&block| &function[block].instructions);
    let mut names = FxHashSet::default();
    for call in instructions.filter_map(|instruction| instruction.op.as_call()) {
        match side.performer(function, call) {
            Performer::Environment => _ = names.insert(&side.callee(call)?.name),
            Performer::Body(_) => return None,
            Performer::Intrinsic | Performer::Heap(_) => {}
        }
    }
    Some(names)
}

fn is_marked(side: Side<'_>, latch: &Block) -> bool {
    let marks = side.module.marks(latch.terminator());
    marks
        .iter()
        .any(|mark| mark.opaque() == Some(Opaque::Promise(Promise::MustProgress)))
}
