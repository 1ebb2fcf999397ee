//! Running both sides from one pause to the next.
//!
//! The target goes first, so that the source makes its choices knowing what the target did. The two
//! pause at each event. Without events they also pause when they come round a loop or have passed
//! several branches, so that paths can be merged there too.

use itertools::Itertools;
use relive_ir::{Attribute, Metadata, Op};
use relive_spec::Rule;
use relive_spec::machine::{Guard, State, Stop};
use relive_term::{Taint, Term};

use super::Lockstep;
use super::fault::Failure;
use super::pair::Pair;
use crate::budget::Exhausted;
use crate::setting::Side;

/// How often the two sides pause between events.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// One side pauses before it forks at more branches than this.
    pub branches: u32,
    /// It pauses at the head of a loop that unknowns steer, and of any other after this many laps.
    pub plain_laps: u32,
    /// It pauses on entering a function of which at least this many calls are then under way.
    pub nesting: Option<usize>,
}

/// What became of one path.
pub(crate) enum Arrival<'a> {
    /// Both sides have paused, and agree so far.
    Paused(Pair<'a>, Pause),
    /// The source has undefined behaviour, if the addresses chosen for it were open to it.
    SourceUndefined(Pair<'a>),
    Failed(Failure<'a>),
}

/// Where the two sides have paused.
#[derive(Clone, Copy)]
pub(crate) enum Pause {
    /// At an event, where the target has shown all that it owed.
    Event,
    /// Between events, each side having come this far since the last pause.
    Between { source: Leg, target: Leg },
}

/// Why one side stopped running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Halt {
    #[default]
    Event,
    Undefined,
    /// It has come to the head of a loop or, if the pace says so, entered a function.
    Lap,
    Branch,
    /// It has not been run.
    Held,
}

/// What one side has done since the last pause.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leg {
    pub halt: Halt,
    pub steps: u64,
    branches: u32,
    /// The step at which it last branched.
    branched_at: Option<u64>,
    /// It passed a loop head, so it may be in a loop that never ends.
    pub looped: bool,
    /// Such a loop would not be undefined behaviour.
    pub may_spin: bool,
    /// It made an atomic access that is no event, which counts as progress for any loop around it.
    pub has_synchronised: bool,
    /// The condition of the branch that it has halted at.
    pub undecided: Option<Term>,
}

/// One side's paths, each up to its next halt.
type Runs<'a> = Vec<Result<(Pair<'a>, Leg), Failure<'a>>>;

