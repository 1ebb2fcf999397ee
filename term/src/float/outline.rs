//! What a solver can be told of arithmetic without a circuit for it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Arithmetic::{Add, Convert, Div, Fma, FromSigned, FromUnsigned, Mul, Rem, Round, Sqrt};
use super::{Arithmetic, Format};
use crate::{Args, Role, Symbol, Term, Unknown};

impl Format {
    /// An unknown function that one choice makes equal to `operation`. It is right on NaNs, zeros and
    /// infinities, and has the right sign wherever that needs no arithmetic.
    pub(crate) fn outline(self, operation: Arithmetic, args: &[Term]) -> Term {
        let mut ordered = Args::from_slice(args);
        if let (Add | Mul | Fma, &[a, b, ..]) = (operation, args) {
            ordered[..2].copy_from_slice(&[a.ult(b).select(a, b), a.ult(b).select(b, a)]);
        }
        let name = FxBuildHasher.hash_one((operation, self));
        let any = Symbol::new(Unknown::Outline, name, Role::Any).apply(self.width(), &ordered);
        let size = self.size_of_result(operation, args, self.magnitude(any));
        let Some(from) = operation.operand_format(self) else {
            let sign = Term::boolean(operation == FromSigned) & args[0].is_negative();
            return Term::concat([sign, size]);
        };
        let sign = from.sign_of_result(operation, args, self.sign(any));
        let is_nan =
            from.is_invalid(operation, args) | Term::any(args.iter().map(|&it| from.is_nan(it)));
        is_nan.select(self.nan(), Term::concat([sign, size]))
    }

    /// Whether operands in this format that are no NaNs give one.
    fn is_invalid(self, operation: Arithmetic, args: &[Term]) -> Term {
        let (sign, zero, infinite) = (
            |x| self.sign(x),
            |x| self.is_zero(x),
            |x| self.is_infinite(x),
        );
        let has_no_product = |a, b| (zero(a) & infinite(b)) | (infinite(a) & zero(b));
        match (operation, args) {
            (Add, &[a, b]) => infinite(a) & infinite(b) & (sign(a) ^ sign(b)),
            (Mul, &[a, b]) => has_no_product(a, b),
            (Div, &[a, b]) => (zero(a) & zero(b)) | (infinite(a) & infinite(b)),
            (Rem, &[a, b]) => infinite(a) | zero(b),
            (Fma, &[a, b, c]) => {
                let clashes = infinite(c) & (sign(a) ^ sign(b) ^ sign(c));
                has_no_product(a, b) | ((infinite(a) | infinite(b)) & clashes)
            }
            (Sqrt, &[a]) => sign(a) & !zero(a),
            _ => false.into(),
        }
    }

    /// The sign of a result that is no NaN, for operands in this format. It is `any` where that is hard to say.
    fn sign_of_result(self, operation: Arithmetic, args: &[Term], any: Term) -> Term {
        let (sign, size) = (|x| self.sign(x), |x| self.magnitude(x));
        match (operation, args) {
            (Add, &[a, b]) => (size(a).equals(size(b))).select(
                sign(a) & sign(b),
                size(a).ult(size(b)).select(sign(b), sign(a)),
            ),
            (Mul | Div, &[a, b]) => sign(a) ^ sign(b),
            (Fma, &[a, b, c]) => {
                let is_zero = self.is_zero(a) | self.is_zero(b);
                let if_opposed = is_zero.select(sign(c) & !self.is_zero(c), any);
                (sign(a) ^ sign(b) ^ sign(c)).select(if_opposed, sign(c))
            }
            _ => sign(args[0]),
        }
    }

    /// The magnitude of a result in this format that is no NaN. It is `any` where that is hard to say.
    fn size_of_result(self, operation: Arithmetic, args: &[Term], any: Term) -> Term {
        let from = operation.operand_format(self).unwrap_or(self);
        let (zero, infinite) = (|x| from.is_zero(x), |x| from.is_infinite(x));
        let size = |x| self.magnitude(x);
        let [nothing, least, one, largest, infinity] = [
            0,
            1,
            self.one_bits(),
            self.infinity_bits() - 1,
            self.infinity_bits(),
        ]
        .map(|it| any.like(it));
        let within =
            |low: Term, high: Term| any.ult(low).select(low, any.ult(high).select(any, high));
        // The first case whose condition holds gives the result.
        let (cases, otherwise) = match (operation, args) {
            (Add, &[a, b]) => (
                vec![
                    (infinite(a) | zero(b), size(a)),
                    (infinite(b) | zero(a), size(b)),
                    (a.equals(self.neg(b)), nothing),
                ],
                within(least, infinity),
            ),
            (Mul, &[a, b]) => (
                vec![
                    (zero(a) | infinite(a) | size(b).equals(one), size(a)),
                    (zero(b) | infinite(b) | size(a).equals(one), size(b)),
                ],
                within(nothing, infinity),
            ),
            (Div, &[a, b]) => (
                vec![
                    (zero(a) | infinite(a) | size(b).equals(one), size(a)),
                    (zero(b), infinity),
                    (infinite(b), nothing),
                    (size(a).equals(size(b)), one),
                ],
                within(nothing, infinity),
            ),
            (Rem, &[a, b]) => (
                vec![
                    (size(a).ult(size(b)), size(a)),
                    (size(a).equals(size(b)), nothing),
                ],
                within(nothing, size(b) - least),
            ),
            (Fma, &[a, b, c]) => (
                vec![
                    (infinite(a) | infinite(b) | infinite(c), infinity),
                    (zero(a) | zero(b), size(c)),
                ],
                within(nothing, infinity),
            ),
            (Sqrt, &[a]) => (
                vec![(zero(a) | infinite(a), size(a))],
                within(least, largest),
            ),
            (Round(_), &[a]) => (
                vec![(zero(a) | infinite(a), size(a))],
                within(nothing, largest),
            ),
            (Convert(_), &[a]) => (
                vec![(zero(a), nothing), (infinite(a), infinity)],
                match self.holds_all_of(from) {
                    true => within(least, largest),
                    false => within(nothing, infinity),
                },
            ),
            (FromSigned | FromUnsigned, &[a]) => (
                vec![(a.is_zero(), nothing)],
                match u128::from(a.width()) <= self.bias() {
                    true => within(one, largest),
                    false => within(one, infinity),
                },
            ),
            _ => unreachable!("the term is well sorted"),
        };
        (cases.into_iter()).rfold(otherwise, |later, (holds, it)| holds.select(it, later))
    }
}
