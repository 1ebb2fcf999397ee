//! Boolean and bitwise operators, and if-then-else.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::{Args, Op, Term, mask};

/// Longer lists of operands are not merged into their parent, which keeps a long chain linear.
const FLATTEN_UP_TO: usize = 64;

/// Flattens and sorts the operands of an associative operator, and combines their constants.
fn gather(
    op: Op,
    terms: impl IntoIterator<Item = Term>,
    mut constant: u128,
    combine: fn(u128, u128) -> u128,
) -> (Args, u128) {
    let mut args = Args::new();
    for term in terms {
        let nested = Some(term).filter(|term| term.op() == op).map(Term::args);
        let nested = nested.filter(|args| args.len() <= FLATTEN_UP_TO);
        for term in nested.unwrap_or_else(|| Args::from_slice(&[term])) {
            match term.value() {
                Some(value) => constant = combine(constant, value),
                None => args.push(term),
            }
        }
    }
    args.sort();
    (args, constant)
}

fn finish(op: Op, width: u32, mut args: Args, constant: u128, neutral: u128) -> Term {
    if constant != neutral || args.is_empty() {
        args.push(Term::constant(width, constant));
    }
    match args[..] {
        [only] => only,
        _ => Term::intern(op, width, &args),
    }
}

impl Term {
    /// The conjunction of Booleans.
    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        let (mut args, constant) = gather(Op::And, terms, 1, u128::bitand);
        args.dedup();
        let holds = |term: &Term| args.binary_search(term).is_ok();
        let denied = |term: &Term| {
            term.op() == Op::Not && {
                let inner = term.arg(0);
                holds(&inner) || (inner.op() == Op::And && inner.args().iter().all(holds))
            }
        };
        if constant == 0 || args.iter().any(denied) {
            return Term::boolean(false);
        }
        finish(Op::And, 1, args, 1, 1)
    }

    /// The disjunction of Booleans.
    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        !Term::all(terms.into_iter().map(Term::not))
    }

    pub fn implies(self, conclusion: Term) -> Term {
        !(self & !conclusion)
    }

    /// `yes` if this Boolean holds, and otherwise `no`.
    pub fn select(self, yes: Term, no: Term) -> Term {
        let under = |branch: Term, side: usize| match branch.op() {
            Op::Ite if branch.arg(0) == self => branch.arg(side),
            _ => branch,
        };
        match self.truth() {
            Some(true) => return yes,
            Some(false) => return no,
            None if self.op() == Op::Not => return self.arg(0).select(no, yes),
            None => {}
        }
        let (yes, no) = (under(yes, 1), under(no, 2));
        let width = yes.width();
        match (yes.value(), no.value()) {
            _ if yes == no => yes,
            (Some(1), _) if width == 1 => self | no,
            (Some(0), _) if width == 1 => !self & no,
            (_, Some(1)) if width == 1 => !self | yes,
            (_, Some(0)) if width == 1 => self & yes,
            _ => Term::intern(Op::Ite, width, &[self, yes, no]),
        }
    }

    /// Whether this is a choice between two constants, into which an operation can move.
    pub(super) fn picks_constant(self) -> bool {
        self.op() == Op::Ite && self.arg(1).value().is_some() && self.arg(2).value().is_some()
    }

    /// Applies `operation` to both arms of an if-then-else.
    pub(super) fn map_arms(self, operation: impl Fn(Term) -> Term) -> Term {
        self.arg(0)
            .select(operation(self.arg(1)), operation(self.arg(2)))
    }
}

impl Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        match self.op() {
            Op::Const(value) => self.like(!value),
            Op::Not => self.arg(0),
            _ if self.width() == 1 => Term::intern(Op::Not, 1, &[self]),
            _ => self.like(u128::MAX) - self,
        }
    }
}

impl BitAnd for Term {
    type Output = Term;
    fn bitand(self, rhs: Term) -> Term {
        let width = self.width();
        if width == 1 {
            return Term::all([self, rhs]);
        }
        let (mut args, constant) = gather(Op::And, [self, rhs], mask(width), u128::bitand);
        args.dedup();
        match args[..] {
            _ if constant == 0 => self.like(0),
            [only] if only.picks_constant() => only.map_arms(|arm| arm & arm.like(constant)),
            // A mask of the low bits is a truncation.
            [only] if constant & constant.wrapping_add(1) == 0 => {
                only.extract(0, constant.count_ones()).zero_extend(width)
            }
            _ => finish(Op::And, width, args, constant, mask(width)),
        }
    }
}

impl BitOr for Term {
    type Output = Term;
    fn bitor(self, rhs: Term) -> Term {
        let width = self.width();
        if width == 1 {
            return Term::any([self, rhs]);
        }
        // Without common bits, as in `or disjoint`, it is a sum.
        let below = |a: Term, b: Term| a.bounds().high <= mask(b.bounds().trailing_zeros);
        if below(self, rhs) || below(rhs, self) {
            return self + rhs;
        }
        let (mut args, constant) = gather(Op::Or, [self, rhs], 0, u128::bitor);
        args.dedup();
        if constant == mask(width) {
            return self.like(constant);
        }
        finish(Op::Or, width, args, constant, 0)
    }
}

impl BitXor for Term {
    type Output = Term;
    fn bitxor(self, rhs: Term) -> Term {
        let width = self.width();
        if self.op() == Op::Not {
            return !(self.arg(0) ^ rhs);
        }
        if rhs.op() == Op::Not {
            return !(self ^ rhs.arg(0));
        }
        let (all, constant) = gather(Op::Xor, [self, rhs], 0, u128::bitxor);
        let odd = all.chunk_by(Term::eq).filter(|run| run.len() % 2 == 1);
        let args: Args = odd.map(|run| run[0]).collect();
        if constant == mask(width) {
            return !finish(Op::Xor, width, args, 0, 0);
        }
        finish(Op::Xor, width, args, constant, 0)
    }
}
