//! Control-flow graphs and dominance.

mod dominators;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

pub use self::dominators::Dominators;
use crate::{BlockId, Function};

/// The control-flow graph of a function. Node `i` is block `i`, and parallel edges are kept.
#[derive(Clone, Debug)]
pub struct Cfg {
    graph: DiGraph<BlockId, ()>,
}

impl Cfg {
    /// The graph of `function`.
    pub fn new(function: &Function) -> Self {
        let mut graph = DiGraph::with_capacity(function.blocks.len(), 2 * function.blocks.len());
        for block in function.block_ids() {
            graph.add_node(block);
        }
        // petgraph lists the newest edge first, so adding them backwards gives the order of the text.
        let mut successors = Vec::new();
        for block in function.block_ids().rev() {
            successors.extend(function[block].successors());
            while let Some(successor) = successors.pop() {
                graph.add_edge(Self::node(block), Self::node(successor), ());
            }
        }
        Self { graph }
    }

    /// The graph itself, for petgraph's algorithms. Each node's weight is its block.
    pub fn graph(&self) -> &DiGraph<BlockId, ()> {
        &self.graph
    }

    /// The node of a block.
    pub fn node(block: BlockId) -> NodeIndex {
        NodeIndex::new(block.index())
    }

    /// The blocks that `block` may go to, once for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.neighbors(block, Direction::Outgoing)
    }

    /// The blocks that may go to `block`, once for each edge.
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.neighbors(block, Direction::Incoming)
    }

    fn neighbors(&self, block: BlockId, direction: Direction) -> impl Iterator<Item = BlockId> {
        self.graph
            .neighbors_directed(Self::node(block), direction)
            .map(|node| self.graph[node])
    }

    /// The dominator tree.
    pub fn dominators(&self) -> Dominators {
        Dominators::new(self)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.graph.node_count());
        if self.graph.node_count() > 0 {
            let mut search = DfsPostOrder::new(&self.graph, Self::node(BlockId::ENTRY));
            while let Some(node) = search.next(&self.graph) {
                order.push(self.graph[node]);
            }
        }
        order.reverse();
        order
    }
}
