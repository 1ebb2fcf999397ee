//! Mistakes in a user's files, as a compiler would show them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

/// A mistake in a model, a file of rules or the comments of a test, or in how one is named.
///
/// It displays as one line, with its place; [`Diagnostic::render`] also shows the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) file: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    first_line: usize,
    text: String,
    span: Range<usize>,
}

impl Diagnostic {
    /// A mistake that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic {
            message: message.into(),
            help: None,
            file: None,
            excerpt: None,
        }
    }

    /// Adds what to do next.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Points at `span` of `text`, which stands in `file` from `first_line` on. A mistake that has a
    /// place keeps it, since that may be in a file which this one includes.
    pub fn at(
        mut self,
        file: impl fmt::Display,
        first_line: usize,
        text: &str,
        span: Range<usize>,
    ) -> Self {
        if self.excerpt.is_none() {
            let text = text.to_owned();
            self.file = Some(file.to_string());
            self.excerpt = Some(Box::new(Excerpt {
                first_line,
                text,
                span,
            }));
        }
        self
    }

    /// The line, counted from 1, if the mistake has one.
    pub fn line(&self) -> Option<usize> {
        let excerpt = self.excerpt.as_ref()?;
        let before = excerpt.text.bytes().take(excerpt.span.start);
        Some(excerpt.first_line + before.filter(|&byte| byte == b'\n').count())
    }

    /// The whole diagnostic, from `error:` on, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let snippet = self.excerpt.as_ref().map(|it| {
            let snippet = Snippet::source(&it.text).path(self.file.as_deref());
            let culprit = AnnotationKind::Primary.span(it.span.clone());
            snippet.line_start(it.first_line).annotation(culprit)
        });
        let origin = self.file.as_ref().filter(|_| snippet.is_none());
        let report = (Level::ERROR.primary_title(&self.message).elements(snippet))
            .elements(origin.map(Origin::path))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        match styled {
            true => Renderer::styled().render(&[report]),
            false => Renderer::plain().render(&[report]),
        }
    }

    /// Writes the one line, in which the `column` is optional.
    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, column: Option<u32>) -> fmt::Result {
        if let Some(file) = &self.file {
            f.write_str(file)?;
            let mut numbers = self.line().into_iter().chain(column.map(|it| it as usize));
            numbers.try_for_each(|number| write!(f, ":{number}"))?;
            f.write_str(": ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, None)
    }
}

impl std::error::Error for Diagnostic {}
