//! Floating-point operations are unknown functions, which is enough where a pass keeps them.

use std::hash::BuildHasher;

use relive_ir::{FastMath, Type};
use rustc_hash::FxBuildHasher;

use super::{Machine, Outcome, unsupported};
use relive_term::{Role, Scalar, Symbol, Term};

/// A floating-point operation, named as in the IR.
#[derive(Clone, Copy)]
pub(super) struct FloatOperation<'t> {
    pub name: &'static str,
    pub flags: FastMath,
    pub from: &'t Type,
    pub to: &'t Type,
}

impl FloatOperation<'_> {
    /// Whether it may give different bits for the same operands, as when it picks a NaN or fuses.
    fn has_choices(self) -> bool {
        let is_float = |ty: &Type| matches!(ty.scalar(), Type::Float(_));
        is_float(self.from)
            && is_float(self.to)
            && !matches!(self.name, "fneg" | "fabs" | "copysign")
    }
}

impl Machine<'_, '_> {
    pub(super) fn float(
        &mut self,
        operation: FloatOperation<'_>,
        operands: &[Scalar],
    ) -> Outcome<Scalar> {
        let FloatOperation {
            name,
            flags,
            from,
            to,
        } = operation;
        if !self.world.is_general() || flags != FastMath::default() {
            return unsupported(format_args!("the floating-point operation `{name}`"));
        }
        let width = self
            .leaves(to.scalar())?
            .first()
            .map_or(0, |leaf| leaf.width);
        let formats = FxBuildHasher.hash_one((from.scalar(), to.scalar()));
        let apply = |choice: Term, width| {
            let args = operands.iter().map(|it| it.bits).chain([choice]);
            Symbol::new(name, formats, Role::Computed).apply(width, &args.collect::<Vec<_>>())
        };
        let choice = if operation.has_choices() {
            self.number_evaluation(apply(Term::word(0), width))
        } else {
            Term::word(0)
        };
        let mut poison = Term::any(operands.iter().map(|operand| operand.poison));
        if matches!(name, "fptosi" | "fptoui") {
            let is_out_of_range = apply(Term::word(u64::MAX), 1);
            poison = poison | is_out_of_range;
        }
        Ok(Scalar::new(apply(choice, width), poison))
    }
}
