//! Finds the weakest side conditions under which a rule is sound.
//!
//! A counterexample keeps some conditions and breaks the others, so each sound set of conditions
//! has one that it breaks. The search takes the weakest set that does this for all counterexamples
//! so far. The gate then proves the rule with it, or gives another counterexample.
//!
//! A narrow scope counts as weaker than a wide one, and few conditions as weaker than many.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use relive_checker::Options;
use rustc_hash::FxHashSet;

use super::witness::Refutation;
use super::{Finding, can_run, in_all_contexts, why_idle};
use crate::context::{Context, Setting};
use crate::effects::{Effect, Touch};
use crate::rule::Rule;
use crate::rule::condition::{Condition, Test};

/// The most sets that are compared with the counterexamples, which takes no check.
const MAX_SETS: usize = 200_000;

/// What [`infer`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inference {
    /// Sets of further conditions with which the rule is proved, the weakest first. None implies another.
    pub sufficient: Vec<Vec<String>>,
    /// Sets that may be weaker, with which the rule is neither proved nor refuted, and why.
    pub undecided: Vec<(Vec<String>, String)>,
    /// How many sets were given to the gate.
    pub attempts: usize,
    /// Whether no set is left to try.
    pub is_complete: bool,
}

/// Positions in the list of candidates, in order.
type Set = Vec<usize>;

struct Inferrer<'r> {
    rule: &'r Rule,
    candidates: Vec<Condition>,
    /// For each counterexample, the conditions that it breaks.
    broken: Vec<Set>,
    /// The sets that are proved or never fire. Nothing stronger is of interest.
    settled: Vec<Set>,
    queue: BinaryHeap<Reverse<(u32, Set)>>,
    seen: FxHashSet<Set>,
}

/// Looks for up to `answers` sets of conditions to add to `rule`, and tries at most `attempts`.
pub fn infer(rule: &Rule, answers: usize, attempts: usize, options: &Options) -> Inference {
    let mut inferrer = Inferrer {
        rule,
        candidates: rule.candidates(),
        broken: Vec::new(),
        settled: Vec::new(),
        queue: BinaryHeap::from([Reverse((0, Set::new()))]),
        seen: FxHashSet::default(),
    };
    let (mut inference, mut proved) = (Inference::default(), Vec::<Set>::new());
    if let Some(why) = why_idle(rule, options) {
        inference
            .undecided
            .push((Vec::new(), format!("it can never fire: {why}")));
        return inference;
    }
    while proved.len() < answers && inference.attempts < attempts {
        let Some(set) = inferrer.next_set() else {
            inference.is_complete = inferrer.queue.is_empty();
            break;
        };
        let guarded = inferrer.with(&set);
        // A limit can hide that it runs, and no rule is refuted without a counterexample.
        if !set.is_empty() && !can_run(&guarded, options) {
            inferrer.settled.push(set);
            continue;
        }
        inference.attempts += 1;
        match in_all_contexts(&guarded, options) {
            Finding::Proved(_) => {
                proved.retain(|other| !inferrer.implies(other, &set));
                proved.push(set.clone());
                inferrer.settled.push(set);
            }
            Finding::Refuted(refutation) => inferrer.learn(set, &refutation, options),
            Finding::Undecided(reason) => inference.undecided.push((inferrer.spell(&set), reason)),
        }
    }
    inference.sufficient = proved.iter().map(|it| inferrer.spell(it)).collect();
    inference
}

impl Inferrer<'_> {
    fn with(&self, set: &[usize]) -> Rule {
        self.rule
            .with_conditions(set.iter().map(|&it| self.candidates[it].clone()))
    }

    fn test(&self, candidate: usize) -> Test {
        self.candidates[candidate].test
    }

    fn implies(&self, strong: &[usize], weak: &[usize]) -> bool {
        let follows = |&it: &usize| {
            strong
                .iter()
                .any(|&own| self.test(own).implies(self.test(it)))
        };
        weak.iter().all(follows)
    }

    fn push(&mut self, set: Set) {
        let strength = set.iter().map(|&it| self.test(it).strength()).sum();
        self.queue.push(Reverse((strength, set)));
    }

    /// The weakest set that rules out every counterexample so far.
    fn next_set(&mut self) -> Option<Set> {
        while self.seen.len() < MAX_SETS {
            let Reverse((_, set)) = self.queue.pop()?;
            if self.settled.iter().any(|it| self.implies(&set, it)) {
                continue;
            }
            let missed = self
                .broken
                .iter()
                .filter(|it| !set.iter().any(|own| it.contains(own)));
            let Some(choices) = missed.min_by_key(|it| it.len()).cloned() else {
                return Some(set);
            };
            for choice in choices {
                let kept = set
                    .iter()
                    .copied()
                    .filter(|&it| !self.implies(&[choice], &[it]));
                let larger: Set = kept.chain([choice]).sorted().collect();
                if self.seen.insert(larger.clone()) {
                    self.push(larger);
                }
            }
        }
        None
    }

    fn learn(&mut self, set: Set, refutation: &Refutation<'_>, options: &Options) {
        let context = refutation.smallest_context(options);
        let breaks = |&candidate: &usize| {
            let guarded = self.with(&[candidate]);
            let setting = Setting::new(&guarded, refutation.setting.direction);
            match (&context, self.test(candidate)) {
                _ if self.implies(&set, &[candidate]) => false,
                // A general context says only that this set is too weak.
                (Context::General(_), _) => true,
                // This changes the type of an input, and no path.
                (_, Test::NoUndef(_)) => {
                    let guarded = self.with(&[&set[..], &[candidate]].concat());
                    Refutation::of(
                        Setting {
                            rule: &guarded,
                            ..setting
                        },
                        context.clone(),
                        options,
                    )
                    .is_none()
                }
                (Context::Scripted(script), _) => !setting.admits(script),
            }
        };
        let broken = (0..self.candidates.len()).filter(breaks).collect();
        self.broken.push(broken);
        self.push(set);
    }

    /// The conditions as a rule has them, with `access` for the four effects that it stands for.
    fn spell(&self, set: &[usize]) -> Vec<String> {
        let tests: Vec<_> = set.iter().map(|&it| self.test(it)).collect();
        let parts = [Touch::Start, Touch::End, Touch::Read, Touch::Write];
        let joined = |&test: &Test| match test {
            Test::No(Effect::On(touch, object), scope) if parts.contains(&touch) => {
                let no = |touch| Test::No(Effect::On(touch, object), scope);
                let has_all = parts.iter().all(|&it| tests.contains(&no(it)));
                if has_all { no(Touch::Access) } else { test }
            }
            _ => test,
        };
        tests
            .iter()
            .map(joined)
            .map(|it| self.rule.spell(it))
            .unique()
            .collect()
    }
}
