//! Coroutines.
//!
//! An *activation* is one call of a coroutine: the first, a resume or a destroy. It is *overtaken*
//! if, between its save and its suspend, another activation goes on from that suspend.

use itertools::Itertools;
use relive_ir::{Coro, EntryConvention, LocalId, Name, Op, Type};
use relive_term::{Scalar, Term, Unknown};

use crate::Rule;
use crate::machine::{
    Activation, Callee, Cell, Coroutine, Entrance, Frame, FrameLayout, Home, Intent, Lifetime,
    Machine, ObjectId, Outcome, Pc, Phase, Place, Referent, State, Stop, Supplier, Value, Values,
    moved, unsupported, values_after, within,
};
use crate::model::{FreedFrame, LateDestroy, Misuse, Model, SharedSave};
use crate::trace::Life;

/// The attribute of a coroutine that may be destroyed only once it is done.
pub const ONLY_WHEN_COMPLETE: &str = "coro_only_destroy_when_complete";

/// The attribute of a call whose coroutine ends no later than the caller's locals do.
pub const ELIDE_SAFE: &str = "coro_elide_safe";

/// How a coroutine comes to be suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// An activation has reached a suspend.
    Reached,
    /// An activation has saved, and is in a call from which it can go on to this suspend.
    Saved(Pc),
}

