//! What each attribute promises, and where.

use std::fmt;

use relive_ir::{Attribute, Attributes, Call, CaptureSet, Captures, Function, MemoryEffects};

/// Where an attribute stands in a signature or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Function,
    Result,
    Param(usize),
}

/// An attribute in its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Promise<'a> {
    pub(super) place: Place,
    pub(super) attribute: &'a Attribute,
}

/// How a step can come to break a promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    /// It promises nothing.
    Hint,
    /// The engine checks it wherever it stands.
    Modelled,
    /// It limits what the environment sees, or binds the caller. So if the source keeps it, any
    /// refinement does.
    Behaviour,
    /// It limits accesses that the environment cannot see, so a refinement may break it.
    Footprint,
    /// `noalias` on a parameter, which caller and callee keep together.
    Exclusive,
    /// It changes the meaning of other code.
    Dialect,
    Unknown,
}

impl Promise<'_> {
    pub(super) fn name(&self) -> &str {
        self.attribute.name()
    }

    pub(super) fn nature(self) -> Nature {
        if matches!(self.attribute, Attribute::String { .. }) {
            return Nature::Hint;
        }
        match self.name() {
            "noundef"
            | "nonnull"
            | "align"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "byval"
            | "returned"
            | "nounwind"
            | "noreturn"
            | "presplitcoroutine" => Nature::Modelled,
            "range" if matches!(self.attribute, Attribute::Range { .. }) => Nature::Modelled,
            "noalias" if self.place != Place::Result => Nature::Exclusive,
            "noalias"
            | "willreturn"
            | "mustprogress"
            | "nofree"
            | "nosync"
            | "norecurse"
            | "nocallback"
            | "speculatable"
            | "nofpclass"
            | "range"
            | "sret"
            | "byref"
            | "writable"
            | "dead_on_unwind"
            | "dead_on_return"
            | "allocsize"
            | "allockind"
            | "allocptr"
            | "allocalign"
            | "vscale_range"
            | "nocreateundeforpoison"
            | "coro_elide_safe"
            | "coro_only_destroy_when_complete" => Nature::Behaviour,
            "captures" | "nocapture" | "initializes" => Nature::Footprint,
            _ if self.limits_memory() => Nature::Footprint,
            "null_pointer_is_valid" | "returns_twice" | "naked" | "inalloca" | "preallocated" => {
                Nature::Dialect
            }
            name if is_hint(name) => Nature::Hint,
            _ => Nature::Unknown,
        }
    }

    /// Whether this is one of the spellings of `memory(...)`, or their like on a parameter.
    pub(super) fn limits_memory(self) -> bool {
        use Attribute::*;
        matches!(
            self.attribute,
            Memory(_)
                | ReadNone
                | CoroReadNone
                | ReadOnly
                | WriteOnly
                | ArgMemOnly
                | InaccessibleMemOnly
                | InaccessibleMemOrArgMemOnly
        )
    }

    pub(super) fn limits_captures(self) -> bool {
        matches!(self.name(), "captures" | "nocapture")
    }

    /// Whether the engine holds the environment to this, on a call that it does not execute.
    pub(super) fn binds_environment(self) -> bool {
        match self.nature() {
            Nature::Footprint => true,
            Nature::Behaviour => {
                matches!(
                    self.name(),
                    "nofree" | "willreturn" | "speculatable" | "noalias"
                )
            }
            _ => false,
        }
    }

    pub(super) fn effects(self) -> MemoryEffects {
        self.alone().memory_effects()
    }

    pub(super) fn captures(self) -> Captures {
        self.alone().captures()
    }

    fn alone(self) -> Attributes {
        Attributes(vec![self.attribute.clone()])
    }

    /// Whether `holder` makes this promise, or a stronger one, in the same place.
    pub(super) fn is_made_by(self, holder: &impl Signature) -> bool {
        let Some(attributes) = holder.at(self.place) else {
            return false;
        };
        if attributes.has(self.attribute) {
            true
        } else if self.limits_memory() {
            effects_within(attributes.memory_effects(), self.effects())
        } else if self.limits_captures() {
            captures_within(attributes.captures(), self.captures())
        } else {
            // Passes rename the types in `sret(T)`.
            self.name() == "sret" && attributes.named("sret").is_some()
        }
    }
}

