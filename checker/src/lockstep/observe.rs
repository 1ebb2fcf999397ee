//! What the environment sees at an event, on both sides.

mod atomics;
mod library;

use relive_ir::Access;
use relive_spec::machine::{
    Circumstance, Contract, Event, EventKind, May, ObjectId, Shown, Storage, Supplier, Tag,
    is_same_event, spares_stack_alike,
};
use relive_term::{Substitution, Taint, Term};

use self::atomics::ATOMICS_DIFFER;
pub(super) use self::atomics::atomic_of;
use super::advance::{Arrival, Pause};
use super::choices::Choosing;
use super::fault::{Demand, Failure, Fault, Spot};
use super::notes::{TypedUse, User};
use super::pair::{Image, Pair};
use super::{HORIZON, Lockstep};
use crate::budget::Exhausted;

/// A part of a source object that the environment can reach at this event, and the target's copy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sight {
    pub object: ObjectId,
    pub image: Image,
    /// The part, as an offset into the source's object and a length. A `noalias` object has no length.
    pub offset: u64,
    pub len: Option<Term>,
    pub access: Access,
    /// All that is written there is poison afterwards.
    pub is_dead: bool,
}

/// Collects the demands of one event.
pub(crate) struct Observer<'o, 'e, 'a> {
    pub run: &'o Lockstep<'e, 'a>,
    pub pair: &'o mut Pair<'a>,
    pub demands: Vec<Demand>,
    pub chosen: Substitution,
    /// What the environment may do to an object through this event's arguments.
    pub through_arguments: Vec<(ObjectId, Access)>,
    pub sights: Vec<Sight>,
    /// The objects that had escaped before this event.
    pub shared: Vec<ObjectId>,
    /// A pointer into an unsplit coroutine's frame is among what it sees.
    pub shows_frame: bool,
}

