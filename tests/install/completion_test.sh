#!/usr/bin/env bash
# completion_test.sh PROGRAM asks the bash completion what it offers.
cd "$(dirname "$0")/../.." || exit
source completions/gan-generate.bash
program=$1
status=0

# expect OFFERED WORD... completes the last word.
expect() {
  local wanted=$1
  shift
  COMP_WORDS=("$program" "$@")
  COMP_CWORD=$#
  _gan_generate "$program" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  if [[ ${COMPREPLY[*]} != "$wanted" ]]; then
    echo "After '$*' it offers '${COMPREPLY[*]}', and not '$wanted'."
    status=1
  fi
}

expect 'mix metrics models' m
expect '--truncation --trunc --truncation-psi --truncation-cutoff' --trun
expect '--w-frames --weights-dir' video --w
expect '--upscale --upscaler' restore --ups
expect 'auto fp32 fp16' --precision ''
expect 'none' --noise_mode = n
expect 'all random' --class ''
expect 'stylegan3-t-ffhq-1024x1024' --network stylegan3-t-ffhq-
expect 'codeformer_inpainting' models pull codeformer_i
expect '' --network ''
expect '' --outdir ''
exit "$status"
