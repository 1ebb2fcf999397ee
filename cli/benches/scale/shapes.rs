//! Right transformations of any size.

use std::fmt::Write;

/// Unless it says otherwise, the target forwards stored values to the loads of the source.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Shape {
    /// Arithmetic through one local
    Straight,
    /// Locals that escape, one after another
    Scopes,
    /// Locals that escape, all alive together
    Nested,
    /// Branches with a call on one side
    Branches,
    /// Branches on the argument, with a store to one escaping local on one side
    Stores,
    /// Loops, one after another
    Loops,
    /// Suspends of one coroutine
    Suspends,
    /// Functions of one module
    Functions,
    /// Pairs of `@src_N` and `@tgt_N` in one file
    Pairs,
    /// A chain of callees, which the target inlines
    Callees,
    /// Scopes, branches and loops in turn, with just one load forwarded
    Spot,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Source,
    Target,
}

const DECLARATIONS: &str = "declare void @use(ptr) nounwind\ndeclare i1 @ask() nounwind\n";

impl Shape {
    /// What `relive check` is given: one file, or the source's and the target's.
    pub(crate) fn files(self, size: usize) -> Vec<String> {
        let many = |prefix: &str, side| -> String {
            let function = |i| Shape::Scopes.function(&format!("{prefix}{i}"), 5, side);
            (0..size).map(function).collect()
        };
        let sides = [Side::Source, Side::Target];
        let modules = match self {
            Shape::Pairs => vec![many("src_", Side::Source) + &many("tgt_", Side::Target)],
            Shape::Callees => vec![callees(size)],
            Shape::Functions => sides.map(|side| many("f", side)).into(),
            _ => sides.map(|side| self.function("f", size, side)).into(),
        };
        modules.into_iter().map(|it| it + DECLARATIONS).collect()
    }

    fn function(self, name: &str, size: usize, side: Side) -> String {
        let (mut allocas, mut body) = (String::new(), String::new());
        for i in 0..size {
            let piece = match self {
                Shape::Spot => [Shape::Scopes, Shape::Branches, Shape::Loops][i % 3],
                _ => self,
            };
            let reloaded = match side == Side::Target && (self != Shape::Spot || i == size / 2) {
                true => format!("%l{i} = bitcast i32 %v{i} to i32"),
                false => format!("%l{i} = load i32, ptr %t"),
            };
            if matches!(piece, Shape::Scopes | Shape::Nested) {
                allocas += &format!("%a{i} = alloca i32\n");
            }
            let (between, next) = (piece.code(i), i + 1);
            body += &format!(
                "store i32 %v{i}, ptr %t\n{between}{reloaded}\n%v{next} = xor i32 %l{i}, {i}\n"
            );
        }
        if self == Shape::Stores {
            allocas += "%a = alloca i32\n";
            body += "call void @use(ptr %a)\n";
        }
        format!(
            "define void @{name}(i32 noundef %v0, ptr %result) {{\n%t = alloca i32\n{allocas}{body}\
             store i32 %v{size}, ptr %result\nbr label %out\nout:\nret void\n}}\n"
        )
    }

    /// What comes between store `i` and its load.
    fn code(self, i: usize) -> String {
        let escape = format!(
            "call void @llvm.lifetime.start.p0(ptr %a{i})\n\
             store i32 %v{i}, ptr %a{i}\ncall void @use(ptr %a{i})\n"
        );
        let branch = |test: &str, action: &str| {
            format!(
                "%c{i} = {test}\nbr i1 %c{i}, label %then{i}, label %join{i}\n\
                 then{i}:\n{action}\nbr label %join{i}\njoin{i}:\n"
            )
        };
        match self {
            Shape::Scopes => format!("{escape}call void @llvm.lifetime.end.p0(ptr %a{i})\n"),
            Shape::Nested => escape,
            Shape::Branches => branch("call i1 @ask()", "call void @use(ptr null)"),
            Shape::Stores => branch(
                &format!("icmp eq i32 %v0, {i}"),
                &format!("store i32 {i}, ptr %a"),
            ),
            Shape::Loops => format!(
                "br label %loop{i}\nloop{i}:\n%c{i} = call i1 @ask()\n\
                 br i1 %c{i}, label %loop{i}, label %exit{i}\nexit{i}:\n"
            ),
            Shape::Suspends => format!(
                "%s{i} = call i8 @llvm.coro.suspend(token none, i1 false)\n\
                 switch i8 %s{i}, label %out [i8 0, label %resumed{i}]\nresumed{i}:\n"
            ),
            Shape::Straight | Shape::Functions | Shape::Pairs | Shape::Callees | Shape::Spot => {
                String::new()
            }
        }
    }
}

/// Each callee adds one to what the next gives.
fn callees(size: usize) -> String {
    let mut text = format!(
        "define i32 @src(i32 noundef %x) {{\n%y = call i32 @g0(i32 %x)\nret i32 %y\n}}\n\
         define i32 @tgt(i32 noundef %x) {{\n%y = add i32 %x, {size}\nret i32 %y\n}}\n\
         define internal i32 @g{size}(i32 %x) {{\nret i32 %x\n}}\n"
    );
    for i in 0..size {
        let body = format!(
            "%y = call i32 @g{}(i32 %x)\n%z = add i32 %y, 1\nret i32 %z",
            i + 1
        );
        let _ = writeln!(text, "define internal i32 @g{i}(i32 %x) {{\n{body}\n}}");
    }
    text
}
