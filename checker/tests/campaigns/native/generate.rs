//! Random C++ without undefined behaviour: `run` calls `task`, which may be a coroutine and calls `callee`.

use fastrand::Rng;

const PRELUDE: &str = r#"
#include <coroutine>
extern "C" {
void emit(int), fill(void *, unsigned long), observe(const void *), post(void *), *take();
unsigned digest(const void *, unsigned long);
int input();
void *malloc(unsigned long), free(void *);
[[noreturn]] void fail();
}
#ifndef __cpp_exceptions
#define try if (true)
#define catch(...) else
#define fail() emit(-2)
#endif
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
struct Later {
  unsigned value;
  bool await_ready() { return value % 5 == 0; }
  bool await_suspend(std::coroutine_handle<> h) { return value % 5 != 1 && (post(h.address()), true); }
  unsigned await_resume() { return value + 1; }
};
// It resumes the coroutine between its save and its suspend.
struct AtOnce : std::suspend_always {
  void await_suspend(std::coroutine_handle<> h) { h.resume(); }
};
struct Noisy {
  unsigned value;
  ~Noisy() { observe(&value); }
};
struct Heap {
  unsigned *cells = (unsigned *)malloc(8);
  Heap(unsigned value) { cells[0] = 1, cells[1] = value; }
  ~Heap() { free(cells); }
};
extern "C" [[gnu::noinline]] Task task(unsigned);
extern "C" int run(int n) {
  for (int i = 0; i < 2; i++) try { task(n + i); } catch (...) { emit(-1); }
  int turns = 0;
  while (void *frame = take()) {
    auto handle = std::coroutine_handle<>::from_address(frame);
    ++turns % 7 ? handle.resume() : handle.destroy();
  }
  return turns;
}
"#;

struct Generator<'r> {
    random: &'r mut Rng,
    /// The `unsigned` lvalues in scope.
    places: Vec<String>,
    names: u32,
    is_coroutine: bool,
    may_call: bool,
}

/// A program whose blocks nest `depth` deep.
pub(super) fn program(random: &mut Rng, is_coroutine: bool, depth: u32) -> String {
    let mut body = |places: &[&str], is_coroutine, may_call, depth| {
        let places = places.iter().map(|&it| it.into()).collect();
        let mut generator = Generator {
            random,
            places,
            names: 0,
            is_coroutine,
            may_call,
        };
        generator.block(depth, false)
    };
    let callee = body(&["n", "(*p)"], false, false, 0);
    let task = body(&["n"], is_coroutine, true, depth);
    let end = if is_coroutine {
        "co_await Later{n}; emit(n);"
    } else {
        "return {};"
    };
    format!(
        "{PRELUDE}extern \"C\" {{\n\
         [[gnu::noinline]] static Task callee(unsigned *p, unsigned n) {{\n{callee}\nreturn {{}};\n}}\n\
         Task task(unsigned n) {{\n{task}\n{end}\n}}\n}}\n"
    )
}

impl Generator<'_> {
    fn place(&mut self) -> String {
        self.places[self.random.usize(..self.places.len())].clone()
    }

    fn expression(&mut self) -> String {
        let (left, right, number) = (self.place(), self.place(), self.random.u32(1..32));
        match self.random.u32(..7) {
            0 => format!("({left} + {number})"),
            1 => format!("({left} * 2654435761u ^ {right})"),
            2 => format!("({left} >> {number} | {right} << {})", 32 - number),
            3 => format!("({left} / {number} - {right} % {number})"),
            4 => format!("(unsigned)((int){left} < (signed char){right})"),
            5 => format!("(unsigned)((short){left} / -{number})"),
            _ => "(unsigned)input()".into(),
        }
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> String {
        let outer = self.places.len();
        let count = self.random.u32(3..7);
        let statements: Vec<_> = (0..count).map(|_| self.statement(depth, in_loop)).collect();
        let all = self.places.join(" * 3 + ");
        self.places.truncate(outer);
        format!("{{\n{}\nemit({all});\n}}", statements.join("\n"))
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> String {
        self.names += 1;
        let (name, place, value) = (format!("v{}", self.names), self.place(), self.expression());
        let mut declare = |lvalue: String, text: String| {
            self.places.push(lvalue);
            text
        };
        match self.random.u32(..if depth > 0 { 20 } else { 14 }) {
            0 => declare(name.clone(), format!("unsigned {name} = {value};")),
            1 => declare(
                format!("{name}[n % 3]"),
                format!("unsigned {name}[3]; fill({name}, 12);"),
            ),
            2 => declare(format!("{name}.value"), format!("Noisy {name}{{{value}}};")),
            3 => declare(
                format!("(*{name})"),
                format!("unsigned *{name} = {value} & 1 ? &{place} : &n;"),
            ),
            4 => format!("{place} = {value};"),
            5 => format!("emit(digest(&{place}, 4));"),
            6 if self.is_coroutine => declare(
                name.clone(),
                format!("unsigned {name} = co_await Later{{{value}}};"),
            ),
            7 if self.is_coroutine => "co_await AtOnce{};".into(),
            8 if in_loop => format!(
                "if ({value} & 1) {};",
                ["break", "continue"][self.random.usize(..2)]
            ),
            8 if self.is_coroutine => format!("if ({value} % 8 == 7) co_return;"),
            8 => format!("if ({value} % 8 == 7) return {{}};"),
            9 => declare(
                format!("{name}.cells[n & 1]"),
                format!("Heap {name}({value});"),
            ),
            10 => declare(
                format!("(*{name}[n & 1])"),
                format!("unsigned *{name}[] = {{&{place}, &n}};"),
            ),
            11 | 13 if self.may_call => format!("callee(&{place}, {value});"),
            12 => format!("if ({value} % 3 == 0) fail();"),
            6 | 7 | 11 | 13 => format!("observe(&{place});"),
            14 | 15 => format!(
                "for (int {name} = 0; {name} < 2; {name}++) {}",
                self.block(depth - 1, true)
            ),
            16 => format!(
                "try {} catch (...) {{ emit({place}); }}",
                self.block(depth - 1, in_loop)
            ),
            17 | 18 => {
                let count = [2, 3, 11][self.random.usize(..3)];
                let case = |label| {
                    let end = ["break;", "break;", ""][self.random.usize(..3)];
                    format!(
                        "case {label}: {} = {}; {end}\n",
                        self.place(),
                        self.expression()
                    )
                };
                let cases: String = (0..count).map(case).collect();
                format!("switch ({value} % {}) {{\n{cases}}}", count + 1)
            }
            _ => {
                let arms = [(); 2].map(|()| self.block(depth - 1, in_loop));
                format!("if ({value} & 1) {}", arms.join(" else "))
            }
        }
    }
}
