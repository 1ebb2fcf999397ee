//! Confirming a counterexample in the interpreter.
//!
//! A failed proof is not yet a refutation: the source had choices, and the search made them for it.
//! So the target is run again on constants, and the source with every choice left open. Each event
//! narrows those choices, and the counterexample stands only if none is left.

use relive_spec::machine::{Reply, Suspension, Witness};
use relive_term::{Op, Role, Term};
use rustc_hash::FxHashSet;

use super::advance::Arrival;
use super::environment::Manners;
use super::fault::{Failure, Mismatch};
use super::pair::Pair;
use super::{Engine, Purpose};
use crate::Counterexample;
use crate::budget::Exhausted;
use crate::solver::Values;

/// The most ways for the source's choices to go that a replay follows.
const MAX_SOURCE_PATHS: usize = 256;
/// The search stops where its own choices for the source fail. Others may last this much longer.
const SPARE_EVENTS: u32 = 8;
/// The steps that a replay may take beyond what its length accounts for.
const FUEL: u64 = 30_000;
/// Trimming replays the whole execution for each thing that it tries, so long ones are left.
const MAX_TRIMMED_EVENTS: usize = 64;

/// Everything that fixes one execution of the target.
#[derive(Clone)]
pub(super) struct Script {
    pub witness: Witness,
    pub replies: Vec<Reply>,
    pub manners: Manners,
    /// How many steps a replay may take. With other values it might never end.
    pub fuel: u64,
}

/// A script on which the source cannot follow the target.
pub(super) struct Replayed<'a> {
    /// The source's execution that follows the furthest, and where it parts.
    pub mismatch: Mismatch<'a>,
    /// The unknowns that the two executions looked at.
    pub consulted: Vec<Term>,
}

/// Why a script shows nothing, if that is worth telling.
pub(super) type Obstacle = Option<String>;

