//! What the two modules must agree on: their own properties, and those of the symbols that are used.
//!
//! A variable that the linker cannot replace may gain alignment, outside a `section`. An internal one that is only
//! loaded from may become constant, or go.

use relive_ir::world::{Detail, Kind, Opaque, Property};
use relive_ir::{Function, Intrinsic, Linkage, Module, Name};

use super::promise::{Place, Promise, Signature};
use super::{Clear, Pair, Side, interface, library, may_excuse};

/// Whether the linker may put a definition that behaves differently in this one's place.
pub(super) fn is_replaceable(linkage: Linkage) -> bool {
    use Linkage::{Common, ExternWeak, LinkOnce, Weak};
    matches!(linkage, Weak | LinkOnce | Common | ExternWeak)
}

/// A disagreement blocks both verdicts.
pub(super) fn agree(pair: Pair<'_>) -> Clear {
    let (old, new) = (pair.source.module, pair.target.module);
    if !old.data_layout.is_known() || !new.data_layout.is_known() {
        return Err(
            match old
                .data_layout
                .as_written()
                .or(new.data_layout.as_written())
            {
                Some(layout) => format!("a part of the data layout `{layout}` is not known"),
                None => "there is no data layout, and that of the triple is not known".to_owned(),
            },
        );
    }
    if old.data_layout != new.data_layout {
        return Err("the source and the target have different data layouts".to_owned());
    }
    if is_replaceable(pair.source.subject.linkage) != is_replaceable(pair.target.subject.linkage) {
        return Err(
            "the linker may replace one of the two functions, and not the other".to_owned(),
        );
    }
    for side in [pair.source, pair.target] {
        no_interposition(side)?;
        if let Some(what) = unknown_property(side).filter(|_| !pair.is_identical()) {
            return Err(format!("{what} is not modelled"));
        }
    }
    if std::ptr::eq(old, new) {
        return Ok(());
    }
    let is_stated = |it: &Property<'_>| {
        it.entry.name != "triple" || (old.triple.is_some() && new.triple.is_some())
    };
    if let Some(property) = differences(&old.properties(), &new.properties())
        .into_iter()
        .find(is_stated)
    {
        return Err(format!("the two modules differ in {}", property.entry));
    }
    let used = pair.target.used();
    let subject = Some(&pair.target.subject.name).filter(|name| **name == pair.source.subject.name);
    used.into_iter()
        .chain(subject)
        .try_for_each(|name| same_symbol(pair, name))
}

/// A change that a search can show blocks only a proof.
pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    if std::ptr::eq(pair.source.module, pair.target.module) {
        return Ok(());
    }
    let (old, new) = (pair.source.module, pair.target.module);
    for name in pair.target.used() {
        if interface::claim(pair).visible_change(name).is_some() {
            let changed = differences(&old.properties_of(name), &new.properties_of(name));
            let what = changed
                .into_iter()
                .find(|it| is_run_by_search(pair, name, it));
            let what = what.map_or_else(String::new, |it| format!(" in {}", it.entry));
            return Err(format!(
                "@{name} differs between the source and the target{what}"
            ));
        }
    }
    Ok(())
}

/// Whether each side of a counterexample has its own way with this property of `name`.
fn is_run_by_search(pair: Pair<'_>, name: &Name, property: &Property<'_>) -> bool {
    (property.entry.kind == Kind::Convention
        || matches!(property.entry.name, "constant" | "initializer"))
        && interface::claim(pair).visible_change(name).is_some()
}

fn differences<'a>(old: &[Property<'a>], new: &[Property<'a>]) -> Vec<Property<'a>> {
    let added = new.iter().filter(|it| !old.contains(it));
    added
        .chain(old.iter().filter(|it| !new.contains(it)))
        .cloned()
        .collect()
}

fn same_symbol(pair: Pair<'_>, name: &Name) -> Clear {
    let (old, new) = (pair.source.module, pair.target.module);
    let fail = |why: String| {
        Err(format!(
            "@{name} differs between the source and the target{why}"
        ))
    };
    let (before, after) = (old.properties_of(name), new.properties_of(name));
    if Intrinsic::is_reserved(name) {
        return Ok(());
    }
    if before.is_empty() {
        // Passes make functions, and tables of constants such as that of a coroutine's clones.
        let is_table = |it: &relive_ir::Global| it.constant && it.initializer.is_some();
        return match new.function(name).is_some() || new.global(name).is_some_and(is_table) {
            true => Ok(()),
            false => fail(": only the target has it".into()),
        };
    }
    let matters = |property: &Property<'_>| match (old.function(name), new.function(name)) {
        _ if is_run_by_search(pair, name, property) => false,
        (None, None)
            if property.entry.name == "constant" && interface::claim(pair).is_settled(name) =>
        {
            false
        }
        // See `addresses` and `interface`.
        _ if matches!(
            property.entry.opaque(),
            Some(Opaque::Merging | Opaque::Personality)
        ) =>
        {
            false
        }
        (Some(old), Some(new)) => matters_for_function(property, old, new),
        _ => !(property.entry.name == "align" && is_alignment_raised(old, new, name)),
    };
    if let Some(property) = differences(&before, &after).into_iter().find(matters) {
        return fail(format!(" in {}", property.entry));
    }
    match (old.function(name), new.function(name)) {
        (Some(old), Some(new)) => same_attributes(pair, old, new),
        (None, None)
            if pair.types_agree() || new.global(name).is_none_or(|it| it.initializer.is_none()) =>
        {
            Ok(())
        }
        _ => fail(String::new()),
    }
}

