//! Why a model could not be loaded.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Key, Model};

/// A mistake in a model's name or file. It displays as one line, with the place and the valid choices.
#[derive(Clone, Debug)]
pub struct ModelError {
    message: String,
    help: Option<String>,
    place: Option<Box<Place>>,
}

#[derive(Clone, Debug)]
struct Place {
    path: PathBuf,
    text: String,
    span: Range<usize>,
}

impl ModelError {
    pub(super) fn new(message: impl Into<String>) -> ModelError {
        ModelError {
            message: message.into(),
            help: None,
            place: None,
        }
    }

    pub(super) fn unknown_key<'a>(name: &str, valid: impl Iterator<Item = &'a str>) -> ModelError {
        ModelError::new(format!("unknown key `{name}`"))
            .with_help(format!("the keys are {}", list(valid)))
    }

    pub(super) fn bad_value(key: Key, value: &str) -> ModelError {
        let valid = key.values().iter().map(|value| key.toml_value(value));
        ModelError::new(format!("`{value}` is not a value of `{key}`"))
            .with_help(format!("the values are {}", list(valid)))
    }

    pub(super) fn unknown_model(name: &str, built_in: &[Model]) -> ModelError {
        let valid = list(built_in.iter().map(|model| &model.name));
        ModelError::new(format!("`{name}` is neither a built-in model nor a file"))
            .with_help(format!("the built-in models are {valid}"))
    }

    pub(super) fn with_help(mut self, help: impl Into<String>) -> ModelError {
        self.help = Some(help.into());
        self
    }

    /// Points at `span` of a file, unless the error already points into a file that this one extends.
    pub(super) fn at(mut self, path: &Path, text: &str, span: Range<usize>) -> ModelError {
        self.place.get_or_insert_with(|| {
            Box::new(Place {
                path: path.to_owned(),
                text: text.to_owned(),
                span,
            })
        });
        self
    }

    /// The file and line of the mistake, if it is in a file.
    pub fn location(&self) -> Option<(&Path, usize)> {
        let place = self.place.as_ref()?;
        let before = place.text.bytes().take(place.span.start);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        Some((&place.path, line))
    }

    /// The error as a compiler would show it, under the line at fault, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let snippet = self.place.as_ref().map(|place| {
            Snippet::source(&place.text)
                .path(place.path.to_string_lossy())
                .annotation(AnnotationKind::Primary.span(place.span.clone()))
        });
        let report = Level::ERROR
            .primary_title(&self.message)
            .elements(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if styled {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[report])
    }
}

fn list(items: impl Iterator<Item = impl fmt::Display>) -> String {
    let items: Vec<String> = items.map(|item| item.to_string()).collect();
    items.join(", ")
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((path, line)) = self.location() {
            write!(f, "{}:{line}: ", path.display())?;
        }
        f.write_str(&self.message)?;
        match &self.help {
            Some(help) => write!(f, "; {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for ModelError {}
