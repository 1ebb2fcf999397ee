//! Which attributes are true of a library function, whatever its declaration says.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::table::GROUPS;
use crate::{
    Access, Attribute, Attributes, Call, Captures, Function, MemoryEffects, Module, Operand, Type,
    Value,
};

bitflags::bitflags! {
    /// What a function is sure to do, or never does.
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Habits: u16 {
        const RETURNS = 1;
        const NEVER_RETURNS = 1 << 1;
        const NO_UNWIND = 1 << 2;
        const NO_FREE = 1 << 3;
        const NO_SYNC = 1 << 4;
        const NO_CALLBACK = 1 << 5;
        /// Its arguments must be neither undef nor poison, and its result is neither.
        const DEFINED_VALUES = 1 << 6;
        const FRESH_RESULT = 1 << 7;
        /// `free` takes its result.
        const OF_MALLOC = 1 << 8;
        /// It takes a pointer and a new size.
        const REALLOCATES = 1 << 9;
    }
}

const ACCESSED: &[Attribute] = &[
    Attribute::NoUndef,
    Attribute::NonNull,
    Attribute::Dereferenceable(1),
];

/// What is true of one library function.
#[derive(Clone, Copy, Debug)]
pub struct Guarantees {
    memory: MemoryEffects,
    habits: Habits,
    params: &'static str,
    needs_unix: bool,
}

static BY_NAME: LazyLock<FxHashMap<String, Guarantees>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for group in GROUPS {
        for (rows, needs_unix) in [(group.standard, false), (group.unix, true)] {
            for &(params, names) in rows {
                let guarantees = Guarantees {
                    memory: group.memory,
                    habits: group.habits,
                    params,
                    needs_unix,
                };
                all.extend(names.split(' ').flat_map(forms).map(|it| (it, guarantees)));
            }
        }
    }
    all
});

fn forms(name: &str) -> Vec<String> {
    match name.strip_suffix('*') {
        Some(stem) => ["", "f", "l"].map(|end| format!("{stem}{end}")).into(),
        None => vec![name.to_owned()],
    }
}

impl Module {
    /// What is true of `function`, if it declares a library function that the target's system has.
    pub fn guarantees(&self, function: &Function) -> Option<Guarantees> {
        let guarantees = *BY_NAME.get(function.name.as_str())?;
        let is_standard = function.is_declaration()
            && function.has_library_prototype()
            && function.calling_convention.is_none()
            && !function.disowns_library();
        (is_standard && self.provides(&function.name, guarantees)).then_some(guarantees)
    }

    /// What is true of the callee, if `call`, which stands in `caller`, is of a builtin.
    pub fn guarantees_at(&self, caller: &Function, call: &Call) -> Option<Guarantees> {
        let guarantees = self.guarantees(self.named_by(call)?)?;
        (call.calling_convention.is_none() && self.calls_builtin(caller, call))
            .then_some(guarantees)
    }

    /// Without a triple, all is taken to be there.
    fn provides(&self, name: &str, guarantees: Guarantees) -> bool {
        let Some(triple) = self.triple.as_deref().filter(|it| !it.is_empty()) else {
            return true;
        };
        let is_any = |words: &[&str]| words.iter().any(|word| triple.contains(word));
        match name {
            _ if is_any(&["nvptx", "amdgcn", "r600", "spir", "dxil"]) => false,
            "fls" | "flsl" | "flsll" => is_any(&["freebsd"]),
            _ => !guarantees.needs_unix || is_any(&["linux", "darwin", "macos", "ios", "bsd"]),
        }
    }
}

