//! Runs a pipeline of `opt`.

use std::ffi::OsString;
use std::io::BufReader;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use super::log::{Event, Log, LogError, Origin, Step};
use super::plugin::{Plugin, Records};
use super::tool::{Failure, Process, Tool, ToolError};

/// A build of `opt`.
///
/// ```no_run
/// use relive_pipeline::llvm::{Opt, Tool};
///
/// let opt = Opt::new(Tool::new("opt-22"));
/// let ir = "define void @f() {\n  %a = alloca i8\n  ret void\n}";
/// assert!(!opt.run(ir, "sroa")?.contains("alloca"));
/// for step in opt.steps(ir, "default<O2>")? {
///     println!("{}", step?.pass);
/// }
/// # Ok::<(), relive_pipeline::llvm::ToolError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Opt {
    tool: Tool,
    reporting: Reporting,
}

/// How `opt` shows its steps.
#[derive(Clone, Debug)]
enum Reporting {
    /// It prints the module around every pass.
    Modules,
    /// It does so only around passes on the module, and on the functions in this list.
    ModulesAround(String),
    Plugin(Plugin),
}

impl Reporting {
    fn flags(&self) -> Vec<OsString> {
        let printing = [
            "-print-changed",
            // Separates the work of a pass that deleted a loop from that of the next.
            "-print-before-changed",
            "-print-module-scope",
            "-debug-pass-manager=quiet",
        ];
        let printing = printing.map(OsString::from).into_iter();
        match self {
            Reporting::Modules => printing.collect(),
            Reporting::ModulesAround(names) => {
                (printing.chain([format!("-filter-print-funcs={names}").into()])).collect()
            }
            Reporting::Plugin(plugin) => vec![plugin.flag()],
        }
    }
}

impl Opt {
    /// Takes `tool` to be an `opt`.
    pub fn new(tool: Tool) -> Self {
        let reporting = Reporting::Modules;
        Opt { tool, reporting }
    }

    /// Makes [`Opt::steps`] cost what the passes change, where it would cost the whole module for each.
    pub fn with_plugin(mut self, plugin: Plugin) -> Self {
        self.reporting = Reporting::Plugin(plugin);
        self
    }

    /// Makes [`Opt::steps`] cheaper without the plugin, where only these functions matter. What passes on
    /// other functions do is then joined into few steps. With no names, this changes nothing.
    pub fn watching<'a>(mut self, functions: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> = functions.into_iter().collect();
        if !names.is_empty() && !names.iter().any(|it| it.is_empty() || it.contains(',')) {
            self.reporting = Reporting::ModulesAround(names.join(","));
        }
        self
    }

    /// Whether it loads the plugin.
    pub fn has_plugin(&self) -> bool {
        matches!(self.reporting, Reporting::Plugin(_))
    }

    /// What `pipeline` makes of `ir`, which is text or bitcode. An empty pipeline leaves the choice
    /// of passes to the tool's flags.
    pub fn run(&self, ir: impl AsRef<[u8]>, pipeline: &str) -> Result<String, ToolError> {
        self.tool.run(arguments(pipeline, []), ir.as_ref())
    }

    /// Each change that `pipeline` makes to `ir`, as `opt` makes it. If `opt` crashes or hangs, the
    /// steps before that are followed by an error that names the pass.
    pub fn steps(&self, ir: impl AsRef<[u8]>, pipeline: &str) -> Result<Steps, ToolError> {
        let (ir, reporting) = (ir.as_ref(), self.reporting.flags());
        let (process, stderr) = self.tool.spawn(arguments(pipeline, reporting), ir)?;
        let stderr = BufReader::with_capacity(1 << 16, stderr);
        let report: Box<dyn Report> = match self.has_plugin() {
            true => Box::new(Records::new(stderr)),
            false => Box::new(Log::new(stderr, Origin::Live)),
        };
        // A short queue makes `opt` wait for a slow consumer, which bounds memory.
        let (sender, heard) = mpsc::sync_channel(16);
        let progress = Arc::new(Progress::default());
        let shared = Arc::clone(&progress);
        thread::spawn(move || listen(report, &shared, &sender));
        Ok(Steps {
            opt: self.clone(),
            pipeline: pipeline.to_owned(),
            ir: ir.into(),
            process: Some(process),
            heard,
            progress,
        })
    }
}

fn arguments(pipeline: &str, reporting: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let passes = (!pipeline.is_empty()).then(|| format!("-passes={pipeline}").into());
    let flags = [OsString::from("-S")].into_iter().chain(reporting);
    flags.chain(passes).collect()
}

/// What a running `opt` tells of its passes.
pub(super) trait Report: Send {
    fn next_event(&mut self) -> Result<Option<Event>, LogError>;

    /// What else `opt` has said since the last pass started.
    fn message(&self) -> &str;

