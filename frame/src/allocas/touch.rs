//! What each instruction does to an alloca, found by following the pointers derived from it.

use std::collections::BTreeSet;

use relive_ir::{
    Attribute, Attributes, Call, CaptureSet, CastOp, LocalId, Module, Op, Operand, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Node;
use crate::intrinsic::Intrinsic;
use crate::program::{Program, Use};

/// How many allocas are followed through one value. Any further one counts as escaping there, which
/// keeps the work linear.
const MAX_TARGETS: u8 = 16;

/// What an instruction does to an object. Those of one instruction happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Touch {
    Read,
    /// A write that may leave some bytes as they were.
    Write,
    Overwrite,
    Compare,
    Escape,
    Start,
    /// A start on a pointer that may be to this object.
    MayStart,
    End,
    /// The `alloca` instruction, whose object holds nothing yet.
    Allocate,
    NamePromise,
}

/// Everything that is done to one alloca.
#[derive(Default)]
pub(super) struct Usage {
    /// Sorted.
    pub(super) touches: Vec<(Node, Touch)>,
    /// Pointers into it that can be computed again from the alloca.
    pub(super) offsets: Vec<LocalId>,
    /// Other values that may hold its address.
    pub(super) aliases: Vec<LocalId>,
    /// Allocas that may hold its address, and let it go no further.
    pub(super) cells: BTreeSet<LocalId>,
}

impl Usage {
    pub(super) fn find(&self, wanted: impl Fn(Node, Touch) -> bool) -> Option<Node> {
        let found = self
            .touches
            .iter()
            .find(|&&(node, touch)| wanted(node, touch));
        found.map(|&(node, _)| node)
    }

    pub(super) fn has(&self, wanted: Touch) -> bool {
        self.find(|_, touch| touch == wanted).is_some()
    }
}

/// What is known about a value that was derived from an alloca.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointer {
    FirstByte,
    Inside,
    /// It may be, or contain, a pointer into the object.
    Maybe,
}

pub(super) struct Tracker<'a, 'f> {
    module: &'a Module,
    program: &'a Program<'f>,
    uses: Vec<Vec<Use<'f>>>,
    targets: Vec<u8>,
    /// The allocas that are only loaded, stored to and marked.
    cells: FxHashSet<LocalId>,
}

/// The search from one alloca.
struct Trace {
    size: Option<u64>,
    usage: Usage,
    derived: FxHashMap<LocalId, Pointer>,
    pending: Vec<LocalId>,
    /// Each `icmp`, with its other operand.
    comparisons: Vec<(Node, Option<LocalId>)>,
}

impl<'a, 'f> Tracker<'a, 'f> {
    pub(super) fn new(
        module: &'a Module,
        program: &'a Program<'f>,
        allocas: &[LocalId],
        is_reachable: impl Fn(Node) -> bool,
    ) -> Self {
        let mut uses = vec![Vec::new(); program.function.locals.len()];
        for &site in program.uses.iter().filter(|site| is_reachable(site.node)) {
            uses[site.local.index()].push(site);
        }
        let is_marker = |site: &Use| {
            let intrinsic = program.intrinsic(site.node);
            matches!(
                intrinsic,
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
            )
        };
        let is_plain = |site: &Use| match (&site.user.op, site.user.result) {
            (Op::Load { .. }, _) => true,
            (Op::Store { .. }, _) => site.position == 1,
            // With typed pointers a marker takes a cast.
            (Op::Cast { .. }, Some(cast)) => uses[cast.index()].iter().all(is_marker),
            _ => is_marker(site),
        };
        let cells = allocas
            .iter()
            .filter(|a| uses[a.index()].iter().all(is_plain));
        Tracker {
            module,
            program,
            cells: cells.copied().collect(),
            targets: vec![0; uses.len()],
            uses,
        }
    }

