//! The text that a call of the `printf` family writes, where its format is simple.

use crate::{Call, Function, Linkage, Module, Op, Operand, Type, Value};

/// Some text, and where it goes. Arguments are given by their positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Print {
    /// Where it goes.
    pub sink: Sink,
    /// The text, in order.
    pub pieces: Vec<Piece>,
}

/// Where text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    /// To a stream: that of this argument, or else `stdout`.
    Stream(Option<usize>),
    /// To the first argument, with a terminator. The second may give its size.
    Buffer {
        /// Whether it does.
        is_sized: bool,
    },
}

/// A part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// These bytes.
    Literal(Vec<u8>),
    /// The low byte of an argument.
    Char(usize),
    /// The string that an argument points to.
    String(usize),
    /// What the first argument points to, for as many bytes as the product of the next two.
    Items,
}

impl Module {
    /// The text and the prototype. What a stream's function returns depends on which it is and on
    /// whether it fails, so that must go unused, unless nothing is written.
    pub(super) fn print(&self, caller: &Function, call: &Call) -> Option<(Print, &'static str)> {
        let formatted = |at| self.format(call, at);
        let (sink, pieces, prototype) = match call.callee_name()?.as_str() {
            "printf" => (Sink::Stream(None), formatted(0)?, "ip"),
            "putchar" => (Sink::Stream(None), vec![Piece::Char(0)], "ii"),
            "puts" => {
                let line = vec![Piece::String(0), Piece::Literal(b"\n".into())];
                (Sink::Stream(None), line, "ip")
            }
            "fprintf" => (Sink::Stream(Some(0)), formatted(1)?, "ipp"),
            "fputc" | "putc" => (Sink::Stream(Some(1)), vec![Piece::Char(0)], "iip"),
            "fputs" => (Sink::Stream(Some(1)), vec![Piece::String(0)], "ipp"),
            "fwrite" => {
                let is_empty = [1, 2].map(|at| call.arg(at)?.as_int()).contains(&Some(0));
                let items = Vec::from_iter((!is_empty).then_some(Piece::Items));
                (Sink::Stream(Some(3)), items, "zpzzp")
            }
            "sprintf" => (Sink::Buffer { is_sized: false }, formatted(1)?, "ipp"),
            "snprintf" => (Sink::Buffer { is_sized: true }, formatted(2)?, "ipzp"),
            _ => return None,
        };
        let has_result = matches!(sink, Sink::Buffer { .. }) || pieces.is_empty();
        (has_result || !is_used(caller, call)).then_some((Print { sink, pieces }, prototype))
    }

    /// Reads the format at this position, if it is constant and has only `%s`, `%c` and `%%`.
    fn format(&self, call: &Call, position: usize) -> Option<Vec<Piece>> {
        let mut bytes = self.constant_string(call.arg(position)?)?.iter();
        let (mut pieces, mut next) = (Vec::new(), position + 1);
        while let Some(&byte) = bytes.next() {
            let conversion = if byte == b'%' { *bytes.next()? } else { b'%' };
            let piece = match (conversion, pieces.last_mut()) {
                (b'%', Some(Piece::Literal(literal))) => {
                    literal.push(byte);
                    continue;
                }
                (b'%', _) => Piece::Literal(vec![byte]),
                (b'c', _) if call.arg(next)?.ty == Type::Int(32) => Piece::Char(next),
                (b's', _) if call.arg(next)?.ty.is_ptr() => Piece::String(next),
                _ => return None,
            };
            next += usize::from(conversion != b'%');
            pieces.push(piece);
        }
        Some(pieces)
    }

    /// The bytes before the terminator, if `pointer` is the start of a constant string.
    fn constant_string(&self, pointer: &Operand) -> Option<&[u8]> {
        if let Value::Expr(op) = &pointer.value
            && let Op::GetElementPtr { base, indices, .. } = &**op
        {
            let stays = indices.iter().all(|it| it.as_int() == Some(0));
            return self.constant_string(base).filter(|_| stays);
        }
        let global = self.global(pointer.as_global()?)?;
        let is_final = global.constant
            && !global.externally_initialized
            && !matches!(
                global.linkage,
                Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::Appending
            );
        let initializer = global.initializer.as_ref().filter(|_| is_final)?;
        match &initializer.value {
            Value::Bytes(bytes) => Some(&bytes[..bytes.iter().position(|&it| it == 0)?]),
            Value::Zero if self.alloc_size(&initializer.ty)? > 0 => Some(&[]),
            _ => None,
        }
    }
}

fn is_used(caller: &Function, call: &Call) -> bool {
    let mut instructions = caller.instructions();
    let own = instructions.find(|it| it.op.as_call().is_some_and(|it| std::ptr::eq(it, call)));
    own.is_none_or(|own| {
        own.result
            .is_some_and(|result| caller.operands().any(|it| it.as_local() == Some(result)))
    })
}
