//! *Delegating* objects to the environment, which makes a proof simpler and asks more of the target.
//!
//! A pointer from outside may lead to any object that has escaped, and each such pointer multiplies
//! the paths. But most steps keep every allocation and marker in its place. There it is enough to
//! treat those as events: the environment hands out the memory, and at any of them may erase it, end
//! it or bring it back. What the real ones do is among that, so a proof in this world is a proof.

use relive_ir::{AllocationFailure, Call, CastOp, Function, HeapOperation, Intrinsic, LocalId, Op};
use relive_spec::Rule;
use relive_spec::machine::{
    Boundary, Event, EventKind, Home, Intent, Invocation, Known, Library, Machine, Marker, May,
    Object, ObjectId, Outcome, Place, Powers, Races, Reply, Shown, Slot, Storage, heap_operation,
    is_aligned, is_tail, poisoned_memory, unsupported,
};
use relive_spec::model::DeadLoad;
use relive_term::{Part, Scalar, Term, Unknown};
use rustc_hash::FxHashSet;

use super::unopened::Unopened;

pub(super) struct Delegation<'s>(pub Unopened<'s>);

impl Boundary for Delegation<'_> {
    fn execute(&self, machine: &mut Machine) -> Outcome {
        let (instruction, code) = (machine.instruction(), machine.frame().code.clone());
        let is_in =
            |set: &FxHashSet<LocalId>| instruction.result.is_some_and(|it| set.contains(&it));
        match &instruction.op {
            Op::Alloca {
                count: Some(count), ..
            } if count.as_int().is_none() => return refuse("a variable alloca"),
            Op::Alloca {
                ty,
                count,
                align,
                address_space: 0,
                inalloca: false,
                swifterror: false,
            } if is_in(&code.address_taken) => {
                let Slot { size, align } = machine.slot(ty, count.as_ref(), *align)?;
                // Only the checked function's return is an event, at which its allocas can end.
                if machine.state.frames().count() > 1 {
                    return unsupported("delegating a callee's alloca");
                }
                let operands = [size, Term::word(align), is_in(&code.started).into()];
                return stop_at_event(
                    machine,
                    "alloca".into(),
                    &operands.map(Scalar::defined),
                    May::empty(),
                );
            }
            // A block is always exposed, and the object that it stands for may not be.
            Op::Cast {
                op: CastOp::PtrToAddr,
                ..
            } => return refuse("a ptrtoaddr"),
            Op::Call(call) | Op::Invoke { call, .. } => {
                if let Some(operation) = heap_operation(machine.program.module, code.function, call)
                {
                    let throws = matches!(&operation, HeapOperation::Allocate(it) if it.failure == AllocationFailure::Unwind);
                    let powers = machine.allocators_powers(&operation, call);
                    let throws = throws || powers.is_some_and(|it| it.may(May::UNWIND));
                    let (args, may) = (
                        machine.heap_arguments(&operation, call)?,
                        if throws { May::UNWIND } else { May::empty() },
                    );
                    return stop_at_event(machine, format!("{operation:?}"), &args, may);
                }
                match Intrinsic::called_by(call) {
                    Some(Intrinsic::StackRestore) => return refuse("a stackrestore"),
                    Some(Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet)
                        if is_spared_by(machine, call) =>
                    {
                        return refuse("a tail call that is run");
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        keeping_none(machine, Machine::execute)
    }

    fn take_reply(&self, machine: &mut Machine, reply: Reply) -> Outcome {
        let (
            Reply::Return,
            Some(Op::Alloca {
                ty, count, align, ..
            }),
        ) = (reply, machine.state.frame().map(|it| &it.code.at(it.pc).op))
        else {
            return keeping_none(machine, |machine| machine.take_reply(reply));
        };
        // The environment answers an alloca with the start of a block that fits.
        let (Slot { size, align }, world) =
            (machine.slot(ty, count.as_ref(), *align)?, machine.world);
        let index = machine.state.event_index(0);
        let block = world.unknown_origin(Unknown::Answer(Part::Origin), index, Known::Blocks, &[]);
        let start = world.block_start(block);
        let is_placed = is_aligned(start, align) & !start.is_zero();
        machine.assume(
            world.block_size(block).equals(size) & (is_placed | size.is_zero()),
            Rule::Bounds,
        )?;
        machine.stop_waiting(|machine| machine.finish(Scalar::pointer(start, block).into()))
    }

    fn marker(&self, machine: &mut Machine, marker: Marker) -> Outcome {
        let Marker {
            kind,
            pointer,
            size,
        } = marker;
        if ObjectId::of(pointer.origin).is_some() || !pointer.bits.undefs().is_empty() {
            return self.0.marker(machine, marker);
        }
        self.0.note_marker(machine, pointer);
        // A marker on poison does nothing, so the target's pointer must be poison just as often.
        let [size, idle] =
            [Term::label(size.unwrap_or(u64::MAX)), pointer.poison].map(Scalar::defined);
        stop_at_event(
            machine,
            format!("{kind:?}"),
            &[pointer, size, idle],
            May::empty(),
        )
    }

    fn library(&self) -> &dyn Library {
        &self.0
    }

    fn races(&self) -> &dyn Races {
        &self.0
    }

    fn call_body<'a>(
        &self,
        machine: &mut Machine<'_, 'a>,
        body: &'a Function,
        call: Invocation<'a>,
    ) -> Outcome {
        if !self.0.leaves(machine, &body.name)
            && call.site.is_some_and(|it| is_spared_by(machine, it))
        {
            return refuse("a tail call that is run");
        }
        self.0.call_body(machine, body, call)
    }
}

fn refuse(what: &str) -> Outcome {
    unsupported(format_args!("delegating objects beside {what}"))
}

/// Takes a step, after which the checked code must still own no memory whose address is taken.
fn keeping_none<'m, 'a>(
    machine: &mut Machine<'m, 'a>,
    step: impl FnOnce(&mut Machine<'m, 'a>) -> Outcome,
) -> Outcome {
    let outcome = step(machine);
    let is_own =
        |it: &Object| it.is_address_taken() && !matches!(it.storage, Storage::NoAlias { .. });
    match machine.state.objects.values().any(is_own) {
        true => refuse("a frame or a byval parameter"),
        false => outcome,
    }
}

/// Stops at an event that stands for the current instruction.
fn stop_at_event(
    machine: &mut Machine,
    operation: String,
    operands: &[Scalar],
    may: May,
) -> Outcome {
    let kind = EventKind::Access {
        operation,
        ordering: None,
    };
    let args = (1..).zip(operands).map(|(at, &it)| Shown::freely(at, it));
    let powers = Powers::ALL.with(may | May::ACT_AS_BODY);
    machine.state.event = Some(Event::new(kind, args.collect(), powers));
    Ok(())
}

/// Whether this is a `tail` call that may not access allocas which look like any other block.
pub(super) fn is_spared_by(machine: &Machine, call: &Call) -> bool {
    let code = &machine.frame().code;
    let is_alloca = |&local: &LocalId| {
        code.definition(local)
            .is_some_and(|it| matches!(it.op, Op::Alloca { .. }))
    };
    is_tail(call) && code.address_taken.iter().any(is_alloca)
}

/// Markers may have left a block dead, so that it reads as poison and may not be written.
pub(super) fn unless_dead(
    machine: &mut Machine,
    block: Term,
    address: Term,
    intent: Intent,
    reach: impl FnOnce(&mut Machine) -> Outcome<Place>,
) -> Outcome<Place> {
    let dead = machine
        .world
        .function(Unknown::BlockDead, 0, 1, &[block, machine.state.time]);
    match intent {
        Intent::Write => machine.require(!dead, Rule::StoreDead)?,
        _ if machine.model.lifetime.dead_load == DeadLoad::Ub => {
            machine.require(!dead, Rule::LoadDead)?
        }
        Intent::Read if machine.decide(dead)? => {
            return Ok(Place::new(
                Home::filled(poisoned_memory()),
                address,
                address,
            ));
        }
        // A `load` takes it into its result, which saves a path.
        Intent::Read | Intent::Load => {}
    }
    Ok(Place {
        poison: dead,
        ..reach(machine)?
    })
}
