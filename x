#!/usr/bin/env bash
# Builds, serves and tests OSSA Lab. Missing tools are installed under ~/.cache/ossa-lab.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'EOF'
usage: ./x COMMAND
  serve [--dev] [TRUNK OPTIONS]   open the playground, and rebuild it as files change
  build [--dev] [TRUNK OPTIONS]   write the static site to dist/
  archive                         build the site, and pack it into ossa-lab.tar.gz
  test                            run every test: Rust, then the browser
  browser [PLAYWRIGHT OPTIONS]    run the browser tests on the site in dist/
  firefox                         run the main flow in Firefox, on the site in dist/
  lint                            check formatting, and lint Rust, TypeScript and shell
  fuzz TARGET [LIBFUZZER OPTIONS] fuzz one of sil, log, link and lesson
  bench [OPTIONS]                 measure against the baselines
--dev compiles faster and runs slower.
EOF
}

toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/ossa-lab/toolchain
wasm=wasm32-unknown-unknown
export PATH=$toolchain/bin:$PWD/node_modules/.bin:$PATH

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }
fail() { echo "x: $*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

conda_install() {
  have micromamba || return 1
  say "Installing $* from conda-forge into $toolchain"
  local action=create
  if [[ -d $toolchain/conda-meta ]]; then action=install; fi
  micromamba "$action" --yes --quiet --prefix "$toolchain" --channel conda-forge "$@" && hash -r
}

# Takes the package's name on Debian, then in Homebrew.
system_install() {
  if have apt-get; then
    say "Installing $1 with apt-get"
    local as_root=(env)
    if ((EUID != 0)); then as_root=(sudo); fi
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -qq --yes "$1"
  elif have brew; then
    say "Installing $2 with Homebrew"
    brew install "$2"
  else
    fail "please install $1"
  fi
}

cargo_install() {
  say "Building $1 $2 into $toolchain (a few minutes, once)"
  env -u CARGO_TARGET_DIR cargo install "$1" --version "$2" --locked --root "$toolchain"
}

need_rust() {
  if have rustc && [[ -d $(rustc --print target-libdir --target $wasm) ]]; then return; fi
  say "Adding Rust's WebAssembly target"
  { have rustup && rustup target add $wasm; } ||
    conda_install rust=1.96.0 rust-std-$wasm=1.96.0 trunk binaryen ||
    fail "please install Rust with rustup (https://rustup.rs)"
}

need_node_modules() {
  have npm || conda_install nodejs || system_install npm node
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    say "Installing the editor and the test tools with npm"
    npm ci --no-audit --no-fund
  fi
}

need_site_tools() {
  need_rust
  need_node_modules
  have trunk || conda_install trunk || cargo_install trunk 0.21.14
  have wasm-opt || conda_install binaryen || say "Trunk will download wasm-opt"
  local bindgen
  bindgen=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [[ $(wasm-bindgen --version 2>/dev/null) == *" $bindgen" ]] || cargo_install wasm-bindgen-cli "$bindgen"
}

need_chromium() {
  CHROMIUM=${CHROMIUM:-$(command -v chromium chromium-browser google-chrome | head -n 1 || true)}
  if [[ -z $CHROMIUM ]]; then
    system_install chromium chromium
    CHROMIUM=$(command -v chromium)
  fi
  export CHROMIUM
}

need_firefox() {
  [[ -n ${FIREFOX:-} ]] || have firefox-esr || have firefox || system_install firefox-esr firefox
  FIREFOX=${FIREFOX:-$(command -v firefox-esr || command -v firefox)}
  export FIREFOX
}

run_trunk() {
  local command=$1 profile=(--release --cargo-profile site)
  shift
  if [[ ${1:-} == --dev ]]; then
    profile=(--cargo-profile dev)
    shift
  fi
  need_site_tools
  say "Building the site"
  trunk "$command" "${profile[@]}" "$@"
}

archive() {
  local folder
  folder=$(mktemp -d)
  run_trunk build --dist "$folder/ossa-lab"
  tar -czf ossa-lab.tar.gz -C "$folder" ossa-lab
  rm -r "$folder"
}

browser_tests() {
  need_node_modules
  need_chromium
  say "Running the browser tests"
  playwright test --config tests/browser "$@"
}

all_tests() {
  need_rust
  say "Running the Rust tests"
  cargo test --workspace --locked
  run_trunk build
  browser_tests
}

lint() {
  need_rust
  need_node_modules
  have shellcheck || conda_install shellcheck || system_install shellcheck shellcheck
  say "Linting Rust"
  cargo fmt --all --check
  cargo fmt --check --manifest-path fuzz/Cargo.toml
  cargo clippy --workspace --all-targets --locked -- -D warnings
  cargo clippy --package ossa-web --target $wasm --locked -- -D warnings
  say "Linting TypeScript and shell"
  tsc
  oxlint --deny-warnings
  git grep -lzE '^#!.*(/| )(ba)?sh$' -- ':!*.md' | xargs -0 shellcheck
}

command=${1:-}
shift || true
case $command in
  serve) run_trunk serve "$@" ;;
  build) run_trunk build "$@" ;;
  archive) archive ;;
  test) all_tests ;;
  browser) browser_tests "$@" ;;
  firefox) need_firefox; browser_tests firefox ;;
  lint) lint ;;
  fuzz) need_rust; exec fuzz/run "$@" ;;
  bench) need_site_tools; need_chromium; exec bench/run "$@" ;;
  help | -h | --help) usage ;;
  *) usage >&2; exit 2 ;;
esac
