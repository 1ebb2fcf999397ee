//! Reads IR from a file or, for `-`, from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use relive_ir::{Module, ParseError, limits};

/// Text that has not been parsed yet.
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Its contents.
    pub text: String,
}

impl Source {
    /// Reads and decodes the file.
    pub fn read(path: &Path) -> Result<Source> {
        let (name, bytes) = read_bytes(path)?;
        let text = relive_ir::decode(&bytes, &name)?.to_owned();
        Ok(Source { name, text })
    }

    /// The module that it holds.
    pub fn parse(&self) -> Result<Module, ParseError> {
        relive_ir::parse(&self.text, &self.name)
    }
}

/// What messages call a file, and its contents.
pub(crate) fn read_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = if path == Path::new("-") {
        ("<stdin>".to_owned(), read_limited(io::stdin()))
    } else {
        (
            path.display().to_string(),
            File::open(path).and_then(read_limited),
        )
    };
    let bytes = bytes.with_context(|| format!("cannot read `{name}`"))?;
    Ok((name, bytes))
}

/// Reads one byte past the limit, so that an endless stream is refused rather than cut short.
fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limits::FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
