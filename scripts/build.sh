#!/usr/bin/env bash
# build.sh TARGET builds it, and then says loudly if a GPU here will go unused.
source "$(dirname "$0")/common.sh"

CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} cmake --build "$BUILD" --parallel "$(job_count)" --target "$1"

if [[ -s $BUILD/why-no-cuda.txt ]] && [[ -e /proc/driver/nvidia/version || -n $(list_cards) ]]; then
  rule=$(printf '*%.0s' {1..80})
  say "$rule"
  say "THIS MACHINE HAS AN NVIDIA DRIVER, BUT THIS BUILD RUNS ON THE CPU ALONE."
  fold --spaces --width 80 "$BUILD/why-no-cuda.txt" >&2
  say "$rule"
fi
