//! Verdicts kept on disk, each under a hash of all that it depends on.
//!
//! A proof is kept under all that either function reaches, the users of the internal symbols among that, the target
//! and the module's flags. So it survives a change of local names, lines and debug info. Any other verdict is kept
//! under the text of both modules, unless a time-out may have cut it short.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::output;

pub(crate) struct Cache {
    folder: PathBuf,
    warning: Once,
}

impl Cache {
    /// The cache in `folder`, or else in the user's cache folder if there is one.
    pub(crate) fn open(folder: Option<&Path>) -> Result<Option<Cache>> {
        let default = || Some(dirs::cache_dir()?.join("relive"));
        let Some(folder) = folder.map(Path::to_owned).or_else(default) else {
            return Ok(None);
        };
        let build = relive_checker::build()
            .context("cannot read this program to key the cache; try --no-cache")?;
        Ok(Some(Cache {
            folder: folder.join(&build.to_hex()[..16]),
            warning: Once::new(),
        }))
    }

    fn path(&self, content: blake3::Hash) -> PathBuf {
        self.folder.join(&content.to_hex()[..32])
    }

    /// A damaged entry counts as missing.
    pub(super) fn get<T: DeserializeOwned>(&self, content: blake3::Hash) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(content)).ok()?).ok()
    }

    pub(super) fn put(&self, content: blake3::Hash, entry: &impl Serialize) {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec(entry)?)?;
            file.persist(self.path(content))?;
            Ok(())
        };
        if let Err(error) = write() {
            let folder = self.folder.display();
            let warn = || {
                output::note(format_args!(
                    "warning: cannot write to the cache `{folder}`: {error}"
                ))
            };
            self.warning.call_once(warn);
        }
    }
}
