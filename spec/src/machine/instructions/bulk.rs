//! `memcpy`, `memmove` and `memset`.

use relive_ir::{Call, Intrinsic};
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{Cell, Home, Intent, Machine, Outcome, Place, unsupported};

/// Up to LLVM 6, a memory intrinsic took its alignment as an operand.
pub(crate) fn old_alignment(call: &Call) -> u64 {
    match &call.args[..] {
        [_, _, _, align, _] => align.operand.as_int().unwrap_or(1) as u64,
        _ => 1,
    }
}

impl Machine<'_, '_> {
    pub(crate) fn bulk(&mut self, intrinsic: Intrinsic, call: &Call) -> Outcome {
        let volatile = call.args.last().and_then(|it| it.operand.as_int());
        if call.args.len() < 4 || volatile != Some(0) {
            return unsupported("a volatile or atomic memory intrinsic");
        }
        let len = self.argument(call, 2)?.scalar()?;
        let len = self.count(len, Rule::Bounds)?;
        if self.decide(len.is_zero())? {
            return Ok(());
        }
        let (to, second) = (
            self.argument(call, 0)?.scalar()?,
            self.argument(call, 1)?.scalar()?,
        );
        let align = old_alignment(call);
        if intrinsic == Intrinsic::MemSet {
            let to = self.reach(to, len, align, Intent::Write)?;
            return self.set(&to, second, len);
        }
        let from = self.reach(second, len, align, Intent::Read)?;
        let to = self.reach(to, len, align, Intent::Write)?;
        if intrinsic == Intrinsic::MemCpy {
            self.check_overlap(&from, &to, len)?;
        }
        self.copy(&from, &to, len)
    }

    fn copy(&mut self, from: &Place, to: &Place, len: Term) -> Outcome {
        self.accessed(from, len, Intent::Read)?;
        self.accessed(to, len, Intent::Write)?;
        let Some(len) = len.as_word() else {
            let memory = match &from.home {
                Home::Object(id) => self.state.objects[id].contents.memory(),
                Home::Fixed(contents) => contents.memory(),
                Home::Outside => self.state.outside,
            };
            self.splice_at(to, len, memory, from.at);
            return Ok(());
        };
        let mut offset = 0;
        for mut cell in self.cells_at(from, len) {
            if let Cell::Value(_, tag) = &mut cell {
                *tag = None;
            }
            self.write_at(to, offset, cell);
            offset += cell.size();
        }
        Ok(())
    }

    fn set(&mut self, to: &Place, byte: Scalar, len: Term) -> Outcome {
        self.accessed(to, len, Intent::Write)?;
        let memory = match byte.bits.undefs()[..] {
            [] => Term::filled(byte),
            [undef] if undef == byte.bits && byte.poison.is_false() => Term::uninitialised(),
            _ => return unsupported("a memset of a byte that is partly undef"),
        };
        self.splice_at(to, len, memory, Term::word(0));
        Ok(())
    }
}
