//! Running one side of a replay, and noticing that it will never come to an end.
//!
//! The side halts at each loop head and on entering each function, so every cycle of its run shows among
//! the halts. If it comes to a state that it has been in, with no choice on the way, it can only do the
//! same again.

use std::rc::Rc;

use relive_ir::BlockId;
use relive_spec::machine::State;

use super::duty::{Callees, Duty, Progress, Site};
use super::trap;
use super::view::{Calls, View, parts};
use crate::budget::Exhausted;
use crate::lockstep::{Halt, Lockstep, Pace, Pair};
use crate::setting::Side;

/// A side is followed through this many halts, which is enough for a counter of eight bits to come round.
const MAX_HALTS: usize = 300;

pub(super) const AT_EACH_LAP_AND_CALL: Option<Pace> = Some(Pace {
    branches: u32::MAX,
    plain_laps: 0,
    nesting: Some(1),
});

/// Where a side has halted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spot {
    Entry,
    LoopHead,
    Event,
}

pub(super) struct Waypoint<'a> {
    pub spot: Spot,
    pub stack: Vec<Site<'a>>,
    /// What the side has done since the last one.
    pub progress: Progress,
    /// The state, for a loop to come back to, and for a recursion.
    whole: Option<View>,
    newest: Option<View>,
}

impl<'a> Waypoint<'a> {
    pub(super) fn new(
        run: &Lockstep<'_, 'a>,
        (pair, side): (&mut Pair<'a>, Side),
        spot: Spot,
        progress: Progress,
    ) -> Self {
        let stack = Site::stack_of(parts(run, pair, side).1);
        let mut view = |calls| View::of(run, pair, side, calls);
        Waypoint {
            spot,
            stack,
            progress,
            whole: (spot != Spot::Entry).then(|| view(Calls::All)),
            newest: (spot != Spot::LoopHead).then(|| view(Calls::Newest)),
        }
    }

    /// The waypoint of a side that [`AT_EACH_LAP_AND_CALL`] has halted.
    pub(super) fn of_lap(
        run: &Lockstep<'_, 'a>,
        (pair, side): (&mut Pair<'a>, Side),
        has_synchronised: bool,
    ) -> Self {
        let spot = match parts(run, pair, side).1.frame().map(|it| it.pc.block) {
            Some(BlockId::ENTRY) => Spot::Entry,
            _ => Spot::LoopHead,
        };
        Waypoint::new(run, (pair, side), spot, progress_of(has_synchronised))
    }

    pub(super) fn view(&self, calls: Calls) -> Option<&View> {
        match calls {
            Calls::All => self.whole.as_ref(),
            Calls::Newest => self.newest.as_ref(),
        }
    }

    /// What counts of the calls in progress, if the side is to come back to a lap.
    pub(super) fn calls(&self) -> Calls {
        match self.spot {
            Spot::Entry => Calls::Newest,
            Spot::LoopHead | Spot::Event => Calls::All,
        }
    }

    /// The less it is, the further out the loop.
    pub(super) fn level(&self) -> (usize, Option<u32>) {
        let rank = self.stack.last().map(|it| it.code.rank(it.pc).0);
        (self.stack.len(), rank)
    }

    /// Whether the newest call of `earlier` is still under way here, if it was at the last waypoint.
    pub(super) fn is_within_call(&self, earlier: &Waypoint<'_>) -> bool {
        self.stack.len() - usize::from(self.spot == Spot::Entry) >= earlier.stack.len()
    }
}

/// An atomic access that no other thread can see may be progress by the LangRef, but passes make it plain.
fn progress_of(has_synchronised: bool) -> Progress {
    match has_synchronised {
        true => Progress::Unclear,
        false => Progress::None,
    }
}

/// How it is known that a run has no end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    SameState,
    /// It is in a [set of states](trap) that no path leaves.
    Trap,
}

/// A way to run for ever.
#[derive(Clone)]
pub(super) struct Round<'a> {
    /// The head of the loop, or a call of the function that recurses.
    pub site: Site<'a>,
    pub is_recursion: bool,
    pub duty: Duty,
    pub progress: Progress,
    pub evidence: Evidence,
}

impl Round<'_> {
    pub(super) fn unmet_duty(&self, callees: Callees) -> Duty {
        self.duty.unmet(self.progress, callees)
    }
}

/// How a side's run to its next event turns out.
#[derive(Clone)]
pub(super) enum End<'a> {
    Event,
    Undefined,
    Endless(Round<'a>),
}

impl<'a> End<'a> {
    pub(super) fn into_round(self) -> Option<Round<'a>> {
        match self {
            End::Endless(round) => Some(round),
            End::Event | End::Undefined => None,
        }
    }
}

/// The waypoints of one side since it last had a choice.
#[derive(Clone, Default)]
pub(super) struct Track<'a> {
    waypoints: Vec<Rc<Waypoint<'a>>>,
    /// What it has done since the last of them.
    has_synchronised: bool,
}

