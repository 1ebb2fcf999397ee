//! The result of one check.

use anyhow::Result;
use relive_checker::{Counterexample, Outcome, Subject, Verdict};
use relive_litmus::Transformation;
use relive_pipeline::Status;
use relive_spec::model::Model;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::listing::Listing;
use crate::readings::Readings;

/// The result of one check.
#[derive(Clone)]
pub struct Checked {
    /// What was checked, without `@`.
    pub name: String,
    /// What headlines call it.
    pub title: String,
    /// The model that it was checked under.
    pub model: Model,
    /// The verdict, with its warnings and its cost.
    pub outcome: Outcome,
    /// The verdicts under other models, if they were asked for.
    pub(crate) readings: Option<Readings>,
    /// More keys of its JSON object.
    details: Map<String, Value>,
    /// The code of the source and of the target, for diffs and pictures.
    pub(crate) listings: Option<[Listing; 2]>,
}

impl Checked {
    /// A result that goes by its `name`.
    pub fn new(name: impl Into<String>, model: &Model, outcome: Outcome) -> Checked {
        let name = name.into();
        Checked {
            title: name.clone(),
            name,
            model: model.clone(),
            outcome,
            readings: None,
            details: Map::new(),
            listings: None,
        }
    }

    /// Gives it another title.
    pub fn titled(mut self, title: impl Into<String>) -> Checked {
        self.title = title.into();
        self
    }

    /// Adds a key to the JSON object, such as `pass`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Checked {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    /// Keeps the code of both sides, so that Markdown can show a diff and HTML the CFGs.
    pub fn showing(mut self, source: Subject<'_>, target: Subject<'_>) -> Checked {
        let traces = self
            .counterexample()
            .map_or([&[][..]; 2], |found| [&found.source, &found.target]);
        self.listings = Some([
            Listing::new(source, traces[0]),
            Listing::new(target, traces[1]),
        ]);
        self
    }

    /// Like [`Checked::showing`], for the text of a litmus file, if there is one.
    pub fn showing_litmus(self, text: Option<&str>) -> Checked {
        let parsed = text.and_then(|text| Transformation::parse(text, &self.name).ok());
        match parsed.as_ref().and_then(|it| it.pairs().pop()) {
            Some(pair) => self.showing(pair.source, pair.target),
            None => self,
        }
    }

    /// Its verdict.
    pub fn verdict(&self) -> &Verdict {
        &self.outcome.verdict
    }

    /// The counterexample, if it is refuted.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        match self.verdict() {
            Verdict::Refuted { counterexample } => Some(counterexample),
            _ => None,
        }
    }

    /// Why the verdict is what it is, unless it is `proved`.
    pub fn reason(&self) -> Option<&str> {
        match self.verdict() {
            Verdict::Proved => None,
            Verdict::Refuted { counterexample } => Some(&counterexample.explanation),
            Verdict::Bounded { reason } | Verdict::Unknown { reason } => Some(reason),
        }
    }

    /// What its verdict makes of the exit status.
    pub fn status(&self) -> Status {
        self.verdict().into()
    }

    /// Adds the verdicts under other models. `check_all` gives one for each model that it is given.
    pub fn add_readings(
        &mut self,
        check_all: impl FnOnce(&[Model]) -> Result<Vec<Verdict>>,
    ) -> Result<()> {
        self.readings = Some(Readings::of(&self.model, self.verdict(), check_all)?);
        Ok(())
    }
}

impl Serialize for Checked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Object<'a> {
            name: &'a str,
            model: &'a str,
            #[serde(flatten)]
            details: &'a Map<String, Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            kind: Option<&'static str>,
            #[serde(flatten)]
            outcome: &'a Outcome,
        }
        let object = Object {
            name: &self.name,
            model: &self.model.name,
            details: &self.details,
            kind: self.counterexample().map(|found| found.kind.name()),
            outcome: &self.outcome,
        };
        object.serialize(serializer)
    }
}
