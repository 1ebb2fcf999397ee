//! When one pair stands for another.
//!
//! A pair stands for all its *instances*: whatever its variables are replaced by, as far as its facts
//! and their roles allow.

use itertools::Itertools;
use relive_term::{Op, Rewriter, Role, Substitution, Symbol, Taint, Term, Unknown, origin};
use rustc_hash::FxHashSet;

use super::{Refusal, ensure};
use crate::lockstep::{Form, Lockstep, Pair, is_variable};

/// The form of a pair that may be compared with others.
pub(crate) struct Outline {
    pub form: Form,
    pub variables: FxHashSet<Term>,
    /// How many distinct parts its terms have, which is what comparing them costs.
    pub weight: u64,
}

impl Outline {
    pub(super) fn new(form: Form) -> Outline {
        let (mut variables, mut weight) = (FxHashSet::default(), 0);
        Term::walk(form.terms.iter().copied(), |part| {
            variables.extend(is_variable(part).then_some(part));
            weight += 1;
            true
        });
        Outline {
            form,
            variables,
            weight,
        }
    }
}

/// A variable that the machine will never come to use for something else.
pub(crate) fn merged_variable(role: Role, width: u32) -> Term {
    Symbol::fresh(Unknown::Merged, role).of_width(width)
}

pub(super) fn is_merged(variable: Term) -> bool {
    variable
        .symbol()
        .is_some_and(|it| it.kind == Unknown::Merged)
}

/// Whether a variable names a thing, such as an address, so that it can only be renamed.
pub(crate) fn is_rigid(variable: Term) -> bool {
    !matches!(
        variable.role(),
        Some(Role::Any | Role::MaybeUndef | Role::AtMost(_) | Role::Memory { .. })
    )
}

/// Whether a provenance shows each local object that it may name.
pub(super) fn shows_its_objects(provenance: Term) -> bool {
    match provenance.op() {
        Op::Ite => provenance.args()[1..]
            .iter()
            .all(|&arm| shows_its_objects(arm)),
        Op::Const(_) | Op::Read(_) => true,
        _ => !origin::may_be_local(provenance),
    }
}

/// Whether `fact` is about two variables that stand, in `pair`, for two uses of one undef.
pub(crate) fn relates_two_uses(fact: Term, pair: &Pair<'_>, by: &Substitution) -> bool {
    let variables = fact.parts(Taint::MAYBE_UNDEF, is_variable);
    let is_steady = |part| pair.facts.says_steady(part);
    let uses = |variable: &Term| variable.substitute(by).doubtful_parts(is_steady);
    variables.len() > 1 && !variables.iter().flat_map(uses).all_unique()
}

/// A pair that is to be an instance of another.
pub(crate) struct Special<'s, 'a> {
    pub pair: &'s Pair<'a>,
    pub outline: &'s Outline,
    /// The addresses that a variable may hide: those of escaped objects, unless an integer may stand
    /// for the same address as that of an object which shares the slot and has yet to escape.
    public: Vec<Term>,
}

impl<'s, 'a> Special<'s, 'a> {
    pub(super) fn new(pair: &'s Pair<'a>, outline: &'s Outline) -> Self {
        let (mut public, mut private) = (Vec::new(), Vec::new());
        for (&id, object) in &pair.source.objects {
            match pair.source.window_on(id) {
                Some(window) if !window.is_frame => public.push(object.base),
                _ if object.is_exposed() => private.extend(object.base.local_addresses()),
                _ => {}
            }
        }
        public.retain(|address| !private.contains(address));
        Special {
            pair,
            outline,
            public,
        }
    }

