//! What the attributes of a call and of its callee say.

use std::rc::Rc;

use relive_ir::world::Opaque;
use relive_ir::{
    Access, Attribute, Attributes, Call, CaptureSet, Coro, Function, HeapOperation,
    ImpliedAttributes, Intrinsic, MemoryEffects, TailKind, Unmodelled,
};
use relive_spec::machine::heap_operation;

use super::coroutine::is_after_split;
use crate::aligned::code::Code;
use crate::aligned::interface::is_binding;
use crate::aligned::state::Pair;
use crate::aligned::traits::{Traits, initializes};
use crate::aligned::value::{Kind, Limit, Node, Terms, max_offset};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::audit::{Place, Promise, Signature};
use crate::setting::Side;

/// Intrinsics without a model that mean the same in whichever function they stand.
const MOVABLE: [&str; 9] = [
    "invariant.",
    "objectsize",
    "is.constant",
    "prefetch",
    "scmp",
    "ucmp",
    "ptrmask",
    "vector.reduce.",
    "x86.sse2.pause",
];
/// Those that may change how other code runs.
const UNRULY: [&str; 6] = ["eh.", "call.", "experimental.", "seh.", "gc", "localescape"];

pub(crate) struct Parameter {
    pub terms: Terms,
    pub access: Access,
    pub captured: CaptureSet,
    /// The callee may keep a pointer that it can use.
    pub is_kept: bool,
    pub is_copied: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    /// An intrinsic of a coroutine that has been split.
    AfterSplit,
    /// The library's `strlen`.
    StringLength,
}

pub(crate) struct Site<'a> {
    pub call: &'a Call,
    pub callee: Node,
    /// The callee as the source's module has it, unless it has a contract for the target to keep. One that has
    /// changed is aligned in its turn, with its attributes.
    pub declared: Option<&'a Function>,
    pub intrinsic: Option<Intrinsic>,
    implied: Option<ImpliedAttributes>,
    /// The call of an intrinsic says no more than its terms, and than what LLVM gives the intrinsic.
    pub has_plain_attributes: bool,
    pub gives_poison: bool,
    pub special: Option<Special>,
    pub heap: Option<HeapOperation>,
    pub effects: MemoryEffects,
    pub result: Terms,
    pub params: Vec<Parameter>,
}

impl<'a> Site<'a> {
    /// LLVM ignores what the declaration of an intrinsic spells out.
    fn inherent(&self, place: Place) -> Option<&Attributes> {
        match (&self.implied, place) {
            (Some(implied), Place::Function) => Some(&implied.function),
            (Some(implied), Place::Result) => Some(&implied.result),
            (Some(implied), Place::Param(index)) => implied.params.get(index),
            (None, _) => self
                .declared
                .filter(|it| !Intrinsic::is_reserved(&it.name))?
                .at(place),
        }
    }

    pub(crate) fn lists(&self, place: Place) -> impl Iterator<Item = &Attributes> + Clone {
        self.call.at(place).into_iter().chain(self.inherent(place))
    }

    pub(crate) fn has(&self, place: Place, attribute: &Attribute) -> bool {
        self.lists(place).any(|it| it.has(attribute))
    }

    pub(crate) fn makes(&self, promise: Promise<'_>) -> bool {
        let all = || {
            Attributes(
                self.lists(promise.place)
                    .flat_map(|it| it.iter().cloned())
                    .collect(),
            )
        };
        self.has(promise.place, promise.attribute) || promise.is_among(&all())
    }

    pub(crate) fn is_after_split(&self) -> bool {
        self.special == Some(Special::AfterSplit)
    }

    pub(crate) fn measures_string(&self) -> bool {
        self.special == Some(Special::StringLength)
    }

    /// Whether the arguments are passed just as the callee declares.
    pub(crate) fn passes_as_declared(&self) -> bool {
        let mut binding = self
            .call
            .attributes()
            .filter(|&it| matches!(it.place, Place::Param(_)) && is_binding(it));
        self.declared
            .is_some_and(|callee| binding.all(|it| it.is_made_by(callee)))
    }

