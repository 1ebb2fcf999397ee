//! Everyday code, of which each step has to be proved.

use super::{needs_llvm, steps};
use crate::support::{Folder, listed};

const LOOPS: &str = "\
void use(int);
void fill(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
int sum(const int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
void invariant(int a, int b, int n) { for (int i = 0; i < n; i++) use(a * b + i); }
void accumulate(int *restrict total, const int *restrict p, int n) { for (int i = 0; i < n; i++) *total += p[i]; }
int unused(int n) { int s = 0; for (int i = 0; i < n; i++) s ^= i; return n; }
int counted(int n) { for (int i = 0; i < n; i++) {} return n; }
void four(void) { for (int i = 0; i < 4; i++) use(i); }
";

const UNMODELLED: &str = r#"
void use(void *, long);
double f(char *p, int x, double d) {
  char local[8];
  int y = x + 0, z;
  __asm__ volatile("" : "=r"(z) : "0"(y) : "memory");
  use(local, __builtin_object_size(p, 0) + __builtin_constant_p(x) + z);
  return __builtin_sqrt(d) * 3.5;
}
"#;

fn checked(source: &str, flags: &str) -> Vec<String> {
    let folder = Folder::with(&[("f.c", source)]);
    let line = format!("relive passes f.c --opt opt-22 --all --step-limit 1000000 {flags}");
    steps(&folder.json(&line).1)
}

#[test]
fn the_common_loop_passes_are_proved() {
    needs_llvm!(22);
    let passes = [
        "LoopRotate",
        "LICM",
        "IndVarSimplify",
        "LoopFullUnroll",
        "LoopDeletion",
        "LoopIdiom",
    ];
    let flags = passes.map(|it| format!("--only-pass {it}")).join(" ");
    let steps = checked(LOOPS, &format!("--plugin always {flags}"));

    assert!(steps.iter().all(|it| it.ends_with(" proved")), "{steps:?}");
    for pass in passes {
        assert!(
            steps.iter().any(|it| it.starts_with(pass)),
            "no {pass} in {steps:?}"
        );
    }
}

#[test]
fn what_is_not_modelled_and_has_not_changed_blocks_no_proof() {
    needs_llvm!(22);
    let steps = checked(UNMODELLED, "--passes sroa,instsimplify");

    assert_eq!(steps, ["SROAPass proved", "InstSimplifyPass proved"]);
}

const HANDLERS: &str = "\
struct Guard { Guard(); Guard(const Guard &); ~Guard(); int v; };
void work();
void take(Guard);
inline void check(int x) { if (x < 0) throw x; }
static int attempt(int x) { try { check(x); work(); } catch (int e) { return e; } return 0; }
int nested(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    try { Guard g; take(g); sum += attempt(i); } catch (Guard &g) { sum += g.v; } catch (...) { throw; }
  return sum;
}
int owned() { int *p = new int(3); int v = *p; delete p; return v; }
";

#[test]
fn each_step_on_code_with_funclets_is_proved() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.cpp", HANDLERS)]);
    for target in ["x86_64-pc-windows-msvc", "i686-pc-windows-msvc"] {
        let line = format!("relive passes f.cpp --opt opt-22 --all --clang-flag=--target={target}");
        let steps = steps(&folder.json(&line).1);

        assert!(
            steps.iter().any(|it| it.starts_with("Inliner")),
            "{steps:?}"
        );
        assert!(steps.iter().all(|it| it.ends_with(" proved")), "{steps:?}");
    }
}

/// A task with inline awaiters, a symmetric transfer, an allocator of its own and a polymorphic promise.
const TASKS: &str = r"
#include <atomic>
#include <coroutine>
void *take(unsigned long);
void give(void *);
inline void *recycled(unsigned long size) { return take(size); }
struct Base { virtual ~Base() {} std::atomic<int> uses; std::coroutine_handle<> next; };
struct Task {
  struct promise_type : Base {
    struct Last {
      bool await_ready() noexcept { return false; }
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        self.promise().uses--;
        return self.promise().next;
      }
      void await_resume() noexcept {}
    };
    __attribute__((noinline)) static void *operator new(unsigned long size) { return recycled(size); }
    static void operator delete(void *frame) { give(frame); }
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    Last final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  bool await_ready() { return handle.done(); }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> parent) {
    handle.promise().uses++;
    handle.promise().next = parent;
    return handle;
  }
  void await_resume() {}
};
Task child(int);
thread_local int depth;
Task parent(int count) { for (int i = 0; i < count; i++) co_await child(i + depth); }
";

#[test]
fn the_split_of_a_task_has_stale_poison_and_no_other_fault() {
    needs_llvm!(22);
    let fill = "[lifetime]\nfill = \"poison\"\n";
    let folder = Folder::with(&[("task.cpp", TASKS), ("fill.toml", fill)]);
    let line = "relive passes task.cpp --opt opt-22 --only-pass CoroSplit --timeout 120";

    let report = folder.json(line).1;
    let faults = listed(&report, &["verdict", "kind", "severity"]);
    assert_eq!(faults, ["refuted undef-to-poison latent"]);

    let report = folder.json(&format!("{line} --model fill.toml")).1;
    assert_eq!(steps(&report), ["CoroSplitPass proved"]);
}
