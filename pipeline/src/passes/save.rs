//! Writes steps as litmus files.

use std::path::Path;

use anyhow::Result;
use relive_checker::Verdict;
use relive_ir::Listing;
use relive_litmus::Pair;
use relive_spec::model::Model;

use super::judge::Change;
use super::plan::Run;
use crate::output::{self, printable};

/// Which steps to save.
#[derive(Clone, Copy, clap::ValueEnum)]
#[allow(
    missing_docs,
    reason = "clap would print a comment as the help of its value"
)]
pub enum Save {
    None,
    Refuted,
    Unproved,
    All,
}

impl Save {
    pub(super) fn wants(self, verdict: &Verdict) -> bool {
        match self {
            Save::None => false,
            Save::Refuted => verdict.is_refuted(),
            Save::Unproved => *verdict != Verdict::Proved,
            Save::All => true,
        }
    }
}

/// Room for the lines that say where a step is from and what to expect.
const BLANK_HEADER: &str = "\n\n";

/// The pair as one file, with its lines where [`Saving::step`] will put them.
pub(super) fn as_one_file(pair: Pair<'_>) -> Option<String> {
    Some(BLANK_HEADER.to_owned() + &relive_litmus::write(pair, "", &[]).ok()?)
}

/// The files of one run.
pub(super) struct Saving<'a> {
    pub(super) out: &'a Path,
    pub(super) run: &'a Run,
}

impl Saving<'_> {
    /// Saves `one_file` or, without it, the two dumps, to be checked at `function`. Gives the path of
    /// the litmus file.
    pub(super) fn step(
        &self,
        change: &Change<'_>,
        function: &str,
        (model, verdict): (&Model, &Verdict),
        one_file: Option<&str>,
    ) -> Option<String> {
        let (step, pass, name, dumps) = (change.step, &change.pass, &change.name, &change.dumps);
        let (file, pipeline) = (&self.run.file, self.run.pipeline());
        let origin = format!("; What {pass} did to @{name}, in step {step} of {file} {pipeline}");
        let name = format!("{step:03}-{pass}-{name}");
        let save = || {
            let expectation = match verdict.doubt() {
                None => format!("; EXPECT: {} {}", self.model(model)?, verdict.name()),
                Some(reason) => format!("; It was {}: {}", verdict.name(), printable(reason)),
            };
            let header = format!("{}\n{expectation}\n", printable(origin.trim_end()));
            let text = match one_file.and_then(|text| text.strip_prefix(BLANK_HEADER)) {
                Some(body) => header + body,
                // The header goes last, so that the lines stay those of the dump.
                None => {
                    let source = self.write(&name, "before.ll", &dumps[0].text.to_string())?;
                    let (target, function) = (&dumps[1].text, printable(function));
                    format!("{target}\n{header}; SOURCE: {source}\n; FUNCTION: {function}\n")
                }
            };
            self.write(&name, "ll", &text)
        };
        self.path_or_warn(save())
    }

    /// Saves the module as it was last printed before `opt` crashed or hung.
    pub(super) fn last_module(&self, text: &Listing) -> Option<String> {
        self.path_or_warn(self.write("last-module", "ll", &text.to_string()))
    }

    /// What an `EXPECT` line calls the model. A user's own is saved beside the test.
    fn model(&self, model: &Model) -> Result<String> {
        match Model::built_in().contains(model) {
            true => Ok(model.name.clone()),
            false => self.write(&model.name, "toml", &model.to_toml()),
        }
    }

    /// A full disk must not cost the verdict.
    fn path_or_warn(&self, file: Result<String>) -> Option<String> {
        let path = file.map(|file| self.out.join(file).to_string_lossy().into_owned());
        path.map_err(|error| output::note(format_args!("warning: {error:#}")))
            .ok()
    }

    /// Gives the name of the file.
    fn write(&self, name: &str, ending: &str, text: &str) -> Result<String> {
        let plain = |text: &str, limit| -> String {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            text.chars()
                .map(|c| if is_plain(c) { c } else { '_' })
                .take(limit)
                .collect()
        };
        let Saving { out, run } = self;
        let stem = run.path.file_stem().unwrap_or_default().to_string_lossy();
        // Tells apart what the shortened names do not.
        let hash =
            blake3::hash(format!("{:?}", (&run.file, run.pipeline(), name)).as_bytes()).to_hex();
        let file = format!(
            "{}-{}-{}.{ending}",
            plain(&stem, 60),
            plain(name, 80),
            &hash[..6]
        );
        output::create_folder(out)?;
        output::write_file(&out.join(&file), text)?;
        Ok(file)
    }
}
