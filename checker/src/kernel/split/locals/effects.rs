//! What a visible operation does to the locals, and whether the target's does the same.

use std::iter::repeat;

use relive_ir::{Access, Coro, Instruction, Use};
use relive_spec::machine::{Pc, heap_operation};

use super::super::alike::wrapper_call;
use super::super::bytes::Bytes;
use super::super::stops::{Stop, Tenure, is_event, may_end_call};
use super::super::{Shown, ensure};
use super::Analysis;
use super::state::{Life, Stage, State};
use super::touches::{Reach, Touch, escapes, shows_address};
use crate::lockstep::bodies::asks_for_upper_bound;

impl<'a> Analysis<'_, '_, 'a> {
    pub(super) fn note_captures(&self, instruction: &Instruction, state: &mut State) -> Shown {
        let (split, op) = (self.walk.split, &instruction.op);
        let module = split.source.module;
        for (operand, how) in op.uses() {
            let targets = split.pointers.of(operand);
            let locals = self.among(&targets.locals);
            if locals.is_empty() || !shows_address(module, op, how) {
                continue;
            }
            let is_lent = matches!(how, Use::Argument(call, index)
                if self.usage(wrapper_call(module, op).as_ref().unwrap_or(call), index).is_some());
            let is_passed = targets.offset.is_some()
                && matches!(how, Use::Argument(call, index)
                    if split.callees.usage(call, index).is_none_or(|it| it.keeps));
            let escapes = escapes(module, op, how);
            for index in locals {
                let fate = &mut state.fates[index];
                fate.place()?;
                fate.has_escaped |= escapes;
                fate.is_published |= escapes && !is_lent;
                if escapes && !is_lent && is_passed {
                    fate.map_lives(|life| Life {
                        is_given_away: true,
                        ..life
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn apply(
        &mut self,
        stop: &Stop,
        instruction: &'a Instruction,
        state: &mut State,
    ) -> Shown {
        let (split, op) = (self.walk.split, &instruction.op);
        let module = split.source.module;
        let is_own = op.as_call().is_some_and(|it| split.source.owns(it));
        if is_own || op.is_coro(Coro::End) {
            return Ok(());
        }
        for operand in op.operands() {
            for index in self.among(&split.pointers.of(operand).locals) {
                // Such as `objectsize` for a lower bound, or `invariant.start`, which a start no longer ends.
                ensure(
                    op.unmodelled().is_none() || op.as_call().is_some_and(asks_for_upper_bound),
                    "an intrinsic that is not modelled is given a local",
                )?;
                ensure(
                    state.fates[index].is_backed(),
                    "a local is alive only in the source",
                )?;
                // The promise is in the same place on both sides, and goes with the frame.
                if !self.tenants[index].is_promise {
                    self.check_is_own(index, stop.part, stop.tenure)?;
                }
            }
        }
        self.note_captures(instruction, state)?;
        let wrapped = wrapper_call(module, op);
        let call = wrapped.as_ref().or(op.as_call());
        let touches = match (op.memory_access(), call) {
            (Some(it), _) => vec![self.touch_of_access(op, it.pointer, it.access)],
            (None, Some(call)) => self.touches_of_call(op, call),
            (None, None) => Vec::new(),
        };
        for touch in touches.iter().filter(|it| it.access.reads()) {
            self.read(stop, touch, state)?;
        }
        for touch in touches.iter().filter(|it| it.access.writes()) {
            self.write(stop, touch, state)?;
        }
        for touch in &touches {
            self.tag(stop, touch, state)?;
        }
        let effects = call.map(|it| module.stated_effects(it).other_or_errno());
        let leaves = may_end_call(op);
        let allocates = call.is_some_and(|it| {
            let function = split.source.function();
            heap_operation(module, function, it).is_some() && module.calls_c_allocator(function, it)
        });
        if is_event(op) && effects != Some(Access::None) && !leaves && !allocates {
            self.run_other_code(self.walk.tenure_during(stop), state)?;
            if effects.is_none_or(Access::writes) && self.walk.lets_others_run(op) {
                state.tagged.clear();
            }
        }
        Ok(())
    }

    /// What the call at `pc` has surely written, now that it has returned, is no longer stale.
    pub(super) fn note_return(&self, pc: Pc, state: &mut State) {
        let split = self.walk.split;
        let arguments = split.source.code.at(pc).op.as_call().into_iter();
        for (call, (position, argument)) in
            arguments.flat_map(|it| repeat(it).zip(it.args.iter().enumerate()))
        {
            let targets = split.pointers.of(&argument.operand);
            if let (Some(offset), &[index]) = (targets.offset, &self.among(&targets.locals)[..])
                && let Some(usage) = split.callees.usage(call, position)
                && !usage.may_differ
            {
                state.fates[index]
                    .stale
                    .remove_all(&usage.fills.moved_by(offset));
            }
        }
    }

    fn read(&mut self, stop: &Stop, touch: &Touch<'_>, state: &State) -> Shown {
        let tenure = self.tenure_of_touch(stop);
        let named = self.walk.split.pointers.of(touch.pointer).locals;
        let is_hidden = touch
            .pointer
            .as_local()
            .is_some_and(|it| self.to_frame.values.contains(&it));
        for reach in self.reach(touch, state) {
            let (tenant, fate) = (&self.tenants[reach.index], &state.fates[reach.index]);
            // The environment hands back no pointer to a dead local.
            let is_harmless = self.dead_loads_are_defined()
                && fate.may_be(Stage::Dead)
                && (is_hidden || named.contains(&tenant.id));
            ensure(
                !(is_harmless && tenant.may_be_gone(tenure)),
                "a dead local may be read after the frame has gone",
            )?;
            self.check_read(&reach, tenure, state)?;
        }
        Ok(())
    }

    /// A callee may have the frame freed before it uses what it is given.
    fn tenure_of_touch(&self, stop: &Stop) -> Tenure {
        let op = &self.walk.split.source.code.at(stop.source).op;
        match op.as_call().is_some() && is_event(op) {
            true => self.walk.tenure_during(stop),
            false => stop.tenure,
        }
    }

    fn check_read(&mut self, reach: &Reach, tenure: Tenure, state: &State) -> Shown {
        let fate = &state.fates[reach.index];
        ensure(
            !fate.lost.overlaps(&reach.bytes),
            "the target has lost the bytes of a local",
        )?;
        if fate.stale.overlaps(&reach.looked_at) {
            self.stale = self.stale.or(Some(reach.index));
        }
        self.check_goes_with_frame(reach.index, tenure, state)
    }

    /// Where the frame may have been freed, a local in it that is alive has to have died with it.
    fn check_goes_with_frame(&self, index: usize, tenure: Tenure, state: &State) -> Shown {
        let outlives =
            self.tenants[index].may_be_gone(tenure) && state.fates[index].may_be(Stage::Alive);
        ensure(!outlives, "a local in the frame may outlive it")
    }

    fn write(&self, stop: &Stop, touch: &Touch<'_>, state: &mut State) -> Shown {
        let targets = self.walk.split.pointers.of(touch.pointer);
        let is_sure = targets.offset.is_some() && touch.len.is_some();
        for reach in self.reach(touch, state) {
            self.check_goes_with_frame(reach.index, self.tenure_of_touch(stop), state)?;
            self.write_bytes(&reach, is_sure, state);
        }
        Ok(())
    }

    fn tag(&mut self, stop: &Stop, touch: &Touch<'_>, state: &mut State) -> Shown {
        let targets = self.walk.split.pointers.of(touch.pointer);
        let is_exact = targets.offset.is_some() && touch.len.is_some();
        for Reach { index, bytes, .. } in self.reach(touch, state) {
            let fate = &state.fates[index];
            if fate.may_be_alive()
                && (fate.is_published || targets.locals.contains(&self.tenants[index].id))
            {
                for bytes in bytes.ranges() {
                    self.note_tags(stop, index, bytes, is_exact, touch.access, state)?;
                }
            }
        }
        Ok(())
    }

    fn write_bytes(&self, reach: &Reach, is_sure: bool, state: &mut State) {
        let (start, fate) = (
            self.tenants[reach.index].start,
            &mut state.fates[reach.index],
        );
        if !fate.may_be_alive() {
            return;
        }
        fate.written.add_all(&reach.bytes);
        for range in reach.bytes.ranges().filter(|_| is_sure) {
            state.poison.remove(start + range.start..start + range.end);
            fate.lost.remove(range.clone());
            fate.stale.remove(range);
        }
        state.poison.add_all(&reach.poisoned.moved_by(start));
    }

    /// Code that is not followed may read and write all that has escaped.
    pub(super) fn run_other_code(&mut self, tenure: Tenure, state: &mut State) -> Shown {
        for index in 0..self.tenants.len() {
            let (fate, size) = (&state.fates[index], self.tenants[index].local.size);
            if fate.has_escaped {
                let published = Bytes::from(0..if fate.is_published { size } else { 0 });
                let reach = Reach {
                    index,
                    bytes: Bytes::from(0..size),
                    looked_at: published.clone(),
                    poisoned: published,
                };
                self.check_read(&reach, tenure, state)?;
                self.write_bytes(&reach, false, state);
            }
        }
        Ok(())
    }
}
