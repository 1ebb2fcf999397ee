//! Lifetimes.

use relive_ir::{Coro, HeapOperation, LocalId, Op};
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{Code, Home, Lifetime, Machine, ObjectId, Outcome, Referent, poisoned_memory};
use crate::model::{Address, Check, DeadLoad, DoubleStart, Fill, NonStack, UnmatchedEnd};
use crate::trace::Life;

/// A call of `llvm.lifetime.start` or `llvm.lifetime.end`.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub kind: MarkerKind,
    pub pointer: Scalar,
    /// The size that it names, unless that is -1.
    pub size: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerKind {
    Start,
    End,
}

/// What has a lifetime that markers act on.
#[derive(Clone, Copy)]
pub(crate) enum Local {
    Alloca(ObjectId),
    /// The promise in this coroutine frame, which was an alloca before `coro.begin`.
    Promise(ObjectId),
}

impl Machine<'_, '_> {
    /// A marker on the first byte of an alloca acts on the whole alloca. One on poison, undef, null
    /// or a gone object does nothing.
    pub fn mark(&mut self, marker: Marker) -> Outcome {
        let Some(pointer) = self.marked_pointer(marker)? else {
            return Ok(());
        };
        let referent = self.referent_or_escaped(pointer)?;
        let local = match referent {
            Referent::Object(id) if self.object(id)?.lifetime.life == Life::Gone => return Ok(()),
            Referent::Object(id) => self.local_at(id, pointer.bits)?,
            Referent::Block(_) => None,
        };
        match (local, marker.kind) {
            (Some(local), MarkerKind::Start) => self.start(local),
            (Some(local), MarkerKind::End) => self.end(local),
            (None, _) => self.mark_non_stack(referent, pointer.bits, marker.size),
        }
    }

    /// `fill`: what erased memory holds.
    fn fill(&self) -> Term {
        match self.model.lifetime.fill {
            Fill::Undef => Term::uninitialised(),
            Fill::Poison => poisoned_memory(),
        }
    }

    /// **[life.initially-dead]** An alloca that any start names is dead until one runs. It does not
    /// matter whether that start can be reached. The model may say the same of an end.
    pub(crate) fn initial_life(&self, alloca: LocalId) -> Life {
        match self.frame().code.is_dead_at_first(alloca, self.model)
            && self.applies(Rule::InitiallyDead)
        {
            true => Life::Dead,
            false => Life::Alive,
        }
    }

    /// **[life.start]** A start makes the object alive and erases its contents.
    fn start(&mut self, local: Local) -> Outcome {
        if !self.applies(Rule::Start) || self.ignores_second_start(local)? {
            return Ok(());
        }
        self.check_restart(local)?;
        self.renew(local, Lifetime::started(self.model), self.fill());
        if let Local::Alloca(id) = local {
            self.note_start_since_save(id);
            self.keep_or_change_address(id)?;
            self.keep_apart_from_the_living(id);
        }
        Ok(())
    }

    /// **[life.end]** An end makes the object dead and erases its contents. Without liveness it only
    /// erases them.
    fn end(&mut self, local: Local) -> Outcome {
        if !self.applies(Rule::End) {
            return Ok(());
        }
        self.check_end_is_matched(local)?;
        let lifetime = match self.model.lifetime.liveness {
            true => self.lifetime(local).ended_on(self.remarks.line()),
            false => Lifetime::new(Life::Alive),
        };
        self.renew(local, lifetime, self.fill());
        Ok(())
    }

    /// **[life.load-dead]** A load from a stack object outside its lifetime gives poison, or undef,
    /// or is undefined, as the model says.
    ///
    /// Passes speculate such loads, so the load itself has to be harmless. The LangRef called it
    /// undefined until llvm-project#157852, and [`DeadLoad::Ub`] keeps that reading.
    pub(crate) fn load_dead(&mut self, id: ObjectId, lifetime: Lifetime) -> Outcome<Home> {
        self.note_dead(id, lifetime);
        self.require_of(
            id,
            self.model.lifetime.dead_load != DeadLoad::Ub,
            Rule::LoadDead,
        )?;
        Ok(self.dead_bytes())
    }

    fn dead_bytes(&self) -> Home {
        Home::filled(match self.model.lifetime.dead_load {
            DeadLoad::Poison => poisoned_memory(),
            DeadLoad::Undef | DeadLoad::Ub => Term::uninitialised(),
        })
    }

    /// **[life.store-dead]** Storing to a stack object outside its lifetime is undefined.
    pub(crate) fn store_dead(&mut self, id: ObjectId, lifetime: Lifetime) -> Outcome<Home> {
        self.note_dead(id, lifetime);
        self.require_of(id, false, Rule::StoreDead)?;
        Ok(self.dead_bytes())
    }

