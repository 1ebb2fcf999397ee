//! Metadata and debug records.

use super::lexer::{Kind, Token};
use super::parser::{Parsed, Parser};
use crate::metadata::DebugForm;
use crate::{Attachment, DebugRecord, Metadata, MetadataId, MetadataNode};

fn id_of(token: Token<'_>) -> Option<MetadataId> {
    token.text[1..].parse().ok().map(MetadataId)
}

impl Parser<'_> {
    /// `!7 = ...` or `!name = ...`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let token = self.advance();
        self.expect("=")?;
        let Some(id) = id_of(token) else {
            let name = self.name(token);
            self.expect("!")?;
            self.expect("{")?;
            let nodes = self.list("}", Self::node)?;
            self.module
                .named_metadata
                .get_or_insert_with(name, Vec::new)
                .extend(nodes);
            return Ok(());
        };
        let distinct = self.eat("distinct");
        let content = self.node()?;
        if matches!(content, Metadata::Ref(_)) {
            return Err(self
                .previous
                .fault("expected `!{...}` or a node such as `!DILocation(...)`"));
        }
        if self.module.metadata.contains_key(&id) {
            return Err(token.defined_twice());
        }
        let node = MetadataNode { distinct, content };
        self.module.metadata.insert(id, node);
        Ok(())
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Parsed<Attachment> {
        if self.token.kind != Kind::Bang || self.token.is("!") {
            return Err(self.expected("a kind of metadata, such as `!tbaa`"));
        }
        let token = self.advance();
        Ok(Attachment {
            kind: self.name(token),
            node: self.node()?,
        })
    }

    /// `#dbg_value(...)`
    pub(super) fn debug_record(&mut self) -> Parsed<DebugRecord> {
        let token = self.advance();
        self.expect("(")?;
        let args = self.list(")", Self::local_metadata)?;
        Ok(DebugRecord(DebugForm::Record {
            kind: self.name(token),
            args,
        }))
    }

    /// Metadata as an argument, where it may name locals.
    pub(super) fn local_metadata(&mut self) -> Parsed<Metadata> {
        self.nested(|parser| {
            if parser.eat("!DIArgList") {
                parser.expect("(")?;
                Ok(Metadata::ArgList(parser.list(")", Self::operand)?))
            } else if parser.token.kind == Kind::Bang {
                parser.element()
            } else {
                Ok(Metadata::Value(parser.operand()?))
            }
        })
    }

    fn element(&mut self) -> Parsed<Metadata> {
        if self.eat("null") {
            Ok(Metadata::Null)
        } else if self.next.kind == Kind::String && self.eat("!") {
            Ok(Metadata::String(self.string()?))
        } else if self.token.kind == Kind::Bang {
            self.node()
        } else {
            Ok(Metadata::Value(self.constant()?))
        }
    }

    fn node(&mut self) -> Parsed<Metadata> {
        let token = self.expect_kind(Kind::Bang, "a metadata node")?;
        if token.is("!") {
            self.expect("{")?;
            return Ok(Metadata::Tuple(
                self.nested(|parser| parser.list("}", Self::element))?,
            ));
        }
        if let Some(id) = id_of(token) {
            self.mentions.metadata.entry(id).or_insert(token.line);
            return Ok(Metadata::Ref(id));
        }
        let mut text = token.text.to_owned();
        self.copy_parentheses(&mut text)?;
        Ok(Metadata::Specialized(text.into()))
    }
}
