/* What driver.c needs to play an environment. It is the same in every reproducer. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

/* Defined at the end of source.ll and of target.ll. */
uint64_t relive_call(const uint64_t *arguments);
void *relive_global(uint64_t index);

/* Defined in driver.c. */
struct move {
  enum { RETURN, UNWIND, RESUME, DESTROY, STOP } action;
  uint64_t value;
  int thread;
};
static void set_up(uint64_t *arguments);
static struct move play(int event, const char *what, const uint64_t *argument);

static int differences;
static _Thread_local int thread;

/* The status is 0 if all was as in the source's trace, and 1 if not. */
_Noreturn static void finish(void) { _exit(differences > 0); }

/* Memory. Each allocation has pages of its own, so that any use after a free is a fault. */

enum { HEADER = 4096, BLOCK = 1 << 16 };

void *relive_allocate(uint64_t size, int fill) {
  char *pages = mmap(0, HEADER + size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return 0;
  *(uint64_t *)pages = size + 1;
  return memset(pages + HEADER, fill, size);
}

void relive_free(char *memory) {
  if (memory) mprotect(memory, *(uint64_t *)(memory - HEADER), PROT_NONE);
}

/* Overwrites what calls that have returned left on the stack. */
__attribute__((noinline)) static void scrub_stack(void) {
  volatile char stack[BLOCK];
  for (int at = 0; at < BLOCK; at++) stack[at] = 0x22;
}

static struct object { const char *name; uint64_t start; } *objects;
static int object_count;

static uint64_t learn(const char *name, uint64_t start) {
  objects = realloc(objects, (object_count + 1) * sizeof *objects);
  objects[object_count++] = (struct object){name, start};
  return start;
}

/* An object that has not been learnt is one of the environment's own. */
static uint64_t at(const char *name, int64_t offset) {
  for (int index = object_count; index--;)
    if (!strcmp(objects[index].name, name)) return objects[index].start + offset;
  return learn(name, (uint64_t)relive_allocate(BLOCK, 0)) + offset;
}

/* These two assume a little-endian machine. */
static uint64_t load(uint64_t address, int size) {
  uint64_t value = 0;
  memcpy(&value, (void *)address, size);
  return value;
}

static void store(uint64_t address, int size, uint64_t value) { memcpy((void *)address, &value, size); }

/* Comparing with the source's trace. */

static void expect_event(const char *what, const char *expected) {
  if (!strcmp(what, expected)) return (void)puts(what);
  printf("%s   <- expected %s\n", what, expected);
  differences++;
  finish();
}

static void expect_int(const char *what, uint64_t value, uint64_t expected) {
  printf("  %s is %llu", what, (unsigned long long)value);
  if (value != expected) printf("   <- expected %llu", (unsigned long long)expected);
  puts("");
  differences += value != expected;
}

static void expect_address(const char *what, uint64_t value, const char *name, int64_t offset) {
  int same = value == at(name, offset);
  printf("  %s is %s%s%+lld\n", what, same ? "" : "another address   <- expected ", name, (long long)offset);
  differences += !same;
}

static void expect_apart(const char *one, uint64_t size, const char *other, uint64_t other_size) {
  if (at(other, 0) - at(one, 0) >= size && at(one, 0) - at(other, 0) >= other_size) return;
  printf("  %s and %s overlap   <- expected them to be apart\n", one, other);
  differences++;
}

static void crash(int signal) {
  printf("%s   <- expected no crash\n", signal == SIGSEGV ? "invalid memory access" : "trap");
  differences++;
  finish();
}

static void give_up(int signal) {
  (void)signal;
  puts("still running after 10 seconds   <- expected an end");
  differences++;
  finish();
}

/* Threads. One runs at a time, and one that waits for another still takes jobs. */

struct job {
  void (*work)(struct job *);
  uint64_t input, output;
  const char *ending;
  int thread, done;
};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct job *offered;
static _Thread_local jmp_buf *catcher;

/* Unwinding ends at the catcher, which lies in the frame of the job that began the activation. */
static _Unwind_Reason_Code stop_at_catcher(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                           struct _Unwind_Exception *exception, struct _Unwind_Context *context,
                                           void *unused) {
  if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(context) > (uintptr_t)catcher) longjmp(*catcher, 1);
  return _URC_NO_REASON;
}

static void perform(struct job *job) {
  jmp_buf here, *outer = catcher;
  catcher = &here;
  job->ending = "unwind";
  if (!setjmp(here)) {
    scrub_stack();
    job->work(job);
    job->ending = "return";
  }
  catcher = outer;
  scrub_stack();
}

static void serve_until(const int *done) {
  while (!*done) {
    struct job *job = offered;
    if (job && job->thread == thread) {
      offered = 0;
      perform(job);
      job->done = 1;
      pthread_cond_broadcast(&changed);
    } else {
      pthread_cond_wait(&changed, &lock);
    }
  }
}

static void *serve(void *number) {
  thread = (int)(intptr_t)number;
  pthread_mutex_lock(&lock);
  serve_until(&(int){0});
  return 0;
}

static struct job on_thread(int number, void (*work)(struct job *), uint64_t input) {
  static char started[256] = {1};
  struct job job = {.work = work, .input = input, .thread = number};
  pthread_t handle;
  if (!started[number] && pthread_create(&handle, 0, serve, (void *)(intptr_t)number)) _exit(2);
  started[number] = 1;
  offered = &job;
  pthread_cond_broadcast(&changed);
  serve_until(&job.done);
  return job;
}

/* A frame starts with its resume entry and its destroy entry. */
static void resume(struct job *job) { ((void (*)(uint64_t))load(job->input, 8))(job->input); }
static void destroy(struct job *job) { ((void (*)(uint64_t))load(job->input + 8, 8))(job->input); }
static void call(struct job *job) { job->output = relive_call((const uint64_t *)job->input); }
static void find_global(struct job *job) { job->output = (uint64_t)relive_global(job->input); }

/* A global that this side never uses is as good as the environment's own memory. */
static void learn_global(const char *name, uint64_t index, int number) {
  uint64_t start = on_thread(number, find_global, index).output;
  if (start) learn(name, start);
}

/* The environment has control. */
static uint64_t event(const char *what, const uint64_t *argument) {
  static int events;
  for (;;) {
    struct move move = play(++events, what, argument);
    if (move.action == RETURN) return move.value;
    if (move.action == STOP) finish();
    if (move.action == UNWIND) {
      _Unwind_ForcedUnwind(calloc(1, sizeof(struct _Unwind_Exception)), stop_at_catcher, 0);
      _exit(2);
    }
    printf("%s on thread %d\n", move.action == RESUME ? "resume" : "destroy", move.thread);
    what = on_thread(move.thread, move.action == RESUME ? resume : destroy, move.value).ending;
  }
}

int main(void) {
  static uint64_t arguments[MAX_ARGUMENTS];
  int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
  for (int index = 0; index < 5; index++) signal(signals[index], crash);
  setvbuf(stdout, 0, _IONBF, 0);
  signal(SIGALRM, give_up);
  alarm(10);
  pthread_mutex_lock(&lock);
  set_up(arguments);
  struct job job = on_thread(0, call, (uint64_t)arguments);
  event(job.ending, &job.output);
  finish();
}
