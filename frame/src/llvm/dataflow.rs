//! LLVM's `SuspendCrossingInfo`: one set of equations, and three ways of solving them.

use std::collections::{BTreeSet, VecDeque};

use fixedbitset::FixedBitSet;
use petgraph::Direction::Incoming;
use petgraph::visit::DfsPostOrder;

use crate::graph::{Graph, Node, NodeMap, entry};

/// How LLVM treats a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Ordinary code.
    Plain,
    /// It holds a `coro.suspend`, or the save of one.
    Suspend,
    /// It holds a `coro.end`.
    End,
}

/// A way of solving LLVM's equations for `Consumes`, `Kills` and `KillLoop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Sweeps over the blocks until nothing changes, as every release does.
    FixedPoint,
    /// Stops after this many sweeps.
    Sweeps(u32),
    /// The reverted patch D154695: at most two topological traversals, each of which breaks cycles
    /// at whichever waiting block comes first in the order.
    D154695,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Sets {
    pub(super) consumes: FixedBitSet,
    pub(super) kills: FixedBitSet,
    pub(super) kill_loop: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Solution {
    pub(super) sets: Vec<Sets>,
    /// How many sweeps or traversals were made.
    pub(super) passes: u32,
    /// Whether D154695 failed its assertion that some waiting block is on a cycle.
    pub(super) stuck: bool,
}

impl Solution {
    /// `order` lists every block of `graph`, all of which are reachable.
    pub(super) fn new(graph: &Graph<Role>, algorithm: Algorithm, order: &[Node]) -> Self {
        let initial = graph.node_indices().map(|block| {
            let mut consumes = FixedBitSet::with_capacity(graph.node_count());
            let mut kills = consumes.clone();
            consumes.insert(block.index());
            kills.set(block.index(), graph[block] == Role::Suspend);
            Sets {
                consumes,
                kills,
                kill_loop: false,
            }
        });
        let mut solution = Solution {
            sets: initial.collect(),
            passes: 0,
            stuck: false,
        };
        match algorithm {
            Algorithm::FixedPoint => while solution.sweep(graph, order) {},
            Algorithm::Sweeps(count) => {
                while solution.passes < count && solution.sweep(graph, order) {}
            }
            Algorithm::D154695 => {
                if solution.traverse(graph, order) {
                    solution.traverse(graph, order);
                }
            }
        }
        solution
    }

    pub(super) fn crosses(&self, definition: Node, user: Node) -> bool {
        self.sets[user.index()].kills.contains(definition.index())
    }

    /// Returns whether a set changed.
    fn sweep(&mut self, graph: &Graph<Role>, order: &[Node]) -> bool {
        self.passes += 1;
        let mut changed = false;
        for &block in order {
            // Between visits to a block its sets only grow, so their sizes show any change.
            let size = |sets: &Sets| sets.consumes.count_ones(..) + sets.kills.count_ones(..);
            let before = size(&self.sets[block.index()]);
            for predecessor in graph.neighbors_directed(block, Incoming) {
                self.propagate(graph, predecessor, block);
            }
            changed |= size(&self.sets[block.index()]) != before;
        }
        changed
    }

    fn propagate(&mut self, graph: &Graph<Role>, from: Node, to: Node) {
        // A block that is its own predecessor has nothing to learn from itself.
        if let Ok([source, sets]) = self.sets.get_disjoint_mut([from.index(), to.index()]) {
            sets.consumes.union_with(&source.consumes);
            // A suspend block kills all it consumes, so this passes that on as well.
            sets.kills.union_with(&source.kills);
            match graph[to] {
                Role::Suspend => sets.kills.union_with(&sets.consumes),
                Role::End => sets.kills.clear(),
                Role::Plain => {
                    sets.kill_loop |= sets.kills.contains(to.index());
                    sets.kills.remove(to.index());
                }
            }
        }
    }

    /// The patch's `collectConsumeKillInfo`. Returns whether it had to break a cycle.
    fn traverse(&mut self, graph: &Graph<Role>, order: &[Node]) -> bool {
        self.passes += 1;
        let predecessors = |block| graph.neighbors_directed(block, Incoming);
        let (mut rank, mut unvisited) = (NodeMap::new(graph, 0), NodeMap::new(graph, 0));
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position;
            unvisited[block] = predecessors(block).count();
        }
        let mut ready = VecDeque::from([entry()]);
        let mut waiting = BTreeSet::new();
        let mut broke_cycle = false;
        while let Some(block) = ready.pop_front() {
            for next in graph.neighbors(block) {
                self.propagate(graph, block, next);
                if unvisited[next] == 1 {
                    waiting.remove(&rank[next]);
                    ready.push_back(next);
                } else if unvisited[next] > 1 {
                    waiting.insert(rank[next]);
                }
                unvisited[next] = unvisited[next].saturating_sub(1);
            }
            if ready.is_empty() && !waiting.is_empty() {
                broke_cycle = true;
                let is_on_cycle = |block: Node| {
                    predecessors(block)
                        .any(|p| self.sets[p.index()].consumes.contains(block.index()))
                };
                let mut candidates = waiting.iter().map(|&rank| order[rank]);
                let Some(chosen) = candidates.find(|&b| self.passes == 1 || is_on_cycle(b)) else {
                    self.stuck = true;
                    break;
                };
                waiting.remove(&rank[chosen]);
                unvisited[chosen] = 0;
                ready.push_back(chosen);
            }
        }
        broke_cycle
    }
}

pub(super) fn reverse_postorder<N>(graph: &Graph<N>) -> Vec<Node> {
    let mut search = DfsPostOrder::new(graph, entry());
    let mut order: Vec<_> = std::iter::from_fn(|| search.next(graph)).collect();
    order.reverse();
    order
}