impl<'a> Track<'a> {
    /// Notes that the environment has seen an event, which makes this much progress.
    pub(super) fn note_event(
        &mut self,
        run: &Lockstep<'_, 'a>,
        (pair, side): (&mut Pair<'a>, Side),
        progress: Progress,
    ) {
        let progress = progress.max(progress_of(std::mem::take(&mut self.has_synchronised)));
        let waypoint = Waypoint::new(run, (pair, side), Spot::Event, progress);
        self.waypoints.push(Rc::new(waypoint));
    }

    /// The round that the side has made in its last `events` events, if it has made one.
    pub(super) fn round_of_events(
        &self,
        run: &Lockstep<'_, 'a>,
        side: Side,
        events: usize,
    ) -> Option<Round<'a>> {
        let all = self.waypoints.iter().enumerate().rev();
        let (start, _) = all.filter(|(_, it)| it.spot == Spot::Event).nth(events)?;
        self.round_from(run, side, start)
    }

    /// The round from the waypoint at `start` to the last, if the state is the same at both.
    fn round_from(&self, run: &Lockstep<'_, 'a>, side: Side, start: usize) -> Option<Round<'a>> {
        let (earlier, since) = self.waypoints[start..].split_first()?;
        let now = since.last()?;
        let is_same = |calls| now.view(calls).is_some() && now.view(calls) == earlier.view(calls);
        let is_recursion = now.stack.len() > earlier.stack.len();
        let (stack, duty) = if is_same(Calls::All) {
            let heads = since.iter().filter(|it| it.spot == Spot::LoopHead);
            let stack = &heads.min_by_key(|it| it.level())?.stack;
            (stack, Duty::of_loop(module_of(run, side), stack))
        } else if is_recursion
            && is_same(Calls::Newest)
            && since.iter().all(|it| it.is_within_call(earlier))
        {
            let first = earlier.stack.len().checked_sub(1)?;
            (&now.stack, Duty::of_recursion(&now.stack, first))
        } else {
            return None;
        };
        Some(Round {
            site: stack.last()?.clone(),
            is_recursion,
            duty,
            progress: since.iter().map(|it| it.progress).max()?,
            evidence: Evidence::SameState,
        })
    }

    /// The round that the side makes for ever from its last waypoint, with no event.
    fn silent_round(
        &self,
        run: &Lockstep<'_, 'a>,
        (pair, side): (&mut Pair<'a>, Side),
    ) -> Result<Option<Round<'a>>, Exhausted> {
        let Some((now, before)) = self.waypoints.split_last() else {
            return Ok(None);
        };
        let own = now.view(now.calls()).map(|it| &it.skeleton);
        let silent = (0..before.len()).rev();
        let silent = silent.take_while(|&at| before[at].spot != Spot::Event);
        let is_alike = |&at: &usize| before[at].view(now.calls()).map(|it| &it.skeleton) == own;
        let alike: Vec<usize> = silent.filter(is_alike).collect();
        if let Some(round) = alike.iter().find_map(|&at| self.round_from(run, side, at)) {
            return Ok(Some(round));
        }
        // Most loops end, so the dearer test is made more and more seldom.
        match alike.len().is_power_of_two() {
            true => trap::round(run, (pair, side), &before[alike[0]], now),
            false => Ok(None),
        }
    }
}

pub(super) fn module_of<'a>(run: &Lockstep<'_, 'a>, side: Side) -> &'a relive_ir::Module {
    match side {
        Side::Source => run.source.module,
        Side::Target => run.target.module,
    }
}

/// Whether another allocation fails hangs on the other side, so no round may have one.
pub(super) fn allocations(state: &State<'_>) -> usize {
    state.log.allocations.len()
}

/// One path of a side, up to its next event.
pub(super) struct Stretch<'a> {
    pub pair: Pair<'a>,
    pub track: Track<'a>,
    pub end: End<'a>,
}

/// All the paths of one side, if each can be followed to an event or shown to have none.
pub(super) fn run_out<'a>(
    run: &Lockstep<'_, 'a>,
    (pair, side): (Pair<'a>, Side),
    track: Track<'a>,
) -> Result<Option<Vec<Stretch<'a>>>, Exhausted> {
    let (mut pending, mut stretches, mut halts) = (vec![(pair, track)], Vec::new(), 0..MAX_HALTS);
    while let Some((mut pair, mut track)) = pending.pop() {
        let allocated = allocations(parts(run, &mut pair, side).1);
        let runs = run.run_side(pair, side, AT_EACH_LAP_AND_CALL)?;
        if runs.len() != 1 {
            track = Track::default();
        }
        for path in runs {
            let (Ok((mut pair, leg)), Some(_)) = (path, halts.next()) else {
                return Ok(None);
            };
            let (mut track, state) = (track.clone(), parts(run, &mut pair, side).1);
            if allocations(state) != allocated || state.has_coroutines() {
                track = Track::default();
            }
            track.has_synchronised |= leg.has_synchronised;
            let end = match leg.halt {
                Halt::Event => Some(End::Event),
                Halt::Undefined => Some(End::Undefined),
                Halt::Branch | Halt::Held => return Ok(None),
                Halt::Lap => {
                    let has_synchronised = std::mem::take(&mut track.has_synchronised);
                    let waypoint = Waypoint::of_lap(run, (&mut pair, side), has_synchronised);
                    track.waypoints.push(Rc::new(waypoint));
                    run.budget.spend(4)?;
                    (track.silent_round(run, (&mut pair, side))?).map(End::Endless)
                }
            };
            match end {
                Some(end) => stretches.push(Stretch { pair, track, end }),
                None => pending.push((pair, track)),
            }
        }
    }
    Ok(Some(stretches))
}
