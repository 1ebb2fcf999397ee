//! Merging two pairs of the same shape into one that stands for both.
//!
//! A pair stands for all its instances: whatever its unknowns are replaced by, as far as its facts
//! and their roles allow. Where two pairs differ, a new unknown takes the place of both terms, and
//! the same two terms get the same unknown everywhere. That is how equalities between the source
//! and the target survive a merge. Every guess is checked by substituting back.

use std::hash::{Hash, Hasher};

use relive_spec::machine::Visitor;
use relive_term::{Rewriter, Role, Substitution, Symbol, Taint, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::generalise::{Generalisation, is_variable, variables};
use super::pair::Pair;
use crate::budget::Exhausted;

/// The terms of a pair, in the order of its shape.
#[derive(Clone, Default)]
pub(super) struct Flat {
    pub terms: Vec<Term>,
    /// How many of them are the source's.
    pub source_len: usize,
    origins: FxHashSet<usize>,
    /// How many distinct parts they have, which is what comparing them costs.
    pub weight: u64,
}

#[derive(Default)]
struct Flattener {
    shape: Vec<u8>,
    flat: Flat,
}

impl Hasher for Flattener {
    fn write(&mut self, bytes: &[u8]) {
        self.shape.extend(bytes);
    }

    fn finish(&self) -> u64 {
        self.shape.len() as u64
    }
}

impl Visitor for Flattener {
    fn shape(&mut self, part: impl Hash) {
        part.hash(self);
    }

    fn term(&mut self, term: &mut Term) {
        // Uses of undef are numbered by their place, so that equal shapes have equal terms.
        let renamed = term.undefs().into_iter().enumerate().map(|(index, undef)| {
            (
                undef,
                Symbol::new(
                    "kept-undef",
                    (self.flat.terms.len() << 16 | index) as u64,
                    Role::Undef,
                )
                .of_width(undef.width()),
            )
        });
        self.flat.terms.push(term.substitute(&renamed.collect()));
    }

    fn origin(&mut self, origin: &mut Term) {
        self.shape(relive_spec::machine::ObjectId::of(*origin));
        self.flat.origins.insert(self.flat.terms.len());
        self.flat.terms.push(*origin);
    }
}

struct Filler<I>(I);

impl<I: Iterator<Item = Option<Term>>> Visitor for Filler<I> {
    fn term(&mut self, term: &mut Term) {
        *term = self.0.next().flatten().unwrap_or(*term);
    }
}

impl Flat {
    /// The pair's shape and terms, as they are.
    pub(super) fn raw(pair: &mut Pair<'_>) -> (Vec<u8>, Flat) {
        let mut flattener = Flattener::default();
        pair.source.visit(&mut flattener);
        flattener.flat.source_len = flattener.flat.terms.len();
        pair.target.visit(&mut flattener);
        flattener.shape((&pair.images, &pair.room, &pair.source.together));
        (flattener.shape, flattener.flat)
    }

    /// The same, after simplifying the terms by the facts and dropping the facts about other things.
    pub(super) fn of(pair: &mut Pair<'_>) -> (Vec<u8>, Flat) {
        if !pair.facts.list().is_empty() {
            let mut simplifier = pair.facts.simplifier();
            pair.source.map_terms(|term| simplifier.rewrite(term));
            pair.target.map_terms(|term| simplifier.rewrite(term));
        }
        let (shape, mut flat) = Flat::raw(pair);
        Term::walk(flat.terms.iter().copied(), |_| {
            flat.weight += 1;
            true
        });
        let live = variables(flat.terms.iter().copied());
        let relevant: Vec<Term> = pair
            .facts
            .list()
            .iter()
            .copied()
            .filter(|&fact| variables([fact]).is_subset(&live))
            .collect();
        if relevant.len() < pair.facts.list().len() {
            pair.facts = relevant.into_iter().collect();
        }
        (shape, flat)
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }
}

pub(super) enum Widening<'a> {
    /// The new pair is an instance of the known one.
    Covered,
    /// Both are instances of this one.
    Wider(Box<Pair<'a>>),
    Apart,
}

fn size(term: Term) -> usize {
    let mut count = 0;
    Term::walk([term], |_| {
        count += 1;
        count < 50
    });
    count
}

/// The addresses of escaped objects, unless an integer may stand for the same address as that of an
/// object which shares the slot and has yet to escape.
fn public_addresses(pairs: [&Pair<'_>; 2]) -> Vec<Term> {
    let (mut public, mut private) = (Vec::new(), Vec::new());
    for source in pairs.map(|pair| &pair.source) {
        for (&id, object) in &source.objects {
            match source.window_on(id) {
                Some(window) if !window.is_frame => public.push(object.base),
                _ if object.exposed => private.extend(object.base.local_addresses()),
                _ => {}
            }
        }
    }
    public.retain(|address| !private.contains(address));
    public
}

impl<'a> Engine<'_, 'a> {
    /// Finds whether `new` is an instance of `known` and, if it is not and `widens`, a pair that
    /// both are instances of.
    pub(super) fn widen(
        &self,
        known: (&Pair<'a>, &Flat),
        new: (&Pair<'a>, &Flat),
        widens: bool,
        thorough: bool,
    ) -> Result<Widening<'a>, Exhausted> {
        let slots = || {
            known
                .1
                .terms
                .iter()
                .copied()
                .zip(new.1.terms.iter().copied())
        };
        let mut general = Generalisation {
            to_known: Substitution::default(),
            to_new: variables(slots().filter(|(old, new)| old == new).map(|(old, _)| old))
                .into_iter()
                .map(|same| (same, same))
                .collect(),
            made: Vec::new(),
            expressed: FxHashMap::default(),
            public: public_addresses([known.0, new.0]),
        };
        let mut seen = FxHashSet::default();
        for bare in [true, false] {
            slots()
                .filter(|&(old, new)| old != new && is_variable(old) == bare)
                .for_each(|(old, new)| general.bind(old, new, &mut seen));
        }
        for unbound in variables(known.1.terms.iter().copied()) {
            general.to_new.entry(unbound).or_insert(unbound);
        }

        let moved: Substitution = general
            .to_new
            .iter()
            .filter(|(variable, value)| variable != value)
            .map(|(&variable, &value)| (variable, value))
            .collect();
        let mut instantiate = Rewriter::new(|term| moved.get(&term).copied());
        let mut differing = Vec::new();
        for (index, (old, value)) in slots().enumerate().filter(|(_, (old, new))| old != new) {
            let instance = instantiate.rewrite_once(old);
            let same = instance == value || new.0.facts.simplify(instance) == value;
            let alike = |taint| instance.has(taint) == value.has(taint);
            let comparable = old.width() > 0
                && !new.1.origins.contains(&index)
                && !(instance.has(Taint::UNDEF | Taint::CHOICE)
                    || value.has(Taint::UNDEF | Taint::CHOICE));
            let worth_asking = thorough && comparable && alike(Taint::LOCAL_ADDRESS);
            if !same && (!worth_asking || self.is_possible(new.0, !instance.equals(value))?) {
                if !widens {
                    return Ok(Widening::Apart);
                }
                differing.push(index);
            }
        }
        differing.sort_by_key(|&index| {
            (
                std::cmp::Reverse(known.1.terms[index].width()),
                size(known.1.terms[index]) + size(new.1.terms[index]),
            )
        });
        differing
            .sort_by_key(|&index| size(known.1.terms[index]).min(size(new.1.terms[index])) > 1);
        let mut terms: Vec<Option<Term>> = vec![None; known.1.len()];
        for (rank, &index) in differing.iter().enumerate() {
            let (old, value) = (known.1.terms[index], new.1.terms[index]);
            let twin = if thorough {
                self.equal_slot(&differing[..rank], index, known, new)?
            } else {
                None
            };
            terms[index] = twin.map_or_else(
                || general.express(old, value, new.1.origins.contains(&index)),
                |twin| terms[twin],
            );
            if terms[index].is_none() {
                log::trace!("apart at {:?}: {old:?} and {value:?}", known.0.position());
                return Ok(Widening::Apart);
            }
        }

        let pattern: Vec<Term> = terms
            .iter()
            .zip(&known.1.terms)
            .map(|(new, old)| new.unwrap_or(*old))
            .collect();
        let facts = self.common_facts(&general, &pattern, known.0, new.0, thorough)?;
        let together = known.0.target.together.is_subset(&new.0.target.together);
        let keeps_facts = known.0.facts.list().iter().all(|it| facts.contains(it));
        let is_as_strict = new.0.hosts.iter().all(|(id, allowed)| {
            known
                .0
                .hosts
                .get(id)
                .is_some_and(|known| known.is_subset(allowed))
        });
        if differing.is_empty() && together && keeps_facts && is_as_strict {
            return Ok(Widening::Covered);
        }
        if !widens {
            return Ok(Widening::Apart);
        }
        log::trace!(
            "widened at {:?} to {pattern:?} under {facts:?}",
            known.0.position()
        );
        let mut wider = known.0.clone();
        let mut filler = Filler(terms.into_iter());
        for (state, other) in [
            (&mut wider.source, &new.0.source),
            (&mut wider.target, &new.0.target),
        ] {
            state.visit(&mut filler);
            (state.steps, state.events) =
                (state.steps.max(other.steps), state.events.max(other.events));
        }
        wider
            .target
            .together
            .retain(|both| new.0.target.together.contains(both));
        for (&id, allowed) in &new.0.hosts {
            let known = wider.hosts.entry(id).or_insert_with(|| allowed.clone());
            known.retain(|host| allowed.contains(host));
        }
        wider.facts = facts.iter().copied().collect();
        wider.guesses = facts.into();
        wider.laps = new.0.laps.clone();
        Ok(Widening::Wider(Box::new(wider)))
    }

    /// An earlier slot, of the other side, whose terms are written differently but are equal.
    fn equal_slot(
        &self,
        earlier: &[usize],
        index: usize,
        known: (&Pair<'a>, &Flat),
        new: (&Pair<'a>, &Flat),
    ) -> Result<Option<usize>, Exhausted> {
        let is_source = |index: usize| index < known.1.source_len;
        let plain = |index: usize| {
            let terms = [known.1.terms[index], new.1.terms[index]];
            terms[0].width() > 0
                && !new.1.origins.contains(&index)
                && !terms
                    .iter()
                    .any(|term| term.has(Taint::MAYBE_UNDEF.complement()))
        };
        let values = |index: usize| (known.1.terms[index], new.1.terms[index]);
        if !plain(index) || earlier.iter().any(|&other| values(other) == values(index)) {
            return Ok(None);
        }
        for &other in earlier.iter().filter(|&&other| {
            is_source(other) != is_source(index)
                && plain(other)
                && values(other).0.width() == values(index).0.width()
        }) {
            let differ = |(pair, flat): (&Pair<'a>, &Flat)| {
                self.is_possible(pair, !flat.terms[index].equals(flat.terms[other]))
            };
            if !differ(known)? && !differ(new)? {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}
