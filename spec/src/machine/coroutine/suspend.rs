//! Saving, suspending, resuming and ending.

use relive_ir::{Call, Op};

use super::flag;
use crate::Rule;
use crate::machine::address::Referent;
use crate::machine::code::Pc;
use crate::machine::contents::Contents;
use crate::machine::event::Entrance;
use crate::machine::lifetime::moved;
use crate::machine::state::{Activation, Frame, Lifetime, ObjectId, Phase, State, Storage, Values};
use crate::machine::{Machine, Outcome, Stop, Value, unsupported};
use crate::model::{FreedFrame, SharedSave};
use crate::trace::Life;
use relive_term::{Role, Scalar, Symbol, Term};

/// How a coroutine comes to be suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// An activation has reached a suspend.
    Reached,
    /// An activation has saved, and is in a call from which it can go on to this suspend.
    Saved(Pc),
}

impl State<'_> {
    /// **[coro.save]** Whether the coroutine with this frame is suspended.
    pub fn suspension(&self, frame: ObjectId) -> Option<Suspension> {
        let coroutine = self
            .coroutines
            .get(&frame)
            .filter(|_| self.objects[&frame].is_alive())?;
        if coroutine.suspended.is_some() {
            return Some(Suspension::Reached);
        }
        self.frames().find_map(|call| match call.activation? {
            Activation {
                frame: own,
                phase: Phase::Saved(suspend),
                ..
            } if own == frame => call
                .code
                .leads_to(call.pc, suspend)
                .then_some(Suspension::Saved(suspend)),
            _ => None,
        })
    }

    /// Takes it that the newest strand's saves have been overtaken.
    pub fn overtake_newest(&mut self) {
        let frames = self
            .strands
            .last_mut()
            .into_iter()
            .flat_map(|strand| &mut strand.frames);
        for activation in frames.filter_map(|call| call.activation.as_mut()) {
            if let Phase::Saved(suspend) = activation.phase {
                activation.phase = Phase::Overtaken(suspend);
            }
        }
    }

    /// Whether a call has been overtaken and has yet to reach its suspend.
    pub fn owes_suspend(&self) -> bool {
        let frames = self
            .strands
            .last()
            .into_iter()
            .flat_map(|strand| &strand.frames);
        frames
            .filter_map(|call| call.activation)
            .any(|activation| matches!(activation.phase, Phase::Overtaken(_)))
    }

    /// Whether `local` belongs to a coroutine that is between a save and its suspend.
    pub(in crate::machine) fn is_saving_with(&self, local: ObjectId) -> bool {
        self.frames()
            .filter_map(|call| call.activation)
            .any(|activation| {
                matches!(activation.phase, Phase::Saved(_))
                    && self
                        .coroutines
                        .get(&activation.frame)
                        .is_some_and(|coroutine| coroutine.locals.contains(&local))
            })
    }
}

