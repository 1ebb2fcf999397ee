//! Taking bit vectors apart and putting them together. Bytes cut from a value rejoin to that value.

use super::Sort::Bits;
use super::{Args, MAX_WIDTH, Op, Taint, Term, by, mask, signed};

impl Term {
    /// The `width` bits from bit `low` upwards.
    pub fn extract(self, low: u32, width: u32) -> Term {
        let own = self.width_in(low + width..=MAX_WIDTH);
        match self.op() {
            _ if width == own => by("extract.all", self),
            _ if low + width <= self.bounds().trailing_zeros => {
                by("extract.zeros", Term::constant(width, 0))
            }
            Op::Const(value) => by("extract.constant", Term::constant(width, value >> low)),
            Op::Extract { low: inner } => {
                by("extract.twice", self.arg(0).extract(inner + low, width))
            }
            Op::SignExtend if low == 0 && width == self.arg(0).width() => {
                by("extract.sext", self.arg(0))
            }
            Op::Concat => {
                let mut top = own;
                let pieces = self.args().into_iter().filter_map(|part| {
                    let (end, start) = (top, top - part.width());
                    top = start;
                    let (from, to) = (start.max(low), end.min(low + width));
                    (from < to).then(|| part.extract(from - start, to - from))
                });
                by("extract.concat", Term::concat(pieces.collect::<Args>()))
            }
            _ if self.picks_constant() => {
                by("extract.arms", self.map_arms(|arm| arm.extract(low, width)))
            }
            _ => Term::intern(Op::Extract { low }, Bits(width), &[self]),
        }
    }

    /// The lowest `width` bits. Unlike [`Term::extract`], this looks into sums.
    pub fn truncate(self, width: u32) -> Term {
        let own = self.width_in(width..=MAX_WIDTH);
        let args = self.args().into_iter().map(|arg| arg.truncate(width));
        match self.op() {
            _ if width == own => self,
            Op::Sum => by("trunc.sum", Term::sum(width, args.collect::<Args>())),
            Op::Scale(factor) => by("trunc.scaled", self.arg(0).truncate(width).scale(factor)),
            Op::SignExtend => by("trunc.sext", self.arg(0).resize_signed(width)),
            _ => self.extract(0, width),
        }
    }

    /// Joins bit vectors, the highest first.
    pub fn concat(parts: impl IntoIterator<Item = Term>) -> Term {
        let mut joined = Args::new();
        for part in parts {
            let nested = match part.op() {
                Op::Concat => by("concat.flatten", part.args()),
                _ => Args::from_slice(&[part]),
            };
            for mut part in nested {
                while let Some(whole) = joined.last().and_then(|&high| high.rejoin(part)) {
                    joined.pop();
                    part = whole;
                }
                joined.push(part);
            }
        }
        let width = joined.iter().map(|part| part.width_in(1..=MAX_WIDTH)).sum();
        match joined[..] {
            [only] => only,
            [high, low] if high.value().is_some() && low.width() == 1 => {
                let with = |bit| Term::concat([high, low.like(bit)]);
                by("concat.boolean", low.select(with(1), with(0)))
            }
            [high, low] if high.value().is_some() && low.picks_constant() => {
                by("concat.arms", low.map_arms(|arm| Term::concat([high, arm])))
            }
            _ => Term::intern(Op::Concat, Bits(width), &joined),
        }
    }

    /// The one term that this one and the bits just below it were cut from, if there is one.
    fn rejoin(self, below: Term) -> Option<Term> {
        let width = self.width() + below.width();
        match (self.op(), below.op()) {
            (Op::Const(high), Op::Const(low)) => by(
                "concat.constants",
                Some(Term::constant(width, high << below.width() | low)),
            ),
            // Two pieces of something undef may come from two uses of it.
            (Op::Extract { low }, _) if !self.has(Taint::MAYBE_UNDEF) => {
                let (whole, start) = (self.arg(0), low.checked_sub(below.width())?);
                let is_next = whole.extract(start, below.width()) == below;
                is_next.then(|| by("concat.rejoin", whole.extract(start, width)))
            }
            _ => None,
        }
    }

    /// This term with zeros above it, up to `width` bits.
    pub fn zero_extend(self, width: u32) -> Term {
        let own = self.width_in(1..=width);
        let is_restored = |whole: Term| whole.width() == width && whole.bounds().high <= mask(own);
        match self.op() {
            _ if width == own => self,
            Op::Extract { low: 0 } if is_restored(self.arg(0)) => by("zext.trunc", self.arg(0)),
            _ => Term::concat([Term::constant(width - own, 0), self]),
        }
    }

    /// This term with copies of its highest bit above it, up to `width` bits.
    pub fn sign_extend(self, width: u32) -> Term {
        let own = self.width_in(1..=width);
        let wide = |value| Term::constant(width, value);
        match self.op() {
            _ if width == own => self,
            Op::Const(value) => by("sext.constant", wide(signed(value, own) as u128)),
            Op::SignExtend => by("sext.twice", self.arg(0).sign_extend(width)),
            _ if self.bounds().high <= mask(own - 1) => {
                by("sext.positive", self.zero_extend(width))
            }
            _ if own == 1 => by("sext.boolean", self.select(wide(u128::MAX), wide(0))),
            _ if self.picks_constant() => {
                by("sext.arms", self.map_arms(|arm| arm.sign_extend(width)))
            }
            _ => Term::intern(Op::SignExtend, Bits(width), &[self]),
        }
    }

    /// Truncates or zero-extends.
    pub fn resize(self, width: u32) -> Term {
        self.truncate(width.min(self.width())).zero_extend(width)
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(self, width: u32) -> Term {
        self.truncate(width.min(self.width())).sign_extend(width)
    }

    /// The operand of a zero extension.
    pub fn unextended(self) -> Option<Term> {
        (self.op() == Op::Concat && self.arg(0).value() == Some(0))
            .then(|| Term::concat(self.args().into_iter().skip(1)))
    }
}
