//! Numbers. This applies their intrinsics to scalars and to each lane of a vector.

mod classes;
mod exact;
mod float;
mod limbs;
mod queries;
mod vectors;
mod wide;

pub(super) use float::Operation;
pub use float::{FloatOperation, Recipe};
pub(super) use limbs::LIMB_BITS;
pub(super) use wide::{poisoned_together, wide_bits};

use relive_ir::{Call, FloatFunction, IntFunction, Name};
use relive_term::{Scalar, Term};

use crate::machine::{Machine, Outcome, Value, integers, unsupported};

impl Machine<'_, '_> {
    /// The arguments of an intrinsic for each lane, and whether there are lanes. One that is no vector
    /// serves them all.
    fn arguments_by_lane(&mut self, call: &Call) -> Outcome<(Vec<Vec<Scalar>>, bool)> {
        refuse_wide_arguments(call)?;
        let values: Vec<Value> = (0..call.args.len())
            .map(|index| self.argument(call, index))
            .collect::<Outcome<_>>()?;
        let is_vector = values.iter().any(|it| matches!(it, Value::Aggregate(_)));
        let columns: Vec<Vec<Scalar>> = values.iter().map(Value::scalars).collect();
        let count = columns.first().map_or(1, Vec::len);
        if columns.iter().any(|it| it.len() != count && it.len() != 1) {
            return refuse_intrinsic(call);
        }
        let lane = |at: usize| self.kept_apart(columns.iter().map(|it| it[at % it.len()]));
        Ok(((0..count).map(lane).collect(), is_vector))
    }

    /// The operands of one operation, each with its own use of what may be undef.
    fn kept_apart(&self, operands: impl IntoIterator<Item = Scalar>) -> Vec<Scalar> {
        let mut apart: Vec<Scalar> = Vec::new();
        for value in operands {
            let earlier = apart.iter();
            apart.push(earlier.fold(value, |value, it| self.apart_from_use(it.bits, value)));
        }
        apart
    }

    /// The arguments of an intrinsic that is modelled on scalars only.
    pub(crate) fn scalar_arguments(&mut self, call: &Call) -> Outcome<Vec<Scalar>> {
        match self.arguments_by_lane(call)? {
            (mut lanes, false) => Ok(lanes.remove(0)),
            _ => refuse_intrinsic(call),
        }
    }

    pub(crate) fn float_function(
        &mut self,
        function: FloatFunction,
        call: &Call,
    ) -> Outcome<Value> {
        let Some(first) = call.arg(0) else {
            return refuse_intrinsic(call);
        };
        let operation = FloatOperation {
            operation: Operation::Function(function),
            flags: call.fast_math,
            from: &first.ty,
            to: &call.return_type,
        };
        let (lanes, is_vector) = self.arguments_by_lane(call)?;
        let results = lanes.iter().map(|args| self.float(operation, args));
        Ok(gathered(results.collect::<Outcome<_>>()?, is_vector))
    }

    pub(crate) fn int_function(&mut self, function: IntFunction, call: &Call) -> Outcome<Value> {
        let (lanes, is_vector) = self.arguments_by_lane(call)?;
        let (mut fields, mut all_bits) = (Vec::<Vec<Scalar>>::new(), Vec::new());
        for args in lanes {
            let poison = Term::any(args.iter().map(|arg| arg.poison));
            let bits: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
            let results = match (function, &bits[..], call.return_type.scalar().int_bits()) {
                (IntFunction::Compare(sign), &[a, b], Some(2..)) => {
                    let width = self.lane_width(&call.return_type)?;
                    Some(vec![Scalar::defined(integers::order(sign, a, b, width))])
                }
                _ => integers::function(function, &bits),
            };
            let Some(results) = results else {
                return refuse_intrinsic(call);
            };
            fields.resize(results.len(), Vec::new());
            for (field, result) in fields.iter_mut().zip(results) {
                field.push(result.poisoned_if(poison));
            }
            all_bits.extend(bits);
        }
        let mut fields = Vec::from_iter(fields.into_iter().map(|it| gathered(it, is_vector)));
        if fields.len() == 1 {
            return Ok(fields.remove(0));
        }
        self.refuse_tied_scalars(&all_bits)?;
        Ok(Value::Aggregate(fields))
    }
}

/// The words of a wide integer are no lanes.
fn refuse_wide_arguments(call: &Call) -> Outcome {
    match call
        .args
        .iter()
        .any(|it| wide_bits(&it.operand.ty).is_some())
    {
        true => refuse_intrinsic(call),
        false => Ok(()),
    }
}

fn gathered(lanes: Vec<Scalar>, is_vector: bool) -> Value {
    match is_vector {
        true => Value::Aggregate(lanes.into_iter().map(Value::from).collect()),
        false => lanes[0].into(),
    }
}

pub(crate) fn refuse_intrinsic<T>(call: &Call) -> Outcome<T> {
    match call.callee_name().map_or("", Name::as_str) {
        name if name.starts_with("llvm.coro.") && name.contains(".retcon") => {
            unsupported("running a call of a returned-continuation coroutine that is not split")
        }
        name if name.starts_with("llvm.coro.") && name.contains(".async") => {
            unsupported("running a call of an async coroutine that is not split")
        }
        name => unsupported(format_args!("@{name}")),
    }
}
