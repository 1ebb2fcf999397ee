//! Making the attempts of a [`Plan`], and saying why none has decided.

mod restated;
mod words;

use std::cell::OnceCell;

use relive_ir::Name;
use relive_spec::machine::Concrete;
use rustc_hash::FxHashSet;

use crate::aligned::Stop;
use crate::budget::Exhausted;
use crate::kernel::{
    Bound, Cause, Finding, Gap, Goal, Kernel, Obstacle, Question, Refusal, Shortcuts, StaleLocal,
};
use crate::lockstep::{Failure, Lockstep};
use crate::plan::{Attempt, Environment, Leaves, Plan, Schedule, Sign, is_in_large_module};
use crate::prove::{Clues, Cycles, Effort, Guesser, drive_noting, unopened_callees};
use crate::refute::{self, Manners, Reach, Searching};
use crate::setting::Fidelity;
use crate::{Counterexample, Warning};

/// A kind of attempt that an earlier one has shown to be of no use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Futile {
    Proofs,
    ProofsWithShortcuts,
    Searches,
    SearchesForEndlessRuns,
}

/// Why there is no verdict so far, the weightiest reason first.
#[derive(Default)]
struct Reasons {
    /// Something that is not modelled has stopped an attempt.
    unmodelled: Option<String>,
    bound: Option<Bound>,
    unconfirmed: Option<String>,
    unproved: Option<String>,
}

struct Strategy<'s, 'k, 'a> {
    kernel: &'s Kernel<'k, 'a>,
    scale: u64,
    unopened: FxHashSet<Name>,
    reasons: Reasons,
    futile: FxHashSet<Futile>,
    /// The proofs so far, each with the largest share that is known not to help it.
    tried: Vec<((Effort, Leaves), u64)>,
    /// The coroutines whose frames a proof has found that a caller may elide on both sides.
    elidable: Vec<Name>,
    clues: Clues<'a>,
    cycles: OnceCell<[Cycles; 2]>,
}

/// Makes the attempts in turn until one decides the claim of `kernel`.
pub(crate) fn decide<'k>(kernel: &Kernel<'k, '_>, plan: Plan) -> Finding<'k> {
    match kernel.prove_split() {
        Ok(proved) => return Finding::Proved(proved, Vec::new()),
        Err(Obstacle::Exhausted(exhausted)) => {
            return stopped_at_entry(kernel, exhausted);
        }
        Err(Obstacle::StalePoison(local)) => return at_stale_poison(kernel, &local),
        Err(Obstacle::SideCondition(why)) => log::debug!("it is not proved as a split: {why}"),
    }
    let claim = kernel.claim();
    if !(matches!(plan, Plan::Whole | Plan::Step) && claim.is_split()) {
        return refute::look_wider(kernel, plan, decide_by_plan(kernel, plan));
    }
    // In a large module, the long attempts would leave no time for the deep search.
    if plan == Plan::Whole
        && is_in_large_module(claim.source)
        && let decided @ (Finding::Proved(..) | Finding::Refuted(_)) = run_split(kernel, Plan::Step)
    {
        return decided;
    }
    run_split(kernel, plan)
}

/// For a split that its rule has declined.
fn run_split<'k>(kernel: &Kernel<'k, '_>, plan: Plan) -> Finding<'k> {
    match refute::look_wider(kernel, plan, decide_by_plan(kernel, plan)) {
        Finding::Unknown(why) => {
            let found = refute::deep_in_split(kernel, &(0..0));
            found.map_or(Finding::Unknown(why), |it| Finding::Refuted(Box::new(it)))
        }
        finding => finding,
    }
}

