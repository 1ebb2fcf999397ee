//! Finds the best placement of a function's markers and saves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use egg::Id;
use indexmap::IndexMap;
use relive_checker::{Outcome, Subject, Verdict};
use relive_ir::Module;

use super::cost::{Cost, Score, weight};
use super::space::{Space, moves};
use super::{Search, Size, Step, Stop, steps};
use crate::Inexpressible;
use crate::program::{Origin, Program};
use crate::rule::pattern::{Pattern, flatten};
use crate::rule::{Direction, Rule};

/// How many statements a program on the way may have beyond the first.
pub(super) const SLACK: usize = 2;
/// The best classes, from each of which a member is extracted.
const FINALISTS: usize = 32;

/// The answer to [`Search::explore`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration<'r> {
    /// The proved rules that lead to the best program. There are none if that is the source.
    pub steps: Vec<Step<'r>>,
    /// The source's module, with the best program in the place of the function.
    pub module: Module,
    /// The check of the search's result against the source. Unless that is proved, the best
    /// program is the source.
    pub outcome: Outcome,
    /// The rules that led to a result which the checker does not prove.
    pub unconfirmed: Vec<&'r Rule>,
    /// The cost of the source.
    pub before: u64,
    /// The cost of the best program.
    pub after: u64,
    /// Why the search stopped. Unless it saturated, a better program may exist.
    pub stop: Stop,
    /// How far it got.
    pub size: Size,
}

impl<'r> Search<'r> {
    /// Moves, merges and deletes markers, saves and slots to make `cost` least.
    pub fn explore(
        &mut self,
        subject: Subject<'_>,
        cost: Cost,
    ) -> Result<Exploration<'r>, Inexpressible> {
        let origin = Origin::from(subject);
        let program = Program::lift(origin)?;
        loop {
            let mut rules = self.trusted();
            rules.retain(|rule| only_places(rule));
            let mut space = Space::new(origin, &rules, self.max_programs, self.options.timeout);
            let source = space.insert(program.clone());
            let (mut scores, stop) = saturate(&mut space, source, &rules, cost);

            // The sort is stable, so of equal programs the one that was found first wins.
            let rank = |score: &Score| (score.cost, score.markers);
            let before = scores[&source].cost;
            scores.sort_by(|_, a, _, b| rank(a).cmp(&rank(b)));
            let finalists: Vec<_> = scores.keys().copied().take(FINALISTS).collect();
            for id in space.extract(&finalists, weight) {
                scores.insert(id, cost.score(&space.program(id)));
            }
            scores.sort_by(|_, a, _, b| rank(a).cmp(&rank(b)));
            let best = scores
                .iter()
                .find_map(|(&id, score)| Some((space.chain(source, id)?, score.cost)));
            let (chain, mut after) = best.expect("the empty chain leads to the source");

            if self.all_proved(&chain) {
                let mut steps = steps(origin, chain);
                let mut module = steps
                    .last()
                    .map_or(origin.module, |last| &last.module)
                    .clone();
                let outcome = self.check(origin, &module, &self.options.model);
                let mut unconfirmed = Vec::new();
                if outcome.verdict != Verdict::Proved {
                    unconfirmed.extend(steps.drain(..).map(|step| step.rule));
                    (module, after) = (origin.module.clone(), before);
                }
                return Ok(Exploration {
                    unconfirmed,
                    steps,
                    module,
                    outcome,
                    before,
                    after,
                    stop,
                    size: space.size(),
                });
            }
        }
    }
}

/// Expands the most promising program until none is left or a limit is reached.
fn saturate<'r>(
    space: &mut Space<'_, 'r>,
    source: Id,
    rules: &[&'r Rule],
    cost: Cost,
) -> (IndexMap<Id, Score>, Stop) {
    let (moves, program) = (moves(rules), space.program(source));
    let bounds = (usize::MAX, program.size() + SLACK);
    let mut scores = IndexMap::from([(source, cost.score(&program))]);
    let mut queue = BinaryHeap::from([Reverse((scores[0], source))]);
    while let Some(Reverse((own, id))) = queue.pop() {
        space.expand(id, &moves, bounds, |next, program, _| {
            if scores.contains_key(&next) {
                return ControlFlow::Continue(());
            }
            let score = cost.score(program);
            scores.insert(next, score);
            queue.push(Reverse((score, next)));
            if score.cost >= own.cost {
                return ControlFlow::Continue(());
            }
            // Take a gain at once, and come back for the rest.
            queue.push(Reverse((own, id)));
            ControlFlow::Break(())
        });
        if let Some(stop) = space.limit() {
            return (scores, stop);
        }
    }
    (scores, Stop::Saturated)
}

/// Whether `rule` keeps every access, call and computation.
pub(super) fn only_places(rule: &Rule) -> bool {
    let [left, right] = rule.sides(Direction::Forward).map(|side| {
        let mut statements = flatten(side);
        statements.retain(|it| {
            matches!(
                it,
                Pattern::Store(..) | Pattern::Copy { .. } | Pattern::Let(..)
            )
        });
        statements
    });
    let places = |pattern: &Pattern| pattern.effects().marks() || pattern.effects().suspends();
    left == right && (!rule.edits().is_empty() || rule.statements().any(places))
}