    /// Whether any module has been shown.
    fn has_module(&self) -> bool;

    /// The step from the last module that was shown to the `output` of the run, which may be empty.
    fn finish(&mut self, output: &str) -> Result<Option<Step>, LogError>;
}

enum Heard {
    Step(Box<Step>),
    Unreadable(LogError),
    End(Box<dyn Report>),
}

/// The pass that is running. Most passes change nothing, so the consumer is not woken for each.
#[derive(Default)]
struct Progress(Mutex<Option<Running>>);

struct Running {
    pass: String,
    unit: String,
    since: Instant,
}

impl Progress {
    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn listen(mut report: Box<dyn Report>, progress: &Progress, sender: &SyncSender<Heard>) {
    let last = loop {
        match report.next_event() {
            Ok(Some(Event::Running { pass, unit })) => {
                let since = Instant::now();
                *progress.running() = Some(Running { pass, unit, since });
            }
            Ok(Some(Event::Step(step))) => {
                if sender.send(Heard::Step(step)).is_err() {
                    return;
                }
            }
            Ok(None) => break Heard::End(report),
            Ok(Some(Event::Gap(error))) | Err(error) => break Heard::Unreadable(error),
        }
    };
    // If the steps were dropped, nobody wants the end.
    let _ = sender.send(last);
}

/// The steps of a running `opt`. Dropping this stops it.
pub struct Steps {
    opt: Opt,
    pipeline: String,
    ir: Vec<u8>,
    process: Option<Process>,
    heard: Receiver<Heard>,
    progress: Arc<Progress>,
}

impl Steps {
    fn error(&mut self, failure: Failure, message: &str) -> ToolError {
        self.process = None;
        let mut error = self.opt.tool.error(failure, message);
        error.running = self.progress.running().take().map(|it| (it.pass, it.unit));
        error
    }

    /// Waits for as long as passes keep starting.
    fn hear(&self) -> Option<Heard> {
        let mut patience = self.opt.tool.timeout;
        loop {
            match self.heard.recv_timeout(patience) {
                Err(RecvTimeoutError::Timeout) => {
                    let spent = self.progress.running().as_ref()?.since.elapsed();
                    patience = self.opt.tool.timeout.checked_sub(spent)?;
                }
                heard => return heard.ok(),
            }
        }
    }

    /// The same run with no reporting.
    fn run_plainly(&self) -> Result<String, ToolError> {
        self.opt.run(&self.ir, &self.pipeline)
    }

    /// Whether `opt` ends well without the plugin. It is then not to blame for having died with it.
    fn is_plugin_at_fault(&self, failure: &Failure) -> bool {
        let is_unprovoked = matches!(failure, Failure::Exit(status) if !is_stopped(*status));
        self.opt.has_plugin() && is_unprovoked && self.run_plainly().is_ok()
    }

    /// The output holds what the last passes did without a dump.
    fn end(&mut self, report: &mut dyn Report) -> Option<Result<Step, ToolError>> {
        let mut output = self.process.take()?.finish();
        // The filter cuts the output down too.
        if let (Ok(output), Reporting::ModulesAround(_)) = (&mut output, &self.opt.reporting) {
            match self.run_plainly() {
                Ok(whole) => *output = whole,
                Err(error) => return Some(Err(error)),
            }
        }
        let why = match output {
            Err(failure) if self.is_plugin_at_fault(&failure) => {
                let said = report.message();
                format!("it fails only with relive's plugin; try --plugin never\n{said}")
            }
            Err(failure) => return Some(Err(self.error(failure, report.message()))),
            Ok(_) if !report.has_module() => {
                "it printed no IR under -print-changed, which needs the new pass manager".to_owned()
            }
            Ok(output) => match report.finish(&output) {
                Ok(step) => return step.map(Ok),
                Err(error) => error.to_string(),
            },
        };
        Some(Err(self.opt.tool.error(Failure::Unreadable, &why)))
    }
}

impl Iterator for Steps {
    type Item = Result<Step, ToolError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.process.as_ref()?;
        Some(Err(match self.hear() {
            Some(Heard::Step(step)) => return Some(Ok(*step)),
            Some(Heard::End(mut report)) => return self.end(&mut *report),
            Some(Heard::Unreadable(error)) => self.error(Failure::Unreadable, &error.to_string()),
            None => self.error(Failure::Hang(self.opt.tool.timeout), ""),
        }))
    }
}

/// Whether SIGINT, SIGKILL or SIGTERM ended a process.
fn is_stopped(status: ExitStatus) -> bool {
    #[cfg(unix)]
    return matches!(
        std::os::unix::process::ExitStatusExt::signal(&status),
        Some(2 | 9 | 15)
    );
    #[cfg(not(unix))]
    false
}
