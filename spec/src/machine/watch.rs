//! Two things that are never undefined, but that `relive lint` can be asked to report.
//!
//! Each shows as a false guard, and only where its rule is tolerated.

use relive_ir::{HeapOperation, Instruction, Module, Op};

use super::intrinsic::{Coro, Intrinsic};
use super::state::ObjectId;
use super::{Machine, Outcome};
use crate::Rule;
use crate::trace::Life;
use relive_term::Term;

impl<'a> Machine<'_, 'a> {
    pub(super) fn execute_watched(&mut self, instruction: &'a Instruction) -> Outcome {
        let watches = |rule| self.world.tolerated.contains(&rule);
        let intrinsic = || Intrinsic::called_by(instruction);
        let (watches_ends, watches_restarts) = (watches(Rule::End), watches(Rule::Address));
        let exits = watches_ends && is_normal_exit(self.program.module, instruction);
        let starts = watches_restarts && intrinsic() == Some(Intrinsic::Start);
        let suspends = watches_restarts && intrinsic() == Some(Intrinsic::Coro(Coro::Suspend));
        if !(exits || starts || suspends) {
            return self.execute(instruction);
        }
        let objects = self.state.objects.iter();
        let before: Vec<_> = objects
            .map(|(&id, object)| (id, object.lifetime.open))
            .collect();
        self.execute(instruction)?;
        if suspends {
            self.note_escaped_locals();
        }
        for (id, was_open) in before {
            let object = &self.state.objects[&id];
            if was_open && object.lifetime.life == Life::Gone {
                self.guard_on(Some(id), Term::boolean(false), Rule::End)?;
            } else if starts && !was_open && object.lifetime.open && object.escaped_at_suspend {
                self.guard_on(Some(id), Term::boolean(false), Rule::Address)?;
            }
        }
        Ok(())
    }

    fn note_escaped_locals(&mut self) {
        let coroutine = self.frame().activation;
        let coroutine = coroutine.and_then(|it| self.state.coroutines.get(&it.frame));
        let locals = coroutine.iter().flat_map(|it| it.locals.iter().copied());
        let escaped: Vec<ObjectId> = locals
            .filter(|&id| self.state.window_on(id).is_some())
            .collect();
        for id in escaped {
            self.state.object_mut(id).escaped_at_suspend = true;
        }
    }
}

/// Whether locals may end here other than by unwinding, on which front ends leave out their ends.
fn is_normal_exit(module: &Module, instruction: &Instruction) -> bool {
    let Some(call) = instruction.op.as_call() else {
        return matches!(instruction.op, Op::Ret { .. });
    };
    matches!(
        module.heap_operation_by_name(call),
        Some(HeapOperation::Free(_))
    ) || Intrinsic::called_by(instruction) == Some(Intrinsic::Coro(Coro::End))
}
