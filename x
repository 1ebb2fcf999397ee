#!/usr/bin/env bash
# Sets up a Debian or Ubuntu machine that has only Rust, then runs relive or its tests.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build_packages=(g++ libz3-dev pkg-config)
test_packages=(llvm-14 llvm-15 llvm-16 llvm-22 llvm-22-dev clang-14 clang-22 lld-22 qemu-user z3 cvc5 chromium parallel git)

usage() {
  cat <<'USAGE'
usage: ./x run ARGS...    build relive and run it with ARGS
       ./x test [ARGS]    run all tests; ARGS go to `cargo test`
       ./x lint           check formatting, clippy, shell scripts and C++
       ./x ship [ARGS]    install the last commit from Git and from packages, in a temporary
                          folder, and try both binaries; ARGS go to `cargo install`
Each first installs what it needs and is missing, with apt-get.
USAGE
}

say() { echo "x: $*" >&2; }

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  # Standard input and output belong to relive.
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@" </dev/null >&2
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }

# Installs the named packages that are missing. Those that the distribution lacks are left in `lacking`.
install() {
  lacking=()
  command -v apt-get >/dev/null || {
    say "there is no apt-get here, so I assume that you have: $*"
    return
  }
  local package missing=() offered=()
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  apt_get update || say "apt-get update failed; going on with the package lists at hand"
  for package in "${missing[@]}"; do
    if is_offered "$package"; then offered+=("$package"); else lacking+=("$package"); fi
  done
  ((${#offered[@]} == 0)) || apt_get install -y --no-install-recommends "${offered[@]}"
}

require() {
  install "$@"
  ((${#lacking[@]} == 0)) || {
    say "apt-get cannot find ${lacking[*]}"
    exit 2
  }
}

run_tests() {
  require "${build_packages[@]}"
  # No distribution ships every LLVM. Tests leave out the packages in RELIVE_SKIP_PACKAGES, but never in CI.
  if [[ -n ${CI:-} ]]; then require "${test_packages[@]}"; else install "${test_packages[@]}"; fi
  local status=0
  RELIVE_SKIP_PACKAGES=${lacking[*]} cargo test --workspace --locked --no-fail-fast "$@" || status=$?
  ((${#lacking[@]} == 0)) || say "this distribution has no ${lacking[*]}, so nothing was tested against that"
  return "$status"
}

# As with the tests, a distribution may lack this LLVM, but CI may not.
lint_plugin() {
  local packages=(clang-format-22 clang-tidy-22 llvm-22-dev) plugin=pipeline/src/llvm/plugin
  if [[ -n ${CI:-} ]]; then require "${packages[@]}"; else install "${packages[@]}"; fi
  if ((${#lacking[@]})); then
    say "this distribution has no ${lacking[*]}, so the plugin's C++ was not checked"
    return
  fi
  clang-format-22 --dry-run --Werror "$plugin"/*.{cpp,h}
  clang-tidy-22 --quiet "$plugin/plugin.cpp" -- -std=c++17 -isystem "$(llvm-config-22 --includedir)"
}

lint() {
  require "${build_packages[@]}" shellcheck
  if ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
    rustup component add rustfmt clippy
  fi
  cargo fmt --all --check
  cargo clippy --workspace --all-targets --locked -- -D warnings
  find . -path ./target -prune -o -name '*.sh' -exec shellcheck {} +
  shellcheck x .ci/run
  lint_plugin
}

# Uses all that is built into the binary under $1, far from the checkout.
try_installed() (
  cd "$1"
  PATH=$1/bin:$PATH
  relive --version
  relive explain life.store-dead >/dev/null
  relive distinguish langref tethered >pair.ll
  relive check pair.ll
  relive test pair.ll
  relive rules verify --rule hoist-start
)

ship() {
  require "${build_packages[@]}" git
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
  git clone --quiet "$root" "$scratch/clone"
  cd "$scratch"

  cargo install --locked --git "file://$scratch/clone" --root from-git relive "$@"
  try_installed "$scratch/from-git"

  # Installing builds the packages, so `cargo package` need not.
  cargo package --workspace --locked --no-verify --manifest-path clone/Cargo.toml --target-dir .
  rm -rf clone
  local package name patches=()
  for package in package/*.crate; do
    name=$(basename "${package%-*}")
    mkdir "$name"
    tar -xzmf "$package" -C "$name" --strip-components 1
    # The libraries are in no registry yet, so point cargo at their packages.
    [[ $name == relive ]] || patches+=(--config "patch.crates-io.$name.path='$scratch/$name'")
  done
  cargo install --path relive --root from-packages "${patches[@]}" "$@"
  try_installed "$scratch/from-packages"
}

case ${1:-} in
run)
  require "${build_packages[@]}"
  quiet=()
  [[ ! -e ${CARGO_TARGET_DIR:-$root/target}/release/relive ]] || quiet=(--quiet)
  exec cargo run "${quiet[@]}" --release --locked --manifest-path "$root/Cargo.toml" --bin relive -- "${@:2}"
  ;;
test) cd "$root" && run_tests "${@:2}" ;;
lint) cd "$root" && lint ;;
ship) ship "${@:2}" ;;
help | -h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
