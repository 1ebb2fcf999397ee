//! The blocks of a function.

use super::instructions::is_opcode;
use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::symbols::TOP_LEVEL_KEYWORDS;
use crate::escape::spelled;
use crate::metadata::DebugForm;
use crate::{Block, DebugRecord, Instruction, Name, Op, Type};

/// What surrounds a run of instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    Braces,
    /// Nothing: it is a fragment, whose last block may lack a terminator.
    None,
}

const WHOLE_FUNCTION: &str =
    "give the whole function; `diff -U9999` and `git diff -U9999` leave nothing out";

impl<'a> Parser<'a> {
    pub(super) fn blocks(&mut self, enclosure: Enclosure) -> Parsed<Vec<Block>> {
        let mut blocks = Vec::new();
        let mut instructions = Vec::new();
        while !self.at_end_of_body(enclosure)? {
            if self.token.is("uselistorder") {
                self.skip_line();
                continue;
            }
            if !blocks.is_empty() && self.skip_ellipsis() {
                continue;
            }
            let label = (self.token.kind == Kind::Label).then(|| self.advance());
            let name = if label.is_none() && blocks.is_empty() && enclosure == Enclosure::None {
                Name::from("fragment.start")
            } else {
                self.scope.define_block(label, self.token, blocks.len())?
            };
            let is_closed = self.block(enclosure, &mut instructions)?;
            let may_be_open = enclosure == Enclosure::None && self.at_end_of_body(enclosure)?;
            if !is_closed && !may_be_open {
                let message = format!("block `{}` has no terminator", spelled('%', &name));
                return Err(self
                    .previous
                    .fault(message)
                    .help("end it with `br`, `ret` or the like; blocks do not fall through"));
            }
            // Draining gives each block a list of just the right size.
            let mut block = Block {
                name,
                instructions: Vec::with_capacity(instructions.len()),
            };
            block.instructions.append(&mut instructions);
            blocks.push(block);
        }
        Ok(blocks)
    }

    /// Whether an instruction or a label starts here.
    pub(super) fn at_code(&self) -> bool {
        match self.token.kind {
            Kind::Label | Kind::Local => true,
            Kind::Hash => self.token.text.starts_with("#dbg"),
            _ => is_opcode(self.token.text),
        }
    }

    fn at_end_of_body(&self, enclosure: Enclosure) -> Parsed<bool> {
        let token = self.token;
        let outside = match token.kind {
            Kind::End | Kind::Hunk | Kind::Global | Kind::Bang => true,
            Kind::Word => TOP_LEVEL_KEYWORDS.contains(&token.text),
            _ => false,
        };
        match (enclosure, token.kind) {
            _ if token.is("}") => Ok(true),
            (Enclosure::None, _) => Ok(outside),
            (_, Kind::Hunk) => Err(token
                .fault("the diff leaves out part of this function")
                .help(WHOLE_FUNCTION)),
            (_, Kind::End) => Err(self.expected("`}`").help(WHOLE_FUNCTION)),
            (_, Kind::Word) if outside => Err(self.expected("`}`")),
            _ => Ok(false),
        }
    }

    /// Reads the instructions of one block, and says whether a terminator ends them.
    fn block(&mut self, enclosure: Enclosure, instructions: &mut Vec<Instruction>) -> Parsed<bool> {
        let mut records = Vec::new();
        while self.token.kind != Kind::Label && !self.at_end_of_body(enclosure)? {
            if self.token.kind == Kind::Hash && self.at_code() {
                records.push(self.debug_record()?);
                continue;
            }
            let mut instruction = match self.eat_ellipsis() {
                Some(ellipsis) => self.elided_code(ellipsis),
                None => self.instruction(enclosure)?,
            };
            if is_debug_call(&instruction) {
                instruction.line = 0;
                records.push(DebugRecord(DebugForm::Call(Box::new(instruction))));
                continue;
            }
            instruction.debug_records = std::mem::take(&mut records);
            let is_last = instruction.op.is_terminator();
            instructions.push(instruction);
            if is_last {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn instruction(&mut self, enclosure: Enclosure) -> Parsed<Instruction> {
        let start = self.token;
        let named = (start.kind == Kind::Local).then(|| self.advance());
        if named.is_some() {
            self.expect("=")?;
        }
        let op = self.operation()?;
        // The verifier works out the type of each result.
        let result = match (has_result(&op), named) {
            (false, None) => None,
            (false, Some(_)) => {
                return Err(start.fault(format!("this `{}` has no result to name", op.opcode())));
            }
            // In a fragment the next number is not known, and a guess could capture a free value.
            (true, None) if enclosure == Enclosure::None => {
                Some(self.scope.anonymous_local(Type::Void))
            }
            (true, _) => Some(self.scope.define_local(named, start, Type::Void)?),
        };
        let mut metadata = Vec::<crate::Attachment>::new();
        while self.eat(",") {
            // An instruction has one attachment of a kind, the last.
            let attachment = self.attachment()?;
            metadata.retain(|it| it.kind != attachment.kind);
            metadata.reserve_exact(1);
            metadata.push(attachment);
        }
        Ok(Instruction {
            result,
            op,
            metadata,
            debug_records: Vec::new(),
            line: start.line,
        })
    }

    /// `...`, `…` or `[...]`
    pub(super) fn eat_ellipsis(&mut self) -> Option<Token<'a>> {
        let is_dots = |token: Token<'_>| matches!(token.text, "..." | "...." | "…");
        if self.token.is("[") && is_dots(self.next) {
            self.advance();
            let dots = self.advance();
            self.eat("]");
            return Some(dots);
        }
        is_dots(self.token).then(|| self.advance())
    }
}

fn has_result(op: &Op) -> bool {
    match op.as_call() {
        Some(call) => call.return_type != Type::Void,
        None if op.is_terminator() => matches!(op, Op::CatchSwitch { .. }),
        None => !matches!(op, Op::Store { .. } | Op::Fence { .. }),
    }
}

fn is_debug_call(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Call(_))
        && instruction.result.is_none()
        && instruction.op.intrinsic_family() == Some(crate::Intrinsic::Debug)
}
