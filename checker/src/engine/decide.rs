//! Reaching a verdict: cheap attempts first, and proofs and searches in turn.

use relive_ir::Name;
use relive_spec::Rule;
use relive_spec::machine::{Fidelity, Program};
use relive_spec::model::{Address, DeadLoad, Model};
use relive_spec::run::Action;
use relive_term::{Op, Term};
use rustc_hash::FxHashSet;

use super::cases::{Case, Question};
use super::dropped::{dropped_builtin, dropped_exposure, dropped_promise};
use super::environment::Manners;
use super::fault::{Failure, Fault, Mismatch};
use super::pair::Pair;
use super::plan::Plan;
use super::prove::{Effort, Proof};
use super::search::Reach;
use super::sharing::loads_volatile;
use super::{Purpose, Stage};
use crate::budget::{Budget, Exhausted};
use crate::solver::Solver;
use crate::{Options, Outcome, Subject, Verdict, Warning, audit};

/// One attempt at a verdict, and the steps that it may take.
#[derive(Clone, Copy, Debug)]
enum Attempt {
    Prove(Effort, Leaves, u64),
    Search(Reach, Environment, u64),
}

/// What a proof leaves to the environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leaves {
    /// The callees that have not changed, which is enough for most proofs.
    Callees,
    /// Those, and every object whose address is taken.
    Objects,
    Nothing,
}

/// What the environment does in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Environment {
    WritesNothing,
    Writes,
    /// It writes nothing, and elides the frames that it may.
    Elides,
    /// It writes nothing, and may pass and return undef.
    GivesUndef,
}

/// The number of instructions in a function of the usual size.
const USUAL_SIZE: u64 = 400;
pub(super) const QUICK: Effort = Effort {
    patience: 1,
    thorough: false,
    unroll: None,
};
pub(super) const PATIENT: Effort = Effort {
    patience: 4,
    ..QUICK
};
pub(super) const THOROUGH: Effort = Effort {
    thorough: true,
    ..QUICK
};
pub(super) const UNROLLED: Effort = Effort {
    patience: 256,
    thorough: false,
    unroll: Some(48),
};
pub(super) const NEAR: Reach = Reach {
    breadth: 1,
    visits: 3,
    checks_paths: false,
};
const NEAREST: Reach = Reach { visits: 1, ..NEAR };
pub(super) const WIDE: Reach = Reach {
    breadth: 6,
    visits: 40,
    checks_paths: true,
};
pub(super) const DEEP: Reach = Reach {
    breadth: 1,
    visits: 5000,
    checks_paths: false,
};

const ATTEMPTS: [Attempt; 21] = [
    Attempt::Prove(QUICK, Leaves::Callees, 12_000),
    Attempt::Prove(QUICK, Leaves::Objects, 60_000),
    Attempt::Prove(QUICK, Leaves::Nothing, 60_000),
    Attempt::Search(NEAREST, Environment::WritesNothing, 5_000),
    Attempt::Prove(THOROUGH, Leaves::Nothing, 60_000),
    Attempt::Prove(QUICK, Leaves::Callees, 400_000),
    Attempt::Prove(THOROUGH, Leaves::Objects, 60_000),
    Attempt::Prove(THOROUGH, Leaves::Callees, 300_000),
    Attempt::Search(NEAR, Environment::WritesNothing, 60_000),
    Attempt::Search(NEAR, Environment::Writes, 60_000),
    Attempt::Search(NEAR, Environment::Elides, 60_000),
    Attempt::Search(NEAR, Environment::GivesUndef, 40_000),
    // A quick proof always comes to an end, so one that has run out of steps is merely long.
    Attempt::Prove(QUICK, Leaves::Callees, 3_000_000),
    Attempt::Prove(PATIENT, Leaves::Callees, 150_000),
    Attempt::Prove(QUICK, Leaves::Nothing, 150_000),
    Attempt::Search(DEEP, Environment::WritesNothing, 200_000),
    Attempt::Prove(
        Effort {
            thorough: true,
            ..PATIENT
        },
        Leaves::Callees,
        150_000,
    ),
    Attempt::Search(WIDE, Environment::WritesNothing, 80_000),
    Attempt::Search(WIDE, Environment::Writes, 80_000),
    Attempt::Prove(UNROLLED, Leaves::Callees, 80_000),
    Attempt::Prove(THOROUGH, Leaves::Nothing, 100_000),
];

/// What the cases so far leave to be said beside a proof.
#[derive(Default)]
struct Coverage {
    /// Some case was followed only this far.
    bound: Option<u32>,
    source_can_be_defined: bool,
}

