// Tasks, a generator and a channel on a small scheduler, with the standard library that such code uses.

#include <atomic>
#include <coroutine>
#include <cstdio>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

template <class T> class Task {
public:
  struct promise_type {
    std::variant<std::monostate, T, std::exception_ptr> result;
    std::coroutine_handle<> waiter = std::noop_coroutine();

    struct Transfer : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
        return own.promise().waiter;
      }
    };
    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Transfer final_suspend() noexcept { return {}; }
    void return_value(T value) { result.template emplace<1>(std::move(value)); }
    void unhandled_exception() { result.template emplace<2>(std::current_exception()); }
  };

  Task(Task &&other) noexcept : handle(std::exchange(other.handle, {})) {}
  ~Task() {
    if (handle) handle.destroy();
  }
  bool await_ready() const noexcept { return handle.done(); }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) noexcept {
    handle.promise().waiter = waiter;
    return handle;
  }
  T await_resume() {
    auto &result = handle.promise().result;
    if (result.index() == 2) std::rethrow_exception(std::get<2>(result));
    return std::move(std::get<1>(result));
  }

  std::coroutine_handle<promise_type> handle;

private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle(handle) {}
};

class Numbers {
public:
  struct promise_type {
    int current;
    Numbers get_return_object() { return Numbers(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int value) noexcept { return current = value, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  Numbers(const Numbers &) = delete;
  ~Numbers() { handle.destroy(); }
  std::optional<int> next() {
    handle.resume();
    return handle.done() ? std::nullopt : std::optional(handle.promise().current);
  }

private:
  explicit Numbers(std::coroutine_handle<promise_type> handle) : handle(handle) {}
  std::coroutine_handle<promise_type> handle;
};

static thread_local std::deque<std::coroutine_handle<>> ready;
static std::atomic<unsigned> switches;

struct Yield : std::suspend_always {
  void await_suspend(std::coroutine_handle<> own) {
    switches.fetch_add(1, std::memory_order_relaxed);
    ready.push_back(own);
  }
};

using Message = std::variant<std::monostate, int, std::string>;

class Channel {
  std::vector<Message> pending;
  std::coroutine_handle<> reader;

public:
  void send(Message message) {
    pending.insert(pending.begin(), std::move(message));
    if (reader) ready.push_back(std::exchange(reader, {}));
  }
  auto receive() {
    struct Receive {
      Channel &channel;
      bool await_ready() const noexcept { return !channel.pending.empty(); }
      void await_suspend(std::coroutine_handle<> own) noexcept { channel.reader = own; }
      Message await_resume() {
        Message message = std::move(channel.pending.back());
        channel.pending.pop_back();
        return message;
      }
    };
    return Receive{*this};
  }
};

static Numbers primes(int limit) {
  std::vector<bool> composite(limit);
  for (int candidate = 2; candidate < limit; ++candidate) {
    if (composite[candidate]) continue;
    co_yield candidate;
    for (int multiple = 2 * candidate; multiple < limit; multiple += candidate) composite[multiple] = true;
  }
}

static Task<std::string> describe(int number) {
  char digits[16];
  std::snprintf(digits, sizeof digits, "%d", number);
  co_await Yield{};
  if (number > 1000) throw std::range_error(digits);
  co_return std::string("prime ") + digits;
}

static Task<int> produce(std::shared_ptr<Channel> channel, int limit) {
  int failures = 0;
  Numbers numbers = primes(limit);
  while (auto prime = numbers.next()) {
    try {
      channel->send(*prime % 4 == 1 ? Message(co_await describe(*prime)) : Message(*prime));
    } catch (const std::range_error &) {
      ++failures;
    }
  }
  channel->send({});
  co_return failures;
}

static Task<int> consume(std::shared_ptr<Channel> channel) {
  struct Weight {
    int operator()(std::monostate) const { return 0; }
    int operator()(int number) const { return number; }
    int operator()(const std::string &text) const { return std::puts(text.c_str()), int(text.size()); }
  };
  int total = 0;
  while (int weight = std::visit(Weight{}, co_await channel->receive())) total += weight;
  co_return total;
}

int simulate(int limit) {
  auto channel = std::make_shared<Channel>();
  Task<int> consumer = consume(channel), producer = produce(channel, limit);
  ready = {consumer.handle, producer.handle};
  for (; !ready.empty(); ready.pop_front()) ready.front().resume();
  return consumer.await_resume() - producer.await_resume();
}
