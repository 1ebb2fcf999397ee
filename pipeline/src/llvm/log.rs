//! Reads what `opt` prints under `-print-changed -print-module-scope`.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::iter;

use itertools::Itertools;
use relive_ir::Listing;

use super::opt::Report;
use super::tool::{MESSAGE_LIMIT, without_addresses};

/// One change that a pass made. Within a run, the `after` of a step is the `before` of the next.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The class of the pass, such as `InstCombinePass`. LLVM prints nothing after a pass that
    /// deletes a loop, so a step may span several passes; their names are then joined by `+`.
    pub pass: String,
    /// What it ran on, in LLVM's words: `f`, `(f, g)`, `[module]` or a loop. Empty if unknown.
    pub unit: String,
    /// The whole module before the pass.
    pub before: Listing,
    /// The whole module after it.
    pub after: Listing,
}

/// Why a log, or a part of it, gives no steps.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A dump holds one function or loop, without the attributes and metadata that it refers to.
    #[error("the dump on line {line} is not a whole module; make the log with -print-module-scope")]
    PartialDump {
        /// The line of the dump's banner, counted from 1.
        line: u64,
    },
    /// The first dump comes after a pass, so what that pass did is not known. More steps may follow.
    #[error(
        "the log lacks the module before {pass}; make it with -print-changed, or add -print-before-all"
    )]
    NoInput {
        /// The class of the pass.
        pass: String,
    },
    /// No dump shows what the last passes of a run did. The steps of another run may follow.
    #[error("no dump shows the module after {pass}; end the pipeline with a pass that changes it")]
    NoOutput {
        /// The classes of the passes, joined by `+`.
        pass: String,
    },
    /// `opt` crashed. The steps of another run may follow.
    #[error("the log is of a crash\n{message}")]
    Crash {
        /// What it said.
        message: String,
    },
    /// `opt` ended with an error. The steps of another run may follow.
    #[error("the log is of a run that failed\n{message}")]
    Failed {
        /// What it said.
        message: String,
    },
}

/// The steps in a saved log, made with `-print-module-scope` and either `-print-changed` or
/// `-print-before-all -print-after-all`. Whatever the log does not show is an error among them.
pub fn steps_of_log(log: impl BufRead + Send) -> impl Iterator<Item = Result<Step, LogError>> {
    let mut log = Some(Log::new(log, Origin::Saved));
    iter::from_fn(move || {
        loop {
            match log.as_mut()?.next_event().transpose()? {
                Ok(Event::Step(step)) => return Some(Ok(*step)),
                Ok(Event::Gap(error)) => return Some(Err(error)),
                Ok(Event::Running { .. }) => {}
                Err(error) => {
                    log = None;
                    return Some(Err(error));
                }
            }
        }
    })
}

/// Where a log comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// One run, whose exit status and output tell how it ended.
    Live,
    /// A file, which may hold several runs and alone tells how they ended.
    Saved,
}

pub(super) enum Event {
    /// A pass starts, or goes on after one that it ran. Only `-debug-pass-manager` reports this.
    Running {
        pass: String,
        unit: String,
    },
    Step(Box<Step>),
    /// Something that no step covers.
    Gap(LogError),
}

/// The line above a dump.
enum Banner {
    Start,
    Before,
    After { pass: String, unit: String },
}

