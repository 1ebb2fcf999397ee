//! Guesses for an alignment, and better ones when it has failed.

use itertools::Itertools;
use relive_ir::{Attribute, Cfg, Function, LocalId, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::partners::partners;
use crate::aligned::{Adviser, Guesses, Hints, Obstacle, Range, Remedy, Shares, SourceLocal};
use crate::lockstep::Claim;

const LEAST_SHARE: u64 = 30_000;
const STEPS_PER_INSTRUCTION: u64 = 40;
const MAX_RANGES: usize = 6;

#[derive(Default)]
pub(crate) struct Guesser {
    /// All shares are multiplied by this.
    patience: u64,
    hints: Hints,
    /// The partners that obstacles have shown.
    tried: FxHashSet<(SourceLocal, LocalId)>,
}

impl Guesser {
    pub(crate) fn new(patience: u64) -> Guesser {
        Guesser {
            patience,
            ..Guesser::default()
        }
    }

    /// Does what the obstacle calls for, and says whether that is anything new.
    fn cure(&mut self, remedy: &Remedy) -> bool {
        let (hints, mut has_changed) = (&mut self.hints, false);
        match remedy {
            Remedy::None => {}
            Remedy::Partners(partners) => {
                for (own, other) in partners.iter().filter(|&it| self.tried.insert(it.clone())) {
                    hints.partners.retain(|_, it| it != other);
                    hints.partners.insert(own.clone(), *other);
                    has_changed = true;
                }
            }
            Remedy::Contended(all) => all
                .iter()
                .for_each(|&it| has_changed |= hints.contended.insert(it)),
            Remedy::LateEscapes(all) => all
                .iter()
                .for_each(|&it| has_changed |= hints.late_escapes.insert(it)),
            Remedy::WitnessedTags => has_changed = adds(hints, Guesses::WITNESSED_TAGS),
        }
        has_changed
    }

    /// Turns to the next dearer guess, and says whether there is one.
    fn escalate(&mut self, claim: Claim<'_>) -> bool {
        let hints = &mut self.hints;
        if !hints.inlined.is_disjoint(&hints.kept) && adds(hints, Guesses::DROPS_CALLS) {
            return true;
        }
        if loops(claim.source.function) == 0 || !hints.ranges.is_empty() {
            return false;
        }
        if !adds(hints, Guesses::INVARIANTS) {
            hints.ranges = promised_ranges(claim);
        }
        true
    }

    fn shares(&self, claim: Claim<'_>, spent: u64) -> Shares {
        let size = [claim.source, claim.target].map(|it| it.function.instructions().count() as u64);
        let share = self.patience * (LEAST_SHARE + STEPS_PER_INSTRUCTION * (size[0] + size[1]));
        // Without its invariants, a loop raises questions that no work can answer.
        let (all, insistent, brief) = match (
            loops(claim.source.function),
            self.hints.guess(Guesses::INVARIANTS),
        ) {
            (0, _) => (share, 10_000, 700),
            (_, false) => (share, 2_500, 700),
            (_, true) => (5 * share / 2, 10_000, 3_500),
        };
        Shares {
            attempt: all.saturating_sub(spent),
            insistent: self.patience * insistent,
            brief,
        }
    }
}

impl Adviser for Guesser {
    fn advise(
        &mut self,
        claim: Claim<'_>,
        obstacle: Option<&Obstacle>,
        spent: u64,
    ) -> Option<Hints> {
        if let Some(obstacle) = obstacle {
            log::debug!("@{}: {obstacle}", claim.source.function.name);
            (self.cure(&obstacle.remedy) || self.escalate(claim)).then_some(())?;
        } else {
            self.hints = first_hints(claim);
            self.tried.clear();
        }
        self.hints.shares = self.shares(claim, spent);
        Some(self.hints.clone())
    }
}

/// Says whether the guess is new.
fn adds(hints: &mut Hints, guess: Guesses) -> bool {
    let is_new = !hints.guess(guess);
    hints.guesses |= guess;
    is_new
}

fn first_hints(claim: Claim<'_>) -> Hints {
    let [own, other] = [claim.source, claim.target].map(|it| it.function);
    let module = claim.source.module;
    let body = |name: &relive_ir::Name| module.function(name).filter(|it| !it.is_declaration());
    let uses = [own, other].map(|it| it.operands().filter_map(|it| it.as_global()).counts());
    let calls = [own, other].map(|it| it.calls().filter_map(|it| it.callee_name()).counts());
    let fewer = [&uses, &calls].into_iter().flat_map(|[before, after]| {
        before
            .iter()
            .filter(|(name, count)| after.get(*name) < Some(count))
    });
    let mut pending = Vec::from_iter(fewer.filter_map(|it| body(it.0)));
    let mut inlined = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if inlined.insert(function.name.clone()) {
            pending.extend(function.operands().filter_map(|it| body(it.as_global()?)));
        }
    }
    let is_chosen = |op: &&Op| {
        matches!(
            op,
            Op::Freeze { .. }
                | Op::FloatBinary { .. }
                | Op::Cast {
                    op: relive_ir::CastOp::FpExt | relive_ir::CastOp::FpTrunc,
                    ..
                }
        )
    };
    let mut guesses = Guesses::empty();
    guesses.set(Guesses::UNROLLS, loops(other) < loops(own));
    guesses.set(
        Guesses::SHARES_CHOICES,
        other.ops().filter(is_chosen).count() < own.ops().filter(is_chosen).count(),
    );
    Hints {
        partners: partners(claim, &inlined),
        kept: other
            .calls()
            .filter_map(|it| it.callee_name())
            .cloned()
            .collect(),
        inlined,
        guesses,
        ..Hints::default()
    }
}

/// The ranges that the target newly promises of its result and its calls' arguments, all below each, and
/// the numbers that are not negative.
fn promised_ranges(claim: Claim<'_>) -> Vec<Range> {
    let (source, target) = (claim.source, claim.target);
    let callees = target
        .function
        .calls()
        .filter_map(|it| target.module.named_by(it));
    let changed = callees.filter(|it| !source.module.has_same(target.module, &it.name));
    let params = changed
        .flat_map(|it| &it.params)
        .map(|it| (&it.ty, &it.attrs));
    let places = [(&target.function.return_type, &target.function.return_attrs)]
        .into_iter()
        .chain(params);
    let stated = places.filter_map(|(ty, attrs)| match *attrs.keyword("range")? {
        Attribute::Range { low, high, .. } => Some(Range {
            width: ty.int_bits()?,
            low,
            high,
        }),
        _ => None,
    });
    let with_all_below = |it: Range| {
        [
            it,
            Range {
                low: 1 << (it.width - 1),
                ..it
            },
        ]
    };
    stated
        .filter(|it| it.width <= u128::BITS)
        .flat_map(with_all_below)
        .filter(|it| it.low != it.high)
        .unique()
        .take(MAX_RANGES)
        .chain([32, 64].map(|width| Range {
            width,
            low: 0,
            high: 1 << (width - 1),
        }))
        .collect()
}

pub(super) fn loops(function: &Function) -> usize {
    let order = Cfg::new(function).reverse_postorder();
    let position: FxHashMap<_, _> = order.iter().enumerate().map(|(at, &it)| (it, at)).collect();
    let heads = order.iter().flat_map(|&from| {
        function[from]
            .successors()
            .filter(|to| position[to] <= position[&from])
            .collect_vec()
    });
    heads.unique().count()
}
