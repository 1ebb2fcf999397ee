//! Reads IR from a file or, for `-`, from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use relive_ir::{Module, ParseError, limits};

use crate::llvm::clang::Language;
use crate::llvm::{ClangChoice, bitcode};

/// Text that has not been parsed yet.
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Its contents.
    pub text: String,
}

impl Source {
    /// Reads IR or bitcode, or compiles C or C++ to the IR that the optimiser would get.
    pub fn read_ir(path: &Path, clang: &ClangChoice) -> Result<Source> {
        // Reports cite lines of the IR, which must not pass for lines of the file.
        let derived = |text| Source {
            name: format!("{} (IR)", path.display()),
            text,
        };
        if let Some(language) = Language::of(path) {
            return clang.newest().compile_alone(path, language).map(derived);
        }
        let (name, bytes) = read_bytes(path)?;
        match relive_ir::is_bitcode(&bytes) {
            true => bitcode::disassemble(&bytes, &name).map(derived),
            false => Source::decode(name, &bytes),
        }
    }

    /// Reads a file of text.
    pub fn read(path: &Path) -> Result<Source> {
        let (name, bytes) = read_bytes(path)?;
        Source::decode(name, &bytes)
    }

    fn decode(name: String, bytes: &[u8]) -> Result<Source> {
        let text = relive_ir::decode(bytes, &name)?.to_owned();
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
        ("<stdin>".to_owned(), read_limited(io::stdin(), 0))
    } else {
        (
            path.display().to_string(),
            File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len())),
        )
    };
    let bytes = bytes.with_context(|| format!("cannot read `{name}`"))?;
    Ok((name, bytes))
}

/// Reads one byte past the limit, so that an endless stream is refused rather than cut short.
fn read_limited(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = limits::FILE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected.min(limit) as usize);
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
