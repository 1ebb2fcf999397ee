//! Reading the aliasing metadata of the current instruction.

use relive_ir::{Call, Metadata, MetadataId, Value as Constant};
use relive_term::Term;

use crate::machine::{
    Home, Intent, Machine, Outcome, Place, Tag, TaggedAccess, UnreadableTag, unsupported,
};

impl<'a> Machine<'_, 'a> {
    /// Its alias scopes, with `tbaa` as its type tag.
    pub fn tag(&self, tbaa: Option<&Metadata>) -> Outcome<Option<Tag>> {
        if self.instruction().metadata.is_empty() {
            return Ok(None);
        }
        let tag = self.world.tag(self.program, self.instruction(), tbaa);
        tag.or_else(|UnreadableTag| unsupported("this form of aliasing metadata"))
    }

    pub(crate) fn scope_declared_by(&self, call: &Call) -> Outcome<MetadataId> {
        let scopes = call
            .args
            .first()
            .and_then(|list| match &list.operand.value {
                Constant::Metadata(list) => self.program.module.metadata_tuple(list),
                _ => None,
            });
        match scopes {
            Some(&[Metadata::Ref(scope)]) => Ok(scope),
            _ => unsupported("this form of aliasing metadata"),
        }
    }

    /// Its `!tbaa.struct`. LLVM reads that only on memory intrinsics, although passes leave it on loads
    /// and stores.
    pub fn field_tags(&self) -> Option<&'a Metadata> {
        let instruction = self.instruction();
        instruction
            .op
            .as_call()
            .and(instruction.attachment("tbaa.struct"))
    }

    /// Each of the `fields` of an access that has a tag, and then the whole if that has one.
    pub fn tagged_accesses(
        &self,
        place: &Place,
        len: Term,
        intent: Intent,
        fields: Option<&Metadata>,
    ) -> Outcome<Vec<(Place, TaggedAccess)>> {
        let mut accesses = Vec::new();
        let mut add = |place: &Place, len, tbaa| {
            let (tag, object) = match (self.tag(tbaa)?, &place.home) {
                (None, _) | (_, Home::Fixed(_)) => return Ok(()),
                (Some(tag), Home::Object(id)) => (tag, Some(*id)),
                (Some(tag), Home::Outside) => (tag, None),
            };
            let access = TaggedAccess {
                address: place.address,
                len,
                writes: intent == Intent::Write,
                tag,
                in_force: tag,
                object,
                offset: place.at.as_word(),
                is_hidden: false,
                age: 0,
            };
            accesses.push((place.clone(), access));
            Ok(())
        };
        let fields = fields.and_then(|it| self.program.module.metadata_tuple(it));
        for field in fields.unwrap_or_default().chunks(3) {
            if let [Metadata::Value(offset), Metadata::Value(size), tbaa] = field
                && let Some((offset, size)) = offset.as_int().zip(size.as_int())
            {
                add(
                    &place.offset(offset as u64),
                    Term::word(size as u64),
                    Some(tbaa),
                )?;
            }
        }
        add(place, len, self.instruction().attachment("tbaa"))?;
        Ok(accesses)
    }
}
