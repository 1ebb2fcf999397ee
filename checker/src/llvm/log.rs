//! Reads what `opt` prints under `-print-changed -print-module-scope`.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::iter;
use std::sync::Arc;

use super::tool::MESSAGE_LIMIT;

/// One change that a pass made. Within a run, the `after` of a step is the `before` of the next, and
/// shares its allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The class of the pass, such as `InstCombinePass`. LLVM prints nothing after a pass that
    /// deletes a loop, so a step may span several passes; their names are then joined by `+`.
    pub pass: String,
    /// What it ran on, in LLVM's words: `f`, `(f, g)`, `[module]` or a loop. Empty if unknown.
    pub unit: String,
    /// The whole module before the pass.
    pub before: Arc<str>,
    /// The whole module after it.
    pub after: Arc<str>,
}

/// Why a log cannot be read.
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
}

/// The steps in a saved log, made with `-print-module-scope` and either `-print-changed` or
/// `-print-after-all`.
pub fn steps_of_log(log: impl BufRead) -> impl Iterator<Item = Result<Step, LogError>> {
    let mut log = Log::new(log);
    iter::from_fn(move || {
        loop {
            match log.next_event().transpose()? {
                Ok(Event::Step(step)) => return Some(Ok(step)),
                Ok(Event::Running { .. }) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    })
}

pub(super) enum Event {
    /// A pass starts, or goes on after one that it ran. Only `-debug-pass-manager` reports this.
    Running {
        pass: String,
        unit: String,
    },
    Step(Step),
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
    /// A pass deleted what it ran on, so no dump follows.
    Invalidated(&'a str),
    /// A pass changed nothing, or nothing that is reported.
    Ended(&'a str),
    Running(&'a str),
    /// The pass manager's other remarks.
    Bookkeeping,
    /// A message, which no dump contains.
    Message,
    Other,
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
        const MESSAGES: [&str; 5] = ["PLEASE ", "LLVM ERROR", "Stack dump", "warning:", "remark:"];
        let starts_with = |starts: [&str; 5]| starts.iter().any(|start| line.starts_with(start));
        if let Some(banner) = line.trim_start_matches("; ").strip_prefix("*** IR ") {
            Self::of_banner(banner.rsplit_once(" ***").map_or(banner, |(text, _)| text))
        } else if let Some(running) = line.strip_prefix("Running pass: ") {
            Line::Running(running)
        } else if starts_with(BOOKKEEPING) {
            Line::Bookkeeping
        } else if starts_with(MESSAGES) {
            Line::Message
        } else {
            Line::Other
        }
    }

    fn of_banner(text: &'a str) -> Self {
        if let Some(pass) = text.strip_prefix("Pass ") {
            let ended = || Line::Ended(pass_and_unit(pass).0);
            pass.strip_suffix(" invalidated")
                .map_or_else(ended, Line::Invalidated)
        } else if text == "Dump At Start" {
            Line::Banner(Banner::Start)
        } else if text.starts_with("Dump Before ") {
            Line::Banner(Banner::Before)
        } else if let Some(after) = text.strip_prefix("Dump After ") {
            let (pass, unit) = pass_and_unit(after);
            if unit.ends_with(" omitted because no change") || unit.ends_with(" filtered out") {
                return Line::Ended(pass);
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
    line: Vec<u8>,
    line_number: u64,
    /// The banner of the dump that is being read, with its line.
    open: Option<(Banner, u64)>,
    dump: String,
    module: Option<Arc<str>>,
    /// The passes that changed the module since its last dump.
    undumped: Vec<String>,
    /// The passes that have started and not ended, outermost first.
    running: Vec<Running>,
    steps: u64,
    events: VecDeque<Event>,
    /// What was printed outside dumps since the last pass started.
    pub(super) message: String,
}

impl<R: BufRead> Log<R> {
    pub(super) fn new(input: R) -> Self {
        Log {
            input,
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

    pub(super) fn next_event(&mut self) -> Result<Option<Event>, LogError> {
        while self.events.is_empty() {
            let mut line = std::mem::take(&mut self.line);
            line.clear();
            if self.input.read_until(b'\n', &mut line)? == 0 {
                self.close_dump()?;
                break;
            }
            self.line_number += 1;
            let text = String::from_utf8_lossy(&line);
            self.take_line(text.trim_end().trim_start_matches('\u{feff}'))?;
            self.line = line;
        }
        Ok(self.events.pop_front())
    }

    /// Whether any dump has been read.
    pub(super) fn has_module(&self) -> bool {
        self.module.is_some()
    }

    /// The step from the last dump to `module`, if they differ.
    pub(super) fn reach(&mut self, module: &str, banner: Option<(String, String)>) -> Option<Step> {
        let mut passes = std::mem::take(&mut self.undumped);
        let module = module.trim_end();
        if self.module.as_deref() == Some(module) {
            return None;
        }
        let after = Arc::from(module);
        let before = self.module.replace(Arc::clone(&after))?;
        let (pass, unit) = banner.unzip();
        passes.extend(pass);
        passes.dedup();
        if passes.is_empty() {
            // This is the work of a pass that runs others, as CoroCleanup runs SimplifyCFG. The
            // pass manager itself deletes functions that the inliner left dead.
            let outer = self
                .running
                .iter()
                .rev()
                .nth(1)
                .map(|outer| outer.pass.as_str());
            passes.push(
                outer
                    .filter(|pass| !is_manager(pass))
                    .unwrap_or("PassManager")
                    .to_owned(),
            );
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
        match line {
            Line::Other if self.open.is_some() => self.dump.extend([text, "\n"]),
            Line::Other | Line::Message if self.message.len() < MESSAGE_LIMIT => {
                self.message.extend([text, "\n"]);
            }
            Line::Banner(banner) => self.open = Some((banner, self.line_number)),
            Line::Invalidated(pass) => {
                self.undumped
                    .extend((!is_manager(pass)).then(|| pass.to_owned()));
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

    fn announce(&mut self) {
        if let Some(Running { pass, unit, .. }) = self.running.last() {
            let (pass, unit) = (pass.clone(), unit.clone());
            self.events.push_back(Event::Running { pass, unit });
        }
    }

    fn end(&mut self, pass: &str) {
        if let Some(position) = self
            .running
            .iter()
            .rposition(|running| running.pass == pass)
        {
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
                Banner::Start => {
                    // A log may hold several runs, one after the other.
                    self.module = None;
                    self.reach(module, None)
                }
                Banner::Before if self.is_input_current() => self.reach(module, None),
                Banner::Before => None,
                Banner::After { pass, unit } => {
                    self.reach(module, Some((pass.clone(), unit.clone())))
                }
            };
            self.events.extend(step.map(Event::Step));
        }
        if let Banner::After { pass, .. } = banner {
            self.end(&pass);
        }
        dump.clear();
        self.dump = dump;
        Ok(())
    }
}
