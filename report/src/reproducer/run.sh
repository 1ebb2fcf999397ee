#!/bin/sh
# Builds source.ll and target.ll with driver.c, and runs them. Needs clang 22; CLANG names another.
# Exit status: 0 the difference shows, 1 it does not, 2 something could not be built.
cd "$(dirname "$0")" || exit 2
clang=${CLANG:-$(command -v clang-22 || echo clang)}
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT

"$clang" -c driver.c -o "$work/driver.o" || exit 2
for side in source target; do
  # At -O0, clang only lowers coroutines.
  if ! "$clang" -w -O0 -S -emit-llvm $side.ll -o "$work/$side.ll" 2>"$work/log"; then
    head -n 8 "$work/log" >&2
    echo "clang cannot compile $side.ll."
    exit 2
  fi
done

# No pass runs on the IR in either build. The second lets locals share stack slots.
for level in -O0 -O2; do
  for side in source target; do
    "$clang" -w $level -Xclang -disable-llvm-passes -pthread \
      "$work/$side.ll" "$work/driver.o" -o "$work/$side" || exit 2
    "$work/$side" >"$work/$side.out"
    echo $? >"$work/$side.status"
  done
  if [ "$(cat "$work/source.status" "$work/target.status" | tr -d '\n')" = 01 ]; then
    shown=$level
    break
  fi
done

for side in source target; do
  echo "$side:"
  sed 's/^/  /' "$work/$side.out"
done
if [ -n "${shown:-}" ]; then
  echo "The difference shows, with code generated at $shown."
elif [ "$(cat "$work/source.status")" != 0 ]; then
  echo "The difference does not show: the native source leaves the trace. README.md says when that happens."
  exit 1
else
  echo "The difference does not show: both sides follow the source's trace. README.md says when that happens."
  exit 1
fi
