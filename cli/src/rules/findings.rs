//! Runs the gate, and says what its results mean for each rule.

use anyhow::Result;
use relive_checker::Verdict;
use relive_rules::gate::{self, Compiler, Instances, Trial};
use relive_rules::{Claim, Rule};
use relive_spec::model::Model;

use crate::report::Checked;
use crate::runner::Limits;
use crate::status::Status;

/// All that the gate found out about one rule.
pub(crate) struct Row<'r> {
    pub(crate) rule: &'r Rule,
    /// One for each model.
    pub(crate) cells: Vec<Cell>,
    /// The runs of its pass.
    pub(crate) trials: Vec<Cell>,
    /// Why it can never fire.
    pub(crate) idle: Option<&'static str>,
    pub(crate) needless: Vec<&'r str>,
}

/// One verdict, and what was claimed.
pub(crate) struct Cell {
    pub(crate) checked: Checked,
    pub(crate) claim: Option<Claim>,
    /// What the verdict rests on, in words.
    pub(crate) evidence: String,
    /// The counterexample's litmus file.
    pub(crate) litmus: Option<String>,
    /// The name under which to save that.
    pub(crate) file_name: String,
    pub(crate) saved_as: Option<String>,
    /// What was found, if it is not what was claimed.
    complaint: &'static str,
}

/// Something that a rule's author has to look at.
pub(crate) struct Finding<'a> {
    pub(crate) status: Status,
    pub(crate) check: &'static str,
    pub(crate) message: String,
    pub(crate) cell: Option<&'a Cell>,
}

pub(crate) struct Gate<'a> {
    pub(crate) models: &'a [Model],
    pub(crate) limits: &'a Limits,
    pub(crate) instances: Instances,
    pub(crate) compiler: Option<Compiler>,
}

impl Gate<'_> {
    pub(crate) fn examine<'r>(&self, rule: &'r Rule) -> Result<Row<'r>> {
        let cells: Vec<_> = self
            .models
            .iter()
            .map(|model| self.verify(rule, model))
            .collect();
        let mut row = Row {
            rule,
            cells,
            trials: Vec::new(),
            idle: None,
            needless: Vec::new(),
        };
        let is_upheld = |cell: &&Cell| {
            cell.claim == Some(Claim::Sound) && *cell.checked.verdict() == Verdict::Proved
        };
        let upheld: Vec<_> = row
            .cells
            .iter()
            .filter(is_upheld)
            .map(|cell| self.limits.options(&cell.checked.model))
            .collect();
        // A rule that never fires may be undecided, because its contexts are always undefined.
        let is_unrefuted = |cell: &&Cell| {
            cell.claim == Some(Claim::Sound) && cell.checked.counterexample().is_none()
        };
        row.idle = (row.cells.iter().filter(is_unrefuted))
            .find_map(|cell| gate::why_idle(rule, &self.limits.options(&cell.checked.model)));
        if let Some((first, others)) = upheld.split_first().filter(|_| row.idle.is_none()) {
            row.needless = gate::needless_conditions(rule, first);
            // The library consults the built-in models itself.
            for options in others
                .iter()
                .filter(|options| !Model::built_in().contains(&options.model))
            {
                let also = gate::needless_conditions(rule, options);
                row.needless.retain(|condition| also.contains(condition));
            }
        }
        if let (Some(compiler), Some(model)) = (&self.compiler, self.models.first()) {
            let trials = compiler.try_rule(rule, &self.limits.options(model))?;
            row.trials = (1..)
                .zip(trials)
                .map(|(number, trial)| trial_cell(rule, model, number, trial))
                .collect();
        }
        Ok(row)
    }

    fn verify(&self, rule: &Rule, model: &Model) -> Cell {
        let found = gate::verify(rule, &self.instances, &self.limits.options(model));
        let claim = rule.claim(model);
        let litmus_programs = format!(
            "{} litmus program{}",
            found.instances,
            if found.instances == 1 { "" } else { "s" }
        );
        let evidence = match (&found.outcome.verdict, found.basis) {
            (Verdict::Proved, _) if found.instances == 0 => "all contexts".to_owned(),
            (Verdict::Proved, _) => format!("all contexts, and {litmus_programs}"),
            (Verdict::Bounded { .. }, _) => format!("only {litmus_programs}"),
            (Verdict::Refuted { counterexample }, gate::Basis::Instances) => {
                format!("{}, in a litmus program", counterexample.kind.name())
            }
            (Verdict::Refuted { counterexample }, _) => {
                format!("{}, in a generated context", counterexample.kind.name())
            }
            (Verdict::Unknown { .. }, _) => String::new(),
        };
        let checked = Checked::new(rule.name(), model, found.outcome)
            .with("claim", claim.map(claim_name))
            .with("basis", found.basis.name())
            .with("instances", found.instances);
        let model_name = model
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Cell {
            checked,
            claim,
            evidence,
            litmus: found.litmus,
            file_name: format!("{}.{model_name}.ll", rule.name()),
            saved_as: None,
            complaint: "is not sound",
        }
    }
}

