#!/usr/bin/env bash
# Spreads a job over this machine's GPUs with GNU parallel. The arguments are gan-generate's:
#   examples/parallel.sh --network MODEL --seeds 0-49999 --outdir samples
# With no GPU it runs SHARDS processes (default 2) on the CPU. Run it again to finish a job that was stopped.
set -euo pipefail

program=${GAN_GENERATE:-gan-generate}
inventory=$("$program" info)
if shards=$(grep --count '^cuda:' <<<"$inventory"); then device='cuda:{}'; else device=cpu shards=${SHARDS:-2}; fi
threads=$((($(nproc) + shards - 1) / shards))

seq 0 $((shards - 1)) |
  parallel --jobs "$shards" --line-buffer --quote \
    "$program" "$@" --shard "{}/$shards" --device "$device" --threads "$threads" --resume
