//! Comparisons. Where one operand is constant, it ends up on the right.

use super::{Op, Owner, Role, Sort, Term, by, mask, signed};

impl Term {
    /// Whether two bit vectors are equal.
    pub fn equals(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        let (left, right) = (self.bounds(), rhs.bounds());
        let is_window = |term: Term| term.role() == Some(Role::Window);
        if self == rhs {
            return by("eq.itself", Term::boolean(true));
        } else if left.high < right.low || right.high < left.low {
            return by("eq.ranges", Term::boolean(false));
        } else if is_window(self) && is_window(rhs) {
            return by("eq.windows", Term::boolean(false));
        } else if width == 1 {
            return by("eq.boolean", !(self ^ rhs));
        } else if in_different_globals(self, 1, rhs, 1) {
            return by("eq.globals", Term::boolean(false));
        }
        // Cancel what the sides have in common, and give the first unknown a positive factor.
        let mut difference = (self - rhs).linear();
        let Some(&(_, first)) = difference.multiples.first() else {
            return by("eq.cancel", Term::boolean(difference.constant == 0));
        };
        if signed(first, width) < 0 {
            difference = by("eq.negate", (rhs - self).linear());
        }
        let mut positive = difference.clone();
        positive.constant = 0;
        positive
            .multiples
            .retain(|(_, factor)| signed(*factor, width) > 0 || *factor == first);
        let lhs = positive.build();
        let rhs = lhs - difference.build();
        match (lhs.op(), rhs.value()) {
            (Op::Ite, Some(_)) if lhs.has_constant_arm() => {
                by("eq.arms", lhs.map_arms(|arm| arm.equals(rhs)))
            }
            (Op::Concat, Some(value)) if lhs.unextended().is_some() => {
                let inner = lhs.unextended().unwrap_or(lhs);
                let fits = Term::boolean(value <= mask(inner.width()));
                by("eq.zext", fits & inner.equals(inner.like(value)))
            }
            (Op::SignExtend, Some(value)) => {
                let narrow = lhs.arg(0).like(value);
                let fits = narrow.sign_extend(width).equals(rhs);
                by("eq.sext", fits & lhs.arg(0).equals(narrow))
            }
            _ => by(
                "eq.rearrange",
                Term::intern(Op::Eq, Sort::BOOLEAN, &[lhs, rhs]),
            ),
        }
    }

    /// Whether no bit is set.
    pub fn is_zero(self) -> Term {
        self.equals(self.like(0))
    }

    /// Whether the highest bit is set.
    pub fn is_negative(self) -> Term {
        self.slt(self.like(0))
    }

    /// Unsigned "less than".
    pub fn ult(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        let (left, right) = (self.bounds(), rhs.bounds());
        if self == rhs {
            return by("ult.itself", Term::boolean(false));
        } else if left.low >= right.high {
            return by("ult.never", Term::boolean(false));
        } else if left.high < right.low {
            return by("ult.always", Term::boolean(true));
        }
        match (self.value(), rhs.value(), self.unextended()) {
            _ if width == 1 => by("ult.boolean", !self & rhs),
            (Some(value), ..) => by("ult.swap", !rhs.ult(rhs.like(value + 1))),
            (_, Some(1), _) => by("ult.one", self.is_zero()),
            (_, Some(_), _) if self.has_constant_arm() => {
                by("ult.arms", self.map_arms(|arm| arm.ult(rhs)))
            }
            (_, Some(value), Some(inner)) => by("ult.zext", inner.ult(inner.like(value))),
            _ => Term::intern(Op::Ult, Sort::BOOLEAN, &[self, rhs]),
        }
    }

    /// Unsigned "at most".
    pub fn ule(self, rhs: Term) -> Term {
        !rhs.ult(self)
    }

    /// Signed "less than".
    pub fn slt(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        let top = mask(width - 1);
        let sign = |term: Term| match term.bounds() {
            bounds if bounds.high <= top => Some(false),
            bounds if bounds.low > top => Some(true),
            _ => None,
        };
        match (sign(self), sign(rhs)) {
            (Some(left), Some(right)) if left == right => {
                return by("slt.same-sign", self.ult(rhs));
            }
            (Some(left), Some(_)) => return by("slt.signs-differ", Term::boolean(left)),
            _ => {}
        }
        match (self.value(), rhs.value()) {
            _ if self == rhs => by("slt.itself", Term::boolean(false)),
            _ if width == 1 => by("slt.boolean", self & !rhs),
            (Some(value), _) if value == top => by("slt.greatest", Term::boolean(false)),
            (Some(value), _) => by("slt.swap", !rhs.slt(rhs.like(value.wrapping_add(1)))),
            (_, Some(value)) if value == top + 1 => by("slt.least", Term::boolean(false)),
            (_, Some(_)) if self.has_constant_arm() => {
                by("slt.arms", self.map_arms(|arm| arm.slt(rhs)))
            }
            (_, Some(value)) if self.op() == Op::SignExtend => {
                let narrow = self.arg(0).like(value);
                if narrow.sign_extend(width) == rhs {
                    by("slt.sext", self.arg(0).slt(narrow))
                } else {
                    by("slt.beyond-sext", Term::boolean(signed(value, width) > 0))
                }
            }
            _ => Term::intern(Op::Slt, Sort::BOOLEAN, &[self, rhs]),
        }
    }

    /// Whether the `size` bytes at this address and the `other_size` bytes at `other` are disjoint.
    pub fn apart_from(self, size: Term, other: Term, other_size: Term) -> Term {
        if let (Some(size), Some(other_size)) = (size.as_word(), other_size.as_word())
            && in_different_globals(self, size, other, other_size)
        {
            return by("apart.globals", Term::boolean(true));
        }
        size.is_zero()
            | other_size.is_zero()
            | (size.ule(other - self) & other_size.ule(self - other))
    }

    pub(super) fn has_constant_arm(self) -> bool {
        self.op() == Op::Ite && (self.arg(1).value().is_some() || self.arg(2).value().is_some())
    }
}

/// Whether two ranges plainly lie inside two different globals.
fn in_different_globals(first: Term, size: u64, second: Term, second_size: u64) -> bool {
    let global = |address: Term, len: u64| {
        let (base, offset) = match (address.op(), &address.args()[..]) {
            (Op::Sum, &[base, offset]) => (base, offset.as_word()?),
            _ => (address, 0),
        };
        let symbol = base.symbol()?;
        let Role::Address {
            owner: Owner::Global,
            size,
            ..
        } = symbol.role
        else {
            return None;
        };
        (offset.checked_add(len)? <= size).then_some(symbol.index)
    };
    global(first, size).is_some_and(|one| global(second, second_size).is_some_and(|two| one != two))
}