impl fmt::Display for Promise<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on ", self.name())?;
        match self.place {
            Place::Function => Ok(()),
            Place::Result => f.write_str("the result of "),
            Place::Param(index) => write!(f, "parameter {} of ", index + 1),
        }
    }
}

fn is_hint(name: &str) -> bool {
    const PREFIXES: [&str; 5] = ["sanitize_", "nosanitize_", "ssp", "opt", "swift"];
    let listed = matches!(
        name,
        "alignstack"
            | "alwaysinline"
            | "builtin"
            | "cold"
            | "convergent"
            | "disable_sanitizer_instrumentation"
            | "elementtype"
            | "fn_ret_thunk_extern"
            | "hot"
            | "hybrid_patchable"
            | "immarg"
            | "inlinehint"
            | "inreg"
            | "jumptable"
            | "minsize"
            | "nest"
            | "nobuiltin"
            | "nocf_check"
            | "nodivergencesource"
            | "noduplicate"
            | "noext"
            | "noimplicitfloat"
            | "noinline"
            | "nomerge"
            | "nonlazybind"
            | "noprofile"
            | "noredzone"
            | "safestack"
            | "shadowcallstack"
            | "signext"
            | "skipprofile"
            | "speculative_load_hardening"
            | "uwtable"
            | "zeroext"
    );
    listed || (name != "swifterror" && PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

pub(super) fn effects_within(effects: MemoryEffects, limit: MemoryEffects) -> bool {
    effects.intersect(limit) == effects
}

pub(super) fn captures_within(captures: Captures, limit: Captures) -> bool {
    let parts = |set: CaptureSet| {
        [
            set.address,
            set.address_is_null,
            set.provenance,
            set.read_provenance,
        ]
    };
    let within = |set, limit| parts(set).iter().zip(parts(limit)).all(|(&a, b)| !a || b);
    within(captures.other, limit.other) && within(captures.ret, limit.ret)
}

/// A function or a call: something with attributes in places.
pub(super) trait Signature {
    fn arity(&self) -> usize;

    fn at(&self, place: Place) -> Option<&Attributes>;

    /// Every attribute that is more than a hint.
    fn promises(&self) -> impl Iterator<Item = Promise<'_>> {
        let params = (0..self.arity()).map(Place::Param);
        let places = [Place::Function, Place::Result].into_iter().chain(params);
        places
            .flat_map(|place| {
                let attributes = self.at(place).into_iter().flat_map(|list| list.iter());
                attributes.map(move |attribute| Promise { place, attribute })
            })
            .filter(|promise| promise.nature() != Nature::Hint)
    }

    /// The promises that the engine does not always check.
    fn unmodelled(&self) -> impl Iterator<Item = Promise<'_>> {
        self.promises()
            .filter(|promise| promise.nature() != Nature::Modelled)
    }
}

impl Signature for Function {
    fn arity(&self) -> usize {
        self.params.len()
    }

    fn at(&self, place: Place) -> Option<&Attributes> {
        match place {
            Place::Function => Some(&self.attrs),
            Place::Result => Some(&self.return_attrs),
            Place::Param(index) => self.params.get(index).map(|param| &param.attrs),
        }
    }
}

impl Signature for Call {
    fn arity(&self) -> usize {
        self.args.len()
    }

    fn at(&self, place: Place) -> Option<&Attributes> {
        match place {
            Place::Function => Some(&self.attrs),
            Place::Result => Some(&self.return_attrs),
            Place::Param(index) => self.args.get(index).map(|argument| &argument.attrs),
        }
    }
}
