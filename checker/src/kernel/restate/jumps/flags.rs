//! The flags that an operation on the results of tail calls keeps when it is done in the other order.

use relive_ir::{BinaryOp, Definitions, Flags, Function, Op, Operand};

use super::sites::{Site, Value};

/// The flags that all `sites` have, and that the source breaks too whenever some of its operands alone do.
/// `function` has lost the sites, so it returns only what the last call gives.
pub(super) fn lasting_flags(function: &Function, sites: &[Site<'_>]) -> Flags {
    let definitions = Definitions::new(function);
    let is_natural = |operand| {
        let mut values = definitions
            .bases([operand], |op| match op {
                Op::Phi { incoming, .. } => Some(incoming.iter().map(|it| &it.0).collect()),
                _ => None,
            })
            .into_iter();
        values.all(is_natural_constant)
    };
    let mut results = function.ops().filter_map(|op| match op {
        Op::Ret { value } => value.as_ref(),
        _ => None,
    });
    let ends_natural = results.all(is_natural);
    let mut lasting = Flags::default();
    (lasting.nuw, lasting.nsw, lasting.disjoint) = (true, ends_natural, true);
    for site in sites {
        if let Value::Combined(op, flags, term) = site.result {
            // A sum grows with each term, if no term is negative.
            lasting.nuw &= op == BinaryOp::Add && flags.nuw;
            lasting.nsw &= op == BinaryOp::Add && flags.nsw && is_natural_constant(term);
            lasting.disjoint &= op == BinaryOp::Or && flags.disjoint;
        }
    }
    lasting
}

fn is_natural_constant(operand: &Operand) -> bool {
    let constant = operand.as_int().zip(operand.ty.int_bits());
    constant.is_some_and(|(value, bits)| value >> (bits - 1) == 0)
}
