/* The functions that programs only declare, but for emit. There is one thread. */
void emit(int);

static unsigned state = 1;
static void *queue[64];
static unsigned posted, taken;

int input(void) {
  state = state * 1103515245 + 12345;
  return state >> 16 & 127;
}

void fill(unsigned char *bytes, unsigned long size) {
  while (size--) bytes[size] = input();
}

unsigned digest(const unsigned char *bytes, unsigned long size) {
  unsigned sum = 7;
  while (size--) sum = sum * 31 + bytes[size];
  return sum & 0xffff;
}

void observe(const int *value) { emit(*value); }
void post(void *frame) { queue[posted++ % 64] = frame; }
void *take(void) { return taken == posted ? 0 : queue[taken++ % 64]; }
void on_other_thread(void (*work)(void *), void *argument) { work(argument); }
unsigned long thread_id(void) { return 1; }
