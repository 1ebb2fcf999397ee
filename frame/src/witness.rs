//! Witness paths. Each is a few steps with the blocks between them, and costs no more to build than
//! to print, however long the path is.

use std::collections::VecDeque;

use relive_ir::BlockId;

use super::graph::{Node, NodeMap, entry};
use super::program::Program;

/// Something that happens on a witness path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What happens.
    pub action: Action,
    /// The line of the instruction.
    pub line: u32,
    /// The block that holds it.
    pub block: BlockId,
    /// The way here from the step before.
    pub route: Route,
}

/// What happens at a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// The value is defined.
    Defined,
    /// The value is used.
    Used,
    /// The coroutine is resumed at this suspend.
    Resumed,
    /// The coroutine is destroyed at this suspend.
    Destroyed,
    /// The coroutine suspends.
    Suspended,
    /// The environment may resume the coroutine here, between a save and its suspend.
    Reentered,
    /// The activation returns, and leaves the coroutine suspended.
    Returned,
    /// A lifetime of the object starts.
    Started,
    /// A lifetime of the object ends.
    Ended,
    /// The object is written.
    Written,
    /// The object is read.
    Read,
    /// The object's address escapes.
    Escaped,
    /// The object's address is compared with another.
    Compared,
    /// `coro.id` names the object as the promise.
    NamedPromise,
}

impl Action {
    /// A word or two, for reports.
    pub fn name(self) -> &'static str {
        match self {
            Action::Defined => "defined",
            Action::Used => "used",
            Action::Resumed => "resumed",
            Action::Destroyed => "destroyed",
            Action::Suspended => "suspended",
            Action::Reentered => "re-entered",
            Action::Returned => "returned",
            Action::Started => "started",
            Action::Ended => "ended",
            Action::Written => "written",
            Action::Read => "read",
            Action::Escaped => "escaped",
            Action::Compared => "compared",
            Action::NamedPromise => "promise",
        }
    }
}

/// The blocks that a path enters, in order. It is empty if the path stays in one block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// How many blocks at the beginning are left out.
    pub omitted: usize,
    /// The others.
    pub blocks: Vec<BlockId>,
}

impl Route {
    /// Goes on along `more`, and keeps the last `limit` blocks.
    pub(super) fn append(&mut self, more: Route, limit: usize) {
        if more.omitted > 0 {
            self.omitted += self.blocks.len() + more.omitted;
            self.blocks.clear();
        }
        self.blocks.extend(more.blocks);
        let excess = self.blocks.len().saturating_sub(limit);
        self.omitted += excess;
        self.blocks.drain(..excess);
    }
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// The last edge between blocks on the path, the node itself included.
    last_edge: Node,
    /// For an edge, the one before it.
    edge_before: Node,
    edges: u32,
}

/// One path to each node, stored so that it can be read backwards a block at a time.
pub(super) struct PathTree(NodeMap<Link>);

impl PathTree {
    /// A forest in which every node is a root.
    pub(super) fn new(program: &Program) -> Self {
        PathTree(NodeMap::new(&program.graph, Link::default()))
    }

    /// Shortest paths from the entry. Each passes the dominators of its last node, once.
    pub(super) fn from_entry(program: &Program) -> Self {
        let mut tree = PathTree::new(program);
        let mut seen = NodeMap::new(&program.graph, false);
        let mut queue = VecDeque::from([entry()]);
        while let Some(node) = queue.pop_front() {
            for next in program.graph.neighbors(node) {
                if !std::mem::replace(&mut seen[next], true) {
                    tree.attach(program, node, next);
                    queue.push_back(next);
                }
            }
        }
        tree
    }

    pub(super) fn attach(&mut self, program: &Program, parent: Node, child: Node) {
        let above = self.0[parent];
        self.0[child] = match program.edge_target(child) {
            Some(_) => Link {
                last_edge: child,
                edge_before: above.last_edge,
                edges: above.edges + 1,
            },
            None => above,
        };
    }

    /// The way to `node` from its ancestor `from`, or else from its root.
    pub(super) fn route(
        &self,
        program: &Program,
        from: Option<Node>,
        node: Node,
        limit: usize,
    ) -> Route {
        let length = (self.0[node].edges - from.map_or(0, |from| self.0[from].edges)) as usize;
        let edges = std::iter::successors(Some(self.0[node].last_edge), |&edge| {
            Some(self.0[edge].edge_before)
        });
        let mut blocks: Vec<_> = edges
            .take(length.min(limit))
            .filter_map(|edge| program.edge_target(edge))
            .collect();
        blocks.reverse();
        Route {
            omitted: length - blocks.len(),
            blocks,
        }
    }
}
