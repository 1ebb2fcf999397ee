//! Self-contained pages. They read well without scripts, which add stepping and filters.

mod result;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use relive_pipeline::output::printable;

use super::escape::printable_lines;
use super::origin::{VERSION, command_line};
use super::{Checked, Detail, Matrix, Report, svg};

/// Nothing is fetched, whatever a page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

fn page(title: &str, summary: &str, body: &Markup) -> String {
    let title = printable(title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) " - relive" }
                style { (PreEscaped(svg::STYLE)) (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { h1 { (title) } p.faint { (summary) } }
                main { (body) }
                footer.faint { "To reproduce with " (VERSION) ": " code { (command_line()) } }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.0 + "\n"
}

fn badge(verdict: &'static str) -> Markup {
    html! { span.badge.(verdict) { (verdict) } }
}

/// A list of the results, unless there is only one, then each counterexample.
pub(super) fn report(report: &Report, detail: Detail) -> String {
    let alone = report.results.len() == 1;
    let body = html! {
        @if !report.remarks.is_empty() { pre { span { (printable_lines(&report.remarks)) } } }
        @if report.results.len() > 1 { (overview(report)) }
        @for (index, checked) in report.results.iter().enumerate() {
            @if alone || checked.counterexample().is_some() {
                section id={ "result-" (index) } { (result::result(checked, detail)) }
            }
        }
        @if !report.assumptions.is_empty() {
            h2 { "Assumed" }
            ul { @for assumed in &report.assumptions { li { (printable(&assumed.to_string())) } } }
        }
        @if !report.skipped.is_empty() {
            h2 { "Skipped" }
            ul {
                @for skipped in &report.skipped {
                    li { code { (printable(&skipped.name)) } ": " (printable(&skipped.reason)) }
                }
            }
        }
        @for input in &report.inputs {
            details {
                summary { "Input: " code { (printable(&input.name)) } }
                pre.numbered {
                    @for line in printable_lines(&input.text).lines() { span { (line) "\n" } }
                }
            }
        }
    };
    page(&report.title, &report.counts().to_string(), &body)
}

fn overview(report: &Report) -> Markup {
    html! {
        p.filters hidden {
            @for (verdict, count) in report.counts().by_verdict() {
                label { input type="checkbox" checked value=(verdict); " " (count) " " (badge(verdict)) }
            }
        }
        div.scroll {
            table.overview {
                thead { tr { th { "Verdict" } th { "Check" } th { "Model" } th { "Why" } } }
                tbody {
                    @for (index, checked) in report.results.iter().enumerate() {
                        tr data-group=(checked.verdict().name()) {
                            td { (verdict_link(checked, index)) }
                            td { code { (printable(&checked.title)) } }
                            td { code { (printable(&checked.model.name)) } }
                            td {
                                (printable(checked.reason().unwrap_or_default()))
                                @for warning in &checked.outcome.warnings { " Warning: " (warning) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn verdict_link(checked: &Checked, index: usize) -> Markup {
    let badge = badge(checked.verdict().name());
    match checked.counterexample() {
        Some(_) => html! { a href={ "#result-" (index) } { (badge) } },
        None => badge,
    }
}

/// The table, in which each `refuted` links to its counterexample.
pub(super) fn matrix(matrix: &Matrix) -> String {
    // Most models refute a transformation in the same way, which is told once.
    let mut told: Vec<&Checked> = Vec::new();
    let rows: Vec<_> = (matrix.shown_rows())
        .map(|row| {
            let first = told.len();
            let cells = row.cells.iter().map(|cell| {
                let same = |other: &&Checked| other.verdict() == cell.verdict();
                let known = told[first..].iter().position(same).map(|at| first + at);
                let index = known.unwrap_or(told.len());
                if known.is_none() && cell.counterexample().is_some() {
                    told.push(cell);
                }
                html! { td title=[cell.reason().map(printable)] { (verdict_link(cell, index)) } }
            });
            (row, cells.collect::<Vec<_>>())
        })
        .collect();
    let body = html! {
        @if !matrix.only_changes {
            p.filters hidden {
                label { input type="checkbox" checked value="same"; " Show rows on which the models agree" }
            }
        }
        div.scroll {
            table.overview {
                thead {
                    tr {
                        th { "Transformation" }
                        @for model in &matrix.models {
                            th title=(printable(&model.description)) { (printable(&model.name)) }
                        }
                    }
                }
                tbody {
                    @for (row, cells) in rows {
                        tr data-group=(if row.changes() { "changes" } else { "same" }) {
                            td { code { (printable(&row.title)) } div.faint { (printable(&row.description)) } }
                            @for cell in cells { (cell) }
                        }
                    }
                }
            }
        }
        @for (index, checked) in told.iter().enumerate() {
            section.on-demand id={ "result-" (index) } { (result::result(checked, Detail::Brief)) }
        }
    };
    page("Transformations by models", &matrix.summary(), &body)
}
