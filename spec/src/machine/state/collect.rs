//! Forgetting what can no longer matter, so that a loop comes back to a state of the same shape.

use std::collections::BTreeSet;

use relive_ir::{Module, Op};
use relive_term::{Op as TermOp, Scalar, Taint, Term, origin};

use crate::machine::{
    Contents, Event, Frame, ObjectId, Pc, State, Storage, Visitor, needs_arguments_again,
};

/// The objects that some values mention, by provenance or by address.
#[derive(Debug, Default)]
pub struct Mentions {
    pub objects: BTreeSet<ObjectId>,
    /// Integers, and pointers made from them, that may be addresses of objects.
    pub integers: Vec<Term>,
}

impl Mentions {
    pub fn add_scalar(&mut self, scalar: Scalar) {
        if let Some(object) = ObjectId::of(scalar.origin) {
            self.objects.insert(object);
            return;
        }
        if origin::may_be_local(scalar.origin) {
            Term::walk([scalar.origin], |part| {
                self.objects
                    .extend(ObjectId::of(part).filter(|_| part.width() == origin::WIDTH));
                part.op() == TermOp::Ite
            });
        }
        self.integers.push(scalar.bits);
    }

    pub fn add_memory(&mut self, memory: Term) {
        Term::walk([memory], |part| {
            if part.op() == TermOp::Store {
                self.add_scalar(Scalar {
                    bits: part.arg(2),
                    poison: part.arg(3),
                    origin: part.arg(4),
                });
            }
            part.width() == 0
        });
    }
}

impl Visitor for Mentions {
    fn term(&mut self, _: &mut Term) {}

    fn scalar(&mut self, scalar: &mut Scalar) {
        self.add_scalar(*scalar);
    }

    fn memory(&mut self, memory: &mut Term) {
        self.add_memory(*memory);
    }
}

impl Frame<'_> {
    /// Drops the values that will not be used. `called` says that the call at `pc` is under way.
    pub(crate) fn forget_dead_values(&mut self, called: bool, module: &Module) {
        let instruction = self.code.at(self.pc);
        let live = match &instruction.op {
            Op::Call(call)
                if called
                    && !needs_arguments_again(call, module.named_by(call))
                    && !matches!(
                        module.heap_operation(self.code.function, call),
                        Some(relive_ir::HeapOperation::Allocate(_))
                    )
                    && !call.fast_math.minds_operands() =>
            {
                let mut live = self.code.live_before(Pc {
                    index: self.pc.index + 1,
                    ..self.pc
                });
                instruction
                    .result
                    .inspect(|result| live.remove(result.index()));
                live
            }
            Op::Load { volatile: true, .. } => self.code.live_before(self.pc),
            op if called && op.as_call().is_none() => self.code.live_before(Pc {
                index: self.pc.index + 1,
                ..self.pc
            }),
            _ => self.code.live_before(self.pc),
        };
        let for_the_end = [self.code.returned, self.code.argument_area.map(|it| it.0)];
        self.values
            .retain(|local, _| live.contains(local.index()) || for_the_end.contains(&Some(*local)));
    }
}

