//! The faults of `docs/findings.md` that a refutation's pass, kind and rule point to.

use relive_checker::{Counterexample, Kind, Severity};
use relive_spec::Rule;

pub(crate) struct Known {
    pass: &'static str,
    fault: (Severity, Kind, Rule),
    /// Its reduced file, without `.ll`.
    pub(crate) name: &'static str,
    pub(crate) workaround: &'static str,
}

const THREAD: (Severity, Kind, Rule) = (Severity::Observable, Kind::Thread, Rule::Thread);
const STALE_POISON: (Severity, Kind, Rule) =
    (Severity::Latent, Kind::UndefToPoison, Rule::SameMemory);
const STALE_POISON_READ: (Severity, Kind, Rule) =
    (Severity::Latent, Kind::UndefToPoison, Rule::SameValue);

const fn promise(rule: Rule) -> (Severity, Kind, Rule) {
    (Severity::Latent, Kind::Undefined, rule)
}

/// A finding whose fault could be that of many bugs is left out, so that it excuses no new one.
#[rustfmt::skip]
const KNOWN: &[Known] = &[
    Known { pass: "InstCombinePass", fault: THREAD, name: "sunk-thread-local",
        workaround: "pass `-mllvm -instcombine-code-sinking=false`" },
    Known { pass: "SROAPass", fault: THREAD, name: "forwarded-thread-local",
        workaround: "have the front end use `llvm.threadlocal.address`" },
    Known { pass: "EarlyCSEPass", fault: THREAD, name: "merged-readnone",
        workaround: "use LLVM 16 or later" },
    Known { pass: "CoroSplitPass", fault: (Severity::Observable, Kind::Address, Rule::Alignment), name: "over-aligned-local",
        workaround: "allocate with `coro.align`, as `-fcoro-aligned-allocation` does" },
    Known { pass: "CoroSplitPass", fault: promise(Rule::ValueAttribute), name: "frame-smaller-than-promised",
        workaround: "round the frame's allocation up to a multiple of `coro.align`" },
    Known { pass: "CoroSplitPass", fault: STALE_POISON, name: "shared-field-keeps-poison",
        workaround: "run `coro-split` without `reuse-storage`, or initialise the local after each start" },
    Known { pass: "CoroElidePass", fault: promise(Rule::FunctionAttribute), name: "elided-frame-tail-call",
        workaround: "pass `-fno-optimize-sibling-calls`" },
    Known { pass: "CoroElidePass", fault: STALE_POISON, name: "elided-frame-keeps-poison",
        workaround: "initialise the coroutine's locals" },
    Known { pass: "CoroElidePass", fault: STALE_POISON_READ, name: "elided-frame-keeps-poison",
        workaround: "initialise the coroutine's locals" },
    Known { pass: "SROAPass", fault: STALE_POISON_READ, name: "restart-keeps-poison",
        workaround: "initialise the local after each start" },
    Known { pass: "MemCpyOptPass", fault: STALE_POISON, name: "copy-of-undef",
        workaround: "initialise the source of the copy" },
    Known { pass: "InstCombinePass", fault: STALE_POISON, name: "store-of-undef",
        workaround: "store zero in place of undef" },
    Known { pass: "DCEPass", fault: STALE_POISON, name: "markers-on-global",
        workaround: "put markers only on allocas" },
    Known { pass: "InstCombinePass", fault: (Severity::Latent, Kind::Value, Rule::SameMemory), name: "copy-spreads-poison",
        workaround: "make the copy volatile" },
    Known { pass: "TailCallElimPass", fault: (Severity::Latent, Kind::Value, Rule::SameValue), name: "accumulator-keeps-nsw",
        workaround: "build with `-fwrapv`" },
    Known { pass: "IPSCCPPass", fault: promise(Rule::ValueAttribute), name: "undef-result-stays-noundef",
        workaround: "use LLVM 19 or later" },
];

pub(crate) fn like(pass: &str, found: &Counterexample) -> Option<&'static Known> {
    let fault = (found.severity, found.kind, found.rule);
    KNOWN.iter().find(|it| it.pass == pass && it.fault == fault)
}
