//! Errors that point into the user's text.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Why some text is not IR that can be read.
///
/// `Display` gives one line; [`ParseError::render`] also shows the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file_name: String,
    message: String,
    help: Option<&'static str>,
    place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    line: u32,
    column: u32,
    text: String,
    /// The culprit within `text`.
    span: Range<usize>,
}

/// An error before it is tied to a file.
#[derive(Debug)]
pub(crate) struct Fault {
    span: Option<Range<usize>>,
    message: String,
    help: Option<&'static str>,
}

impl Fault {
    pub(crate) fn at(span: Range<usize>, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            span: Some(span),
            message: message.into(),
            help: None,
        })
    }

    pub(crate) fn whole_file(message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            span: None,
            message: message.into(),
            help: None,
        })
    }

    pub(crate) fn help(mut self: Box<Self>, help: &'static str) -> Box<Self> {
        self.help = Some(help);
        self
    }

    pub(crate) fn in_file(self, text: &str, file_name: &str) -> ParseError {
        ParseError(Box::new(Details {
            file_name: file_name.to_owned(),
            message: self.message,
            help: self.help,
            place: self.span.map(|span| Place::new(text, span)),
        }))
    }
}

impl Place {
    fn new(text: &str, span: Range<usize>) -> Self {
        let boundary = |offset: usize| {
            (0..=offset)
                .rfind(|at| text.is_char_boundary(*at))
                .unwrap_or(0)
        };
        let (before, after) = text.split_at(boundary(span.start));
        let head = before.rsplit('\n').next().unwrap_or_default();
        let tail = after.lines().next().unwrap_or_default();
        let len = (boundary(span.end) - before.len()).min(tail.len());
        Self {
            line: before.matches('\n').count() as u32 + 1,
            column: head.chars().count() as u32 + 1,
            text: [head, tail].concat(),
            span: head.len()..head.len() + len,
        }
    }
}

impl ParseError {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line, counted from 1; 0 if the error is about the whole file.
    pub fn line(&self) -> u32 {
        self.0.place.as_ref().map_or(0, |place| place.line)
    }

    /// The column in characters, counted from 1; 0 if the error is about the whole file.
    pub fn column(&self) -> u32 {
        self.0.place.as_ref().map_or(0, |place| place.column)
    }

    /// The whole diagnostic, from `error:` on, with the source line and what to do next.
    pub fn render(&self, colored: bool) -> String {
        let Details {
            file_name,
            message,
            help,
            place,
        } = &*self.0;
        let group = Group::with_title(Level::ERROR.primary_title(message));
        let group = match place {
            Some(place) => group.element(
                Snippet::source(&place.text)
                    .path(file_name)
                    .line_start(place.line as usize)
                    .annotation(AnnotationKind::Primary.span(place.span.clone())),
            ),
            None => group.element(Origin::path(file_name)),
        };
        let renderer = if colored {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.file_name)?;
        if let Some(Place { line, column, .. }) = &self.0.place {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.0.message)?;
        self.0.help.map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for ParseError {}
