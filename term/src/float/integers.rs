//! From a number to an integer, which takes no more than a shift.

use super::Format;
use crate::{Binary, Term};

impl Format {
    /// `x` without what is after its point. This is right if that fits `width` bits, with or without a sign.
    pub fn to_integer(self, x: Term, width: u32) -> Term {
        let (x, point) = (self.real(x), self.fraction_bits());
        // The exponent has to fit too.
        let room = width.max(point + 1).max(self.exponent_bits() + 1);
        let digits = Term::concat([true.into(), self.fraction(x)]).zero_extend(room);
        let exponent = self.magnitude(x).extract(point, self.exponent_bits());
        let (exponent, whole) = (
            exponent.zero_extend(room),
            digits.like(self.bias() + u128::from(point)),
        );
        let size = exponent.ult(whole).select(
            digits.binary(Binary::LShr, whole - exponent),
            digits.binary(Binary::Shl, exponent - whole),
        );
        let size = size.extract(0, width);
        self.sign(x).select(-size, size)
    }

    /// Whether `x`, without what is after its point, is an integer of `width` bits without a sign.
    pub fn fits_unsigned(self, x: Term, width: u32) -> Term {
        self.is_between(x, 1, width)
    }

    /// The same in two's complement.
    pub fn fits_signed(self, x: Term, width: u32) -> Term {
        self.is_between(x, (1 << (width - 1)) + 1, width - 1)
    }

    /// Whether `x` is above minus `low`, and below two to the power of `high`.
    fn is_between(self, x: Term, low: u128, high: u32) -> Term {
        let x = self.real(x);
        let size = self.magnitude(x);
        let high = self.one_bits() + (u128::from(high) << self.fraction_bits());
        self.sign(x).select(
            size.ult(size.like(self.at_least(low))),
            size.ult(size.like(high.min(self.infinity_bits()))),
        )
    }
}
