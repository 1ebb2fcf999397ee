//! The closed world: one table of all that may stand on an instruction, a symbol or a module.
//!
//! Each [`Entry`] is executed, a hint or opaque. Whatever the table lacks is opaque, so that nothing is
//! ignored merely because nobody thought of it.

mod attributes;
mod instructions;
pub mod library;
mod marks;
mod metadata;
mod properties;
mod symbols;

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use properties::{Detail, Property};

use crate::{Attribute, Intrinsic};

/// The name spaces of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An attribute that is a keyword.
    Attribute,
    /// An attribute in quotes.
    StringAttribute,
    /// A keyword on an instruction or a constant expression.
    Flag,
    /// A kind of attached metadata.
    Metadata,
    /// An element of `!llvm.loop`.
    LoopProperty,
    /// The tag of an operand bundle.
    Bundle,
    /// An intrinsic, after `llvm.` and without its types.
    Intrinsic,
    /// A linkage.
    Linkage,
    /// A calling convention.
    Convention,
    /// A part of the data layout, by its letters.
    DataLayout,
    /// Anything else that a function, a variable, an alias or a module says of itself.
    Property,
    /// The key of a module flag.
    ModuleFlag,
    /// The name of named metadata.
    NamedMetadata,
}

/// What a name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The semantics gives it its meaning.
    Executed {
        /// The name of the rule that does.
        rule: &'static str,
        /// Where. Anywhere else it is an [`Opaque::Claim`].
        scope: Scope,
    },
    /// It changes no behaviour.
    Hint {
        /// The section of the LangRef that says so, or that would define it.
        section: &'static str,
        /// Why it changes none.
        reason: &'static str,
    },
    /// It has a meaning that is not executed, and blocks each verdict that could hang on it.
    Opaque(Opaque),
}

/// Where something is executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Wherever LLVM lets it stand.
    Everywhere,
    /// At calls of the environment. It says how a value is passed, so caller and callee must agree.
    Passing,
    /// On loads and calls.
    Results,
    /// On loads, stores and memory intrinsics.
    Accesses,
    /// On calls that [`Module::heap_operation`](crate::Module::heap_operation) knows.
    Allocators,
    /// On calls of functions and of memory intrinsics.
    Calls,
    /// On calls of `llvm.assume`.
    Assumptions,
}

/// What would show that a verdict does not hang on something opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// It only adds undefined behaviour or poison. Where its [rule](Promise::rule) is not run, as in the
    /// target of a proof, the code has to be shown to keep it.
    Promise(Promise),
    /// It only adds undefined behaviour, poison or choices. The source must run the same code with it.
    Claim,
    /// It matters to the linker or the code generator alone, so the two sides must agree on it.
    Setting,
    /// It changes what floating-point operations do. There must be none, or the code must be the same.
    FloatMode,
    /// It ties a call to the control flow round it, so the code must be the same.
    Convergence,
    /// It picks the routine that reads landing pads. All pads must have the same one.
    Personality,
    /// It lets symbols share an address. No two that the code names may be alike.
    Merging,
    /// It narrows the bytes that a pointer may reach. It must leave all of them.
    InRange,
    /// It lets another definition replace one that is not `dso_local`. None of those may be used.
    Interposition,
    /// It keeps passes from treating a coroutine as ordinary code, so it must stay until the split.
    Unsplit,
    /// The semantics stops where it meets this.
    Refused,
    /// It changes the meaning of other code. Nothing clears it, but a check with memory at null runs
    /// `null_pointer_is_valid`.
    Dialect,
    /// It may mean anything, as does all that the table lacks. The code must be the same, with it on both sides.
    Unknown,
}

/// The promises that an analysis of the code can bear out, named as their attributes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are the LangRef's names")]
pub enum Promise {
    /// `memory(...)`, its older spellings, and their like on a parameter.
    Memory,
    Captures,
    Initializes,
    NoAlias,
    NoFree,
    NoSync,
    NoRecurse,
    NoCallback,
    WillReturn,
    MustProgress,
    Speculatable,
    Writable,
    DeadOnUnwind,
    DeadOnReturn,
    /// It limits only what passes between a function and its environment.
    Boundary,
}

impl Promise {
    /// The rule of the semantics by which breaking it is undefined or gives poison, if there is one.
    pub fn rule(self) -> Option<&'static str> {
        Some(match self {
            Promise::Memory => "promise.memory",
            Promise::Captures => "promise.captures",
            Promise::NoAlias => "promise.noalias",
            Promise::Initializes => "promise.initializes",
            Promise::Writable => "promise.writable",
            Promise::DeadOnUnwind | Promise::DeadOnReturn => "promise.dead",
            Promise::NoFree | Promise::NoSync | Promise::NoRecurse | Promise::WillReturn => {
                "promise.conduct"
            }
            Promise::MustProgress
            | Promise::NoCallback
            | Promise::Speculatable
            | Promise::Boundary => return None,
        })
    }
}

/// A name and its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// Its name space.
    pub kind: Kind,
    /// Its name. In the table, a final `*` stands for any ending.
    pub name: &'a str,
    /// What it means.
    pub meaning: Meaning,
}

