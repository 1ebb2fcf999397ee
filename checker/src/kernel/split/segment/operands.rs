//! The values of operands, and of operations that only compute.

use relive_ir::{
    BinaryOp, CastOp, FastMath, Flags, IntPredicate, Module, Op, Operand, Type, Value as Constant,
};
use relive_spec::machine::integers::compare;
use relive_term::Term;

use super::super::alike::shape;
use super::super::pointers::steps;
use super::super::values::{Base, Value, Variable};
use super::super::walk::Home;
use super::Segment;
use crate::setting::Side;

/// An alias may name a thread-local too.
fn is_per_thread(module: &Module, constant: &Operand) -> bool {
    let mut found = false;
    constant.walk_globals(&mut |name| {
        found |= module
            .global(name)
            .is_some_and(|it| it.thread_local.is_some())
            || module.alias(name).is_some();
    });
    found
}

pub(super) fn divides(op: &Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    matches!(
        op,
        Op::Binary {
            op: UDiv | SDiv | URem | SRem,
            ..
        }
    )
}

/// Whether the target may compute again what the source has. A division is defined if the source's was.
pub(in super::super) fn is_repeatable(module: &Module, op: &Op) -> bool {
    is_pure(module, op) || (divides(op) && !op.operands().any(|it| is_per_thread(module, it)))
}

