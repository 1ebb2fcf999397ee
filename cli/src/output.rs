//! Writes to standard output, standard error and files.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anstream::AutoStream;
use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

/// Lets `write` print a report, whose colours are kept only on a terminal and without `NO_COLOR`.
pub(crate) fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let colours = AutoStream::choice(&io::stdout());
    verbatim_stream(|buffer| {
        let mut out = AutoStream::new(buffer, colours);
        write(&mut out)?;
        out.flush()
    })
}

/// Prints text that is meant for another program, byte for byte.
pub(crate) fn verbatim(text: impl AsRef<[u8]>) -> Result<()> {
    verbatim_stream(|mut out| {
        out.write_all(text.as_ref())?;
        out.flush()
    })
}

/// Prints the one object that `--format json` promises.
pub(crate) fn json(object: &impl Serialize) -> Result<()> {
    verbatim_stream(|mut out| {
        serde_json::to_writer_pretty(&mut out, object)?;
        writeln!(out)?;
        out.flush()
    })
}

/// A reader that stops early, as `head` does, is no error: the exit status still gives the verdict.
fn verbatim_stream(write: impl FnOnce(Box<dyn Write>) -> io::Result<()>) -> Result<()> {
    match write(Box::new(BufWriter::with_capacity(1 << 16, io::stdout()))) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a line on standard error.
pub(crate) fn note(message: impl Display) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Replaces the file at `path`, so that a reader sees all of the old contents or all of the new.
pub(crate) fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace(path, contents.as_ref()).with_context(|| format!("cannot write `{}`", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = match fs::metadata(path) {
        // Renaming over a device, a pipe or a symbolic link would remove it.
        Ok(existing) if !existing.is_file() => return fs::write(path, contents),
        Ok(_) => fs::canonicalize(path)?,
        Err(_) => path.to_owned(),
    };
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(contents)?;
    file.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn writing_through_a_link_replaces_its_target_and_leaves_nothing_behind() {
        let directory = tempfile::tempdir().unwrap();
        let [target, link] = ["target", "link"].map(|name| directory.path().join(name));
        write_file(&target, "old").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        let reader_of_old = fs::File::open(&target).unwrap();

        write_file(&link, "new").unwrap();

        assert_eq!(io::read_to_string(reader_of_old).unwrap(), "old");
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
    }
}
