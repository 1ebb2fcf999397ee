//! Looking for inputs on which a side runs for ever.
//!
//! A path on which one side has come back to where it was, while the other waits, is a lead. Values are
//! tried with which its state repeats, then any, and then the extremes at which counters miss their bounds.

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;
use relive_ir::{Attribute, BlockId};
use relive_spec::machine::Frame;
use relive_term::{Lane, Op, Term, Unknown, mask, unknowns};
use rustc_hash::FxHashMap;

use super::{Findings, Reach, Tally, is_worth_following};
use crate::Counterexample;
use crate::budget::Exhausted;
use crate::lockstep::{Arrival, Failure, Halt, Lockstep, Pace, Pair, Pause, Position};
use crate::refute::explain::explain;
use crate::refute::real::Manners;
use crate::refute::replay::view::{Calls, View, parts};
use crate::refute::replay::{Script, confirm, endless};
use crate::setting::Side;

/// The steps that the replay of one guess may take.
const FUEL: u64 = 8_000;
/// A recursion is followed this deep.
const MAX_NESTING: usize = 5;
/// At one place, this many leads are followed up.
const LEADS_PER_PLACE: u32 = 3;
/// This many of the unknowns that steer a loop are tried at their extremes.
const MAX_STEERING: usize = 3;

/// The views of each side at the pauses of a path.
type History = [Vec<Rc<View>>; 2];

/// What one side does at a pause.
#[derive(Clone, Copy)]
enum Motion {
    Waits,
    /// It is back at an earlier place, and in the same state on this condition.
    Returns(Term),
    GoesOn,
}

pub(super) fn search(
    run: &Lockstep<'_, '_>,
    manners: &Manners,
    reach: Reach,
) -> Result<Findings, Exhausted> {
    let nesting = Some(2);
    let pace = run.mode.pace().map(|pace| Pace { nesting, ..pace });
    let (mut tally, mut leads) = (Tally::default(), FxHashMap::<Position, u32>::default());
    let mut queue = VecDeque::from([(Pair::initial(run.world), History::default())]);
    let mut tried = Vec::new();
    while let Some((pair, history)) = queue.pop_front() {
        for successor in run.successors(pair) {
            for arrival in run.advance_at(successor, pace, None)?.flatten_ok() {
                let (mut pair, pause) = match arrival? {
                    Arrival::Paused(pair, pause) => (pair, pause),
                    // This pace keeps a recursion in step with a loop, which no other search's does.
                    Arrival::Failed(Failure::Mismatch(mismatch)) => {
                        let Ok((script, replayed)) = confirm(run, manners, *mismatch)? else {
                            continue;
                        };
                        return Ok(found(explain(run, &script, replayed)?));
                    }
                    Arrival::Failed(_) | Arrival::SourceUndefined(_) => continue,
                };
                if is_deep(&pair) || !is_worth_following(run, &mut pair, reach, &mut tally)? {
                    continue;
                }
                let mut history = history.clone();
                let motions = [Side::Source, Side::Target]
                    .map(|side| motion(run, (&mut pair, side), pause, &mut history[side as usize]));
                if let Some(repeats) = lead(&pair, motions)
                    && let count = leads.entry(pair.position()).or_default()
                    && *count < LEADS_PER_PLACE
                {
                    *count += 1;
                    if let Some(counterexample) =
                        follow_up(run, manners, (&pair, repeats), &mut tried)?
                    {
                        return Ok(found(counterexample));
                    }
                }
                queue.push_back((pair, history));
            }
        }
    }
    Ok(Findings::default())
}

fn found(counterexample: Counterexample) -> Findings {
    Findings {
        counterexample: Some(counterexample),
        obstacle: None,
    }
}

/// Each level of a recursion is a new place, so no count of visits would end the search.
fn is_deep(pair: &Pair<'_>) -> bool {
    [&pair.source, &pair.target].into_iter().any(|state| {
        let newest = state.frame().map(|it| it.code.id);
        state
            .frames()
            .filter(|it| Some(it.code.id) == newest)
            .count()
            > MAX_NESTING
    })
}

