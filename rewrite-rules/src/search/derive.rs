//! Finds a chain of rules from one function to another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use egg::Id;
use relive_checker::{Outcome, Subject, Verdict};
use rustc_hash::FxHashSet;

use super::distance::Profile;
use super::space::{Link, Move, Space, moves};
use super::{Search, Size, Step, Stop, steps};
use crate::Inexpressible;
use crate::litmus::check;
use crate::program::{Origin, Program};
use crate::rule::Rule;

/// How many statements a program on the way may have beyond the larger end.
const SLACK: usize = 4;
/// The reach of statement variables in the first look at a program.
const GLANCE: usize = 2;

/// The answer to [`Search::derive`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Derivation<'r> {
    /// What the checker says of the transformation.
    pub outcome: Outcome,
    /// The proved rules that turn the source into the target, with each step proved by the checker.
    /// There are none if the two differ only in their names and the layout of their blocks.
    pub chain: Result<Vec<Step<'r>>, NoChain>,
}

/// Why a derivation has no chain.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoChain {
    /// None can exist.
    #[error("the transformation is refuted")]
    Refuted,
    /// A rule may match code that its proof does not cover, so a chain is no proof by itself.
    #[error("the checker does not prove the transformation, so it could confirm no chain")]
    Unproved,
    /// The search found one that the checker does not confirm.
    #[error("the rules give a chain, but the check of its use of {rule} is `{}`", verdict.name())]
    Unconfirmed {
        /// The rule of the first step that is not proved.
        rule: String,
        /// The verdict on that step.
        verdict: Verdict,
    },
    /// Rules cannot speak of one side.
    #[error(transparent)]
    Inexpressible(#[from] Inexpressible),
    /// The search found none.
    #[error("{stop}")]
    NotFound {
        /// Why it stopped.
        stop: Stop,
        /// How far it got.
        size: Size,
    },
}

/// A program that waits to be expanded.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    priority: usize,
    thorough: bool,
    id: Id,
    depth: usize,
    /// The position of the move that made it, which is likely to help again.
    lead: usize,
}

/// The search from one end. From the target it may use only two-way rules.
struct Front<'r> {
    moves: Vec<Move<'r>>,
    goal: Profile,
    tasks: BinaryHeap<Reverse<Task>>,
    seen: FxHashSet<Id>,
}

impl<'r> Search<'r> {
    /// Looks for proved rules that turn `source` into `target`.
    pub fn derive(&mut self, source: Subject<'_>, target: Subject<'_>) -> Derivation<'r> {
        let outcome = relive_checker::check(source, target, &self.options);
        let chain = match outcome.verdict {
            Verdict::Proved => self.chain(source, target),
            Verdict::Refuted { .. } => Err(NoChain::Refuted),
            Verdict::Bounded { .. } | Verdict::Unknown { .. } => Err(NoChain::Unproved),
        };
        Derivation { outcome, chain }
    }

    fn chain(
        &mut self,
        source: Subject<'_>,
        target: Subject<'_>,
    ) -> Result<Vec<Step<'r>>, NoChain> {
        let origin = Origin::from(source);
        let ends = [Program::lift(origin)?, Program::lift(target.into())?];
        // A tree leaves out what lies outside the body, such as attributes and callees.
        if let Some(difference) = outside_difference(source, target) {
            return Err(Inexpressible::new(target, difference).into());
        }
        loop {
            let rules = self.trusted();
            let mut space = Space::new(origin, &rules, self.max_programs, self.options.timeout);
            let chain = meet(&mut space, &rules, &ends).map_err(|stop| NoChain::NotFound {
                stop,
                size: space.size(),
            })?;
            if self.all_proved(&chain) {
                return self.confirmed(origin, steps(origin, chain));
            }
        }
    }

    /// The two ends may be right although a program between them is wrong.
    fn confirmed(
        &self,
        origin: Origin<'_>,
        steps: Vec<Step<'r>>,
    ) -> Result<Vec<Step<'r>>, NoChain> {
        let (mut before, name) = (origin.module, origin.function.name.as_str());
        for step in &steps {
            let verdict = check([before, &step.module], [name; 2], &self.options).verdict;
            if verdict != Verdict::Proved {
                let rule = step.rule.name().to_owned();
                return Err(NoChain::Unconfirmed { rule, verdict });
            }
            before = &step.module;
        }
        Ok(steps)
    }
}

