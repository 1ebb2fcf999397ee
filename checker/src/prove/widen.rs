//! Proposing one pair that stands for two of the same shape.
//!
//! Where the two differ, a new variable takes the place of both terms, and the same two terms get the
//! same variable everywhere. That is how equalities between the source and the target survive a merge.

use std::cmp::Reverse;

use relive_term::{Rewriter, Substitution, Taint, Term};

use super::Advice;
use super::generalise::Generalisation;
use super::invariant::common_facts;
use crate::budget::Exhausted;
use crate::kernel::{Guess, Induction, PairId, Refusal, Special};

pub(super) enum Widening {
    /// The new pair is this instance of the known one.
    Covered(Substitution),
    Wider(Guess),
    Apart,
}

/// A pair that the proof has, beside a new one.
pub(super) struct Merger<'m, 'e, 'a> {
    pub induction: &'m Induction<'e, 'a>,
    pub known: Special<'m, 'a>,
    pub new: Special<'m, 'a>,
    /// What held at the last merge before the known pair.
    pub guesses: &'m [Term],
    pub advice: Advice,
}

fn size(term: Term) -> usize {
    let mut count = 0;
    Term::walk([term], |_| {
        count += 1;
        count < 50
    });
    count
}

impl<'m, 'e, 'a> Merger<'m, 'e, 'a> {
    pub(super) fn new(
        induction: &'m Induction<'e, 'a>,
        [known, new]: [PairId; 2],
        guesses: &'m [Term],
        advice: Advice,
    ) -> Result<Self, Refusal<'a>> {
        let (known, new) = (induction.special(known)?, induction.special(new)?);
        Ok(Merger {
            induction,
            known,
            new,
            guesses,
            advice,
        })
    }

    /// The known and the new term at a place.
    fn terms(&self, place: usize) -> (Term, Term) {
        (
            self.known.outline.form.terms[place],
            self.new.outline.form.terms[place],
        )
    }

    fn is_origin(&self, place: usize) -> bool {
        self.new.outline.form.origins.contains(&place)
    }

    fn are_equal(
        &self,
        special: &Special<'_, 'a>,
        one: Term,
        other: Term,
    ) -> Result<bool, Exhausted> {
        let claim = special.pair.facts.simplify(one.equals(other));
        Ok(!claim.is_false()
            && self
                .induction
                .counterexample(special.pair, claim)?
                .is_none())
    }

    /// Finds whether the new pair is an instance of the known one and, if it is not and `widens`, a pair
    /// that both are instances of.
    pub(super) fn widen(&self, widens: bool) -> Result<Widening, Exhausted> {
        let (known, new) = (&self.known, &self.new);
        let mut general = Generalisation::new(known, new);
        let mut differing = self.differing(&general.to_new, if widens { usize::MAX } else { 1 })?;
        if !widens && !differing.is_empty() {
            return Ok(Widening::Apart);
        }
        differing.sort_by_cached_key(|&place| {
            let (old, value) = self.terms(place);
            (
                size(old).min(size(value)) > 1,
                Reverse(old.width()),
                size(old) + size(value),
            )
        });
        let mut terms: Vec<Option<Term>> = vec![None; known.outline.form.terms.len()];
        for (rank, &place) in differing.iter().enumerate() {
            let (old, value) = self.terms(place);
            terms[place] = match self.twin(&differing[..rank], place)? {
                Some(twin) => terms[twin],
                None => general.express(old, value, self.is_origin(place)),
            };
            if terms[place].is_none() {
                log::trace!(
                    "apart at {:?}: {old:?} and {value:?}",
                    known.pair.position()
                );
                return Ok(Widening::Apart);
            }
        }
        let old = known.outline.form.terms.iter();
        let pattern: Vec<Term> = old
            .zip(&terms)
            .map(|(old, new)| new.unwrap_or(*old))
            .collect();
        let facts = common_facts(self, &general, &pattern)?;
        let keeps_facts = known.pair.facts.list().iter().all(|it| facts.contains(it));
        Ok(
            if differing.is_empty() && keeps_facts && new.has_layout_of(known.pair) {
                Widening::Covered(general.to_new)
            } else if widens {
                log::trace!(
                    "widened at {:?} to {pattern:?} under {facts:?}",
                    known.pair.position()
                );
                let instances = [general.to_known, general.to_new];
                Widening::Wider(Guess {
                    terms,
                    facts,
                    instances,
                })
            } else {
                Widening::Apart
            },
        )
    }

    /// The first `most` places at which `by` does not turn the known term into the new one.
    fn differing(&self, by: &Substitution, most: usize) -> Result<Vec<usize>, Exhausted> {
        let mut instantiate = Rewriter::new(|term| by.get(&term).copied());
        let mut simplifier = self.new.pair.facts.simplifier();
        let mut differing = Vec::new();
        for place in 0..self.known.outline.form.terms.len() {
            let (old, value) = self.terms(place);
            if old == value || differing.len() == most {
                continue;
            }
            let instance = instantiate.rewrite_once(old);
            let asks = self.advice == Advice::Thorough && self.new.is_comparable(place, instance);
            let is_same = instance == value
                || simplifier.rewrite(instance) == value
                || (asks && self.are_equal(&self.new, instance, value)?);
            differing.extend((!is_same).then_some(place));
        }
        Ok(differing)
    }

    /// An earlier place, of the other side, whose terms are written differently but are equal.
    fn twin(&self, earlier: &[usize], place: usize) -> Result<Option<usize>, Exhausted> {
        let is_source = |place: usize| place < self.known.outline.form.source_len;
        let is_plain = |place: usize| {
            let (old, value) = self.terms(place);
            let is_tainted = |term: Term| term.has(Taint::MAYBE_UNDEF.complement());
            old.width() > 0 && !self.is_origin(place) && !is_tainted(old) && !is_tainted(value)
        };
        let (old, value) = self.terms(place);
        let is_repeated = || {
            earlier
                .iter()
                .any(|&other| self.terms(other) == (old, value))
        };
        if self.advice == Advice::Quick || !is_plain(place) || is_repeated() {
            return Ok(None);
        }
        for &other in earlier {
            let (their_old, their_value) = self.terms(other);
            if is_source(other) != is_source(place)
                && is_plain(other)
                && their_old.width() == old.width()
                && self.are_equal(&self.known, old, their_old)?
                && self.are_equal(&self.new, value, their_value)?
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}
