//! What is noted of each step: for comparing the two sides, and for a lint.

use itertools::Itertools;
use relive_ir::{Coro, HeapOperation, Instruction, Intrinsic, Module, Op};
use relive_spec::Rule;
use relive_spec::machine::{
    Cell, Home, Intent, Machine, ObjectId, Outcome, Place, Route, State, Storage, Tag,
    TaggedAccess, Touch, Value, Watcher,
};
use relive_spec::trace::Life;
use relive_term::Term;

use super::{Side, View};

/// Logs the accesses that matter to other threads and to aliasing metadata.
pub(super) struct Comparison<'s>(pub View<'s>);

impl Watcher for Comparison<'_> {
    /// The source may assume that its tags hold. The target's are left to be matched with those.
    fn accessed(
        &self,
        machine: &mut Machine,
        place: &Place,
        len: Term,
        intent: Intent,
    ) -> Outcome<Option<Tag>> {
        self.note_touch(machine.state, place, len, intent);
        let fields = match self.0.side {
            Side::Source => machine.instruction().attachment("tbaa.struct"),
            Side::Target => machine.field_tags(),
        };
        let mut kept = None;
        for (place, mut access) in machine.tagged_accesses(place, len, intent, fields)? {
            match self.0.side {
                // Reusing a local at another type is left defined: a proof needs no help from it.
                Side::Source if self.is_general() && access.object.is_some() => {}
                Side::Source => machine.check_aliasing(&access)?,
                Side::Target if machine.world.tests_promises => machine.check_aliasing(&access)?,
                Side::Target => kept = self.note_target_tag(machine, &place, &mut access)?,
            }
            if !machine.state.log.accesses.contains(&access) {
                machine.state.log.accesses.push(access);
            }
        }
        Ok(kept)
    }

    /// The alias scopes of a call of the target's hold of all that the callee may access.
    fn called(&self, machine: &mut Machine, arguments: &[Value]) -> Outcome {
        if self.0.side == Side::Target
            && let Some(tag) = machine.tag(None)?
        {
            let passed = arguments
                .iter()
                .flat_map(Value::scalars)
                .filter_map(|it| ObjectId::of(it.origin));
            let escaped = machine.state.windows.iter().map(|window| window.object);
            let objects = machine.state.objects_behind(passed.chain(escaped));
            for object in objects.into_iter().map(Some).chain([None]) {
                machine.world.note_scope_use(object, tag, true);
            }
            machine.world.note_new_scope();
        }
        Ok(())
    }

    /// Tags hold only within each lifetime. A proof keeps the earlier accesses, to match them.
    fn erased(&self, machine: &mut Machine, id: ObjectId) {
        let accesses = &mut machine.state.log.accesses;
        if self.is_general() {
            let earlier = accesses.iter_mut().filter(|it| it.object == Some(id));
            earlier.for_each(|access| access.age += 1);
        } else {
            accesses.retain(|access| access.object != Some(id));
        }
    }
}

