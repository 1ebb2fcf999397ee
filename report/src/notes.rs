//! What commands say on standard error.

use anyhow::Result;
use relive_ir::Module;
use relive_pipeline::case::{Case, Skipped};
use relive_pipeline::input::Source;
use relive_pipeline::output::{self, printable};

use crate::escape::barred;
use crate::style::{BAD, DOUBTFUL, FAINT, HEADING};

/// Says why a command ended without a result.
pub fn error(error: &anyhow::Error) {
    let message = barred(&format!("{error:#}"));
    output::note(format_args!(
        "{BAD}error{BAD:#}{HEADING}: {message}{HEADING:#}"
    ));
}

/// Says that a result may be less than it seems. `detail` may be empty, and may quote input.
pub fn doubt(label: &str, detail: &str) {
    let colon = if detail.is_empty() { "" } else { ": " };
    output::note(format_args!(
        "{DOUBTFUL}{label}{DOUBTFUL:#}{colon}{}",
        printable(detail)
    ));
}

/// Says something in passing. `text` may quote input.
pub fn aside(text: &str) {
    output::note(format_args!("{FAINT}{}{FAINT:#}", printable(text)));
}

/// Says what is in no pair, for commands whose reports list only whole files.
pub fn gaps(case: &Case) {
    for Skipped { name, reason } in case.gaps() {
        doubt("not checked", &format!("{}: {name}: {reason}", case.file()));
    }
}

/// Parses `source`, and says what had to be assumed if it is a fragment.
pub fn parse(source: &Source) -> Result<Module> {
    let module = source.parse()?;
    for it in &module.assumptions {
        aside(&format!(
            "note: {}:{}: {}",
            source.name, it.line, it.message
        ));
    }
    Ok(module)
}
