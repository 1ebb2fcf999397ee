#!/usr/bin/env bash
# Regenerates the .ll files beside this script: IR that no pass has touched, with its lifetime markers.
set -euo pipefail
cd "$(dirname "$0")"

flags=(-O2 -Xclang -disable-llvm-passes -S -emit-llvm -fno-discard-value-names -fdebug-compilation-dir=.)

check() { "opt-$1" -passes='default<O2>' -disable-output "$2"; }

for source in *.c *.cpp; do
  name=${source%.*}
  for version in 14 22; do
    case $source in
    *.c) compile=("clang-$version" -std=gnu11) ;;
    raii_unwind.cpp | generator.cpp) compile=("clang++-$version" -std=c++20) ;;
    *) compile=("clang++-$version" -std=c++20 -fno-exceptions) ;;
    esac
    "${compile[@]}" "${flags[@]}" "$source" -o "$name.$version.ll"
    check "$version" "$name.$version.ll"
    case $name in
    fire_and_forget | loop_scopes)
      "${compile[@]}" "${flags[@]}" -g -fdebug-prefix-map=/usr=sysroot "$source" -o "$name.g.$version.ll"
      check "$version" "$name.g.$version.ll"
      ;;
    esac
  done
done

for source in *.rs; do
  name=${source%.*}
  rustc --edition 2021 --crate-type lib -O -C no-prepopulate-passes -C codegen-units=1 \
    --remap-path-prefix "$(rustc --print sysroot)=sysroot" --emit llvm-ir "$source" -o "$name.rustc.ll"
  check 22 "$name.rustc.ll"
done
