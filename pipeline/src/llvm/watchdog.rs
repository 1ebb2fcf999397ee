//! Ends a tool, and all that it started, when its owner ends in any way.

use std::io;
use std::process::{Child, Command, Stdio};

/// A shell that waits for the end of its input, and then kills its process group.
///
/// The system closes that input even after SIGKILL, which no handler or destructor would see. The
/// group also holds the real `opt` behind a wrapper script.
#[derive(Debug)]
pub(super) struct Watchdog(Child);

impl Watchdog {
    /// Watches whatever `command` goes on to start. Only Unix has process groups.
    pub(super) fn over(command: &mut Command) -> io::Result<Option<Watchdog>> {
        #[cfg(unix)]
        {
            use std::os::unix::process::CommandExt;
            let shell = Command::new("/bin/sh")
                .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            let watchdog = Watchdog(shell);
            command.process_group(i32::try_from(watchdog.0.id()).map_err(io::Error::other)?);
            Ok(Some(watchdog))
        }
        #[cfg(not(unix))]
        Ok(None)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.0.wait();
    }
}