fn motion<'a>(
    run: &Lockstep<'_, 'a>,
    (pair, side): (&mut Pair<'a>, Side),
    pause: Pause,
    history: &mut Vec<Rc<View>>,
) -> Motion {
    if let Pause::Between { source, target } = pause {
        match [source, target][side as usize].halt {
            Halt::Event | Halt::Undefined => return Motion::Waits,
            Halt::Branch | Halt::Held => return Motion::GoesOn,
            Halt::Lap => {}
        }
    }
    let state = parts(run, pair, side).1;
    let is_at_entry = state
        .frame()
        .is_some_and(|it| it.pc.block == BlockId::ENTRY);
    let calls = match is_at_entry || matches!(pause, Pause::Event) {
        true => Calls::Newest,
        false => Calls::All,
    };
    let view = Rc::new(View::of(run, pair, side, calls));
    // Terms of the skeleton, such as the address of a store, may turn out to be equal too.
    let terms = |it: &View| Vec::from_iter(it.data.iter().chain(&it.skeleton.1).copied());
    let own = terms(&view);
    let alike = history.iter().filter(|it| it.skeleton.0 == view.skeleton.0);
    let conditions = alike.map(|earlier| {
        let both = terms(earlier).into_iter().zip(&own);
        let comparable = both.filter(|(old, new)| old.width() > 0 && old.width() == new.width());
        Term::all(comparable.map(|(old, &new)| old.equals(new)))
    });
    let repeats = conditions.reduce(|one, other| one | other);
    history.push(view);
    repeats.map_or(Motion::GoesOn, Motion::Returns)
}

/// If running for ever from here may be a fault, the condition on which the state repeats.
fn lead(pair: &Pair<'_>, motions: [Motion; 2]) -> Option<Term> {
    let must_progress = |it: &Frame<'_>| it.code.function.attrs.has(&Attribute::MustProgress);
    let is_free = !pair.source.frames().all(must_progress);
    let has_marks = |it: &Frame<'_>| {
        let mut ends = it.code.function.blocks.iter().map(|it| it.terminator());
        ends.any(|it| it.attachment("llvm.loop").is_some())
    };
    let is_stricter = || {
        let mut frames = pair.target.frames();
        (is_free && frames.any(|it| must_progress(it) || has_marks(it)))
            || (pair.target.frames().any(must_return) && !pair.source.frames().any(must_return))
    };
    let adds_a_store =
        || is_free && pair.target.outside.writes().0.len() > pair.source.outside.writes().0.len();
    match motions {
        [Motion::Waits, Motion::Returns(repeats)] => Some(repeats),
        [Motion::Returns(repeats), Motion::Waits] if is_free => Some(repeats),
        [Motion::Returns(own), Motion::Returns(other)] if is_stricter() || adds_a_store() => {
            Some(own & other)
        }
        _ => None,
    }
}

fn must_return(frame: &Frame<'_>) -> bool {
    let call = frame.code.at(frame.pc).op.as_call();
    frame.code.function.attrs.has(&Attribute::WillReturn)
        || call.is_some_and(|it| it.attrs.has(&Attribute::WillReturn))
}

/// Replays the guesses that one lead gives rise to, but for those that have been `tried`.
fn follow_up<'a>(
    run: &Lockstep<'_, 'a>,
    manners: &Manners,
    (pair, repeats): (&Pair<'a>, Term),
    tried: &mut Vec<Script>,
) -> Result<Option<Counterexample>, Exhausted> {
    for goal in [repeats, Term::boolean(true)]
        .into_iter()
        .chain(extremes(pair))
    {
        let Some((mut values, formula)) = run.example(pair, goal)? else {
            continue;
        };
        values.shrink(&formula);
        let mut script = Script {
            witness: values.0,
            replies: pair.trail.replies(),
            manners: manners.clone(),
            fuel: FUEL,
            may_not_end: true,
        };
        script
            .witness
            .retain(|it, _| it.kind() != Some(Unknown::BlockDeath));
        if tried
            .iter()
            .any(|it| it.witness == script.witness && it.replies == script.replies)
        {
            continue;
        }
        if let Some((replayed, parting)) = endless::replay(run, &script)? {
            let mut counterexample = explain(run, &script, replayed)?;
            parting.inspect(|it| it.reword(&mut counterexample));
            return Ok(Some(counterexample));
        }
        tried.push(script);
    }
    Ok(None)
}

/// Conditions that put the inputs of the latest branches at the ends of their ranges.
fn extremes(pair: &Pair<'_>) -> Vec<Term> {
    let latest = pair.facts.list().iter().rev().take(4);
    let inputs = unknowns(&Vec::from_iter(latest.copied()));
    let is_number = |it: &&Term| it.width() > 1 && it.args().is_empty() && it.owner().is_none();
    let numbers = inputs.iter().filter(is_number).take(MAX_STEERING);
    let at_ends = |&it: &Term| {
        let greatest = mask(it.width() - 1);
        [mask(it.width()), greatest, greatest + 1, 0].map(|end| it.equals(it.like(end)))
    };
    let bytes = inputs.iter().filter(|it| it.op() == Op::Read(Lane::Bits));
    let all_set = bytes.map(|it| it.equals(it.like(u128::MAX)));
    let all_set = all_set.reduce(|one, other| one & other);
    numbers.flat_map(at_ends).chain(all_set).collect()
}
