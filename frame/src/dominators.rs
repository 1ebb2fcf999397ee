//! A dominator tree over the nodes of a graph, with depths and preorder numbers.

use std::ops::Range;

use petgraph::visit::{Bfs, Walker};

use super::graph::{Graph, Node, NodeMap, entry};

#[derive(Clone, Copy, Default)]
struct Position {
    parent: Node,
    depth: u32,
    preorder: u32,
    descendants: u32,
}

pub(super) struct Dominators(NodeMap<Position>);

impl Dominators {
    /// `parent_of` gives a dominator of each reachable node but the entry. It must pass over no
    /// dominator that defines anything.
    pub(super) fn new<N>(graph: &Graph<N>, parent_of: impl Fn(Node) -> Node) -> Self {
        let mut tree = NodeMap::new(graph, Position::default());
        // A search meets each node after its dominators.
        let nodes = Bfs::new(graph, entry()).iter(graph).skip(1);
        let children: Vec<_> = nodes.map(|node| (node, parent_of(node))).collect();
        for &(node, parent) in children.iter().rev() {
            tree[parent].descendants += tree[node].descendants + 1;
        }
        tree[entry()].depth = 1;
        let mut numbered = NodeMap::new(graph, 0);
        for (node, parent) in children {
            tree[node].parent = parent;
            tree[node].depth = tree[parent].depth + 1;
            tree[node].preorder = tree[parent].preorder + numbered[parent] + 1;
            numbered[parent] += tree[node].descendants + 1;
        }
        Dominators(tree)
    }

    /// The number of dominators, the node itself included. It is 0 for an unreachable node.
    pub(super) fn depth(&self, node: Node) -> u32 {
        self.0[node].depth
    }

    pub(super) fn is_reachable(&self, node: Node) -> bool {
        self.depth(node) > 0
    }

    /// The entry is its own parent.
    pub(super) fn parent(&self, node: Node) -> Node {
        self.0[node].parent
    }

    pub(super) fn preorder(&self, node: Node) -> u32 {
        self.0[node].preorder
    }

    /// The preorder numbers of the nodes that `node` dominates.
    pub(super) fn subtree(&self, node: Node) -> Range<u32> {
        let position = self.0[node];
        position.preorder..position.preorder + position.descendants + 1
    }

    pub(super) fn dominates(&self, above: Node, below: Node) -> bool {
        self.is_reachable(above)
            && self.is_reachable(below)
            && self.subtree(above).contains(&self.preorder(below))
    }
}
