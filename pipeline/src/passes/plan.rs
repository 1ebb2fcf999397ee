//! Turns files, folders and builds into runs of `opt`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use relive_ir::limits;
use walkdir::WalkDir;

use super::findings::Note;
use super::lit;
use crate::input;
use crate::llvm::clang::{self, Clang, Language};
use crate::project::{CargoChoice, Project, Recipe, Unit};

/// The folder for saved steps.
pub const DEFAULT_OUT: &str = "relive-findings";
const DEFAULT_PIPELINE: &str = "default<O2>";

/// One run of `opt`, or the log of one.
pub(crate) struct Run {
    pub(super) path: PathBuf,
    /// The path as reports give it.
    pub(super) file: String,
    pub(super) kind: Kind,
    input: Input,
}

/// Where the IR or the log of a run comes from.
#[derive(Clone)]
enum Input {
    File,
    /// The contents of a pipe, which can be read only once.
    Piped(Arc<[u8]>),
    /// A build may compile one file in several ways. `nth` counts those, from 1.
    Built {
        recipe: Recipe,
        nth: usize,
    },
}

pub(super) enum Kind {
    /// `opt` is given these flags, which name the passes.
    Live(Vec<String>),
    Log,
    /// The file asks for something that cannot be checked, for this reason.
    Gap(String),
}

impl Run {
    /// The flags that name the passes, as for a shell.
    pub(super) fn pipeline(&self) -> String {
        match (&self.kind, &self.input) {
            (Kind::Live(flags), Input::Built { nth: nth @ 2.., .. }) => {
                format!("{} # command {nth}", shell_words::join(flags))
            }
            (Kind::Live(flags), _) => shell_words::join(flags),
            (Kind::Log | Kind::Gap(_), _) => String::new(),
        }
    }

    /// How its IR is made, if it belongs to a build.
    pub(super) fn recipe(&self) -> Option<&Recipe> {
        match &self.input {
            Input::Built { recipe, .. } => Some(recipe),
            Input::File | Input::Piped(_) => None,
        }
    }

    pub(crate) fn needs_opt(&self) -> bool {
        matches!(self.kind, Kind::Live(_))
    }

    /// The name of its file, if that is a log.
    pub(crate) fn as_log(&self) -> Option<&str> {
        matches!(self.kind, Kind::Log).then_some(&self.file)
    }

    /// What `opt` reads. `note` is told where that may differ from what the user's build compiles.
    pub(super) fn ir(&self, clang: &Clang, mut note: impl FnMut(String)) -> Result<Vec<u8>> {
        match &self.input {
            Input::File => clang::read_ir(&self.path, clang),
            Input::Piped(bytes) => clang::unwrapped(bytes.to_vec(), &self.file),
            Input::Built { recipe, .. } => recipe.ir(clang, &mut note),
        }
    }

    pub(super) fn log(&self) -> Result<Box<dyn BufRead + Send + '_>> {
        if let Input::Piped(bytes) = &self.input {
            return Ok(Box::new(&**bytes));
        }
        let file =
            File::open(&self.path).with_context(|| format!("cannot read `{}`", self.file))?;
        Ok(Box::new(BufReader::new(file)))
    }
}

pub(crate) struct Planner<'a> {
    pub(crate) pipeline: Option<&'a str>,
    /// Whether the user's flags for `opt` may name passes themselves.
    pub(crate) has_opt_flags: bool,
    /// The folder of saved steps, which is no input unless it is named.
    pub(crate) out: &'a Path,
    /// The user's flags for clang, which may set the optimisation level of a build.
    pub(crate) clang_flags: &'a [String],
    pub(crate) cargo: &'a CargoChoice,
}