/// Why a demand that no search could break stands in the way of a proof.
fn doubt(mut mismatch: Mismatch<'_>) -> String {
    let mut needs_undef = false;
    Term::walk(mismatch.formula.iter().copied(), |part| {
        needs_undef |= matches!(part.op(), Op::Use(_))
            && mismatch.values.of(part) != mismatch.values.of(part.arg(0));
        true
    });
    match mismatch.fault {
        Fault::Unmodelled(reason) => reason,
        _ if needs_undef => "the target may be wrong if a value that it uses twice is undef; `noundef` rules that out".into(),
        Fault::Undefined(guard) => format!("neither a proof nor a counterexample was found for [{}] in the target", guard.rule),
        Fault::AddedStore { .. } => "the target may write shared memory that the source leaves alone".into(),
        _ => "neither a proof nor a counterexample was found for a difference that the environment might see".into(),
    }
}

struct Judge<'j, 'a> {
    plan: Plan<'a>,
    model: &'j Model,
    solver: &'j Solver<'j>,
    budget: &'j Budget,
    /// Shares are for functions of the usual size, and grow by this factor for larger ones.
    scale: u64,
    unchanged: FxHashSet<Name>,
    warnings: Vec<Warning>,
    /// Something that is not modelled has stopped a proof. The weightiest reason comes first.
    unmodelled: Option<String>,
    unconfirmed: Option<String>,
    unproved: Option<String>,
    /// No counterexample has this many pauses or fewer.
    bound: Option<u32>,
    /// The proofs so far, each with the largest share that is known not to help it.
    tried: Vec<((Effort, Leaves), u64)>,
    /// The coroutines whose frames a proof has found that a caller may elide on both sides.
    elidable: Vec<Name>,
    proofs_are_blocked: bool,
    unopened_is_blocked: bool,
    refutations_are_blocked: bool,
    /// Only the audit doubts the main case, so a search of it would find nothing.
    main_case_holds: bool,
}

/// Decides whether `target` refines `source`. Must run inside a scope of terms.
pub(crate) fn decide(source: Subject<'_>, target: Subject<'_>, options: &Options) -> Outcome {
    let plan = Plan { source, target };
    if let Some(reason) = plan.obstacle() {
        return Verdict::Unknown { reason }.into();
    }
    let budget = Budget::new(options);
    let solver = Solver::new(&budget, options.emit_smt.clone());
    let mut judge = Judge {
        plan,
        model: &options.model,
        solver: &solver,
        budget: &budget,
        scale: 1 + (source.function.instructions().count() as u64 / USUAL_SIZE).pow(2),
        // A body may resume a coroutine that has only saved, even where the environment may not.
        unchanged: if options.model.coroutine.reentry {
            plan.unchanged_callees()
        } else {
            FxHashSet::default()
        },
        warnings: Vec::new(),
        unmodelled: None,
        unconfirmed: None,
        unproved: None,
        bound: None,
        tried: Vec::new(),
        elidable: Vec::new(),
        proofs_are_blocked: false,
        unopened_is_blocked: false,
        refutations_are_blocked: false,
        main_case_holds: false,
    };
    let verdict = judge.verdict();
    let verdict = solver
        .emit_error()
        .map_or(verdict, |reason| Verdict::Unknown { reason });
    Outcome {
        verdict,
        warnings: judge.warnings,
        queries: solver.queries(),
    }
}

