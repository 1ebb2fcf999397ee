//! The type of each operation, and what it demands of its operands.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Pointers, casts};
use crate::{Call, Module, Op, Operand, PointerType, Type, Value};

type Checked<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Typing<'a> {
    pub(super) module: &'a Module,
    pub(super) pointers: Pointers,
}

fn require(holds: bool, what: &str, found: &Type) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(format!("expected {what}, found `{found}`"))
    }
}

fn same(expected: &Type, found: &Type) -> Checked {
    if expected == found {
        Ok(())
    } else {
        Err(format!(
            "expected a value of type `{expected}`, found `{found}`"
        ))
    }
}

fn integers(ty: &Type) -> Checked {
    require(matches!(ty.scalar(), Type::Int(_)), "an integer", ty)
}

fn floats(ty: &Type) -> Checked {
    require(
        matches!(ty.scalar(), Type::Float(_)),
        "a floating-point number",
        ty,
    )
}

fn integer(operand: &Operand) -> Checked {
    require(
        matches!(operand.ty, Type::Int(_)),
        "an integer",
        &operand.ty,
    )
}

fn pointer(operand: &Operand) -> Checked {
    require(operand.ty.is_ptr(), "a pointer", &operand.ty)
}

fn vector(operand: &Operand) -> Checked<&Type> {
    require(
        matches!(operand.ty, Type::Vector { .. }),
        "a vector",
        &operand.ty,
    )?;
    Ok(operand.ty.scalar())
}

/// An opaque struct passes, as a paste may lack the definition. Its size is then unknown.
fn storable(ty: &Type) -> Checked {
    let sizeless = matches!(
        ty,
        Type::Void | Type::Token | Type::Label | Type::Metadata | Type::Function(_)
    );
    require(!sizeless, "a type that memory can hold", ty)
}

/// The length of a vector, and whether it is scalable.
pub(super) fn shape(ty: &Type) -> Option<(u32, bool)> {
    match ty {
        Type::Vector { len, scalable, .. } => Some((*len, *scalable)),
        _ => None,
    }
}

impl<'a> Typing<'a> {
    /// The type of the result; `void` if there is none.
    pub(super) fn operation(self, op: &Op) -> Checked<Type> {
        op.operands()
            .try_for_each(|operand| self.constant(operand))?;
        if op.is_terminator() {
            terminator(op)
        } else {
            self.result(op)
        }
    }

    /// Checks a compound constant against its type. The parser has checked the simple ones.
    pub(super) fn constant(self, constant: &Operand) -> Checked {
        if matches!(
            constant.value,
            Value::Local(_) | Value::Global(_) | Value::Int(_)
        ) {
            return Ok(());
        }
        let ty = self.module.resolve(&constant.ty);
        let has_len = |len: usize| match ty {
            Type::Struct { fields, .. } => fields.len() == len,
            Type::Array { len: expected, .. } => *expected == len as u64,
            _ => {
                shape(ty).is_some_and(|(expected, scalable)| !scalable && expected as usize == len)
            }
        };
        let fits = |holds: bool| {
            if holds {
                Ok(())
            } else {
                Err(format!("this constant does not fit type `{}`", constant.ty))
            }
        };
        match &constant.value {
            Value::Aggregate(elements) => {
                fits(has_len(elements.len()))?;
                (0..).zip(elements).try_for_each(|(index, element)| {
                    same(self.element(ty, index)?, &element.ty)?;
                    self.constant(element)
                })
            }
            Value::Bytes(bytes) => fits(
                has_len(bytes.len())
                    && matches!(ty, Type::Array { element, .. } if **element == Type::Int(8)),
            ),
            Value::Splat(element) => {
                same(vector(constant)?, &element.ty).and_then(|()| self.constant(element))
            }
            Value::Expr(op) => same(&constant.ty, &self.operation(op)?),
            Value::Other(_) => pointer(constant),
            _ => Ok(()),
        }
    }

