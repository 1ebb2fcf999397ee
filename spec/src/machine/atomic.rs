//! Volatile and atomic accesses. Each is an ordinary access and then, if it can be seen, an event.

use relive_ir::{Access, Atomic, BinaryOp, Flags, IntPredicate, Op, Operand, RmwOp};

use super::access::{Home, Intent, Place};
use super::compute::compare;
use super::event::{Event, EventKind, Powers, Shown};
use super::{Machine, Outcome, Value, unsupported};
use crate::Rule;
use crate::term::{Scalar, Term};

impl Machine<'_, '_> {
    pub(super) fn ordered_access(&mut self, op: &Op) -> Outcome {
        let (ptr, volatile, atomic) = match op {
            Op::Load {
                ptr,
                volatile,
                atomic,
                ..
            }
            | Op::Store {
                ptr,
                volatile,
                atomic,
                ..
            } => (ptr, *volatile, atomic.as_ref()),
            Op::AtomicRmw {
                ptr,
                volatile,
                atomic,
                ..
            } => (ptr, *volatile, Some(atomic)),
            Op::CmpXchg(exchange) => (&exchange.ptr, exchange.volatile, Some(&exchange.atomic)),
            Op::Fence { atomic } => {
                return self.show_access("fence".into(), Some(atomic), Vec::new());
            }
            _ => return unsupported(op.opcode()),
        };
        let pointer = self.scalar(ptr)?;
        let (place, result, written) = self.perform(op, pointer)?;
        let reachable = match place.home {
            Home::Object(id) => self.state.is_reachable_from_outside(id),
            Home::Outside | Home::Fixed(_) => true,
        };
        if !volatile && !reachable {
            return self.finish(result);
        }
        self.define(result);
        let mut name = String::from(op.opcode());
        name.extend(volatile.then_some(" volatile"));
        if let Op::CmpXchg(exchange) = op {
            name.extend(exchange.weak.then_some(" weak"));
            name += &format!(" failing {}", exchange.failure);
        }
        let address = Shown {
            captured: reachable,
            access: Access::None,
            ..Shown::freely(1, pointer)
        };
        let written = written.into_iter().map(|value| Shown::freely(2, value));
        self.show_access(name, atomic, [address].into_iter().chain(written).collect())
    }

    fn show_access(
        &mut self,
        mut operation: String,
        atomic: Option<&Atomic>,
        args: Vec<Shown>,
    ) -> Outcome {
        let scope = atomic.and_then(|atomic| atomic.scope.as_ref());
        operation.extend(scope.map(|scope| format!(" syncscope({scope})")));
        let (ordering, is_atomic) = (atomic.map(|atomic| atomic.ordering), atomic.is_some());
        let mut powers = Powers::ALL;
        (powers.wait.resumes, powers.diverges) = (is_atomic, !is_atomic);
        self.state.event = Some(Event {
            kind: EventKind::Access {
                operation,
                ordering,
            },
            args,
            powers,
            callee: None,
        });
        Ok(())
    }

    /// Makes the access. Gives its place, its result, and the operands that it stores or combines.
    fn perform(&mut self, op: &Op, pointer: Scalar) -> Outcome<(Place, Value, Vec<Scalar>)> {
        match op {
            Op::Load { ty, align, .. } => {
                let (place, size) = self.reach_typed(pointer, ty, *align, Intent::Read)?;
                let value = self.read_value(&place, ty)?;
                let value = self.apply_load_metadata(value)?;
                self.note_access(&place, Term::word(size), Intent::Read)?;
                Ok((place, value, Vec::new()))
            }
            Op::Store { value, align, .. } => {
                let stored = self.operand(value)?;
                let (place, size) = self.reach_typed(pointer, &value.ty, *align, Intent::Write)?;
                let tag = self.note_access(&place, Term::word(size), Intent::Write)?;
                self.write_value(&place, &value.ty, &stored, tag)?;
                Ok((place, Value::VOID, stored.scalars()))
            }
            Op::AtomicRmw {
                op, value, align, ..
            } => {
                let (place, old, operand) = self.read_for_update(pointer, value, *align)?;
                let new = self.update(*op, old, self.apart_from_use(old.bits, operand))?;
                self.write_value(&place, &value.ty, &new.into(), None)?;
                Ok((place, old.into(), vec![operand]))
            }
            Op::CmpXchg(exchange) => {
                let (place, old, new) =
                    self.read_for_update(pointer, &exchange.new, exchange.align)?;
                let expected = self.scalar(&exchange.expected)?;
                let expected = self.apart_from_use(old.bits, expected);
                let equal =
                    Scalar::new(old.bits.equals(expected.bits), old.poison | expected.poison);
                let equal = self.well_defined(equal, Rule::Branch)?.bits;
                let spurious = Term::boolean(exchange.weak)
                    & self
                        .world
                        .unknown("spurious-failure", self.state.events.into(), 1);
                let succeeds = self.decide(equal & !spurious)?;
                if succeeds {
                    self.write_value(&place, &exchange.new.ty, &new.into(), None)?;
                }
                let result = vec![old.into(), Scalar::defined(Term::boolean(succeeds)).into()];
                Ok((
                    place,
                    Value::Aggregate(result),
                    if succeeds { vec![new] } else { Vec::new() },
                ))
            }
            _ => unsupported(op.opcode()),
        }
    }

    fn read_for_update(
        &mut self,
        pointer: Scalar,
        operand: &Operand,
        align: Option<u64>,
    ) -> Outcome<(Place, Scalar, Scalar)> {
        let (place, _) = self.reach_typed(pointer, &operand.ty, align, Intent::Write)?;
        let old = self.read_value(&place, &operand.ty)?.scalar()?;
        Ok((place, old, self.scalar(operand)?))
    }

    fn update(&mut self, op: RmwOp, old: Scalar, operand: Scalar) -> Outcome<Scalar> {
        let keep_if = |predicate| {
            let bits = compare(predicate, old.bits, operand.bits).select(old.bits, operand.bits);
            Ok(Scalar::new(bits, old.poison | operand.poison))
        };
        match (op, BinaryOp::from_keyword(op.keyword())) {
            (_, Some(binary)) => self.binary(binary, Flags::default(), old, operand),
            (RmwOp::Xchg, _) => Ok(operand),
            (RmwOp::Nand, _) => Ok(Scalar::new(
                !(old.bits & operand.bits),
                old.poison | operand.poison,
            )),
            (RmwOp::Max, _) => keep_if(IntPredicate::Sgt),
            (RmwOp::Min, _) => keep_if(IntPredicate::Slt),
            (RmwOp::UMax, _) => keep_if(IntPredicate::Ugt),
            (RmwOp::UMin, _) => keep_if(IntPredicate::Ult),
            _ => unsupported(format_args!("atomicrmw {op}")),
        }
    }

    /// Goes on after the event of an access. A volatile load gives what the environment says.
    pub(super) fn finish_access(&mut self) -> Outcome {
        if let Op::Load {
            ty, volatile: true, ..
        } = &self.instruction().op
        {
            let value = self.answer(ty, false)?;
            let value = self.apply_load_metadata(value)?;
            return self.finish(value);
        }
        self.frame_mut().pc.index += 1;
        Ok(())
    }
}
