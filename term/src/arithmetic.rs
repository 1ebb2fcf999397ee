//! Sums, products, quotients and shifts. Sums are kept as sorted linear combinations.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::{Args, Binary, Op, Overflow, Term, mask, signed};

/// A constant plus multiples of terms that are not sums themselves.
#[derive(Clone, Debug)]
pub struct Linear {
    pub width: u32,
    pub constant: u128,
    pub multiples: SmallVec<[(Term, u128); 4]>,
}

impl Linear {
    fn zero(width: u32) -> Linear {
        Linear {
            width,
            constant: 0,
            multiples: SmallVec::new(),
        }
    }

    fn plus(mut self, term: Term, factor: u128) -> Linear {
        let mask = mask(self.width);
        match term.op() {
            Op::Const(value) => {
                self.constant = self.constant.wrapping_add(value.wrapping_mul(factor)) & mask;
            }
            Op::Sum => {
                return term
                    .args()
                    .into_iter()
                    .fold(self, |sum, arg| sum.plus(arg, factor));
            }
            Op::Scale(inner) => return self.plus(term.arg(0), inner.wrapping_mul(factor)),
            _ => match self
                .multiples
                .binary_search_by_key(&term, |multiple| multiple.0)
            {
                Ok(at) => self.multiples[at].1 = self.multiples[at].1.wrapping_add(factor) & mask,
                Err(at) => self.multiples.insert(at, (term, factor & mask)),
            },
        }
        self
    }

    pub fn build(&self) -> Term {
        let multiples = self.multiples.iter().filter(|(_, factor)| *factor != 0);
        if self.width == 1 {
            let constant = Term::constant(1, self.constant);
            return multiples.fold(constant, |sum, (term, _)| sum ^ *term);
        }
        let scaled = |&(term, factor): &(Term, u128)| match factor {
            1 => term,
            _ => Term::intern(Op::Scale(factor), self.width, &[term]),
        };
        let mut args: Args = multiples.map(scaled).collect();
        if self.constant != 0 || args.is_empty() {
            args.push(Term::constant(self.width, self.constant));
        }
        match args[..] {
            [only] => only,
            _ => Term::intern(Op::Sum, self.width, &args),
        }
    }
}

impl Term {
    pub fn linear(self) -> Linear {
        Linear::zero(self.width()).plus(self, 1)
    }

    pub(super) fn sum(width: u32, terms: &[Term]) -> Term {
        terms
            .iter()
            .fold(Linear::zero(width), |sum, &term| sum.plus(term, 1))
            .build()
    }

    pub fn scale(self, factor: u128) -> Term {
        Linear::zero(self.width()).plus(self, factor).build()
    }

    /// This address, moved by a constant.
    pub fn offset(self, bytes: u64) -> Term {
        if bytes == 0 {
            self
        } else {
            self + Term::word(bytes)
        }
    }

    pub fn binary(self, op: Binary, rhs: Term) -> Term {
        let width = self.width();
        let Some(amount) = rhs.value() else {
            return Term::intern(Op::Binary(op), width, &[self, rhs]);
        };
        let shift = amount.min(width.into()) as u32;
        match (op, self.value()) {
            (Binary::Shl | Binary::LShr, _) if shift == width => self.like(0),
            (Binary::Shl, _) => self.scale(1 << shift),
            (Binary::LShr, _) => self.extract(shift, width - shift).zero_extend(width),
            (Binary::AShr, _) => {
                let shift = shift.min(width - 1);
                self.extract(shift, width - shift).sign_extend(width)
            }
            (_, Some(dividend)) => self.like(divide(op, dividend, amount, width)),
            (Binary::UDiv, _) if amount.is_power_of_two() => {
                self.binary(Binary::LShr, self.like(amount.trailing_zeros().into()))
            }
            (Binary::URem, _) if amount.is_power_of_two() => self & self.like(amount - 1),
            _ => Term::intern(Op::Binary(op), width, &[self, rhs]),
        }
    }

