//! Intrinsics on integers and floating-point numbers.

use relive_ir::{BinaryOp, Call, Flags, IntPredicate};

use super::compute::compare;
use super::float::FloatOperation;
use super::{Machine, Outcome, Value, unsupported};
use relive_term::{Binary, Scalar, Term, mask};

const FLOAT_FUNCTIONS: [&str; 12] = [
    "fabs", "sqrt", "fma", "fmuladd", "floor", "ceil", "trunc", "round", "rint", "copysign",
    "minnum", "maxnum",
];

impl Machine<'_, '_> {
    /// The result of `llvm.NAME`, if it is a function of scalars that is modelled.
    pub(super) fn numeric(&mut self, name: &str, call: &Call) -> Outcome<Value> {
        let (stem, variant) = name.split_once('.').unwrap_or((name, ""));
        let mut args: Vec<Scalar> = Vec::new();
        for index in 0..call.args.len() {
            let Value::Scalar(value) = self.argument(call, index)? else {
                return unsupported(format_args!("@llvm.{name}"));
            };
            args.push(args.iter().fold(value, |value, earlier| {
                self.apart_from_use(earlier.bits, value)
            }));
        }
        let poison = Term::any(args.iter().map(|arg| arg.poison));
        let bits: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
        let pick = |predicate, a: Term, b: Term| compare(predicate, a, b).select(a, b);
        let result = match (stem, &bits[..]) {
            ("expect", _) if !args.is_empty() => return Ok(args[0].into()),
            ("smax", &[a, b]) => pick(IntPredicate::Sgt, a, b),
            ("smin", &[a, b]) => pick(IntPredicate::Slt, a, b),
            ("umax", &[a, b]) => pick(IntPredicate::Ugt, a, b),
            ("umin", &[a, b]) => pick(IntPredicate::Ult, a, b),
            ("abs", &[a, strict]) => {
                let least = a.equals(a.like(1 << (a.width() - 1)));
                return Ok(
                    Scalar::new(a.is_negative().select(-a, a), poison | (strict & least)).into(),
                );
            }
            ("ctlz" | "cttz", &[a, strict]) => {
                let width = a.width();
                let bit = |zeros| {
                    a.extract(
                        if stem == "cttz" {
                            zeros
                        } else {
                            width - 1 - zeros
                        },
                        1,
                    )
                };
                let none = a.like(width.into());
                let count = (0..width).rfold(none, |more, zeros| {
                    bit(zeros).select(a.like(zeros.into()), more)
                });
                return Ok(Scalar::new(count, poison | (strict & a.is_zero())).into());
            }
            ("ctpop", &[a]) => (0..a.width()).fold(a.like(0), |sum, at| {
                sum + a.extract(at, 1).zero_extend(a.width())
            }),
            ("bswap", &[a]) if a.width() % 8 == 0 => {
                Term::concat((0..a.width() / 8).map(|at| a.extract(8 * at, 8)))
            }
            ("bitreverse", &[a]) => Term::concat((0..a.width()).map(|at| a.extract(at, 1))),
            ("fshl" | "fshr", &[high, low, by]) if by.width() > 2 => {
                let width = by.like(by.width().into());
                let by = by.binary(Binary::URem, width);
                let left = if stem == "fshl" { by } else { width - by };
                high.binary(Binary::Shl, left) | low.binary(Binary::LShr, width - left)
            }
            ("sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul", &[a, b]) => {
                return self.checked(stem, variant, [a, b], poison);
            }
            ("eh", &[type_info]) if variant.starts_with("typeid.for") => self.type_id(type_info),
            _ => {
                let Some(name) = FLOAT_FUNCTIONS.into_iter().find(|known| *known == stem) else {
                    return unsupported(format_args!("@llvm.{name}"));
                };
                let (flags, ty) = (call.fast_math, &call.return_type);
                let operation = FloatOperation {
                    name,
                    flags,
                    from: ty,
                    to: ty,
                };
                return Ok(self.float(operation, &args)?.into());
            }
        };
        Ok(Scalar::new(result, poison).into())
    }

    /// `sadd.with.overflow`, `usub.sat` and their kin.
    fn checked(
        &mut self,
        stem: &str,
        variant: &str,
        [a, b]: [Term; 2],
        poison: Term,
    ) -> Outcome<Value> {
        let signed = stem.starts_with('s');
        let op = BinaryOp::from_keyword(&stem[1..]).unwrap_or(BinaryOp::Add);
        let mut flags = Flags::default();
        (flags.nsw, flags.nuw) = (signed, !signed);
        let Scalar {
            bits,
            poison: overflows,
            ..
        } = self.binary(op, flags, Scalar::defined(a), Scalar::defined(b))?;
        if variant.starts_with("with.overflow") {
            self.refuse_tied_scalars(&[a, b])?;
            let fields = [bits, overflows].map(|field| Scalar::new(field, poison).into());
            return Ok(Value::Aggregate(fields.into()));
        }
        let top = mask(a.width() - 1);
        let limit = match op {
            _ if !variant.starts_with("sat") || op == BinaryOp::Mul => {
                return unsupported(format_args!("@llvm.{stem}.{variant}"));
            }
            _ if signed => a.is_negative().select(a.like(!top), a.like(top)),
            BinaryOp::Add => a.like(u128::MAX),
            _ => a.like(0),
        };
        Ok(Scalar::new(overflows.select(limit, bits), poison).into())
    }
}