impl<'a> Lockstep<'_, 'a> {
    /// Compares the two sides where the source is at an event, and lets the environment act.
    pub(crate) fn meet(&self, mut pair: Pair<'a>) -> Result<Vec<Arrival<'a>>, Exhausted> {
        let fails_alone = pair.fails_alone();
        let mut demands = pair.take_debts();
        if let Err(failure) = self.mode.mind_allocations(self, &pair, &mut demands) {
            return Ok(vec![Arrival::Failed(failure)]);
        }
        let may_read = self.mode.race_free(self, &pair).reads;
        let is_seen = pair.source.event.as_ref().is_some_and(|it| {
            // The log of stores does not outlast the event.
            it.powers.may(May::DIVERGE)
                || it.powers.memory.other.reads()
                || atomic_of(it).is_some()
                || it.is_about_varargs()
        });
        let idle_stores = if is_seen {
            self.forbid_idle_stores(&pair)
        } else {
            Vec::new()
        };
        let shared = pair.source.windows.iter().map(|it| it.object).collect();
        demands.extend(self.pair_borrowed_objects(&mut pair));
        let mut observer = Observer {
            run: self,
            pair: &mut pair,
            demands,
            chosen: Substitution::default(),
            through_arguments: Vec::new(),
            sights: Vec::new(),
            shared,
            shows_frame: false,
        };
        observer.observe()?;
        let Observer {
            mut demands,
            chosen,
            sights,
            ..
        } = observer;
        demands
            .iter_mut()
            .for_each(|demand| demand.condition = demand.condition.substitute(&chosen));
        demands.extend(idle_stores);
        demands.retain(|demand| may_read || !demand.is_about_memory());
        // A clash of addresses explains the wrong values that follow from it, so it comes first.
        let after_debts = demands
            .iter()
            .take_while(|demand| matches!(demand.fault, Fault::Undefined(_)))
            .count();
        demands.splice(after_debts..after_debts, self.layout_demands(&mut pair));
        demands.extend(self.aliasing_demands(&mut pair));
        // A search for an observable fault may pass over a value that is only less defined.
        let is_lenient = self.setting.least_severity == crate::Severity::Observable;
        let goes_on = (demands.iter()).all(|it| {
            !it.condition.is_false() || (is_lenient && matches!(it.fault, Fault::Value { .. }))
        });
        Ok(match self.mode.discharge(self, &mut pair, demands, true)? {
            Some(Failure::Mismatch(_)) if fails_alone && !self.source_never_allocates() => {
                let what = "an allocation that is added, moves past an event or changes size is not modelled";
                vec![Arrival::Failed(Failure::Unsupported(what.into()))]
            }
            Some(failure) => vec![Arrival::Failed(failure)],
            None if goes_on && !pair.target_is_undefined => {
                let pairs = self.let_environment_act(pair, &sights).into_iter();
                pairs
                    .map(|pair| Arrival::Paused(pair, Pause::Event))
                    .collect()
            }
            None => Vec::new(),
        })
    }

    /// **[memory.aliasing]** Each type tag of the target's must be one that the source has on those
    /// bytes. Scopes that are not are looked at when the proof is done.
    pub(crate) fn aliasing_demands(&self, pair: &mut Pair<'a>) -> Vec<Demand> {
        if self.world.tests_promises {
            return Vec::new();
        }
        self.compare_touches(pair);
        let mut demands = self.keep_rival_types_apart(pair);
        let claimed = std::mem::take(&mut pair.target.log.accesses);
        let (own, other) = (&pair.source.log, &pair.target.log);
        let lent = other.lent.iter().map(|&object| TypedUse {
            object,
            bytes: None,
            user: User::Environment,
        });
        self.notes.typed_uses.borrow_mut().extend(lent);
        self.world
            .note_declarations(&own.scopes_declared, &other.scopes_declared);
        for access in claimed.iter().filter(|_| self.is_general()) {
            let is_backed = |tag: Tag| {
                let backing = pair.source.log.accesses.iter().filter(|own| {
                    (own.writes || !access.writes) && self.world.tag_implies(own.tag, tag)
                });
                let covers = backing.map(|own| {
                    access.len.ule(own.len)
                        & (access.address - own.address).ule(own.len - access.len)
                });
                Term::any(covers.filter(|covers| !covers.has(Taint::CHOICE)))
            };
            let type_tag = self.world.without_scopes(access.tag);

            if type_tag != Some(access.tag) && !is_backed(access.tag).is_true() {
                self.world.note_new_scope();
            }
            // A slot that only a dead object has shown is private again, and the machine checks it.
            let mut windows = pair.source.windows.iter().zip(&pair.target.windows);
            let host = access
                .object
                .and_then(|id| pair.target.objects.get(&id))
                .filter(|host| host.block().is_none());
            let is_private = access.is_hidden
                || host.is_some_and(|host| {
                    windows.all(|(own, other)| {
                        let apart = access.address.apart_from(
                            access.len,
                            host.base.offset(other.offset),
                            other.len,
                        );
                        Some(other.object) != access.object
                            || !pair.source.objects[&own.object].is_alive()
                            || apart.is_true()
                    })
                });
            if let Some((object, tag)) = access.object.zip(type_tag) {
                let is_like = |own: &relive_spec::machine::TaggedAccess| {
                    (own.writes || !access.writes)
                        && self.world.tag_implies(own.tag, tag)
                        && (own.offset.is_none() || access.offset.is_some())
                };
                self.notes.typed_uses.borrow_mut().insert(TypedUse {
                    object,
                    bytes: access.offset.zip(access.len.as_word()),
                    user: User::Tagged {
                        tag,
                        writes: access.writes,
                        is_new: is_private && !pair.source.log.accesses.iter().any(is_like),
                    },
                });
            }
            demands.extend(type_tag.filter(|_| !is_private).map(|tag| Demand {
                condition: is_backed(tag),
                fault: Fault::Unmodelled(
                    "the target has a !tbaa tag that the source does not".into(),
                ),
            }));
        }
        demands
    }
}

impl<'a> Observer<'_, '_, 'a> {
    pub(crate) fn choosing(&mut self) -> Choosing<'_, 'a> {
        Choosing::new(self.run, self.pair, &mut self.chosen)
    }

    pub(crate) fn demand(&mut self, condition: Term, fault: Fault) {
        if !condition.is_true() && fault.rule().is_none_or(|rule| self.run.world.applies(rule)) {
            self.demands.push(Demand { condition, fault });
        }
    }

    pub(crate) fn cannot_tell(&mut self, what: String) {
        self.demands.push(Demand::never(Fault::Unmodelled(what)));
    }

