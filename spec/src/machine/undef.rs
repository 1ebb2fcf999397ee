//! **[value.undef]** Freezing, and the uses of values that may be undef.
//!
//! What is known to be undef is a fresh symbol at each use. But a proof also meets values of which it
//! cannot tell: what an unopened callee returns or leaves in memory, and what a merge stands for. Such
//! an unknown stands for one use. That needs no care, as the source can make the same choice. A second
//! use within one value needs an unknown of its own, and so does freezing.

use std::ops::Range;

use super::{Facts, Machine, Outcome};
use crate::term::{Op, Role, Scalar, Substitution, Symbol, Taint, Term};

/// Whether `term` is a read that may have seen undef bytes, or a result that may be undef.
fn may_be_undef(term: Term) -> bool {
    match term.op() {
        Op::Symbol(symbol) => symbol.role == Role::MaybeUndef,
        Op::Read(_) => matches!(
            term.arg(0).role(),
            Some(Role::Memory {
                maybe_undef: true,
                ..
            })
        ),
        _ => false,
    }
}

fn doubtful_parts(term: Term) -> Vec<Term> {
    term.parts(Taint::MAYBE_UNDEF, may_be_undef)
}

/// The term as a second use sees it. It is not undef if the two are equal.
pub(super) fn other_use(term: Term) -> Term {
    let twin = |part: Term| {
        let symbol = Symbol::new("other-use", part.id().into(), Role::MaybeUndef);
        (part, symbol.of_width(part.width()))
    };
    term.substitute(&doubtful_parts(term).into_iter().map(twin).collect())
}

/// Some bits of an unknown that may be undef.
struct Use {
    part: Term,
    bits: Range<u32>,
}

impl Use {
    /// The uses that the bits of `term` are made of. Addresses and conditions only pick among them.
    fn all_in(term: Term) -> Vec<Use> {
        let (mut uses, mut arms) = (Vec::new(), vec![term]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(term) = arms.pop() {
            if !term.has(Taint::MAYBE_UNDEF) || !seen.insert(term) {
                continue;
            }
            let mut note = |part, low| {
                let bits = low..low + term.width();
                uses.push(Use { part, bits })
            };
            match term.op() {
                _ if may_be_undef(term) => note(term, 0),
                Op::Extract { low } if may_be_undef(term.arg(0)) => note(term.arg(0), low),
                Op::Read(_) => {}
                Op::Ite => arms.extend([term.arg(1), term.arg(2)]),
                _ => arms.extend(term.args()),
            }
        }
        uses
    }

    /// When the two are uses of the same bit.
    fn meets(&self, other: &Use) -> Term {
        let overlap = self.bits.start < other.bits.end && other.bits.start < self.bits.end;
        Term::boolean(overlap) & is_same_use(self.part, other.part)
    }
}

/// When two parts are the same unknown, as reads of one byte are however its address is written.
fn is_same_use(own: Term, other: Term) -> Term {
    match own.op() {
        Op::Read(_) if own.op() == other.op() && own.arg(0) == other.arg(0) => {
            own.arg(1).equals(other.arg(1))
        }
        _ => Term::boolean(own == other),
    }
}

/// Whether two values are made from the same bits of something that may be undef. What relates them
/// then holds of one use, and not of the next.
pub fn share_a_use(first: Term, second: Term) -> bool {
    let (earlier, later) = (Use::all_in(first), Use::all_in(second));
    earlier
        .iter()
        .any(|own| later.iter().any(|other| own.meets(other).is_true()))
}

fn use_again(part: Term) -> Term {
    Symbol::fresh("again", Role::MaybeUndef).of_width(part.width())
}

impl Facts {
    /// Whether every use of `bits` is known to be the same, as far as unknowns go.
    pub fn rules_out_undef(&self, bits: Term) -> bool {
        !bits.has(Taint::MAYBE_UNDEF) || self.truth(bits.equals(other_use(bits))) == Some(true)
    }
}

impl Machine<'_, '_> {
    /// Gives `second` its own use of whatever it shares with `first` that may be undef.
    pub(super) fn apart_from_use(&self, first: Term, second: Scalar) -> Scalar {
        self.set_apart(first, second, || {
            let earlier = doubtful_parts(first);
            let later = [second.bits, second.poison]
                .into_iter()
                .flat_map(doubtful_parts);
            let is_shared = |part| Term::any(earlier.iter().map(|&it| is_same_use(it, part)));
            later.map(|part| (part, is_shared(part))).collect()
        })
    }

