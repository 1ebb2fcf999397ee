//! The metadata of an instruction.

use std::ops::Range;
use std::rc::Rc;

use rangemap::RangeSet;
use relive_ir::world::{Entry, Kind, Opaque};
use relive_ir::{Instruction, Metadata, MetadataId, Module, Name};
use relive_spec::machine::TypeTag;
use rustc_hash::FxHashSet;

use crate::Subject;
use crate::aligned::value::{Limit, Terms};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::setting::Side;

/// An alias scope, after its domain.
pub(crate) type Named = (MetadataId, MetadataId);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Annotations {
    pub terms: Terms,
    pub ty: Option<TypeTag>,
    /// `!tbaa.struct`: the offset, the length and the type of each field.
    pub fields: Vec<(u64, u64, TypeTag)>,
    pub scopes: Vec<Named>,
    pub excluded: Vec<Named>,
    /// All else that only adds undefined behaviour. The target may have it where the source has.
    pub claims: Vec<(Name, Vec<Metadata>)>,
}

impl Annotations {
    pub(crate) fn has_scopes(&self) -> bool {
        !self.scopes.is_empty() || !self.excluded.is_empty()
    }

    /// What a copy of `len` bytes may pass over as padding.
    pub(crate) fn gaps(&self, len: u64) -> Vec<Range<u64>> {
        let fields = self
            .fields
            .iter()
            .map(|&(offset, size, _)| offset..offset + size);
        let covered = RangeSet::from_iter(fields.filter(|it| !it.is_empty()));
        let whole = 0..if self.fields.is_empty() { 0 } else { len };
        covered.gaps(&whole).collect()
    }

    pub(crate) fn claims_about_value(&self) -> impl Iterator<Item = &(Name, Vec<Metadata>)> {
        self.claims.iter().filter(|it| it.0 != "invariant.load")
    }

    pub(crate) fn claims_no_more_than(&self, other: &Annotations) -> bool {
        self.claims.iter().all(|it| other.claims.contains(it))
    }
}

fn number(metadata: &Metadata) -> Option<u128> {
    match metadata {
        Metadata::Value(operand) => operand.as_int(),
        _ => None,
    }
}

pub(crate) fn scopes_in(module: &Module, list: &[Metadata]) -> Option<Vec<Named>> {
    let named = |scope: &Metadata| match (module.metadata_tuple(scope)?.get(1)?, scope) {
        (&Metadata::Ref(domain), &Metadata::Ref(scope)) => Some((domain, scope)),
        _ => None,
    };
    list.iter().map(named).collect()
}

/// The domains in which one access of a function has a scope that another excludes. No other keeps any two apart.
fn live_domains(Subject { module, function }: Subject<'_>) -> FxHashSet<MetadataId> {
    let [members, excluded] = ["alias.scope", "noalias"].map(|kind| {
        let lists = function
            .instructions()
            .filter_map(|it| module.metadata_tuple(it.attachment(kind)?));
        FxHashSet::from_iter(lists.filter_map(|it| scopes_in(module, it)).flatten())
    });
    members.intersection(&excluded).map(|it| it.0).collect()
}

impl<'a> Aligner<'_, 'a> {
    /// What cannot be read may be dropped from the source.
    pub(crate) fn annotations(
        &mut self,
        side: Side,
        instruction: &'a Instruction,
    ) -> Outcome<Rc<Annotations>> {
        let key = (
            side as usize,
            if instruction.metadata.is_empty() {
                std::ptr::null()
            } else {
                std::ptr::from_ref(instruction)
            },
        );
        if let Some(known) = self.annotations.get(&key) {
            return Ok(known.clone());
        }
        let mut annotations = Annotations::default();
        for attachment in &instruction.metadata {
            let entry = Entry::of(Kind::Metadata, &attachment.kind);
            let is_read = entry.is_hint()
                || self
                    .read_attachment(side, instruction, attachment, &mut annotations)
                    .is_some();
            if (side == Side::Target && !is_read) || entry.opaque() == Some(Opaque::Dialect) {
                return obstacle("metadata of a rare form");
            }
        }
        if side == Side::Target && annotations.has_scopes() {
            let domains = self
                .live_domains
                .get_or_init(|| live_domains(self.claim.target));
            annotations.scopes.retain(|it| domains.contains(&it.0));
            annotations.excluded.retain(|it| domains.contains(&it.0));
        }
        Ok(self
            .annotations
            .entry(key)
            .or_insert(Rc::new(annotations))
            .clone())
    }

    fn read_attachment(
        &mut self,
        side: Side,
        instruction: &Instruction,
        attachment: &relive_ir::Attachment,
        into: &mut Annotations,
    ) -> Option<()> {
        let module = self.modules[side as usize];
        let list = module.metadata_tuple(&attachment.node)?;
        let (types, nodes) = (&mut self.tags.types, &mut self.type_nodes[side as usize]);
        match attachment.kind.as_str() {
            "noundef" => into.terms.is_defined = true,
            "nonnull" => into.terms.limit(Limit::NonNull),
            "align" => into.terms.limit(Limit::Align(
                u64::try_from(number(list.first()?)?)
                    .ok()
                    .filter(|it| it.is_power_of_two())?,
            )),
            "range" => {
                let ranges: Option<Vec<_>> = list
                    .chunks(2)
                    .map(|it| number(&it[0]).zip(number(it.get(1)?)))
                    .collect();
                into.terms
                    .limit(Limit::Ranges(self.graph.ranges.insert_full(ranges?).0));
            }
            "tbaa" => into.ty = Some(types.read(module, nodes, &attachment.node)?),
            // LLVM reads it only on memory intrinsics.
            "tbaa.struct" if instruction.op.as_call().is_none() => {}
            "tbaa.struct" => {
                let bytes = |it: &Metadata| u32::try_from(number(it)?).ok().map(u64::from);
                let field = |it: &[Metadata]| {
                    Some((
                        bytes(&it[0])?,
                        bytes(it.get(1)?)?,
                        types.read(module, nodes, it.get(2)?)?,
                    ))
                };
                into.fields = list
                    .chunks(3)
                    .map(field)
                    .collect::<Option<_>>()
                    .filter(|it: &Vec<_>| !it.is_empty())?;
            }
            "alias.scope" => into.scopes = scopes_in(module, list)?,
            "noalias" => into.excluded = scopes_in(module, list)?,
            kind => {
                let entry = Entry::of(Kind::Metadata, kind);
                let is_claim = entry.opaque() == Some(Opaque::Claim) || entry.scope().is_some();
                let is_plain = list
                    .iter()
                    .all(|it| matches!(it, Metadata::Value(_) | Metadata::String(_)));
                into.claims.push(
                    (is_claim && is_plain).then(|| (attachment.kind.clone(), list.to_vec()))?,
                );
            }
        }
        Some(())
    }
}
