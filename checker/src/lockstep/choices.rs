//! Making the source's choices: addresses, frozen values and undef.
//!
//! Any choice is sound in a proof, provided that it is made once, before the path depends on it. So an
//! [`Advisor`] is not trusted: it acts only through a [`Choosing`], and a poor one merely loses the proof.

use relive_spec::machine::{ObjectId, Program, State, plain_refinement};
use relive_term::{
    Facts, Op, Owner, Role, Scalar, Substitution, Symbol, Taint, Term, Unknown, mask,
};

use super::Lockstep;
use super::advance::Pace;

use super::pair::{Image, Pair};

/// Gives the advice that a run in step needs. No answer can make a proof wrong.
pub(crate) trait Advisor {
    fn pace(&self) -> Pace;

    /// How far to look into whether the source may go both ways on `condition`.
    fn inquiry(&self, pair: &Pair<'_>, condition: Term) -> Inquiry;

    /// Makes choices that solve the equation.
    fn solve(&self, choosing: &mut Choosing<'_, '_>, equation: Equation);

    /// Makes choices in a condition on which the path is about to depend.
    fn choose(&self, choosing: &mut Choosing<'_, '_>, condition: Term);

    /// Bits for the uses of undef in `source` with which it would equal `target`.
    fn match_undef(&self, source: Term, target: Term) -> Substitution;
}

/// Which facts the solver is asked about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Inquiry {
    None,
    /// Those that have no unknown but the condition's.
    Closest,
    /// Those that share one with it, directly or through others.
    Related,
}

/// A value of the source's, and the target's that it should equal.
#[derive(Clone, Copy)]
pub(crate) struct Equation {
    pub source: Term,
    pub target: Term,
    /// The object that the target's value points into, if it says.
    pub pointee: Option<ObjectId>,
    /// The two sides part unless it holds.
    pub is_demanded: bool,
}

impl Equation {
    /// The one choice that the source's value is a sum with, and the value that then solves it.
    pub(crate) fn solution(self) -> Option<(Term, Term)> {
        let Equation { source, target, .. } = self;
        if source.width() == 0 || source.width() != target.width() {
            return None;
        }
        let mut open = source.linear().multiples;
        open.retain(|(part, _)| part.has(Taint::CHOICE));
        let [(choice, factor)] = open[..] else {
            return None;
        };
        (choice.is_choice() && (factor == 1 || factor == mask(source.width()))).then(|| {
            (
                choice,
                (target - (source - choice.scale(factor))).scale(factor),
            )
        })
    }
}

/// A pair whose source is making choices. An operation that would not be one of them does nothing.
pub(crate) struct Choosing<'c, 'a> {
    programs: [&'c Program<'a>; 2],
    pair: &'c mut Pair<'a>,
    chosen: &'c mut Substitution,
}

impl<'c, 'a> Choosing<'c, 'a> {
    pub(super) fn new(
        run: &Lockstep<'c, 'a>,
        pair: &'c mut Pair<'a>,
        chosen: &'c mut Substitution,
    ) -> Self {
        let programs = [run.source, run.target];
        Choosing {
            programs,
            pair,
            chosen,
        }
    }

