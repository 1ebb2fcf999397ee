//! Why a proof by induction is not a circle.

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, EdgeIndex, EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lockstep::Pause;

/// How the proof of one pair leans on that of another.
#[derive(Clone, Copy)]
pub(super) enum Link {
    /// The other is a successor, which has paused there.
    Step(Pause),
    /// It is an instance of the other.
    Instance,
}

/// Who may be kept waiting for ever.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Waiter {
    Source,
    Target,
    /// It sees no event, while pairs are settled in the hope of one.
    Environment,
    /// It waits for the function to return.
    Caller,
}

impl Link {
    fn keeps_waiting(self, waiter: Waiter) -> bool {
        match (self, waiter) {
            (Link::Instance, _) | (_, Waiter::Caller) => true,
            (Link::Step(Pause::Event), _) => false,
            (Link::Step(Pause::Between { source, .. }), Waiter::Source) => source.steps == 0,
            (Link::Step(Pause::Between { target, .. }), Waiter::Target) => target.steps == 0,
            (Link::Step(Pause::Between { .. }), Waiter::Environment) => true,
        }
    }

    fn may_spin(self) -> bool {
        matches!(self, Link::Step(Pause::Between { source, .. }) if source.may_spin)
    }
}

/// Links that an execution might follow for ever while someone waits. Each can be reached from each.
pub(super) struct Knot {
    pub waiter: Waiter,
    pub links: Vec<EdgeIndex>,
}

#[derive(Default)]
pub(super) struct Progress {
    /// The links that an execution takes only finitely often while that one waits.
    pub descents: FxHashSet<(Waiter, EdgeIndex)>,
    /// The pairs that were settled as if the source could not spin.
    pub hopeful: FxHashSet<NodeIndex>,
    /// No cycle at all may be left.
    pub must_end: bool,
}

impl Progress {
    /// **[kernel.progress]** An endless execution follows the links for ever, so it goes round cycles.
    ///
    /// The source must move on each cycle, or a pair could be its own proof, or the target could spin
    /// while the source waits. So must the target, unless the source's loop has to end: then the source
    /// either leaves the cycle or is undefined. A cycle with a [descent](super::rank) does not count.
    /// This gives links of which that has not been shown.
    pub(super) fn knot<N>(&self, proof: &DiGraph<N, Link>) -> Option<Knot> {
        let mut waiters = vec![Waiter::Source, Waiter::Target];
        waiters.extend((!self.hopeful.is_empty()).then_some(Waiter::Environment));
        waiters.extend(self.must_end.then_some(Waiter::Caller));
        waiters.into_iter().find_map(|waiter| {
            let counts = |edge: EdgeReference<'_, Link>| {
                edge.weight().keeps_waiting(waiter) && !self.descents.contains(&(waiter, edge.id()))
            };
            let parts = tarjan_scc(&EdgeFiltered::from_fn(proof, counts)).into_iter();
            let part: FxHashMap<NodeIndex, usize> = (parts.enumerate())
                .flat_map(|(index, pairs)| pairs.into_iter().map(move |pair| (pair, index)))
                .collect();
            let is_inner = |edge: &EdgeReference<'_, Link>| {
                counts(*edge) && part[&edge.source()] == part[&edge.target()]
            };
            let inner = proof.edge_references().filter(is_inner);
            let is_harmful = |edge: &EdgeReference<'_, Link>| match waiter {
                Waiter::Source | Waiter::Caller => true,
                Waiter::Target => edge.weight().may_spin(),
                Waiter::Environment => self.hopeful.contains(&edge.target()),
            };
            let knotted = part[&inner.clone().find(is_harmful)?.source()];
            let links = inner.filter(|edge| part[&edge.source()] == knotted);
            let links = links.map(|edge| edge.id()).collect();
            Some(Knot { waiter, links })
        })
    }
}
