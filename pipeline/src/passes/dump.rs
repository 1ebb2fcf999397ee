//! A module that `opt` printed.

use std::sync::Arc;

use relive_checker::Version;
use relive_ir::index::Symbols;
use relive_ir::{Module, ParseError};

use crate::exports::Side;

pub(super) struct Dump {
    pub(super) text: Arc<str>,
    pub(super) version: Version,
}

impl Dump {
    pub(super) fn parse(text: &Arc<str>) -> Result<Dump, ParseError> {
        Ok(Dump {
            text: Arc::clone(text),
            version: Version::new(relive_ir::parse(text, "the dump")?),
        })
    }

    pub(super) fn module(&self) -> &Module {
        self.version.module()
    }

    pub(super) fn symbols(&self) -> &Symbols {
        self.version.symbols()
    }

    pub(super) fn side(&self) -> Side<'_> {
        (self.module(), self.symbols())
    }
}
