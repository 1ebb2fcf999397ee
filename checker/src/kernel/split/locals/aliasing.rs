//! That aliasing metadata still holds where one field of the frame serves several lifetimes.
//!
//! In the source these are different objects, or a marker stands between them. In the target nothing
//! but an event keeps a later pass from moving one's access past the other's.

use std::ops::Range;

use relive_ir::{Access, Instruction, Metadata, Module};
use relive_spec::machine::{TypeNodes, TypeTag, TypeTags};

use super::super::stops::Stop;
use super::super::{Shown, ensure};
use super::Analysis;
use super::state::State;

/// An access of the target's, with what its metadata says.
#[derive(Clone, PartialEq)]
pub(super) struct Tagged {
    tenant: usize,
    /// Its place in the frame.
    bytes: Range<u64>,
    writes: bool,
    ty: Option<TypeTag>,
    scopes: Vec<Metadata>,
    excluded: Vec<Metadata>,
    /// The lifetime that it belongs to has ended.
    is_over: bool,
}

#[derive(Default)]
pub(super) struct Tags {
    types: TypeTags,
    nodes: TypeNodes,
}

impl Tags {
    fn conflict(&self, first: &Tagged, second: &Tagged) -> bool {
        let excludes =
            |own: &Tagged, other: &Tagged| own.excluded.iter().any(|it| other.scopes.contains(it));
        let types = first.ty.zip(second.ty);
        (first.writes || second.writes)
            && first.bytes.start.max(second.bytes.start) < first.bytes.end.min(second.bytes.end)
            && (types.is_some_and(|(first, second)| self.types.conflict(first, second))
                || excludes(first, second)
                || excludes(second, first))
    }
}

/// The type tags of an access of `bytes`, each with the part that it is about.
fn fields<'a>(
    module: &'a Module,
    instruction: &'a Instruction,
    bytes: Range<u64>,
    is_exact: bool,
) -> Vec<(Range<u64>, Option<&'a Metadata>)> {
    let list = instruction
        .attachment("tbaa.struct")
        .and_then(|it| module.metadata_tuple(it));
    let number = |it: &Metadata| match it {
        Metadata::Value(it) => u64::try_from(it.as_int()?).ok(),
        _ => None,
    };
    let place = |field: &[Metadata]| {
        let start = bytes.start.checked_add(number(&field[0])?)?;
        Some(start..start.checked_add(number(&field[1])?)?).filter(|_| is_exact)
    };
    let fields = list.unwrap_or_default().chunks_exact(3);
    let fields = fields.map(|it| (place(it).unwrap_or(bytes.clone()), Some(&it[2])));
    fields
        .chain([(bytes.clone(), instruction.attachment("tbaa"))])
        .collect()
}

impl State {
    pub(super) fn add_tagged(&mut self, access: Tagged) {
        if !self.tagged.contains(&access) {
            self.tagged.push(access);
        }
    }

    pub(super) fn outdate_tags(&mut self, tenant: usize) {
        for mut access in std::mem::take(&mut self.tagged) {
            access.is_over |= access.tenant == tenant;
            self.add_tagged(access);
        }
    }
}

impl Analysis<'_, '_, '_> {
    /// Takes in that the operation of `stop` may access these bytes of a tenant.
    pub(super) fn note_tags(
        &mut self,
        stop: &Stop,
        tenant: usize,
        bytes: Range<u64>,
        is_exact: bool,
        access: Access,
        state: &mut State,
    ) -> Shown {
        let (body, start) = (self.walk.split.part(stop.part), self.tenants[tenant].start);
        let (module, instruction) = (body.module, body.code.at(stop.target));
        if !self.tenants[tenant].is_in_frame() || access == Access::None {
            return Ok(());
        }
        let list = |kind| {
            let list = instruction
                .attachment(kind)
                .and_then(|it| module.metadata_tuple(it));
            list.unwrap_or_default().to_vec()
        };
        for (bytes, tag) in fields(
            module,
            instruction,
            start + bytes.start..start + bytes.end,
            is_exact,
        ) {
            let Tags { types, nodes } = &mut self.tags;
            let ty = tag.map(|it| types.read(module, nodes, it).ok_or("a tag cannot be read"));
            let new = Tagged {
                tenant,
                bytes,
                writes: access.writes(),
                ty: ty.transpose()?,
                scopes: list("alias.scope"),
                excluded: list("noalias"),
                is_over: false,
            };
            if new.ty.is_none() && new.scopes.is_empty() && new.excluded.is_empty() {
                continue;
            }
            let mut earlier = state
                .tagged
                .iter()
                .filter(|it| it.is_over || it.tenant != tenant);
            let clashes = earlier.any(|it| self.tags.conflict(it, &new));
            ensure(
                !clashes,
                "aliasing metadata keeps apart two accesses of one field",
            )?;
            state.add_tagged(new);
        }
        Ok(())
    }
}