impl<'a> Judge<'_, 'a> {
    fn verdict(&mut self) -> Verdict {
        let mut stopped = None;
        for attempt in ATTEMPTS {
            let result = match attempt {
                Attempt::Prove(effort, leaves, steps) => self.prove(effort, leaves, steps),
                Attempt::Search(reach, environment, steps) => {
                    self.search(reach, environment, steps)
                }
            };
            log::debug!(
                "{attempt:?}: {:?} at step {}, query {}",
                result
                    .as_ref()
                    .map(|verdict| verdict.as_ref().map(Verdict::name)),
                self.budget.spent(),
                self.solver.queries()
            );
            match result {
                Ok(Some(verdict)) => return verdict,
                Ok(None) => {}
                Err(Exhausted::Share) => drop(
                    self.unproved
                        .get_or_insert_with(|| Exhausted::Share.to_string()),
                ),
                Err(exhausted) => {
                    stopped = Some(exhausted.to_string());
                    break;
                }
            }
        }
        match (
            self.unmodelled.take(),
            self.bound.filter(|&bound| bound > 1),
        ) {
            (Some(reason), _) => Verdict::Unknown { reason },
            (None, Some(bound)) => Verdict::Bounded {
                reason: format!(
                    "no counterexample within {bound} events, resumptions and loop iterations; the induction failed"
                ),
            },
            (None, None) => Verdict::Unknown {
                reason: stopped
                    .or(self.unconfirmed.take())
                    .or(self.unproved.take())
                    .unwrap_or_else(|| "no invariant was found".into()),
            },
        }
    }

    fn review(&self, stage: &Stage<'a>, seen: audit::Seen) -> audit::Review {
        let run = |program: &Program<'a>| {
            program
                .functions_run()
                .iter()
                .map(|code| code.function)
                .collect::<Vec<_>>()
        };
        let (own, other) = (run(&stage.source), run(&stage.target));
        let mut review = audit::review(self.plan.source, self.plan.target, &own, &other, seen);
        review.blocks_proof = review
            .blocks_proof
            .or_else(|| dropped_exposure(&own, &other));
        if stage.notes.adds_a_store.get() && loads_volatile(&own) {
            let reason = "the target may write what the source only reads with a volatile load";
            review.blocks_proof.get_or_insert(reason.into());
        }
        if stage.world.scopes_may_clash() {
            review
                .blocks_proof
                .get_or_insert("the target has alias scopes that may not hold".into());
        }
        if stage.notes.types_may_clash(&stage.world) {
            let reason = "the target has a !tbaa tag on a local that the source does not";
            review.blocks_proof.get_or_insert(reason.into());
        }
        if stage.world.doubts_a_marker() {
            let reason = "a lifetime marker's pointer may be poison or undef in the source alone";
            review.blocks_proof.get_or_insert(reason.into());
        }
        if !stage.world.is_general() {
            review.blocks_refutation = review
                .blocks_refutation
                .or_else(|| dropped_promise(&own, &other))
                .or_else(|| {
                    dropped_builtin((stage.source.module, &own), (stage.target.module, &other))
                });
        }
        review
    }

    /// Whether the environment's blocks can do all that this model's objects do.
    fn can_delegate(&self) -> bool {
        let lifetime = self.model.lifetime;
        !self.plan.has_unsplit_source()
            && lifetime.address == Address::Stable
            && lifetime.dead_load != DeadLoad::Undef
    }

    fn prove(
        &mut self,
        effort: Effort,
        leaves: Leaves,
        steps: u64,
    ) -> Result<Option<Verdict>, Exhausted> {
        let runs_all = self.unchanged.is_empty();
        let leaves = match leaves {
            Leaves::Callees if runs_all => Leaves::Nothing,
            other => other,
        };
        let is_pointless = match leaves {
            Leaves::Callees => self.unopened_is_blocked,
            Leaves::Objects => self.unopened_is_blocked || !self.can_delegate(),
            Leaves::Nothing => false,
        };
        let was_tried = |&(tried, share): &(_, u64)| tried == (effort, leaves) && share >= steps;
        if is_pointless || self.proofs_are_blocked || self.tried.iter().any(was_tried) {
            return Ok(None);
        }
        self.tried.push(((effort, leaves), steps));
        let unopened = match leaves {
            Leaves::Nothing => FxHashSet::default(),
            _ => self.unchanged.clone(),
        };
        let (mut cases, mut coverage) = (vec![Case::main(unopened)], Coverage::default());
        while let Some(case) = cases.pop() {
            let mut stage = case.stage(self.plan, self.model, Fidelity::General);
            stage.world.delegates_objects = leaves == Leaves::Objects;
            let engine = stage.engine(
                self.solver,
                self.budget,
                Purpose::Prove,
                &Manners::Overwrites,
            );
            self.budget.grant(steps * self.scale);
            let proof = engine.prove_from(Pair::initial(&stage.world), effort);
            if leaves != Leaves::Objects && !matches!(proof, Ok(Proof::Complete { .. })) {
                self.unproved = case.question.doubt().or(self.unproved.take());
            }
            let goes_on = self.weigh(proof?, &case, &stage, (effort, leaves), &mut coverage);
            if !goes_on {
                self.tried.push(((effort, leaves), u64::MAX));
                return Ok(None);
            }
            match case.sequels(&stage) {
                Ok(sequels) => cases.extend(sequels),
                Err(reason) => {
                    self.unmodelled = Some(reason);
                    return Ok(None);
                }
            }
        }
        if coverage.bound.is_some() {
            self.bound = self.bound.or(coverage.bound);
            return Ok(None);
        }
        if !coverage.source_can_be_defined {
            self.warnings.push(Warning::SourceAlwaysUndefined);
        }
        Ok(Some(Verdict::Proved))
    }

    /// Takes in what became of one case, and says whether the others are still worth proving.
    fn weigh(
        &mut self,
        proof: Proof<'a>,
        case: &Case,
        stage: &Stage<'a>,
        (effort, leaves): (Effort, Leaves),
        coverage: &mut Coverage,
    ) -> bool {
        let is_main = case.question == Question::Main;
        if is_main && self.elidable.is_empty() {
            let own = stage.source.asked_to_elide.borrow();
            let asked = stage.target.asked_to_elide.borrow();
            let both = asked
                .iter()
                .filter(|it| own.contains(&self.plan.both_names(it)[0]));
            self.elidable = both.cloned().collect();
        }
        // Whatever runs where copies are left unopened has been reviewed in the main case.
        let needs_review =
            !matches!(proof, Proof::Failed(_)) && !matches!(case.question, Question::Copy(_));
        let seen = audit::Seen {
            adds_no_access: !stage.notes.adds_an_access.get(),
            ..audit::Seen::default()
        };
        let blocked = needs_review
            .then(|| self.review(stage, seen).blocks_proof)
            .flatten();
        if let Proof::Failed(failure) = &proof {
            log::debug!("{:?}: {failure:?}", case.question);
        }
        if leaves == Leaves::Objects {
            // This world asks more than the semantics does, so its failures say nothing.
            coverage.source_can_be_defined = true;
            return blocked.is_none()
                && matches!(
                    proof,
                    Proof::Complete {
                        source_can_be_defined: true
                    }
                );
        }
        if let Some(reason) = blocked {
            // What is promised of an unopened callee can be checked once it is run.
            (self.unmodelled, self.proofs_are_blocked) = (Some(reason), leaves == Leaves::Nothing);
            self.unopened_is_blocked = true;
            self.main_case_holds |= is_main
                && leaves == Leaves::Nothing
                && matches!(proof, Proof::Complete { .. })
                && !stage.world.doubts_a_marker();
            return false;
        }
        match proof {
            Proof::Complete {
                source_can_be_defined,
            } => {
                // A callee that is not run may hide that the source is undefined.
                let is_real = !matches!(case.question, Question::Copy(_));
                coverage.source_can_be_defined |= source_can_be_defined && is_real;
                return true;
            }
            Proof::Partial { depth } if effort.unroll.is_some() => {
                coverage.bound = Some(coverage.bound.map_or(depth, |bound| bound.min(depth)));
                return true;
            }
            Proof::Failed(Failure::Unsupported(reason)) if is_main => {
                self.proofs_are_blocked =
                    effort.unroll.is_some() || (effort.thorough && effort.patience > 1);
                self.unmodelled.get_or_insert(reason);
            }
            Proof::Failed(Failure::Mismatch(mismatch)) if is_main && effort.unroll.is_some() => {
                self.unproved = Some(doubt(*mismatch));
            }
            Proof::Partial { .. } | Proof::Failed(_) => {}
        }
        false
    }

    fn search(
        &mut self,
        reach: Reach,
        environment: Environment,
        steps: u64,
    ) -> Result<Option<Verdict>, Exhausted> {
        let elides = environment == Environment::Elides;
        let is_pointless = if elides {
            self.elidable.is_empty()
        } else {
            self.main_case_holds
        };
        if self.refutations_are_blocked || is_pointless {
            return Ok(None);
        }
        let elided = if elides {
            self.elidable.clone()
        } else {
            Vec::new()
        };
        let mut stage = Case::eliding(elided).stage(self.plan, self.model, Fidelity::Realistic);
        stage.world.gives_undef = environment == Environment::GivesUndef;
        let manners = match environment {
            Environment::Writes => Manners::Overwrites,
            _ => Manners::Only(FxHashSet::default()),
        };
        self.budget.grant(steps * self.scale);
        let findings = stage
            .engine(self.solver, self.budget, Purpose::Search, &manners)
            .search(reach)?;
        self.unconfirmed = self.unconfirmed.take().or(findings.obstacle);
        let Some(counterexample) = findings.counterexample else {
            return Ok(None);
        };
        let mut moves = counterexample.environment.iter();
        let seen = audit::Seen {
            ignores_unwinding: !matches!(counterexample.rule, Rule::SameMemory | Rule::SameStores)
                && moves.all(|it| it.action != Action::Unwind),
            ..audit::Seen::default()
        };
        if let Some(reason) = self.review(&stage, seen).blocks_refutation {
            (self.unmodelled, self.refutations_are_blocked) = (Some(reason), true);
            return Ok(None);
        }
        Ok(Some(Verdict::Refuted {
            counterexample: Box::new(counterexample),
        }))
    }
}