impl<'a> Lockstep<'_, 'a> {
    /// Follows every path from `pair` to its next pause. Each item has the arrivals of one path of the
    /// target's, and is worked out only when it is asked for.
    pub(crate) fn advance(
        &self,
        pair: Pair<'a>,
    ) -> Result<impl Iterator<Item = Result<Vec<Arrival<'a>>, Exhausted>>, Exhausted> {
        self.advance_at(pair, self.mode.pace(), None)
    }

    /// The same at another pace, and with one side `held` where it is.
    pub(crate) fn advance_at(
        &self,
        pair: Pair<'a>,
        pace: Option<Pace>,
        held: Option<Side>,
    ) -> Result<impl Iterator<Item = Result<Vec<Arrival<'a>>, Exhausted>>, Exhausted> {
        let runs = self.run_unless_held(pair, Side::Target, pace, held)?;
        Ok(runs.into_iter().map(move |run| match run {
            Ok((pair, leg)) => self.follow(pair, leg, pace, held),
            Err(failure) => Ok(vec![Arrival::Failed(failure)]),
        }))
    }

    /// The arrivals of all those paths.
    pub(crate) fn arrivals(&self, pair: Pair<'a>) -> Result<Vec<Arrival<'a>>, Exhausted> {
        self.advance(pair)?.flatten_ok().collect()
    }

    /// Tells the source what the target has done, for it to follow.
    pub(crate) fn hand_over(&self, pair: &mut Pair<'a>) {
        let (own, other) = (&mut pair.source.log, &mut pair.target.log);
        own.expected_allocations.append(&mut other.allocations);
        own.expected_evaluations = other.evaluations.clone();
        own.expected_call = pair.target.event.as_ref().and_then(|it| it.callee.clone());
        self.mode.prepare_source(pair);
    }

    /// Brings the source up to a target that has halted.
    fn follow(
        &self,
        mut pair: Pair<'a>,
        target: Leg,
        pace: Option<Pace>,
        held: Option<Side>,
    ) -> Result<Vec<Arrival<'a>>, Exhausted> {
        self.hand_over(&mut pair);
        pair.awaited = target.undecided;
        let pace = pace.map(|pace| match target.halt {
            Halt::Branch => Pace {
                branches: 0,
                ..pace
            },
            _ => pace,
        });
        let mut arrivals = Vec::new();
        for run in self.run_unless_held(pair, Side::Source, pace, held)? {
            let (mut pair, source) = match run {
                Ok(run) => run,
                Err(failure) => {
                    arrivals.push(Arrival::Failed(failure));
                    continue;
                }
            };
            pair.depth += 1;
            if source.halt != Halt::Undefined {
                self.recover_frame_fields(&mut pair)?;
            }
            if source.halt == target.halt {
                pair.decisions.clear();
            }
            match (source.halt, target.halt) {
                (Halt::Undefined, _) => arrivals.push(Arrival::SourceUndefined(pair)),
                (Halt::Event, Halt::Event | Halt::Undefined) => arrivals.extend(self.meet(pair)?),
                _ => arrivals.push(Arrival::Paused(pair, Pause::Between { source, target })),
            }
        }
        Ok(arrivals)
    }

    /// A side is held only between events, so that each reply is taken by both at once.
    fn run_unless_held(
        &self,
        mut pair: Pair<'a>,
        side: Side,
        pace: Option<Pace>,
        held: Option<Side>,
    ) -> Result<Runs<'a>, Exhausted> {
        let state = side_of(&mut pair, side);
        if held != Some(side) || state.reply.is_some() || state.event.is_some() {
            return self.run_side(pair, side, pace);
        }
        let halt = match side == Side::Target && pair.target_is_undefined {
            true => Halt::Undefined,
            false => Halt::Held,
        };
        Ok(vec![Ok((
            pair,
            Leg {
                halt,
                ..Leg::default()
            },
        ))])
    }

    /// Runs one side along each of its paths until it halts.
    pub(crate) fn run_side(
        &self,
        pair: Pair<'a>,
        side: Side,
        pace: Option<Pace>,
    ) -> Result<Runs<'a>, Exhausted> {
        let (mut pending, mut runs) = (vec![(pair, Leg::default())], Vec::new());
        while let Some((mut pair, mut leg)) = pending.pop() {
            loop {
                self.budget.spend(1)?;
                let condition = match self.take_step(&mut pair, side, &mut leg, pace)? {
                    Progress::Stepped => continue,
                    Progress::Fork(condition) => condition,
                    Progress::Halted(halt) => break runs.push(Ok((pair, Leg { halt, ..leg }))),
                    Progress::Stopped(stop) => {
                        break runs.extend(self.mode.failure(self, &pair, stop)?.map(Err));
                    }
                };
                let state = side_of(&mut pair, side);
                let at_branch = state.reply.is_none()
                    && state.frame().is_some_and(|frame| {
                        matches!(
                            frame.code.at(frame.pc).op,
                            Op::CondBr { .. } | Op::Switch { .. }
                        )
                    });

                // The target's impossible paths cost little, since the source takes them too. The
                // source's would be paired with a target that went the other way.
                if side == Side::Source {
                    match self.mode.ways(self, &pair, condition)? {
                        [true, true] => {}
                        [false, false] => break,
                        [taken, _] => {
                            pair.facts.assume(condition.equals(Term::boolean(taken)));
                            continue;
                        }
                    }
                }
                // A `switch` forks once for each case, and is one branch.
                let at_branch = at_branch && leg.branched_at != Some(leg.steps);
                if at_branch && pace.is_some_and(|pace| leg.branches >= pace.branches) {
                    (leg.halt, leg.undecided) = (Halt::Branch, Some(condition));
                    break runs.push(Ok((pair, leg)));
                }
                if at_branch {
                    (leg.branches, leg.branched_at) = (leg.branches + 1, Some(leg.steps));
                }
                self.budget.spend(pair.source.objects.len() as u64)?;
                pair.decisions
                    .extend((side == Side::Target).then_some(condition));
                let mut other = pair.clone();
                other.facts.assume(!condition);
                pair.facts.assume(condition);
                pending.push((other, leg));
            }
        }
        Ok(runs)
    }

    fn take_step(
        &self,
        pair: &mut Pair<'a>,
        side: Side,
        leg: &mut Leg,
        pace: Option<Pace>,
    ) -> Result<Progress, Exhausted> {
        if pair.facts.is_contradictory() {
            return Ok(Progress::Stopped(Stop::Excluded));
        }
        if side == Side::Target && pair.target_is_undefined {
            return Ok(Progress::Halted(Halt::Undefined));
        }
        let (program, state) = match side {
            Side::Source => (self.source, &mut pair.source),
            Side::Target => (self.target, &mut pair.target),
        };
        if state.event.is_some() {
            return Ok(Progress::Halted(Halt::Event));
        }
        let from = state.frame().map(|frame| (frame.code.clone(), frame.pc));
        // Only the deep search, which has pins, asks what its replays have come to.
        let is_noted = self.world.pins.is_some() && self.is_replaying();
        if let Some(frame) = state.frame().filter(|_| is_noted) {
            self.notes.replayed.borrow_mut().note(self.world, frame);
        }
        let is_replied = state.reply.is_some();
        let nesting = (pace.and_then(|it| it.nesting)).map(|it| (it, state.frames().count()));
        let mut stepped = self
            .setting
            .step(side, self.world, program, state, &pair.facts);
        if let Err(Stop::Fork(condition)) = stepped.result {
            if !self.mode.choose(self, pair, condition).is_empty() {
                return Ok(Progress::Stepped);
            }
            if condition.has(Taint::UNDEF) {
                // The step would see new bits each time, so no fact could settle it.
                let what = "a call whose way of ending hangs on undef is not modelled";
                return Ok(Progress::Stopped(Stop::Unsupported(what.into())));
            }
            return Ok(Progress::Fork(condition));
        }
        leg.steps += 1;
        let is_atomic = (from.as_ref()).is_some_and(|(code, pc)| code.at(*pc).op.is_atomic());
        if is_atomic && !is_replied && state.event.is_none() {
            (leg.has_synchronised, leg.may_spin) = (true, true);
        }
        if let Some(watcher) = self.watcher {
            watcher.sift(self, pair, side, &mut stepped.guards)?;
        }
        let defined = match side {
            Side::Source => {
                let condition = Term::all(stepped.guards.iter().map(|guard| guard.condition));
                self.mode.assume_defined(self, pair, condition)?
            }
            Side::Target => self.incur(pair, stepped.guards)?,
        };
        if !defined {
            return Ok(Progress::Halted(Halt::Undefined));
        }
        if let (Err(Stop::Withheld), Side::Target) = (&stepped.result, side) {
            // That does no harm on a path that the source rules out.
            let guard = Guard {
                condition: Term::boolean(false),
                rule: Rule::Reentry,
                object: None,
                step: 0,
                line: 0,
            };
            self.incur(pair, vec![guard])?;
            return Ok(Progress::Halted(Halt::Undefined));
        }
        if let Err(stop) = stepped.result {
            return Ok(Progress::Stopped(stop));
        }
        if stepped.decided {
            pair.laps[side as usize]
                .values_mut()
                .for_each(|lap| lap.decided = true);
        }
        if nesting.is_some_and(|(least, depth)| has_nested(side_of(pair, side), depth, least)) {
            return Ok(Progress::Halted(Halt::Lap));
        }
        let Some(frame) = side_of(pair, side).frame().filter(|_| stepped.at_loop_head) else {
            return Ok(Progress::Stepped);
        };
        let (frame_id, function) = (frame.code.id, frame.code.function);
        let head = (frame_id, frame.pc.block);
        // A return or an unwinding may come to the head of a loop too, from another function.
        let latch = from.filter(|(code, _)| code.id == frame_id);
        let again = latch
            .as_ref()
            .is_none_or(|(code, pc)| code.is_back_edge(pc.block, head.1));
        let must_end = function.attrs.has(&Attribute::MustProgress)
            || latch.is_some_and(|(code, pc)| must_progress(program.module, code.at(pc)));
        (leg.looped, leg.may_spin) = (true, leg.may_spin || (again && !must_end));
        let lap = pair.laps[side as usize].entry(head).or_default();
        lap.plain += 1;
        let pauses = pace
            .is_some_and(|pace| std::mem::take(&mut lap.decided) || lap.plain > pace.plain_laps);
        Ok(if pauses {
            Progress::Halted(Halt::Lap)
        } else {
            Progress::Stepped
        })
    }

    /// Notes what a step of the target needs in order to be defined. Says whether it may be.
    fn incur(&self, pair: &mut Pair<'a>, guards: Vec<Guard>) -> Result<bool, Exhausted> {
        for mut guard in guards {
            guard.condition = self.mode.owed(self, pair, guard.condition)?;
            match pair.facts.truth(guard.condition) {
                Some(true) => continue,
                truth => pair.target_is_undefined = truth.is_some(),
            }
            pair.debts.push(guard);
            if pair.target_is_undefined {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

enum Progress {
    Stepped,
    Fork(Term),
    Halted(Halt),
    Stopped(Stop),
}

fn side_of<'p, 'a>(pair: &'p mut Pair<'a>, side: Side) -> &'p mut State<'a> {
    match side {
        Side::Source => &mut pair.source,
        Side::Target => &mut pair.target,
    }
}

/// Whether a step from this `depth` has entered a function of which `least` calls are now under way.
fn has_nested(state: &State<'_>, depth: usize, least: usize) -> bool {
    let entered = state.frames().nth(depth).map(|it| it.code.id);
    let calls = state.frames().filter(|it| Some(it.code.id) == entered);
    calls.count() >= least
}

fn must_progress(module: &relive_ir::Module, latch: &relive_ir::Instruction) -> bool {
    let properties = latch
        .attachment("llvm.loop")
        .and_then(|node| module.metadata_tuple(node))
        .unwrap_or_default();
    let mut names = properties
        .iter()
        .filter_map(|property| module.metadata_tuple(property)?.first());
    names.any(|name| matches!(name, Metadata::String(name) if *name == "llvm.loop.mustprogress"))
}
