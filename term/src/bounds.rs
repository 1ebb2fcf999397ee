//! What the shape of a term says about its value.

use super::{Binary, Lane, Op, Role, Term, mask, origin};

/// An unsigned range that holds a term's value, and how many of its lowest bits are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: u128,
    pub high: u128,
    pub trailing_zeros: u32,
}

impl Bounds {
    pub(super) fn of(op: Op, width: u32, args: &[Term]) -> Bounds {
        let (low, high) = range(op, width, args).unwrap_or((0, mask(width)));
        Bounds {
            low,
            high,
            trailing_zeros: trailing_zeros(op, args).min(width),
        }
    }
}

fn range(op: Op, width: u32, args: &[Term]) -> Option<(u128, u128)> {
    let mut operands = args.iter().map(|arg| arg.bounds());
    // A range survives wrapping if both its ends wrap equally often.
    let wrap = |low: u128, high: u128| {
        (low.checked_shr(width) == high.checked_shr(width))
            .then(|| (low & mask(width), high & mask(width)))
    };
    match op {
        Op::Const(value) => Some((value, value)),
        Op::Symbol(symbol) => match symbol.role {
            Role::AtMost(high) => Some((0, high.into())),
            Role::Window => Some((
                u128::from(origin::LAST_BLOCK) + 1,
                origin::LAST_WINDOW.into(),
            )),
            Role::Address {
                align_log2, size, ..
            } => Some((1 << align_log2, (u64::MAX - size).into())),
            _ => None,
        },
        Op::Read(Lane::Origin) => match args[0].role()? {
            Role::Memory { origins, .. } => Some((0, origins?.into())),
            _ => None,
        },
        Op::Sum => {
            let (low, high) = operands.try_fold((0u128, 0u128), |(low, high), next| {
                Some((low.checked_add(next.low)?, high.checked_add(next.high)?))
            })?;
            wrap(low, high)
        }
        Op::Scale(factor) => {
            let operand = operands.next()?;
            wrap(
                operand.low.checked_mul(factor)?,
                operand.high.checked_mul(factor)?,
            )
        }
        Op::And => Some((0, operands.map(|operand| operand.high).min()?)),
        Op::Or | Op::Xor => {
            let high = operands.map(|operand| operand.high).max()?;
            Some((0, mask(u128::BITS - high.leading_zeros())))
        }
        Op::Binary(Binary::URem) if args[1].bounds().low > 0 => {
            Some((0, args[1].bounds().high - 1))
        }
        Op::Binary(Binary::UDiv) => {
            Some((0, args[0].bounds().high.checked_div(args[1].bounds().low)?))
        }
        Op::Concat => Some(args.iter().fold((0, 0), |(low, high), part| {
            let (shift, part) = (part.width(), part.bounds());
            (low << shift | part.low, high << shift | part.high)
        })),
        Op::Extract { low } => {
            let operand = operands.next()?;
            wrap(operand.low >> low, operand.high >> low)
        }
        Op::Use(_) => operands.next().map(|operand| (operand.low, operand.high)),
        Op::Ite => {
            let (yes, no) = (args[1].bounds(), args[2].bounds());
            Some((yes.low.min(no.low), yes.high.max(no.high)))
        }
        _ => None,
    }
}

fn trailing_zeros(op: Op, args: &[Term]) -> u32 {
    let zeros = |arg: &Term| arg.bounds().trailing_zeros;
    match op {
        Op::Const(value) => value.trailing_zeros(),
        Op::Symbol(symbol) => match symbol.role {
            Role::Address { align_log2, .. } => align_log2.into(),
            _ => 0,
        },
        Op::Sum | Op::Or | Op::Xor | Op::SignExtend => args.iter().map(zeros).min().unwrap_or(0),
        Op::And => args.iter().map(zeros).max().unwrap_or(0),
        Op::Scale(factor) => factor.trailing_zeros() + zeros(&args[0]),
        Op::Concat => args.last().map_or(0, zeros),
        Op::Extract { low } => zeros(&args[0]).saturating_sub(low),
        Op::Ite => zeros(&args[1]).min(zeros(&args[2])),
        _ => 0,
    }
}
