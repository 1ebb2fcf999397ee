//! Verdicts kept on disk, by content, model and version.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};
use relive_checker::Options;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::output;

pub(crate) struct Cache {
    folder: PathBuf,
    /// All that a verdict depends on but the code.
    salt: blake3::Hasher,
    warning: Once,
}

impl Cache {
    /// The cache in `folder`, or else in the user's cache folder if there is one.
    pub(crate) fn open(folder: Option<&Path>, options: &Options) -> Result<Option<Cache>> {
        let default = || Some(dirs::cache_dir()?.join("relive"));
        let Some(folder) = folder.map(Path::to_owned).or_else(default) else {
            return Ok(None);
        };
        // Two builds with one version number may disagree, so the version is the program itself.
        let mut build = blake3::Hasher::new();
        let program = std::env::current_exe().and_then(File::open);
        let hashed = program.and_then(|program| build.update_reader(program).map(drop));
        hashed.context("cannot read this program to key the cache; try --no-cache")?;

        let mut model = options.model.clone();
        (model.name, model.description) = Default::default();
        let solver = relive_checker::z3_version();
        let mut salt = blake3::Hasher::new();
        salt.update(format!("{:?}", (model.to_toml(), options.step_limit, solver)).as_bytes());
        Ok(Some(Cache {
            folder: folder.join(&build.finalize().to_hex()[..16]),
            salt,
            warning: Once::new(),
        }))
    }

    fn path(&self, content: blake3::Hash) -> PathBuf {
        let mut key = self.salt.clone();
        key.update(content.as_bytes());
        self.folder.join(&key.finalize().to_hex()[..32])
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
