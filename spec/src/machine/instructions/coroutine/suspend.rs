//! Saving and suspending.

use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{
    Activation, Coroutine, Frame, Machine, ObjectId, Outcome, Pc, Phase, Stop, Value, Values,
    unsupported,
};

impl<'a> Machine<'_, 'a> {
    pub(crate) fn activation(&self) -> Outcome<Activation> {
        self.frame().activation.map_or_else(
            || unsupported("a save or a suspend before llvm.coro.begin"),
            Ok,
        )
    }

    pub(crate) fn set_phase(&mut self, phase: Phase) {
        self.frame_mut().set_phase(phase);
    }

    /// A state lacks the coroutine of a frame that is in use only if that has been withheld.
    pub(crate) fn coroutine(&mut self, frame: ObjectId) -> Outcome<&mut Coroutine<'a>> {
        self.state.coroutines.get_mut(&frame).ok_or(Stop::Withheld)
    }

    /// A save that no suspend uses does nothing.
    pub(crate) fn save(&mut self) -> Outcome {
        let code = self.frame().code.clone();
        if let Some((&last, others)) = code.users_of(self.instruction()).split_last() {
            let suspend = self.suspend_among(others, last)?;
            if self.applies(Rule::Save) {
                self.save_for(suspend)?;
            }
        }
        self.finish(Value::VOID)
    }

    /// Says where a coroutine is suspended, if anywhere, and with which values. Gives its locals.
    pub(crate) fn suspend_at(
        &mut self,
        frame: ObjectId,
        at: Option<(Pc, Values)>,
    ) -> Outcome<Vec<ObjectId>> {
        let coroutine = self.coroutine(frame)?;
        coroutine.suspended = at;
        let locals = coroutine.locals.clone();
        for &local in &locals {
            self.state.object_mut(local).saves.started_since = false;
        }
        Ok(locals)
    }

    /// Keeps the values that an activation which begins at `suspend` will need.
    pub(crate) fn park(&mut self, suspend: Pc) -> Outcome {
        let frame = self.activation()?.frame;
        let is_alive = self.state.objects[&frame].is_alive();
        let at = is_alive.then(|| (suspend, values_after(self.frame(), suspend)));
        self.suspend_at(frame, at).map(drop)
    }

    pub(crate) fn leave_suspend(&mut self, result: u128) -> Outcome {
        let result = self.check_result(Scalar::defined(Term::constant(8, result)).into())?;
        self.finish(result)
    }
}

pub(crate) fn values_after(frame: &Frame<'_>, suspend: Pc) -> Values {
    let live = frame.code.live_after(suspend);
    let values = frame
        .values
        .iter()
        .filter(|(local, _)| live.contains(local.index()));
    values
        .map(|(&local, value)| (local, value.clone()))
        .collect()
}
