//! A call that both sides make: its arguments, what it can reach, and its result.

use relive_ir::{Attribute, Coro, HeapOperation, Intrinsic};
use relive_spec::machine::{Primitive, integers, is_replaceable};
use relive_term::Term;

use super::site::Site;
use crate::aligned::Guesses;
use crate::aligned::contract::only_result;
use crate::aligned::memory::{Reach, Tags};
use crate::aligned::state::{Halt, Pair, SIDES};
use crate::aligned::value::{Birth, Kind, Limit, Marks, Node, Root, Sort, Terms};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::audit::Place;
use crate::lockstep::bodies::is_inexact;
use crate::setting::Side;

impl<'a> Aligner<'_, 'a> {
    /// Whether the target's call looks like a later one of the source's.
    pub(super) fn is_dropped(
        &mut self,
        pair: &mut Pair<'a>,
        sites: [&Site<'a>; 2],
    ) -> Outcome<bool> {
        if pair[Side::Source].frame().marked().is_some() {
            // Markers that are not on the very same bytes do not refine one another.
            let [own, other] = self
                .raw_arguments(pair, sites)?
                .map(|args| Vec::from_iter(args.into_iter().map(|it| self.graph.place(it))));
            return Ok(own != other);
        }
        // An answer that `objectsize` has given is one that it may give again.
        if sites[0].intrinsic == Some(Intrinsic::ObjectSize)
            && self.earlier_result(pair, Side::Source, sites[0])?.is_some()
        {
            let [own, other] = self.raw_arguments(pair, sites)?;
            return Ok(self.graph.place(own[0]) != self.graph.place(other[0]));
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
            let name = self.symbol(
                self.modules[1],
                &self.claim.target.function.name,
                Sort::Pointer,
            )?;
            let operand = |it: (usize, &relive_ir::Argument)| {
                if is_read(it.0) {
                    self.present_operand(pair, side, &it.1.operand)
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

    pub(super) fn both_call(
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
        if own
            .call
            .thrown_object()
            .or(other.call.thrown_object())
            .is_some()
        {
            self.note_thrown([args[0][0], args[1][0]]);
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
        if Primitive::called_by(own.call) == Some(Primitive::ChangeThread) {
            pair.thread = self.graph.unknown(Sort::Name, Birth::Outside);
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

    /// Makes a result of the source's that no other pointer leads to.
    fn hide(&mut self, pair: &mut Pair<'a>, result: Node) {
        self.graph
            .describe(result, Root::Object(result), Marks::PRIVATE);
        pair.sides.iter_mut().for_each(|it| it.hidden.push(result));
    }
}