/// A difference between the two sides that no rule could make.
fn outside_difference(source: Subject<'_>, target: Subject<'_>) -> Option<String> {
    let signature = |it: &relive_ir::Function| {
        let lists = it.params.iter().map(|parameter| &parameter.attrs);
        let lists: Vec<_> = lists
            .chain([&it.attrs, &it.return_attrs])
            .cloned()
            .collect();
        (it.function_type(), lists)
    };
    if signature(source.function()) != signature(target.function()) {
        return Some("its type or attributes differ from the source's".to_owned());
    }
    let differs = |new: &&relive_ir::Function| {
        let old = source.module().function(&new.name);
        new.name != target.function().name
            && old.is_some_and(|old| old.display().to_string() != new.display().to_string())
    };
    let changed = target.module().functions.values().find(differs);
    changed.map(|function| format!("@{} changes too", function.name))
}

fn meet<'r>(
    space: &mut Space<'_, 'r>,
    rules: &[&'r Rule],
    ends: &[Program; 2],
) -> Result<Vec<Link<'r>>, Stop> {
    let [source, target] = ends.clone().map(|end| space.insert(end));
    let mut two_way = rules.to_vec();
    two_way.retain(|rule| rule.is_two_way());
    let mut fronts = [
        Front::new(source, rules, &ends[1]),
        Front::new(target, &two_way, &ends[0]),
    ];
    let max_size = SLACK + ends[0].size().max(ends[1].size());
    let (mut turn, mut next_look) = (0, 0);
    loop {
        let is_done = fronts.iter().all(|front| front.tasks.is_empty());
        let stop = space.limit().or(is_done.then_some(Stop::Saturated));
        // Looking for a chain costs as much as the search so far, so it is done ever more rarely.
        if turn >= next_look || stop.is_some() {
            next_look = turn + 1 + turn / 8;
            let goal = space.class(target);
            let meets = |id: &Id| space.class(*id) == goal || fronts[1].seen.contains(id);
            if fronts[0].seen.iter().any(meets)
                && let Some(chain) = space.chain(source, target)
            {
                return Ok(chain);
            }
        }
        stop.map_or(Ok(()), Err)?;
        // The search from the target has few rules, and gets a third of the turns.
        turn += 1;
        let side = usize::from(turn % 3 == 2);
        if let Some(Reverse(task)) = fronts[side].tasks.pop() {
            fronts[side].expand(space, &task, max_size);
        }
    }
}

impl<'r> Front<'r> {
    fn new(start: Id, rules: &[&'r Rule], goal: &Program) -> Self {
        let task = Task {
            id: start,
            ..Task::default()
        };
        Front {
            moves: moves(rules),
            goal: Profile::of(goal),
            tasks: BinaryHeap::from([Reverse(task)]),
            seen: FxHashSet::from_iter([start]),
        }
    }

    /// A first look ends at the first improvement, so that a long run of easy steps stays cheap.
    fn expand(&mut self, space: &mut Space<'_, 'r>, task: &Task, max_size: usize) {
        let distance = Profile::of(&space.program(task.id)).distance(&self.goal);
        let mut moves = self.moves.clone();
        moves.rotate_left(task.lead);
        let reach = if task.thorough { usize::MAX } else { GLANCE };
        space.expand(
            task.id,
            &moves,
            (reach, max_size),
            |id, program, (rule, direction)| {
                if !self.seen.insert(id) {
                    return ControlFlow::Continue(());
                }
                let (left, depth) = (Profile::of(program).distance(&self.goal), task.depth + 1);
                let lead = self
                    .moves
                    .iter()
                    .position(|other| std::ptr::eq(other.0, rule) && other.1 == direction);
                let priority = left + depth;
                self.tasks.push(Reverse(Task {
                    priority,
                    thorough: false,
                    id,
                    depth,
                    lead: lead.unwrap_or(0),
                }));
                let improves = left == 0 || (!task.thorough && left + SLACK < distance);
                if improves {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        if !task.thorough {
            self.tasks.push(Reverse(Task {
                priority: distance + task.depth,
                thorough: true,
                ..*task
            }));
        }
    }
}
