//! Floating-point operations are unknown functions, which is enough where a pass keeps them.

use std::hash::BuildHasher;

use relive_ir::{FastMath, Type};
use rustc_hash::FxBuildHasher;

use super::{Machine, Outcome, unsupported};
use crate::term::{Role, Scalar, Symbol, Term};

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
        let apply = |choice: u64, width| {
            let args = operands
                .iter()
                .map(|it| it.bits)
                .chain([Term::word(choice)]);
            Symbol::new(name, formats, Role::Computed).apply(width, &args.collect::<Vec<_>>())
        };
        let choice = if operation.has_choices() {
            self.float_choice(apply(0, width))
        } else {
            0
        };
        let mut poison = Term::any(operands.iter().map(|operand| operand.poison));
        if matches!(name, "fptosi" | "fptoui") {
            let is_out_of_range = apply(u64::MAX, 1);
            poison = poison | is_out_of_range;
        }
        Ok(Scalar::new(apply(choice, width), poison))
    }

    /// Numbers the choice that `operation` makes. Each repetition in the target makes its own, and
    /// the source makes the target's.
    fn float_choice(&mut self, operation: Term) -> u64 {
        let log = &self.state.log;
        let choices = |list: &[(Term, u64)], alike: &dyn Fn(Term) -> bool| -> Vec<u64> {
            list.iter()
                .filter(|it| alike(it.0))
                .map(|it| it.1)
                .collect()
        };
        let follow = |alike: &dyn Fn(Term) -> bool| {
            let expected = choices(&log.expected_floats, alike);
            expected
                .get(choices(&log.floats, alike).len())
                .or(expected.last())
                .copied()
        };
        let choice = if self.is_source() {
            let same = follow(&|it| it == operation);
            let similar = || follow(&|it| it.op() == operation.op());
            same.or_else(|| similar().filter(|_| self.world.target_repeats_floats))
                .unwrap_or(0)
        } else if self.world.target_repeats_floats || log.floats.iter().any(|it| it.0 == operation)
        {
            self.state.steps << 16 | log.floats.len() as u64
        } else {
            0
        };
        self.state.log.floats.push((operation, choice));
        choice
    }
}
