//! Makes one side a module that links with the driver.
//!
//! Every symbol becomes internal, so that none clashes with the C library's, and each function that
//! was only declared gets a body that hands its arguments to the driver as 64-bit words.

use std::collections::HashMap;
use std::fmt::Write as _;

use itertools::Itertools;
use relive_checker::Subject;
use relive_ir::world::library::Routine;
use relive_ir::{
    Attributes, Call, Function, HeapOperation, Intrinsic, Linkage, Module, Name, Operand, Param,
    Placement, Type, Value,
};
use relive_spec::machine::EventKind;
use relive_spec::run::Execution;
use relive_spec::trace::StepKind;

use super::driver::Driver;
use super::upgrade::{self, Snippet};

/// It runs every landing pad, and needs no C++ library.
const PERSONALITY: &str = "__gcc_personality_v0";
/// What new heap memory holds, so that a value that was never stored is not zero by luck.
const FILL: u8 = 0x11;

const DECLARATIONS: &str = "
declare i64 @relive_called(ptr, ptr)
declare void @relive_access()
declare ptr @relive_allocate(i64, i32)
declare void @relive_free(ptr)
";

pub(super) fn symbol(function: &Function, name: &Name) -> String {
    function
        .display_value(&Operand::global(name.clone()))
        .to_string()
}

/// The casts from a value of this type to a word, each with the type that it gives.
fn casts_to_word(ty: &Type) -> Option<Vec<(&'static str, Type)>> {
    let word = Type::Int(64);
    Some(match ty {
        Type::Int(64) => vec![("bitcast", word)],
        Type::Int(..64) => vec![("zext", word)],
        Type::Ptr(_) => vec![("ptrtoint", word)],
        Type::Float(kind) => {
            let bits = Type::Int(kind.bits());
            [vec![("bitcast", bits.clone())], casts_to_word(&bits)?].concat()
        }
        _ => return None,
    })
}

/// Whether values of this type pass between the code and the driver.
pub(super) fn fits_word(ty: &Type) -> bool {
    casts_to_word(ty).is_some()
}

pub(super) fn is_passed(param: &Param) -> bool {
    fits_word(&param.ty) && !param.attrs.is_by_value()
}

/// The instructions of a function that is being written.
#[derive(Default)]
struct Body {
    text: String,
    values: usize,
}

impl Body {
    fn value(&mut self, instruction: impl std::fmt::Display) -> String {
        self.values += 1;
        let _ = writeln!(self.text, "  %v{} = {instruction}", self.values);
        format!("%v{}", self.values)
    }

    fn pack(&mut self, ty: &Type, value: String) -> String {
        let Some(casts) = casts_to_word(ty) else {
            return "0".into();
        };
        let cast = |(from, value), (cast, to): (_, Type)| {
            let value = self.value(format_args!("{cast} {from} {value} to {to}"));
            (to, value)
        };
        casts.into_iter().fold((ty.clone(), value), cast).1
    }

    fn unpack(&mut self, ty: &Type, word: String) -> String {
        match ty {
            _ if !fits_word(ty) => "zeroinitializer".into(),
            Type::Int(64) => word,
            Type::Ptr(_) => self.value(format_args!("inttoptr i64 {word} to {ty}")),
            Type::Float(kind) => {
                let bits = self.unpack(&Type::Int(kind.bits()), word);
                self.value(format_args!("bitcast i{} {bits} to {ty}", kind.bits()))
            }
            _ => self.value(format_args!("trunc i64 {word} to {ty}")),
        }
    }
}

/// The attributes that change how a value is passed, each followed by a space.
fn abi(attrs: &Attributes) -> String {
    let kept = attrs
        .iter()
        .filter(|it| ["byval", "sret", "zeroext", "signext", "inreg"].contains(&it.name()));
    kept.map(|it| format!("{it} ")).collect()
}

/// The calling convention and the result type.
fn head(function: &Function) -> String {
    let convention = function
        .calling_convention
        .iter()
        .map(|it| format!("{it} "));
    format!(
        "{}{}{}",
        convention.format(""),
        abi(&function.return_attrs),
        function.return_type
    )
}

