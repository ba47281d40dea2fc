#!/usr/bin/env bash
# Runs the tests; arguments go to ctest. CTest counts programs, so the cases that a program skipped are listed before
# its summary.
source "$(dirname "$0")/common.sh"

list_skipped_cases() {
  awk '/^[0-9]+\/[0-9]+ Test: / { program = $3 }
       /: Skipped$/ { getline reason; ++count[program " (" reason ")"] }
       END { for (kind in count) print "Skipped " count[kind] " in " kind }' "$BUILD/Testing/Temporary/LastTest.log"
}

# Only video needs it, and its tests are skipped without it.
command -v ffmpeg >/dev/null || (install_packages ffmpeg) || true

GAN_TEST_WEIGHTS=${GAN_TEST_WEIGHTS:-$(scripts/fetch-test-weights.sh)}
export GAN_TEST_WEIGHTS

# Several programs run at once, and a thread that spins while it waits takes a core from another.
export OMP_WAIT_POLICY=passive

summary=$(mktemp)
trap 'rm -f "$summary"' EXIT

status=0
ctest --test-dir "$BUILD" --output-on-failure --no-tests=error --parallel "$(job_count)" "$@" |
  sed --unbuffered -e '/^[0-9]*% tests passed/,$ {' -e "w $summary" -e 'd' -e '}' || status=$?
list_skipped_cases | sort
cat "$summary"
exit "$status"
