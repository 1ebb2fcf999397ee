//! Keeping the source defined where it runs this module's definition of an `odr` function.
//!
//! It has that choice at each call, and a replay tries them all. Once it has taken it, its next event is
//! not the target's, so it has to be defined only so far.

use std::ops::Range;

use relive_spec::machine::Pins;
use relive_term::Term;

use crate::budget::Exhausted;
use crate::lockstep::{Halt, Lockstep, Mismatch, Pace, Pair};
use crate::setting::Side;
use crate::solver::Answer;

/// How often the source may pause on its way from one call to its next event.
const MAX_PAUSES: u32 = 200;

/// Whether the solver is asked at each pause if the path can be taken, or only at the end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    Hopeful,
    Checked,
}

/// `candidate` with inputs on which the source is defined from each of these earlier pairs on.
pub(super) fn with_own_definitions_defined<'a>(
    run: &Lockstep<'_, 'a>,
    candidate: Mismatch<'a>,
    history: &[&Pair<'a>],
) -> Result<Option<Mismatch<'a>>, Exhausted> {
    'attempts: for care in [Care::Hopeful, Care::Checked] {
        let mut facts = candidate.pair.facts.clone();
        candidate.formula.iter().for_each(|&it| facts.assume(it));
        for &earlier in history {
            let mut pair = earlier.clone();
            (pair.facts, pair.source.log.takes_own_definitions) = (facts, true);
            let Some(defined) = run_to_event(run, pair, care, &mut (0..MAX_PAUSES))? else {
                continue 'attempts;
            };
            facts = defined.facts;
        }
        let pins = Term::all(run.world.pins.iter().flat_map(Pins::facts));
        let formula = run.formula(&candidate.pair, pins, facts.list());
        if let Answer::Satisfiable(values) = run.solver.solve(formula.clone())? {
            return Ok(Some(Mismatch {
                formula,
                values,
                ..candidate
            }));
        }
    }
    Ok(None)
}

/// One path on which the source comes to an event other than an atomic access.
fn run_to_event<'a>(
    run: &Lockstep<'_, 'a>,
    pair: Pair<'a>,
    care: Care,
    pauses: &mut Range<u32>,
) -> Result<Option<Pair<'a>>, Exhausted> {
    let pace = run.mode.pace().map(|it| Pace { branches: 1, ..it });
    let paths = run.run_side(pair, Side::Source, pace)?;
    let mut paths = Vec::from_iter(paths.into_iter().flatten());
    paths.sort_by_key(|(_, leg)| leg.halt != Halt::Event);
    for (mut pair, leg) in paths {
        if leg.halt == Halt::Undefined || pauses.next().is_none() {
            continue;
        }
        let has_arrived = leg.halt == Halt::Event && !run.pass_atomic_access(&mut pair);
        if has_arrived {
            pair.facts.assume(run.stays_defined(&pair)?);
        }
        if pair.facts.is_contradictory() || (care == Care::Checked && !run.is_reachable(&pair)?) {
            continue;
        }
        let found = match has_arrived {
            true => Some(pair),
            false => run_to_event(run, pair, care, pauses)?,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
