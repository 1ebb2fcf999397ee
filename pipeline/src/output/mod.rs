//! Writes to standard output, standard error and files. The first two may be the log of a CI job,
//! so what goes there is [`defused`].

mod defuse;

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

pub use self::defuse::{Spelling, defused, printable};

/// Lets `write` print a report, whose colours are kept only on a terminal and without `NO_COLOR`.
pub fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = Vec::new();
    write(&mut out)?;
    let text =
        String::from_utf8(out).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into());
    match AutoStream::choice(&io::stdout()) {
        // This is several times as fast as stripping each piece as it is written.
        ColorChoice::Never => document(&String::from_iter(strip_str(&text)), Spelling::Ir),
        _ => document(&text, Spelling::Ir),
    }
}

/// Prints text that is meant for another program, in whose format `spelling` changes no meaning.
pub fn document(text: &str, spelling: Spelling) -> Result<()> {
    verbatim(defused(text, spelling).as_bytes())
}

/// Prints the one object that `--format json` promises.
pub fn json(object: &impl Serialize) -> Result<()> {
    document(
        &(serde_json::to_string_pretty(object)? + "\n"),
        Spelling::Json,
    )
}

/// Prints bytes as they are. They must quote no input, or be commands that we mean to give to CI.
pub fn verbatim(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        // A reader that stops early, as `head` does, is no error: the exit status still gives the verdict.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a line on standard error.
pub fn note(message: impl Display) {
    let message = message.to_string();
    // If standard error is closed, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{}", defused(&message, Spelling::Ir));
}

/// Makes the folder at `path`, with those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create `{}`", path.display()))
}

/// Replaces the file at `path`, so that a reader sees all of the old contents or all of the new.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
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
