//! `!tbaa` tags and alias scopes: promises that two accesses do not overlap.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use relive_ir::{Instruction, Metadata, MetadataId, Module, Name};
use rustc_hash::FxHashMap;

use crate::machine::{ObjectId, Program, World};

/// The metadata nodes of one module that tags have been read from.
#[derive(Default)]
pub(crate) struct TagNodes {
    types: FxHashMap<MetadataId, Option<usize>>,
    scopes: IndexSet<MetadataId>,
}

/// The aliasing metadata of an access. Equal metadata in the two modules give equal tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u32);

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

/// A domain and a scope in it, each numbered in the order in which its module first uses it.
type Scope = (usize, usize);

#[derive(Default)]
pub(crate) struct Tags {
    claims: IndexSet<Claims>,
    types: IndexSet<TypeNode>,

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
        nodes: &mut TagNodes,
        node: &Metadata,
        depth: u32,
    ) -> Option<usize> {
        let &Metadata::Ref(id) = node else {
            return None;
        };
        if let Some(&known) = nodes.types.get(&id) {
            return known;
        }
        let (Metadata::String(name), rest) = module.metadata_tuple(node)?.split_first()? else {
            return None;
        };
        let field = |pair: &[Metadata]| {
            let offset = pair.get(1).map_or(Some(0), number)?;
            Some((
                offset,
                self.type_node(module, nodes, &pair[0], depth.checked_sub(1)?)?,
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
        nodes.types.insert(id, index);
        index
    }

    fn path(&mut self, module: &Module, nodes: &mut TagNodes, tag: &Metadata) -> Option<Path> {
        let mut type_node = |node| self.type_node(module, nodes, node, TYPE_DEPTH);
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
        nodes: &mut TagNodes,
        list: Option<&Metadata>,
    ) -> Option<Vec<Scope>> {
        let Some(list) = list else {
            return Some(Vec::new());
        };
        let mut index = |node: &Metadata| match node {
            Metadata::Ref(id) => Some(nodes.scopes.insert_full(*id).0),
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
}

/// Whether, in some domain, `excluding` rules out every scope that `member` is in.
fn excludes(excluding: &Claims, member: &Claims) -> bool {
    member.scopes.iter().any(|&(domain, _)| {
        let mut in_domain = member.scopes.iter().filter(|scope| scope.0 == domain);
        in_domain.all(|scope| excluding.excluded.contains(scope))
    })
}

/// Metadata in a form that this module does not read.
pub(crate) struct UnreadableTag;

impl World {
    /// The tag of an instruction, with `tbaa` as its type tag.
    pub(crate) fn tag(
        &self,
        program: &Program<'_>,
        instruction: &Instruction,
        tbaa: Option<&Metadata>,
    ) -> Result<Option<Tag>, UnreadableTag> {
        let (module, nodes) = (program.module, &mut *program.tag_nodes.borrow_mut());
        let mut tags = self.tags.borrow_mut();
        let path = tbaa
            .map(|tag| tags.path(module, nodes, tag).ok_or(UnreadableTag))
            .transpose()?;
        let mut scopes = |kind| {
            tags.scopes(module, nodes, instruction.attachment(kind))
                .ok_or(UnreadableTag)
        };
        let (scopes, excluded) = (scopes("alias.scope")?, scopes("noalias")?);
        let claims = Claims {
            path,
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

    pub fn note_scope_use(&self, object: Option<ObjectId>, tag: Tag, writes: bool) {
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
    pub(crate) fn outdated(&self, tag: Tag, program: &Program<'_>, scope: MetadataId) -> Tag {
        let mut tags = self.tags.borrow_mut();
        let renewed = program.tag_nodes.borrow().scopes.get_index_of(&scope);
        let mut claims = tags.claims[tag.0 as usize].clone();
        claims.excluded.retain(|it| Some(it.1) != renewed);
        // The access stays in the old scope, which no later one excludes.
        for own in claims.scopes.iter_mut().filter(|it| Some(it.1) == renewed) {
            own.1 = usize::MAX;
        }
        Tag(tags.claims.insert_full(claims).0 as u32)
    }

    /// Whether scopes that the source does not vouch for may keep apart two accesses of one object.
    pub fn scopes_may_clash(&self, programs: [&Program<'_>; 2]) -> bool {
        let tags = self.tags.borrow();
        let claims = |tag: Tag| &tags.claims[tag.0 as usize];
        let declares_less = |lists: &[Vec<MetadataId>; 2]| {
            let [own, other] = [0, 1].map(|side| {
                let nodes = &programs[side].tag_nodes.borrow().scopes;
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
