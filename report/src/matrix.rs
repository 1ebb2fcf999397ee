//! The table of transformations by models.

use itertools::Itertools;
use relive_pipeline::Status;
use relive_spec::model::Model;

use crate::Checked;
use crate::batch::Counts;

/// Verdicts, with a row for each transformation and a column for each model.
pub struct Matrix {
    /// The columns.
    pub models: Vec<Model>,
    /// The rows.
    pub rows: Vec<MatrixRow>,
    /// Whether to leave out the rows on which all models agree.
    pub only_changes: bool,
    /// How many files held nothing to check.
    pub skipped: usize,
    /// What the table shows, in a sentence.
    pub conclusion: Option<String>,
}

/// One transformation, under each model.
pub struct MatrixRow {
    /// What the table calls it.
    pub title: String,
    /// What its author says of it.
    pub description: String,
    /// One for each model.
    pub cells: Vec<Checked>,
}

impl MatrixRow {
    pub(super) fn changes(&self) -> bool {
        let mut pairs = self.cells.windows(2);
        pairs.any(|pair| pair[0].verdict().name() != pair[1].verdict().name())
    }
}

impl Matrix {
    /// All the results, row by row.
    pub fn cells(&self) -> impl Iterator<Item = &Checked> {
        self.rows.iter().flat_map(|row| &row.cells)
    }

    pub(super) fn shown_rows(&self) -> impl Iterator<Item = &MatrixRow> + Clone {
        (self.rows.iter()).filter(|row| !self.only_changes || row.changes())
    }

    /// Takes the rows to be the steps of one compilation, and concludes which models allow them all.
    /// Gives the best that any one model says of the steps together.
    pub fn conclude_as_steps(&mut self) -> Status {
        let column = |index: usize| {
            self.rows
                .iter()
                .map(|row| row.cells[index].status())
                .collect::<Status>()
        };
        let best = (0..self.models.len())
            .map(column)
            .min()
            .unwrap_or(Status::Inconclusive);
        let allowing = self
            .models
            .iter()
            .enumerate()
            .filter(|&(index, _)| column(index) == Status::Success);
        let conclusion = match best {
            Status::Success => format!(
                "Every step is legal under {}.",
                allowing.map(|(_, model)| &model.name).join(", ")
            ),
            Status::Inconclusive => "No model was shown to allow every step.".to_owned(),
            _ if self.rows.iter().all(|row| {
                row.cells
                    .iter()
                    .any(|cell| cell.status() == Status::Success)
            }) =>
            {
                "Each step is legal under some model, but no model allows them all.".to_owned()
            }
            _ => "No model allows every step.".to_owned(),
        };
        self.conclusion = Some(conclusion);
        best
    }

    pub(crate) fn counts(&self) -> Counts {
        Counts::of(self.cells(), self.skipped)
    }

    pub(super) fn summary(&self) -> String {
        let changes = self.rows.iter().filter(|row| row.changes()).count();
        let (rows, counts) = (self.rows.len(), self.counts());
        let usual = || format!("The verdict depends on the model for {changes} of {rows}.");
        format!("{} {counts}", self.conclusion.clone().unwrap_or_else(usual))
    }
}
