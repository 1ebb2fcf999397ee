//! How a call passes its values. Two calls that differ in this are not the same call.

use std::hash::Hash;

use relive_ir::{Attribute, Attributes, FloatKind, Function, Module, Type};

/// The attributes that put an argument in a place of its own.
const PLACES: [&str; 7] = [
    "inreg",
    "sret",
    "byref",
    "nest",
    "swiftself",
    "swiftasync",
    "alignstack",
];

/// A type without its names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    Int(u32),
    Float(FloatKind),
    Vector(u32, Box<Form>),
    Array(u64, Box<Form>),
    Struct(Vec<Form>),
    /// A `byval` argument, with its size and alignment.
    Copy(Option<u64>, Option<u64>),
    Other(Type),
}

/// The forms and places of a result and of the arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passing {
    values: Vec<(Form, Vec<String>)>,
    /// How many arguments come before the variable ones, if there may be any.
    fixed: Option<usize>,
}

impl Form {
    fn of(module: &Module, ty: &Type) -> Form {
        let inner = |ty| Box::new(Form::of(module, ty));
        match module.resolve(ty) {
            Type::Int(bits) => Form::Int(*bits),
            Type::Float(kind) => Form::Float(*kind),
            Type::Vector {
                len,
                scalable: false,
                element,
            } => Form::Vector(*len, inner(element)),
            Type::Array { len, element } => Form::Array(*len, inner(element)),
            Type::Struct { fields, packed: _ } => {
                Form::Struct(fields.iter().map(|field| Form::of(module, field)).collect())
            }
            other => Form::Other(other.clone()),
        }
    }
}

/// The sorts of register in which targets pass values.
#[derive(PartialEq)]
enum Bank {
    General,
    FloatOrVector,
}

impl Form {
    fn banks(&self) -> Vec<Bank> {
        match self {
            Form::Int(_) | Form::Other(Type::Ptr(_)) => vec![Bank::General],
            Form::Float(_) | Form::Vector(..) => vec![Bank::FloatOrVector],
            Form::Array(len, element) => (0..*len).flat_map(|_| element.banks()).collect(),
            Form::Struct(fields) => fields.iter().flat_map(Form::banks).collect(),
            Form::Copy(..) | Form::Other(_) => Vec::new(),
        }
    }
}

impl Passing {
    /// Whether the two surely put some value in different registers.
    pub fn uses_other_registers(&self, other: &Passing) -> bool {
        let banks =
            |it: &Passing| Vec::from_iter(it.values.iter().flat_map(|(form, _)| form.banks()));
        banks(self) != banks(other)
    }

    /// `values` has the result first.
    pub(crate) fn new<'v>(
        module: &Module,
        values: impl IntoIterator<Item = (&'v Type, &'v Attributes)>,
        fixed: Option<usize>,
    ) -> Passing {
        let describe = |(ty, attrs): (&Type, &Attributes)| {
            let form = match (attrs.named("byval"), attrs.named("align")) {
                (Some(Attribute::ByVal(ty)), Some(&Attribute::Align(align))) => {
                    Form::Copy(module.alloc_size(ty), Some(align))
                }
                (Some(Attribute::ByVal(ty)), _) => {
                    Form::Copy(module.alloc_size(ty), module.abi_align(ty))
                }
                _ => Form::of(module, ty),
            };
            let places = PLACES
                .into_iter()
                .filter_map(|place| match attrs.named(place)? {
                    Attribute::Other {
                        args: Some(args), ..
                    } => Some(format!("{place}({args})")),
                    _ => Some(place.to_owned()),
                });
            (form, places.collect())
        };
        Passing {
            values: values.into_iter().map(describe).collect(),
            fixed,
        }
    }

    /// How a function expects to be called.
    pub fn of(module: &Module, function: &Function) -> Passing {
        let params = function
            .params
            .iter()
            .map(|param| (&param.ty, &param.attrs));
        let result = (&function.return_type, &function.return_attrs);
        let fixed = function.varargs.then_some(function.params.len());
        Passing::new(module, [result].into_iter().chain(params), fixed)
    }

    /// Whether a function that expects `callee` can be called in this way. The result may be ignored.
    pub(crate) fn suits(&self, callee: &Passing) -> bool {
        let ignores_result = self.values[0].0 == Form::Other(Type::Void);
        self.fixed == callee.fixed
            && self.values[1..] == callee.values[1..]
            && (ignores_result || self.values[0] == callee.values[0])
    }
}
