#!/usr/bin/env bash
# Installs what the build lacks, and runs CMake afresh if a setting, nvcc or the card has changed.
source "$(dirname "$0")/common.sh"

install_packages g++ cmake ninja-build pkg-config \
  libcli11-dev libdeflate-dev libspdlog-dev libssl-dev libzip-dev nlohmann-json3-dev \
  libheif-dev libisal-dev libjpeg-dev liblcms2-dev libpng-dev libstb-dev libtiff-dev libwebp-dev zlib1g-dev \
  ca-certificates libcpp-httplib-dev libcurl4-openssl-dev \
  libgmock-dev libgtest-dev

nvcc=
if [[ ${GAN_CUDA:=ON} != OFF ]]; then nvcc=$(find_nvcc); fi
libtorch=${LIBTORCH:-$(scripts/fetch-libtorch.sh "$nvcc")}

read -ra options <<<"${CMAKE_ARGS:-}"
options+=("-DLIBTORCH=$(realpath -m "${libtorch/#\~/$HOME}")" "-DGAN_CUDA=$GAN_CUDA" "-DGAN_CUDA_ARCHS=${GAN_CUDA_ARCHS:-}")
if [[ -n $nvcc ]]; then options+=("-DCMAKE_CUDA_COMPILER=$nvcc"); fi
if command -v ccache >/dev/null; then options+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache); fi

cards=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true)
settings="$PWD ${CXX:-} ${options[*]} $cards ${nvcc:+$("$nvcc" --version)}"
stamp=$BUILD/settings.txt
if [[ -f $stamp && $(<"$stamp") == "$settings" ]]; then exit 0; fi

rm -rf "$stamp" "$BUILD/CMakeCache.txt" "$BUILD/CMakeFiles"
cmake -S . -B "$BUILD" -G Ninja --no-warn-unused-cli "${options[@]}"
echo "$settings" >"$stamp"
