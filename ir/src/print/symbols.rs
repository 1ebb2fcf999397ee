//! Modules, functions and globals.

use super::Printer;
use super::names::{Names, Numbers};
use crate::escape::{push_name, push_quoted};
use crate::{
    Alias, BlockId, Function, Global, Linkage, MetadataNode, Module, Name, Placement, TlsModel,
    UnnamedAddr, Value,
};

impl<'a> Printer<'a> {
    pub(super) fn module(&mut self, module: &'a Module) {
        self.module = Some(module);
        self.groups = Some(Default::default());
        let layout = module.data_layout.as_written();
        self.directive("source_filename", module.source_filename.as_deref());
        self.directive("target datalayout", layout);
        self.directive("target triple", module.triple.as_deref());
        self.paragraph(module.types.iter(), |printer, (name, body)| {
            printer.symbol('%', name);
            printer.text(" = type ");
            match body {
                Some(body) => printer.ty(body),
                None => printer.text("opaque"),
            }
        });
        self.paragraph(module.directives.iter(), |printer, directive| {
            printer.text(directive)
        });
        self.paragraph(module.globals.values(), Self::global);
        self.paragraph(module.aliases.values(), Self::alias);
        for function in module.functions.values() {
            self.blank_line();
            self.function(function, Numbers::Afresh);
        }
        if self
            .groups
            .as_ref()
            .is_some_and(|groups| !groups.is_empty())
        {
            self.blank_line();
            self.attribute_groups();
        }
        self.paragraph(module.named_metadata.iter(), |printer, (name, nodes)| {
            printer.metadata_name(name);
            printer.enclosed(" = !{", nodes, Self::metadata, "}");
        });
        let mut nodes: Vec<_> = module.metadata.iter().collect();
        nodes.sort_by_key(|(id, _)| **id);
        self.paragraph(nodes, |printer, (id, node)| {
            printer.show(format_args!("!{} = ", id.0));
            printer.node(node);
        });
        // A file with nothing in it would be refused.
        if self.out.is_empty() {
            self.directive("target datalayout", Some(""));
        }
    }

    pub(super) fn node(&mut self, node: &'a MetadataNode) {
        self.text(if node.distinct { "distinct " } else { "" });
        self.metadata(&node.content);
    }

    fn blank_line(&mut self) {
        self.text(if self.out.is_empty() { "" } else { "\n" });
    }

    /// A line for each item, after a blank line.
    fn paragraph<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut line: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if position == 0 {
                self.blank_line();
            }
            line(self, item);
            self.text("\n");
        }
    }

    fn directive(&mut self, keyword: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.show(format_args!("{keyword} = "));
            push_quoted(&mut self.out, value);
            self.text("\n");
        }
    }

    fn linkage(&mut self, linkage: Linkage, placement: &Placement) {
        self.word_if(linkage != Linkage::External, linkage.keyword());
        placement.leading.iter().for_each(|word| self.word(word));
    }

    fn storage(&mut self, thread_local: Option<TlsModel>, unnamed_addr: Option<UnnamedAddr>) {
        match thread_local {
            None => {}
            Some(TlsModel::GeneralDynamic) => self.word("thread_local"),
            Some(model) => self.show(format_args!(" thread_local({model})")),
        }
        unnamed_addr
            .iter()
            .for_each(|unnamed| self.word(unnamed.keyword()));
    }

    fn clauses(&mut self, placement: &Placement) {
        placement
            .trailing
            .iter()
            .for_each(|clause| self.show(format_args!(", {clause}")));
    }

    fn global(&mut self, global: &'a Global) {
        self.symbol('@', &global.name);
        self.text(" =");
        self.word_if(
            global.initializer.is_none() && global.linkage == Linkage::External,
            "external",
        );
        self.linkage(global.linkage, &global.placement);
        self.storage(global.thread_local, global.unnamed_addr);
        self.address_space(global.address_space);
        self.word_if(global.externally_initialized, "externally_initialized");
        self.word(if global.constant {
            "constant"
        } else {
            "global"
        });
        self.spaced_type(&global.ty);
        global
            .initializer
            .iter()
            .for_each(|value| self.enclosed(" ", [value], Self::value, ""));
        self.clauses(&global.placement);
        self.align(global.align);
        self.attachments(", ", &global.metadata);
        self.group_of(&global.attrs);
    }

    fn alias(&mut self, alias: &'a Alias) {
        self.symbol('@', &alias.name);
        self.text(" =");
        self.linkage(alias.linkage, &alias.placement);
        self.storage(alias.thread_local, alias.unnamed_addr);
        self.word(if alias.is_ifunc { "ifunc" } else { "alias" });
        self.enclosed(" ", [&alias.ty], Self::ty, ", ");
        match &alias.target.value {
            Value::Expr(op)
                if matches!(
                    op.opcode(),
                    "bitcast" | "addrspacecast" | "inttoptr" | "getelementptr"
                ) =>
            {
                self.value(&alias.target);
            }
            _ => self.operand(&alias.target),
        }
        self.clauses(&alias.placement);
    }

    pub(super) fn function(&mut self, function: &'a Function, numbers: Numbers) {
        self.names = Names::assign(function, numbers);
        if function.is_declaration() {
            self.text("declare");
            self.attachments(" ", &function.metadata);
            self.header(function);
        } else {
            self.text("define");
            self.header(function);
            self.attachments(" ", &function.metadata);
            self.text(" {\n");
            for block in function.block_ids() {
                self.block_label(function, block);
                function[block]
                    .instructions
                    .iter()
                    .for_each(|instruction| self.instruction(instruction));
            }
            self.text("}");
        }
        self.text("\n");
    }

    fn header(&mut self, function: &'a Function) {
        self.linkage(function.linkage, &function.placement);
        function
            .calling_convention
            .iter()
            .for_each(|convention| self.word(convention));
        self.attributes(&function.return_attrs);
        self.spaced_type(&function.return_type);
        self.text(" ");
        self.symbol(
            '@',
            if self.canonical.is_some() {
                "0"
            } else {
                &function.name
            },
        );
        self.parameters(&function.params, function.varargs, |printer, param| {
            printer.ty(&param.ty);
            printer.attributes(&param.attrs);
            if !(function.is_declaration()
                && printer
                    .names
                    .of_local(param.id)
                    .is_some_and(Name::is_number))
            {
                printer.text(" ");
                printer.local(param.id);
            }
        });
        self.storage(None, function.unnamed_addr);
        function
            .placement
            .address_space
            .iter()
            .for_each(|space| self.show(format_args!(" addrspace({space})")));
        self.function_attributes(&function.attrs);
        function
            .placement
            .trailing
            .iter()
            .for_each(|clause| self.word(clause));
        function
            .personality
            .iter()
            .for_each(|value| self.enclosed(" personality ", [value], Self::operand, ""));
    }

    fn block_label(&mut self, function: &Function, block: BlockId) {
        let Some(name) = self.names.of_block(block) else {
            return;
        };
        if block == BlockId::ENTRY {
            // The entry needs no label if it takes the next number.
            let numbered = function
                .params
                .iter()
                .filter_map(|param| self.names.of_local(param.id))
                .filter(|name| name.is_number());
            let next = numbered
                .filter_map(|name| name.parse::<u32>().ok())
                .max()
                .map_or(0, |last| u64::from(last) + 1);
            if name.as_str() == next.to_string() {
                return;
            }
        } else {
            self.out.push('\n');
        }
        push_name(&mut self.out, name);
        self.text(":\n");
    }
}
