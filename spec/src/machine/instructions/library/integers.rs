//! `abs`, `ffs`, `isdigit` and their kin.

use relive_ir::world::library::IntegerRoutine;
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{Machine, Outcome};

fn int(value: u32) -> Term {
    Term::constant(32, value.into())
}

impl Machine<'_, '_> {
    pub(super) fn integer_routine(
        &mut self,
        routine: IntegerRoutine,
        argument: Scalar,
    ) -> Outcome<Scalar> {
        let (value, width) = (argument.bits, argument.bits.width());
        let counted = |rest, bit| value.extract(bit, 1).select(int(bit + 1), rest);
        let result = match routine {
            IntegerRoutine::Abs => {
                let overflows = value.equals(value.like(1 << (width - 1)));
                self.require(argument.poison | !overflows, Rule::ValueAttribute)?;
                value.is_negative().select(-value, value)
            }
            IntegerRoutine::Ffs => (0..width).rfold(int(0), counted),
            IntegerRoutine::Fls => (0..width).fold(int(0), counted),
            IntegerRoutine::IsDigit => {
                let is_char_or_eof = (value + int(1)).ule(int(256));
                self.require(argument.poison | is_char_or_eof, Rule::ValueAttribute)?;
                self.nonzero_if((value - int(b'0'.into())).ult(int(10)))
            }
            IntegerRoutine::IsAscii => self.nonzero_if(value.ult(int(128))),
            IntegerRoutine::ToAscii => value & int(127),
        };
        Ok(Scalar::new(result, argument.poison))
    }

    /// Any `int` but zero if `condition` holds, and otherwise zero.
    pub(super) fn nonzero_if(&mut self, condition: Term) -> Term {
        if condition.is_false() {
            return int(0);
        }
        let any = self.library().unspecified(self, condition);
        condition.select(any.is_zero().select(int(1), any), int(0))
    }

    /// Any `int` with the sign of a comparison.
    pub(super) fn with_sign(&mut self, differs: Term, is_less: Term) -> Term {
        if differs.is_false() {
            return int(0);
        }
        let any = self.library().unspecified(self, differs);
        let negative = any.is_negative().select(any, int(u32::MAX));
        let positive = int(0).slt(any).select(any, int(1));
        differs.select(is_less.select(negative, positive), int(0))
    }
}
