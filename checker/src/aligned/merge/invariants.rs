//! Bounds on the counters of a loop. They are guessed from its comparisons, and kept if both pairs have them.

use itertools::Itertools;
use relive_ir::{Flags, IntPredicate, Op};

use super::{Merger, Purpose};
use crate::aligned::Guesses;
use crate::aligned::Outcome;
use crate::aligned::state::Pair;
use crate::aligned::value::{Kind, Limit, Node, Path, Sort};

/// The most values that one counter is compared with.
const MAX_BOUNDS: usize = 2;

/// `counter` is defined, and stands so to `bound`, which is the same in every lap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Invariant {
    counter: Node,
    predicate: IntPredicate,
    bound: Node,
}

impl<'a> Merger<'_, '_, 'a> {
    /// Adds the invariants of the new unknowns to `path`. A cut covers only a pair that has all its `old` ones.
    pub(super) fn invariants(
        &mut self,
        old: &[Invariant],
        second: &Pair<'a>,
        path: &mut Path,
    ) -> Outcome<Vec<Invariant>> {
        if !self.aligner.hints.guess(Guesses::INVARIANTS) {
            return Ok(Vec::new());
        }
        let (mut kept, mut inherited, compared) = (Vec::new(), 0, self.compared(second));
        for (counter, values) in self.unknowns.clone() {
            let candidates = match self.bound.contains(&values[0]) {
                true => old
                    .iter()
                    .copied()
                    .filter(|it| it.counter == values[0])
                    .collect(),
                false => self.guesses(values, &compared),
            };
            for candidate in candidates {
                let is_old = old.contains(&candidate);
                let [first, second, general] = [values[0], values[1], counter].map(|it| {
                    self.aligner.graph.compare(
                        candidate.predicate,
                        Flags::default(),
                        it,
                        candidate.bound,
                    )
                });
                if (is_old || self.aligner.holds(self.paths[0], first)?)
                    && self.aligner.holds(self.paths[1], second)?
                {
                    self.aligner.assume_is(path, general, 1)?;
                    kept.push(Invariant {
                        counter,
                        ..candidate
                    });
                    inherited += usize::from(is_old);
                }
            }
        }
        self.is_wider |= inherited != old.len();
        Ok(kept)
    }

    /// An unknown in one of the hinted ranges, if both values are in it. Unlike a bound, that holds of undef too.
    pub(super) fn within_range(&mut self, both: [Node; 2]) -> Option<Node> {
        let (aligner, paths) = (&mut *self.aligner, self.paths);
        let (Purpose::Widen(_), Sort::Int(width)) = (self.purpose, aligner.graph[both[0]].sort)
        else {
            return None;
        };
        let limit = aligner
            .hints
            .ranges
            .iter()
            .filter(|it| it.width == width)
            .find_map(|range| {
                let limit = Limit::Ranges(
                    aligner
                        .graph
                        .ranges
                        .insert_full(vec![(range.low, range.high)])
                        .0,
                );
                // A limit that this runs into is met again at the next step.
                let keeps = |(path, value)| {
                    let restricted = aligner.graph.restrict(limit, value);
                    aligner.refines(path, value, restricted).unwrap_or(false)
                };
                paths.into_iter().zip(both).all(keeps).then_some(limit)
            })?;
        let first = match &aligner.graph[both[0]] {
            entry if entry.kind == Kind::Restrict(limit) => entry.args[0],
            _ => both[0],
        };
        let unknown = self.unknown([first, both[1]]);
        let restricted = self.aligner.graph.restrict(limit, unknown);
        // It is this that stands for both.
        self.unknowns.pop();
        self.unknowns.push((restricted, both));
        Some(restricted)
    }

    /// The operands of the comparisons that `pair` has made, each way round.
    fn compared(&mut self, pair: &Pair<'a>) -> Vec<[Node; 2]> {
        let mut all = Vec::new();
        for mut frame in pair.sides.iter().map(|it| it.frame().clone()) {
            for instruction in frame.code.function.instructions() {
                if let (Op::ICmp { lhs, rhs, .. }, Some(id)) = (&instruction.op, instruction.result)
                    && frame.slots[id.index()].is_some()
                    && let Ok(operands) = self.aligner.operands(&mut frame, [lhs, rhs])
                {
                    all.extend([[operands[0], operands[1]], [operands[1], operands[0]]]);
                }
            }
        }
        all
    }

    fn guesses(&mut self, values: [Node; 2], compared: &[[Node; 2]]) -> Vec<Invariant> {
        use IntPredicate::{Sge, Sgt, Sle, Slt, Ule, Ult};
        let (graph, counter) = (&self.aligner.graph, values[0]);
        let sort = graph[counter].sort;
        if !matches!(sort, Sort::Int(8..)) {
            return Vec::new();
        }
        let is_near = |node: Node| {
            let numbers = graph.number(node).zip(graph.number(values[1]));
            values.contains(&node)
                || graph[node].args.contains(&values[1])
                || numbers.is_some_and(|(a, b)| a.abs_diff(b) == 1)
        };
        let limits = compared
            .iter()
            .filter(|&&[own, other]| graph[own].sort == sort && is_near(own) && self.lasts(other));
        let limits = limits.map(|it| it[1]).unique().take(MAX_BOUNDS);
        let mut guesses = Vec::from_iter(
            [Slt, Sle, Ult, Ule, Sgt, Sge]
                .into_iter()
                .cartesian_product(limits.collect_vec()),
        );
        guesses.extend(
            [(Sle, counter), (Sge, counter)]
                .into_iter()
                .filter(|_| self.lasts(counter)),
        );
        guesses.push((Sge, self.aligner.graph.int(sort, 0)));
        guesses
            .into_iter()
            .unique()
            .map(|(predicate, bound)| Invariant {
                counter,
                predicate,
                bound,
            })
            .collect()
    }
}
