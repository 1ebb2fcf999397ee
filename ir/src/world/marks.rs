//! The entries that stand on an instruction.

use super::{Entry, Kind};
use crate::{
    Atomic, Attachment, Call, CmpXchg, FastMath, Flags, Instruction, Metadata, Module, Op, Value,
};

impl Module {
    /// The flags, convention, bundles and metadata of `instruction`, and the flags of its constants.
    /// The attributes of a call are not among them.
    pub fn marks<'a>(&'a self, instruction: &'a Instruction) -> Vec<Entry<'a>> {
        let Instruction {
            result: _,
            op,
            metadata,
            debug_records: _,
            line: _,
        } = instruction;
        let mut marks = Vec::new();
        op.push_marks(&mut marks);
        for operand in op.operands() {
            operand.walk(&mut |part| {
                if let Value::Expr(op) = &part.value {
                    op.push_marks(&mut marks);
                }
            });
        }
        for Attachment { kind, node } in metadata {
            marks.push(Entry::of(Kind::Metadata, kind));
            if *kind == "llvm.loop" {
                self.push_loop_properties(node, &mut marks);
            }
        }
        marks
    }

    /// Properties may hold others, for the loops that a pass is to make.
    fn push_loop_properties<'a>(&'a self, list: &'a Metadata, marks: &mut Vec<Entry<'a>>) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![list];
        while let Some(node) = pending.pop() {
            if matches!(node, Metadata::Ref(id) if !seen.insert(*id)) {
                continue;
            }
            let elements = self.metadata_tuple(node).unwrap_or_default();
            if let Some(Metadata::String(name)) = elements.first() {
                marks.push(Entry::of(Kind::LoopProperty, name));
            }
            pending.extend(elements);
        }
    }
}

fn ordered(volatile: bool, atomic: Option<&Atomic>) -> [(bool, &'static str); 3] {
    let has_scope = atomic.is_some_and(|Atomic { ordering: _, scope }| scope.is_some());
    [
        (volatile, "volatile"),
        (atomic.is_some(), "atomic"),
        (has_scope, "syncscope"),
    ]
}

impl Op {
    /// No arm has `..`, so that a new field does not compile until it has a place in the table.
    #[rustfmt::skip]
    fn push_marks<'a>(&'a self, marks: &mut Vec<Entry<'a>>) {
        let (mut poison, mut math) = (Flags::default(), FastMath::default());
        let mut words: Vec<(bool, &str)> = Vec::new();
        match self {
            Op::Binary { op: _, flags, lhs: _, rhs: _ }
            | Op::ICmp { predicate: _, flags, lhs: _, rhs: _ } => poison = *flags,
            Op::FloatBinary { op: _, fast_math, lhs: _, rhs: _ }
            | Op::FNeg { fast_math, value: _ }
            | Op::FCmp { predicate: _, fast_math, lhs: _, rhs: _ }
            | Op::Select { fast_math, condition: _, if_true: _, if_false: _ }
            | Op::Phi { fast_math, ty: _, incoming: _ } => math = *fast_math,
            Op::Cast { op: _, flags, fast_math, value: _, to: _ } => (poison, math) = (*flags, *fast_math),
            Op::GetElementPtr { flags, ty: _, base: _, indices: _, inrange } => {
                poison = *flags;
                words.extend(inrange.map(|_| (true, "inrange")));
            }
            Op::Alloca { ty: _, count: _, align: _, address_space, inalloca, swifterror } => {
                words.extend([(*address_space != 0, "addrspace"), (*inalloca, "inalloca"), (*swifterror, "swifterror")]);
            }
            Op::Load { ty: _, ptr: _, align: _, volatile, atomic }
            | Op::Store { value: _, ptr: _, align: _, volatile, atomic } => {
                words.extend(ordered(*volatile, atomic.as_ref()));
            }
            Op::AtomicRmw { op: _, ptr: _, value: _, align: _, volatile, atomic } => {
                words.extend(ordered(*volatile, Some(atomic)));
            }
            Op::Fence { atomic } => words.extend(ordered(false, Some(atomic))),
            Op::CmpXchg(exchange) => {
                let CmpXchg { ptr: _, expected: _, new: _, align: _, weak, volatile, atomic, failure: _ } = &**exchange;
                words.extend(ordered(*volatile, Some(atomic)));
                words.push((*weak, "weak"));
            }
            Op::Call(call)
            | Op::Invoke { call, normal: _, unwind: _ }
            | Op::CallBr { call, fallthrough: _, indirect: _ } => {
                let Call {
                    tail, fast_math, calling_convention, bundles,
                    return_attrs: _, return_type: _, signature: _, callee: _, args: _, forwards_varargs: _, attrs: _,
                } = &**call;
                math = *fast_math;
                words.extend(tail.map(|tail| (true, tail.keyword())));
                marks.extend(calling_convention.iter().map(|name| Entry::of(Kind::Convention, name)));
                marks.extend(bundles.iter().map(|bundle| Entry::of(Kind::Bundle, &bundle.tag)));
            }
            Op::Freeze { value: _ }
            | Op::ExtractValue { aggregate: _, indices: _ }
            | Op::InsertValue { aggregate: _, element: _, indices: _ }
            | Op::ExtractElement { vector: _, index: _ }
            | Op::InsertElement { vector: _, element: _, index: _ }
            | Op::ShuffleVector { lhs: _, rhs: _, mask: _ }
            | Op::VaArg { list: _, ty: _ }
            | Op::LandingPad { ty: _, cleanup: _, clauses: _ }
            | Op::CatchPad { parent: _, args: _ }
            | Op::CleanupPad { parent: _, args: _ }
            | Op::Ret { value: _ }
            | Op::Br { target: _ }
            | Op::CondBr { condition: _, if_true: _, if_false: _ }
            | Op::Switch { value: _, default: _, cases: _ }
            | Op::IndirectBr { address: _, targets: _ }
            | Op::Resume { value: _ }
            | Op::CatchSwitch { parent: _, handlers: _, unwind: _ }
            | Op::CatchRet { pad: _, target: _ }
            | Op::CleanupRet { pad: _, unwind: _ }
            | Op::Unreachable => {}
        }
        let words = words.into_iter().filter_map(|(is_set, word)| is_set.then_some(word));
        let flags = poison.keywords().chain(math.keywords());
        marks.extend(flags.map(|word| Entry::of(Kind::Flag, word)));
        marks.extend(words.map(|word| Entry::of(Kind::Flag, word)));
    }
}
