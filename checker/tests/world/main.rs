//! The closed world: what the table calls executed decides verdicts, and what it calls opaque blocks them.

mod executed;
mod kernel;
mod opaque;

use relive_checker::{Options, Subject, Verdict, check};
use relive_spec::model::Model;

fn verdict(source: Subject<'_>, target: Subject<'_>) -> Verdict {
    verdict_under(Model::langref(), source, target)
}

fn verdict_under(model: Model, source: Subject<'_>, target: Subject<'_>) -> Verdict {
    let mut options = Options::new(model);
    options.step_limit = Some(2_000_000);
    check(source, target, &options).verdict
}