fn trial_cell(rule: &Rule, model: &Model, number: usize, trial: Trial) -> Cell {
    let pipeline = rule.pipeline().unwrap_or_default();
    let evidence = match &trial.broken {
        Some(condition) => format!("`{pipeline}` on a program that breaks `{condition}`"),
        None => format!("`{pipeline}` on an instance of the rule"),
    };
    let checked = Checked::new(rule.name(), model, trial.outcome)
        .titled(&evidence)
        .with("basis", "opt")
        .with("pass", pipeline)
        .with("broken", trial.broken)
        .with("changed", trial.changed);
    Cell {
        checked,
        claim: Some(Claim::Sound),
        evidence,
        litmus: trial.litmus,
        file_name: format!("{}.opt-{number}.ll", rule.name()),
        saved_as: None,
        complaint: "has a pass that miscompiles",
    }
}

pub(crate) fn claim_name(claim: Claim) -> &'static str {
    match claim {
        Claim::Sound => "sound",
        Claim::Unsound => "unsound",
    }
}

impl Cell {
    /// `None` if nothing was claimed.
    pub(crate) fn status(&self) -> Option<Status> {
        Some(match (self.claim?, self.checked.verdict()) {
            (Claim::Sound, _) => self.checked.status(),
            (Claim::Unsound, Verdict::Refuted { .. }) => Status::Success,
            (Claim::Unsound, _) => Status::Refuted,
        })
    }

    fn finding(&self) -> Option<Finding<'_>> {
        let status = self.status().filter(|&status| status != Status::Success)?;
        let (model, verdict) = (&self.checked.model.name, self.checked.verdict().name());
        let (check, mut message) = match (self.claim?, status) {
            (Claim::Unsound, _) => (
                "not-refuted",
                format!("is marked unsound under {model}, but is {verdict}"),
            ),
            (Claim::Sound, Status::Refuted) => {
                ("refuted", format!("{} under {model}", self.complaint))
            }
            (Claim::Sound, _) => ("undecided", format!("is {verdict} under {model}")),
        };
        message.extend(self.checked.reason().map(|reason| format!(": {reason}")));
        Some(Finding {
            status,
            check,
            message,
            cell: Some(self),
        })
    }
}

impl Row<'_> {
    pub(crate) fn all_cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().chain(&self.trials)
    }

    /// Each message goes on from the rule's name.
    pub(crate) fn findings(&self) -> Vec<Finding<'_>> {
        let idle = self.idle.map(|why| Finding {
            status: Status::Refuted,
            check: "never-fires",
            message: format!("can never fire: {why}"),
            cell: None,
        });
        let needless = self.needless.iter().map(|condition| Finding {
            status: Status::Success,
            check: "needless-condition",
            message: format!("does not need `{condition}`"),
            cell: None,
        });
        idle.into_iter()
            .chain(self.all_cells().filter_map(Cell::finding))
            .chain(needless)
            .collect()
    }

    /// `None` if nothing was claimed under these models.
    pub(crate) fn status(&self) -> Option<Status> {
        let statuses = self.all_cells().filter_map(Cell::status);
        statuses.chain(self.idle.map(|_| Status::Refuted)).max()
    }
}
