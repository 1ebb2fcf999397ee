//! The data layouts that LLVM 22 derives from the common triples.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Elf,
    MachO,
    Coff,
}

/// The object format that a word after the architecture asks for: `Some(None)` if it has no say, and
/// `None` if the word is unknown, since it might then change the layout, as `gnux32` does.
fn format_of(word: &str) -> Option<Option<Format>> {
    let unversioned = word.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    Some(match unversioned {
        "darwin" | "macos" | "macosx" | "ios" => Some(Format::MachO),
        "windows" => Some(Format::Coff),
        "linux" | "freebsd" | "netbsd" | "openbsd" | "fuchsia" | "elf" => Some(Format::Elf),
        "" | "unknown" | "none" | "pc" | "apple" | "ibm" | "redhat" | "suse" | "alpine" | "gnu"
        | "musl" | "android" | "msvc" => None,
        _ if word == "w64" => None,
        _ => return None,
    })
}

pub(crate) fn data_layout(triple: &str) -> Option<String> {
    use Format::{Coff, Elf, MachO};
    let mut words = triple.split('-');
    let architecture = words.next()?;
    let mut format = None;
    for (index, word) in words.enumerate() {
        match (format_of(word)?, format) {
            (None, _) | (Some(Elf), Some(Elf)) => {}
            (Some(Elf), None) => format = Some(Elf),
            // LLVM does not normalise a module's triple: it looks for the system in the third place.
            (Some(asked), None) if index == 1 => format = Some(asked),
            (Some(_), _) => return None,
        }
    }
    let format = format.unwrap_or(Elf);
    let mangling = match format {
        Elf => 'e',
        MachO => 'o',
        Coff => 'w',
    };
    let spaces = "p270:32:32-p271:32:32-p272:64:64";
    let wide = "i64:64-i128:128";
    let power_vectors = "v256:256:256-v512:512:512";
    Some(match (architecture, format) {
        ("x86_64" | "amd64", _) => {
            format!("e-m:{mangling}-{spaces}-{wide}-f80:128-n8:16:32:64-S128")
        }
        ("aarch64" | "arm64", Elf) => {
            format!("e-m:e-{spaces}-i8:8:32-i16:16:32-{wide}-n32:64-S128-Fn32")
        }
        ("aarch64" | "arm64", MachO) => format!("e-m:o-{spaces}-{wide}-n32:64-S128-Fn32"),
        ("aarch64" | "arm64", Coff) => {
            format!("e-m:w-{spaces}-p:64:64-i32:32-{wide}-n32:64-S128-Fn32")
        }
        ("riscv64" | "loongarch64", Elf) => format!("e-m:e-p:64:64-{wide}-n32:64-S128"),
        ("powerpc64le", Elf) if triple.split('-').nth(2) == Some("linux") => {
            format!("e-m:e-Fn32-{wide}-n32:64-S128-{power_vectors}")
        }
        ("s390x", Elf) => "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64".into(),
        ("i386" | "i486" | "i586" | "i686", Elf) => {
            format!("e-m:e-p:32:32-{spaces}-i128:128-f64:32:64-f80:32-n8:16:32-S128")
        }
        ("riscv32", Elf) => "e-m:e-p:32:32-i64:64-n32-S128".into(),
        _ => return None,
    })
}
