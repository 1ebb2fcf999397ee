//! Writes two functions, each from its own module, as one litmus file.

mod import;
mod symbols;

use std::fmt::Write as _;

use relive_ir::{Attributes, Function, Module};

use self::import::Importer;
use self::symbols::Naming;
use crate::header::VERSION;
use crate::{Expected, Pair};

/// The two sides cannot share a file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the source and the target have different data layouts")]
#[non_exhaustive]
pub struct LayoutsDiffer;

/// A litmus file with `pair` as `@src` and `@tgt`, and an `EXPECT` line for each model's name or path.
///
/// The file holds only what the two functions reach, without debug info. A callee, constant or type
/// that differs between the sides appears twice, as `NAME.src` and `NAME.tgt`. Where only the attributes
/// of a declaration differ, they move to its calls.
///
/// A renamed function has another address, which shows if that address escapes. So check the file
/// before relying on its verdict.
pub fn write(
    pair: Pair<'_>,
    description: &str,
    expectations: &[(&str, Expected)],
) -> Result<String, LayoutsDiffer> {
    let mut text = String::new();
    let on_one_line = |line: &str| line.replace(char::is_control, " ");
    for line in description.lines() {
        // The bar keeps a line that starts with a keyword from being read as a directive.
        let shouts = line
            .trim_start_matches([';', ' '])
            .get(..6)
            .is_some_and(|start| {
                start.eq_ignore_ascii_case("expect")
                    || start.bytes().all(|b| b.is_ascii_uppercase())
            });
        let bar = if shouts { "| " } else { "" };
        let _ = writeln!(text, "; {bar}{}", on_one_line(line));
    }
    let _ = writeln!(text, "; LITMUS: {VERSION}");
    for (model, verdict) in expectations {
        let _ = writeln!(text, "; EXPECT: {} {verdict}", on_one_line(model));
    }
    let _ = write!(text, "\n{}", merge(pair)?);
    Ok(text)
}

fn merge(pair: Pair<'_>) -> Result<Module, LayoutsDiffer> {
    let modules = [pair.source.module(), pair.target.module()];
    if modules[0].data_layout != modules[1].data_layout {
        return Err(LayoutsDiffer);
    }
    let mut merged = Module::default();
    merged.data_layout = modules[0].data_layout.clone();
    merged.triple = modules[0].triple.clone();

    let naming = Naming::new(pair);
    let mut importer = Importer::new(&mut merged, modules, &naming);
    for side in [0, 1] {
        importer.import_side(side);
    }
    // The pair comes first, then its callees, then declarations.
    merged.functions.sort_by_key(|name, function| {
        let is_helper = *name != "src" && *name != "tgt";
        (is_helper, function.is_declaration())
    });
    Ok(merged)
}

/// Leaves on the declaration `ours` only the attributes that `theirs` has too. Gives a copy of it with the rest.
fn split_attributes(ours: &mut Function, theirs: &Function) -> Function {
    let split = |own: &mut Attributes, other: Option<&Attributes>| {
        let in_other = |attribute: &_| other.is_some_and(|other| other.has(attribute));
        let (common, rest) = own.drain(..).partition(in_other);
        *own = Attributes(common);
        Attributes(rest)
    };
    let mut rest = ours.clone();
    rest.attrs = split(&mut ours.attrs, Some(&theirs.attrs));
    rest.return_attrs = split(&mut ours.return_attrs, Some(&theirs.return_attrs));
    for (index, param) in ours.params.iter_mut().enumerate() {
        let other = theirs.params.get(index).map(|param| &param.attrs);
        rest.params[index].attrs = split(&mut param.attrs, other);
    }
    rest
}
