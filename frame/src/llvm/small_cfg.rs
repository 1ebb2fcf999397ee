//! Every control-flow graph of a few blocks, and the definition of crossing applied to one literally.

use super::dataflow::Role;
use crate::graph::Graph;

/// A block of a [`SmallCfg`], with the indices of its successors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SmallBlock {
    /// Ordinary code with up to two successors. Only such blocks define and use values.
    Plain(Vec<usize>),
    /// A `coro.save`.
    Save(usize),
    /// A `coro.suspend`.
    Suspend {
        /// Where a resume or a destroy goes on.
        woken: usize,
        /// Where -1 leads, unless straight out of the function.
        leaving: Option<usize>,
    },
    /// A `coro.end`.
    End {
        /// Whether it is an unwinding one, past which a resumed activation goes on.
        unwind: bool,
        /// Its successor.
        next: usize,
    },
}

/// A control-flow graph. Block 0 is the entry, which is plain and has no predecessor, and every block is reachable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SmallCfg {
    /// The blocks.
    pub blocks: Vec<SmallBlock>,
}

/// What makes a path cross. The definition has none of these; LLVM is said to have all.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) leaving_edges_cross: bool,
    pub(super) saves_cross: bool,
    pub(super) unwinding_ends_return: bool,
}

impl SmallBlock {
    pub(super) fn successors(&self) -> impl DoubleEndedIterator<Item = usize> {
        let pair = match *self {
            SmallBlock::Plain(ref next) => [next.first().copied(), next.get(1).copied()],
            SmallBlock::Save(next) | SmallBlock::End { next, .. } => [Some(next), None],
            SmallBlock::Suspend { woken, leaving } => [Some(woken), leaving],
        };
        pair.into_iter().flatten()
    }

    fn role(&self) -> Role {
        match self {
            SmallBlock::Plain(_) => Role::Plain,
            SmallBlock::Save(_) | SmallBlock::Suspend { .. } => Role::Suspend,
            SmallBlock::End { .. } => Role::End,
        }
    }
}

impl SmallCfg {
    /// Calls `visit` on each graph of `size` blocks. Blocks are numbered as a breadth-first search
    /// meets them, which leaves out nearly all graphs that differ only in their numbering.
    pub(super) fn for_each(size: usize, visit: &mut impl FnMut(&SmallCfg)) {
        SmallCfg { blocks: Vec::new() }.extend(1, size, visit);
    }

    /// `met` is the number of blocks that have been named so far.
    fn extend(&mut self, met: usize, size: usize, visit: &mut impl FnMut(&SmallCfg)) {
        if self.blocks.len() == met {
            if met == size {
                visit(self);
            }
            return;
        }
        let targets = |met: usize| 1..size.min(met + 1);
        let mut choices = vec![SmallBlock::Plain(Vec::new())];
        for first in targets(met) {
            let seconds = targets(met.max(first + 1));
            choices.push(SmallBlock::Plain(vec![first]));
            let later = seconds.clone().filter(|&second| second > first);
            choices.extend(later.map(|second| SmallBlock::Plain(vec![first, second])));
            if !self.blocks.is_empty() {
                choices.push(SmallBlock::Save(first));
                choices.extend([false, true].map(|unwind| SmallBlock::End {
                    unwind,
                    next: first,
                }));
                let leaving = seconds.filter(|&second| second != first).map(Some);
                choices.extend([None].into_iter().chain(leaving).map(|leaving| {
                    SmallBlock::Suspend {
                        woken: first,
                        leaving,
                    }
                }));
            }
        }
        for block in choices {
            let met = block.successors().fold(met, |met, next| met.max(next + 1));
            self.blocks.push(block);
            self.extend(met, size, visit);
            self.blocks.pop();
        }
    }

    pub(super) fn graph(&self) -> Graph<Role> {
        let mut graph = Graph::with_capacity(self.blocks.len(), 2 * self.blocks.len());
        let nodes: Vec<_> = self
            .blocks
            .iter()
            .map(|b| graph.add_node(b.role()))
            .collect();
        for (block, &node) in self.blocks.iter().zip(&nodes) {
            for next in block.successors().rev() {
                graph.add_edge(node, nodes[next], ());
            }
        }
        graph
    }

    /// As a bit set, the blocks that a path from `definition` reaches across a suspend without
    /// passing `definition` again. Its own bit says whether such a path comes back to it.
    pub(super) fn reached_across_suspend(&self, definition: usize, reading: Reading) -> u32 {
        let mut reached = [0_u32; 2];
        let mut pending = vec![(definition, false)];
        while let Some((block, crossed)) = pending.pop() {
            for (position, next) in self.blocks[block].successors().enumerate() {
                let crossed = match self.blocks[block] {
                    SmallBlock::Plain(_) => crossed,
                    SmallBlock::Save(_) => crossed || reading.saves_cross,
                    SmallBlock::Suspend { .. } => {
                        crossed || position == 0 || reading.leaving_edges_cross
                    }
                    SmallBlock::End { unwind, .. } => {
                        crossed && unwind && !reading.unwinding_ends_return
                    }
                };
                let seen = &mut reached[usize::from(crossed)];
                if *seen & 1 << next == 0 && next != definition {
                    pending.push((next, crossed));
                }
                *seen |= 1 << next;
            }
        }
        reached[1]
    }
}
