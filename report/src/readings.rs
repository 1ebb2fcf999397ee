//! How the verdict on a transformation depends on the model.

use anyhow::Result;
use relive_checker::Verdict;
use relive_spec::model::{Key, Model};

use super::story::setting;

/// The verdicts on one transformation under the built-in models, and under each model that differs
/// from the chosen one in a single key.
#[derive(Clone)]
pub(crate) struct Readings {
    pub(super) models: Vec<(Model, Verdict)>,
    variations: Vec<(Key, &'static str, Verdict)>,
}

impl Readings {
    /// `check_all` gives the verdict under each of some models, no two of which mean the same.
    pub(crate) fn of(
        chosen: &Model,
        found: &Verdict,
        check_all: impl FnOnce(&[Model]) -> Result<Vec<Verdict>>,
    ) -> Result<Readings> {
        let mut named = Model::built_in().to_vec();
        if !named.contains(chosen) {
            named.insert(0, chosen.clone());
        }
        let varied: Vec<_> = Key::all()
            .flat_map(|key| key.values().iter().map(move |&value| (key, value)))
            .filter(|&(key, value)| chosen.get(key) != value)
            .map(|(key, value)| {
                let mut model = chosen.clone();
                model.set(key, value).expect("a key takes its own values");
                (key, value, model)
            })
            .collect();

        let position = |models: &[Model], model: &Model| {
            let same = |other: &Model| other.differences(model).is_empty();
            models.iter().position(same)
        };
        let mut distinct = vec![chosen.clone()];
        for model in named.iter().chain(varied.iter().map(|(.., model)| model)) {
            if position(&distinct, model).is_none() {
                distinct.push(model.clone());
            }
        }
        let mut verdicts = vec![found.clone()];
        verdicts.extend(check_all(&distinct[1..])?);
        let verdict = |model: &Model| {
            verdicts[position(&distinct, model).expect("every model was listed")].clone()
        };
        let variations = varied.iter();
        Ok(Readings {
            models: named.iter().map(|m| (m.clone(), verdict(m))).collect(),
            variations: variations.map(|(k, v, m)| (*k, *v, verdict(m))).collect(),
        })
    }

    /// A sentence on the keys that decide the verdict. `code` marks up a setting.
    pub(super) fn deciding_keys(&self, found: &Verdict, code: fn(&str) -> String) -> String {
        let settled = |verdict: &Verdict| verdict.doubt().is_none();
        let variations = self.variations.iter();
        let flips: Vec<_> = variations
            .clone()
            .filter(|(.., verdict)| settled(verdict) && verdict.name() != found.name())
            .map(|(key, value, verdict)| {
                format!("{} with {}", verdict.name(), code(&setting(*key, value)))
            })
            .collect();
        let open = variations.filter(|(.., verdict)| !settled(verdict)).count();
        match (flips.is_empty(), open) {
            (false, _) => format!("The model decides this: it is {}.", flips.join(", and ")),
            (true, 0) => "No single key of the model changes this verdict.".to_owned(),
            (true, _) => format!(
                "No single key of the model was found to change this verdict; {open} of {} settings gave no verdict.",
                self.variations.len()
            ),
        }
    }
}
