//! Tests claims about the crossing analyses on every small control-flow graph.

use itertools::Itertools;
use petgraph::algo::dominators::simple_fast;

use super::claim::Claim;
use super::dataflow::{Algorithm, Role, Solution, reverse_postorder};
use super::small_cfg::{Reading, SmallBlock, SmallCfg};
use crate::crossing::{Crossing, Passage};
use crate::dominators::Dominators;
use crate::graph::{Graph, Node, entry};

/// The largest graphs that a [`Survey`] takes. Each further block makes some forty times as many.
pub const MAX_SURVEY_BLOCKS: usize = 6;

/// A graph on which a claim fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The graph.
    pub cfg: SmallCfg,
    /// The order in which the analysis took its blocks.
    pub order: Vec<usize>,
    /// The block that defines a value.
    pub definition: usize,
    /// The block that uses it.
    pub user: usize,
    /// Whether the value should be found to cross. The analysis says the opposite.
    pub crosses: bool,
}

/// What became of one claim.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The claim.
    pub claim: Claim,
    /// A graph with the fewest blocks, and then the fewest edges, on which it fails.
    pub counterexample: Option<Counterexample>,
}

/// The outcome of trying every claim on every small graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The most blocks that a graph had.
    pub blocks: usize,
    /// How many graphs were tried.
    pub graphs: u64,
    /// One for each claim.
    pub findings: Vec<Finding>,
}

impl Survey {
    /// Tries all graphs of up to `blocks` blocks, or [`MAX_SURVEY_BLOCKS`] if that is less, giving
    /// [`Algorithm::Sweeps`] the count `sweeps`.
    pub fn run(blocks: usize, sweeps: u32) -> Survey {
        let findings = Claim::ALL.iter().map(|&claim| Finding {
            claim,
            counterexample: None,
        });
        let mut survey = Survey {
            blocks: blocks.min(MAX_SURVEY_BLOCKS),
            graphs: 0,
            findings: findings.collect(),
        };
        for size in 1..=survey.blocks {
            SmallCfg::for_each(size, &mut |cfg| {
                survey.graphs += 1;
                let trial = Trial::new(cfg, sweeps);
                for finding in &mut survey.findings {
                    let best = &mut finding.counterexample;
                    if best
                        .as_ref()
                        .is_none_or(|best| weight(cfg) < weight(&best.cfg))
                        && let Some(smaller) = trial.refute(finding.claim)
                    {
                        *best = Some(smaller);
                    }
                }
            });
        }
        survey
    }
}

fn weight(cfg: &SmallCfg) -> (usize, usize) {
    let edges = cfg.blocks.iter().flat_map(SmallBlock::successors);
    (cfg.blocks.len(), edges.count())
}

struct Trial<'a> {
    cfg: &'a SmallCfg,
    sweeps: u32,
    graph: Graph<Role>,
    dominators: Dominators,
    rpo: Vec<Node>,
    fixed_point: Solution,
    /// Each pair of plain blocks in which SSA allows a definition and its use, and whether it crosses.
    pairs: Vec<(Node, Node, bool)>,
}

impl<'a> Trial<'a> {
    fn new(cfg: &'a SmallCfg, sweeps: u32) -> Self {
        let graph = cfg.graph();
        let tree = simple_fast(&graph, entry());
        let dominators = Dominators::new(&graph, |block| {
            tree.immediate_dominator(block).unwrap_or(entry())
        });
        let rpo = reverse_postorder(&graph);
        let mut pairs = Vec::new();
        for definition in plain_blocks(&graph) {
            let reached = cfg.reached_across_suspend(definition.index(), Reading::default());
            let users = plain_blocks(&graph)
                .filter(|&u| u != definition && dominators.dominates(definition, u));
            pairs.extend(users.map(|user| (definition, user, reached & 1 << user.index() != 0)));
        }
        Trial {
            fixed_point: Solution::new(&graph, Algorithm::FixedPoint, &rpo),
            cfg,
            sweeps,
            graph,
            dominators,
            rpo,
            pairs,
        }
    }

    fn refute(&self, claim: Claim) -> Option<Counterexample> {
        let (mut saves, mut unwinds, mut leaves) = (false, false, false);
        for block in &self.cfg.blocks {
            match block {
                SmallBlock::Save(_) => saves = true,
                SmallBlock::End { unwind, .. } => unwinds |= unwind,
                SmallBlock::Suspend { leaving, .. } => leaves |= leaving.is_some(),
                SmallBlock::Plain(_) => {}
            }
        }
        let fixed_point_errs = |truth| {
            self.find_pair(&self.rpo, |d, u, crosses| {
                crosses == truth && self.fixed_point.crosses(d, u) != truth
            })
        };
        let sweeps = Algorithm::Sweeps(self.sweeps);
        match claim {
            Claim::PathsIsExact => self.refute_paths(),
            Claim::FixedPointIsExactForItsReading => self.refute_reading(),
            // To LLVM these are a suspend and an end, and that graph has its own turn.
            Claim::FixedPointIgnoresOrder if saves || unwinds => None,
            Claim::FixedPointIgnoresOrder => self.in_any_order(|order| self.refute_order(order)),
            Claim::FixedPointIsSafeWithoutUnwinding if unwinds => None,
            Claim::FixedPointIsSafeWithoutUnwinding | Claim::FixedPointIsSafe => {
                fixed_point_errs(true)
            }
            Claim::FixedPointIsTightWithoutSaves if saves => None,
            Claim::FixedPointIsTightWithoutLeavingEdges if leaves => None,
            Claim::FixedPointIsTightWithoutSaves | Claim::FixedPointIsTightWithoutLeavingEdges => {
                fixed_point_errs(false)
            }
            Claim::SweepsAreSafeInReversePostorder => self.miss(sweeps, &self.rpo),
            Claim::SweepsAreSafe => self.in_any_order(|order| self.miss(sweeps, order)),
            Claim::PatchIsSafeInReversePostorder => self.miss(Algorithm::D154695, &self.rpo),
            Claim::PatchIsSafe => self.in_any_order(|order| self.miss(Algorithm::D154695, order)),
        }
    }