impl<'a> Machine<'_, 'a> {
    fn activation(&self) -> Outcome<Activation> {
        self.frame().activation.map_or_else(
            || unsupported("a save or a suspend before llvm.coro.begin"),
            Ok,
        )
    }

    fn set_phase(&mut self, phase: Phase) {
        self.frame_mut()
            .activation
            .iter_mut()
            .for_each(|activation| activation.phase = phase);
    }

    /// **[coro.reentry]** The environment may overtake an activation only if that then reaches its
    /// suspend with no other save. The source holds it to that.
    fn check_not_overtaken(&self, activation: Activation) -> Outcome {
        let broken = matches!(activation.phase, Phase::Overtaken(_)) && self.is_source();
        if broken { Err(Stop::Excluded) } else { Ok(()) }
    }

    /// After a jump, an overtaken activation must still be on its way to the suspend.
    pub(in crate::machine) fn check_way_to_suspend(&mut self) -> Outcome {
        let Frame {
            code,
            pc,
            activation,
            ..
        } = self.frame();
        if let Some(
            own @ Activation {
                phase: Phase::Overtaken(suspend),
                ..
            },
        ) = *activation
            && !code.suspends_of.values().any(|users| {
                users.contains(&suspend) && users.iter().any(|&user| code.reaches(*pc, user))
            })
        {
            return self.check_not_overtaken(own);
        }
        Ok(())
    }

    /// **[coro.save]**, **[coro.shared-save]** A save that no suspend uses does nothing.
    pub(super) fn save(&mut self) -> Outcome {
        let code = self.frame().code.clone();
        if let Some((&last, others)) = code.users_of(self.instruction()).split_last() {
            let allowed =
                others.is_empty() || self.world.model.coroutine.shared_save == SharedSave::AnyUser;
            self.guard(Term::boolean(allowed), Rule::SharedSave)?;
            let mut suspend = last;
            for (rank, &other) in (0..).zip(others) {
                // Outside a replay, the source's best choice is the target's.
                let index = u64::from(self.state.events) << 16 | rank;
                let picks = match self.is_source() && self.world.is_replaying() {
                    true => Symbol::new("chosen", index, Role::Choice).of_width(1),
                    false => self.world.unknown("saved-for", index, 1),
                };
                if self.decide(picks)? {
                    suspend = other;
                    break;
                }
            }
            if self.world.applies(Rule::Save) {
                self.save_for(suspend)?;
            }
        }
        self.finish(Value::VOID)
    }

    fn save_for(&mut self, suspend: Pc) -> Outcome {
        let activation = self.activation()?;
        self.check_not_overtaken(activation)?;
        // Publishing the state writes to the frame, so the frame must still be there.
        if self.frame().code.is_final(suspend) && self.world.applies(Rule::Resume) {
            self.mark_done(activation.frame)?;
        } else {
            let entry = self.load_entry(self.pointer_to(activation.frame), Entrance::Resume)?;
            self.store_entry(activation.frame, Entrance::Resume, entry)?;
        }
        let tracks = self.world.model.coroutine.freed_frame == FreedFrame::EndsSavedLocals;
        let Some(coroutine) = self.state.coroutines.get_mut(&activation.frame) else {
            return Err(Stop::Sealed);
        };
        coroutine.suspended = None;
        for local in coroutine.locals.clone() {
            let object = self.state.object_mut(local);
            object.saved |= tracks && object.is_alive();
            object.started_since_save = false;
        }
        self.set_phase(Phase::Saved(suspend));
        Ok(())
    }

    /// A suspend gives -1 in the activation that runs it.
    pub(super) fn suspend(&mut self, call: &Call) -> Outcome {
        let (activation, here) = (self.activation()?, self.frame().pc);
        let token = call
            .args
            .first()
            .and_then(|argument| argument.operand.as_local());
        let shares_save = |other| {
            token
                .and_then(|token| self.frame().code.suspends_of.get(&token))
                .is_some_and(|users| users.contains(&other))
        };
        match activation.phase {
            Phase::Overtaken(suspend) if shares_save(suspend) => {}
            Phase::Saved(suspend) if suspend == here && token.is_some() => self.park(here)?,
            // Its save has been used up, or overwritten by another, so nothing leads back here.
            phase
                if token.is_some()
                    && !matches!(phase, Phase::Saved(suspend) if shares_save(suspend)) =>
            {
                self.check_not_overtaken(activation)?
            }
            phase => {
                // A shared save that was taken for the final suspend's has marked the coroutine done.
                if token.is_some()
                    && matches!(phase, Phase::Saved(it) if self.frame().code.is_final(it))
                {
                    let entry = self.entry_pointer(Entrance::Resume)?;
                    self.store_entry(activation.frame, Entrance::Resume, entry)?;
                }
                self.save_for(here)?;
                self.park(here)?;
            }
        }
        self.set_phase(Phase::Running);
        self.leave_suspend(u128::MAX)
    }

    /// Keeps the values that an activation which begins at `suspend` will need.
    fn park(&mut self, suspend: Pc) -> Outcome {
        let (frame, values) = (
            self.activation()?.frame,
            values_after(self.frame(), suspend),
        );
        let alive = self.state.objects[&frame].is_alive();
        let Some(coroutine) = self.state.coroutines.get_mut(&frame) else {
            return Err(Stop::Sealed);
        };
        coroutine.suspended = alive.then_some((suspend, values));
        for local in coroutine.locals.clone() {
            self.state.object_mut(local).started_since_save = false;
        }
        Ok(())
    }

    /// **[coro.resume]**, **[coro.reentry]** Starts a new activation at the suspend.
    pub(in crate::machine) fn enter_coroutine(
        &mut self,
        handle: Scalar,
        entry: Entrance,
    ) -> Outcome {
        let handle = self.well_defined(handle, Rule::Resume)?;
        let Referent::Object(frame) = self.referent(handle)? else {
            return unsupported("calling an entry of one frame on a handle from outside");
        };
        if self.state.objects[&frame].sealed {
            return Err(Stop::Sealed);
        }
        let Some(suspension) = self.state.suspension(frame) else {
            self.guard_on(Some(frame), Term::boolean(false), Rule::Resume)?;
            return Err(Stop::Undefined);
        };
        let code = self.state.coroutines[&frame].code.clone();
        let parked = self
            .state
            .coroutines
            .get_mut(&frame)
            .and_then(|coroutine| coroutine.suspended.take());
        let (suspend, mut values) = match suspension {
            Suspension::Saved(suspend) => (suspend, self.overtake(frame, suspend)),
            Suspension::Reached => parked.ok_or(Stop::Undefined)?,
        };
        self.guard_on(
            Some(frame),
            Term::boolean(entry == Entrance::Destroy || !code.is_final(suspend)),
            Rule::Resume,
        )?;
        let activation = Some(Activation {
            frame,
            entrance: Some(entry),
            phase: Phase::Running,
        });
        self.strand_mut().frames.push(Frame {
            activation,
            ..Frame::new(code, suspend, Values::new())
        });
        // A frame that its caller has elided ends when it is destroyed.
        let object = &self.state.objects[&frame];
        if entry == Entrance::Destroy && object.unallocated && !object.is_fragment {
            self.frame_mut().locals.push(frame);
        }
        self.renew_private_locals(frame, &mut values)?;
        self.frame_mut().values = values;
        self.leave_suspend((entry == Entrance::Destroy).into())
    }

    fn leave_suspend(&mut self, result: u128) -> Outcome {
        let result = self.check_result(Scalar::defined(Term::constant(8, result)).into())?;
        self.finish(result)
    }

    /// Lets a new activation go on from `suspend` before the one that saved has got there.
    fn overtake(&mut self, frame: ObjectId, suspend: Pc) -> Values {
        let locals = self.state.coroutines[&frame].locals.iter().copied();
        let stay: Vec<ObjectId> = locals
            .filter(|local| self.state.objects[local].started_since_save)
            .collect();
        self.state
            .coroutines
            .values_mut()
            .for_each(|coroutine| coroutine.locals.retain(|local| !stay.contains(local)));
        let saved = |call: &&mut Frame<'a>| {
            call.activation
                .is_some_and(|own| own.frame == frame && own.phase == Phase::Saved(suspend))
        };
        let Some(first) = self.state.frames_mut().find(saved) else {
            return Values::new();
        };
        first
            .activation
            .iter_mut()
            .for_each(|activation| activation.phase = Phase::Overtaken(suspend));
        first.locals.extend(stay);
        // What is computed between here and the suspend is poison in the new activation.
        let mut pending = first.clone();
        pending.forget_dead_values(true, self.program.module);
        values_after(&pending, suspend)
    }

    /// **[coro.outside-frame]** Gives a new activation its own copy of each local that it does not
    /// share: one marked `!coro.outside.frame`, or one started since the save.
    fn renew_private_locals(&mut self, frame: ObjectId, values: &mut Values) -> Outcome {
        let code = self.frame().code.clone();
        let mut private = Vec::new();
        for (&local, value) in values.iter() {
            // Only a pointer worked out from the alloca follows. One that was stored still dangles.
            if let Value::Scalar(pointer) = value
                && let Some(id) = ObjectId::of(pointer.origin)
                && let object = &self.state.objects[&id]
                && (object.started_since_save
                    || matches!(
                        object.storage,
                        Storage::Stack {
                            outside_frame: true,
                            ..
                        }
                    ))
                && !self.state.coroutines[&frame].locals.contains(&id)
                && code.definition(local).is_some_and(|made| {
                    !matches!(made.op, Op::Load { .. } | Op::Call(_) | Op::Invoke { .. })
                })
            {
                private.push((id, local));
            }
        }
        private.sort();
        for uses in private.chunk_by(|first, second| first.0 == second.0) {
            let old = uses[0].0;
            let mut object = self.state.objects[&old].clone();
            let old_base = std::mem::replace(
                &mut object.base,
                self.new_address(object.size, object.align),
            );
            object.lifetime = Lifetime::new(if object.marked {
                Life::Dead
            } else {
                Life::Alive
            });
            (object.contents, object.saved, object.started_since_save) =
                (Contents::new(Term::uninitialised()), false, false);
            let new = self.program.another_object(old, self.state);
            self.add_object_as(new, object);
            self.own(new);
            for (_, local) in uses {
                values.insert(
                    *local,
                    moved(values[local].scalar()?, old_base, self.pointer_to(new)).into(),
                );
            }
        }
        Ok(())
    }

    /// **[coro.end]**
    pub(super) fn end(&mut self, call: &Call) -> Outcome {
        let unwinds = flag(call, 1)? != 0;
        let activation = self.frame().activation;
        let resumed = activation.is_some_and(|activation| activation.entrance.is_some());
        if !call.bundles.is_empty() {
            return unsupported("llvm.coro.end in a funclet");
        }
        if let Some(activation) = activation {
            self.check_not_overtaken(activation)?;
            if resumed && !unwinds && self.world.applies(Rule::CoroEnd) {
                return self.return_with(Value::VOID);
            }
            if unwinds {
                self.mark_done(activation.frame)?;
                self.set_phase(Phase::Running);
                if let Some(suspend) = self.frame().code.final_suspend {
                    self.park(suspend)?;
                }
            }
        }
        let result = self.build(&call.return_type, |leaf| {
            Scalar::defined(Term::constant(leaf.width, resumed.into()))
        })?;
        self.finish(result)
    }

    /// Unwinding out of a coroutine that is not suspended ends its locals.
    pub(in crate::machine) fn end_activation(
        &mut self,
        activation: Activation,
        unwinding: bool,
    ) -> Outcome {
        self.check_not_overtaken(activation)?;
        let coroutine = self.state.coroutines.get(&activation.frame);
        if let Some(coroutine) =
            coroutine.filter(|coroutine| unwinding && coroutine.suspended.is_none())
        {
            coroutine
                .locals
                .clone()
                .into_iter()
                .for_each(|local| self.end_for_good(local, false));
        }
        for ended in self
            .state
            .reap(activation.frame, self.remarks.line(), &self.world.model)
        {
            self.remarks.life(ended, Life::Gone);
        }
        Ok(())
    }
}

fn values_after(frame: &Frame<'_>, suspend: Pc) -> Values {
    let mut live = frame.code.live_before(Pc {
        index: suspend.index + 1,
        ..suspend
    });
    frame
        .code
        .at(suspend)
        .result
        .inspect(|result| live.remove(result.index()));
    let values = frame
        .values
        .iter()
        .filter(|(local, _)| live.contains(local.index()));
    values
        .map(|(&local, value)| (local, value.clone()))
        .collect()
}
