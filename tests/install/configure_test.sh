#!/usr/bin/env bash
# Holds the build's scripts to their choices, on machines that are made of stand-ins: nothing is installed or fetched.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp --recursive "$root/scripts" "$root/cmake" .
mkdir -p bin old new torch/lib
echo libcudart.so.13 >torch/lib/libc10_cuda.so
sed -i "s|/usr/local/cuda|$work/cuda|g" scripts/cmake-options.sh
unset LIBTORCH CUDACXX GAN_CUDA GAN_CUDA_ARCHS CMAKE_ARGS
export PATH=$work/bin:/usr/bin:/bin

# stand_in FILE COMMAND
stand_in() { printf '#!/bin/bash\n%s\n' "$2" >"$1" && chmod +x "$1"; }
# expect PATTERN TEXT
expect() { [[ $2 =~ $1 ]] || { echo "line ${BASH_LINENO[0]}: '$2' does not match '$1'" && exit 1; }; }
cards() { stand_in bin/nvidia-smi "printf '%s\\n' $(printf "'%s' " "$@")"; }
nvcc_chosen() { : >fetched && scripts/cmake-options.sh | sed -n "s|^-DCMAKE_CUDA_COMPILER=$work/||p"; }

stand_in scripts/fetch-libtorch.sh "echo -n \"\$*\" >>fetched; echo $work/torch"
stand_in old/nvcc 'echo "release 12.4, V12.4.131"'
stand_in new/nvcc 'echo "release 13.0, V13.0.88"'

cards
expect '^$' "$(nvcc_chosen)$(<fetched)"
cards '8.6, 580.65.06'
expect '^nvidia/cu13/bin/nvcc --nvcc$' "$(PATH=$work/old:$PATH nvcc_chosen) $(<fetched)"
expect '^new/nvcc --gpu$' "$(PATH=$work/old:$work/new:$PATH nvcc_chosen) $(<fetched)"
expect '^$' "$(GAN_CUDA=OFF nvcc_chosen)$(<fetched)"

cards '8.6, 550.54'
expect 'version 550.54, and CUDA 13 needs 580' "$(scripts/why-no-gpu.sh 13)"
expect '^$' "$(scripts/why-no-gpu.sh 12)$(nvcc_chosen)$(<fetched)"
cards '7.0, 580.65.06'
expect 'capability 7.0, and the kernels need 7.5' "$(scripts/why-no-gpu.sh 12)"
expect '^$' "$(PATH=$work/new:$PATH nvcc_chosen)$(<fetched)"
expect '^new/nvcc$' "$(GAN_CUDA_ARCHS=86 PATH=$work/new:$PATH nvcc_chosen)"
cards '6.1, 580.65.06' '12.0, 580.65.06'
expect '^$' "$(scripts/why-no-gpu.sh 13)"
printf '%s\n' 'include(cmake/CudaArchitectures.cmake)' 'gan_local_cards(cards)' "message(\"\${cards}\")" >cards.cmake
cards 6.1 7.0 7.5 12.0
expect '^75;120$' "$("$1" -P cards.cmake 2>&1)"

# pip and make fetch the same nvcc.
expect "^NVCC=\($(grep -o 'nvidia-[^"]*' "$root/pyproject.toml" | sed 's/==/=/' | xargs)\)$" \
  "$(grep ^NVCC= "$root/scripts/fetch-libtorch.sh")"

stand_in bin/sudo '"$@"'
stand_in bin/apt-get 'echo "$*" >>installed'
stand_in bin/dpkg-query '[[ $* == *libzip-dev || $* == *openssl-dev ]] || echo installed'
expect 'sudo apt-get install libzip-dev$' "$(scripts/packages.sh --check 2>&1)"
expect '^$' "$(cat installed 2>/dev/null)"
scripts/packages.sh
expect ' --no-remove libzip-dev$' "$(<installed)"
