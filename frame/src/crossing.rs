//! Answers "can a path from this definition to that use cross a suspend?" in constant time.
//!
//! Let D dominate U. A path that ends in U avoids D exactly when all its nodes lie deeper than D in
//! the dominator tree: a node from which U can be reached without D is itself dominated by D. So
//! call the least depth on a path its *clearance*. One widest-path search from all the wake-ups
//! gives each node the greatest clearance with which it can be reached, and a suspend can come
//! between D and U exactly when U's clearance exceeds D's depth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dominators::Dominators;
use super::graph::{Graph, Node, NodeMap};

/// How a path may go on from a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passage {
    Open,
    /// It may arrive, but ends there.
    Last,
    /// It may not arrive.
    Closed,
}

/// The best way of getting to a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// 0 if there is no way.
    pub(super) clearance: u32,
    /// The index of the trail with which the path begins.
    pub(super) trail: u32,
}

/// How good a path is. Among equal clearances the shortest wins, which makes the better witness.
type Rank = (u32, Reverse<u32>);

/// A path to a node that is not settled yet. The greatest is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    rank: Rank,
    trail: Reverse<u32>,
    from: Option<Node>,
}

/// The nodes to settle, best first.
struct Frontier {
    best: NodeMap<Option<Offer>>,
    /// The ends of the trails, worst first. There can be so many that they would slow the heap down.
    starts: Vec<(Rank, Node)>,
    others: BinaryHeap<(Rank, Node)>,
}

impl Frontier {
    /// Keeps the better offer, and says whether the node now ranks higher.
    fn improve(&mut self, node: Node, offer: Offer) -> bool {
        let old = self.best[node];
        self.best[node] = old.max(Some(offer));
        old.is_none_or(|old| offer.rank > old.rank)
    }

    fn pop(&mut self) -> Option<(Node, Offer)> {
        let (_, node) = match self.starts.last() > self.others.peek() {
            true => self.starts.pop(),
            false => self.others.pop(),
        }?;
        Some((node, self.best[node]?))
    }
}

pub(super) struct Crossing {
    /// Arrivals at or past the end of a trail, from where every edge is open.
    free: NodeMap<Arrival>,
    /// Arrivals part of the way along a trail, from where only the trail leads on, with how far along.
    forced: NodeMap<(Arrival, u32)>,
}

impl Crossing {
    /// Searches from each of `trails`: the nodes that one wake-up runs before it has any choice.
    /// `record` learns, parents first, the edges of the tree of best paths from the trails' ends.
    pub(super) fn new<'t, N>(
        graph: &Graph<N>,
        dominators: &Dominators,
        trails: impl Iterator<Item = &'t [Node]>,
        passage: impl Fn(Node) -> Passage,
        mut record: impl FnMut(Node, Node),
    ) -> Self {
        let mut free = NodeMap::new(graph, Arrival::default());
        let mut forced = NodeMap::new(graph, (Arrival::default(), 0));
        let mut frontier = Frontier {
            best: NodeMap::new(graph, None),
            starts: Vec::new(),
            others: BinaryHeap::new(),
        };
        for (trail, nodes) in (0..).zip(trails) {
            let Some((&last, before)) = nodes.split_last() else {
                continue;
            };
            let mut clearance = u32::MAX;
            for (position, &node) in (0..).zip(before) {
                clearance = clearance.min(dominators.depth(node));
                if clearance > forced[node].0.clearance {
                    forced[node] = (Arrival { clearance, trail }, position);
                }
            }
            let rank = (clearance.min(dominators.depth(last)), Reverse(0));
            let (trail, from) = (Reverse(trail), None);
            if frontier.improve(last, Offer { rank, trail, from }) {
                frontier.starts.push((rank, last));
            }
        }
        frontier.starts.sort_unstable();
        while let Some((node, offer)) = frontier.pop() {
            let ((clearance, Reverse(length)), Reverse(trail)) = (offer.rank, offer.trail);
            if clearance <= free[node].clearance || passage(node) == Passage::Closed {
                continue;
            }
            free[node] = Arrival { clearance, trail };
            if let Some(from) = offer.from {
                record(from, node);
            }
            if passage(node) == Passage::Open {
                for next in graph.neighbors(node).filter(|&n| free[n].clearance == 0) {
                    let rank = (clearance.min(dominators.depth(next)), Reverse(length + 1));
                    let from = Some(node);
                    if frontier.improve(
                        next,
                        Offer {
                            rank,
                            from,
                            ..offer
                        },
                    ) {
                        frontier.others.push((rank, next));
                    }
                }
            }
        }
        Crossing { free, forced }
    }

    pub(super) fn arrival(&self, node: Node) -> Arrival {
        match self.position_on_trail(node) {
            Some(_) => self.forced[node].0,
            None => self.free[node],
        }
    }

    /// Where `node` is in the trail of its best path, if it comes before the end.
    pub(super) fn position_on_trail(&self, node: Node) -> Option<usize> {
        let (arrival, position) = self.forced[node];
        (arrival.clearance > self.free[node].clearance).then_some(position as usize)
    }

    pub(super) fn reaches(&self, node: Node) -> bool {
        self.arrival(node).clearance > 0
    }

    /// Whether a path from `definition` can take a trail and then reach `user`, which `definition`
    /// dominates, without coming back.
    pub(super) fn crosses(&self, dominators: &Dominators, definition: Node, user: Node) -> bool {
        self.arrival(user).clearance > dominators.depth(definition)
            && dominators.dominates(definition, user)
    }
}
