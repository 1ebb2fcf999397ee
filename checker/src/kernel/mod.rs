//! The kernel: the only code that can make a [`Proved`].
//!
//! A prover is not trusted. It proposes which callees to leave unopened, which pair to step next and
//! which pairs to merge, and the kernel checks each proposal against one of its named rules. A fault
//! in a prover can therefore lose a proof, but not make one.
//! `docs/engine.md` lists the rules, and each stands in the code beside its argument.
//!
//! In one step the target runs to its next event, and what it needs in order to be defined becomes a *debt*. The
//! source follows, so that it can make its choices to match, and what it needs becomes a fact. The debts, and the
//! refinement of all that the environment sees, must follow from the facts. A local that escapes gets an *image* in
//! the target, which covers renaming, inlining, shared slots and frames. Any guess at it is sound, since that it
//! fits and overlaps nothing is a demand like any other.
//!
//! One proof is of one *case*, and may call for others: one for each set of frames that a caller may elide, one
//! that runs an unopened callee which may tamper with a frame, and one in which the linker has replaced a body.

#[cfg(test)]
pub(crate) mod alone;
mod cases;
pub(crate) mod continued;
mod eras;
mod forget;
mod induction;
mod instance;
mod modules;
mod outcome;
mod progress;
mod prologue;
pub(crate) mod proposals;
mod rank;
mod reentry;
mod restate;
mod review;
mod split;
mod unopened;

use std::marker::PhantomData;

use relive_spec::model::Model;

pub(crate) use cases::{Question, Shortcuts};
pub(crate) use induction::{Closure, Guess, Induction, PairId, Successor, close};
pub(crate) use instance::{Special, is_rigid, merged_variable, relates_two_uses};
pub use modules::{Receipt, Transition, Version, build};
pub use outcome::Outcome;
pub(crate) use rank::Passage;
pub(crate) use restate::{Loop, Restated};
pub(crate) use split::{Obstacle, StaleLocal};
pub(crate) use unopened::Unchanged;

use crate::aligned::{Adviser, Lemmas, Means, Stop, obstacle};
use crate::budget::{Budget, Exhausted};
use crate::lockstep::{Advisor, Claim, Failure, Lockstep, Mode};
use crate::solver::Solver;
use crate::{Counterexample, Options, Verdict, Warning};
use cases::Case;

/// The claim of the kernel that lives for `'k` holds. The lifetime ties it to that kernel alone.
pub(crate) struct Proved<'k>(PhantomData<fn(&'k ()) -> &'k ()>);

/// No counterexample has this many pauses or fewer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound(u32);

/// What a strategy makes of a claim.
pub(crate) enum Finding<'k> {
    Proved(Proved<'k>, Vec<Warning>),
    Refuted(Box<Counterexample>),
    /// With the reason why there is no proof.
    Bounded(Bound, String),
    Unknown(String),
}

/// Why the kernel has not done what was asked.
#[derive(Debug)]
pub(crate) enum Refusal<'a> {
    Exhausted(Exhausted),
    /// A step of the two sides has failed.
    Failed(Failure<'a>),
    /// The rule does not apply, for this reason.
    SideCondition(&'static str),
}

impl From<Exhausted> for Refusal<'_> {
    fn from(exhausted: Exhausted) -> Self {
        Refusal::Exhausted(exhausted)
    }
}

fn ensure<'a>(holds: bool, otherwise: &'static str) -> Result<(), Refusal<'a>> {
    holds.then_some(()).ok_or(Refusal::SideCondition(otherwise))
}

/// What is wanted of a case that cannot be closed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Proof,
    /// The other cases are still followed, for a [`Bound`].
    ProofOrBound,
}

/// The case that stands in the way of a proof, and how.
#[derive(Debug)]
pub(crate) struct Gap<'a> {
    pub question: Question,
    pub cause: Cause<'a>,
}

#[derive(Debug)]
pub(crate) enum Cause<'a> {
    Refused(Refusal<'a>),
    /// Pairs were left open.
    Open,
    /// The same, but every case is covered this far.
    Bounded(Bound),
    /// The audit has a doubt.
    Doubted(String),
    TooManyCases(String),
}

/// One claim, and the means to prove it.
pub(crate) struct Kernel<'k, 'a> {
    claim: Claim<'a>,
    model: &'k Model,
    solver: &'k Solver<'k>,
    budget: &'k Budget,
    lemmas: &'k Lemmas,
    unchanged: Unchanged<'a>,
    /// The source is not the given one, and need not keep that one's promises.
    is_restated: bool,
}

