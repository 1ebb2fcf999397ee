//! Finds the translation units of a user's build, and gets each one's IR from before the optimiser.

mod cargo;
mod command;
mod database;

use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context, Result, anyhow};

pub use self::cargo::CargoChoice;
use self::cargo::RustIr;
use self::command::Compilation;
use crate::llvm::Tool;
use crate::llvm::clang::Clang;

const DATABASE: &str = "compile_commands.json";
const MANIFEST: &str = "Cargo.toml";

/// The file that describes a build.
pub(crate) enum Project {
    Database(PathBuf),
    Cargo(PathBuf),
}

/// What a build holds.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) units: Vec<Unit>,
    /// The files that were left out, each with a sentence that says why.
    pub(crate) left_out: Vec<(PathBuf, String)>,
}

/// A C or C++ file with its flags, or a Rust crate.
pub(crate) struct Unit {
    /// The source file, or the root of the crate.
    pub(crate) file: PathBuf,
    pub(crate) level: Level,
    pub(crate) recipe: Recipe,
}

/// How to get the IR of a unit.
#[derive(Clone, PartialEq)]
pub(crate) enum Recipe {
    Clang(Compilation),
    Rust(RustIr),
    /// There is no way, for this reason. The other units are still checked.
    Refused(String),
}

/// The optimisation levels for which LLVM has a pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Level {
    #[default]
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl Level {
    /// The level that `name` stands for after `-O`, or as Cargo's `opt-level`.
    fn named(name: &str) -> Option<Level> {
        Some(match name {
            "s" => Level::Os,
            "z" => Level::Oz,
            "" | "g" => Level::O1,
            "fast" => Level::O3,
            number => match number.parse::<u32>().ok()? {
                0 => Level::O0,
                1 => Level::O1,
                2 => Level::O2,
                3.. => Level::O3,
            },
        })
    }
}

/// As a pipeline of `opt`.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "default<{self:?}>")
    }
}

impl Project {
    /// The build that `path` names or, if it is a folder, holds.
    pub(crate) fn at(path: &Path) -> Option<Project> {
        if path.is_dir() {
            let mut files = [DATABASE, MANIFEST].iter().map(|name| path.join(name));
            return Project::at(&files.find(|file| file.is_file())?);
        }
        if path.file_name()? == MANIFEST {
            return Some(Project::Cargo(path.to_owned()));
        }
        (path.extension()? == "json").then(|| Project::Database(path.to_owned()))
    }

    /// Lists the units. For Cargo that takes a build. `clang_flags` will follow each file's own.
    pub(crate) fn contents(&self, clang_flags: &[String], cargo: &CargoChoice) -> Result<Contents> {
        let (Project::Database(path) | Project::Cargo(path)) = self;
        let contents = match self {
            Project::Database(path) => database::read(path, clang_flags),
            Project::Cargo(path) => cargo::build(path, cargo),
        };
        contents.with_context(|| format!("cannot take the build from `{}`", path.display()))
    }
}

impl Recipe {
    /// What `opt` reads. `note` is told where that may differ from what the build itself compiles.
    pub(crate) fn ir(&self, clang: &Clang, note: &mut dyn FnMut(String)) -> Result<Vec<u8>> {
        match self {
            Recipe::Clang(compilation) => compilation.ir(clang, note).map(String::into_bytes),
            Recipe::Rust(rust) => rust.read(),
            Recipe::Refused(reason) => Err(anyhow!("{reason}")),
        }
    }

    /// Fails if the IR is of an LLVM that `opt`, which is of `version`, cannot read. Gives a note if it
    /// is of another that it can.
    pub(crate) fn suits(&self, opt: &Tool, version: &str) -> Result<Option<String>> {
        match self {
            Recipe::Rust(rust) => rust.suits(opt, version),
            Recipe::Clang(_) | Recipe::Refused(_) => Ok(None),
        }
    }
}

/// A file as reports name it: from the present folder if it is under that, so that the name is the same
/// in every checkout.
fn as_reported(file: &Path) -> PathBuf {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let here = env::current_dir().unwrap_or_default();
    file.strip_prefix(here).unwrap_or(&file).to_owned()
}
