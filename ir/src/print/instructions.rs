//! Instructions and constant expressions.

use super::Printer;
use super::names::Names;
use crate::escape::push_quoted;
use crate::metadata::DebugForm;
use crate::{
    Atomic, BlockId, Call, DebugRecord, InRange, Instruction, Metadata, Op, Operand, Type, Value,
};

impl<'a> Printer<'a> {
    /// The lines of an instruction in a function.
    pub(super) fn instruction(&mut self, instruction: &'a Instruction) {
        if self.canonical.is_none() {
            instruction
                .debug_records
                .iter()
                .for_each(|record| self.debug_record(record));
        }
        self.text("  ");
        self.bare_instruction(instruction);
        self.attachments(", ", &instruction.metadata);
        self.text("\n");
    }

    pub(super) fn bare_instruction(&mut self, instruction: &'a Instruction) {
        if let Some(result) = instruction
            .result
            .filter(|result| self.names.of_local(*result).is_some())
        {
            self.local(result);
            self.text(" = ");
        }
        self.operation(&instruction.op);
    }

    /// Prints a record, unless an edit has removed a value that it describes.
    fn debug_record(&mut self, record: &'a DebugRecord) {
        match &record.0 {
            DebugForm::Call(call) if call.op.operands().all(|operand| self.is_defined(operand)) => {
                self.instruction(call)
            }
            DebugForm::Record { kind, args }
                if args.iter().all(|arg| self.names_only_defined(arg)) =>
            {
                self.show(format_args!("    #{kind}"));
                self.enclosed("(", args, Self::metadata, ")\n");
            }
            _ => {}
        }
    }

    fn is_defined(&self, operand: &Operand) -> bool {
        match &operand.value {
            Value::Local(id) => self.names.of_local(*id).is_some(),
            Value::Metadata(metadata) => self.names_only_defined(metadata),
            _ => true,
        }
    }

    fn names_only_defined(&self, metadata: &Metadata) -> bool {
        match metadata {
            Metadata::Value(operand) => self.is_defined(operand),
            Metadata::ArgList(operands) => operands.iter().all(|operand| self.is_defined(operand)),
            _ => true,
        }
    }

    pub(super) fn constant_expression(&mut self, op: &'a Op) {
        self.opcode_and_flags(op);
        self.text(" (");
        self.computation(op);
        self.text(")");
    }