    pub(super) fn usage(&mut self, alloca: LocalId) -> Usage {
        let node = self.program.definition(alloca);
        let mut trace = Trace {
            size: self.program.op(node).and_then(|op| self.allocated_size(op)),
            usage: Usage::default(),
            derived: FxHashMap::from_iter([(alloca, Pointer::FirstByte)]),
            pending: vec![alloca],
            comparisons: Vec::new(),
        };
        trace.usage.touches.push((node, Touch::Allocate));
        while let Some(value) = trace.pending.pop() {
            let pointer = trace.derived[&value];
            for index in 0..self.uses[value.index()].len() {
                self.visit(&mut trace, self.uses[value.index()][index], pointer);
            }
        }
        let mut usage = trace.usage;
        // Comparing two pointers into one object says nothing about where it is.
        for (node, other) in trace.comparisons {
            if other.is_none_or(|other| !trace.derived.contains_key(&other)) {
                usage.touches.push((node, Touch::Compare));
            }
        }
        usage.touches.sort_unstable();
        usage
    }

    fn allocated_size(&self, op: &Op) -> Option<u64> {
        let Op::Alloca { ty, count, .. } = op else {
            return None;
        };
        let count = count.as_ref().map_or(Some(1), Operand::as_int)?;
        match u64::try_from(count).ok()? {
            1 => self.module.store_size(ty),
            count => self.module.alloc_size(ty)?.checked_mul(count),
        }
    }

    fn visit(&mut self, trace: &mut Trace, site: Use, pointer: Pointer) {
        let touches: &[Touch] = match (&site.user.op, site.position) {
            (Op::Load { .. }, _) => &[Touch::Read],
            (Op::Store { value, .. }, 1) => {
                let length = self.module.store_size(&value.ty).map(u128::from);
                &[trace.write(pointer, length)]
            }
            (Op::Store { ptr, .. }, _) => return self.store_address(trace, site, ptr),
            (Op::AtomicRmw { .. } | Op::CmpXchg(_) | Op::VaArg { .. }, 0) => {
                &[Touch::Read, Touch::Write]
            }
            (Op::ICmp { lhs, rhs, .. }, position) => {
                let other = if position == 0 { rhs } else { lhs };
                if other.value != Value::Null {
                    trace.comparisons.push((site.node, other.as_local()));
                }
                &[]
            }
            (Op::ExtractValue { .. }, _) if !self.may_hold_pointer(site) => &[],
            (op, _) => match (derivation(op, site.position, pointer), op.as_call()) {
                (Some(pointer), _) => return self.derive(trace, site, pointer),
                (_, Some(call)) => return self.pass_to(trace, site, pointer, call),
                _ => &[Touch::Escape],
            },
        };
        trace.touch(site, touches);
    }

    /// The length in a pair of pointer and length is not derived from the pointer.
    fn may_hold_pointer(&self, site: Use) -> bool {
        let ty = site
            .user
            .result
            .map(|result| &self.program.function[result].ty);
        !matches!(ty, Some(Type::Int(_) | Type::Float(_)))
    }

    /// Follows the result of `site`.
    fn derive(&mut self, trace: &mut Trace, site: Use, pointer: Pointer) {
        let Some(result) = site.user.result.filter(|r| !trace.derived.contains_key(r)) else {
            return;
        };
        if !self.admit_target(result) {
            return trace.touch(site, &[Touch::Escape]);
        }
        trace.derived.insert(result, pointer);
        trace.pending.push(result);
        match pointer {
            Pointer::Maybe => trace.usage.aliases.push(result),
            _ => trace.usage.offsets.push(result),
        }
    }

    fn admit_target(&mut self, holder: LocalId) -> bool {
        let targets = &mut self.targets[holder.index()];
        *targets = targets.saturating_add(1);
        *targets <= MAX_TARGETS
    }

    /// Unoptimised code keeps each pointer variable in an alloca. Loads from one are aliases.
    fn store_address(&mut self, trace: &mut Trace, site: Use, destination: &Operand) {
        let cell = destination
            .as_local()
            .filter(|cell| self.cells.contains(cell));
        match cell {
            Some(cell) if trace.usage.cells.contains(&cell) => {}
            Some(cell) if self.admit_target(cell) => {
                trace.usage.cells.insert(cell);
                for index in 0..self.uses[cell.index()].len() {
                    let reader = self.uses[cell.index()][index];
                    match &reader.user.op {
                        Op::Load { ty, .. } if ty.is_ptr() => {
                            self.derive(trace, reader, Pointer::Maybe)
                        }
                        Op::Load { .. } => trace.touch(reader, &[Touch::Escape]),
                        _ => {}
                    }
                }
            }
            _ => trace.touch(site, &[Touch::Escape]),
        }
    }

