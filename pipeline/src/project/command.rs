//! Turns a build's command for gcc or clang into flags with which clang prints IR and writes no file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::Level;
use crate::llvm::clang::{Clang, Language};

/// In these lists, a name that ends in `*` stands for all that begin so.
///
/// Flags that take the next word as their value.
const TAKE_A_VALUE: &str = "-A -B -D -F -I -L -T -U -arch -gcc-toolchain -idirafter -iframework \
    -imacros -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after \
    -cxx-isystem -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -l -mllvm -target -u -x -z \
    --config --include --param --sysroot -Xassembler -Xclang -Xlinker -Xpreprocessor -Xarch_* \
    -o --output -MF -MJ -MQ -MT -aux-info -dependency-dot -dependency-file -dumpbase -dumpbase-ext \
    -dumpdir -gen-cdb-fragment-path -index-store-path -index-unit-output-path -module-dependency-dir \
    -serialize-diagnostics --serialize-diagnostics -specs -wrapper";

/// Flags that choose what is made, write or name a file, or load code into the compiler.
const DROPPED: &str = "-c -S -E -fsyntax-only -emit-* --precompile --analyze --compile --assemble \
    --preprocess -o* --output* -M* --dependencies --user-dependencies --write-* -dependency-* \
    -module-dependency-dir -fdeps-* -fmodule-output* -fmodule-mapper=* -save-temps* --save-temps* \
    -save-stats* --save-stats* -serialize-diagnostics --serialize-diagnostics -ftime-trace* \
    -ftime-report* -fproc-stat-report* -fsave-optimization-record* -foptimization-record-* -fopt-info* \
    -fdump-* -dump* -aux-info -fstack-usage -fcallgraph-info* -ftest-coverage --coverage -coverage \
    -gsplit-dwarf* -fthin-link-bitcode=* -ffat-lto-objects -fembed-bitcode* -gen-cdb-fragment-path \
    -index-* -fdiagnostics-* -fcolor-diagnostics -fcrash-diagnostics* -fplugin* -fpass-plugin=* \
    -specs* --specs* -wrapper -v -H -### -- -Wa,* -Wl,* -Xassembler -Xlinker";

/// The same for what `-Xclang` and `-Wp,` hand on. Those of the first list take the next word.
const INNER_DROPPED_WITH_VALUE: &str = "-o -MD -MMD -MF -MQ -MT -dependency-file -dependency-dot \
    -module-dependency-dir -header-include-file -serialize-diagnostic-file -diagnostic-log-file \
    -opt-record-file -split-dwarf-output -stack-usage-file -include-pch -load -plugin -add-plugin \
    -plugin-arg-*";
const INNER_DROPPED: &str = "-stats-file=* -coverage-notes-file=*";

/// What a command may name besides its own file, if it compiles several or also links.
const OTHER_INPUTS: &str = "o obj a so dylib s S";

/// What ends a command in a shell.
const OPERATORS: &str = "&& || ; | >* 2>*";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|name| match name.strip_suffix('*') {
            Some(start) => word.starts_with(start),
            None => word == name,
        })
}

/// How a build compiles one file.
#[derive(Clone, PartialEq)]
pub(crate) struct Compilation {
    folder: PathBuf,
    /// As the command spells it, which `__FILE__` shows.
    file: PathBuf,
    /// Each flag, with its value if that is another word.
    flags: Vec<Vec<String>>,
}

