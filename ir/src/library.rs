//! The functions that LLVM knows without seeing their bodies, and the allocators among them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Attribute, Attributes, Call, Function, FunctionType, Module, Name, Type};

/// The prototype of a library function: a letter for its result and for each parameter, as `letter`
/// gives them, then `.` if it is variadic. It is `?` where it differs between targets.
fn prototype(name: &str) -> Option<&'static str> {
    static PROTOTYPES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let lines = include_str!("library_functions.txt").lines();
        lines.filter_map(|line| line.split_once(' ')).collect()
    });
    PROTOTYPES.get(name).copied()
}

fn letter(ty: &Type) -> char {
    match ty {
        Type::Void => 'v',
        Type::Int(_) => 'i',
        Type::Float(_) => 'f',
        Type::Ptr(_) => 'p',
        _ => 's',
    }
}

/// Whether LLVM 22's `TargetLibraryInfo` knows this name, on any target.
pub fn is_library_function(name: &str) -> bool {
    prototype(name).is_some()
}

impl Function {
    /// Whether its own attributes say that it need not be the library's function of its name.
    pub fn disowns_library(&self) -> bool {
        self.attrs.iter().any(|attribute| match attribute.name() {
            "nobuiltin" | "no-builtins" => true,
            other => other.strip_prefix("no-builtin-") == Some(&self.name),
        })
    }

    /// Whether this has the name of a library function and, widths aside, its prototype.
    pub fn has_library_prototype(&self) -> bool {
        let params = self.params.iter().map(|param| &param.ty);
        let letters = [&self.return_type].into_iter().chain(params).map(letter);
        let own = letters.chain(self.varargs.then_some('.'));
        prototype(&self.name).is_some_and(|known| known == "?" || known.chars().eq(own))
    }
}

/// What a call does to the heap. Arguments are given by their positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeapOperation {
    /// It makes an object.
    Allocate(Allocate),
    /// It ends one.
    Free(Free),
}

/// An allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocate {
    /// Who may free the object.
    pub family: Family,
    /// The argument that gives the size in bytes.
    pub size: usize,
    /// The argument that multiplies the size, as in `calloc`.
    pub count: Option<usize>,
    /// The argument that gives the alignment. Without one, only [`Family::Other`] promises none.
    pub alignment: Option<usize>,
    /// Whether the bytes are zero, and not uninitialised.
    pub zeroed: bool,
    /// What happens if there is no memory.
    pub failure: AllocationFailure,
}

/// A deallocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Free {
    /// Who must have made the object.
    pub family: Family,
    /// The argument that points to the object.
    pub pointer: usize,
    /// The argument that repeats the object's size.
    pub size: Option<usize>,
    /// The argument that repeats the object's alignment.
    pub alignment: Option<usize>,
}

/// How an allocation fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AllocationFailure {
    /// It returns null.
    Null,
    /// It throws.
    Unwind,
}

/// Allocators and the deallocators that go with them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// `malloc` and `free`.
    Malloc,
    /// `new` and `delete`.
    New,
    /// `new[]` and `delete[]`.
    NewArray,
    /// `new` and `delete` with an alignment.
    AlignedNew,
    /// `new[]` and `delete[]` with an alignment.
    AlignedNewArray,
    /// Any other `"alloc-family"`.
    Other(Name),
}

impl Family {
    /// The family that `"alloc-family"` calls `name`.
    pub fn named(name: &str) -> Family {
        match name {
            "malloc" => Family::Malloc,
            "_Znwm" | "??2@YAPAXI@Z" => Family::New,
            "_Znam" | "??_U@YAPAXI@Z" => Family::NewArray,
            "_ZnwmSt11align_val_t" => Family::AlignedNew,
            "_ZnamSt11align_val_t" => Family::AlignedNewArray,
            other => Family::Other(other.into()),
        }
    }
}

impl Module {
    /// What `call`, which stands in `caller`, does to the heap: by its callee's name if it is a call
    /// of a builtin, and otherwise by its attributes. The callee may have a body. A reallocation, and
    /// an allocation whose size or contents are not stated, give `None`.
    pub fn heap_operation(&self, caller: &Function, call: &Call) -> Option<HeapOperation> {
        let by_name = self.heap_operation_by_name(call);
        by_name
            .filter(|_| self.calls_builtin(caller, call))
            .or_else(|| by_attributes(call, self.callee(call)))
    }

    /// Whether `call`, which stands in `caller`, is of the C library's allocator or deallocator. Any other may do
    /// whatever else its attributes allow: a program may replace `operator new`, or give it a handler.
    pub fn calls_c_allocator(&self, caller: &Function, call: &Call) -> bool {
        let is_of_c = |operation| match operation {
            HeapOperation::Allocate(Allocate { family, .. })
            | HeapOperation::Free(Free { family, .. }) => family == Family::Malloc,
        };
        self.heap_operation_by_name(call).is_some_and(is_of_c) && self.calls_builtin(caller, call)
    }