/// What a line of the log is.
enum Line<'a> {
    Banner(Banner),
    /// No dump follows a pass that deleted what it ran on, or that a filter hides.
    Undumped(&'a str),
    /// A pass changed nothing.
    Ended(&'a str),
    Running(&'a str),
    /// The pass manager's other remarks.
    Bookkeeping,
    /// A message, which no dump contains.
    Message(Severity),
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Remark,
    Error,
    Crash,
}

impl Severity {
    /// That of a message, unless `line` may be IR.
    fn of(line: &str) -> Option<Severity> {
        const CRASH_STARTS: [&str; 4] = ["PLEASE ", "LLVM ERROR", "Stack dump", "UNREACHABLE "];
        /// What the C library and the shell say.
        const CRASHES: [&str; 6] = [
            ": Assertion ",
            "Assertion failed",
            "Segmentation fault",
            "Aborted",
            "Killed",
            "terminate called ",
        ];
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let is_label = (first.ends_with(':')
            && matches!(rest.trim_start().get(..1), None | Some(";")))
            || line.starts_with('"');
        let is_ir = line.starts_with([' ', ';', '@', '%', '!', '$', '^'])
            || matches!(
                first,
                "" | "define" | "declare" | "attributes" | "source_filename" | "target" | "module"
            );
        if is_label || is_ir {
            None
        } else if CRASH_STARTS.iter().any(|start| line.starts_with(start))
            || CRASHES.iter().any(|words| line.contains(words))
        {
            Some(Severity::Crash)
        } else if matches!(first, "warning:" | "remark:") {
            Some(Severity::Remark)
        } else {
            (first == "error:" || line.contains(": error: ")).then_some(Severity::Error)
        }
    }
}

impl<'a> Line<'a> {
    fn of(line: &'a str) -> Self {
        const BOOKKEEPING: [&str; 5] = [
            "Running analysis: ",
            "Invalidating analysis: ",
            "Skipping pass",
            "Clearing all analysis",
            "BISECT: ",
        ];
        if let Some(banner) = line.trim_start_matches("; ").strip_prefix("*** IR ") {
            Self::of_banner(banner.rsplit_once(" ***").map_or(banner, |(text, _)| text))
        } else if let Some(running) = line.strip_prefix("Running pass: ") {
            Line::Running(running)
        } else if BOOKKEEPING.iter().any(|start| line.starts_with(start)) {
            Line::Bookkeeping
        } else {
            Severity::of(line).map_or(Line::Other, Line::Message)
        }
    }

    fn of_banner(text: &'a str) -> Self {
        if let Some(pass) = text.strip_prefix("Pass ") {
            let ended = || Line::Ended(pass_and_unit(pass).0);
            pass.strip_suffix(" invalidated")
                .map_or_else(ended, Line::Undumped)
        } else if let Some(pass) = text.strip_prefix("Deleted After ") {
            Line::Undumped(pass_and_unit(pass).0)
        } else if text == "Dump At Start" {
            Line::Banner(Banner::Start)
        } else if text.starts_with("Dump Before ") {
            Line::Banner(Banner::Before)
        } else if let Some(after) = text.strip_prefix("Dump After ") {
            let (pass, unit) = pass_and_unit(after);
            if unit.ends_with(" omitted because no change") {
                return Line::Ended(pass);
            }
            if unit.ends_with(" filtered out") {
                return Line::Undumped(pass);
            }
            let (pass, unit) = (pass.to_owned(), unit.to_owned());
            Line::Banner(Banner::After { pass, unit })
        } else {
            Line::Bookkeeping
        }
    }
}

fn pass_and_unit(text: &str) -> (&str, &str) {
    text.split_once(" on ").unwrap_or((text, ""))
}

struct Running {
    pass: String,
    unit: String,
    /// How many steps came before its start.
    steps: u64,
}

/// Whether this only runs other passes.
fn is_manager(pass: &str) -> bool {
    ["PassManager", "Adaptor", "Wrapper", "Repeated"]
        .iter()
        .any(|word| pass.contains(word))
}

/// A log, read as far as the events taken from it.
pub(super) struct Log<R> {
    input: R,
    origin: Origin,
    line: Vec<u8>,
    line_number: u64,
    /// The banner of the dump that is being read, with its line.
    open: Option<(Banner, u64)>,
    dump: String,
    module: Option<Listing>,
    /// The passes that changed the module since its last dump.
    undumped: Vec<String>,
    /// The passes that have started and not ended, outermost first.
    running: Vec<Running>,
    steps: u64,
    events: VecDeque<Event>,
    /// What was printed outside dumps since the last pass started.
    message: String,
    /// The worst message of this run.
    severity: Severity,
}

impl<R: BufRead + Send> Report for Log<R> {
    fn next_event(&mut self) -> Result<Option<Event>, LogError> {
        while self.events.is_empty() {
            let mut line = std::mem::take(&mut self.line);
            line.clear();
            if self.input.read_until(b'\n', &mut line)? == 0 {
                self.close_dump()?;
                self.end_run();
                break;
            }
            self.line_number += 1;
            let text = String::from_utf8_lossy(&line);
            self.take_line(text.trim_end().trim_start_matches('\u{feff}'))?;
            self.line = line;
        }
        Ok(self.events.pop_front())
    }

    fn message(&self) -> &str {
        &self.message
    }

    fn has_module(&self) -> bool {
        self.module.is_some()
    }

    fn finish(&mut self, output: &str) -> Result<Option<Step>, LogError> {
        match output.is_empty() {
            true => self.unshown_work().map_or(Ok(None), Err),
            false => Ok(self.reach(output, None)),
        }
    }
}

impl<R: BufRead + Send> Log<R> {
    pub(super) fn new(input: R, origin: Origin) -> Self {
        Log {
            input,
            origin,
            severity: Severity::Remark,
            line: Vec::new(),
            line_number: 0,
            open: None,
            dump: String::new(),
            module: None,
            undumped: Vec::new(),
            running: Vec::new(),
            steps: 0,
            events: VecDeque::new(),
            message: String::new(),
        }
    }

    /// The passes whose changes no dump has shown yet, if there are any.
    fn unshown_work(&mut self) -> Option<LogError> {
        let pass = self.undumped.drain(..).unique().join("+");
        (!pass.is_empty()).then_some(LogError::NoOutput { pass })
    }

    /// Reports how a run in a saved log ended, and forgets it. A live log is of one run whatever it
    /// says, for the names in a banner are the input's and may spell another banner.
    fn end_run(&mut self) {
        if self.origin == Origin::Live {
            return;
        }
        let message = without_addresses(&std::mem::take(&mut self.message));
        let unshown = self.unshown_work();
        let gap = match std::mem::replace(&mut self.severity, Severity::Remark) {
            Severity::Crash => Some(LogError::Crash { message }),
            Severity::Error => Some(LogError::Failed { message }),
            Severity::Remark => unshown,
        };
        self.events.extend(gap.map(Event::Gap));
        self.module = None;
    }

    /// The step from the last dump to `module`, if they differ.
    fn reach(&mut self, module: &str, banner: Option<(String, String)>) -> Option<Step> {
        let mut passes = std::mem::take(&mut self.undumped);
        let after = self.module.clone().unwrap_or_default().replaced(module);
        let before = (self.module.replace(after.clone())).filter(|before| *before != after)?;
        let (pass, unit) = banner.unzip();
        passes.extend(pass);
        let mut passes: Vec<_> = passes.into_iter().unique().collect();
        if passes.is_empty() {
            // This is the work of a pass that runs others, as CoroCleanup runs SimplifyCFG. The
            // pass manager itself deletes functions that the inliner left dead.
            let outer = self.running.iter().nth_back(1).map(|it| it.pass.as_str());
            let outer = outer.filter(|pass| !is_manager(pass));
            passes.push(outer.unwrap_or("PassManager").to_owned());
        }
        self.steps += 1;
        Some(Step {
            pass: passes.join("+"),
            unit: unit.unwrap_or_default(),
            before,
            after,
        })
    }

    fn take_line(&mut self, text: &str) -> Result<(), LogError> {
        let line = Line::of(text);
        if !matches!(line, Line::Other) {
            self.close_dump()?;
        }
        if let Line::Message(severity) = line {
            // What came before a failure must not crowd out its message.
            if severity > self.severity && self.origin == Origin::Saved {
                self.message.clear();
            }
            self.severity = self.severity.max(severity);
        }
        match line {
            Line::Other if self.open.is_some() => self.dump.extend([text, "\n"]),
            Line::Other | Line::Message(_) if self.message.len() < MESSAGE_LIMIT => {
                self.message.extend([text, "\n"]);
            }
            Line::Banner(banner) => {
                if matches!(banner, Banner::Start) {
                    self.end_run();
                }
                self.open = Some((banner, self.line_number));
            }
            Line::Undumped(pass) => {
                self.miss(pass);
                self.end(pass);
            }
            Line::Ended(pass) => self.end(pass),
            Line::Running(running) => {
                self.message.clear();
                let (pass, unit) = pass_and_unit(running);
                // From LLVM 15 the unit is followed by its size, as in `f (7 instructions)`.
                let unit = unit.rsplit_once(" (").map_or(unit, |(unit, _)| unit);
                let (pass, unit) = (pass.to_owned(), unit.to_owned());
                self.running.push(Running {
                    pass,
                    unit,
                    steps: self.steps,
                });
                self.announce();
            }
            _ => {}
        }
        Ok(())
    }

    fn miss(&mut self, pass: &str) {
        self.undumped
            .extend((!is_manager(pass)).then(|| pass.to_owned()));
    }

    fn announce(&mut self) {
        if let Some(Running { pass, unit, .. }) = self.running.last() {
            let (pass, unit) = (pass.clone(), unit.clone());
            self.events.push_back(Event::Running { pass, unit });
        }
    }

    fn end(&mut self, pass: &str) {
        if let Some(position) = self.running.iter().rposition(|it| it.pass == pass) {
            self.running.truncate(position);
            self.announce();
        }
    }

    /// `-print-before-changed` prints a pass's input when the pass ends, which is after the dumps of
    /// any passes that it runs itself. Such a dump would be a step back.
    fn is_input_current(&self) -> bool {
        match self.running.last() {
            Some(running) => running.steps == self.steps,
            None => !self.has_module() || !self.undumped.is_empty(),
        }
    }

    fn close_dump(&mut self) -> Result<(), LogError> {
        let Some((banner, line)) = self.open.take() else {
            return Ok(());
        };
        let mut dump = std::mem::take(&mut self.dump);
        let module = dump.trim_start();
        if !module.is_empty() {
            if !module.starts_with("; ModuleID") {
                return Err(LogError::PartialDump { line });
            }
            let step = match &banner {
                Banner::Start => self.reach(module, None),
                Banner::Before if self.is_input_current() => self.reach(module, None),
                Banner::Before => None,
                Banner::After { pass, unit } => {
                    if !self.has_module() {
                        let gap = LogError::NoInput { pass: pass.clone() };
                        self.events.push_back(Event::Gap(gap));
                    }
                    self.reach(module, Some((pass.clone(), unit.clone())))
                }
            };
            self.events.extend(step.map(Box::new).map(Event::Step));
        } else if let Banner::After { pass, .. } = &banner {
            self.miss(pass);
        }
        if let Banner::After { pass, .. } = banner {
            self.end(&pass);
        }
        dump.clear();
        self.dump = dump;
        Ok(())
    }
}
