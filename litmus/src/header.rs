//! The comments of a litmus file: its description and its directives.

use std::fmt;
use std::path::{Path, PathBuf};

use relive_ir::Diagnostic;
use relive_spec::Rule;
use relive_spec::model::Model;

/// The version of the format, which a file may state as `; LITMUS: 1`.
pub(crate) const VERSION: &str = "1";

pub(crate) const KEYWORDS: [&str; 5] = ["EXPECT", "SOURCE", "FUNCTION", "ILLUSTRATES", "LITMUS"];

/// What the comments of a litmus file say. A directive is checked when it is asked for.
#[derive(Clone, Debug)]
pub struct Header<'a> {
    path: &'a Path,
    description: Vec<&'a str>,
    directives: Vec<Directive<'a>>,
}

/// One `; EXPECT: <model> <verdict>`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expectation {
    /// A built-in model, or the one in a file beside the test.
    pub model: Model,
    /// The verdict that it should give.
    pub verdict: Expected,
    /// The line, counted from 1.
    pub line: usize,
}

/// The verdicts that a test may expect. It cannot expect the lack of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// The target refines the source.
    Proved,
    /// It does not.
    Refuted,
}

impl Expected {
    /// `proved` or `refuted`.
    pub fn name(self) -> &'static str {
        match self {
            Expected::Proved => "proved",
            Expected::Refuted => "refuted",
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Debug)]
struct Directive<'a> {
    keyword: &'static str,
    /// `None` if the keyword is misspelt, as in `EXPECTED:`, or lacks its colon.
    value: Option<&'a str>,
    line: usize,
    text: &'a str,
}

impl<'a> Header<'a> {
    /// Finds the comments in `text`. Errors name `path`, and other files are relative to it.
    pub fn parse(text: &'a str, path: &'a Path) -> Header<'a> {
        let mut header = Header {
            path,
            description: Vec::new(),
            directives: Vec::new(),
        };
        let line_break = if text.contains('\n') { '\n' } else { '\r' };
        let mut in_description = true;
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}');
        // A stray CR starts no new line, but ends a comment.
        let lines = text
            .split(line_break)
            .enumerate()
            .flat_map(|(index, line)| {
                let parts = line.trim_end_matches('\r').split('\r');
                parts.map(move |part| (index, part))
            });
        for (index, text) in lines {
            let text = text.trim_matches(is_blank);
            let Some(comment) = text.strip_prefix(';') else {
                let is_preamble = text.is_empty() || text.starts_with("```");
                in_description &= is_preamble && header.description.is_empty();
                continue;
            };
            let comment = comment.trim_start_matches(';').trim();
            if let Some((keyword, value)) = directive(comment) {
                in_description &= header.description.is_empty();
                header.directives.push(Directive {
                    keyword,
                    value,
                    line: index + 1,
                    text,
                });
            } else if in_description {
                header.description.push(comment);
            }
        }
        header
    }

    /// The comment with which the file opens, as one paragraph.
    pub fn description(&self) -> String {
        self.description.join(" ").trim().to_owned()
    }

    /// The `EXPECT` lines, with their models loaded.
    pub fn expectations(&self) -> Result<Vec<Expectation>, Diagnostic> {
        for stated in self.all("LITMUS") {
            if stated.value != Some(VERSION) {
                let message = format!("this relive reads version {VERSION} of the litmus format");
                return Err(self.error(stated, stated.text, message));
            }
        }
        self.all("EXPECT").map(|it| self.expectation(it)).collect()
    }

    /// The file that `SOURCE` names. It holds the source, and this file only the target.
    pub fn source(&self) -> Option<PathBuf> {
        let name = self.all("SOURCE").find_map(|it| it.value)?;
        Some(self.directory().join(name))
    }

    /// The one function to check, if `FUNCTION` names it.
    pub fn function(&self) -> Option<&'a str> {
        self.all("FUNCTION").find_map(|it| it.value)
    }

    /// The rules of the semantics that `ILLUSTRATES` lines name.
    pub fn rules(&self) -> Result<Vec<Rule>, Diagnostic> {
        let rule = |directive: &Directive<'_>| {
            let name = directive.value.unwrap_or(directive.text);
            let unknown = || self.error(directive, name, format!("there is no rule `{name}`"));
            Rule::named(name).ok_or_else(unknown)
        };
        self.all("ILLUSTRATES").map(rule).collect()
    }

    fn all(&self, keyword: &str) -> impl Iterator<Item = &Directive<'a>> {
        (self.directives.iter()).filter(move |directive| directive.keyword == keyword)
    }

    fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn expectation(&self, directive: &Directive<'_>) -> Result<Expectation, Diagnostic> {
        let words = (directive.value).and_then(|value| value.rsplit_once(char::is_whitespace));
        let Some((model, verdict)) = words else {
            let message = "expected `; EXPECT: <model> <proved|refuted>`";
            return Err(self.error(directive, directive.text, message.to_owned()));
        };
        let verdict = match verdict {
            "proved" => Expected::Proved,
            "refuted" => Expected::Refuted,
            other => {
                let message = format!("a test expects `proved` or `refuted`, not `{other}`");
                return Err(self.error(directive, other, message));
            }
        };
        let name = model.trim();
        let model = Model::load_relative_to(name, self.directory())
            .map_err(|error| self.error(directive, name, error.to_string()))?;
        Ok(Expectation {
            model,
            verdict,
            line: directive.line,
        })
    }

    fn error(&self, directive: &Directive<'_>, culprit: &str, message: String) -> Diagnostic {
        let start = directive.text.rfind(culprit).unwrap_or(0);
        let span = start..start + culprit.len();
        Diagnostic::new(message).at(self.path.display(), directive.line, directive.text, span)
    }
}

/// An expectation that is nearly right counts as one, so that it is reported and not passed over.
fn directive(comment: &str) -> Option<(&'static str, Option<&str>)> {
    if let Some((word, value)) = comment.split_once(':') {
        let word = word.trim_end();
        let is_expect = word.eq_ignore_ascii_case("EXPECT");
        let word = if is_expect { "EXPECT" } else { word };
        if let Some(keyword) = KEYWORDS.into_iter().find(|&keyword| keyword == word) {
            return Some((keyword, Some(value.trim())));
        }
    }
    let words: Vec<_> = comment.split_whitespace().collect();
    let looks_like_one = matches!(
        words[..],
        [first, _, "proved" | "refuted"] if first.ends_with(':') && first == first.to_uppercase()
    );
    (comment.starts_with("EXPECT") || looks_like_one).then_some(("EXPECT", None))
}
