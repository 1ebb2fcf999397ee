//! `!tbaa` tags and alias scopes: promises that two accesses do not overlap.

use indexmap::IndexSet;
use itertools::Itertools;
use relive_ir::{Instruction, Metadata, MetadataId, Module, Name};
use rustc_hash::FxHashMap;

use super::program::Side;
use super::state::ObjectId;
use super::world::World;
use relive_term::Term;

/// The aliasing metadata of an access. Equal metadata in the two modules give equal tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u32);

/// An access that carries a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaggedAccess {
    pub address: Term,
    pub len: Term,
    pub writes: bool,
    pub tag: Tag,
    /// What is left of the tag, without the scopes that have been declared anew since.
    pub(super) in_force: Tag,
    /// The object accessed, unless it is one of the environment's.
    pub object: Option<ObjectId>,
    /// The place in that object, if it is constant.
    pub offset: Option<u64>,
    /// The environment cannot reach the bytes.
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Claims {
    path: Option<Path>,
    scopes: Vec<Scope>,
    excluded: Vec<Scope>,
}

/// An access of type `access`, at `offset` in an object of type `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Path {
    base: usize,
    access: usize,
    offset: u64,
}

/// A type's name and its fields by offset. A scalar's one field is its parent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct TypeNode {
    name: Name,
    fields: Vec<(u64, usize)>,
}

/// A domain and a scope in it, each numbered in the order in which its side first uses it.
type Scope = (usize, usize);

#[derive(Default)]
pub(super) struct Tags {
    claims: IndexSet<Claims>,
    types: IndexSet<TypeNode>,
    known_types: [FxHashMap<MetadataId, Option<usize>>; 2],
    scope_nodes: [IndexSet<MetadataId>; 2],
    /// Each object, or else outside memory, that the target accesses under a scope, and whether to write.
    scope_uses: IndexSet<(Option<ObjectId>, Tag, bool)>,
    /// The target has used a scope in a way that the source has not.
    has_new_scopes: bool,
    /// The scopes that the source and the target have declared between the same two pauses.
    declarations: IndexSet<[Vec<MetadataId>; 2]>,
}

/// Type nodes nest no deeper than this. It also stops a cycle.
const TYPE_DEPTH: u32 = 64;

fn number(metadata: &Metadata) -> Option<u64> {
    match metadata {
        Metadata::Value(operand) => operand.as_int().map(|value| value as u64),
        _ => None,
    }
}

impl Tags {
    fn type_node(
        &mut self,
        module: &Module,
        side: Side,
        node: &Metadata,
        depth: u32,
    ) -> Option<usize> {
        let &Metadata::Ref(id) = node else {
            return None;
        };
        if let Some(&known) = self.known_types[side as usize].get(&id) {
            return known;
        }
        let (Metadata::String(name), rest) = module.metadata_tuple(node)?.split_first()? else {
            return None;
        };
        let field = |pair: &[Metadata]| {
            let offset = pair.get(1).map_or(Some(0), number)?;
            Some((
                offset,
                self.type_node(module, side, &pair[0], depth.checked_sub(1)?)?,
            ))
        };
        let fields: Option<_> = rest.chunks(2).map(field).collect();
        let index = fields.map(|fields| {
            self.types
                .insert_full(TypeNode {
                    name: name.clone(),
                    fields,
                })
                .0
        });
        self.known_types[side as usize].insert(id, index);
        index
    }

    fn path(&mut self, module: &Module, side: Side, tag: &Metadata) -> Option<Path> {
        let mut type_node = |node| self.type_node(module, side, node, TYPE_DEPTH);
        match module.metadata_tuple(tag)? {
            [Metadata::String(_), ..] => type_node(tag).map(|ty| Path {
                base: ty,
                access: ty,
                offset: 0,
            }),
            [base, access, offset, rest @ ..]
                if rest.first().is_none_or(|flag| number(flag) == Some(0)) =>
            {
                Some(Path {
                    base: type_node(base)?,
                    access: type_node(access)?,
                    offset: number(offset)?,
                })
            }
            _ => None,
        }
    }

    fn scopes(
        &mut self,
        module: &Module,
        side: Side,
        list: Option<&Metadata>,
    ) -> Option<Vec<Scope>> {
        let Some(list) = list else {
            return Some(Vec::new());
        };
        let mut index = |node: &Metadata| match node {
            Metadata::Ref(id) => Some(self.scope_nodes[side as usize].insert_full(*id).0),
            _ => None,
        };
        let scope = |scope| Some((index(module.metadata_tuple(scope)?.get(1)?)?, index(scope)?));
        module.metadata_tuple(list)?.iter().map(scope).collect()
    }

    /// A scalar type and its parents, up to the root.
    fn ancestors(&self, ty: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(ty), |&ty| {
            self.types[ty].fields.first().map(|field| field.1)
        })
    }

    /// Whether the access `inner` may be to a part of what `outer` is in, if their types say.
    fn nests(&self, outer: Path, inner: Path, common: usize) -> Option<bool> {
        if outer.base == outer.access && outer.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (outer.base, outer.offset);
        while ty != inner.base {
            let &(start, field) = self.types[ty]
                .fields
                .iter()
                .rfind(|field| field.0 <= offset)?;
            (ty, offset) = (field, offset - start);
        }
        Some(offset == inner.offset || ty == outer.access || inner.base == inner.access)
    }

    fn types_conflict(&self, first: Path, second: Path) -> bool {
        let shared = |&ty: &usize| self.ancestors(second.access).any(|other| other == ty);
        self.ancestors(first.access)
            .find(shared)
            .is_some_and(|common| {
                !self
                    .nests(first, second, common)
                    .or(self.nests(second, first, common))
                    .unwrap_or(false)
            })
    }

    /// Whether the path is that of `char`, which may alias everything.
    fn is_omnipotent(&self, path: Path) -> bool {
        path.base == path.access && &*self.types[path.access].name == "omnipotent char"
    }
}