    pub(super) fn operation(&mut self, op: &'a Op) {
        self.opcode_and_flags(op);
        match op {
            Op::Binary { lhs, rhs, .. }
            | Op::FloatBinary { lhs, rhs, .. }
            | Op::ICmp { lhs, rhs, .. }
            | Op::FCmp { lhs, rhs, .. } => {
                self.enclosed(" ", [lhs], Self::operand, ", ");
                self.value(rhs);
            }
            Op::Phi { ty, incoming, .. } => {
                self.spaced_type(ty);
                let entry = |printer: &mut Self, (value, block): &'a (Operand, BlockId)| {
                    printer.enclosed("[ ", [value], Self::value, ", ");
                    printer.enclosed("", [*block], Self::block, " ]");
                };
                self.enclosed(" ", incoming, entry, "");
            }
            Op::Call(call) => self.call(call),
            Op::VaArg { list, ty } => {
                self.enclosed(" ", [list], Self::operand, ", ");
                self.ty(ty);
            }
            Op::LandingPad {
                ty,
                cleanup,
                clauses,
            } => {
                self.spaced_type(ty);
                self.word_if(*cleanup, "cleanup");
                for (kind, value) in clauses {
                    self.word(kind.keyword());
                    self.enclosed(" ", [value], Self::operand, "");
                }
            }
            Op::CatchPad { parent, args } | Op::CleanupPad { parent, args } => {
                self.enclosed(" within ", [parent], Self::value, " ");
                self.enclosed("[", args, Self::operand, "]");
            }
            Op::Alloca { .. }
            | Op::Load { .. }
            | Op::Store { .. }
            | Op::Fence { .. }
            | Op::CmpXchg(_)
            | Op::AtomicRmw { .. } => {
                self.memory_operation(op);
            }
            _ if op.is_terminator() => self.terminator(op),
            _ => {
                self.text(" ");
                self.computation(op);
            }
        }
    }

    fn opcode_and_flags(&mut self, op: &Op) {
        if let Some(tail) = op.as_call().and_then(|call| call.tail) {
            self.show(format_args!("{tail} "));
        }
        self.text(op.opcode());
        if let Op::Binary { flags, .. }
        | Op::ICmp { flags, .. }
        | Op::Cast { flags, .. }
        | Op::GetElementPtr { flags, .. } = op
        {
            flags.keywords().for_each(|flag| self.word(flag));
        }
        match op {
            Op::FloatBinary { fast_math, .. }
            | Op::FNeg { fast_math, .. }
            | Op::FCmp { fast_math, .. }
            | Op::Cast { fast_math, .. }
            | Op::Select { fast_math, .. }
            | Op::Phi { fast_math, .. } => fast_math.keywords().for_each(|flag| self.word(flag)),
            _ => {}
        }
        match op {
            Op::ICmp { predicate, .. } => self.word(predicate.keyword()),
            Op::FCmp { predicate, .. } => self.word(predicate.keyword()),
            Op::GetElementPtr {
                inrange: Some(InRange::Offsets(start, end)),
                ..
            } => {
                self.show(format_args!(" inrange({start}, {end})"));
            }
            _ => {}
        }
    }

    /// The operands of an operation that may be a constant expression, each with its type.
    fn computation(&mut self, op: &'a Op) {
        if let Op::GetElementPtr {
            ty,
            base,
            indices,
            inrange,
            ..
        } = op
        {
            self.ty(ty);
            self.enclosed(", ", [base], Self::operand, "");
            for (position, index) in (0..).zip(indices) {
                self.text(if *inrange == Some(InRange::Index(position)) {
                    ", inrange "
                } else {
                    ", "
                });
                self.operand(index);
            }
            return;
        }
        self.list(op.operands(), Self::operand);
        match op {
            Op::Cast { to, .. } => self.enclosed(" to ", [to], Self::ty, ""),
            Op::ExtractValue { indices, .. } | Op::InsertValue { indices, .. } => {
                self.enclosed(", ", indices, Self::show, "")
            }
            _ => {}
        }
    }

    fn memory_operation(&mut self, op: &'a Op) {
        match op {
            Op::Alloca {
                ty,
                count,
                align,
                address_space,
                inalloca,
                swifterror,
            } => {
                self.word_if(*inalloca, "inalloca");
                self.word_if(*swifterror, "swifterror");
                self.spaced_type(ty);
                count
                    .iter()
                    .for_each(|count| self.enclosed(", ", [count], Self::operand, ""));
                self.align(*align);
                self.text(if *address_space == 0 { "" } else { "," });
                self.address_space(*address_space);
            }
            Op::Load {
                align,
                volatile,
                atomic,
                ..
            }
            | Op::Store {
                align,
                volatile,
                atomic,
                ..
            } => {
                self.word_if(atomic.is_some(), "atomic");
                self.word_if(*volatile, "volatile");
                if let Op::Load { ty, .. } = op {
                    self.enclosed(" ", [ty], Self::ty, ",");
                }
                self.spaced_operands(op);
                atomic.iter().for_each(|atomic| self.atomic(atomic));
                self.align(*align);
            }
            Op::Fence { atomic } => self.atomic(atomic),
            Op::CmpXchg(exchange) => {
                self.word_if(exchange.weak, "weak");
                self.word_if(exchange.volatile, "volatile");
                self.spaced_operands(op);
                self.atomic(&exchange.atomic);
                self.word(exchange.failure.keyword());
                self.align(exchange.align);
            }
            Op::AtomicRmw {
                op: update,
                align,
                volatile,
                atomic,
                ..
            } => {
                self.word_if(*volatile, "volatile");
                self.word(update.keyword());
                self.spaced_operands(op);
                self.atomic(atomic);
                self.align(*align);
            }
            _ => unreachable!("`{}` is no operation on memory", op.opcode()),
        }
    }

    fn terminator(&mut self, op: &'a Op) {
        match op {
            Op::Ret { value: None } => self.word("void"),
            Op::Ret { .. } | Op::Resume { .. } => self.spaced_operands(op),
            Op::Br { target } => self.enclosed(" ", [*target], Self::label, ""),
            Op::CondBr { .. } => {
                self.spaced_operands(op);
                self.enclosed(", ", op.successors(), Self::label, "");
            }
            Op::Switch {
                value,
                default,
                cases,
            } => {
                let in_function = matches!(self.names, Names::Assigned { .. });
                self.enclosed(" ", [value], Self::operand, ", ");
                self.enclosed("", [*default], Self::label, " [");
                for (case, target) in cases {
                    self.enclosed(
                        if in_function { "\n    " } else { " " },
                        [case],
                        Self::operand,
                        ", ",
                    );
                    self.label(*target);
                }
                self.text(if in_function { "\n  ]" } else { " ]" });
            }
            Op::IndirectBr { .. } => {
                self.spaced_operands(op);
                self.enclosed(", [", op.successors(), Self::label, "]");
            }
            Op::Invoke {
                call,
                normal,
                unwind,
            } => {
                self.call(call);
                self.enclosed(" to ", [*normal], Self::label, "");
                self.unwind_target(Some(*unwind));
            }
            Op::CallBr {
                call,
                fallthrough,
                indirect,
            } => {
                self.call(call);
                self.enclosed(" to ", [*fallthrough], Self::label, "");
                self.enclosed(" [", indirect.iter().copied(), Self::label, "]");
            }
            Op::CatchSwitch {
                parent,
                handlers,
                unwind,
            } => {
                self.enclosed(" within ", [parent], Self::value, "");
                self.enclosed(" [", handlers.iter().copied(), Self::label, "]");
                self.unwind_target(*unwind);
            }
            Op::CatchRet { pad, target } => {
                self.enclosed(" from ", [pad], Self::value, " to ");
                self.label(*target);
            }
            Op::CleanupRet { pad, unwind } => {
                self.enclosed(" from ", [pad], Self::value, "");
                self.unwind_target(*unwind);
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &'a Call) {
        call.fast_math.keywords().for_each(|flag| self.word(flag));
        call.calling_convention
            .iter()
            .for_each(|convention| self.word(convention));
        self.attributes(&call.return_attrs);
        if let Type::Ptr(callee) = &call.callee.ty {
            let default = self
                .module
                .map_or(0, |module| module.data_layout.program_address_space());
            if callee.address_space != 0 || default != 0 {
                self.show(format_args!(" addrspace({})", callee.address_space));
            }
        }
        self.text(" ");
        match &call.signature {
            Some(signature) => self.signature(signature),
            None => self.ty(&call.return_type),
        }
        self.text(" ");
        self.value(&call.callee);
        self.parameters(&call.args, call.forwards_varargs, |printer, arg| {
            printer.ty(&arg.operand.ty);
            printer.attributes(&arg.attrs);
            printer.text(" ");
            printer.value(&arg.operand);
        });
        self.function_attributes(&call.attrs);
        if !call.bundles.is_empty() {
            self.text(" [ ");
            self.list(&call.bundles, |printer, bundle| {
                push_quoted(&mut printer.out, &bundle.tag);
                printer.enclosed("(", &bundle.operands, Self::operand, ")");
            });
            self.text(" ]");
        }
    }

    pub(super) fn spaced_type(&mut self, ty: &'a Type) {
        self.text(" ");
        self.ty(ty);
    }

    fn spaced_operands(&mut self, op: &'a Op) {
        self.enclosed(" ", op.operands(), Self::operand, "");
    }

    fn label(&mut self, block: BlockId) {
        self.text("label ");
        self.block(block);
    }

    fn unwind_target(&mut self, target: Option<BlockId>) {
        self.text(" unwind ");
        match target {
            Some(block) => self.label(block),
            None => self.text("to caller"),
        }
    }

    fn atomic(&mut self, atomic: &Atomic) {
        if let Some(scope) = &atomic.scope {
            self.text(" syncscope(");
            push_quoted(&mut self.out, scope);
            self.text(")");
        }
        self.word(atomic.ordering.keyword());
    }

    pub(super) fn align(&mut self, align: Option<u64>) {
        if let Some(align) = align {
            self.show(format_args!(", align {align}"));
        }
    }
}
