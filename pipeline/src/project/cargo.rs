//! Has Cargo build a package, and rustc write the IR of each crate from before the optimiser.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{Contents, Level, Recipe, Unit, as_reported};
use crate::input;
use crate::llvm::clang::major;
use crate::llvm::{Failure, Tool};
use crate::output::{self, printable};

/// The first build includes all the dependencies.
const TIMEOUT: Duration = Duration::from_secs(4 * 3600);

/// The user's say in how a Cargo package is built.
#[derive(Clone, Debug)]
pub struct CargoChoice {
    /// The profile, which gives the optimisation level.
    pub profile: String,
    /// More flags for `cargo rustc`, such as `--all-features`.
    pub flags: Vec<String>,
}

/// The IR that rustc has written for a crate.
#[derive(Clone, PartialEq)]
pub(crate) struct RustIr {
    file: PathBuf,
    /// The version of rustc's LLVM.
    llvm: String,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_default_members: Vec<String>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize, PartialEq)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

/// Cargo's message about a crate that it has built, or has found up to date.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    profile: Profile,
}

#[derive(Deserialize)]
struct Profile {
    opt_level: String,
}

impl Target {
    /// The flag that selects it, unless it is a test, an example or the like.
    fn selector(&self) -> Option<String> {
        match self.kind.first()?.as_str() {
            "bin" => Some(format!("--bin={}", self.name)),
            "test" | "bench" | "example" | "custom-build" => None,
            _ => Some("--lib".to_owned()),
        }
    }
}

/// Builds the library and the binaries of the packages that `cargo build` would choose.
pub(super) fn build(manifest: &Path, choice: &CargoChoice) -> Result<Contents> {
    manifest.metadata()?;
    // The folder decides the toolchain and the configuration.
    let folder = path::absolute(manifest)?.with_file_name("");
    let tool = |name| Tool::new(name).in_folder(&folder).with_timeout(TIMEOUT);
    let metadata = tool("cargo").run(["metadata", "--format-version=1", "--no-deps"], b"")?;
    let metadata: Metadata = serde_json::from_str(&metadata).context("in `cargo metadata`")?;
    let about = tool("rustc").run(["-vV"], b"")?;
    let llvm = about
        .lines()
        .find_map(|it| it.strip_prefix("LLVM version: "));
    let builder = Builder {
        cargo: tool("cargo"),
        choice,
        // Other flags would make Cargo replace the user's own artifacts.
        out: metadata.target_directory.join("relive"),
        llvm: llvm.context("`rustc -vV` names no version of LLVM")?,
    };

    let mut contents = Contents::default();
    let is_chosen = |it: &&Package| metadata.workspace_default_members.contains(&it.id);
    for package in metadata.packages.iter().filter(is_chosen) {
        for target in &package.targets {
            let Some(selector) = target.selector() else {
                continue;
            };
            let file = as_reported(&target.src_path);
            output::note(format_args!(
                "building {}",
                printable(&file.to_string_lossy())
            ));
            let (level, recipe) = match builder.build(package, target, &selector) {
                Ok(built) => built,
                Err(error) if format!("{error}").contains("requires the features") => {
                    let why = "left out, since it needs features that are off; --cargo-flag turns them on";
                    contents.left_out.push((file, why.to_owned()));
                    continue;
                }
                Err(error) => {
                    let reason = format!("cannot build `{}`: {error:#}", file.display());
                    (Level::default(), Recipe::Refused(reason))
                }
            };
            contents.units.push(Unit {
                file,
                level,
                recipe,
            });
        }
    }
    ensure!(
        !contents.units.is_empty(),
        "it has no library or binary to build"
    );
    Ok(contents)
}

struct Builder<'a> {
    cargo: Tool,
    choice: &'a CargoChoice,
    out: PathBuf,
    llvm: &'a str,
}

impl Builder<'_> {
    fn build(&self, package: &Package, target: &Target, selector: &str) -> Result<(Level, Recipe)> {
        let CargoChoice { profile, flags } = self.choice;
        // Cargo does not run rustc for a crate that is up to date, so each configuration keeps its own file.
        let configuration = (
            &package.id,
            selector,
            self.choice,
            self.llvm,
            std::env::var("RUSTFLAGS"),
        );
        let hash = blake3::hash(format!("{configuration:?}").as_bytes()).to_hex();
        let file = self
            .out
            .join(format!("{}-{}.ll", package.name, &hash[..12]));
        let cargo = (self.cargo.clone())
            .with_flags([
                "rustc",
                "--quiet",
                "--message-format=json-render-diagnostics",
                selector,
            ])
            .with_flags(["--manifest-path".as_ref(), package.manifest_path.as_path()])
            .with_flags(["--target-dir".as_ref(), self.out.as_path()])
            // With LTO, a binary's IR would be that of the whole program, after the optimiser.
            .with_flags([
                format!("--profile={profile}"),
                format!("--config=profile.{profile}.lto=false"),
            ])
            .with_flags(flags)
            .with_flags([
                "--",
                "-Cno-prepopulate-passes",
                "-Ccodegen-units=1",
                "--cap-lints=allow",
            ]);
        let messages = cargo.run([format!("--emit=llvm-ir={}", file.display())], b"")?;

        let mut artifacts = messages
            .lines()
            .filter_map(|it| serde_json::from_str::<Artifact>(it).ok());
        let artifact = artifacts.rfind(|it| it.target == *target);
        let level = artifact.and_then(|it| Level::named(&it.profile.opt_level));
        let level = level.context("Cargo does not say at which level it optimises")?;
        ensure!(
            fs::exists(&file)?,
            "rustc wrote no IR; deleting `{}` makes Cargo run it again",
            self.out.display()
        );
        let llvm = self.llvm.to_owned();
        Ok((level, Recipe::Rust(RustIr { file, llvm })))
    }
}

impl RustIr {
    pub(super) fn read(&self) -> Result<Vec<u8>> {
        let (name, bytes) = input::read_bytes(&self.file)?;
        relive_ir::decode(&bytes, &name)?;
        Ok(bytes)
    }

    pub(super) fn suits(&self, opt: &Tool, version: &str) -> Result<Option<String>> {
        let (theirs, ours) = (major(&self.llvm), major(version));
        if theirs == ours {
            return Ok(None);
        }
        let program = opt.program();
        let differ = format!(
            "rustc uses LLVM {theirs}, and `{}` is of LLVM {ours}",
            program.display()
        );
        match Tool::new(program).run(["-disable-output"], &self.read()?) {
            Ok(_) => Ok(Some(format!(
                "{differ}, so these are not the passes that rustc runs"
            ))),
            Err(error) if matches!(error.failure, Failure::Exit(_)) => bail!(
                "{differ} and cannot read its IR; name an opt of LLVM {theirs} with --opt\n{}",
                error.message
            ),
            Err(error) => Err(error.into()),
        }
    }
}