/// For a split in which nothing is wrong, unless `local` starts with poison.
fn at_stale_poison<'k>(kernel: &Kernel<'k, '_>, local: &StaleLocal) -> Finding<'k> {
    const OTHERWISE: &str = "with `lifetime.fill = \"poison\"` the split is proved";
    let mut found = refute::deep_in_split(kernel, &local.bytes);
    if found.is_none() {
        match attempt(kernel, Schedule::AT_STALE_POISON, None) {
            Finding::Refuted(it) => found = Some(*it),
            proved @ Finding::Proved(..) => return proved,
            Finding::Bounded(..) | Finding::Unknown(_) => {}
        }
    }
    if let Some(found) = &mut found {
        found.explanation += &format!(" Nothing else is wrong: {OTHERWISE}.");
    }
    found.map(Box::new).map_or_else(
        || Finding::Unknown(format!(
            "%{} of @{} may start with poison that an earlier lifetime left in its place, where the source has undef; {OTHERWISE}",
            local.name, kernel.claim().source.function.name
        )),
        Finding::Refuted,
    )
}

fn stopped_at_entry<'k>(kernel: &Kernel<'k, '_>, exhausted: Exhausted) -> Finding<'k> {
    Finding::Unknown(words::limit(exhausted, kernel.claim(), &Clues::default()))
}

fn decide_by_plan<'k>(kernel: &Kernel<'k, '_>, plan: Plan) -> Finding<'k> {
    let source = kernel.claim().source;
    if let proved @ Finding::Proved(..) = attempt(kernel, plan.before_alignment(source), None) {
        return proved;
    }
    // Each alignment has a share of its own.
    kernel.budget().grant(u64::MAX);
    let obstacle = match kernel.align(&mut Guesser::new(plan.patience())) {
        Ok(proved) => return Finding::Proved(proved, Vec::new()),
        Err(Stop::Exhausted(exhausted)) => return stopped_at_entry(kernel, exhausted),
        Err(Stop::Obstacle(it)) => Some(it.to_string()),
        Err(Stop::Impossible) => None,
    };
    if let Some((proved, warnings)) = restated::prove(kernel, plan) {
        return Finding::Proved(proved, warnings);
    }
    attempt(kernel, plan.after_alignment(source), obstacle)
}

/// `obstacle` is the reason to give if the attempts find no better.
fn attempt<'k>(
    kernel: &Kernel<'k, '_>,
    schedule: Schedule,
    obstacle: Option<String>,
) -> Finding<'k> {
    let claim = kernel.claim();
    let mut strategy = Strategy {
        kernel,
        scale: schedule.scale,
        unopened: match schedule.attempts {
            [] => FxHashSet::default(),
            _ => unopened_callees(claim, |callee| kernel.may_leave_unopened(callee)),
        },
        reasons: Reasons::default(),
        futile: FxHashSet::default(),
        tried: Vec::new(),
        elidable: Vec::new(),
        clues: Clues::default(),
        cycles: OnceCell::new(),
    };
    let (mut stopped, mut has_run_out) = (None, false);
    for &attempt in schedule.attempts {
        let result = strategy.make(attempt);
        log::debug!(
            "{attempt:?}: decided: {:?} at step {}, query {}",
            result.as_ref().map(Option::is_some),
            kernel.budget().spent(),
            kernel.solver().queries()
        );
        match result {
            Ok(Some(finding)) => return finding,
            Ok(None) => {}
            Err(Exhausted::Share) => has_run_out = true,
            Err(exhausted) => {
                stopped = Some(words::limit(exhausted, claim, &strategy.clues));
                break;
            }
        }
    }
    let Reasons {
        unmodelled,
        bound,
        unconfirmed,
        unproved,
    } = strategy.reasons;
    let clues = &strategy.clues;
    match (unmodelled, bound) {
        (None, Some(bound)) => Finding::Bounded(bound, words::snag(claim, clues)),
        (unmodelled, _) => {
            let is_cut_short = has_run_out || schedule.is_partial;
            let cause = obstacle
                .filter(|_| is_cut_short)
                .map(|it| words::misalignment(&it, schedule.is_partial));
            let lack = cause.or(has_run_out.then(|| words::limit(Exhausted::Share, claim, clues)));
            let reason = unmodelled.or(stopped).or(unconfirmed).or(unproved).or(lack);
            Finding::Unknown(reason.unwrap_or_else(|| words::snag(claim, clues)))
        }
    }
}