impl Planner<'_> {
    /// The runs, in an order that does not depend on the machine, and notes on what was left out.
    pub(crate) fn plan(&self, paths: &[PathBuf]) -> Result<(Vec<Run>, Vec<Note>)> {
        let (mut files, mut units, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            if let Some(project) = Project::at(path) {
                let contents = project.contents(self.clang_flags, self.cargo)?;
                units.extend(contents.units);
                notes.extend(contents.left_out.into_iter().map(|(path, message)| Note {
                    file: label(&path),
                    message,
                }));
            } else if path.is_dir() {
                files.extend(self.files_in(path)?);
            } else {
                files.push(path.clone());
            }
        }
        files.sort_by_cached_key(|path| label(path));
        files.dedup_by_key(|path| label(path));
        let mut runs = self.runs_of(units);
        for path in files {
            let file = label(&path);
            let mut note = |message| {
                notes.push(Note {
                    file: file.clone(),
                    message,
                })
            };
            let piped = read_pipe(&path)?;
            let mut kinds = self
                .kinds(&path, piped.as_deref(), &mut note)
                .with_context(|| format!("cannot read `{file}`"))?;
            if kinds.is_empty() {
                let why = "none of its RUN lines has a run of opt to check; name a pipeline with --passes".to_owned();
                // A folder may hold the tests of other tools too.
                match paths.iter().any(|named| label(named) == file) {
                    true => kinds.push(Kind::Gap(why)),
                    false => note(why),
                }
            }
            runs.extend(kinds.into_iter().map(|kind| Run {
                path: path.clone(),
                file: file.clone(),
                kind,
                input: piped.clone().map_or(Input::File, Input::Piped),
            }));
        }
        Ok((runs, notes))
    }

    /// One run for each distinct way in which a file is compiled.
    fn runs_of(&self, mut units: Vec<Unit>) -> Vec<Run> {
        units.sort_by_cached_key(|unit| label(&unit.file));
        let mut runs = Vec::new();
        for (file, units) in &units.into_iter().chunk_by(|unit| label(&unit.file)) {
            let mut seen = Vec::new();
            for Unit {
                file: path,
                level,
                recipe,
            } in units
            {
                if seen.contains(&recipe) {
                    continue;
                }
                seen.push(recipe.clone());
                let pipeline = self
                    .pipeline
                    .map_or_else(|| level.to_string(), str::to_owned);
                runs.push(Run {
                    path,
                    file: file.clone(),
                    kind: Kind::Live(vec![format!("-passes={pipeline}")]),
                    input: Input::Built {
                        recipe,
                        nth: seen.len(),
                    },
                });
            }
        }
        runs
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
            .follow_links(true)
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

    fn kinds(
        &self,
        path: &Path,
        piped: Option<&[u8]>,
        note: &mut impl FnMut(String),
    ) -> Result<Vec<Kind>> {
        let passes = |pipeline| Kind::Live(vec![format!("-passes={pipeline}")]);
        let mut bytes = Vec::new();
        if piped.is_none() && Language::of(path).is_none() {
            // Only a log may be longer, and its start tells that it is one.
            File::open(path)?
                .take(limits::FILE_BYTES as u64)
                .read_to_end(&mut bytes)?;
        } else if piped.is_none() {
            path.metadata()?;
        }
        let bytes = Some(piped.unwrap_or(&bytes)).filter(|it| !relive_ir::is_bitcode(it));
        let text = String::from_utf8_lossy(bytes.unwrap_or_default());
        let text = text.trim_start_matches('\u{feff}');
        if self.is_log(text) {
            if self.pipeline.is_some() {
                bail!("it is the log of a run that is over, so --passes does not apply");
            }
            return Ok(vec![Kind::Log]);
        }
        if let Some(pipeline) = self.pipeline {
            return Ok(vec![passes(pipeline)]);
        }
        Ok(match lit::script(text, path) {
            Some(script) => {
                script.notes.into_iter().for_each(note);
                let gaps = script.gaps.into_iter().map(Kind::Gap);
                let runs = script.runs.into_iter().map(Kind::Live);
                runs.chain(gaps).collect()
            }
            None if self.has_opt_flags => vec![Kind::Live(Vec::new())],
            None => vec![passes(DEFAULT_PIPELINE)],
        })
    }

    /// One dump with its banner may be a paste, or the log of one pass. It is IR if it is less than
    /// a module, or if the user has passes for it.
    fn is_log(&self, text: &str) -> bool {
        let mut banners = text
            .lines()
            .filter(|line| line.trim_start_matches("; ").starts_with("*** IR "));
        let is_paste =
            || self.pipeline.is_some() || self.has_opt_flags || !text.contains("\n; ModuleID");
        banners.next().is_some_and(|first| {
            first.contains("At Start") || banners.next().is_some() || !is_paste()
        })
    }
}

/// The contents of `path`, unless it can be read again or is left for clang.
fn read_pipe(path: &Path) -> Result<Option<Arc<[u8]>>> {
    if (path.is_file() && path != Path::new("-")) || Language::of(path).is_some() {
        return Ok(None);
    }
    let (name, bytes) = input::read_bytes(path)?;
    ensure!(
        bytes.len() <= limits::FILE_BYTES,
        "`{name}` gives more than {} MiB; a log of that size has to be a file",
        limits::FILE_BYTES >> 20
    );
    Ok(Some(bytes.into()))
}

fn label(path: &Path) -> String {
    let tidy = PathBuf::from_iter(path.strip_prefix(".").unwrap_or(path).components());
    tidy.to_string_lossy().into_owned()
}