    fn observe(&mut self) -> Result<(), Exhausted> {
        self.allow_for_stronger_target();
        let (Some(source), Some(target)) = (
            self.pair.source.event.clone(),
            self.pair.target.event.clone(),
        ) else {
            return Ok(());
        };
        let names = source.callee.as_ref().zip(target.callee.as_ref());
        let differently_named =
            names.is_some_and(|(own, other)| own != other) && !source.is_output();
        if !is_same_event(&source, &target)
            || (differently_named && !self.run.are_subjects(&source, &target))
        {
            match excuse_for_parting(self.run, &source, &target) {
                Some(what) if !self.has_gone_its_own_way(&target)? => {
                    self.cannot_tell(format!("{what} is not modelled"));
                }
                _ => self.demand(Term::boolean(false), Fault::Event),
            }
            return Ok(());
        }
        if !spares_stack_alike(&self.pair.source, &self.pair.target) {
            self.demand(Term::boolean(false), Fault::KeepsStack);
        }
        if source.passing != target.passing {
            self.compare_types(&source);
        }
        self.check_attributes(&source, &target);
        for frame in self.choosing().pair_fragments() {
            self.open_window(frame, true);
        }
        let before = self.demands.len();
        for (own, other) in source
            .args
            .iter()
            .zip(&target.args)
            .skip(usize::from(differently_named))
        {
            self.show(own, other, &source)?;
        }
        if let EventKind::Access {
            operation,
            ordering: Some(_),
        } = &source.kind
            && self.demands.len() > before
            && (operation.starts_with("load") || !self.run.atomics_correspond())
        {
            for demand in &mut self.demands[before..] {
                demand.fault = Fault::Unmodelled(format!("{ATOMICS_DIFFER} is not modelled"));
            }
        }
        if matches!(source.kind, EventKind::Return | EventKind::Unwind) {
            let passed = self.pair.source.objects.iter().filter(|(_, object)| {
                matches!(
                    object.storage,
                    Storage::NoAlias {
                        by_caller: true,
                        ..
                    }
                )
            });
            passed
                .map(|(&id, _)| id)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.open_window(id, true));
        }
        if self.is_seen(self.run.outside_access(&source)) {
            self.compare_outside()?;
            if self.run.is_general() {
                self.escape_by_guessing();
            }
        } else {
            if (source.powers.may(May::FREE) && self.run.is_general())
                || self.run.may_reuse_freed(&self.pair.source, &source)
            {
                self.compare_freed();
            }
            if source.powers.may(May::DIVERGE) {
                self.demands
                    .extend(self.run.forbid_unseen_stores(self.pair));
            }
        }
        // Looking into one object may let another escape.
        let (mut windows, mut sights) = (0, 0);
        loop {
            if let Some(&sight) = self.sights.get(sights) {
                if !self.look(sight, &source, &target)? {
                    self.sights[sights].access = Access::None;
                }
                sights += 1;
            } else if let Some(&window) = self.pair.source.windows.get(windows) {
                self.look_through(window, &source);
                windows += 1;
            } else {
                self.mind_unopened_callee(&source);
                self.mind_frames_that_may_go(&source);
                self.enter_in_ledger(&source);
                return Ok(());
            }
        }
    }

    /// Whether the source, in a replay that lets it run its own definition of the `odr` function that the
    /// target calls, surely does not come to that call.
    fn has_gone_its_own_way(&self, target: &Event) -> Result<bool, Exhausted> {
        let run = self.run;
        let parts = |own: &Event| {
            own.callee != target.callee && excuse_for_parting(run, own, target).is_none()
        };
        Ok(run.is_replaying()
            && run.world.circumstance == Circumstance::OtherDefinitions
            && run.parts_after_atomics(self.pair.clone(), &parts, HORIZON)?)
    }

    /// Notes what the environment may do here, beside the target's `noalias` parameters.
    fn enter_in_ledger(&self, event: &Event) {
        let (run, pair) = (self.run, &*self.pair);
        if !run.setting.keeps_ledger() {
            return;
        }
        let note = |part, access| pair.target.note_outside_access(run.world, part, access);
        let anywhere = run.outside_access(event);
        // A resumed coroutine may use any pointer that it holds, and a body the rest of a frame.
        if run.has_resumable(pair) || (event.powers.may(May::ACT_AS_BODY) && self.shows_frame) {
            note(None, event.powers.memory.anywhere());
        }
        for sight in &self.sights {
            let Some(window) = pair.source.window_on(sight.object) else {
                continue;
            };
            let part = match event.powers.may(May::ACT_AS_BODY) && window.is_frame {
                true => (Term::word(0), None, anywhere),
                false => (
                    Term::word(sight.image.offset + sight.offset),
                    sight.len,
                    sight.access,
                ),
            };
            note(Some((sight.image.object, part.0, part.1)), part.2);
        }
        // An allocator that has kept a pointer to a frame's memory may reuse it by that.
        for frame in run.frames_that_may_go(pair, event) {
            let host = pair.images[&frame].object;
            let object = &pair.source.objects[&frame];
            if object.block().is_some() && object.supplier != Supplier::NoAliasResult {
                note(Some((host, Term::word(0), None)), anywhere);
            }
        }
    }

    /// **[coro.freed-frame]** A callee may free a frame, and then use a local that does not die with it.
    fn mind_frames_that_may_go(&mut self, event: &Event) {
        let (run, pair) = (self.run, &*self.pair);
        let frames = Vec::from_iter(run.frames_that_may_go(pair, event));
        let outlives = |sight: &&Sight| {
            frames.iter().any(|&frame| {
                let dying = || pair.source.locals_that_die_with(frame, &run.world.model);
                sight.object != frame
                    && sight.image.object == pair.images[&frame].object
                    && !dying().contains(&sight.object)
            })
        };
        let mut used = self
            .sights
            .iter()
            .filter(|it| run.is_general() && it.access != Access::None);
        if let Some(sight) = used.find(outlives) {
            let name = run.source.object_name(sight.object);
            self.cannot_tell(format!(
                "a callee may use {name} after freeing the frame that holds it"
            ));
        }
    }

    /// In a proof, bytes that may be overwritten are compared too, since they may also be left.
    pub(crate) fn is_seen(&self, access: Access) -> bool {
        access.reads() || (access.writes() && self.run.is_general())
    }

    /// The target may not promise more about the callee than the source does.
    fn check_attributes(&mut self, source: &Event, target: &Event) {
        let (own, other) = (source.powers, target.powers);
        let arguments = source.args.iter().zip(&target.args).all(|(own, other)| {
            own.access.intersect(other.access) == own.access
                && other.contract.contains(own.contract)
        });
        let weaker = own.memory.intersect(other.memory) == own.memory
            && other.may.contains(
                own.may & (May::FREE | May::DIVERGE | May::GIVE_ALIAS | May::FIND_LOCALS),
            );
        if !(arguments && weaker) {
            let callee = target
                .callee
                .as_ref()
                .map_or("an indirect call".into(), |name| format!("@{name}"));
            self.cannot_tell(format!("the target adds an attribute to {callee}"));
        }
    }

    fn show(&mut self, own: &Shown, other: &Shown, event: &Event) -> Result<(), Exhausted> {
        let pointee = ObjectId::of(own.value.origin).filter(|_| !own.value.poison.is_true());
        if let Some(id) = pointee {
            // A proof may take it that the callee keeps more than it says, but a counterexample may not.
            let is_kept = own
                .contract
                .intersects(Contract::KEEPS_READ_PROVENANCE | Contract::RETURNS_PROVENANCE);
            if own.captured
                && !own.contract.contains(Contract::CAPTURES_ALL)
                && !self.run.is_general()
            {
                self.cannot_tell("a counterexample in which a callee captures a part of a pointer is not modelled".into());
            }
            self.through_arguments.push((id, own.access));
            if own.access.reads() {
                self.mind_dead_load(id, ObjectId::of(other.value.origin), event);
            }
            let object = &self.pair.source.objects[&id];
            // A resumed coroutine and the callee could take turns at the object.
            let shared = self.run.is_general()
                && event.powers.may(May::ENTER)
                && !object.saves.started_since
                && self.run.has_resumable(self.pair);
            if (!own.captured || (!is_kept && self.run.is_general()))
                && !shared
                && object.frame.is_none()
                && self.pair.source.window_on(id).is_none()
            {
                if own.captured {
                    self.compare_address(Spot::Shown(own.position), own.value, other.value)?;
                } else if self.compare_with_original(id, own, other.value, event)? {
                    return Ok(());
                }
                self.show_for_this_call(
                    id,
                    own,
                    other.value,
                    event.powers.may(May::FREE) && own.access.writes(),
                );
                return Ok(());
            }
        }
        self.compare(
            Spot::Shown(own.position),
            own.value,
            other.value,
            Term::boolean(true),
        )
    }
}

/// Why two different events may still be a refinement.
fn excuse_for_parting(
    run: &Lockstep<'_, '_>,
    source: &Event,
    target: &Event,
) -> Option<&'static str> {
    let bits = |event: &Event| {
        event
            .args
            .iter()
            .map(|it| it.value.bits.width())
            .sum::<u32>()
    };
    if atomic_of(source).or(atomic_of(target)).is_some() {
        return (!run.weakens(source, target)).then_some(ATOMICS_DIFFER);
    }
    if source.is_about_varargs() || target.is_about_varargs() {
        return Some("adding, dropping or moving an operation on a va_list");
    }
    if source.is_output() && target.is_output() {
        let what = "writing text in other pieces, or by another name for its stream,";
        return (!run.outputs_surely_differ(source, target)).then_some(what);
    }
    let is_same_access =
        matches!(source.kind, EventKind::Access { .. }) && source.kind == target.kind;
    (is_same_access && bits(source) == bits(target))
        .then_some("changing the type of a volatile access")
}