    fn result(self, op: &Op) -> Checked<Type> {
        Ok(match op {
            Op::Binary { lhs, rhs, .. } => integers(&lhs.ty)
                .and(same(&lhs.ty, &rhs.ty))
                .map(|()| lhs.ty.clone())?,
            Op::FloatBinary { lhs, rhs, .. } => floats(&lhs.ty)
                .and(same(&lhs.ty, &rhs.ty))
                .map(|()| lhs.ty.clone())?,
            Op::FNeg { value, .. } => floats(&value.ty).map(|()| value.ty.clone())?,
            Op::ICmp { lhs, rhs, .. } => {
                require(
                    matches!(lhs.ty.scalar(), Type::Int(_) | Type::Ptr(_)),
                    "an integer or a pointer",
                    &lhs.ty,
                )?;
                same(&lhs.ty, &rhs.ty)?;
                lhs.ty.with_scalar(Type::BOOL)
            }
            Op::FCmp { lhs, rhs, .. } => floats(&lhs.ty)
                .and(same(&lhs.ty, &rhs.ty))
                .map(|()| lhs.ty.with_scalar(Type::BOOL))?,
            Op::Cast { op, value, to, .. } if casts::is_valid(self.module, *op, &value.ty, to) => {
                to.clone()
            }
            Op::Cast { op, value, to, .. } => {
                return Err(format!("`{op}` cannot turn `{}` into `{to}`", value.ty));
            }
            Op::Select {
                condition,
                if_true,
                if_false,
                ..
            } => {
                if condition.ty != Type::BOOL {
                    same(&if_true.ty.with_scalar(Type::BOOL), &condition.ty)?;
                }
                same(&if_true.ty, &if_false.ty)?;
                require(
                    !matches!(if_true.ty, Type::Token | Type::Metadata),
                    "a type that can be selected",
                    &if_true.ty,
                )?;
                if_true.ty.clone()
            }
            Op::Freeze { value } => value.ty.clone(),
            Op::Phi { ty, incoming, .. } => {
                require(
                    !matches!(ty, Type::Token | Type::Metadata),
                    "a type that a phi can have",
                    ty,
                )?;
                incoming
                    .iter()
                    .try_for_each(|(value, _)| same(ty, &value.ty))?;
                ty.clone()
            }
            Op::ExtractValue { aggregate, indices } => self.member(&aggregate.ty, indices)?.clone(),
            Op::InsertValue {
                aggregate,
                element,
                indices,
            } => {
                same(self.member(&aggregate.ty, indices)?, &element.ty)?;
                aggregate.ty.clone()
            }
            Op::ExtractElement {
                vector: from,
                index,
            } => integer(index).and(vector(from))?.clone(),
            Op::InsertElement {
                vector: into,
                element,
                index,
            } => {
                same(integer(index).and(vector(into))?, &element.ty)?;
                into.ty.clone()
            }
            Op::ShuffleVector { lhs, rhs, mask } => {
                same(&lhs.ty, &rhs.ty)?;
                require(
                    *vector(mask)? == Type::Int(32) && mask.as_local().is_none(),
                    "a constant vector of `i32`",
                    &mask.ty,
                )?;
                lanes_in_range(mask, &lhs.ty)?;
                mask.ty.with_scalar(vector(lhs)?.clone())
            }
            _ => self.effect(op)?,
        })
    }

    /// Operations on memory, calls and pads.
    fn effect(self, op: &Op) -> Checked<Type> {
        Ok(match op {
            Op::Alloca {
                ty,
                count,
                address_space,
                ..
            } => {
                storable(ty)?;
                count.iter().try_for_each(integer)?;
                let pointee = (self.pointers == Pointers::Typed).then(|| Arc::new(ty.clone()));
                Type::Ptr(PointerType {
                    address_space: *address_space,
                    pointee,
                })
            }
            Op::Load { ty, ptr, .. } | Op::VaArg { list: ptr, ty } => {
                pointer(ptr).and(storable(ty)).map(|()| ty.clone())?
            }
            Op::Store { value, ptr, .. } => {
                pointer(ptr).and(storable(&value.ty)).map(|()| Type::Void)?
            }
            Op::GetElementPtr {
                ty, base, indices, ..
            } => self.element_pointer(ty, base, indices)?,
            Op::CmpXchg(op) => {
                pointer(&op.ptr).and(same(&op.expected.ty, &op.new.ty))?;
                require(
                    matches!(op.new.ty, Type::Int(_) | Type::Ptr(_)),
                    "an integer or a pointer",
                    &op.new.ty,
                )?;
                Type::Struct {
                    fields: [op.new.ty.clone(), Type::BOOL].into(),
                    packed: false,
                }
            }
            Op::AtomicRmw { op, ptr, value, .. } => {
                pointer(ptr)?;
                match (op.keyword(), &value.ty) {
                    ("xchg", Type::Ptr(_) | Type::Float(_)) => {}
                    (name, ty) if name.starts_with('f') => floats(ty)?,
                    _ => integer(value)?,
                }
                value.ty.clone()
            }
            Op::Call(call) => arguments(call)?,
            Op::LandingPad { ty, .. } => ty.clone(),
            Op::CatchPad { .. } | Op::CleanupPad { .. } => Type::Token,
            _ => Type::Void,
        })
    }

