//! Dominance.

use crate::{BlockId, Cfg};

/// The dominator tree of a function. Each query takes constant time.
///
/// This is Lengauer and Tarjan's algorithm. petgraph's is quadratic on a long coroutine, where every
/// suspend has an edge to the one cleanup block.
#[derive(Clone, Debug)]
pub struct Dominators {
    /// By block; `None` for an unreachable one.
    nodes: Vec<Option<Node>>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: BlockId,
    /// In a preorder of the tree, the block and all it dominates take `first..first + size`.
    first: u32,
    size: u32,
}

impl Dominators {
    pub(crate) fn new(cfg: &Cfg) -> Self {
        let search = Search::new(cfg);
        let parents = search.immediate_dominators(cfg);
        let count = parents.len();
        let mut sizes = vec![1; count];
        for vertex in (1..count).rev() {
            sizes[parents[vertex]] += sizes[vertex];
        }
        let mut nodes = vec![None; search.numbers.len()];
        let mut next_free = vec![0; count];
        for (vertex, &parent) in parents.iter().enumerate() {
            let first = next_free[parent];
            next_free[parent] += sizes[vertex];
            next_free[vertex] = first + 1;
            let node = Node {
                parent: search.blocks[parent],
                first,
                size: sizes[vertex],
            };
            nodes[search.blocks[vertex].index()] = Some(node);
        }
        Self { nodes }
    }

    /// Whether some path from the entry reaches `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block.index()].is_some()
    }

    /// The parent of `block` in the tree. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        Some(self.nodes[block.index()]?.parent).filter(|parent| *parent != block)
    }

    /// Whether every path from the entry to `block` passes `dominator`.
    /// So a block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        match (self.nodes[dominator.index()], self.nodes[block.index()]) {
            (_, None) => true,
            (None, _) => false,
            (Some(above), Some(below)) => {
                (above.first..above.first + above.size).contains(&below.first)
            }
        }
    }
}

/// A depth-first search. A vertex is a reachable block's number in its preorder.
struct Search {
    blocks: Vec<BlockId>,
    parents: Vec<usize>,
    numbers: Vec<Option<usize>>,
}

impl Search {
    fn new(cfg: &Cfg) -> Self {
        let count = cfg.graph().node_count();
        let mut search = Self {
            blocks: Vec::new(),
            parents: Vec::new(),
            numbers: vec![None; count],
        };
        let mut pending = Vec::from_iter((count > 0).then_some((BlockId::ENTRY, 0)));
        while let Some((block, parent)) = pending.pop() {
            if search.numbers[block.index()].is_none() {
                let vertex = search.blocks.len();
                search.numbers[block.index()] = Some(vertex);
                search.blocks.push(block);
                search.parents.push(parent);
                pending.extend(cfg.successors(block).map(|successor| (successor, vertex)));
            }
        }
        search
    }

    /// By vertex. The entry is its own.
    fn immediate_dominators(&self, cfg: &Cfg) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest = Forest {
            semi: (0..count).collect(),
            best: (0..count).collect(),
            ancestor: vec![None; count],
            path: Vec::new(),
        };
        let mut dominators = vec![0; count];
        let mut buckets = vec![Vec::new(); count];
        for vertex in (1..count).rev() {
            for from in cfg
                .predecessors(self.blocks[vertex])
                .filter_map(|block| self.numbers[block.index()])
            {
                let best = forest.evaluate(from);
                forest.semi[vertex] = forest.semi[vertex].min(forest.semi[best]);
            }
            let parent = self.parents[vertex];
            buckets[forest.semi[vertex]].push(vertex);
            forest.ancestor[vertex] = Some(parent);
            for waiting in std::mem::take(&mut buckets[parent]) {
                let best = forest.evaluate(waiting);
                dominators[waiting] = if forest.semi[best] < forest.semi[waiting] {
                    best
                } else {
                    parent
                };
            }
        }
        for vertex in 1..count {
            if dominators[vertex] != forest.semi[vertex] {
                dominators[vertex] = dominators[dominators[vertex]];
            }
        }
        dominators
    }
}

struct Forest {
    semi: Vec<usize>,
    best: Vec<usize>,
    ancestor: Vec<Option<usize>>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    /// The vertex with the least semidominator on the way up from `vertex`. Compresses that path.
    fn evaluate(&mut self, vertex: usize) -> usize {
        let mut below = vertex;
        while let Some(above) = self.ancestor[below].filter(|above| self.ancestor[*above].is_some())
        {
            self.path.push((below, above));
            below = above;
        }
        while let Some((below, above)) = self.path.pop() {
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[vertex]
    }
}