pub(super) fn runnable(subject: Subject<'_>, driver: &Driver<'_>, execution: &Execution) -> String {
    let mut module = upgrade::for_clang(subject);
    let routines = routines(subject.module());
    let routine = |function: &Function| routines.get(&function.name);
    // The driver has an allocator of its own, and no streams. The C library does the rest.
    let is_linked = |function: &Function| {
        routine(function).is_some_and(|it| !it.is_output() && *it != Routine::Reallocate)
    };
    let is_environment = |function: &Function| {
        function.is_declaration() && !Intrinsic::is_reserved(&function.name) && !is_linked(function)
    };
    let declared = module.functions.values().filter(|it| is_environment(it));
    let stubs: String = declared
        .enumerate()
        .map(|(number, it)| stub(it, module.standard_allocator(it), routine(it), number))
        .collect();
    module
        .functions
        .retain(|_, function| !is_environment(function));
    if driver.sees_accesses {
        report_accesses(&mut module, execution);
    }
    // A local that the environment knows, and that outlives an activation, belongs on the frame.
    let returned = execution
        .observations
        .last()
        .filter(|it| it.kind == EventKind::Return);
    let outliving = returned.iter().flat_map(|it| &it.objects);
    let outliving: Vec<_> = outliving
        .filter_map(|(name, _)| name.strip_prefix('%'))
        .collect();
    let coroutines = module
        .functions
        .values_mut()
        .filter(|it| it.attrs.is_presplit_coroutine());
    coroutines.for_each(|coroutine| upgrade::expose_locals(coroutine, &outliving));
    internalise(&mut module);
    let function = subject.function();
    let defines = |name: &Name| {
        let is_function =
            subject.module().function(name).is_some() && stubs.contains(&symbol(function, name));
        is_function || module.global(name).is_some() || module.function(name).is_some()
    };
    let mut globals = String::from("define ptr @relive_global(i64 %index) {\n");
    let mut found = "null".to_owned();
    for (index, name) in driver
        .globals
        .iter()
        .enumerate()
        .filter(|(_, name)| defines(name))
    {
        let _ = writeln!(globals, "  %is{index} = icmp eq i64 %index, {index}");
        let _ = writeln!(
            globals,
            "  %found{index} = select i1 %is{index}, ptr {}, ptr {found}",
            symbol(function, name)
        );
        found = format!("%found{index}");
    }
    let personality = match stubs.contains(PERSONALITY) {
        true => String::new(),
        false => format!("declare i32 @{PERSONALITY}(...)\n"),
    };
    format!(
        "{module}\n; The rest connects the code above to driver.c.\n\n{stubs}{}\n{globals}  ret ptr {found}\n}}\n{DECLARATIONS}{personality}",
        entry(function)
    )
}

/// The library functions that the semantics carries out.
fn routines(module: &Module) -> HashMap<&Name, Routine> {
    let calls = module
        .definitions()
        .flat_map(|it| it.calls().map(move |call| (it, call)));
    let routine =
        |(caller, call): (_, _)| Some((Call::callee_name(call)?, module.routine(caller, call)?));
    calls.filter_map(routine).collect()
}

fn internalise(module: &mut Module) {
    for function in module
        .functions
        .values_mut()
        .filter(|it| !it.is_declaration())
    {
        (function.linkage, function.placement) = (Linkage::Internal, Placement::default());
        function
            .personality
            .iter_mut()
            .for_each(|it| *it = Operand::global(PERSONALITY));
    }
    for alias in module.aliases.values_mut() {
        (alias.linkage, alias.placement) = (Linkage::Internal, Placement::default());
    }
    for variable in module.globals.values_mut() {
        (variable.linkage, variable.placement) = (Linkage::Internal, Placement::default());
        // The call may come at any time, so a variable holds what the driver puts there.
        if !variable.constant || variable.initializer.is_none() {
            variable.constant = false;
            variable.initializer = Some(Operand {
                ty: variable.ty.clone(),
                value: Value::Zero,
            });
        }
    }
}

