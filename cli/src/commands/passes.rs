//! `relive passes`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use relive_checker::Options;
use relive_checker::llvm::Tool;

use crate::options::{self, FormatOption, ModelOption};
use crate::passes::{
    self, Cache, GateOptions, Judge, Planner, Run, Save, Selection, Session, Settings, Shard,
};
use crate::report::ReportFormat;
use crate::runner::Limits;
use crate::status::Status;
use crate::toolchain::{ClangOptions, Stage, major};

const EXAMPLES: &str = "\
Examples:
  relive passes task.cpp --opt opt-22                          every step of default<O2>
  relive passes f.ll --opt opt-16 --passes 'sroa,instcombine'
  relive passes llvm/test/Transforms/Coroutines --opt bin/opt  lit tests, by their RUN lines
  relive passes changes.log                                    a saved -print-changed log
  relive passes tests --opt new/opt --base-opt old/opt         what a patch broke and fixed
  relive passes tests --step-limit 1000000 --baseline known.toml";

/// Check every step of a real run of `opt`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// IR, bitcode, C, C++, lit tests, logs of `opt -print-changed -print-module-scope`, or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The `opt` to run, of LLVM 14 to 22
    #[arg(long, default_value = "opt")]
    opt: PathBuf,
    /// The pipeline [default: that of each RUN line, or else default<O2>]
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Hand a flag to opt; may be repeated
    #[arg(long = "opt-flag", value_name = "FLAG", allow_hyphen_values = true)]
    opt_flags: Vec<String>,
    /// How long one pass may run before it counts as a hang
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = options::seconds)]
    opt_timeout: Duration,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    limits: Limits,
    /// How many checks to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Which steps to save as litmus files
    #[arg(long, value_enum, default_value = "refuted", value_name = "WHICH")]
    save: Save,
    /// The folder for saved steps
    #[arg(long, value_name = "FOLDER", default_value = passes::DEFAULT_OUT)]
    out: PathBuf,
    /// The folder for cached verdicts [default: relive in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Neither read nor write cached verdicts
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// Do only part K of N of the work; `relive merge` joins the reports
    #[arg(long, value_name = "K/N", conflicts_with = "baseline")]
    shard: Option<Shard>,
    /// Also run this `opt`, and report what --opt broke and fixed
    #[arg(long, value_name = "OPT", conflicts_with = "baseline")]
    base_opt: Option<PathBuf>,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption<ReportFormat>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let options = args.limits.options(&args.model.load()?);
    let gate = args.gate.open(&options.model.name)?;
    let planner = Planner {
        pipeline: args.passes.as_deref(),
        has_opt_flags: !args.opt_flags.is_empty(),
        out: &args.out,
    };
    let (runs, notes) = planner.plan(&args.paths)?;
    let runs: Arc<[Run]> = runs.into();
    if let (Some(_), Some(log)) = (&args.base_opt, runs.iter().find_map(Run::as_log)) {
        bail!("`{log}` is the log of a run that is over, so --base-opt does not apply");
    }

    let session = args.session(&args.opt, &runs, &options)?;
    let base = args
        .base_opt
        .as_ref()
        .map(|opt| args.session(opt, &runs, &options));
    let base = base.transpose()?.map(|mut base| {
        // IR of one release serves both builds best, but another release may not read it.
        let release = |it: &Session| it.settings.llvm.as_deref().map(|it| major(it).to_owned());
        if release(&base) == release(&session) {
            base.clang = Arc::clone(&session.clang);
        }
        base.judge.save = Save::None;
        base
    });
    let threads = args.jobs.map_or(0, NonZeroUsize::get);
    let pool = Arc::new(
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?,
    );

    let mut findings = session.run(&pool, args.shard, notes)?;
    if let Some(base) = base.filter(|_| findings.is_complete()) {
        findings.base = Some(Box::new(base.run(&pool, args.shard, Vec::new())?));
    }
    if let Some(message) = findings.sole_error() {
        bail!("{message}");
    }
    gate.conclude(&findings, args.format.format)
}

impl Args {
    fn session(&self, opt: &Path, runs: &Arc<[Run]>, options: &Options) -> Result<Session> {
        let opt = Tool::new(opt)
            .with_flags(&self.opt_flags)
            .with_timeout(self.opt_timeout);
        let llvm = runs
            .iter()
            .any(Run::needs_opt)
            .then(|| opt.version())
            .transpose()?;
        let clang = self.clang.matching(
            &opt,
            llvm.as_deref().unwrap_or_default(),
            Stage::Unoptimized,
        );
        let cache = match self.no_cache {
            true => None,
            false => Cache::open(self.cache.as_deref(), options)?,
        };
        Ok(Session {
            runs: Arc::clone(runs),
            opt,
            judge: Judge {
                options: options.clone(),
                cache,
                save: self.save,
                out: self.out.clone(),
            },
            settings: Settings {
                relive: env!("CARGO_PKG_VERSION").to_owned(),
                llvm,
                opt_flags: self.opt_flags.clone(),
                clang_flags: clang.flags.clone(),
                model: options.model.name.clone(),
                model_keys: Settings::keys_of(&options.model),
                step_limit: options.step_limit,
                selection: self.selection.clone(),
            },
            clang: Arc::new(clang),
        })
    }
}
