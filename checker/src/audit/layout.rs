//! Layouts that the machine fixes and LLVM leaves open: the spare bits of an integer that does not fill
//! its bytes, and where a coroutine's handle points in the memory that `coro.begin` is given.

use itertools::Itertools;
use relive_ir::{
    Coro, Definitions, Derivation, Function, HeapOperation, Name, Op, Operand, Type, Value,
};
use rustc_hash::FxHashSet;

use super::side::Performer;
use super::{Clear, Pair, Side};

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    if pair.is_unchanged {
        return Ok(());
    }
    no_mixed_widths(pair.target)?;
    let [old, new] = [pair.source, pair.target].map(|side| {
        let uses = side.run.iter().map(|it| FrameUses::of(side, it));
        uses.flatten().collect_vec()
    });
    let of_offset = |uses: &[FrameUses]| uses.iter().map(|it| it.of_offset).sum::<usize>();
    let trades = |new: &FrameUses| {
        let before = pair.counterpart(new.function);
        let is_before = |it: &&FrameUses| before.is_some_and(|f| f.name == it.function.name);
        old.iter().filter(is_before).any(|old| new.trades(old))
    };
    match of_offset(&new) > of_offset(&old) || new.iter().any(trades) {
        true => Err(
            "the target takes a handle for the start of its frame's memory, which is not modelled"
                .into(),
        ),
        false => Ok(()),
    }
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    no_mixed_widths(pair.source)
}

/// An `i1` or the like may be loaded only where it was stored at that type, and its spare bits are
/// unspecified.
fn no_mixed_widths<'a>(side: Side<'a>) -> Clear {
    let is_odd = |ty: &Type| {
        let bits = ty.scalar().int_bits().and(side.module.size_in_bits(ty));
        bits.is_some_and(|bits| bits % 8 != 0)
    };
    for &function in side.run {
        let body = side.body(function);
        let span = |pointer: &'a Operand, ty: &'a Type| {
            let (root, start) = body.root_and_offset(pointer);
            Some((
                root,
                start..start + i128::from(side.module.store_size(ty)?),
                ty,
            ))
        };
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for instruction in function.instructions() {
            match &instruction.op {
                Op::Load { ptr, ty, .. } => loads.extend(span(ptr, ty)),
                Op::Store { ptr, value, .. } => stores.extend(span(ptr, &value.ty)),
                _ => {}
            }
        }
        let mut pairs = [(&loads, &stores), (&stores, &loads)]
            .into_iter()
            .flat_map(|(odd, any)| odd.iter().filter(|it| is_odd(it.2)).cartesian_product(any));
        let mixed = pairs.find(|((root, bytes, ty), (other_root, other_bytes, other_ty))| {
            root == other_root
                && ty != other_ty
                && bytes.start < other_bytes.end
                && other_bytes.start < bytes.end
        });
        if let Some((odd, other)) = mixed {
            return Err(format!(
                "accessing an {} as {} in @{} is not modelled",
                odd.2, other.2, function.name
            ));
        }
    }
    Ok(())
}

/// What an operand is based on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    Handle,
    /// The frame's memory, as `coro.begin` takes it or `coro.free` gives it.
    Memory,
    Other,
}

/// How an unsplit coroutine uses its handle and its frame's memory.
struct FrameUses<'a> {
    function: &'a Function,
    /// How often it uses the memory that `coro.begin` takes, frees the handle, or compares the two.
    of_offset: usize,
    /// Each callee or opcode, with the position of an operand and what that is based on.
    operands: FxHashSet<(&'a str, usize, Basis)>,
}

impl<'a> FrameUses<'a> {
    fn of(side: Side<'a>, function: &'a Function) -> Option<Self> {
        let id = function.ops().find(|it| it.is_coro(Coro::Id))?.as_call()?;
        id.arg(3).filter(|it| it.value == Value::Null)?;
        let begin = function.ops().find(|it| it.is_coro(Coro::Begin))?;
        let definitions = Definitions::new(function);
        let ways = [Derivation::Same, Derivation::Offset, Derivation::Choice];
        let sources = |op: &'a Op| op.derived_from(&ways);
        let memory = begin.as_call()?.arg(1)?;
        let mut given = definitions.bases([memory], sources);
        given.push(memory);
        given.retain(|it| it.as_local().is_some());
        let bases = |operand: &'a Operand| {
            let bases = definitions.bases([operand], sources).into_iter();
            let basis = |base: &'a Operand| match definitions.of(base) {
                Some(op) if op.is_coro(Coro::Begin) => Basis::Handle,
                Some(op) if op.is_coro(Coro::Free) => Basis::Memory,
                _ if given.contains(&base) => Basis::Memory,
                _ => Basis::Other,
            };
            bases
                .filter(|it| it.as_local().is_some())
                .map(basis)
                .collect_vec()
        };
        let (mut of_offset, mut operands) = (0, FxHashSet::default());
        for op in function.ops().filter(|it| !it.is_coro(Coro::Begin)) {
            if let Op::ICmp { .. } = op {
                let compared = op.operands().flat_map(bases).collect_vec();
                let has = |basis| compared.contains(&basis);
                of_offset += usize::from(has(Basis::Handle) && has(Basis::Memory));
                continue;
            }
            if matches!(op, Op::Phi { .. } | Op::Select { .. }) {
                continue;
            }
            let frees_handle = op.as_call().is_some_and(|call| {
                matches!(side.performer(function, call), Performer::Heap(HeapOperation::Free(it))
                    if bases(&call.args[it.pointer].operand).contains(&Basis::Handle))
            });
            of_offset += usize::from(frees_handle || op.operands().any(|it| given.contains(&it)));
            if sources(op).is_none() {
                let callee = op.as_call().and_then(|it| it.callee_name());
                let user = callee.map_or(op.opcode(), Name::as_str);
                for (at, operand) in op.operands().enumerate().filter(|it| it.1.ty.is_ptr()) {
                    operands.extend(bases(operand).into_iter().map(|it| (user, at, it)));
                }
            }
        }
        Some(FrameUses {
            function,
            of_offset,
            operands,
        })
    }

    /// Whether it has the handle where `old` has the memory, or the other way round.
    fn trades(&self, old: &Self) -> bool {
        self.operands
            .difference(&old.operands)
            .any(|&(user, at, basis)| {
                let has = |uses: &Self, basis| uses.operands.contains(&(user, at, basis));
                match basis {
                    Basis::Handle => has(old, Basis::Memory),
                    Basis::Memory => has(old, Basis::Handle),
                    Basis::Other => has(old, Basis::Memory) && !has(self, Basis::Memory),
                }
            })
    }
}