impl Compilation {
    /// Nothing, if the command in `words` does not compile `file` as C or C++.
    pub(super) fn new(
        words: &[String],
        file: &Path,
        folder: PathBuf,
    ) -> Result<Option<Compilation>> {
        let is_own = |word: &str| folder.join(word) == folder.join(file);
        let is_input = |word: &str| {
            let ending = Path::new(word).extension().unwrap_or_default();
            is_own(word)
                || Language::of(word.as_ref()).is_some()
                || is_in(OTHER_INPUTS, &ending.to_string_lossy())
        };
        // What comes before the compiler, such as `ccache` or `env A=b`, is no flag and no input either.
        let leading = words
            .iter()
            .take_while(|it| !it.starts_with('-') && !is_input(it));
        let (leading, rest) = words.split_at(leading.count());
        let mut rest = rest.iter().take_while(|word| !is_in(OPERATORS, word));

        let (mut flags, mut inner) = (Vec::new(), Vec::new());
        let (mut language, mut own_language) = (None, None);
        while let Some(word) = rest.next() {
            let value =
                is_in(TAKE_A_VALUE, word).then(|| rest.next().context("a flag lacks its value"));
            match (word.as_str(), value.transpose()?.map(String::as_str)) {
                ("-x", name) => language = name,
                (flag, None) if flag.starts_with("-x") => language = Some(&flag[2..]),
                ("-Xclang" | "-Xpreprocessor", value) => inner.extend(value),
                (flag, None) if flag.starts_with("-Xclang=") => inner.push(&flag[8..]),
                (flag, None) if flag.starts_with("-Wp,") => inner.extend(flag.split(',').skip(1)),
                // The driver would look for a precompiled header, which may be another compiler's.
                ("-include", Some(header)) => inner.extend(["-include", header]),
                (flag, _) if is_in(DROPPED, flag) => {}
                (input, None) if is_own(input) => own_language = Some(language),
                (input, None) if !input.starts_with('-') && is_input(input) => {}
                (flag, value) => flags.push([flag].into_iter().chain(value).map_into().collect()),
            }
        }
        let language = own_language.unwrap_or(language).filter(|it| *it != "none");
        let is_code = match language {
            Some(name) => is_in("c c++ c++-module cpp-output c++-cpp-output", name),
            None => Language::of(file).is_some() || is_module(file),
        };
        if !is_code || inner.contains(&"-emit-pch") {
            return Ok(None);
        }
        // Its flags may start with a slash, and so look like a program.
        let is_msvc = leading.iter().any(|word| name_of(word).1 == "cl");
        ensure!(!is_msvc, "the flags of MSVC are not supported");
        let compiler = leading.last().context("it names no compiler")?;
        flags.splice(..0, implied_by(compiler).into_iter().map(|flag| vec![flag]));
        flags.extend(language.map(|name| vec![format!("-x{name}")]));
        flags.extend(harmless(&inner).map(|flag| vec!["-Xclang".to_owned(), flag.to_owned()]));
        let file = file.to_owned();
        Ok(Some(Compilation {
            folder,
            file,
            flags,
        }))
    }

    /// The level that the last `-O` gives, among the file's flags and then the user's.
    pub(super) fn level(&self, later: &[String]) -> Level {
        let flags = self.flags.iter().map(|flag| &flag[0]).chain(later);
        let mut levels = flags.filter_map(|flag| Level::named(flag.strip_prefix("-O")?));
        levels.next_back().unwrap_or_default()
    }

    /// Compiles the file, without the flags of other compilers that clang turns out to refuse.
    pub(super) fn ir(&self, clang: &Clang, note: &mut dyn FnMut(String)) -> Result<String> {
        ensure!(
            self.folder.is_dir(),
            "cannot compile `{}`: there is no folder `{}`",
            self.file.display(),
            self.folder.display()
        );
        let mut flags = self.flags.clone();
        for flag in flags.iter().filter(|flag| flag[0] == "-mllvm") {
            note(format!(
                "`{}` reaches opt only through --opt-flag",
                flag.join(" ")
            ));
        }
        loop {
            // The build's compiler may have other ideas of what is worth a warning, or an error.
            let words = [
                flags.concat(),
                vec!["-w".to_owned(), "-Wno-everything".to_owned()],
            ]
            .concat();
            let error = match clang.compile(&self.file, &words, &self.folder) {
                Ok(ir) => return Ok(ir),
                Err(error) => error,
            };
            let refused: Vec<_> = flags
                .extract_if(.., |it| is_refused(&it[0], &error.message))
                .collect();
            if refused.is_empty() {
                return Err(error)
                    .with_context(|| format!("cannot compile `{}`", self.file.display()));
            }
            let refused = shell_words::join(refused.concat());
            note(format!(
                "compiled without `{refused}`, which clang does not take"
            ));
        }
    }
}

fn is_module(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "cppm")
}

/// The prefix and the driver in a name such as `aarch64-linux-gnu-g++-12`.
fn name_of(compiler: &str) -> (&str, &str) {
    let name = compiler.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.trim_end_matches(".exe");
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    name.rsplit_once('-').unwrap_or(("", name))
}

/// The flags that the name of a compiler stands for.
fn implied_by(compiler: &str) -> Vec<String> {
    let (prefix, driver) = name_of(compiler);
    let is_triple = prefix.contains('-') && is_in("cc c++ gcc g++ clang clang++", driver);
    let target = is_triple.then(|| format!("--target={prefix}"));
    let mode = driver
        .ends_with("++")
        .then(|| "--driver-mode=g++".to_owned());
    mode.into_iter().chain(target).collect()
}

