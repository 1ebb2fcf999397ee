//! The environment: what it may do once it has seen an event.
//!
//! The interpreter's environment follows a schedule and the checker's tries every move, and both
//! make their moves through these functions.

use relive_ir::Access;
use relive_term::Term;

use crate::Rule;
use crate::machine::{
    Entrance, Event, May, Object, ObjectId, Powers, Reply, State, Suspension, Window, World,
};
use crate::trace::Life;

impl State<'_> {
    /// Hands control to the environment.
    pub fn await_reply(&mut self) -> Option<Event> {
        let event = self.event.take()?;
        self.events += 1;
        let mut may = event.powers.may & May::REPLY;
        if event.restraint.memory != Access::ReadWrite {
            may.remove(May::ENTER);
        }
        match self.strands.last_mut()? {
            strand if strand.frames.is_empty() => drop(self.strands.pop()),
            strand => strand.waiting = Some(may),
        }
        Some(event)
    }

    /// An object has escaped: from now on the environment can reach it, by the provenance `id`.
    pub fn escape(&mut self, object: ObjectId, id: Term) -> &mut Window {
        let escaped = &self.objects[&object];
        let (offset, len) = escaped.visible_part();
        let is_frame = escaped.frame.is_some();
        self.windows.push(Window {
            id,
            object,
            offset,
            len,
            is_frame,
            has_moved: false,
        });
        self.windows.last_mut().expect("it has just been added")
    }

    /// As far as the call's attributes allow, it frees its own blocks and changes its own state.
    pub fn pass_time(&mut self, world: &World, powers: Powers) {
        if powers.may(May::FREE) {
            self.time = world.moment(self.events);
        }
        if powers.memory.inaccessiblemem.writes() {
            self.secrets = world.moment(self.events);
        }
    }

    /// It frees an object that it can reach, if `condition` holds.
    pub fn free_if(&mut self, id: ObjectId, condition: Term) {
        let object = self.object_mut(id);
        object.freed = object.freed | condition;
    }

    /// Whether it may resume or destroy the coroutine in this frame.
    pub fn is_resumable(&self, world: &World, frame: ObjectId) -> bool {
        match self.suspension(frame) {
            Some(Suspension::Reached) => true,
            Some(Suspension::Saved(_)) => {
                world.model.coroutine.reentry && world.applies(Rule::Reentry)
            }
            None => false,
        }
    }

    /// The ways in which it may hand control back.
    pub fn replies(&self, world: &World) -> Vec<Reply> {
        let waiting = self.strands.last().and_then(|strand| strand.waiting);
        let may = waiting.unwrap_or(May::ENTER);
        let mut replies = Vec::from_iter(may.contains(May::RETURN).then_some(Reply::Return));
        let frames = self
            .windows
            .iter()
            .filter(|it| it.is_frame && may.contains(May::ENTER));
        for frame in frames
            .map(|it| it.object)
            .filter(|&it| self.is_resumable(world, it))
        {
            let enter = |entry| Reply::Enter { frame, entry };
            replies.extend((!self.is_done(frame).is_true()).then(|| enter(Entrance::Resume)));
            replies.push(enter(Entrance::Destroy));
        }
        replies.extend(may.contains(May::UNWIND).then_some(Reply::Unwind));
        replies
    }
}

impl Object {
    /// The bytes that the environment may access, by offset and length: of a frame, only the promise.
    pub fn visible_part(&self) -> (u64, Term) {
        match self.frame {
            Some(frame) => (frame.promise_offset, Term::word(frame.promise_size)),
            None => (0, self.size),
        }
    }

    /// A frame has none unless it has a promise, and that is alive.
    pub fn has_visible_bytes(&self) -> bool {
        self.frame
            .is_none_or(|it| it.promise_size > 0 && it.promise.life == Life::Alive)
    }
}
