//! Running the source on alone, past the event at which it waits.

use relive_spec::machine::{Reply, Side};
use relive_term::Term;

use super::advance::Halt;
use super::pair::Pair;
use super::{Engine, Purpose};
use crate::budget::Exhausted;
use crate::solver::unknowns;

/// How many events the source is run past.
const HORIZON: u32 = 6;

impl<'a> Engine<'_, 'a> {
    /// When the source gets, with no undefined behaviour, to a point where it may stop for good.
    ///
    /// A call that is sure to return does not keep undefined behaviour after it from being certain,
    /// so the target may have its own before that call.
    pub(super) fn stays_defined(&self, pair: &Pair<'a>) -> Result<Term, Exhausted> {
        self.look_past(pair.clone(), HORIZON)
    }

    fn look_past(&self, mut pair: Pair<'a>, events: u32) -> Result<Term, Exhausted> {
        let sure_to_return = pair
            .source
            .event
            .as_ref()
            .is_some_and(|event| !event.powers.diverges);
        if sure_to_return && events == 0 {
            return Ok(Term::boolean(self.purpose != Purpose::Replay));
        }
        if !sure_to_return
            || (pair
                .source
                .event
                .iter()
                .any(|event| event.powers.wait.resumes)
                && self.has_resumable(&pair))
        {
            return Ok(Term::boolean(true));
        }
        let known = pair.facts.list().len();
        self.release_source(&mut pair);
        let mut ways = Vec::new();
        for reply in self.replies(&pair) {
            let mut pair = pair.clone();
            pair.source.reply = Some(reply);
            for run in self.run(pair, Side::Source, u32::MAX)? {
                let Ok((pair, halt, _)) = run else {
                    // What cannot be followed is taken as defined in a proof, and not in a replay.
                    return Ok(Term::boolean(self.purpose != Purpose::Replay));
                };
                let here = Term::all(pair.facts.list().iter().skip(known).copied());
                match halt {
                    Halt::Undefined
                        if self.purpose == Purpose::Prove
                            && !self.layout_demands(&mut pair.clone()).is_empty() =>
                    {
                        ways.push(here)
                    }
                    Halt::Undefined => {}
                    Halt::Event => ways.push(here & self.look_past(pair, events - 1)?),
                    Halt::Lap | Halt::Branch => ways.push(here),
                }
            }
        }
        Ok(Term::any(ways))
    }

    /// Whether the newest strand of the source can return from its call and reach the suspend that
    /// it has saved for. Only then may the environment overtake it.
    ///
    /// The answers from here on are left unknown, so this is asked with no witness in force.
    pub(super) fn can_reach_suspend(&self, pair: &Pair<'a>) -> Result<bool, Exhausted> {
        let witness = self.world.witness.take();
        let engine = Engine {
            purpose: Purpose::Search,
            ..*self
        };
        let mut pair = pair.clone();
        pair.source.trace = None;
        pair.facts = pair
            .facts
            .list()
            .iter()
            .copied()
            .filter(|&fact| unknowns(&[fact]).is_empty())
            .collect();
        let reaches = engine.look_for_suspend(pair, HORIZON);
        self.world.witness.replace(witness);
        reaches
    }

    fn look_for_suspend(&self, mut pair: Pair<'a>, events: u32) -> Result<bool, Exhausted> {
        if !pair.source.owes_suspend() {
            return Ok(true);
        }
        if events == 0 {
            return Ok(false);
        }
        if pair.source.event.is_some() {
            self.release_source(&mut pair);
        }
        if pair.awaits_reply() {
            pair.source.reply = Some(Reply::Return);
        }
        for (pair, halt, _) in self
            .run(pair, Side::Source, u32::MAX)?
            .into_iter()
            .flatten()
        {
            let goes_on = halt != Halt::Undefined || !pair.source.owes_suspend();
            if goes_on && self.is_reachable(&pair)? && self.look_for_suspend(pair, events - 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
