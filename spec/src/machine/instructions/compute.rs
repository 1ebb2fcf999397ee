//! Instructions that only compute a value.

use relive_ir::{BinaryOp, CastOp, FastMath, Flags, Op, Operand, Type};
use relive_term::{Scalar, Taint, Term, origin};

use super::numeric::Operation;
use crate::machine::integers::{self, compare};
use crate::machine::{FloatOperation, Machine, ObjectId, Outcome, Value, unsupported, when};

fn float<'t>(
    operation: Operation,
    flags: FastMath,
    from: &'t Type,
    to: &'t Type,
) -> FloatOperation<'t> {
    FloatOperation {
        operation,
        flags,
        from,
        to,
    }
}

impl Machine<'_, '_> {
    pub(crate) fn compute(&mut self, op: &Op) -> Outcome<Value> {
        if let Some(value) = self.compute_wide(op)? {
            return Ok(value);
        }
        match op {
            Op::Binary {
                op,
                flags,
                lhs,
                rhs,
            } => self.lanewise(lhs, rhs, |machine, lhs, rhs| {
                machine.binary(*op, *flags, lhs, rhs)
            }),
            Op::ICmp {
                predicate,
                flags,
                lhs,
                rhs,
            } => self.lanewise(lhs, rhs, |machine, lhs, rhs| {
                let mixed_signs = when(flags.samesign, || {
                    lhs.bits.is_negative() ^ rhs.bits.is_negative()
                });
                let (left, right) = machine.comparable(lhs, rhs, *predicate);
                Ok(Scalar::new(
                    compare(*predicate, left, right),
                    lhs.poison | rhs.poison | mixed_signs,
                ))
            }),
            Op::FloatBinary {
                op,
                fast_math,
                lhs,
                rhs,
            } => {
                let operation = float(Operation::Binary(*op), *fast_math, &lhs.ty, &lhs.ty);
                let commutes = operation.operation.commutes();
                self.operand(lhs)?.zip(&self.operand(rhs)?, |lhs, rhs| {
                    // Which operand has the further use of an undef must not hang on their order.
                    let (lhs, rhs) = match commutes && lhs.bits < rhs.bits {
                        true => (rhs, lhs),
                        false => (lhs, rhs),
                    };
                    self.float(operation, &[lhs, self.apart_from_use(lhs.bits, rhs)])
                })
            }
            Op::FCmp {
                predicate,
                fast_math,
                lhs,
                rhs,
            } => {
                let operation = float(
                    Operation::Compare(*predicate),
                    *fast_math,
                    &lhs.ty,
                    &Type::BOOL,
                );
                self.lanewise(lhs, rhs, |machine, lhs, rhs| {
                    machine.float(operation, &[lhs, rhs])
                })
            }
            Op::FNeg { fast_math, value } => {
                let operation = float(Operation::Neg, *fast_math, &value.ty, &value.ty);
                self.operand(value)?
                    .try_map(&mut |value| self.float(operation, &[value]))
            }
            Op::Cast {
                op: CastOp::Bitcast,
                value,
                to,
                ..
            } => self.bitcast(value, to),
            Op::Cast {
                op,
                flags,
                fast_math,
                value,
                to,
            } => {
                let width = self.lane_width(to)?;
                let on_floats = float(Operation::Cast(*op), *fast_math, &value.ty, to);
                self.operand(value)?
                    .try_map(&mut |value| self.cast(*op, *flags, on_floats, value, width))
            }
            Op::Select {
                fast_math,
                condition,
                if_true,
                if_false,
            } => {
                let conditions = self.operand(condition)?.scalars();
                let (yes, no) = (self.operand(if_true)?, self.operand(if_false)?);
                if let ([condition], [_, _, ..]) = (&conditions[..], &yes.scalars()[..]) {
                    self.refuse_tied_scalars(&[condition.bits])?;
                }
                let mut conditions = conditions.into_iter().cycle();
                let picked = yes.zip(&no, |yes, no| {
                    let picked = self.select(conditions.next().unwrap_or(yes), yes, no)?;
                    Ok(picked.poisoned_if(self.arm_breaks(*fast_math, &if_true.ty, [yes, no])?))
                })?;
                self.apply_fast_math(*fast_math, &if_true.ty, picked)
            }
            Op::Freeze { value } => self
                .operand(value)?
                .try_map(&mut |value| Ok(self.freeze(value))),
            Op::GetElementPtr {
                flags,
                ty,
                base,
                indices,
                ..
            } => {
                let lanes = [base]
                    .into_iter()
                    .chain(indices)
                    .find_map(|it| match it.ty {
                        Type::Vector { len, .. } => Some(len as usize),
                        _ => None,
                    });
                let mut pointer = |lane| {
                    Ok(self
                        .element_pointer(*flags, ty, base, indices, lane)?
                        .into())
                };
                match lanes {
                    Some(len) => Ok(Value::Aggregate(
                        (0..len).map(pointer).collect::<Outcome<_>>()?,
                    )),
                    None => pointer(0),
                }
            }
            Op::ExtractValue { aggregate, indices } => {
                let whole = self.operand(aggregate)?;
                Ok(indices.iter().fold(whole, |value, &index| {
                    value.fields().swap_remove(index as usize)
                }))
            }
            Op::InsertValue {
                aggregate,
                element,
                indices,
            } => Ok(insert(
                self.operand(aggregate)?,
                indices,
                self.operand(element)?,
            )),
            Op::ExtractElement { vector, index } => {
                let lanes = self.operand(vector)?.scalars();
                let index = self.scalar(index)?;
                Ok(self.lane_at(&lanes, index)?.into())
            }
            Op::InsertElement {
                vector,
                element,
                index,
            } => {
                let (lanes, element) = (self.operand(vector)?.scalars(), self.scalar(element)?);
                let index = self.scalar(index)?;
                self.with_lane(&lanes, element, index)
            }
            Op::ShuffleVector { lhs, rhs, mask } => {
                let lanes = [self.operand(lhs)?.scalars(), self.operand(rhs)?.scalars()].concat();
                self.operand(mask)?
                    .try_map(&mut |index| self.lane_at(&lanes, index).map(Scalar::used_again))
            }
            other => unsupported(format_args!("this `{}`", other.opcode())),
        }
    }

