#!/usr/bin/env bash
# Prints a folder with the trained VGG16 and LPIPS heads, for the tests. What cannot be fetched is left out, and its
# tests skip. GAN_TEST_VGG16=vgg16 also fetches the classifier, which makes 553 MB of 59.
source "$(dirname "$0")/common.sh"

LPIPS_VERSION=0.1.4
tests=$CACHE/tests

GAN_GENERATE_CACHE=$tests "$BUILD/gan-generate" models pull --quiet "${GAN_TEST_VGG16:-vgg16-trunk}" || true
if unpack_wheel "$tests/lpips" lpips "$LPIPS_VERSION" --no-deps; then
  mkdir -p "$tests/weights"
  cp "$tests/lpips/lpips/weights/v0.1/vgg.pth" "$tests/weights/lpips_vgg.pth"
fi
echo "$tests/weights"
