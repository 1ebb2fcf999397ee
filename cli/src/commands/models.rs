//! `relive models`.

use anyhow::Result;
use relive_pipeline::Status;
use relive_report::models;
use relive_spec::model::Model;

use crate::options::FormatOption;

const EXAMPLES: &str = "\
Examples:
  relive models                        list the built-in models
  relive models --keys                 list the questions that a model answers
  relive models tethered > mine.toml   start a model of your own
  relive models langref mine.toml      list the keys in which two models differ";

/// List the built-in models, print one as a file, or show how several differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Built-in models or TOML files
    #[arg(value_name = "NAME|FILE")]
    models: Vec<String>,
    /// List the keys of a model file, with their values
    #[arg(long, conflicts_with = "models")]
    keys: bool,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let named = args.models.iter().map(|name| Model::load(name));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    match args.keys {
        true => models::print_keys(args.format.format)?,
        false => models::print(&named, args.format.format)?,
    }
    Ok(Status::Success)
}