impl<'a> Machine<'_, 'a> {
    /// **[coro.frame]** A frame starts with the resume entry, the destroy entry and the promise.
    ///
    /// This makes a frame of an object, as `coro.begin` does. The call's allocas become the
    /// coroutine's locals.
    pub(crate) fn start_coroutine(
        &mut self,
        frame: ObjectId,
        size: Term,
        promise: Option<ObjectId>,
    ) -> Outcome {
        let mut layout = FrameLayout::new(self.state.layout, size);
        if let Some(promise) = promise {
            layout = self.move_promise(promise, frame, layout)?;
        }
        self.state.object_mut(frame).frame = Some(layout);
        for entry in [Entrance::Resume, Entrance::Destroy] {
            let pointer = self.entry_pointer(entry)?;
            self.state.set_entry(frame, 0, entry, pointer);
        }
        let coroutine = Coroutine::new(self.frame().code.clone());
        self.state.coroutines.insert(frame, coroutine);
        self.frame_mut().activation = Some(Activation::new(frame, None));
        for local in std::mem::take(&mut self.frame_mut().locals) {
            self.own(local);
        }
        Ok(())
    }

    /// The lifetime of `len` bytes at offset `at` in an object. In a frame, the promise has one of
    /// its own, and the bytes after it are the compiler's.
    pub(crate) fn lifetime_of_bytes(
        &mut self,
        id: ObjectId,
        at: Term,
        len: Term,
    ) -> Outcome<Lifetime> {
        let object = self.object(id)?;
        let (lifetime, Some(frame)) = (object.lifetime, object.frame) else {
            return Ok(object.lifetime);
        };
        let spares_rest = within(at, len, object.extent()) | frame.size.ule(at);
        // The allocator may use those bytes again, but nothing says which locals lie in them.
        if frame.released && !self.decide(spares_rest)? {
            return unsupported("accessing the rest of a frame after its llvm.coro.free");
        }
        self.require_of(id, spares_rest, Rule::Frame)?;
        let misses = at.apart_from(
            len,
            Term::word(frame.promise_offset),
            Term::word(frame.promise_size),
        );
        let meets_dead_promise = frame.promise.life != Life::Alive && !self.decide(misses)?;
        Ok(if meets_dead_promise {
            frame.promise
        } else {
            lifetime
        })
    }

    /// Until its `coro.free`, only the coroutine's intrinsics may write the entries, and no one may read
    /// them while an activation is ending it.
    pub(crate) fn check_spares_entries(
        &mut self,
        place: &Place,
        len: Term,
        intent: Intent,
    ) -> Outcome {
        match place.home {
            Home::Object(id)
                if self.state.is_compilers(id)
                    && (intent == Intent::Write || self.state.is_ending(id)) =>
            {
                let header = Term::word(self.state.layout.frame_header());
                self.require_of(id, header.ule(place.at) | len.is_zero(), Rule::Frame)
            }
            _ => Ok(()),
        }
    }

    /// Nor may the frame be freed under an activation, unless the coroutine is suspended.
    pub(crate) fn check_frame_may_go(&mut self, id: ObjectId) -> Outcome {
        let is_in_use = self.state.is_compilers(id)
            && self.state.activations_of(id).next().is_some()
            && self.state.suspension(id).is_none();
        self.require_of(id, !is_in_use, Rule::Frame)
    }

    /// Only a suspended coroutine with a final suspend may be asked `coro.done`.
    pub(crate) fn check_may_ask_done(&mut self, handle: Scalar) -> Outcome {
        match self.referent(handle)? {
            Referent::Object(id) if self.state.objects[&id].frame.is_some() => {
                let coroutine = self.state.coroutines.get(&id);
                let has_final = coroutine.is_some_and(|it| it.code.final_suspend.is_some());
                self.require_of(
                    id,
                    has_final && self.state.suspension(id).is_some(),
                    Rule::Resume,
                )
            }
            Referent::Object(_) => Ok(()),
            Referent::Block(_) => {
                let moment = [handle.bits.with_uses_alike(), self.state.time];
                self.require(
                    !self.world.function(Unknown::NotSuspended, 0, 1, &moment),
                    Rule::Resume,
                )
            }
        }
    }

    /// **[coro.convention]** The entries of all frames have one calling convention, and calling one with
    /// another is undefined.
    pub(crate) fn call_as(
        &mut self,
        called_as: &Option<Name>,
        entry: Callee<'a>,
    ) -> Outcome<Callee<'a>> {
        let (used, due) = (
            EntryConvention::spelled(called_as),
            self.world.entry_convention(),
        );
        self.require(
            used.is_some() && (due.is_none() || due == used),
            Rule::Convention,
        )?;
        Ok(entry)
    }

    /// **[coro.save]** A save makes the coroutine suspended, and done if its suspend is final.
    pub(crate) fn save_for(&mut self, suspend: Pc) -> Outcome {
        let activation @ Activation { frame, .. } = self.activation()?;
        self.check_not_overtaken(activation)?;
        // Either way it writes to the frame, which must therefore exist.
        let resume = match self.frame().code.is_final(suspend) && self.applies(Rule::Resume) {
            true => self.null(),
            false => self.load_entry(self.pointer_to(frame), Entrance::Resume)?,
        };
        self.store_entry(frame, Entrance::Resume, resume)?;
        self.note_saved(frame)?;
        self.set_phase(Phase::Saved(suspend));
        Ok(())
    }

    /// The coroutine is not where it was suspended, and its live locals will die with its frame.
    fn note_saved(&mut self, frame: ObjectId) -> Outcome {
        let matters = self.model.coroutine.freed_frame == FreedFrame::EndsSavedLocals;
        for local in self.suspend_at(frame, None)? {
            let object = self.state.object_mut(local);
            object.saves.was_alive |= matters && object.is_alive();
        }
        Ok(())
    }

    /// A suspend gives -1 in the activation that runs it. `users` are the suspends that share its
    /// save, unless its token is `none`.
    pub(crate) fn suspend(&mut self, users: Option<&[Pc]>) -> Outcome {
        let (activation, here) = (self.activation()?, self.frame().pc);
        self.note_escapes_at_suspend();
        match (activation.phase, users) {
            (Phase::Overtaken(suspend), Some(users)) if users.contains(&suspend) => {}
            (Phase::Saved(suspend), Some(_)) if suspend == here => self.park(here)?,
            (Phase::Saved(suspend), Some(users)) if users.contains(&suspend) => {
                // A shared save that was taken for the final suspend's has marked the coroutine done.
                if self.frame().code.is_final(suspend) {
                    self.store_entry(
                        activation.frame,
                        Entrance::Resume,
                        self.entry_pointer(Entrance::Resume)?,
                    )?;
                }
                self.save_for(here)?;
                self.park(here)?;
            }
            // Its save has been used up, or overwritten by another, so nothing leads back here.
            (_, Some(_)) => self.check_not_overtaken(activation)?,
            (_, None) => {
                self.save_for(here)?;
                self.park(here)?;
            }
        }
        self.set_phase(Phase::Running);
        self.leave_suspend(u128::MAX)
    }

    /// **[coro.shared-save]** A save that two suspends use is undefined, or suspends at either, as
    /// the model says.
    pub(crate) fn suspend_among(&mut self, others: &[Pc], last: Pc) -> Outcome<Pc> {
        let may_share = self.model.coroutine.shared_save == SharedSave::AnyUser;
        self.require(others.is_empty() || may_share, Rule::SharedSave)?;
        for (rank, &other) in (0..).zip(others) {
            if self.decide(self.parties.chooser.saves_for(self, rank))? {
                return Ok(other);
            }
        }
        Ok(last)
    }

    /// **[coro.resume]** Resuming or destroying a coroutine that is not suspended is undefined, as is
    /// resuming one that is done. Either starts a new activation.
    pub(crate) fn enter_coroutine(&mut self, frame: ObjectId, entry: Entrance) -> Outcome {
        let is_elided = self.object(frame)?.supplier == Supplier::ElidingCaller;
        let (suspend, mut values) = match self.state.suspension(frame) {
            Some(Suspension::Reached) => self
                .coroutine(frame)?
                .suspended
                .take()
                .ok_or(Stop::Undefined)?,
            Some(Suspension::Saved(suspend)) => (suspend, self.overtake(frame, suspend)?),
            None => {
                return self
                    .require_of(frame, false, Rule::Resume)
                    .and(Err(Stop::Undefined));
            }
        };
        let (code, destroys) = (
            self.coroutine(frame)?.code.clone(),
            entry == Entrance::Destroy,
        );
        let tidies = code.at(suspend).op.is_coro(Coro::End);
        let is_done = tidies || code.is_final(suspend);
        let must_be_done = code.function.attrs.named(ONLY_WHEN_COMPLETE).is_some();
        let may_enter = if is_done {
            destroys
        } else {
            !(destroys && must_be_done)
        };
        self.require_of(frame, may_enter, Rule::Resume)?;
        let mut call = Frame::new(code, suspend, Values::new());
        call.activation = Some(Activation::new(frame, Some(entry)));
        // A frame that its caller has elided ends when it is destroyed.
        call.locals
            .extend((destroys && (is_elided || tidies)).then_some(frame));
        self.strand_mut().frames.push(call);
        self.renew_private_locals(frame, &mut values)?;
        self.frame_mut().values = values;
        match tidies {
            true => self.begin_tidying(),
            false => self.leave_suspend(destroys.into()),
        }
    }

    /// **[coro.reentry]** The environment may resume or destroy a coroutine between its save and its
    /// suspend, during a call or an atomic access. [`State::is_resumable`] asks the model whether it may.
    ///
    /// Gives the SSA values with which the new activation goes on. Those that the saving one has yet
    /// to compute are missing, and so poison. A local started since the save stays with that one.
    fn overtake(&mut self, frame: ObjectId, suspend: Pc) -> Outcome<Values> {
        let locals = std::mem::take(&mut self.coroutine(frame)?.locals);
        let stays = |local: &ObjectId| self.state.objects[local].saves.started_since;
        let (staying, shared): (Vec<_>, _) = locals.into_iter().partition(stays);
        self.coroutine(frame)?.locals = shared;
        let has_saved = |own: Activation| own.frame == frame && own.phase == Phase::Saved(suspend);
        let saving = self
            .state
            .frames_mut()
            .find(|call| call.activation.is_some_and(has_saved));
        let saving = saving.expect("some activation has saved");
        saving.set_phase(Phase::Overtaken(suspend));
        saving.locals.extend(staying);
        let mut pending = saving.clone();
        pending.forget_dead_values(true, self.program.module);
        Ok(values_after(&pending, suspend))
    }

    pub(crate) fn note_start_since_save(&mut self, local: ObjectId) {
        let is_saving = self.model.lifetime.liveness && self.state.is_saving_with(local);
        self.state.object_mut(local).saves.started_since = is_saving;
    }

    /// The environment overtakes an activation only if that then reaches its suspend with no other
    /// save. An execution in which it does anything else does not count.
    fn check_not_overtaken(&self, activation: Activation) -> Outcome {
        match activation.phase {
            Phase::Overtaken(_) => self.parties.burden.exclude(),
            Phase::Running | Phase::Saved(_) | Phase::Ending | Phase::Tidying => Ok(()),
        }
    }

    /// So after each jump, it must still be on its way there. One that has not been overtaken may turn
    /// back, but then needs its frame.
    pub(crate) fn check_way_to_suspend(&mut self) -> Outcome {
        if let Some(Activation {
            frame,
            phase: Phase::Saved(suspend),
            ..
        }) = self.frame().activation
            && self.state.is_compilers(frame)
            && !self.state.objects[&frame].is_alive()
        {
            let goes_on = self.frame().code.reaches(self.frame().pc, suspend);
            self.require_of(frame, goes_on, Rule::Frame)?;
        }
        let Frame {
            code,
            pc,
            activation,
            ..
        } = self.frame();
        let Some(Phase::Overtaken(suspend)) = activation.map(|it| it.phase) else {
            return Ok(());
        };
        let sharing = code
            .suspends_of
            .values()
            .filter(|users| users.contains(&suspend));
        match sharing.flatten().any(|&user| code.reaches(*pc, user)) {
            true => Ok(()),
            false => self.parties.burden.exclude(),
        }
    }

    /// **[coro.end]** A normal `coro.end` returns from a resumed activation, and does nothing in the
    /// first. An unwinding one leaves the coroutine done, and execution continues.
    pub(crate) fn end_coroutine(&mut self, unwinds: bool, result: &Type) -> Outcome {
        let is_resumed = self.frame().is_resumed();
        if unwinds && self.frame().is_tidying() {
            return self.begin_tidying();
        }
        if let Some(activation) = self.frame().activation {
            self.check_not_overtaken(activation)?;
            if unwinds {
                self.store_entry(activation.frame, Entrance::Resume, self.null())?;
                self.set_phase(Phase::Ending);
                self.await_late_destroy(activation)?;
            } else if is_resumed && self.applies(Rule::CoroEnd) {
                return self.return_with(Value::VOID);
            } else if self.model.coroutine.after_end == Misuse::Ub {
                self.frame_mut().activation = Some(Activation {
                    is_past_end: true,
                    ..activation
                });
            }
        }
        let result = self.build(result, |leaf| {
            Scalar::defined(Term::constant(leaf.width, is_resumed.into()))
        })?;
        self.finish(result)
    }

    /// **[coro.after-end]** Accessing the frame after a normal `coro.end` is undefined, if the model says
    /// so. That holds for the locals that die with it too, and in callees, but not in a newer activation.
    pub(crate) fn check_not_after_end(&mut self, id: ObjectId) -> Outcome {
        if self.model.coroutine.after_end == Misuse::Allowed {
            return Ok(());
        }
        let activations = self
            .strand()
            .frames
            .iter()
            .rev()
            .filter_map(|it| it.activation);
        let is_out_of_reach = activations.unique_by(|it| it.frame).any(|it| {
            it.is_past_end
                && (it.frame == id
                    || self
                        .state
                        .locals_that_die_with(it.frame, self.model)
                        .contains(&id))
        });
        self.require_of(id, !is_out_of_reach, Rule::AfterEnd)
    }

    /// **[coro.late-destroy]** After an unwinding end, a destroy goes on from the final suspend, or from
    /// that end, as the model says.
    fn await_late_destroy(&mut self, activation: Activation) -> Outcome {
        let is_resumed = activation.entrance.is_some();
        let is_in_funclet = self
            .instruction()
            .op
            .as_call()
            .is_some_and(|it| it.funclet().is_some());
        match self.model.coroutine.late_destroy {
            LateDestroy::RampCleanup if is_resumed && is_in_funclet => {
                return unsupported("going on from a coro.end in a funclet");
            }
            LateDestroy::RampCleanup if is_resumed => return self.park(self.frame().pc),
            LateDestroy::RampCleanup | LateDestroy::FinalSuspend => {}
        }
        if is_resumed {
            self.note_saved(activation.frame)?;
        }
        let suspend = self
            .frame()
            .code
            .final_suspend
            .filter(|_| self.applies(Rule::LateDestroy));
        suspend.map_or(Ok(()), |it| self.park(it))
    }

    /// Goes on from an unwinding end as the first activation would.
    fn begin_tidying(&mut self) -> Outcome {
        self.set_phase(Phase::Tidying);
        let result = self
            .instruction()
            .op
            .as_call()
            .map_or(&Type::Void, |it| &it.return_type);
        let result = self.build(result, |leaf| {
            Scalar::defined(Term::constant(leaf.width, 0))
        })?;
        self.finish(result)
    }

    /// A first activation that gives up the frame after an unwinding end leaves nothing to destroy, and
    /// need not have marked the coroutine done.
    pub(crate) fn abandon_coroutine(&mut self, frame: ObjectId) -> Outcome {
        let entry = Cell::region(
            self.state.layout.pointer_size(),
            Term::uninitialised(),
            Term::word(0),
        );
        self.state
            .object_mut(frame)
            .contents
            .write(Term::word(0), entry);
        self.suspend_at(frame, None).map(drop)
    }

    /// Unwinding out of a coroutine that is not suspended ends its locals.
    pub(crate) fn end_activation(&mut self, activation: Activation, unwinding: bool) -> Outcome {
        self.check_not_overtaken(activation)?;
        let coroutine = self.state.coroutines.get(&activation.frame);
        if let Some(coroutine) =
            coroutine.filter(|coroutine| unwinding && coroutine.suspended.is_none())
        {
            coroutine
                .locals
                .clone()
                .into_iter()
                .for_each(|local| self.end_for_good(local));
        }
        for ended in self
            .state
            .reap(activation.frame, self.remarks.line(), &self.world.model)
        {
            self.remarks.life(ended, Life::Gone);
        }
        self.end_unsaved_locals(activation.frame);
        Ok(())
    }

    /// An overtaken activation does not keep alive the locals that a later one has started.
    fn end_unsaved_locals(&mut self, frame: ObjectId) {
        let state = &*self.state;
        let is_over = self.model.coroutine.freed_frame == FreedFrame::EndsSavedLocals
            && state.objects.get(&frame).is_some_and(|it| !it.is_alive())
            && (state.frames().filter_map(|call| call.activation))
                .all(|it| it.frame != frame || matches!(it.phase, Phase::Overtaken(_)));
        let locals = state.coroutines.get(&frame).filter(|_| is_over);
        let mut locals = locals.map_or_else(Vec::new, |it| it.locals.clone());
        locals.retain(|it| state.objects[it].is_alive() && state.objects[it].needs_start());
        for local in locals {
            let (line, object) = (self.remarks.line(), self.state.object_mut(local));
            object.reset(Life::Dead);
            object.lifetime.ended_at = line;
            self.remarks.life(local, Life::Dead);
        }
    }
}

