//! Attributes and `!range` against the types that they describe.

use crate::{
    Attribute, Attributes, Call, Function, Instruction, Metadata, Module, Op, Type, Value,
};

pub(super) fn of_function(function: &Function) -> Result<(), String> {
    of_value(
        &function.return_attrs,
        &function.return_type,
        &function.return_type,
    )?;
    function
        .params
        .iter()
        .try_for_each(|param| of_value(&param.attrs, &param.ty, &function.return_type))
}

pub(super) fn of_call(caller: &Function, call: &Call) -> Result<(), String> {
    let is_plain_alloca = |local| {
        caller.instructions().any(|it| {
            it.result == Some(local)
                && matches!(
                    it.op,
                    Op::Alloca {
                        swifterror: false,
                        ..
                    }
                )
        })
    };
    let mut errors = (call.args.iter()).filter(|it| it.attrs.keyword("swifterror").is_some());
    if errors.any(|it| it.operand.as_local().is_some_and(is_plain_alloca)) {
        return Err("an alloca that is passed as `swifterror` must be marked `swifterror`".into());
    }
    of_value(&call.return_attrs, &call.return_type, &call.return_type)?;
    call.args
        .iter()
        .try_for_each(|arg| of_value(&arg.attrs, &arg.operand.ty, &call.return_type))
}

fn of_value(attributes: &Attributes, ty: &Type, return_type: &Type) -> Result<(), String> {
    let fits = |attribute: &&Attribute| match attribute {
        Attribute::Range { bits, .. } => *ty.scalar() == Type::Int(*bits),
        // LLVM also allows a bitcast between vectors.
        Attribute::Returned => {
            ty == return_type
                || matches!(
                    (ty, return_type),
                    (Type::Vector { .. }, Type::Vector { .. })
                )
        }
        Attribute::NonNull
        | Attribute::NoAlias
        | Attribute::NoCapture
        | Attribute::ReadNone
        | Attribute::ReadOnly
        | Attribute::WriteOnly
        | Attribute::Writable
        | Attribute::DeadOnUnwind
        | Attribute::DeadOnReturn
        | Attribute::Align(_)
        | Attribute::Dereferenceable(_)
        | Attribute::DereferenceableOrNull(_)
        | Attribute::Captures(_)
        | Attribute::ByVal(_)
        | Attribute::StructRet(_)
        | Attribute::ByRef(_)
        | Attribute::InAlloca(_)
        | Attribute::Initializes(_) => ty.scalar().is_ptr(),
        _ => true,
    };
    match attributes.iter().find(|attribute| !fits(attribute)) {
        Some(attribute) => Err(format!(
            "`{attribute}` does not apply to a value of type `{ty}` here"
        )),
        None => Ok(()),
    }
}

/// Checks the `!range` of an instruction that yields `ty`, unless a paste lacks the node.
pub(super) fn range_metadata(
    module: &Module,
    instruction: &Instruction,
    ty: &Type,
) -> Result<(), String> {
    let Some(bounds) = instruction
        .attachment("range")
        .and_then(|node| module.metadata_tuple(node))
    else {
        return Ok(());
    };
    let is_bound = |bound: &Metadata| matches!(bound, Metadata::Value(bound) if bound.ty == *ty.scalar() && matches!(bound.value, Value::Int(_) | Value::WideInt(_)));
    if !bounds.is_empty() && bounds.len() % 2 == 0 && bounds.iter().all(is_bound) {
        return Ok(());
    }
    Err(format!(
        "`!range` must hold pairs of integers of type `{}`",
        ty.scalar()
    ))
}
