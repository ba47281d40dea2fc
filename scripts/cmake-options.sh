#!/usr/bin/env bash
# Chooses a libtorch and an nvcc that suit each other, fetches what is missing, and prints CMake's options, one a line.
source "$(dirname "$0")/common.sh"

# Prints the first nvcc of that major version, or nothing. One that the user names is taken as it is.
find_nvcc() {
  local nvcc
  if [[ -n ${CUDACXX:-} ]]; then
    command -v "$CUDACXX" || fail "CUDACXX: there is no $CUDACXX. Name an nvcc, or unset it."
    return
  fi
  while read -r nvcc; do
    if [[ -x $nvcc && $("$nvcc" --version) == *"release $1."* ]]; then echo "$nvcc" && return; fi
  done < <(type -ap nvcc || true; printf '%s\n' /usr/local/cuda/bin/nvcc /usr/local/cuda-"$1"*/bin/nvcc)
}

libtorch=${LIBTORCH:-$(scripts/fetch-libtorch.sh)}
libtorch=$(realpath -m "${libtorch/#\~/$HOME}")
major=$(grep -aoPm1 'libcudart[^.]*\.so\.\K[0-9]+' "$libtorch/lib/libc10_cuda.so" 2>/dev/null | head -n 1 || true)

nvcc=
if [[ ${GAN_CUDA:=ON} != OFF && -n $major && (-n ${GAN_CUDA_ARCHS:-} || -z $(scripts/why-no-gpu.sh "$major")) ]]; then
  nvcc=$(find_nvcc "$major")
  if [[ $major == 13 && -z $nvcc && -n ${GAN_CUDA_ARCHS:-}$(list_cards) ]]; then
    nvcc=$(scripts/fetch-libtorch.sh --nvcc)/../nvidia/cu13/bin/nvcc
    nvcc=$(realpath -m "$nvcc")
  elif [[ -n $nvcc && -z ${LIBTORCH:-} ]]; then
    scripts/fetch-libtorch.sh --gpu >/dev/null
  fi
fi

read -ra options <<<"${CMAKE_ARGS:-}"
options+=("-DLIBTORCH=$libtorch" "-DGAN_CUDA=$GAN_CUDA" "-DGAN_CUDA_ARCHS=${GAN_CUDA_ARCHS:-}")
if [[ -n $nvcc ]]; then options+=("-DCMAKE_CUDA_COMPILER=$nvcc"); fi
if command -v ccache >/dev/null; then options+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache); fi
printf '%s\n' "${options[@]}"