/// Names, separated by commas, that have one meaning.
type Row = (&'static str, Meaning);

const fn executed(rule: &'static str) -> Meaning {
    executed_on(Scope::Everywhere, rule)
}

const fn executed_on(scope: Scope, rule: &'static str) -> Meaning {
    Meaning::Executed { rule, scope }
}

const fn hint(section: &'static str, reason: &'static str) -> Meaning {
    Meaning::Hint { section, reason }
}

const fn opaque(how: Opaque) -> Meaning {
    Meaning::Opaque(how)
}

const fn promise(promise: Promise) -> Meaning {
    Meaning::Opaque(Opaque::Promise(promise))
}

/// The whole table.
pub fn entries() -> impl Iterator<Item = Entry<'static>> {
    let parts = [
        (Kind::Attribute, attributes::KEYWORDS),
        (Kind::StringAttribute, attributes::STRINGS),
        (Kind::Flag, instructions::FLAGS),
        (Kind::Bundle, instructions::BUNDLES),
        (Kind::Convention, instructions::CONVENTIONS),
        (Kind::Intrinsic, instructions::OTHER_INTRINSICS),
        (Kind::Metadata, metadata::KINDS),
        (Kind::LoopProperty, metadata::LOOP_PROPERTIES),
        (Kind::ModuleFlag, metadata::MODULE_FLAGS),
        (Kind::NamedMetadata, metadata::NAMED),
        (Kind::Linkage, symbols::LINKAGES),
        (Kind::DataLayout, symbols::DATA_LAYOUT),
        (Kind::Property, symbols::PROPERTIES),
    ];
    let listed = parts.into_iter().flat_map(|(kind, rows)| {
        rows.iter().flat_map(move |&(names, meaning)| {
            names.split(',').map(move |name| Entry {
                kind,
                name: name.trim(),
                meaning,
            })
        })
    });
    listed.chain(Intrinsic::all().map(|(name, intrinsic)| Entry {
        kind: Kind::Intrinsic,
        name,
        meaning: instructions::of_intrinsic(intrinsic),
    }))
}

impl<'a> Entry<'a> {
    /// What the table says of `name`. The longest match wins.
    pub fn of(kind: Kind, name: &'a str) -> Self {
        type Names = FxHashMap<&'static str, Meaning>;
        static TABLE: LazyLock<FxHashMap<Kind, Names>> = LazyLock::new(|| {
            let mut table = FxHashMap::<Kind, Names>::default();
            for entry in entries() {
                let names = table.entry(entry.kind).or_default();
                names.insert(entry.name, entry.meaning);
            }
            table
        });
        let names = &TABLE[&kind];
        let by_prefix = || {
            let prefixes = names.iter().filter(|(pattern, _)| {
                let prefix = pattern.strip_suffix('*');
                prefix.is_some_and(|prefix| name.starts_with(prefix))
            });
            Some(prefixes.max_by_key(|(pattern, _)| pattern.len())?.1)
        };
        let meaning = names.get(name).or_else(by_prefix).copied();
        Entry {
            kind,
            name,
            meaning: meaning.unwrap_or(Meaning::Opaque(Opaque::Unknown)),
        }
    }

    /// How it is opaque, if it is.
    pub fn opaque(self) -> Option<Opaque> {
        match self.meaning {
            Meaning::Opaque(how) => Some(how),
            Meaning::Executed { rule: _, scope: _ } => None,
            Meaning::Hint {
                section: _,
                reason: _,
            } => None,
        }
    }

    /// Where it is executed, if it is.
    pub fn scope(self) -> Option<Scope> {
        match self.meaning {
            Meaning::Executed { rule: _, scope } => Some(scope),
            Meaning::Opaque(_) => None,
            Meaning::Hint {
                section: _,
                reason: _,
            } => None,
        }
    }

    /// Whether it changes no behaviour.
    pub fn is_hint(self) -> bool {
        self.opaque().is_none() && self.scope().is_none()
    }
}

/// The name as a message shows it.
impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_debug();
        match self.kind {
            Kind::Attribute | Kind::Flag | Kind::Property | Kind::LoopProperty => {
                write!(f, "`{name}`")
            }
            Kind::StringAttribute => write!(f, "`\"{name}\"`"),
            Kind::Metadata | Kind::NamedMetadata => write!(f, "`!{name}`"),
            Kind::Bundle => write!(f, "the operand bundle \"{name}\""),
            Kind::Intrinsic => write!(f, "@llvm.{name}"),
            Kind::Linkage => write!(f, "the linkage `{name}`"),
            Kind::Convention => write!(f, "the calling convention `{name}`"),
            Kind::DataLayout => write!(f, "`{name}` in the data layout"),
            Kind::ModuleFlag => write!(f, "the module flag \"{name}\""),
        }
    }
}

impl Attribute {
    /// What the table says of this attribute.
    pub fn entry(&self) -> Entry<'_> {
        let Attribute::String { key, value } = self else {
            return Entry::of(Kind::Attribute, self.name());
        };
        let entry = Entry::of(Kind::StringAttribute, key);
        let is_switch = matches!(entry.opaque(), Some(Opaque::FloatMode | Opaque::Dialect));
        match value.as_deref() {
            Some("false" | "ieee" | "ieee,ieee") if is_switch => Entry {
                meaning: hint("Function Attributes", "this value is the default"),
                ..entry
            },
            _ => entry,
        }
    }
}
