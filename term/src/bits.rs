//! Taking bit vectors apart and putting them together. Bytes cut from a value rejoin to that value.

use super::{Args, Op, Taint, Term, mask, signed};

impl Term {
    /// The `width` bits from bit `low` upwards.
    pub fn extract(self, low: u32, width: u32) -> Term {
        if width == self.width() {
            return self;
        }
        if low + width <= self.bounds().trailing_zeros {
            return Term::constant(width, 0);
        }
        match self.op() {
            Op::Const(value) => Term::constant(width, value >> low),
            Op::Extract { low: inner } => self.arg(0).extract(inner + low, width),
            Op::SignExtend if low == 0 && width == self.arg(0).width() => self.arg(0),
            Op::Concat => {
                let mut top = self.width();
                let pieces = self.args().into_iter().filter_map(|part| {
                    let (end, start) = (top, top - part.width());
                    top = start;
                    let (from, to) = (start.max(low), end.min(low + width));
                    (from < to).then(|| part.extract(from - start, to - from))
                });
                Term::concat(pieces.collect::<Args>())
            }
            _ if self.picks_constant() => self.map_arms(|arm| arm.extract(low, width)),
            _ => Term::intern(Op::Extract { low }, width, &[self]),
        }
    }

    /// The lowest `width` bits. Unlike [`Term::extract`], this looks into sums.
    pub fn truncate(self, width: u32) -> Term {
        match self.op() {
            _ if width == self.width() => self,
            Op::Sum => {
                let args: Args = self
                    .args()
                    .into_iter()
                    .map(|arg| arg.truncate(width))
                    .collect();
                Term::sum(width, &args)
            }
            Op::Scale(factor) => self.arg(0).truncate(width).scale(factor),
            Op::SignExtend if width >= self.arg(0).width() => self.arg(0).sign_extend(width),
            Op::SignExtend => self.arg(0).truncate(width),
            _ => self.extract(0, width),
        }
    }

    /// Joins bit vectors, the highest first.
    pub fn concat(parts: impl IntoIterator<Item = Term>) -> Term {
        let mut joined = Args::new();
        for part in parts {
            let nested = if part.op() == Op::Concat {
                part.args()
            } else {
                Args::from_slice(&[part])
            };
            for mut part in nested {
                while let Some(whole) = joined.last().and_then(|&high| high.rejoin(part)) {
                    joined.pop();
                    part = whole;
                }
                joined.push(part);
            }
        }
        let width = joined.iter().map(|part| part.width()).sum();
        match joined[..] {
            [only] => only,
            [high, low] if high.value().is_some() && low.width() == 1 => low.select(
                Term::concat([high, low.like(1)]),
                Term::concat([high, low.like(0)]),
            ),
            [high, low] if high.value().is_some() && low.picks_constant() => {
                low.map_arms(|arm| Term::concat([high, arm]))
            }
            _ => Term::intern(Op::Concat, width, &joined),
        }
    }

    /// The one term that this one and the bits just below it were cut from, if there is one.
    fn rejoin(self, below: Term) -> Option<Term> {
        let width = self.width() + below.width();
        match (self.op(), below.op()) {
            (Op::Const(high), Op::Const(low)) => {
                Some(Term::constant(width, high << below.width() | low))
            }
            // Two pieces of something undef may come from two uses of it.
            (Op::Extract { low }, _) if !self.has(Taint::MAYBE_UNDEF) => {
                let (whole, start) = (self.arg(0), low.checked_sub(below.width())?);
                (whole.extract(start, below.width()) == below).then(|| whole.extract(start, width))
            }
            _ => None,
        }
    }

    pub fn zero_extend(self, width: u32) -> Term {
        match (width - self.width(), self.op()) {
            (0, _) => self,
            (_, Op::Extract { low: 0 })
                if self.arg(0).width() == width
                    && self.arg(0).bounds().high <= mask(self.width()) =>
            {
                self.arg(0)
            }
            (extra, _) => Term::concat([Term::constant(extra, 0), self]),
        }
    }

    pub fn sign_extend(self, width: u32) -> Term {
        let own = self.width();
        match self.op() {
            _ if width == own => self,
            Op::Const(value) => Term::constant(width, signed(value, own) as u128),
            Op::SignExtend => self.arg(0).sign_extend(width),
            _ if self.bounds().high <= mask(own - 1) => self.zero_extend(width),
            _ if own == 1 => {
                self.select(Term::constant(width, u128::MAX), Term::constant(width, 0))
            }
            _ if self.picks_constant() => self.map_arms(|arm| arm.sign_extend(width)),
            _ => Term::intern(Op::SignExtend, width, &[self]),
        }
    }

    /// Truncates or zero-extends.
    pub fn resize(self, width: u32) -> Term {
        if width < self.width() {
            self.truncate(width)
        } else {
            self.zero_extend(width)
        }
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(self, width: u32) -> Term {
        if width < self.width() {
            self.truncate(width)
        } else {
            self.sign_extend(width)
        }
    }

    /// The operand of a zero extension.
    pub fn unextended(self) -> Option<Term> {
        (self.op() == Op::Concat && self.arg(0).value() == Some(0))
            .then(|| Term::concat(self.args().into_iter().skip(1)))
    }
}
