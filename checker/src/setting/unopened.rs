//! The boundary of a proof: some bodies are *unopened*, which is to say left to the environment.

use relive_ir::{Call, Function, Name};
use relive_spec::machine::{
    Boundary, Invocation, Library, Machine, Marker, ObjectId, Outcome, Plain, Races, Reply,
};
use relive_term::{Facts, Op as TermOp, Part, Scalar, Taint, Term, Unknown};

use super::{Side, View, allocators};

#[derive(Clone, Copy)]
pub(super) struct Unopened<'s>(pub View<'s>);

impl Unopened<'_> {
    pub(super) fn note_marker(self, machine: &Machine, pointer: Scalar) {
        if self.0.side == Side::Source && ObjectId::of(pointer.origin).is_none() {
            self.0
                .setting
                .markers
                .note_foreign_pointer(machine.facts, pointer);
        }
    }

    pub(super) fn leaves(self, machine: &Machine, name: &Name) -> bool {
        let View { setting, side } = self.0;
        let is_kept = machine.state.log.expected_call.as_ref() == Some(name);
        setting.unopened[side as usize].contains(name)
            || (is_kept && setting.unopened_where_kept.contains(name))
    }
}

impl Boundary for Unopened<'_> {
    fn execute(&self, machine: &mut Machine) -> Outcome {
        allocators::execute(self.0, machine)
    }

    fn take_reply(&self, machine: &mut Machine, reply: Reply) -> Outcome {
        allocators::take_reply(machine, reply)
    }

    fn marker(&self, machine: &mut Machine, marker: Marker) -> Outcome {
        self.note_marker(machine, marker.pointer);
        Plain.marker(machine, marker)
    }

    fn constants_for(&self, call: &Call) -> Vec<(usize, Name)> {
        match self.0.side {
            Side::Source => self.0.setting.memory_changes.constants_for(call),
            Side::Target => Vec::new(),
        }
    }

    fn keeps_allocations(&self) -> bool {
        self.0.setting.memory_changes.keeps_allocations
    }

    fn library(&self) -> &dyn Library {
        self
    }

    fn races(&self) -> &dyn Races {
        self
    }

    fn call_body<'a>(
        &self,
        machine: &mut Machine<'_, 'a>,
        body: &'a Function,
        call: Invocation<'a>,
    ) -> Outcome {
        match self.leaves(machine, &body.name) {
            true => machine.call_environment(call, Some(body)),
            false => machine.call_body(body, call),
        }
    }
}

/// A marker does nothing on poison or undef, so making its pointer more defined is no refinement. A
/// proof gives both sides one value from the environment, which may hide just that.
#[derive(Default)]
pub(crate) struct MarkerDoubts {
    /// The source has run a marker on a pointer from the environment that may be poison or undef.
    foreign_pointer: std::cell::Cell<bool>,
    /// The environment has seen a value where the source may have poison or undef.
    refined_value: std::cell::Cell<bool>,
}

impl MarkerDoubts {
    fn note_foreign_pointer(&self, facts: &Facts, pointer: Scalar) {
        let is_argument = |term: Term, part| term.kind() == Some(Unknown::Argument(part));
        let mut is_doubtful =
            !facts.rules_out_undef(pointer.bits) && !is_argument(pointer.bits, Part::Bits);
        Term::walk([facts.simplify(pointer.poison)], |part| {
            let is_unknown = matches!(part.op(), TermOp::Symbol(_) | TermOp::Read(_));
            is_doubtful |= part.width() == 1 && is_unknown && !is_argument(part, Part::Poison);
            part.width() == 1
        });
        self.foreign_pointer.update(|it| it || is_doubtful);
    }

    /// Notes that the environment is shown `target` for `source`.
    pub(crate) fn note_refinement(&self, source: Scalar, target: Scalar) {
        let loses_poison = !source.poison.is_false() && source.poison != target.poison;
        let is_undef =
            source.bits.has(Taint::UNDEF) || source.bits.with_uses_alike() != source.bits;
        self.refined_value
            .update(|it| it || loses_poison || (is_undef && source.bits != target.bits));
    }

    /// Whether a marker that was run on both sides may really act in the target alone.
    pub(crate) fn are_raised(&self) -> bool {
        self.foreign_pointer.get() && self.refined_value.get()
    }
}
