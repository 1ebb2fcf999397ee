//! The source's floating-point choices, where the target has computed the same number.
//!
//! Each function gives a choice that is open to the source, so a poor one merely loses the proof.

use relive_spec::machine::Log;
use relive_term::{Format, Nans, Op, Taint, Term};

/// The target's results of this width.
fn results(log: &Log, format: Format) -> impl DoubleEndedIterator<Item = Term> + Clone {
    let all = log.expected_numbers.iter().copied();
    all.filter(move |it| it.width() == format.width())
}

/// The first of these results that the source has not taken yet, or else the last.
fn next_of(log: &Log, mut alike: impl DoubleEndedIterator<Item = Term> + Clone) -> Option<Term> {
    let unused = alike.clone().find(|it| !log.numbers.contains(it));
    unused.or_else(|| alike.next_back())
}

pub(super) fn nan(log: &Log, nans: &Nans) -> Option<Term> {
    let format = nans.format();
    let is_alike = |it: &Term| Nans::of(*it).is_some_and(|(theirs, _)| theirs == *nans);
    next_of(log, results(log, format).filter(is_alike)).or_else(|| {
        let same = results(log, format).filter(|&it| format.number(it) == nans.number());
        let picked = same.clone().rfind(|&it| Nans::of(it).is_some());
        let theirs = picked.or_else(|| same.clone().next())?;
        Some(match nans.include(theirs) {
            true => theirs,
            false => nans.pick(format.sign(theirs), format.fraction(theirs)),
        })
    })
}

pub(super) fn flips_zero(log: &Log, format: Format, x: Term) -> Option<Term> {
    let flips = |it: &Term| it.op() == Op::FlipZero(format) && it.arg(0) == x;
    let same = next_of(log, results(log, format).filter(flips));
    same.map(|it| it.arg(1)).or_else(|| {
        // All zeros are one constant, so that would match too much.
        let is_alike = |&it: &Term| x.value().is_none() && format.real(it) == format.real(x);
        let theirs = results(log, format).rfind(is_alike)?;
        Some(format.sign(format.number(x)) ^ format.sign(format.number(theirs)))
    })
}

pub(super) fn takes_first(log: &Log, format: Format, [first, second]: [Term; 2]) -> Option<Term> {
    // A choice is made once, so it cannot follow a select on what may be undef.
    let chooses = |it: &Term| {
        it.op() == Op::Ite
            && it.args()[1..] == [first, second]
            && !it.arg(0).has(Taint::MAYBE_UNDEF)
    };
    let same = next_of(log, results(log, format).filter(chooses));
    same.map(|it| it.arg(0)).or_else(|| {
        let mut numbers = results(log, format).rev().map(|it| format.number(it));
        let theirs = numbers.find(|it| [first, second].contains(it))?;
        Some(Term::boolean(theirs == first))
    })
}
