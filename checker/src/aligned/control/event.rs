//! Events: calls, and all else that has a meaning of which nothing is known but that it is monotonic. Both
//! sides must have the same one, on the same memory, and then get the same answer.

use relive_ir::world::Scope;
use relive_ir::{Access, Attribute, Coro, HeapOperation, Instruction, Op, TailKind, Type};
use relive_spec::machine::{integers, is_replaceable, is_tail};
use relive_term::Term;

use super::site::Site;
use crate::aligned::Guesses;
use crate::aligned::contract::only_result;
use crate::aligned::memory::{Annotations, ObjectId, Reach, Saved, Span, Tags};
use crate::aligned::state::{Frame, Halt, Pair, SIDES};
use crate::aligned::traits::Traits;
use crate::aligned::value::{Birth, Kind, Limit, Marks, Node, Root, Sort, Terms, blanked};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::audit::{Place, Promise, Signature};
use crate::lockstep::bodies::is_inexact;
use crate::setting::Side;

/// An operation without its operands and its alignment, and that alignment.
fn shape(op: &Op) -> (Op, Option<u64>) {
    let mut op = blanked(op);
    let align = match &mut op {
        Op::Load {
            align,
            atomic: Some(_),
            ..
        }
        | Op::Store {
            align,
            atomic: Some(_),
            ..
        }
        | Op::AtomicRmw { align, .. } => align.take(),
        Op::CmpXchg(exchange) => exchange.align.take(),
        _ => None,
    };
    (op, align)
}

/// Whether the event at which `frame` is frees memory itself, or may come after a `coro.free`.
fn may_free_frame(frame: &Frame<'_>, heap: Option<&HeapOperation>) -> bool {
    let (code, call) = (&frame.code, frame.instruction().op.as_call());
    // Without a `coro.free`, nothing tells which body frees the frame.
    let may_run_body = |call| {
        code.module
            .named_by(call)
            .is_none_or(|it| !it.is_declaration())
    };
    matches!(heap, Some(HeapOperation::Free(_)))
        || code.after_coro_free.contains(&frame.at.0)
        || (code.after_coro_free.is_empty() && call.is_some_and(may_run_body))
}

