//! What the C library leaves open, and how far each party follows it.

use relive_ir::Call;
use relive_ir::world::library::Routine;
use relive_term::{Scalar, Term, Unknown};

use crate::machine::{Machine, Outcome, Scan, unsupported};

/// The index of the one unknown from which a real library takes the values that C leaves open.
const UNSPECIFIED: u64 = u64::MAX;

/// The defaults are those of one real library, on which runs can be replayed.
pub trait Library {
    /// Whether this call is carried out, and not left to the environment.
    fn runs(&self, _: &Machine, _: &Call, _: &Routine) -> bool {
        true
    }

    /// Whether the environment may make a call that turns out not to be modelled. It can do more than
    /// the library, so only a proof can allow that.
    fn may_stand_in(&self) -> bool {
        false
    }

    /// An unknown length is tried at each value below this.
    fn lengths_tried(&self) -> u64 {
        4
    }

    /// Where a scan stops that has passed too many unknown bytes, if that can be said.
    fn far_stop(&self, _: &Scan) -> Option<Term> {
        None
    }

    /// Whether two runs of bytes of any length differ, and whether the first is less, as the high and
    /// the low bit, if that can be said. `operands` are their memories, positions and length.
    fn far_order(&self, _: &mut Machine, _operands: &[Term]) -> Option<Scalar> {
        None
    }

    /// An `int` of which C says only what `condition` settles: its sign, or that it is not zero.
    fn unspecified(&self, machine: &mut Machine, _condition: Term) -> Term {
        machine.world.unknown(Unknown::Frozen, UNSPECIFIED, 32)
    }

    /// LLVM's passes disagree on what the call does if `condition` holds, so no fault may hang on that.
    fn dispute(&self, machine: &Machine, condition: Term, what: &str) -> Outcome {
        match machine.decide(condition)? {
            true => unsupported(what),
            false => Ok(()),
        }
    }
}
