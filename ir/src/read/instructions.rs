//! Instructions that touch memory or transfer control.

use super::lexer::Kind;
use super::operations::{Form, is_computation};
use super::parser::{Parsed, Parser, quoted};
use crate::{Atomic, BlockId, ClauseKind, CmpXchg, Op, Operand, Ordering, RmwOp, Type};

/// Reads what follows an opcode.
type Reader<'a> = fn(&mut Parser<'a>) -> Parsed<Op>;

fn reader_of<'a>(opcode: &str) -> Option<Reader<'a>> {
    Some(match opcode {
        "call" | "tail" | "musttail" | "notail" => Parser::call_instruction,
        "invoke" => Parser::invoke,
        "callbr" => Parser::call_br,
        "alloca" => Parser::alloca,
        "load" => Parser::load,
        "store" => Parser::store,
        "fence" => |parser| {
            Ok(Op::Fence {
                atomic: parser.atomic()?,
            })
        },
        "cmpxchg" => Parser::cmpxchg,
        "atomicrmw" => Parser::atomic_rmw,
        "phi" => Parser::phi,
        "freeze" => |parser| {
            Ok(Op::Freeze {
                value: parser.operand()?,
            })
        },
        "va_arg" => Parser::va_arg,
        "ret" => Parser::ret,
        "br" => Parser::branch,
        "switch" => Parser::switch,
        "indirectbr" => Parser::indirect_branch,
        "unreachable" => |_| Ok(Op::Unreachable),
        "resume" => |parser| {
            Ok(Op::Resume {
                value: parser.operand()?,
            })
        },
        "landingpad" => Parser::landing_pad,
        "catchpad" => |parser| {
            parser
                .pad()
                .map(|(parent, args)| Op::CatchPad { parent, args })
        },
        "cleanuppad" => |parser| {
            parser
                .pad()
                .map(|(parent, args)| Op::CleanupPad { parent, args })
        },
        "catchswitch" => Parser::catch_switch,
        "catchret" => Parser::catch_ret,
        "cleanupret" => Parser::cleanup_ret,
        _ => return None,
    })
}

pub(super) fn is_opcode(word: &str) -> bool {
    reader_of(word).is_some() || is_computation(word)
}

