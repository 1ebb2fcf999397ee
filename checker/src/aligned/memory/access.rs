//! Whether the target may make an access. It may if the source makes one that asks as much, its *witness*, with no
//! event in between that could make a difference. Promises about memory then hold of the target if they do of the source.

use std::rc::Rc;

use relive_spec::machine::TypeTag;

use super::alias::{Promises, Span, Tags};
use super::annotations::Annotations;
use super::life::Saved;
use super::objects::{History, ObjectId};
use super::race::Aspects;
use crate::aligned::Guesses;
use crate::aligned::state::{Debt, Pair};
use crate::aligned::traits::Traits;
use crate::aligned::value::{Limit, Marks, Node, Place, Root, Sort, max_offset};
use crate::aligned::{Aligner, Outcome, Remedy, Stop, curable, obstacle};
use crate::setting::Side;

/// How many of the source's accesses are tried for an address that is computed in another way.
const MAX_CANDIDATES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Intent {
    /// The bytes only have to be there.
    Look,
    Read,
    Write,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Access {
    pub pointer: Node,
    pub span: Span,
    pub align: u64,
    pub intent: Intent,
    pub ty: Option<TypeTag>,
    pub annotations: Rc<Annotations>,
    /// For the write of a `memcpy`, where it reads. The two ranges are equal or apart.
    pub copied_from: Option<Place>,
    /// It is made by a `tail` call.
    pub spares_locals: bool,
    /// How many markings its side had made.
    pub markings: usize,
    /// What a write of the source's has written.
    pub bytes: Option<Node>,
    pub is_matched: bool,
}

impl Access {
    fn is_tagged(&self) -> bool {
        self.ty.is_some() || self.annotations.has_scopes() || !self.annotations.fields.is_empty()
    }
}

/// A tagged access of a local by the target.
#[derive(PartialEq)]
pub(crate) struct Tagged {
    range: (i64, i64),
    writes: bool,
    ty: Option<TypeTag>,
    annotations: Rc<Annotations>,
    has_witness: bool,
}

impl<'a> Aligner<'_, 'a> {
    pub(crate) fn access(
        &mut self,
        pointer: Node,
        len: u64,
        intent: Intent,
        annotations: &Rc<Annotations>,
    ) -> Outcome<Access> {
        if len == 0 || len >= max_offset() as u64 {
            return obstacle("an access of no bytes, or of very many");
        }
        if self.graph[pointer].sort != Sort::Pointer {
            return obstacle("a promise about memory in another address space");
        }
        let span = Span {
            place: self.graph.place(pointer),
            len,
            tags: Tags::NONE,
        };
        Ok(Access {
            pointer,
            span,
            intent,
            align: 1,
            ty: annotations.ty,
            annotations: annotations.clone(),
            copied_from: None,
            spares_locals: false,
            markings: 0,
            bytes: None,
            is_matched: false,
        })
    }

    /// `dereferenceable`
    pub(crate) fn claim_readable(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        pointer: Node,
        len: u64,
    ) -> Outcome {
        let access = self.access(pointer, len, Intent::Look, &self.no_annotations.clone())?;
        self.admit(pair, side, access).map(drop)
    }

    /// Takes note of an access. Gives it as it is to be made, with the source's address and tags.
    pub(crate) fn admit(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        mut access: Access,
    ) -> Outcome<Access> {
        access.markings = pair[side].markings.len();
        let local = self.graph.local_under(access.pointer);
        local.map_or(Ok(()), |id| self.check_own_copy(pair, id))?;
        let is_alive = local
            .filter(|_| access.intent == Intent::Write)
            .map(|id| self.local(&mut pair[side], id).is_alive);
        if let Some(id) = local.filter(|_| is_alive.is_some()) {
            self.note_use(pair, side, id, Aspects::LIFE, Aspects::empty())?;
        }
        if side == Side::Source {
            self.assume_accessible(pair, &access, is_alive)?;
            if access.intent != Intent::Look {
                let tags = self.source_tags(pair, &access.annotations);
                access.span.tags = self.tags.intern(Promises {
                    ty: access.ty,
                    ..self.tags.get(tags).clone()
                });
            }
            pair.witnesses.push(access.clone());
            return Ok(access);
        }
        if self.graph[access.pointer].root == Root::Unknown && !pair.exposed_alone.is_empty() {
            return obstacle("the target may need an address that only the source exposes");
        }
        if self.is_coroutine() && self.graph[access.pointer].root == Root::Unknown {
            self.lend(pair, side, access.pointer)?;
            let frame = pair[side].frame();
            let may_be_freed = frame.code.after_coro_free.contains(&frame.at.0)
                || self.may_be_reentered(pair, side);
            let mut locals = pair[side].locals.iter().flatten();
            if may_be_freed && locals.any(|it| it.saved == Saved::Alone && it.has_escaped) {
                return obstacle("a local dies with the frame in the target alone");
            }
        }
        pair.debts.extend(
            is_alive
                .filter(|&it| self.value_of(pair.path, it) != Some(1))
                .map(Debt::Holds),
        );
        let is_safe = self.is_safe_alone(pair, &access, local);
        let witness = self.find_witness(pair, &access, !is_safe)?;
        if let Some(id) = local {
            let saved = self.local(&mut pair[side], id).saved;
            if saved == Saved::Alone {
                return obstacle("a local dies with the frame in the target alone");
            }
            if self.is_late(pair, id) {
                self.objects[id.0].history |= History::LATE;
                if witness.is_none() && is_safe {
                    self.objects[id.0].history |= History::UNVOUCHED;
                }
            }
            self.note_tags(id, &access, witness.is_some() || !is_safe);
        }
        if let Some(witness) = witness {
            return Ok(witness);
        }
        if !is_safe {
            pair.debts.push(Debt::Access(Rc::new(access.clone())));
        }
        access.span.tags = self.tags.intern(Promises {
            ty: access.ty.filter(|_| !is_safe),
            ..Promises::default()
        });
        Ok(access)
    }

    fn assume_accessible(
        &mut self,
        pair: &mut Pair<'a>,
        access: &Access,
        is_alive: Option<Node>,
    ) -> Outcome {
        let (path, span) = (&mut pair.path, access.span);
        let size = self
            .graph
            .object(span.place.base)
            .filter(|it| !self.objects[it.0].is_promise)
            .map(|id| self.objects[id.0].extent.size as i64);
        if size.is_some_and(|size| span.start() < 0 || span.end() > size) {
            return Err(Stop::Impossible);
        }
        if size.is_none() {
            self.assume_defined(path, access.pointer)?;
            self.assume_nonnull(path, access.pointer)?;
            self.assume_fills(path, span.place, span.len as i64);
        }
        self.assume_aligned(path, span.place, access.align);
        is_alive.map_or(Ok(()), |it| self.assume_is(path, it, 1))
    }

    /// Whether an access needs no witness.
    fn is_safe_alone(
        &mut self,
        pair: &mut Pair<'a>,
        access: &Access,
        local: Option<ObjectId>,
    ) -> bool {
        let (span, is_tagged) = (access.span, access.is_tagged());
        let is_harmless = match local.map(|id| (id, *self.local(&mut pair[Side::Target], id))) {
            Some((id, local)) => {
                let needs_witness = is_tagged
                    && self.hints.guess(Guesses::WITNESSED_TAGS)
                    && self.objects[id.0].is_paired();
                let is_private = local.contents.is_some() && !needs_witness;
                let is_watched = local.has_escaped || self.has(Traits::FREEZES_LOCALS);
                let may_clash = is_watched && access.intent == Intent::Write;
                let is_alone = is_private || !(self.is_coroutine() || is_tagged || may_clash);
                is_alone && local.saved <= Saved::Waited && !access.spares_locals
            }
            None => {
                access.intent == Intent::Look
                    || (access.intent == Intent::Read
                        && !is_tagged
                        && self.has(Traits::READS_FREELY))
            }
        };
        is_harmless
            && access.annotations.claims.is_empty()
            && access.copied_from.is_none()
            && access.annotations.gaps(span.len).is_empty()
            && self
                .extent_of(span.place.base)
                .is_some_and(|it| span.start() >= 0 && span.end() as u64 <= it.size)
            && self.alignment(pair.path, span.place) >= access.align
            && self.is_plainly_defined(pair.path, access.pointer)
    }

    /// Whether `witness` vouches for as much of `access` as it covers, the scopes aside.
    fn vouches(&self, witness: &Access, access: &Access) -> bool {
        let may_be_added =
            self.has(Traits::READS_FREELY) || self.graph.local_under(access.pointer).is_some();
        let does_as_much = match access.intent {
            Intent::Look => true,
            Intent::Read => witness.intent == Intent::Read || may_be_added,
            Intent::Write => witness.intent == Intent::Write,
        };
        let distance = |it: &Access| {
            it.copied_from
                .map(|from| (from.base, from.offset - it.span.start()))
        };
        let is_in_step = witness.span.place.base != access.span.place.base
            || witness.span.start() == access.span.start();
        let is_whole = witness.span.len == access.span.len && is_in_step;
        let has_same_gaps = access.annotations.fields.is_empty()
            || (is_whole && witness.annotations.fields == access.annotations.fields);
        does_as_much
            && has_same_gaps
            && access.ty.is_none_or(|weak| {
                witness
                    .ty
                    .is_some_and(|strong| self.tags.types.implies(strong, weak))
            })
            && (access.annotations.claims.is_empty()
                || (is_whole && access.annotations.claims_no_more_than(&witness.annotations)))
            && (access.copied_from.is_none()
                || (distance(access) == distance(witness) && access.span.len <= witness.span.len))
            && access.spares_locals <= witness.spares_locals
    }

    /// `access` with the address and the tags of its witness, if it has one for each byte.
    pub(crate) fn find_witness(
        &mut self,
        pair: &mut Pair<'a>,
        access: &Access,
        tries_hard: bool,
    ) -> Outcome<Option<Access>> {
        let mut found = self.cover(pair, access)?;
        if found.is_none() && tries_hard && self.is_beside_a_witness(pair, access) {
            found = Some(access.clone());
        }
        if found.is_none() && tries_hard {
            // Only the life and the tags of the access's own local have been looked at.
            let local = self.graph.local_under(access.pointer);
            let is_plain_read =
                access.intent != Intent::Write && !access.is_tagged() && !self.is_coroutine();
            let is_candidate = |it: &&Access| {
                !it.is_matched
                    && (is_plain_read
                        || self
                            .graph
                            .local_under(it.pointer)
                            .is_none_or(|id| Some(id) == local))
                    && it.span.len == access.span.len
                    && it.span.place != access.span.place
                    && self.vouches(it, access)
            };
            let candidates = pair
                .witnesses
                .iter()
                .filter(is_candidate)
                .map(|it| it.pointer);
            let mut candidates: Vec<Node> = candidates.collect();
            candidates.sort_by_key(|&it| self.graph[it].root != self.graph[access.pointer].root);
            for pointer in candidates.into_iter().take(MAX_CANDIDATES) {
                if self.refines(pair.path, pointer, access.pointer)? {
                    let span = Span {
                        place: self.graph.place(pointer),
                        ..access.span
                    };
                    found = self.cover(
                        pair,
                        &Access {
                            pointer,
                            span,
                            ..access.clone()
                        },
                    )?;
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Whether `access` only reads bytes of an object that the source has just found to be there.
    fn is_beside_a_witness(&mut self, pair: &Pair<'a>, access: &Access) -> bool {
        let (span, annotations) = (access.span, &access.annotations);
        let is_bare = !access.is_tagged() && annotations.claims.is_empty();
        let is_harmless = match access.intent {
            Intent::Look => true,
            Intent::Read => is_bare && self.has(Traits::READS_FREELY) && !access.spares_locals,
            Intent::Write => false,
        };
        is_harmless
            && self.graph.local_under(access.pointer).is_none()
            && !(self.has(Traits::MAKES_POINTERS)
                && self.graph[span.place.base].marks.contains(Marks::LOADED))
            && pair
                .witnesses
                .iter()
                .any(|it| it.span.place.base == span.place.base)
            && self.fills(pair.path, span.place.base, span.start(), span.end())
            && self.alignment(pair.path, span.place) >= access.align
            && self.is_plainly_defined(pair.path, access.pointer)
    }

    fn cover(&mut self, pair: &mut Pair<'a>, access: &Access) -> Outcome<Option<Access>> {
        let (mut next, mut used) = (access.span.start(), Vec::new());
        while next < access.span.end() {
            let first = access.span.part(next, next + 1);
            let mut candidates = Vec::from_iter((0..pair.witnesses.len()).filter(|&at| {
                pair.witnesses[at].span.meets(first) && self.vouches(&pair.witnesses[at], access)
            }));
            candidates.sort_by_key(|&at| {
                (
                    pair.witnesses[at].intent != access.intent,
                    pair.witnesses[at].is_matched,
                )
            });
            let mut chosen = None;
            for at in candidates {
                let (markings, tags) = (pair.witnesses[at].markings, pair.witnesses[at].span.tags);
                if self.finds_alive(pair, markings, access)?
                    && self.binds_scopes(pair, tags, &access.annotations)
                {
                    chosen = Some(at);
                    break;
                }
            }
            let Some(at) = chosen else {
                return Ok(None);
            };
            next = pair.witnesses[at].span.end();
            used.push(at);
        }
        let first = pair.witnesses[used[0]].clone();
        let is_defined = self.is_plainly_defined(pair.path, access.pointer)
            || (first.span.place == access.span.place
                && self.refines(pair.path, first.pointer, access.pointer)?)
            || self.is_defined(pair.path, access.pointer)?;
        if !is_defined || !self.is_aligned(pair, access.pointer, access.align)? {
            return Ok(None);
        }
        used.iter()
            .for_each(|&at| pair.witnesses[at].is_matched = true);
        let is_whole = first.span.place == access.span.place && first.span.len == access.span.len;
        let tags = if used.len() == 1 {
            first.span.tags
        } else {
            Tags::NONE
        };
        Ok(Some(Access {
            span: Span {
                tags,
                ..access.span
            },
            bytes: first.bytes.filter(|_| is_whole),
            ..access.clone()
        }))
    }

    /// Whether a pointer that is defined has this alignment.
    pub(crate) fn is_aligned(
        &mut self,
        pair: &Pair<'a>,
        pointer: Node,
        align: u64,
    ) -> Outcome<bool> {
        if self.alignment(pair.path, self.graph.place(pointer)) >= align {
            return Ok(true);
        }
        let aligned = self.graph.restrict(Limit::Align(align), pointer);
        self.refines(pair.path, pointer, aligned)
    }

    fn note_tags(&mut self, id: ObjectId, access: &Access, has_witness: bool) {
        let (annotations, start) = (&access.annotations, access.span.start());
        if !access.is_tagged() {
            return;
        }
        let is_exact = self.graph.object(access.span.place.base).is_some();
        let fields = annotations
            .fields
            .iter()
            .map(|&(offset, len, ty)| (offset, len, Some(ty)));
        for (offset, len, ty) in fields.chain([(0, access.span.len, access.ty)]) {
            let range = if is_exact {
                (start + offset as i64, start + (offset + len) as i64)
            } else {
                (0, max_offset())
            };
            let tagged = Tagged {
                range,
                writes: access.intent == Intent::Write,
                ty,
                annotations: annotations.clone(),
                has_witness,
            };
            let all = self.tagged.entry(id).or_default();
            if !all.contains(&tagged) {
                all.push(tagged);
            }
        }
        if !has_witness {
            self.objects[id.0].history |= History::RETAGGED;
        }
    }

    /// A tag without a witness is harmless on a local if it conflicts with no other on those bytes.
    pub(super) fn review_tags(&self) -> Outcome {
        let excludes = |excluding: &Annotations, member: &Annotations| {
            member.scopes.iter().any(|scope| {
                member
                    .scopes
                    .iter()
                    .filter(|it| it.0 == scope.0)
                    .all(|it| excluding.excluded.contains(it))
            })
        };
        let clash = |a: &Tagged, b: &Tagged| {
            let conflict =
                a.ty.zip(b.ty)
                    .is_some_and(|(a, b)| self.tags.types.conflict(a, b))
                    || excludes(&a.annotations, &b.annotations)
                    || excludes(&b.annotations, &a.annotations);
            (a.writes || b.writes) && a.range.0 < b.range.1 && b.range.0 < a.range.1 && conflict
        };
        let has_clash = |all: &Vec<Tagged>| {
            all.iter()
                .filter(|it| !it.has_witness)
                .any(|a| all.iter().any(|b| clash(a, b)))
        };
        match self.tagged.values().any(has_clash) {
            true => curable("new tags on a local may conflict", Remedy::WitnessedTags),
            false => Ok(()),
        }
    }
}
