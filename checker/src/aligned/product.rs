//! Following all paths of the two sides together, until each has ended or come back to a pair that covers it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control::{Entrance, Phase};
use super::memory::Write;
use super::merge::Cut;
use super::progress::Steps;
use super::state::{Debt, Halt, Pair};
use super::value::{Fact, Interner, Path};
use super::{Aligner, Obstacle, Outcome, Remedy, Stop, obstacle};
use crate::aligned::Guesses;
use crate::setting::Side;

/// The most pairs at one position that cannot be merged.
const MAX_VARIANTS: usize = 24;
/// For how many laps a loop that constants steer is followed, if the target may have unrolled it.
const MAX_UNROLLED: u32 = 70;
/// For how many pauses in a loop the source may yet make up for what the target has done early.
const MAX_OVERDUE: u32 = 8;
/// How many accesses of the source's are remembered past a pause.
const MAX_WITNESSES: usize = 96;

/// Where the two sides are. Within one lap, each path goes from lesser positions to greater ones.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Position {
    points: [SmallVec<[(u32, usize); 2]>; 2],
    halts: [Halt; 2],
    phase: Phase,
    entrance: Entrance,
}

impl Position {
    fn of(pair: &Pair<'_>) -> Position {
        let points = pair.sides.each_ref().map(|state| match state.halt {
            Halt::Unwound | Halt::Undefined => [(u32::MAX, 0)].into_iter().collect(),
            _ => state
                .frames
                .iter()
                .map(|it| (it.code.block(it.at.0).rank, it.at.1))
                .collect(),
        });
        Position {
            points,
            halts: pair.sides.each_ref().map(|it| it.halt),
            phase: pair.phase,
            entrance: pair.entrance,
        }
    }
}

#[derive(Default)]
struct Agenda<'a> {
    waiting: BTreeMap<Position, Vec<Pair<'a>>>,
    cuts: FxHashMap<Position, Vec<Cut<'a>>>,
    positions: Interner<Position>,
    steps: Steps,
}

