//! Which accesses may touch the same bytes, in an execution in which the source is defined.

use relive_ir::Access as Effect;
use relive_spec::machine::{TypeTag, TypeTags};

use super::scopes::Scope;
use crate::aligned::Aligner;
use crate::aligned::state::State;
use crate::aligned::value::{Interner, Kind, Node, Place, Root};

/// What the source promises of an access, by its place in a [`TagTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tags(usize);

impl Tags {
    pub(crate) const NONE: Tags = Tags(0);
    /// Those of a marker, after which the bytes may have another type. A write that replaces its write keeps them.
    pub(crate) const ERASING: Tags = Tags(1);
}

/// A scope, and one declaration of it.
pub(crate) type Declared = (Scope, Node);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Promises {
    pub ty: Option<TypeTag>,
    pub scopes: Vec<Declared>,
    pub excluded: Vec<Declared>,
    pub is_erasing: bool,
}

pub(crate) struct TagTable {
    pub types: TypeTags,
    promises: Interner<Promises>,
}

impl Default for TagTable {
    fn default() -> Self {
        TagTable {
            types: TypeTags::default(),
            promises: Interner::from_iter([false, true].map(|is_erasing| Promises {
                is_erasing,
                ..Promises::default()
            })),
        }
    }
}

impl TagTable {
    pub(crate) fn intern(&mut self, promises: Promises) -> Tags {
        Tags(self.promises.insert_full(promises).0)
    }

    pub(crate) fn get(&self, tags: Tags) -> &Promises {
        &self.promises[tags.0]
    }

    pub(crate) fn conflict(&self, first: Tags, second: Tags) -> bool {
        let (first, second) = (self.get(first), self.get(second));
        let excludes = |excluding: &Promises, member: &Promises| {
            member.scopes.iter().any(|(scope, _)| {
                let mut in_domain = member
                    .scopes
                    .iter()
                    .filter(|it| it.0.domain() == scope.domain());
                in_domain.all(|it| excluding.excluded.contains(it))
            })
        };
        first
            .ty
            .zip(second.ty)
            .is_some_and(|(a, b)| self.types.conflict(a, b))
            || excludes(first, second)
            || excludes(second, first)
    }
}

/// Some bytes, and the tags with which they are accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub place: Place,
    pub len: u64,
    pub tags: Tags,
}

impl Span {
    pub(crate) fn start(self) -> i64 {
        self.place.offset
    }

    pub(crate) fn end(self) -> i64 {
        self.place.offset + self.len as i64
    }

    /// The bytes between these offsets from the same base.
    pub(crate) fn part(self, start: i64, end: i64) -> Span {
        Span {
            place: Place {
                offset: start,
                ..self.place
            },
            len: (end - start) as u64,
            ..self
        }
    }

    /// Whether the two are sure to share a byte.
    pub(crate) fn meets(self, other: Span) -> bool {
        self.place.base == other.place.base
            && self.start() < other.end()
            && other.start() < self.end()
    }
}

/// What an event may do to memory.
pub(crate) struct Reach {
    /// Through pointers with these roots.
    pub through: Vec<(Root, Effect)>,
    /// To all that has escaped.
    pub elsewhere: Effect,
    /// It may also touch shared locals that have not.
    pub is_total: bool,
    /// It returns, and neither touches memory nor synchronises.
    pub is_unseen: bool,
    pub tags: Tags,
}

impl<'a> Aligner<'_, 'a> {
    /// Whether `pointer` may lead to an object that its root is taken not to meet.
    pub(crate) fn leads_to_hidden(&self, state: &State<'a>, pointer: Node) -> bool {
        let mut objects = self.graph.private_objects([pointer]).into_iter();
        self.graph[pointer].root == Root::Unknown && objects.any(|it| self.is_hidden(state, it))
    }

    fn is_hidden(&self, state: &State<'a>, object: Node) -> bool {
        match self.graph.object(object) {
            Some(id) => state
                .locals
                .get(id.0)
                .copied()
                .flatten()
                .is_none_or(|it| !it.has_escaped),
            None => state.hidden.contains(&object),
        }
    }

    pub(super) fn roots_may_meet(&self, state: &State<'a>, first: Root, second: Root) -> bool {
        let [first, second] = [first, second].map(|root| match root {
            Root::Object(it)
                if self
                    .graph
                    .object(it)
                    .is_some_and(|id| self.objects[id.0].is_promise) =>
            {
                Root::Unknown
            }
            root => root,
        });
        match (first, second) {
            (Root::None, _) | (_, Root::None) => false,
            (Root::Object(a), Root::Object(b)) => a == b,
            (Root::Object(object), Root::Argument) | (Root::Argument, Root::Object(object)) => {
                matches!(self.graph[object].kind, Kind::Symbol(_))
            }
            (Root::Object(object), Root::Unknown) | (Root::Unknown, Root::Object(object)) => {
                !self.is_hidden(state, object)
            }
            _ => true,
        }
    }

    /// Whether the two may share a byte, whatever their tags say.
    pub(super) fn places_may_meet(&self, state: &State<'a>, first: Span, second: Span) -> bool {
        let [a, b] = [first, second].map(|it| it.place.base);
        match a == b {
            true => first.meets(second),
            false => {
                !self.is_constant(a)
                    && !self.is_constant(b)
                    && self.roots_may_meet(state, self.graph[a].root, self.graph[b].root)
            }
        }
    }

    /// Passes let one object be accessed at two types where they see that it is one.
    pub(super) fn heeds_tags(&self, first: Span, second: Span) -> bool {
        let [a, b] = [first, second].map(|it| self.graph.local_under(it.place.base));
        first.place.base != second.place.base && (a.is_none() || a != b)
    }

    /// Whether the order of the two may matter, if one writes.
    pub(super) fn may_meet(&self, state: &State<'a>, first: Span, second: Span) -> bool {
        self.places_may_meet(state, first, second)
            && !(self.heeds_tags(first, second) && self.tags.conflict(first.tags, second.tags))
    }

    pub(crate) fn effect_on(&self, state: &State<'a>, reach: &Reach, span: Span) -> Effect {
        let root = self.graph[span.place.base].root;
        if self.is_constant(span.place.base) {
            return Effect::Read;
        }
        if reach.is_total {
            return Effect::ReadWrite;
        }
        if self.tags.conflict(reach.tags, span.tags) {
            return Effect::None;
        }
        let ways = reach
            .through
            .iter()
            .copied()
            .chain([(Root::Unknown, reach.elsewhere)]);
        ways.filter(|way| self.roots_may_meet(state, way.0, root))
            .fold(Effect::None, |all, way| all.union(way.1))
    }

    /// The variable that `pointer` is based on, if no one may write it.
    pub(super) fn constant_under(
        &self,
        pointer: Node,
    ) -> Option<(&'a relive_ir::Module, &'a relive_ir::Global)> {
        let Root::Object(object) = self.graph[pointer].root else {
            return None;
        };
        let Kind::Symbol(index) = self.graph[object].kind else {
            return None;
        };
        let module = self.symbols[index].0;
        Some((
            module,
            module
                .global(&self.graph.symbols[index])
                .filter(|it| it.constant)?,
        ))
    }

    fn is_constant(&self, pointer: Node) -> bool {
        self.constant_under(pointer).is_some()
    }
}
