//! `!tbaa` tags, as LLVM's struct-path analysis reads them.

use indexmap::IndexSet;
use relive_ir::{Metadata, MetadataId, Module, Name};
use rustc_hash::FxHashMap;

/// An access of type `access`, at `offset` in an object of type `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeTag {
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

/// The types that one module's metadata nodes stand for.
#[derive(Default)]
pub struct TypeNodes(FxHashMap<MetadataId, Option<usize>>);

/// The types of any number of modules. Equal metadata give equal tags.
#[derive(Default)]
pub struct TypeTags {
    types: IndexSet<TypeNode>,
}

/// Type nodes nest no deeper than this. It also stops a cycle.
const TYPE_DEPTH: u32 = 64;

fn number(metadata: &Metadata) -> Option<u64> {
    match metadata {
        Metadata::Value(operand) => operand.as_int().map(|value| value as u64),
        _ => None,
    }
}

impl TypeTags {
    fn type_node(
        &mut self,
        module: &Module,
        nodes: &mut TypeNodes,
        node: &Metadata,
        depth: u32,
    ) -> Option<usize> {
        let &Metadata::Ref(id) = node else {
            return None;
        };
        if let Some(&known) = nodes.0.get(&id) {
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
        nodes.0.insert(id, index);
        index
    }

    /// The tag that `tag` spells, if it has a form that is read.
    pub fn read(
        &mut self,
        module: &Module,
        nodes: &mut TypeNodes,
        tag: &Metadata,
    ) -> Option<TypeTag> {
        let mut type_node = |node| self.type_node(module, nodes, node, TYPE_DEPTH);
        match module.metadata_tuple(tag)? {
            [Metadata::String(_), ..] => type_node(tag).map(|ty| TypeTag {
                base: ty,
                access: ty,
                offset: 0,
            }),
            [base, access, offset, rest @ ..]
                if rest.first().is_none_or(|flag| number(flag) == Some(0)) =>
            {
                Some(TypeTag {
                    base: type_node(base)?,
                    access: type_node(access)?,
                    offset: number(offset)?,
                })
            }
            _ => None,
        }
    }

    /// A scalar type and its parents, up to the root.
    fn ancestors(&self, ty: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(ty), |&ty| {
            self.types[ty].fields.first().map(|field| field.1)
        })
    }

    /// Whether the access `inner` may be to a part of what `outer` is in, if their types say.
    fn nests(&self, outer: TypeTag, inner: TypeTag, common: usize) -> Option<bool> {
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

    /// Whether accesses with these tags may not overlap.
    pub fn conflict(&self, first: TypeTag, second: TypeTag) -> bool {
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

    /// Whether `strong` promises all that `weak` does.
    pub fn implies(&self, strong: TypeTag, weak: TypeTag) -> bool {
        strong == weak
            || (weak.base == weak.access
                && self.ancestors(strong.access).any(|ty| ty == weak.access))
    }
}
