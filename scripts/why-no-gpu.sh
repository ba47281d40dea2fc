#!/usr/bin/env bash
# why-no-gpu.sh CUDA_MAJOR prints why this machine's cards cannot run that CUDA, with the cure. It prints nothing if one
# of them can, or if there is none.
source "$(dirname "$0")/common.sh"

needed=$(($1 >= 13 ? 580 : 525))
cards=$(list_cards)
if [[ -z $cards ]]; then
  # An old driver cannot be asked for the compute capability.
  cards="7.5, $(grep -oPm1 ' \K[0-9]{3}\.[0-9.]+' /proc/driver/nvidia/version 2>/dev/null)" || exit 0
fi
IFS=', ' read -r capability driver < <(sort --numeric-sort --reverse <<<"$cards")

if ((${capability/./} < 75)); then
  echo "The card has compute capability $capability, and the kernels need 7.5: a GTX 16, an RTX 20, a T4 or newer."
elif ((${driver%%.*} < needed)); then
  echo "NVIDIA's driver is version $driver, and CUDA $1 needs $needed or newer. Update it, and build again."
fi
