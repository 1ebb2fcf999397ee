//! Starts a program, feeds it, and explains how it failed.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::watchdog::Watchdog;

/// The most of a tool's message that is kept, in bytes.
pub(super) const MESSAGE_LIMIT: usize = 1 << 14;

/// A program such as `opt-22`, with the flags that it always gets.
#[derive(Clone, Debug)]
pub struct Tool {
    program: PathBuf,
    flags: Vec<OsString>,
    folder: Option<PathBuf>,
    pub(super) timeout: Duration,
}

/// Why a tool gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct ToolError {
    /// The program, as it was named.
    pub program: PathBuf,
    /// What happened to it.
    pub failure: Failure,
    /// The pass that was running and what it ran on, if that is known.
    pub running: Option<(String, String)>,
    /// What the tool said.
    pub message: String,
}

/// The ways in which a tool fails.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// It could not be started, fed or heard.
    Io(io::Error),
    /// It ended with an error, or was killed.
    Exit(ExitStatus),
    /// It made no progress for this long, and was stopped.
    Hang(Duration),
    /// It succeeded, but what it printed is not what this version of LLVM should print.
    Unreadable,
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program.display();
        match &self.failure {
            Failure::Io(error) => write!(f, "cannot run `{program}`: {error}"),
            Failure::Exit(status) => write!(f, "`{program}` failed ({status})"),
            Failure::Hang(time) => {
                let seconds = time.as_secs_f64();
                write!(f, "`{program}` made no progress for {seconds} s")
            }
            Failure::Unreadable => write!(f, "cannot read the output of `{program}`"),
        }?;
        if let Some((pass, unit)) = &self.running {
            write!(f, " in {pass} on {unit}")?;
        }
        if !self.message.is_empty() {
            write!(f, "\n{}", self.message)?;
        }
        Ok(())
    }
}

impl Tool {
    /// The program at this path, or of this name on the `PATH`. It is allowed a minute.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Tool {
            program: program.into(),
            flags: Vec::new(),
            folder: None,
            timeout: Duration::from_secs(60),
        }
    }

    /// Adds flags to every run.
    pub fn with_flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Sets how long a run may take. [`Opt::steps`](super::Opt::steps) allows it to each pass.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Runs it in `folder`. A relative path to the program still starts from the present one.
    pub(crate) fn in_folder(mut self, folder: &Path) -> Self {
        if self.program.components().count() > 1 {
            self.program = std::path::absolute(&self.program).unwrap_or(self.program);
        }
        self.folder = Some(folder.to_owned());
        self
    }

    /// The program, as it was named.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// The version of LLVM that `--version` gives, such as `22.1.8`.
    pub fn version(&self) -> Result<String, ToolError> {
        let text = Tool::new(&self.program).run(["--version"], b"")?;
        let mut words = text.split_whitespace().skip_while(|&w| w != "version");
        match words.nth(1) {
            Some(version) if version.starts_with(|c: char| c.is_ascii_digit()) => {
                Ok(version.to_owned())
            }
            _ => Err(self.error(Failure::Unreadable, "`--version` names no version of LLVM")),
        }
    }

    /// Runs the program with `input` as its standard input, and gives its standard output.
    pub fn run(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<String, ToolError> {
        let (mut process, mut stderr) = self.spawn(args, input)?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut message = Vec::new();
            let mut start = stderr.by_ref().take(MESSAGE_LIMIT as u64);
            // A failure to hear the tool loses only its message: its status still decides.
            let _ = start.read_to_end(&mut message);
            let _ = io::copy(&mut stderr, &mut io::sink());
            sender.send(message)
        });
        let Ok(message) = receiver.recv_timeout(self.timeout) else {
            return Err(self.error(Failure::Hang(self.timeout), ""));
        };
        process
            .finish()
            .map_err(|failure| self.error(failure, &String::from_utf8_lossy(&message)))
    }

    /// Standard input and output are files, so that only standard error has to be drained.
    pub(super) fn spawn(
        &self,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<(Process, ChildStderr), ToolError> {
        let start = || {
            let mut stdin = tempfile::tempfile()?;
            stdin.write_all(input)?;
            stdin.rewind()?;
            let stdout = tempfile::tempfile()?;
            let mut command = Command::new(&self.program);
            if let Some(folder) = &self.folder {
                command.current_dir(folder);
            }
            let watchdog = Watchdog::over(&mut command)?;
            let mut child = command
                .args(&self.flags)
                .args(args)
                // Naming the frames of a crash takes longer than the run did.
                .env("LLVM_DISABLE_SYMBOLIZATION", "1")
                .stdin(stdin)
                .stdout(stdout.try_clone()?)
                .stderr(Stdio::piped())
                .spawn()?;
            let stderr = child.stderr.take().expect("standard error is piped");
            Ok((
                Process {
                    child,
                    stdout,
                    _watchdog: watchdog,
                },
                stderr,
            ))
        };
        start().map_err(|error| self.error(Failure::Io(error), ""))
    }

    pub(crate) fn error(&self, failure: Failure, message: &str) -> ToolError {
        ToolError {
            program: self.program.clone(),
            failure,
            running: None,
            message: without_addresses(message),
        }
    }
}

/// The bare addresses of a stack dump help nobody, and differ from run to run.
pub(super) fn without_addresses(message: &str) -> String {
    let start = message.split("Stack dump without symbol names").next();
    start.unwrap_or_default().trim_end().to_owned()
}

/// A running tool, which is stopped when this is dropped or this process dies.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    stdout: File,
    _watchdog: Option<Watchdog>,
}

impl Process {
    /// Waits for the end, and gives the standard output.
    pub(super) fn finish(&mut self) -> Result<String, Failure> {
        let status = self.child.wait().map_err(Failure::Io)?;
        if !status.success() {
            return Err(Failure::Exit(status));
        }
        self.stdout.rewind().map_err(Failure::Io)?;
        io::read_to_string(&self.stdout).map_err(Failure::Io)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the tool has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
