//! `mustprogress` and `llvm.loop.mustprogress`, which make it undefined to run for ever without
//! doing anything that can be seen. A call need not do any such thing.
//!
//! The engine shows that the target runs for ever only where the source does, and with the same calls.
//! So these promises add nothing unless the source has a cycle without them that could make those calls.

use relive_ir::world::{Opaque, Promise};
use relive_ir::{Attribute, BlockId, Call, Cfg, Function, Instruction, Name};
use rustc_hash::FxHashSet;

use super::infer::{Callee, synchronises};
use super::side::Performer;
use super::{Clear, Pair, Side};

/// The functions of the environment that may be called; `None` stands for all.
type Callees<'a> = Option<FxHashSet<&'a Name>>;

/// A way to run for ever.
struct Cycle<'a> {
    function: &'a Function,
    /// The edge that ends a round, unless it is a recursion.
    edge: Option<BackEdge>,
    must_progress: bool,
}

#[derive(Clone, Copy)]
struct BackEdge {
    latch: BlockId,
    header: BlockId,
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
    let free = old.iter().filter(|cycle| !cycle.must_progress);
    let free: Vec<_> = free.map(|cycle| cycle.callees(pair.source)).collect();
    let may_be_free = |new: &&Cycle<'_>| {
        free.iter()
            .any(|callees| new.can_idle(pair.target, callees))
    };
    let Some(cycle) = new
        .iter()
        .filter(|cycle| cycle.must_progress)
        .find(may_be_free)
    else {
        return Ok(());
    };
    let place = cycle.edge.map_or("the recursion".to_owned(), |edge| {
        format!("the loop through %{}", cycle.function[edge.latch].name)
    });
    Err(format!(
        "`mustprogress` on {place} in the target's @{} is not modelled, and the source may run for ever",
        cycle.function.name
    ))
}

fn cycles(side: Side<'_>) -> Vec<Cycle<'_>> {
    let mut cycles = Vec::new();
    for &function in side.run {
        let always = [Attribute::MustProgress, Attribute::WillReturn]
            .iter()
            .any(|it| function.attrs.has(it));
        let is_marked = |edge: BackEdge| {
            let marks = side.module.marks(function[edge.latch].terminator());
            marks
                .iter()
                .any(|mark| mark.opaque() == Some(Opaque::Promise(Promise::MustProgress)))
        };
        let loops = back_edges(function).into_iter().map(Some);
        cycles.extend(
            loops
                .chain(may_recurse(side, function).then_some(None))
                .map(|edge| Cycle {
                    function,
                    edge,
                    must_progress: always || edge.is_some_and(is_marked),
                }),
        );
    }
    cycles
}

fn may_recurse<'a>(side: Side<'a>, function: &'a Function) -> bool {
    let may_call_itself = |call| {
        side.callee(call).is_none()
            && matches!(side.performer(function, call), Performer::Body(bodies) if bodies.iter().any(|it| it.name == function.name))
    };
    side.body(function).is_on_a_call_cycle() || function.calls().any(may_call_itself)
}

/// Each block's place in reverse postorder, if it can be reached.
fn ranks(cfg: &Cfg, function: &Function) -> Vec<Option<usize>> {
    let mut ranks = vec![None; function.blocks.len()];
    for (rank, block) in cfg.reverse_postorder().into_iter().enumerate() {
        ranks[block.index()] = Some(rank);
    }
    ranks
}

fn back_edges(function: &Function) -> Vec<BackEdge> {
    let edges = || {
        let from = |latch: BlockId| {
            function[latch]
                .successors()
                .map(move |header| BackEdge { latch, header })
        };
        function.block_ids().flat_map(from)
    };
    if edges().all(|edge| edge.header > edge.latch) {
        return Vec::new();
    }
    let ranks = ranks(&Cfg::new(function), function);
    let is_back = |edge: &BackEdge| {
        let latch = ranks[edge.latch.index()];
        latch.is_some() && ranks[edge.header.index()] <= latch
    };
    edges().filter(is_back).collect()
}

impl<'a> Cycle<'a> {
    /// The blocks that lead to `end` through blocks that pass `keep`, and none before `header`. An endless
    /// run stays among those of the earliest block that it keeps coming back to.
    fn leading_to(
        &self,
        end: BlockId,
        header: BlockId,
        keep: impl Fn(BlockId) -> bool,
    ) -> FxHashSet<BlockId> {
        let cfg = Cfg::new(self.function);
        let ranks = ranks(&cfg, self.function);
        let (mut found, mut pending) = (FxHashSet::default(), vec![end]);
        while let Some(block) = pending.pop() {
            if ranks[block.index()] >= ranks[header.index()] && keep(block) && found.insert(block) {
                pending.extend(cfg.predecessors(block));
            }
        }
        found
    }

    /// What an endless run round this cycle may keep calling.
    fn callees(&self, side: Side<'a>) -> Callees<'a> {
        let header = self.edge?.header;
        let blocks = self.leading_to(header, header, |_| true).into_iter();
        let instructions = blocks.flat_map(|block| &self.function[block].instructions);
        let mut names = FxHashSet::default();
        for call in instructions.filter_map(|instruction| instruction.op.as_call()) {
            match side.performer(self.function, call) {
                Performer::Environment => _ = names.insert(&side.callee(call)?.name),
                Performer::Intrinsic if Callee::of(side.module, call).effects().other.writes() => {
                    return None;
                }
                Performer::Body(_) => return None,
                Performer::Intrinsic | Performer::Heap(_) => {}
            }
        }
        Some(names)
    }

    /// Whether a round can pass without synchronising, and with no event but calls of `callees`.
    fn can_idle(&self, side: Side<'a>, callees: &Callees<'_>) -> bool {
        let is_another_event = |call: &Call| {
            let named = side.callee(call).zip(callees.as_ref());
            named.is_some_and(|(callee, names)| !names.contains(&callee.name))
                && matches!(side.performer(self.function, call), Performer::Environment)
                && Callee::of(side.module, call).is_event()
        };
        let is_idle = |it: &Instruction| {
            !synchronises(&it.op) && !it.op.as_call().is_some_and(is_another_event)
        };
        self.edge.is_none_or(|BackEdge { latch, header }| {
            let keep = |block: BlockId| self.function[block].instructions.iter().all(is_idle);
            self.leading_to(latch, header, keep).contains(&header)
        })
    }
}
