//! Whether a search for a broken promise is worth making.

use relive_ir::Function;

use crate::audit::Signature;
use crate::lockstep::Claim;
use crate::lockstep::bodies::with_callees;

/// The metadata that such a search puts to the test.
const TESTED: [&str; 4] = ["tbaa", "alias.scope", "noalias", "invariant.load"];

/// Whether the code that the target may run makes any promise. One that the source makes too may be
/// broken by what the target does under it.
pub(crate) fn may_add_a_promise(claim: Claim<'_>) -> bool {
    let makes_one = |function: &&Function| {
        let mut metadata = function.instructions().flat_map(|it| &it.metadata);
        function.unmodelled().next().is_some()
            || function
                .calls()
                .any(|call| call.unmodelled().next().is_some())
            || metadata.any(|it| TESTED.contains(&it.kind.as_str()))
    };
    let functions = with_callees(claim.target.module, claim.target.function);
    functions.iter().any(makes_one)
}
