//! `call`, `invoke` and `callbr`.

use super::attributes::Position;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::{Argument, Bundle, Call, Name, Op, Operand, PointerType, TailKind, Type, Value};

fn is_calling_convention(word: &str) -> bool {
    const PREFIXES: [&str; 9] = [
        "aarch64_", "amdgpu_", "ptx_", "spir_", "riscv_", "hhvm", "cheriot_", "cxx_", "intel_",
    ];
    let numbered = word
        .strip_prefix("cc")
        .is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    numbered || word.ends_with("cc") || PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// The name of `cc N`, if that is a convention which is executed.
fn convention_numbered(number: u32) -> Option<&'static str> {
    Some(match number {
        0 => "ccc",
        8 => "fastcc",
        9 => "coldcc",
        10 => "ghccc",
        14 => "preserve_mostcc",
        15 => "preserve_allcc",
        16 => "swiftcc",
        17 => "cxx_fast_tlscc",
        18 => "tailcc",
        20 => "swifttailcc",
        21 => "preserve_nonecc",
        64 => "x86_stdcallcc",
        65 => "x86_fastcallcc",
        70 => "x86_thiscallcc",
        78 => "x86_64_sysvcc",
        79 => "win64cc",
        80 => "x86_vectorcallcc",
        92 => "x86_regcallcc",
        97 => "aarch64_vector_pcs",
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn calling_convention(&mut self) -> Parsed<Option<Name>> {
        if self.token.kind != Kind::Word || !is_calling_convention(self.token.text) {
            return Ok(None);
        }
        let mut text = self.advance().text.to_owned();
        if text == "cc" {
            text = format!("cc {}", self.number::<u32>()?);
        } else if self.token.is("(") {
            self.copy_parentheses(&mut text)?;
        }
        let number = text
            .strip_prefix("cc")
            .and_then(|it| it.trim().parse().ok());
        let name = number.and_then(convention_numbered).unwrap_or(&text);
        Ok((name != "ccc").then(|| self.intern(name)))
    }

    /// What follows `call`, or the marker before it.
    pub(super) fn call_instruction(&mut self) -> Parsed<Op> {
        let tail = TailKind::from_keyword(self.previous.text);
        if tail.is_some() {
            self.expect("call")?;
        }
        let mut call = self.call()?;
        call.tail = tail;
        Ok(Op::Call(call))
    }

    pub(super) fn invoke(&mut self) -> Parsed<Op> {
        let call = self.call()?;
        self.expect("to")?;
        let normal = self.label()?;
        self.expect("unwind")?;
        Ok(Op::Invoke {
            call,
            normal,
            unwind: self.label()?,
        })
    }

    pub(super) fn call_br(&mut self) -> Parsed<Op> {
        let call = self.call()?;
        self.expect("to")?;
        Ok(Op::CallBr {
            call,
            fallthrough: self.label()?,
            indirect: self.labels()?,
        })
    }

    fn call(&mut self) -> Parsed<Box<Call>> {
        let fast_math = self.fast_math();
        let calling_convention = self.calling_convention()?;
        let return_attrs = self.attributes(Position::Result)?;
        let address_space = self
            .address_space()?
            .unwrap_or(self.module.data_layout.program_address_space());
        let (return_type, signature) = match self.any_type()? {
            Type::Function(signature) => (signature.return_type.clone(), Some(signature)),
            ty => (ty, None),
        };
        self.check_return_type(&return_type)?;
        let pointer = Type::Ptr(PointerType {
            address_space,
            pointee: None,
        });
        let callee = if self.token.is("asm") {
            Operand::new(pointer, self.inline_asm()?)
        } else {
            self.operand_of(pointer)?
        };

        self.expect("(")?;
        let mut forwards_varargs = false;
        let mut args = self.list(")", |parser| {
            forwards_varargs = parser.eat_varargs();
            (!forwards_varargs).then(|| parser.argument()).transpose()
        })?;
        args.truncate(args.len() - usize::from(forwards_varargs));
        let args = args
            .into_iter()
            .map(|arg| arg.expect("only the last may be `...`"))
            .collect();
        let attrs = self.attributes(Position::Function)?;
        let has_bundles = self.next.kind == Kind::String && self.eat("[");
        let bundles = if has_bundles {
            self.list("]", Self::bundle)?
        } else {
            Vec::new()
        };

        let call = Box::new(Call {
            tail: None,
            fast_math,
            calling_convention,
            return_attrs,
            return_type,
            signature,
            callee,
            args,
            forwards_varargs,
            attrs,
            bundles,
        });
        if let Value::Global(name) = &call.callee.value {
            self.mentions.use_as_function(name, || {
                (call.function_type(), call.calling_convention.clone())
            });
        }
        Ok(call)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let ty = self.value_type()?;
        let attrs = self.attributes(Position::Parameter(&ty))?;
        Ok(Argument {
            operand: self.operand_of(ty)?,
            attrs,
        })
    }

    fn bundle(&mut self) -> Parsed<Bundle> {
        let tag = self.string()?;
        self.expect("(")?;
        Ok(Bundle {
            tag,
            operands: self.list(")", Self::operand)?,
        })
    }
}
