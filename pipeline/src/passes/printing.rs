//! Whether `opt` reports its steps through our plugin, or by printing the whole module.

use std::sync::{Once, OnceLock};

use anyhow::{Result, bail};

use super::Selection;
use crate::llvm::{Opt, Plugin, Tool};
use crate::output;

/// When to load the plugin.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[allow(
    missing_docs,
    reason = "clap would print a comment as the help of its value"
)]
pub enum PluginUse {
    Auto,
    Always,
    Never,
}

/// Stock `opt` prints the module some 250 times for each function, and so takes about a microsecond for
/// each function and byte. From this product on, that is ten times what the passes take.
const LARGE: usize = 1 << 18;

/// From this product on, a run without the plugin is slow enough to warn of.
const SLOW: usize = 1 << 23;

/// The plugin for one `opt`, built when the first run needs it.
pub(crate) struct Printing {
    wanted: PluginUse,
    plugin: OnceLock<Result<Plugin, String>>,
    warning: Once,
}

impl Printing {
    pub(crate) fn new(wanted: PluginUse) -> Self {
        Printing {
            wanted,
            plugin: OnceLock::new(),
            warning: Once::new(),
        }
    }

    /// `opt`, set to report on the module `text`. Whether the plugin has been built before does not
    /// count, so that a command gives the same report each time.
    pub(super) fn opt(&self, opt: Tool, text: &str, selection: &Selection) -> Result<Opt> {
        let definitions = text.lines().filter(|it| it.starts_with("define ")).count();
        let size = definitions.saturating_mul(text.len());
        if self.wanted == PluginUse::Always || (self.wanted == PluginUse::Auto && size >= LARGE) {
            match self.plugin(&opt) {
                Ok(plugin) => return Ok(Opt::new(opt).with_plugin(plugin.clone())),
                Err(why) if self.wanted == PluginUse::Always => bail!("{why}"),
                Err(why) if size >= SLOW => self.warning.call_once(|| warn(why)),
                Err(_) => {}
            }
        }
        // A filter on passes needs the exact name of each, and so every dump.
        let may_skip = size >= LARGE && selection.only_passes.is_empty();
        let names = selection.functions.iter().filter(|_| may_skip);
        Ok(Opt::new(opt).watching(names.map(|it| it.trim_start_matches('@'))))
    }

    fn plugin(&self, opt: &Tool) -> &Result<Plugin, String> {
        let program = opt.program().display();
        let explain = |error| format!("cannot build the plugin for `{program}`: {error:#}");
        (self.plugin).get_or_init(|| Plugin::for_opt(opt).map_err(explain))
    }
}

fn warn(why: &str) {
    let why = output::printable(why.lines().next().unwrap_or_default());
    output::note(format_args!("warning: {why}"));
    output::note(
        "  so large modules are slow: install llvm-N-dev and a C++ compiler, or name a --function",
    );
}
