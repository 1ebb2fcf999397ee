//! The values of the floating-point operations that IEEE 754 and the LangRef define.

use relive_ir::{
    CastOp, Denormals, FloatClasses, FloatFunction, FloatMode, FloatOp, FloatPredicate, Flush,
    Signedness, Type, has_plain_nans,
};
use relive_term::{Arithmetic, Format, Nans, Op, Rounding, Scalar, Term, mask};

use super::classes::{float_kind, is_among};
use super::{FloatOperation, Operation, Recipe};
use crate::machine::{Machine, Outcome, unsupported};
use crate::trace::format_of;

/// A format, and what the running function does with its subnormal numbers.
#[derive(Clone, Copy)]
struct Numbers {
    format: Format,
    denormals: Denormals,
}

impl Numbers {
    fn flushed(self, flush: Option<Flush>, x: Term) -> Term {
        let zero = match flush {
            None => return x,
            Some(Flush::PositiveZero) => x.like(0),
            Some(Flush::PreserveSign) => self.format.with_sign(x.like(0), self.format.sign(x)),
        };
        self.format.is_subnormal(x).select(zero, x)
    }

    /// The number that an operation sees in an operand.
    fn read(self, x: Term) -> Term {
        self.flushed(self.denormals.input, self.format.number(x))
    }
}

impl Machine<'_, '_> {
    /// The result of an operation whose operands keep the promises of its flags. Nothing, if the
    /// operation, the format or the environment is not modelled.
    pub(super) fn exact(
        &mut self,
        it: FloatOperation<'_>,
        args: &[Scalar],
    ) -> Outcome<Option<Scalar>> {
        let (args, width) = (
            Vec::from_iter(args.iter().map(|it| it.bits)),
            self.lane_width(it.to)?,
        );
        let mode = match it.operation.is_bitwise() {
            true => Some(FloatMode::default()),
            false => self.float_mode(),
        };
        let numbers = |ty: &Type| {
            let kind = float_kind(ty)?;
            Some(Numbers {
                format: format_of(kind)?,
                denormals: mode?.denormals(kind),
            })
        };
        let is_int = |ty: &Type| ty.scalar().int_bits().is_some();
        Ok(match (numbers(it.from), numbers(it.to)) {
            (Some(from), Some(to)) => self.of_numbers(it, from, to, &args).map(Scalar::defined),
            (Some(from), None) if is_int(it.to) => to_integer(it.operation, from, &args, width),
            (None, Some(to)) if is_int(it.from) && !it.flags.nsz => match it.operation {
                Operation::Cast(CastOp::SiToFp) => Some(Arithmetic::FromSigned),
                Operation::Cast(CastOp::UiToFp) => Some(Arithmetic::FromUnsigned),
                _ => None,
            }
            .map(|it| Scalar::defined(to.format.apply(it, &args))),
            _ => None,
        })
    }

    /// The environment of the current instruction, if attributes fix it.
    pub fn float_mode(&self) -> Option<FloatMode> {
        let Some(frame) = self.state.frame() else {
            return Some(FloatMode::default());
        };
        let call = frame.code.at(frame.pc).op.as_call();
        let is_plain = call.is_none_or(|it| FloatMode::of(&it.attrs) == Ok(FloatMode::default()));
        FloatMode::of(&frame.code.function.attrs)
            .ok()
            .filter(|_| is_plain)
    }

    /// Names what it is about the running function or its target that keeps operations from being computed.
    pub(super) fn refuse_environment(&self) -> Outcome {
        let function = self
            .state
            .frame()
            .map_or(self.program.subject, |it| it.code.function);
        match (
            FloatMode::of(&function.attrs),
            self.program.module.triple.as_deref(),
        ) {
            (Err(mode), _) => unsupported(format_args!(
                "the floating-point mode {} on @{}",
                mode.entry(),
                function.name
            )),
            (_, Some(triple)) if !has_plain_nans(Some(triple)) => {
                unsupported(format_args!("which NaNs {triple} makes"))
            }
            _ => Ok(()),
        }
    }