    pub(crate) fn may_unwind(&self) -> bool {
        !self.has(Place::Function, &Attribute::NoUnwind)
    }

    pub(crate) fn surely_returns(&self) -> bool {
        !self.may_unwind() && self.has(Place::Function, &Attribute::WillReturn)
    }

    /// Whether it only computes its result from its arguments and its thread.
    pub(crate) fn is_pure(&self) -> bool {
        self.intrinsic.is_none()
            && !self.gives_poison
            && self.surely_returns()
            && self.effects == MemoryEffects::NONE
            && self.params.iter().all(|it| !it.is_copied)
    }

    /// Whether the call has its callee's convention, and no attribute that the callee lacks, its terms aside.
    pub(crate) fn says_only_what_is_declared(&self) -> bool {
        let is_declared = |it: Promise<'_>| {
            Terms::cover(it.attribute)
                || it.entry().is_hint()
                || self
                    .inherent(it.place)
                    .is_some_and(|list| it.is_among(list))
        };
        self.declared
            .is_some_and(|it| it.calling_convention == self.call.calling_convention)
            && self.call.attributes().all(is_declared)
            && self.call.fast_math == Default::default()
            && self.call.tail != Some(TailKind::MustTail)
            && self.result.readable_unless_null == 0
    }

    pub(crate) fn coro(&self) -> Option<Coro> {
        match self.intrinsic? {
            Intrinsic::Coro(coro) => Some(coro),
            _ => None,
        }
    }

    /// The attributes by which the target's call `other` may do less than this one, or something else. Terms and
    /// the ways of ending are compared as the two run.
    pub(crate) fn unmatched<'s>(
        &'s self,
        other: &'s Site<'a>,
    ) -> impl Iterator<Item = Promise<'s>> {
        let is_run = |it: &Promise<'_>| {
            let is_of_copy = matches!(it.place, Place::Param(at) if other.params[at].is_copied)
                && it.attribute.name().starts_with("dereferenceable");
            (Terms::cover(it.attribute) && !is_of_copy)
                || matches!(it.attribute, Attribute::NoUnwind | Attribute::NoReturn)
        };
        let is_free = move |it: &Promise<'_>| {
            (it.entry().is_hint() && it.attribute.name() != "elementtype") || is_run(it)
        };
        let added = other
            .call
            .attributes()
            .filter(move |it| !self.makes(*it) && !is_free(it));
        let is_needed = |it: &Promise<'_>| is_binding(*it) || it.attribute.name() == "elementtype";
        added.chain(
            self.call
                .attributes()
                .filter(move |it| !other.makes(*it) && is_needed(it)),
        )
    }
}

/// How many bytes `call` gives, unless it gives null. `lists` are its attributes and its callee's.
pub(crate) fn allocated_size<'l>(
    call: &Call,
    mut lists: impl Iterator<Item = &'l Attributes>,
    heap: Option<&HeapOperation>,
) -> Option<u64> {
    let factors = match (heap, lists.find_map(|it| it.keyword("allocsize"))) {
        (Some(HeapOperation::Allocate(it)), _) => [it.size].into_iter().chain(it.count).collect(),
        (_, Some(Attribute::Other { args, .. })) => args
            .as_deref()?
            .split(',')
            .map(|it| it.trim().parse().ok())
            .collect::<Option<Vec<usize>>>()?,
        _ => return None,
    };
    let size = factors
        .into_iter()
        .try_fold(1u128, |size, at| size.checked_mul(call.arg(at)?.as_int()?))?;
    u64::try_from(size)
        .ok()
        .filter(|&it| it < (max_offset() as u64).min(1 << 31) && call.return_type.is_ptr())
}

