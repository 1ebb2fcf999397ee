//! Advice on the floating-point choices that the source has left open. It acts only through a
//! [`Choosing`], so it cannot make a proof wrong.

use itertools::Itertools;
use relive_ir::Type;
use relive_spec::machine::State;
use relive_term::{Format, Nans, Op, Substitution, Taint, Term, Unknown, mask, unknowns};

use super::choices::Choosing;
use super::fault::{Failure, Fault};

/// This many ways to make the choices are tried.
const MAX_COMBINATIONS: usize = 16;

/// The floating-point values that the running function of `state` has.
pub(super) fn held_by(state: &State<'_>) -> Vec<Term> {
    let Some(frame) = state.frame() else {
        return Vec::new();
    };
    let function = frame.code.function;
    let floats =
        (frame.values()).filter(|(id, _)| matches!(function[*id].ty.scalar(), Type::Float(_)));
    let scalars = floats.flat_map(|(_, value)| value.scalars());
    let bits = scalars.map(|it| it.bits);
    bits.filter(|it| it.value().is_none() && !it.has(Taint::UNDEF))
        .collect()
}

/// Gives a failed proof a better reason, if the values that differ hang on a rewrite in the target.
pub(super) fn blame_rewrites(mut failure: Failure<'_>) -> Failure<'_> {
    if let Failure::Mismatch(mismatch) = &mut failure
        && let Fault::Value { target, .. } = mismatch.fault
        && (unknowns(&[target.bits]).iter()).any(|it| it.kind() == Some(Unknown::Approximation))
    {
        let reason = "the target's `reassoc`, `arcp`, `contract` or `afn` allows rewrites that are not modelled, and the source has no such operation with those flags; try without them";
        mismatch.fault = Fault::Unmodelled(reason.into());
    }
    failure
}

/// Makes the choices in `source` so that it is `target` wherever it can be.
pub(super) fn solve(choosing: &mut Choosing<'_, '_>, source: Term, target: Term) {
    let open = |term: Term, kind| {
        term.parts(Taint::CHOICE, |it| {
            it.is_choice() && it.kind() == Some(kind)
        })
    };
    if !source.has(Taint::CHOICE) {
        return;
    }
    let source = choosing.so_far(source);
    let (signs, wishes) = (
        open(source, Unknown::FloatChoice),
        open(source, Unknown::NanPayload),
    );
    if (signs.is_empty() && wishes.is_empty()) || source.width() != target.width() {
        return;
    }
    // A choice is made anew at each use only as far as the source's own operands are undef.
    let own = source.with_uses_alike().doubtful_parts(|_| false);
    let facts = &choosing.pair().facts;
    let target = (target.map_undefs(|it| it.like(0))).map_doubtful(|part| {
        match own.contains(&part.with_uses_alike()) || facts.says_steady(part) {
            true => part,
            false => part.like(0),
        }
    });

    let mut options = Vec::from_iter(
        signs
            .into_iter()
            .map(|it| (it, vec![false.into(), true.into()])),
    );
    match shown_fraction(source, target) {
        Some(fraction) => {
            for wish in wishes.into_iter().sorted() {
                let wanted = Format::aligned(fraction, wish.width());
                choosing.set(wish, handed_on(choosing.so_far(source), wish, wanted));
            }
        }
        None => options.extend(wishes.into_iter().map(|it| (it, payloads(source, it)))),
    }
    let mut combinations = 1;
    for (_, values) in &mut options {
        values.truncate(MAX_COMBINATIONS / combinations);
        combinations *= values.len();
    }
    for (at, (choice, values)) in options.iter().enumerate() {
        let source = choosing.so_far(source);
        // Whether some way to make the later choices then gives the target's value.
        let will_do = |value: Term| {
            let later = options[at + 1..].iter();
            let later = later.map(|(choice, values)| values.iter().map(|&it| (*choice, it)));
            Term::any(later.multi_cartesian_product().flat_map(|later| {
                let trial: Substitution = later.into_iter().chain([(*choice, value)]).collect();
                let source = source.substitute(&trial);
                [0, u128::MAX].map(|bits| source.map_undefs(|it| it.like(bits)).equals(target))
            }))
        };
        let best = (values.iter().copied().rev()).reduce(|other, it| will_do(it).select(it, other));
        choosing.set(*choice, best.expect("each choice has a value"));
    }
}

/// The fraction of the target's that the NaNs in `source` should have, if its value shows one.
fn shown_fraction(source: Term, target: Term) -> Option<Term> {
    let picks = |term: Term| term.parts(Taint::FLOAT, |it| matches!(it.op(), Op::PickNan(_)));
    let outermost = *picks(source).first()?;
    let format = Nans::of(outermost)?.0.format();
    let whole = Some(target).filter(|it| it.width() == format.width());
    let namesake = || {
        picks(target)
            .into_iter()
            .find(|it| it.op() == outermost.op())
    };
    Some(format.fraction(whole.or_else(namesake)?))
}

/// What to wish for so that the fraction `wanted` comes out. A NaN that only goes into other operations
/// stays signalling if it can, since they may still make it quiet.
fn handed_on(source: Term, wish: Term, wanted: Term) -> Term {
    let is_own = |it| Nans::of(it).is_some_and(|(_, [_, own])| own == wish);
    if !source.parts(Taint::CHOICE, is_own).is_empty() {
        return wanted;
    }
    let signalling = wanted & wanted.like(mask(wanted.width() - 1));
    let offered = payloads(source, wish)
        .into_iter()
        .map(|it| it.equals(signalling));
    (Term::any(offered) & !signalling.is_zero()).select(signalling, wanted)
}

/// Zero, which gives the preferred NaN, and the other fractions that `wish` may have in `source`.
fn payloads(source: Term, wish: Term) -> Vec<Term> {
    let mut found = vec![wish.like(0)];
    for part in source.parts(Taint::CHOICE, |it| it.width() > 0) {
        match (part.op(), Nans::of(part)) {
            (_, Some((nans, [_, own]))) if own == wish => found.extend(nans.payloads()),
            (Op::Eq, _) if part.arg(0).width() == wish.width() => {
                let difference = part.arg(0) - part.arg(1);
                found.extend([wish - difference, wish + difference]);
            }
            _ => {}
        }
    }
    found.retain(|it| !it.has(Taint::CHOICE));
    found.into_iter().unique().collect()
}
