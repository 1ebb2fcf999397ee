//! Random C++ coroutines without undefined behaviour: scopes, escapes, loops and suspends.

use fastrand::Rng;

const PRELUDE: &str = r#"
#include <coroutine>
extern "C" {
void emit(int), fill(void *, unsigned long), observe(const void *), post(void *), *take();
unsigned digest(const void *, unsigned long);
int input();
}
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
static Task task(unsigned);
extern "C" int run(int n) {
  task(n), task(n + 1);
  int turns = 0;
  while (void *frame = take()) {
    auto handle = std::coroutine_handle<>::from_address(frame);
    ++turns % 7 ? handle.resume() : handle.destroy();
  }
  return turns;
}
"#;

const MAX_DEPTH: u32 = 3;

struct Generator<'r> {
    random: &'r mut Rng,
    /// The `unsigned` lvalues in scope.
    places: Vec<String>,
    names: u32,
}

pub(super) fn program(random: &mut Rng) -> String {
    let mut generator = Generator {
        random,
        places: vec!["n".into()],
        names: 0,
    };
    let body = generator.block(0, false);
    format!(
        "{PRELUDE}static Task task(unsigned n) {{\n{body}\nco_await Later{{n}};\nemit(n);\n}}\n"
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
        let last = self.place();
        self.places.truncate(outer);
        format!("{{\n{}\nemit({last});\n}}", statements.join("\n"))
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> String {
        self.names += 1;
        let (name, place, value) = (format!("v{}", self.names), self.place(), self.expression());
        let mut declare = |lvalue: String, text: String| {
            self.places.push(lvalue);
            text
        };
        match self.random.u32(..if depth < MAX_DEPTH { 14 } else { 10 }) {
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
            6 => declare(
                name.clone(),
                format!("unsigned {name} = co_await Later{{{value}}};"),
            ),
            7 => "co_await AtOnce{};".into(),
            8 if in_loop => format!(
                "if ({value} & 1) {};",
                ["break", "continue"][self.random.usize(..2)]
            ),
            8 => format!("if ({value} % 8 == 7) co_return;"),
            9 => format!("observe(&{place});"),
            10 | 11 => format!(
                "for (int {name} = 0; {name} < 2; {name}++) {}",
                self.block(depth + 1, true)
            ),
            12 => self.block(depth + 1, in_loop),
            _ => {
                let arms = [(); 2].map(|()| self.block(depth + 1, in_loop));
                format!("if ({value} & 1) {}", arms.join(" else "))
            }
        }
    }
}
