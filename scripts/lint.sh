#!/usr/bin/env bash
# lint.sh [FILE...] checks the format and style of those files, or of all code. Every finding is an error.
# lint.sh --format [FILE...] only rewrites them with clang-format, ruff and Biome.
source "$(dirname "$0")/common.sh"

# Another major version formats differently and has other checks.
LLVM_VERSION=22.1.8
TOOLS=$CACHE/lint-tools

# Prints the path of clang-format or clang-tidy: the distribution's, or where it has none so new, a wheel's.
llvm_tool() {
  local package=$1-${LLVM_VERSION%%.*} from_wheel=$TOOLS/${1/-/_}/data/bin/$1
  if command -v "$package"; then return; fi
  if [[ ! -x $from_wheel ]] && (install_packages "$package") && command -v "$package"; then return; fi
  unpack_wheel "$TOOLS" "$1" "$LLVM_VERSION"
  echo "$from_wheel"
}

# Prints the chosen files whose names match a regular expression.
matching() { printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }; }

# Passes on the files that this build compiles: a build without CUDA leaves some out.
compiled() {
  local file
  while read -r file; do
    if grep -qF "/$file\"" "$BUILD/compile_commands.json"; then echo "$file"; else say "Not in this build: $file"; fi
  done
}

# Runs a command on each line of input, put in the place of {}, side by side.
for_each() { xargs --delimiter '\n' --max-procs "$(job_count)" -I{} "$@"; }

format() {
  local tool
  tool=$(llvm_tool clang-format)
  matching '\.(h|cpp|cu|cuh)$' | for_each "$tool" "$@" {}
}

