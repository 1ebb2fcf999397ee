//! What each attribute promises, and where.

use std::fmt;

use relive_ir::world::{self, Entry, Opaque, Scope};
use relive_ir::{Access, Attribute, Attributes, Call, Captures, Function, MemoryEffects};

/// Where an attribute stands in a signature or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Function,
    Result,
    Param(usize),
}

/// An attribute in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promise<'a> {
    pub(crate) place: Place,
    pub(crate) attribute: &'a Attribute,
}

impl<'a> Promise<'a> {
    pub(crate) fn entry(self) -> Entry<'a> {
        self.attribute.entry()
    }

    /// Which promise this is, if it is one that code can be shown to keep.
    pub(crate) fn kind(self) -> Option<world::Promise> {
        match self.entry().opaque() {
            Some(Opaque::Promise(kind)) => Some(kind),
            _ => None,
        }
    }

    /// Whether this may add undefined behaviour that the engine does not see. The other opaque
    /// attributes are compared or refused, whatever the code does.
    fn is_unchecked(self) -> bool {
        let entry = self.entry();
        match entry.opaque() {
            None => entry.scope() == Some(Scope::Allocators),
            Some(Opaque::Promise(_) | Opaque::Claim | Opaque::Unknown) => true,
            Some(
                Opaque::Setting
                | Opaque::FloatMode
                | Opaque::Convergence
                | Opaque::Personality
                | Opaque::Merging
                | Opaque::InRange
                | Opaque::Interposition
                | Opaque::Unsplit
                | Opaque::Refused
                | Opaque::Dialect,
            ) => false,
        }
    }

    pub(super) fn effects(self) -> MemoryEffects {
        self.alone().memory_effects()
    }

    pub(super) fn captures(self) -> Captures {
        self.alone().captures()
    }

    /// `MemoryEffects` counts `target_mem` as inaccessible memory, but a promise may single it out.
    pub(super) fn allows_target_memory_of(self, attributes: &Attributes) -> bool {
        let (limit, access) = (target_memory(&self.alone()), target_memory(attributes));
        limit
            .into_iter()
            .zip(access)
            .all(|(limit, access)| limit.intersect(access) == access)
    }

    pub(super) fn names_target_memory(self) -> bool {
        matches!(self.attribute, Attribute::Memory(memory)
            if memory.locations.iter().any(|(name, _)| name.starts_with("target_mem")))
    }

    fn alone(self) -> Attributes {
        Attributes(vec![self.attribute.clone()])
    }

    /// Whether `holder` makes this promise, or a stronger one, in the same place.
    pub(crate) fn is_made_by(self, holder: &impl Signature) -> bool {
        let Some(attributes) = holder.at(self.place) else {
            return false;
        };
        self.is_among(attributes)
    }

    pub(crate) fn is_among(self, attributes: &Attributes) -> bool {
        match self.kind() {
            _ if attributes.has(self.attribute) => true,
            Some(world::Promise::Memory) => {
                effects_within(attributes.memory_effects(), self.effects())
                    && self.allows_target_memory_of(attributes)
            }
            Some(world::Promise::Captures) => {
                captures_within(attributes.captures(), self.captures())
            }
            Some(world::Promise::MustProgress) => attributes.has(&Attribute::WillReturn),
            _ => false,
        }
    }
}

impl fmt::Display for Promise<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on ", self.entry())?;
        match self.place {
            Place::Function => Ok(()),
            Place::Result => f.write_str("the result of "),
            Place::Param(index) => write!(f, "parameter {} of ", index + 1),
        }
    }
}

fn target_memory(attributes: &Attributes) -> [Access; 2] {
    ["target_mem0", "target_mem1"].map(|location| {
        let stated = attributes.iter().filter_map(|attribute| match attribute {
            Attribute::Memory(memory) => {
                let listed = memory.locations.iter().rfind(|(name, _)| *name == location);
                Some(
                    listed
                        .map(|it| it.1)
                        .or(memory.default)
                        .unwrap_or(Access::None),
                )
            }
            _ => None,
        });
        stated.fold(
            attributes.memory_effects().inaccessiblemem,
            Access::intersect,
        )
    })
}

pub(super) fn effects_within(effects: MemoryEffects, limit: MemoryEffects) -> bool {
    effects.intersect(limit) == effects
}

pub(super) fn captures_within(captures: Captures, limit: Captures) -> bool {
    limit.other.contains(captures.other) && limit.ret.contains(captures.ret)
}

/// A function or a call: something with attributes in places.
pub(crate) trait Signature {
    fn arity(&self) -> usize;

    fn at(&self, place: Place) -> Option<&Attributes>;

    /// Every attribute.
    fn attributes(&self) -> impl Iterator<Item = Promise<'_>> {
        let params = (0..self.arity()).map(Place::Param);
        let places = [Place::Function, Place::Result].into_iter().chain(params);
        places.flat_map(|place| {
            let attributes = self.at(place).into_iter().flat_map(|list| list.iter());
            attributes.map(move |attribute| Promise { place, attribute })
        })
    }

    /// The attributes that are opaque in this way.
    fn opaque(&self, how: Opaque) -> impl Iterator<Item = Promise<'_>> {
        self.attributes()
            .filter(move |promise| promise.entry().opaque() == Some(how))
    }

    /// The promises that the engine does not always check.
    fn unmodelled(&self) -> impl Iterator<Item = Promise<'_>> {
        self.attributes().filter(|promise| promise.is_unchecked())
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
