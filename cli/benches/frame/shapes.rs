//! Large coroutines, in the syntax of LLVM 22.

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Shape {
    /// Suspends in a row, each crossed by one value
    Chain,
    /// The same, with every value defined before the first suspend and used after the last
    LongLived,
    /// A loop round a chain, with two allocas for each suspend, of which one crosses it
    Locals,
    /// Nested scopes, each with an alloca, a suspend and a cleanup that leads to the one outside it
    Nested,
}

const PROLOGUE: &str = r#"target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
"#;

const EPILOGUE: &str = "cleanup:
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare i32 @make()
declare void @use(i32)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
";

impl Shape {
    /// A coroutine with `count` suspends, which needs `count` fields on its frame.
    pub(crate) fn coroutine(self, count: usize) -> String {
        let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
        let make = |i| format!("  %v{i} = call i32 @make()\n");
        let consume = |i| format!("  call void @use(i32 %v{i})\n");
        let alloca = |name, i| format!("  %{name}{i} = alloca i32\n");
        let store = |name, i| format!("  store i32 1, ptr %{name}{i}\n");
        let load = |name, i| {
            format!("  %l{name}{i} = load i32, ptr %{name}{i}\n  call void @use(i32 %l{name}{i})\n")
        };
        let wait = |i| suspend(i, "cleanup");
        let finish = "  br label %cleanup\n".to_owned();
        let (head, body) = match self {
            Shape::Chain => (
                String::new(),
                each(&|i| make(i) + &wait(i) + &consume(i)) + &finish,
            ),
            Shape::LongLived => (each(&make), each(&wait) + &each(&consume) + &finish),
            Shape::Locals => {
                let step =
                    |i| store("a", i) + &store("t", i) + &load("t", i) + &wait(i) + &load("a", i);
                let allocas = each(&|i| alloca("a", i) + &alloca("t", i));
                (allocas, each(&step) + "  br label %b0\n")
            }
            Shape::Nested => {
                let enter = |i| store("a", i) + &suspend(i, &format!("drop{}", i + 1));
                let leave = |i| format!("drop{}:\n{}  br label %drop{i}\n", i + 1, load("a", i));
                let innermost = format!("  br label %drop{count}\n");
                let body = each(&enter) + &innermost + &each(&leave) + "drop0:\n" + &finish;
                (each(&|i| alloca("a", i)), body)
            }
        };
        format!("{PROLOGUE}{head}  br label %b0\nb0:\n{body}{EPILOGUE}")
    }
}

/// Ends block `b{index}` with a suspend, and opens the next.
fn suspend(index: usize, destroy: &str) -> String {
    let next = index + 1;
    format!(
        "  %s{index} = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s{index}, label %out [i8 0, label %b{next}  i8 1, label %{destroy}]
b{next}:
"
    )
}
