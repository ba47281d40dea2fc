#!/usr/bin/env bash
# Puts the pinned libtorch in the cache, and prints its folder. An option adds to it, also in a later call:
#   --gpu     the libraries that only a GPU needs
#   --nvcc    those, and NVIDIA's compiler
#   --python  those, and all else that `import torch` needs
#
# libtorch is taken from PyTorch's wheel for Python 3.11, which finds NVIDIA's wheels beside it. Only the tests of
# the Python packages run its Python.
source "$(dirname "$0")/common.sh"

TORCH_VERSION=2.11.0
ALWAYS=("torch=$TORCH_VERSION" nvidia-cuda-runtime=13.0.96 nvidia-cuda-cupti=13.0.85)
FOR_A_GPU=(
  nvidia-cublas=13.1.0.3 nvidia-cuda-nvrtc=13.0.88 nvidia-cudnn-cu13=9.19.0.56 nvidia-cufft=12.0.0.61
  nvidia-cufile=1.15.1.6 nvidia-curand=10.4.0.35 nvidia-cusolver=12.0.4.66 nvidia-cusparse=12.6.3.3
  nvidia-cusparselt-cu13=0.8.0 nvidia-nccl-cu13=2.28.9 nvidia-nvjitlink=13.0.88 nvidia-nvshmem-cu13=3.4.5
)
NVCC=(nvidia-cuda-nvcc=13.0.88 nvidia-cuda-crt=13.0.88 nvidia-nvvm=13.0.88 nvidia-cuda-cccl=13.0.85)
FOR_PYTHON=(
  filelock=3.20.0 fsspec=2025.10.0 jinja2=3.1.6 markupsafe=3.0.3 mpmath=1.3.0 networkx=3.5 numpy=2.3.4
  setuptools=80.9.0 sympy=1.14.0 typing-extensions=4.15.0
)

[[ $(uname -sm) == "Linux x86_64" ]] || fail "only Linux on x86-64 is supported, and this is $(uname -sm)."

wheels=("${ALWAYS[@]}")
case ${1:-} in
  --gpu) wheels+=("${FOR_A_GPU[@]}") ;;
  --nvcc) wheels+=("${FOR_A_GPU[@]}" "${NVCC[@]}") ;;
  --python) wheels+=("${FOR_A_GPU[@]}" "${FOR_PYTHON[@]}") ;;
esac

folder=$CACHE/libtorch-$TORCH_VERSION
fetch() { unpack_wheel "$folder" "${1%=*}" "${1#*=}" --no-deps --python-version 3.11 --ignore-requires-python; }

# Unpacking keeps one core busy, so every other wheel is fetched in the background. A small one goes first, since it may
# have to install pip.
fetch_every_other() { for ((i = $1; i < ${#wheels[@]}; i += 2)); do fetch "${wheels[i]}"; done; }
fetch "${wheels[1]}"
fetch_every_other 1 &
fetch_every_other 0
wait $!
echo "$folder/torch"
