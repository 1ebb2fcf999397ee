//! Why a proof by induction is not a circle.

use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::FxHashMap;

use crate::lockstep::Pause;

/// How the proof of one pair leans on that of another.
#[derive(Clone, Copy)]
pub(super) enum Link {
    /// The other is a successor, which has paused there.
    Step(Pause),
    /// It is an instance of the other.
    Instance,
}

impl Link {
    /// Whether the source moves, and whether the target does.
    fn moves(self) -> [bool; 2] {
        match self {
            Link::Step(Pause::Event) => [true; 2],
            Link::Step(Pause::Between { source, target }) => [source.steps > 0, target.steps > 0],
            Link::Instance => [false; 2],
        }
    }
}

/// **[kernel.progress]** An endless execution follows the links for ever, so it goes round cycles.
///
/// The source must move on each cycle, or a pair could be its own proof, or the target could spin
/// while the source waits. So must the target, unless the source's loop has to end: then the source
/// either leaves the cycle or is undefined.
pub(super) fn is_well_founded<N>(proof: &DiGraph<N, Link>) -> bool {
    let source_waits = EdgeFiltered::from_fn(proof, |edge| !edge.weight().moves()[0]);
    let target_waits = EdgeFiltered::from_fn(proof, |edge| !edge.weight().moves()[1]);
    let components = tarjan_scc(&target_waits).into_iter().enumerate();
    let component: FxHashMap<NodeIndex, usize> = components
        .flat_map(|(index, pairs)| pairs.into_iter().map(move |pair| (pair, index)))
        .collect();
    let source_spins_alone = proof.edge_references().any(|edge| {
        matches!(edge.weight(), Link::Step(Pause::Between { source, target }) if source.may_spin && target.steps == 0)
            && component[&edge.source()] == component[&edge.target()]
    });
    !is_cyclic_directed(&source_waits) && !source_spins_alone
}
