//! Tiny programs as LLVM IR.

use relive_spec::model::Model;

use super::{Byte, Call, Condition, Operand, Place, Program, Statement, Trips};

const DECLARATIONS: &str = "@g = external global i8
declare void @observe(i8) nounwind
declare i8 @input() nounwind
declare void @escape(ptr) nounwind
declare void @lend(ptr captures(none)) nounwind
declare void @hand_off(ptr) nounwind
declare ptr @recall() nounwind
declare noundef i1 @again() nounwind
declare i8 @thread_id() nounwind willreturn memory(none)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
";

const BEGIN_COROUTINE: &str =
    "  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
";

const END_COROUTINE: &str = "  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
";

const LOCALS: [&str; 2] = ["%a", "%b"];
/// The types of the two registers and of the pointer, which comes last.
const TYPES: [&str; 3] = ["i8", "i8", "ptr"];
const POINTER: usize = 2;

/// A file with a function for each name, whose first comments give the model.
pub(crate) fn litmus(functions: &[(&str, &Program)], model: &Model) -> String {
    let differences = model.differences(&Model::langref()).into_iter();
    let mut text = format!("; model: {}\n", model.name);
    text.extend(differences.map(|key| format!(";   {} = {}\n", key.name(), model.get(key))));
    text.extend(functions.iter().map(|(name, it)| it.function(name)));
    text + DECLARATIONS
}

impl Program {
    fn function(&self, name: &str) -> String {
        let mut printer = Printer {
            text: String::new(),
            values: ["%x", "%y", "%p"].map(String::from),
            block: "entry".into(),
            names: 0,
        };
        printer.block(&self.body);
        let returned = format!("  ret i8 {}\n", printer.values[0]);
        let (result, attribute, begin, end) = match self.is_coroutine {
            true => ("ptr", " presplitcoroutine", BEGIN_COROUTINE, END_COROUTINE),
            false => ("i8", "", "", &*returned),
        };
        format!(
            "define {result} @{name}(i8 %x, i8 %y, ptr %p){attribute} {{\n\
             entry:\n  %a = alloca i8\n  %b = alloca i8\n{begin}{}{end}}}\n\n",
            printer.text
        )
    }
}

struct Printer {
    text: String,
    /// The SSA values that the registers and the pointer now have.
    values: [String; 3],
    block: String,
    names: u32,
}

