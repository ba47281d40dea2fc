#!/usr/bin/env bash
# Runs each of FUZZ_TARGETS for FUZZ_SECONDS under libFuzzer, and stops at the first finding. See docs/safety.md.
source "$(dirname "$0")/common.sh"

LLVM=22
folder=$BUILD-fuzz
read -ra targets <<<"${FUZZ_TARGETS:-npy latents safetensors torch pickle model_json picture}"

scripts/packages.sh
install_packages "clang-$LLVM" "libclang-rt-$LLVM-dev" "llvm-$LLVM"
cmake -S tests/fuzz/libfuzzer -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER="clang++-$LLVM" --log-level=WARNING
cmake --build "$folder" --parallel "$(job_count)"

# Freed memory that the sanitizer holds back counts towards the limit on resident memory.
export ASAN_OPTIONS=quarantine_size_mb=16 UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS=suppressions=tests/support/leaks.txt

fuzz() {
  local results=$folder/$GAN_FUZZ_TARGET
  mkdir -p "$results/corpus"
  case $GAN_FUZZ_TARGET in # Not models, but small, with every element type, kind of view and zip record.
    latents) cp tests/data/latents/*.{npy,npz,pkl,pt} tests/data/latents/by_photo/latents.npy "$results/corpus" ;;
    safetensors) cp tests/data/checkpoints/views_*.safetensors "$results/corpus" ;;
    torch) cp tests/data/checkpoints/views_*.pth "$results/corpus" ;;
  esac
  say "Fuzzing $GAN_FUZZ_TARGET; the log is $results/log"
  GAN_FUZZ_CORPUS=$results/corpus LLVM_PROFILE_FILE=/dev/null "$folder/fuzz" "$results/corpus" \
    -max_total_time="${FUZZ_SECONDS:-60}" -max_len=32768 -timeout=5 -rss_limit_mb=500 -malloc_limit_mb=500 \
    -entropic_scale_per_exec_time=1 -dict=tests/fuzz/libfuzzer/words.dict -artifact_prefix="$results/" \
    &>"$results/log" || {
    tail --lines 60 "$results/log" >&2
    fail "a finding. To repeat it, run: GAN_FUZZ_TARGET=$GAN_FUZZ_TARGET $folder/fuzz FILE"
  }
  grep -E '^#[0-9]+\s+(INITED|DONE)' "$results/log"
}

# Of the corpus, file by file.
report_coverage() {
  local results=$folder/$GAN_FUZZ_TARGET
  LLVM_PROFILE_FILE=$results/profile.raw "$folder/fuzz" -runs=0 "$results/corpus" &>/dev/null
  "llvm-profdata-$LLVM" merge "$results/profile.raw" -o "$results/profile"
  "llvm-cov-$LLVM" report "$folder/fuzz" -instr-profile="$results/profile" src/checkpoint src/media/codecs \
    src/weights weights_convert >"$results/coverage.txt"
  say "Its coverage is in $results/coverage.txt"
}

for target in "${targets[@]}"; do
  export GAN_FUZZ_TARGET=$target
  fuzz
  report_coverage
done
