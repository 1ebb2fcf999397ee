//! Finds a chain of rules from one function to another.
//!
//! It goes from both ends, the closest program first, and begins with the matches where that program differs from
//! the other end. After a move that gains nothing it first tries only moves of the same objects.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use relive_checker::{Outcome, Subject, Verdict};
use relive_ir::Function;
use rustc_hash::FxHashMap;

use super::distance::Goal;
use super::frontier::{Frontier, Link, moves};
use super::{Search, Size, Step, Stop, steps};
use crate::Inexpressible;
use crate::effects::Objects;
use crate::litmus::check;
use crate::program::{Head, Origin, Program};
use crate::rewrite::Focus;
use crate::rule::Rule;
use crate::rule::condition::Test;

/// How many statements a program on the way may have beyond the larger end.
const SLACK: usize = 4;
/// How much further off a program counts when it comes to trying every match in it.
const THOROUGH: u128 = 8;

/// The answer to [`Search::derive`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Derivation<'r> {
    /// What the checker says of the transformation.
    pub outcome: Outcome,
    /// The proved rules that turn the source into the target, with each step proved by the checker.
    /// There are none if the two differ only in names, metadata and the layout of their blocks.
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
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    priority: u128,
    /// Whether every match is to be tried, and not just those where it differs from the goal.
    is_thorough: bool,
    visit: usize,
    /// After a move that gained nothing, only a move of the same objects can show its use. To try
    /// the others too would list every combination of such moves.
    objects: Objects,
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
        let mut ends = [Program::lift(origin)?, Program::lift(target.into())?];
        // Its numbers mean nothing in the source's module.
        ends[1].tree.walk_mut(&mut |head| {
            if let Head::Instruction(instruction) = std::sync::Arc::make_mut(head) {
                instruction.metadata.clear();
            }
        });
        // A tree leaves out what lies outside the body, such as attributes and callees.
        let refuse = |difference| Err(Inexpressible::new(target, difference).into());
        if !have_one_signature(source.function(), target.function()) {
            return refuse("its type or attributes differ from the source's".to_owned());
        }
        if let Some(changed) = other_changes(source, target).find(|it| it.is_declaration()) {
            return refuse(format!("@{} changes too", changed.name));
        }
        loop {
            let rules = self.trusted();
            let mut frontier = Frontier::new(origin, self.max_programs, self.options.timeout);
            let chain = meet(&mut frontier, &rules, &ends, origin.function.params.len());
            let size = frontier.size();
            let chain = chain.map_err(|stop| NoChain::NotFound { stop, size })?;
            // Another body has a chain of its own, but then an empty one would explain nothing.
            if let Some(changed) = other_changes(source, target).find(|_| chain.is_empty()) {
                return refuse(format!("it stays the same, and @{} changes", changed.name));
            }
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

fn have_one_signature(one: &Function, other: &Function) -> bool {
    let signature = |it: &Function| {
        let lists = it.params.iter().map(|parameter| &parameter.attrs);
        let lists = lists.chain([&it.attrs, &it.return_attrs]);
        (it.function_type(), Vec::from_iter(lists.cloned()))
    };
    signature(one) == signature(other)
}

/// The other functions that the target's module has in another form than the source's.
fn other_changes<'a>(
    source: Subject<'a>,
    target: Subject<'a>,
) -> impl Iterator<Item = &'a Function> {
    let differs = move |new: &&Function| {
        let old = source.module().function(&new.name);
        new.name != target.function().name
            && old.is_some_and(|old| {
                old != *new
                    && source.module().fingerprint(old).as_str()
                        != target.module().fingerprint(new).as_str()
            })
    };
    target.module().functions.values().filter(differs)
}

/// Searches from both ends, the closest program first. From the target it may use only the rules
/// that hold in both directions wherever they hold in one.
fn meet<'r>(
    frontier: &mut Frontier<'_, 'r>,
    rules: &[&'r Rule],
    ends: &[Program; 2],
    parameters: usize,
) -> Result<Vec<Link<'r>>, Stop> {
    let mut two_way = rules.to_vec();
    two_way.retain(|rule| rule.is_two_way() && rule.tests().all(Test::is_symmetric));
    let moves = [moves(rules), moves(&two_way)];
    let goals = [Goal::new(&ends[1], &ends[0]), Goal::new(&ends[0], &ends[1])];
    let max_size = SLACK + ends[0].size().max(ends[1].size());
    let mut tasks = [BinaryHeap::new(), BinaryHeap::new()];
    let mut met = [
        FxHashMap::<u64, Vec<usize>>::default(),
        FxHashMap::default(),
    ];
    let mut new = [0, 1]
        .map(|side| {
            (
                side,
                vec![frontier.start(ends[side].clone(), &|it| goals[side].distance(it))],
                u128::MAX,
            )
        })
        .to_vec();
    for turn in 0.. {
        for (side, visits, before) in new.drain(..) {
            for visit in visits {
                let own = &frontier.visits[visit];
                let key = Goal::fingerprint(&own.program);
                let canonical = |it: usize| frontier.visits[it].program.canonical(parameters);
                let mut others = met[1 - side].get(&key).into_iter().flatten();
                if let Some(&other) = others.find(|&&it| canonical(it) == canonical(visit)) {
                    let [forward, backward] = if side == 0 {
                        [visit, other]
                    } else {
                        [other, visit]
                    };
                    return Ok([frontier.chain(forward), frontier.chain_back(backward)].concat());
                }
                met[side].entry(key).or_default().push(visit);
                let has_gained = own.score < before || own.objects.is_empty();
                tasks[side].push(Reverse(Task {
                    priority: own.score + own.depth as u128,
                    is_thorough: false,
                    visit,
                    objects: if has_gained {
                        Objects::ALL
                    } else {
                        own.objects
                    },
                }));
            }
        }
        frontier.limit().map_or(Ok(()), Err)?;
        // The search from the target has few rules, and gets a quarter of the turns.
        let order = if turn % 4 == 3 { [1, 0] } else { [0, 1] };
        let Some((side, Reverse(task))) = order
            .into_iter()
            .find_map(|it| Some((it, tasks[it].pop()?)))
        else {
            break;
        };
        let (goal, own) = (&goals[side], &frontier.visits[task.visit]);
        let (before, mut focus) = (own.score, Focus::ALL);
        if !task.is_thorough {
            focus = goal.focus(&own.program, task.objects);
            tasks[side].push(Reverse(Task {
                priority: task.priority + THOROUGH,
                is_thorough: true,
                ..task
            }));
        }
        let visits = frontier.expand(task.visit, &moves[side], focus, max_size, &|it| {
            goal.distance(it)
        });
        new.push((side, visits, before));
    }
    Err(Stop::Saturated)
}
