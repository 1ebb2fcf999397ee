//! What a check concludes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Counterexample;

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the target refines the source.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What a reader should know before relying on the verdict.
    pub warnings: Vec<Warning>,
    /// How many queries went to the solver.
    pub queries: u64,
}

impl Outcome {
    /// The outcome of a check that could not be made.
    pub fn unknown(reason: String) -> Outcome {
        Verdict::Unknown { reason }.into()
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        Outcome {
            verdict,
            warnings: Vec::new(),
            queries: 0,
        }
    }
}

/// The four verdicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    /// The target refines the source for all inputs, environments and iteration counts.
    Proved,
    /// It does not, and the interpreter has replayed an execution that shows it.
    Refuted {
        /// That execution.
        counterexample: Box<Counterexample>,
    },
    /// No counterexample exists within a bound. This is not a proof.
    Bounded {
        /// The bound, in words.
        reason: String,
    },
    /// A limit was reached, or the verdict hangs on something that is not modelled.
    Unknown {
        /// Which, in words.
        reason: String,
    },
}

impl Verdict {
    /// `proved`, `refuted`, `bounded` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Refuted { .. } => "refuted",
            Verdict::Bounded { .. } => "bounded",
            Verdict::Unknown { .. } => "unknown",
        }
    }
}

/// A reason to look twice at a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Warning {
    /// No execution of the source ends without undefined behaviour, so a proof says little.
    SourceAlwaysUndefined,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Warning::SourceAlwaysUndefined => "the source has undefined behaviour on every input",
        })
    }
}
