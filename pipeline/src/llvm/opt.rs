//! Runs a pipeline of `opt`.

use std::io::BufReader;
use std::process::ChildStderr;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use super::log::{Event, Log, LogError, Origin, Step};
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
pub struct Opt(Tool);

impl Opt {
    /// Takes `tool` to be an `opt`.
    pub fn new(tool: Tool) -> Self {
        Opt(tool)
    }

    /// What `pipeline` makes of `ir`, which is text or bitcode. An empty pipeline leaves the choice
    /// of passes to the tool's flags.
    pub fn run(&self, ir: impl AsRef<[u8]>, pipeline: &str) -> Result<String, ToolError> {
        self.0.run(arguments(pipeline, &[]), ir.as_ref())
    }

    /// Each change that `pipeline` makes to `ir`, as `opt` makes it. If `opt` crashes or hangs, the
    /// steps before that are followed by an error that names the pass.
    pub fn steps(&self, ir: impl AsRef<[u8]>, pipeline: &str) -> Result<Steps, ToolError> {
        let reporting = [
            "-print-changed",
            // Separates the work of a pass that deleted a loop from that of the next.
            "-print-before-changed",
            "-print-module-scope",
            "-debug-pass-manager=quiet",
        ];
        let (process, stderr) = self.0.spawn(arguments(pipeline, &reporting), ir.as_ref())?;
        // A short queue makes `opt` wait for a slow consumer, which bounds memory.
        let (sender, reports) = mpsc::sync_channel(16);
        thread::spawn(move || listen(stderr, &sender));
        Ok(Steps {
            tool: self.0.clone(),
            process: Some(process),
            reports,
            running: None,
        })
    }
}

fn arguments(pipeline: &str, reporting: &[&str]) -> Vec<String> {
    let passes = (!pipeline.is_empty()).then(|| format!("-passes={pipeline}"));
    let flags = ["-S"].iter().chain(reporting).map(ToString::to_string);
    flags.chain(passes).collect()
}

type StderrLog = Log<BufReader<ChildStderr>>;

enum Report {
    Event(Event),
    Unreadable(LogError),
    End(Box<StderrLog>),
}

fn listen(stderr: ChildStderr, sender: &SyncSender<Report>) {
    let mut log = Log::new(BufReader::with_capacity(1 << 16, stderr), Origin::Live);
    let last = loop {
        match log.next_event() {
            Ok(Some(event)) => {
                if sender.send(Report::Event(event)).is_err() {
                    return;
                }
            }
            Ok(None) => break Report::End(Box::new(log)),
            Err(error) => break Report::Unreadable(error),
        }
    };
    // If the steps were dropped, nobody wants the end.
    let _ = sender.send(last);
}

/// The steps of a running `opt`. Dropping this stops it.
pub struct Steps {
    tool: Tool,
    process: Option<Process>,
    reports: Receiver<Report>,
    running: Option<(String, String)>,
}

impl Steps {
    fn error(&mut self, failure: Failure, message: &str) -> ToolError {
        self.process = None;
        let mut error = self.tool.error(failure, message);
        error.running = self.running.take();
        error
    }

    /// The output holds what the last passes did without a dump.
    fn end(&mut self, log: &mut StderrLog) -> Option<Result<Step, ToolError>> {
        match self.process.take()?.finish() {
            Err(failure) => Some(Err(self.error(failure, &log.message))),
            Ok(_) if !log.has_module() => {
                let why = "it printed no IR under -print-changed, which needs the new pass manager";
                Some(Err(self.tool.error(Failure::Unreadable, why)))
            }
            Ok(output) if output.is_empty() => {
                let why = log.unshown_work()?.to_string();
                Some(Err(self.tool.error(Failure::Unreadable, &why)))
            }
            Ok(output) => log.reach(&output, None).map(Ok),
        }
    }
}

impl Iterator for Steps {
    type Item = Result<Step, ToolError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.process.as_ref()?;
        let error = loop {
            match self.reports.recv_timeout(self.tool.timeout) {
                Ok(Report::Event(Event::Running { pass, unit })) => {
                    self.running = Some((pass, unit));
                }
                Ok(Report::Event(Event::Step(step))) => return Some(Ok(step)),
                Ok(Report::End(mut log)) => return self.end(&mut log),
                Ok(Report::Unreadable(error) | Report::Event(Event::Gap(error))) => {
                    break self.error(Failure::Unreadable, &error.to_string());
                }
                Err(_) => break self.error(Failure::Hang(self.tool.timeout), ""),
            }
        };
        Some(Err(error))
    }
}