/// The outcome of what `strategy` finds. Must run inside a scope of terms.
pub(crate) fn judge<'a>(
    claim: Claim<'a>,
    options: &Options,
    lemmas: &Lemmas,
    strategy: impl for<'k> FnOnce(&Kernel<'k, 'a>) -> Finding<'k>,
) -> Outcome {
    if let Some(reason) = claim.obstacle() {
        return Outcome::unknown(reason);
    }
    let budget = Budget::new(options);
    let solver = Solver::new(&budget, options.emit_smt.clone());
    let finding = strategy(&Kernel {
        claim,
        model: &options.model,
        solver: &solver,
        budget: &budget,
        lemmas,
        unchanged: Unchanged::new(claim),
        is_restated: false,
    });
    let (verdict, warnings) = match solver.emit_error().map_or(finding, Finding::Unknown) {
        Finding::Proved(_, warnings) => (Verdict::Proved, warnings),
        Finding::Refuted(counterexample) => (Verdict::Refuted { counterexample }, Vec::new()),
        Finding::Bounded(Bound(pauses), why) => {
            let reason = format!(
                "no counterexample within {pauses} events, resumptions and loop iterations; the induction failed: {why}"
            );
            (Verdict::Bounded { reason }, Vec::new())
        }
        Finding::Unknown(reason) => (Verdict::Unknown { reason }, Vec::new()),
    };
    Outcome::new(verdict, warnings, solver.queries())
}

/// The mode of a proof, in which only the advice is the prover's.
pub(crate) struct Proving<'p>(pub &'p dyn Advisor);

impl Mode for Proving<'_> {
    fn advisor(&self) -> &dyn Advisor {
        self.0
    }
}

impl<'k, 'a> Kernel<'k, 'a> {
    pub(crate) fn claim(&self) -> Claim<'a> {
        self.claim
    }

    pub(crate) fn model(&self) -> &'k Model {
        self.model
    }

    pub(crate) fn solver(&self) -> &'k Solver<'k> {
        self.solver
    }

    pub(crate) fn budget(&self) -> &'k Budget {
        self.budget
    }

    /// **[kernel.align]** The claim holds if the two functions can be [aligned](crate::aligned), and so can each
    /// changed function that the target may call.
    pub(crate) fn align(&self, adviser: &mut dyn Adviser) -> Result<Proved<'k>, Stop> {
        if !eras::reads_as_langref(self.model, self.claim) {
            return obstacle("the model is not `langref`");
        }
        let means = Means {
            model: self.model,
            solver: self.solver,
            budget: self.budget,
            lemmas: self.lemmas,
        };
        means
            .align(self.claim, adviser)
            .map(|()| Proved(PhantomData))
    }

    /// **[kernel.cases]** The claim holds if `prover` closes the main case and each that a closed case
    /// calls for, and the audit doubts none.
    pub(crate) fn prove(
        &self,
        shortcuts: Shortcuts,
        goal: Goal,
        advisor: &dyn Advisor,
        mut prover: impl FnMut(&Question, &mut Induction<'_, 'a>) -> Result<(), Refusal<'a>>,
    ) -> Result<Proved<'k>, Gap<'a>> {
        let in_main = |cause| Gap {
            question: Question::Main,
            cause,
        };
        self.allows(&shortcuts)
            .map_err(|it| in_main(Cause::Refused(it)))?;
        let (mut cases, mut bound) = (vec![Case::main(shortcuts)], None::<u32>);
        while let Some(case) = cases.pop() {
            let gap = |cause| Gap {
                question: case.question.clone(),
                cause,
            };
            let (stage, mode) = (case.stage(self), Proving(advisor));
            let run = Lockstep::new(&stage, self.solver, self.budget, &mode);
            let closure = close(run, |induction| prover(&case.question, induction))
                .map_err(|it| gap(Cause::Refused(it)))?;
            if let Some(reason) = review::doubt(&stage) {
                if let Some(again) = case
                    .with_ledger()
                    .filter(|_| review::wants_a_ledger(&stage))
                {
                    cases.push(again);
                    continue;
                }
                return Err(gap(Cause::Doubted(reason)));
            }
            match closure {
                Closure::Complete => {}
                Closure::UpTo(pauses) if pauses > 1 && goal == Goal::ProofOrBound => {
                    bound = Some(bound.map_or(pauses, |least| least.min(pauses)))
                }
                Closure::UpTo(_) => return Err(gap(Cause::Open)),
            }
            cases.extend(
                case.sequels(&stage)
                    .map_err(|it| gap(Cause::TooManyCases(it)))?,
            );
        }
        match bound {
            Some(pauses) => Err(in_main(Cause::Bounded(Bound(pauses)))),
            None => Ok(Proved(PhantomData)),
        }
    }
}