impl Printer {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: String) {
        self.text += &format!("  {line}\n");
    }

    fn value(&mut self, instruction: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn label(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.into();
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Register(register) => self.values[register].clone(),
            Operand::Constant(Byte::Is(byte)) => byte.to_string(),
            Operand::Constant(Byte::Undef) => "undef".into(),
            Operand::Constant(Byte::Poison) => "poison".into(),
        }
    }

    fn place(&self, place: Place) -> &str {
        match place {
            Place::Local(local) => LOCALS[local],
            Place::Global => "@g",
            Place::Pointee => &self.values[POINTER],
        }
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn call(&mut self, callee: &str, local: usize) {
        self.line(format!("call void @{callee}(ptr {})", LOCALS[local]));
    }

    fn define(&mut self, register: usize, instruction: String) {
        self.values[register] = self.value(instruction);
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Start(local) => self.call("llvm.lifetime.start.p0", local),
            Statement::End(local) => self.call("llvm.lifetime.end.p0", local),
            Statement::Store(place, value) => {
                let (value, place) = (self.operand(value), self.place(place));
                self.line(format!("store i8 {value}, ptr {place}"));
            }
            Statement::Load(register, place) => {
                self.define(register, format!("load i8, ptr {}", self.place(place)));
            }
            Statement::Copy { to, from } => self.line(format!(
                "call void @llvm.memcpy.p0.p0.i64(ptr {}, ptr {}, i64 1, i1 false)",
                self.place(to),
                self.place(from)
            )),
            Statement::Set(register, value) => self.values[register] = self.operand(value),
            Statement::Freeze(register) => {
                self.define(register, format!("freeze i8 {}", self.values[register]));
            }
            Statement::ThreadId(register) => self.define(register, "call i8 @thread_id()".into()),
            Statement::Call(Call::Observe(value)) => {
                self.line(format!("call void @observe(i8 {})", self.operand(value)));
            }
            Statement::Call(Call::Input(to)) => self.define(to, "call i8 @input()".into()),
            Statement::Call(Call::Escape(local)) => self.call("escape", local),
            Statement::Call(Call::Lend(local)) => self.call("lend", local),
            Statement::Call(Call::Recall) => self.define(POINTER, "call ptr @recall()".into()),
            Statement::Suspend => self.suspend("none"),
            Statement::HandOff(ref hand_off) => {
                let save = "call token @llvm.coro.save(ptr %handle)";
                let token = hand_off.saves_first.then(|| self.value(save.into()));
                self.line("call void @hand_off(ptr %handle)".into());
                self.block(&hand_off.stores);
                self.suspend(token.as_deref().unwrap_or("none"));
            }
            Statement::Unreachable => self.line("call void @llvm.assume(i1 false)".into()),
            Statement::If(condition, ref then, ref otherwise) => {
                self.branch(condition, [then, otherwise]);
            }
            Statement::Loop(trips, ref body) => self.repeat(trips, body),
        }
    }

    fn suspend(&mut self, token: &str) {
        let how = self.value(format!(
            "call i8 @llvm.coro.suspend(token {token}, i1 false)"
        ));
        let resumed = self.name("resumed");
        self.line(format!(
            "switch i8 {how}, label %return [i8 0, label %{resumed} i8 1, label %destroy]"
        ));
        self.label(&resumed);
    }

    fn branch(&mut self, condition: Condition, arms: [&[Statement]; 2]) {
        let condition = self.value(match condition {
            Condition::IsZero(register) => format!("icmp eq i8 {}, 0", self.values[register]),
            Condition::SameAddress => "icmp eq ptr %a, %b".into(),
        });
        let [then, otherwise, join] = ["then", "else", "join"].map(|stem| self.name(stem));
        self.line(format!(
            "br i1 {condition}, label %{then}, label %{otherwise}"
        ));
        let before = self.values.clone();
        let [(first, from_first), (second, from_second)] = [(then, arms[0]), (otherwise, arms[1])]
            .map(|(label, arm)| {
                self.values = before.clone();
                self.label(&label);
                self.block(arm);
                self.line(format!("br label %{join}"));
                (self.values.clone(), self.block.clone())
            });
        self.label(&join);
        for at in (0..TYPES.len()).filter(|&at| first[at] != second[at]) {
            let (ty, first, second) = (TYPES[at], &first[at], &second[at]);
            let phi = format!("phi {ty} [{first}, %{from_first}], [{second}, %{from_second}]");
            self.define(at, phi);
        }
    }

    fn repeat(&mut self, trips: Trips, body: &[Statement]) {
        let [head, exit, trip] = ["loop", "exit", "%trip"].map(|stem| self.name(stem));
        let (from, before) = (self.block.clone(), self.values.clone());
        self.line(format!("br label %{head}"));
        self.label(&head);
        let place_of_phis = self.text.len();
        let carried = TYPES.map(|_| self.name("%v"));
        self.values = carried.clone();
        self.block(body);
        let (mut phis, latch) = (String::new(), self.block.clone());
        let mut phi = |name: &str, ty: &str, first: &str, next: &str| {
            phis += &format!("  {name} = phi {ty} [{first}, %{from}], [{next}, %{latch}]\n");
        };
        for at in 0..TYPES.len() {
            phi(&carried[at], TYPES[at], &before[at], &self.values[at]);
        }
        let again = match trips {
            Trips::Asked => self.value("call i1 @again()".into()),
            Trips::Exactly(count) => {
                let next = self.value(format!("add i8 {trip}, 1"));
                phi(&trip, "i8", "0", &next);
                self.value(format!("icmp ult i8 {next}, {count}"))
            }
        };
        self.text.insert_str(place_of_phis, &phis);
        self.line(format!("br i1 {again}, label %{head}, label %{exit}"));
        self.label(&exit);
    }
}
