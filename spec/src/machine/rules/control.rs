//! Control.

use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{Machine, Outcome};

impl Machine<'_, '_> {
    /// **[control.branch]** Branching on poison or undef is undefined.
    pub(crate) fn branch_on(&mut self, condition: Scalar) -> Outcome<Term> {
        let bits = self.well_defined(condition, Rule::Branch)?.bits;
        // This follows, and saying it helps proofs.
        self.assume(!condition.poison.varies() & !bits.varies(), Rule::Branch)?;
        Ok(bits)
    }

    /// **[control.unreachable]** Reaching `unreachable`, or assuming something false, is undefined.
    ///
    /// `assumption` is the operand of an `llvm.assume`. `unreachable` has none.
    pub(crate) fn unreachable_unless(&mut self, assumption: Option<Scalar>) -> Outcome {
        let Some(assumption) = assumption else {
            return self.undefined(Rule::Unreachable);
        };
        let holds = self.well_defined(assumption, Rule::Unreachable)?.bits;
        self.require(holds, Rule::Unreachable)
    }
}
