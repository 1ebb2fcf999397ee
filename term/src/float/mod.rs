//! Floating-point numbers, as bit vectors in the formats of IEEE 754.
//!
//! Whatever only looks at a number is built from ordinary terms. Arithmetic is an operator, and gives the
//! preferred NaN. Another NaN, or a zero of the other sign, is an operator on top of that. What does
//! not hang on such a choice looks through it, so a chain of operations needs no reasoning about choices.

mod arithmetic;
mod choice;
mod classes;
mod fold;
mod guess;
mod integers;
mod outline;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use choice::Nans;

use super::Sort::Bits;
use super::{Sort, Term, mask};

/// A binary format with a sign, an exponent and a fraction, and no other bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
}

/// An operation that rounds to the nearest number, and on a tie to the even one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    /// A sum.
    Add,
    /// A product.
    Mul,
    /// A quotient.
    Div,
    /// The remainder that has the sign of the dividend.
    Rem,
    /// A product plus a third number, rounded once.
    Fma,
    /// A square root.
    Sqrt,
    /// A whole number near the operand.
    Round(Rounding),
    /// The operand, which is in this format.
    Convert(Format),
    /// The operand, which is an integer without a sign.
    FromUnsigned,
    /// The operand, which is an integer in two's complement.
    FromSigned,
}

/// Which whole number stands for a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Rounding {
    Down,
    Up,
    TowardsZero,
    TiesAway,
    TiesToEven,
}

impl Format {
    /// The number of all its bits.
    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub(crate) fn exponent_bits(self) -> u32 {
        match self {
            Format::Half => 5,
            Format::BFloat | Format::Single => 8,
            Format::Double => 11,
            Format::Quad => 15,
        }
    }

    /// The number of bits below the exponent.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Format::Half => 10,
            Format::BFloat => 7,
            Format::Single => 23,
            Format::Double => 52,
            Format::Quad => 112,
        }
    }

    fn bias(self) -> u128 {
        mask(self.exponent_bits() - 1)
    }

    fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits() - 1)
    }

    fn infinity_bits(self) -> u128 {
        mask(self.exponent_bits()) << self.fraction_bits()
    }

    fn one_bits(self) -> u128 {
        self.bias() << self.fraction_bits()
    }

    pub(crate) fn nan_bits(self) -> u128 {
        self.infinity_bits() | self.quiet_bit()
    }

    fn constant(self, bits: u128) -> Term {
        Term::constant(self.width(), bits)
    }

    /// The preferred NaN: positive and quiet, with no payload.
    pub fn nan(self) -> Term {
        self.constant(self.nan_bits())
    }

    /// Whether `operation` takes operands of these sorts.
    pub(crate) fn takes(self, operation: Arithmetic, args: &[Sort]) -> bool {
        use Arithmetic::{Add, Convert, Div, Fma, FromSigned, FromUnsigned, Mul, Rem, Round, Sqrt};
        let own = Bits(self.width());
        match operation {
            Add | Mul | Div | Rem => args == [own; 2],
            Fma => args == [own; 3],
            Sqrt => args == [own] && self.has_square_root(),
            Round(_) => args == [own],
            Convert(from) => args == [Bits(from.width())],
            FromUnsigned | FromSigned => matches!(args, [Bits(_)]),
        }
    }
}
