//! A pair taken apart into its concrete shape and its terms.

use std::hash::{Hash, Hasher};

use relive_spec::machine::{ObjectId, Visitor};
use relive_term::{Role, Symbol, Term, Unknown};
use rustc_hash::FxHashSet;

use super::pair::Pair;

/// Two pairs of one `shape` differ only in their `terms`, which stand in the same order.
#[derive(Clone, Default)]
pub(crate) struct Form {
    /// Where each side is, which objects exist and are alive, and what each local pointer points into.
    pub shape: Vec<u8>,
    pub terms: Vec<Term>,
    /// How many of the terms are the source's.
    pub source_len: usize,
    /// The places of the terms that are provenances.
    pub origins: FxHashSet<usize>,
}

/// Whether this is an unknown for which an instance may put a term.
pub(crate) fn is_variable(term: Term) -> bool {
    term.role().is_some_and(|role| role != Role::Undef) && term.args().is_empty()
}

pub(crate) fn variables(terms: impl IntoIterator<Item = Term>) -> FxHashSet<Term> {
    let mut found = FxHashSet::default();
    Term::walk(terms, |part| {
        found.extend(Some(part).filter(|&part| is_variable(part)));
        true
    });
    found
}

impl Form {
    pub(crate) fn of(pair: &mut Pair<'_>) -> Form {
        let mut form = Form::default();
        pair.source.visit(&mut form);
        form.source_len = form.terms.len();
        pair.target.visit(&mut form);
        form.shape((&pair.images, &pair.room, &pair.source.together));
        form
    }
}

impl Hasher for Form {
    fn write(&mut self, bytes: &[u8]) {
        self.shape.extend(bytes);
    }

    fn finish(&self) -> u64 {
        self.shape.len() as u64
    }
}

impl Visitor for Form {
    fn shape(&mut self, part: impl Hash) {
        part.hash(self);
    }

    fn term(&mut self, term: &mut Term) {
        // Uses of undef are numbered by their place, so that equal shapes have equal terms.
        let renamed = term.undefs().into_iter().enumerate().map(|(index, undef)| {
            let place = (self.terms.len() << 16 | index) as u64;
            let symbol = Symbol::new(Unknown::KeptUndef, place, Role::Undef);
            (undef, symbol.of_width(undef.width()))
        });
        self.terms.push(term.substitute(&renamed.collect()));
    }

    fn origin(&mut self, origin: &mut Term) {
        self.shape(ObjectId::of(*origin));
        self.origins.insert(self.terms.len());
        self.terms.push(*origin);
    }
}
