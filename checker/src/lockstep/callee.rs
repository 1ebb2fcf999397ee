//! What a body that is not run may do beyond what the environment may.

use relive_spec::machine::{Event, May, ObjectId, State};
use relive_spec::model::DeadLoad;
use relive_spec::trace::Life;

use super::bodies::Abilities;
use super::observe::Observer;

impl Observer<'_, '_, '_> {
    fn abilities(&self, event: &Event) -> Option<Abilities> {
        let module = self.run.source.module;
        let has_body = event.powers.may(May::ACT_AS_BODY) && self.run.is_general();
        let callee = module.function(event.callee.as_ref().filter(|_| has_body)?)?;
        Some(self.run.notes.abilities.of(module, callee))
    }

    /// Allows for all that the callee of `event` may do, once what it is shown is known.
    pub(crate) fn mind_unopened_callee(&mut self, event: &Event) {
        let (Some(abilities), Some(name)) = (self.abilities(event), &event.callee) else {
            return;
        };
        if abilities.shows_addresses {
            self.keep_clear_of_callee(name);
        }
        let source = &self.pair.source;
        let mut frames = source.windows.iter().filter(|window| window.is_frame);
        let may_find_frame = self.pair.target.has_coroutines()
            && frames.any(|window| source.objects[&window.object].is_alive());
        let may_free = abilities.frees && (self.shows_frame || may_find_frame);
        // **[life.address]** A body's pointers follow only the moves that its own side makes.
        let mut windows = source.windows.iter().chain(&self.pair.target.windows);
        let may_see_move = windows.any(|window| window.has_moved);
        if may_free
            || may_see_move
            || (abilities.writes && self.shows_frame)
            || self.may_outlast_home(abilities)
        {
            self.run.notes.frame_users.borrow_mut().insert(name.clone());
        }
    }

    /// A split moves a coroutine's locals to homes that may go sooner. The environment neither loads from
    /// such a local once it is dead nor hands back a pointer to it, but a body may do both.
    fn may_outlast_home(&self, abilities: Abilities) -> bool {
        let (source, target) = (&self.pair.source, &self.pair.target);
        let dead_load = self.run.world.model.lifetime.dead_load;
        let is_of_coroutine =
            |state: &State<'_>, id| state.objects[&id].is_stack() && state.depth_of(id).is_none();
        let mut shown = source.windows.iter().map(|window| window.object);
        dead_load != DeadLoad::Ub
            && source.has_coroutines()
            && shown.any(|id| {
                let Some(host) = self.pair.images.get(&id).map(|image| image.object) else {
                    return false;
                };
                let is_lost = source.objects[&id].lifetime.life == Life::Dead
                    && !reads_alike(dead_load, Some(target.objects[&host].lifetime.life));
                is_of_coroutine(source, id)
                    && (is_lost || (abilities.hands_back && !is_of_coroutine(target, host)))
            })
    }

    /// **[memory.disjoint]** The callee's own objects may lie wherever the target has nothing alive,
    /// so no live object of the source's may lie there.
    fn keep_clear_of_callee(&mut self, callee: &str) {
        let (source, target) = (&self.pair.source, &self.pair.target);
        let hosts = target.objects.iter().filter(|(_, host)| host.is_alive());
        let hosts: std::collections::BTreeSet<ObjectId> = hosts.map(|(&id, _)| id).collect();
        let mut clashing = None;
        for (&id, object) in &source.objects {
            if !(object.is_alive() && object.is_stack() && object.is_address_taken()) {
                continue;
            }
            match self
                .pair
                .images
                .get(&id)
                .filter(|_| !object.base.is_choice())
            {
                Some(image) if hosts.contains(&image.object) => {}
                Some(_) => clashing = Some(id),
                None => {
                    let allowed = self.pair.hosts.entry(id).or_insert_with(|| hosts.clone());
                    allowed.retain(|host| hosts.contains(host));
                }
            }
        }
        if let Some(id) = clashing {
            let name = self.run.source.object_name(id);
            self.cannot_tell(format!(
                "an object of @{callee} may take the address of {name}"
            ));
        }
    }

    /// Unlike the environment, a body may load from a dead object, and `host` has to allow that.
    pub(crate) fn mind_dead_load(&mut self, id: ObjectId, host: Option<ObjectId>, event: &Event) {
        if !event.powers.may(May::ACT_AS_BODY)
            || self.pair.source.objects[&id].lifetime.life != Life::Dead
        {
            return;
        }
        let host = host.map(|id| self.pair.target.objects[&id].lifetime.life);
        if !reads_alike(self.run.world.model.lifetime.dead_load, host) {
            let name = self.run.source.object_name(id);
            self.cannot_tell(format!("a callee may load from {name}, which is dead"));
        }
    }
}

/// Whether loading from an object with this life refines loading from a dead one.
pub(crate) fn reads_alike(dead_load: DeadLoad, host: Option<Life>) -> bool {
    match dead_load {
        DeadLoad::Ub => true,
        DeadLoad::Poison => matches!(host, Some(Life::Alive | Life::Dead)),
        DeadLoad::Undef => host == Some(Life::Dead),
    }
}
