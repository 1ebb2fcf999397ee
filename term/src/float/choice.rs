//! The choices that an operation may have: which NaN it gives, and which zero.

use super::Format;
use crate::Sort::Bits;
use crate::{Args, Op, Taint, Term};

/// Choices are looked for below this many selects.
const SELECT_DEPTH: u32 = 4;

/// The results that an operation may have. If `number` is a NaN, that is one of either sign, whose
/// fraction is the preferred one or one of `payloads`, as it is or made quiet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nans {
    format: Format,
    number: Term,
    payloads: Args,
}

impl Nans {
    /// `payloads` are fractions in `format`. A zero among them would be no NaN's, and counts for nothing.
    pub fn new(format: Format, number: Term, payloads: impl IntoIterator<Item = Term>) -> Nans {
        let is_preferred = |it: &Term| it.value().is_some_and(|it| it & !format.quiet_bit() == 0);
        let mut payloads: Args = payloads.into_iter().collect();
        payloads.retain(|it| !is_preferred(it));
        payloads.sort();
        payloads.dedup();
        Nans {
            format,
            number: format.number(number),
            payloads,
        }
    }

    /// What `term` is one of, with the sign and the wish that picked it.
    pub fn of(term: Term) -> Option<(Nans, [Term; 2])> {
        let Op::PickNan(format) = term.op() else {
            return None;
        };
        let args = term.args();
        let nans = Nans::new(format, args[0], args[3..].iter().copied());
        Some((nans, [args[1], args[2]]))
    }

    /// The format of the results.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The result, but for which NaN it is.
    pub fn number(&self) -> Term {
        self.number
    }

    /// The fractions that a NaN may inherit.
    pub fn payloads(&self) -> &[Term] {
        &self.payloads
    }

    /// Whether `term` is plainly one of the results.
    pub fn include(&self, term: Term) -> bool {
        let is_offered = |payload: &Term| self.payloads.contains(payload);
        match Nans::of(term) {
            Some((other, _)) if (other.format, other.number) == (self.format, self.number) => {
                other.payloads.iter().all(is_offered) || is_offered(&self.format.payload(term))
            }
            _ => term == self.number && is_offered(&self.format.payload(term)),
        }
    }

    /// The result that, if it is a NaN, has this sign, and the fraction `wish` if it may have that.
    pub fn pick(&self, sign: Term, wish: Term) -> Term {
        let format = self.format;
        if format.is_nan(self.number).is_false() {
            return self.number;
        }
        let wish = if self.payloads.is_empty() {
            wish.like(0)
        } else {
            wish
        };
        let args = [&[self.number, sign, wish], &self.payloads[..]].concat();
        match args.iter().all(|it| it.value().is_some()) {
            true => self.spelled_out(sign, wish),
            false => Term::intern(Op::PickNan(format), Bits(format.width()), &args),
        }
    }

    fn fraction(&self, wish: Term) -> Term {
        let quiet = wish.like(self.format.quiet_bit());
        let payloads = self.payloads.iter();
        let is_offered = payloads.map(|&it| wish.equals(it) | wish.equals(it | quiet));
        (Term::any(is_offered) & !wish.is_zero()).select(wish, quiet)
    }

    /// What [`Nans::pick`] means.
    pub(crate) fn spelled_out(&self, sign: Term, wish: Term) -> Term {
        let exponent = Term::constant(self.format.exponent_bits(), u128::MAX);
        let nan = Term::concat([sign, exponent, self.fraction(wish)]);
        self.format.is_nan(self.number).select(nan, self.number)
    }
}

/// Which choices do not matter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ignored {
    Nans,
    NansAndZeros,
}

impl Format {
    /// `x`, or the other zero if it is a zero and `flips` holds.
    pub fn flip_zero(self, x: Term, flips: Term) -> Term {
        match self.is_zero(x).truth() {
            Some(false) => x,
            _ if flips.is_false() => x,
            _ if x.value().and(flips.value()).is_some() => self.neg(x),
            _ => Term::intern(Op::FlipZero(self), Bits(self.width()), &[x, flips]),
        }
    }

    /// What [`Format::flip_zero`] means.
    pub(crate) fn flip_spelled_out(self, x: Term, flips: Term) -> Term {
        (flips & self.is_zero(x)).select(self.neg(x), x)
    }

    /// A term that is `x`, or else a NaN where `x` is one.
    pub fn number(self, x: Term) -> Term {
        self.without(Ignored::Nans, x, SELECT_DEPTH)
    }

    /// The same, and it may be the other zero where `x` is one.
    pub fn real(self, x: Term) -> Term {
        self.without(Ignored::NansAndZeros, x, SELECT_DEPTH)
    }

    fn without(self, ignored: Ignored, x: Term, depth: u32) -> Term {
        if !x.has(Taint::FLOAT) {
            return x;
        }
        let inner = |part| self.without(ignored, part, depth);
        match x.op() {
            Op::PickNan(format) if format == self => inner(x.arg(0)),
            Op::FlipZero(format) if format == self => match ignored {
                Ignored::Nans => self.flip_zero(inner(x.arg(0)), x.arg(1)),
                Ignored::NansAndZeros => inner(x.arg(0)),
            },
            Op::Ite if depth > 0 => x.map_arms(|arm| self.without(ignored, arm, depth - 1)),
            _ => (self.negated(x).map(|it| self.neg(inner(it))))
                .or_else(|| self.unsigned(x).map(|it| self.abs(inner(it))))
                .unwrap_or(x),
        }
    }

    /// The fraction of `x` if it is a NaN, and otherwise that of the preferred NaN.
    pub fn payload(self, x: Term) -> Term {
        if let Some(inner) = self.negated(x).or_else(|| self.unsigned(x)) {
            return self.payload(inner);
        }
        let fraction = match Nans::of(x) {
            Some((nans, [_, wish])) if nans.format == self => nans.fraction(wish),
            _ if x.op() == Op::FlipZero(self) => return self.payload(x.arg(0)),
            _ => self.fraction(x),
        };
        self.is_nan(x)
            .select(fraction, fraction.like(self.quiet_bit()))
    }

    /// A fraction as one of `to` bits. Its highest bits stay the highest.
    pub fn aligned(fraction: Term, to: u32) -> Term {
        let from = fraction.width();
        match to.checked_sub(from) {
            None | Some(0) => fraction.extract(from - to, to),
            Some(more) => Term::concat([fraction, Term::constant(more, 0)]),
        }
    }
}
