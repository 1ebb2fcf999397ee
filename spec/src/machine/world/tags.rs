//! `!tbaa` tags and alias scopes: promises that two accesses do not overlap.
//!
//! The checker uses them with caution:
//!
//! - A proof may assume that the source's tags hold between two events, but not across one, or on a local.
//! - A `!tbaa` tag in the target must be implied by one that the source has on the same bytes between the same two
//!   events. On a local that has not escaped, it is enough that it conflicts with no other access of those bytes.
//!   Otherwise there is no proof, and a search looks for two accesses that break the tags. A call that gets the
//!   local may access it at any type, even if it does not capture it.
//! - Two accesses of one object of the target's whose tags conflict must not overlap, unless a marker or an event
//!   lies between them or the source has two such on one object. Where a proof merges paths between the two, it
//!   checks this only at constant offsets, and not on an alloca that a start names.
//! - Alias scopes in the target must be the source's in the same way, or else must not keep apart any two accesses
//!   of one object. All of the environment's memory counts as one object here.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use relive_ir::{Instruction, Metadata, MetadataId, Module};

use crate::machine::{ObjectId, Program, TypeNodes, TypeTag, TypeTags, World};

/// The metadata nodes of one module that tags have been read from.
#[derive(Default)]
pub(crate) struct TagNodes {
    types: TypeNodes,
    scopes: IndexSet<MetadataId>,
}

/// The aliasing metadata of an access. Equal metadata in the two modules give equal tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Claims {
    path: Option<TypeTag>,
    scopes: Vec<Scope>,
    excluded: Vec<Scope>,
}

/// A domain and a scope in it, each numbered in the order in which its module first uses it.
type Scope = (usize, usize);

#[derive(Default)]
pub(crate) struct Tags {
    claims: IndexSet<Claims>,
    types: TypeTags,

    /// Each object, or else outside memory, that the target accesses under a scope, and whether to write.
    scope_uses: IndexSet<(Option<ObjectId>, Tag, bool)>,
    /// The target has used a scope in a way that the source has not.
    has_new_scopes: bool,
    /// The scopes that the source and the target have declared between the same two pauses.
    declarations: IndexSet<[Vec<MetadataId>; 2]>,
}

impl Tags {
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
            .map(|tag| {
                tags.types
                    .read(module, &mut nodes.types, tag)
                    .ok_or(UnreadableTag)
            })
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
            .is_some_and(|(first, second)| tags.types.conflict(first, second))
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

    /// Whether each of `strong` implies one of `weak`, in either order.
    pub fn tags_imply(&self, strong: [Tag; 2], [first, second]: [Tag; 2]) -> bool {
        [[first, second], [second, first]].iter().any(|weak| {
            self.tag_implies(strong[0], weak[0]) && self.tag_implies(strong[1], weak[1])
        })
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
            (Some(strong), Some(weak)) => tags.types.implies(strong, weak),
        };
        path_follows
            && (weak.scopes.is_empty() || weak.scopes == strong.scopes)
            && weak
                .excluded
                .iter()
                .all(|scope| strong.excluded.contains(scope))
    }
}
