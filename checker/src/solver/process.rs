//! Copies of this program that run Z3, and so can be killed.
//!
//! Each serves one check at a time, and is kept for the next. On its standard input it gets the
//! requests of a check and then a `None`.

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, iter, panic, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::server::{Reply, Request, Server};

/// The first argument of a copy that is to run Z3.
const SERVE: &str = "--serve-z3";
/// A process that has grown past this many bytes is not kept, since Z3 gives little back.
const MAX_KEPT: usize = 64 << 20;

/// The idle processes, while there is a [`SolverProcesses`].
static IDLE: Mutex<Option<Vec<Process>>> = Mutex::new(None);

fn idle() -> MutexGuard<'static, Option<Vec<Process>>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, Z3 runs in child processes. They are killed when a check's time or memory is up,
/// and a crash of one costs one verdict. Otherwise Z3 runs on threads, which can only be abandoned.
///
/// ```no_run
/// // The first line of `main`:
/// let _solvers = relive_checker::SolverProcesses::enable();
/// ```
#[must_use = "dropping it ends the processes"]
#[non_exhaustive]
pub struct SolverProcesses;

impl SolverProcesses {
    /// Call this first in `main`. The children are copies of this program, and in them it never returns.
    pub fn enable() -> SolverProcesses {
        if env::args_os().nth(1).is_some_and(|it| it == SERVE) {
            serve();
        }
        idle().get_or_insert_default();
        SolverProcesses
    }
}

impl Drop for SolverProcesses {
    fn drop(&mut self) {
        // Waiting for the children also makes their processor time count as this program's.
        idle().take();
    }
}

fn serve() -> ! {
    // The parent reports the lack of a reply.
    panic::set_hook(Box::new(|_| quit()));
    let reply = |reply| write(&mut io::stdout().lock(), &reply).unwrap_or_else(|_| quit());
    let (mut input, mut server) = (io::stdin().lock(), None::<Server>);
    // The input ends when the parent does, in whatever way, and this thread is free to see that.
    while let Ok(message) = read(&mut input) {
        match message {
            Some(request) => {
                let start = || Server::start(reply).unwrap_or_else(|_| quit());
                let sent = server.get_or_insert_with(start).requests.send(request);
                sent.unwrap_or_else(|_| quit());
            }
            None => server.take().into_iter().for_each(Server::finish),
        }
    }
    quit()
}

#[expect(
    unsafe_code,
    reason = "`exit` would destroy Z3's globals while a thread uses them"
)]
fn quit() -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(0) }
}

fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    output.write_all(&[&bytes.len().to_ne_bytes()[..], &bytes].concat())?;
    output.flush()
}

fn read<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; size_of::<usize>()], Vec::new());
    input.read_exact(&mut length)?;
    let length = usize::from_ne_bytes(length);
    input.take(length as u64).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// A child, which is killed when this is dropped.
pub(super) struct Process {
    child: Child,
    requests: ChildStdin,
    pub replies: Receiver<Reply>,
    /// Its memory when that was last measured, in bytes.
    size: usize,
}

impl Process {
    /// An idle process or a new one, if processes are enabled and one can be had.
    pub(super) fn take() -> Option<Process> {
        let kept = idle().as_mut()?.pop();
        let warn = |error: &io::Error| log::warn!("cannot start a process for Z3: {error}");
        kept.or_else(|| Process::start().inspect_err(warn).ok())
    }

    /// Ends the work for one check. The process must be idle.
    pub(super) fn put_back(mut self) {
        if self.size <= MAX_KEPT
            && write(&mut self.requests, &None::<Request>).is_ok()
            && let Some(idle) = idle().as_mut()
        {
            idle.push(self);
        }
    }

    pub(super) fn send(&mut self, request: Request) -> io::Result<()> {
        write(&mut self.requests, &Some(request))
    }

    /// The bytes that it holds besides its code, or zero where the system does not say.
    pub(super) fn measure(&mut self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        let kilobytes = status.ok().and_then(|status| {
            let line = status.lines().find_map(|it| it.strip_prefix("RssAnon:"))?;
            line.split_whitespace().next()?.parse::<usize>().ok()
        });
        self.size = kilobytes.unwrap_or(0) << 10;
        self.size
    }

    fn start() -> io::Result<Process> {
        // This name holds even if a new build has replaced the file.
        let running = Some(PathBuf::from("/proc/self/exe")).filter(|it| it.exists());
        let mut command = Command::new(running.map_or_else(env::current_exe, Ok)?);
        #[cfg(unix)]
        {
            use std::os::unix::process::CommandExt;
            // Ctrl-C is for the parent, which would take the death of a child for a crash.
            command.arg0("relive").process_group(0);
        }
        command.arg(SERVE).stderr(Stdio::null());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = child.stdin.take().expect("it is piped");
        let mut output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, replies) = mpsc::channel();
        let process = Process {
            child,
            requests,
            replies,
            size: 0,
        };
        thread::Builder::new().spawn(move || {
            iter::from_fn(|| read(&mut output).ok()).try_for_each(|reply| sender.send(reply))
        })?;
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
