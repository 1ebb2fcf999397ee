//! `initializes`: on every path to a return, each promised byte is written before it is read.

use std::ops::Range;

use relive_ir::{BlockId, CastOp, Function, Intrinsic, LocalId, Op, Operand};
use relive_spec::machine::is_replaceable;
use relive_term::signed;
use rustc_hash::FxHashSet;

use super::control::synchronises;
use super::memory::{copied_pointers, direct_access};
use super::pointer::Uses;
use super::{Body, Callee};
use crate::lockstep::bodies::is_inexact;

const EVERYWHERE: Range<i128> = i128::MIN..i128::MAX;

/// What an instruction does to bytes at offsets from the parameter.
enum Touch {
    Writes(Range<i128>),
    MayRead(Range<i128>),
}

impl<'a> Body<'a> {
    pub(super) fn initializes(&self, param: LocalId, uses: &Uses, ranges: &[(i64, i64)]) -> bool {
        let of_block = |block: &'a relive_ir::Block| -> Vec<Touch> {
            let ops = block.instructions.iter().map(|instruction| &instruction.op);
            ops.flat_map(|op| self.touches(op, param, uses)).collect()
        };
        let touches: Vec<_> = self.function.blocks.iter().map(of_block).collect();
        // All the bytes between the ends of two accesses fare alike, so the first stands for them.
        let ends = touches.iter().flatten().flat_map(|touch| match touch {
            Touch::Writes(bytes) | Touch::MayRead(bytes) => [bytes.start, bytes.end],
        });
        let mut bytes: Vec<_> = ends
            .chain(ranges.iter().map(|range| range.0.into()))
            .collect();
        bytes.retain(|byte| {
            ranges
                .iter()
                .any(|&(start, end)| (start.into()..end.into()).contains(byte))
        });
        bytes.sort_unstable();
        bytes.dedup();
        bytes.iter().all(|byte| self.writes_first(byte, &touches))
    }

    fn writes_first(&self, byte: &i128, touches: &[Vec<Touch>]) -> bool {
        let mut seen = vec![false; touches.len()];
        let mut pending = vec![BlockId::ENTRY];
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block.index()], true) {
                continue;
            }
            let first = touches[block.index()].iter().find(|touch| match touch {
                Touch::Writes(bytes) | Touch::MayRead(bytes) => bytes.contains(byte),
            });
            match first {
                Some(Touch::Writes(_)) => {}
                Some(Touch::MayRead(_)) => return false,
                None => pending.extend(self.function[block].successors()),
            }
        }
        true
    }

    fn touches(&self, op: &'a Op, param: LocalId, uses: &Uses) -> Vec<Touch> {
        let anything = || vec![Touch::MayRead(EVERYWHERE)];
        if matches!(op, Op::Ret { .. }) {
            return anything();
        }
        let mut used = op.operands().filter(|operand| uses.includes(operand));
        let Some(pointer) = used.next() else {
            return Vec::new();
        };
        if copied_pointers(op).is_some() || matches!(op, Op::ICmp { .. }) {
            return Vec::new();
        }
        let (root, offset) = self.root_and_offset(pointer);
        let start = (root.as_local() == Some(param) && used.next().is_none()).then_some(offset);
        let span =
            |size: Option<u128>| Some(start?..start? + i128::from(u64::try_from(size?).ok()?));
        let span_of = |ty| span(self.module.store_size(ty).map(u128::from));
        let is_access =
            direct_access(op).is_some_and(|(ptr, _)| ptr == pointer) && !synchronises(op);
        match op {
            Op::Store {
                value,
                atomic: None,
                ..
            } if is_access && !uses.includes(value) => {
                Vec::from_iter(span_of(&value.ty).map(Touch::Writes))
            }
            Op::Load { ty, .. } if is_access => {
                vec![Touch::MayRead(span_of(ty).unwrap_or(EVERYWHERE))]
            }
            // After an `invoke` that unwinds, the callee may have written nothing.
            Op::Call(call) => {
                let callee = Callee::of(self.module, call);
                let index = call
                    .args
                    .iter()
                    .position(|argument| argument.operand == *pointer);
                let (Some(index), Some(start)) = (index, start) else {
                    return anything();
                };
                let transferred = span(callee.transfer_length());
                if index == 0 && transferred.is_some() {
                    return Vec::from_iter(transferred.map(Touch::Writes));
                }
                let shift =
                    |(from, to)| Touch::Writes(start + i128::from(from)..start + i128::from(to));
                let mut touches: Vec<_> = callee.initialized(index).map(shift).collect();
                if callee.access(index).reads()
                    || callee.captures(index).other.rights().reads()
                    || (callee.access(index).writes() && !self.stores_plainly(callee))
                {
                    touches.push(Touch::MayRead(transferred.unwrap_or(EVERYWHERE)));
                }
                touches
            }
            _ => anything(),
        }
    }

    /// Whether a call makes no volatile or atomic store, which would be undefined on a byte that is not initialised.
    fn stores_plainly(&self, callee: Callee<'a>) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![callee]);
        while let Some(callee) = pending.pop() {
            let is_marker = Intrinsic::called_by(callee.call).is_some_and(Intrinsic::is_marker);
            if callee.only_reads() || is_marker || (callee.is_transfer() && !callee.is_volatile()) {
                continue;
            }
            let is_exact = |it: &&Function| {
                !it.is_declaration() && !is_replaceable(it.linkage) && !is_inexact(it)
            };
            let is_ordered = |op: &Op| op.is_atomic() || synchronises(op);
            match callee.function.filter(is_exact) {
                Some(body) if !seen.insert(&body.name) => {}
                Some(body) if !body.ops().any(is_ordered) => {
                    pending.extend(body.calls().map(|it| Callee::of(self.module, it)));
                }
                _ => return false,
            }
        }
        true
    }

    /// `pointer` as another pointer and a constant offset from it.
    pub(in crate::audit) fn root_and_offset(
        &self,
        mut pointer: &'a Operand,
    ) -> (&'a Operand, i128) {
        let mut offset = 0;
        // Bounded, because an instruction in an unreachable block may be its own operand.
        for _ in 0..self.function.locals.len() + 2 {
            pointer = match self.definitions.of(pointer) {
                Some(Op::Cast {
                    op: CastOp::Bitcast,
                    value,
                    ..
                }) => value,
                Some(Op::GetElementPtr {
                    ty, base, indices, ..
                }) => match self.module.constant_offset(ty, indices) {
                    Some(step) => {
                        offset += i128::from(step);
                        base
                    }
                    None => break,
                },
                _ => break,
            };
        }
        // Offsets wrap round.
        (
            pointer,
            signed(
                offset as u128,
                self.module.data_layout.index_bits(0).min(i128::BITS),
            ),
        )
    }
}
