//! Guards the engine against what it does not model.
//!
//! An attribute or a piece of metadata is a promise, and breaking it is undefined behaviour. A
//! promise that the engine ignores may make the target undefined, which blocks a proof, or make the
//! source undefined on a counterexample, which blocks a refutation. A promise that is shown to hold
//! can do neither.

mod annotations;
mod excuses;
mod infer;
mod progress;
mod promise;
mod promises;
mod symbols;
#[cfg(test)]
mod tests;

use relive_ir::{Call, Function, Module};

use crate::Subject;

/// What stands in the way of each verdict, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Review {
    pub(crate) blocks_proof: Option<String>,
    pub(crate) blocks_refutation: Option<String>,
}

/// Reviews a check that executes these function bodies on each side, the subject first.
pub(crate) fn review(
    source: Subject<'_>,
    target: Subject<'_>,
    source_run: &[&Function],
    target_run: &[&Function],
) -> Review {
    let pair = Pair {
        source: Side::new(source, source_run),
        target: Side::new(target, target_run),
    };
    if let Err(reason) = symbols::agree(pair) {
        return Review {
            blocks_proof: Some(reason.clone()),
            blocks_refutation: Some(reason),
        };
    }
    let proof = promises::kept_by_target(pair)
        .and_then(|()| annotations::kept_by_target(pair))
        .and_then(|()| progress::kept_by_target(pair));
    let refutation = excuses::none_in_source(pair)
        .and_then(|()| annotations::none_in_source(pair))
        .and_then(|()| symbols::same_library_and_globals(pair));
    Review {
        blocks_proof: proof.err(),
        blocks_refutation: refutation.err(),
    }
}

/// The error is the reason why a verdict is blocked.
type Clear = Result<(), String>;

#[derive(Clone, Copy)]
struct Pair<'a> {
    source: Side<'a>,
    target: Side<'a>,
}

/// The code that runs on one side.
#[derive(Clone, Copy)]
struct Side<'a> {
    module: &'a Module,
    subject: &'a Function,
    run: &'a [&'a Function],
}

impl<'a> Side<'a> {
    fn new(subject: Subject<'a>, run: &'a [&'a Function]) -> Self {
        Side {
            module: subject.module,
            subject: subject.function,
            run,
        }
    }

    fn is_subject(self, function: &Function) -> bool {
        function.name == self.subject.name
    }

    fn executed(self, name: &str) -> Option<&'a Function> {
        self.run.iter().copied().find(|f| f.name == name)
    }

    /// Each call, with the function that makes it.
    fn calls(self) -> impl Iterator<Item = (&'a Function, &'a Call)> {
        let calls_of = |&function| calls(function).map(move |call| (function, call));
        self.run.iter().flat_map(calls_of)
    }
}

impl<'a> Pair<'a> {
    /// The function of the source that stands where this one of the target does.
    fn counterpart(self, function: &Function) -> Option<&'a Function> {
        if self.target.is_subject(function) {
            return Some(self.source.subject);
        }
        self.source.module.function(&function.name)
    }

    /// The coroutine of the source that this function was split from.
    fn coroutine_of(self, clone: &Function) -> Option<&'a Function> {
        let (ramp, "resume" | "destroy" | "cleanup") = clone.name.rsplit_once('.')? else {
            return None;
        };
        self.counterpart(self.target.module.function(ramp)?)
    }
}

fn calls(function: &Function) -> impl Iterator<Item = &Call> {
    function.instructions().filter_map(|i| i.op.as_call())
}

/// Whether two functions hold the same operations. Their metadata is not compared.
fn same_code(a: &Function, b: &Function) -> bool {
    let (left, right) = (a.instructions(), b.instructions());
    let left = left.map(|instruction| (instruction.result, &instruction.op));
    left.eq(right.map(|instruction| (instruction.result, &instruction.op)))
}
