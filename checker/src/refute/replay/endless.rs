//! Replaying a script on which a side may run for ever.
//!
//! As in any replay, the counterexample stands only if no path of the source follows the target. A side
//! counts as endless only once its [track](super::track) shows it, and never because it has run for long.

mod words;

use relive_ir::{Intrinsic, Ordering, is_library_function};
use relive_spec::machine::{Event, EventKind, Reply};
use relive_term::{Unknown, Values};

use super::duty::{Callees, Duty, Progress};
use super::track::{End, Evidence, Round, Stretch, Track, run_out};
use super::{MAX_SOURCE_PATHS, Replayed, SPARE_EVENTS, Script, is_allowed, is_real_layout};
use crate::budget::Exhausted;
use crate::lockstep::{Arrival, Failure, Fault, Lockstep, Mismatch, Pair};
use crate::refute::real::Manners;
use crate::setting::Side;

/// Which side runs for ever, where that is the fault.
pub(in crate::refute) struct Parting<'a> {
    source: Option<Round<'a>>,
    target: Option<Round<'a>>,
    callees: Callees,
    /// What the other side does.
    event: Option<Event>,
}

/// One path of the source, beside the target's.
struct Path<'a> {
    pair: Pair<'a>,
    source: Track<'a>,
    target: Track<'a>,
}

/// What one path of the source makes of what the target does next.
enum Outcome<'a> {
    Follows(Box<Path<'a>>),
    Parts(Box<Mismatch<'a>>, Option<Box<Parting<'a>>>),
    /// It follows for good, is undefined, or cannot be judged.
    Excuses,
}

type Shown<'a> = Option<(Replayed<'a>, Option<Box<Parting<'a>>>)>;

/// The fault that `script` shows, if it shows one.
pub(in crate::refute) fn replay<'a>(
    run: &Lockstep<'_, 'a>,
    script: &Script,
) -> Result<Shown<'a>, Exhausted> {
    match script.in_force(run, |run| follow_script(run, script)) {
        Err(Exhausted::Share) => Ok(None),
        outcome => outcome,
    }
}

fn follow_script<'a>(run: &Lockstep<'_, 'a>, script: &Script) -> Result<Shown<'a>, Exhausted> {
    let mut pair = Pair::initial(run.world);
    (pair.source.trace, pair.target.trace) = (Some(Vec::new()), Some(Vec::new()));
    let (source, target) = Default::default();
    let (mut running, mut furthest) = (
        vec![Path {
            pair,
            source,
            target,
        }],
        None,
    );
    let spare = std::iter::repeat_n(Reply::Return, SPARE_EVENTS as usize);
    let mut replies = script.replies.iter().copied().chain(spare);
    let can_repeat = can_repeat(script);
    loop {
        let mut matching = Vec::new();
        for path in running {
            for outcome in advance(run, path, can_repeat)? {
                match outcome {
                    Outcome::Follows(path) => matching.push(*path),
                    Outcome::Parts(mismatch, parting) => furthest = Some((*mismatch, parting)),
                    Outcome::Excuses => return Ok(None),
                }
            }
        }
        if matching.is_empty() {
            let consulted = run.world.consulted.take().into_iter().collect();
            let is_legal = |it: &Pair<'a>| is_real_layout(it) && !it.source.owes_suspend();
            let fault = furthest.filter(|(mismatch, _)| is_legal(&mismatch.pair));
            return Ok(fault.map(|(mismatch, parting)| {
                (
                    Replayed {
                        mismatch,
                        consulted,
                    },
                    parting,
                )
            }));
        }
        let Some(reply) = replies
            .next()
            .filter(|_| matching.len() <= MAX_SOURCE_PATHS)
        else {
            return Ok(None);
        };
        // An endless run of events speaks of one future, which other paths of the source might not share.
        let is_alone = matching.len() == 1;
        running = Vec::new();
        for mut path in matching {
            if !is_allowed(run, &path.pair, reply)? {
                return Ok(None);
            }
            if !is_alone {
                path.source = Track::default();
            }
            path.pair = run.replied(path.pair, reply);
            running.push(path);
        }
    }
}

/// Whether the environment can give the replies of a round again: it neither writes nor frees its blocks.
fn can_repeat(script: &Script) -> bool {
    let mut unknowns = script.witness.iter();
    matches!(&script.manners, Manners::Only(names) if names.is_empty())
        && !unknowns
            .any(|(it, value)| it.kind() == Some(Unknown::BlockDeath) && value.value() != Some(0))
}

fn advance<'a>(
    run: &Lockstep<'_, 'a>,
    path: Path<'a>,
    can_repeat: bool,
) -> Result<Vec<Outcome<'a>>, Exhausted> {
    let stretches = run_out(run, (path.pair, Side::Target), path.target)?;
    let Some(Ok([mut target])) = stretches.map(<[Stretch<'a>; 1]>::try_from) else {
        return Ok(vec![Outcome::Excuses]);
    };
    run.hand_over(&mut target.pair);
    let Some(stretches) = run_out(run, (target.pair, Side::Source), path.source)? else {
        return Ok(vec![Outcome::Excuses]);
    };
    let (mut outcomes, can_repeat) = (Vec::new(), can_repeat && stretches.len() == 1);
    for Stretch { pair, track, end } in stretches {
        let (source, target) = match (end, target.end.clone()) {
            (End::Undefined, _) => return Ok(vec![Outcome::Excuses]),
            (End::Event, End::Event | End::Undefined) => {
                let (source, target) = (track, target.track.clone());
                outcomes.extend(meet(
                    run,
                    Path {
                        pair,
                        source,
                        target,
                    },
                    can_repeat,
                )?);
                continue;
            }
            (source, target) => (source.into_round(), target.into_round()),
        };
        outcomes.push(part(run, pair, source, target)?);
    }
    Ok(outcomes)
}

