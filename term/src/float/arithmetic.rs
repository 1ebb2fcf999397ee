//! Arithmetic: its normal form, and what a solver can be told of it cheaply.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Arithmetic::{Add, Convert, Div, Fma, FromSigned, FromUnsigned, Mul, Rem, Round, Sqrt};
use super::{Arithmetic, Format, Nans};
use crate::Sort::Bits;
use crate::{Args, Op, Role, Symbol, Term, Unknown};

impl Arithmetic {
    /// The format of the operands, if they are not integers, where the result is in `result`.
    pub fn operand_format(self, result: Format) -> Option<Format> {
        match self {
            FromUnsigned | FromSigned => None,
            Convert(from) => Some(from),
            Add | Mul | Div | Rem | Fma | Sqrt | Round(_) => Some(result),
        }
    }
}

impl Format {
    /// The result of `operation`, in this format.
    pub fn apply(self, operation: Arithmetic, operands: &[Term]) -> Term {
        let mut args = Args::from_slice(operands);
        if let Some(from) = operation.operand_format(self) {
            args.iter_mut().for_each(|it| *it = from.number(*it));
            if args.iter().any(|&it| from.is_nan(it).is_true()) {
                return self.nan();
            }
        }
        if let Some(values) = args.iter().map(|it| it.value()).collect::<Option<Vec<_>>>() {
            return self.constant(self.fold(operation, &values, args[0].width()));
        }
        if matches!(operation, Add | Mul | Fma) {
            args[..2].sort_by_key(|&it| (it.value().is_some(), it));
        }
        self.simpler(operation, &args)
            .unwrap_or_else(|| Term::intern(Op::Float(operation, self), Bits(self.width()), &args))
    }

    /// `x`, or the preferred NaN if it is any.
    fn preferring(self, x: Term) -> Term {
        Nans::new(self, x, []).pick(false.into(), Term::constant(self.fraction_bits(), 0))
    }

    /// The operand of a negation, or the size of a negative constant.
    fn turned(self, x: Term) -> Option<Term> {
        let is_negative = x.value().is_some_and(|it| it & self.sign_bit() != 0);
        self.negated(x).or(is_negative.then(|| self.neg(x)))
    }

    fn simpler(self, operation: Arithmetic, args: &[Term]) -> Option<Term> {
        let (one, step) = (self.one_bits(), 1 << self.fraction_bits());
        let last = args.last()?.value();
        let negative = |args: &[Term]| self.preferring(self.neg(self.apply(operation, args)));
        Some(match (operation, args) {
            (Mul | Div, &[a, b]) if self.turned(a).is_some() => negative(&[self.neg(a), b]),
            (Mul | Div, &[a, b]) if self.turned(b).is_some() => negative(&[a, self.neg(b)]),
            (Mul | Div, &[a, _]) if last == Some(one) => self.preferring(a),
            (Add, &[a, _]) if last == Some(self.sign_bit()) => self.preferring(a),
            (Mul, &[a, _]) if last == Some(one + step) => self.apply(Add, &[a, a]),
            // The reciprocal of a power of two is exact, if it is normal.
            (Div, &[a, _]) if last? % step == 0 && (step..2 * one).contains(&last?) => {
                self.apply(Mul, &[a, self.constant(2 * one - last?)])
            }
            (Round(_), &[a]) => match a.op() {
                Op::Float(Round(_) | FromSigned | FromUnsigned, format) if format == self => a,
                _ => return None,
            },
            (Convert(from), &[a]) if from.negated(a).is_some() => negative(&[from.neg(a)]),
            (Convert(from), &[a]) => match a.op() {
                Op::Float(Convert(first), format) if format == from && from.holds_all_of(first) => {
                    match first == self {
                        true => self.preferring(a.arg(0)),
                        false => self.apply(Convert(first), &[a.arg(0)]),
                    }
                }
                Op::Float(inner @ (Add | Mul | Div | Sqrt), format)
                    if format == from && from.has_twice_the_digits_of(self) =>
                {
                    let args = a.args().into_iter().map(|it| from.narrowed_to(self, it));
                    self.apply(inner, &args.collect::<Option<Args>>()?)
                }
                _ => return None,
            },
            (Fma, &[a, b, c]) if b.value() == Some(one) => self.apply(Add, &[a, c]),
            (Fma, &[a, b, _]) if last == Some(self.sign_bit()) => self.apply(Mul, &[a, b]),
            (FromSigned, &[a]) if a.op() == Op::SignExtend => self.apply(FromSigned, &[a.arg(0)]),
            (FromSigned | FromUnsigned, &[a]) => self.apply(FromUnsigned, &[a.unextended()?]),
            _ => return None,
        })
    }

