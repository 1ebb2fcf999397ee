//! One check's hold on Z3, which it lets go of when its time or memory is up.
//!
//! Z3 looks at its own limits only now and then: it can spend a minute and gigabytes on turning
//! divisions into gates. So it never runs on the thread of the check.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::process::Process;
use super::server::{Reply, Request, Server};
use crate::allowance;
use crate::budget::Exhausted;

/// How often the memory of a busy Z3 is looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// An idle Z3, with the context of this check.
pub(super) struct Session(Option<Host>);

/// Dropping a host kills a process, and leaves a thread to end by itself.
enum Host {
    Process(Process),
    Thread(Server, Receiver<Reply>),
}

impl Session {
    pub(super) fn open() -> Result<Session, Exhausted> {
        let host = match Process::take() {
            Some(process) => Host::Process(process),
            None => {
                let (sender, replies) = mpsc::channel();
                let server = Server::start(move |reply| drop(sender.send(reply)));
                Host::Thread(server.map_err(|_| Exhausted::Memory)?, replies)
            }
        };
        Ok(Session(Some(host)))
    }

    pub(super) fn ask(mut self, request: Request) -> Result<(Session, Reply), Exhausted> {
        let mut host = self.0.take().expect("only this and `drop` take the host");
        host.send(request).ok_or(Exhausted::Solver)?;
        let reply = host.wait()?;
        Ok((Session(Some(host)), reply))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        match self.0.take() {
            Some(Host::Process(process)) => process.put_back(),
            Some(Host::Thread(server, _)) => server.finish(),
            None => {}
        }
    }
}

impl Host {
    fn send(&mut self, request: Request) -> Option<()> {
        match self {
            Host::Process(process) => process.send(request).ok(),
            Host::Thread(server, _) => {
                let timeout = allowance::time_left();
                server.requests.send(Request { timeout, ..request }).ok()
            }
        }
    }

    fn wait(&mut self) -> Result<Reply, Exhausted> {
        loop {
            let (Host::Process(Process { replies, .. }) | Host::Thread(_, replies)) = self;
            match replies.recv_timeout(WATCH_INTERVAL) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(Exhausted::Solver),
                Err(RecvTimeoutError::Timeout) => allowance::remains()?,
            }
            if let Host::Process(process) = self
                && process.measure() > allowance::bytes_left()
            {
                return Err(Exhausted::Memory);
            }
        }
    }
}
