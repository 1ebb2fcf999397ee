//! The formats of reports, and printing in each.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use relive_pipeline::output::{self, Spelling};
use serde::Serialize;
use serde_json::json;

use crate::batch::Counts;
use crate::{Detail, Matrix, Report, html, markdown, svg, text};

/// The formats that every command has.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[allow(
    missing_docs,
    reason = "clap would print a comment as the help of its value"
)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints `object` as JSON, or lets `text` write.
    pub(crate) fn print(
        self,
        object: &impl Serialize,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self {
            Format::Text => output::text(text),
            Format::Json => output::json(object),
        }
    }
}

/// The formats of a [`Report`].
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    /// For a terminal
    Text,
    /// One object, for scripts
    Json,
    /// To paste into Discourse or GitHub
    Markdown,
    /// One self-contained page
    Html,
}

impl Report {
    /// Prints it on standard output.
    pub fn print(&self, format: ReportFormat, detail: Detail) -> Result<()> {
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

    /// Prints a picture of the first refutation, or else of the first result.
    pub fn print_svg(&self, detail: Detail) -> Result<()> {
        for assumed in &self.assumptions {
            output::note(format_args!("assumed: {assumed}"));
        }
        let refuted = self.results.iter().find(|it| it.counterexample().is_some());
        match refuted.or(self.results.first()) {
            Some(checked) => output::document(&svg::document(checked, detail), Spelling::Markup),
            None => Ok(()),
        }
    }
}

impl Matrix {
    /// Prints it on standard output.
    pub fn print(&self, format: ReportFormat) -> Result<()> {
        match format {
            ReportFormat::Text => output::text(|out| text::matrix(out, self)),
            ReportFormat::Json => output::json(&self.to_json()),
            ReportFormat::Html => output::document(&html::matrix(self), Spelling::Markup),
            ReportFormat::Markdown => {
                let mut post = String::new();
                markdown::matrix(&mut post, self)?;
                output::document(&post, Spelling::Ir)
            }
        }
    }

    fn to_json(&self) -> serde_json::Value {
        let models: Vec<_> = self.models.iter().map(|model| &model.name).collect();
        let changes = self.rows.iter().filter(|row| row.changes());
        json!({
            "models": models,
            "results": self.cells().collect::<Vec<_>>(),
            "changes": changes.map(|row| &row.title).collect::<Vec<_>>(),
            "counts": self.counts(),
            "summary": self.summary(),
        })
    }
}
