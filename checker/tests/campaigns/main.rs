//! Campaigns that try to get a wrong verdict out of the checker. `docs/trust.md` has their figures.
//!
//! Each runs a fixed number of seeded cases, or goes on for `RELIVE_CAMPAIGN_SECONDS`.
//!
//! A failure is saved under `target/tmp`. Checks are limited in steps, so only the second solver's figures depend
//! on the machine.
//!
//! - *Native code.* What `clang-22` builds must print what the interpreter says, before and after CoroSplit. Corpus
//!   programs that throw or carry debug information are left out. Under QEMU the same is asked of C for i686,
//!   armv7, powerpc and s390x, before and after `-O2`.
//! - *Mutants.* A pass's output loses a store, or has a constant changed, or operands or successors swapped. If it
//!   then prints something else on one of 24 inputs, it must not be proved. Interpreted ones may also have a marker
//!   moved, or a flag or an attribute added.
//! - *Brute force.* The target is a random edit of a tiny program, and one model in three is random. The oracle
//!   lists every input, address and move of the environment until no new state appears.
//! - *Second solver.* cvc5 and the `z3` program get five seconds for each query.
//!
//! `RELIVE_CAMPAIGN_SECONDS` also prolongs `cargo test -p relive-term z3_agrees`, `-p relive-ir fuzz` and `-p
//! relive-rules fuzz::`.

mod brute_force;
mod campaign;
mod catalogue;
mod corpus;
mod disabled_rules;
mod laws;
mod layouts;
mod mutants;
mod native;
mod second_solver;
mod tiny;

use std::path::{Path, PathBuf};

use relive_checker::{Options, Subject, Verdict};
use relive_ir::Module;
use relive_spec::model::Model;

/// A limit in steps, unlike one in seconds, gives the same verdicts on a busy machine.
const STEP_LIMIT: u64 = 300_000;

fn options(model: &Model) -> Options {
    let mut options = Options::new(model.clone());
    options.step_limit = Some(STEP_LIMIT);
    options
}

fn read(text: &str) -> Module {
    relive_ir::parse(text, "case.ll")
        .unwrap_or_else(|error| panic!("{}\n{text}", error.render(false)))
}

/// The verdict on the function called `name` in two modules.
fn verdict(source: &Module, target: &Module, name: &str, options: &Options) -> Verdict {
    let subject = |module| Subject::new(module, name).expect("both sides define the function");
    relive_checker::check(subject(source), subject(target), options).verdict
}

fn is_refuted(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Refuted { .. })
}

/// The checker turns its own panics into `unknown`, which a campaign must not take for an answer.
fn has_panicked(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Unknown { reason } if reason.starts_with("internal error"))
}

/// Whether `./x test` found that the distribution lacks this package.
fn is_skipped(package: &str) -> bool {
    let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
    skipped.split_whitespace().any(|name| name == package)
}

fn litmus_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../litmus")
        .join(name)
}
