//! Whether `opt` reports its steps through our plugin, or by printing the whole module.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::llvm::{Plugin, Tool};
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

/// Stock `opt` prints the module some 250 times for each function. From this product of functions and
/// bytes, that takes about as long as to build the plugin.
const LARGE: usize = 1 << 20;

/// The plugin for one `opt`, built when the first run needs it.
pub(crate) struct Printing {
    wanted: PluginUse,
    plugin: OnceLock<Result<Plugin, String>>,
}

impl Printing {
    pub(crate) fn new(wanted: PluginUse) -> Self {
        let plugin = OnceLock::new();
        Printing { wanted, plugin }
    }

    /// The plugin, if `opt` is to have it for the module `text`. Whether it has been built before does
    /// not count, so that a command gives the same report each time.
    pub(super) fn plugin(&self, opt: &Tool, text: &str) -> Result<Option<Plugin>> {
        let definitions = text.lines().filter(|it| it.starts_with("define ")).count();
        let is_small = definitions.saturating_mul(text.len()) < LARGE;
        if self.wanted == PluginUse::Never || (self.wanted == PluginUse::Auto && is_small) {
            return Ok(None);
        }
        let plugin = self.plugin.get_or_init(|| {
            Plugin::for_opt(opt).map_err(|error| {
                let program = opt.program().display();
                let why = format!("cannot build the plugin for `{program}`: {error:#}");
                if self.wanted == PluginUse::Auto {
                    let remedy = "it needs a C++ compiler and LLVM's headers, as in llvm-N-dev";
                    output::note(format_args!(
                        "warning: {}\n  large modules are slow without it; {remedy}",
                        output::printable(why.lines().next().unwrap_or_default())
                    ));
                }
                why
            })
        });
        match plugin {
            Err(why) if self.wanted == PluginUse::Always => Err(anyhow!("{why}")),
            _ => Ok(plugin.clone().ok()),
        }
    }
}