    pub(crate) fn lanewise(
        &mut self,
        lhs: &Operand,
        rhs: &Operand,
        mut combine: impl FnMut(&mut Self, Scalar, Scalar) -> Outcome<Scalar>,
    ) -> Outcome<Value> {
        let (lhs, rhs) = (self.operand(lhs)?, self.operand(rhs)?);
        lhs.zip(&rhs, |lhs, rhs| {
            let rhs = self.apart_from_use(lhs.bits, rhs);
            combine(self, lhs, rhs)
        })
    }

    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        lhs: Scalar,
        rhs: Scalar,
    ) -> Outcome<Scalar> {
        let (a, b) = (lhs.bits, rhs.bits);
        let Some(bits) = integers::binary(op, a, b) else {
            return unsupported(op);
        };
        if integers::divides(op) {
            self.check_division(op, lhs, rhs)?;
        }
        Ok(Scalar::new(
            bits,
            lhs.poison | rhs.poison | self.breaks_flags(op, flags, a, b),
        ))
    }

    fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        on_floats: FloatOperation<'_>,
        value: Scalar,
        width: u32,
    ) -> Outcome<Scalar> {
        if op == CastOp::PtrToInt {
            self.state.expose(value.origin);
        }
        match integers::cast(op, flags, value.bits, width) {
            Some(result) => Ok(result.poisoned_if(value.poison)),
            None if op == CastOp::AddrSpaceCast => unsupported("addrspacecast"),
            None => {
                let negative = when(flags.nneg, || value.bits.is_negative());
                Ok(self.float(on_floats, &[value])?.poisoned_if(negative))
            }
        }
    }

    fn bitcast(&mut self, operand: &Operand, to: &Type) -> Outcome<Value> {
        let value = self.operand(operand)?;
        let (pieces, leaves) = (self.lowest_first(&value, &operand.ty), self.leaves(to)?);
        if pieces[0].bits.width() == leaves[0].width {
            let mut lanes = pieces.iter().copied();
            return self.build_lowest_first(to, |leaf| {
                lanes.next().unwrap_or(Scalar::poison(leaf.width))
            });
        }
        self.regrouped(&pieces, to)
    }

    pub(crate) fn select(&mut self, condition: Scalar, yes: Scalar, no: Scalar) -> Outcome<Scalar> {
        let (yes, no) = (
            self.apart_from_use(condition.bits, yes),
            self.apart_from_use(condition.bits, no),
        );
        let mut choice = condition.bits;
        // Which local object a pointer points into is part of the state's shape.
        if yes.origin != no.origin
            && (origin::may_be_local(yes.origin) || origin::may_be_local(no.origin))
        {
            if choice.has(Taint::UNDEF) {
                return unsupported("a select between local objects on undef");
            }
            if !self.decide(choice.varies())? {
                choice = Term::boolean(self.decide(choice.with_uses_alike())?);
            }
        }
        // With the address outside the choice, the offset into the object stays plain to see.
        let object = ObjectId::of(yes.origin).filter(|_| yes.origin == no.origin);
        let base = object.map_or_else(|| yes.bits.like(0), |id| self.state.objects[&id].base);
        let picked = Scalar::select(
            choice,
            yes.with_bits(yes.bits - base),
            no.with_bits(no.bits - base),
        );
        Ok(picked
            .with_bits(picked.bits + base)
            .poisoned_if(condition.poison))
    }
}

fn insert(aggregate: Value, indices: &[u32], element: Value) -> Value {
    let Some((&first, rest)) = indices.split_first() else {
        return element;
    };
    let mut fields = aggregate.fields();
    let field = std::mem::replace(&mut fields[first as usize], Value::VOID);
    fields[first as usize] = insert(field, rest, element);
    Value::Aggregate(fields)
}
