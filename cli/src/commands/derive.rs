//! `relive derive`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use relive_checker::Subject;
use relive_rules::search::{Derivation, NoChain, Step};
use serde_json::json;

use crate::case::Case;
use crate::input::Source;
use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::{Checked, Detail, printable, text};
use crate::rules::{SearchOptions, chain};
use crate::status::Status;
use crate::style::{DOUBTFUL, GOOD};

const EXAMPLES: &str = "\
Examples:
  relive derive step.ll                        a chain from @src to @tgt
  relive derive step.ll --rules mine.rules     with your own rules
  relive derive step.ll --model poison-store   with the rules that another model allows";

/// Find a chain of verified rules from @src to @tgt
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A litmus file or a diff; `-` for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The function, if the file has several pairs
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let (catalogue, model) = (args.search.catalogue()?, args.search.model.load()?);
    let case = Case::from_file(Source::read(&args.file)?, args.function.as_deref())?;
    let pair = match case.pairs()[..] {
        [pair] => pair,
        [] => bail!("`{}` has no @src and @tgt", printable(&case.files[0].name)),
        _ => bail!(
            "`{}` has several pairs; choose one with --function",
            printable(&case.files[0].name)
        ),
    };
    let Derivation { outcome, chain, .. } = args
        .search
        .run(&catalogue, |search| search.derive(pair.source, pair.target))?;
    let report = Report {
        source: pair.source,
        checked: Checked::new(pair.name(), &model, outcome),
        chain,
    };
    match args.format.format {
        Format::Json => output::json(&report.to_json()),
        Format::Text => output::text(|out| report.write(out)),
    }?;
    Ok(match report.chain {
        Ok(_) => Status::Success,
        Err(_) => report.checked.status().max(Status::Inconclusive),
    })
}

struct Report<'a> {
    source: Subject<'a>,
    checked: Checked,
    chain: Result<Vec<Step<'a>>, NoChain>,
}

impl Report<'_> {
    fn to_json(&self) -> serde_json::Value {
        let steps = self.chain.iter().flatten();
        let steps: Vec<_> = steps.map(|it| chain::to_json(it, self.source)).collect();
        let mut object = json!({
            "steps": steps, "found": self.chain.is_ok(), "model": self.checked.model.name,
            "results": [self.checked],
        });
        if let Err(why) = &self.chain {
            object["reason"] = why.to_string().into();
        }
        if let Err(NoChain::NotFound { stop, size }) = self.chain {
            object["search"] = chain::size_to_json(stop, size);
        }
        object
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let model = printable(&self.checked.model.name);
        if let Ok(steps) = &self.chain {
            chain::write(out, self.source, steps.iter().map(|it| (it, String::new())))?;
        }
        text::result(out, &self.checked, Detail::Brief)?;
        match &self.chain {
            Ok(steps) if steps.is_empty() => writeln!(
                out,
                "{GOOD}derived{GOOD:#} in no steps: the two differ only in names and layout"
            ),
            Ok(steps) => {
                let (count, plural) = (steps.len(), if steps.len() == 1 { "" } else { "s" });
                writeln!(
                    out,
                    "{GOOD}derived{GOOD:#} in {count} step{plural}, replayed; each rule is proved under {model}"
                )
            }
            Err(NoChain::Refuted) => writeln!(out, "So no chain of sound rules can exist."),
            Err(NoChain::NotFound { stop, size }) => writeln!(
                out,
                "{DOUBTFUL}no chain{DOUBTFUL:#} under {model}. {}",
                chain::why_stopped(*stop, *size)
            ),
            Err(why) => {
                let why = printable(&why.to_string());
                writeln!(out, "{DOUBTFUL}no chain{DOUBTFUL:#}: {why}")
            }
        }
    }
}
