//! Operations on the bits of integers, which need no state.

use relive_ir::{Arithmetic, BinaryOp, CastOp, Flags, IntFunction, IntPredicate, Signedness};
use relive_term::{Binary, Overflow, Scalar, Term, mask};

use crate::machine::when;

/// The bits of `a op b`.
pub fn binary(op: BinaryOp, a: Term, b: Term) -> Option<Term> {
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a.binary(Binary::Shl, b),
        BinaryOp::LShr => a.binary(Binary::LShr, b),
        BinaryOp::AShr => a.binary(Binary::AShr, b),
        BinaryOp::UDiv => a.binary(Binary::UDiv, b),
        BinaryOp::SDiv => a.binary(Binary::SDiv, b),
        BinaryOp::URem => a.binary(Binary::URem, b),
        BinaryOp::SRem => a.binary(Binary::SRem, b),
        _ => return None,
    })
}

/// Whether `a op b` is poison for all that its operands are not.
pub fn breaks_flags(op: BinaryOp, flags: Flags, a: Term, b: Term) -> Term {
    let wraps = |signed, unsigned| {
        when(flags.nsw, || a.overflows(signed, b)) | when(flags.nuw, || a.overflows(unsigned, b))
    };
    let drops_bits = |shift| !a.binary(shift, b).binary(Binary::Shl, b).equals(a);
    let leaves = |remainder| !a.binary(remainder, b).is_zero();
    match op {
        BinaryOp::Add => wraps(Overflow::SignedAdd, Overflow::UnsignedAdd),
        BinaryOp::Mul => wraps(Overflow::SignedMul, Overflow::UnsignedMul),
        BinaryOp::Sub => {
            when(flags.nsw, || a.overflows(Overflow::SignedSub, b)) | when(flags.nuw, || a.ult(b))
        }
        BinaryOp::Or => when(flags.disjoint, || !(a & b).is_zero()),
        BinaryOp::Shl => {
            is_too_far(b)
                | when(flags.nsw, || {
                    shifts_out(a, b, Overflow::SignedMul, Binary::AShr)
                })
                | when(flags.nuw, || {
                    shifts_out(a, b, Overflow::UnsignedMul, Binary::LShr)
                })
        }
        BinaryOp::LShr => is_too_far(b) | when(flags.exact, || drops_bits(Binary::LShr)),
        BinaryOp::AShr => is_too_far(b) | when(flags.exact, || drops_bits(Binary::AShr)),
        BinaryOp::UDiv => when(flags.exact, || leaves(Binary::URem)),
        BinaryOp::SDiv => when(flags.exact, || leaves(Binary::SRem)),
        _ => false.into(),
    }
}

pub fn divides(op: BinaryOp) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    matches!(op, UDiv | SDiv | URem | SRem)
}

/// Whether a division is defined.
pub fn may_divide(op: BinaryOp, lhs: Scalar, rhs: Scalar) -> Term {
    let (a, b) = (lhs.bits, rhs.bits);
    let may_be_least = lhs.poison | a.equals(a.like(1 << (a.width() - 1)));
    let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    let overflows = when(is_signed, || may_be_least & b.equals(b.like(u128::MAX)));
    !(rhs.poison | b.is_zero() | overflows)
}

pub fn compare(predicate: IntPredicate, lhs: Term, rhs: Term) -> Term {
    match predicate {
        IntPredicate::Eq => lhs.equals(rhs),
        IntPredicate::Ne => !lhs.equals(rhs),
        IntPredicate::Ult => lhs.ult(rhs),
        IntPredicate::Ugt => rhs.ult(lhs),
        IntPredicate::Ule => !rhs.ult(lhs),
        IntPredicate::Uge => !lhs.ult(rhs),
        IntPredicate::Slt => lhs.slt(rhs),
        IntPredicate::Sgt => rhs.slt(lhs),
        IntPredicate::Sle => !rhs.slt(lhs),
        _ => !lhs.slt(rhs),
    }
}

/// A cast between integers and addresses.
pub fn cast(op: CastOp, flags: Flags, bits: Term, width: u32) -> Option<Scalar> {
    let negative = when(flags.nneg, || bits.is_negative());
    Some(match op {
        CastOp::Trunc => {
            let narrow = bits.truncate(width);
            let lost = when(flags.nuw, || bits.like(mask(width)).ult(bits))
                | when(flags.nsw, || !narrow.sign_extend(bits.width()).equals(bits));
            Scalar::new(narrow, lost)
        }
        CastOp::SExt => Scalar::new(bits.sign_extend(width), negative),
        CastOp::ZExt | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => {
            Scalar::new(bits.resize(width), negative)
        }
        _ => return None,
    })
}

