//! Looking for a counterexample along exact paths, shortest first.

mod lasso;

use std::collections::VecDeque;
use std::hash::BuildHasher;

use relive_spec::machine::Stop;
use relive_term::Term;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::explain::explain;
use super::real::{self, Manners};
use super::replay::confirm;
use super::severity::sought;
use crate::Counterexample;
use crate::budget::Exhausted;
use crate::lockstep::{
    Advisor, Arrival, Demand, Failure, Fault, Form, Inquiry, Lockstep, Mode, Pair, RaceFree,
};
use crate::prove::Advice;

/// A search gives up after this many faults that the replay did not confirm.
const MAX_FALSE_ALARMS: u32 = 24;
/// At one place and depth, this many sorts of pair are followed.
const SORTS_PER_PLACE: u32 = 12;

/// Which paths a search follows. Paths of a sort that it has not seen yet always come first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// How many paths of one sort are followed at one depth.
    pub breadth: u32,
    /// How many are followed in all.
    pub visits: u32,
    /// Ask the solver before a path takes up one of those places.
    pub checks_paths: bool,
    /// Look for a side that runs for ever, and pause at each recursive call.
    pub seeks_endless_runs: bool,
}

impl Reach {
    pub(crate) const NEAR: Reach = Reach {
        breadth: 1,
        visits: 3,
        checks_paths: false,
        seeks_endless_runs: false,
    };
    pub(crate) const ENDLESS: Reach = Reach {
        breadth: 2,
        visits: 8,
        checks_paths: true,
        seeks_endless_runs: true,
    };
    pub(crate) const NEAREST: Reach = Reach {
        visits: 1,
        ..Reach::NEAR
    };
    pub(crate) const DEEP: Reach = Reach {
        visits: 5000,
        ..Reach::NEAR
    };
    pub(crate) const WIDE: Reach = Reach {
        breadth: 6,
        visits: 40,
        checks_paths: true,
        ..Reach::NEAR
    };
}

/// The mode of a search: the source's choices are made as in a proof, but the environment is real.
pub(crate) struct Searching<'s>(pub &'s Manners);

impl Mode for Searching<'_> {
    fn advisor(&self) -> &dyn Advisor {
        &Advice::Quick
    }

    fn ways<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        condition: Term,
    ) -> Result<[bool; 2], Exhausted> {
        Ok(match self.advisor().inquiry(pair, condition) {
            Inquiry::None => [true; 2],
            _ => [
                run.is_possible(pair, condition)?,
                run.is_possible(pair, !condition)?,
            ],
        })
    }

    fn failure<'a>(
        &self,
        _: &Lockstep<'_, 'a>,
        _: &Pair<'a>,
        stop: Stop,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        Ok((!matches!(stop, Stop::Excluded)).then(|| stop.into()))
    }

    fn mind_allocations<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        demands: &mut Vec<Demand>,
    ) -> Result<(), Failure<'a>> {
        real::mind_allocations(run, pair, demands)
    }

    /// Nothing that comes after a failed demand which is not modelled could be replayed.
    fn discharge<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &mut Pair<'a>,
        demands: Vec<Demand>,
        at_event: bool,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        let (mut modelled, mut obstacle) = (Vec::new(), None);
        for demand in sought(run, run.with_choices_made(pair, demands)) {
            match demand.fault {
                Fault::Unmodelled(what) if demand.condition.is_false() => {
                    obstacle = Some(Failure::Unsupported(what));
                    break;
                }
                Fault::Unmodelled(_) => {}
                _ => modelled.push(demand),
            }
        }
        Ok(run.broken_demand(pair, modelled, at_event)?.or(obstacle))
    }

    fn race_free<'a>(&self, run: &Lockstep<'_, 'a>, pair: &Pair<'a>) -> RaceFree {
        real::race_free(run, pair)
    }

    fn overwrites(&self, name: u64) -> bool {
        self.0.overwrites(name)
    }
}