# Follows each file of the input with a tab and those of the large headers that it includes, directly or not. The CPU
# kernels have flags of their own, and get none.
with_large_headers() {
  awk -v root="$PWD/" '
    BEGIN {
      count = split("torch/nn/module.h ATen/DeviceGuard.h ATen/core/Tensor.h gmock/gmock.h nlohmann/json.hpp filesystem", large)
    }
    FILENAME == "-" {
      headers = ""
      for (i = 1; i <= count; ++i) if (($0, i) in includes) headers = headers " " large[i]
      print $0 "\t" ($0 ~ /^ops\/cpu\// ? "" : headers)
      next
    }
    /^[^ ]/ { file = "" }
    file == "" && match($0, root "[^ ]*[.]cpp ") { file = substr($0, RSTART + length(root), RLENGTH - length(root) - 1) }
    { for (i = 1; i <= count; ++i) if (index($0 " ", "/" large[i] " ")) includes[file, i] }' "$1" -
}

# Most of the time would go on parsing the same few headers. So where clang itself came with clang-tidy, each file gets
# those of them that it includes anyway, precompiled.
tidy_cpp() (
  local file headers name torch major=${LLVM_VERSION%%.*}
  local tidy=("$clang_tidy" --quiet -p "$BUILD" --extra-arg={-w,-fno-caret-diagnostics,-O2,-fPIC})
  if ! command -v "clang-scan-deps-$major" >/dev/null; then
    matching '\.cpp$' | compiled | for_each "${tidy[@]}" {}
    return
  fi
  folder=$(mktemp --directory --tmpdir="$(realpath "$BUILD")")
  trap 'rm -rf "$folder"' EXIT

  # It cannot read nvcc's commands, and so always fails.
  "clang-scan-deps-$major" -compilation-database "$BUILD/compile_commands.json" >"$folder/includes" 2>/dev/null || true
  # Each file is followed by one option, which for a file with no large header only repeats -w.
  while IFS=$'\t' read -r file headers; do
    name=$folder/${headers//[ \/]/_}.h
    if [[ -z $headers ]]; then
      printf '%s\n' "$file" --extra-arg=-w
    else
      xargs printf '#include <%s>\n' <<<"$headers" >"$name"
      printf '%s\n' "$file" "--extra-arg=-include$name"
    fi
  done < <(matching '\.cpp$' | compiled | with_large_headers "$folder/includes") >"$folder/arguments"

  # For -include, clang takes the precompiled header that lies beside the one named.
  torch=$(sed -n 's/^LIBTORCH:PATH=//p' "$BUILD/CMakeCache.txt")/include
  find "$folder" -name '*.h' |
    for_each "clang++-$major" -std=c++20 -O2 -fPIC -DNDEBUG -w -fpch-instantiate-templates -isystem "$torch" \
      -isystem "$torch/torch/csrc/api/include" -x c++-header {} -o {}.pch &&
    xargs --no-run-if-empty --delimiter '\n' --max-args 2 --max-procs "$(job_count)" "${tidy[@]}" <"$folder/arguments"
)

# clang cannot read nvcc's flags, so it gets its own. The device pass sees both the kernels and their launchers.
# Without a version that it knows, clang would take <<<>>> for a call that CUDA dropped long ago.
tidy_cuda() {
  local nvcc toolkit
  nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$BUILD/CMakeCache.txt")
  toolkit=$(dirname "$(realpath -m "${nvcc:-nvcc}")")/..
  # A kernel must take its parameters by value, and declare its shared memory again, which is never initialised.
  local not_for_kernels=-performance-unnecessary-value-param,-readability-redundant-declaration
  not_for_kernels+=,-bugprone-dynamic-static-initializers
  matching '\.cu$' | compiled |
    for_each "$clang_tidy" --quiet --checks=$not_for_kernels {} -- -std=c++17 -I "$PWD" -I "$PWD/src" -w \
      -fno-caret-diagnostics -x cuda --cuda-path="$toolkit" --cuda-device-only --cuda-gpu-arch=sm_90a -nocudalib \
      -isystem "$toolkit/include/cccl" -Xclang -target-sdk-version=12.0
}

check_shell() {
  command -v shellcheck >/dev/null || install_packages shellcheck
  matching '\.(ba)?sh$|^\.ci/run$' | for_each shellcheck --external-sources --source-path=scripts {}
}

# ruff COMMAND... runs ruff on the chosen Python files.
ruff() {
  local sources
  mapfile -t sources < <(matching '\.py$')
  if ((${#sources[@]} == 0)); then return; fi
  unpack_wheel "$TOOLS" ruff 0.14.0
  "$TOOLS/bin/ruff" "$@" --no-cache --line-length 120 --target-version py310 "${sources[@]}"
}

# biome OPTION... has Biome, from conda-forge, check the chosen files of the page.
biome() {
  local sources version=2.4.10
  local tool=$TOOLS/biome-$version/bin/biome
  mapfile -t sources < <(matching '\.(js|css|html)$')
  if ((${#sources[@]} == 0)); then return; fi
  if [[ ! -x $tool ]]; then
    command -v micromamba >/dev/null || fail "Biome is fetched with micromamba. Install that, or put Biome $version at $tool."
    micromamba create --yes --quiet --prefix "${tool%/bin/*}" --channel conda-forge "biome=$version" >&2
  fi
  "$tool" check --error-on-warnings "$@" "${sources[@]}"
}

# Against the pinned torch's annotations, whatever LIBTORCH is. Tests need none of their own.
check_types() {
  local sources torch
  mapfile -t sources < <(matching '\.py$' | grep -v '^tests/')
  if ((${#sources[@]} == 0)); then return; fi
  unpack_wheel "$TOOLS" mypy 1.18.2
  torch=$(scripts/fetch-libtorch.sh)
  PYTHONPATH=$TOOLS:${torch%/*} python3 -m mypy --strict --cache-dir "$BUILD/mypy" "${sources[@]}"
}

only_format=false
if [[ ${1:-} == --format ]]; then
  only_format=true
  shift
fi
if (($# == 0)); then set -- .ci completions examples ops scripts src tests weights_convert; fi
listing=$(find "$@" -type f -printf '%p\n' | sed 's|^\./||' | sort)
mapfile -t files <<<"$listing"

if $only_format; then
  format -i
  ruff format --quiet
  biome --write --linter-enabled=false
  exit
fi

# clang-tidy needs each file's own compile command, which a unity build does not have.
export BUILD=$BUILD/lint
CMAKE_ARGS="${CMAKE_ARGS:-} -DGAN_UNITY=OFF" scripts/configure.sh >/dev/null

clang_tidy=$(llvm_tool clang-tidy)
failed=()
format --dry-run --Werror || failed+=("clang-format (run 'make format')")
check_shell || failed+=(shellcheck)
ruff format --check || failed+=("ruff format (run 'make format')")
ruff check --extend-select B,E501,I,UP || failed+=(ruff)
biome || failed+=(Biome)
check_types || failed+=(mypy)
tidy_cpp || failed+=("clang-tidy on C++")
tidy_cuda || failed+=("clang-tidy on CUDA")
if ((${#failed[@]} > 0)); then fail "findings of$(printf ' %s;' "${failed[@]}") see above."; fi
say "No findings."