    fn holds_all_of(self, other: Format) -> bool {
        self.exponent_bits() >= other.exponent_bits()
            && self.fraction_bits() >= other.fraction_bits()
    }

    /// Then a result that is rounded to this format, and again to `other`, is as if rounded once.
    fn has_twice_the_digits_of(self, other: Format) -> bool {
        self.exponent_bits() >= other.exponent_bits() + 3
            && self.fraction_bits() >= 2 * other.fraction_bits() + 3
    }

    /// The format that `x` has been widened from, and the number that it is there.
    pub(super) fn narrowed(self, x: Term) -> Option<(Format, Term)> {
        if let Some((format, inner)) = self.negated(x).and_then(|it| self.narrowed(it)) {
            return Some((format, format.neg(inner)));
        }
        match x.op() {
            Op::Float(Convert(from), format) if format == self && self.holds_all_of(from) => {
                Some((from, x.arg(0)))
            }
            _ => None,
        }
    }

    /// The number that `x` is in a narrower format, if it plainly is one there.
    pub(super) fn narrowed_to(self, narrow: Format, x: Term) -> Option<Term> {
        if x.value().is_some() {
            let there = narrow.apply(Convert(self), &[x]);
            return (self.apply(Convert(narrow), &[there]) == x).then_some(there);
        }
        let (format, inner) = self.narrowed(x)?;
        (format == narrow).then_some(inner)
    }

    /// An unknown function that one choice makes equal to `operation`. It has the right NaNs, and the
    /// right sign wherever that needs no arithmetic.
    pub(crate) fn outline(self, operation: Arithmetic, args: &[Term]) -> Term {
        let mut ordered = Args::from_slice(args);
        if let (Add | Mul | Fma, &[a, b, ..]) = (operation, args) {
            ordered[..2].copy_from_slice(&[a.ult(b).select(a, b), a.ult(b).select(b, a)]);
        }
        let name = FxBuildHasher.hash_one((operation, self));
        let any = Symbol::new(Unknown::Outline, name, Role::Any).apply(self.width(), &ordered);
        let (size, any_sign) = (self.magnitude(any), self.sign(any));
        let infinity = size.like(self.infinity_bits());
        let size = size.ult(infinity).select(size, infinity);

        let from = operation.operand_format(self).unwrap_or(self);
        let (sign, zero, infinite) = (
            |x| from.sign(x),
            |x| from.is_zero(x),
            |x| from.is_infinite(x),
        );
        let has_no_product = |a, b| (zero(a) & infinite(b)) | (infinite(a) & zero(b));
        let of_sum = |a: Term, b: Term| (a ^ b).select(any_sign, a);
        let (is_invalid, sign) = match (operation, args) {
            (Add, &[a, b]) => (
                infinite(a) & infinite(b) & (sign(a) ^ sign(b)),
                of_sum(sign(a), sign(b)),
            ),
            (Mul, &[a, b]) => (has_no_product(a, b), sign(a) ^ sign(b)),
            (Div, &[a, b]) => (
                (zero(a) & zero(b)) | (infinite(a) & infinite(b)),
                sign(a) ^ sign(b),
            ),
            (Rem, &[a, b]) => (infinite(a) | zero(b), sign(a)),
            (Fma, &[a, b, c]) => {
                let clashes = infinite(c) & (sign(a) ^ sign(b) ^ sign(c));
                (
                    has_no_product(a, b) | ((infinite(a) | infinite(b)) & clashes),
                    of_sum(sign(a) ^ sign(b), sign(c)),
                )
            }
            (Sqrt, &[a]) => (sign(a) & !zero(a), sign(a)),
            (FromUnsigned, _) => return size.zero_extend(self.width()),
            (FromSigned, _) => return Term::concat([args[0].is_negative(), size]),
            _ => (false.into(), sign(args[0])),
        };
        let size = match (operation, args) {
            // A remainder is less than the divisor, and a lesser dividend is its own.
            (Rem, &[a, b]) => {
                let (a, b) = (self.magnitude(a), self.magnitude(b));
                a.ult(b).select(a, size.ult(b).select(size, size.like(0)))
            }
            _ => size,
        };
        let is_nan = is_invalid | Term::any(args.iter().map(|&it| from.is_nan(it)));
        is_nan.select(self.nan(), Term::concat([sign, size]))
    }
}
