//! The table of transformations by models.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use anyhow::Result;
use relive_spec::model::Model;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::escape::code_cell;
use super::text::verdict_style;
use super::{Checked, Counts, ReportFormat, html, markdown, printable};
use crate::defuse::Spelling;
use crate::output;
use crate::style::HEADING;

pub(crate) struct Matrix {
    pub(crate) models: Vec<Model>,
    pub(crate) rows: Vec<MatrixRow>,
    /// Whether to leave out the rows on which all models agree.
    pub(crate) only_changes: bool,
    /// How many files held nothing to check.
    pub(crate) skipped: usize,
    /// What the table shows, in a sentence.
    pub(crate) conclusion: Option<String>,
}

pub(crate) struct MatrixRow {
    pub(crate) title: String,
    pub(crate) description: String,
    /// One for each model.
    pub(crate) cells: Vec<Checked>,
}

impl MatrixRow {
    pub(super) fn changes(&self) -> bool {
        let mut pairs = self.cells.windows(2);
        pairs.any(|pair| pair[0].verdict().name() != pair[1].verdict().name())
    }
}

impl Matrix {
    pub(crate) fn cells(&self) -> impl Iterator<Item = &Checked> {
        self.rows.iter().flat_map(|row| &row.cells)
    }

    pub(super) fn shown_rows(&self) -> impl Iterator<Item = &MatrixRow> + Clone {
        (self.rows.iter()).filter(|row| !self.only_changes || row.changes())
    }

    fn counts(&self) -> Counts {
        Counts {
            skipped: self.skipped,
            ..self.cells().map(Checked::verdict).collect()
        }
    }

    pub(super) fn summary(&self) -> String {
        let changes = self.rows.iter().filter(|row| row.changes()).count();
        let (rows, counts) = (self.rows.len(), self.counts());
        let usual = || format!("The verdict depends on the model for {changes} of {rows}.");
        format!("{} {counts}", self.conclusion.clone().unwrap_or_else(usual))
    }

    pub(crate) fn print(&self, format: ReportFormat) -> Result<()> {
        match format {
            ReportFormat::Text => output::text(|out| self.write_text(out)),
            ReportFormat::Json => output::json(&self.to_json()),
            ReportFormat::Html => output::document(&html::matrix(self), Spelling::Markup),
            ReportFormat::Markdown => {
                let mut post = String::new();
                self.write_markdown(&mut post)?;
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

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let names: Vec<_> = self.models.iter().map(|it| printable(&it.name)).collect();
        let titles = self.shown_rows().map(|row| printable(&row.title).width());
        if let Some(first) = titles.max() {
            // Each cell pads the one before it, so that no line ends in spaces.
            let padding = |name: &str, used| name.width().max("refuted".len()) + 2 - used;
            let mut pad = first + 2;
            for name in &names {
                write!(out, "{:pad$}{HEADING}{name}{HEADING:#}", "")?;
                pad = padding(name, name.width());
            }
            for row in self.shown_rows() {
                let title = printable(&row.title);
                write!(out, "\n{title}")?;
                pad = first + 2 - title.width();
                for (name, cell) in names.iter().zip(&row.cells) {
                    let (verdict, style) = (cell.verdict().name(), verdict_style(cell.verdict()));
                    write!(out, "{:pad$}{style}{verdict}{style:#}", "")?;
                    pad = padding(name, verdict.len());
                }
            }
            writeln!(out, "\n")?;
        }
        writeln!(out, "{}", self.summary())
    }

    fn write_markdown(&self, out: &mut String) -> fmt::Result {
        write!(out, "| Transformation |")?;
        for model in &self.models {
            write!(out, " {} |", code_cell(&model.name))?;
        }
        writeln!(out, "\n|{}", " --- |".repeat(self.models.len() + 1))?;
        for row in self.shown_rows() {
            write!(out, "| {} |", code_cell(&row.title))?;
            for cell in &row.cells {
                write!(out, " {} |", markdown::verdict_cell(cell.verdict()))?;
            }
            writeln!(out)?;
        }
        writeln!(out)?;
        markdown::footer(out, &self.summary())
    }
}
