#!/usr/bin/env bash
# test-python.sh BUILD LIBTORCH runs tests/python on that build's packages, with a Python that has that libtorch.
# If there is none it exits with 77, which CTest shows as skipped, or fails if GAN_REQUIRE_PYTHON is set.
source "$(dirname "$0")/common.sh"

# gan_ops comes from what `make python` stages, and gan_generate from what a wheel would hold.
export PYTHONPATH=$1/python:$1/site
libtorch=$2

skip() {
  if [[ -n ${GAN_REQUIRE_PYTHON:-} ]]; then fail "the Python tests cannot run: $1"; fi
  printf 'tests/python: Skipped\n%s\n' "$1"
  exit 77
}

# The cached wheel is for this version alone.
find_python_311() {
  local python
  for python in python3 python3.11 /usr/bin/python3; do
    if [[ $("$python" --version 2>&1) == "Python 3.11."* ]]; then echo "$python" && return; fi
  done
}

if [[ -n ${PYTHON:-} ]]; then
  python=${PYTHON/#\~/$HOME}
elif [[ $libtorch =~ ^(.*)/lib(64)?/(python3[^/]*)/site-packages/torch$ ]]; then
  python=${BASH_REMATCH[1]}/bin/${BASH_REMATCH[3]}
  [[ -x $python ]] || skip "there is no $python; set PYTHON to a Python that has this torch"
elif [[ $libtorch == "$CACHE"/libtorch-*/torch ]]; then
  python=$(find_python_311)
  [[ -n $python ]] || skip "the cached torch needs Python 3.11; set PYTHON to a Python that has the same torch release"
  [[ -d $libtorch/../nvidia/cudnn || -n ${GAN_REQUIRE_PYTHON:-} ]] ||
    skip "importing the cached torch takes 2.6 GB of NVIDIA's libraries; GAN_REQUIRE_PYTHON=1 fetches them"
  torch=$(scripts/fetch-libtorch.sh --python)
  PYTHONPATH+=:${torch%/*}
else
  skip "this libtorch has no Python; set PYTHON to a Python that has the same torch release"
fi

rm -rf "$1/site"
cmake --install "$1" --component python --prefix "$1/site" >/dev/null
exec "$python" tests/python
