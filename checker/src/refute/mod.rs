//! Finding a counterexample.
//!
//! A [search](search) follows exact paths in real environments, and is not trusted: what it finds is
//! only a candidate until the [replay](replay) has shown that no choice of the source's matches it.

mod added;
mod circumstances;
mod deep;
mod diagnose;
mod dropped;
mod explain;
mod linkage;
mod open;
mod real;
mod record;
mod replay;
mod search;
mod severity;
mod wider;

use relive_ir::{Coro, Function};
use relive_spec::Rule;
use relive_spec::model::Dereferenceable;

use crate::lockstep::bodies::frees;
use crate::lockstep::frames::partly_elided;
pub(crate) use added::may_add_a_promise;
pub(crate) use deep::deep_in_split;
pub(crate) use diagnose::Narrator;
pub(crate) use real::Manners;
pub(crate) use replay::{Script, is_allowed};
pub(crate) use search::{Reach, Searching, search};
pub(crate) use wider::{by_interface, look_wider};

use crate::audit::{Replayed, Seen};
use crate::lockstep::Stage;
use crate::{Action, Counterexample};

/// Something that has not been executed on `stage`, and that may excuse `found`.
pub(crate) fn excuse(stage: &Stage<'_>, found: &Counterexample) -> Option<String> {
    excuse_among(None, stage, found)
}

/// The same, where the audit need look only at what has been `replayed`.
fn excuse_among(
    replayed: Option<&Replayed>,
    stage: &Stage<'_>,
    found: &Counterexample,
) -> Option<String> {
    let [own, other] = stage.functions_run();
    let (source, target) = (
        (stage.source.module, &own[..]),
        (stage.target.module, &other[..]),
    );
    // The machine knows an alias by its target.
    let (globals, modules) = (stage.world.globals.borrow(), [source.0, target.0]);
    let aliases = modules.iter().flat_map(|it| it.aliases.keys());
    let symbols = globals.keys().chain(aliases).cloned().collect();
    drop(globals);
    let seen = Seen {
        symbols: Some(&symbols),
        replayed,
        throws_nothing: !(found.environment.iter())
            .any(|it| matches!(it.action, Action::Unwind | Action::Throw(_))),
        shows_other_value: found.rule == Rule::SameValue || found.rule == Rule::SameMemory,
        ..Seen::default()
    };
    (stage.audit(seen).blocks_refutation)
        .or_else(|| dropped::dropped_promise(&own, &other))
        .or_else(|| dropped::dropped_builtin(source, target))
        .or_else(|| dropped::lowered_atomic(&own, &other))
        .or_else(|| dropped::dropped_instruction(&own, &other, found))
        .or_else(|| rests_on_a_frame_size(&own, &other, found))
        .or_else(|| frees_what_lasts(stage, &own))
        .or_else(|| {
            let coroutine = partly_elided(stage.source.subject, stage.target.subject)?;
            Some(format!(
                "eliding some frames of @{coroutine} and not others is not modelled"
            ))
        })
}

/// Each coroutine has a `coro.size` of its own, but the source's may always be that of the target's.
fn rests_on_a_frame_size(
    source: &[&Function],
    target: &[&Function],
    found: &Counterexample,
) -> Option<String> {
    let last = found
        .target
        .last()
        .filter(|_| found.rule == Rule::SameValue)?;
    let callee = target.iter().skip(1).find(|it| *it.name == last.function)?;
    let begin = callee
        .instructions()
        .find(|it| it.op.is_coro(Coro::Begin))?;
    let is_renamed = source.iter().all(|it| it.name != callee.name);
    (is_renamed && last.line < begin.line && callee.ops().any(|it| it.is_coro(Coro::Size))).then(
        || {
            format!(
                "the frame of @{} may be as large as that of the coroutine that it replaces",
                callee.name
            )
        },
    )
}

/// The search does not ask which block a parameter that has to last points to.
fn frees_what_lasts(stage: &Stage<'_>, run: &[&Function]) -> Option<String> {
    let (module, function) = (stage.source.module, stage.source.subject);
    let lasts = stage.world.model.environment.dereferenceable == Dereferenceable::WholeCall
        && (function.params.iter()).any(|it| it.attrs.named("dereferenceable").is_some());
    (lasts && run.iter().any(|it| frees(module, it))).then(|| {
        format!(
            "@{} may free a parameter that stays `dereferenceable`",
            function.name
        )
    })
}
