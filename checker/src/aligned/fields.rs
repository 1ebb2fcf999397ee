//! Markers on fields, which older splits leave on the promise.
//!
//! One that is past the first byte of its object only erases bytes. It does nothing on poison, so it is
//! monotonic only if its base is sure to be defined.

use relive_ir::{
    Argument, Attribute, Call, CastOp, Cfg, Coro, Definitions, Derivation, Function, Intrinsic,
    LocalId, Module, Op, Operand, Value,
};
use relive_spec::machine::heap_operation;
use rustc_hash::FxHashMap;

use super::code::points;
use super::control::allocated_size;
use super::state::Point;

/// The most steps from a marker's operand to its base. A step that cannot be reached may be its own operand.
const MAX_STEPS: usize = 16;

/// What a marker is put on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marked {
    /// An alloca of the function's, as a whole.
    Alloca(LocalId),
    /// A field of an object that the function has made.
    OwnField,
    ForeignField,
    Unknown,
}

struct Bases<'a> {
    module: &'a Module,
    function: &'a Function,
    definitions: Definitions<'a>,
}

/// What each marker of `function` is put on.
pub(super) fn markers(module: &Module, function: &Function) -> FxHashMap<Point, Marked> {
    let bases = Bases {
        module,
        function,
        definitions: Definitions::new(function),
    };
    let dominators = std::cell::LazyCell::new(|| Cfg::new(function).dominators());
    let is_accessed_before = |base: &Operand, (block, at): Point| {
        points(function).any(|((other, place), it)| {
            it.op
                .memory_access()
                .is_some_and(|it| !it.volatile && bases.split(it.pointer).0 == base)
                && if other == block {
                    place < at
                } else {
                    dominators.dominates(other, block)
                }
        })
    };
    let marked = |point: Point, pointer: &Argument| match bases.split(&pointer.operand) {
        (_, 0) => bases
            .one_alloca(&pointer.operand)
            .map_or(Marked::Unknown, Marked::Alloca),
        // It makes poison of a pointer that is in bounds.
        _ if pointer.attrs.keyword("align").is_some() => Marked::Unknown,
        (base, _) if bases.is_made(base, MAX_STEPS) => Marked::OwnField,
        (base, _)
            if bases.is_dereferenceable_parameter(base) || is_accessed_before(base, point) =>
        {
            Marked::ForeignField
        }
        _ => Marked::Unknown,
    };
    let markers = points(function).filter(|it| it.1.op.is_marker());
    markers
        .filter_map(|(point, it)| Some((point, marked(point, it.op.as_call()?.args.last()?))))
        .collect()
}

/// Whether the marker at `point` may start the promise of a coroutine that has not been split.
pub(super) fn may_start_a_promise(function: &Function, (block, at): Point, marked: Marked) -> bool {
    marked == Marked::ForeignField
        && function[block].instructions[at].op.intrinsic() == Some(Intrinsic::LifetimeStart)
}

impl<'a> Bases<'a> {
    /// A base, and how far forwards `pointer` is from it within one object.
    fn split<'p>(&self, mut pointer: &'p Operand) -> (&'p Operand, i64)
    where
        'a: 'p,
    {
        let mut offset = 0_i64;
        for _ in 0..MAX_STEPS {
            let (base, step) = match self.definitions.of(pointer) {
                Some(Op::Cast {
                    op: CastOp::Bitcast,
                    value,
                    ..
                }) => (value, 0),
                Some(
                    op @ Op::GetElementPtr {
                        ty,
                        base,
                        indices,
                        flags,
                        ..
                    },
                ) => match self.module.constant_offset(ty, indices) {
                    _ if op.derivation() == Some(Derivation::Same) => (base, 0),
                    Some(step @ 1..)
                        if flags.inbounds
                            && self.module.constant_offset(ty, &indices[..1]) >= Some(0) =>
                    {
                        (base, step)
                    }
                    _ => break,
                },
                _ => break,
            };
            (pointer, offset) = (base, offset.saturating_add(step));
        }
        (pointer, offset)
    }

    fn one_alloca(&self, pointer: &Operand) -> Option<LocalId> {
        let copied = |op| match op {
            &Op::Select { .. } => None,
            _ => Op::derived_from(op, &[Derivation::Same, Derivation::Choice]),
        };
        let [base] = self.definitions.bases([pointer], copied)[..] else {
            return None;
        };
        base.as_local()
            .filter(|_| matches!(self.definitions.of(base), Some(Op::Alloca { .. })))
    }

    /// Whether the token `id` is that of a coroutine that has its clones.
    fn is_split(&self, id: &Operand) -> bool {
        let clones = self.definitions.of(id).and_then(|it| it.as_call()?.arg(3));
        clones.is_some_and(|it| it.value != Value::Null)
    }

    /// Whether `pointer` is null, or a defined pointer to new memory.
    fn is_made(&self, pointer: &Operand, depth: usize) -> bool {
        let is_made = |it: &Operand| {
            depth > 0
                && matches!(self.split(it), (base, 0) if base.value == Value::Null || self.is_made(base, depth / 2))
        };
        match self.definitions.of(pointer) {
            Some(Op::Alloca { .. }) => true,
            Some(op @ Op::Phi { .. }) => op.operands().all(is_made),
            Some(op) => op
                .as_call()
                .is_some_and(|call| match op.is_coro(Coro::Begin) {
                    true => {
                        call.arg(0).is_some_and(|it| self.is_split(it))
                            && call.arg(1).is_some_and(is_made)
                            && call
                                .return_attrs
                                .iter()
                                .all(|it| matches!(it, Attribute::NoAlias | Attribute::NonNull))
                    }
                    false => self.gives_new_memory(call),
                }),
            None => false,
        }
    }

    /// Any other result may lie outside its object, so that a step from it is poison.
    fn gives_new_memory(&self, call: &Call) -> bool {
        let (attrs, heap) = (
            &call.return_attrs,
            heap_operation(self.module, self.function, call),
        );
        let callee = self
            .module
            .named_by(call)
            .filter(|it| it.function_type() == call.function_type());
        let lists = [&call.attrs].into_iter().chain(callee.map(|it| &it.attrs));
        let is_allocation = heap.is_some() || allocated_size(call, lists, None) > Some(0);
        attrs.has(&Attribute::NoAlias)
            && (attrs.iter().any(Attribute::implies_dereferenceable)
                || (is_allocation && attrs.has(&Attribute::NoUndef)))
    }

    fn is_dereferenceable_parameter(&self, pointer: &Operand) -> bool {
        let mut params = self.function.params.iter();
        params.any(|it| {
            Some(it.id) == pointer.as_local()
                && it.attrs.iter().any(Attribute::implies_dereferenceable)
        })
    }
}
