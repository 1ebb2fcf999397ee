//! Calls that only the source makes. It runs the body, or goes past a call that changes nothing.

use std::rc::Rc;

use relive_ir::{
    Attribute, BlockId, Call, Coro, Function, Intrinsic, Module, Op, TailKind, Type, Value,
};
use relive_spec::machine::is_replaceable;

use super::run::Done;
use super::site::Site;
use crate::aligned::code::Code;

use crate::aligned::memory::{Extent, History};
use crate::aligned::state::{Context, Frame, Halt, Pair};
use crate::aligned::traits::Traits;
use crate::aligned::value::{Node, Sort, Terms, max_offset};
use crate::aligned::{Aligner, Outcome, Stop, obstacle};
use crate::audit::Place;
use crate::setting::Side;

/// How often a body may be under way at once.
const MAX_RECURSION: usize = 3;

/// That of the copy of the argument at `index`, if the call and the body agree on one.
fn copy_extent(module: &Module, call: &Call, body: &Function, index: usize) -> Option<Extent> {
    let stated = |name| {
        let own = body.params.get(index)?.attrs.keyword(name);
        own.filter(|_| own == call.args[index].attrs.keyword(name))
    };
    match (stated("byval")?, stated("align")?) {
        (Attribute::ByVal(ty), &Attribute::Align(align)) => {
            let size = module
                .alloc_size(ty)
                .filter(|&it| 0 < it && it < max_offset() as u64)?;
            Some(Extent { size, align })
        }
        _ => None,
    }
}

/// Whether `end` takes the result of an `invariant.start` in the same body.
fn ends_own_invariant(code: &Code<'_>, end: &relive_ir::Call) -> bool {
    let start = end.arg(0).and_then(|it| code.definition(it.as_local()?));
    start
        .and_then(|it| it.as_call()?.callee_name())
        .is_some_and(|it| it.starts_with("llvm.invariant.start"))
}

