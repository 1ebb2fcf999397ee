//! Saying where the attempts have got stuck, and what the user can try.

use itertools::Itertools;
use relive_ir::Function;
use relive_spec::machine::Pc;
use relive_term::{Op, Term};

use crate::budget::Exhausted;
use crate::lockstep::{Claim, Fault, Mismatch, Spot};
use crate::prove::{Clues, Places, Snag};

const SMALLER_STEPS: &str = "try the change in smaller steps, or on a smaller function";

fn place(side: &str, (function, pc): (&Function, Pc)) -> String {
    let block = &function[pc.block];
    let line = match block.instructions[pc.index].line {
        0 => String::new(),
        line => format!(" (line {line})"),
    };
    format!("%{} of the {side}'s @{}{line}", block.name, function.name)
}

/// `at %a of the source's @f (line 3) and %b of the target's @f (line 9)`, or else the function.
fn at(places: Places<'_>, claim: Claim<'_>) -> String {
    let sides = ["source", "target"].into_iter().zip(places);
    match sides
        .filter_map(|(side, it)| Some(place(side, it?)))
        .join(" and ")
    {
        all if all.is_empty() => format!("in @{}", claim.source.function.name),
        all => format!("at {all}"),
    }
}

/// Why a demand that no search could break stands in the way of a proof.
pub(super) fn doubt(mut mismatch: Mismatch<'_>, claim: Claim<'_>) -> String {
    let mut needs_undef = false;
    Term::walk(mismatch.formula.iter().copied(), |part| {
        needs_undef |= matches!(part.op(), Op::Use(_))
            && mismatch.values.of(part) != mismatch.values.of(part.arg(0));
        true
    });
    let at = at(Clues::places(&mismatch.pair), claim);
    let seen = match mismatch.fault {
        Fault::Unmodelled(reason) => return format!("{reason}, {at}; {}", APART),
        _ if needs_undef => {
            return format!(
                "the target may be wrong if a value that it uses twice is undef, {at}; `noundef` rules that out"
            );
        }
        Fault::AddedStore { .. } => {
            return format!(
                "the target may write shared memory that the source leaves alone, {at}; `noalias` and `writable` on the pointer allow that"
            );
        }
        Fault::Undefined(guard) => {
            let at = match guard.line {
                0 => at,
                line => format!("on line {line}, when @{} runs", claim.target.function.name),
            };
            return format!(
                "the target may break [{}] {at}, but no real input was found on which it does; state what rules it out with attributes or `llvm.assume`, or {SMALLER_STEPS}",
                guard.rule
            );
        }
        Fault::Event => "another event",
        Fault::Value {
            spot: Spot::Shown(_),
            ..
        } => "another value",
        Fault::Value { .. } => "other bytes in memory",
        _ => "an object with another address or lifetime",
    };
    format!(
        "the environment may see {seen} {at}, but no real input was found on which it does; give the callees there bodies or attributes, or {SMALLER_STEPS}"
    )
}

const APART: &str = "try the rest of the change without that part";

/// Where the induction has failed.
pub(super) fn snag(claim: Claim<'_>, clues: &Clues<'_>) -> String {
    let (snag, places) = clues.snag.unwrap_or((Snag::NoInvariant, clues.latest_loop));
    let at = at(places, claim);
    match snag {
        Snag::OutOfStep => format!("one side goes on while the other waits, {at}; {SMALLER_STEPS}"),
        Snag::Growth => format!(
            "objects or resumptions pile up {at}; try it with the allocation outside the loop, or with a small constant trip count"
        ),
        Snag::NoInvariant => format!(
            "no invariant was found {at}; try a small constant trip count, or state the invariant with `llvm.assume` on both sides"
        ),
        Snag::NoMeasure => format!(
            "a loop of one side alone could not be shown to end, {at}; if it has to, say so in the source with `mustprogress`, and otherwise try `noundef` on its bounds or narrower counters"
        ),
    }
}

/// Which limit was reached, and where the last proof had got to.
pub(super) fn limit(exhausted: Exhausted, claim: Claim<'_>, clues: &Clues<'_>) -> String {
    let advice = match exhausted {
        Exhausted::Time => "try a longer --timeout, or narrower integers",
        Exhausted::Steps => "try a higher --step-limit",
        Exhausted::Memory => "try a higher --memory-limit",
        Exhausted::Solver => "try again with more free memory; --emit-smt keeps the query",
        Exhausted::Stack | Exhausted::Share => SMALLER_STEPS,
    };
    let places = clues.snag.map_or(clues.latest, |(_, places)| places);
    format!("{exhausted} {}; {advice}", at(places, claim))
}

/// Why the two sides could not be aligned. `is_partial` says that there are attempts left to make.
pub(super) fn misalignment(obstacle: &str, is_partial: bool) -> String {
    let advice = match is_partial {
        true => "`relive check` on this step alone tries harder",
        false => SMALLER_STEPS,
    };
    format!("no proof was found: {obstacle}; {advice}")
}
