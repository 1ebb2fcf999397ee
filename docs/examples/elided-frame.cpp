// Prints 2 and 42 at -O0. At -O2 both frames are elided, and it prints 1 and garbage.
#include <coroutine>
#include <cstdio>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

int *volatile kept;

[[gnu::noinline]] void keep(int *local) noexcept { kept = local; }
[[gnu::noinline]] void bump() noexcept { ++*kept; }
[[gnu::noinline]] void fail() { if (kept) throw 1; }

static Task count() {
  int local = 1;
  keep(&local);
  local = 1;
  bump();
  std::printf("%d\n", local);
  co_await std::suspend_always{};
}

// The call of `bump` stays `tail`, so it is taken not to write `local`.
[[gnu::noinline]] void tail_call() { count().handle.destroy(); }

static Task hold() {
  int local = 42;
  keep(&local);
  co_await std::suspend_always{};
}

// The exception skips `destroy`, so the coroutine should outlive this call.
[[gnu::noinline]] void unwinds() {
  Task task = hold();
  fail();
  task.handle.destroy();
}

[[gnu::noinline]] void use_the_stack() {
  volatile int words[64];
  for (auto &word : words) word = 99;
}

int main() {
  tail_call();
  try {
    unwinds();
  } catch (int) {
    use_the_stack();
    std::printf("%d\n", *kept);
  }
}
