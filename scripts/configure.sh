#!/usr/bin/env bash
# Installs what the build lacks, and runs CMake afresh if a setting, nvcc, the card or its driver has changed.
source "$(dirname "$0")/common.sh"

scripts/packages.sh
listing=$(scripts/cmake-options.sh)
mapfile -t options <<<"$listing"

nvcc=$(sed -n 's/^-DCMAKE_CUDA_COMPILER=//p' <<<"$listing" | tail -n 1)
settings="$PWD ${CXX:-} ${options[*]} $(list_cards) ${nvcc:+$("$nvcc" --version)}"
stamp=$BUILD/settings.txt
if [[ -f $stamp && $(<"$stamp") == "$settings" ]]; then exit 0; fi

rm -rf "$stamp" "$BUILD/CMakeCache.txt" "$BUILD/CMakeFiles"
cmake -S . -B "$BUILD" -G Ninja --no-warn-unused-cli "${options[@]}"
echo "$settings" >"$stamp"
