//! The checks that let every later stage trust a module.

mod attributes;
mod casts;
mod flow;
mod typing;

use rustc_hash::{FxHashMap, FxHashSet};
use typing::Typing;

use crate::escape::spelled;
use crate::{Function, Instruction, Metadata, Module, Name, Op, Operand, Type, Value, limits};

/// A rule of well-formed IR that a function or a module breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Malformed {
    pub(crate) line: u32,
    pub(crate) message: String,
    /// The value or block to point at.
    pub(crate) culprit: Option<Name>,
}

impl Malformed {
    pub(crate) fn new(line: u32, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            culprit: None,
        }
    }

    /// An error whose message starts with the name of a value or block.
    fn about(line: u32, culprit: &Name, predicate: impl AsRef<str>) -> Self {
        let message = format!("`{}` {}", spelled('%', culprit), predicate.as_ref());
        Self {
            line,
            message,
            culprit: Some(culprit.clone()),
        }
    }
}

/// How the module spells pointers, which the type of an `alloca` follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointers {
    Typed,
    Opaque,
}

impl Module {
    /// Checks a function that was built or edited as the reader checks one: its types, its blocks,
    /// its phis, and that each definition dominates its uses.
    ///
    /// # Panics
    /// If an id in it is out of range.
    pub fn verify(&self, function: &Function) -> Result<(), Malformed> {
        let typing = Typing {
            module: self,
            pointers: Pointers::Opaque,
        };
        for instruction in function.instructions() {
            let found = typing.instruction(function, instruction)?;
            let expected = instruction
                .result
                .map_or(&Type::Void, |result| &function[result].ty);
            if found != *expected {
                return Err(Malformed::new(
                    instruction.line,
                    format!("this yields `{found}`, not `{expected}`"),
                ));
            }
        }
        header_and_flow(function)
    }
}

/// Checks the `part` of a module that has just been read, and gives each result its type.
pub(crate) fn part(module: &mut Module, part: Module, pointers: Pointers) -> Result<(), Malformed> {
    constants(Typing { module, pointers }, &part)?;
    if !part.aliases.is_empty() {
        aliases(module)?;
    }
    let names: Vec<_> = part.functions.keys().cloned().collect();
    // While it shares the functions, each edit would copy one.
    drop(part);
    for name in &names {
        let mut locals = std::mem::take(&mut module.functions[name].locals);
        let (typing, function) = (Typing { module, pointers }, &module.functions[name]);
        for instruction in function.instructions() {
            let ty = typing.instruction(function, instruction)?;
            if let Some(result) = instruction.result {
                locals[result.index()].ty = ty;
            }
        }
        module.functions[name].locals = locals;
        header_and_flow(&module.functions[name])?;
    }
    Ok(())
}

/// Checks each `!range` again, after nodes have been redefined.
pub(crate) fn ranges(module: &Module) -> Result<(), String> {
    module.definitions().try_for_each(|function| {
        function.instructions().try_for_each(|instruction| {
            let ty = instruction
                .result
                .map_or(&Type::Void, |it| &function[it].ty);
            attributes::range_metadata(module, instruction, ty)
        })
    })
}

impl Typing<'_> {
    fn instruction(
        self,
        function: &Function,
        instruction: &Instruction,
    ) -> Result<Type, Malformed> {
        let check = || {
            if let Op::Ret { value } = &instruction.op {
                let (found, expected) = (
                    value.as_ref().map_or(&Type::Void, |value| &value.ty),
                    &function.return_type,
                );
                if found != expected {
                    return Err(format!(
                        "this returns `{found}`, but the function returns `{expected}`"
                    ));
                }
            }
            instruction
                .metadata
                .iter()
                .try_for_each(|attachment| self.metadata(&attachment.node))?;
            instruction
                .op
                .as_call()
                .map_or(Ok(()), |call| attributes::of_call(function, call))?;
            let ty = self.operation(&instruction.op)?;
            attributes::range_metadata(self.module, instruction, &ty).map(|()| ty)
        };
        check().map_err(|message| Malformed::new(instruction.line, message))
    }

    fn metadata(self, metadata: &Metadata) -> Result<(), String> {
        match metadata {
            Metadata::Value(value) => self.constant(value),
            Metadata::Tuple(elements) => elements
                .iter()
                .try_for_each(|element| self.metadata(element)),
            _ => Ok(()),
        }
    }
}

