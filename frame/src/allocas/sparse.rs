//! Shrinks the program to the few nodes that matter to one alloca.
//!
//! They are the nodes that touch it and the joins where SSA construction would give it a phi. Each
//! link between them runs from a dominator down, so whether it can cross a suspend is the same
//! constant-time question as for a value.

use std::ops::Range;

use itertools::Itertools;
use petgraph::Direction::Incoming;
use relive_ir::BlockId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::crossing::Crossing;
use crate::graph::{Node, entry};
use crate::paths::Paths;

/// Where a link leads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// A node that touches the alloca, or a join.
    Node(Node),
    /// Any suspend.
    Suspend,
    /// Any return of an activation that has suspended.
    Exit,
}

/// The paths from one node to a target that pass no other node of the sparse graph.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) target: Target,
    /// The last node of one such path, a join itself excepted.
    pub(super) any: Node,
    /// The same for a path that crosses a suspend.
    pub(super) woken: Option<Node>,
    /// The same for a path that passes a point of re-entry.
    pub(super) reentered: Option<Node>,
}

/// The links out of each node.
pub(super) type SparseGraph = FxHashMap<Node, Vec<Link>>;

/// What the sparse graphs of all allocas have in common.
pub(super) struct Skeleton<'a, 'f> {
    paths: &'a Paths<'f>,
    frontiers: Vec<Vec<BlockId>>,
    /// The ways into each target, each group in the dominator tree's preorder.
    ways: Vec<Node>,
    groups: FxHashMap<Target, Range<usize>>,
    woken: Clearances<'a>,
    reentered: Clearances<'a>,
}

impl<'a, 'f> Skeleton<'a, 'f> {
    pub(super) fn new(paths: &'a Paths<'f>, reentries: &'a Crossing, exits: Vec<Node>) -> Self {
        let (program, dominators) = (&paths.program, &paths.dominators);
        let joins = program.function.block_ids().map(|block| {
            let head = program.head(block);
            let edges = program.graph.neighbors_directed(head, Incoming);
            (Target::Node(head), edges.collect())
        });
        let sinks = [
            (Target::Suspend, program.suspends().collect()),
            (Target::Exit, exits),
        ];
        let (mut ways, mut groups) = (Vec::new(), FxHashMap::default());
        for (target, mut group) in joins.chain::<[(_, Vec<Node>); 2]>(sinks) {
            group.retain(|&node| dominators.is_reachable(node));
            group.sort_unstable_by_key(|&node| dominators.preorder(node));
            groups.insert(target, ways.len()..ways.len() + group.len());
            ways.extend(group);
        }
        Skeleton {
            paths,
            frontiers: dominance_frontiers(paths),
            woken: Clearances::new(&paths.wake_ups.crossing, &ways),
            reentered: Clearances::new(reentries, &ways),
            ways,
            groups,
        }
    }

    /// The graph of the paths that stay among the nodes that `top` dominates, once they have reached it.
    pub(super) fn graph(&self, touching: impl Iterator<Item = Node>, top: Node) -> SparseGraph {
        let dominators = &self.paths.dominators;
        let mut nodes: Vec<_> = touching.chain([entry()]).collect();
        let joins = self.joins(&nodes, top);
        nodes.extend(&joins);
        nodes.sort_unstable_by_key(|&node| dominators.preorder(node));
        nodes.dedup();
        let owners = Owners::new(self.paths, &nodes);

        let mut graph = SparseGraph::default();
        for &node in &nodes[1..] {
            if joins.contains(&node) {
                self.link_group(&mut graph, &owners, Target::Node(node));
            } else {
                let (from, _) = owners.at(dominators.preorder(dominators.parent(node)));
                self.link(&mut graph, from, Target::Node(node), [node; 3]);
            }
        }
        self.link_group(&mut graph, &owners, Target::Suspend);
        self.link_group(&mut graph, &owners, Target::Exit);
        // Without the joins above `top`, nothing is known about what else a longer way to it passes.
        let above = graph
            .iter_mut()
            .filter(|&(&from, _)| !dominators.dominates(top, from));
        for link in above.flat_map(|(_, links)| links) {
            (link.woken, link.reentered) = (None, None);
        }
        graph
    }

    /// The iterated dominance frontier of `nodes`, as far as it lies below `top`.
    fn joins(&self, nodes: &[Node], top: Node) -> FxHashSet<Node> {
        let (program, dominators) = (&self.paths.program, &self.paths.dominators);
        let frontier = |block: BlockId| self.frontiers[block.index()].iter().copied();
        let blocks = nodes.iter().map(|&node| program.graph[node].block).unique();
        // An edge is a touch only where a phi lets the address escape.
        let entered = nodes.iter().filter_map(|&node| program.edge_target(node));
        let mut pending: Vec<_> = blocks.flat_map(frontier).chain(entered).collect();
        let mut joins = FxHashSet::default();
        while let Some(block) = pending.pop() {
            let head = program.head(block);
            if head != top && dominators.dominates(top, head) && joins.insert(head) {
                pending.extend(frontier(block));
            }
        }
        joins
    }

