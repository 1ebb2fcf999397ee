//! Turns bitcode into text.
//!
//! A newer LLVM upgrades what it reads, which deletes old lifetime markers, and an older one drops the
//! flags that it does not know. So the reader should be of the release that wrote the file.

use anyhow::{Context, Result, ensure};

use super::Tool;
use super::clang::major;
use crate::output::{self, printable};

/// The text of the module in `bitcode`, which messages call `name`.
pub(crate) fn disassemble(bitcode: &[u8], name: &str) -> Result<String> {
    let written_by = producer(bitcode).and_then(|it| major(it.strip_prefix("LLVM")?).parse().ok());
    let installed = super::installed("llvm-dis");
    let reader = match written_by {
        Some(writer) => installed.iter().find(|(release, _)| *release >= writer),
        None => installed.last(),
    };
    let (release, program) = reader.with_context(|| match written_by {
        Some(writer) => format!(
            "`{name}` is bitcode of LLVM {writer}, and there is no `llvm-dis-{writer}` or newer to read it"
        ),
        None => format!("`{name}` is bitcode, and there is no `llvm-dis` to read it"),
    })?;
    if let Some(writer) = written_by.filter(|writer| writer != release) {
        output::note(format_args!(
            "warning: `{}` is bitcode of LLVM {writer}; what is checked is its upgrade to LLVM {release}",
            printable(name)
        ));
    }
    let text = Tool::new(program).run(["-o", "-"], bitcode);
    let text = text.with_context(|| format!("cannot read the bitcode in `{name}`"))?;
    ensure!(!text.is_empty(), "the bitcode in `{name}` holds no module");
    Ok(text)
}

/// Bits, from the lowest of each byte.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: usize) -> Option<usize> {
        (0..width).try_fold(0, |value, place| {
            let bit = (self.bytes.get(self.position / 8)? >> (self.position % 8)) & 1;
            self.position += 1;
            Some(value | usize::from(bit) << place)
        })
    }

    /// A number of up to ten bits, in chunks of six whose highest says that another follows.
    fn variable(&mut self) -> Option<usize> {
        match self.fixed(6)? {
            low @ ..32 => Some(low),
            low => Some(low - 32 + (self.fixed(6).filter(|&high| high < 32)? << 5)),
        }
    }
}

/// The string in the identification block, such as `LLVM22.1.8`. Every release lays that block out alike.
fn producer(bitcode: &[u8]) -> Option<String> {
    const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    /// The magic number, the block's header and length, and one abbreviation.
    const FIRST_RECORD: usize = 96 + 27;
    const UNABBREVIATED: usize = 3;

    let start = match bitcode {
        [b'B', ..] => 0,
        wrapper => u32::from_le_bytes(*wrapper.get(8..)?.first_chunk()?) as usize,
    };
    let (bytes, position) = (bitcode.get(start..)?, FIRST_RECORD);
    let mut bits = Bits { bytes, position };
    let is_abbreviated = bits.fixed(5)? != UNABBREVIATED;
    if !is_abbreviated {
        let _code = bits.variable()?;
    }
    let length = bits.variable()?;
    let character = |_| match is_abbreviated {
        true => Some(char::from(CHAR6[bits.fixed(6)?])),
        false => char::from_u32(bits.variable()? as u32),
    };
    (0..length).map(character).collect()
}
