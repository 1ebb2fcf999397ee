//! In a proof, a call of an allocator other than C's is an event too, unless the source elides it.
//!
//! A program may replace `operator new`, or give it a handler, and either may use any memory.

use relive_ir::{Call, Function, HeapOperation, Module, Name};
use relive_spec::machine::{Event, EventKind, Machine, Outcome, Powers, Reply, heap_operation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Side, View};

/// The allocators that the source's functions call in more places than the target's.
pub(crate) fn thinned_allocators(sides: [(&Module, &[&Function]); 2]) -> FxHashSet<Name> {
    let mut surplus = FxHashMap::<&Name, i64>::default();
    for ((module, functions), sign) in sides.into_iter().zip([1, -1]) {
        for function in functions {
            let calls = function.calls();
            let calls = calls.filter(|it| heap_operation(module, function, it).is_some());
            for name in calls.filter_map(Call::callee_name) {
                *surplus.entry(name).or_default() += sign;
            }
        }
    }
    let thinned = surplus.into_iter().filter(|(_, surplus)| *surplus > 0);
    thinned.map(|(name, _)| name.clone()).collect()
}

/// The call at hand, if it is of an allocator that may do more than its job.
fn unruly_call<'a>(machine: &Machine<'_, 'a>) -> Option<(&'a Call, HeapOperation, Powers)> {
    let frame = machine.state.frame()?;
    let call = frame.code.at(frame.pc).op.as_call()?;
    let operation = heap_operation(machine.program.module, frame.code.function, call)?;
    let powers = machine.allocators_powers(&operation, call)?;
    Some((call, operation, powers))
}

/// Takes a step. At the event, an object that is freed has gone, and a new one is yet to come.
pub(super) fn execute(view: View<'_>, machine: &mut Machine) -> Outcome {
    let Some((call, operation, powers)) = unruly_call(machine) else {
        return machine.execute();
    };
    let callee = call.callee_name().cloned();
    let is_thinned = (callee.iter()).any(|it| view.setting.thinned_allocators.contains(it));
    if view.side == Side::Source && is_thinned && machine.state.log.expected_call != callee {
        return machine.execute();
    }
    machine.begin_free(&operation, call)?;
    let kind = EventKind::Access {
        operation: format!("{operation:?}"),
        ordering: None,
    };
    machine.state.event = Some(Event {
        callee,
        ..Event::new(kind, Vec::new(), powers)
    });
    Ok(())
}

pub(super) fn take_reply(machine: &mut Machine, reply: Reply) -> Outcome {
    match (reply, unruly_call(machine)) {
        (Reply::Return, Some((call, operation @ HeapOperation::Allocate(_), _))) => {
            machine.stop_waiting(|machine| machine.call_heap(&operation, call))
        }
        _ => machine.take_reply(reply),
    }
}