    /// The same among the bytes or lanes that a value was put together from. The `address` that they
    /// were read at is not undef.
    pub(super) fn with_parts_apart(&self, value: Scalar, address: Option<Term>) -> Scalar {
        if value.bits.op() != Op::Concat || !value.bits.has(Taint::MAYBE_UNDEF) {
            return value;
        }
        let defined = address.map(doubtful_parts).unwrap_or_default();
        let uses = |piece| {
            let mut uses = Use::all_in(piece);
            uses.retain(|it| !defined.contains(&it.part));
            uses
        };
        let joined = value.bits.args().into_iter().reduce(|first, second| {
            let second = self.set_apart(first, Scalar::defined(second), || {
                let earlier = uses(first);
                let is_shared = |later: &Use| Term::any(earlier.iter().map(|it| it.meets(later)));
                let shared = uses(second).into_iter().map(|it| (it.part, is_shared(&it)));
                shared.collect()
            });
            Term::concat([first, second.bits])
        });
        value.with_bits(joined.unwrap_or(value.bits))
    }

    /// Two uses may differ in the target. The source may let them differ in the same way or not at
    /// all, and follows the target where that has combined the same terms.
    ///
    /// `shared` gives parts of `second`, each with the condition under which `first` uses it too.
    fn set_apart(
        &self,
        first: Term,
        second: Scalar,
        shared: impl FnOnce() -> Vec<(Term, Term)>,
    ) -> Scalar {
        let is_doubtful = |term: Term| term.has(Taint::MAYBE_UNDEF);
        if !is_doubtful(first) || !(is_doubtful(second.bits) || is_doubtful(second.poison)) {
            return second;
        }
        let mut known = self.world.second_uses.borrow_mut();
        let anew = known.entry((first, second.bits)).or_default();
        if !self.is_source() {
            let shared = shared();
            for &(part, _) in &shared {
                let when = Term::any(shared.iter().filter(|it| it.0 == part).map(|it| it.1));
                if !when.is_false() && !self.facts.rules_out_undef(part) {
                    anew.entry(part)
                        .or_insert_with(|| when.select(use_again(part), part));
                }
            }
        }
        second.map(|term| term.substitute(anew))
    }

    /// Whether this use of `bits` could have been another value. The run forks on that.
    pub(super) fn decide_undef(&mut self, bits: Term) -> Outcome<bool> {
        Ok(bits.has(Taint::MAYBE_UNDEF) && !self.decide(bits.equals(other_use(bits)))?)
    }

    pub(super) fn freeze(&mut self, value: Scalar) -> Outcome<Scalar> {
        let mut expected = self.state.log.expected_freezes.iter();
        if let Some(&(_, frozen)) = expected.find(|(operand, _)| *operand == value) {
            return Ok(frozen);
        }
        let is_undef = self.decide_undef(value.bits)?;
        let mut pick = |width| match self.next_index() {
            index if self.is_source() => Symbol::new("chosen", index, Role::Choice).of_width(width),
            index => self.world.unknown("frozen", index, width),
        };
        let arbitrary = pick(value.bits.width());
        let undefs = value.bits.undefs().into_iter().chain(value.poison.undefs());
        let picks: Substitution = undefs.map(|undef| (undef, pick(undef.width()))).collect();
        let picked = value.map(|term| term.substitute(&picks));
        let bits = match is_undef {
            // It may be undef only in part, so the source does not get to choose.
            true if self.is_source() => {
                Symbol::fresh("frozen", Role::Any).of_width(arbitrary.width())
            }
            true => arbitrary,
            false => picked.bits,
        };
        let frozen = Scalar::pointer(picked.poison.select(arbitrary, bits), value.origin);
        self.state.log.freezes.push((value, frozen));
        Ok(frozen)
    }
}
