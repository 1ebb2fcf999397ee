//! Giving a recursive source the target's name, so that their calls of themselves are calls of one function.

use relive_ir::{Call, Name, Operand, Value};

use super::{Kernel, Restated, Strategy};

impl<'k> Kernel<'k, '_> {
    /// **[kernel.rename]** The claim holds if `strategy` proves it of the source under the target's name. That
    /// function does the same if the source's name serves only for its own calls of itself, and the source
    /// has no use for the other.
    pub(crate) fn prove_renamed(&self, strategy: Strategy<'_>) -> Restated<'k> {
        let (module, old) = (self.claim.source.module, self.claim.source.function);
        let new = self.claim.target.function;
        let reached = module.reachable(&old.name);
        let mentions = reached.iter().flat_map(|it| module.mentions(it));
        let calls = old.calls().filter(|it| names(it, &old.name));
        // What may be assumed of a local function hangs on its callers.
        let is_free = mentions.filter(|it| **it == old.name).count() == calls.count()
            && !reached.contains(&new.name)
            && !(old.linkage.is_local() || new.linkage.is_local())
            && module.global(&new.name).is_none()
            && module.alias(&new.name).is_none();
        let mut renamed = is_free.then(|| old.clone())?;
        renamed.name = new.name.clone();
        let calls = renamed
            .instructions_mut()
            .filter_map(|it| it.op.as_call_mut());
        for call in calls.filter(|it| names(it, &old.name)) {
            call.callee = Operand::new(call.callee.ty.clone(), Value::Global(new.name.clone()));
        }
        self.prove_of(module.clone(), renamed, strategy)
    }
}

fn names(call: &Call, function: &Name) -> bool {
    matches!(&call.callee.value, Value::Global(name) if name == function)
}
