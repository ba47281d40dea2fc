#!/usr/bin/env bash
# Installs the Debian packages that the build needs. With --check it installs nothing, and fails with the command that
# would.
source "$(dirname "$0")/common.sh"

packages=(
  g++ pkg-config ca-certificates
  libcli11-dev libcpp-httplib-dev libdeflate-dev libspdlog-dev libssl-dev libzip-dev nlohmann-json3-dev
  libheif-dev libisal-dev libjpeg-dev liblcms2-dev libpng-dev libstb-dev libtiff-dev libwebp-dev zlib1g-dev
)
# The headers of libcurl's flavours exclude each other, and any of them serves.
has_package libcurl4-gnutls-dev || has_package libcurl4-nss-dev || packages+=(libcurl4-openssl-dev)

if [[ ${1:-} != --check ]]; then
  install_packages "${packages[@]}" cmake ninja-build libgmock-dev libgtest-dev
elif command -v apt-get >/dev/null; then
  lacking=$(missing_packages "${packages[@]}")
  [[ -z $lacking ]] || fail "the build needs more packages. First run: sudo apt-get install $lacking"
fi
