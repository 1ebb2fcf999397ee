//! What the bodies of callees show beyond their attributes.

use std::cell::RefCell;
use std::rc::Rc;

use relive_ir::world::Opaque;
use relive_ir::{
    Access, Attribute, BlockId, Call, Captures, Coro, Derivation, Function, Intrinsic, LocalId,
    Module, Name, Op, Operand, Use, Value,
};
use relive_spec::machine::is_replaceable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alike::states;
use super::bytes::Bytes;
use super::pointers::steps;
use super::stops::{is_event, is_volatile_transfer, may_end_call};
use crate::lockstep::bodies::is_inexact;

/// A longer chain of calls is not followed.
const MAX_DEPTH: usize = 64;

/// What a callee may do through one pointer, by the distance from it.
#[derive(Clone, Default)]
pub(super) struct Usage {
    /// The bytes that it, or whoever it gives the pointer to, may read before it has written them.
    pub reads: Bytes,
    /// The bytes to which it may write poison.
    pub poisons: Bytes,
    /// The bytes that it has written whenever it returns.
    pub fills: Bytes,
    /// It may keep the pointer, or get at any byte of its object.
    pub keeps: bool,
    /// This holds of the bodies at hand. The linker may pick other copies, which may do anything to memory.
    pub may_differ: bool,
}

impl Usage {
    fn of_access(access: Access, len: Option<u64>, may_poison: bool) -> Usage {
        let Some(len) = len else {
            return Usage::of_anything();
        };
        let bytes_if = |it: bool| Bytes::from(0..if it { len } else { 0 });
        Usage {
            reads: bytes_if(access.reads()),
            poisons: bytes_if(access.writes() && may_poison),
            fills: bytes_if(access.writes()),
            ..Usage::default()
        }
    }

    fn of_anything() -> Usage {
        Usage {
            reads: Bytes::from(0..u64::MAX),
            keeps: true,
            ..Usage::default()
        }
    }

    /// Takes in a use at `offset`, before which the bytes in `filled` have been written.
    fn add(&mut self, used: &Usage, offset: Option<u64>, filled: &Bytes) {
        let is_idle = used.reads.is_empty() && used.poisons.is_empty() && !used.keeps;
        let mut reads = match offset {
            Some(offset) => used.reads.moved_by(offset),
            None => Bytes::from(0..if is_idle { 0 } else { u64::MAX }),
        };
        reads.add(0..offset.filter(|_| used.keeps).unwrap_or(0));
        self.keeps |= used.keeps || (offset.is_none() && !is_idle);
        self.may_differ |= used.may_differ;
        reads.remove_all(filled);
        self.reads.add_all(&reads);
        self.poisons
            .add_all(&used.poisons.moved_by(offset.unwrap_or(0)));
    }
}

pub(super) fn is_plain_constant(value: &Operand) -> bool {
    matches!(
        value.value,
        Value::Int(_) | Value::Float(_) | Value::Null | Value::Zero | Value::Global(_)
    )
}

/// Whether what a call writes through an argument may be poison once it has ended.
pub(super) fn may_leave_dead(module: &Module, call: &Call, index: usize) -> bool {
    let has = |name| (module.stated_attributes(call, index)).any(|it| it.named(name).is_some());
    has("dead_on_return") || (has("dead_on_unwind") && !states(module, call, &Attribute::NoUnwind))
}

/// The byte that `call` leaves in memory, if it is a `memset` and no attribute can make poison of that.
pub(super) fn filler<'c>(module: &Module, call: &'c Call) -> Option<&'c Operand> {
    let byte = call.args.get(1)?;
    let is_plain = Intrinsic::called_by(call) == Some(Intrinsic::MemSet)
        && byte.attrs.named("range").is_none()
        && !may_leave_dead(module, call, 0);
    is_plain.then_some(&byte.operand)
}

/// A function, and the index of one of its parameters.
type Parameter<'a> = (&'a Name, usize);