    /// An operation from numbers to a number.
    fn of_numbers(
        &mut self,
        it: FloatOperation<'_>,
        from: Numbers,
        to: Numbers,
        args: &[Term],
    ) -> Option<Term> {
        use FloatFunction::{Canonicalize, CopySign, Fabs};
        let (format, nsz) = (to.format, it.flags.nsz);
        if args.iter().any(|it| it.width() != from.format.width()) {
            return None;
        }
        let result = match (it.operation, args) {
            (Operation::Cast(_), _) if from.format == format => return None,
            (Operation::Function(_), _) if from.format != format => return None,
            (Operation::Neg, &[x]) => format.neg(x),
            (Operation::Function(Fabs), &[x]) => format.abs(x),
            (Operation::Function(CopySign), &[x, y]) => {
                let y = if nsz { self.either_zero(format, y) } else { y };
                format.with_sign(x, format.sign(y))
            }
            _ if !has_plain_nans(self.program.module.triple.as_deref()) => return None,
            (operation, _) => {
                self.note_operands(args);
                // Under `nsz` the sign of a zero operand shows only in a zero result, which has either.
                let plain = |&x: &Term| if nsz { from.format.real(x) } else { x };
                let mut operands = Vec::from_iter(args.iter().map(|it| from.read(plain(it))));
                if let (Operation::Binary(FloatOp::FDiv), true) = (operation, nsz) {
                    operands[1] = self.either_zero(format, operands[1]);
                }
                let number = self.exact_number(operation, from, to, &operands, args)?;
                let number = format.number(number);
                let (recipe, parts) = recipe(operation, [from.format, format], operands, number);
                let number = self.either(format, [to.flushed(to.denormals.output, number), number]);
                let number = self.approximate(it.flags, recipe, &parts, number);
                let quiet =
                    Term::constant(format.fraction_bits(), 1 << (format.fraction_bits() - 1));
                let payloads = args
                    .iter()
                    .map(|&it| Format::aligned(from.format.payload(it), format.fraction_bits()));
                let payloads = payloads.map(|it| match operation {
                    Operation::Function(Canonicalize) => it | quiet,
                    _ => it,
                });
                self.any_nan(&Nans::new(format, number, payloads))
            }
        };
        Some(match nsz {
            true => self.either_zero(format, result),
            false => result,
        })
    }

    /// The result, but for which NaN it is. `operands` are the numbers that are seen in `args`.
    fn exact_number(
        &mut self,
        operation: Operation,
        from: Numbers,
        to: Numbers,
        operands: &[Term],
        args: &[Term],
    ) -> Option<Term> {
        use Arithmetic::{Add, Convert, Div, Fma, Mul, Rem, Round, Sqrt};
        use FloatFunction as F;
        use Operation::{Binary, Cast, Function};
        let format = to.format;
        let arithmetic = match (operation, operands) {
            (Binary(FloatOp::FAdd), _) => Add,
            (Binary(FloatOp::FSub), &[a, b]) => {
                return Some(format.apply(Add, &[a, format.neg(b)]));
            }
            (Binary(FloatOp::FMul), _) => Mul,
            (Binary(FloatOp::FDiv), _) => Div,
            (Binary(FloatOp::FRem), _) => Rem,
            (Cast(CastOp::FpExt | CastOp::FpTrunc), _) => Convert(from.format),
            (Function(F::Sqrt), [_]) if format.has_square_root() => Sqrt,
            (Function(F::Fma), [_, _, _]) => Fma,
            (Function(F::Floor), [_]) => Round(Rounding::Down),
            (Function(F::Ceil), [_]) => Round(Rounding::Up),
            (Function(F::Trunc), [_]) => Round(Rounding::TowardsZero),
            (Function(F::Round), [_]) => Round(Rounding::TiesAway),
            (Function(F::Rint | F::NearbyInt | F::RoundEven), [_]) => Round(Rounding::TiesToEven),
            (Function(F::Canonicalize), &[a]) => return Some(a),
            (Function(F::FMulAdd), &[a, b, c]) => {
                let product = format.number(format.apply(Mul, &[a, b]));
                let product =
                    self.either(format, [to.flushed(to.denormals.output, product), product]);
                let both = [
                    format.apply(Fma, operands),
                    format.apply(Add, &[to.read(product), c]),
                ];
                return Some(self.either(format, both.map(|it| format.number(it))));
            }
            (Function(function), &[a, b]) => {
                let takes_a = match function {
                    F::MinNum | F::Minimum | F::MinimumNum => format.precedes(a, b),
                    F::MaxNum | F::Maximum | F::MaximumNum => format.precedes(b, a),
                    _ => return None,
                };
                let (a_is_nan, b_is_nan) = (format.is_nan(a), format.is_nan(b));
                let number = (b_is_nan | (!a_is_nan & takes_a)).select(a, b);
                let signals = Term::any(args.iter().map(|&it| format.is_signalling(it)));
                return Some(match function {
                    F::Minimum | F::Maximum => (a_is_nan | b_is_nan).select(format.nan(), number),
                    // Any operation may take a signalling NaN for a quiet one.
                    F::MinNum | F::MaxNum => {
                        self.either(format, [signals.select(format.nan(), number), number])
                    }
                    _ => number,
                });
            }
            _ => return None,
        };
        Some(format.apply(arithmetic, operands))
    }
}

