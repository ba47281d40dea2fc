#!/usr/bin/env bash
# test-explore.sh PROGRAM [OPTION...] drives the program's server and its page, with Playwright on Debian's Chromium.
# The options are unittest's. If there is no Chromium, the page's tests skip, or fail if GAN_REQUIRE_BROWSER is set.
source "$(dirname "$0")/common.sh"

tools=$CACHE/tests/browser-$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
unpack_wheel "$tools" playwright 1.66.1
unpack_wheel "$tools" pillow 12.0.0
if [[ -n ${GAN_REQUIRE_BROWSER:-} ]]; then command -v chromium >/dev/null || install_packages chromium; fi

GAN_PROGRAM=$(realpath "$1") PYTHONPATH=$tools exec python3 tests/python --start-directory tests/explore "${@:2}"