pub(super) struct Callees<'a> {
    module: &'a Module,
    /// Another definition may replace any body.
    is_interposable: bool,
    /// There is none for a body that is being looked at.
    usages: RefCell<FxHashMap<Parameter<'a>, Option<Rc<Usage>>>>,
    are_quiet: RefCell<FxHashMap<&'a Name, bool>>,
}

impl<'a> Callees<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Callees {
            module,
            is_interposable: (module.properties().iter())
                .any(|it| it.entry.opaque() == Some(Opaque::Interposition)),
            usages: RefCell::default(),
            are_quiet: RefCell::default(),
        }
    }

    pub(super) fn body(&self, call: &Call) -> Option<&'a Function> {
        let callee = self.module.named_by(call).filter(|_| !self.is_interposable);
        callee.filter(|it| {
            !it.is_declaration()
                && !is_replaceable(it.linkage)
                // It may go on after it has returned.
                && !it.ops().any(|op| op.is_coro(Coro::Suspend))
                && it.function_type() == call.function_type()
        })
    }

    /// Whether a call surely resumes no coroutine, frees no frame, and lets no other thread do either.
    pub(super) fn is_quiet(&self, call: &Call) -> bool {
        let Some(callee) = self.body(call) else {
            return false;
        };
        let mut known = self.are_quiet.borrow_mut();
        *known.entry(&callee.name).or_insert_with(|| {
            let (mut pending, mut seen) = (vec![callee], FxHashSet::default());
            while let Some(function) = pending.pop() {
                for op in function.ops().filter(|op| is_event(op)) {
                    match (op, op.as_call().and_then(|it| self.body(it))) {
                        _ if may_end_call(op) => {}
                        (_, Some(body)) => pending.extend(seen.insert(&body.name).then_some(body)),
                        (_, None) => return false,
                    }
                }
            }
            true
        })
    }

    /// What a call does through an argument, if its callee's body says.
    pub(super) fn usage(&self, call: &Call, index: usize) -> Option<Rc<Usage>> {
        self.usage_at(call, index, 0)
    }

    fn usage_at(&self, call: &Call, index: usize, depth: usize) -> Option<Rc<Usage>> {
        let mut usage = self.usage_by_body(call, index, depth)?;
        if may_leave_dead(self.module, call, index) {
            Rc::make_mut(&mut usage).poisons = Bytes::from(0..u64::MAX);
        }
        Some(usage)
    }

    fn usage_by_body(&self, call: &Call, index: usize, depth: usize) -> Option<Rc<Usage>> {
        let callee = self.body(call).filter(|_| depth < MAX_DEPTH)?;
        let is_copied = (self.module.stated_attributes(call, index)).any(|it| it.is_by_value());
        let param = callee.params.get(index).filter(|_| !is_copied)?;
        let key = (&callee.name, index);
        if let Some(known) = self.usages.borrow().get(&key) {
            return known.clone();
        }
        self.usages.borrow_mut().insert(key, None);
        let mut usage = self.usage_in(callee, param.id, depth);
        usage.may_differ |= is_inexact(callee);
        let usage = Rc::new(usage);
        self.usages.borrow_mut().insert(key, Some(usage.clone()));
        Some(usage)
    }

    /// The pointers that are made from a parameter, each with its distance if that is fixed.
    fn derived(&self, function: &Function, param: LocalId) -> FxHashMap<LocalId, Option<u64>> {
        let mut found = FxHashMap::from_iter([(param, Some(0u64))]);
        loop {
            let before = found.clone();
            for instruction in function.instructions() {
                let sources = instruction
                    .op
                    .derived_from(Derivation::ALL)
                    .into_iter()
                    .flatten();
                let mut offsets = sources.filter_map(|it| found.get(&it.as_local()?).copied());
                let (Some(offset), Some(result)) = (offsets.next(), instruction.result) else {
                    continue;
                };
                let moved = match &instruction.op {
                    Op::GetElementPtr { ty, indices, .. } => {
                        let mut steps = steps(self.module, ty, indices).map(Vec::into_iter);
                        let sum = |steps: &mut std::vec::IntoIter<i128>| {
                            steps.try_fold(i128::from(offset?), i128::checked_add)
                        };
                        steps
                            .as_mut()
                            .and_then(sum)
                            .and_then(|it| it.try_into().ok())
                    }
                    _ => None,
                };
                let known = found.entry(result).or_insert(moved);
                *known = known.filter(|&it| moved == Some(it));
            }
            if found == before {
                return found;
            }
        }
    }

    fn usage_in(&self, function: &Function, param: LocalId, depth: usize) -> Usage {
        let (derived, mut usage) = (self.derived(function, param), Usage::default());
        let (mut filled_before, mut fills) = (FxHashMap::default(), None::<Bytes>);
        filled_before.insert(BlockId::ENTRY, Bytes::default());
        let mut pending = vec![BlockId::ENTRY];
        while let Some(block) = pending.pop() {
            let (mut filled, mut if_it_unwinds) = (filled_before[&block].clone(), Bytes::default());
            for op in function[block].instructions.iter().map(|it| &it.op) {
                if_it_unwinds = filled.clone();
                for (operand, how) in op.uses() {
                    if let Some(&offset) = operand.as_local().and_then(|it| derived.get(&it)) {
                        let used = self.usage_by(op, how, depth);
                        usage.add(&used, offset, &if_it_unwinds);
                        filled
                            .add_all(&offset.map(|it| used.fills.moved_by(it)).unwrap_or_default());
                    }
                }
            }
            let end = &function[block].terminator().op;
            if matches!(end, Op::Ret { .. }) {
                fills = Some(fills.map_or_else(|| filled.clone(), |it| it.common(&filled)));
            }
            for next in end.successors() {
                let is_pad = matches!(end, Op::Invoke { unwind, .. } if *unwind == next);
                let (filled, known) = (
                    if is_pad { &if_it_unwinds } else { &filled },
                    filled_before.get(&next),
                );
                let common = known.map_or_else(|| filled.clone(), |it| it.common(filled));
                if known != Some(&common) {
                    filled_before.insert(next, common);
                    pending.push(next);
                }
            }
        }
        usage.fills = fills.unwrap_or_default();
        usage
    }

    fn usage_by(&self, op: &Op, how: Use<'_>, depth: usize) -> Usage {
        let size = |ty| self.module.store_size(ty);
        let (call, index) = match (how, op) {
            (Use::Derive(_) | Use::Compare(_), _) => return Usage::default(),
            (Use::Access(it), Op::Load { ty, .. }) if !it.volatile => {
                return Usage::of_access(it.access, size(ty), false);
            }
            (Use::Access(it), Op::Store { value, .. }) if !it.volatile => {
                return Usage::of_access(it.access, size(&value.ty), !is_plain_constant(value));
            }
            (Use::Argument(call, index), _) if !is_volatile_transfer(op) => (call, index),
            _ => return Usage::of_anything(),
        };
        if Intrinsic::called_by(call).is_some_and(Intrinsic::is_transfer) {
            let len = call.arg(2).and_then(|it| it.as_int()?.try_into().ok());
            let is_plain = filler(self.module, call).is_some_and(is_plain_constant);
            let access = if index == 0 {
                Access::Write
            } else {
                Access::Read
            };
            return Usage::of_access(access, len, !is_plain);
        }
        let mut stated = self.module.stated_attributes(call, index);
        let is_unused = self.module.stated_access(call, index) == Access::None
            && stated.clone().all(|it| !it.is_by_value())
            && stated.any(|it| it.captures() == Captures::NONE);
        match self.usage_at(call, index, depth + 1) {
            Some(usage) => Usage::clone(&usage),
            None if is_unused => Usage::default(),
            None => Usage::of_anything(),
        }
    }
}
