//! What proofs that have failed have seen, which steers the next attempts and words the reason.

use relive_ir::Function;
use relive_spec::machine::{Pc, State};

use crate::lockstep::Pair;

/// Why the prover has given up on a path, the most telling last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Snag {
    /// One side goes on while the other waits.
    OutOfStep,
    /// Objects or waiting strands pile up.
    Growth,
    /// Too many pairs of one shape cannot be merged.
    NoInvariant,
    /// A loop of one side alone could not be shown to end.
    NoMeasure,
}

/// Where the source and the target are, unless they have returned.
pub(crate) type Places<'a> = [Option<(&'a Function, Pc)>; 2];

#[derive(Default)]
pub(crate) struct Clues<'a> {
    /// One side has gone round a loop while the other waited.
    pub laps_alone: bool,
    pub snag: Option<(Snag, Places<'a>)>,
    /// The last pair that was stepped.
    pub latest: Places<'a>,
    /// The last one at the head of a loop.
    pub latest_loop: Places<'a>,
}

impl<'a> Clues<'a> {
    pub(super) fn visit(&mut self, pair: &Pair<'a>) {
        self.latest = Clues::places(pair);
        let mut frames = [&pair.source, &pair.target]
            .into_iter()
            .filter_map(State::frame);
        if frames.any(|it| it.code.is_loop_head(it.pc.block)) {
            self.latest_loop = self.latest;
        }
    }

    pub(super) fn note(&mut self, snag: Snag, pair: Option<&Pair<'a>>) {
        if self.snag.is_none_or(|(known, _)| known < snag) {
            self.snag = Some((snag, pair.map_or(self.latest_loop, Clues::places)));
        }
    }

    pub(crate) fn places(pair: &Pair<'a>) -> Places<'a> {
        [&pair.source, &pair.target].map(|it| it.frame().map(|it| (it.code.function, it.pc)))
    }
}
