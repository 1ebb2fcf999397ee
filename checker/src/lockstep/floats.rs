//! Advice on the floating-point choices that the source has left open. It acts only through a
//! [`Choosing`], so it cannot make a proof wrong.

use relive_ir::Type;
use relive_spec::machine::State;
use relive_term::{Format, Nans, Substitution, Taint, Term, Unknown};

use super::choices::Choosing;

/// Every combination of this many choices is tried.
const MAX_TRIED: usize = 4;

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

    let picks = |term: Term| {
        let picks = term.parts(Taint::FLOAT, |it| Nans::of(it).is_some());
        Vec::from_iter(picks.into_iter().filter_map(|it| Some((it, Nans::of(it)?))))
    };
    let (own_picks, their_picks) = (picks(source), picks(target));
    let mut tried = Vec::from_iter(signs.iter().map(|&it| (it, [false, true].map(Term::from))));
    let outermost = own_picks.first().map(|(_, (nans, _))| nans);
    let shown = outermost.and_then(|nans| {
        let format = nans.format();
        let namesake = their_picks
            .iter()
            .find(|(_, (it, _))| it.format() == format);
        let whole = Some(target).filter(|it| it.width() == format.width());
        Some(format.fraction(whole.or(namesake.map(|it| it.0))?))
    });
    for wish in wishes {
        let pick = own_picks.iter().find(|(_, (_, [_, it]))| *it == wish);
        match (
            shown,
            pick.and_then(|(_, (nans, _))| nans.payloads().first()),
        ) {
            (Some(fraction), _) => choosing.set(wish, Format::aligned(fraction, wish.width())),
            (None, Some(&payload)) if !payload.has(Taint::CHOICE) => {
                tried.push((wish, [wish.like(0), payload]));
            }
            (None, _) => choosing.set(wish, wish.like(0)),
        }
    }
    for (choice, [usual, _]) in tried.split_off(tried.len().min(MAX_TRIED)) {
        choosing.set(choice, usual);
    }
    for (at, &(choice, [usual, other])) in tried.iter().enumerate() {
        let (source, later) = (choosing.so_far(source), &tried[at + 1..]);
        let matches = (0..1 << later.len()).map(|combination: usize| {
            let each = later.iter().enumerate();
            let each =
                each.map(|(bit, (choice, values))| (*choice, values[combination >> bit & 1]));
            let trial: Substitution = each.chain([(choice, usual)]).collect();
            // The source's undef is tried as all zeros and as all ones.
            let with = |bits| source.substitute(&trial).map_undefs(|it| it.like(bits));
            with(0).equals(target) | with(u128::MAX).equals(target)
        });
        choosing.set(choice, Term::any(matches).select(usual, other));
    }
}
