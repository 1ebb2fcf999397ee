//! When a proof can run code in which null is a valid address.
//!
//! The memory at null is then a block of unknown size. A few rules, and the audit's inferences, still
//! take it that nothing is there, so the code must not meet those.

use relive_ir::world::{Opaque, Promise as Kind};
use relive_ir::{Attribute, Bundle, Definitions, Derivation, Function, Module, Use, Value};
use relive_spec::machine::null_is_valid;

use crate::audit::{Promise, Signature};

/// `own` and `other` are the functions that the source and the target may call.
pub(super) fn can_be_run(target: &Module, own: &[&Function], other: &[&Function]) -> bool {
    let mut bodies = other.iter().filter(|it| !it.is_declaration());
    bodies.clone().all(|it| null_is_valid(it))
        && !own.iter().chain(other).any(|it| rules_out_null(it))
        && !(bodies.clone().any(|it| follows_null(it))
            && bodies.any(|it| promises_of_memory(target, it)))
}

/// Whether it has something whose rule treats null as no address.
fn rules_out_null(function: &Function) -> bool {
    let is_special = |it: Promise<'_>| {
        it.attribute.implies_dereferenceable()
            || matches!(
                it.attribute,
                Attribute::DereferenceableOrNull(_) | Attribute::Returned
            )
    };
    let is_of_extent = |it: &Bundle| it.tag.as_str().starts_with("dereferenceable");
    function.attributes().any(is_special)
        || function
            .calls()
            .any(|call| call.attributes().any(is_special) || call.bundles.iter().any(is_of_extent))
        || function.instructions().any(|it| {
            it.op.memory_access().is_some_and(|access| access.volatile)
                || ["dereferenceable", "dereferenceable_or_null"]
                    .iter()
                    .any(|kind| it.attachment(kind).is_some())
        })
}

/// Whether it may access, pass on or return a pointer that is plainly based on null.
fn follows_null(function: &Function) -> bool {
    let definitions = Definitions::new(function);
    let uses = function.ops().flat_map(|op| op.uses());
    let followed =
        uses.filter(|(_, how)| matches!(how, Use::Access(_) | Use::Argument(..) | Use::Return));
    let bases = definitions.bases(followed.map(|(it, _)| it), |op| {
        op.derived_from(Derivation::ALL)
    });
    bases.iter().any(|it| it.value == Value::Null)
}

/// Whether it makes a promise that an inference would clear by passing over such a pointer.
fn promises_of_memory(module: &Module, function: &Function) -> bool {
    let is_of_memory = |it: Promise<'_>| match it.entry().opaque() {
        Some(Opaque::Promise(kind)) => !matches!(
            kind,
            Kind::Captures | Kind::WillReturn | Kind::MustProgress | Kind::NoRecurse
        ),
        _ => false,
    };
    let mut of_bodies = function
        .calls()
        .filter(|it| module.named_by(it).is_none_or(|it| !it.is_declaration()));
    function.attributes().any(is_of_memory)
        || of_bodies.any(|call| call.attributes().any(is_of_memory))
}