fn matters_for_function(property: &Property<'_>, old: &Function, new: &Function) -> bool {
    match property.entry.kind {
        Kind::Linkage => is_replaceable(old.linkage) != is_replaceable(new.linkage),
        // The machine compares each call with a body.
        Kind::Convention => new.is_declaration(),
        _ => true,
    }
}

/// Raising the alignment of a definition only picks among the addresses that it could have, unless the
/// linker may take another definition, or a section packs it with others.
fn is_alignment_raised(old: &Module, new: &Module, name: &str) -> bool {
    let align = |module: &Module| {
        let global = module.global(name)?;
        global.align.or_else(|| module.abi_align(&global.ty))
    };
    align(new) > align(old)
        && new
            .properties_of(name)
            .iter()
            .all(|it| it.entry.name != "section")
        && new.global(name).is_some_and(|it| {
            it.initializer.is_some() && (it.linkage == Linkage::External || it.linkage.is_local())
        })
}

fn same_attributes(pair: Pair<'_>, old: &Function, new: &Function) -> Clear {
    let modules = [pair.source.module, pair.target.module];
    if pair.target.is_subject(new) {
        return Ok(());
    }
    // A pass may change the signature of an internal function along with its calls.
    let is_internal = new.linkage.is_local();
    let lost = interface::unmatched(modules, old, new);
    let mut changed = lost.chain(interface::unmatched([modules[1], modules[0]], new, old));
    if let Some(promise) = changed.find(|it| !is_internal || it.place == Place::Function) {
        return Err(format!("{promise}@{} is on one side only", new.name));
    }
    if !new.is_declaration() {
        return Ok(());
    }
    let is_new = |&promise: &Promise<'_>| {
        !promise.entry().is_hint()
            && !promise.is_made_by(old)
            && !library::declaration_keeps(pair.target.module, new, promise)
    };
    match new.attributes().find(is_new) {
        None => Ok(()),
        Some(promise) => Err(format!(
            "the target adds {promise}@{}, which has no body",
            new.name
        )),
    }
}

/// The machine takes a definition at its word, which semantic interposition does not allow.
fn no_interposition(side: Side<'_>) -> Clear {
    let is_on = |it: &Property<'_>| {
        let is_zero = |detail: &Detail<'_>| matches!(detail, Detail::Constant(value) if value.as_int() == Some(0));
        it.entry.opaque() == Some(Opaque::Interposition)
            && !matches!(&it.detail, Detail::Nodes(nodes) if nodes.iter().all(is_zero))
    };
    if !side.module.properties().iter().any(is_on) {
        return Ok(());
    }
    let is_exposed = |name: &&Name| {
        let is_defined = match (side.module.function(name), side.module.global(name)) {
            (Some(function), _) => !function.is_declaration(),
            (_, Some(global)) => global.constant && global.initializer.is_some(),
            (None, None) => true,
        };
        is_defined
            && side
                .module
                .properties_of(name)
                .iter()
                .all(|it| it.entry.name != "dso_local")
    };
    match side.mentioned().into_iter().find(is_exposed) {
        None => Ok(()),
        Some(name) => Err(format!(
            "@{name} may be replaced by semantic interposition, which is not modelled"
        )),
    }
}

/// What may mean anything, on the module or on a symbol that is used, and where it stands.
fn unknown_property(side: Side<'_>) -> Option<String> {
    let is_unknown =
        |it: &Property<'_>| matches!(it.entry.opaque(), Some(Opaque::Unknown | Opaque::Claim));
    if let Some(property) = side.module.properties().into_iter().find(is_unknown) {
        return Some(property.entry.to_string());
    }
    let run = side.run.iter().map(|function| &function.name);
    run.chain(side.mentioned()).find_map(|name| {
        let property = side.module.properties_of(name).into_iter().find(is_unknown);
        let property = property.map(|it| format!("{} on @{name}", it.entry));
        property.or_else(|| {
            let function = side
                .module
                .function(name)
                .filter(|_| !Intrinsic::is_reserved(name))?;
            Some(format!(
                "{}@{name}",
                function.opaque(Opaque::Unknown).next()?
            ))
        })
    })
}

/// A pass may drop or change a symbol on the strength of the rest of the module.
pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    let (old, new) = (pair.source.module, pair.target.module);
    if let Some(what) = unknown_property(pair.source) {
        return may_excuse(what);
    }
    for name in pair.source.mentioned() {
        let is_same = match (old.function(name), new.function(name)) {
            (Some(old), Some(new)) => old.is_declaration() == new.is_declaration(),
            (Some(_), None) => !pair.source.addressed.contains(&name),
            (None, _)
                if old.global(name).is_some_and(|it| !it.constant)
                    && interface::claim(pair).is_settled(name) =>
            {
                true
            }
            (None, _) => {
                let changed = differences(&old.properties_of(name), &new.properties_of(name));
                changed.iter().all(|it| is_run_by_search(pair, name, it))
            }
        };
        if !is_same {
            return Err(format!(
                "the target removes or changes the definition of @{name}, which may excuse the counterexample"
            ));
        }
    }
    Ok(())
}
