//! Which functions of some IR are sources, and which are their targets.

use relive_checker::Subject;
use relive_ir::{Module, ParseError};

/// The IR before and after a transformation: one module with `@src` and `@tgt`, or two modules.
#[derive(Clone, Debug)]
pub struct Transformation {
    source: Module,
    /// `None` if `source` holds both sides.
    target: Option<Module>,
}

/// A function and what it was transformed into.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    /// The function before.
    pub source: Subject<'a>,
    /// The function after.
    pub target: Subject<'a>,
}

impl<'a> Pair<'a> {
    /// The name of the source.
    pub fn name(self) -> &'a str {
        &self.source.function().name
    }
}

/// A function that lacks its other side.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unpaired {
    /// Its name.
    pub name: String,
    /// What is missing, in words.
    pub reason: String,
}

impl Transformation {
    /// Reads a unified diff, or a module in which each `@srcX` is paired with `@tgtX`.
    pub fn parse(text: &str, file_name: &str) -> Result<Transformation, ParseError> {
        Ok(match relive_ir::parse_diff(text, file_name)? {
            Some(diff) => Transformation {
                source: diff.before,
                target: Some(diff.after),
            },
            None => Transformation {
                source: relive_ir::parse(text, file_name)?,
                target: None,
            },
        })
    }

    /// Pairs the functions of two modules by name.
    pub fn between(mut source: Module, mut target: Module) -> Transformation {
        relive_ir::align_fragments(&mut source, &mut target);
        Transformation {
            source,
            target: Some(target),
        }
    }

    /// The module of the sources and that of the targets, which may be the same.
    pub fn modules(&self) -> [&Module; 2] {
        [&self.source, self.target.as_ref().unwrap_or(&self.source)]
    }

    /// The pairs, in the order of their sources.
    pub fn pairs(&self) -> Vec<Pair<'_>> {
        let [sources, targets] = self.modules();
        let pair = |name: &str| {
            Some(Pair {
                source: Subject::new(sources, name)?,
                target: Subject::new(targets, &self.counterpart(name, "src", "tgt")?)?,
            })
        };
        let names = sources.definitions().map(|function| &*function.name);
        names.filter_map(pair).collect()
    }

    /// The sources without a target, then the targets without a source.
    pub fn unpaired(&self) -> Vec<Unpaired> {
        let [sources, targets] = self.modules();
        let directions = [
            (sources, targets, "src", "tgt", "target"),
            (targets, sources, "tgt", "src", "source"),
        ];
        let mut unpaired = Vec::new();
        for (own, other, from, to, side) in directions {
            for function in own.definitions() {
                let missing = (self.counterpart(&function.name, from, to))
                    .filter(|name| Subject::new(other, name).is_none());
                unpaired.extend(missing.map(|missing| Unpaired {
                    name: function.name.to_string(),
                    reason: match self.target {
                        Some(_) => format!("the {side} does not define it"),
                        None => format!("there is no @{missing}"),
                    },
                }));
            }
        }
        unpaired
    }

    /// The name that the other side of `name` would have, unless it is only a helper. So is
    /// `@src.resume`, which is what CoroSplit makes of `@src`.
    fn counterpart(&self, name: &str, from: &str, to: &str) -> Option<String> {
        if self.target.is_some() {
            return Some(name.to_owned());
        }
        let suffix = name.strip_prefix(from).filter(|it| !it.contains('.'))?;
        Some(format!("{to}{suffix}"))
    }
}