impl Guarantees {
    /// Whether this attribute is true of the function.
    pub fn of_function(self, attribute: &Attribute) -> bool {
        let habit = match (attribute.name(), argument_of(attribute)) {
            ("willreturn" | "mustprogress", _) => Habits::RETURNS,
            ("noreturn", _) => Habits::NEVER_RETURNS,
            ("nounwind", _) => Habits::NO_UNWIND,
            ("nofree", _) => Habits::NO_FREE,
            ("nosync", _) => Habits::NO_SYNC,
            ("nocallback" | "norecurse", _) => Habits::NO_CALLBACK,
            ("alloc-family", "malloc") => Habits::OF_MALLOC,
            ("allockind", "realloc") | ("allocsize", "1") => Habits::REALLOCATES,
            _ => {
                return limit(attribute).is_some_and(|it| self.memory.intersect(it) == self.memory);
            }
        };
        self.habits.contains(habit)
    }

    /// Whether this attribute is true of its result.
    pub fn of_result(self, attribute: &Attribute) -> bool {
        match attribute {
            Attribute::NoUndef => self.habits.contains(Habits::DEFINED_VALUES),
            Attribute::NoAlias => self.habits.contains(Habits::FRESH_RESULT),
            _ => false,
        }
    }

    /// Whether this attribute is true of a parameter.
    pub fn of_param(self, index: usize, attribute: &Attribute) -> bool {
        let word = self.word(index);
        match attribute {
            Attribute::Returned => word.contains('='),
            Attribute::NoAlias => word.contains('!'),
            Attribute::NoCapture | Attribute::Captures(_) => {
                !word.contains(['_', '&', '>', '='])
                    || *attribute == Attribute::Captures(Captures::ALL)
            }
            Attribute::ReadOnly => word.contains('r'),
            Attribute::WriteOnly => word.contains('w'),
            _ if attribute.name() == "allocptr" => {
                index == 0 && self.habits.contains(Habits::REALLOCATES)
            }
            _ => self.demands(index).contains(attribute),
        }
    }

    fn demands(self, index: usize) -> &'static [Attribute] {
        match self.word(index).contains('1') {
            true => ACCESSED,
            false if self.habits.contains(Habits::DEFINED_VALUES) => &[Attribute::NoUndef],
            false => &[],
        }
    }

    /// What the function needs of an argument of `call`, without which that is undefined.
    pub fn demands_at(self, module: &Module, call: &Call, index: usize) -> &'static [Attribute] {
        // The size is the last integer among the fixed arguments.
        let fixed = call.args.iter().take(call.function_type().params.len());
        let size = fixed
            .map(|it| &it.operand)
            .rfind(|it| it.ty.int_bits().is_some());
        let size = size
            .filter(|it| it.ty == Type::Int(module.data_layout.index_bits(0)))
            .and_then(Operand::as_int);
        match self.word(index).contains('?') && size.is_some_and(|it| it != 0) {
            true => ACCESSED,
            false => self.demands(index),
        }
    }

    /// Whether the function could keep its first argument only through the second, which is null.
    pub fn has_nowhere_to_leave_pointer(self, call: &Call) -> bool {
        self.word(0).contains('>') && call.arg(1).is_some_and(|it| it.value == Value::Null)
    }

    fn word(self, index: usize) -> &'static str {
        self.params.split_whitespace().nth(index).unwrap_or("_")
    }
}

fn argument_of(attribute: &Attribute) -> &str {
    match attribute {
        Attribute::Other { args: text, .. } | Attribute::String { value: text, .. } => {
            text.as_deref().unwrap_or_default().trim_matches('"')
        }
        _ => "",
    }
}

/// The effects that an attribute allows, if it is about those and singles out no memory of the target's.
fn limit(attribute: &Attribute) -> Option<MemoryEffects> {
    let is_plain = match attribute {
        Attribute::Memory(memory) => {
            let narrows = |(name, access): &(crate::Name, Access)| {
                name.starts_with("target_mem") && *access != Access::ReadWrite
            };
            !memory.locations.iter().any(narrows)
        }
        Attribute::ReadNone
        | Attribute::ReadOnly
        | Attribute::WriteOnly
        | Attribute::ArgMemOnly
        | Attribute::InaccessibleMemOnly
        | Attribute::InaccessibleMemOrArgMemOnly => true,
        _ => false,
    };
    is_plain.then(|| Attributes(vec![attribute.clone()]).memory_effects())
}
