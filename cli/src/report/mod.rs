//! Results of checks, and their reports in every format.
//!
//! A command makes a [`Checked`] for each check, gathers them in a [`Report`] and prints that.

mod align;
mod escape;
mod html;
mod listing;
mod markdown;
mod matrix;
mod readings;
mod story;
mod svg;
pub(crate) mod text;
pub(crate) mod trace;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use relive_checker::{Counterexample, Outcome, Subject, Verdict};
use relive_litmus::Transformation;
use relive_spec::model::Model;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) use self::align::Detail;
pub(crate) use self::escape::{barred, code_span, printable, prose};
use self::listing::Listing;
pub(crate) use self::matrix::{Matrix, MatrixRow};
pub(crate) use self::readings::Readings;
use crate::defuse::Spelling;
use crate::input::Source;
use crate::output;
use crate::status::Status;

/// The formats of a [`Report`].
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    /// For a terminal
    Text,
    /// One object, for scripts
    Json,
    /// To paste into Discourse or GitHub
    Markdown,
    /// One self-contained page
    Html,
}

/// The result of one check.
#[derive(Clone)]
pub(crate) struct Checked {
    /// What was checked, without `@`.
    pub(crate) name: String,
    /// What headlines call it.
    pub(crate) title: String,
    pub(crate) model: Model,
    pub(crate) outcome: Outcome,
    /// The verdicts under other models, if they were asked for.
    pub(crate) readings: Option<Readings>,
    /// More keys of its JSON object.
    details: Map<String, Value>,
    /// The code of the source and of the target, for diffs and pictures.
    listings: Option<[Listing; 2]>,
}

impl Checked {
    pub(crate) fn new(name: impl Into<String>, model: &Model, outcome: Outcome) -> Checked {
        let name = name.into();
        Checked {
            title: name.clone(),
            name,
            model: model.clone(),
            outcome,
            readings: None,
            details: Map::new(),
            listings: None,
        }
    }

    pub(crate) fn titled(mut self, title: impl Into<String>) -> Checked {
        self.title = title.into();
        self
    }

    /// Adds a key to the JSON object, such as `pass`.
    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Checked {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    /// Keeps the code of both sides, so that Markdown can show a diff and HTML the CFGs.
    pub(crate) fn showing(mut self, source: Subject<'_>, target: Subject<'_>) -> Checked {
        let traces = self
            .counterexample()
            .map_or([&[][..]; 2], |found| [&found.source, &found.target]);
        self.listings = Some([
            Listing::new(source, traces[0]),
            Listing::new(target, traces[1]),
        ]);
        self
    }

    /// Like [`Checked::showing`], for the text of a litmus file, if there is one.
    pub(crate) fn showing_litmus(self, text: Option<&str>) -> Checked {
        let parsed = text.and_then(|text| Transformation::parse(text, &self.name).ok());
        match parsed.as_ref().and_then(|it| it.pairs().pop()) {
            Some(pair) => self.showing(pair.source, pair.target),
            None => self,
        }
    }

    pub(crate) fn verdict(&self) -> &Verdict {
        &self.outcome.verdict
    }

    pub(crate) fn counterexample(&self) -> Option<&Counterexample> {
        match self.verdict() {
            Verdict::Refuted { counterexample } => Some(counterexample),
            _ => None,
        }
    }

    /// Why the verdict is what it is, unless it is `proved`.
    pub(crate) fn reason(&self) -> Option<&str> {
        match self.verdict() {
            Verdict::Proved => None,
            Verdict::Refuted { counterexample } => Some(&counterexample.explanation),
            Verdict::Bounded { reason } | Verdict::Unknown { reason } => Some(reason),
        }
    }

    pub(crate) fn status(&self) -> Status {
        match self.verdict() {
            Verdict::Proved => Status::Success,
            Verdict::Refuted { .. } => Status::Refuted,
            Verdict::Bounded { .. } | Verdict::Unknown { .. } => Status::Inconclusive,
        }
    }

    /// The picture of this result, as a file of its own.
    pub(crate) fn to_svg(&self, detail: Detail) -> String {
        svg::document(self, detail)
    }
}

impl Serialize for Checked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Object<'a> {
            name: &'a str,
            model: &'a str,
            #[serde(flatten)]
            details: &'a Map<String, Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            kind: Option<&'static str>,
            #[serde(flatten)]
            outcome: &'a Outcome,
        }
        let object = Object {
            name: &self.name,
            model: &self.model.name,
            details: &self.details,
            kind: self.counterexample().map(|found| found.kind.name()),
            outcome: &self.outcome,
        };
        object.serialize(serializer)
    }
}

