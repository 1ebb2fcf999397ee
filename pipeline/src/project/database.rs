//! Reads a `compile_commands.json`.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::command::Compilation;
use super::{Contents, Level, Recipe, Unit, as_reported};

/// Response files may name others, and so themselves.
const MAX_RESPONSE_FILES: usize = 64;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub(super) fn read(path: &Path, clang_flags: &[String]) -> Result<Contents> {
    let text = fs::read_to_string(path)?;
    let entries: Vec<Entry> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .context("it is not a list of compile commands")?;
    let mut contents = Contents::default();
    for entry in entries {
        let folder = path::absolute(path.with_file_name("").join(".").join(&entry.directory))?;
        let file = as_reported(&folder.join(&entry.file));
        let compilation =
            words(&entry, &folder).and_then(|words| Compilation::new(&words, &entry.file, folder));
        let (level, recipe) = match compilation {
            Ok(Some(compilation)) => (compilation.level(clang_flags), Recipe::Clang(compilation)),
            Ok(None) => {
                let why = "left out, since its command compiles no C or C++ to code";
                contents.left_out.push((file, why.to_owned()));
                continue;
            }
            Err(error) => {
                let reason = format!("cannot use the command for `{}`: {error:#}", file.display());
                (Level::default(), Recipe::Refused(reason))
            }
        };
        contents.units.push(Unit {
            file,
            level,
            recipe,
        });
    }
    ensure!(
        !contents.units.is_empty(),
        "it has no command that compiles C or C++"
    );
    Ok(contents)
}

/// The command, with each response file in the place of its name.
fn words(entry: &Entry, folder: &Path) -> Result<Vec<String>> {
    let mut pending = match (&entry.arguments, &entry.command) {
        (Some(arguments), _) => arguments.clone(),
        (None, Some(command)) => shell_words::split(command)?,
        (None, None) => bail!("it has neither `arguments` nor `command`"),
    };
    pending.reverse();
    let (mut words, mut opened) = (Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some(file) = word.strip_prefix('@').map(|name| folder.join(name)) else {
            words.push(word);
            continue;
        };
        // CMake names one for each C++20 file, whether or not it uses modules, and writes it in the build.
        if word.ends_with(".modmap") && !file.exists() {
            continue;
        }
        opened += 1;
        ensure!(
            opened <= MAX_RESPONSE_FILES,
            "it names more than {MAX_RESPONSE_FILES} response files"
        );
        let failed = || format!("cannot read the response file `{}`", file.display());
        let text = fs::read_to_string(&file).with_context(failed)?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        pending.extend(
            shell_words::split(&text)
                .with_context(failed)?
                .into_iter()
                .rev(),
        );
    }
    Ok(words)
}
