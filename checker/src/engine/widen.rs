//! Merging two pairs of the same shape into one that stands for both.
//!
//! A pair stands for all its instances: whatever its unknowns are replaced by, as far as its facts
//! and their roles allow. Where two pairs differ, a new unknown takes the place of both terms, and
//! the same two terms get the same unknown everywhere. That is how equalities between the source
//! and the target survive a merge. Every guess is checked by substituting back.

use std::hash::{Hash, Hasher};

use relive_spec::machine::Visitor;
use relive_spec::term::{Op, Rewriter, Role, Substitution, Symbol, Taint, Term, origin};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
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

fn is_variable(term: Term) -> bool {
    term.symbol()
        .is_some_and(|symbol| symbol.role != Role::Undef)
        && term.args().is_empty()
}

pub(super) fn variables(terms: impl IntoIterator<Item = Term>) -> FxHashSet<Term> {
    let mut found = FxHashSet::default();
    Term::walk(terms, |part| {
        found.extend(Some(part).filter(|&part| is_variable(part)));
        true
    });
    found
}

pub(super) enum Widening<'a> {
    /// The new pair is an instance of the known one.
    Covered,
    /// Both are instances of this one.
    Wider(Box<Pair<'a>>),
    Apart,
}

/// A pattern in the making, and how to get each of the two pairs back from it.
pub(super) struct Generalisation {
    pub to_known: Substitution,
    pub to_new: Substitution,
    /// The unknowns made for this merge.
    pub made: Vec<Term>,
    expressed: FxHashMap<(Term, Term), Term>,
    /// The addresses of objects that have escaped, which an unknown may hide.
    public: Vec<Term>,
}

impl Generalisation {
    /// Whether `variable` may stand for `value`.
    fn admits(&self, variable: Term, value: Term) -> bool {
        let (Some(role), true) = (variable.role(), variable.width() == value.width()) else {
            return false;
        };
        let hidden = value.parts(Taint::LOCAL_ADDRESS, |part| {
            part.is_local_address() && !self.public.contains(&part)
        });
        let is_data = !value.has(Taint::CHOICE | Taint::LOCAL_POINTER)
            && (hidden.is_empty() || value.width() == 1);
        let defined = !value.has(Taint::UNDEF | Taint::MAYBE_UNDEF);
        match (role, value.role()) {
            (Role::Any, _) => is_data && defined,
            (Role::MaybeUndef, _) => is_data && !value.has(Taint::UNDEF),
            (Role::AtMost(high), _) => is_data && value.bounds().high <= high.into(),
            (
                Role::Memory {
                    origins,
                    maybe_undef,
                },
                Some(Role::Memory {
                    origins: theirs, ..
                }),
            ) => is_data && origins >= theirs && (maybe_undef || defined),
            (
                Role::Memory {
                    origins,
                    maybe_undef,
                },
                _,
            ) => is_data && origins == Some(origin::NONE) && (maybe_undef || defined),
            (own, theirs) => {
                Some(own) == theirs
                    && is_variable(value)
                    && !self.to_new.values().any(|&taken| taken == value)
            }
        }
    }

    /// Binds the variables of `pattern` so that it may become `value`.
    fn bind(&mut self, pattern: Term, value: Term, seen: &mut FxHashSet<Term>) {
        if is_variable(pattern) {
            if !self.to_new.contains_key(&pattern) && self.admits(pattern, value) {
                self.to_new.insert(pattern, value);
            }
            return;
        }
        if pattern.width() != value.width() || pattern.args().is_empty() || !seen.insert(pattern) {
            return;
        }
        let (patterns, values) = (pattern.args(), value.args());
        if pattern.op() == Op::Sum {
            let open = pattern.linear().multiples.into_iter().filter(|(part, _)| {
                !variables([*part])
                    .iter()
                    .all(|variable| self.to_new.contains_key(variable))
            });
            if let [(part, 1)] = open.collect::<Vec<_>>()[..] {
                return self.bind(
                    part,
                    value - (pattern - part).substitute(&self.to_new),
                    seen,
                );
            }
        }
        if pattern.op() == value.op() && patterns.len() == values.len() {
            patterns
                .into_iter()
                .zip(values)
                .for_each(|(pattern, value)| self.bind(pattern, value, seen));
        }
    }

    fn gives(&self, pattern: Term, known: Term, new: Term) -> bool {
        pattern.substitute(&self.to_known) == known && pattern.substitute(&self.to_new) == new
    }

    /// A term, over the unknowns there are, that is `known` in one pair and `new` in the other.
    fn find(&mut self, known: Term, new: Term, depth: u32) -> Option<Term> {
        if let Some(&found) = self.expressed.get(&(known, new)) {
            return Some(found);
        }
        if known.width() != new.width() {
            return None;
        }
        if known.substitute(&self.to_new) == new {
            return Some(known);
        }
        let (knowns, news) = (known.args(), new.args());
        if depth > 0 && known.op() == new.op() && knowns.len() == news.len() && !knowns.is_empty() {
            let args = knowns
                .into_iter()
                .zip(news)
                .map(|(known, new)| self.find(known, new, depth - 1))
                .collect::<Option<_>>();
            if let Some(found) = args
                .map(|args| known.with_args(&args))
                .filter(|&found| self.gives(found, known, new))
            {
                return Some(found);
            }
        }
        // One of the two may have been folded further, because it had constants in it.
        let unfolded = [(known, &self.to_known), (new, &self.to_new)]
            .map(|(term, back)| term.substitute(&inverse(back)));
        let is_plain = |found: &Term| {
            variables([*found])
                .iter()
                .all(|variable| self.to_new.contains_key(variable))
        };
        unfolded
            .into_iter()
            .filter(is_plain)
            .find(|&found| self.gives(found, known, new))
    }