/// Something that was not checked.
#[derive(Clone, Serialize)]
pub(crate) struct Skipped {
    pub(crate) name: String,
    pub(crate) reason: String,
}

/// Something that a fragment leaves out, and what was taken in its place.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Assumed {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) message: String,
}

impl fmt::Display for Assumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

/// All that one command found.
#[derive(Default, Serialize)]
pub(crate) struct Report {
    /// The heading of a page, such as the names of the files.
    #[serde(skip)]
    pub(crate) title: String,
    /// Preformatted text with which a post or a page opens.
    #[serde(skip)]
    pub(crate) remarks: String,
    pub(crate) results: Vec<Checked>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) assumptions: Vec<Assumed>,
    /// The files that were read, which a post quotes so that its line numbers mean something.
    #[serde(skip)]
    pub(crate) inputs: Vec<Source>,
}

impl Report {
    pub(crate) fn status(&self) -> Status {
        self.results.iter().map(Checked::status).collect()
    }

    pub(crate) fn counts(&self) -> Counts {
        Counts {
            skipped: self.skipped.len(),
            ..self.results.iter().map(Checked::verdict).collect()
        }
    }

    pub(crate) fn print(&self, format: ReportFormat, detail: Detail) -> Result<()> {
        #[derive(Serialize)]
        struct Object<'a> {
            #[serde(flatten)]
            report: &'a Report,
            counts: Counts,
        }
        match format {
            ReportFormat::Text => output::text(|out| text::report(out, self, detail)),
            ReportFormat::Json => output::json(&Object {
                report: self,
                counts: self.counts(),
            }),
            ReportFormat::Markdown => {
                output::document(&markdown::report(self, detail), Spelling::Ir)
            }
            ReportFormat::Html => output::document(&html::report(self, detail), Spelling::Markup),
        }
    }
}

/// How many checks gave each verdict. It displays as the last line of a report.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub(crate) checked: usize,
    pub(crate) proved: usize,
    pub(crate) refuted: usize,
    pub(crate) bounded: usize,
    pub(crate) unknown: usize,
    pub(crate) skipped: usize,
}

impl Counts {
    /// The verdicts that occur, each with its count.
    fn by_verdict(self) -> impl Iterator<Item = (&'static str, usize)> {
        let all = [
            ("proved", self.proved),
            ("refuted", self.refuted),
            ("bounded", self.bounded),
            ("unknown", self.unknown),
        ];
        all.into_iter().filter(|&(_, count)| count > 0)
    }
}

impl<'a> FromIterator<&'a Verdict> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a Verdict>>(verdicts: I) -> Counts {
        let mut counts = Counts::default();
        for verdict in verdicts {
            counts.checked += 1;
            *match verdict {
                Verdict::Proved => &mut counts.proved,
                Verdict::Refuted { .. } => &mut counts.refuted,
                Verdict::Bounded { .. } => &mut counts.bounded,
                Verdict::Unknown { .. } => &mut counts.unknown,
            } += 1;
        }
        counts
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} checked", self.checked)?;
        for (index, (verdict, count)) in self.by_verdict().enumerate() {
            let separator = if index == 0 { ':' } else { ',' };
            write!(f, "{separator} {count} {verdict}")?;
        }
        write!(f, "; {} skipped", self.skipped)
    }
}

/// `relive 0.1.0`
const VERSION: &str = concat!("relive ", env!("CARGO_PKG_VERSION"));

/// The command that is running, quoted so that it can be pasted into a shell.
fn command_line() -> String {
    let words = std::env::args_os().skip(1);
    let words = words.map(|word| printable(&word.to_string_lossy()));
    format!("relive {}", shell_words::join(words))
}
