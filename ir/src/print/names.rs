//! The names under which a function's values and blocks are printed.

use rustc_hash::FxHashSet;

use super::Printer;
use crate::escape::push_name;
use crate::{BlockId, Function, LocalId, Name};

#[derive(Default)]
pub(super) enum Names<'a> {
    /// Outside any function.
    #[default]
    Unknown,
    AsWritten(&'a Function),
    /// Unique names. A local that nothing defines has none.
    Assigned {
        locals: Vec<Option<Name>>,
        blocks: Vec<Name>,
    },
}

/// What becomes of numbers and names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    /// Numbers stay as the user wrote them.
    Kept,
    /// Numbers count up from 0.
    Afresh,
    /// Numbers replace all names.
    Everywhere,
}

impl Names<'_> {
    pub(super) fn assign(function: &Function, numbers: Numbers) -> Self {
        let mut namer = Namer {
            function,
            numbers,
            next_number: 0,
            next_suffix: 0,
            given: FxHashSet::default(),
            written: None,
        };
        let mut locals = vec![None; function.locals.len()];
        let mut blocks = Vec::with_capacity(function.blocks.len());
        for param in &function.params {
            locals[param.id.index()] = Some(namer.name(&function[param.id].name));
        }
        for block in &function.blocks {
            blocks.push(namer.name(&block.name));
            for result in block
                .instructions
                .iter()
                .filter_map(|instruction| instruction.result)
            {
                locals[result.index()] = Some(namer.name(&function[result].name));
            }
        }
        Names::Assigned { locals, blocks }
    }

    pub(super) fn of_local(&self, id: LocalId) -> Option<&Name> {
        match self {
            Names::Unknown => None,
            Names::AsWritten(function) => {
                Some(&function.locals.get(id.index())?.name).filter(|name| !name.is_empty())
            }
            Names::Assigned { locals, .. } => locals.get(id.index())?.as_ref(),
        }
    }

    pub(super) fn of_block(&self, id: BlockId) -> Option<&Name> {
        match self {
            Names::Unknown => None,
            Names::AsWritten(function) => Some(&function.blocks.get(id.index())?.name),
            Names::Assigned { blocks, .. } => blocks.get(id.index()),
        }
    }
}

struct Namer<'a> {
    function: &'a Function,
    numbers: Numbers,
    next_number: usize,
    next_suffix: usize,
    given: FxHashSet<&'a str>,
    /// Every name in the function. Gathered only if one has to be made up.
    written: Option<FxHashSet<&'a str>>,
}

impl<'a> Namer<'a> {
    fn name(&mut self, written: &'a Name) -> Name {
        let is_unnamed = written.is_empty() || written.is_number();
        if self.numbers == Numbers::Everywhere || (self.numbers == Numbers::Afresh && is_unnamed) {
            self.next_number += 1;
            return (self.next_number - 1).to_string().into();
        }
        if !written.is_empty() && self.given.insert(written) {
            return written.clone();
        }
        let function = self.function;
        let taken = self.written.get_or_insert_with(|| {
            let locals = function.locals.iter().map(|local| local.name.as_str());
            locals
                .chain(function.blocks.iter().map(|block| block.name.as_str()))
                .collect()
        });
        loop {
            self.next_suffix += 1;
            let name = if is_unnamed {
                self.next_suffix.to_string()
            } else {
                format!("{written}.{}", self.next_suffix)
            };
            if !taken.contains(name.as_str()) {
                return name.into();
            }
        }
    }
}

impl Printer<'_> {
    pub(super) fn local(&mut self, id: LocalId) {
        self.out.push('%');
        match self.names.of_local(id) {
            Some(name) => push_name(&mut self.out, name),
            None => self.show(format_args!("\"<value {}>\"", id.0)),
        }
    }

    pub(super) fn block(&mut self, id: BlockId) {
        self.out.push('%');
        match self.names.of_block(id) {
            Some(name) => push_name(&mut self.out, name),
            None => self.show(format_args!("\"<block {}>\"", id.0)),
        }
    }

    pub(super) fn symbol(&mut self, sigil: char, name: &str) {
        self.out.push(sigil);
        push_name(&mut self.out, name);
    }
}