    /// **[life.double-start]** A start on a live object erases it, does nothing, or is undefined, as
    /// the model says. Without liveness, the rule applies to an open object.
    fn ignores_second_start(&mut self, local: Local) -> Outcome<bool> {
        let (model, before) = (self.model.lifetime, self.lifetime(local));
        let is_second = if model.liveness {
            before.life == Life::Alive
        } else {
            before.open
        };
        match model.double_start {
            _ if !is_second => Ok(false),
            _ if !self.applies(Rule::DoubleStart) => Ok(true),
            DoubleStart::Refill => Ok(false),
            DoubleStart::Ignore => Ok(true),
            DoubleStart::Ub => self
                .require_of(local.object(), false, Rule::DoubleStart)
                .map(|()| false),
        }
    }

    /// **[life.unmatched-end]** An end with no start before it is undefined, if the model says so.
    fn check_end_is_matched(&mut self, local: Local) -> Outcome {
        let is_harmless = self.model.lifetime.unmatched_end == UnmatchedEnd::Ignore;
        self.require_of(
            local.object(),
            self.lifetime(local).open || is_harmless,
            Rule::UnmatchedEnd,
        )
    }

    /// **[life.address]** An object keeps its address, unless the model lets a start move it.
    /// Pointers to a moved object follow it. Integers made from them do not.
    fn keep_or_change_address(&mut self, id: ObjectId) -> Outcome {
        let object = self.object(id)?;
        let stays = self.model.lifetime.address == Address::Stable && self.applies(Rule::Address);
        if stays || !object.is_address_taken() {
            return Ok(());
        }
        let old = object.base;
        let new = self.new_address(object.size, object.align);
        self.vacate_address(id);
        self.state.object_mut(id).base = new;
        for window in &mut self.state.windows {
            window.has_moved |= window.object == id;
        }
        self.redirect(id, old, self.pointer_to(id))
    }

    /// **[life.non-stack]** A marker on anything but the first byte of an alloca only erases memory,
    /// or is undefined, as the model says. It changes no object's life.
    fn mark_non_stack(&mut self, referent: Referent, address: Term, size: Option<u64>) -> Outcome {
        if !self.applies(Rule::NonStack) {
            return Ok(());
        }
        self.require(!Check::NonAlloca.is_undefined(self.model), Rule::NonStack)?;
        let (start, whole) = self.limits(referent);
        let (from, len, fill) = match self.model.lifetime.non_stack {
            NonStack::FillsRange | NonStack::Ub => (
                address,
                size.map_or(whole - (address - start), Term::word),
                self.fill(),
            ),
            NonStack::PoisonsObject => (start, whole, poisoned_memory()),
        };
        let place = match referent {
            Referent::Object(id) => Some(self.place_in_object(id, from)),
            Referent::Block(block) => self.parties.outside.erasable(self, block, from, len)?,
        };
        if let Some(place) = place {
            self.splice_at(&place, len, fill, Term::word(0));
        }
        Ok(())
    }

    /// **[life.missing-end]** A return, or the freeing of a frame, that ends an open object is undefined,
    /// if the model says so. Unwinding does not count, since front ends leave out the ends there.
    pub(crate) fn execute_leaving_none_open(&mut self) -> Outcome {
        let mut open = Vec::new();
        if Check::MissingEnd.is_undefined(self.model) && self.is_at_normal_exit() {
            let objects = self.state.objects.iter();
            open.extend(
                objects
                    .filter(|(_, it)| it.lifetime.open)
                    .map(|(&id, _)| id),
            );
        }
        self.parties.boundary.execute(self)?;
        open.into_iter().try_for_each(|id| {
            let goes_on = self.state.objects[&id].lifetime.life != Life::Gone;
            self.require_of(id, goes_on, Rule::MissingEnd)
        })
    }

    fn is_at_normal_exit(&self) -> bool {
        let op = &self.instruction().op;
        let heap = op
            .as_call()
            .and_then(|it| self.program.module.heap_operation_by_name(it));
        matches!(op, Op::Ret { .. })
            || op.is_coro(Coro::End)
            || matches!(heap, Some(HeapOperation::Free(_)))
    }

    /// **[life.escaped-restart]** Starting a local that had escaped before a suspend is undefined, if the
    /// model says so.
    fn check_restart(&mut self, local: Local) -> Outcome {
        let had_escaped = self.state.objects[&local.object()].saves.had_escaped;
        let is_restart = had_escaped && !self.lifetime(local).open;
        self.require_of(local.object(), !is_restart, Rule::EscapedRestart)
    }

    pub(crate) fn note_escapes_at_suspend(&mut self) {
        if Check::EscapedRestart.is_undefined(self.model) {
            for id in self.state.running_coroutine_locals() {
                self.state.object_mut(id).saves.had_escaped |= self.state.window_on(id).is_some();
            }
        }
    }

    /// **[life.ill-formed]** A function that the model makes ill-formed is undefined from its entry.
    pub(crate) fn check_form(&mut self, code: &Code<'_>) -> Outcome {
        self.require(code.forbidden_flaws(self.model).is_empty(), Rule::IllFormed)
    }
}