impl Comparison<'_> {
    fn is_general(&self) -> bool {
        self.0.setting.fidelity.is_general()
    }

    fn note_touch(&self, state: &mut State<'_>, place: &Place, len: Term, intent: Intent) {
        let (logs_all, writes) = (self.0.setting.logs_touches, intent == Intent::Write);
        let routes: Vec<(Route, Term)> = match place.home {
            Home::Outside if logs_all => vec![(Route::Plain, place.address)],
            Home::Outside | Home::Fixed(_) => return,
            Home::Object(id) => match state.objects[&id].block() {
                Some(block) if logs_all => vec![(Route::Exclusive(block), place.address)],
                _ if !writes => return,
                _ => {
                    let windows = state.windows.iter().filter(|it| it.object == id);
                    let offsets = windows.map(|it| (it, place.at - Term::word(it.offset)));
                    offsets
                        .filter(|&(it, at)| !at.apart_from(len, Term::word(0), it.len).is_true())
                        .map(|(it, at)| (Route::Window(it.id), at))
                        .collect()
                }
            },
        };
        for (route, address) in routes {
            let touch = Touch {
                route,
                address,
                len,
                writes,
            };
            if !state.log.touches.contains(&touch) {
                state.log.touches.push(touch);
            }
        }
    }

    /// A load from an object is checked here against the store that it reads. Gives the type tag.
    fn note_target_tag(
        &self,
        machine: &mut Machine,
        place: &Place,
        access: &mut TaggedAccess,
    ) -> Outcome<Option<Tag>> {
        let (world, tag, len) = (machine.world, access.tag, access.len);
        let type_tag = world.without_scopes(tag);
        world.note_scope_use(access.object, tag, access.writes);
        let Some(id) = access.object else {
            return Ok(type_tag);
        };
        let clashes = |cell: &Cell| matches!(cell, Cell::Value(_, Some(stored)) if world.tags_conflict(*stored, tag));
        let read = len
            .as_word()
            .filter(|_| !access.writes && self.is_general());
        let clash = read.is_some_and(|len| machine.cells_at(place, len).iter().any(clashes));
        machine.require(!clash, Rule::Aliasing)?;
        let mut windows = machine.state.windows.iter().filter(|it| it.object == id);
        access.is_hidden = !matches!(machine.state.objects[&id].storage, Storage::NoAlias { .. })
            && windows.all(|it| {
                place
                    .at
                    .apart_from(len, Term::word(it.offset), it.len)
                    .is_true()
            });
        if access.is_hidden && type_tag != Some(tag) {
            world.note_new_scope();
        }
        Ok(type_tag)
    }
}

/// Goes on past the rules that are tolerated. It also reports two things that are never undefined, as
/// false guards: a start with no end, and a start of a local that had escaped at a suspend.
pub(super) struct Lint<'s>(pub Comparison<'s>);

impl Lint<'_> {
    fn tolerates(&self, rule: Rule) -> bool {
        self.0.0.setting.tolerated.contains(&rule)
    }
}

impl Watcher for Lint<'_> {
    fn watch_instruction(&self, machine: &mut Machine) -> Outcome {
        let instruction = machine.instruction();
        let exits =
            self.tolerates(Rule::End) && is_normal_exit(machine.program.module, instruction);
        let watched = self
            .tolerates(Rule::Address)
            .then(|| instruction.op.intrinsic())
            .flatten();
        let (starts, suspends) = (
            watched == Some(Intrinsic::LifetimeStart),
            watched == Some(Intrinsic::Coro(Coro::Suspend)),
        );
        if !(exits || starts || suspends) {
            return self.0.watch_instruction(machine);
        }
        let before = machine
            .state
            .objects
            .iter()
            .map(|(&id, it)| (id, it.lifetime.open))
            .collect_vec();
        self.0.watch_instruction(machine)?;
        if suspends {
            for id in machine.state.running_coroutine_locals() {
                machine.state.object_mut(id).flagged |= machine.state.window_on(id).is_some();
            }
        }
        for (id, was_open) in before {
            let object = &machine.state.objects[&id];
            if was_open && object.lifetime.life == Life::Gone {
                machine.require_of(id, false, Rule::End)?;
            } else if starts && !was_open && object.lifetime.open && object.flagged {
                machine.require_of(id, false, Rule::Address)?;
            }
        }
        Ok(())
    }

    fn broken(&self, rule: Rule) -> Outcome {
        if self.tolerates(rule) {
            Ok(())
        } else {
            self.0.broken(rule)
        }
    }

    fn accessed(
        &self,
        machine: &mut Machine,
        place: &Place,
        len: Term,
        intent: Intent,
    ) -> Outcome<Option<Tag>> {
        self.0.accessed(machine, place, len, intent)
    }

    fn called(&self, machine: &mut Machine, arguments: &[Value]) -> Outcome {
        self.0.called(machine, arguments)
    }

    fn erased(&self, machine: &mut Machine, id: ObjectId) {
        self.0.erased(machine, id);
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
    ) || instruction.op.intrinsic() == Some(Intrinsic::Coro(Coro::End))
}