impl State<'_> {
    /// The objects whose addresses the integer `bits` is made from.
    pub fn objects_in(&self, bits: Term) -> Vec<ObjectId> {
        let addresses = bits.local_addresses();
        let (mut near, mut related) = (Vec::new(), Vec::new());
        for (&id, object) in self
            .objects
            .iter()
            .filter(|(_, object)| object.is_address_taken())
        {
            let plain = object.block().is_none() && object.base.value().is_none();
            let offset = Some(bits)
                .filter(|&bits| self.layout.is_address(bits))
                .map(|bits| bits - object.base);
            match offset.filter(|offset| offset.value().is_some()) {
                Some(offset) if !offset.ult(object.extent()).is_false() => near.push(id),
                _ if plain
                    && addresses
                        .iter()
                        .any(|&address| object.base.contains(address)) =>
                {
                    related.push(id);
                }
                _ if !plain && object.base.value().is_none() && bits.contains(object.base) => {
                    related.push(id);
                }
                _ => {}
            }
        }
        if near.is_empty() { related } else { near }
    }

    pub fn forget_dead_values(&mut self, module: &Module) {
        let at_event = self.event.is_some();
        for strand in &mut self.strands {
            let (count, stopped) = (strand.frames.len(), strand.waiting.is_some() || at_event);
            for (index, frame) in strand.frames.iter_mut().enumerate() {
                frame.forget_dead_values(stopped || index + 1 < count, module);
            }
            strand.forget_ties_of_dead_values();
        }
    }

    /// The objects that this side's code can still get at, starting also from `roots`.
    pub fn objects_in_use(
        &mut self,
        roots: impl IntoIterator<Item = ObjectId>,
    ) -> BTreeSet<ObjectId> {
        let mut mentions = Mentions::default();
        self.visit_roots(&mut mentions);
        mentions
            .objects
            .extend(roots.into_iter().chain(self.coroutines.keys().copied()));
        let passed = self.objects.iter().filter(|(_, object)| {
            matches!(
                object.storage,
                Storage::NoAlias {
                    by_caller: true,
                    ..
                }
            )
        });
        mentions.objects.extend(passed.map(|(&id, _)| id));
        // These have to be given back, even if nothing leads to them.
        let owed =
            (self.objects.iter()).filter(|it| it.1.is_continuations_frame() && it.1.is_alive());
        mentions.objects.extend(owed.map(|(&id, _)| id));
        let mut used = BTreeSet::new();
        loop {
            for bits in std::mem::take(&mut mentions.integers) {
                if bits.has(Taint::LOCAL_ADDRESS)
                    || (self.layout.is_address(bits) && bits.value().is_none())
                {
                    mentions.objects.extend(self.objects_in(bits));
                    let chosen = bits.parts(Taint::CHOICE, Term::is_local_address);
                    let unplaced = self
                        .objects
                        .iter()
                        .filter(|(_, object)| chosen.contains(&object.base));
                    mentions.objects.extend(unplaced.map(|(&id, _)| id));
                }
            }
            let Some(id) = mentions.objects.pop_first() else {
                return used;
            };
            if let Some(object) = self.objects.get_mut(&id)
                && used.insert(id)
            {
                object.contents.visit(&mut mentions);
            }
        }
    }

    /// These objects, and those that pointers stored in them lead to.
    pub fn objects_behind(&self, roots: impl Iterator<Item = ObjectId>) -> BTreeSet<ObjectId> {
        let (mut mentions, mut found) = (
            Mentions {
                objects: roots.collect(),
                ..Mentions::default()
            },
            BTreeSet::new(),
        );
        while let Some(id) = mentions.objects.pop_first() {
            if found.insert(id) {
                mentions.add_memory(self.objects[&id].contents.memory());
            }
        }
        found
    }

    /// Whether the object has escaped, or would at an event here.
    pub(crate) fn is_reachable_from_outside(&self, id: ObjectId) -> bool {
        let mut published = Mentions::default();
        published.add_memory(self.outside);
        let by_integer = published
            .integers
            .iter()
            .flat_map(|&it| self.objects_in(it));
        let escaped = self.windows.iter().filter(|window| !window.is_frame);
        let roots = escaped.map(|window| window.object).chain(by_integer);
        let roots = roots.chain(published.objects.iter().copied());
        self.window_on(id).is_some() || self.objects_behind(roots).contains(&id)
    }

    /// Whether the callee of `event` can find the object other than as an argument, once the objects in
    /// `escaped` have.
    pub fn is_reached_indirectly(&self, id: ObjectId, event: &Event, escaped: &[ObjectId]) -> bool {
        let readable = event.args.iter().filter(|arg| arg.access.reads());
        let passed = readable.filter_map(|arg| ObjectId::of(arg.value.origin));
        let mut held = Mentions::default();
        held.add_memory(self.outside);
        for holder in passed.chain(escaped.iter().copied()) {
            held.add_memory(self.objects[&holder].contents.memory());
        }
        // The bytes of a `byval` argument may hold a pointer.
        let copied = event
            .args
            .iter()
            .filter(|arg| !self.layout.is_address(arg.value.bits));
        copied.for_each(|arg| held.add_scalar(arg.value));
        escaped.contains(&id)
            || self.objects[&id].is_exposed()
            || self.objects_behind(held.objects.into_iter()).contains(&id)
    }

    /// Forgets every object but these.
    pub fn keep_objects(&mut self, kept: &BTreeSet<ObjectId>) {
        self.objects.retain(|id, _| kept.contains(id));
        self.forget_under_promises(kept);
        self.together
            .retain(|(first, second)| kept.contains(first) && kept.contains(second));
        for frame in self.frames_mut() {
            frame.locals.retain(|id| kept.contains(id));
            frame.handling.thrown.retain(|it| kept.contains(&it.0));
        }
        for coroutine in self.coroutines.values_mut() {
            coroutine.locals.retain(|id| kept.contains(id));
        }
    }

    /// Leaves only the strand at `index`, and withholds every object that it does not own.
    pub fn isolate_strand(&mut self, index: usize) {
        let strand = self.strands.swap_remove(index);
        let own: BTreeSet<ObjectId> = strand
            .frames
            .iter()
            .flat_map(|frame| frame.locals.iter().copied())
            .collect();
        for (id, object) in &mut self.objects {
            object.withheld = !own.contains(id);
            if object.withheld {
                object.contents = Contents::new(Term::uninitialised());
            }
        }
        self.strands = vec![strand];
        self.coroutines.clear();
    }
}
