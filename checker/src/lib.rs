//! Proves or refutes transformations of LLVM IR with Z3.
//!
//! [`check`] is the entry point. It takes two functions as [`Subject`]s, and [`Options`] that name a
//! model. The feature `vendored` builds Z3 from source, instead of linking the system's.
//!
//! ```
//! use relive_checker::{Options, Subject, Verdict, check};
//! use relive_spec::model::Model;
//!
//! let text = "
//!     define i8 @double(i8 %x) { %r = mul i8 %x, 2  ret i8 %r }
//!     define i8 @shift(i8 %x) { %r = shl i8 %x, 1  ret i8 %r }";
//! let module = relive_ir::parse(text, "pair.ll")?;
//! let [source, target] = ["double", "shift"].map(|name| Subject::new(&module, name).unwrap());
//!
//! let outcome = check(source, target, &Options::new(Model::langref()));
//! assert_eq!(outcome.verdict, Verdict::Proved);
//! # Ok::<(), relive_ir::ParseError>(())
//! ```
//!
//! The two functions may come from different modules. [`check`] may be called from many threads at once, and a
//! panic inside it becomes `unknown`. Only [`Verdict::Proved`] is a proof; look at the outcome's `warnings` too.
//!
//! A check has no limits unless [`Options`] sets `timeout`, `step_limit` or `memory_limit`. Two lines make them as
//! firm as the command's:
//!
//! - `let _solvers = relive_checker::SolverProcesses::enable();`, first in `main`. Without it Z3 runs on a thread,
//!   which may work on after `check` has returned, has no memory limit, and can crash your program.
//! - A `#[global_allocator]` that is wrapped in [`Metered`]. Without it the checker's own memory is estimated from
//!   the number of its terms.

mod aligned;
mod allowance;
mod audit;
mod budget;
mod counterexample;
mod decide;
mod heap;
mod kernel;
pub mod lint;
mod lockstep;
mod options;
mod plan;
mod prove;
mod refute;
mod setting;
pub mod slots;
mod solver;
mod verdict;

pub use allowance::STACK_SIZE;
pub use counterexample::{Counterexample, Input, Kind, Location, Severity};
pub use heap::Metered;
#[doc(hidden)]
pub use kernel::continued::as_refuted;
pub use kernel::{Outcome, Receipt, Transition, Version, build};
pub use options::{Options, Subject};
pub use relive_spec::run::{Action, Move, Write};
pub use solver::SolverProcesses;
pub use verdict::{Verdict, Warning};

/// Decides whether `target` refines `source`.
///
/// The check has its own table of terms, and its own Z3 context. So it can be called from any
/// thread, its result does not depend on earlier checks, and a fault in it gives `unknown`.
pub fn check(source: Subject<'_>, target: Subject<'_>, options: &Options) -> Outcome {
    let claim = lockstep::Claim { source, target };
    check_with(
        claim,
        options,
        &aligned::Lemmas::default(),
        plan::Plan::Whole,
    )
}

/// Like [`check`], for a pair that is likely to have a long proof by induction. It spends nothing on
/// searches or on other proofs, so `unknown` says little.
pub fn prove(source: Subject<'_>, target: Subject<'_>, options: &Options) -> Outcome {
    let (claim, lemmas) = (
        lockstep::Claim { source, target },
        aligned::Lemmas::default(),
    );
    check_with(claim, options, &lemmas, plan::Plan::Induction)
}

fn check_with(
    claim: lockstep::Claim<'_>,
    options: &Options,
    lemmas: &aligned::Lemmas,
    plan: plan::Plan,
) -> Outcome {
    if let Some(reason) = claim.unread_symbol() {
        return Outcome::unknown(reason);
    }
    let restated = |claim: lockstep::Claim<'_>, options: &Options| {
        check_as_it_is(claim, options, &aligned::Lemmas::default(), plan)
    };
    kernel::proposals::judge(claim, options, |options| {
        kernel::continued::judge(claim, options, &restated)
            .unwrap_or_else(|| check_as_it_is(claim, options, lemmas, plan))
    })
}

fn check_as_it_is(
    claim: lockstep::Claim<'_>,
    options: &Options,
    lemmas: &aligned::Lemmas,
    plan: plan::Plan,
) -> Outcome {
    let judge = || {
        refute::by_interface(claim, options).unwrap_or_else(|| {
            kernel::judge(claim, options, lemmas, |kernel| {
                decide::decide(kernel, plan)
            })
        })
    };
    allowance::isolated(options, claim.source.addressing(), judge).unwrap_or_else(Outcome::unknown)
}

/// The version of the Z3 that is linked in, such as `4.8.12.0`.
pub fn z3_version() -> &'static str {
    // Some releases put the name first.
    z3::full_version().trim_start_matches("Z3 ")
}
