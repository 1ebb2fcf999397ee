//! Attributes and attribute groups.

use super::instructions::is_opcode;
use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use super::symbols::{FUNCTION_CLAUSES, TOP_LEVEL_KEYWORDS};
use super::types::is_type_keyword;
use super::values::is_value_keyword;
use crate::{
    Access, Attribute, Attributes, CaptureSet, Captures, MemoryAttribute, PointerType, Type, Value,
    limits,
};

const PARTS_OF_ATTRIBUTES: &str = "memory none read write readwrite argmem inaccessiblemem errnomem \
    target_mem0 target_mem1 captures ret address address_is_null provenance read_provenance";

/// Where a list of attributes stands.
#[derive(Clone, Copy)]
pub(super) enum Position<'t> {
    Result,
    Parameter(&'t Type),
    /// After the parameters of a function or the arguments of a call.
    Function,
    /// After a global variable, where only `#N` and strings may stand.
    Global,
    /// Inside `attributes #N = { ... }`.
    Group,
}

impl<'a> Parser<'a> {
    /// A list of attributes. Until the whole text is read, `#N` is held as an attribute of that name.
    pub(super) fn attributes(&mut self, position: Position<'_>) -> Parsed<Attributes> {
        let mut attributes = Vec::new();
        while let Some(attribute) = self.attribute(position)? {
            if attributes.len() == limits::ATTRIBUTES {
                return Err(self.previous.fault(too_many_attributes()));
            }
            attributes.push(attribute);
        }
        drop_overridden(&mut attributes);
        attributes.shrink_to_fit();
        Ok(Attributes(attributes))
    }

