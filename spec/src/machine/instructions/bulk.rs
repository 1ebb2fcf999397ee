//! `memcpy`, `memmove` and `memset`.

use relive_ir::{Access, Call, Intrinsic};
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{Cell, Contents, Home, Intent, Machine, Outcome, Place, unsupported};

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
        let allowed = |index: usize| {
            let own = call.args[index].attrs.pointer_access();
            own.intersect(call.attrs.memory_effects().argmem)
        };
        let may_read = intrinsic == Intrinsic::MemSet || allowed(1) != Access::None;
        self.require(allowed(0).writes() && may_read, Rule::FunctionAttribute)?;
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
        self.write_bytes(to, self.bytes_at(from, len));
        Ok(())
    }

    fn set(&mut self, to: &Place, byte: Scalar, len: Term) -> Outcome {
        self.accessed(to, len, Intent::Write)?;
        self.write_bytes(to, Bytes::set_to(byte, len)?);
        Ok(())
    }

    /// The bytes round a place, and its position in them.
    pub(super) fn contents_at(&self, place: &Place) -> (Contents, Term) {
        match (&place.home, place.part) {
            (Home::Object(id), Some((offset, size))) => (
                self.state.objects[id].contents.part(offset, size),
                place.at - Term::word(offset),
            ),
            (Home::Object(id), None) => (self.state.objects[id].contents.clone(), place.at),
            (Home::Fixed(contents), _) => ((**contents).clone(), place.at),
            (Home::Outside, _) => (Contents::new(self.state.outside), place.at),
        }
    }

    pub(super) fn bytes_at(&self, place: &Place, len: Term) -> Bytes {
        let Some(len) = len.as_word() else {
            let (contents, from) = self.contents_at(place);
            let memory = contents.memory();
            return Bytes::Range { len, memory, from };
        };
        let untagged = |cell| match cell {
            Cell::Value(value, _) => Cell::Value(value, None),
            region @ Cell::Region { .. } => region,
        };
        let cells = self.cells_at(place, len).into_iter();
        Bytes::Cells(cells.map(untagged).collect())
    }

    pub(super) fn write_bytes(&mut self, to: &Place, bytes: Bytes) {
        match bytes {
            Bytes::Range { len, memory, from } => self.splice_at(to, len, memory, from),
            Bytes::Cells(cells) => {
                let mut offset = 0;
                for cell in cells {
                    self.write_at(to, offset, cell);
                    offset += cell.size();
                }
            }
        }
    }
}

/// Bytes on their way to another place.
pub(super) enum Bytes {
    Cells(Vec<Cell>),
    /// `len` bytes of `memory`, from address `from` on.
    Range {
        len: Term,
        memory: Term,
        from: Term,
    },
}

impl Bytes {
    fn of_uniform(memory: Term, len: Term) -> Bytes {
        let from = Term::word(0);
        Bytes::Range { len, memory, from }
    }

    pub(super) fn repeated(byte: Term, len: Term) -> Bytes {
        Bytes::of_uniform(Term::filled(Scalar::defined(byte)), len)
    }

    /// What `memset` writes.
    pub(super) fn set_to(byte: Scalar, len: Term) -> Outcome<Bytes> {
        let memory = match byte.bits.undefs()[..] {
            [] => Term::filled(byte),
            [undef] if undef == byte.bits && byte.poison.is_false() => Term::uninitialised(),
            _ => return unsupported("a memset of a byte that is partly undef"),
        };
        Ok(Bytes::of_uniform(memory, len))
    }

    pub(super) fn len(&self) -> Term {
        match self {
            Bytes::Cells(cells) => Term::word(cells.iter().map(|it| it.size()).sum()),
            Bytes::Range { len, .. } => *len,
        }
    }

    /// The first `len` of them.
    pub(super) fn first(&self, len: Term) -> Bytes {
        match (self, len.as_word()) {
            (&Bytes::Range { memory, from, .. }, _) => Bytes::Range { len, memory, from },
            (Bytes::Cells(cells), Some(len)) => {
                Bytes::Cells(Contents::of(cells.clone()).cells(Term::word(0), len))
            }
            (Bytes::Cells(cells), None) => Bytes::Range {
                len,
                memory: Contents::of(cells.clone()).memory(),
                from: Term::word(0),
            },
        }
    }
}
