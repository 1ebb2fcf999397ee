//! Instructions without a `define`, and code that `...` or a diff leaves out.

use super::body::Enclosure;
use super::lexer::Token;
use super::missing::declaration;
use super::parser::{Parsed, Parser};
use crate::escape::spelled;
use crate::fragment::{EXIT_PREFIX, FRAGMENT};
use crate::{
    Block, BlockId, Call, Cfg, Function, Instruction, Name, Op, Operand, Param, Type, Value,
};

/// The unknown function that stands for `...`.
const ELIDED: &str = "elided.code";

impl<'a> Parser<'a> {
    /// Reads bare instructions as the body of `@fragment`.
    pub(super) fn fragment(&mut self) -> Parsed<()> {
        let start = self.token;
        if self.module.has_symbol(FRAGMENT)
            || self.previous.is("}") && self.module.definitions().next().is_some()
        {
            let help =
                "put each function between `define ... {` and `}`; for a diff, use `diff -U9999`";
            return Err(start.fault("this is outside any function").help(help));
        }
        let mut function = Function::new(FRAGMENT, Type::Void);
        function.line = start.line;
        function.blocks = self.blocks(Enclosure::None)?;
        let end = self.previous;
        self.eat("}");
        self.assume(
            start.line,
            format!(
                "these instructions have no `define`; they are taken as the body of `@{FRAGMENT}`"
            ),
        );

        let returned = function
            .instructions()
            .find_map(|instruction| match &instruction.op {
                Op::Ret { value: Some(value) } => Some(value.ty.clone()),
                _ => None,
            });
        function.return_type = returned.unwrap_or(Type::Void);
        self.add_exits(&mut function, end);
        let free = self.scope.take_free_locals();
        function.params = free
            .into_iter()
            .map(|(id, ty)| Param {
                id,
                ty,
                attrs: Default::default(),
            })
            .collect();
        std::mem::take(&mut self.scope).finish(&mut function)?;
        if !function.params.is_empty() {
            let names = function
                .params
                .iter()
                .map(|param| format!("`{}`", spelled('%', &function[param.id].name)));
            let names = names.collect::<Vec<_>>().join(", ");
            self.assume(
                start.line,
                format!("what the fragment uses without defining is taken as a parameter: {names}"),
            );
        }

        // Code that the fragment cannot reach from its top would go unchecked.
        let cfg = Cfg::new(&function);
        let dominators = cfg.dominators();
        if let Some(block) = function
            .block_ids()
            .find(|block| !dominators.is_reachable(*block))
        {
            let message = format!(
                "nothing in this fragment leads to block `{}`",
                spelled('%', &function[block].name)
            );
            return Err(start
                .fault(message)
                .help("paste the branch that leads there too"));
        }
        if cfg.predecessors(BlockId::ENTRY).next().is_some() {
            prepend_entry(&mut function);
        }
        self.module.insert_function(function);
        self.module.is_fragment = true;
        Ok(())
    }

    /// Makes each way out of the fragment a call of its own unknown function, so that it can be observed.
    fn add_exits(&mut self, function: &mut Function, end: Token<'a>) {
        let result = (function.return_type != Type::Void)
            .then(|| Operand::new(function.return_type.clone(), Value::Poison));
        let leave =
            |parser: &mut Self, block: &mut Block, callee: String, line: u32, what: String| {
                let callee = Name::from(callee);
                parser.assume(
                    line,
                    format!(
                        "{what} is taken as a call of an unknown `{}`, and then a return",
                        spelled('@', &callee)
                    ),
                );
                block
                    .instructions
                    .push(parser.call_of_unknown(callee, line));
                block.instructions.push(Instruction {
                    line,
                    ..Instruction::new(
                        None,
                        Op::Ret {
                            value: result.clone(),
                        },
                    )
                });
            };
        let is_open = |block: &&mut Block| {
            block
                .instructions
                .last()
                .is_none_or(|last| !last.op.is_terminator())
        };
        if let Some(last) = function.blocks.last_mut().filter(is_open) {
            leave(
                self,
                last,
                EXIT_PREFIX.to_owned(),
                end.line,
                "the end of the fragment".to_owned(),
            );
        }
        let defined = function.blocks.len();
        let uses = self.scope.define_free_blocks(&mut function.blocks);
        for (block, first_use) in function.blocks[defined..].iter_mut().zip(uses) {
            let callee = format!("{EXIT_PREFIX}.{}", block.name);
            let what = format!("the missing block `{}`", spelled('%', &block.name));
            leave(self, block, callee, first_use.line, what);
        }
    }

    fn call_of_unknown(&mut self, name: Name, line: u32) -> Instruction {
        let call = Call::new(
            Type::Void,
            Operand::new(Type::PTR, Value::Global(name.clone())),
            [],
        );
        if !self.module.has_symbol(&name) {
            self.module
                .insert_function(declaration(name, call.function_type()));
        }
        Instruction {
            line,
            ..Instruction::new(None, Op::Call(Box::new(call)))
        }
    }

    /// What `...` among instructions stands for.
    pub(super) fn elided_code(&mut self, ellipsis: Token<'a>) -> Instruction {
        let message = format!(
            "`...` is taken as a call of an unknown `@{ELIDED}`, which touches only memory that has escaped"
        );
        self.assume(ellipsis.line, message);
        self.call_of_unknown(ELIDED.into(), ellipsis.line)
    }

    /// Skips `...` between blocks or functions.
    pub(super) fn skip_ellipsis(&mut self) -> bool {
        let ellipsis = self.eat_ellipsis();
        if let Some(ellipsis) = ellipsis {
            self.assume(
                ellipsis.line,
                "what `...` leaves out is taken not to matter",
            );
        }
        ellipsis.is_some()
    }

    /// Skips the header of a hunk between functions.
    pub(super) fn hunk(&mut self) {
        let header = self.advance();
        let first_line = header.text.split([' ', ',']).nth(1);
        if !matches!(first_line, Some("-0" | "-1")) {
            self.assume(
                header.line,
                "the lines that the diff leaves out are taken not to matter",
            );
        }
    }
}

/// Gives a fragment that starts at the head of a loop an entry that no edge leads to.
fn prepend_entry(function: &mut Function) {
    for instruction in function.instructions_mut() {
        if let Op::Phi { incoming, .. } = &mut instruction.op {
            incoming.iter_mut().for_each(|(_, block)| block.0 += 1);
        }
        instruction
            .op
            .successors_mut()
            .for_each(|block| block.0 += 1);
    }
    let branch = Instruction {
        line: function.line,
        ..Instruction::new(None, Op::Br { target: BlockId(1) })
    };
    function.blocks.insert(
        0,
        Block {
            name: "fragment.start".into(),
            instructions: vec![branch],
        },
    );
}
