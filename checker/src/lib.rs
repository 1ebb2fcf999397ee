//! Proves or refutes transformations of LLVM IR with Z3.

#[allow(dead_code, reason = "the engine is its only caller")]
mod audit;
mod counterexample;
pub mod llvm;
mod options;
pub mod slots;
mod verdict;

pub use counterexample::{Action, Counterexample, Input, Kind, Move, Write};
pub use options::{Options, Subject};
pub use verdict::{Outcome, Verdict, Warning};

/// Decides whether `target` refines `source`.
pub fn check(source: Subject<'_>, target: Subject<'_>, options: &Options) -> Outcome {
    let (source, target, model) = (
        &source.function.name,
        &target.function.name,
        &options.model.name,
    );
    Verdict::Unknown {
        reason: format!("no engine to compare @{source} with @{target} under {model}"),
    }
    .into()
}