impl<'a> Engine<'_, 'a> {
    pub(super) fn confirm(
        &self,
        candidate: Mismatch<'a>,
    ) -> Result<Result<Counterexample, Obstacle>, Exhausted> {
        let script = |values: &Values| Script {
            witness: values.0.clone(),
            replies: candidate.pair.trail.replies(),
            manners: self.manners.clone(),
            fuel: FUEL + 16 * (candidate.pair.source.steps + candidate.pair.target.steps),
        };
        let mut small = candidate.values.clone();
        small.shrink(&candidate.formula);
        let (mut script, found) = (script(&small), script(&candidate.values));
        let mut replayed = self.replay(&script)?;
        if replayed.is_err() && found.witness != script.witness {
            replayed = self.replay(&found)?;
            script = found;
        }
        let mut replayed = match replayed {
            Ok(replayed) => replayed,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        if script.replies.len() <= MAX_TRIMMED_EVENTS {
            self.trim(&mut script, &mut replayed)?;
        }
        self.explain(&script, replayed).map(Ok)
    }

    /// Drops each write of the environment's that the fault does not need.
    fn trim(&self, script: &mut Script, replayed: &mut Replayed<'a>) -> Result<(), Exhausted> {
        if !matches!(script.manners, Manners::Overwrites) {
            return Ok(());
        }
        let written = replayed
            .consulted
            .iter()
            .filter_map(|&unknown| match unknown.op() {
                Op::Read(_) => unknown
                    .arg(0)
                    .symbol()
                    .filter(|symbol| matches!(symbol.role, Role::Memory { .. })),
                _ => unknown.symbol().filter(|symbol| symbol.label == "frees"),
            });
        let mut names: Vec<u64> = written.map(|symbol| symbol.index).collect();
        names.sort_unstable();
        names.dedup();
        let mut kept: FxHashSet<u64> = names.iter().copied().collect();
        for dropped in [None].into_iter().chain(names.into_iter().map(Some)) {
            let fewer: FxHashSet<u64> = kept
                .iter()
                .copied()
                .filter(|&name| Some(name) != dropped)
                .collect();
            let trial = Script {
                manners: Manners::Only(fewer.clone()),
                ..script.clone()
            };
            if let Ok(shorter) = self.replay(&trial)? {
                (*script, *replayed, kept) = (trial, shorter, fewer);
            }
        }
        Ok(())
    }

    /// Runs `work` with the script's values in force.
    pub(super) fn with_script<T>(
        &self,
        script: &Script,
        work: impl FnOnce(Engine<'_, 'a>) -> T,
    ) -> T {
        self.world.witness.replace(Some(script.witness.clone()));
        self.world.consulted.take();
        let engine = Engine {
            purpose: Purpose::Replay,
            manners: &script.manners,
            ..*self
        };
        let result = self.budget.with_share(script.fuel, || work(engine));
        self.world.witness.take();
        result
    }

    pub(super) fn replay(
        &self,
        script: &Script,
    ) -> Result<Result<Replayed<'a>, Obstacle>, Exhausted> {
        match self.with_script(script, |engine| engine.follow_script(&script.replies)) {
            Err(Exhausted::Share) => Ok(Err(None)),
            outcome => outcome,
        }
    }

    fn follow_script(
        &self,
        replies: &[Reply],
    ) -> Result<Result<Replayed<'a>, Obstacle>, Exhausted> {
        let mut start = Pair::initial(self.world);
        (start.source.trace, start.target.trace) = (Some(Vec::new()), Some(Vec::new()));
        let (mut running, mut replies, mut furthest) = (vec![start], replies.iter(), None);
        let mut spare = 0..SPARE_EVENTS;
        loop {
            let mut matching = Vec::new();
            for pair in running {
                for arrival in self.advance(pair)? {
                    match arrival {
                        Arrival::Paused { pair, .. } => matching.push(pair),
                        Arrival::Failed(Failure::Mismatch(mismatch)) => furthest = Some(*mismatch),
                        Arrival::Failed(Failure::Unsupported(what)) => return Ok(Err(Some(what))),
                        Arrival::Failed(_) | Arrival::SourceUndefined { .. } => {
                            return Ok(Err(None));
                        }
                    }
                }
            }
            if matching.is_empty() {
                let Some(mismatch) = furthest else {
                    return Ok(Err(None));
                };
                let consulted = self.world.consulted.take().into_iter().collect();
                let legal = self.is_real_layout(&mismatch.pair)
                    && self.can_reach_suspend(&mismatch.pair)?;
                return Ok(if legal {
                    Ok(Replayed {
                        mismatch,
                        consulted,
                    })
                } else {
                    Err(None)
                });
            }
            let onward = || {
                self.replies(&matching[0])
                    .first()
                    .copied()
                    .filter(|_| spare.next().is_some())
            };
            let reply = replies.next().copied().or_else(onward);
            let Some(reply) = reply.filter(|_| matching.len() <= MAX_SOURCE_PATHS) else {
                return Ok(Err(None));
            };
            for pair in &matching {
                if !self.is_allowed(pair, reply)? {
                    return Ok(Err(None));
                }
            }
            running = matching
                .into_iter()
                .map(|pair| self.replied(pair, reply))
                .collect();
        }
    }

    /// **[coro.reentry]** Whether the environment may give this reply to this path of the source.
    pub(super) fn is_allowed(&self, pair: &Pair<'a>, reply: Reply) -> Result<bool, Exhausted> {
        if !self.replies(pair).contains(&reply) {
            return Ok(false);
        }
        match reply {
            Reply::Enter { frame, .. }
                if matches!(pair.source.suspension(frame), Some(Suspension::Saved(_))) =>
            {
                let mut overtaken = pair.clone();
                overtaken.source.overtake_newest();
                self.can_reach_suspend(&overtaken)
            }
            _ => Ok(true),
        }
    }

    /// **[memory.disjoint]** Whether the target's objects have addresses that they could have.
    fn is_real_layout(&self, pair: &Pair<'a>) -> bool {
        let placed: Vec<_> = pair
            .target
            .objects
            .iter()
            .filter(|(_, object)| object.address_taken && object.block().is_none())
            .collect();
        pair.target.together.iter().all(|(first, second)| {
            let (first, second) = (&pair.target.objects[first], &pair.target.objects[second]);
            first
                .base
                .apart_from(first.size, second.base, second.size)
                .is_true()
        }) && placed
            .iter()
            .all(|(_, object)| object.size.ule(!object.base).is_true())
    }
}
