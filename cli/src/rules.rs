//! What `rules verify`, `derive` and `explore` share.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use relive_pipeline::output::printable;
use relive_pipeline::runner;
use relive_rules::Catalogue;
use relive_rules::search::Search;

use crate::options::{Limits, ModelOption};

/// The rules in `paths`, or else the built-in ones; of those, the ones in `names` if there are any.
pub(crate) fn load(paths: &[PathBuf], names: &[String]) -> Result<Catalogue> {
    let mut catalogue = if paths.is_empty() {
        Catalogue::built_in()
    } else {
        Catalogue::default()
    };
    for path in paths {
        let known = catalogue.rules().len();
        catalogue.add_path(path)?;
        // Alone, it leaves nothing to check. Among others, it would pass unnoticed.
        ensure!(
            paths.len() == 1 || catalogue.rules().len() > known,
            "`{}` holds no rule",
            path.display()
        );
    }
    for name in names {
        ensure!(
            catalogue.rule(name).is_some(),
            "there is no rule `{}`",
            printable(name)
        );
    }
    catalogue.retain(|rule| names.is_empty() || names.iter().any(|name| name == rule.name()));
    Ok(catalogue)
}

/// The options of a search.
#[derive(clap::Args)]
pub(crate) struct SearchOptions {
    /// Use the rules of this file or folder instead of the built-in ones; may be repeated
    #[arg(long = "rules", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use only this rule; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    names: Vec<String>,
    /// The most programs that the search may write out
    #[arg(long, value_name = "COUNT", default_value = "20000", value_parser = clap::value_parser!(u32).range(2..))]
    max_programs: u32,
    #[command(flatten)]
    pub(crate) model: ModelOption,
    #[command(flatten)]
    limits: Limits,
}

impl SearchOptions {
    pub(crate) fn catalogue(&self) -> Result<Catalogue> {
        load(&self.paths, &self.names)
    }

    /// Does `work` with a new search.
    pub(crate) fn run<'r, R: Send>(
        &self,
        catalogue: &'r Catalogue,
        work: impl Fn(&mut Search<'r>) -> R + Sync,
    ) -> Result<R> {
        let options = self.limits.options(&self.model.load()?);
        let search = |(): &()| {
            work(&mut Search::new(
                catalogue,
                options.clone(),
                self.max_programs as usize,
            ))
        };
        Ok(runner::map(&[()], search)?.remove(0))
    }
}