    /// The entry has no predecessor, so its place in the order makes no difference.
    fn in_any_order(
        &self,
        refute: impl Fn(&[Node]) -> Option<Counterexample>,
    ) -> Option<Counterexample> {
        let others = self.rpo[1..].iter().copied();
        others
            .permutations(self.rpo.len() - 1)
            .find_map(|mut order| {
                order.insert(0, self.rpo[0]);
                refute(&order)
            })
    }

    fn miss(&self, algorithm: Algorithm, order: &[Node]) -> Option<Counterexample> {
        let is_due = |d, u, crosses| crosses && self.fixed_point.crosses(d, u);
        self.pairs
            .iter()
            .find(|&&(d, u, crosses)| is_due(d, u, crosses))?;
        let solution = Solution::new(&self.graph, algorithm, order);
        self.find_pair(order, |d, u, crosses| {
            is_due(d, u, crosses) && !solution.crosses(d, u)
        })
    }

    fn refute_paths(&self) -> Option<Counterexample> {
        let trails: Vec<_> = self
            .cfg
            .blocks
            .iter()
            .filter_map(|block| match block {
                SmallBlock::Suspend { woken, .. } => Some([Node::new(*woken)]),
                _ => None,
            })
            .collect();
        let passage = |block: Node| match self.cfg.blocks[block.index()] {
            SmallBlock::End { unwind: false, .. } => Passage::Last,
            _ => Passage::Open,
        };
        let trails = trails.iter().map(|trail| trail.as_slice());
        let crossing = Crossing::new(&self.graph, &self.dominators, trails, passage, |_, _| {});
        self.find_pair(&self.rpo, |d, u, crosses| {
            crossing.crosses(&self.dominators, d, u) != crosses
        })
    }

    fn refute_reading(&self) -> Option<Counterexample> {
        let reading = Reading {
            leaving_edges_cross: true,
            saves_cross: true,
            unwinding_ends_return: true,
        };
        plain_blocks(&self.graph).find_map(|definition| {
            let reached = self.cfg.reached_across_suspend(definition.index(), reading);
            plain_blocks(&self.graph).find_map(|user| {
                let crosses = reached & 1 << user.index() != 0;
                (crosses_or_loops(&self.fixed_point, definition, user) != crosses)
                    .then(|| self.counterexample(&self.rpo, definition, user, crosses))
            })
        })
    }

    fn refute_order(&self, order: &[Node]) -> Option<Counterexample> {
        let solution = Solution::new(&self.graph, Algorithm::FixedPoint, order);
        let blocks = self.graph.node_indices();
        blocks
            .clone()
            .cartesian_product(blocks)
            .find_map(|(definition, user)| {
                let facts = |solution: &Solution| {
                    let consumed = solution.sets[user.index()]
                        .consumes
                        .contains(definition.index());
                    (crosses_or_loops(solution, definition, user), consumed)
                };
                let expected = facts(&self.fixed_point);
                (facts(&solution) != expected)
                    .then(|| self.counterexample(order, definition, user, expected.0))
            })
    }

    fn find_pair(
        &self,
        order: &[Node],
        is_wrong: impl Fn(Node, Node, bool) -> bool,
    ) -> Option<Counterexample> {
        let &(definition, user, crosses) =
            self.pairs.iter().find(|&&(d, u, c)| is_wrong(d, u, c))?;
        Some(self.counterexample(order, definition, user, crosses))
    }

    fn counterexample(
        &self,
        order: &[Node],
        definition: Node,
        user: Node,
        crosses: bool,
    ) -> Counterexample {
        Counterexample {
            cfg: self.cfg.clone(),
            order: order.iter().map(|block| block.index()).collect(),
            definition: definition.index(),
            user: user.index(),
            crosses,
        }
    }
}

fn plain_blocks(graph: &Graph<Role>) -> impl Iterator<Item = Node> {
    graph
        .node_indices()
        .filter(|&block| graph[block] == Role::Plain)
}

fn crosses_or_loops(solution: &Solution, definition: Node, user: Node) -> bool {
    solution.crosses(definition, user)
        || definition == user && solution.sets[user.index()].kill_loop
}
