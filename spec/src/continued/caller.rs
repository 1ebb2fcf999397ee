//! What the callers of both kinds of split have in common.
//!
//! A split is checked through a *caller* on each side, which supplies the storage as an object of its own. The
//! target's also calls each continuation in its turn, and between two of them has the event that a suspend is.
//!
//! A returned continuation is called with the type, convention and attributes of the prototype, and an async one
//! with the suspend's result type and the coroutine's convention.

use relive_ir::world::Opaque;
use relive_ir::{Attribute, Attributes, Function, Module, Name};

use super::write::signature_of;
use super::{Stated, require};
use crate::machine::{Interface, Passing};

/// The name of each caller.
pub const CALLER: &str = "coro.caller";

/// The functions of one side that take the place of the subject, the one to check first.
pub(super) type Functions = Vec<Function>;

/// A caller without parameters or a body, with the settings of `coroutine`.
pub(super) fn caller_of(coroutine: &Function, result: relive_ir::Type) -> Function {
    let mut caller = Function::new(CALLER, result);
    let is_setting = |it: &&Attribute| {
        !matches!(
            it.entry().opaque(),
            Some(Opaque::Promise(_) | Opaque::Unsplit)
        )
    };
    caller.attrs = Attributes(coroutine.attrs.iter().filter(is_setting).cloned().collect());
    caller.line = coroutine.line;
    caller
}

/// Whether a call that is made for `expected` passes its values as `function` takes them. The machine sees to the
/// convention.
pub(super) fn passes_alike(module: &Module, expected: &Function, function: &Function) -> bool {
    let [expected, mut function] = [expected, function].map(|it| signature_of(it, ""));
    function.calling_convention = expected.calling_convention.clone();
    Passing::of(module, &expected) == Passing::of(module, &function)
        && (Interface::of(module, &expected).clash(&Interface::of(module, &function))).is_none()
}

pub(super) fn check_ramp(module: &Module, source: &Function, ramp: &Function) -> Stated<()> {
    require(
        passes_alike(module, source, ramp) && !ramp.varargs,
        "a ramp that passes its values in another way than its coroutine",
    )
}

/// The size and the alignment of storage that has at least these, and of which `lists` say more.
pub(super) fn extent<'a>(
    (mut size, mut align): (u64, u64),
    lists: impl IntoIterator<Item = &'a Attributes>,
) -> (u64, u64) {
    for attribute in lists.into_iter().flat_map(|it| it.iter()) {
        match *attribute {
            Attribute::Dereferenceable(bytes) => size = size.max(bytes),
            Attribute::Align(bytes) => align = align.max(bytes),
            _ => {}
        }
    }
    (size, align)
}

/// The bodies that the split has made, in the order of the module: those that the ramp leads to or that are named after
/// it, and that the source does not lead to.
pub(super) fn new_functions<'a>(
    (before, source): (&Module, &Name),
    (after, ramp): (&'a Module, &Name),
) -> Vec<&'a Function> {
    let (old, new) = (before.reachable(source), after.reachable(ramp));
    let is_named_after = |it: &Function| {
        it.linkage.is_local()
            && it.name.starts_with(ramp.as_str())
            && !it.name.starts_with("coro.")
            && (source != ramp || before.function(&it.name).is_none())
    };
    let is_new = |it: &&Function| {
        it.name != *ramp
            && !old.contains(&it.name)
            && (new.contains(&it.name) || is_named_after(it))
    };
    after.definitions().filter(is_new).collect()
}