    /// Takes the ways into `target` a run at a time, since one join can have as many as there are suspends.
    fn link_group(&self, graph: &mut SparseGraph, owners: &Owners, target: Target) {
        let preorder = |node| self.paths.dominators.preorder(node);
        let mut rest = self.groups[&target].clone();
        while !rest.is_empty() {
            let (from, end) = owners.at(preorder(self.ways[rest.start]));
            let length = self.ways[rest.clone()].partition_point(|&way| preorder(way) < end);
            let run = rest.start..rest.start + length;
            let best = [&self.woken, &self.reentered].map(|c| c.greatest(run.clone()));
            self.link(
                graph,
                from,
                target,
                [self.ways[run.start], best[0], best[1]],
            );
            rest.start = run.end;
        }
    }

    fn link(&self, graph: &mut SparseGraph, from: Node, target: Target, last: [Node; 3]) {
        let [any, woken, reentered] = last;
        let crossed = |by: &Clearances, node| {
            let crosses = by.crossing.crosses(&self.paths.dominators, from, node);
            crosses.then_some(node)
        };
        graph.entry(from).or_default().push(Link {
            target,
            any,
            woken: crossed(&self.woken, woken),
            reentered: crossed(&self.reentered, reentered),
        });
    }
}

fn dominance_frontiers(paths: &Paths) -> Vec<Vec<BlockId>> {
    let (program, dominators) = (&paths.program, &paths.dominators);
    let above = |block| program.graph[dominators.parent(program.head(block))].block;
    let mut frontiers = vec![Vec::new(); program.function.blocks.len()];
    for join in program.function.block_ids() {
        let edges = program
            .graph
            .neighbors_directed(program.head(join), Incoming);
        for edge in edges.filter(|&edge| dominators.is_reachable(edge)) {
            let mut block = program.graph[edge].block;
            while block != above(join) && frontiers[block.index()].last() != Some(&join) {
                frontiers[block.index()].push(join);
                block = above(block);
            }
        }
    }
    frontiers
}

/// For each preorder number, the nearest dominator that is in the sparse graph. Each entry holds
/// from its number up to the next entry's.
struct Owners(Vec<(u32, Node)>);

impl Owners {
    /// `nodes` are in preorder, and so begin with the entry.
    fn new(paths: &Paths, nodes: &[Node]) -> Self {
        let subtree = |node| paths.dominators.subtree(node);
        let mut runs = Vec::with_capacity(2 * nodes.len());
        let mut open: Vec<Node> = Vec::new();
        for next in nodes.iter().map(Some).chain([None]) {
            let start = next.map_or(u32::MAX, |&node| subtree(node).start);
            while let [.., outer, inner] = open[..]
                && subtree(inner).end <= start
            {
                runs.push((subtree(inner).end, outer));
                open.pop();
            }
            runs.extend(next.map(|&node| (start, node)));
            open.extend(next);
        }
        Owners(runs)
    }

    /// The owner of `preorder`, and the number at which its run ends.
    fn at(&self, preorder: u32) -> (Node, u32) {
        let next = self.0.partition_point(|&(start, _)| start <= preorder);
        let end = self.0.get(next).map_or(u32::MAX, |&(start, _)| start);
        (self.0[next - 1].1, end)
    }
}

/// A segment tree that finds the node of greatest clearance in a range of a list.
struct Clearances<'a> {
    crossing: &'a Crossing,
    tree: Vec<(u32, Node)>,
}

impl<'a> Clearances<'a> {
    fn new(crossing: &'a Crossing, nodes: &[Node]) -> Self {
        let leaves = nodes.iter().map(|&n| (crossing.arrival(n).clearance, n));
        let mut tree: Vec<_> = leaves.clone().chain(leaves).collect();
        for index in (1..nodes.len()).rev() {
            tree[index] = tree[2 * index].max(tree[2 * index + 1]);
        }
        Clearances { crossing, tree }
    }

    fn greatest(&self, range: Range<usize>) -> Node {
        let leaves = self.tree.len() / 2;
        let (mut low, mut high) = (range.start + leaves, range.end + leaves);
        let mut best = self.tree[low];
        while low < high {
            best = best.max(self.tree[low]).max(self.tree[high - 1]);
            (low, high) = (low.div_ceil(2), high / 2);
        }
        best.1
    }
}