/// Whether an operation is never undefined, and may give the same whenever its operands are the same.
pub(super) fn is_pure(module: &Module, op: &Op) -> bool {
    use CastOp::{Bitcast, IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    let computes = match op {
        Op::Binary { .. } => !divides(op),
        Op::Cast { op, .. } => matches!(op, Trunc | ZExt | SExt | PtrToInt | IntToPtr | Bitcast),
        Op::Select { fast_math, .. } => *fast_math == FastMath::default(),
        Op::ICmp { .. }
        | Op::GetElementPtr { .. }
        | Op::ExtractValue { .. }
        | Op::InsertValue { .. } => true,
        _ => false,
    };
    computes && !op.operands().any(|it| is_per_thread(module, it))
}

impl Segment<'_, '_, '_> {
    pub(super) fn constant(&mut self, constant: &Operand) -> Value {
        let constants = &mut self.walk.constants;
        let known = constants.get_index_of(constant);
        let index = known.unwrap_or_else(|| constants.insert_full(constant.clone()).0);
        match is_per_thread(self.walk.split.source.module, constant) {
            true => Value::PerThread(index),
            false => Value::Constant(index),
        }
    }

    pub(super) fn int(&mut self, bits: u32, value: u128) -> Value {
        self.constant(&Operand::int(bits, value))
    }

    pub(super) fn null(&mut self) -> Value {
        self.constant(&Operand::new(Type::PTR, Constant::Null))
    }

    fn as_constant(&self, value: Value) -> Option<&Operand> {
        match value {
            Value::Constant(index) => self.walk.constants.get_index(index),
            _ => None,
        }
    }

    pub(super) fn int_of(&mut self, side: Side, operand: &Operand) -> Option<u128> {
        let value = self.value_of(side, operand);
        self.as_constant(value)?.as_int()
    }

    pub(super) fn value_of(&mut self, side: Side, operand: &Operand) -> Value {
        let Some(id) = operand.as_local() else {
            return self.constant(operand);
        };
        let value = match (side, self.body(side).locals.contains_key(&id)) {
            (Side::Source, true) => Value::Address(Base::Homeless(id), 0),
            (Side::Target, true) => Value::Address(Base::Vacant(id), 0),
            (Side::Source, false) => self.values.get(Variable::Source(id)),
            (Side::Target, false) => self.values.get(Variable::Target(id)),
        };
        self.housed(value)
    }

    /// An address, by the home that its local may have been given since.
    fn housed(&self, value: Value) -> Value {
        match value {
            Value::Address(Base::Homeless(id), offset) => match self.walk.homes.get(&id) {
                Some(Home::Frame(start)) => Value::Address(Base::Frame, start + offset),
                Some(Home::Stack) => Value::Address(Base::Stack(id), offset),
                None => value,
            },
            Value::Address(Base::Vacant(id), offset) => {
                let tenant = self.walk.tenants.get(&(self.at.part, id));
                tenant.map_or(value, |&it| Value::Address(Base::Stack(it), offset))
            }
            _ => value,
        }
    }

    fn key(&mut self, side: Side, op: &Op) -> (usize, Vec<Value>) {
        let operands = op.operands().map(|it| self.value_of(side, it)).collect();
        (self.walk.shapes.insert_full(shape(op)).0, operands)
    }

    /// Notes how the source has computed the values that it has, since the target may do that again.
    pub(super) fn recall_computed(&mut self) {
        let source = self.body(Side::Source);
        for (variable, value) in Vec::from_iter(self.values.iter()) {
            if let (Variable::Source(id), Value::Unknown(_)) = (variable, value)
                && !self.values.may_be_poison(variable)
                && let Some(definition) = source.code.definition(id)
                && is_repeatable(source.module, &definition.op)
            {
                let key = self.key(Side::Source, &definition.op);
                // It may have done so in an activation whose allocas lay elsewhere.
                let is_local =
                    |it: &Value| matches!(it, Value::Address(base, _) if *base != Base::Frame);
                if !key.1.iter().any(is_local) {
                    self.computed.insert(key, value);
                }
            }
        }
    }

    /// What the source has got from this operation of the target's, if it has made it.
    pub(super) fn recalled(&mut self, op: &Op) -> Option<Value> {
        let key = self.key(Side::Target, op);
        self.computed.get(&key).copied()
    }

    /// The result of a [pure](is_pure) operation.
    pub(super) fn compute(&mut self, side: Side, op: &Op) -> Value {
        let key = self.key(side, op);
        if matches!(op, Op::Cast { op, .. } if *op == CastOp::PtrToInt) {
            self.deeds[side as usize].exposed.extend(&key.1);
        }
        if let Some(value) = self.fold(op, &key.1) {
            return value;
        }
        let values = &mut self.values;
        *self.computed.entry(key).or_insert_with(|| values.fresh())
    }

    fn fold(&mut self, op: &Op, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Select { .. }, [Value::Poison, ..]) => Some(Value::Poison),
            (Op::Binary { .. } | Op::ICmp { .. } | Op::GetElementPtr { .. }, _)
                if operands.contains(&Value::Poison) =>
            {
                Some(Value::Poison)
            }
            (Op::Select { .. }, &[condition, if_true, if_false]) => {
                let condition = self.as_constant(condition)?.as_int()?;
                Some(if condition == 1 { if_true } else { if_false })
            }
            (
                Op::ICmp {
                    predicate, flags, ..
                },
                &[lhs, rhs],
            ) if *flags == Flags::default() => {
                let truth = self.fold_comparison(*predicate, lhs, rhs)?;
                Some(self.int(1, truth.into()))
            }
            (
                Op::GetElementPtr {
                    flags,
                    ty,
                    base: _,
                    indices: _,
                    inrange: None,
                },
                &[Value::Address(base, offset), ..],
            ) => {
                // A move that stays within the object breaks no flag, but for `nuw` on a move down.
                let (size, mut offset) = (self.size_of(base), offset);
                let indices = operands[1..]
                    .iter()
                    .map(|&it| self.as_constant(it).cloned());
                let indices = indices.collect::<Option<Vec<_>>>()?;
                for step in steps(self.body(Side::Target).module, ty, &indices)? {
                    let moved = u64::try_from(step.checked_add(offset.into())?).ok();
                    offset = moved.filter(|&it| it <= size)?;
                }
                let is_negative = |it: &Operand| {
                    let bits = it.ty.int_bits().zip(it.as_int());
                    bits.is_some_and(|(bits, value)| relive_term::signed(value, bits) < 0)
                };
                (!(flags.nuw && indices.iter().any(is_negative)))
                    .then_some(Value::Address(base, offset))
            }
            _ => None,
        }
    }

    fn fold_comparison(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<bool> {
        let null = self.null();
        let term = |value| {
            let constant = self.as_constant(value)?;
            Some(Term::constant(constant.ty.int_bits()?, constant.as_int()?))
        };
        let (lhs, rhs) = match lhs {
            _ if rhs != null => (term(lhs)?, term(rhs)?),
            _ if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) => return None,
            Value::Address(Base::Frame, 0) => (Term::word(1), Term::word(0)),
            _ if lhs == null => (Term::word(0), Term::word(0)),
            // The resume entry, by which a clone tells whether the coroutine is done.
            _ if lhs == self.entry(super::Part::Resume) => (Term::word(1), Term::word(0)),
            _ => return None,
        };
        compare(predicate, lhs, rhs).truth()
    }

    /// The address of a clone, which the source takes for that of its own entry.
    pub(super) fn entry(&mut self, part: super::Part) -> Value {
        let clone = self.walk.split.part(part).function();
        self.constant(&Operand::global(clone.name.clone()))
    }

    fn size_of(&self, base: Base) -> u64 {
        match base {
            Base::Frame => self.walk.split.size,
            Base::Stack(id) | Base::Homeless(id) => self.body(Side::Source).locals[&id].size,
            Base::Vacant(id) => self.body(Side::Target).locals[&id].size,
        }
    }
}