/// Gives the driver control after each volatile or atomic access that was an event.
fn report_accesses(module: &mut Module, execution: &Execution) {
    let events = execution
        .trace
        .iter()
        .filter(|step| step.kind == StepKind::Event);
    let accesses = events
        .zip(&execution.observations)
        .filter(|(_, seen)| matches!(seen.kind, EventKind::Access { .. }));
    for (function, block, line) in accesses
        .map(|(step, _)| (&*step.function, step.block, step.line))
        .unique()
    {
        let block = &mut module.functions[function].blocks[block].instructions;
        if let Some(at) = block.iter().position(|it| it.line == line) {
            block.insert(at + 1, Snippet::Access.instruction());
        }
    }
}

fn stub(
    function: &Function,
    heap: Option<HeapOperation>,
    routine: Option<&Routine>,
    number: usize,
) -> String {
    if function.name == PERSONALITY {
        return format!("declare i32 @{PERSONALITY}(...)\n\n");
    }
    let mut body = Body::default();
    let params = function.params.iter().enumerate();
    let words: Vec<_> = params
        .clone()
        .map(|(index, param)| body.pack(&param.ty, format!("%a{index}")))
        .collect();
    let mut name = String::new();
    // The driver's allocator takes no alignment.
    let word = match heap {
        Some(HeapOperation::Allocate(it)) if it.alignment.is_none() => {
            let mut size = words[it.size].clone();
            if let Some(count) = it.count {
                size = body.value(format_args!("mul i64 {size}, {}", words[count]));
            }
            let fill = if it.zeroed { 0 } else { FILL };
            let memory = body.value(format!("call ptr @relive_allocate(i64 {size}, i32 {fill})"));
            body.pack(&Type::PTR, memory)
        }
        Some(HeapOperation::Free(it)) if it.alignment.is_none() => {
            let memory = body.unpack(&Type::PTR, words[it.pointer].clone());
            let _ = writeln!(body.text, "  call void @relive_free(ptr {memory})");
            "0".into()
        }
        // It is reported as an access.
        _ if routine.is_some_and(Routine::is_output) => "0".into(),
        _ => {
            let array = body.value(format_args!("alloca i64, i32 {}", words.len() + 1));
            for (index, word) in words.iter().enumerate() {
                let slot = body.value(format_args!("getelementptr i64, ptr {array}, i32 {index}"));
                let _ = writeln!(body.text, "  store i64 {word}, ptr {slot}");
            }
            let bytes = format!("call @{}\0", function.name).into_bytes();
            let (len, text) = (
                bytes.len(),
                Operand {
                    ty: Type::PTR,
                    value: Value::Bytes(bytes.into()),
                },
            );
            name = format!(
                "@relive.name.{number} = private constant [{len} x i8] {}\n",
                function.display_value(&text)
            );
            body.value(format_args!(
                "call i64 @relive_called(ptr @relive.name.{number}, ptr {array})"
            ))
        }
    };
    let result = match &function.return_type {
        Type::Void => "void".into(),
        ty => format!("{ty} {}", body.unpack(ty, word)),
    };
    let params =
        params.map(|(index, param)| format!("{} {}%a{index}", param.ty, abi(&param.attrs)));
    let params = params
        .chain(function.varargs.then(|| "...".into()))
        .join(", ");
    let (head, symbol) = (head(function), symbol(function, &function.name));
    format!(
        "{name}define internal {head} {symbol}({params}) {{\n{}  ret {result}\n}}\n\n",
        body.text
    )
}

fn entry(function: &Function) -> String {
    let mut body = Body::default();
    let arguments = function.params.iter().enumerate().map(|(index, param)| {
        let slot = body.value(format_args!(
            "getelementptr i64, ptr %arguments, i32 {index}"
        ));
        let word = body.value(format_args!("load i64, ptr {slot}"));
        format!(
            "{} {}{}",
            param.ty,
            abi(&param.attrs),
            body.unpack(&param.ty, word)
        )
    });
    let arguments = { arguments }.join(", ");
    let call = format!(
        "call {} {}({arguments})",
        head(function),
        symbol(function, &function.name)
    );
    let result = match &function.return_type {
        Type::Void => {
            let _ = writeln!(body.text, "  {call}");
            "0".into()
        }
        ty => {
            let value = body.value(call);
            body.pack(ty, value)
        }
    };
    format!(
        "define i64 @relive_call(ptr %arguments) {{\n{}  ret i64 {result}\n}}\n",
        body.text
    )
}