impl<'k, 'a> Strategy<'_, 'k, 'a> {
    fn make(&mut self, attempt: Attempt) -> Result<Option<Finding<'k>>, Exhausted> {
        match attempt {
            Attempt::Prove(effort, leaves, steps) => self.prove(effort, leaves, steps),
            Attempt::Search(reach, environment, steps) => self.search(reach, environment, steps),
            Attempt::Given(sign, &attempt) if self.shows(sign) => self.make(attempt),
            Attempt::Given(..) => Ok(None),
        }
    }

    fn shows(&self, sign: Sign) -> bool {
        let claim = self.kernel.claim();
        let cycles = || *(self.cycles).get_or_init(|| [claim.source, claim.target].map(Cycles::of));
        let is_doubted = self.futile.contains(&Futile::ProofsWithShortcuts);
        let is_about_loops = !matches!(sign, Sign::AttributesDiffer);
        (is_about_loops && self.clues.laps_alone)
            || match sign {
                Sign::LapsAlone => false,
                Sign::AttributesDiffer => {
                    let (old, new) = (claim.source.function, claim.target.function);
                    let mut params = old.params.iter().zip(&new.params);
                    old.attrs != new.attrs || params.any(|(old, new)| old.attrs != new.attrs)
                }
                Sign::MayNotEnd => {
                    (cycles().iter()).any(|it| it.recurses || (it.loops > 0 && is_doubted))
                }
                Sign::LoopsDiffer => cycles()[0].loops != cycles()[1].loops,
                Sign::Cycles => cycles().iter().any(|it| it.recurses || it.loops > 0),
            }
    }

    fn prove(
        &mut self,
        effort: Effort,
        leaves: Leaves,
        steps: u64,
    ) -> Result<Option<Finding<'k>>, Exhausted> {
        let kernel = self.kernel;
        let leaves = match leaves {
            Leaves::Callees if self.unopened.is_empty() => Leaves::Nothing,
            other => other,
        };
        let was_tried = |&(tried, share): &(_, u64)| tried == (effort, leaves) && share >= steps;
        if self.futile.contains(&Futile::Proofs)
            || (leaves != Leaves::Nothing && self.futile.contains(&Futile::ProofsWithShortcuts))
            || (leaves == Leaves::Objects && !kernel.may_delegate_objects())
            || self.tried.iter().any(was_tried)
        {
            return Ok(None);
        }
        let shortcuts = match leaves {
            Leaves::Nothing => Shortcuts::default(),
            _ => Shortcuts {
                unopened: self.unopened.clone(),
                delegates_objects: leaves == Leaves::Objects,
                matches_calls: leaves == Leaves::Calls,
            },
        };
        let goal = effort.unroll.map_or(Goal::Proof, |_| Goal::ProofOrBound);
        let mut can_be_defined = false;
        let proof = kernel.prove(shortcuts, goal, &effort.advice, |question, induction| {
            kernel.budget().grant(steps * self.scale);
            let endings = drive_noting(induction, effort, &mut self.clues);
            if *question == Question::Main && self.elidable.is_empty() {
                let [own, mut asked] = induction.asked_to_elide();
                asked.retain(|it| own.contains(&kernel.claim().both_names(it)[0]));
                self.elidable = asked;
            }
            // A callee that is not run may hide that the source is undefined.
            can_be_defined |= endings?.can_be_defined() && !matches!(question, Question::Copy(_));
            Ok(())
        });
        let weighed = match proof {
            Ok(proved) if can_be_defined => return Ok(Some(Finding::Proved(proved, Vec::new()))),
            // The environment's blocks may be all that the source is undefined on.
            Ok(_) if leaves == Leaves::Objects => Ok(()),
            Ok(proved) => {
                return Ok(Some(Finding::Proved(
                    proved,
                    vec![Warning::SourceAlwaysUndefined],
                )));
            }
            Err(gap) => self.weigh(gap, effort, leaves),
        };
        self.tried
            .push(((effort, leaves), weighed.map_or(steps, |()| u64::MAX)));
        weighed.map(|()| None)
    }

    /// Learns what there is to learn from a proof that has not come off.
    fn weigh(&mut self, gap: Gap<'a>, effort: Effort, leaves: Leaves) -> Result<(), Exhausted> {
        log::debug!("{gap:?}");
        let (reasons, is_main) = (&mut self.reasons, gap.question == Question::Main);
        // These ask more than the semantics does, so their failures say nothing.
        let is_telling = !matches!(leaves, Leaves::Objects | Leaves::Calls);
        if is_telling && matches!(gap.cause, Cause::Refused(_) | Cause::Open) {
            reasons.unproved = gap.question.doubt().or(reasons.unproved.take());
        }
        match gap.cause {
            Cause::Refused(Refusal::Exhausted(exhausted)) => return Err(exhausted),
            Cause::TooManyCases(reason) => reasons.unmodelled = Some(reason),
            _ if !is_telling => {}
            Cause::Bounded(bound) => drop(reasons.bound.get_or_insert(bound)),
            Cause::Doubted(reason) => {
                reasons.unmodelled = Some(reason);
                // What is promised of an unopened callee can be checked once it is run.
                self.futile.insert(Futile::ProofsWithShortcuts);
                if leaves == Leaves::Nothing {
                    self.futile.insert(Futile::Proofs);
                }
            }
            Cause::Refused(Refusal::Failed(Failure::Unsupported(reason))) if is_main => {
                let is_last = [Effort::UNROLLED, Effort::UTMOST].contains(&effort);
                self.futile.extend(is_last.then_some(Futile::Proofs));
                reasons.unmodelled.get_or_insert(reason);
            }
            Cause::Refused(Refusal::Failed(Failure::Mismatch(mismatch)))
                if is_main && effort.unroll.is_some() =>
            {
                reasons.unproved = Some(words::doubt(*mismatch, self.kernel.claim()));
            }
            Cause::Refused(_) | Cause::Open => {}
        }
        Ok(())
    }

    fn search(
        &mut self,
        reach: Reach,
        environment: Environment,
        steps: u64,
    ) -> Result<Option<Finding<'k>>, Exhausted> {
        let kernel = self.kernel;
        let is_pointless = match environment {
            Environment::Elides => self.elidable.is_empty(),
            Environment::TestsPromises => !refute::may_add_a_promise(kernel.claim()),
            _ if reach.seeks_endless_runs => !self.futile.insert(Futile::SearchesForEndlessRuns),
            _ => false,
        };
        if is_pointless || self.futile.contains(&Futile::Searches) {
            return Ok(None);
        }
        let fidelity = Fidelity::Realistic(Concrete::WithoutUndef);
        let mut stage = kernel
            .claim()
            .stage(kernel.model(), fidelity, &FxHashSet::default());
        let mut manners = Manners::writes_nothing();
        match environment {
            Environment::WritesNothing => {}
            Environment::Writes => manners = Manners::Overwrites,
            Environment::Elides => stage.elide(&self.elidable),
            Environment::TestsPromises => stage.test_promises(),
            Environment::GivesUndef => {
                stage.setting.fidelity = Fidelity::Realistic(Concrete::WithUndef)
            }
        }
        kernel.budget().grant(steps * self.scale);
        let mode = Searching(&manners);
        let run = Lockstep::new(&stage, kernel.solver(), kernel.budget(), &mode);
        let findings = refute::search(&run, &manners, reach)?;
        self.reasons.unconfirmed = self.reasons.unconfirmed.take().or(findings.obstacle);
        // That search lets `noalias` memory be shared, so it shows only promises to be broken.
        let is_sought =
            |it: &Counterexample| environment != Environment::TestsPromises || it.rule.is_promise();
        let Some(counterexample) = findings.counterexample.filter(is_sought) else {
            return Ok(None);
        };
        if let Some(reason) = refute::excuse(&stage, &counterexample) {
            self.reasons.unmodelled = Some(reason);
            self.futile.insert(Futile::Searches);
            return Ok(None);
        }
        Ok(Some(Finding::Refuted(Box::new(counterexample))))
    }
}
