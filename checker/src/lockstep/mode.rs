//! What differs between a proof, a search and a replay.

use relive_spec::machine::{Guard, Stop};
use relive_term::{Scalar, Substitution, Term};

use super::Lockstep;
use super::advance::Pace;
use super::choices::{self, Advisor, Choosing, Equation, Inquiry};
use super::fault::{Demand, Failure, Fault};
use super::floats;
use super::pair::Pair;
use super::queries::{closest, related};
use crate::budget::Exhausted;
use crate::setting::Side;

/// What the environment can do to memory at an event without racing with the source.
#[derive(Clone, Copy)]
pub(crate) struct RaceFree {
    pub reads: bool,
    pub writes: bool,
}

impl RaceFree {
    pub(crate) const ALL: RaceFree = RaceFree {
        reads: true,
        writes: true,
    };
}

/// Who makes the source's choices, what the environment does, and what counts as a failure.
///
/// The default methods are a proof's. A search and a replay override them, and cannot lead to one.
pub(crate) trait Mode {
    fn advisor(&self) -> &dyn Advisor;

    /// None if the two sides pause only at events.
    fn pace(&self) -> Option<Pace> {
        Some(self.advisor().pace())
    }

    /// Lets the source, which is about to follow, freeze values and pick NaNs as the target has.
    fn prepare_source(&self, pair: &mut Pair<'_>) {
        let expected = &mut pair.source.log.expected_freezes;
        expected.append(&mut pair.target.log.freezes);
        let (known, held) = (
            &mut pair.source.log.expected_numbers,
            floats::held_by(&pair.target),
        );
        known.append(&mut pair.target.log.numbers);
        for number in held {
            known.extend(Some(number).filter(|it| !known.contains(it)));
        }
    }

    /// Makes every choice in `condition`, on which the path is about to depend.
    fn choose<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &mut Pair<'a>,
        condition: Term,
    ) -> Substitution {
        let mut chosen = Substitution::default();
        Choosing::new(run, pair, &mut chosen).make_all(self.advisor(), condition);
        chosen
    }

    /// Makes the choices, if any, that would make two values equal.
    fn solve(&self, choosing: &mut Choosing<'_, '_>, equation: Equation) {
        floats::solve(choosing, equation.source, equation.target);
        self.advisor().solve(choosing, equation);
    }

    /// When `target` is a value that `source` may be.
    fn refines<'a>(
        &self,
        _run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        source: Scalar,
        target: Scalar,
    ) -> Result<Term, Exhausted> {
        Ok(choices::refines(
            self.advisor(),
            &pair.facts,
            source,
            target,
        ))
    }

    /// Whether the source may go each way, the true one first, where it forks on `condition`.
    fn ways<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        condition: Term,
    ) -> Result<[bool; 2], Exhausted> {
        let (inquiry, facts) = (self.advisor().inquiry(pair, condition), pair.facts.list());
        let is_open = |way: Term| {
            let rules_out = |facts: &[Term]| run.solver.rules_out(run.formula(pair, way, facts));
            let is_ruled_out = (inquiry >= Inquiry::Closest && rules_out(&closest(way, facts))?)
                || (inquiry >= Inquiry::Related && rules_out(&related(way, facts))?);
            Ok(!is_ruled_out)
        };
        Ok([is_open(condition)?, is_open(!condition)?])
    }

    /// What the target owes for a step that is defined on `condition`.
    fn owed<'a>(
        &self,
        _run: &Lockstep<'_, 'a>,
        _pair: &Pair<'a>,
        condition: Term,
    ) -> Result<Term, Exhausted> {
        Ok(condition)
    }

    /// Narrows the path to where the source's `condition` holds. Says whether anything is left.
    fn assume_defined<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &mut Pair<'a>,
        condition: Term,
    ) -> Result<bool, Exhausted> {
        let condition = condition.substitute(&self.choose(run, pair, condition));
        // If any choice of undef is undefined, the source is. These three catch the usual cases.
        let mut undefs = condition.undefs();
        undefs.sort();
        match undefs.get(undefs.len() / 2) {
            None => pair.facts.assume(condition),
            Some(middle) => {
                for ones_from in [None, undefs.first(), Some(middle)] {
                    let is_ones = |undef| ones_from.is_some_and(|&first| undef >= first);
                    let bits = |undef: Term| undef.like(if is_ones(undef) { u128::MAX } else { 0 });
                    pair.facts.assume(condition.map_undefs(bits));
                }
            }
        }
        Ok(!pair.facts.is_contradictory())
    }

    /// What it means that the machine has stopped. Nothing, on a path that cannot be taken.
    fn failure<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        stop: Stop,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        Ok(match stop {
            Stop::Excluded => None,
            Stop::Unsupported(_) if !run.is_reachable(pair)? => None,
            stop => Some(stop.into()),
        })
    }

    /// Adds to the `demands` of an event what follows from the allocations that have failed.
    fn mind_allocations<'a>(
        &self,
        _run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        demands: &mut Vec<Demand>,
    ) -> Result<(), Failure<'a>> {
        if pair.fails_alone() {
            let reason = "an allocation that the source does not make here may fail and set errno";
            demands.push(Demand::never(Fault::Unmodelled(reason.into())));
        }
        Ok(())
    }

    /// Finds a way for a demand to fail. `at_event` says that the source waits at an event, where
    /// undefined behaviour that is sure to follow excuses the target too.
    fn discharge<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &mut Pair<'a>,
        demands: Vec<Demand>,
        at_event: bool,
    ) -> Result<Option<Failure<'a>>, Exhausted> {
        let demands = run.with_choices_made(pair, demands);
        let failure = run.broken_demand(pair, demands, at_event)?;
        Ok(failure.map(floats::blame_rewrites))
    }

    fn race_free<'a>(&self, _run: &Lockstep<'_, 'a>, _pair: &Pair<'a>) -> RaceFree {
        RaceFree::ALL
    }

    /// Whether the environment overwrites the memory of this [name](super::memory_name).
    fn overwrites(&self, _name: u64) -> bool {
        true
    }
}

/// Sees the guards of each step before they count.
pub(crate) trait Watcher {
    /// Takes out of `guards` those that are not to end the path.
    fn sift<'a>(
        &self,
        run: &Lockstep<'_, 'a>,
        pair: &Pair<'a>,
        side: Side,
        guards: &mut Vec<Guard>,
    ) -> Result<(), Exhausted>;
}
