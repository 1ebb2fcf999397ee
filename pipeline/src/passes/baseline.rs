//! The file that lists what is known not to be proved.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::findings::{FailureKind, Findings};
use crate::output;

const VERSION: u32 = 1;

const HEADER: &str = "# What `relive passes` is known not to prove. Refresh it with --update-baseline,\n\
                      # which keeps any `note` that you add to an entry.\n\n";

/// Names a finding by what survives edits and new builds: no lines, step numbers or hashes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// The input of the run.
    pub file: String,
    /// The class of the pass.
    pub pass: String,
    /// What the pass ran on.
    pub function: String,
    /// How the step is not proved.
    pub verdict: Standing,
    /// The kind of a refutation. An entry without one stands for any kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
}

impl Key {
    fn of_any_kind(&self) -> Key {
        Key {
            kind: None,
            ..self.clone()
        }
    }
}

/// The ways of not being proved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The step has a counterexample.
    Refuted,
    /// `opt` crashed.
    Crash,
    /// `opt` hung.
    Hang,
    /// The input was refused.
    Error,
    /// Also `bounded`.
    Unknown,
}

impl From<FailureKind> for Standing {
    fn from(kind: FailureKind) -> Standing {
        match kind {
            FailureKind::Crash => Standing::Crash,
            FailureKind::Hang => Standing::Hang,
            FailureKind::Error => Standing::Error,
        }
    }
}

impl Standing {
    /// Its name in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Standing::Refuted => "refuted",
            Standing::Crash => "crash",
            Standing::Hang => "hang",
            Standing::Error => "error",
            Standing::Unknown => "unknown",
        }
    }
}

/// How many steps have each key.
pub(super) type Tally = BTreeMap<Key, usize>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Baseline {
    version: u32,
    model: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    known: Vec<Entry>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Baseline {
    pub(super) fn empty(path: &Path, model: &str) -> Baseline {
        Baseline {
            version: VERSION,
            model: model.to_owned(),
            known: Vec::new(),
            path: path.to_owned(),
        }
    }

    pub(super) fn read(path: &Path, model: &str) -> Result<Baseline> {
        let name = path.display();
        let text = fs::read_to_string(path).with_context(|| {
            format!("cannot read the baseline `{name}` (--update-baseline makes one)")
        })?;
        let baseline: Baseline =
            toml::from_str(&text).with_context(|| format!("`{name}` is not a baseline"))?;
        let (version, theirs) = (&baseline.version, &baseline.model);
        ensure!(
            *version == VERSION,
            "`{name}` is of version {version}, and this relive reads {VERSION}"
        );
        ensure!(
            theirs == model,
            "`{name}` is a baseline for the model {theirs}, not for {model}"
        );
        Ok(Baseline {
            path: path.to_owned(),
            ..baseline
        })
    }

    fn folder(&self) -> PathBuf {
        resolved(&self.path)
            .parent()
            .map(Path::to_owned)
            .unwrap_or_default()
    }

    /// Files are named from the baseline's folder, so that it works from any other.
    pub(super) fn name_of(&self, file: &str) -> String {
        let relative = pathdiff::diff_paths(resolved(Path::new(file)), self.folder());
        relative.map_or(file.to_owned(), |path| path.to_string_lossy().into_owned())
    }

    /// Whether the findings settle an entry: they cover it, or its file is gone.
    fn settles<'a>(&self, findings: &'a Findings) -> impl Fn(&Entry) -> bool + use<'a> {
        let files: std::collections::HashSet<_> = findings
            .files
            .iter()
            .map(|file| self.name_of(file))
            .collect();
        let folder = self.folder();
        move |Entry { key, .. }| match key.verdict {
            _ if !files.contains(&key.file) => !folder.join(&key.file).exists(),
            Standing::Refuted | Standing::Unknown => {
                findings.settings.selection.names(&key.pass, &key.function)
            }
            Standing::Crash | Standing::Hang | Standing::Error => true,
        }
    }

    /// What the findings should hold. Entries without a kind take those that were `found`.
    pub(super) fn expected_of(&self, findings: &Findings, found: &Tally) -> Tally {
        let settles = self.settles(findings);
        let mut tally = Tally::new();
        for entry in self.known.iter().filter(|entry| settles(entry)) {
            let count = tally.entry(entry.key.clone()).or_default();
            *count = count.saturating_add(entry.count);
        }
        for (key, &count) in found.iter().filter(|(key, _)| key.kind.is_some()) {
            let excess = count.saturating_sub(tally.get(key).copied().unwrap_or(0));
            if let Some(spare) = tally.get_mut(&key.of_any_kind()) {
                let taken = excess.min(*spare);
                *spare -= taken;
                *tally.entry(key.clone()).or_default() += taken;
            }
        }
        tally
    }

    /// Replaces the entries that the findings settle by `found`, and writes the file.
    pub(super) fn update(&mut self, findings: &Findings, found: &Tally) -> Result<()> {
        let settles = self.settles(findings);
        let (old, mut known): (Vec<_>, Vec<_>) = self.known.drain(..).partition(settles);
        let notes: BTreeMap<_, _> = old
            .into_iter()
            .filter_map(|entry| Some((entry.key, entry.note?)))
            .collect();
        known.extend(found.iter().map(|(key, &count)| Entry {
            key: key.clone(),
            count,
            note: notes.get(key).or(notes.get(&key.of_any_kind())).cloned(),
        }));
        known.sort_by(|a, b| a.key.cmp(&b.key));
        self.known = known;
        output::write_file(&self.path, HEADER.to_owned() + &toml::to_string(self)?)
    }
}

/// The absolute path, through any links in its folder. The file need not exist.
fn resolved(path: &Path) -> PathBuf {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folder = absolute.parent().and_then(|it| it.canonicalize().ok());
    let linked = folder.zip(absolute.file_name());
    linked.map_or(absolute.clone(), |(folder, name)| folder.join(name))
}