/// Whether, in some domain, `excluding` rules out every scope that `member` is in.
fn excludes(excluding: &Claims, member: &Claims) -> bool {
    member.scopes.iter().any(|&(domain, _)| {
        let mut in_domain = member.scopes.iter().filter(|scope| scope.0 == domain);
        in_domain.all(|scope| excluding.excluded.contains(scope))
    })
}

/// Metadata in a form that this module does not read.
pub(super) struct UnreadableTag;

impl World {
    /// The tag of an instruction, with `tbaa` as its type tag.
    pub(super) fn tag(
        &self,
        module: &Module,
        side: Side,
        instruction: &Instruction,
        tbaa: Option<&Metadata>,
    ) -> Result<Option<Tag>, UnreadableTag> {
        let mut tags = self.tags.borrow_mut();
        let path = tbaa
            .map(|tag| tags.path(module, side, tag).ok_or(UnreadableTag))
            .transpose()?;
        let mut scopes = |kind| {
            tags.scopes(module, side, instruction.attachment(kind))
                .ok_or(UnreadableTag)
        };
        let (scopes, excluded) = (scopes("alias.scope")?, scopes("noalias")?);
        let claims = Claims {
            // A tag beside `char`'s, such as a vtable pointer's, may still excuse a counterexample.
            path: path.filter(|&path| !(self.is_general() && tags.is_omnipotent(path))),
            scopes,
            excluded,
        };
        Ok((claims != Claims::default()).then(|| Tag(tags.claims.insert_full(claims).0 as u32)))
    }

    /// Whether the tags promise that their accesses do not overlap.
    pub fn tags_conflict(&self, first: Tag, second: Tag) -> bool {
        let tags = self.tags.borrow();
        let (first, second) = (
            &tags.claims[first.0 as usize],
            &tags.claims[second.0 as usize],
        );
        first
            .path
            .zip(second.path)
            .is_some_and(|(first, second)| tags.types_conflict(first, second))
            || excludes(first, second)
            || excludes(second, first)
    }

    pub(super) fn note_scope_use(&self, object: Option<ObjectId>, tag: Tag, writes: bool) {
        if self.without_scopes(tag) != Some(tag) {
            self.tags
                .borrow_mut()
                .scope_uses
                .insert((object, tag, writes));
        }
    }

    pub fn note_new_scope(&self) {
        self.tags.borrow_mut().has_new_scopes = true;
    }

    pub fn note_declarations(&self, source: &[MetadataId], target: &[MetadataId]) {
        let lists = [source.to_vec(), target.to_vec()];
        self.tags.borrow_mut().declarations.insert(lists);
    }

    /// What `tag` still says of later accesses once `scope` has been declared anew.
    pub(super) fn outdated(&self, tag: Tag, side: Side, scope: MetadataId) -> Tag {
        let mut tags = self.tags.borrow_mut();
        let renewed = tags.scope_nodes[side as usize].get_index_of(&scope);
        let mut claims = tags.claims[tag.0 as usize].clone();
        claims.excluded.retain(|it| Some(it.1) != renewed);
        // The access stays in the old scope, which no later one excludes.
        for own in claims.scopes.iter_mut().filter(|it| Some(it.1) == renewed) {
            own.1 = usize::MAX;
        }
        Tag(tags.claims.insert_full(claims).0 as u32)
    }

    /// Whether scopes that the source does not vouch for may keep apart two accesses of one object.
    pub fn scopes_may_clash(&self) -> bool {
        let tags = self.tags.borrow();
        let claims = |tag: Tag| &tags.claims[tag.0 as usize];
        let declares_less = |lists: &[Vec<MetadataId>; 2]| {
            let [own, other] = [0, 1].map(|side| {
                let nodes = &tags.scope_nodes[side];
                lists[side]
                    .iter()
                    .filter_map(|it| nodes.get_index_of(it))
                    .counts()
            });
            own.iter()
                .any(|(scope, count)| other.get(scope) < Some(count))
        };
        (tags.has_new_scopes || tags.declarations.iter().any(declares_less))
            && tags.scope_uses.iter().any(|&(object, tag, writes)| {
                let mut rivals = tags
                    .scope_uses
                    .iter()
                    .filter(|other| other.0 == object && (writes || other.2));
                rivals.any(|other| excludes(claims(tag), claims(other.1)))
            })
    }

    /// The tag without its scopes, if anything is left.
    pub fn without_scopes(&self, tag: Tag) -> Option<Tag> {
        let mut tags = self.tags.borrow_mut();
        let path = Some(tags.claims[tag.0 as usize].path?);
        Some(Tag(tags
            .claims
            .insert_full(Claims {
                path,
                ..Claims::default()
            })
            .0 as u32))
    }

    /// Whether `strong` promises all that `weak` does.
    pub fn tag_implies(&self, strong: Tag, weak: Tag) -> bool {
        let tags = self.tags.borrow();
        let (strong, weak) = (
            &tags.claims[strong.0 as usize],
            &tags.claims[weak.0 as usize],
        );
        let path_follows = match (strong.path, weak.path) {
            (_, None) => true,
            (None, Some(_)) => false,
            (Some(strong), Some(weak)) => {
                strong == weak
                    || (weak.base == weak.access
                        && tags.ancestors(strong.access).any(|ty| ty == weak.access))
            }
        };
        path_follows
            && (weak.scopes.is_empty() || weak.scopes == strong.scopes)
            && weak
                .excluded
                .iter()
                .all(|scope| strong.excluded.contains(scope))
    }
}
