//! Finding a counterexample.
//!
//! A [search](search) follows exact paths in real environments, and is not trusted: what it finds is
//! only a candidate until the [replay](replay) has shown that no choice of the source's matches it.

mod added;
mod circumstances;
mod diagnose;
mod dropped;
mod explain;
mod linkage;
mod open;
mod real;
mod record;
mod replay;
mod search;
mod wider;

pub(crate) use added::may_add_a_promise;
pub(crate) use diagnose::Narrator;
pub(crate) use real::Manners;
pub(crate) use replay::{Script, is_allowed};
pub(crate) use search::{Reach, Searching, search};
pub(crate) use wider::{by_interface, look_wider};

use crate::audit::Seen;
use crate::lockstep::Stage;

/// Something that has not been executed on `stage`, and that may excuse a counterexample.
pub(crate) fn excuse(stage: &Stage<'_>) -> Option<String> {
    let [own, other] = stage.functions_run();
    let (source, target) = (
        (stage.source.module, &own[..]),
        (stage.target.module, &other[..]),
    );
    (stage.audit(Seen::default()).blocks_refutation)
        .or_else(|| dropped::dropped_promise(&own, &other))
        .or_else(|| dropped::dropped_builtin(source, target))
}