    fn element(self, ty: &'a Type, index: u64) -> Checked<&'a Type> {
        self.module
            .element_type(ty, index)
            .ok_or_else(|| match self.module.resolve(ty) {
                Type::Named(_) => format!("the fields of `{ty}` are not known"),
                _ => format!("`{ty}` has no element {index}"),
            })
    }

    /// The part of a struct or an array that `extractvalue` names.
    fn member(self, aggregate: &'a Type, indices: &[u32]) -> Checked<&'a Type> {
        indices.iter().try_fold(aggregate, |ty, index| {
            require(shape(ty).is_none(), "a struct or an array", ty)?;
            self.element(ty, (*index).into())
        })
    }

    fn element_pointer(
        self,
        source: &'a Type,
        base: &Operand,
        indices: &[Operand],
    ) -> Checked<Type> {
        storable(source)?;
        let Type::Ptr(pointer) = base.ty.scalar() else {
            return Err(format!("expected a pointer, found `{}`", base.ty));
        };
        let (mut ty, mut widest) = (source, &base.ty);
        for (position, index) in indices.iter().enumerate() {
            integers(&index.ty)?;
            if shape(&index.ty).is_some() {
                require(
                    shape(widest).is_none() || shape(widest) == shape(&index.ty),
                    "vectors of one length",
                    &index.ty,
                )?;
                widest = &index.ty;
            }
            ty = match self.module.resolve(ty) {
                _ if position == 0 => ty,
                Type::Named(_) => ty,
                Type::Array { element, .. } | Type::Vector { element, .. } => element,
                Type::Struct { .. } => self.element(
                    ty,
                    field_index(index).ok_or("the index of a field must be an `i32` constant")?,
                )?,
                _ => return Err(format!("`{ty}` has no elements to index")),
            };
        }
        let pointee = pointer.pointee.as_ref().map(|_| Arc::new(ty.clone()));
        Ok(widest.with_scalar(Type::Ptr(PointerType {
            address_space: pointer.address_space,
            pointee,
        })))
    }
}

/// A constant `i32`, or a vector that holds one in every element.
fn field_index(index: &Operand) -> Option<u64> {
    match &index.value {
        _ if *index.ty.scalar() != Type::Int(32) => None,
        Value::Int(field) => Some(*field as u64),
        Value::Zero => Some(0),
        Value::Splat(element) => field_index(element),
        Value::Aggregate(elements) if elements.iter().all(|element| *element == elements[0]) => {
            field_index(elements.first()?)
        }
        _ => None,
    }
}

fn arguments(call: &Call) -> Checked<Type> {
    pointer(&call.callee)?;
    if let Some(signature) = &call.signature {
        let (expected, found) = (signature.params.len(), call.args.len());
        if found < expected || (found > expected && !signature.varargs) {
            return Err(format!(
                "this call has {found} arguments, but its signature has {expected} parameters"
            ));
        }
        signature
            .params
            .iter()
            .zip(&call.args)
            .try_for_each(|(param, arg)| same(param, &arg.operand.ty))?;
    }
    Ok(call.return_type.clone())
}

fn terminator(op: &Op) -> Checked<Type> {
    match op {
        Op::Invoke { call, .. } | Op::CallBr { call, .. } => return arguments(call),
        Op::CatchSwitch { .. } => return Ok(Type::Token),
        Op::CondBr { condition, .. } => same(&Type::BOOL, &condition.ty)?,
        Op::IndirectBr { address, .. } => pointer(address)?,
        Op::Switch { value, cases, .. } => {
            integer(value)?;
            let mut seen = FxHashSet::default();
            for (case, _) in cases {
                same(&value.ty, &case.ty)?;
                if !matches!(case.value, Value::Int(_) | Value::WideInt(_)) {
                    return Err(format!("the case `{case}` is not an integer"));
                }
                if !seen.insert(&case.value) {
                    return Err(format!("this switch has two cases for `{case}`"));
                }
            }
        }
        _ => {}
    }
    Ok(Type::Void)
}

/// Checks that the mask of a shuffle names only lanes of its two operands.
fn lanes_in_range(mask: &Operand, operand: &Type) -> Checked {
    let lanes = 2 * u128::from(shape(operand).map_or(0, |(len, _)| len));
    let mut in_range = true;
    mask.walk(&mut |lane| in_range &= lane.as_int().is_none_or(|lane| lane < lanes));
    if in_range {
        Ok(())
    } else {
        Err(format!("this mask may name only lanes below {lanes}"))
    }
}
