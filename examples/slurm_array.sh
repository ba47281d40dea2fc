#!/usr/bin/env bash
# Spreads a job over a Slurm array, one shard a task. The arguments are gan-generate's:
#   sbatch --array=0-7 --gres=gpu:1 --cpus-per-task=8 examples/slurm_array.sh --network MODEL --seeds 0-49999
# A task that is requeued goes on where it stopped. To repeat some tasks, give the first total: SHARDS=8 sbatch --array=3 ...
#SBATCH --job-name=gan-generate
#SBATCH --output=gan-generate-%A_%a.log
#SBATCH --requeue
set -euo pipefail

shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=0-7}
exec "${GAN_GENERATE:-gan-generate}" "$@" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --resume