impl State<'_> {
    /// **[coro.freed-frame]** Locals that die with the frame may not be accessed once it is freed.
    ///
    /// Gives those locals. The others end once the last activation has returned too.
    pub fn locals_that_die_with(&self, frame: ObjectId, model: &Model) -> Vec<ObjectId> {
        let dies = |local: &ObjectId| match model.coroutine.freed_frame {
            FreedFrame::EndsSavedLocals => self.objects[local].saves.was_alive,
            FreedFrame::EndsAllLocals => true,
            FreedFrame::KeepsLocals => false,
        };
        let locals = self
            .coroutines
            .get(&frame)
            .into_iter()
            .flat_map(|it| &it.locals);
        locals.copied().filter(dies).collect()
    }
}

impl Machine<'_, '_> {
    /// **[coro.outside-frame]** A local marked `!coro.outside.frame` belongs to its activation. Any
    /// other belongs to the coroutine or, in an ordinary function, to the call.
    pub(crate) fn own(&mut self, id: ObjectId) {
        let is_shared = !self.state.objects[&id].is_outside_frame();
        let activation = self.frame().activation.filter(|_| is_shared);
        match activation.and_then(|it| self.state.coroutines.get_mut(&it.frame)) {
            Some(coroutine) => coroutine.locals.push(id),
            None => self.frame_mut().locals.push(id),
        }
    }