/// Compares the events of the two sides, and sees whether both have come round since an earlier one.
fn meet<'a>(
    run: &Lockstep<'_, 'a>,
    path: Path<'a>,
    can_repeat: bool,
) -> Result<Vec<Outcome<'a>>, Exhausted> {
    let progress = (path.pair.source.event.as_ref()).map_or(Progress::Unclear, progress_of);
    let mut outcomes = Vec::new();
    for arrival in run.arrivals(path.pair)? {
        let mut pair = match arrival {
            Arrival::Paused(pair, _) => pair,
            Arrival::Failed(Failure::Mismatch(mismatch)) => {
                outcomes.push(Outcome::Parts(mismatch, None));
                continue;
            }
            Arrival::Failed(_) | Arrival::SourceUndefined(_) => return Ok(vec![Outcome::Excuses]),
        };
        let (mut source, mut target) = (path.source.clone(), path.target.clone());
        source.note_event(run, (&mut pair, Side::Source), progress);
        target.note_event(run, (&mut pair, Side::Target), progress);
        let rounds = |events| {
            let own = source.round_of_events(run, Side::Source, events)?;
            Some((own, target.round_of_events(run, Side::Target, events)?))
        };
        let may_repeat = can_repeat && !pair.source.has_coroutines();
        let mut lengths = (1..pair.source.events as usize).filter(|_| may_repeat);
        outcomes.push(match lengths.find_map(rounds) {
            Some((source, target)) => part(run, pair, Some(source), Some(target))?,
            None => Outcome::Follows(Box::new(Path {
                pair,
                source,
                target,
            })),
        });
    }
    Ok(outcomes)
}

/// **[refine.event]** A side that runs for ever matches only one that does too, and the target may do so
/// only where that is defined.
fn part<'a>(
    run: &Lockstep<'_, 'a>,
    mut pair: Pair<'a>,
    source: Option<Round<'a>>,
    target: Option<Round<'a>>,
) -> Result<Outcome<'a>, Exhausted> {
    let callees = match target.as_ref().map(|it| it.duty) {
        Some(Duty::WillReturn) => Callees::Interact,
        _ => Callees::Idle,
    };
    let event = pair.source.event.clone().or(pair.target.event.clone());
    let mut added_store = None;
    let parts = match (&source, &target) {
        (Some(own), _) if own.unmet_duty(callees) != Duty::None => false,
        (Some(_), Some(other)) if other.unmet_duty(callees).promise().is_some() => true,
        // A source whose state repeats has made all the stores that it ever will.
        (Some(own), Some(_)) if own.evidence == Evidence::SameState && !pair.awaits_reply() => {
            let demands = run.forbid_unseen_stores(&pair);
            match run.mode.discharge(run, &mut pair, demands, false)? {
                Some(Failure::Mismatch(mismatch)) => added_store = Some(mismatch.fault),
                _ => return Ok(Outcome::Excuses),
            }
            true
        }
        (Some(_), Some(_)) => false,
        (Some(_), None) => pair.target_is_undefined || event.as_ref().is_some_and(is_plainly_seen),
        (None, _) => {
            event.as_ref().is_some_and(is_plainly_seen)
                && !run.is_possible(&pair, !run.stays_defined(&pair)?)?
        }
    };
    let mut allocations =
        (pair.source.log.allocations.iter()).chain(&pair.source.log.expected_allocations);
    if !parts || allocations.any(|it| it.failed) {
        return Ok(Outcome::Excuses);
    }
    let debt = pair.take_debts().pop().map(|it| it.fault);
    let fault = debt.or(added_store).unwrap_or(Fault::Event);
    if matches!(fault, Fault::Unmodelled(_)) {
        return Ok(Outcome::Excuses);
    }
    let mismatch = Mismatch {
        pair,
        fault,
        formula: Vec::new(),
        values: Values::default(),
    };
    let parting = Parting {
        source,
        target,
        callees,
        event,
    };
    Ok(Outcome::Parts(Box::new(mismatch), Some(Box::new(parting))))
}

/// Whether the environment can tell this event from none at all. Passes move and merge atomic accesses,
/// and a call that writes only through its arguments may leave nothing to see.
fn is_plainly_seen(event: &Event) -> bool {
    let memory = event.powers.memory;
    match &event.kind {
        EventKind::Return | EventKind::Unwind => true,
        EventKind::Access { ordering, .. } => ordering.is_none(),
        EventKind::Call { .. } => memory.other.union(memory.inaccessiblemem).writes(),
        EventKind::Diverge => false,
    }
}

fn progress_of(event: &Event) -> Progress {
    let is_known =
        |name: &relive_ir::Name| Intrinsic::is_reserved(name) || is_library_function(name);
    match &event.kind {
        EventKind::Access {
            ordering: Some(Ordering::Unordered),
            ..
        } => Progress::Unclear,
        EventKind::Access { .. } => Progress::Sure,
        EventKind::Call { .. }
            if is_plainly_seen(event) && !event.callee.as_ref().is_some_and(is_known) =>
        {
            Progress::UpToCallees
        }
        _ => Progress::Unclear,
    }
}
