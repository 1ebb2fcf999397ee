//! The result of a check. Other code can make one, but not one that is a proof.

use serde::{Deserialize, Serialize};

use crate::{Counterexample, Subject, Verdict, Warning};

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(
    clippy::manual_non_exhaustive,
    reason = "the rest of this crate may not build one either"
)]
pub struct Outcome {
    /// Whether the target refines the source.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What a reader should know before relying on the verdict.
    pub warnings: Vec<Warning>,
    /// How many queries went to the solver.
    pub queries: u64,
    #[serde(skip)]
    _made_by_the_kernel: (),
}

impl Outcome {
    pub(super) fn new(verdict: Verdict, warnings: Vec<Warning>, queries: u64) -> Outcome {
        Outcome {
            verdict,
            warnings,
            queries,
            _made_by_the_kernel: (),
        }
    }

    /// The outcome of a check that could not be made.
    pub fn unknown(reason: String) -> Outcome {
        Outcome::new(Verdict::Unknown { reason }, Vec::new(), 0)
    }

    /// The outcome of checks that cover only some of a claim.
    pub fn bounded(reason: String) -> Outcome {
        Outcome::new(Verdict::Bounded { reason }, Vec::new(), 0)
    }

    pub(crate) fn refuted(counterexample: Counterexample, queries: u64) -> Outcome {
        let counterexample = Box::new(counterexample);
        Outcome::new(Verdict::Refuted { counterexample }, Vec::new(), queries)
    }

    /// **[kernel.identity]** A function refines itself.
    pub(crate) fn of_unchanged(_function: Subject<'_>) -> Outcome {
        Outcome::new(Verdict::Proved, Vec::new(), 0)
    }
}
