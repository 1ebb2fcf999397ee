//! Whether `opt` reports its steps through our plugin, or by printing the whole module.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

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

/// Stock `opt` prints the module some 250 times for each function. From this product of functions and
/// bytes, that takes a quarter of a second, or ten times as long as the passes.
const LARGE: usize = 1 << 18;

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

    /// `opt`, set to report on the module `text`. Whether the plugin has been built before does not
    /// count, so that a command gives the same report each time.
    pub(super) fn opt(&self, opt: Tool, text: &str, selection: &Selection) -> Result<Opt> {
        let definitions = text.lines().filter(|it| it.starts_with("define ")).count();
        let is_large = definitions.saturating_mul(text.len()) >= LARGE;
        let plugin = match self.wanted {
            PluginUse::Always => self.plugin(&opt)?,
            PluginUse::Auto if is_large => self.plugin(&opt)?,
            PluginUse::Auto | PluginUse::Never => None,
        };
        Ok(match plugin {
            Some(plugin) => Opt::new(opt).with_plugin(plugin),
            // A filter on passes needs the exact name of each, and so every dump.
            None if is_large && selection.only_passes.is_empty() => {
                let names = (selection.functions.iter()).map(|it| it.trim_start_matches('@'));
                Opt::new(opt).watching(names)
            }
            None => Opt::new(opt),
        })
    }

    fn plugin(&self, opt: &Tool) -> Result<Option<Plugin>> {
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
