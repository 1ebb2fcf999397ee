//! Compiles the plugin for one build of `opt`, and keeps it.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::llvm::clang::major;
use crate::llvm::{Opt, Tool};

const SOURCES: [(&str, &str); 4] = [
    ("plugin.cpp", include_str!("plugin.cpp")),
    ("changes.h", include_str!("changes.h")),
    ("printer.h", include_str!("printer.h")),
    ("hash.h", include_str!("hash.h")),
];

/// The plugin, as built for one `opt`.
#[derive(Clone, Debug)]
pub struct Plugin {
    library: PathBuf,
    /// Where it lies if it could not be kept.
    _scratch: Option<Arc<TempDir>>,
}

impl Plugin {
    /// The plugin for `opt`, from the user's cache folder. The first call builds it, which needs a C++
    /// compiler, and LLVM's headers as its `llvm-config` finds them.
    pub fn for_opt(opt: &Tool) -> Result<Plugin> {
        let program = which::which(opt.program())?.canonicalize()?;
        let version = opt.version()?;
        let name = format!(
            "{}.{}",
            &key(&program, &version)?.to_hex()[..32],
            env::consts::DLL_EXTENSION
        );
        let folder = dirs::cache_dir().map(|it| it.join("relive").join("plugins"));
        let kept = folder.as_ref().map(|it| Plugin::kept(it.join(&name)));
        if let Some(plugin) = kept.filter(|it| it.library.is_file() && it.try_out(opt).is_ok()) {
            return Ok(plugin);
        }
        let compiler = compiler(&config(&program, &version)?)?;
        // In the folder itself, so that a rename shows it to other processes whole or not at all.
        let in_folder = folder.as_ref().and_then(|folder| {
            fs::create_dir_all(folder).ok()?;
            TempDir::new_in(folder).ok()
        });
        let scratch = Arc::new(in_folder.map_or_else(TempDir::new, Ok)?);
        let built = Plugin {
            library: scratch.path().join(&name),
            _scratch: Some(Arc::clone(&scratch)),
        };
        for (file, text) in SOURCES {
            fs::write(scratch.path().join(file), text)?;
        }
        let source = scratch.path().join(SOURCES[0].0);
        compiler.run([&source, Path::new("-o"), &built.library], b"")?;
        built.try_out(opt)?;
        let kept = folder.map(|it| it.join(&name));
        let kept = kept.filter(|it| fs::rename(&built.library, it).is_ok());
        Ok(kept.map_or(built, Plugin::kept))
    }

    fn kept(library: PathBuf) -> Plugin {
        Plugin {
            library,
            _scratch: None,
        }
    }

    /// The flag that makes `opt` load it.
    pub(in crate::llvm) fn flag(&self) -> OsString {
        OsString::from_iter(["-load-pass-plugin=".as_ref(), self.library.as_os_str()])
    }

    /// A static `opt` may export nothing that a plugin can link with.
    fn try_out(&self, opt: &Tool) -> Result<()> {
        let opt = Opt::new(Tool::new(opt.program())).with_plugin(self.clone());
        let ir = "define void @f() {\n  %a = alloca i8\n  ret void\n}";
        let step = opt.steps(ir, "sroa")?.next().transpose()?;
        ensure!(
            step.is_some_and(|it| !it.unit.is_empty()),
            "it loads, but sees no pass"
        );
        Ok(())
    }
}

/// A rebuilt `opt` may have other headers under the same version.
fn key(program: &Path, version: &str) -> Result<blake3::Hash> {
    let file = program.metadata()?;
    let identity = (program, file.len(), file.modified()?, version, SOURCES);
    Ok(blake3::hash(format!("{identity:?}").as_bytes()))
}

/// The `llvm-config` beside `opt`. For a script that wraps `opt`, it is one of the same version.
fn config(program: &Path, version: &str) -> Result<PathBuf> {
    let mut start = [0; 2];
    let is_script = File::open(program)?.read_exact(&mut start).is_ok() && start == *b"#!";
    let by_name = [
        format!("llvm-config-{}", major(version)),
        "llvm-config".into(),
    ];
    let by_name = by_name.map(PathBuf::from).into_iter().filter(|_| is_script);
    let beside = program.with_file_name("llvm-config");
    let is_same = |config: &PathBuf| {
        let said = Tool::new(config).run(["--version"], b"");
        said.is_ok_and(|it| it.trim_end() == version)
    };
    let found = [beside.clone()].into_iter().chain(by_name).find(is_same);
    let found =
        found.with_context(|| format!("there is no `{}` for {version}", beside.display()))?;
    Ok(which::which(found)?.canonicalize()?)
}

/// A C++ compiler, with the flags that make a plugin for the LLVM that `config` describes.
fn compiler(config: &Path) -> Result<Tool> {
    let ask = |question| Tool::new(config).run([question], b"");
    let headers = PathBuf::from(ask("--includedir")?.trim_end());
    ensure!(
        headers.join("llvm/Passes/PassBuilder.h").is_file(),
        "LLVM's headers are not in `{}`",
        headers.display()
    );
    let mut flags = shell_words::split(&ask("--cxxflags")?)?;
    let own = "-std=c++17 -O1 -w -shared -fPIC".split(' ');
    let assertions = (ask("--assertion-mode")?.trim_end() == "OFF").then_some("-DNDEBUG");
    let linking = cfg!(target_os = "macos").then_some("-Wl,-undefined,dynamic_lookup");
    flags.extend(own.chain(assertions).chain(linking).map(str::to_owned));

    let named = env::var_os("CXX").map(PathBuf::from);
    let usual = [
        config.with_file_name("clang++"),
        "c++".into(),
        "clang++".into(),
    ];
    let compiler = (named.into_iter().chain(usual)).find_map(|it| which::which(it).ok());
    let compiler = Tool::new(compiler.context("there is no C++ compiler")?);
    Ok(compiler
        .with_flags(flags)
        .with_timeout(Duration::from_secs(600)))
}
