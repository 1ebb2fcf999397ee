//! Showing that a run has no end although its state keeps changing, as that of a counter does.
//!
//! A *trap* is a set of states at one place, from each of which every path is defined, has no event, and
//! comes back into the set. The set that is tried is the state at hand, less the bits that have been seen
//! to change. It grows until it is a trap, or until a path leaves it.

use relive_term::{Role, Symbol, Term, Unknown};

use super::duty::{Duty, Progress};
use super::track::{AT_EACH_LAP_AND_CALL, Evidence, Round, Spot, Waypoint, allocations, module_of};
use super::view::{parts, replace_data};
use crate::budget::Exhausted;
use crate::lockstep::{Halt, Lockstep, Pair};
use crate::setting::Side;

/// The set is made to grow at most this often.
const MAX_WIDENINGS: usize = 8;
/// The paths from it are followed through this many halts in all.
const MAX_HALTS: usize = 128;

/// What the states of the set have in common in one place: the lowest `bits` of `value`.
#[derive(Clone, Copy)]
struct Pattern {
    value: Term,
    bits: u32,
}

impl Pattern {
    fn of(earlier: Term, value: Term) -> Pattern {
        let bits = match earlier.value().zip(value.value()) {
            _ if earlier == value => value.width(),
            Some((earlier, value)) => (earlier ^ value).trailing_zeros(),
            None => 0,
        };
        Pattern { value, bits }
    }

    /// A replay gives no value to a choice, and counts a step as defined only if it is for all.
    fn any(self) -> Term {
        let open = |width| Symbol::fresh(Unknown::Merged, Role::Choice).of_width(width);
        match (self.value.width() - self.bits, self.bits) {
            (0, _) => self.value,
            (rest, 0) => open(rest),
            (rest, bits) => Term::concat([open(rest), self.value.truncate(bits)]),
        }
    }

    fn admits(self, term: Term) -> Term {
        match self.bits {
            0 => Term::boolean(true),
            bits => term.truncate(bits).equals(self.value.truncate(bits)),
        }
    }

    fn widen(&mut self) {
        self.bits = match self.bits == self.value.width() {
            true => 0,
            false => self.bits / 2,
        };
    }
}

enum Trial<'a> {
    Holds(Round<'a>),
    /// A path has come back to a state outside the set, which has grown.
    Widened,
    Fails,
}

/// The round that a side makes for ever from `now`, where it is. At `earlier` it had the same skeleton.
pub(super) fn round<'a>(
    run: &Lockstep<'_, 'a>,
    (pair, side): (&mut Pair<'a>, Side),
    earlier: &Waypoint<'a>,
    now: &Waypoint<'a>,
) -> Result<Option<Round<'a>>, Exhausted> {
    let Some((before, view)) = earlier.view(now.calls()).zip(now.view(now.calls())) else {
        return Ok(None);
    };
    let data = before.data.iter().zip(&view.data);
    let mut patterns = Vec::from_iter(data.map(|(&old, &new)| Pattern::of(old, new)));
    let traces = (pair.source.trace.take(), pair.target.trace.take());
    let start = pair.clone();
    (pair.source.trace, pair.target.trace) = traces;
    for _ in 0..MAX_WIDENINGS {
        match try_set(run, (start.clone(), side), now, &mut patterns)? {
            Trial::Holds(round) => return Ok(Some(round)),
            Trial::Widened => {}
            Trial::Fails => break,
        }
    }
    Ok(None)
}

fn try_set<'a>(
    run: &Lockstep<'_, 'a>,
    (mut pair, side): (Pair<'a>, Side),
    start: &Waypoint<'a>,
    patterns: &mut [Pattern],
) -> Result<Trial<'a>, Exhausted> {
    let (calls, is_recursion) = (start.calls(), start.spot == Spot::Entry);
    let (program, state) = parts(run, &mut pair, side);
    replace_data(program, state, calls, patterns.iter().map(|it| it.any()));
    // One round says nothing of how its accesses meet those of another, so no promise may look back.
    let objects = state.objects.keys().copied().collect();
    state.keep_objects(&objects);
    let allocated = allocations(state);
    let (mut pending, mut halts) = (vec![pair], 0..MAX_HALTS);
    let (mut duties, mut progress) = (Vec::new(), Progress::None);
    while let Some(pair) = pending.pop() {
        for path in run.run_side(pair, side, AT_EACH_LAP_AND_CALL)? {
            let (Ok((mut pair, leg)), Some(_)) = (path, halts.next()) else {
                return Ok(Trial::Fails);
            };
            if !run.is_reachable(&pair)? {
                continue;
            }
            let state = parts(run, &mut pair, side).1;
            if leg.halt != Halt::Lap || allocations(state) != allocated || state.has_coroutines() {
                return Ok(Trial::Fails);
            }
            let here = Waypoint::of_lap(run, (&mut pair, side), leg.has_synchronised);
            // The duty is that of the outermost loop, so that one has to be tried.
            if !here.is_within_call(start) || here.level() < start.level() {
                return Ok(Trial::Fails);
            }
            progress = progress.max(here.progress);
            let views = here.view(calls).zip(start.view(calls));
            let Some((view, _)) = views.filter(|(new, old)| new.skeleton == old.skeleton) else {
                pending.push(pair);
                continue;
            };
            let mut has_grown = false;
            for (pattern, &term) in patterns.iter_mut().zip(&view.data) {
                if run.is_possible(&pair, !pattern.admits(term))? {
                    pattern.widen();
                    has_grown = true;
                }
            }
            if has_grown {
                return Ok(Trial::Widened);
            }
            duties.push(match is_recursion {
                true => Duty::of_recursion(&here.stack, start.stack.len() - 1),
                false => Duty::of_loop(module_of(run, side), &here.stack),
            });
        }
    }
    let Some((&first, site)) = duties.first().zip(start.stack.last()) else {
        return Ok(Trial::Fails);
    };
    Ok(Trial::Holds(Round {
        site: site.clone(),
        is_recursion,
        duty: match duties.iter().all(|&it| it == first) {
            true => first,
            false => Duty::Unclear,
        },
        progress,
        evidence: Evidence::Trap,
    }))
}
