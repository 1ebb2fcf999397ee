//! Findings as a post or a page.

use std::path::Path;

use relive_pipeline::case::Case;
use relive_pipeline::llvm::ClangChoice;
use relive_pipeline::passes::{Findings, Record};

use super::summary;
use crate::{Checked, Report};

pub(super) fn report(findings: &Findings, remarks: String) -> Report {
    let model = findings.settings.model();
    let mut report = Report {
        title: match findings.files.as_slice() {
            [file] => format!("The steps of opt on {file}"),
            files => format!("The steps of opt on {} files", files.len()),
        },
        remarks,
        ..Report::default()
    };
    for record in &findings.results {
        let checked = Checked::new(&record.name, &model, record.outcome.clone());
        let mut checked = checked.titled(summary::place(record));
        if let Some(case) = saved_refutation(record) {
            if let Some(pair) = case.pairs().first() {
                checked = checked.showing(pair.source, pair.target);
            }
            checked.title += &format!(", saved as {}", case.file());
            report.inputs.extend(case.files);
        }
        report.results.push(checked);
    }
    report
}

/// The file whose lines the counterexample cites. After `relive merge` it may be on another machine.
fn saved_refutation(record: &Record) -> Option<Case> {
    let path = record.saved.as_ref().filter(|_| record.kind.is_some())?;
    Case::read(Path::new(path), None, None, &ClangChoice::default()).ok()
}