impl<'a> Aligner<'_, 'a> {
    pub(super) fn prove(&mut self) -> Outcome {
        let outcome = self.follow_all_paths();
        match (outcome, self.mismatch.take()) {
            (Ok(()) | Err(Stop::Obstacle(_)), Some(mismatch)) => Err(Stop::Obstacle(mismatch)),
            (outcome, _) => outcome,
        }
    }

    fn follow_all_paths(&mut self) -> Outcome {
        let mut agenda = Agenda::default();
        let first = match self.first_pair() {
            Err(Stop::Impossible) => return obstacle("the source is always undefined"),
            first => first?,
        };
        self.enqueue(&mut agenda, None, first)?;
        while let Some((position, pairs)) = agenda.waiting.pop_first() {
            let mut versions = Vec::new();
            for pair in self.merge_all(pairs)? {
                if versions.iter().any(|&it| self.facts.extends(pair.path, it)) {
                    continue;
                }
                let Some(mut pair) = self.cut(&mut agenda, &position, pair, &mut versions)? else {
                    continue;
                };
                pair.sides
                    .iter_mut()
                    .for_each(|it| (it.has_moved, it.shortcuts, it.lap) = (false, 0, None));
                log::trace!(
                    "{:?}",
                    pair.sides
                        .each_ref()
                        .map(|it| (it.halt, it.frame().describe()))
                );
                let mut successors = Vec::new();
                let outcome = self.step(&mut pair, &mut successors);
                let goes_on = self.unless_impossible(&pair, outcome)?;
                for next in successors
                    .into_iter()
                    .chain((goes_on == Some(true)).then_some(pair))
                {
                    self.enqueue(&mut agenda, Some(&position), next)?;
                }
            }
        }
        agenda.steps.review(self.budget)?;
        self.review_personalities()?;
        self.review_objects()
    }

    /// An obstacle does not count on a path that no execution takes.
    fn unless_impossible<T>(&mut self, pair: &Pair<'a>, outcome: Outcome<T>) -> Outcome<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Impossible) => Ok(None),
            Err(Stop::Obstacle(it))
                if it.remedy == Remedy::None && self.is_impossible(pair.path)? =>
            {
                Ok(None)
            }
            Err(Stop::Obstacle(mut obstacle)) => {
                let [own, other] = pair.sides.each_ref().map(|it| it.frame().describe());
                log::debug!(
                    "the source is at `{own}` in @{}",
                    pair[Side::Source].frame().code.function.name
                );
                obstacle.instruction = Some(other);
                self.put_off(obstacle).map(|()| None)
            }
            Err(stop) => Err(stop),
        }
    }

    /// The proof has failed. If that is for want of partners, the other paths may show more of them.
    fn put_off(&mut self, obstacle: Box<Obstacle>) -> Outcome {
        let Remedy::Partners(more) = &obstacle.remedy else {
            return Err(Stop::Obstacle(obstacle));
        };
        match self.mismatch.as_deref_mut() {
            Some(Obstacle {
                remedy: Remedy::Partners(all),
                ..
            }) => all.extend_from_slice(more),
            _ => self.mismatch = Some(obstacle),
        }
        Ok(())
    }

    /// Runs both sides to their next pauses.
    fn enqueue(
        &mut self,
        agenda: &mut Agenda<'a>,
        from: Option<&Position>,
        mut pair: Pair<'a>,
    ) -> Outcome {
        let outcome = self.run_both(&mut pair);
        if self.unless_impossible(&pair, outcome)?.is_some() {
            let position = Position::of(&pair);
            if let Some(from) = from {
                let ends = [from, &position].map(|it| agenda.positions.insert_full(it.clone()).0);
                agenda.steps.note(ends.into(), &pair);
            }
            agenda.waiting.entry(position).or_default().push(pair);
        }
        Ok(())
    }

    fn run_both(&mut self, pair: &mut Pair<'a>) -> Outcome {
        self.run(pair, Side::Source)?;
        self.run(pair, Side::Target)?;
        self.settle_comparisons(pair)?;
        self.catch_up(pair)?;
        self.settle(pair, false)?;
        let locals = &pair.sides[0].locals;
        let is_private = |base| {
            self.graph.object(base).is_some_and(|id| {
                locals
                    .get(id.0)
                    .copied()
                    .flatten()
                    .is_none_or(|it| it.contents.is_some())
            })
        };
        pair.witnesses.retain(|it| {
            !(it.is_matched && is_private(it.span.place.base))
                && (self
                    .graph
                    .object(it.span.place.base)
                    .is_none_or(|id| self.objects[id.0].is_paired()))
        });
        pair.witnesses
            .drain(..pair.witnesses.len().saturating_sub(MAX_WITNESSES));
        Ok(())
    }

    /// Pays the debts that can be paid, and compares what the two sides have done to memory. Before an
    /// event it `is_due`, and nothing may be left owing.
    pub(super) fn settle(&mut self, pair: &mut Pair<'a>, is_due: bool) -> Outcome {
        self.spread_news(pair)?;
        for debt in std::mem::take(&mut pair.debts) {
            let is_paid = self.is_paid(pair, &debt)?
                || (is_due && self.insist(|it| it.is_paid(pair, &debt))?);
            if !is_paid && is_due {
                let unmatched = pair
                    .witnesses
                    .iter()
                    .filter(|it| !it.is_matched)
                    .map(|it| it.pointer);
                let what = if matches!(debt, Debt::Access(_)) {
                    "the target makes a new access"
                } else {
                    "the target may be undefined"
                };
                let node = match &debt {
                    Debt::Defined(node) | Debt::Holds(node) => *node,
                    Debt::Access(access) => access.pointer,
                };
                let written = |side: Side| pair[side].writes.iter().map(|it| it.span.place.base);
                let own = unmatched.rev().chain(written(Side::Source));
                return self.differ(
                    what,
                    own.collect(),
                    [node].into_iter().chain(written(Side::Target)).collect(),
                );
            }
            pair.debts.extend((!is_paid).then_some(debt));
        }
        if is_due && !pair.exposed_alone.is_empty() {
            return obstacle("the target may need an address that only the source exposes");
        }
        self.commit(pair, is_due)?;
        if is_due {
            self.insist(|it| it.commit(pair, true))?;
        }
        self.settle_lives(pair, is_due)
    }

    fn is_paid(&mut self, pair: &mut Pair<'a>, debt: &Debt) -> Outcome<bool> {
        match *debt {
            Debt::Defined(node) => self.is_defined(pair.path, node),
            Debt::Holds(condition) => self.holds(pair.path, condition),
            Debt::Access(ref access) => Ok(self.find_witness(pair, access, true)?.is_some()),
        }
    }

    fn is_shared(&self, write: &Write) -> bool {
        let local = self.graph.local_under(write.span.place.base);
        !write.is_only_read && local.is_none_or(|id| self.objects[id.0].is_paired())
    }

    fn merge_all(&mut self, pairs: Vec<Pair<'a>>) -> Outcome<Vec<Pair<'a>>> {
        let mut variants: Vec<Pair<'a>> = Vec::new();
        'pairs: for mut pair in pairs {
            for variant in &mut variants {
                if let Some(both) = self.join(variant, &mut pair)? {
                    *variant = both;
                    continue 'pairs;
                }
            }
            variants.push(pair);
        }
        match variants.len() > MAX_VARIANTS {
            true => obstacle("too many paths that cannot be merged"),
            false => Ok(variants),
        }
    }

    /// The pair to go on with after a lap, unless one that has been followed covers it. A more general one
    /// takes the place of the last, and of all that has come of that: its path is added to `versions`.
    fn cut(
        &mut self,
        agenda: &mut Agenda<'a>,
        position: &Position,
        mut pair: Pair<'a>,
        versions: &mut Vec<Path>,
    ) -> Outcome<Option<Pair<'a>>> {
        if !pair.has_lapped() {
            return Ok(Some(pair));
        }
        // What the target owes, and a store that only it has made, may not wait for ever.
        let is_owing = |pair: &Pair<'a>| {
            !pair.debts.is_empty()
                || !pair.exposed_alone.is_empty()
                || pair[Side::Target]
                    .writes
                    .iter()
                    .any(|it| self.is_shared(it))
        };
        if is_owing(&pair) {
            pair.overdue += 1;
            if pair.overdue <= MAX_OVERDUE {
                return Ok(Some(pair));
            }
            let outcome = self.settle(&mut pair, true).and_then(|()| {
                match pair[Side::Target]
                    .writes
                    .iter()
                    .any(|it| self.is_shared(it))
                {
                    true => self.differ_in_memory(&pair, "a loop sees different memory"),
                    false => Ok(()),
                }
            });
            if self.unless_impossible(&pair, outcome)?.is_none() {
                return Ok(None);
            }
        }
        pair.overdue = 0;
        self.settle_lives(&mut pair, true)?;
        pair.sides.iter_mut().for_each(|it| it.has_lapped = false);
        let cuts = agenda.cuts.entry(position.clone()).or_default();
        let mut replaced = None;
        for cut in cuts.iter_mut() {
            let has_forked = || {
                self.facts
                    .between(cut.version, pair.path)
                    .any(|it| matches!(it, Fact::Either(_)))
            };
            if self.hints.guess(Guesses::UNROLLS)
                && cut.laps < MAX_UNROLLED
                && self.facts.extends(pair.path, cut.version)
                && !has_forked()
                && self.is_steered_by_constants(&mut pair)?
            {
                cut.laps += 1;
                return Ok(Some(pair));
            }
            let old = cut.version;
            match self.widen(cut, &mut pair)? {
                Some(false) => return Ok(None),
                Some(true) => replaced = Some((old, cut.pair.clone())),
                None => continue,
            }
            break;
        }
        let Some((old, general)) = replaced else {
            if cuts.len() >= MAX_VARIANTS {
                return obstacle("too many paths that cannot be merged");
            }
            cuts.push(self.new_cut(&mut pair));
            return Ok(Some(pair));
        };
        versions.push(old);
        agenda
            .waiting
            .values_mut()
            .for_each(|pairs| pairs.retain(|it| !self.facts.extends(it.path, old)));
        agenda
            .cuts
            .values_mut()
            .for_each(|cuts| cuts.retain(|it| !self.facts.extends(it.version, old)));
        Ok(Some(general))
    }

    /// Takes the pair past its pause, and says whether it goes on. Other ways on are added to `forks`.
    fn step(&mut self, pair: &mut Pair<'a>, forks: &mut Vec<Pair<'a>>) -> Outcome<bool> {
        self.budget
            .spend(2 + pair.sides[0].locals.len() as u64 / 64)?;
        match (pair[Side::Source].halt, pair[Side::Target].halt) {
            (Halt::Branch, _) => self.branch(pair, forks),
            (Halt::Event, _) => self.event(pair, forks),
            (_, Halt::Branch) => self.branch_alone(pair, Side::Target, forks),
            (Halt::Return, Halt::Return) | (Halt::Unwound, Halt::Unwound) => {
                self.leave(pair)?;
                self.destroy_late(pair, forks)?;
                Ok(false)
            }
            _ => obstacle("the two sides do different things"),
        }
    }
}
