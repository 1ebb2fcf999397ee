//! Graphs whose entry is node 0, and tables with an entry for each node.

use std::ops::{Index, IndexMut};

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

pub(super) type Node = NodeIndex;
pub(super) type Graph<N> = DiGraph<N, ()>;

pub(super) fn entry() -> Node {
    Node::new(0)
}

#[derive(Clone)]
pub(super) struct NodeMap<T>(Vec<T>);

impl<T: Clone> NodeMap<T> {
    pub(super) fn new<N>(graph: &Graph<N>, value: T) -> Self {
        NodeMap(vec![value; graph.node_count()])
    }
}

impl<T> Index<Node> for NodeMap<T> {
    type Output = T;

    fn index(&self, node: Node) -> &T {
        &self.0[node.index()]
    }
}

impl<T> IndexMut<Node> for NodeMap<T> {
    fn index_mut(&mut self, node: Node) -> &mut T {
        &mut self.0[node.index()]
    }
}

/// The nodes that can be reached from `seeds` without going on from one that `stops`.
pub(super) fn flood<N>(
    graph: &Graph<N>,
    direction: Direction,
    seeds: impl IntoIterator<Item = Node>,
    stops: impl Fn(Node) -> bool,
) -> NodeMap<bool> {
    let mut reached = NodeMap::new(graph, false);
    let mut pending: Vec<Node> = seeds.into_iter().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) && !stops(node) {
            pending.extend(graph.neighbors_directed(node, direction));
        }
    }
    reached
}
