//! Mistakes in the comments of a litmus file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A directive that cannot be understood. It displays as one line, with its place.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct HeaderError {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) message: String,
    /// The line itself, and the culprit within it.
    pub(crate) text: String,
    pub(crate) span: Range<usize>,
}

impl HeaderError {
    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The error as a compiler would show it, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let snippet = Snippet::source(&self.text)
            .path(&self.file)
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let renderer = if styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[Level::ERROR.primary_title(&self.message).element(snippet)])
    }
}
