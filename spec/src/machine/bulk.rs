//! `memcpy`, `memmove` and `memset`.

use super::access::{Home, Intent};
use super::contents::Cell;
use super::{Machine, Outcome, unsupported};
use crate::Rule;
use relive_ir::Call;
use relive_term::Term;

/// Up to LLVM 6, a memory intrinsic took its alignment as an operand.
pub(super) fn old_alignment(call: &Call) -> u64 {
    match &call.args[..] {
        [_, _, _, align, _] => align.operand.as_int().unwrap_or(1) as u64,
        _ => 1,
    }
}

impl Machine<'_, '_> {
    /// The length of a memory intrinsic, unless it is zero.
    pub(super) fn length(&mut self, call: &Call) -> Outcome<Option<Term>> {
        if call.args.len() < 4
            || call
                .args
                .last()
                .and_then(|volatile| volatile.operand.as_int())
                != Some(0)
        {
            return unsupported("a volatile or atomic memory intrinsic");
        }
        let len = self.argument(call, 2)?.scalar()?;
        let len = self.count(len, Rule::Bounds)?;
        Ok((!self.decide(len.is_zero())?).then_some(len))
    }

    /// **[memory.overlap]** `memcpy` and `memmove`.
    pub(super) fn copy(&mut self, call: &Call, may_overlap: bool) -> Outcome {
        let Some(len) = self.length(call)? else {
            return Ok(());
        };
        let (to, from) = (
            self.argument(call, 0)?.scalar()?,
            self.argument(call, 1)?.scalar()?,
        );
        let (source, target) = (
            self.reach(from, len, old_alignment(call), Intent::Read)?,
            self.reach(to, len, old_alignment(call), Intent::Write)?,
        );
        let same_home = match (&source.home, &target.home) {
            (Home::Object(first), Home::Object(second)) => first == second,
            (source, target) => matches!((source, target), (Home::Outside, Home::Outside)),
        };
        if same_home && !may_overlap {
            self.guard(
                source.at.equals(target.at) | source.at.apart_from(len, target.at, len),
                Rule::Overlap,
            )?;
        }
        self.note_access(&source, len, Intent::Read)?;
        self.note_access(&target, len, Intent::Write)?;
        let Some(len) = len.as_word() else {
            let memory = match &source.home {
                Home::Object(id) => self.state.objects[id].contents.memory(),
                Home::Fixed(contents) => contents.memory(),
                Home::Outside => self.state.outside,
            };
            self.splice_at(&target, len, memory, source.at);
            return Ok(());
        };
        let mut offset = 0;
        for cell in self.cells_at(&source, len) {
            let untagged = if let Cell::Value(value, _) = cell {
                Cell::Value(value, None)
            } else {
                cell
            };
            self.write_at(&target, offset, untagged);
            offset += cell.size();
        }
        Ok(())
    }

    pub(super) fn set(&mut self, call: &Call) -> Outcome {
        let Some(len) = self.length(call)? else {
            return Ok(());
        };
        let (to, byte) = (
            self.argument(call, 0)?.scalar()?,
            self.argument(call, 1)?.scalar()?,
        );
        let place = self.reach(to, len, old_alignment(call), Intent::Write)?;
        self.note_access(&place, len, Intent::Write)?;
        let memory = match byte.bits.undefs()[..] {
            [] => Term::filled(byte),
            [undef] if undef == byte.bits && byte.poison.is_false() => Term::uninitialised(),
            _ => return unsupported("a memset of a byte that is partly undef"),
        };
        self.splice_at(&place, len, memory, Term::word(0));
        Ok(())
    }
}
