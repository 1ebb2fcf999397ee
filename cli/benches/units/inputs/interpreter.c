// An assembler and a switch interpreter for a stack machine: loops, tables, buffers and variadic calls.

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum op { PUSH, DROP, DUP, SWAP, ADD, MUL, DIV, LESS, LOAD, STORE, JUMP, BRANCH, CALL, RETURN, SORT, PRINT, HALT, OPS };

static const char *const names[OPS] = {"push",  "drop", "dup",    "swap", "add",    "mul",  "div",   "less", "load",
                                       "store", "jump", "branch", "call", "return", "sort", "print", "halt"};

struct instruction {
  enum op op;
  int32_t operand;
};

struct program {
  struct instruction *code;
  size_t length, capacity;
  char error[96];
};

static int fail(struct program *program, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(program->error, sizeof program->error, format, arguments);
  va_end(arguments);
  return -1;
}

static int append(struct program *program, struct instruction instruction) {
  if (program->length == program->capacity) {
    size_t capacity = program->capacity ? 2 * program->capacity : 16;
    struct instruction *code = realloc(program->code, capacity * sizeof *code);
    if (!code) return fail(program, "out of memory");
    program->code = code;
    program->capacity = capacity;
  }
  program->code[program->length++] = instruction;
  return 0;
}

static const char *read_word(const char *text, char *word, size_t room) {
  size_t length = 0;
  while (isspace((unsigned char)*text)) text++;
  for (; isalpha((unsigned char)*text) && length + 1 < room; text++) word[length++] = *text | 0x20;
  word[length] = 0;
  return text;
}

int assemble(struct program *program, const char *text) {
  for (;;) {
    char word[12], *end;
    struct instruction instruction = {PUSH, 0};
    text = read_word(text, word, sizeof word);
    if (!word[0]) return *text ? fail(program, "stray '%c'", *text) : 0;
    while (instruction.op < OPS && strcmp(word, names[instruction.op])) instruction.op++;
    if (instruction.op == OPS) return fail(program, "no instruction '%s'", word);
    instruction.operand = (int32_t)strtol(text, &end, 0);
    text = end;
    if (append(program, instruction)) return -1;
  }
}

uint32_t checksum(const struct program *program) {
  uint32_t table[256], sum = ~0u;
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t entry = byte;
    for (int bit = 0; bit < 8; bit++) entry = entry >> 1 ^ (entry & 1 ? 0xEDB88320 : 0);
    table[byte] = entry;
  }
  for (size_t i = 0; i < program->length; i++) sum = sum >> 8 ^ table[(sum ^ program->code[i].op) & 255];
  return ~sum;
}

static void sort(int64_t *values, size_t count) {
  for (size_t i = 1; i < count; i++) {
    int64_t value = values[i];
    size_t hole = i;
    for (; hole && values[hole - 1] > value; hole--) values[hole] = values[hole - 1];
    values[hole] = value;
  }
}

int run(struct program *program, int64_t *result) {
  int64_t stack[64], variables[16];
  size_t returns[8], depth = 0, calls = 0, next = 0;
  for (int i = 0; i < 16; i++) variables[i] = 0;
  while (next < program->length) {
    struct instruction now = program->code[next++];
    static const uint8_t needs[OPS] = {0, 1, 1, 2, 2, 2, 2, 2, 0, 1, 0, 1, 0, 0, 0, 1, 1};
    if (depth < needs[now.op] || depth == 64) return fail(program, "bad stack at %zu", next);
    switch (now.op) {
    case PUSH: stack[depth++] = now.operand; break;
    case DROP: depth--; break;
    case DUP: stack[depth] = stack[depth - 1], depth++; break;
    case SWAP: {
      int64_t top = stack[depth - 1];
      stack[depth - 1] = stack[depth - 2], stack[depth - 2] = top;
      break;
    }
    case ADD:
    case MUL: {
      int64_t exact, right = stack[--depth], left = stack[depth - 1];
      if (now.op == ADD ? __builtin_add_overflow(left, right, &exact) : __builtin_mul_overflow(left, right, &exact))
        return fail(program, "overflow at %zu", next);
      stack[depth - 1] = exact;
      break;
    }
    case DIV:
      if (stack[--depth] <= 0) return fail(program, "bad divisor at %zu", next);
      stack[depth - 1] /= stack[depth];
      break;
    case LESS: depth--, stack[depth - 1] = stack[depth - 1] < stack[depth]; break;
    case LOAD: stack[depth++] = variables[now.operand & 15]; break;
    case STORE: variables[now.operand & 15] = stack[--depth]; break;
    case BRANCH:
      if (!stack[--depth]) break;
      __attribute__((fallthrough));
    case JUMP: next = (uint32_t)now.operand; break;
    case CALL:
      if (calls == 8) return fail(program, "too many calls");
      returns[calls++] = next, next = (uint32_t)now.operand;
      break;
    case RETURN: next = calls ? returns[--calls] : program->length; break;
    case SORT: sort(stack, depth); break;
    case PRINT: {
      char line[24];
      snprintf(line, sizeof line, "%lld", (long long)stack[depth - 1]);
      puts(line);
      break;
    }
    case HALT:
    case OPS: *result = stack[depth - 1]; return 0;
    }
  }
  return fail(program, "no halt");
}
