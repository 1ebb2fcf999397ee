//! `relive slots`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use relive_checker::llvm::{Coloring, Llc, Tool};
use relive_checker::{Subject, Verdict, slots};
use relive_ir::{Function, Linkage, Module, Op};
use relive_litmus::Pair;
use relive_spec::model::Model;

use crate::input::Source;
use crate::options::{self, FormatOption, ModelOption};
use crate::output;
use crate::report::{Checked, Detail, Matrix, MatrixRow, Report, ReportFormat, Skipped};
use crate::runner::{self, Limits};
use crate::status::Status;
use crate::style::DOUBTFUL;
use crate::toolchain::{self, ClangOptions, Stage};

const EXAMPLES: &str = "\
Examples:
  relive slots f.ll --llc llc-22
  relive slots f.c --llc llc-22 --llc-flag=-stackcoloring-lifetime-start-on-first-use=false
  relive slots f.ll --llc llc-22 --all-models
  relive slots after.ll --from before.ll --llc llc-22    does any model allow a pass and then llc?";

/// Check the stack slots that a real `llc` lets allocas share
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// IR, bitcode, C or C++
    file: PathBuf,
    /// The `llc` to run, of LLVM 14 to 22
    #[arg(long, default_value = "llc")]
    llc: PathBuf,
    /// Hand a flag to llc; may be repeated
    #[arg(long = "llc-flag", value_name = "FLAG", allow_hyphen_values = true)]
    llc_flags: Vec<String>,
    /// How long llc may run
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = options::seconds)]
    llc_timeout: Duration,
    #[command(flatten)]
    clang: ClangOptions,
    /// Check only this function
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    model: ModelOption,
    /// Print a table of the verdicts under every built-in model
    #[arg(long)]
    all_models: bool,
    /// Add to that table the step from this earlier IR to FILE, and say which models allow both
    #[arg(long, value_name = "EARLIER")]
    from: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// Show every step of a counterexample
    #[arg(long)]
    full_trace: bool,
    #[command(flatten)]
    format: FormatOption<ReportFormat>,
}

/// What `llc` did to one function.
struct Sharing<'a> {
    source: Subject<'a>,
    shared: Vec<Vec<String>>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let model = args.model.load()?;
    let (module, colorings) = color(args)?;
    let wanted = args
        .function
        .as_deref()
        .map(|name| name.trim_start_matches('@'));
    if let Some(name) = wanted {
        ensure!(
            Subject::new(&module, name).is_some(),
            "`{}` does not define `@{name}`",
            args.file.display()
        );
    }
    let (mut sharings, mut skipped, mut best) = (Vec::new(), Vec::new(), Status::Success);
    for function in module
        .definitions()
        .filter(|f| wanted.is_none_or(|name| f.name == name))
    {
        let coloring = colorings
            .iter()
            .find(|coloring| function.name == *coloring.function);
        let reason = match coloring.zip(Subject::new(&module, &function.name)) {
            None => {
                // It may have been compiled under another, with slots that nothing checks.
                if function.linkage != Linkage::AvailableExternally
                    && allocas(function).next().is_some()
                {
                    best = Status::Inconclusive;
                }
                "llc does not compile it under this name"
            }
            Some(_) if allocas(function).next().is_none() => "it has no alloca",
            Some((coloring, source)) => {
                sharings.push(Sharing {
                    source,
                    shared: coloring.shared.clone(),
                });
                continue;
            }
        };
        skipped.push(Skipped {
            name: function.name.to_string(),
            reason: reason.to_owned(),
        });
    }
    if sharings.is_empty() {
        output::note(format_args!(
            "{DOUBTFUL}nothing to check{DOUBTFUL:#}: llc compiled no function with an alloca"
        ));
    }
    if args.all_models || args.from.is_some() {
        return Ok(across_models(args, &sharings, model, skipped.len())?.max(best));
    }
    let report = Report {
        title: format!("stack slots of {}", args.file.display()),
        results: runner::map(&sharings, |sharing| sharing.check(args, &model))?,
        skipped,
        ..Report::default()
    };
    report.print(args.format.format, Detail::full_if(args.full_trace))?;
    Ok(report.status().max(best))
}

fn allocas(function: &Function) -> impl Iterator<Item = relive_ir::LocalId> {
    let allocas = function
        .instructions()
        .filter(|i| matches!(i.op, Op::Alloca { .. }));
    allocas.filter_map(|alloca| alloca.result)
}

/// Reads the file, and asks `llc` about it.
fn color(args: &Args) -> Result<(Module, Vec<Coloring>)> {
    let name = args.file.display().to_string();
    let tool = Tool::new(&args.llc)
        .with_flags(&args.llc_flags)
        .with_timeout(args.llc_timeout);
    let version = toolchain::Language::of(&args.file)
        .map(|_| tool.version())
        .transpose()?;
    let clang = args
        .clang
        .matching(&tool, &version.unwrap_or_default(), Stage::Optimized);
    let llc = Llc::new(tool);
    let in_file = |error| toolchain::in_file(error, &name);

    let ir = toolchain::read_ir(&args.file, &clang)?;
    let text = match relive_ir::is_bitcode(&ir) {
        true => llc.selected_ir(&ir).map_err(in_file)?,
        false => String::from_utf8(ir)?,
    };
    let mut module = relive_ir::parse(&text, &name)?;
    let mut colorings = llc.coloring(&text).map_err(in_file)?;
    if colorings
        .iter()
        .flat_map(|it| it.shared.concat())
        .any(|name| name.is_empty())
    {
        module.functions.values_mut().for_each(name_allocas);
        colorings = llc
            .coloring(module.to_string())
            .context("after naming the unnamed allocas")?;
    }
    Ok((module, colorings))
}

