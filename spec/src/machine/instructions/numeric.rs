//! Intrinsics on integers, and floating-point operations.

use relive_ir::{
    Arithmetic, BinaryOp, Call, FastMath, Flags, FloatFunction, IntFunction, IntPredicate,
    Intrinsic, Name, Signedness, Type,
};
use relive_term::{Binary, Scalar, Term, mask};

use crate::machine::{Machine, Outcome, Value, compare, unsupported};

/// A floating-point operation, named as in the IR.
#[derive(Clone, Copy)]
pub struct FloatOperation<'t> {
    pub name: &'static str,
    pub flags: FastMath,
    pub from: &'t Type,
    pub to: &'t Type,
}

impl FloatOperation<'_> {
    /// Whether it may give different bits for the same operands, as when it picks a NaN or fuses.
    pub fn has_choices(self) -> bool {
        let is_float = |ty: &Type| matches!(ty.scalar(), Type::Float(_));
        is_float(self.from)
            && is_float(self.to)
            && !matches!(self.name, "fneg" | "fabs" | "copysign")
    }

    pub fn refuse<T>(self) -> Outcome<T> {
        unsupported(format_args!("the floating-point operation `{}`", self.name))
    }
}

impl Machine<'_, '_> {
    pub(crate) fn float(
        &mut self,
        operation: FloatOperation<'_>,
        operands: &[Scalar],
    ) -> Outcome<Scalar> {
        if operation.flags != FastMath::default() {
            return operation.refuse();
        }
        self.parties.outside.float(self, operation, operands)
    }

    /// The arguments of an intrinsic that is modelled on scalars only.
    pub(crate) fn scalar_arguments(&mut self, call: &Call) -> Outcome<Vec<Scalar>> {
        let mut args: Vec<Scalar> = Vec::new();
        for index in 0..call.args.len() {
            let Value::Scalar(value) = self.argument(call, index)? else {
                return refuse_intrinsic(call);
            };
            args.push(args.iter().fold(value, |value, earlier| {
                self.apart_from_use(earlier.bits, value)
            }));
        }
        Ok(args)
    }

    pub(crate) fn float_function(
        &mut self,
        function: FloatFunction,
        call: &Call,
    ) -> Outcome<Value> {
        let named = Intrinsic::all().find(|(_, it)| *it == Intrinsic::Float(function));
        let (name, _) = named.expect("every intrinsic has a name");
        let (flags, ty, args) = (
            call.fast_math,
            &call.return_type,
            self.scalar_arguments(call)?,
        );
        Ok(self
            .float(
                FloatOperation {
                    name,
                    flags,
                    from: ty,
                    to: ty,
                },
                &args,
            )?
            .into())
    }

    pub(crate) fn int_function(&mut self, function: IntFunction, call: &Call) -> Outcome<Value> {
        use IntFunction::{
            Abs, AddSat, BitReverse, Bswap, Ctlz, Ctpop, Cttz, Fshl, Fshr, Max, Min, SubSat,
            WithOverflow,
        };
        use Signedness::{Signed, Unsigned};
        let args = self.scalar_arguments(call)?;
        let mut poison = Term::any(args.iter().map(|arg| arg.poison));
        let bits: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
        let pick = |predicate, a: Term, b: Term| compare(predicate, a, b).select(a, b);
        let result = match (function, &bits[..]) {
            (Max(Signed), &[a, b]) => pick(IntPredicate::Sgt, a, b),
            (Min(Signed), &[a, b]) => pick(IntPredicate::Slt, a, b),
            (Max(Unsigned), &[a, b]) => pick(IntPredicate::Ugt, a, b),
            (Min(Unsigned), &[a, b]) => pick(IntPredicate::Ult, a, b),
            (Abs, &[a, strict]) => {
                poison = poison | (strict & a.equals(a.like(1 << (a.width() - 1))));
                a.is_negative().select(-a, a)
            }
            (Ctlz | Cttz, &[a, strict]) => {
                poison = poison | (strict & a.is_zero());
                let width = a.width();
                (0..width).rfold(a.like(width.into()), |more, zeros| {
                    let at = if function == Cttz {
                        zeros
                    } else {
                        width - 1 - zeros
                    };
                    a.extract(at, 1).select(a.like(zeros.into()), more)
                })
            }
            (Ctpop, &[a]) => (0..a.width()).fold(a.like(0), |sum, at| {
                sum + a.extract(at, 1).zero_extend(a.width())
            }),
            (Bswap, &[a]) if a.width() % 8 == 0 => {
                Term::concat((0..a.width() / 8).map(|at| a.extract(8 * at, 8)))
            }
            (BitReverse, &[a]) => Term::concat((0..a.width()).map(|at| a.extract(at, 1))),
            (Fshl | Fshr, &[high, low, by]) if by.width() > 2 => {
                let width = by.like(by.width().into());
                let by = by.binary(Binary::URem, width);
                let left = if function == Fshl { by } else { width - by };
                high.binary(Binary::Shl, left) | low.binary(Binary::LShr, width - left)
            }
            (WithOverflow(sign, op), &[a, b]) => {
                let fields = self.checked(sign, op, a, b)?;
                self.refuse_tied_scalars(&[a, b])?;
                return Ok(Value::Aggregate(
                    fields.map(|it| Scalar::new(it, poison).into()).into(),
                ));
            }
            (AddSat(sign) | SubSat(sign), &[a, b]) => {
                let op = if function == AddSat(sign) {
                    Arithmetic::Add
                } else {
                    Arithmetic::Sub
                };
                let ([bits, overflows], top) = (self.checked(sign, op, a, b)?, mask(a.width() - 1));
                let limit = match (sign, op) {
                    (Signed, _) => a.is_negative().select(a.like(!top), a.like(top)),
                    (Unsigned, Arithmetic::Add) => a.like(u128::MAX),
                    (Unsigned, _) => a.like(0),
                };
                overflows.select(limit, bits)
            }
            _ => return refuse_intrinsic(call),
        };
        Ok(Scalar::new(result, poison).into())
    }

    /// The result of an operation, and whether it overflows.
    fn checked(
        &mut self,
        sign: Signedness,
        op: Arithmetic,
        a: Term,
        b: Term,
    ) -> Outcome<[Term; 2]> {
        let op = match op {
            Arithmetic::Add => BinaryOp::Add,
            Arithmetic::Sub => BinaryOp::Sub,
            Arithmetic::Mul => BinaryOp::Mul,
        };
        let mut flags = Flags::default();
        (flags.nsw, flags.nuw) = (sign == Signedness::Signed, sign == Signedness::Unsigned);
        let result = self.binary(op, flags, Scalar::defined(a), Scalar::defined(b))?;
        Ok([result.bits, result.poison])
    }
}

pub(crate) fn refuse_intrinsic<T>(call: &Call) -> Outcome<T> {
    match call.callee_name().map_or("", Name::as_str) {
        name if name.starts_with("llvm.coro.") && name.contains(".retcon") => {
            unsupported("a returned-continuation coroutine (llvm.coro.id.retcon)")
        }
        name if name.starts_with("llvm.coro.") && name.contains(".async") => {
            unsupported("an async coroutine (llvm.coro.id.async)")
        }
        name => unsupported(format_args!("@{name}")),
    }
}