impl<'a> Aligner<'_, 'a> {
    /// The source is at an event.
    pub(crate) fn event(
        &mut self,
        pair: &mut Pair<'a>,
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome<bool> {
        let instructions = pair.sides.each_ref().map(|it| it.frame().instruction());
        let halt = pair[Side::Target].halt;
        if instructions[0].op.as_call().is_none() {
            return match halt {
                Halt::Branch => self.branch_alone(pair, Side::Target, forks),
                Halt::Event => self.operation(pair, instructions, forks).map(|()| true),
                _ => obstacle("the two sides do different things"),
            };
        }
        let own = self.site(pair, Side::Source)?;
        if halt == Halt::Event && instructions[1].op.as_call().is_some() {
            let other = self.site(pair, Side::Target)?;
            if self.refines(pair.path, own.callee, other.callee)?
                && !self.is_dropped(pair, [&own, &other])?
            {
                return self.both_call(pair, [&own, &other], forks);
            }
        }
        let is_inlined = own
            .declared
            .is_some_and(|it| self.hints.inlined.contains(&it.name));
        if (halt != Halt::Branch || is_inlined) && self.call_alone(pair, &own)? {
            return Ok(true);
        }
        match halt {
            Halt::Branch => self.branch_alone(pair, Side::Target, forks),
            _ => self.differ(
                "the two sides make different calls",
                vec![own.callee],
                Vec::new(),
            ),
        }
    }

    /// Whether the target's call looks like a later one of the source's.
    fn is_dropped(&mut self, pair: &mut Pair<'a>, sites: [&Site<'a>; 2]) -> Outcome<bool> {
        if pair[Side::Source].frame().marked().is_some() {
            // Markers that are not on the very same bytes do not refine one another.
            let [own, other] = self
                .raw_arguments(pair, sites)?
                .map(|args| Vec::from_iter(args.into_iter().map(|it| self.graph.place(it))));
            return Ok(own != other);
        }
        let may_go = !sites[0].effects.anywhere().writes()
            || sites[0].declared.is_some_and(|it| {
                self.hints.inlined.contains(&it.name) && self.hints.guess(Guesses::DROPS_CALLS)
            });
        if !may_go || sites[0].intrinsic.is_some() {
            return Ok(false);
        }
        let [own, other] = self.raw_arguments(pair, sites)?;
        let is_local = |it: Node| self.graph.local_under(it).is_some();
        Ok(own.iter().zip(&other).any(|(&a, &b)| {
            a != b && !(is_local(a) && is_local(b)) && self.graph[a].kind != self.graph[b].kind
        }))
    }

    fn raw_arguments(
        &mut self,
        pair: &mut Pair<'a>,
        sites: [&Site<'a>; 2],
    ) -> Outcome<[Vec<Node>; 2]> {
        let mut of = |side: Side| {
            let site = sites[side as usize];
            // The coroutine's own name is for passes to read.
            let is_read = |at: usize| site.coro() != Some(Coro::Id) || at != 2;
            let name = self.symbol(self.modules[1], &self.claim.target.function.name)?;
            let operand = |it: (usize, &relive_ir::Argument)| {
                if is_read(it.0) {
                    self.operand(pair[side].frame_mut(), &it.1.operand)
                } else {
                    Ok(name)
                }
            };
            site.call
                .args
                .iter()
                .enumerate()
                .map(operand)
                .collect::<Outcome<Vec<Node>>>()
        };
        Ok([of(Side::Source)?, of(Side::Target)?])
    }

    pub(super) fn reach_of(&self, site: &Site<'a>, args: &[Node], tags: Tags) -> Reach {
        let pointers = site
            .call
            .args
            .iter()
            .zip(args)
            .zip(&site.params)
            .filter(|it| it.0.0.operand.ty.scalar().is_ptr());
        let through = pointers
            .filter(|it| self.graph.number(*it.0.1) != Some(0))
            .map(|((_, &it), parameter)| (self.graph[it].root, parameter.access));
        Reach {
            through: through.collect(),
            elsewhere: site.effects.other_or_errno(),
            is_total: false,
            is_unseen: site.is_pure(),
            tags,
        }
    }

    /// The source's tags for its event, if the target's metadata says no more.
    fn compare_annotations(
        &mut self,
        pair: &mut Pair<'a>,
        [own, other]: [&Annotations; 2],
    ) -> Outcome<Tags> {
        let tags = self.source_tags(pair, own);
        let has_type = other.ty.is_none_or(|weak| {
            own.ty
                .is_some_and(|strong| self.tags.types.implies(strong, weak))
        });
        match has_type
            && (other.fields.is_empty() || own.fields == other.fields)
            && other.claims_no_more_than(own)
            && self.binds_scopes(pair, tags, other)
        {
            true => Ok(tags),
            false => obstacle("the target has new metadata on an event"),
        }
    }

    fn both_annotations(&mut self, pair: &Pair<'a>) -> Outcome<[std::rc::Rc<Annotations>; 2]> {
        let [own, other] = pair.sides.each_ref().map(|it| it.frame().instruction());
        Ok([
            self.annotations(Side::Source, own)?,
            self.annotations(Side::Target, other)?,
        ])
    }

    /// An atomic or a volatile access, a fence, a `va_arg` or a dynamic alloca.
    fn operation(
        &mut self,
        pair: &mut Pair<'a>,
        instructions: [&'a Instruction; 2],
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome {
        let [(own, stated), (other, align)] = instructions.map(|it| shape(&it.op));
        if own != other
            || stated.is_some() != align.is_some()
            || (matches!(own, Op::VaArg { .. }) && pair[Side::Source].frames.len() > 1)
        {
            return obstacle("the two sides do different things");
        }
        let mut reach = Reach {
            through: Vec::new(),
            elsewhere: Access::ReadWrite,
            is_total: false,
            is_unseen: false,
            tags: Tags::NONE,
        };
        let address = instructions[0].op.memory_access().map(|it| it.pointer);
        for (own, other) in instructions[0]
            .op
            .operands()
            .zip(instructions[1].op.operands())
        {
            let values = [
                self.operand(pair[Side::Source].frame_mut(), own)?,
                self.operand(pair[Side::Target].frame_mut(), other)?,
            ];
            let is_address = address.is_some_and(|it| std::ptr::eq(it, own));
            if is_address {
                self.assume_defined(&mut pair.path, values[0])?;
                self.assume_aligned(
                    &mut pair.path,
                    self.graph.place(values[0]),
                    stated.unwrap_or(1),
                );
                reach
                    .through
                    .push((self.graph[values[0]].root, Access::ReadWrite));
            }
            if !self.insist(|it| it.refines(pair.path, values[0], values[1]))?
                || (is_address && !self.is_aligned(pair, values[0], align.unwrap_or(1))?)
            {
                return self.differ(
                    "the operands of an event differ",
                    vec![values[0]],
                    vec![values[1]],
                );
            }
            let is_volatile = instructions[0]
                .op
                .memory_access()
                .is_some_and(|it| it.volatile);
            for side in SIDES {
                match is_address && !is_volatile {
                    true => self.lend(pair, side, values[side as usize])?,
                    false => {
                        self.note_shown(values[side as usize], Marks::LOAN);
                        self.give_away(pair, side, values[side as usize])?
                    }
                }
            }
        }
        let annotations = self.both_annotations(pair)?;
        self.compare_annotations(pair, [&annotations[0], &annotations[1]])?;
        self.happen(pair, reach, true, None, forks)?;
        let ty = instructions[0].result.map_or(Type::Void, |id| {
            pair[Side::Source].frame().code.function[id].ty.clone()
        });
        let result = self.any_with(self.modules[0], &ty, Marks::LOADED)?;
        for side in SIDES {
            let value = self.hold_to(pair, side, result, &annotations[side as usize].terms)?;
            self.finish(pair, side, Some(value))?;
        }
        Ok(())
    }

    fn happen(
        &mut self,
        pair: &mut Pair<'a>,
        mut reach: Reach,
        writes_any: bool,
        heap: Option<&HeapOperation>,
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome {
        self.share_contended(pair)?;
        self.settle(pair, true)?;
        reach.is_total |= self.may_be_reentered(pair, Side::Source);
        reach.is_unseen &= !reach.is_total;
        self.submit_to(pair, &reach, writes_any || reach.is_total)?;
        if self.may_be_reentered(pair, Side::Source) {
            self.let_another_run(pair)?;
            self.let_shared_escape(pair)?;
            self.note_waiting(pair);
        }
        // A local dies with the frame without being written.
        if self.is_coroutine() && writes_any && may_free_frame(pair[Side::Target].frame(), heap) {
            let locals = &pair.sides[1].locals;
            let is_saved = |id: ObjectId| {
                locals
                    .get(id.0)
                    .copied()
                    .flatten()
                    .is_some_and(|it| it.saved > Saved::Waited)
            };
            pair.witnesses
                .retain(|it| !self.graph.local_under(it.pointer).is_some_and(is_saved));
        }
        let is_gone_alone = |at: usize| {
            pair[Side::Target].locals[at]
                .is_some_and(|it| it.saved == Saved::Alone && it.contents.is_none())
        };
        for id in (0..pair[Side::Target].locals.len())
            .filter(|&at| self.is_coroutine() && is_gone_alone(at))
            .collect::<Vec<_>>()
        {
            let is_alive = self.local(&mut pair[Side::Source], ObjectId(id)).is_alive;
            if self.value_of(pair.path, is_alive) != Some(0) {
                return obstacle("a local dies with the frame in the target alone");
            }
        }
        self.destroy_late(pair, forks)
    }

    fn compare_calls(&mut self, pair: &Pair<'a>, [own, other]: [&Site<'a>; 2]) -> Outcome {
        let calls = [own.call, other.call];
        let is_own_convention = |side: usize| {
            self.modules[side]
                .named_by(calls[side])
                .is_some_and(|it| it.calling_convention == calls[side].calling_convention)
        };
        let has_one_convention = match own.declared.zip(self.modules[1].named_by(other.call)) {
            Some((old, new)) if old.calling_convention != new.calling_convention => {
                is_own_convention(0) && is_own_convention(1)
            }
            _ => own.call.calling_convention == other.call.calling_convention,
        };
        let types = calls.map(|it| {
            (
                &it.return_type,
                &it.signature,
                Vec::from_iter(it.args.iter().map(|it| &it.operand.ty)),
            )
        });
        let must_tail = calls.map(|it| it.tail == Some(TailKind::MustTail));
        let adds_flags = other
            .call
            .fast_math
            .keywords()
            .any(|flag| own.call.fast_math.keywords().all(|it| it != flag));
        let [was_builtin, is_builtin] = [0, 1].map(|side| {
            let code = &pair.sides[side].frame().code;
            code.module.calls_builtin(code.function, calls[side])
        });

        let is_demoted = (own.heap.is_some() && other.heap.is_none())
            || (own.measures_string() && !other.measures_string());
        // Only a direct call takes the way of passing from its callee.
        let is_lost = |it: Promise<'_>| {
            it.entry().scope() == Some(Scope::Passing)
                && !it.is_made_by(other.call)
                && (own.call.callee_name().is_some() || it.is_made_by(own.call))
        };
        let loses_extension = other.call.callee_name().is_none()
            && other
                .declared
                .is_some_and(|it| it.attributes().any(is_lost));
        if !has_one_convention
            || loses_extension
            || is_demoted
            || (is_builtin && !was_builtin && calls[0].callee_name().is_some())
            || types[0] != types[1]
            || must_tail[0] != must_tail[1]
            || own.is_after_split() != other.is_after_split()
            || adds_flags
        {
            return obstacle("a call is made in another way");
        }
        let is_passed_alike = |index: usize| {
            let place = Place::Param(index);
            let is_fixed = own.lists(place).flat_map(|it| it.iter()).any(|it| {
                matches!(
                    it,
                    Attribute::ByVal(_) | Attribute::StructRet(_) | Attribute::Writable
                )
            });
            let stated = |site: &Site<'a>| {
                site.lists(place)
                    .find_map(|it| it.keyword("align"))
                    .cloned()
            };
            !is_fixed
                || (other.params[index].terms.readable <= own.params[index].terms.readable
                    && (stated(own) == stated(other)
                        || (stated(other).is_some() && !own.params[index].is_copied)))
        };
        let unmatched = own
            .unmatched(other)
            .find(|&it| !self.is_inherited(pair, own, it));
        if unmatched.is_some() || !(0..own.params.len()).all(is_passed_alike) {
            log::trace!("{unmatched:?}");
            return obstacle("the target has a new attribute on a call");
        }
        Ok(())
    }

    /// Whether a promise about an argument holds since an inlined body makes it of the parameter that it is based on.
    fn is_inherited(&self, pair: &Pair<'a>, site: &Site<'a>, promise: Promise<'_>) -> bool {
        let (Place::Param(index), Attribute::ReadOnly | Attribute::ReadNone) =
            (promise.place, promise.attribute)
        else {
            return false;
        };
        let mut argument = &site.call.args[index].operand;
        for frames in pair[Side::Source].frames.windows(2).rev() {
            let (Some(call), Some(index)) = (
                frames[0].instruction().op.as_call(),
                frames[1].code.parameter_under(argument),
            ) else {
                return false;
            };
            let lists = [
                &call.args[index].attrs,
                &frames[1].code.function.params[index].attrs,
            ];
            if lists.iter().any(|it| it.is_by_value()) {
                return false;
            }
            if lists.iter().any(|it| promise.is_among(it)) {
                return !site.params.iter().any(|it| it.is_copied);
            }
            argument = &call.args[index].operand;
        }
        false
    }

    fn both_call(
        &mut self,
        pair: &mut Pair<'a>,
        sites: [&Site<'a>; 2],
        forks: &mut Vec<Pair<'a>>,
    ) -> Outcome<bool> {
        let [own, other] = sites;
        self.compare_calls(pair, sites)?;
        if self.graph[own.callee].sort == Sort::Pointer
            && !matches!(own.call.callee.value, relive_ir::Value::InlineAsm(_))
        {
            self.assume_defined(&mut pair.path, own.callee)?;
            self.assume_nonnull(&mut pair.path, own.callee)?;
        }
        let args = self.raw_arguments(pair, sites)?;
        for (index, parameter) in own.params.iter().enumerate() {
            self.hold_to(pair, Side::Source, args[0][index], &parameter.terms)?;
        }
        for (index, (&first, &second)) in args[0].iter().zip(&args[1]).enumerate() {
            let values = [first, second];
            if !self.hand_over(
                pair,
                values,
                sites.map(|it| &it.params[index].terms),
                own.declared.is_some_and(|it| it.is_declaration()),
            )? {
                return self.differ("the arguments differ", vec![values[0]], vec![values[1]]);
            }
            for side in SIDES {
                self.note_shown(
                    values[side as usize],
                    Marks::shown_by(own.params[index].captured),
                );
                match own.call.args[index].operand.ty.is_ptr() {
                    true if own.is_after_split() => {}
                    true => self.lend(pair, side, values[side as usize])?,
                    false => self.give_away(pair, side, values[side as usize])?,
                }
            }
        }
        let annotations = self.both_annotations(pair)?;
        let tags = self.compare_annotations(pair, [&annotations[0], &annotations[1]])?;
        let tags = if own.coro() == Some(Coro::End) {
            Tags::NONE
        } else {
            tags
        };
        let mut reach = self.reach_of(own, &args[0], tags);
        reach.is_total = matches!(own.coro(), Some(Coro::Save | Coro::Suspend));
        if reach.is_total {
            self.escape_early(pair)?;
        }
        let says_more = !other.call.return_attrs.is_empty()
            || annotations[1].terms != Terms::default()
            || other.has(Place::Function, &Attribute::NoReturn);
        if says_more && matches!(own.coro(), Some(Coro::Suspend | Coro::IsInRamp)) {
            return obstacle("a rare attribute on an intrinsic");
        }
        self.drop_freed_writes(pair, own, &args[0])?;
        self.check_tail(pair, sites, &reach)?;
        self.happen(
            pair,
            reach,
            own.effects.anywhere().writes(),
            other.heap.as_ref(),
            forks,
        )?;
        let reading = self.reading(pair, Side::Source, own)?;
        for side in SIDES {
            for (&value, _) in args[side as usize]
                .iter()
                .zip(&own.params)
                .filter(|it| it.1.is_kept)
            {
                self.give_away(pair, side, value)?;
            }
        }
        if let Some(goes_on) = own
            .coro()
            .map(|it| self.coroutine_event(pair, it, sites, &args[0], forks))
            .transpose()?
            .flatten()
        {
            return Ok(goes_on);
        }
        if own.may_unwind() {
            self.throw(pair, other.may_unwind(), forks)?;
        }
        if own.has(Place::Function, &Attribute::NoReturn) {
            return Ok(false);
        }
        let mut result = self.result_of(pair, own, &args[0])?;
        // The source's callee can give whatever the target's does.
        if let Some(callee) = self.modules[1]
            .named_by(other.call)
            .filter(|it| !it.is_declaration() && !other.gives_poison)
        {
            let terms = Terms::of(&mut self.graph, self.modules[1], callee.return_attrs.iter());
            if !is_replaceable(callee.linkage)
                && own.declared.is_some_and(|it| {
                    it.name == callee.name && it.return_attrs != callee.return_attrs
                })
            {
                result = self.hold_to(pair, Side::Source, result, &terms)?;
            }
        }
        if let Some(reading) = reading {
            self.note_reading(pair, [reading, result], sites, &args, &annotations[1])?;
        }
        if !own.result.vouch_for_null(&other.result) {
            return obstacle("the target has a new attribute on a call");
        }
        for side in SIDES {
            let terms: [&Terms; 2] = [
                &sites[side as usize].result,
                &annotations[side as usize].terms,
            ];
            let given = match sites[side as usize].gives_poison {
                true => self.graph.poison(self.graph[result].sort),
                false => result,
            };
            let value = terms
                .into_iter()
                .try_fold(given, |value, terms| self.hold_to(pair, side, value, terms))?;
            self.finish(pair, side, Some(value))?;
        }
        if other.has(Place::Function, &Attribute::NoReturn) {
            pair[Side::Target].halt = Halt::Undefined;
        }
        Ok(true)
    }

    fn result_of(&mut self, pair: &mut Pair<'a>, site: &Site<'a>, args: &[Node]) -> Outcome<Node> {
        let returned = (0..args.len()).find(|&it| site.has(Place::Param(it), &Attribute::Returned));
        if let Some(index) = returned.filter(|&it| {
            site.result.is_defined && site.call.args[it].operand.ty == site.call.return_type
        }) {
            return Ok(args[index]);
        }
        if let Some(known) = self.known_result(site, args)? {
            return Ok(known);
        }
        let result = self.any_with(self.modules[0], &site.call.return_type, Marks::LOADED)?;
        if site.is_after_split() && matches!(site.coro(), Some(Coro::Begin | Coro::Free)) {
            self.stand_for_frame(pair, site, args[1], result)?;
        }
        if site.call.return_type.is_ptr()
            && site.intrinsic.is_none()
            && site.has(Place::Result, &Attribute::NoAlias)
        {
            self.hide(pair, result);
        }
        Ok(result)
    }

    pub(super) fn known_result(&mut self, site: &Site<'a>, args: &[Node]) -> Outcome<Option<Node>> {
        let sort = self.sort(&site.call.return_type)?;
        let length = args
            .first()
            .filter(|_| site.measures_string())
            .and_then(|&it| self.length_of_string(it));
        let body = site
            .declared
            .filter(|it| !is_replaceable(it.linkage) && !is_inexact(it) && sort.width().is_some());
        // Out of its range it is poison, for which the target's callee may give anything.
        let constant = body.and_then(|body| {
let result = only_result(body)?;
let value = Term::constant(sort.width()?, result.as_int()?);
let is_outside = |it: &Attribute| matches!(*it, Attribute::Range { low, high, .. } if !integers::in_range(value, low, high).is_true());
result.as_int().filter(|_| !body.return_attrs.iter().any(is_outside))
});
        Ok(length.or(constant).map(|it| self.graph.int(sort, it)))
    }

    /// `result` is `memory`, or else a frame that a caller has supplied, or null.
    fn stand_for_frame(
        &mut self,
        pair: &mut Pair<'a>,
        site: &Site<'a>,
        memory: Node,
        result: Node,
    ) -> Outcome {
        let arms = match self.graph.birth(memory) {
            Some(Birth::Merged(_, arms)) if site.result.limits.contains(&Limit::NonNull) => arms,
            _ => [memory; 2],
        };
        let arms = arms
            .into_iter()
            .filter(|&it| arms[0] == arms[1] || self.graph.number(it) != Some(0));
        match arms.fold(Root::None, |root, it| root.join(self.graph[it].root)) {
            root @ Root::Object(_) => self.graph.describe(result, root, self.graph[memory].marks),
            _ => {
                self.graph.describe(
                    result,
                    Root::Unknown,
                    self.graph[memory].marks - Marks::PRIVATE,
                );
                SIDES
                    .into_iter()
                    .try_for_each(|side| self.give_away(pair, side, memory))?;
            }
        }
        Ok(())
    }

    /// No one reads what is freed.
    fn drop_freed_writes(
        &mut self,
        pair: &mut Pair<'a>,
        site: &Site<'a>,
        args: &[Node],
    ) -> Outcome {
        if pair[Side::Source].writes.is_empty() {
            return Ok(());
        }
        if let Some(HeapOperation::Free(free)) = &site.heap {
            let crate::aligned::value::Place { base, offset } =
                self.graph.place(args[free.pointer]);
            self.settle(pair, true)?;
            // From before its object, the pointer may be null.
            if offset >= 0
                && !self.graph[base].marks.contains(Marks::BARE)
                && !matches!(self.graph[base].kind, Kind::Cast(..) | Kind::Number(_))
            {
                pair[Side::Source]
                    .writes
                    .retain(|it| it.span.place.base != base);
            }
        }
        Ok(())
    }

    /// A `tail` call may touch no alloca of its caller's. In the source each call on the stack answers for its own.
    fn check_tail(&mut self, pair: &mut Pair<'a>, sites: [&Site<'a>; 2], reach: &Reach) -> Outcome {
        let is_tail_in = |it: &Frame<'a>| it.instruction().op.as_call().is_some_and(is_tail);
        let unbound = Vec::from_iter(
            pair[Side::Source]
                .frames
                .iter()
                .filter(|it| !is_tail_in(it))
                .map(|it| it.context),
        );
        if !is_tail(sites[1].call) || unbound.is_empty() {
            return Ok(());
        }
        self.spread_news(pair)?;
        let passes_varargs =
            self.claim.target.function.varargs && unbound.contains(&Default::default());
        let is_rare = self.has(Traits::DYNAMIC_ALLOCAS)
            || passes_varargs
            || sites[0].params.iter().any(|it| it.is_copied);
        let reach = Reach {
            through: reach.through.clone(),
            is_total: false,
            tags: Tags::NONE,
            ..*reach
        };
        let mut objects = Vec::from_iter(
            self.parameters
                .iter()
                .zip(&self.claim.target.function.params)
                .filter(|it| it.1.attrs.is_by_value())
                .map(|it| *it.0),
        );
        for at in 0..pair[Side::Target].locals.len() {
            let is_shared = pair[Side::Target].locals[at].is_some_and(|it| it.contents.is_none());
            if is_shared
                && self.objects[at]
                    .source
                    .is_none_or(|it| unbound.contains(&it.0))
            {
                objects.push(self.address_of(ObjectId(at)));
            }
        }
        let is_touched = |&object: &Node| {
            let span = Span {
                place: self.graph.place(object),
                len: 1,
                tags: Tags::NONE,
            };
            self.effect_on(&pair[Side::Target], &reach, span) != Access::None
                || (sites[0].intrinsic.is_some()
                    && reach.through.iter().any(|it| it.0 == Root::Object(object)))
        };
        match is_rare || objects.iter().any(is_touched) {
            true => obstacle("a new `tail` call may touch a local"),
            false => Ok(()),
        }
    }
}
