//! The litmus tests on disk, one for each `EXPECT` line.

use std::path::Path;
use std::sync::LazyLock;

use relive_checker::{Options, Verdict};
use relive_ir::Module;
use relive_litmus::{Expected, Header, Transformation};
use relive_spec::Rule;
use relive_spec::model::Model;
use walkdir::WalkDir;

use crate::{litmus_folder, read};

#[derive(Clone)]
pub(crate) struct Litmus {
    pub path: String,
    pub model: Model,
    pub expected: Expected,
    pub illustrates: Vec<Rule>,
    pub sides: [Side; 2],
}

/// A function, and the module that defines it.
#[derive(Clone)]
pub(crate) struct Side {
    pub module: Module,
    pub function: String,
}

pub(crate) static CATALOGUE: LazyLock<Vec<Litmus>> = LazyLock::new(|| {
    let entries = WalkDir::new(litmus_folder("catalogue")).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension() == Some("ll".as_ref()));
    let tests: Vec<_> = files.flat_map(|path| tests_in(&path)).collect();
    assert!(tests.len() > 200, "the catalogue is missing");
    tests
});

fn tests_in(path: &Path) -> Vec<Litmus> {
    let text = std::fs::read_to_string(path).unwrap();
    let header = Header::parse(&text, path);
    let transformation = match header.source() {
        Some(source) => {
            Transformation::between(read(&std::fs::read_to_string(source).unwrap()), read(&text))
        }
        None => Transformation::parse(&text, "case.ll").unwrap(),
    };
    let mut pairs = transformation.pairs();
    pairs.retain(|pair| header.function().is_none_or(|name| name == pair.name()));
    // With several pairs, an `EXPECT` line is about them all.
    let [pair] = pairs[..] else {
        return Vec::new();
    };
    let sides = [pair.source, pair.target].map(|subject| Side {
        module: subject.module().clone(),
        function: subject.function().name.to_string(),
    });
    let name = path.strip_prefix(litmus_folder("catalogue")).unwrap();
    let tests = header.expectations().unwrap().into_iter().map(|it| Litmus {
        path: name.display().to_string(),
        model: it.model,
        expected: it.verdict,
        illustrates: header.rules().unwrap(),
        sides: sides.clone(),
    });
    tests.collect()
}

impl Side {
    /// Whether `target` refines this side.
    pub(crate) fn against(&self, target: &Side, options: &Options) -> Verdict {
        let [source, target] = [self, target]
            .map(|side| relive_checker::Subject::new(&side.module, &side.function).unwrap());
        relive_checker::check(source, target, options).verdict
    }
}

impl Litmus {
    pub(crate) fn check(&self, options: &Options) -> Verdict {
        self.sides[0].against(&self.sides[1], options)
    }
}
