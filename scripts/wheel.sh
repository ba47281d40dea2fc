#!/usr/bin/env bash
# Builds a wheel for every card, and puts the system's libraries into it, so that it needs nothing but pip's torch.
source "$(dirname "$0")/common.sh"

tools=$CACHE/wheel-tools
scripts/packages.sh
unpack_wheel "$tools" scikit-build-core 1.2.1
unpack_wheel "$tools" auditwheel 6.8.2
unpack_wheel "$tools" patchelf 0.19.3.0
targets=${GAN_CUDA_ARCHS:-all}
export PYTHONPATH=$tools PATH=$tools/bin:$PATH GAN_CUDA_ARCHS=${targets//;/,} CXX=${CXX:-c++}
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}

options=$(scripts/cmake-options.sh)
plain=$(mktemp --directory)
trap 'rm -rf "$plain"' EXIT

# The usual build folder is used, so what `make` has compiled is not compiled again. Its next run configures it afresh.
rm -rf "$BUILD/settings.txt" "$BUILD/CMakeCache.txt" "$BUILD/CMakeFiles"
CMAKE_ARGS='' SKBUILD_CMAKE_ARGS=${options//$'\n'/;} SKBUILD_BUILD_DIR=$BUILD CMAKE_BUILD_PARALLEL_LEVEL=$(job_count) \
  python3 -m pip wheel --verbose --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$plain" .
python3 -m auditwheel repair --exclude 'libtorch*' --exclude 'libc10*' --exclude 'libgomp*' --wheel-dir "$BUILD" "$plain"/*.whl
