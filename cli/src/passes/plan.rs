//! Turns files and folders into runs of `opt`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::findings::Note;
use super::lit;
use crate::toolchain::{self, Clang, Language};

/// The folder for saved steps.
pub(crate) const DEFAULT_OUT: &str = "relive-findings";
const DEFAULT_PIPELINE: &str = "default<O2>";

/// One run of `opt`, or the log of one.
pub(crate) struct Run {
    pub(super) path: PathBuf,
    /// The path as reports give it.
    pub(super) file: String,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// `opt` is given these flags, which name the passes.
    Live(Vec<String>),
    Log,
}

impl Run {
    /// The flags that name the passes, as for a shell.
    pub(super) fn pipeline(&self) -> String {
        match &self.kind {
            Kind::Live(flags) => shell_words::join(flags),
            Kind::Log => String::new(),
        }
    }

    pub(crate) fn needs_opt(&self) -> bool {
        matches!(self.kind, Kind::Live(_))
    }

    /// What `opt` reads.
    pub(super) fn ir(&self, clang: &Clang) -> Result<Vec<u8>> {
        toolchain::read_ir(&self.path, clang)
    }

    pub(super) fn log(&self) -> Result<BufReader<File>> {
        let file =
            File::open(&self.path).with_context(|| format!("cannot read `{}`", self.file))?;
        Ok(BufReader::new(file))
    }
}

pub(crate) struct Planner<'a> {
    pub(crate) pipeline: Option<&'a str>,
    /// Whether the user's flags for `opt` may name passes themselves.
    pub(crate) has_opt_flags: bool,
    /// The folder of saved steps, which is no input unless it is named.
    pub(crate) out: &'a Path,
}

impl Planner<'_> {
    /// The runs, in an order that does not depend on the machine, and notes on what was left out.
    pub(crate) fn plan(&self, paths: &[PathBuf]) -> Result<(Vec<Run>, Vec<Note>)> {
        let mut files = Vec::new();
        for path in paths {
            match path.is_dir() {
                true => files.extend(self.files_in(path)?),
                false => files.push(path.clone()),
            }
        }
        files.sort_by_cached_key(|path| label(path));
        files.dedup_by_key(|path| label(path));
        let (mut runs, mut notes) = (Vec::new(), Vec::new());
        for path in files {
            let file = label(&path);
            let mut note = |message| {
                notes.push(Note {
                    file: file.clone(),
                    message,
                })
            };
            let kinds = self
                .kinds(&path, &mut note)
                .with_context(|| format!("cannot read `{file}`"))?;
            runs.extend(kinds.into_iter().map(|kind| Run {
                path: path.clone(),
                file: file.clone(),
                kind,
            }));
        }
        Ok((runs, notes))
    }

    fn files_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let out = self.out.canonicalize().ok();
        let is_output = |entry: &walkdir::DirEntry| {
            let is_named = || out.is_some() && entry.path().canonicalize().ok() == out;
            entry.depth() > 0
                && entry.file_type().is_dir()
                && (entry.file_name() == DEFAULT_OUT || is_named())
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(folder)
            .into_iter()
            .filter_entry(|entry| !is_output(entry))
        {
            let path = entry?.into_path();
            let is_ir = path
                .extension()
                .is_some_and(|end| end == "ll" || end == "bc");
            if path.is_file() && (is_ir || Language::of(&path).is_some()) {
                files.push(path);
            }
        }
        ensure!(
            !files.is_empty(),
            "`{}` holds no IR, bitcode, C or C++",
            folder.display()
        );
        Ok(files)
    }

    fn kinds(&self, path: &Path, note: &mut impl FnMut(String)) -> Result<Vec<Kind>> {
        let passes = |pipeline| Kind::Live(vec![format!("-passes={pipeline}")]);
        let mut start = Vec::new();
        // A pipe can be read only once, so it is left for `opt`.
        if path.is_file() {
            File::open(path)?.take(1 << 20).read_to_end(&mut start)?;
        } else if path != Path::new("-") {
            path.metadata()?;
        }
        let text = match Language::of(path) {
            None => String::from_utf8_lossy(&start),
            Some(_) => "".into(),
        };
        let text = text.trim_start_matches('\u{feff}');
        if is_log(text) {
            if self.pipeline.is_some() {
                bail!("it is the log of a run that is over, so --passes does not apply");
            }
            return Ok(vec![Kind::Log]);
        }
        Ok(match (self.pipeline, lit::script(text, path)) {
            (Some(pipeline), _) => vec![passes(pipeline)],
            (None, Some(script)) => {
                if script.runs.is_empty() && script.left_out.is_empty() {
                    note(
                        "none of its RUN lines runs opt; name a pipeline with --passes".to_owned(),
                    );
                }
                for why in script.left_out {
                    note(format!("left out a RUN line: {why}"));
                }
                script.runs.into_iter().map(Kind::Live).collect()
            }
            (None, None) if self.has_opt_flags => vec![Kind::Live(Vec::new())],
            (None, None) => vec![passes(DEFAULT_PIPELINE)],
        })
    }
}

/// One dump that was pasted with its banner is IR, not a log.
fn is_log(text: &str) -> bool {
    let mut banners = text
        .lines()
        .filter(|line| line.trim_start_matches("; ").starts_with("*** IR "));
    banners
        .next()
        .is_some_and(|first| first.contains("At Start") || banners.next().is_some())
}

fn label(path: &Path) -> String {
    let tidy: PathBuf = path
        .strip_prefix(".")
        .unwrap_or(path)
        .components()
        .collect();
    tidy.to_string_lossy().into_owned()
}
