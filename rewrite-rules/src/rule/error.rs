//! Why a file of rules could not be read.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A mistake in a file of rules. It displays as one line, with its place.
#[derive(Clone, Debug)]
pub struct RuleError {
    message: String,
    path: PathBuf,
    excerpt: Option<(String, Range<usize>)>,
}

/// A mistake whose file is not yet known.
pub(super) struct Mistake(pub(super) String, pub(super) Range<usize>);

impl RuleError {
    pub(crate) fn in_file(path: &Path, message: impl fmt::Display) -> RuleError {
        RuleError {
            message: format!("`{}`: {message}", path.display()),
            path: path.to_owned(),
            excerpt: None,
        }
    }

    pub(super) fn at(path: &Path, text: &str, Mistake(message, span): Mistake) -> RuleError {
        RuleError {
            message,
            path: path.to_owned(),
            excerpt: Some((text.to_owned(), span)),
        }
    }

    /// The file and line of the mistake, unless it is about a whole file.
    pub fn location(&self) -> Option<(&Path, usize)> {
        let (text, span) = self.excerpt.as_ref()?;
        Some((&self.path, 1 + text[..span.start].matches('\n').count()))
    }

    /// The error as a compiler would show it, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let snippet = self.excerpt.as_ref().map(|(text, span)| {
            Snippet::source(text)
                .path(self.path.to_string_lossy())
                .annotation(AnnotationKind::Primary.span(span.clone()))
        });
        let renderer = if styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[Level::ERROR.primary_title(&self.message).elements(snippet)])
    }
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((path, line)) = self.location() {
            write!(f, "{}:{line}: ", path.display())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for RuleError {}