/// What a search found.
#[derive(Default)]
pub(crate) struct Findings {
    pub counterexample: Option<Counterexample>,
    /// Why a candidate could not be confirmed or a path could not be followed.
    pub obstacle: Option<String>,
}

#[derive(Default)]
struct Tally {
    of_sort_here: FxHashMap<(u64, u32), u32>,
    of_sort: FxHashMap<u64, u32>,
    here: FxHashMap<(u64, u32), u32>,
    at_place: FxHashMap<u64, u32>,
}

/// `run` must be in the mode [`Searching`], with these `manners`.
pub(crate) fn search(
    run: &Lockstep<'_, '_>,
    manners: &Manners,
    reach: Reach,
) -> Result<Findings, Exhausted> {
    if reach.seeks_endless_runs {
        return lasso::search(run, manners, reach);
    }
    let (mut findings, mut tally, mut false_alarms) = (Findings::default(), Tally::default(), 0);
    let mut queue = VecDeque::from([Pair::initial(run.world)]);
    while let Some(pair) = queue.pop_front() {
        for successor in run.successors(pair) {
            for arrival in run.arrivals(successor)? {
                match arrival {
                    Arrival::Paused(mut pair, _) => {
                        if is_worth_following(run, &mut pair, reach, &mut tally)? {
                            queue.push_back(pair);
                        }
                    }
                    Arrival::Failed(Failure::Mismatch(mismatch)) => {
                        match confirm(run, manners, *mismatch)? {
                            Ok((script, replayed)) => {
                                let found = explain(run, &script, replayed)?;
                                if found.severity <= run.setting.least_severity {
                                    findings.counterexample = Some(found);
                                    return Ok(findings);
                                }
                                false_alarms += 1;
                            }
                            Err(obstacle) => {
                                findings.obstacle = findings.obstacle.or(obstacle);
                                false_alarms += 1;
                            }
                        }
                    }
                    Arrival::Failed(Failure::Unsupported(what)) => {
                        findings.obstacle = findings.obstacle.or(Some(what))
                    }
                    Arrival::Failed(_) | Arrival::SourceUndefined(_) => {}
                }
            }
        }
        if false_alarms > MAX_FALSE_ALARMS {
            break;
        }
    }
    Ok(findings)
}

/// A pair's sort is its shape, and which of the target's terms the source has too.
fn is_worth_following<'a>(
    run: &Lockstep<'_, 'a>,
    pair: &mut Pair<'a>,
    reach: Reach,
    tally: &mut Tally,
) -> Result<bool, Exhausted> {
    run.forget_dead_values(pair);
    let Form {
        shape,
        terms,
        source_len,
        ..
    } = Form::of(pair);
    run.budget
        .spend((terms.len() / 8 + pair.facts.list().len() / 64) as u64)?;
    let (own, other) = terms.split_at(source_len);
    let own: FxHashSet<_> = own.iter().collect();
    let sort = FxBuildHasher.hash_one((
        shape,
        other
            .iter()
            .map(|term| own.contains(term))
            .collect::<Vec<_>>(),
    ));
    let place = FxBuildHasher.hash_one(pair.position());
    let counts = [
        (
            tally.of_sort_here.entry((sort, pair.depth)).or_default(),
            reach.breadth,
        ),
        (tally.of_sort.entry(sort).or_default(), reach.visits),
        (
            tally.here.entry((place, pair.depth)).or_default(),
            reach.breadth * SORTS_PER_PLACE,
        ),
        (
            tally.at_place.entry(place).or_default(),
            reach.visits * SORTS_PER_PLACE,
        ),
    ];
    if counts.iter().any(|(count, limit)| **count >= *limit)
        || (reach.checks_paths && !run.is_reachable(pair)?)
    {
        return Ok(false);
    }
    counts.into_iter().for_each(|(count, _)| *count += 1);
    Ok(true)
}
