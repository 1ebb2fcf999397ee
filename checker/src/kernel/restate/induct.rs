//! Giving a recursive source the promises that its body keeps if its calls of itself do.

use relive_ir::world::Promise as Kind;
use relive_ir::{Attribute, Function, Intrinsic, Module, Op};
use relive_spec::machine::{calls_intrinsic, is_replaceable};

use super::{Kernel, Restated, Strategy};
use crate::Subject;
use crate::audit::{Place, Promise, Signature, is_shown_by_body};
use crate::lockstep::bodies::is_inexact;

impl<'k> Kernel<'k, '_> {
    /// **[kernel.induct]** Some promises are broken, if at all, at some one step. The first such step is in the
    /// body of some call, so there is none if the body keeps them all while its calls do. Those promises change
    /// nothing, and the claim holds if `strategy` proves it of the source with those that the target adds.
    ///
    /// `willreturn` is not of that sort: an endless recursion breaks it at no step.
    pub(crate) fn prove_with_promises(&self, strategy: Strategy<'_>) -> Restated<'k> {
        let (old, new) = (self.claim.source.function, self.claim.target.function);
        let is_inductive = |it: &Promise<'_>| match it.kind() {
            Some(kind) => matches!(
                kind,
                Kind::Memory | Kind::Captures | Kind::NoFree | Kind::NoSync
            ),
            None => *it.attribute == Attribute::NoUnwind,
        };
        let added = Vec::from_iter(
            new.attributes()
                .filter(|it| is_inductive(it) && !it.is_made_by(old)),
        );
        if added.is_empty() || is_replaceable(old.linkage) || is_inexact(old) {
            return None;
        }
        let mut promising = old.clone();
        for promise in &added {
            let attributes = match promise.place {
                Place::Function => &mut promising.attrs,
                Place::Result => &mut promising.return_attrs,
                Place::Param(index) => &mut promising.params.get_mut(index)?.attrs,
            };
            // A list has one attribute of a name, and to lose a promise is only to be more defined.
            attributes
                .0
                .retain(|it| it.name() != promise.attribute.name());
            attributes.0.push(promise.attribute.clone());
        }
        let mut module = self.claim.source.module.clone();
        module.insert_function(promising.clone());
        let source = Subject::new(&module, &old.name)?;
        let is_kept = |&promise: &Promise<'_>| match promise.attribute {
            Attribute::NoUnwind => never_unwinds(&module, &promising),
            _ => is_shown_by_body(source, promise),
        };
        added.iter().all(is_kept).then_some(())?;
        self.prove_of(module, promising, strategy)
    }
}

fn never_unwinds(module: &Module, function: &Function) -> bool {
    function.ops().all(|op| match (op, op.as_call()) {
        (Op::Resume { .. } | Op::CleanupRet { .. } | Op::CatchSwitch { .. }, _) => false,
        (_, None) => true,
        (_, Some(call)) => {
            let implied = Intrinsic::called_by(call)
                .map(|it| it.implied_attributes(&call.function_type()).function);
            let declared = module.named_by(call).filter(|_| !calls_intrinsic(call));
            let mut lists = (implied.iter())
                .chain(declared.map(|it| &it.attrs))
                .chain([&call.attrs]);
            lists.any(|it| it.has(&Attribute::NoUnwind))
        }
    })
}