    /// Whether the exact result of an operation on this term and `rhs` does not fit the width.
    pub fn overflows(self, operation: Overflow, rhs: Term) -> Term {
        let width = self.width();
        let (max, signed_max) = (mask(width), mask(width - 1));
        let fits = |exact: Option<i128>| exact.is_some_and(|n| signed(n as u128, width) == n);
        let within = |limit, exact: Option<u128>| exact.is_some_and(|n| n <= limit);
        let (left, right) = (self.bounds().high, rhs.bounds().high);
        let never = match operation {
            Overflow::UnsignedAdd => within(max, left.checked_add(right)),
            Overflow::UnsignedMul => within(max, left.checked_mul(right)),
            Overflow::SignedAdd => {
                within(signed_max, left.checked_add(right)) || left.min(right) == 0
            }
            Overflow::SignedSub => left.max(right) <= signed_max || right == 0 || self == rhs,
            Overflow::SignedMul => within(signed_max, left.checked_mul(right)),
        };
        if never {
            return Term::boolean(false);
        }
        if self.value().is_some() && operation != Overflow::SignedSub && rhs.value().is_none() {
            return rhs.overflows(operation, self);
        }
        let Some(constant) = rhs.value() else {
            let swap = operation != Overflow::SignedSub && rhs < self;
            let args = if swap { [rhs, self] } else { [self, rhs] };
            return Term::intern(Op::Overflows(operation), 1, &args);
        };
        // Against a constant, overflow is a range check, which known facts can often settle.
        let (step, top) = (signed(constant, width), signed_max as i128);
        let number = |n: i128| self.like(n as u128);
        let outside = |low: i128, high: i128| self.slt(number(low)) | number(high).slt(self);
        match operation {
            Overflow::UnsignedAdd => self.like(max - constant).ult(self),
            Overflow::UnsignedMul => self.like(max / constant).ult(self),
            Overflow::SignedAdd => outside(!top - step.min(0), top - step.max(0)),
            Overflow::SignedSub => outside(!top + step.max(0), top + step.min(0)),
            Overflow::SignedMul if step > 0 => outside(!top / step, top / step),
            Overflow::SignedMul => match self.value() {
                Some(value) => Term::boolean(!fits(signed(value, width).checked_mul(step))),
                None => Term::intern(Op::Overflows(operation), 1, &[self, rhs]),
            },
        }
    }
}

fn divide(op: Binary, dividend: u128, divisor: u128, width: u32) -> u128 {
    let (top, bottom) = (signed(dividend, width), signed(divisor, width));
    match op {
        Binary::UDiv => dividend.checked_div(divisor).unwrap_or(u128::MAX),
        Binary::SDiv if divisor == 0 => [u128::MAX, 1][usize::from(top < 0)],
        Binary::SDiv => top.wrapping_div(bottom) as u128,
        _ if divisor == 0 => dividend,
        Binary::URem => dividend % divisor,
        _ => top.wrapping_rem(bottom) as u128,
    }
}

impl Add for Term {
    type Output = Term;
    fn add(self, rhs: Term) -> Term {
        self.linear().plus(rhs, 1).build()
    }
}

impl Sub for Term {
    type Output = Term;
    fn sub(self, rhs: Term) -> Term {
        self.linear().plus(rhs, u128::MAX).build()
    }
}

impl Neg for Term {
    type Output = Term;
    fn neg(self) -> Term {
        self.scale(u128::MAX)
    }
}

impl Mul for Term {
    type Output = Term;
    fn mul(self, rhs: Term) -> Term {
        let (mut factor, mut args) = (1u128, Args::new());
        let mut pending = vec![self, rhs];
        while let Some(term) = pending.pop() {
            match term.op() {
                Op::Const(value) => factor = factor.wrapping_mul(value),
                Op::Scale(value) => {
                    factor = factor.wrapping_mul(value);
                    pending.push(term.arg(0));
                }
                // Repeated squaring would double the list each time.
                Op::Product if term.args().len() < 4 => pending.extend(term.args()),
                _ => args.push(term),
            }
        }
        args.sort();
        match args[..] {
            [] => self.like(factor),
            [only] => only.scale(factor),
            _ => Term::intern(Op::Product, self.width(), &args).scale(factor),
        }
    }
}
