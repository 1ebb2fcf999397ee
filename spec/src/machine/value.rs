//! Values, and how operands and constants become them.

use relive_ir::{Linkage, Name, Operand, Type, Value as Constant};

use super::world::{Extent, Global, GlobalKind, LAST_GLOBAL, THREAD_BITS};
use super::{Entrance, Machine, Outcome, unsupported};
use crate::Rule;
use crate::model::Identity;
use relive_term::{MAX_WIDTH, Scalar, Term, origin};

/// The most scalars in one aggregate value.
const MAX_LEAVES: u64 = 1 << 16;

/// The value of an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Scalar(Scalar),
    /// A struct, an array or a vector. `void` and most tokens are empty ones.
    Aggregate(Vec<Value>),
}

/// The type of one scalar of a value, and its place when the value is in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub offset: u64,
    pub width: u32,
    pub is_pointer: bool,
}

impl Leaf {
    pub(super) fn size(self) -> u64 {
        self.width.div_ceil(8).into()
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Value {
        Value::Scalar(scalar)
    }
}

impl Value {
    pub(super) const VOID: Value = Value::Aggregate(Vec::new());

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

    pub(super) fn scalar(&self) -> Outcome<Scalar> {
        match self {
            Value::Scalar(scalar) => Ok(*scalar),
            Value::Aggregate(_) => unsupported("a vector or an aggregate in this place"),
        }
    }

    pub(super) fn fields(self) -> Vec<Value> {
        match self {
            Value::Aggregate(fields) => fields,
            scalar => vec![scalar],
        }
    }

