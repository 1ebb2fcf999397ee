//! Running the source on alone, past the event at which it waits.

use relive_spec::machine::{Event, EventKind, May, Reply};
use relive_term::{Substitution, Term, Unknown};

use super::Lockstep;
use super::advance::{Halt, Pace};
use super::observe::atomic_of;
use super::pair::Pair;
use crate::budget::Exhausted;
use crate::setting::Side;

/// How many events the source is run past.
pub(crate) const HORIZON: u32 = 6;

impl<'a> Lockstep<'_, 'a> {
    /// When the source gets, with no undefined behaviour, to a point where it may stop for good.
    ///
    /// A call that is sure to return does not keep undefined behaviour after it from being certain,
    /// so the target may have its own before that call.
    pub(crate) fn stays_defined(&self, pair: &Pair<'a>) -> Result<Term, Exhausted> {
        self.look_past(pair.clone(), HORIZON)
    }

    fn look_past(&self, mut pair: Pair<'a>, events: u32) -> Result<Term, Exhausted> {
        let sure_to_return =
            pair.source.event.as_ref().is_some_and(|event| {
                !event.powers.may(May::DIVERGE) || event.restraint.must_return
            });
        if sure_to_return && events == 0 {
            return Ok(Term::boolean(!self.is_replaying()));
        }
        if !sure_to_return
            || (pair
                .source
                .event
                .iter()
                .any(|event| event.powers.may(May::ENTER))
                && self.has_resumable(&pair))
        {
            return Ok(Term::boolean(true));
        }
        let known = pair.facts.list().len();
        let may_grow = pair.source.event.iter().any(|it| {
            matches!(it.kind, EventKind::Call { .. }) && it.powers.memory.anywhere().writes()
        });
        self.release_source(&mut pair);
        let mut ways = Vec::new();
        for reply in pair.source.replies(self.world) {
            let mut pair = pair.clone();
            pair.source.reply = Some(reply);
            for run in self.run_side(pair, Side::Source, self.pace_alone())? {
                let Ok((pair, leg)) = run else {
                    // What cannot be followed is taken as defined in a proof, and not in a replay.
                    return Ok(Term::boolean(!self.is_replaying()));
                };
                let here = Term::all(pair.facts.list().iter().skip(known).copied());
                match leg.halt {
                    Halt::Undefined
                        if self.is_general()
                            && !self.layout_demands(&mut pair.clone()).is_empty() =>
                    {
                        ways.push(here)
                    }
                    Halt::Undefined => {}
                    Halt::Event => ways.push(here & self.look_past(pair, events - 1)?),
                    Halt::Lap | Halt::Branch | Halt::Held => ways.push(here),
                }
            }
        }
        Ok(match may_grow {
            true => with_blocks_grown(Term::any(ways)),
            false => Term::any(ways),
        })
    }

    /// Lets the source go on alone if it waits at an atomic access, at which no other thread acts.
    pub(crate) fn pass_atomic_access(&self, pair: &mut Pair<'a>) -> bool {
        let is_atomic = pair.source.event.as_ref().and_then(atomic_of).is_some();
        if is_atomic {
            self.release_source(pair);
            pair.source.reply = Some(Reply::Return);
        }
        is_atomic
    }

    /// Whether every path of the source's, past any atomic accesses, is defined up to an event that
    /// `parts` it from the target.
    pub(super) fn parts_after_atomics(
        &self,
        mut pair: Pair<'a>,
        parts: &dyn Fn(&Event) -> bool,
        events: u32,
    ) -> Result<bool, Exhausted> {
        if !self.pass_atomic_access(&mut pair) {
            return Ok(pair.source.event.as_ref().is_some_and(parts)
                && !self.is_possible(&pair, !self.stays_defined(&pair)?)?);
        }
        for run in self.run_side(pair, Side::Source, self.pace_alone())? {
            match run {
                Ok((pair, leg)) if leg.halt == Halt::Event && events > 0 => {
                    if !self.parts_after_atomics(pair, parts, events - 1)? {
                        return Ok(false);
                    }
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// One side alone has no need to pause at branches.
    pub(crate) fn pace_alone(&self) -> Option<Pace> {
        let branches = u32::MAX;
        self.mode.pace().map(|pace| Pace { branches, ..pace })
    }
}

/// What is left of a condition if each block has grown as far as it can. So an access after a call that
/// may write does not show that its bytes were there before.
fn with_blocks_grown(condition: Term) -> Term {
    let mut grown = Substitution::default();
    Term::walk([condition], |part| {
        if part.kind() == Some(Unknown::BlockFilled) {
            grown.insert(part, part.like(u128::MAX));
        }
        true
    });
    condition.substitute(&grown)
}
