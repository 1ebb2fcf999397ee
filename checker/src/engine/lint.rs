//! Linting: running a function in step with itself, while a [`Watch`] notes the checks that fail.
//!
//! A proof covers all paths and some impossible ones, so it gives the suspects. A search then looks
//! for a real path to each. The findings are complete once no suspect is left.

use itertools::Itertools;
use relive_ir::Name;
use relive_spec::machine::{Coro, Fidelity, Intrinsic};
use relive_spec::model::{DeadLoad, DoubleStart, Model, SharedSave, UnmatchedEnd};
use rustc_hash::FxHashSet;

use super::decide::{DEEP, NEAR, PATIENT, QUICK, THOROUGH, UNROLLED, WIDE};
use super::environment::Manners;
use super::fault::Failure;
use super::pair::Pair;
use super::plan::Plan;
use super::prove::{Effort, Proof};
use super::search::Reach;
use super::watch::Watch;
use super::{Engine, Purpose};
use crate::budget::{Budget, Exhausted};
use crate::lint::{Check, Coverage, Report};
use crate::solver::Solver;
use crate::{Options, Subject};

#[derive(Clone, Copy, Debug)]
enum Attempt {
    Prove(Effort),
    /// A search in which the environment writes nothing.
    Glance(Reach),
    Search(Reach),
}

/// Each attempt, and the steps that it may take.
const ATTEMPTS: [(Attempt, u64); 9] = [
    (Attempt::Prove(QUICK), 200_000),
    (Attempt::Glance(NEAR), 100_000),
    (Attempt::Search(NEAR), 100_000),
    (Attempt::Prove(QUICK), 3_000_000),
    (Attempt::Prove(THOROUGH), 1_000_000),
    (Attempt::Prove(PATIENT), 600_000),
    (Attempt::Search(WIDE), 400_000),
    (Attempt::Prove(UNROLLED), 400_000),
    (Attempt::Glance(DEEP), 1_000_000),
];

struct Linter<'l, 'a> {
    plan: Plan<'a>,
    model: Model,
    solver: &'l Solver<'l>,
    budget: &'l Budget,
    watch: Watch,
    /// The callees that a proof does not run. It leaves them only if the first proof fails.
    unopened: FxHashSet<Name>,
    /// Something that is not modelled has stopped a proof.
    unmodelled: Option<String>,
}

/// Must run inside a scope of terms.
pub(crate) fn lint(subject: Subject<'_>, checks: &[Check], options: &Options) -> Report {
    let mut intrinsics = subject
        .function
        .instructions()
        .filter_map(Intrinsic::called_by);
    if !intrinsics.any(|it| {
        matches!(
            it,
            Intrinsic::Start | Intrinsic::End | Intrinsic::Coro(Coro::Save)
        )
    }) {
        return Report::empty(Coverage::Complete);
    }
    let budget = Budget::new(options);
    let solver = Solver::new(&budget, options.emit_smt.clone());
    let mut linter = Linter {
        plan: Plan {
            source: subject,
            target: subject,
        },
        model: strict(&options.model, checks),
        solver: &solver,
        budget: &budget,
        watch: Watch::new(checks),
        // A recursive call is covered by the induction hypothesis.
        unopened: FxHashSet::from_iter([subject.function.name.clone()]),
        unmodelled: None,
    };
    let coverage = match linter.explore() {
        Ok(()) if linter.unopened.len() == 1 => Coverage::Complete,
        Ok(()) => Coverage::OwnCode,
        Err(reason) => Coverage::Partial { reason },
    };
    let findings = linter.watch.findings.into_inner().into_values().collect();
    Report { findings, coverage }
}

/// The model in which what the checks look for is undefined, so that the machine notices it.
fn strict(model: &Model, checks: &[Check]) -> Model {
    let mut model = model.clone();
    model.lifetime.unmatched_end = UnmatchedEnd::Ub;
    for check in checks {
        match check {
            Check::SharedSave => model.coroutine.shared_save = SharedSave::Ub,
            Check::DeadLoad => model.lifetime.dead_load = DeadLoad::Ub,
            Check::DoubleStart => model.lifetime.double_start = DoubleStart::Ub,
            _ => {}
        }
    }
    model
}

impl Linter<'_, '_> {
    /// Fails, with the reason, if some paths are not covered.
    fn explore(&mut self) -> Result<(), String> {
        for (attempt, steps) in ATTEMPTS {
            self.budget.grant(steps);
            let result = self.attempt(attempt);
            log::debug!("{attempt:?}: {result:?} at step {}", self.budget.spent());
            match result {
                _ if self.watch.is_settled() => return Ok(()),
                Ok(()) | Err(Exhausted::Share) => {}
                Err(exhausted) => return Err(exhausted.to_string()),
            }
            if self.watch.unconfirmed().is_none() && self.unopened.len() == 1 {
                self.unopened.extend(self.plan.unchanged_callees());
            }
        }
        Err(match self.watch.unconfirmed() {
            Some(suspects) => {
                let named = suspects
                    .iter()
                    .map(|(line, check)| format!("{} on line {line}", check.name()));
                format!("neither found nor ruled out: {}", named.format(", "))
            }
            None => self
                .unmodelled
                .take()
                .unwrap_or_else(|| "no invariant was found that covers all paths".into()),
        })
    }

    fn attempt(&mut self, attempt: Attempt) -> Result<(), Exhausted> {
        let (fidelity, purpose, opaque) = match attempt {
            Attempt::Prove(_) => (Fidelity::General, Purpose::Prove, &self.unopened),
            _ => (Fidelity::Realistic, Purpose::Search, &FxHashSet::default()),
        };
        let manners = match attempt {
            Attempt::Glance(_) => Manners::Only(FxHashSet::default()),
            _ => Manners::Overwrites,
        };
        let mut stage = self.plan.stage(&self.model, fidelity, opaque);
        stage.world.tolerated = self.watch.tolerated();
        let engine = Engine {
            watch: Some(&self.watch),
            ..stage.engine(self.solver, self.budget, purpose, &manners)
        };
        match attempt {
            Attempt::Glance(reach) | Attempt::Search(reach) => engine.search(reach).map(drop),
            Attempt::Prove(effort) => {
                self.watch.begin_proof();
                match engine.prove_from(Pair::initial(&stage.world), effort)? {
                    Proof::Complete { .. } => self.watch.complete_proof(),
                    Proof::Failed(Failure::Unsupported(what)) => self.unmodelled = Some(what),
                    _ => {}
                }
                Ok(())
            }
        }
    }
}
