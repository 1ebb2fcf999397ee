//! Instructions on integers of over 128 bits. Such a value is a list of words, the lowest first, which are
//! poison together.

use relive_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Operand, Type};
use relive_term::{MAX_WIDTH, Scalar, Taint, Term};

use super::limbs::{Above, Limbs};
use crate::Rule;
use crate::machine::{Machine, Outcome, Value, unsupported, when};

/// The widest integer.
const MAX_WIDE: u32 = 2048;

/// The width of an integer type that is held in words.
pub(crate) fn wide_bits(ty: &Type) -> Option<u32> {
    let bits = ty.int_bits();
    bits.filter(|bits| (MAX_WIDTH + 1..=MAX_WIDE).contains(bits))
}

/// A wide integer, with all its words poison if one is.
pub(crate) fn poisoned_together(value: Value) -> Outcome<Value> {
    let poison = Term::any(value.scalars().iter().map(|it| it.poison));
    value.try_map(&mut |word| Ok(Scalar::new(word.bits, poison)))
}

impl Machine<'_, '_> {
    /// The result of `op`, if it computes with a wide integer.
    pub(crate) fn compute_wide(&mut self, op: &Op) -> Outcome<Option<Value>> {
        let is_wide = |ty| wide_bits(ty).is_some();
        let (operands, flags) = match op {
            Op::Binary {
                lhs, rhs, flags, ..
            }
            | Op::ICmp {
                lhs, rhs, flags, ..
            } if is_wide(&lhs.ty) => (vec![lhs, rhs], *flags),
            Op::Cast {
                op,
                value,
                to,
                flags,
                ..
            } if *op != CastOp::Bitcast && (is_wide(&value.ty) || is_wide(to)) => {
                (vec![value], *flags)
            }
            _ => return Ok(None),
        };
        let (args, poison) = self.wide_operands(&operands)?;
        let result = match (op, &args[..]) {
            (Op::Binary { op, .. }, [a, b]) => binary(*op, flags, a, b),
            (Op::ICmp { predicate, .. }, [a, b]) => {
                let mixed_signs = when(flags.samesign, || a.is_negative() ^ b.is_negative());
                Some((Limbs(vec![compare(*predicate, a, b)]), mixed_signs))
            }
            (Op::Cast { op, to, .. }, [a]) => (to.int_bits())
                .filter(|&width| width <= MAX_WIDE)
                .and_then(|width| cast(*op, flags, a, width)),
            _ => None,
        };
        let Some((result, breaks_flags)) = result else {
            return unsupported(format_args!(
                "`{}` with an integer of over {MAX_WIDTH} bits",
                op.opcode()
            ));
        };
        let poison = poison | when(self.applies(Rule::PoisonFlag), || breaks_flags);
        let scalar = |bits| Value::from(Scalar::new(bits, poison));
        Ok(Some(match result.width() {
            width @ ..=MAX_WIDTH => scalar(result.slice(0, width, Above::Zeros)),
            _ => Value::Aggregate(result.0.into_iter().map(scalar).collect()),
        }))
    }

    /// The operands, and whether any is poison. The words of a result hang on one use of each, which the
    /// words of a value cannot say of undef. So a side that may not have more values than it should sees
    /// all uses alike.
    fn wide_operands(&mut self, operands: &[&Operand]) -> Outcome<(Vec<Limbs>, Term)> {
        let (mut all, mut poison) = (Vec::<Limbs>::new(), Term::boolean(false));
        for operand in operands {
            let mut words = Vec::new();
            for word in self.operand(operand)?.scalars() {
                if word.bits.has(Taint::UNDEF) || word.poison.has(Taint::UNDEF) {
                    return unsupported(format_args!(
                        "computing with undef in over {MAX_WIDTH} bits"
                    ));
                }
                let word = match self.parties.burden.may_vary(self, word.bits) {
                    true => word.map(Term::with_uses_alike),
                    false => (all.iter().flat_map(|it| &it.0))
                        .fold(word, |word, &earlier| self.apart_from_use(earlier, word)),
                };
                poison = poison | word.poison;
                words.push(word.bits);
            }
            all.push(Limbs(words));
        }
        Ok((all, poison))
    }
}

/// The result, and whether it is poison for all that the operands are not.
fn binary(op: BinaryOp, flags: Flags, a: &Limbs, b: &Limbs) -> Option<(Limbs, Term)> {
    let width = a.width();
    let either_flag = |breaks: &dyn Fn(Above) -> Term| {
        when(flags.nsw, || breaks(Above::Sign)) | when(flags.nuw, || breaks(Above::Zeros))
    };
    let arithmetic = |compute: fn(&Limbs, &Limbs) -> Limbs, room: u32| {
        let result = compute(a, b);
        let wraps = either_flag(&|above| {
            let exact = compute(&a.resize(room, above), &b.resize(room, above));
            !exact.equals(&result.resize(room, above))
        });
        (result, wraps)
    };
    let right = |above| {
        let result = a.shift(b, 1, above);
        let drops_bits = when(flags.exact, || !result.shift(b, -1, above).equals(a));
        (result, b.is_too_far() | drops_bits)
    };
    Some(match op {
        BinaryOp::Add => arithmetic(Limbs::add, width + 1),
        BinaryOp::Sub => arithmetic(Limbs::sub, width + 1),
        BinaryOp::Mul => arithmetic(Limbs::mul, 2 * width),
        BinaryOp::And => (a.zip(b, |a, b| a & b), false.into()),
        BinaryOp::Xor => (a.zip(b, |a, b| a ^ b), false.into()),
        BinaryOp::Or => {
            let overlaps = when(flags.disjoint, || !a.zip(b, |a, b| a & b).is_zero());
            (a.zip(b, |a, b| a | b), overlaps)
        }
        BinaryOp::Shl => {
            let result = a.shift(b, -1, Above::Zeros);
            let loses_bits = either_flag(&|above| !result.shift(b, 1, above).equals(a));
            (result, b.is_too_far() | loses_bits)
        }
        BinaryOp::LShr => right(Above::Zeros),
        BinaryOp::AShr => right(Above::Sign),
        _ => return None,
    })
}

fn compare(predicate: IntPredicate, a: &Limbs, b: &Limbs) -> Term {
    match predicate {
        IntPredicate::Eq => a.equals(b),
        IntPredicate::Ne => !a.equals(b),
        IntPredicate::Ult => a.ult(b),
        IntPredicate::Ugt => b.ult(a),
        IntPredicate::Ule => !b.ult(a),
        IntPredicate::Uge => !a.ult(b),
        IntPredicate::Slt => a.slt(b),
        IntPredicate::Sgt => b.slt(a),
        IntPredicate::Sle => !b.slt(a),
        _ => !a.slt(b),
    }
}

fn cast(op: CastOp, flags: Flags, a: &Limbs, width: u32) -> Option<(Limbs, Term)> {
    Some(match op {
        CastOp::ZExt => (
            a.resize(width, Above::Zeros),
            when(flags.nneg, || a.is_negative()),
        ),
        CastOp::SExt => (a.resize(width, Above::Sign), false.into()),
        CastOp::Trunc => {
            let narrow = a.resize(width, Above::Zeros);
            let loses = |above| !narrow.resize(a.width(), above).equals(a);
            let lost =
                when(flags.nsw, || loses(Above::Sign)) | when(flags.nuw, || loses(Above::Zeros));
            (narrow, lost)
        }
        _ => return None,
    })
}
