#!/usr/bin/env bash
# Installs what was built under PREFIX.
source "$(dirname "$0")/common.sh"

prefix=${PREFIX:-/usr/local}
prefix=$(realpath -m "${prefix/#\~/$HOME}")
cmake --install "$BUILD" --prefix "$prefix" ||
  fail "could not install in $prefix. Name a folder that you can write to, as in: make install PREFIX=~/.local"
