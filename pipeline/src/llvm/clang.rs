//! Gets a user's file into a form that `opt` and `llc` read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Tool, ToolError};
use crate::input;

/// A large translation unit takes minutes on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cxx,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "c" => Some(Language::C),
            "cpp" | "cc" | "cxx" | "c++" | "C" => Some(Language::Cxx),
            _ => None,
        }
    }
}

/// The user's say in how C and C++ are compiled.
#[derive(Clone, Debug, Default)]
pub struct ClangChoice {
    /// The compiler, if not the one of the same version of LLVM.
    pub program: Option<PathBuf>,
    /// More flags for it.
    pub flags: Vec<String>,
}

impl ClangChoice {
    /// The clang that was named, or else the one that belongs with `tool`, which is of `version`.
    pub(crate) fn matching(&self, tool: &Tool, version: &str, stage: Stage) -> Clang {
        let beside = || {
            let installed = which::which(tool.program()).ok()?.canonicalize().ok()?;
            Some(installed.with_file_name("clang")).filter(|clang| clang.is_file())
        };
        let by_name = || format!("clang-{}", major(version)).into();
        self.or(|| beside().unwrap_or_else(by_name), stage)
    }

    /// The clang that was named, or else the newest that is installed.
    pub(crate) fn newest(&self) -> Clang {
        let newest = || {
            super::installed("clang")
                .pop()
                .map_or("clang".into(), |it| it.1)
        };
        self.or(newest, Stage::Unoptimized)
    }

    fn or(&self, default: impl FnOnce() -> PathBuf, stage: Stage) -> Clang {
        Clang {
            program: self.program.clone().unwrap_or_else(default),
            flags: self.flags.clone(),
            stage,
        }
    }
}

pub(crate) fn major(version: &str) -> &str {
    version.split('.').next().unwrap_or(version)
}

/// How far clang goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// To what the optimiser would get.
    Unoptimized,
    /// To what the code generator would get.
    Optimized,
}

pub(crate) struct Clang {
    stage: Stage,
    program: PathBuf,
    pub(crate) flags: Vec<String>,
}

impl Clang {
    /// The IR of `file`, compiled in `folder` with `flags` and then the user's.
    pub(crate) fn compile(
        &self,
        file: &Path,
        flags: &[String],
        folder: &Path,
    ) -> Result<String, ToolError> {
        let stop =
            (self.stage == Stage::Unoptimized).then_some(["-Xclang", "-disable-llvm-passes"]);
        let clang = Tool::new(&self.program)
            .in_folder(folder)
            .with_timeout(TIMEOUT)
            .with_flags(flags)
            .with_flags(["-fno-discard-value-names", "-S", "-emit-llvm", "-o", "-"])
            .with_flags(stop.into_iter().flatten())
            .with_flags(&self.flags);
        clang.run([OsStr::new("--"), file.as_os_str()], b"")
    }

    /// The IR of a file that belongs to no build.
    pub(crate) fn compile_alone(&self, file: &Path, language: Language) -> Result<String> {
        let mut flags = vec!["-O2".to_owned()];
        flags.extend((language == Language::Cxx).then(|| "-std=c++20".to_owned()));
        let ir = self.compile(file, &flags, Path::new("."));
        ir.with_context(|| format!("cannot compile `{}`", file.display()))
    }
}

/// Bitcode as it is, C and C++ compiled, and text without what a paste puts round it.
pub(crate) fn read_ir(path: &Path, clang: &Clang) -> Result<Vec<u8>> {
    if let Some(language) = Language::of(path) {
        return Ok(clang.compile_alone(path, language)?.into());
    }
    let (name, bytes) = input::read_bytes(path)?;
    unwrapped(bytes, &name)
}

/// [`read_ir`] for the contents of a file that is not C or C++.
pub(crate) fn unwrapped(bytes: Vec<u8>, name: &str) -> Result<Vec<u8>> {
    if relive_ir::is_bitcode(&bytes) {
        return Ok(bytes);
    }
    let text = relive_ir::decode(&bytes, name)?;
    Ok(relive_ir::without_wrapping(text).into())
}

/// The tools call their input `<stdin>`.
pub(crate) fn in_file(mut error: ToolError, file: &str) -> ToolError {
    error.message = error.message.replace("<stdin>", file);
    error
}