    pub(crate) fn pair(&self) -> &Pair<'a> {
        self.pair
    }

    /// `term`, with the choices put in that have been made.
    pub(crate) fn so_far(&self, term: Term) -> Term {
        term.substitute(self.chosen)
    }

    /// Whether an object of the source's and one of the target's have the same name.
    pub(crate) fn are_namesakes(&self, own: ObjectId, other: ObjectId) -> bool {
        self.programs[0].object_name(own) == self.programs[1].object_name(other)
    }

    /// The source's object whose address is `choice`.
    pub(crate) fn object_at(&self, choice: Term) -> Option<ObjectId> {
        let mut objects = self.pair.source.objects.iter();
        objects.find(|(_, it)| it.base == choice).map(|(&id, _)| id)
    }

    /// Gives a frozen value its bits.
    pub(crate) fn set(&mut self, choice: Term, value: Term) {
        let is_open = choice.role() == Some(Role::Choice) && !self.chosen.contains_key(&choice);
        if is_open && choice.width() == value.width() && !value.has(Taint::CHOICE) {
            let value = value.map_undefs(|undef| undef.like(0));
            // What is frozen is the same at each use, so it cannot follow a value that is not.
            let varies = match choice.kind() {
                Some(Unknown::Chosen) => self.pair.facts.simplify(value.varies()),
                _ => false.into(),
            };
            self.commit(choice, varies.select(value.like(0), value));
        }
    }

    /// Puts an object that has no address yet into one of the target's. That it fits there, and
    /// overlaps nothing, is [demanded](Lockstep::layout_demands) before the choice can count.
    pub(crate) fn place(&mut self, id: ObjectId, image: Image) {
        let pair = &mut *self.pair;
        let object = pair
            .source
            .objects
            .get(&id)
            .filter(|it| it.base.is_choice());
        let Some((object, host)) = object.zip(pair.target.objects.get(&image.object)) else {
            return;
        };
        let (choice, address) = (object.base, host.base.offset(image.offset));
        pair.images.insert(id, image);
        pair.unchecked.push(id);
        let windows = pair.source.windows.iter().zip(&mut pair.target.windows);
        for (own, other) in windows.filter(|(own, _)| own.object == id) {
            (other.object, other.offset) = (image.object, image.offset + own.offset);
            other.has_moved |= own.has_moved;
        }
        self.commit(choice, address);
    }

    /// Puts the object whose address is `choice` at `address`, if the target has one there.
    pub(crate) fn place_at(&mut self, choice: Term, address: Term, pointee: Option<ObjectId>) {
        let (target, address) = (&self.pair.target, self.pair.facts.simplify(address));
        let mut candidates = target.objects_in(address);
        candidates.sort_by_key(|id| !target.objects[id].is_alive());
        let image = pointee.into_iter().chain(candidates).find_map(|object| {
            let offset = (address - target.objects.get(&object)?.base).as_word()?;
            Some(Image { object, offset })
        });
        if let Some((id, image)) = self.object_at(choice).zip(image) {
            self.place(id, image);
        }
    }

    /// Pairs the frames of fragments, which no value ever points to, and gives the source's.
    pub(super) fn pair_fragments(&mut self) -> Vec<ObjectId> {
        let frames = |state: &State<'a>| {
            let frames = state.objects.iter().filter(|(_, it)| it.is_fragment());
            frames.map(|(&id, _)| id).collect::<Vec<_>>()
        };
        let (own, others) = (frames(&self.pair.source), frames(&self.pair.target));
        for (&id, object) in own.iter().zip(others) {
            if !self.pair.images.contains_key(&id) {
                self.place(id, Image { object, offset: 0 });
            }
        }
        own
    }

    /// Makes every choice in `condition`: as advised, or else zero or an address of its own.
    pub(super) fn make_all(&mut self, advisor: &dyn Advisor, condition: Term) {
        if !condition.has(Taint::CHOICE) {
            return;
        }
        advisor.choose(self, condition);
        for choice in self.so_far(condition).parts(Taint::CHOICE, Term::is_choice) {
            match choice.symbol() {
                Some(
                    symbol @ Symbol {
                        role:
                            Role::Address {
                                align_log2, size, ..
                            },
                        ..
                    },
                ) => {
                    let owner = Owner::Placed;
                    let role = Role::Address {
                        owner,
                        align_log2,
                        size,
                    };
                    let placed = Symbol { role, ..symbol }.of_width(choice.width());
                    self.commit(choice, placed);
                    self.keep_out_of_the_way(self.so_far(condition), placed);
                }
                _ => self.set(choice, choice.like(0)),
            }
        }
    }

    /// An object with no counterpart can be put anywhere, so it avoids what it is first compared with.
    fn keep_out_of_the_way(&mut self, condition: Term, address: Term) {
        let compares = |part: Term| part.op() == Op::Eq && part.arg(0).width() == address.width();
        for equation in condition.parts(Taint::LOCAL_ADDRESS, compares) {
            let difference = equation.arg(0) - equation.arg(1);
            let is_fixed = |rest: &Term| !rest.contains(address) && !rest.has(Taint::CHOICE);
            let rests = [difference - address, difference + address];
            if difference.contains(address) && rests.iter().any(is_fixed) {
                self.pair.facts.assume(!equation);
            }
        }
    }

    fn commit(&mut self, choice: Term, value: Term) {
        let (pair, one) = (&mut *self.pair, Substitution::from_iter([(choice, value)]));
        pair.source.map_terms(|term| match term.has(Taint::CHOICE) {
            true => term.substitute(&one),
            false => term,
        });
        self.chosen.insert(choice, value);
        // Only a replay has a trace, or facts about choices.
        if pair.source.trace.is_some() {
            pair.chosen.insert(choice, value);
            let facts = pair.facts.list();
            if facts.iter().any(|fact| fact.contains(choice)) {
                pair.facts = facts.iter().map(|fact| fact.substitute(&one)).collect();
            }
        }
    }
}

/// When `target` is a value that `source` may be, with the source's uses of undef chosen as advised.
pub(super) fn refines(
    advisor: &dyn Advisor,
    facts: &Facts,
    source: Scalar,
    target: Scalar,
) -> Term {
    let alike = source.map(Term::with_uses_alike);
    let is_target = |it: &Scalar| (it.bits, it.poison) == (target.bits, target.poison);
    if [source, alike].iter().any(is_target) {
        return Term::boolean(true);
    }
    let steady = |part| facts.says_steady(part);
    let reads = [target.bits, target.poison]
        .map(|term| term.doubtful_parts(steady))
        .concat();
    let is_same_value = source.bits == target.bits || alike.bits == target.bits;
    let apart = |term: Term| match is_same_value {
        true => term,
        false => term.with_reads_apart(&reads),
    };
    let separate = target.map(apart);
    // A fact holds of every use.
    let known = facts.list().iter().filter(|_| separate != target);
    let ways =
        [source, alike].map(|source| with_undef_matched(advisor, source.map(apart), separate));
    Term::all(known.map(|&fact| apart(fact))).implies(Term::any(ways))
}

fn with_undef_matched(advisor: &dyn Advisor, source: Scalar, target: Scalar) -> Term {
    let advice = advisor.match_undef(source.bits, target.bits);
    let undefs = [source.bits.undefs(), source.poison.undefs()].concat();
    // What is left is tried as all zeros and as all ones. Either will do.
    Term::any([0, u128::MAX].map(|bits| {
        let advised = |undef: Term| advice.get(&undef).filter(|it| it.width() == undef.width());
        let choose = |&undef: &Term| (undef, advised(undef).copied().unwrap_or(undef.like(bits)));
        let chosen: Substitution = undefs.iter().map(choose).collect();
        plain_refinement(source.map(|term| term.substitute(&chosen)), target)
    }))
}
