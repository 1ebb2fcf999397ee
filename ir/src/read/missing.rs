//! What the text mentions without defining it, and what is assumed in its place.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::{overlay, too_many_attributes};
use super::lexer::Token;
use super::parser::Parser;
use crate::escape::spelled;
use crate::metadata::DebugForm;
use crate::verify::Malformed;
use crate::{
    Attribute, Attributes, Function, FunctionType, Global, Instruction, MetadataId, Module, Name,
    PointerType, Type, limits,
};

type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The type of a global whose declaration is missing.
const UNKNOWN_TYPE: &str = "unknown.contents";

/// The first mention of everything that may be defined later.
#[derive(Default)]
pub(super) struct Mentions<'a> {
    /// The definition takes the place of the first use.
    pub(super) types: OrderedMap<Name, Token<'a>>,
    pub(super) groups: OrderedMap<&'a str, u32>,
    pub(super) metadata: FxHashMap<MetadataId, u32>,
    globals: OrderedMap<Name, GlobalUse>,
}

struct GlobalUse {
    line: u32,
    pointer: Type,
    /// The signature and calling convention of the first call.
    call: Option<(FunctionType, Option<Name>)>,
}

impl Mentions<'_> {
    pub(super) fn are_defined_in(&self, module: &Module) -> bool {
        self.types.keys().all(|it| module.types.contains_key(it))
            && self.globals.keys().all(|it| module.has_symbol(it))
            && self
                .metadata
                .keys()
                .all(|it| module.metadata.contains_key(it))
    }

    pub(super) fn use_global(&mut self, name: &Name, token: Token<'_>, pointer: &Type) {
        if !self.globals.contains_key(name) {
            self.globals.insert(
                name.clone(),
                GlobalUse {
                    line: token.line,
                    pointer: pointer.clone(),
                    call: None,
                },
            );
        }
    }

    pub(super) fn use_as_function(
        &mut self,
        name: &Name,
        call: impl FnOnce() -> (FunctionType, Option<Name>),
    ) {
        if let Some(first_use) = self.globals.get_mut(name) {
            first_use.call.get_or_insert_with(call);
        }
    }
}

impl Parser<'_> {
    /// Fills in whatever is still missing at the end of the text.
    pub(super) fn assume_missing(&mut self) -> Result<(), Malformed> {
        self.assume_types();
        self.assume_symbols();
        self.assume_metadata();
        self.expand_groups()?;
        self.module
            .assumptions
            .sort_by_key(|assumption| assumption.line);
        Ok(())
    }

    fn assume_types(&mut self) {
        for (name, token) in self.mentions.types.clone() {
            if !self.module.types.contains_key(&name) {
                self.assume(
                    token.line,
                    format!(
                        "type `{}` is not defined; it is taken as opaque",
                        spelled('%', &name)
                    ),
                );
                self.module.types.insert(name, None);
            }
        }
    }

    fn assume_symbols(&mut self) {
        for (
            name,
            GlobalUse {
                line,
                pointer,
                call,
            },
        ) in std::mem::take(&mut self.mentions.globals)
        {
            let (
                false,
                Type::Ptr(PointerType {
                    address_space,
                    pointee,
                }),
            ) = (self.module.has_symbol(&name), pointer)
            else {
                continue;
            };
            let symbol = spelled('@', &name);
            let call = call.or_else(|| match pointee.as_deref()? {
                Type::Function(signature) => Some((FunctionType::clone(signature), None)),
                _ => None,
            });
            if let Some((signature, calling_convention)) = call {
                let function = Function {
                    calling_convention,
                    ..declaration(name, signature)
                };
                let declared = function.display().to_string();
                self.assume(
                    line,
                    format!(
                        "`{symbol}` is not declared; it is taken as `{}`",
                        declared.trim_end()
                    ),
                );
                self.module.insert_function(function);
                continue;
            }
            let (ty, described) = match pointee {
                Some(ty) => (Type::clone(&ty), format!("type `{ty}`")),
                None => (self.unknown_type(), "unknown size".to_owned()),
            };
            self.assume(
                line,
                format!(
                    "`{symbol}` is not declared; it is taken as an external variable of {described}"
                ),
            );
            self.module.globals.insert(
                name.clone(),
                Global {
                    address_space,
                    ..Global::new(name, ty)
                },
            );
        }
    }

    fn unknown_type(&mut self) -> Type {
        let mut name = Name::from(UNKNOWN_TYPE);
        while self
            .module
            .types
            .get_or_insert_with(name.clone(), || None)
            .is_some()
        {
            name = format!("{name}.1").into();
        }
        Type::Named(name)
    }

    /// A paste may lack hundreds of `!dbg` nodes, so they share one assumption.
    fn assume_metadata(&mut self) {
        let missing = self
            .mentions
            .metadata
            .iter()
            .filter(|(id, _)| !self.module.metadata.contains_key(*id));
        let Some((line, MetadataId(first))) = missing.clone().map(|(id, line)| (*line, *id)).min()
        else {
            return;
        };
        let message = match missing.count() - 1 {
            0 => format!("metadata `!{first}` is not defined; what it says is unknown"),
            more => format!(
                "metadata `!{first}` and {more} more are not defined; what they say is unknown"
            ),
        };
        self.assume(line, message);
    }

    pub(super) fn expand_groups(&mut self) -> Result<(), Malformed> {
        if self.mentions.groups.is_empty() {
            return Ok(());
        }
        for (id, line) in std::mem::take(&mut self.mentions.groups) {
            if !self.attribute_groups.contains_key(id) {
                self.assume(
                    line,
                    format!("attribute group `{id}` is not defined; it is taken as empty"),
                );
            }
        }
        let groups = Groups(&self.attribute_groups);
        for global in self.module.globals.values_mut() {
            groups.expand(&mut global.attrs, global.line)?;
        }
        for function in self.module.functions.values_mut() {
            groups.expand(&mut function.attrs, function.line)?;
            function
                .instructions_mut()
                .try_for_each(|instruction| groups.expand_call(instruction))?;
        }
        Ok(())
    }
}

pub(super) fn declaration(name: Name, signature: FunctionType) -> Function {
    let mut function = Function::new(name, signature.return_type);
    function.varargs = signature.varargs;
    for (number, ty) in signature.params.into_iter().enumerate() {
        function.add_param(number.to_string(), ty);
    }
    function
}

struct Groups<'g>(&'g FxHashMap<&'g str, Attributes>);

impl Groups<'_> {
    fn expand(&self, attrs: &mut Attributes, line: u32) -> Result<(), Malformed> {
        let is_reference = |it: &mut Attribute| matches!(it, Attribute::Other { name, .. } if name.starts_with('#'));
        for reference in Vec::from_iter(attrs.0.extract_if(.., is_reference)) {
            overlay(
                attrs,
                self.0.get(reference.name()).map_or(&[], |group| group),
            );
            if attrs.len() > limits::ATTRIBUTES {
                return Err(Malformed::new(line, too_many_attributes()));
            }
        }
        attrs.shrink_to_fit();
        Ok(())
    }

    fn expand_call(&self, instruction: &mut Instruction) -> Result<(), Malformed> {
        for record in &mut instruction.debug_records {
            if let DebugForm::Call(call) = &mut record.0 {
                self.expand_call(call)?;
            }
        }
        let line = instruction.line;
        instruction
            .op
            .as_call_mut()
            .map_or(Ok(()), |call| self.expand(&mut call.attrs, line))
    }
}
