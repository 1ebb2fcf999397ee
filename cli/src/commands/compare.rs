//! `relive compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use relive_checker::Verdict;
use relive_pipeline::case::{self, Case};
use relive_pipeline::input::Source;
use relive_pipeline::{Status, runner};
use relive_report::{Checked, Matrix, MatrixRow, ReportFormat, notes};
use relive_rules::gate::{self, Instances};
use relive_rules::{Catalogue, Rule};
use relive_spec::model::Model;

use crate::options::{ClangOptions, FormatOption, Limits};

const EXAMPLES: &str = "\
Examples:
  relive compare litmus/catalogue/lifetime                    under every built-in model
  relive compare -m langref -m mine.toml                      the tests and rules that your model changes
  relive compare litmus/catalogue --format html > table.html

The exit status is 0 if every cell is proved or refuted, and 3 if not.";

/// Print a table of transformations by models
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Litmus files, and folders of them [default: the built-in tests and rewrite rules]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the rewrite rules of this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// A column: a built-in model or a TOML file. With several, only rows that differ are shown [default: all built-in models]
    #[arg(long = "model", short, value_name = "NAME|FILE")]
    models: Vec<String>,
    /// Show the rows on which the chosen models agree, too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption<ReportFormat>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let models = match args.models.as_slice() {
        [] => Model::built_in().to_vec(),
        names => names.iter().map(|name| Model::load(name)).try_collect()?,
    };
    let is_litmus =
        |file: &Source| file.text.contains("@src") || case::header(file).source().is_some();
    let mut found = case::find(&args.paths, &args.clang.choice(), is_litmus)?;
    let is_built_in = args.paths.is_empty() && args.rules.is_empty();
    if is_built_in {
        found
            .files
            .extend(relive_litmus::catalogue().map(|entry| Source {
                name: entry.path,
                text: entry.text.to_owned(),
            }));
    }
    let rules = match is_built_in || !args.rules.is_empty() {
        true => crate::rules::load(&args.rules, &[])?,
        false => Catalogue::default(),
    };
    let cases = found
        .files
        .into_iter()
        .map(|file| Case::from_file(file, None));
    let cases: Vec<_> = cases.try_collect()?;
    for assumed in cases.iter().flat_map(Case::assumptions) {
        notes::aside(&format!("assumed: {assumed}"));
    }
    cases.iter().for_each(notes::gaps);
    let empty = cases.iter().filter(|case| case.pairs().is_empty()).count();

    let mut rows = test_rows(args, &cases, &models)?;
    rows.extend(rule_rows(args, rules.rules(), &models)?);
    let matrix = Matrix {
        rows,
        only_changes: args.models.len() > 1 && !args.all,
        skipped: found.passed_over.len() + empty,
        conclusion: None,
        models,
    };
    if matrix.rows.is_empty() {
        notes::doubt("no file with @src and @tgt found", "");
    }
    matrix.print(args.format.format)?;
    let status = |cell: &Checked| match cell.verdict() {
        Verdict::Proved | Verdict::Refuted { .. } => Status::Success,
        Verdict::Bounded { .. } | Verdict::Unknown { .. } => Status::Inconclusive,
    };
    let cells: Status = matrix.cells().map(status).collect();
    Ok(cases.iter().map(Case::best_status).fold(cells, Status::max))
}

fn test_rows(args: &Args, cases: &[Case], models: &[Model]) -> Result<Vec<MatrixRow>> {
    let pairs: Vec<_> = (cases.iter())
        .flat_map(|case| case.pairs().into_iter().map(move |pair| (case, pair)))
        .collect();
    let folder = common_folder(cases);
    let jobs: Vec<_> = pairs.iter().cartesian_product(models).collect();
    let cells = runner::map(&jobs, |&(&(case, pair), model)| {
        let title = case.title_of(pair);
        let title = Path::new(&title)
            .strip_prefix(folder)
            .unwrap_or(title.as_ref());
        let outcome = runner::check(pair, &args.limits.options(model));
        let checked = Checked::new(pair.name(), model, outcome)
            .titled(title.to_string_lossy())
            .with("file", case.file());
        match (args.format.format, checked.counterexample()) {
            (ReportFormat::Html, Some(_)) => checked.showing(pair.source, pair.target),
            _ => checked,
        }
    })?;
    let mut cells = cells.into_iter();
    let rows = pairs.iter().map(|(case, _)| {
        let cells: Vec<_> = cells.by_ref().take(models.len()).collect();
        MatrixRow {
            title: cells[0].title.clone(),
            description: case.header().description(),
            cells,
        }
    });
    Ok(rows.collect())
}

fn rule_rows(args: &Args, rules: &[Rule], models: &[Model]) -> Result<Vec<MatrixRow>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let instances = Instances::from_catalogue();
    runner::map(rules, |rule| {
        let title = format!("rule {}", rule.name());
        let cell = |model| {
            let found = gate::verify(rule, &instances, &args.limits.options(model));
            let checked = Checked::new(rule.name(), model, found.outcome).titled(&title);
            let checked = checked.with("file", rule.location().0.to_string_lossy());
            checked.showing_litmus(found.litmus.as_deref())
        };
        MatrixRow {
            cells: models.iter().map(cell).collect(),
            description: String::new(),
            title,
        }
    })
}

/// The deepest folder that holds all the files, which the titles of rows leave out.
fn common_folder(cases: &[Case]) -> &Path {
    let holds_all = |folder: &&Path| {
        cases
            .iter()
            .all(|it| Path::new(&it.title).starts_with(folder))
    };
    let first = cases.first().map_or("", |case| &case.title);
    let mut folders = Path::new(first).ancestors().skip(1);
    folders.find(holds_all).unwrap_or(Path::new(""))
}