    /// What `call` does to the heap if its callee is the standard one of that name, `nobuiltin` or not.
    pub fn heap_operation_by_name(&self, call: &Call) -> Option<HeapOperation> {
        let operation = self.standard_allocator(self.callee(call)?);
        operation.filter(|_| call.calling_convention.is_none())
    }

    /// What `function` does to the heap, if it has the name and the prototype of a standard allocator.
    pub fn standard_allocator(&self, function: &Function) -> Option<HeapOperation> {
        let size = Type::Int(self.data_layout.index_bits(0));
        let (operation, prototype) = standard(&function.name, size)?;
        let is_standard = !function.linkage.is_local()
            && function.calling_convention.is_none()
            && function.function_type() == prototype;
        is_standard.then_some(operation)
    }

    /// Whether LLVM may take `call`, which stands in `caller`, for the library function of its name.
    /// The prototype is not looked at.
    pub fn calls_builtin(&self, caller: &Function, call: &Call) -> bool {
        let Some(callee) = self.callee(call) else {
            return false;
        };
        let has = |list: &Attributes, word| list.keyword(word).is_some();
        let is_ruled_out = has(&call.attrs, "nobuiltin") || has(&callee.attrs, "nobuiltin");
        let forbids = |attribute: &Attribute| match attribute {
            Attribute::String { key, .. } => {
                *key == "no-builtins" || key.strip_prefix("no-builtin-") == Some(&callee.name)
            }
            _ => false,
        };
        (is_library_function(&callee.name) || msvc(&callee.name).is_some())
            && (!is_ruled_out || has(&call.attrs, "builtin"))
            && !caller.attrs.iter().any(forbids)
    }

    /// The function that `call` names, if the two agree on the signature.
    fn callee(&self, call: &Call) -> Option<&Function> {
        let callee = self.named_by(call)?;
        (callee.function_type() == call.function_type()).then_some(callee)
    }
}

/// The operation and the prototype of an allocator of C or C++.
fn standard(name: &str, size_t: Type) -> Option<(HeapOperation, FunctionType)> {
    let malloc = Allocate {
        family: Family::Malloc,
        size: 0,
        count: None,
        alignment: None,
        zeroed: false,
        failure: AllocationFailure::Null,
    };
    let (operation, params) = match name {
        "malloc" => (HeapOperation::Allocate(malloc), vec![size_t]),
        "calloc" => {
            let calloc = Allocate {
                count: Some(1),
                zeroed: true,
                ..malloc
            };
            (HeapOperation::Allocate(calloc), vec![size_t; 2])
        }
        "aligned_alloc" => {
            let aligned = Allocate {
                size: 1,
                alignment: Some(0),
                ..malloc
            };
            (HeapOperation::Allocate(aligned), vec![size_t; 2])
        }
        "free" => {
            let free = Free {
                family: Family::Malloc,
                pointer: 0,
                size: None,
                alignment: None,
            };
            (HeapOperation::Free(free), vec![Type::PTR])
        }
        _ => itanium(name, &size_t).or_else(|| msvc(name))?,
    };
    let return_type = match operation {
        HeapOperation::Allocate(_) => Type::PTR,
        HeapOperation::Free(_) => Type::Void,
    };
    let prototype = FunctionType {
        return_type,
        params,
        varargs: false,
    };
    Some((operation, prototype))
}

/// Reads the mangled name of an `operator new` or an `operator delete`.
fn itanium(name: &str, size_t: &Type) -> Option<(HeapOperation, Vec<Type>)> {
    let (operator, mut rest) = name.strip_prefix("_Z")?.split_at_checked(2)?;
    let mut params = Vec::new();
    let mut takes = |mangled: &str, ty: Type| {
        rest = rest.strip_prefix(mangled)?;
        params.push(ty);
        Some(params.len() - 1)
    };
    let pointer = takes("Pv", Type::PTR);
    // A `size_t` is an `unsigned long`, or on many narrow targets an `unsigned int`.
    let is_narrow = size_t.int_bits() <= Some(32);
    let size =
        takes("m", size_t.clone()).or_else(|| is_narrow.then(|| takes("j", size_t.clone()))?);
    let alignment = takes("St11align_val_t", size_t.clone());
    let nothrow = takes("RKSt9nothrow_t", Type::PTR);
    let (allocates, is_array) = match operator {
        "nw" | "na" => (true, operator == "na"),
        "dl" | "da" => (false, operator == "da"),
        _ => return None,
    };
    let operation = Operator {
        allocates,
        is_array,
        pointer,
        size,
        alignment,
        nothrow,
    }
    .operation()?;
    (rest.is_empty() && is_library_function(name)).then_some((operation, params))
}