    fn pass_to(&mut self, trace: &mut Trace, site: Use, pointer: Pointer, call: &Call) {
        let index = site
            .position
            .checked_sub(1)
            .filter(|&i| i < call.args.len());
        let touches: &[Touch] = match (self.program.intrinsic(site.node), index, pointer) {
            (Some(Intrinsic::Id), Some(1), _) => &[Touch::NamePromise],
            (Some(Intrinsic::LifetimeStart), _, Pointer::FirstByte) => &[Touch::Start],
            (Some(Intrinsic::LifetimeStart), ..) => &[Touch::MayStart],
            (Some(Intrinsic::LifetimeEnd), _, Pointer::FirstByte) => &[Touch::End],
            (Some(Intrinsic::LifetimeEnd | Intrinsic::Assume), ..) => &[],
            (Some(Intrinsic::Fill), Some(0), _) => {
                let length = call.args.get(2).and_then(|arg| arg.operand.as_int());
                &[trace.write(pointer, length)]
            }
            (Some(Intrinsic::Fill), Some(1), _) => &[Touch::Read],
            (_, Some(index), _) => return self.pass_as_argument(trace, site, call, index),
            _ => &[Touch::Read, Touch::Write, Touch::Escape],
        };
        trace.touch(site, touches);
    }

    /// A callee does whatever the attributes of both the call and the declaration allow.
    fn pass_as_argument(&mut self, trace: &mut Trace, site: Use, call: &Call, index: usize) {
        let none = Attributes::default();
        let callee = call
            .callee_name()
            .and_then(|name| self.module.function(name));
        let parameter = callee.and_then(|callee| callee.params.get(index));
        let both = [
            &call.args[index].attrs,
            parameter.map_or(&none, |p| &p.attrs),
        ];
        if both
            .iter()
            .any(|attrs| attrs.iter().any(|a| matches!(a, Attribute::ByVal(_))))
        {
            return trace.touch(site, &[Touch::Read]);
        }
        let access = both.iter().fold(
            super::memory_effects(self.module, call).argmem,
            |access, attrs| access.intersect(attrs.pointer_access()),
        );
        let captures = both.map(Attributes::captures);
        let grants_access = |set: CaptureSet| set.read_provenance;
        let returns = captures.iter().all(|c| grants_access(c.ret));
        let effects = [
            (access.reads(), Touch::Read),
            (access.writes(), Touch::Write),
            (
                captures.iter().all(|c| grants_access(c.other)),
                Touch::Escape,
            ),
            (captures.iter().all(|c| c.other.address), Touch::Compare),
            (
                !returns && captures.iter().all(|c| c.ret.address),
                Touch::Compare,
            ),
        ];
        for (_, touch) in effects.into_iter().filter(|&(happens, _)| happens) {
            trace.touch(site, &[touch]);
        }
        if returns && !captures.iter().all(|c| grants_access(c.other)) {
            self.derive(trace, site, Pointer::Maybe);
        }
    }
}

impl Trace {
    fn touch(&mut self, site: Use, touches: &[Touch]) {
        let located = touches.iter().map(|&touch| (site.node, touch));
        self.usage.touches.extend(located);
    }

    fn write(&self, pointer: Pointer, length: Option<u128>) -> Touch {
        match (pointer, length, self.size) {
            (Pointer::FirstByte, Some(length), Some(size)) if length >= size.into() => {
                Touch::Overwrite
            }
            _ => Touch::Write,
        }
    }
}

/// What the result of `op` is, if it only passes on the pointer in its operand at `position`.
fn derivation(op: &Op, position: usize, pointer: Pointer) -> Option<Pointer> {
    match op {
        Op::Cast {
            op: CastOp::Bitcast | CastOp::AddrSpaceCast,
            ..
        }
        | Op::Freeze { .. } => Some(pointer),
        Op::GetElementPtr { indices, .. } if position == 0 => {
            let stays = indices.iter().all(|index| index.as_int() == Some(0));
            Some(match pointer {
                Pointer::FirstByte if !stays => Pointer::Inside,
                _ => pointer,
            })
        }
        Op::Phi { .. }
        | Op::Select { .. }
        | Op::InsertValue { .. }
        | Op::ExtractValue { .. }
        | Op::InsertElement { .. }
        | Op::ExtractElement { .. }
        | Op::ShuffleVector { .. } => Some(Pointer::Maybe),
        _ => None,
    }
}
