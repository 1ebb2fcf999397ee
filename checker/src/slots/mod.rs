//! Whether allocas may share a stack slot.
//!
//! The target is the source with the sharing allocas made one. Like the real slot, that alloca has
//! no markers: it has one address, lives for the whole call, and keeps what was written to it.
//!
//! It is unlike the real slot in one way. It can hold poison, and so pass poison from one tenant to
//! the next, whose bytes are only undef. Real memory has no poison, so that is no fault. [`check`]
//! therefore looks for a proof and for a refutation in different ways.

mod share;

use relive_ir::Module;
use relive_spec::model::Fill;

use self::share::Starts;
use crate::{Kind, Options, Outcome, Subject, Verdict};

/// An alloca that cannot share a slot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`%{name}` is not an alloca of fixed size in the entry block")]
#[non_exhaustive]
pub struct NotStatic {
    /// Its name.
    pub name: String,
}

/// The module of `source`, with the allocas of each list in `shared` made one.
pub fn share(source: Subject<'_>, shared: &[Vec<String>]) -> Result<Module, NotStatic> {
    share::share(source, shared, Starts::Dropped)
}

/// Decides whether the allocas of each list in `shared` may have one slot. A counterexample's target
/// is the function that [`share`] gives.
pub fn check(
    source: Subject<'_>,
    shared: &[Vec<String>],
    options: &Options,
) -> Result<Outcome, NotStatic> {
    if shared.is_empty() {
        return Ok(Outcome::of_unchanged(source));
    }
    let mut queries = 0;
    let mut check = |target: &Module, options: &Options| {
        let target =
            Subject::new(target, &source.function.name).expect("sharing keeps the function");
        let mut outcome = crate::check(source, target, options);
        queries += outcome.queries;
        outcome.queries = queries;
        outcome
    };
    let kind = |outcome: &Outcome| match &outcome.verdict {
        Verdict::Refuted { counterexample } => Some(counterexample.kind),
        _ => None,
    };

    // The real slot refines one that each start wipes, and one that nothing wipes.
    let wiped = check(&share::share(source, shared, Starts::Wipe)?, options);
    if wiped.verdict == Verdict::Proved {
        return Ok(wiped);
    }
    let target = share(source, shared)?;
    let mut kept = check(&target, options);
    if kind(&kept).is_none_or(|kind| kind == Kind::Address) {
        return Ok(kept);
    }

    // If a start leaves poison in the source too, no counterexample can rest on inherited poison.
    if options.model.lifetime.fill != Fill::Poison {
        let mut lenient = options.clone();
        lenient.model.lifetime.fill = Fill::Poison;
        kept = check(&target, &lenient);
    }
    if kept.verdict == Verdict::Proved || kind(&kept) == Some(Kind::UndefToPoison) {
        let reason = "the only fault found is that poison passes from one alloca to the next, and real memory holds none";
        kept.verdict = Verdict::Unknown {
            reason: reason.to_owned(),
        };
    }
    Ok(kept)
}
