//! Operands and constants.

use super::lexer::Kind;
use super::operations::Form;
use super::parser::{Parsed, Parser, quoted};
use crate::escape::unescape_bytes;
use crate::number::{parse_float, parse_int};
use crate::{FloatKind, Operand, Type, Value, Verbatim};

pub(super) fn is_value_keyword(word: &str) -> bool {
    is_literal(word)
        || matches!(
            word,
            "true"
                | "false"
                | "null"
                | "undef"
                | "poison"
                | "zeroinitializer"
                | "none"
                | "c"
                | "splat"
                | "asm"
                | "blockaddress"
                | "dso_local_equivalent"
                | "no_cfi"
                | "ptrauth"
        )
}

fn is_literal(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's' | b'f', b'0', b'x', ..]
    )
}

impl Parser<'_> {
    /// A type and a value.
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let ty = self.value_type()?;
        self.operand_of(ty)
    }

    /// A value whose type is already known.
    pub(super) fn operand_of(&mut self, ty: Type) -> Parsed<Operand> {
        if ty == Type::Metadata {
            let metadata = self.local_metadata()?;
            return Ok(Operand::new(ty, Value::Metadata(Box::new(metadata))));
        }
        if self.token.kind == Kind::Local && !self.next.is("=") {
            let token = self.advance();
            let id = self.scope.use_local(token, &ty)?;
            return Ok(Operand::new(ty, Value::Local(id)));
        }
        self.constant_of(ty)
    }

    /// A type and a constant.
    pub(super) fn constant(&mut self) -> Parsed<Operand> {
        let ty = self.value_type()?;
        self.constant_of(ty)
    }

    pub(super) fn constant_of(&mut self, ty: Type) -> Parsed<Operand> {
        let value = match self.simple_constant(&ty)? {
            Some(value) => value,
            None => self.nested(Self::compound_constant)?,
        };
        Ok(Operand::new(ty, value))
    }

    fn simple_constant(&mut self, ty: &Type) -> Parsed<Option<Value>> {
        let token = self.token;
        let value = match (token.text, ty) {
            _ if token.kind == Kind::Global => ty.is_ptr().then(|| {
                let name = self.name(token);
                self.mentions.use_global(&name, token, ty);
                Value::Global(name)
            }),
            ("true" | "false", _) => {
                (*ty == Type::BOOL).then_some(Value::Int(token.is("true").into()))
            }
            ("null", _) => ty.is_ptr().then_some(Value::Null),
            ("none", _) => (*ty == Type::Token).then_some(Value::TokenNone),
            ("undef", _) => Some(Value::Undef),
            ("poison", _) => Some(Value::Poison),
            ("zeroinitializer", Type::Ptr(_)) => Some(Value::Null),
            ("zeroinitializer", _) => Some(Value::Zero),
            (word, _) if token.kind != Kind::Word || !is_literal(word) => return Ok(None),
            (word, Type::Int(bits) | Type::Byte(bits)) => parse_int(word, *bits),
            (_, Type::Float(kind)) if self.next.is("(") => return self.nan(*kind).map(Some),
            (word, Type::Float(kind)) => parse_float(word, *kind).map(Value::Float),
            _ => None,
        };
        self.advance();
        let mismatch = || {
            token.fault(format!(
                "{} is not a value of type `{ty}`",
                quoted(token.text)
            ))
        };
        value.map(Some).ok_or_else(mismatch)
    }

    /// A NaN with its payload, such as `+snan(0x1)`.
    fn nan(&mut self, kind: FloatKind) -> Parsed<Value> {
        let (start, mut text) = (self.token, String::new());
        self.copy_token(&mut text);
        self.copy_parentheses(&mut text)?;
        let mismatch = || start.fault(format!("{} is no `{}`", quoted(&text), kind.keyword()));
        parse_float(&text, kind)
            .map(Value::Float)
            .ok_or_else(mismatch)
    }

    /// A constant that is checked against its type later, once all named types are known.
    fn compound_constant(&mut self) -> Parsed<Value> {
        if self.next.is("{") && self.eat("<") {
            self.advance();
            let fields = self.list("}", Self::constant)?;
            self.expect(">")?;
            return Ok(Value::Aggregate(fields));
        }
        for (open, close) in [("{", "}"), ("[", "]"), ("<", ">")] {
            if self.eat(open) {
                return Ok(Value::Aggregate(self.list(close, Self::constant)?));
            }
        }
        match self.token.text {
            "c" => {
                self.advance();
                Ok(Value::Bytes(unescape_bytes(self.raw_string()?).into()))
            }
            "splat" => {
                self.advance();
                self.expect("(")?;
                let element = self.constant()?;
                self.expect(")")?;
                Ok(Value::Splat(Box::new(element)))
            }
            "blockaddress" | "ptrauth" | "dso_local_equivalent" | "no_cfi" => {
                self.verbatim_constant()
            }
            _ if self.token.kind == Kind::Local && !self.next.is("=") => {
                Err(self.expected("a constant"))
            }
            _ => match self.computation(Form::Constant)? {
                Some(op) => Ok(Value::Expr(op)),
                None => Err(self.expected("a value")),
            },
        }
    }

    fn verbatim_constant(&mut self) -> Parsed<Value> {
        let mut text = String::new();
        self.copy_token(&mut text);
        let named = match self.token {
            token if token.kind == Kind::Global => {
                self.copy_token(&mut text);
                vec![token]
            }
            _ => self.copy_parentheses(&mut text)?,
        };
        let symbols = named
            .into_iter()
            .map(|it| Operand::global(self.name(it)))
            .collect();
        Ok(Value::Other(Verbatim { text, symbols }.into()))
    }

    /// `asm [keywords] "code", "constraints"`
    pub(super) fn inline_asm(&mut self) -> Parsed<Value> {
        let mut text = String::new();
        while matches!(
            self.token.text,
            "asm" | "sideeffect" | "alignstack" | "inteldialect" | "unwind"
        ) {
            self.copy_token(&mut text);
        }
        let code = self.raw_string()?;
        self.expect(",")?;
        let constraints = self.raw_string()?;
        Ok(Value::InlineAsm(
            format!("{text} \"{code}\", \"{constraints}\"").into(),
        ))
    }
}
