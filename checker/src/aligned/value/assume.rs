//! Learning from the source's being defined, and what follows from facts at a glance.

use relive_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::build::{BOOL, Place};
use super::facts::{Fact, Path, Property};
use super::graph::{Birth, Kind, Limit, Marks, Node, Root, Sort};
use crate::aligned::{Aligner, Outcome, Stop};

/// How far into a node a glance goes.
const GLANCE: u32 = 8;

impl Aligner<'_, '_> {
    /// Says whether the fact is new.
    fn note(&mut self, path: &mut Path, node: Node, property: Property) -> bool {
        let is_new = !self.facts.has(*path, node, property);
        if is_new {
            self.facts.add(path, Fact::Of(node, property));
        }
        is_new
    }

    pub(crate) fn assume_not_poison(&mut self, path: &mut Path, node: Node) -> Outcome {
        let (kind, args) = (self.graph[node].kind, self.graph[node].args.clone());
        let operands = match kind {
            Kind::Poison => return Err(Stop::Impossible),
            Kind::Number(_) | Kind::Undef | Kind::Local(_) | Kind::Symbol(_) => return Ok(()),
            Kind::Select => &args[..1],
            Kind::Binary(..)
            | Kind::Compare(..)
            | Kind::Not
            | Kind::Cast(..)
            | Kind::Offset(..)
            | Kind::Restrict(_)
            | Kind::Function(_)
            | Kind::Tuple => &args[..],
            _ => &[],
        };
        if !self.note(path, node, Property::NotPoison) {
            return Ok(());
        }
        operands
            .iter()
            .try_for_each(|&it| self.assume_not_poison(path, it))?;
        match (kind, self.graph.fixed_offset(node)) {
            (Kind::Restrict(Limit::NonNull), _) => self.assume_nonnull(path, args[0])?,
            (Kind::Restrict(Limit::Align(align)), _) => {
                self.assume_aligned(path, self.graph.place(args[0]), align)
            }
            (_, Some((base, bytes, flags))) if flags.inbounds => {
                self.assume_nonnull(path, base)?;
                self.assume_spans(path, self.graph.place(base), bytes);
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn assume_defined(&mut self, path: &mut Path, node: Node) -> Outcome {
        self.assume_not_poison(path, node)?;
        let args = self.graph[node].args.clone();
        // An operation that loses no bits has one value only if its operand has.
        let operands = match self.graph[node].kind {
            Kind::Undef => return Err(Stop::Impossible),
            Kind::Number(_) | Kind::Local(_) | Kind::Symbol(_) => return Ok(()),
            Kind::Offset(1, _) | Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, _) => {
                &args[..]
            }
            Kind::Not
            | Kind::Restrict(_)
            | Kind::Tuple
            | Kind::Cast(CastOp::ZExt | CastOp::SExt, _) => &args[..],
            Kind::Offset(_, flags) if flags.inbounds => &args[..],
            Kind::Offset(..) => &args[..1],
            _ => &[],
        };
        if self.note(path, node, Property::Defined) {
            operands
                .iter()
                .try_for_each(|&it| self.assume_defined(path, it))?;
        }
        Ok(())
    }

    /// The node is defined, and has this value.
    pub(crate) fn assume_is(&mut self, path: &mut Path, node: Node, value: u128) -> Outcome {
        if self.value_of(*path, node).is_some_and(|it| it != value) {
            return Err(Stop::Impossible);
        }
        self.assume_defined(path, node)?;
        if self.graph.number(node).is_some() || !self.note(path, node, Property::Is(value)) {
            return Ok(());
        }
        let args = self.graph[node].args.clone();
        let number = |at: usize| self.graph.number(args[at]);
        match (self.graph[node].kind, value) {
            (Kind::Not, _) => self.assume_is(path, args[0], value ^ 1),
            (Kind::Compare(IntPredicate::Eq, _), 1) => match number(1) {
                Some(number) => self.assume_is(path, args[0], number),
                None => Ok(()),
            },
            (Kind::Compare(IntPredicate::Eq, _), _)
                if number(1) == Some(0) && self.graph[args[0]].sort == Sort::Pointer =>
            {
                self.assume_nonnull(path, args[0])
            }
            _ if self.graph[node].sort != BOOL => Ok(()),
            (Kind::Binary(BinaryOp::And, _), 1) | (Kind::Binary(BinaryOp::Or, _), 0) => args
                .iter()
                .try_for_each(|&it| self.assume_is(path, it, value)),
            (Kind::Select, _) => match [1, 2].map(|at| number(at) == Some(value ^ 1)) {
                [true, _] => self
                    .assume_is(path, args[0], 0)
                    .and_then(|()| self.assume_is(path, args[2], value)),
                [_, true] => self
                    .assume_is(path, args[0], 1)
                    .and_then(|()| self.assume_is(path, args[1], value)),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(crate) fn assume_nonnull(&mut self, path: &mut Path, pointer: Node) -> Outcome {
        if self.graph[pointer].sort != Sort::Pointer {
            return Ok(());
        }
        if self.value_of(*path, pointer) == Some(0) {
            return Err(Stop::Impossible);
        }
        if !self.is_nonnull(*path, pointer) {
            self.note(path, pointer, Property::NonNull);
        }
        match self.graph[pointer].kind {
            // Null has no object to be in the bounds of.
            Kind::Offset(_, flags) if flags.inbounds && self.is_not_poison(*path, pointer) => {
                self.assume_nonnull(path, self.graph[pointer].args[0])
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn assume_aligned(&mut self, path: &mut Path, place: Place, align: u64) {
        if self.alignment(*path, place) < align {
            self.note(
                path,
                place.base,
                Property::Aligned {
                    align,
                    offset: place.offset,
                },
            );
        }
    }

    /// `place`, and the address `len` bytes on, are in the bounds of its object.
    fn assume_spans(&mut self, path: &mut Path, place: Place, len: i64) {
        let (from, to) = (place.offset + len.min(0), place.offset + len.max(0));
        if !self.is_bare(place.base) && !self.spans(*path, place.base, from, to) {
            self.note(path, place.base, Property::Spans(from, to));
        }
    }

    /// The object of `place` has the `len` bytes there.
    pub(crate) fn assume_fills(&mut self, path: &mut Path, place: Place, len: i64) {
        let (from, to) = (place.offset, place.offset + len);
        if !self.is_bare(place.base) && !self.fills(*path, place.base, from, to) {
            self.note(path, place.base, Property::Fills(from, to));
        }
    }

    /// Without provenance, each address has its own object.
    fn is_bare(&self, pointer: Node) -> bool {
        self.graph[pointer].marks.contains(Marks::BARE) || self.graph.number(pointer).is_some()
    }

    /// Whether the object of `base` has those bytes while it lives. One can grow only to the right, and a
    /// local or a global not at all.
    pub(crate) fn fills(&self, path: Path, base: Node, from: i64, to: i64) -> bool {
        let reaches = |it| matches!(it, Property::Fills(_, high) if to <= high);
        self.spans(path, base, from, to)
            && (self.extent_of(base).is_some() || self.facts.about(path, base).any(reaches))
    }

    fn spans(&self, path: Path, base: Node, from: i64, to: i64) -> bool {
        let own = self
            .extent_of(base)
            .map(|it| Property::Spans(0, it.size as i64));
        let (mut reaches_down, mut reaches_up) = (false, false);
        for property in own.into_iter().chain(self.facts.about(path, base)) {
            if let Property::Spans(low, high) | Property::Fills(low, high) = property {
                (reaches_down, reaches_up) =
                    (reaches_down || low <= from, reaches_up || to <= high);
            }
        }
        reaches_down && reaches_up
    }

    /// A power of two that divides the address.
    pub(crate) fn alignment(&self, path: Path, Place { base, offset }: Place) -> u64 {
        let at = |align: u64, offset: i64| align.min(1 << offset.trailing_zeros().min(62));
        let own = match self.graph[base].kind {
            Kind::Offset(scale, _) => {
                let inner = self.graph.place(self.graph[base].args[0]);
                at(
                    self.alignment(
                        path,
                        Place {
                            offset: inner.offset.wrapping_add(offset),
                            ..inner
                        },
                    ),
                    scale,
                )
            }
            _ => self.extent_of(base).map_or(1, |it| at(it.align, offset)),
        };
        let known = self.facts.about(path, base).map(|property| match property {
            Property::Aligned {
                align,
                offset: theirs,
            } => at(align, offset.wrapping_sub(theirs)),
            _ => 1,
        });
        known.fold(own, u64::max)
    }

    /// Whether `pointer` is poison or not null.
    pub(crate) fn is_nonnull(&self, path: Path, pointer: Node) -> bool {
        let entry = &self.graph[pointer];
        match entry.kind {
            _ if self.facts.has(path, pointer, Property::NonNull) => true,
            Kind::Restrict(Limit::NonNull) => true,
            Kind::Restrict(_) => self.is_nonnull(path, entry.args[0]),
            Kind::Offset(_, flags) if flags.inbounds => {
                self.graph.fixed_offset(pointer).is_some() || self.is_nonnull(path, entry.args[0])
            }
            _ => self.extent_of(pointer).is_some(),
        }
    }

    /// Whether `value` is poison or within `limit`.
    pub(crate) fn keeps(&self, path: Path, value: Node, limit: Limit) -> bool {
        match limit {
            Limit::NonNull => self.is_nonnull(path, value),
            Limit::Align(align) => self.alignment(path, self.graph.place(value)) >= align,
            Limit::Ranges(_) => false,
        }
    }

    /// The one value of a node that is sure to be defined.
    pub(crate) fn value_of(&self, path: Path, node: Node) -> Option<u128> {
        self.value_within(path, node, GLANCE)
    }

    fn value_within(&self, path: Path, node: Node, depth: u32) -> Option<u128> {
        let stated = |property| match property {
            Property::Is(value) => Some(value),
            _ => None,
        };
        if let Some(value) = self
            .graph
            .number(node)
            .or_else(|| self.facts.about(path, node).find_map(stated))
        {
            return Some(value);
        }
        let (args, depth) = (&self.graph[node].args, depth.checked_sub(1)?);
        let of = |at: usize| self.value_within(path, args[at], depth);
        match self.graph[node].kind {
            Kind::Not => Some(of(0)? ^ 1),
            Kind::Select => of(2 - of(0)? as usize),
            Kind::Compare(IntPredicate::Eq, flags) if !flags.samesign => match (of(0), of(1)?) {
                (Some(first), second) => Some((first == second).into()),
                (None, 0)
                    if self.is_nonnull(path, args[0]) && self.is_not_poison(path, args[0]) =>
                {
                    Some(0)
                }
                _ => None,
            },
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), flags)
                if self.graph[node].sort == BOOL && !flags.disjoint =>
            {
                let decisive = u128::from(op == BinaryOp::Or);
                let decides =
                    |at: usize| of(at) == Some(decisive) && self.is_not_poison(path, args[1 - at]);
                match decides(0) || decides(1) {
                    true => Some(decisive),
                    false => of(0).filter(|_| of(0) == of(1)),
                }
            }
            _ => None,
        }
    }

    pub(crate) fn is_not_poison(&self, path: Path, node: Node) -> bool {
        self.is_sound(path, node, Property::NotPoison, GLANCE)
    }

    pub(crate) fn is_plainly_defined(&self, path: Path, node: Node) -> bool {
        self.is_sound(path, node, Property::Defined, GLANCE)
    }

    /// `wanted` is `NotPoison` or `Defined`.
    fn is_sound(&self, path: Path, node: Node, wanted: Property, depth: u32) -> bool {
        let (entry, plain) = (&self.graph[node], Flags::default());
        let adds_no_poison = match entry.kind {
            Kind::Number(_) | Kind::Local(_) | Kind::Symbol(_) => return true,
            Kind::Undef => return wanted == Property::NotPoison,
            _ if self.facts.has(path, node, wanted) => return true,
            Kind::Unknown(_) => return matches!(self.graph.birth(node), Some(Birth::Frozen(_))),
            Kind::Constant(index) => {
                return matches!(
                    self.graph.constants[index].value,
                    relive_ir::Value::Float(_) | relive_ir::Value::Zero
                );
            }
            Kind::Opaque(_) | Kind::Memory | Kind::Padding | Kind::Poison => return false,
            _ if self.facts.has(path, node, Property::NotPoison) => true,
            Kind::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, flags) => {
                flags == plain
                    && self
                        .graph
                        .number(entry.args[1])
                        .zip(entry.sort.width())
                        .is_some_and(|(by, width)| by < width.into())
            }
            Kind::Binary(_, flags) | Kind::Compare(_, flags) | Kind::Cast(_, flags) => {
                flags == plain
            }
            Kind::Offset(_, flags) => flags == plain || self.stays_in_bounds(path, node),
            Kind::Restrict(limit) => self.keeps(path, entry.args[0], limit),
            Kind::Decode => entry.sort.width().is_some_and(|it| it % 8 == 0),
            Kind::Encode => self.graph[entry.args[0]]
                .sort
                .width()
                .is_some_and(|it| it % 8 == 0 || wanted == Property::NotPoison),
            Kind::Not
            | Kind::Select
            | Kind::Tuple
            | Kind::Field(_)
            | Kind::Slice(_)
            | Kind::Concat
            | Kind::Repeat => true,
            Kind::Function(_) | Kind::MayDivide(_) => false,
        };
        adds_no_poison
            && depth > 0
            && entry
                .args
                .iter()
                .all(|&it| self.is_sound(path, it, wanted, depth - 1))
    }

    /// Whether `pointer` is a fixed step that its flags do not make poison.
    pub(crate) fn stays_in_bounds(&self, path: Path, pointer: Node) -> bool {
        self.graph
            .fixed_offset(pointer)
            .is_some_and(|(base, bytes, flags)| {
                let Place { base, offset } = self.graph.place(base);
                (bytes > 0 || !flags.nuw)
                    && self.graph[base].root != Root::None
                    && self.spans(path, base, offset + bytes.min(0), offset + bytes.max(0))
            })
    }
}