    pub(super) fn try_map(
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
    pub(super) fn zip(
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

pub(super) fn null() -> Scalar {
    Scalar::pointer(Term::word(0), origin::constant(0))
}

impl Machine<'_, '_> {
    /// Builds a value of type `ty` from its scalars.
    pub(super) fn build(&self, ty: &Type, mut leaf: impl FnMut(Leaf) -> Scalar) -> Outcome<Value> {
        self.build_at(ty, 0, MAX_LEAVES, &mut leaf)
    }

    fn build_at(
        &self,
        ty: &Type,
        offset: u64,
        room: u64,
        leaf: &mut impl FnMut(Leaf) -> Scalar,
    ) -> Outcome<Value> {
        let module = self.program.module;
        let mut scalar = |width, is_pointer| {
            Ok(leaf(Leaf {
                offset,
                width,
                is_pointer,
            })
            .into())
        };
        let fields: Vec<(&Type, u64)> = match module.resolve(ty) {
            Type::Void | Type::Token | Type::Metadata => Vec::new(),
            &Type::Int(width @ 1..=MAX_WIDTH) => return scalar(width, false),
            Type::Float(kind) => return scalar(kind.bits(), false),
            Type::Ptr(pointer) if pointer.address_space == 0 => return scalar(64, true),
            Type::Struct { fields, .. } if fields.len() as u64 <= room => fields
                .iter()
                .zip(module.field_offsets(ty).unwrap_or_default())
                .collect(),
            Type::Array { len, element } if *len <= room => {
                let stride = self.size_of(element)?;
                (0..*len)
                    .map(|index| (&**element, index * stride))
                    .collect()
            }
            Type::Vector {
                len,
                scalable: false,
                element,
            } if u64::from(*len) <= room => {
                let stride = module.store_size(element).unwrap_or(0);
                (0..u64::from(*len))
                    .map(|index| (&**element, index * stride))
                    .collect()
            }
            _ => return unsupported(format_args!("a value of type {ty}")),
        };
        let room = room / (fields.len() as u64).max(1);
        let fields = fields
            .into_iter()
            .map(|(ty, at)| self.build_at(ty, offset + at, room, leaf));
        Ok(Value::Aggregate(fields.collect::<Outcome<_>>()?))
    }

    pub(super) fn leaves(&self, ty: &Type) -> Outcome<Vec<Leaf>> {
        let mut leaves = Vec::new();
        self.build(ty, |leaf| {
            leaves.push(leaf);
            null()
        })?;
        Ok(leaves)
    }

    /// Whether `ty` holds a vector whose lanes are not whole bytes, and so share bytes in memory.
    pub(super) fn has_packed_lanes(&self, ty: &Type) -> bool {
        let module = self.program.module;
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(ty) = pending.pop() {
            match module.resolve(ty) {
                Type::Vector { element, .. }
                    if module
                        .size_in_bits(element)
                        .is_none_or(|bits| bits % 8 != 0) =>
                {
                    return true;
                }
                Type::Array { element, .. } => pending.push(element),
                whole @ Type::Struct { fields, .. }
                    if !seen.contains(&std::ptr::from_ref(whole)) =>
                {
                    seen.push(whole);
                    pending.extend(fields.iter());
                }
                _ => {}
            }
        }
        false
    }

    /// A number of bytes or elements, which `rule` needs to be well defined.
    pub(super) fn count(&mut self, count: Scalar, rule: Rule) -> Outcome<Term> {
        if count.bits.width() > 64 {
            return unsupported("a size that is wider than a pointer");
        }
        Ok(self.well_defined(count, rule)?.bits.resize(64))
    }

    /// The distance between the elements of an array of `ty`.
    pub(super) fn size_of(&self, ty: &Type) -> Outcome<u64> {
        let size = self
            .program
            .module
            .alloc_size(ty)
            .filter(|&size| size < 1 << 62);
        size.map_or_else(|| unsupported(format_args!("the size of {ty}")), Ok)
    }

    pub(super) fn scalar(&mut self, operand: &Operand) -> Outcome<Scalar> {
        self.operand(operand)?.scalar()
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Outcome<Value> {
        let value = self.evaluate(operand)?;
        if let (Value::Scalar(pointer), true) = (&value, operand.ty.is_ptr()) {
            self.keep_out_of_lent_blocks(*pointer)?;
        }
        Ok(value)
    }

    /// **[value.undef]** Each use of an operand sees its undef bits anew.
    fn evaluate(&mut self, operand: &Operand) -> Outcome<Value> {
        let ty = &operand.ty;
        match &operand.value {
            Constant::Local(local) => match self.frame().values.get(local) {
                Some(value) if !self.world.applies(Rule::UndefPerUse) => Ok(value.clone()),
                Some(value) => value.try_map(&mut |scalar| Ok(scalar.used_again())),
                // Only an activation that has overtaken another finds a value missing.
                None => self.build(ty, |leaf| Scalar::poison(leaf.width)),
            },
            Constant::Global(name) => Ok(self.global(name)?.into()),
            Constant::Int(bits) | Constant::Float(bits) => self.build(ty, |leaf| {
                Scalar::defined(Term::constant(leaf.width, *bits))
            }),
            Constant::Null | Constant::Zero => self.build(ty, |leaf| {
                if leaf.is_pointer {
                    null()
                } else {
                    Scalar::defined(Term::constant(leaf.width, 0))
                }
            }),
            Constant::Undef => self.build(ty, |leaf| Scalar::defined(Term::undef(leaf.width))),
            Constant::Poison => self.build(ty, |leaf| Scalar::poison(leaf.width)),
            Constant::TokenNone | Constant::Metadata(_) => Ok(Value::VOID),
            Constant::Aggregate(fields) => Ok(Value::Aggregate(
                fields
                    .iter()
                    .map(|field| self.operand(field))
                    .collect::<Outcome<_>>()?,
            )),
            Constant::Splat(element) => {
                let element = self.scalar(element)?;
                self.build(ty, |_| element.used_again())
            }
            Constant::Bytes(bytes) => {
                let byte = |&byte: &u8| Scalar::defined(Term::constant(8, byte.into())).into();
                Ok(Value::Aggregate(bytes.iter().map(byte).collect()))
            }
            Constant::Expr(op) => self.compute(op),
            Constant::InlineAsm(_) => unsupported("inline assembly"),
            _ => unsupported(format_args!("this constant of type {ty}")),
        }
    }

    /// **[thread.identity]** The thread that `readnone` results and thread-local addresses see.
    pub(super) fn thread(&self, always_varies: bool) -> Term {
        let varies = always_varies || self.world.model.threads.identity == Identity::MayChange;
        let running = self
            .state
            .strands
            .last()
            .filter(|_| varies && self.world.applies(Rule::Thread));
        running.map_or_else(|| Term::constant(THREAD_BITS, 0), |strand| strand.thread)
    }

    pub(super) fn global(&mut self, name: &Name) -> Outcome<Scalar> {
        let module = self.program.module;
        if let Some(alias) = module.alias(name) {
            return match alias.target.as_global() {
                Some(target)
                    if !alias.is_ifunc
                        && !super::call::is_replaceable(alias.linkage)
                        && stays_with(module, alias.linkage, target)
                        && module.alias(target).is_none() =>
                {
                    self.global(target)
                }
                _ => unsupported(format_args!("the alias @{name}")),
            };
        }
        let Some(variable) = module.global(name) else {
            if module
                .function(name)
                .is_some_and(|function| function.linkage == Linkage::ExternWeak)
            {
                return unsupported(format_args!("the extern_weak function @{name}"));
            }
            return self.code_pointer(name, GlobalKind::Function);
        };
        if variable.linkage == Linkage::ExternWeak || variable.address_space != 0 {
            return unsupported(format_args!("the linkage or address space of @{name}"));
        }
        if self.program.noop_frames.contains(name) {
            return self.noop_frame();
        }
        let thread = variable.thread_local.map(|_| self.thread(false));
        let global = Global::of(module, variable);
        if !self.world.is_general() && global.size >> super::BLOCK_BITS != 0 {
            return unsupported(format_args!(
                "a counterexample with a global as large as @{name}"
            ));
        }
        self.declared(name, global, thread)
    }

    pub(super) fn code_pointer(&self, name: &Name, kind: GlobalKind) -> Outcome<Scalar> {
        self.declared(
            name,
            Global {
                kind,
                size: 0,
                extent: Extent::Exact,
                align: 1,
            },
            None,
        )
    }

    pub(super) fn entry_pointer(&self, entry: Entrance) -> Outcome<Scalar> {
        let name = match entry {
            Entrance::Resume => "<resume>",
            Entrance::Destroy => "<destroy>",
        };
        self.code_pointer(&name.into(), GlobalKind::Entry(entry))
    }

    pub(super) fn declared(
        &self,
        name: &Name,
        global: Global,
        thread: Option<Term>,
    ) -> Outcome<Scalar> {
        match self.world.declare(name, || global) {
            number if number > LAST_GLOBAL => {
                unsupported(format_args!("using over {LAST_GLOBAL} globals"))
            }
            number => Ok(self.world.global_pointer(number, thread)),
        }
    }
}

impl Global {
    pub fn of(module: &relive_ir::Module, variable: &relive_ir::Global) -> Global {
        // Nothing is known of the size of a declaration whose type is opaque or empty.
        let known = module
            .alloc_size(&variable.ty)
            .filter(|&size| size > 0 || variable.initializer.is_some());
        let is_final =
            variable.initializer.is_some() && !super::call::is_replaceable(variable.linkage);
        Global {
            kind: if variable.constant {
                GlobalKind::Constant
            } else {
                GlobalKind::Variable
            },
            size: known.unwrap_or(1 << 20).min((1 << 62) - 1),
            extent: match known {
                None => Extent::Unknown,
                Some(_) if is_final => Extent::Exact,
                Some(_) => Extent::AtLeast,
            },
            align: variable
                .align
                .or_else(|| module.abi_align(&variable.ty))
                .unwrap_or(1)
                .max(1),
        }
    }
}

/// Whether an alias of this linkage is `target` whichever definitions the linker picks. It names this
/// module's, even where `target` comes to name another.
fn stays_with(module: &relive_ir::Module, alias: Linkage, target: &Name) -> bool {
    let has_copies = |it| {
        matches!(
            it,
            Linkage::LinkOnceOdr | Linkage::WeakOdr | Linkage::AvailableExternally
        )
    };
    let linkage = (module.global(target).map(|it| it.linkage))
        .or(module.function(target).map(|it| it.linkage));
    linkage.is_some_and(|it| {
        !super::call::is_replaceable(it) && (has_copies(it) || !has_copies(alias))
    })
}