    /// The same, as a multiple of one new unknown plus something that does not change.
    fn find_linear(&self, known: Term, new: Term) -> Option<Term> {
        let width = known.width();
        let made = self
            .made
            .iter()
            .filter(|made| matches!(made.role(), Some(Role::Any | Role::MaybeUndef)));
        let bases = made.filter(|made| {
            width > 0
                && (made.width() >= 8 || made.width() == width)
                && (width >= 8 || made.width() == width)
        });
        bases
            .flat_map(|made| [made.resize(width), made.resize_signed(width)])
            .find_map(|base| {
                let (before, after) = (
                    base.substitute(&self.to_known),
                    base.substitute(&self.to_new),
                );
                let slope = (new - known.substitute(&self.to_new))
                    .value()
                    .zip((after - before).value());
                let slope = slope.and_then(|(rise, run)| {
                    relive_spec::term::signed(rise, width)
                        .checked_div(relive_spec::term::signed(run, width))
                });
                let factors = [Some(1), Some(-1), slope]
                    .into_iter()
                    .flatten()
                    .map(|factor| factor as u128);
                factors
                    .map(|factor| base.scale(factor) + (known - before.scale(factor)))
                    .find(|&found| self.gives(found, known, new))
            })
    }

    fn express(&mut self, known: Term, new: Term, is_origin: bool) -> Option<Term> {
        // A pointer keeps its object's address, and only the offset varies.
        if known.width() == 64
            && let Some((base, _)) = known
                .linear()
                .multiples
                .into_iter()
                .find(|&(part, factor)| part.owner().is_some() && factor == 1)
            && let moved = base.substitute(&self.to_new)
            && new.linear().multiples.contains(&(moved, 1))
        {
            return Some(base + self.express(known - base, new - moved, false)?);
        }
        let found = self
            .find(known, new, 6)
            .or_else(|| self.find_linear(known, new).filter(|_| !is_origin));
        let found = found.or_else(|| {
            let maybe_undef = [known, new]
                .iter()
                .any(|term| term.has(Taint::UNDEF | Taint::MAYBE_UNDEF));
            let high = known.bounds().high.max(new.bounds().high);
            let role = match known.width() {
                0 => Role::Memory {
                    origins: Some(origin::NONE),
                    maybe_undef,
                },
                _ if is_origin => Role::AtMost(
                    [origin::LAST_BLOCK, origin::LAST_WINDOW, origin::NONE]
                        .into_iter()
                        .find(|&last| high <= last.into())?,
                ),
                _ if maybe_undef => Role::MaybeUndef,
                _ => Role::Any,
            };
            let variable = Symbol::fresh("merged", role).of_width(known.width());
            (self.admits(variable, known) && self.admits(variable, new)).then(|| {
                self.to_known.insert(variable, known);
                self.to_new.insert(variable, new);
                self.made.push(variable);
                variable
            })
        })?;
        self.expressed.insert((known, new), found);
        Some(found)
    }
}

/// Replaces terms by the unknowns that stand for them. Constants are left, as they are everywhere.
pub(super) fn inverse(substitution: &Substitution) -> Substitution {
    let mut pairs: Vec<(Term, Term)> = substitution
        .iter()
        .filter(|(_, value)| value.value().is_none())
        .map(|(&variable, &value)| (value, variable))
        .collect();
    pairs.sort_by_key(|&(value, variable)| (value, value == variable, variable));
    pairs.into_iter().collect()
}

fn size(term: Term) -> usize {
    let mut count = 0;
    Term::walk([term], |_| {
        count += 1;
        count < 50
    });
    count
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
        let escaped = |pair: &Pair<'a>| {
            pair.source
                .windows
                .iter()
                .filter(|window| !window.is_frame)
                .map(|window| pair.source.objects[&window.object].base)
                .collect::<Vec<_>>()
        };
        let mut general = Generalisation {
            to_known: Substitution::default(),
            to_new: variables(slots().filter(|(old, new)| old == new).map(|(old, _)| old))
                .into_iter()
                .map(|same| (same, same))
                .collect(),
            made: Vec::new(),
            expressed: FxHashMap::default(),
            public: [escaped(known.0), escaped(new.0)].concat(),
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
            let worth_asking =
                thorough && comparable && alike(Taint::MAYBE_UNDEF) && alike(Taint::LOCAL_ADDRESS);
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
        if differing.is_empty() && together && facts.len() == known.0.facts.list().len() {
            return Ok(Widening::Covered);
        }
        if !widens {
            return Ok(Widening::Apart);
        }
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
        wider.facts = facts.into_iter().collect();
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
                && !terms.iter().any(|term| term.has(Taint::all()))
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