    /// What follows `attributes`.
    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let id = self.expect_kind(Kind::Hash, "the number of a group, such as `#0`")?;
        self.expect("=")?;
        self.expect("{")?;
        let attributes = self.attributes(Position::Group)?;
        self.expect("}")?;
        // LLVM merges the definitions of a group that has several.
        let group = self.attribute_groups.entry(id.text).or_default();
        overlay(group, &attributes);
        if group.len() > limits::ATTRIBUTES {
            Err(id.fault(too_many_attributes()))
        } else {
            Ok(())
        }
    }

    fn attribute(&mut self, position: Position<'_>) -> Parsed<Option<Attribute>> {
        let token = self.token;
        Ok(Some(match (token.kind, position) {
            (Kind::String, _) => {
                let key = self.string()?;
                Attribute::String {
                    key,
                    value: self.eat("=").then(|| self.string()).transpose()?,
                }
            }
            (Kind::Hash, Position::Function | Position::Global)
                if !token.text.starts_with("#dbg") =>
            {
                self.advance();
                self.group_reference(token)
            }
            (_, Position::Global) => return Ok(None),
            (Kind::Word, _) => match self.eat_keyword(Attribute::from_bare_keyword) {
                Some(Attribute::DeadOnReturn) if self.token.is("(") => {
                    self.other_attribute(token.text)?
                }
                Some(bare) => bare,
                None if self.at_attribute(position) => self.attribute_or_spelling(position)?,
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// What stands for `#N` until the whole text is read.
    pub(super) fn group_reference(&mut self, token: Token<'a>) -> Attribute {
        self.mentions.groups.entry(token.text).or_insert(token.line);
        Attribute::Other {
            name: self.intern(token.text),
            args: None,
        }
    }

    /// Any word is an attribute unless the grammar needs it for what comes next.
    fn at_attribute(&self, position: Position<'_>) -> bool {
        let word = self.token.text;
        if is_type_keyword(word) || !word.starts_with(|first: char| first.is_ascii_lowercase()) {
            return false;
        }
        if is_value_keyword(word) || is_opcode(word) || TOP_LEVEL_KEYWORDS.contains(&word) {
            return false;
        }
        match position {
            Position::Function => {
                // A misspelt opcode on the next line must not pass for an attribute of a call.
                let continues =
                    self.token.line == self.previous.line || self.next.is("{") || word == "memory";
                continues
                    && !FUNCTION_CLAUSES.contains(&word)
                    && !matches!(word, "to" | "personality")
            }
            _ => word != "addrspace",
        }
    }

    /// An attribute with a word in its parentheses that is new is kept as one that is not known.
    fn attribute_or_spelling(&mut self, position: Position<'_>) -> Parsed<Attribute> {
        if !matches!(self.token.text, "memory" | "captures") {
            return self.attribute_with_arguments(position);
        }
        let start = self.bookmark();
        self.attribute_with_arguments(position).or_else(|fault| {
            self.go_back_to(start);
            let mut text = String::new();
            self.copy_token(&mut text);
            self.copy_parentheses(&mut text)?;
            let mut words = text.split(['(', ')', ',', ':', ' ']);
            let is_known = |word: &str| PARTS_OF_ATTRIBUTES.split(' ').any(|it| it == word);
            match words.all(|word| word.is_empty() || is_known(word)) {
                true => Err(fault),
                false => Ok(Attribute::Other {
                    name: self.intern(&text),
                    args: None,
                }),
            }
        })
    }

    fn attribute_with_arguments(&mut self, position: Position<'_>) -> Parsed<Attribute> {
        let word = self.advance().text;
        Ok(match word {
            "align" => {
                let in_parentheses = !self.eat("=") && self.eat("(");
                let align = self.alignment()?;
                if in_parentheses {
                    self.expect(")")?;
                }
                Attribute::Align(align)
            }
            "alignstack" if self.eat("=") => Attribute::Other {
                name: self.intern(word),
                args: Some(self.alignment()?.to_string().into()),
            },
            "dereferenceable" => Attribute::Dereferenceable(self.number_in_parentheses()?),
            "dereferenceable_or_null" => {
                Attribute::DereferenceableOrNull(self.number_in_parentheses()?)
            }
            "byval" => Attribute::ByVal(self.pointee(position)?),
            "sret" => Attribute::StructRet(self.pointee(position)?),
            "byref" => Attribute::ByRef(self.pointee(position)?),
            "inalloca" => Attribute::InAlloca(self.pointee(position)?),
            "memory" => Attribute::Memory(self.memory()?),
            "captures" => Attribute::Captures(self.captures()?),
            "initializes" => {
                self.expect("(")?;
                Attribute::Initializes(self.list(")", Self::offset_range)?)
            }
            "range" => match self
                .next
                .text
                .strip_prefix('i')
                .and_then(|digits| digits.parse().ok())
            {
                Some(bits @ 1..=128) => self.range(bits)?,
                _ => self.other_attribute(word)?,
            },
            _ => self.other_attribute(word)?,
        })
    }

    fn other_attribute(&mut self, word: &str) -> Parsed<Attribute> {
        let mut args = None;
        if self.token.is("(") {
            let mut text = String::new();
            self.copy_parentheses(&mut text)?;
            args = Some(self.intern(&text[1..text.len() - 1]));
        }
        Ok(Attribute::Other {
            name: self.intern(word),
            args,
        })
    }

    /// The type in `byval(T)`. Up to LLVM 11 it could be left to the typed pointer.
    fn pointee(&mut self, position: Position<'_>) -> Parsed<Type> {
        if let (
            false,
            Position::Parameter(Type::Ptr(PointerType {
                pointee: Some(pointee),
                ..
            })),
        ) = (self.token.is("("), position)
        {
            return Ok(Type::clone(pointee));
        }
        self.expect("(")?;
        let ty = self.value_type()?;
        self.expect(")")?;
        Ok(ty)
    }

    fn range(&mut self, bits: u32) -> Parsed<Attribute> {
        let bound = |word: &str| match crate::number::parse_int(word, bits)? {
            Value::Int(bound) => Some(bound),
            _ => None,
        };
        self.expect("(")?;
        self.advance();
        let low = self.keyword(bound, "an integer")?;
        self.expect(",")?;
        let high = self.keyword(bound, "an integer")?;
        self.expect(")")?;
        Ok(Attribute::Range { bits, low, high })
    }

    /// `name:`, with or without blanks before the colon.
    fn location(&mut self) -> Option<&'a str> {
        if self.token.kind == Kind::Word && self.next.is(":") {
            let name = self.advance().text;
            self.advance();
            return Some(name);
        }
        (self.token.kind == Kind::Label).then(|| self.advance().text.trim_end_matches(':'))
    }

    fn memory(&mut self) -> Parsed<MemoryAttribute> {
        let mut memory = MemoryAttribute {
            default: None,
            locations: Vec::new(),
        };
        self.expect("(")?;
        self.list(")", |parser| {
            let start = parser.token;
            let location = parser.location();
            let access = parser.keyword(Access::from_keyword, "`none`, `read`, `write` or `readwrite`")?;
            match location {
                None if memory.locations.is_empty() => memory.default = Some(access),
                None => return Err(start.fault("the default access must come first")),
                Some(name @ ("argmem" | "inaccessiblemem" | "errnomem" | "target_mem0" | "target_mem1")) => {
                    memory.locations.push((parser.intern(name), access));
                }
                Some(_) => {
                    let message = "expected `argmem`, `inaccessiblemem`, `errnomem`, `target_mem0` or `target_mem1`";
                    return Err(start.fault(message));
                }
            }
            Ok(())
        })?;
        if memory.default.is_none() && memory.locations.is_empty() {
            return Err(self
                .previous
                .fault("`memory` needs an access, such as `none`"));
        }
        Ok(memory)
    }

    fn captures(&mut self) -> Parsed<Captures> {
        let (mut other, mut ret) = (CaptureSet::NONE, None);
        self.expect("(")?;
        self.list(")", |parser| {
            let start = parser.token;
            match parser.location() {
                None => {}
                Some("ret") if ret.is_none() => ret = Some(CaptureSet::NONE),
                Some(_) => return Err(start.fault("only one `ret:` may stand here")),
            }
            let set = ret.as_mut().unwrap_or(&mut other);
            match parser.token.text {
                "none" => {}
                "address" => set.insert(CaptureSet::ADDRESS),
                "address_is_null" => set.insert(CaptureSet::ADDRESS_IS_NULL),
                "provenance" => set.insert(CaptureSet::PROVENANCE),
                "read_provenance" => set.insert(CaptureSet::READ_PROVENANCE),
                _ => {
                    return Err(parser.expected(
                        "`none`, `address`, `address_is_null`, `provenance` or `read_provenance`",
                    ));
                }
            }
            parser.advance();
            Ok(())
        })?;
        Ok(Captures {
            other,
            ret: ret.unwrap_or(other),
        })
    }
}

/// Whether LLVM keeps only one of the two, and it matters which.
fn are_rivals(first: &Attribute, second: &Attribute) -> bool {
    let is_string = |it: &Attribute| matches!(it, Attribute::String { .. });
    let captures = |it: &Attribute| matches!(it, Attribute::NoCapture | Attribute::Captures(_));
    let is_namesake = first.name() == second.name() && is_string(first) == is_string(second);
    (is_namesake || (captures(first) && captures(second))) && first != second
}

fn limits_memory(attribute: &Attribute) -> bool {
    use Attribute as A;
    matches!(
        attribute,
        A::Memory(_)
            | A::ReadNone
            | A::ReadOnly
            | A::WriteOnly
            | A::ArgMemOnly
            | A::InaccessibleMemOnly
            | A::InaccessibleMemOrArgMemOnly
    )
}

/// In one list the last of two rivals counts, and an old spelling such as `readonly` overrides `memory`.
fn drop_overridden(attributes: &mut Vec<Attribute>) {
    let is_old = |it: &Attribute| !matches!(it, Attribute::Memory(_)) && limits_memory(it);
    for at in (0..attributes.len()).rev() {
        let own = &attributes[at];
        if attributes[at + 1..].iter().any(|it| are_rivals(own, it))
            || (matches!(own, Attribute::Memory(_)) && attributes.iter().any(is_old))
        {
            attributes.remove(at);
        }
    }
}

/// Adds a group's attributes, which override those that are there.
pub(super) fn overlay(attributes: &mut Attributes, group: &[Attribute]) {
    attributes.0.retain(|own| {
        let overrides = |it| are_rivals(own, it) || (limits_memory(own) && limits_memory(it));
        !group.iter().any(overrides)
    });
    attributes.extend_from_slice(group);
}

pub(super) fn too_many_attributes() -> String {
    format!(
        "there are more attributes here than the limit of {}",
        limits::ATTRIBUTES
    )
}
