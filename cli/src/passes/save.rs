//! Writes steps to files, from which they can be checked again.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use relive_checker::{Subject, Verdict};
use relive_ir::Name;
use relive_spec::model::Model;

use super::changes::Dump;
use super::judge::Change;
use super::plan::Run;
use crate::output;

/// Which steps to save.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Save {
    None,
    Refuted,
    Unproved,
    All,
}

impl Save {
    pub(super) fn wants(self, verdict: &Verdict) -> bool {
        match self {
            Save::None => false,
            Save::Refuted => matches!(verdict, Verdict::Refuted { .. }),
            Save::Unproved => *verdict != Verdict::Proved,
            Save::All => true,
        }
    }
}

/// One function, before and after a step.
pub(super) struct Pair<'a> {
    pub(super) dumps: &'a [Arc<Dump>; 2],
    pub(super) name: &'a Name,
}

impl Pair<'_> {
    pub(super) fn subjects(&self) -> Option<(Subject<'_>, Subject<'_>)> {
        let [before, after] = self
            .dumps
            .each_ref()
            .map(|dump| Subject::new(&dump.module, self.name));
        before.zip(after)
    }

    /// The pair as one file, which expects a refutation under `refuted_by`.
    pub(super) fn litmus(&self, refuted_by: Option<&Model>) -> Option<String> {
        let _ = refuted_by;
        None
    }
}

/// Saves a step as a litmus file or, if one module cannot hold both sides, as the two dumps. Gives
/// the path of the file, or of the first.
pub(super) fn step(
    out: &Path,
    change: &Change<'_>,
    pair: &Pair<'_>,
    litmus: Option<String>,
) -> Option<String> {
    let name = format!("{:03}-{}-{}", change.step, change.pass, change.name);
    let write = |ending, text: &str| write(out, change.run, &name, ending, text);
    let saved = match litmus {
        Some(text) => write("ll", &text),
        None => write("after.ll", &pair.dumps[1].text)
            .and_then(|_| write("before.ll", &pair.dumps[0].text)),
    };
    or_warn(saved)
}

/// Saves the module as it was last printed before `opt` crashed or hung.
pub(super) fn last_module(out: &Path, run: &Run, text: &str) -> Option<String> {
    or_warn(write(out, run, "last-module", "ll", text))
}

/// A full disk must not cost the verdict.
fn or_warn(saved: Result<String>) -> Option<String> {
    saved
        .map_err(|error| output::note(format_args!("warning: {error:#}")))
        .ok()
}

fn write(out: &Path, run: &Run, name: &str, ending: &str, text: &str) -> Result<String> {
    let plain = |text: &str, limit| -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        text.chars()
            .map(|c| if is_plain(c) { c } else { '_' })
            .take(limit)
            .collect()
    };
    let stem = run.path.file_stem().unwrap_or_default().to_string_lossy();
    // Tells apart what the shortened names do not.
    let hash = blake3::hash(format!("{:?}", (&run.file, run.pipeline(), name)).as_bytes()).to_hex();
    let path = out.join(format!(
        "{}-{}-{}.{ending}",
        plain(&stem, 60),
        plain(name, 80),
        &hash[..6]
    ));
    fs::create_dir_all(out)
        .with_context(|| format!("cannot make the folder `{}`", out.display()))?;
    output::write_file(&path, text)?;
    Ok(path.to_string_lossy().into_owned())
}
