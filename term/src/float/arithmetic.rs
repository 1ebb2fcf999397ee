//! The normal form of arithmetic.

use super::Arithmetic::{Add, Convert, Div, Fma, FromSigned, FromUnsigned, Mul, Rem, Round, Sqrt};
use super::{Arithmetic, Format, Nans};
use crate::Sort::Bits;
use crate::{Args, Op, Term};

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
        (self.in_each_arm(operation, &args))
            .or_else(|| self.simpler(operation, &args))
            .unwrap_or_else(|| Term::intern(Op::Float(operation, self), Bits(self.width()), &args))
    }

    /// An operation on constants and one select, moved into that if one of its arms then folds.
    fn in_each_arm(self, operation: Arithmetic, args: &[Term]) -> Option<Term> {
        let mut open = args.iter().filter(|it| it.value().is_none());
        let select = *open
            .next()
            .filter(|it| it.has_constant_arm() && open.next().is_none())?;
        Some(select.map_arms(|arm| {
            let args = args.iter().map(|&it| if it == select { arm } else { it });
            self.apply(operation, &args.collect::<Args>())
        }))
    }

    /// Whether every integer that `operation` may be given in `x` is a number of this format.
    fn holds_integer(self, operation: Arithmetic, x: Term) -> bool {
        matches!(operation, FromSigned | FromUnsigned) && x.width() <= self.fraction_bits() + 1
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
                Op::Float(inner, format)
                    if format == from && from.holds_integer(inner, a.arg(0)) =>
                {
                    self.apply(inner, &[a.arg(0)])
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
            (Fma, &[a, b, c]) if self.has_exact_product(a, b) => {
                self.apply(Add, &[self.apply(Mul, &[a, b]), c])
            }
            (Fma, &[a, b, _]) if last == Some(self.sign_bit()) => self.apply(Mul, &[a, b]),
            (FromSigned, &[a]) if a.op() == Op::SignExtend => self.apply(FromSigned, &[a.arg(0)]),
            (FromSigned | FromUnsigned, &[a]) => self.apply(FromUnsigned, &[a.unextended()?]),
            _ => return None,
        })
    }

    fn has_exact_product(self, a: Term, b: Term) -> bool {
        (a.value().zip(b.value())).is_some_and(|(a, b)| self.multiplies_exactly(a, b))
    }

    pub(super) fn holds_all_of(self, other: Format) -> bool {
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
        if let Op::Float(operation, format) = x.op()
            && format == self
            && narrow.holds_integer(operation, x.arg(0))
            && self.holds_all_of(narrow)
        {
            return Some(narrow.apply(operation, &[x.arg(0)]));
        }
        let (format, inner) = self.narrowed(x)?;
        (format == narrow).then_some(inner)
    }
}