fn header_and_flow(function: &Function) -> Result<(), Malformed> {
    attributes::of_function(function).map_err(|message| Malformed::new(function.line, message))?;
    if function.is_declaration() {
        Ok(())
    } else {
        flow::check(function)
    }
}

/// Checks the constants that stand outside functions.
fn constants(typing: Typing<'_>, module: &Module) -> Result<(), Malformed> {
    let initializers = module
        .globals
        .values()
        .filter_map(|global| Some((global.initializer.as_ref()?, global.line)));
    let targets = module
        .aliases
        .values()
        .map(|alias| (&alias.target, alias.line));
    let personalities = module
        .functions
        .values()
        .filter_map(|function| Some((function.personality.as_ref()?, function.line)));
    for (constant, line) in initializers.chain(targets).chain(personalities) {
        typing
            .constant(constant)
            .map_err(|message| Malformed::new(line, message))?;
    }
    for (id, node) in module.metadata.iter() {
        typing
            .metadata(&node.content)
            .map_err(|message| Malformed::new(0, format!("in `!{}`: {message}", id.0)))?;
    }
    Ok(())
}

/// Checks that each alias is a pointer, and that following aliases ends soon.
fn aliases(module: &Module) -> Result<(), Malformed> {
    fn follow<'a>(
        module: &'a Module,
        target: &'a Operand,
        depth: u32,
        done: &mut FxHashSet<(&'a Name, u32)>,
    ) -> bool {
        let mut named = Vec::new();
        target.walk(&mut |operand| {
            if let Value::Global(name) = &operand.value {
                named.extend(module.alias(name));
            }
        });
        depth < limits::NESTING
            && named.iter().all(|alias| {
                !done.insert((&alias.name, depth)) || follow(module, &alias.target, depth + 1, done)
            })
    }
    let mut done = FxHashSet::default();
    for alias in module.aliases.values() {
        if !alias.target.ty.is_ptr() {
            return Err(Malformed::new(
                alias.line,
                "an alias must stand for a pointer",
            ));
        }
        if !follow(module, &alias.target, 0, &mut done) {
            let message = format!(
                "this alias leads round a cycle, or through more than the limit of {} others",
                limits::NESTING
            );
            return Err(Malformed::new(alias.line, message));
        }
    }
    Ok(())
}

/// Checks that no named type holds itself or nests too deep. An error names the type.
pub(crate) fn named_types(module: &Module) -> Result<(), (Name, String)> {
    let mut nesting = Nesting {
        module,
        heights: FxHashMap::default(),
    };
    for name in module.types.keys() {
        nesting.of_named(name, 0).map_err(|problem| match problem {
            Problem::Cycle(name) => (
                name.clone(),
                format!("type `{}` holds itself", spelled('%', name)),
            ),
            Problem::TooDeep => (
                name.clone(),
                format!(
                    "this type nests deeper than the limit of {} levels",
                    limits::NESTING
                ),
            ),
        })?;
    }
    Ok(())
}

enum Problem<'a> {
    Cycle(&'a Name),
    TooDeep,
}

struct Nesting<'a> {
    module: &'a Module,
    /// `None` while a type is being measured.
    heights: FxHashMap<&'a Name, Option<u32>>,
}

impl<'a> Nesting<'a> {
    fn of_named(&mut self, name: &'a Name, depth: u32) -> Result<u32, Problem<'a>> {
        let height = match (self.heights.get(name), &self.module.types[name]) {
            (Some(None), _) => return Err(Problem::Cycle(name)),
            (Some(Some(height)), _) => *height,
            (None, None) => 0,
            (None, Some(body)) => {
                self.heights.insert(name, None);
                self.of(body, depth)?
            }
        };
        self.heights.insert(name, Some(height));
        if depth + height > limits::NESTING {
            Err(Problem::TooDeep)
        } else {
            Ok(height)
        }
    }

    fn of(&mut self, ty: &'a Type, depth: u32) -> Result<u32, Problem<'a>> {
        match ty {
            _ if depth > limits::NESTING => Err(Problem::TooDeep),
            Type::Named(name) => self.of_named(name, depth),
            Type::Array { element, .. } => Ok(self.of(element, depth + 1)? + 1),
            Type::Struct { fields, .. } => fields.iter().try_fold(1, |height, field| {
                Ok(height.max(self.of(field, depth + 1)? + 1))
            }),
            _ => Ok(0),
        }
    }
}
