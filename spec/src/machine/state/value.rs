//! Values.

use relive_term::{Scalar, Term};

use crate::machine::{Outcome, unsupported};

/// The value of an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Scalar(Scalar),
    /// A struct, an array or a vector. `void` and most tokens are empty ones.
    Aggregate(Vec<Value>),
}

/// The type of one scalar of a value, and its place when the value is in memory.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub offset: u64,
    pub width: u32,
    pub is_pointer: bool,
}

impl Leaf {
    pub(crate) fn size(self) -> u64 {
        self.width.div_ceil(8).into()
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Value {
        Value::Scalar(scalar)
    }
}

impl Value {
    pub(crate) const VOID: Value = Value::Aggregate(Vec::new());

    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Value::Scalar(scalar) => vec![*scalar],
            Value::Aggregate(fields) => fields.iter().flat_map(Value::scalars).collect(),
        }
    }

    pub fn map(&self, change: impl Fn(Term) -> Term + Copy) -> Value {
        match self {
            Value::Scalar(scalar) => Value::Scalar(scalar.map(change)),
            Value::Aggregate(fields) => {
                Value::Aggregate(fields.iter().map(|field| field.map(change)).collect())
            }
        }
    }

    pub fn scalar(&self) -> Outcome<Scalar> {
        match self {
            Value::Scalar(scalar) => Ok(*scalar),
            Value::Aggregate(_) => unsupported("a vector or an aggregate in this place"),
        }
    }

    pub(crate) fn fields(self) -> Vec<Value> {
        match self {
            Value::Aggregate(fields) => fields,
            scalar => vec![scalar],
        }
    }

    pub(crate) fn try_map(
        &self,
        change: &mut impl FnMut(Scalar) -> Outcome<Scalar>,
    ) -> Outcome<Value> {
        Ok(match self {
            Value::Scalar(scalar) => Value::Scalar(change(*scalar)?),
            Value::Aggregate(fields) => Value::Aggregate(
                fields
                    .iter()
                    .map(|field| field.try_map(change))
                    .collect::<Outcome<_>>()?,
            ),
        })
    }

    /// Combines the scalars of two values of the same shape, one by one.
    pub(crate) fn zip(
        &self,
        other: &Value,
        mut combine: impl FnMut(Scalar, Scalar) -> Outcome<Scalar>,
    ) -> Outcome<Value> {
        let mut others = other.scalars().into_iter();
        self.try_map(&mut |scalar| match others.next() {
            Some(other) => combine(scalar, other),
            None => unsupported("an operation on values of different shapes"),
        })
    }
}

pub fn poisoned_memory() -> Term {
    Term::filled(Scalar::poison(8))
}