    /// An elided frame belongs likewise to a caller that has marked its call `coro_elide_safe`.
    pub(crate) fn give_frame_to_caller(&mut self, frame: ObjectId) {
        let Some(ramp) = self.strand_mut().frames.pop() else {
            return;
        };
        let call = self
            .strand()
            .frames
            .last()
            .and_then(|it| it.code.at(it.pc).op.as_call());
        if call.is_some_and(|it| it.attrs.named(ELIDE_SAFE).is_some()) {
            self.own(frame);
        }
        self.strand_mut().frames.push(ramp);
    }

    /// So a new activation gets its own copy of each local that it does not share. SSA pointers that
    /// are computed from the alloca point to the copy. One that went through memory or a call dangles.
    fn renew_private_locals(&mut self, frame: ObjectId, values: &mut Values) -> Outcome {
        let is_private = |id: &ObjectId| {
            let object = &self.state.objects[id];
            (object.is_outside_frame() || object.saves.started_since)
                && !self.state.coroutines[&frame].locals.contains(id)
        };
        let follows = |(&local, value): (&LocalId, &Value)| {
            let id = ObjectId::of(value.scalar().ok()?.origin).filter(is_private)?;
            let made = &self.frame().code.definition(local)?.op;
            (!matches!(made, Op::Load { .. } | Op::Call(_) | Op::Invoke { .. }))
                .then_some((id, local))
        };
        let pointers = values.iter().filter_map(follows).sorted().collect_vec();
        for to_one_object in pointers.chunk_by(|first, second| first.0 == second.0) {
            let old = to_one_object[0].0;
            let (base, copy) = (self.state.objects[&old].base, self.allocate_again(old));
            for (_, local) in to_one_object {
                values.insert(*local, moved(values[local].scalar()?, base, copy).into());
            }
        }
        Ok(())
    }
}
