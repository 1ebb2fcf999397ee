//! Signs, classes and comparisons, all of which are plain operations on bits.

use super::{Arithmetic, Format};
use crate::{Op, Term, mask};

impl Format {
    /// The sign bit.
    pub fn sign(self, x: Term) -> Term {
        match self.negated(x) {
            Some(inner) => !self.sign(inner),
            None => x.extract(self.width() - 1, 1),
        }
    }

    /// All bits but the sign. They are in the order of the numbers, with the NaNs on top.
    pub(super) fn magnitude(self, x: Term) -> Term {
        match self.negated(x) {
            Some(inner) => self.magnitude(inner),
            None if x.op() == Op::FlipZero(self) => self.magnitude(x.arg(0)),
            None => x.extract(0, self.width() - 1),
        }
    }

    /// The bits below the exponent.
    pub fn fraction(self, x: Term) -> Term {
        self.magnitude(x).extract(0, self.fraction_bits())
    }

    /// `x` with the other sign.
    pub fn neg(self, x: Term) -> Term {
        x ^ self.constant(self.sign_bit())
    }

    /// The operand of a negation.
    pub(super) fn negated(self, x: Term) -> Option<Term> {
        let is_negation = x.op() == Op::Xor && x.args().last()?.value() == Some(self.sign_bit());
        is_negation.then(|| self.neg(x))
    }

    /// `x` without its sign.
    pub fn abs(self, x: Term) -> Term {
        self.magnitude(x).zero_extend(self.width())
    }

    /// The operand of an [`abs`](Format::abs).
    pub(super) fn unsigned(self, x: Term) -> Option<Term> {
        let low = x.unextended().filter(|it| it.width() == self.width() - 1)?;
        let whole = (low.op() == Op::Extract { low: 0 }).then(|| low.arg(0))?;
        (whole.width() == self.width()).then_some(whole)
    }

    /// `x` with this sign bit.
    pub fn with_sign(self, x: Term, sign: Term) -> Term {
        sign.select(self.neg(self.abs(x)), self.abs(x))
    }

    /// The magnitude, but for which NaN it is.
    fn size(self, x: Term) -> Term {
        self.magnitude(self.real(x))
    }

    /// Whether `x` is not a number.
    pub fn is_nan(self, x: Term) -> Term {
        let x = self.real(x);
        match x.op() {
            Op::Float(Arithmetic::FromSigned | Arithmetic::FromUnsigned, format)
                if format == self =>
            {
                false.into()
            }
            Op::Float(Arithmetic::Convert(from), format) if format == self => from.is_nan(x.arg(0)),
            _ => {
                let size = self.magnitude(x);
                size.like(self.infinity_bits()).ult(size)
            }
        }
    }

    /// Whether `x` is a NaN without the quiet bit.
    pub fn is_signalling(self, x: Term) -> Term {
        !self.payload(x).is_negative()
    }

    /// Whether `x` is either infinity.
    pub fn is_infinite(self, x: Term) -> Term {
        let size = self.size(x);
        size.equals(size.like(self.infinity_bits()))
    }

    /// Whether `x` is either zero.
    pub fn is_zero(self, x: Term) -> Term {
        self.size(x).is_zero()
    }

    /// Whether `x` is between zero and the least normal number, in size.
    pub fn is_subnormal(self, x: Term) -> Term {
        let size = self.size(x);
        !size.is_zero() & size.ule(size.like(mask(self.fraction_bits())))
    }

    /// Whether `x` is finite, and neither zero nor subnormal.
    pub fn is_normal(self, x: Term) -> Term {
        let size = self.size(x);
        size.like(mask(self.fraction_bits())).ult(size) & size.ult(size.like(self.infinity_bits()))
    }

    /// Two numbers in the narrowest format that plainly holds both.
    fn comparable(self, a: Term, b: Term) -> (Format, Term, Term) {
        let (a, b) = (self.real(a), self.real(b));
        let narrower = self.narrowed(a).or_else(|| self.narrowed(b));
        let both = narrower.and_then(|(format, _)| {
            Some(format.comparable(self.narrowed_to(format, a)?, self.narrowed_to(format, b)?))
        });
        both.unwrap_or((self, a, b))
    }

    /// Whether two numbers are equal. The two zeros are, and a NaN equals nothing.
    pub fn equal(self, a: Term, b: Term) -> Term {
        let (format, a, b) = self.comparable(a, b);
        let are_zeros = format.is_zero(a) & format.is_zero(b);
        !format.is_nan(a) & !format.is_nan(b) & (a.equals(b) | are_zeros)
    }

    /// Whether `a` is less than `b`, and neither is a NaN.
    pub fn less(self, a: Term, b: Term) -> Term {
        let (format, a, b) = self.comparable(a, b);
        let are_zeros = format.is_zero(a) & format.is_zero(b);
        !format.is_nan(a) & !format.is_nan(b) & !are_zeros & format.precedes(a, b)
    }

    /// Of two that are no NaNs, whether `a` is less than `b`, where -0 is less than +0.
    pub fn precedes(self, a: Term, b: Term) -> Term {
        let (left, right) = (self.magnitude(a), self.magnitude(b));
        self.sign(a).select(
            !self.sign(b) | right.ult(left),
            !self.sign(b) & left.ult(right),
        )
    }
}