/// The flags for the compiler proper, without those that write a file or load code.
fn harmless<'a>(flags: &[&'a str]) -> impl Iterator<Item = &'a str> {
    flags.iter().batching(|rest| {
        loop {
            let flag = *rest.next()?;
            if is_in(INNER_DROPPED_WITH_VALUE, flag) {
                // `-Xpreprocessor -MD` names its file only sometimes.
                let mut ahead = rest.clone();
                if flag.starts_with("-plugin-arg-")
                    || ahead.next().is_some_and(|it| !it.starts_with('-'))
                {
                    rest.next();
                }
            } else if !is_in(INNER_DROPPED, flag) && !is_in(DROPPED, flag) {
                return Some(flag);
            }
        }
    })
}

/// Whether the message of clang's driver says that it does not take `flag`.
fn is_refused(flag: &str, message: &str) -> bool {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let complaints = [
        format!("unknown argument: '{flag}'"),
        format!("unknown argument '{flag}'"),
        format!("unsupported option '{flag}'"),
        format!("unsupported option '{name}='"),
        format!("unsupported argument '{value}' to option '{name}='"),
        format!("invalid value '{value}' in '{flag}'"),
    ];
    complaints
        .iter()
        .any(|complaint| message.contains(complaint))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str, file: &str) -> Result<Option<Compilation>> {
        let words = shell_words::split(command).unwrap();
        Compilation::new(&words, file.as_ref(), "/build".into())
    }

    fn flags(command: &str) -> String {
        read(command, "a.c")
            .unwrap()
            .unwrap()
            .flags
            .concat()
            .join(" ")
    }

    #[test]
    fn nothing_that_names_an_output_is_kept() {
        for output in [
            "-c -o a.o",
            "-oa.o --output=a.o --output a.o",
            "-MD -MP -MT a.o -MF a.d -MMD -MFa.d -MJ a.json",
            "-Wp,-MMD,a.d -Wp,-MT,a.o",
            "-Xpreprocessor -MD -Xpreprocessor a.d",
            "-Xclang -dependency-file -Xclang a.d -Xclang=-stats-file=a.txt",
            "-save-temps=obj -ftime-trace -gsplit-dwarf --serialize-diagnostics a.dia",
            "-fmodule-output=a.pcm -fsave-optimization-record --coverage",
        ] {
            assert_eq!(
                flags(&format!("cc -DA {output} -I x a.c")),
                "-DA -I x",
                "{output}"
            );
        }
    }

    #[test]
    fn the_compiler_is_found_behind_launchers_and_its_name_counts() {
        assert_eq!(flags("env A=b ccache /usr/bin/gcc-12 a.c -O2"), "-O2");
        assert_eq!(
            flags("cd /build && distcc c++ -c a.c && mv a.o b.o"),
            "--driver-mode=g++"
        );
        assert_eq!(
            flags("arm-none-eabi-gcc -c /build/a.c"),
            "--target=arm-none-eabi"
        );
        assert_eq!(flags("musl-gcc b.c a.c main.o -lm"), "-lm");
        assert!(read("clang-cl-22 /c a.c", "a.c").is_err());
        assert!(read("", "a.c").is_err());
    }

    #[test]
    fn a_value_is_not_taken_for_an_input_or_a_flag() {
        assert_eq!(flags("cc -D -o -imacros b.c a.c"), "-D -o -imacros b.c");
        assert_eq!(
            flags("cc -Wp,-DA -Xclang -include-pch -Xclang h.pch -include h.h a.c"),
            "-Xclang -DA -Xclang -include -Xclang h.h"
        );
    }

    #[test]
    fn only_c_and_cxx_that_become_code_count() {
        let counts = |command, file| read(command, file).unwrap().is_some();

        assert!(counts("cc -x c++ a.inc -x none", "a.inc"));
        assert!(!counts("cc -c a.S", "a.S"));
        assert!(!counts("gfortran -c a.f90", "a.f90"));
        assert!(!counts("nvcc -x cu -c a.cpp", "a.cpp"));
        assert!(!counts("c++ -x c++-header -c pch.cxx", "pch.cxx"));
    }

    #[test]
    fn the_last_level_wins_and_none_is_o0() {
        let level = |flags: &str, later: &[String]| {
            let compilation = read(&format!("cc {flags} a.c"), "a.c");
            compilation.unwrap().unwrap().level(later)
        };

        assert_eq!(level("", &[]), Level::O0);
        assert_eq!(level("-O3 -Os -ObjC -Xlinker -O1", &[]), Level::Os);
        assert_eq!(level("-O", &[]), Level::O1);
        assert_eq!(level("-Ofast", &[]), Level::O3);
        assert_eq!(level("-O0", &["-O2".to_owned()]), Level::O2);
    }
}