impl Parser<'_> {
    pub(super) fn operation(&mut self) -> Parsed<Op> {
        if let Some(reader) = reader_of(self.token.text) {
            self.advance();
            return reader(self);
        }
        match self.computation(Form::Instruction)? {
            Some(op) => Ok(*op),
            None if self.token.kind == Kind::End => Err(self.expected("an instruction")),
            None => Err(self.token.fault(format!(
                "expected an instruction, found {}",
                quoted(self.token.text)
            ))),
        }
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.expect("label")?;
        self.block_name()
    }

    /// `[ label %a, label %b ]`
    pub(super) fn labels(&mut self) -> Parsed<Vec<BlockId>> {
        self.expect("[")?;
        self.list("]", Self::label)
    }

    fn block_name(&mut self) -> Parsed<BlockId> {
        let token = self.expect_kind(Kind::Local, "the name of a block")?;
        self.scope.use_block(token)
    }

    fn comma_operand(&mut self) -> Parsed<Operand> {
        self.expect(",")?;
        self.operand()
    }

    fn comma_label(&mut self) -> Parsed<BlockId> {
        self.expect(",")?;
        self.label()
    }

    fn comma_align(&mut self) -> Parsed<Option<u64>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.expect("align")?;
        self.alignment().map(Some)
    }

    fn atomic(&mut self) -> Parsed<Atomic> {
        let mut scope = self.eat("singlethread").then(|| "singlethread".into());
        if self.eat("syncscope") {
            self.expect("(")?;
            scope = Some(self.string()?);
            self.expect(")")?;
        }
        Ok(Atomic {
            ordering: self.ordering()?,
            scope,
        })
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.keyword(Ordering::from_keyword, "an ordering such as `seq_cst`")
    }

    fn alloca(&mut self) -> Parsed<Op> {
        let (inalloca, swifterror) = (self.eat("inalloca"), self.eat("swifterror"));
        let ty = self.value_type()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.eat_operand_comma() {
            if self.eat("align") {
                align = Some(self.alignment()?);
            } else if let Some(space) = self.address_space()? {
                address_space = space;
            } else if count.is_none() {
                count = Some(self.operand()?);
            } else {
                return Err(self.expected("`align` or `addrspace`"));
            }
        }
        Ok(Op::Alloca {
            ty,
            count,
            align,
            address_space,
            inalloca,
            swifterror,
        })
    }

    fn load(&mut self) -> Parsed<Op> {
        let (is_atomic, volatile) = (self.eat("atomic"), self.eat("volatile"));
        let (ty, ptr) = (self.value_type()?, self.comma_operand()?);
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        Ok(Op::Load {
            ty,
            ptr,
            align: self.comma_align()?,
            volatile,
            atomic,
        })
    }

    fn store(&mut self) -> Parsed<Op> {
        let (is_atomic, volatile) = (self.eat("atomic"), self.eat("volatile"));
        let (value, ptr) = (self.operand()?, self.comma_operand()?);
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        Ok(Op::Store {
            value,
            ptr,
            align: self.comma_align()?,
            volatile,
            atomic,
        })
    }

    fn cmpxchg(&mut self) -> Parsed<Op> {
        let (weak, volatile) = (self.eat("weak"), self.eat("volatile"));
        let (ptr, expected, new) = (
            self.operand()?,
            self.comma_operand()?,
            self.comma_operand()?,
        );
        let (atomic, failure, align) = (self.atomic()?, self.ordering()?, self.comma_align()?);
        Ok(Op::CmpXchg(Box::new(CmpXchg {
            ptr,
            expected,
            new,
            align,
            weak,
            volatile,
            atomic,
            failure,
        })))
    }

    fn atomic_rmw(&mut self) -> Parsed<Op> {
        let volatile = self.eat("volatile");
        let op = self.keyword(RmwOp::from_keyword, "an update such as `xchg`")?;
        let (ptr, value, atomic) = (self.operand()?, self.comma_operand()?, self.atomic()?);
        Ok(Op::AtomicRmw {
            op,
            ptr,
            value,
            align: self.comma_align()?,
            volatile,
            atomic,
        })
    }

    fn phi(&mut self) -> Parsed<Op> {
        let (fast_math, ty) = (self.fast_math(), self.value_type()?);
        let mut incoming = Vec::with_capacity(2);
        let mut more = self.token.is("[");
        while more {
            self.expect("[")?;
            let value = self.operand_of(ty.clone())?;
            self.expect(",")?;
            incoming.push((value, self.block_name()?));
            self.expect("]")?;
            more = self.eat_operand_comma();
        }
        Ok(Op::Phi {
            fast_math,
            ty,
            incoming,
        })
    }

    fn va_arg(&mut self) -> Parsed<Op> {
        let list = self.operand()?;
        self.expect(",")?;
        Ok(Op::VaArg {
            list,
            ty: self.value_type()?,
        })
    }

    fn ret(&mut self) -> Parsed<Op> {
        let value = match self.any_type()? {
            Type::Void => None,
            ty => Some(self.operand_of(ty)?),
        };
        Ok(Op::Ret { value })
    }

    fn branch(&mut self) -> Parsed<Op> {
        if self.token.is("label") {
            return Ok(Op::Br {
                target: self.label()?,
            });
        }
        Ok(Op::CondBr {
            condition: self.operand()?,
            if_true: self.comma_label()?,
            if_false: self.comma_label()?,
        })
    }

    fn switch(&mut self) -> Parsed<Op> {
        let (value, default) = (self.operand()?, self.comma_label()?);
        self.expect("[")?;
        let mut cases = Vec::with_capacity(2);
        while !self.eat("]") {
            cases.push((self.constant()?, self.comma_label()?));
        }
        Ok(Op::Switch {
            value,
            default,
            cases,
        })
    }

    fn indirect_branch(&mut self) -> Parsed<Op> {
        let address = self.operand()?;
        self.expect(",")?;
        Ok(Op::IndirectBr {
            address,
            targets: self.labels()?,
        })
    }

    fn landing_pad(&mut self) -> Parsed<Op> {
        let (ty, cleanup) = (self.value_type()?, self.eat("cleanup"));
        let mut clauses = Vec::new();
        while let Some(kind) = self.eat_keyword(ClauseKind::from_keyword) {
            clauses.push((kind, self.constant()?));
        }
        Ok(Op::LandingPad {
            ty,
            cleanup,
            clauses,
        })
    }

    fn token_after(&mut self, keyword: &str) -> Parsed<Operand> {
        self.expect(keyword)?;
        self.operand_of(Type::Token)
    }

    fn pad(&mut self) -> Parsed<(Operand, Vec<Operand>)> {
        let parent = self.token_after("within")?;
        self.expect("[")?;
        Ok((parent, self.list("]", Self::operand)?))
    }

    fn unwind_target(&mut self) -> Parsed<Option<BlockId>> {
        self.expect("unwind")?;
        if self.eat("to") {
            self.expect("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    fn catch_switch(&mut self) -> Parsed<Op> {
        Ok(Op::CatchSwitch {
            parent: self.token_after("within")?,
            handlers: self.labels()?,
            unwind: self.unwind_target()?,
        })
    }

    fn catch_ret(&mut self) -> Parsed<Op> {
        let pad = self.token_after("from")?;
        self.expect("to")?;
        Ok(Op::CatchRet {
            pad,
            target: self.label()?,
        })
    }

    fn cleanup_ret(&mut self) -> Parsed<Op> {
        Ok(Op::CleanupRet {
            pad: self.token_after("from")?,
            unwind: self.unwind_target()?,
        })
    }
}
