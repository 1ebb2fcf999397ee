//! Intrinsics on integers, and floating-point operations.

use relive_ir::{Call, FastMath, FloatFunction, IntFunction, Intrinsic, Name, Type};
use relive_term::{Scalar, Term};

use crate::machine::{Machine, Outcome, Value, integers, unsupported};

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
        let args = self.scalar_arguments(call)?;
        let poison = Term::any(args.iter().map(|arg| arg.poison));
        let bits: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
        let Some(fields) = integers::function(function, &bits) else {
            return refuse_intrinsic(call);
        };
        let field = |it: &Scalar| Value::from(it.poisoned_if(poison));
        if let [result] = &fields[..] {
            return Ok(field(result));
        }
        self.refuse_tied_scalars(&bits)?;
        Ok(Value::Aggregate(fields.iter().map(field).collect()))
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
