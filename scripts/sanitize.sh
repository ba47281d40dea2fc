#!/usr/bin/env bash
# Builds for the CPU with SANITIZER, in a folder of its own, and runs the tests. Any report is a failure.
source "$(dirname "$0")/common.sh"

sanitizer=${SANITIZER:-address,undefined}
export BUILD=$BUILD-${sanitizer%%,*} GAN_CUDA=OFF
export CMAKE_ARGS="-DGAN_SANITIZER=$sanitizer -DGAN_WERROR=OFF ${CMAKE_ARGS:-}"
reports=$(realpath -m "$BUILD/reports")

# Reports go to files, since the tests keep what the programs that they start print.
export ASAN_OPTIONS="log_path='$reports/address':allocator_may_return_null=1"
export LSAN_OPTIONS="suppressions='$PWD/tests/support/leaks.txt':print_suppressions=0"
export UBSAN_OPTIONS="log_path='$reports/undefined':print_stacktrace=1"
export TSAN_OPTIONS="log_path='$reports/thread':allocator_may_return_null=1:ignore_noninstrumented_modules=1"
TSAN_OPTIONS+=":suppressions='$PWD/tests/support/races.txt'"

scripts/configure.sh
if [[ $sanitizer == thread ]]; then
  # It cannot see OpenMP's barriers, and would take every parallel loop for a race. These have threads of our own.
  export OMP_THREAD_LIMIT=1
  # Those that only check a network's numbers are slow, and have none.
  export GTEST_FILTER='-Golden*:*Damage*'
  for name in jobs generate restore program; do scripts/build.sh "${name}_test"; done
  chosen=(--tests-regex '^(jobs|generate|restore|program|explore)$')
else
  scripts/build.sh all
  # These load the library into programs that have no sanitizer, or read its symbols.
  chosen=(--exclude-regex '^(install|python|ops_cpu_symbols)')
fi

rm -rf "$reports"
mkdir "$reports"
status=0
scripts/test.sh "${chosen[@]}" || status=$?
if grep --recursive --with-filename -E 'SUMMARY|runtime error' "$reports" >&2; then fail "see the reports above."; fi
exit "$status"