impl<'a> Aligner<'_, 'a> {
    /// That of the call at which `side` is.
    pub(super) fn site(&mut self, pair: &mut Pair<'a>, side: Side) -> Outcome<Rc<Site<'a>>> {
        let frame = pair[side].frame_mut();
        let instruction = frame.instruction();
        let Some(call) = instruction.op.as_call() else {
            return obstacle("the two sides do different things");
        };
        let callee = self.operand(frame, &call.callee)?;
        let key = (side as usize, std::ptr::from_ref(instruction), callee);
        let site = match self.sites.get(&key) {
            Some(known) => known.clone(),
            None => Rc::new(self.read_site(side, &frame.code.clone(), call, callee)?),
        };
        self.sites.insert(key, site.clone());
        let reserved = call
            .callee_name()
            .and_then(|it| it.strip_prefix("llvm."))
            .filter(|_| site.intrinsic.is_none());
        let stays = matches!(
            site.intrinsic,
            Some(Intrinsic::StackSave | Intrinsic::StackRestore)
        ) || reserved.is_some_and(|name| {
            !MOVABLE.iter().any(|it| name.starts_with(it))
                || (name.starts_with("invariant.") && self.may_outlive_a_local(call))
        });
        match stays && pair[side].frames.len() > 1 {
            true => obstacle("an intrinsic that may be about its own function is inlined"),
            false => Ok(site),
        }
    }

    /// Whether the target may keep an invariant that is about anything but a global.
    fn may_outlive_a_local(&self, call: &Call) -> bool {
        self.has(Traits::STARTS_INVARIANTS)
            && call
                .args
                .last()
                .is_none_or(|it| it.operand.as_global().is_none())
    }

    fn read_site(
        &mut self,
        side: Side,
        code: &Code<'a>,
        call: &'a Call,
        callee: Node,
    ) -> Outcome<Site<'a>> {
        let name = match self.graph[callee].kind {
            Kind::Symbol(index) => Some(self.graph.symbols[index].clone()),
            _ => None,
        };
        let intrinsic = name.as_ref().and_then(|it| Intrinsic::named(it));
        let is_unruly = name
            .as_ref()
            .and_then(|it| Some((Unmodelled::named(it)?, it)))
            .is_some_and(|(kind, name)| {
                kind != Unmodelled::Other
                    || UNRULY
                        .iter()
                        .any(|it| name["llvm.".len()..].starts_with(it))
            });
        let contract = name.as_ref().and_then(self.contract_of);
        let is_bound = side == Side::Target && contract.is_some_and(|it| it.binds_callers());
        let declared = name
            .as_ref()
            .and_then(|it| self.modules[usize::from(is_bound)].function(it))
            .filter(|it| it.function_type() == call.function_type());
        let is_strlen = |it: &Function| {
            it.name == "strlen"
                && it.return_type.int_bits() == Some(code.module.data_layout.index_bits(0))
                && code.module.guarantees(it).is_some()
        };
        let special = match declared.filter(|_| call.callee_name().is_some()) {
            Some(it) if is_strlen(it) && code.module.calls_builtin(code.function, call) => {
                Some(Special::StringLength)
            }
            _ => is_after_split(code, call).then_some(Special::AfterSplit),
        };
        let mut site = Site {
            call,
            callee,
            intrinsic,
            declared,
            implied: intrinsic.map(|it| it.implied_attributes(&call.function_type())),
            has_plain_attributes: true,
            gives_poison: is_bound && contract.is_some_and(|it| it.drops_result),
            special,
            heap: heap_operation(code.module, code.function, call),
            effects: MemoryEffects::ANY,
            result: Terms::default(),
            params: Vec::new(),
        };
        let is_dialect = |it: Promise<'_>| {
            matches!(
                it.entry().opaque(),
                Some(Opaque::Dialect | Opaque::Convergence | Opaque::FloatMode | Opaque::Refused)
            )
        };
        // LLVM makes `is.constant` convergent only to keep it from being copied.
        let asks_if_constant = name
            .as_ref()
            .is_some_and(|it| it.starts_with("llvm.is.constant."));
        let callee_itself = self.modules[side as usize]
            .named_by(call)
            .filter(|_| intrinsic.is_none() && !asks_if_constant);
        let has_bundles = call.has_other_bundles() && intrinsic != Some(Intrinsic::Assume);
        if is_unruly
            || has_bundles
            || call.forwards_varargs
            || call
                .attributes()
                .chain(callee_itself.into_iter().flat_map(|it| it.attributes()))
                .any(is_dialect)
        {
            return obstacle("a call of a rare kind");
        }
        if intrinsic.is_some() {
            let is_inherent = |it: Promise<'_>| {
                Terms::cover(it.attribute)
                    || it.entry().is_hint()
                    || site
                        .inherent(it.place)
                        .is_some_and(|list| it.is_among(list))
            };
            let is_plain = call.attributes().all(is_inherent) && call.calling_convention.is_none();
            site.has_plain_attributes = is_plain || side == Side::Source;
        }
        // A save or a suspend lets other code run, and a frame's header is memory, whatever the attributes say.
        if !matches!(site.coro(), Some(Coro::Done | Coro::End)) {
            site.effects = site
                .lists(Place::Function)
                .map(Attributes::memory_effects)
                .fold(MemoryEffects::ANY, MemoryEffects::intersect);
        }
        let (module, heap) = (code.module, site.heap.as_ref());
        let allocates = matches!(heap, Some(HeapOperation::Allocate(_)))
            && module.calls_c_allocator(code.function, call);
        if site.is_after_split() || allocates {
            let own = MemoryEffects {
                inaccessiblemem: Access::ReadWrite,
                ..MemoryEffects::NONE
            };
            site.effects = site.effects.intersect(own);
        }
        // The return writes what the callee has not, or erases an `inalloca`, whatever else the attributes say.
        let is_initialized = |site: &Site<'a>, index| {
            site.lists(Place::Param(index))
                .any(|it| initializes(it) || it.argument_area().is_some())
        };
        if (0..call.args.len()).any(|it| is_initialized(&site, it)) {
            site.effects.argmem = site.effects.argmem.union(Access::Write);
        }
        let terms = |place| {
            Terms::of(
                &mut self.graph,
                module,
                site.lists(place).flat_map(|it| it.iter()),
            )
        };
        let mut terms: Vec<Terms> = [Place::Result]
            .into_iter()
            .chain((0..call.args.len()).map(Place::Param))
            .map(terms)
            .collect();
        let parameter = |(index, terms)| {
            let lists = site.lists(Place::Param(index));
            let is_copied = lists.clone().any(Attributes::is_by_value);
            let stated = lists.clone().map(Attributes::captures);
            let captured = stated.fold(CaptureSet::ALL, |all, it| all & (it.other | it.ret));
            let access = lists
                .clone()
                .map(Attributes::pointer_access)
                .fold(site.effects.argmem, Access::intersect);
            Parameter {
                terms,
                is_copied,
                captured,
                access: match is_copied {
                    true => Access::Read,
                    false if is_initialized(&site, index) => access.union(Access::Write),
                    false => access,
                },
                is_kept: (site.coro().is_some() && !site.is_after_split())
                    || (!is_copied
                        && !site.is_after_split()
                        && captured.intersects(CaptureSet::PROVENANCE)),
            }
        };
        let params = terms
            .split_off(1)
            .into_iter()
            .enumerate()
            .map(parameter)
            .collect();
        let mut result = terms.remove(0);
        if let Some(size) =
            allocated_size(call, site.lists(Place::Function), heap).filter(|_| side == Side::Source)
        {
            result.readable_unless_null = result.readable_unless_null.max(size);
            if result.is_defined && result.limits.contains(&Limit::NonNull) {
                result.readable = result.readable.max(size);
            }
        }
        Ok(Site {
            params,
            result,
            ..site
        })
    }
}