impl<'a> Aligner<'_, 'a> {
    /// Waits for the target, unless that has no such call.
    pub(super) fn source_call(&mut self, pair: &mut Pair<'a>, site: &Site<'a>) -> Outcome<Done> {
        if self.is_doomed(pair[Side::Source].frame(), site) {
            return Ok(Done::Waits(Halt::Undefined));
        }
        if site.is_after_split()
            && site.coro() == Some(Coro::Begin)
            && self.may_be_elided(pair, site)?
        {
            return obstacle("a frame that may have been elided");
        }
        let is_kept = site
            .call
            .callee_name()
            .is_none_or(|it| self.hints.kept.contains(it));
        let is_repeated =
            site.is_pure() && self.earlier_result(pair, Side::Source, site)?.is_some();
        Ok(
            match (!is_kept || is_repeated) && self.call_alone(pair, site)? {
                true => Done::Jumped,
                false => Done::Waits(Halt::Event),
            },
        )
    }

    /// Whether a `coro.begin` may get null in place of memory, though no `coro.alloc` has said so.
    fn may_be_elided(&mut self, pair: &mut Pair<'a>, site: &Site<'a>) -> Outcome<bool> {
        let memory = self.arguments(pair, Side::Source, site)?[1];
        let mut asks = pair[Side::Source]
            .frame()
            .code
            .function
            .ops()
            .filter(|it| it.is_coro(Coro::Alloc));
        Ok(
            match asks.any(|it| it.as_call().is_some_and(|it| it.arg(0) == site.call.arg(0))) {
                true => {
                    !self.has(Traits::ASKS_TO_ELIDE) && self.value_of(pair.path, memory) == Some(0)
                }
                false => !self.is_nonnull(pair.path, memory),
            },
        )
    }

    /// Whether control is sure to come from this call to an `unreachable`.
    fn is_doomed(&self, frame: &Frame<'a>, site: &Site<'a>) -> bool {
        let (module, rest) = (
            frame.code.module,
            &frame.code.function[frame.at.0].instructions[frame.at.1 + 1..],
        );
        let goes_on = |op: &Op| match op.as_call() {
            Some(call) => {
                let has = |it: &Attribute| {
                    call.attrs.has(it)
                        || module
                            .named_by(call)
                            .is_some_and(|callee| callee.attrs.has(it))
                };
                op.is_marker()
                    || (has(&Attribute::WillReturn)
                        && has(&Attribute::NoUnwind)
                        && !call
                            .callee_name()
                            .is_some_and(|it| Intrinsic::is_reserved(it)))
            }
            None => op.memory_access().is_none_or(|it| !it.volatile),
        };
        rest.last().is_some_and(|it| it.op == Op::Unreachable)
            && site.intrinsic.is_none()
            && site.surely_returns()
            && rest.iter().all(|it| goes_on(&it.op))
    }

    /// Takes the source past its call, if that can be done without the target.
    pub(super) fn call_alone(&mut self, pair: &mut Pair<'a>, site: &Site<'a>) -> Outcome<bool> {
        let body = self.body_of(pair, site);
        let is_inlined = body.is_some_and(|it| self.hints.inlined.contains(&it.name));
        let earlier = self.earlier_result(pair, Side::Source, site)?;
        let result = match (earlier, body) {
            (Some(result), _) => Some(result),
            (None, Some(body)) if is_inlined => return self.enter(pair, site, body).map(|()| true),
            _ => match self.stand_in(pair, site)? {
                None => return Ok(false),
                result => result,
            },
        };
        self.arguments(pair, Side::Source, site)?;
        let result = result
            .map(|it| self.hold_to(pair, Side::Source, it, &site.result))
            .transpose()?;
        self.finish(pair, Side::Source, result).map(|()| true)
    }

    /// A result that the source may have of a call that does nothing else.
    fn stand_in(&mut self, pair: &mut Pair<'a>, site: &Site<'a>) -> Outcome<Option<Node>> {
        let (call, name) = (
            site.call,
            site.call.callee_name().map_or("", |it| it.as_str()),
        );
        let (sort, flag) = (self.sort(&call.return_type)?, |at| {
            call.arg(at).and_then(|it| it.as_int())
        });
        Ok(Some(match site.coro() {
            Some(Coro::Done) => {
                let (handle, null) = (
                    self.arguments(pair, Side::Source, site)?[0],
                    self.graph.int(Sort::Pointer, 0),
                );
                let entry = self.load(
                    pair,
                    Side::Source,
                    handle,
                    (&Type::PTR, Some(self.layout().pointer_align)),
                    &self.no_annotations.clone(),
                )?;
                self.graph.equals(entry, null)
            }
            // No caller has elided the frame unless the target asks too.
            Some(coro) if site.is_after_split() && !self.has(Traits::ASKS_TO_ELIDE) => match coro {
                Coro::Alloc => self.graph.boolean(true),
                Coro::Begin | Coro::Free => self.arguments(pair, Side::Source, site)?[1],
                _ => self.any(self.modules[0], &call.return_type)?,
            },
            Some(_) => return Ok(None),
            None if pair[Side::Source].frame().marked().is_some() => {
                if !self.erase_field(pair, Side::Source, site)? {
                    return Ok(None);
                }
                self.any(self.modules[0], &call.return_type)?
            }
            None if site.measures_string() => {
                let args = self.arguments(pair, Side::Source, site)?;
                match self.known_result(site, &args)? {
                    Some(length) => length,
                    None => self.any(self.modules[0], &call.return_type)?,
                }
            }
            // It may always say that it does not know.
            None if name.starts_with("llvm.is.constant.") => {
                let operand = self.arguments(pair, Side::Source, site)?[0];
                let is_passed_a_number =
                    pair[Side::Source].frames.len() > 1 && self.graph.number(operand).is_some();
                let answer = call.arg(0).and_then(|it| it.is_manifest());
                self.graph.boolean(answer.unwrap_or(is_passed_a_number))
            }
            None if name.starts_with("llvm.objectsize.") && flag(1).is_some() => {
                let is_empty = flag(2) == Some(0)
                    && call.arg(0).is_some_and(|it| {
                        it.value == Value::Null && it.ty.other_address_space().is_none()
                    });
                let is_unbounded = flag(1) == Some(0) && !is_empty;
                self.graph
                    .int(sort, if is_unbounded { u128::MAX } else { 0 })
            }
            None if name.starts_with("llvm.invariant.start")
                || (name.starts_with("llvm.invariant.end")
                    && !self.has(Traits::STARTS_INVARIANTS)
                    && ends_own_invariant(&pair[Side::Source].frame().code, call)) =>
            {
                self.any(self.modules[0], &call.return_type)?
            }
            None if site.surely_returns() && !site.effects.anywhere().writes() => {
                self.let_result_tell(pair, site)?;
                self.any(self.modules[0], &call.return_type)?
            }
            None => return Ok(None),
        }))
    }

    /// If the result of a call is used, it may lead to all that the arguments do.
    fn let_result_tell(&mut self, pair: &mut Pair<'a>, site: &Site<'a>) -> Outcome {
        let frame = pair[Side::Source].frame();
        let result = frame.instruction().result;
        if result.is_none()
            || frame
                .code
                .function
                .operands()
                .all(|it| it.as_local() != result)
        {
            return Ok(());
        }
        for (value, parameter) in self
            .arguments(pair, Side::Source, site)?
            .into_iter()
            .zip(&site.params)
        {
            match parameter.is_kept || self.graph[value].sort != Sort::Pointer {
                true => self.give_away(pair, Side::Source, value)?,
                false => self.lend(pair, Side::Source, value)?,
            }
        }
        Ok(())
    }

    fn body_of(&self, pair: &Pair<'a>, site: &Site<'a>) -> Option<&'a Function> {
        let body = site
            .declared
            .filter(|it| !it.is_declaration() && !is_replaceable(it.linkage))?;
        let is_plain = body.calling_convention == site.call.calling_convention
            && site.call.tail != Some(TailKind::MustTail)
            && (0..site.params.len()).all(|at| {
                !site.params[at].is_copied
                    || copy_extent(self.modules[0], site.call, body, at).is_some()
            })
            && pair[Side::Source]
                .frames
                .iter()
                .filter(|it| std::ptr::eq(it.code.function, body))
                .count()
                < MAX_RECURSION;
        is_plain.then_some(body)
    }

    fn enter(&mut self, pair: &mut Pair<'a>, site: &Site<'a>, body: &'a Function) -> Outcome {
        let code = match self.bodies.get(&body.name) {
            Some(known) => known.clone(),
            None => {
                let is_rare = |op: &Op| {
                    op.as_call()
                        .is_some_and(|it| it.tail == Some(TailKind::MustTail))
                };
                if super::is_unsplit(body) || body.ops().any(is_rare) {
                    return obstacle("a body of a rare kind is inlined");
                }
                let code = Rc::new(Code::new(self.modules[0], body, Side::Source)?);
                self.bodies.entry(body.name.clone()).or_insert(code).clone()
            }
        };
        let (args, caller) = (
            self.arguments(pair, Side::Source, site)?,
            pair[Side::Source].frame(),
        );
        let calls = [&self.contexts[caller.context.0][..], &[caller.at]].concat();
        let (index, is_new) = self.contexts.insert_full(calls);
        self.context_bodies.extend(is_new.then_some(body));
        if !std::ptr::eq(self.context_bodies[index], body) {
            return obstacle("one call is inlined as two bodies");
        }
        let annotations = self.annotations(Side::Source, caller.instruction())?;
        let mut frame = Frame {
            code,
            context: Context(index),
            at: (BlockId::ENTRY, 0),
            slots: vec![None; body.locals.len()],
            tags: self.source_tags(pair, &annotations),
        };
        for (at, (param, mut value)) in body.params.iter().zip(args).enumerate() {
            if let Some(extent) = copy_extent(self.modules[0], site.call, body, at) {
                let id = self.object_named(Side::Source, (frame.context, param.id), extent, false);
                self.mark(pair, Side::Source, id, true)?;
                let original = std::mem::replace(&mut value, self.address_of(id));
                self.copy_argument(pair, [value, original], extent)?;
            }
            frame.slots[param.id.index()] = Some(value);
        }
        let state = &mut pair[Side::Source];
        (state.halt, state.has_moved) = (Halt::Running, true);
        state.frames.push(frame);
        self.enter_scopes(pair)
    }

    /// Ends the source's newest call.
    pub(super) fn drop_frame(&mut self, pair: &mut Pair<'a>) -> Outcome {
        self.drop_frame_but(pair, History::empty())
    }

    /// The same, but a local with any of the `lasting` history stays as it is.
    pub(super) fn drop_frame_but(&mut self, pair: &mut Pair<'a>, lasting: History) -> Outcome {
        let (code, context) = (
            pair[Side::Source].frame().code.clone(),
            pair[Side::Source].frame().context,
        );
        for local in code.function.blocks[0]
            .instructions
            .iter()
            .filter(|it| matches!(it.op, Op::Alloca { .. }))
            .filter_map(|it| it.result)
            .chain(code.function.params.iter().map(|it| it.id))
        {
            if let Some(&id) = self
                .object_ids
                .get(&(Side::Source as usize, context, local))
                && !self.objects[id.0].history.intersects(lasting)
            {
                self.mark(pair, Side::Source, id, false)?;
            }
        }
        pair[Side::Source].frames.pop();
        Ok(())
    }

    pub(super) fn return_to_caller(&mut self, pair: &mut Pair<'a>) -> Outcome {
        let frame = pair[Side::Source].frame_mut();
        let result = frame
            .instruction()
            .op
            .operands()
            .next()
            .map(|it| self.operand(frame, it))
            .transpose()?;
        self.drop_frame(pair)?;
        let site = self.site(pair, Side::Source)?;
        if site.has(Place::Function, &Attribute::NoReturn) {
            return Err(Stop::Impossible);
        }
        let annotations =
            self.annotations(Side::Source, pair[Side::Source].frame().instruction())?;
        let hold = |value| {
            [&site.result, &annotations.terms]
                .into_iter()
                .try_fold(value, |value, terms: &Terms| {
                    self.hold_to(pair, Side::Source, value, terms)
                })
        };
        let result = result.map(hold).transpose()?;
        self.finish(pair, Side::Source, result)
    }
}