/// How `operation` has made `number`, and of what. The normal form will do unless the operation has folded away in it.
fn recipe(
    operation: Operation,
    [from, to]: [Format; 2],
    mut operands: Vec<Term>,
    number: Term,
) -> (Recipe<'static>, Vec<Term>) {
    let is_operand = |&part: &Term| {
        part.value().is_some()
            || operands
                .iter()
                .any(|&it| it == part || from.neg(it) == part)
    };
    for form in [number, to.neg(number)] {
        if let Op::Float(arithmetic, format) = form.op()
            && form.args().iter().all(is_operand)
        {
            return (Recipe::Arithmetic(arithmetic, format), form.args().to_vec());
        }
    }
    if operation.commutes() {
        operands[..2].sort();
    }
    (Recipe::Written(operation, from), operands)
}

/// An operation from numbers to an integer of `width` bits.
fn to_integer(operation: Operation, from: Numbers, args: &[Term], width: u32) -> Option<Scalar> {
    use Signedness::{Signed, Unsigned};
    let format = from.format;
    let convert = |sign, x| {
        let fits = match sign {
            Signed => format.fits_signed(x, width),
            Unsigned => format.fits_unsigned(x, width),
        };
        Scalar::new(format.to_integer(x, width), !fits)
    };
    Some(match (operation, args) {
        (Operation::Compare(predicate), &[a, b]) => {
            Scalar::defined(compare(format, predicate, from.read(a), from.read(b))?)
        }
        (Operation::Cast(CastOp::FpToSi), &[x]) => convert(Signed, x),
        (Operation::Cast(CastOp::FpToUi), &[x]) => convert(Unsigned, x),
        (Operation::Function(FloatFunction::ToIntSat(sign)), &[x]) => {
            let Scalar { bits, poison, .. } = convert(sign, x);
            let (least, greatest) = match sign {
                Signed => (!mask(width - 1), mask(width - 1)),
                Unsigned => (0, u128::MAX),
            };
            let is_negative = format.sign(format.real(x));
            let limit = is_negative.select(bits.like(least), bits.like(greatest));
            let limit = format.is_nan(x).select(bits.like(0), limit);
            Scalar::defined(poison.select(limit, bits))
        }
        (Operation::Function(FloatFunction::IsClass), &[x, classes]) if width == 1 => {
            let classes = FloatClasses::from_bits(classes.value()?.try_into().ok()?)?;
            Scalar::defined(is_among(format, x, classes))
        }
        _ => return None,
    })
}

fn compare(format: Format, predicate: FloatPredicate, a: Term, b: Term) -> Option<Term> {
    use FloatPredicate as P;
    let is_ordered = || !format.is_nan(a) & !format.is_nan(b);
    let (less, greater) = (|| format.less(a, b), || format.less(b, a));
    let (equal, differs) = (|| format.equal(a, b), || is_ordered() & !format.equal(a, b));
    Some(match predicate {
        P::False => false.into(),
        P::True => true.into(),
        P::Ord => is_ordered(),
        P::Uno => !is_ordered(),
        P::Oeq => equal(),
        P::Une => !equal(),
        P::One => differs(),
        P::Ueq => !differs(),
        P::Olt => less(),
        P::Uge => !less(),
        P::Ogt => greater(),
        P::Ule => !greater(),
        P::Ole => is_ordered() & !greater(),
        P::Ugt => !is_ordered() | greater(),
        P::Oge => is_ordered() & !less(),
        P::Ult => !is_ordered() | less(),
        _ => return None,
    })
}