/// The same for MSVC's names, of which LLVM does not know those with an alignment.
fn msvc(name: &str) -> Option<(HeapOperation, Vec<Type>)> {
    let (operator, signature) = name.strip_prefix("??")?.split_once("@YA")?;
    let (allocates, is_array) = match operator {
        "2" | "_U" => (true, operator == "_U"),
        "3" | "_V" => (false, operator == "_V"),
        _ => return None,
    };
    let (pointer, reference, size_t, bits) = match signature.contains("PEAX") {
        true => ("PEAX", "AEB", "_K", 64),
        false => ("PAX", "AB", "I", 32),
    };
    let mut rest = signature.strip_prefix(if allocates { pointer } else { "X" })?;
    let mut params = Vec::new();
    let mut takes = |mangled: &str, ty: Type| {
        rest = rest.strip_prefix(mangled)?;
        params.push(ty);
        Some(params.len() - 1)
    };
    let pointer = takes(pointer, Type::PTR);
    let size = takes(size_t, Type::Int(bits));
    let alignment = takes("W4align_val_t@std@@", Type::Int(bits));
    // The second mention of a namespace is a number.
    let namespace = alignment.map_or("std@@", |_| "1@");
    let nothrow = takes(&format!("{reference}Unothrow_t@{namespace}"), Type::PTR);
    let operation = Operator {
        allocates,
        is_array,
        pointer,
        size,
        alignment,
        nothrow,
    }
    .operation()?;
    let is_standard = allocates || size.and(nothrow).is_none();
    (rest == "@Z" && is_standard).then_some((operation, params))
}

/// An `operator new` or an `operator delete`, with the position of each parameter that it has.
struct Operator {
    allocates: bool,
    is_array: bool,
    pointer: Option<usize>,
    size: Option<usize>,
    alignment: Option<usize>,
    nothrow: Option<usize>,
}

impl Operator {
    fn operation(self) -> Option<HeapOperation> {
        let Operator {
            size, alignment, ..
        } = self;
        let family = match (self.is_array, alignment) {
            (false, None) => Family::New,
            (true, None) => Family::NewArray,
            (false, Some(_)) => Family::AlignedNew,
            (true, Some(_)) => Family::AlignedNewArray,
        };
        match (self.allocates, self.pointer) {
            (true, None) => Some(HeapOperation::Allocate(Allocate {
                family,
                size: size?,
                count: None,
                alignment,
                zeroed: false,
                failure: self
                    .nothrow
                    .map_or(AllocationFailure::Unwind, |_| AllocationFailure::Null),
            })),
            (false, Some(pointer)) => Some(HeapOperation::Free(Free {
                family,
                pointer,
                size,
                alignment,
            })),
            _ => None,
        }
    }
}

fn by_attributes(call: &Call, callee: Option<&Function>) -> Option<HeapOperation> {
    let lists = || [&call.attrs].into_iter().chain(callee.map(|f| &f.attrs));
    let arguments_of = |word| {
        lists().find_map(|list| match list.keyword(word)? {
            Attribute::Other { args, .. } => Some(args.as_deref()?.split(',')),
            _ => None,
        })
    };
    let marked = |word| {
        (0..call.args.len()).find(|&index| {
            let param = callee.and_then(|callee| callee.params.get(index));
            call.args[index].attrs.keyword(word).is_some()
                || param.is_some_and(|param| param.attrs.keyword(word).is_some())
        })
    };
    let is_integer = |index: &usize| {
        let argument = call.args.get(*index);
        argument.is_some_and(|argument| argument.operand.ty.int_bits().is_some())
    };
    let mut kinds: Vec<&str> = arguments_of("allockind")?
        .map(|kind| kind.trim_matches([' ', '"']))
        .filter(|kind| *kind != "aligned")
        .collect();
    kinds.sort_unstable();
    // What it does through any other pointer, such as one to its arena, is not stated.
    let mut pointers = (0..call.args.len()).filter(|&at| call.args[at].operand.ty.is_ptr());
    if pointers.any(|at| Some(at) != marked("allocptr")) {
        return None;
    }
    let family = Family::named(lists().find_map(|list| list.string("alloc-family"))?);
    match kinds[..] {
        ["free"] if call.return_type == Type::Void => Some(HeapOperation::Free(Free {
            family,
            pointer: marked("allocptr").filter(|&index| call.args[index].operand.ty.is_ptr())?,
            size: None,
            alignment: None,
        })),
        ["alloc", contents @ ("uninitialized" | "zeroed")] if call.return_type.is_ptr() => {
            let factors = arguments_of("allocsize")?
                .map(|index| index.trim().parse().ok().filter(is_integer))
                .collect::<Option<Vec<usize>>>()?;
            Some(HeapOperation::Allocate(Allocate {
                family,
                size: *factors.first()?,
                count: factors.get(1).copied(),
                alignment: marked("allocalign").filter(is_integer),
                zeroed: contents == "zeroed",
                failure: AllocationFailure::Null,
            }))
        }
        _ => None,
    }
}
