//! The findings of `docs/findings.md` that a cause looks like.

use relive_checker::Counterexample;
use relive_pipeline::hunt::Cause;

use crate::passes::known;

/// A finding that only the ingredients of a reduced program tell from others: its pass, its severity and
/// fault, the ingredients that it needs, and its name. Of those in one string, any will do. One after `!` must
/// be absent.
#[rustfmt::skip]
const BY_INGREDIENTS: &[(&str, &str, &[&str], &str)] = &[
    (SPLIT, DEAD, &["atomicrmw cmpxchg"], "published-by-cmpxchg"),
    (SPLIT, DEAD, &["byval-parameter", ESCAPE], "byval-escapes"),
    (SPLIT, VALUE, &["byval-parameter"], "byval-write-lost"),
    (SPLIT, DEAD, &["before-begin", HIDDEN], "stored-before-begin"),
    (SPLIT, ADDRESS, &["before-begin", HIDDEN], "stored-before-begin"),
    (SPLIT, ADDRESS, &["before-begin", "select"], "select-before-begin"),
    (SPLIT, VALUE, &["before-begin", "select"], "select-before-begin"),
    (SPLIT, VALUE, &["before-begin", HIDDEN], "stored-before-begin"),
    (SPLIT, DEAD, &["second-start"], "restarted-local"),
    (SPLIT, ADDRESS, &["second-start"], "restarted-local"),
    (SPLIT, VALUE, &["second-start"], "restarted-local"),
    (SPLIT, "latent call.attribute", &["second-start", "in-parameter"], "restarted-local"),
    (SPLIT, "latent undef-to-poison", &["second-start"], "shared-field-keeps-poison"),
    (SPLIT, DEAD, &["markers", HIDDEN], "pointer-older-than-start"),
    (SPLIT, ADDRESS, &["markers", HIDDEN], "pointer-older-than-start"),
    (SPLIT, "observable memory.bounds", &["markers", HIDDEN], "pointer-older-than-start"),
    (SPLIT, DEAD, &["refused-handle"], "spill-after-handle-is-published"),
    (SPLIT, DEAD, &["after-end"], "local-read-after-coro-end-put-on-frame"),
    (SPLIT, DEAD, &[AGGREGATE], "extracted-pointer"),
    (SPLIT, VALUE, &["loop counted-loop", "out-parameter unwinding-out-parameter", "!markers"], "local-of-one-block"),
    (SPLIT, ADDRESS, &["low-bits", "markers callee", "!high-alignment", "!byval-parameter"], "recomputed-address"),
    (SPLIT, "fatal invalid-ir", &["before-begin", AGGREGATE], "aggregate-before-begin"),
    (SPLIT, "fatal crash", &["before-begin", AGGREGATE], "aggregate-before-begin"),
    (SPLIT, "fatal crash", &["before-begin", "index"], "index-before-begin"),
    (SPLIT, "observable suspension", &["unwinding unwinding-out-parameter", "final-suspend"], "ramp-unwinds-undone"),
    (SPLIT, "observable memory.alignment", &["high-alignment"], "over-aligned-local"),
    (SPLIT, "latent value", &["byval-parameter before-begin"], "byval-spreads-poison"),
    (SPLIT, "latent address", &["byval-parameter before-begin"], "byval-spreads-poison"),
    ("CoroEarlyPass", "fatal invalid-ir", &["before-begin", "promise"], "promise-field-pointer-made-before-begin"),
    ("SinkingPass", "observable thread", &["suspend"], "sink-pass-sinks-readnone"),
    ("SinkingPass", "latent call.attribute", &["suspend", "readnone"], "sink-pass-sinks-readnone"),
    ("CoroElidePass", DEAD, &["unwinding unwinding-out-parameter", ESCAPE], "elided-frame-unwinds"),
    ("EarlyCSEPass", VALUE, &[REENTRY], "resumed-during-call"),
    ("GVNPass", VALUE, &[REENTRY], "resumed-during-call"),
    ("SROAPass", VALUE, &[REENTRY], "resumed-during-call"),
    ("SimplifyCFGPass", DEAD, &[REENTRY], "resumed-during-call"),
    ("GVNPass", "latent value", &["memcpy"], "narrowed-load"),
    ("SROAPass", "latent value", &["memcpy"], "copy-spreads-poison"),
    (COMBINE, "observable added-store", &["suspend", "thread-local thread-local-accessor"], "sunk-thread-local"),
    (COMBINE, "latent call.attribute", &["suspend", "readnone"], "sunk-thread-local"),
    (COMBINE, ADDRESS, &["second-start", ESCAPE], "empty-lifetime-dropped"),
    (COMBINE, ADDRESS, &["comparison", "markers"], "disjoint-lifetime-allocas-folded-unequal"),
    ("EarlyCSEPass", ADDRESS, &["comparison", "markers"], "disjoint-lifetime-allocas-folded-unequal"),
    (COMBINE, "observable memory.alignment", &["high-alignment", "promise"], "over-aligned-local"),
    (COMBINE, "latent value", &["memcpy"], "copy-spreads-poison"),
    (COMBINE, "latent address", &["memcpy"], "copy-spreads-poison"),
];

const SPLIT: &str = "CoroSplitPass";
const COMBINE: &str = "InstCombinePass";
const ADDRESS: &str = "observable address";
const VALUE: &str = "observable value";
const ESCAPE: &str = "escape stored-address address-as-integer";
/// What makes a pointer that CoroSplit does not compute again.
const HIDDEN: &str = "phi cell copied-cell freeze ptrmask insertvalue insertelement";
const DEAD: &str = "observable dead-object";
const AGGREGATE: &str = "insertvalue insertelement";
/// What puts code between a save and its suspend.
const REENTRY: &str = "save posted-handle refused-handle";

pub(super) fn like(cause: &Cause, found: Option<&Counterexample>) -> Option<&'static str> {
    let pass = &cause.symptom.pass;
    let fault = format!("{} {}", super::severity(cause), cause.symptom.fault.name());
    let holds = |name: &str| match name.strip_prefix('!') {
        Some(absent) => !cause.ingredients.contains(absent),
        None => cause.ingredients.contains(name),
    };
    let has_any = |names: &&str| names.split(' ').any(holds);
    let has_all = |needs: &[&str]| needs.iter().all(has_any);
    let mut fitting = BY_INGREDIENTS
        .iter()
        .filter(|it| it.0 == pass && it.1 == fault && has_all(it.2));
    // Other faults of a split show in addresses too.
    let fits = |name: &&str| *name != "over-aligned-local" || has_all(&["high-alignment"]);
    let by_fault = || Some(known::like(pass, found?)?.name).filter(fits);
    fitting.next().map(|it| it.3).or_else(by_fault)
}