    /// Whether `variable` may stand for `value`, a term of this pair's. The machine reads off a term
    /// which objects it gives away and whether it may be undef, so a variable must not hide that.
    pub(crate) fn admits(&self, variable: Term, value: Term) -> bool {
        let is_public = |address: &Term| self.public.contains(address);
        let is_data = || {
            !value.has(Taint::CHOICE | Taint::LOCAL_POINTER)
                && value.local_addresses().iter().all(is_public)
        };
        let is_defined = !value.has(Taint::UNDEF | Taint::MAYBE_UNDEF);
        match variable
            .role()
            .filter(|_| is_variable(variable) && variable.width() == value.width())
        {
            None => false,
            Some(Role::Any) => is_defined && is_data(),
            Some(Role::MaybeUndef) => !value.has(Taint::UNDEF) && is_data(),
            Some(Role::AtMost(high)) => value.bounds().high <= high.into() && is_data(),
            Some(Role::Memory {
                origins,
                maybe_undef,
            }) => {
                let theirs = match value.role() {
                    Some(Role::Memory { origins, .. }) => origins,
                    _ => Some(origin::NONE),
                };
                origins >= theirs && (maybe_undef || is_defined) && is_data()
            }
            rigid => rigid == value.role() && is_variable(value),
        }
    }

    /// Whether the solver may vouch that `term` is the term at `place`: the machine must read both alike.
    pub(crate) fn is_comparable(&self, place: usize, term: Term) -> bool {
        let own = self.outline.form.terms[place];
        let is_open = |it: Term| it.has(Taint::UNDEF | Taint::CHOICE);
        own.width() > 0
            && !self.outline.form.origins.contains(&place)
            && !(is_open(own) || is_open(term))
            && own.has(Taint::LOCAL_ADDRESS) == term.has(Taint::LOCAL_ADDRESS)
    }

    /// Whether the general pair knows no more than this one of where objects may lie.
    pub(crate) fn has_layout_of(&self, general: &Pair<'a>) -> bool {
        let is_as_strict = self.pair.hosts.iter().all(|(id, allowed)| {
            general
                .hosts
                .get(id)
                .is_some_and(|it| it.is_subset(allowed))
        });
        is_as_strict
            && general
                .target
                .together
                .is_subset(&self.pair.target.together)
    }

    /// **[kernel.instance]** A pair needs no proof of its own if `by` turns the terms of `general` into
    /// its own, and its facts imply those of `general`. Each of its executions is then one of that pair's.
    pub(super) fn is_instance_of(
        &self,
        run: &Lockstep<'_, 'a>,
        (general, outline): (&Pair<'a>, &Outline),
        by: &Substitution,
    ) -> Result<(), Refusal<'a>> {
        let (pair, own, theirs) = (self.pair, &self.outline.form, &outline.form);
        ensure(
            own.shape == theirs.shape && own.terms.len() == theirs.terms.len(),
            "the shapes differ",
        )?;
        ensure(self.has_layout_of(general), "it knows more of the layout")?;

        let moved: Substitution = by
            .iter()
            .map(|(&it, &value)| (it, value))
            .filter(|(it, value)| it != value)
            .collect();
        let is_admitted = |(&variable, &value)| self.admits(variable, value);
        ensure(
            moved.iter().all(is_admitted),
            "a variable cannot stand for that",
        )?;
        let rigid = outline.variables.iter().filter(|it| is_rigid(**it));
        ensure(
            rigid.map(|it| moved.get(it).unwrap_or(it)).all_unique(),
            "two things get one name",
        )?;

        let mut instantiate = Rewriter::new(|term| moved.get(&term).copied());
        let mut simplifier = pair.facts.simplifier();
        let mut claims = Vec::new();
        for (place, (&pattern, &term)) in theirs.terms.iter().zip(&own.terms).enumerate() {
            let instance = instantiate.rewrite_once(pattern);
            if instance != term && simplifier.rewrite(instance) != term {
                let may_ask =
                    instance.width() == term.width() && self.is_comparable(place, instance);
                ensure(may_ask, "a term differs")?;
                claims.push(simplifier.rewrite(instance.equals(term)));
            }
        }
        for &fact in general.facts.list() {
            ensure(
                !relates_two_uses(fact, pair, &moved),
                "a fact ties two uses of undef",
            )?;
            claims.push(simplifier.rewrite(instantiate.rewrite_once(fact)));
        }
        ensure(!general.facts.is_contradictory(), "the facts are false")?;
        let refutation = run.counterexample(pair, Term::all(claims))?;
        ensure(refutation.is_none(), "a term or a fact does not follow")
    }
}
