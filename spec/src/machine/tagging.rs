//! What the aliasing metadata of an access lets the source assume, and asks of the target.

use super::access::{Home, Intent, Place};
use super::alias::{Tag, TaggedAccess};
use super::contents::Cell;
use super::state::{Route, Storage, Touch};
use super::{Machine, Outcome, unsupported};
use crate::Rule;
use relive_ir::Metadata;
use relive_term::Term;

impl Machine<'_, '_> {
    /// Logs an access with the current instruction's aliasing metadata, and gives its tag.
    pub(super) fn note_access(
        &mut self,
        place: &Place,
        len: Term,
        intent: Intent,
    ) -> Outcome<Option<Tag>> {
        let (module, instruction) = (self.program.module, self.instruction());
        self.note_touch(place, len, intent);
        if instruction.metadata.is_empty() {
            return Ok(None);
        }
        let fields = instruction
            .attachment("tbaa.struct")
            // LLVM reads it only on memory intrinsics, although passes leave it on loads and stores.
            .filter(|_| self.is_source() || instruction.op.as_call().is_some())
            .and_then(|fields| module.metadata_tuple(fields));
        for field in fields.unwrap_or_default().chunks(3) {
            if let [Metadata::Value(offset), Metadata::Value(size), tag] = field
                && let Some((offset, size)) = offset.as_int().zip(size.as_int())
            {
                let (at, address) = (
                    place.at.offset(offset as u64),
                    place.address.offset(offset as u64),
                );
                self.note_tag(
                    &Place {
                        at,
                        address,
                        ..place.clone()
                    },
                    Term::word(size as u64),
                    intent,
                    Some(tag),
                )?;
            }
        }
        self.note_tag(place, len, intent, instruction.attachment("tbaa"))
    }

    /// A scope begins anew, so what it promised of earlier accesses ends.
    pub(super) fn declare_scope(&mut self, call: &relive_ir::Call) -> Outcome {
        let scopes = call
            .args
            .first()
            .and_then(|list| match &list.operand.value {
                relive_ir::Value::Metadata(list) => self.program.module.metadata_tuple(list),
                _ => None,
            });
        let Some(&[Metadata::Ref(scope)]) = scopes else {
            return unsupported("this form of aliasing metadata");
        };
        self.state.log.scopes_declared.push(scope);
        for access in &mut self.state.log.accesses {
            access.in_force = self
                .world
                .outdated(access.in_force, self.program.side, scope);
        }
        Ok(())
    }

    fn note_touch(&mut self, place: &Place, len: Term, intent: Intent) {
        let logs_all = self.program.logs_touches;
        let routes: Vec<(Route, Term)> = match place.home {
            Home::Fixed(_) => return,
            Home::Outside if logs_all => vec![(Route::Plain, place.address)],
            Home::Outside => return,
            Home::Object(id) => match self.state.objects[&id].block() {
                Some(block) if logs_all => vec![(Route::Exclusive(block), place.address)],
                _ if intent != Intent::Write => return,
                _ => {
                    let windows = self.state.windows.iter().filter(|it| it.object == id);
                    let offsets = windows.map(|it| (it, place.at - Term::word(it.offset)));
                    offsets
                        .filter(|&(it, at)| !at.apart_from(len, Term::word(0), it.len).is_true())
                        .map(|(it, at)| (Route::Window(it.id), at))
                        .collect()
                }
            },
        };
        for (route, address) in routes {
            let writes = intent == Intent::Write;
            let touch = Touch {
                route,
                address,
                len,
                writes,
            };
            if !self.state.log.touches.contains(&touch) {
                self.state.log.touches.push(touch);
            }
        }
    }

    /// **[memory.aliasing]** The source may assume that its tags hold. A load of the target's is checked
    /// here against the store that it reads, and all its tags are left to be matched with the source's.
    pub(super) fn note_tag(
        &mut self,
        place: &Place,
        len: Term,
        intent: Intent,
        tbaa: Option<&Metadata>,
    ) -> Outcome<Option<Tag>> {
        let Ok(tag) = self.world.tag(
            self.program.module,
            self.program.side,
            self.instruction(),
            tbaa,
        ) else {
            return unsupported("this form of aliasing metadata");
        };
        let (Some(tag), false) = (tag, matches!(place.home, Home::Fixed(_))) else {
            return Ok(None);
        };
        let object = if let Home::Object(id) = place.home {
            Some(id)
        } else {
            None
        };
        let mut access = TaggedAccess {
            address: place.address,
            len,
            writes: intent == Intent::Write,
            tag,
            in_force: tag,
            object,
            offset: place.at.as_word(),
            is_hidden: false,
        };
        let type_tag = self.world.without_scopes(tag);
        let hidden = object.is_some_and(|id| {
            let mut windows = self
                .state
                .windows
                .iter()
                .filter(|window| window.object == id);
            !matches!(self.state.objects[&id].storage, Storage::Lent { .. })
                && windows.all(|window| {
                    place
                        .at
                        .apart_from(len, Term::word(window.offset), window.len)
                        .is_true()
                })
        });
        if !self.is_source() {
            self.world.note_scope_use(object, tag, access.writes);
        }
        if self.is_source() {
            let rivals = self.state.log.accesses.iter().filter(|earlier| {
                earlier.object == object
                    && (earlier.writes || access.writes)
                    && self.world.tags_conflict(earlier.in_force, tag)
            });
            let apart = Term::all(
                rivals.map(|earlier| earlier.address.apart_from(earlier.len, access.address, len)),
            );
            // Reusing a local at another type is left defined: a proof needs no help from it.
            if !(self.world.is_general() && object.is_some()) {
                self.guard(apart, Rule::Aliasing)?;
            }
        } else if object.is_some() {
            let world = self.world;
            let clashes = |cell: &Cell| matches!(cell, Cell::Value(_, Some(stored)) if world.tags_conflict(*stored, tag));
            let read = len
                .as_word()
                .filter(|_| intent == Intent::Read && self.world.is_general());
            let clash = read.is_some_and(|len| self.cells_at(place, len).iter().any(clashes));
            self.guard(Term::boolean(!clash), Rule::Aliasing)?;
            access.is_hidden = hidden;
            if hidden && type_tag != Some(tag) {
                self.world.note_new_scope();
            }
        }
        if !self.state.log.accesses.contains(&access) {
            self.state.log.accesses.push(access);
        }
        Ok(type_tag.filter(|_| !self.is_source()))
    }
}