/// The result of an intrinsic, or its two fields.
pub fn function(function: IntFunction, operands: &[Term]) -> Option<Vec<Scalar>> {
    use IntFunction::{
        Abs, AddSat, BitReverse, Bswap, Ctlz, Ctpop, Cttz, Fshl, Fshr, Max, Min, ShlSat, SubSat,
        WithOverflow,
    };
    use Signedness::{Signed, Unsigned};
    let mut poison = Term::boolean(false);
    let pick = |predicate, a: Term, b: Term| compare(predicate, a, b).select(a, b);
    let result = match (function, operands) {
        (Max(Signed), &[a, b]) => pick(IntPredicate::Sgt, a, b),
        (Min(Signed), &[a, b]) => pick(IntPredicate::Slt, a, b),
        (Max(Unsigned), &[a, b]) => pick(IntPredicate::Ugt, a, b),
        (Min(Unsigned), &[a, b]) => pick(IntPredicate::Ult, a, b),
        (Abs, &[a, strict]) => {
            poison = strict & a.equals(a.like(1 << (a.width() - 1)));
            a.is_negative().select(-a, a)
        }
        (Ctlz | Cttz, &[a, strict]) => {
            poison = strict & a.is_zero();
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
            return Some(checked(sign, op, a, b)?.map(Scalar::defined).into());
        }
        (AddSat(sign) | SubSat(sign), &[a, b]) => {
            let op = if function == AddSat(sign) {
                Arithmetic::Add
            } else {
                Arithmetic::Sub
            };
            let ([bits, overflows], top) = (checked(sign, op, a, b)?, mask(a.width() - 1));
            let limit = match (sign, op) {
                (Signed, _) => a.is_negative().select(a.like(!top), a.like(top)),
                (Unsigned, Arithmetic::Add) => a.like(u128::MAX),
                (Unsigned, _) => a.like(0),
            };
            overflows.select(limit, bits)
        }
        (ShlSat(sign), &[a, by]) => {
            poison = is_too_far(by);
            let (shifted, top) = (a.binary(Binary::Shl, by), mask(a.width() - 1));
            let (back, limit) = match sign {
                Signed => (
                    Binary::AShr,
                    a.is_negative().select(a.like(!top), a.like(top)),
                ),
                Unsigned => (Binary::LShr, a.like(u128::MAX)),
            };
            shifted.binary(back, by).equals(a).select(shifted, limit)
        }
        _ => return None,
    };
    Some(vec![Scalar::new(result, poison)])
}

/// Minus one, zero or one in `width` bits, as `a` is less than `b`, equal or greater.
pub fn order(sign: Signedness, a: Term, b: Term, width: u32) -> Term {
    let less = |a: Term, b| match sign {
        Signedness::Signed => a.slt(b),
        Signedness::Unsigned => a.ult(b),
    };
    less(a, b).select(
        Term::constant(width, u128::MAX),
        less(b, a).zero_extend(width),
    )
}

/// The result of an operation, and whether it overflows.
fn checked(sign: Signedness, op: Arithmetic, a: Term, b: Term) -> Option<[Term; 2]> {
    let op = match op {
        Arithmetic::Add => BinaryOp::Add,
        Arithmetic::Sub => BinaryOp::Sub,
        Arithmetic::Mul => BinaryOp::Mul,
    };
    let mut flags = Flags::default();
    (flags.nsw, flags.nuw) = (sign == Signedness::Signed, sign == Signedness::Unsigned);
    Some([binary(op, a, b)?, breaks_flags(op, flags, a, b)])
}

/// Whether a shift is by the width or more.
fn is_too_far(by: Term) -> Term {
    let width = by.width();
    !by.ult(by.like(width.into())) & Term::boolean(u128::from(width) <= mask(width))
}

/// Whether `a << b` loses bits that shifting `back` does not restore.
fn shifts_out(a: Term, b: Term, product: Overflow, back: Binary) -> Term {
    // A constant shift has the flags of the product that passes exchange it with.
    match b.value().filter(|&by| by < (a.width() - 1).into()) {
        Some(by) => a.overflows(product, a.like(1 << by)),
        None => !a.binary(Binary::Shl, b).binary(back, b).equals(a),
    }
}

pub fn in_range(bits: Term, low: u128, high: u128) -> Term {
    (bits - bits.like(low)).ult(bits.like(high.wrapping_sub(low)))
}
