//! All that may have happened to the locals by some stop.

use super::super::bytes::Bytes;
use super::super::{Shown, ensure};
use super::aliasing::Tagged;

/// How far the source has got with a local.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Dead,
    Alive,
    /// It has been alive since a save, and so dies with the frame.
    Saved,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Life {
    pub stage: Stage,
    /// Its home is alive.
    pub is_backed: bool,
    /// It has been passed to code that may keep it.
    pub is_given_away: bool,
}

impl Life {
    pub(super) fn at(self, stage: Stage) -> Life {
        Life { stage, ..self }
    }
}

/// When the address of a local has come to matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Placed {
    Never,
    InThisActivation,
    Earlier,
}

/// What may be so of one local.
#[derive(Clone, PartialEq)]
pub(super) struct Fate {
    lives: Vec<Life>,
    pub has_escaped: bool,
    /// It has escaped other than to a body that does not keep it.
    pub is_published: bool,
    placed: Placed,
    /// The bytes that have been written since its start.
    pub written: Bytes,
    /// Those of them that the target no longer has.
    pub lost: Bytes,
    /// Those that are undef in the source, and poison from an earlier lifetime in the target.
    pub stale: Bytes,
}

impl Fate {
    pub(super) fn new(life: Life) -> Fate {
        Fate {
            lives: vec![life],
            has_escaped: false,
            is_published: false,
            placed: Placed::Never,
            written: Bytes::default(),
            lost: Bytes::default(),
            stale: Bytes::default(),
        }
    }

    pub(super) fn map_lives(&mut self, change: impl Fn(Life) -> Life) {
        let lives = std::mem::take(&mut self.lives);
        self.add_lives(lives.into_iter().map(change));
    }

    fn add_lives(&mut self, lives: impl Iterator<Item = Life>) {
        for life in lives {
            if !self.lives.contains(&life) {
                self.lives.push(life);
            }
        }
    }

    pub(super) fn may_be(&self, stage: Stage) -> bool {
        self.lives.iter().any(|it| it.stage == stage)
    }

    pub(super) fn may_be_alive(&self) -> bool {
        self.may_be(Stage::Alive) || self.may_be(Stage::Saved)
    }

    /// The source gives it the address of its home, which it can do for only one activation's alloca.
    pub(super) fn place(&mut self) -> Shown {
        self.placed = self.placed.max(Placed::InThisActivation);
        ensure(self.placed != Placed::Earlier, "a local has two addresses")
    }

    pub(super) fn leave_activation(&mut self) {
        if self.placed == Placed::InThisActivation {
            self.placed = Placed::Earlier;
        }
    }

    /// Whether it may be alive and in the hands of the coroutine alone.
    pub(super) fn may_be_private(&self) -> bool {
        self.lives
            .iter()
            .any(|it| it.stage != Stage::Dead && !it.is_given_away)
    }

    pub(super) fn has_live_home(&self) -> bool {
        self.lives.iter().all(|it| it.is_backed)
    }

    /// Whether its home is alive whenever it is.
    pub(super) fn is_backed(&self) -> bool {
        (self.lives.iter()).all(|it| it.stage == Stage::Dead || it.is_backed)
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct State {
    pub fates: Vec<Fate>,
    /// The bytes of the locals' homes that may be poison in the target.
    pub poison: Bytes,
    /// The accesses of the frame with aliasing metadata since the last event.
    pub tagged: Vec<Tagged>,
}

impl State {
    /// Allows for `other` too, and says whether that is more.
    pub(super) fn join(&mut self, other: &State) -> bool {
        let before = self.clone();
        self.poison.add_all(&other.poison);
        other
            .tagged
            .iter()
            .for_each(|it| self.add_tagged(it.clone()));
        for (own, other) in self.fates.iter_mut().zip(&other.fates) {
            own.add_lives(other.lives.iter().copied());
            own.has_escaped |= other.has_escaped;
            own.is_published |= other.is_published;
            own.placed = own.placed.max(other.placed);
            own.written.add_all(&other.written);
            own.lost.add_all(&other.lost);
            own.stale.add_all(&other.stale);
        }
        *self != before
    }
}