/// Machine IR knows an alloca only by its name, so `%3` becomes `%alloca.3`.
fn name_allocas(function: &mut Function) {
    for id in allocas(function).collect_vec() {
        if function[id].name.is_number() {
            let mut name = format!("alloca.{}", function[id].name);
            while function.local_named(&name).is_some() {
                name.push('_');
            }
            function[id].name = name.into();
        }
    }
}

impl Sharing<'_> {
    fn title(&self) -> String {
        let slot = |names: &Vec<String>| names.iter().map(|name| format!("%{name}")).join(" and ");
        let name = &self.source.function().name;
        match self.shared.as_slice() {
            [] => format!("@{name}, where llc shares no slot"),
            slots => format!(
                "@{name}, with one slot for {}",
                slots.iter().map(slot).join(", and one for ")
            ),
        }
    }

    fn check(&self, args: &Args, model: &Model) -> Checked {
        let name = &self.source.function().name;
        let outcome = slots::check(self.source, &self.shared, &args.limits.options(model));
        let outcome = outcome.unwrap_or_else(|error| {
            Verdict::Unknown {
                reason: error.to_string(),
            }
            .into()
        });
        let checked = Checked::new(name.as_str(), model, outcome)
            .titled(self.title())
            .with("shared", self.shared.clone());
        let is_pictured = matches!(
            args.format.format,
            ReportFormat::Markdown | ReportFormat::Html
        );
        let module = is_pictured
            .then(|| slots::share(self.source, &self.shared).ok())
            .flatten();
        match module
            .as_ref()
            .and_then(|module| Subject::new(module, name))
        {
            Some(target) => checked.showing(self.source, target),
            None => checked,
        }
    }
}

fn across_models(
    args: &Args,
    sharings: &[Sharing<'_>],
    chosen: Model,
    skipped: usize,
) -> Result<Status> {
    let mut models = Model::built_in().to_vec();
    if !models.contains(&chosen) {
        models.push(chosen);
    }
    let earlier = args
        .from
        .as_deref()
        .map(|path| anyhow::Ok((path, Source::read(path)?.parse()?)));
    let earlier = earlier.transpose()?;
    let mut rows = Vec::new();
    for sharing in sharings {
        if let Some((path, module)) = &earlier {
            rows.push(earlier_step(args, path, module, sharing.source, &models)?);
        }
        let cells = runner::map(&models, |model| {
            sharing.check(args, model).with("step", "llc")
        })?;
        rows.push(MatrixRow {
            title: sharing.title(),
            description: String::new(),
            cells,
        });
    }
    let mut matrix = Matrix {
        models,
        rows,
        only_changes: false,
        skipped,
        conclusion: None,
    };

    // The best that any one model says of all the steps together.
    let column = |index: usize| {
        matrix
            .rows
            .iter()
            .map(|row| row.cells[index].status())
            .collect::<Status>()
    };
    let best = (0..matrix.models.len())
        .map(column)
        .min()
        .unwrap_or(Status::Inconclusive);
    let allowing = matrix
        .models
        .iter()
        .enumerate()
        .filter(|&(index, _)| column(index) == Status::Success);
    let conclusion = match best {
        Status::Success => format!(
            "Every step is legal under {}.",
            allowing.map(|(_, model)| &model.name).join(", ")
        ),
        Status::Inconclusive => "No model was shown to allow every step.".to_owned(),
        _ if matrix.rows.iter().all(|row| {
            row.cells
                .iter()
                .any(|cell| cell.status() == Status::Success)
        }) =>
        {
            "Each step is legal under some model, but no model allows them all.".to_owned()
        }
        _ => "No model allows every step.".to_owned(),
    };
    matrix.conclusion = Some(conclusion);
    matrix.print(args.format.format)?;
    Ok(best)
}

fn earlier_step(
    args: &Args,
    path: &Path,
    module: &Module,
    target: Subject<'_>,
    models: &[Model],
) -> Result<MatrixRow> {
    let (name, path) = (&target.function().name, path.display());
    let source = Subject::new(module, name)
        .with_context(|| format!("`{path}` does not define `@{name}`"))?;
    let title = format!("@{name}, from {path}");
    let cells = runner::map(models, |model| {
        let outcome = runner::check(Pair { source, target }, &args.limits.options(model));
        Checked::new(name.as_str(), model, outcome)
            .titled(&title)
            .with("step", "from")
            .showing(source, target)
    })?;
    Ok(MatrixRow {
        title,
        description: String::new(),
        cells,
    })
}
